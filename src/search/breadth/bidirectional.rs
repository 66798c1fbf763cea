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

pub(super) struct Bfs<S: State> {
    forward: Frontier<S>,
    backward: Frontier<S>,
    lengths: Lengths,
    upper: u32,
    lease: Lease,
}

impl<S: State> Bfs<S> {
    pub fn new(position: &Position, upper: u32, lease: Lease) -> Bfs<S> {
        Bfs {
            forward: Frontier::new(position, 0),
            backward: Frontier::new(&Position::goal(position.layout()), 0),
            lengths: Lengths::of(position),
            upper,
            lease,
        }
    }

    /// Grows one side by a block, and returns where the sides meet: an index in each.
    fn grow(&mut self) -> Result<Option<(usize, usize)>, OutOfMemory> {
        let Bfs { forward, backward, .. } = self;
        let forward_goes = !forward.is_layer_complete()
            || backward.is_layer_complete() && forward.width() <= backward.width();
        let (side, other) = if forward_goes { (forward, backward) } else { (backward, forward) };
        if side.is_layer_complete() {
            side.begin_layer(&mut self.lease)?;
        }
        let new = side.grow(&KeepAll);
        let length = side.depth() + other.depth();
        if self.lengths.beyond(length - 1) != length {
            // No solution has this length, so the layers cannot meet.
            return Ok(None);
        }
        let meeting = other.find_any(side.states(new.clone()));
        let meeting = meeting.map(|(offset, there)| (new.start + offset, there));
        Ok(meeting.map(|(here, there)| if forward_goes { (here, there) } else { (there, here) }))
    }
}

impl<S: State> Search for Bfs<S> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        if self.lengths.least == 0 {
            return Ok(SearchStatus::Solved(Vec::new()));
        }
        loop {
            let check = self.nodes() + NODES_PER_CLOCK_CHECK;
            while self.nodes() < check {
                if self.lower_bound() > self.upper {
                    return Ok(SearchStatus::AboveUpperBound);
                }
                if let Some((from_board, from_goal)) = self.grow()? {
                    let mut moves = self.forward.path_to(from_board);
                    moves.extend(self.backward.steps_back(from_goal).map(Move::reverse));
                    return Ok(SearchStatus::Solved(moves));
                }
            }
            if slice.is_over() {
                return Ok(SearchStatus::Paused);
            }
        }
    }

    fn lower_bound(&self) -> u32 {
        self.lengths.beyond(self.forward.complete_depth() + self.backward.complete_depth())
    }

    fn nodes(&self) -> u64 {
        self.forward.generated() + self.backward.generated()
    }
}
