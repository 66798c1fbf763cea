//! A small position packed into one word.

use super::{Cell, Layout};

/// A 1 in every nibble.
const ONES: u64 = u64::MAX / 0xf;

/// A position of up to 16 cells, four bits a cell, the first lowest.
///
/// Each nibble is the home of the cell's piece XOR the blank's home. So the blank is 0 in every
/// layout, and a move only has to shift one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Nibbles(u64);

impl Nibbles {
    /// The most cells that fit.
    pub const MAX_CELLS: usize = 16;

    /// Packs the position with these [homes](super::Position::homes).
    #[inline]
    pub fn new(layout: Layout, homes: impl Iterator<Item = Cell>) -> Nibbles {
        let add = |word, (home, cell): (Cell, u32)| word | u64::from(home) << (4 * cell);
        Nibbles(homes.zip(0..).fold(0, add) ^ (ONES * u64::from(layout.blank())))
    }

    /// The home of the piece on one cell.
    #[inline]
    pub fn home(self, layout: Layout, cell: Cell) -> Cell {
        (self.0 >> (4 * cell)) as Cell & 0xf ^ layout.blank()
    }

    /// The home of the piece on each cell.
    #[inline]
    pub fn homes(self, layout: Layout) -> impl ExactSizeIterator<Item = Cell> + Clone {
        let homes = self.0 ^ (ONES * u64::from(layout.blank()));
        (0..layout.shape().cells()).map(move |cell| (homes >> (4 * cell)) as Cell & 0xf)
    }

    /// The cell that the blank is on.
    #[inline]
    pub fn blank(self) -> Cell {
        // The lowest zero nibble is the first to borrow when 1 is subtracted from each.
        let borrowed = self.0.wrapping_sub(ONES) & !self.0 & ONES << 3;
        (borrowed.trailing_zeros() / 4) as Cell
    }

    /// The position after the tile on `from` slides into the blank on `to`.
    #[inline]
    pub fn slide(self, from: Cell, to: Cell) -> Nibbles {
        let tile = self.0 & 0xf << (4 * from);
        Nibbles(self.0 ^ tile ^ tile.rotate_left(4 * u32::from(to.wrapping_sub(from))))
    }

    /// A 1 on each of these cells, for [`Nibbles::count`].
    pub fn marking(cells: impl Iterator<Item = Cell>) -> Nibbles {
        Nibbles(cells.map(|cell| 1 << (4 * cell)).sum())
    }

    /// How many of up to 15 marked cells have a piece with this home.
    #[inline]
    pub fn count(self, layout: Layout, home: Cell, marked: Nibbles) -> u8 {
        let differences = self.0 ^ (ONES * u64::from(home ^ layout.blank()));
        let halves = differences | differences >> 2;
        // The product adds up all the nibbles in the highest.
        ((!(halves | halves >> 1) & marked.0).wrapping_mul(ONES) >> 60) as u8
    }

    /// The word itself.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{Position, Shape};

    #[test]
    fn a_packed_position_follows_the_moves_of_a_plain_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let shapes = Shape::all().filter(|shape| shape.cells() <= Nibbles::MAX_CELLS);
        for layout in shapes.flat_map(Layout::all) {
            let mut position = Position::random(layout, &mut rng);
            let mut packed = Nibbles::new(layout, position.each_home());
            for _ in 0..200 {
                let blank = position.blank();
                assert_eq!(packed.blank(), blank);
                position.slide(layout.shape().moves(blank).choose(&mut rng).unwrap());
                packed = packed.slide(position.blank(), blank);
                assert!(packed.homes(layout).eq(position.each_home()));
                assert_eq!(packed.home(layout, blank), position.homes()[blank as usize]);
                assert_eq!(packed, Nibbles::new(layout, position.each_home()));
            }
        }
    }
}
