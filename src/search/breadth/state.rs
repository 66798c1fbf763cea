//! Positions packed for hashing and copying.

use std::hash::BuildHasher;

use crate::puzzle::{Cell, Layout, Nibbles, Position};

/// 2⁶⁴ divided by the golden ratio: the multiplier of Fibonacci hashing.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// A position in a form of fixed size.
pub(super) trait State: Copy + Eq + Send + 'static {
    fn pack(position: &Position) -> Self;

    /// The home of the piece on `cell`.
    fn home(&self, layout: Layout, cell: Cell) -> Cell;

    /// The state after the tile on `from` slides into the blank on `to`.
    fn slide(self, from: Cell, to: Cell) -> Self;

    /// A value that marks these cells, for [`State::count`].
    fn marking(cells: impl Iterator<Item = Cell>) -> Self;

    /// How many of the marked cells, which are not all, have a piece with this home.
    fn count(&self, layout: Layout, home: Cell, marked: &Self) -> u8;

    /// A hash whose high bits are well mixed.
    fn hash(&self) -> u64;
}

impl State for Nibbles {
    fn pack(position: &Position) -> Self {
        Nibbles::new(position.layout(), position.each_home())
    }

    #[inline]
    fn home(&self, layout: Layout, cell: Cell) -> Cell {
        Nibbles::home(*self, layout, cell)
    }

    #[inline]
    fn slide(self, from: Cell, to: Cell) -> Self {
        Nibbles::slide(self, from, to)
    }

    fn marking(cells: impl Iterator<Item = Cell>) -> Self {
        Nibbles::marking(cells)
    }

    #[inline]
    fn count(&self, layout: Layout, home: Cell, marked: &Self) -> u8 {
        Nibbles::count(*self, layout, home, *marked)
    }

    #[inline]
    fn hash(&self) -> u64 {
        self.bits().wrapping_mul(GOLDEN_RATIO)
    }
}

/// Up to `N` cells, a byte each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bytes<const N: usize>([u8; N]);

impl<const N: usize> State for Bytes<N> {
    fn pack(position: &Position) -> Self {
        let mut homes = position.each_home();
        Bytes(std::array::from_fn(|_| homes.next().unwrap_or(0)))
    }

    #[inline]
    fn home(&self, _: Layout, cell: Cell) -> Cell {
        self.0[cell as usize]
    }

    #[inline]
    fn slide(mut self, from: Cell, to: Cell) -> Self {
        self.0.swap(from.into(), to.into());
        self
    }

    fn marking(cells: impl Iterator<Item = Cell>) -> Self {
        let mut marked = [0; N];
        cells.for_each(|cell| marked[cell as usize] = 1);
        Bytes(marked)
    }

    #[inline]
    fn count(&self, _: Layout, home: Cell, marked: &Self) -> u8 {
        self.0.iter().zip(&marked.0).map(|(&other, mark)| u8::from(other == home) & mark).sum()
    }

    #[inline]
    fn hash(&self) -> u64 {
        // FxHash ends by rotating its best bits to the low end. This puts them back.
        rustc_hash::FxBuildHasher.hash_one(self.0).rotate_right(26)
    }
}
