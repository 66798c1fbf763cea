//! IDA* (Korf, 1985) for multi-tile moves, with clique tables as the heuristic.
//!
//! A shortest solution turns at each step, so its length and the axis of its last step decide the
//! axis of every step. Each length is searched twice, once for each last axis, with that axis's
//! tables. Nodes are expanded in batches, so that the cache misses of their look-ups overlap.

use std::{array, iter, sync::Arc};

use super::{Bounds, Lease, OutOfMemory, Search, SearchStatus, TimeSlice};
use crate::{
    puzzle::{Cell, Move, Nibbles, Position, Shape},
    sys::bits::accelerated,
    tables::cliques::{Arrangement, Axis, CliqueDatabase, VIEWS, View},
};

/// The most nodes that are expanded together: enough look-ups to keep the memory system busy.
const BATCH: usize = 48;

/// The most steps along one line, on a board of 8×2.
const MOST_STEPS: usize = 7;

/// Nodes between checks of the clock: some tens of microseconds.
const NODES_PER_CLOCK_CHECK: u64 = 2048;

/// A position, and the clique in which its next step is made.
#[derive(Clone, Copy)]
struct Node {
    arrangements: [Arrangement; VIEWS],
    /// Where along its line each step has taken the blank, the last lowest. The longest solutions
    /// take 120 bits.
    path: u128,
    /// The clique's distance in each view.
    distances: [u8; VIEWS],
    /// The cliques after this one. The table's axis for this one is [`Axis::Row`] if they are even.
    turns_left: u8,
    blank: Cell,
}

/// A child that has not been made yet.
#[derive(Clone, Copy, Default)]
struct Candidate {
    entry: u32,
    distances: [u8; VIEWS],
    parent: u8,
    /// The cell that the blank goes to.
    blank: Cell,
}

/// The steps from one cell along one axis.
#[derive(Clone, Copy, Default)]
struct Line {
    /// The line's other cells.
    ends: [Cell; MOST_STEPS],
    count: u8,
    /// The cell's own place along the line, and the bits that such a place takes.
    place: u8,
    place_bits: u8,
}

impl Line {
    fn new(shape: Shape, cell: Cell, axis: Axis) -> Line {
        let (length, mut ends) = (axis.length(shape), [0; _]);
        let others = axis.cells(shape, axis.line(shape, cell)).filter(|&other| other != cell);
        ends.iter_mut().zip(others).for_each(|(end, other)| *end = other);
        Line {
            ends,
            count: length as u8 - 1,
            place: axis.across().line(shape, cell) as u8,
            place_bits: length.next_power_of_two().ilog2() as u8,
        }
    }
}

/// The search of one position.
pub struct CliqueSearch {
    tables: Arc<CliqueDatabase>,
    position: Position,
    lines: [[Line; 2]; Nibbles::MAX_CELLS],
    /// The root for each last axis and each of the table's axes, once it has been needed.
    roots: [[Option<Node>; 2]; 2],
    /// The length that is being searched, and its last axis.
    bound: u32,
    last: Axis,
    upper: u32,
    /// The nodes that are still to be expanded.
    stack: Vec<Node>,
    batch: Vec<Node>,
    nodes: u64,
    lease: Lease,
}

impl CliqueSearch {
    /// Starts a search with the tables of the position's layout.
    pub fn new(
        tables: Arc<CliqueDatabase>,
        position: &Position,
        bounds: Bounds,
        lease: Lease,
    ) -> CliqueSearch {
        let (shape, mut lines) = (position.shape(), [[Line::default(); 2]; _]);
        for cell in shape.each_cell() {
            lines[cell as usize] = Axis::ALL.map(|axis| Line::new(shape, cell, axis));
        }
        let mut search = CliqueSearch {
            tables,
            position: position.clone(),
            lines,
            roots: Default::default(),
            bound: bounds.lower.max(position.lower_bound()),
            last: Axis::Row,
            upper: bounds.upper,
            stack: Vec::new(),
            batch: Vec::with_capacity(BATCH),
            nodes: 0,
            lease,
        };
        search.push_root();
        search
    }

    /// Starts to search the current length and last axis, unless the tables rule them out.
    fn push_root(&mut self) {
        let Some(turns_left) = (self.bound as u8).checked_sub(1) else { return };
        let (views, axis) = (self.tables.views(self.last), Axis::Row.turned(turns_left.into()));
        let root = self.roots[self.last as usize][axis as usize].get_or_insert_with(|| {
            let arrangements = views.each_ref().map(|view| view.arrangement(&self.position));
            let blank = self.position.blank();
            let distance =
                |at: usize| views[at].table.distance(arrangements[at], views[at].cell(blank), axis);
            Node { arrangements, path: 0, distances: array::from_fn(distance), turns_left, blank }
        });
        if root.distances.iter().all(|&distance| distance <= turns_left) {
            self.stack.push(Node { turns_left, ..*root });
        }
    }

    #[inline(always)]
    fn search(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        let tables = Arc::clone(&self.tables);
        let mut candidates = [Candidate::default(); BATCH * MOST_STEPS + MOST_STEPS];
        let mut next_check = self.nodes + NODES_PER_CLOCK_CHECK;
        while self.bound <= self.upper {
            if self.stack.is_empty() {
                if self.bound == 0 {
                    return Ok(SearchStatus::Solved(Vec::new()));
                }
                self.bound += u32::from(self.last == Axis::Column);
                self.last = self.last.across();
                self.push_root();
                continue;
            }
            if self.nodes >= next_check {
                next_check = self.nodes + NODES_PER_CLOCK_CHECK;
                self.lease.resize((self.stack.capacity() + BATCH) * size_of::<Node>())?;
                if slice.is_over() {
                    return Ok(SearchStatus::Paused);
                }
            }
            self.batch.clear();
            self.batch.extend(self.stack.drain(self.stack.len().saturating_sub(BATCH)..));
            let mut leaves = self.batch.iter().filter(|node| node.turns_left == 0);
            if let Some(moves) = leaves.find_map(|leaf| self.solution(leaf)) {
                return Ok(SearchStatus::Solved(moves));
            }
            self.expand(tables.views(self.last), &mut candidates);
        }
        Ok(SearchStatus::AboveUpperBound)
    }

    #[inline(always)]
    fn line(&self, cell: Cell, turns_left: u8) -> &Line {
        &self.lines[cell as usize % Nibbles::MAX_CELLS]
            [self.last.turned(turns_left.into()) as usize]
    }

    /// Pushes the batch's children that no view rules out.
    #[inline(always)]
    fn expand(&mut self, views: &[View; VIEWS], candidates: &mut [Candidate]) {
        let mut count = 0;
        for (parent, node) in self.batch.iter().enumerate() {
            let (line, distances) = (self.line(node.blank, node.turns_left), node.distances);
            for (candidate, &blank) in candidates[count..][..MOST_STEPS].iter_mut().zip(&line.ends)
            {
                *candidate = Candidate { entry: 0, distances, parent: parent as u8, blank };
            }
            count += if node.turns_left > 0 { line.count as usize } else { 0 };
        }
        self.nodes += count as u64;

        for (at, view) in views.iter().enumerate() {
            let table = &*view.table;
            for candidate in &mut candidates[..count] {
                let node = &self.batch[candidate.parent as usize];
                let axis = Axis::Column.turned(node.turns_left.into());
                let [from, to] = [view.cell(node.blank), view.cell(candidate.blank)];
                candidate.entry = table.entry_after(&node.arrangements[at], from, to, axis) as u32;
                table.prefetch(candidate.entry as usize);
            }
            let mut kept = 0;
            for index in 0..count {
                let Candidate { entry, parent, .. } = candidates[index];
                let node = &self.batch[parent as usize];
                let distance = table.distance_beside(entry as usize, node.distances[at]);
                candidates[kept] = candidates[index];
                candidates[kept].distances[at] = distance;
                kept += usize::from(distance < node.turns_left);
            }
            count = kept;
        }

        for &Candidate { distances, parent, blank, .. } in &candidates[..count] {
            let (node, mut arrangements) = (&self.batch[parent as usize], [Default::default(); _]);
            for ((child, parent), view) in
                arrangements.iter_mut().zip(&node.arrangements).zip(views)
            {
                *child = view.table.slide(parent, view.cell(node.blank), view.cell(blank));
            }
            let line = self.line(blank, node.turns_left);
            self.stack.push(Node {
                arrangements,
                path: node.path << (line.place_bits % 4) | u128::from(line.place),
                distances,
                turns_left: node.turns_left - 1,
                blank,
            });
        }
    }

    /// The moves to a node whose colours are in the goal's clique, and on to the goal. There are
    /// none if tiles of one colour have changed places.
    #[cold]
    fn solution(&self, leaf: &Node) -> Option<Vec<Move>> {
        let (shape, mut path) = (self.position.shape(), leaf.path);
        let mut places = vec![self.line(self.position.layout().blank(), 0).place];
        for turns_left in 1..self.bound as u8 {
            let bits = self.line(0, turns_left).place_bits;
            places.push(path as u8 % (1 << bits));
            path >>= bits;
        }
        let (mut blank, mut moves) = (self.position.blank(), Vec::new());
        for (turns_left, &place) in places.iter().enumerate().rev() {
            let here = self.line(blank, turns_left as u8).place;
            let steps = [[Move::Left, Move::Right], [Move::Up, Move::Down]];
            let step = steps[self.last.turned(turns_left) as usize][usize::from(place > here)];
            for step in iter::repeat_n(step, place.abs_diff(here).into()) {
                blank = shape.after(blank, step);
                moves.push(step);
            }
        }
        self.position.is_solved_by(&moves).then_some(moves)
    }
}

impl Search for CliqueSearch {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        accelerated(
            #[inline(always)]
            || self.search(slice),
        )
    }

    fn lower_bound(&self) -> u32 {
        self.bound
    }

    fn nodes(&self) -> u64 {
        self.nodes
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{
        puzzle::{Layout, Metric},
        search::Algorithm,
    };

    /// Pauses at every chance.
    fn finish(search: &mut dyn Search) -> SearchStatus {
        let statuses = iter::repeat_with(|| search.run(TimeSlice::of(Duration::ZERO)).unwrap());
        statuses.into_iter().find(|status| *status != SearchStatus::Paused).unwrap()
    }

    #[test]
    fn it_agrees_with_breadth_first_search_and_keeps_to_its_bounds_for_every_goal() {
        let (mut rng, lease) = (fastrand::Rng::with_seed(1), || Lease::alone(1 << 30));
        for layout in ["4x3", "6x2"].into_iter().flat_map(|size| Layout::all(size.parse().unwrap()))
        {
            let layout = layout.in_metric(Metric::Multi);
            let tables = CliqueDatabase::build(layout);
            for round in 0..24 {
                let position = match round {
                    ..20 => Position::scrambled(layout, round, &mut rng),
                    _ => Position::random(layout, &mut rng),
                };
                let steps_of = |status| match status {
                    SearchStatus::Solved(moves) => {
                        assert!(position.is_solved_by(&moves));
                        Some(Metric::Multi.steps(&moves))
                    }
                    _ => None,
                };
                let plain = finish(&mut *Algorithm::BidirectionalBfs.start(
                    &position,
                    Bounds::OPEN,
                    lease(),
                ));
                let steps = steps_of(plain).unwrap();
                let within = |lower, upper| {
                    let (tables, bounds) =
                        (Arc::clone(&tables), Bounds { lower, upper, ..Bounds::OPEN });
                    steps_of(finish(&mut CliqueSearch::new(tables, &position, bounds, lease())))
                };
                assert_eq!([within(0, u32::MAX), within(steps, steps)], [Some(steps); 2]);
                assert_eq!(steps.checked_sub(1).and_then(|upper| within(0, upper)), None);
            }
        }
    }
}
