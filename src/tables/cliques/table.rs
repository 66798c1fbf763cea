//! Bit 1 of every clique's distance from the goal's row clique.

use smallvec::SmallVec;

use super::{
    Arrangement, Axis, CliquePattern,
    arrangement::Steps,
    ranking::{Ranking, Sequence, Sequences},
};
use crate::{
    puzzle::{Cell, Nibbles},
    sys::memory::{Words, prefetch},
};

/// Where the cliques of a blank's line are.
#[derive(Clone, Copy, Default)]
struct Gap {
    /// The nibbles that come before the blank's.
    before: u64,
    /// The entry of the line's first clique.
    first: usize,
}

/// A pattern's entries. Those of each row come first and then those of each column, in the order
/// of the sequences that their colours make when they are read along the lines.
pub struct CliqueTable {
    pub pattern: CliquePattern,
    pub words: Words,
    pub(super) steps: Steps,
    ranking: Box<Ranking>,
    gaps: [[Gap; 2]; Nibbles::MAX_CELLS],
}

impl CliqueTable {
    pub fn zeroed(pattern: CliquePattern) -> CliqueTable {
        CliqueTable::with_sequences(pattern).0
    }

    pub(super) fn with_sequences(pattern: CliquePattern) -> (CliqueTable, Sequences) {
        let (shape, (ranking, sequences)) = (pattern.shape, Ranking::new(pattern));
        let mut gaps = [[Gap::default(); 2]; _];
        for cell in shape.each_cell() {
            gaps[cell as usize] = Axis::ALL.map(|axis| {
                let line = axis as usize * shape.height() + axis.line(shape, cell);
                let before = !(u64::MAX << axis.shift(shape, cell));
                Gap { before, first: line * 64 * pattern.words_per_line() }
            });
        }
        let words = Words::zeroed(pattern.table_bytes() / size_of::<u64>());
        (CliqueTable { pattern, words, steps: Steps::new(shape), ranking, gaps }, sequences)
    }

    /// The entry of the goal's row clique.
    pub(super) fn goal(&self) -> usize {
        let blank = self.pattern.shape.cell(self.pattern.row.into(), 0);
        self.gaps[blank as usize][Axis::Row as usize].first
            + self.ranking.rank(self.pattern.colours)
    }

    /// The entry of the clique along `axis`, given the arrangement's word for that axis.
    #[inline(always)]
    pub(super) fn entry(&self, word: u64, blank: Cell, axis: Axis) -> usize {
        let Gap { before, first } = self.gaps[blank as usize % Nibbles::MAX_CELLS][axis as usize];
        let sequence: Sequence = word & before | word >> 4 & !before;
        first + self.ranking.rank(sequence)
    }

    /// The entry of the clique along `axis` once the blank has gone across that axis to `to`.
    #[inline(always)]
    pub fn entry_after(&self, from: &Arrangement, blank: Cell, to: Cell, axis: Axis) -> usize {
        self.entry(self.steps.shift(blank, to, axis).apply(from.word(axis)), to, axis)
    }

    /// The arrangement once the blank has gone along a line to `to`.
    #[inline(always)]
    pub fn slide(&self, from: &Arrangement, blank: Cell, to: Cell) -> Arrangement {
        self.steps.slide(from, blank, to)
    }

    /// Starts to bring an entry into the cache.
    #[inline(always)]
    pub fn prefetch(&self, entry: usize) {
        prefetch(&self.words[entry / 64]);
    }

    /// An entry's distance, given that of a clique next to it.
    #[inline(always)]
    pub fn distance_beside(&self, entry: usize, neighbour: u8) -> u8 {
        let bit = (self.words[entry / 64] >> (entry % 64)) as u8;
        let falls = (bit ^ neighbour.wrapping_add(1) >> 1) & 1;
        neighbour.wrapping_add(1).wrapping_sub(2 * falls)
    }

    /// The distance of an arrangement's clique along `axis`, found by walking down to the goal.
    pub fn distance(&self, mut from: Arrangement, mut blank: Cell, mut axis: Axis) -> u8 {
        let (shape, goal) = (self.pattern.shape, self.goal());
        let mut entry = self.entry(from.word(axis), blank, axis);
        // Row cliques are at even distances, which gives the low two bits of this one.
        let low_bits = 2 * (self.words[entry / 64] >> (entry % 64) & 1) as u8 + axis as u8;
        for steps in 0..u8::MAX {
            if entry == goal {
                return steps;
            }
            let here = low_bits.wrapping_sub(steps);
            let exits: SmallVec<[_; 8]> = (axis.cells(shape, axis.line(shape, blank)))
                .map(|to| (to, self.entry_after(&from, blank, to, axis.across())))
                .inspect(|&(_, entry)| self.prefetch(entry))
                .collect();
            let is_nearer = |entry| self.distance_beside(entry, here) == here.wrapping_sub(1);
            let Some(&(to, next)) = exits.iter().find(|&&(_, entry)| is_nearer(entry)) else {
                break;
            };
            (from, blank, axis, entry) = (self.slide(&from, blank, to), to, axis.across(), next);
        }
        panic!("a correct table leads to the goal")
    }
}
