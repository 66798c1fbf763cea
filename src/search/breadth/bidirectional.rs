//! Bidirectional breadth-first search (Pohl, 1971).
//!
//! One frontier grows from the board and one from the goal, the smaller first. Until they meet,
//! every solution is longer than the depths of their complete layers added together. So the first
//! node that a new layer shares with the other frontier's newest layer lies on a shortest solution.

use super::{
    Lengths, State,
    frontier::{Frontier, KeepAll, NODES_PER_CLOCK_CHECK},
};
use crate::{
    puzzle::{Move, Position},
    search::{Lease, OutOfMemory, Search, SearchStatus, TimeSlice},
};

/// The frontier around a board, and the one around its goal.
struct Sides<S: State>([Frontier<S>; 2]);

impl<S: State> Sides<S> {
    fn new(position: &Position) -> Sides<S> {
        Sides([Frontier::new([position], 0), Frontier::new(position.goals(), 0)])
    }

    /// Grows one side by a block, and returns a solution if the sides meet.
    ///
    /// `can_meet` is given both depths added together, and says whether a solution can have that length.
    fn grow(
        &mut self,
        lease: &mut Lease,
        can_meet: impl Fn(u32) -> bool,
    ) -> Result<Option<Vec<Move>>, OutOfMemory> {
        let [forward, backward] = &mut self.0;
        let forward_goes = !forward.is_layer_complete()
            || backward.is_layer_complete() && forward.width() <= backward.width();
        let (side, other) = if forward_goes { (forward, backward) } else { (backward, forward) };
        if side.is_layer_complete() {
            side.begin_layer(lease)?;
        }
        let new = side.grow(&KeepAll);
        if !can_meet(side.depth() + other.depth()) {
            return Ok(None);
        }
        Ok(other.find_any(side.states(new.clone())).map(|(offset, there)| {
            let here = new.start + offset;
            let (from_board, from_goal) = if forward_goes { (here, there) } else { (there, here) };
            let mut moves = self.0[0].path_to(from_board);
            moves.extend(self.0[1].steps_back(from_goal).map(Move::reverse));
            moves
        }))
    }

    /// The depths of both sides' complete layers, added together.
    fn complete_depth(&self) -> u32 {
        self.0.iter().map(Frontier::complete_depth).sum()
    }

    fn generated(&self) -> u64 {
        self.0.iter().map(Frontier::generated).sum()
    }
}

pub(super) struct Bfs<S: State> {
    sides: Sides<S>,
    lengths: Lengths,
    upper: u32,
    lease: Lease,
}

impl<S: State> Bfs<S> {
    pub fn new(position: &Position, upper: u32, lease: Lease) -> Bfs<S> {
        Bfs { sides: Sides::new(position), lengths: Lengths::of(position), upper, lease }
    }
}

impl<S: State> Search for Bfs<S> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        let lengths = self.lengths;
        if lengths.least == 0 {
            return Ok(SearchStatus::Solved(Vec::new()));
        }
        loop {
            let check = self.nodes() + NODES_PER_CLOCK_CHECK;
            while self.nodes() < check {
                if self.lower_bound() > self.upper {
                    return Ok(SearchStatus::AboveUpperBound);
                }
                let can_meet = |length| lengths.beyond(length - 1) == length;
                if let Some(moves) = self.sides.grow(&mut self.lease, can_meet)? {
                    return Ok(SearchStatus::Solved(moves));
                }
            }
            if slice.is_over() {
                return Ok(SearchStatus::Paused);
            }
        }
    }

    fn lower_bound(&self) -> u32 {
        self.lengths.beyond(self.sides.complete_depth())
    }

    fn nodes(&self) -> u64 {
        self.sides.generated()
    }
}
