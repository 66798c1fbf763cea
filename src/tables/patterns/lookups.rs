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
use crate::sys::simd::{Array, LANES, Lanes, Slices};

/// What an entry's bit must be changed by, to find it in a `u64` that is read as two `u32`s.
const HALF_ORDER: u32 = 32 * cfg!(target_endian = "big") as u32;

/// The tables of `P` partitions. A group's *slot* is its partition times `G`, plus its place there.
pub struct Estimator<'a, const G: usize, const P: usize> {
    /// For each tile, a byte for each partition with the slot of the tile's group.
    slots: [u32; CELLS],
    /// For each cell, its place under each of up to eight symmetries, a byte each.
    symmetries: [[u32; CELLS]; 2],
    /// For each slot, the first bit of its symmetry's byte.
    symmetry_of: [u32; CELLS],
    /// The most tiles in a group.
    tiles: usize,
    cohorts: Slices<'a>,
    entries: Slices<'a>,
    /// For each slot, the words of entries that a permutation has.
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
            tiles: tables.iter().map(|table| table.row_index.tiles).max().unwrap_or(0),
            cohorts: Slices::new(tables.map(|table| table.row_index.cohort_halves())),
            entries: Slices::new(tables.map(|table| bytemuck::cast_slice(&table.bits.words))),
            strides: array::from_fn(|slot| tables[slot % LANES].bits.start(1) as u32),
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
        let [first, second] = &self.symmetries;
        V::shift_pair([cells.select(first), cells.select(second)], shifts) & 0xff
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
        let cohorts = rank_of_set(moved.cells, self.tiles) << 1 | from & 1;
        cohorts.locate(&self.cohorts, slots).prefetch();
        let state = [moved.cells.into(), moved.permutation.0.into()];
        Lookups { slots: slots.into(), state, places: from.into(), indices: cohorts.into() }
    }

    /// Reads the cohorts, and starts to fetch the entries.
    #[inline(always)]
    pub fn fetch<V: Lanes>(&self, lookups: &mut Lookups) {
        let (slots, cohorts) = (V::from(lookups.slots), V::from(lookups.indices));
        let rows =
            Cohort::row_in(V::read(&cohorts.locate(&self.cohorts, slots)), lookups.places.into());
        let lines = Permutation(V::from(lookups.state[1])).rank(self.tiles);
        let words = lines * slots.select(&self.strides) + (rows >> 6);
        words.locate(&self.entries, slots).prefetch();
        (lookups.indices, lookups.places) = (words.into(), (rows & 63 ^ HALF_ORDER).into());
    }

    /// Reads the entries. Returns what each move adds to its partition's bound: 1, or -1 wrapped.
    #[inline(always)]
    pub fn finish<V: Lanes>(&self, lookups: &mut Lookups) -> V {
        let words = V::read(&V::from(lookups.indices).locate(&self.entries, lookups.slots.into()));
        let digits = V::from(lookups.state[1]);
        let changes =
            (rises(V::shift_pair(words, lookups.places.into()), digits >> DISTANCE_SHIFT) << 1) - 1;
        lookups.state[1] = (digits + (changes << DISTANCE_SHIFT)).into();
        changes
    }
}
