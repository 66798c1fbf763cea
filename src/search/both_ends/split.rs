//! Dividing the costs between the two ends.
//!
//! For a bound `U`, the cost `(f, error)` from one end and the cost `(U - error, U - f)` from the
//! other are one cell of a grid, and one of the ends must search it. Each end's cells form a
//! staircase, since a search reaches a cost only through lower ones. The staircase with the fewest
//! nodes in all is found by dynamic programming.

use super::{Census, Cost, End};
use crate::search::bounded::Keep;

/// A staircase of costs: with each cost it has all lower ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// For each half of an `f`, the least error that is outside.
    limits: Box<[u32; ROWS]>,
}

/// No solution on 25 cells comes near twice this long.
const ROWS: usize = 512;

/// The filter has this many bits for each node that is expanded into it, if memory allows, and at
/// least the second. With fewer, its false positives would add more nodes than a smaller share does.
const BITS_PER_NODE: f64 = 8.0;
const LEAST_BITS_PER_NODE: f64 = 3.0;

/// About how many children a node has.
const BRANCHING: f64 = 2.1;

/// While the first end's nodes do not fit the filter, their price rises by this factor, or by the
/// fourth root of the excess if that is more.
const PRICE_STEP: f64 = 1.5;

impl Region {
    /// From each end, all the costs that the nodes of a solution within `bound` may have.
    pub fn all(ends: &[End; 2], bound: u32) -> [Region; 2] {
        [1, 0].map(|other| {
            let limit = (bound as u16 + 2).saturating_sub(ends[other].root().cost().f);
            Region::of(|f| if u32::from(f) <= bound { limit } else { 0 }, bound)
        })
    }

    /// The region with these limits, for each `f` that has the parity of `bound`.
    fn of(limit: impl Fn(u16) -> u16, bound: u32) -> Region {
        Region {
            limits: Box::new(std::array::from_fn(|row| {
                limit(2 * row as u16 + bound as u16 % 2).into()
            })),
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, cost: Cost) -> bool {
        u32::from(cost.error) < self.limits[cost.f as usize / 2 % ROWS]
    }

    pub(super) fn keep(&self) -> Keep<'_> {
        Keep::Errors(&self.limits[..])
    }

    /// The region with one more step of either cost, as far as `outer` allows.
    pub(super) fn widened(&self, outer: &Region) -> Region {
        let limit = |row: usize| match self.limits[row] {
            0 => self.limits[row.saturating_sub(1)],
            limit => self.limits[row.saturating_sub(1)].max(limit + 2),
        };
        Region { limits: Box::new(std::array::from_fn(|row| limit(row).min(outer.limits[row]))) }
    }

    /// How many values of `f` and of the error it has, from this `f` on.
    pub(super) fn extent_from(&self, f: u16) -> (usize, usize) {
        let limits = &self.limits[f as usize / 2..];
        (limits.partition_point(|&limit| limit > 0), limits[0].div_ceil(2) as usize)
    }
}

/// What each end searches, to find any solution within a bound.
#[derive(Clone, Debug)]
pub struct Split {
    pub bound: u32,
    /// The end that fills the filter: 0 for the start, and 1 for the goal.
    pub(super) first: usize,
    pub(super) regions: [Region; 2],
    /// The nodes that each end is expected to generate.
    nodes: [f64; 2],
}

/// The cells for one bound, as the start sees them: a row for each `f`, and a column for each error.
pub(super) struct Grid {
    bound: u16,
    /// Each end's lowest `f`.
    lowest: [u16; 2],
}

impl Grid {
    pub fn new(bound: u32, lowest: [u16; 2]) -> Grid {
        Grid { bound: bound as u16, lowest }
    }

    /// The rows and the columns.
    pub fn size(&self) -> [usize; 2] {
        self.lowest.map(|lowest| usize::from((self.bound + 2).saturating_sub(lowest)) / 2)
    }

    /// A cell's cost from each end.
    fn costs(&self, row: usize, column: usize) -> [Cost; 2] {
        let (f, error) = (self.lowest[0] + 2 * row as u16, 2 * column as u16);
        [Cost { f, error }, Cost { f: self.bound - error, error: self.bound - f }]
    }

    /// The split that gives the start the first `widths[row]` cells of each row, and the goal the rest.
    /// No width may be greater than the one before it.
    pub fn split(&self, widths: &[usize], first: usize, nodes: [f64; 2]) -> Split {
        let bound = self.bound.into();
        let from_start = |f: u16| {
            let row = usize::from(f.saturating_sub(self.lowest[0])) / 2;
            widths.get(row).map_or(0, |&width| 2 * width as u16)
        };
        let from_goal = |f: u16| match self.bound.checked_sub(f) {
            Some(error) => {
                2 * widths.iter().filter(|&&width| 2 * width as u16 <= error).count() as u16
            }
            None => 0,
        };
        Split {
            bound,
            first,
            regions: [Region::of(from_start, bound), Region::of(from_goal, bound)],
            nodes,
        }
    }

    /// The widths with the lowest price, at so much a node from each end, and each end's nodes.
    fn cheapest(&self, censuses: &[Census; 2], prices: [f64; 2]) -> (Vec<usize>, [f64; 2]) {
        let [rows, columns] = self.size();
        let price = |nodes: &[f64; 2]| nodes[0] * prices[0] + nodes[1] * prices[1];
        // For each width, the best of the rows so far whose last is at least that wide.
        let mut best = vec![(Vec::new(), [0.0; 2]); columns + 1];
        for row in 0..rows {
            let count = |end: usize, column| censuses[end].count(self.costs(row, column)[end]);
            let mut sums = [0.0; 2];
            for width in 0..=columns {
                best[width].0.push(width);
                best[width].1[0] += sums[0];
                best[columns - width].1[1] += sums[1];
                if width < columns {
                    sums = [sums[0] + count(0, width), sums[1] + count(1, columns - 1 - width)];
                }
            }
            for width in (0..columns).rev() {
                if price(&best[width + 1].1) < price(&best[width].1) {
                    best[width] = best[width + 1].clone();
                }
            }
        }
        best.swap_remove(0)
    }
}

impl Split {
    /// The split with the fewest nodes whose filter fits in `bytes`. The bound must have a solution's
    /// parity. If the censuses' regions leave a gap, the split is still exact, and its nodes are infinite.
    pub fn best(censuses: &[Census; 2], bound: u32, bytes: usize) -> Split {
        let grid = Grid::new(bound, censuses.each_ref().map(|census| census.lowest));
        let room = 8.0 * bytes.max(8) as f64 / LEAST_BITS_PER_NODE * BRANCHING;
        let with_first = |first: usize| {
            let mut prices = [1.0; 2];
            let (mut widths, mut nodes) = grid.cheapest(censuses, prices);
            while nodes[first] > room && prices[first] < nodes[first] && nodes[first].is_finite() {
                prices[first] *= (nodes[first] / room).powf(0.25).max(PRICE_STEP);
                (widths, nodes) = grid.cheapest(censuses, prices);
            }
            grid.split(&widths, first, nodes)
        };
        let key = |split: &Split| {
            (split.nodes[split.first] > room, split.nodes(), split.nodes[split.first])
        };
        let [from_start, from_goal] = [0, 1].map(with_first);
        if key(&from_goal) < key(&from_start) { from_goal } else { from_start }
    }

    /// The nodes of the best split, whatever its filter needs.
    pub(super) fn fewest_nodes(censuses: &[Census; 2], bound: u32) -> f64 {
        let grid = Grid::new(bound, censuses.each_ref().map(|census| census.lowest));
        grid.cheapest(censuses, [1.0; 2]).1.iter().sum()
    }

    /// The nodes that it is expected to generate if there is no solution.
    pub fn nodes(&self) -> f64 {
        self.nodes[0] + self.nodes[1]
    }

    /// The size of the filter that it would like.
    pub fn filter_bytes(&self) -> usize {
        (self.nodes[self.first] / BRANCHING * BITS_PER_NODE / 8.0) as usize
    }
}
