//! A board of colours in two words, on which any step takes a few instructions.

use crate::puzzle::{Cell, Metric, Move, Nibbles, Shape};

const CELLS: usize = Nibbles::MAX_CELLS;

/// The two ways in which tiles slide: along a row, or along a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Row,
    Column,
}

impl Axis {
    pub const ALL: [Axis; 2] = [Axis::Row, Axis::Column];

    /// The other axis.
    #[inline(always)]
    pub fn across(self) -> Axis {
        self.turned(1)
    }

    /// The axis after so many right angles.
    #[inline(always)]
    pub fn turned(self, turns: usize) -> Axis {
        Axis::ALL[(self as usize + turns) % 2]
    }

    /// Which row a cell is in, or which column.
    pub fn line(self, shape: Shape, cell: Cell) -> usize {
        if self == Axis::Row { shape.row(cell) } else { shape.column(cell) }
    }

    /// The cells in one of its lines.
    pub fn length(self, shape: Shape) -> usize {
        if self == Axis::Row { shape.width() } else { shape.height() }
    }

    /// The cells of one of its lines, in order.
    pub fn cells(self, shape: Shape, line: usize) -> impl Iterator<Item = Cell> + Clone {
        (0..self.length(shape)).map(move |along| match self {
            Axis::Row => shape.cell(line, along),
            Axis::Column => shape.cell(along, line),
        })
    }

    /// Where a cell's nibble starts when the board is read line by line.
    pub(super) fn shift(self, shape: Shape, cell: Cell) -> u32 {
        4 * (self.line(shape, cell) * self.length(shape) + self.across().line(shape, cell)) as u32
    }
}

/// The colour on each cell, four bits each and 0 for the blank: read row by row, and read column by
/// column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrangement([u64; 2]);

impl Arrangement {
    /// The arrangement with these colours on these cells.
    pub(super) fn new(shape: Shape, tiles: impl Iterator<Item = (Cell, u8)>) -> Arrangement {
        let mut words = [0; 2];
        for (cell, colour) in tiles {
            for axis in Axis::ALL {
                words[axis as usize] |= u64::from(colour) << axis.shift(shape, cell);
            }
        }
        Arrangement(words)
    }

    /// The colours, read line by line along an axis.
    #[inline(always)]
    pub(super) fn word(&self, axis: Axis) -> u64 {
        self.0[axis as usize]
    }
}

/// What a step does to one word of an [`Arrangement`].
#[derive(Clone, Copy, Default)]
pub(super) struct Shift {
    /// The nibbles of the tiles that slide.
    tiles: u64,
    rotation: u32,
}

impl Shift {
    #[inline(always)]
    pub fn apply(self, word: u64) -> u64 {
        word & !self.tiles | (word & self.tiles).rotate_left(self.rotation)
    }
}

/// Every step on one shape, by the blank's cells before and after it.
pub(super) struct Steps([[[Shift; 2]; CELLS]; CELLS]);

impl Steps {
    pub fn new(shape: Shape) -> Steps {
        let mut steps = Steps([[Default::default(); _]; _]);
        for blank in shape.each_cell() {
            for slide in Metric::Multi.slides(shape, blank) {
                let next = |cell: &mut Cell, step: Move| {
                    *cell = shape.after(*cell, step);
                    Some(*cell)
                };
                let cells = slide.moves().scan(blank, next);
                steps.0[blank as usize][slide.end(shape, blank) as usize] = Axis::ALL.map(|axis| {
                    let nearest = axis.shift(shape, shape.after(blank, slide.step()));
                    Shift {
                        tiles: cells.clone().map(|cell| 0xf << axis.shift(shape, cell)).sum(),
                        rotation: axis.shift(shape, blank).wrapping_sub(nearest) % u64::BITS,
                    }
                });
            }
        }
        steps
    }

    /// What the blank's step between two cells of one line does to the word of an axis. If they are
    /// the same cell, it does nothing.
    #[inline(always)]
    pub fn shift(&self, blank: Cell, to: Cell, axis: Axis) -> Shift {
        self.0[blank as usize % CELLS][to as usize % CELLS][axis as usize]
    }

    /// The arrangement after that step.
    #[inline(always)]
    pub fn slide(&self, arrangement: &Arrangement, blank: Cell, to: Cell) -> Arrangement {
        let word = |axis| self.shift(blank, to, axis).apply(arrangement.word(axis));
        Arrangement([word(Axis::Row), word(Axis::Column)])
    }
}
