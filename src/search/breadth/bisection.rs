//! Binary search on the solution's length.
//!
//! A *probe* asks whether there is a solution of at most some length. It is a breadth-first search
//! that drops every node whose depth plus Manhattan distance exceeds that length.
//!
//! Each probe tries the middle of a range of lengths. If it finds nothing, the lower half is ruled
//! out. If it runs out of memory, the upper half is given up. If it succeeds, the search ends:
//! Manhattan distance never overestimates, so no shortest solution was pruned, and breadth-first
//! order reached one first. When a range is used up, the next one is twice as wide.

use super::{State, frontier::Pruning, plain::ForwardSearch};
use crate::{
    puzzle::{Cell, Layout, Neighbours, Position},
    search::{Lease, OutOfMemory, Search, SearchStatus, TimeSlice},
};

/// Lengths in the first range. A probe's cost grows exponentially, so it starts narrow.
const FIRST_RANGE: u32 = 2;

pub(super) struct Bisection<S: State> {
    position: Position,
    /// The range is `lowest`, `lowest + 2`, … and holds `count` lengths.
    lowest: u32,
    count: u32,
    /// The size of the next range. None once a probe has run out of memory.
    next_range: Option<u32>,
    probe: ForwardSearch<S>,
    earlier_nodes: u64,
    lease: Lease,
}

/// Drops children that are more than `moves_left` from the goal by Manhattan distance.
struct ManhattanPruning {
    layout: Layout,
    neighbours: &'static Neighbours,
    moves_left: Option<u32>,
}

impl<S: State> Pruning<S> for ManhattanPruning {
    #[inline]
    fn child_estimate(&self, parent: &S, manhattan: u16, from: Cell, to: Cell) -> Option<u16> {
        let [row, column] = self.neighbours.coordinates(parent.home(self.layout, from));
        let distance = |cell: Cell| {
            let [y, x] = self.neighbours.coordinates(cell);
            u16::from(y.abs_diff(row) + x.abs_diff(column))
        };
        let manhattan = manhattan + distance(to) - distance(from);
        (u32::from(manhattan) <= self.moves_left?).then_some(manhattan)
    }
}

impl<S: State> Bisection<S> {
    pub fn new(position: &Position, lease: Lease) -> Bisection<S> {
        Bisection {
            position: position.clone(),
            lowest: position.manhattan(),
            count: FIRST_RANGE,
            next_range: Some(2 * FIRST_RANGE),
            probe: ForwardSearch::new(position),
            earlier_nodes: 0,
            lease,
        }
    }
}

impl<S: State> Search for Bisection<S> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        let (layout, neighbours) = (self.position.layout(), Neighbours::of(self.position.shape()));
        loop {
            let below = self.count / 2;
            let length = self.lowest + 2 * below;
            let pruning = |depth: u32| ManhattanPruning {
                layout,
                neighbours,
                moves_left: length.checked_sub(depth),
            };
            match self.probe.run(slice, &mut self.lease, pruning) {
                Ok(SearchStatus::AboveUpperBound) => {
                    self.lowest = length + 2;
                    self.count -= below + 1;
                }
                Err(OutOfMemory) => (self.count, self.next_range) = (below, None),
                paused_or_solved => return paused_or_solved,
            }
            if self.count == 0 {
                self.count = self.next_range.ok_or(OutOfMemory)?;
                self.next_range = Some(2 * self.count);
            }
            self.earlier_nodes = self.nodes();
            self.probe = ForwardSearch::new(&self.position);
            self.lease.resize(0)?;
        }
    }

    fn lower_bound(&self) -> u32 {
        self.lowest
    }

    fn nodes(&self) -> u64 {
        self.earlier_nodes + self.probe.frontier.generated()
    }
}
