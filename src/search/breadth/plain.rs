//! Breadth-first search from the board until a layer holds the goal.

use super::{
    Lengths, State,
    frontier::{Frontier, KeepAll, NODES_PER_CLOCK_CHECK, Pruning},
};
use crate::{
    puzzle::Position,
    search::{Lease, OutOfMemory, Search, SearchStatus, TimeSlice},
};

/// A search from the board to the goal, with any pruning.
pub(super) struct ForwardSearch<S: State> {
    pub frontier: Frontier<S>,
    goals: Vec<S>,
}

impl<S: State> ForwardSearch<S> {
    pub fn new(position: &Position) -> ForwardSearch<S> {
        ForwardSearch {
            frontier: Frontier::new([position], position.manhattan() as u16),
            goals: position.goals().map(|goal| S::pack(&goal)).collect(),
        }
    }

    /// Grows the frontier, pruning each depth as `pruning` says. Returns `AboveUpperBound` if every
    /// path to the goal was pruned.
    pub fn run<P: Pruning<S>>(
        &mut self,
        slice: TimeSlice,
        lease: &mut Lease,
        pruning: impl Fn(u32) -> P,
    ) -> Result<SearchStatus, OutOfMemory> {
        let frontier = &mut self.frontier;
        let mut check = frontier.generated() + NODES_PER_CLOCK_CHECK;
        loop {
            if let Some((_, goal)) = frontier.find_any(self.goals.iter()) {
                return Ok(SearchStatus::Solved(frontier.path_to(goal)));
            }
            if frontier.generated() >= check {
                if slice.is_over() {
                    return Ok(SearchStatus::Paused);
                }
                check += NODES_PER_CLOCK_CHECK;
            }
            if frontier.is_layer_complete() {
                if frontier.width() == 0 {
                    return Ok(SearchStatus::AboveUpperBound);
                }
                frontier.begin_layer(lease)?;
            }
            frontier.grow(&pruning(frontier.depth()));
        }
    }
}

pub(super) struct Bfs<S: State> {
    search: ForwardSearch<S>,
    lengths: Lengths,
    lease: Lease,
}

impl<S: State> Bfs<S> {
    pub fn new(position: &Position, lease: Lease) -> Bfs<S> {
        Bfs { search: ForwardSearch::new(position), lengths: Lengths::of(position), lease }
    }
}

impl<S: State> Search for Bfs<S> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        self.search.run(slice, &mut self.lease, |_| KeepAll)
    }

    fn lower_bound(&self) -> u32 {
        self.lengths.beyond(self.search.frontier.complete_depth())
    }

    fn nodes(&self) -> u64 {
        self.search.frontier.generated()
    }
}
