//! Bidirectional breadth-first search for goals with identical tiles, pruned by a lower bound.
//!
//! It looks for a solution of at most some length, and drops every node whose depth plus its bound
//! to the other end exceeds that. When there is none, it starts again with a greater length (Zhou
//! and Hansen's breadth-first iterative deepening, 2006). The bound is that of
//! [`Position::transport`], which a move changes by one at one border.

use super::{
    Lengths, State,
    bidirectional::Sides,
    frontier::{NODES_PER_CLOCK_CHECK, Pruning},
};
use crate::{
    puzzle::{Cell, Layout, Neighbours, Position},
    search::{Bounds, Lease, OutOfMemory, Search, SearchStatus, TimeSlice},
};

/// The border between two rows, or two columns.
struct Border<S> {
    /// The cells above it, or to its left.
    side: S,
    /// How many tiles of each colour the forward search's target has there, and the backward one's.
    targets: [[u8; 256]; 2],
}

/// The bound from any state to either end.
struct Transport<S> {
    layout: Layout,
    neighbours: &'static Neighbours,
    /// Those below each row, and those to the right of each column.
    borders: [Vec<Border<S>>; 2],
    /// The colour whose moves are not counted.
    uncounted: Cell,
}

impl<S: State> Transport<S> {
    fn new(position: &Position) -> Transport<S> {
        let (layout, neighbours) = (position.layout(), Neighbours::of(position.shape()));
        let goal = position.goals().next().expect("there is a goal");
        let border = |axis: usize, line: usize| {
            let is_before = |&cell: &Cell| usize::from(neighbours.coordinates(cell)[axis]) <= line;
            let cells = layout.shape().each_cell().filter(is_before);
            let targets = [&goal, position].map(|target| {
                let mut counts = [0; 256];
                cells.clone().for_each(|cell| counts[target.homes()[cell as usize] as usize] += 1);
                counts
            });
            Border { side: S::marking(cells), targets }
        };
        let borders = [(0, layout.shape().height()), (1, layout.shape().width())]
            .map(|(axis, lines)| (0..lines - 1).map(|line| border(axis, line)).collect());
        let uncounted = position.colouring().expect("it has colours").colour(layout.blank());
        Transport { layout, neighbours, borders, uncounted }
    }
}

/// Drops the children of one side that are more than `moves_left` from the other's root.
struct TransportPruning<'a, S> {
    transport: &'a Transport<S>,
    side: usize,
    moves_left: u32,
}

impl<S: State> Pruning<S> for TransportPruning<'_, S> {
    #[inline]
    fn child_estimate(&self, parent: &S, estimate: u16, from: Cell, to: Cell) -> Option<u16> {
        let Transport { layout, neighbours, borders, uncounted } = self.transport;
        let axis = usize::from(from.abs_diff(to) == 1);
        let border = &borders[axis][neighbours.coordinates(from.min(to))[axis] as usize];
        let colour = parent.home(*layout, from);
        let has = parent.count(*layout, colour, &border.side);
        let wants = border.targets[self.side][colour as usize];
        let helps = if from < to { has > wants } else { has < wants };
        let counts = u16::from(colour != *uncounted);
        let estimate = estimate + counts - 2 * counts * u16::from(helps);
        (u32::from(estimate) <= self.moves_left).then_some(estimate)
    }
}

pub(super) struct Bfs<S: State> {
    position: Position,
    transport: Transport<S>,
    sides: Sides<S>,
    lengths: Lengths,
    /// No solution is shorter than the lower bound. `length` is the greatest that is being looked for.
    bounds: Bounds,
    length: u32,
    earlier_nodes: u64,
    lease: Lease,
}

impl<S: State> Bfs<S> {
    pub fn new(position: &Position, bounds: Bounds, lease: Lease) -> Bfs<S> {
        let lengths = Lengths::of(position);
        let lower = bounds
            .lower
            .checked_sub(1)
            .map_or(lengths.least, |ruled_out| lengths.beyond(ruled_out));
        Bfs {
            position: position.clone(),
            transport: Transport::new(position),
            sides: Sides::new(position, position.transport() as u16),
            lengths,
            bounds: Bounds { lower, ..bounds },
            length: lower,
            earlier_nodes: 0,
            lease,
        }
    }
}

impl<S: State> Search for Bfs<S> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        if self.lengths.least == 0 {
            return Ok(SearchStatus::Solved(Vec::new()));
        }
        let mut check = self.nodes() + NODES_PER_CLOCK_CHECK;
        while self.bounds.lower <= self.bounds.upper {
            if self.sides.complete_depth() >= self.length || self.sides.has_run_out() {
                self.bounds.lower = self.lengths.beyond(self.length);
                self.length = (self.length + 2).min(self.bounds.upper);
                self.earlier_nodes = self.nodes();
                self.sides.restart(&self.position, self.position.transport() as u16);
                continue;
            }
            let (transport, length) = (&self.transport, self.length);
            let pruning =
                |side, depth| TransportPruning { transport, side, moves_left: length - depth };
            let lower = self.bounds.lower;
            let can_meet = |depth| depth >= lower;
            if let Some(moves) = self.sides.grow(&mut self.lease, pruning, can_meet)? {
                return Ok(SearchStatus::Solved(moves));
            }
            if self.nodes() >= check {
                check = self.nodes() + NODES_PER_CLOCK_CHECK;
                if slice.is_over() {
                    return Ok(SearchStatus::Paused);
                }
            }
        }
        Ok(SearchStatus::AboveUpperBound)
    }

    fn lower_bound(&self) -> u32 {
        self.bounds.lower
    }

    fn nodes(&self) -> u64 {
        self.earlier_nodes + self.sides.generated()
    }
}
