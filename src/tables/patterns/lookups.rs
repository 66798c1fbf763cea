//! Look-ups for a vector of moves at a time.
//!
//! A look-up waits for memory twice: for its cohort, and for its entry. So it has three stages. Take
//! many vectors through each stage before the next, so that their cache misses overlap.

use std::array;

use super::{
    estimate::DISTANCE_SHIFT,
    partition::{CELLS, Partition},
    placement::{Permutation, Placement},
    row_index::{Cohort, RowIndex},
    table::rises,
};
use crate::sys::simd::{Array, LANES, Lanes, Slices};

/// What a `u32`'s index must be changed by, to find that half of a `u64`.
const HALF_ORDER: u32 = cfg!(target_endian = "big") as u32;

/// The tables of `P` partitions. A group's *slot* is its partition times `G`, plus its place there.
pub struct Estimator<'a, const G: usize, const P: usize> {
    /// For each tile, a byte for each partition with the slot of the tile's group.
    slots: [u32; CELLS],
    /// For each cell, its place in each slot's table: five bits for each of six slots to a word.
    symmetries: [[u32; CELLS]; 2],
    symmetry_of: [u32; CELLS],
    low_ranks: &'a [u32],
    high_ranks: Slices<'a>,
    cohorts: Slices<'a>,
    entries: Slices<'a>,
    /// For each slot, the 32-bit words of entries that a permutation has.
    strides: [u32; CELLS],
}

/// A vector of look-ups, each for one move in one partition.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lookups {
    pub slots: Array,
    /// The group's state after the move. Its distance is that before, until the last stage.
    pub state: [Array; 2],
    /// The blank's cell in the table's orientation, and then the entry's bit in its word.
    places: Array,
    /// The index of the cohort, and then of the entry's word.
    indices: Array,
}

impl<'a, const G: usize, const P: usize> Estimator<'a, G, P> {
    pub fn new(partitions: &'a [Partition; P]) -> Self {
        let groups: [_; LANES] = array::from_fn(|slot| {
            let groups = &partitions[slot / G % P].groups;
            &groups[(slot % G).min(groups.len() - 1)]
        });
        let (mut symmetries, mut symmetry_of) = ([[0; CELLS]; 2], [0; CELLS]);
        let mut distinct = Vec::new();
        for (slot, group) in groups[..G * P].iter().enumerate() {
            let known = distinct.iter().position(|&other| other == &group.symmetry);
            let number = known.unwrap_or(distinct.len());
            if known.is_none() {
                distinct.push(&group.symmetry);
                for (cells, &cell) in symmetries[number / 4].iter_mut().zip(&group.symmetry) {
                    *cells |= u32::from(cell) << (8 * (number % 4));
                }
            }
            symmetry_of[slot] = 8 * number as u32;
        }
        let slots_of =
            |tile: usize| array::from_fn(|at| (at * G) as u8 + partitions[at % P].group_of[tile]);
        let tables = groups.map(|group| &*group.table);
        Estimator {
            slots: array::from_fn(|tile| u32::from_le_bytes(slots_of(tile))),
            symmetries,
            symmetry_of,
            low_ranks: &tables[0].row_index.low_ranks,
            high_ranks: Slices::new(tables.map(|table| &table.row_index.high_ranks[..])),
            cohorts: Slices::new(tables.map(|table| table.row_index.cohort_words())),
            entries: Slices::new(tables.map(|table| bytemuck::cast_slice(&table.bits.words))),
            strides: array::from_fn(|slot| 2 * tables[slot % LANES].bits.start(1) as u32),
        }
    }

    /// The slot of each tile's group in a partition.
    #[inline(always)]
    pub fn slots<V: Lanes>(&self, tiles: V, partitions: V) -> V {
        tiles.select(&self.slots) >> (partitions << 3) & 0xff
    }

    /// A cell in the orientation of each slot's table.
    #[inline(always)]
    fn turned<V: Lanes>(&self, cells: V, shifts: V) -> V {
        // A shift of 32 or more, or one that has wrapped, gives 0.
        let [first, second] = &self.symmetries;
        (cells.select(first) >> shifts | cells.select(second) >> (shifts - 32)) & 0xff
    }

    /// Starts the look-ups for sliding the tiles on `from` to `to`, given their groups' states.
    #[inline(always)]
    pub fn start<V: Lanes>(
        &self,
        slots: V,
        [cells, digits]: [V; 2],
        [from, to]: [V; 2],
    ) -> Lookups {
        let shifts = slots.select(&self.symmetry_of);
        let (from, to) = (self.turned(from, shifts), self.turned(to, shifts));
        let moved = Placement { cells, permutation: Permutation(digits) }.slide(from, to);
        let [low, high] = RowIndex::halves(moved.cells);
        let ranks = low.gather(self.low_ranks) + V::read(&high.locate(&self.high_ranks, slots));
        let cohorts = ranks * Cohort::WORDS;
        cohorts.locate(&self.cohorts, slots).prefetch();
        let state = [moved.cells.into(), moved.permutation.0.into()];
        Lookups { slots: slots.into(), state, places: from.into(), indices: cohorts.into() }
    }

    /// Reads the cohorts, and starts to fetch the entries.
    #[inline(always)]
    pub fn fetch<V: Lanes>(&self, lookups: &mut Lookups) {
        let (slots, cohorts) = (V::from(lookups.slots), V::from(lookups.indices));
        let blanks = V::from(lookups.places);
        let first = V::read(&cohorts.locate(&self.cohorts, slots));
        let regions = V::read(&(cohorts + Cohort::word_of(blanks)).locate(&self.cohorts, slots));
        let rows = Cohort::row_in(first, regions, blanks);
        let lines = Permutation(V::from(lookups.state[1])).rank() * slots.select(&self.strides);
        let words = (lines + (rows >> 5)) ^ HALF_ORDER;
        words.locate(&self.entries, slots).prefetch();
        (lookups.indices, lookups.places) = (words.into(), (rows & 31).into());
    }

    /// Reads the entries. Returns what each move adds to its partition's bound: 1, or -1 wrapped.
    #[inline(always)]
    pub fn finish<V: Lanes>(&self, lookups: &mut Lookups) -> V {
        let words = V::read(&V::from(lookups.indices).locate(&self.entries, lookups.slots.into()));
        let digits = V::from(lookups.state[1]);
        let changes = (rises(words >> V::from(lookups.places), digits >> DISTANCE_SHIFT) << 1) - 1;
        lookups.state[1] = (digits + (changes << DISTANCE_SHIFT)).into();
        changes
    }
}
