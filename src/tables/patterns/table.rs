//! One pattern table: for each placement of a group, how often its tiles must move to get home.
//!
//! A move of one of the group's tiles changes that distance by exactly 1. The distances `d - 1` and
//! `d + 1` always differ in bit 1, so that bit is all that an entry holds.

use std::sync::Arc;

use super::{
    matrix::Matrix,
    placement::{CellSet, MAX_TILES, Permutation, Placement, index_among, permutations},
    row_index::RowIndex,
};
use crate::{
    puzzle::{Cell, Shape},
    sys::{bits::ones, simd::Word},
};

/// Everything that a table's contents depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    /// Never wider than high, so that a vertical move changes a tile's cell number, and so the
    /// permutation, little.
    pub shape: Shape,
    /// The homes of the group's tiles.
    pub homes: CellSet,
    /// The first cell of the region that holds the blank at the goal.
    pub blank: Cell,
}

impl Pattern {
    pub fn tiles(self) -> usize {
        self.homes.count_ones() as usize
    }
}

/// 1 if the entry in the lowest bit is farther from the goal than a neighbour, whose distance is known
/// modulo 4, and otherwise 0.
#[inline(always)]
pub fn rises<W: Word>(entry: W, neighbour: W) -> W {
    (entry ^ (neighbour + 1) >> 1 ^ 1) & 1
}

/// The table of one pattern.
#[derive(Debug)]
pub struct Table {
    pub pattern: Pattern,
    pub row_index: Arc<RowIndex>,
    /// A line for each permutation, with a bit for each row. Most moves keep the permutation, and
    /// so stay on a page of memory that was just read.
    pub bits: Matrix,
}

impl Table {
    /// The row index of one of `others`, if it serves `pattern` too.
    pub fn shared_row_index<'a>(
        pattern: Pattern,
        others: impl Iterator<Item = &'a Arc<Table>>,
    ) -> Option<Arc<RowIndex>> {
        let mut row_indices = others.map(|table| &table.row_index);
        row_indices
            .find(|row_index| {
                (row_index.shape, row_index.tiles) == (pattern.shape, pattern.tiles())
            })
            .cloned()
    }

    /// A table whose entries are still to be written.
    pub fn zeroed<'a>(pattern: Pattern, others: impl Iterator<Item = &'a Arc<Table>>) -> Table {
        let row_index = Table::shared_row_index(pattern, others).unwrap_or_else(|| {
            let mut row_index = RowIndex::new(pattern.shape, pattern.tiles());
            row_index.number_rows(usize::MAX);
            Arc::new(row_index)
        });
        let bits = Matrix::zeroed(permutations(row_index.tiles), row_index.rows());
        Table { pattern, row_index, bits }
    }

    /// Bit 1 of an entry's distance.
    #[inline(always)]
    pub fn entry(&self, placement: Placement, blank: Cell) -> u8 {
        let row = self.row_index.row(placement.cells, blank);
        (self.bits.line(placement.permutation.rank() as usize)[row / 64] >> (row % 64)) as u8 & 1
    }

    /// An entry's full distance. It follows moves that lower the distance until the goal, and
    /// counts them. Only a flawed table gives `None`.
    #[inline(always)]
    pub fn distance(&self, mut placement: Placement, mut blank: Cell) -> Option<u8> {
        let (Pattern { homes, .. }, masks) = (self.pattern, self.row_index.masks);
        let goal = Placement { cells: homes, permutation: Permutation::GOAL };
        let mut home_of = [0; MAX_TILES];
        for (slot, home) in home_of.iter_mut().zip(ones(homes)) {
            *slot = home as Cell;
        }
        let start = self.entry(placement, blank) << 1 | masks.parity(placement.cells, homes);
        'walk: for walked in 0..u8::MAX {
            let region = masks.region(placement.cells, blank);
            if placement == goal && region >> self.pattern.blank & 1 == 1 {
                return Some(walked);
            }
            // A tile's step towards its home nearly always lowers the distance, so those are tried
            // first.
            for homeward in [true, false] {
                for from in ones(masks.around(region) & placement.cells) {
                    let from = from as Cell;
                    let tile = placement.permutation.tile(index_among(placement.cells, from));
                    let nearer = self.row_index.toward(from, home_of[tile as usize]);
                    let wanted = if homeward { nearer } else { !nearer };
                    for to in ones(masks.around(1 << from) & region & wanted) {
                        let next = placement.slide(from.into(), to as u32);
                        let distance = start.wrapping_sub(walked);
                        if rises::<u32>(self.entry(next, from).into(), distance.into()) == 0 {
                            (placement, blank) = (next, from);
                            continue 'walk;
                        }
                    }
                }
            }
            break;
        }
        None
    }
}
