//! Look-ups for a vector of moves at a time.
//!
//! A look-up waits for memory twice: for its cohort, and for its entry. So it has three stages. Take
//! many vectors through each stage before the next, so that their cache misses overlap.

use std::array;

use super::{
    estimate::DISTANCE_SHIFT,
    partition::{CELLS, Partition},
    placement::{Permutation, Placement},
    row_index::{Cohort, rank_of_set},
    table::rises,
};
use crate::{
    puzzle::{Cell, Neighbours},
    sys::simd::{Array, Entries, LANES, Lanes, Slices},
};

/// What an entry's bit must be changed by, to find it in a `u64` that is read as two `u32`s.
const HALF_ORDER: u32 = 32 * cfg!(target_endian = "big") as u32;

const CELL_BITS: u32 = CELLS.ilog2();

/// The tables of `P` partitions. A group's *slot* is its partition times `G`, plus its place there.
pub struct Estimator<'a, const G: usize, const P: usize> {
    /// For each tile, a byte for each partition with the slot of the tile's group.
    slots: [u32; CELLS],
    /// For each slot and each cell of the blank, five cells in the table's orientation: the one that
    /// each move leads to, and then its own.
    turned: [[[u32; CELLS]; G]; P],
    cohorts: Slices<'a>,
    entries: Slices<'a>,
    /// For each slot, the words of entries that a permutation has.
    strides: Array,
}

/// A vector of look-ups, each for one move in one partition.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lookups<'a> {
    pub slots: Array,
    /// The group's state after the move. Its distance is that before, until the last stage.
    pub state: [Array; 2],
    /// The blank's cell in the table's orientation, and then the entry's bit in its word.
    places: Array,
    /// The cohort, and then the entry's word.
    entries: Entries<'a>,
}

impl<'a, const G: usize, const P: usize> Estimator<'a, G, P> {
    pub fn new(partitions: &'a [Partition; P], neighbours: &Neighbours) -> Self {
        let groups: [_; LANES] = array::from_fn(|slot| {
            let groups = &partitions[slot / G % P].groups;
            &groups[(slot % G).min(groups.len() - 1)]
        });
        let mut turned = [[[0; CELLS]; G]; P];
        for (turned, group) in turned.as_flattened_mut().iter_mut().zip(groups) {
            for (blank, five) in (0..).zip(&mut turned[..group.table.pattern.shape.cells()]) {
                let turn = |cell: Cell| u32::from(group.symmetry[cell as usize % CELLS]);
                let after = neighbours.after(blank).iter().rev();
                *five = after.fold(turn(blank), |later, &cell| later << CELL_BITS | turn(cell));
            }
        }
        let slots_of =
            |tile: usize| array::from_fn(|at| (at * G) as u8 + partitions[at % P].group_of[tile]);
        let tables = groups.map(|group| &*group.table);
        Estimator {
            slots: array::from_fn(|tile| u32::from_le_bytes(slots_of(tile))),
            turned,
            cohorts: Slices::new(tables.map(|table| table.row_index.cohort_halves())),
            entries: Slices::new(tables.map(|table| bytemuck::cast_slice(&table.bits.words))),
            strides: tables.map(|table| table.bits.start(1) as u32),
        }
    }

    /// The slot of each tile's group in a partition.
    #[inline(always)]
    pub fn slots<V: Lanes>(&self, tiles: V, partitions: V) -> V {
        tiles.select(&self.slots) >> (partitions << 3) & 0xff
    }

    /// Starts the look-ups for moving the blanks by `steps`, given the states of the tiles' groups.
    #[inline(always)]
    pub fn start<V: Lanes>(
        &self,
        lookups: &mut Lookups<'a>,
        (slots, [cells, digits]): (V, [V; 2]),
        (blanks, steps): (V, V),
    ) {
        let five = (slots << CELL_BITS | blanks).gather(self.turned.as_flattened().as_flattened());
        let (from, to) = (five >> (steps * CELL_BITS) & 31, five >> (4 * CELL_BITS));
        let moved = Placement { cells, permutation: Permutation(digits) }.slide(from, to);
        let entries = (rank_of_set(moved.cells) << 1 | from & 1).locate(&self.cohorts, slots);
        let state = [moved.cells.into(), moved.permutation.0.into()];
        *lookups = Lookups { slots: slots.into(), state, places: from.into(), entries };
        lookups.entries.prefetch();
    }

    /// Reads the cohorts, and starts to fetch the entries.
    #[inline(always)]
    pub fn fetch<V: Lanes>(&self, lookups: &mut Lookups<'a>) {
        let slots = V::from(lookups.slots);
        let rows = Cohort::row_in(V::read(&lookups.entries), lookups.places.into());
        let lines = Permutation(V::from(lookups.state[1])).rank();
        let words = lines * slots.select(&self.strides) + (rows >> 6);
        lookups.entries = words.locate(&self.entries, slots);
        lookups.places = (rows & 63 ^ HALF_ORDER).into();
        lookups.entries.prefetch();
    }

    /// Reads the entries. Returns what each move adds to its partition's bound: 1, or -1 wrapped.
    #[inline(always)]
    pub fn finish<V: Lanes>(&self, lookups: &mut Lookups<'a>) -> V {
        let words = V::read(&lookups.entries);
        let digits = V::from(lookups.state[1]);
        let changes =
            (rises(V::shift_pair(words, lookups.places.into()), digits >> DISTANCE_SHIFT) << 1) - 1;
        lookups.state[1] = (digits + (changes << DISTANCE_SHIFT)).into();
        changes
    }
}
