//! The breadth-first search that fills a table, with a bit for each clique in place of a queue.
//!
//! Its layers are row cliques and column cliques by turns. Each clique of a layer marks all the
//! cliques that cross it, and the marked ones that have not been seen are the next layer.

use std::{array, mem, ops::Range};

use super::{Axis, CliquePattern, CliqueTable, ranking::Sequences};
use crate::{
    puzzle::Cell,
    sys::{
        bits::{accelerated, ones},
        memory::{Words, prefetch},
    },
};

// Each keeps a step to about a fifth of a millisecond.
const WORDS_PER_STEP: usize = 32_768;
const CLIQUES_PER_STEP: usize = 8192;

/// The cliques whose crossings are fetched from memory together, before any is marked.
const BATCH: usize = 64;

/// The longest line of a board that has such a table.
const LONGEST_LINE: usize = 8;

/// For each byte of an arrangement's word for one axis, its part of the word for the other.
type Transposition = [[u64; 256]; 8];

/// A table while it is being built.
pub struct CliqueBuild {
    table: CliqueTable,
    sequences: Sequences,
    transpositions: Box<[Transposition; 2]>,
    /// A bit for each entry: whether an earlier layer had it, and whether the last one marked it.
    seen: Words,
    marked: Words,
    distance: usize,
    /// The words of the layer that are still to be searched.
    words: Range<usize>,
    found: usize,
    cliques: usize,
}

impl CliqueBuild {
    pub fn new(pattern: CliquePattern) -> CliqueBuild {
        let (table, sequences) = CliqueTable::with_sequences(pattern);
        let mut transpositions = Box::new([[[0; 256]; 8]; 2]);
        for (axis, bytes) in Axis::ALL.into_iter().zip(&mut *transpositions) {
            for cell in pattern.shape.each_cell() {
                let [from, to] = [axis, axis.across()].map(|axis| axis.shift(pattern.shape, cell));
                for (byte, part) in (0u64..).zip(&mut bytes[from as usize / 8]) {
                    *part |= (byte >> (from % 8) & 0xf) << to;
                }
            }
        }
        let [seen, mut marked] = array::from_fn(|_| Words::zeroed(table.words.len()));
        marked[table.goal() / 64] = 1 << (table.goal() % 64);
        let words = words_of(pattern, Axis::Row);
        let (distance, found) = (0, 0);
        let cliques = (pattern.shape.width() + pattern.shape.height()) * pattern.sequences();
        CliqueBuild {
            table,
            sequences,
            cliques,
            transpositions,
            seen,
            marked,
            distance,
            words,
            found,
        }
    }

    pub fn is_done(&self) -> bool {
        self.found == self.cliques
    }

    pub fn progress(&self) -> f32 {
        self.found as f32 / self.cliques as f32
    }

    pub fn step(&mut self) {
        let axis = Axis::Row.turned(self.distance);
        accelerated(
            #[inline(always)]
            || self.search_some(axis),
        );
        if self.words.is_empty() {
            self.distance += 1;
            self.words = words_of(self.table.pattern, axis.across());
            assert!(self.distance <= u8::MAX.into(), "every arrangement can be reached");
        }
    }

    /// The table. Any steps that remain are done first.
    pub fn finish(mut self) -> CliqueTable {
        while !self.is_done() {
            self.step();
        }
        self.table
    }

    /// Searches some of the layer's words, all of which are for one line.
    #[inline(always)]
    fn search_some(&mut self, axis: Axis) {
        let pattern = self.table.pattern;
        let (shape, per_line) = (pattern.shape, pattern.words_per_line());
        let line = self.words.start / per_line;
        let cells: Vec<Cell> = axis.cells(shape, line - axis as usize * shape.height()).collect();
        let before_blank = !(u64::MAX << axis.shift(shape, cells[0]));
        let end = ((line + 1) * per_line).min(self.words.start + WORDS_PER_STEP);
        let mut sequence_of = self.sequences.rising_from(64 * (self.words.start % per_line));
        let (transposition, marked) = (&self.transpositions[axis as usize], &mut self.marked[..]);

        let (mut batch, mut count, most) = ([0; BATCH + 64], 0, self.found + CLIQUES_PER_STEP);
        while self.words.start < end && self.found < most {
            let at = self.words.start;
            self.words.start += 1;
            if marked[at] == 0 {
                continue;
            }
            let new = mem::take(&mut marked[at]) & !self.seen[at];
            self.seen[at] |= new;
            self.table.words[at] |= if self.distance & 2 == 0 { 0 } else { new };
            self.found += new.count_ones() as usize;
            for rank in ones(new).map(|bit| 64 * (at - line * per_line) + bit) {
                let sequence = sequence_of(rank);
                let word = sequence & before_blank | (sequence & !before_blank) << 4;
                let bytes = word.to_le_bytes().into_iter().zip(transposition);
                batch[count] = bytes.fold(0, |word, (byte, parts)| word | parts[byte as usize]);
                count += 1;
            }
            if count >= BATCH {
                self.table.mark(&batch[..mem::take(&mut count)], &cells, axis.across(), marked);
            }
        }
        self.table.mark(&batch[..count], &cells, axis.across(), marked);
    }
}

/// The words of a table that hold the cliques along an axis.
fn words_of(pattern: CliquePattern, axis: Axis) -> Range<usize> {
    let (rows, columns) = (pattern.shape.height(), pattern.shape.width());
    let lines = if axis == Axis::Row { 0..rows } else { rows..rows + columns };
    lines.start * pattern.words_per_line()..lines.end * pattern.words_per_line()
}

impl CliqueTable {
    /// Marks the cliques along `axis` of some arrangements, with the blank on each of a line's `cells`.
    /// The arrangements are given by their words for that axis, with the blank on the first cell.
    #[inline(always)]
    fn mark(&self, words: &[u64], cells: &[Cell], axis: Axis, marked: &mut [u64]) {
        let mut entries = [[0u32; BATCH + 64]; LONGEST_LINE];
        for (&cell, entries) in cells.iter().zip(&mut entries) {
            let shift = self.steps.shift(cells[0], cell, axis);
            for (&word, entry) in words.iter().zip(entries) {
                *entry = self.entry(shift.apply(word), cell, axis) as u32;
                prefetch(&marked[*entry as usize / 64]);
            }
        }
        for entries in &entries[..cells.len()] {
            for &entry in &entries[..words.len()] {
                marked[entry as usize / 64] |= 1 << (entry % 64);
            }
        }
    }
}
