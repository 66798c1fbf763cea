//! Bidirectional breadth-first search for goals with identical tiles, pruned by a lower bound.
//!
//! It looks for a solution of one length, and when there is none it starts again with the next (Zhou
//! and Hansen's breadth-first iterative deepening, 2006). The bound is that of
//! [`Position::transport`], which a move changes by one at one border.
//!
//! The two sides divide a solution by cost, as in BAE* (Sadhukhan, 2013), and not by depth. A move
//! costs 1, less a half for lowering the bound ahead and a half for raising the bound behind, and
//! plus a half for the opposite of either. So no move costs less than 0, and a solution costs its
//! *gap*: its length less the bound between its ends. Each side keeps the nodes that cost less than
//! its limit. If the limits add up to more than the gap, every solution has a move from a node of the
//! goal's side, or from the goal, to one of the board's.

use std::{cell, ops::Range};

use super::{
    Lengths, State,
    frontier::{Frontier, Pruning},
    visited::Visited,
};
use crate::{
    puzzle::{Cell, Layout, Move, Neighbours, Position},
    search::{Bounds, Lease, OutOfMemory, Search, SearchStatus, TimeSlice},
};

/// The nodes that one step adds to the index.
const INDEXED_PER_STEP: usize = 256;

/// Steps between checks of the clock: some tens of microseconds.
const STEPS_PER_CLOCK_CHECK: usize = 16;

/// About how many times as many nodes a side has when its limit rises by 1.
const GROWTH: u64 = 3;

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

/// Drops the children of one side that cost `limit` or more, unless the other side has them.
struct ByCost<'a, S, F> {
    transport: &'a Transport<S>,
    /// 0 for the board's side, and 1 for the goal's.
    side: usize,
    limit: u16,
    meets: F,
}

impl<S: State, F: Fn(S) -> bool> Pruning<S> for ByCost<'_, S, F> {
    #[inline(always)]
    fn child_estimate(&self, parent: &S, cost: u16, from: Cell, to: Cell) -> Option<u16> {
        let Transport { layout, neighbours, borders, uncounted } = self.transport;
        let axis = usize::from(from.abs_diff(to) == 1);
        let border = &borders[axis][neighbours.coordinates(from.min(to))[axis] as usize];
        let colour = parent.home(*layout, from);
        let has = parent.count(*layout, colour, &border.side);
        let [nears_target, nears_root] = [self.side, 1 - self.side].map(|end| {
            let wants = border.targets[end][colour as usize];
            u16::from((colour != *uncounted) & if from < to { has > wants } else { has < wants })
        });
        let cost = cost + 1 + nears_root - nears_target;
        (cost < self.limit || (self.meets)(parent.slide(from, to))).then_some(cost)
    }
}

/// The board's side is searched first. The goal's side then looks for each of its layers' rejected
/// children in the one layer of the board's that would give a solution of the length that is tried.
pub(super) struct Bfs<S: State> {
    position: Position,
    transport: Transport<S>,
    /// The bound between the board and the goal.
    estimate: u32,
    sides: [Frontier<S>; 2],
    limits: [u16; 2],
    /// The nodes of each of the board's layers.
    layers: Vec<Range<usize>>,
    /// Finds the nodes of one of those, apart from the ones that it has yet to be given.
    index: Visited,
    indexed: Range<usize>,
    unindexed: Range<usize>,
    index_bytes: usize,
    lengths: Lengths,
    /// The lower bound is the length that is being tried.
    bounds: Bounds,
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
        let mut search = Bfs {
            position: position.clone(),
            transport: Transport::new(position),
            estimate: position.transport(),
            sides: [Frontier::new([position], 0), Frontier::new(position.goals(), 0)],
            limits: [1, 0],
            layers: Vec::new(),
            index: Visited::default(),
            indexed: 0..0,
            unindexed: 0..0,
            index_bytes: 0,
            lengths,
            bounds,
            earlier_nodes: 0,
            lease,
        };
        search.begin_length(lower);
        search
    }

    /// Starts again with a greater length. Its greater gap goes to the side that has had fewer nodes.
    fn begin_length(&mut self, length: u32) {
        let mut sizes = self.sides.each_ref().map(|side| side.generated() + 1);
        while u32::from(self.limits[0] + self.limits[1]) <= length - self.estimate {
            let side = usize::from(sizes[1] <= sizes[0]);
            (self.limits[side], sizes[side]) =
                (self.limits[side] + 1, sizes[side].saturating_mul(GROWTH));
        }
        (self.bounds.lower, self.earlier_nodes) = (length, self.nodes());
        self.sides[0].restart([&self.position], 0);
        self.sides[1].restart(self.position.goals(), 0);
        self.layers.clear();
        self.layers.push(0..1);
    }

    /// Does a little of the search, and returns a solution if the sides meet.
    fn step(&mut self) -> Result<Option<Vec<Move>>, OutOfMemory> {
        let (length, [forward, backward]) = (self.bounds.lower, &mut self.sides);
        let goes_on = |side: &Frontier<S>, depth| side.width() > 0 && side.depth() < depth;
        if !forward.is_layer_complete() {
            let (transport, limit) = (&self.transport, self.limits[0]);
            let new = forward.grow(&ByCost { transport, side: 0, limit, meets: |_| false });
            self.layers[forward.depth() as usize].end = new.end;
        } else if goes_on(forward, length - 1) {
            let end = self.layers[forward.depth() as usize].end;
            forward.begin_layer(&mut self.lease)?;
            self.layers.push(end..end);
        } else if !self.unindexed.is_empty() {
            let (mut slots, first) = (self.index.slots(), self.unindexed.start);
            self.unindexed.start = self.unindexed.end.min(first + INDEXED_PER_STEP);
            for (state, node) in forward.states(first..self.unindexed.start).zip(first..) {
                let slot = slots.find(state.hash(), |_| false).expect_err("it is new");
                slots.insert(slot, node - self.indexed.start);
            }
        } else if !backward.is_layer_complete() {
            return Ok(self.grow_backward());
        } else if goes_on(backward, length) {
            backward.begin_layer(&mut self.lease)?;
            let layer = self.layers.get((length - backward.depth()) as usize);
            self.begin_index(layer.cloned().unwrap_or_default())?;
        } else {
            self.begin_length(self.lengths.beyond(length));
        }
        Ok(None)
    }

    fn begin_index(&mut self, layer: Range<usize>) -> Result<(), OutOfMemory> {
        // A table with no slots cannot be read.
        let room = layer.len() + 1;
        let more = Visited::bytes_for(room).saturating_sub(self.index_bytes);
        self.lease.resize(self.lease.bytes() + more)?;
        self.index_bytes += more;
        self.index.reset(room);
        (self.indexed, self.unindexed) = (layer.clone(), layer);
        Ok(())
    }

    /// Grows the goal's side by a block, and returns a solution if it meets the board's.
    fn grow_backward(&mut self) -> Option<Vec<Move>> {
        let ([forward, backward], slots) = (&mut self.sides, self.index.slots());
        let (first, meeting) = (self.indexed.start, cell::Cell::new(None));
        let meets = |state: S| {
            let matches = |at| forward.states(first + at..first + at + 1).eq([&state]);
            let found = slots.find(state.hash(), matches);
            found.inspect(|at| meeting.set(Some((state, first + at)))).is_ok()
        };
        let (transport, limit) = (&self.transport, self.limits[1]);
        let new = backward.grow(&ByCost { transport, side: 1, limit, meets });
        let (state, from_board) = meeting.get()?;
        let kept = backward.states(new.clone()).position(|&kept| kept == state);
        let from_goal = new.start + kept.expect("a child that meets the board's side is new");
        let depth = self.bounds.lower - backward.depth();
        let mut moves: Vec<_> = forward.steps_back(from_board).take(depth as usize).collect();
        moves.reverse();
        moves.extend(backward.steps_back(from_goal).map(Move::reverse));
        Some(moves)
    }
}

impl<S: State> Search for Bfs<S> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        if self.lengths.least == 0 {
            return Ok(SearchStatus::Solved(Vec::new()));
        }
        loop {
            for _ in 0..STEPS_PER_CLOCK_CHECK {
                if self.bounds.lower > self.bounds.upper {
                    return Ok(SearchStatus::AboveUpperBound);
                } else if let Some(moves) = self.step()? {
                    return Ok(SearchStatus::Solved(moves));
                }
            }
            if slice.is_over() {
                return Ok(SearchStatus::Paused);
            }
        }
    }

    fn lower_bound(&self) -> u32 {
        self.bounds.lower
    }

    fn nodes(&self) -> u64 {
        self.earlier_nodes + self.sides.iter().map(Frontier::generated).sum::<u64>()
    }
}
