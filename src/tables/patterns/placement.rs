//! A *placement* says where a group's tiles are: the set of cells that they occupy, and the
//! permutation in which they occupy them.

use crate::sys::simd::Word;

/// A bit for each of some cells.
pub type CellSet = u32;

/// The most tiles in a group.
pub const MAX_TILES: usize = 8;

/// A group's tiles, listed by cell from the top left: an octal digit each, the first lowest.
///
/// Tiles are numbered as they stand at the goal. A smaller group is padded with tiles that never
/// move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permutation<W = u32>(pub W);

/// The number of permutations of so many tiles: the factorial.
pub const fn permutations(tiles: usize) -> usize {
    [1, 1, 2, 6, 24, 120, 720, 5040, 40320][tiles]
}

impl Permutation {
    /// The permutation at the goal, whose rank is 0.
    pub const GOAL: Permutation = Permutation(0o7654_3210);

    /// The permutation that starts with these tiles, which must be the lowest few.
    pub fn of(tiles: impl IntoIterator<Item = u8>) -> Permutation {
        let put = |digits: u32, (index, tile): (usize, u8)| {
            digits & !(7 << (3 * index)) | u32::from(tile) << (3 * index)
        };
        Permutation(tiles.into_iter().enumerate().fold(Permutation::GOAL.0, put))
    }

    /// The inverse of [`Permutation::rank`].
    pub fn with_rank(rank: usize) -> Permutation {
        (1..MAX_TILES).rev().fold(Permutation::GOAL, |permutation, index| {
            let larger_before = rank / permutations(index) % (index + 1);
            permutation.moved((index - larger_before) as u32, index as u32)
        })
    }
}

/// What a permutation's first four tiles add to its rank, and what its last four do. For those, the
/// larger tiles before one are the larger tiles that are not after it.
static RANK_TERMS: [[u32; 1 << 12]; 2] = {
    const fn is_larger(four: usize, a: usize, b: usize) -> usize {
        (four >> (3 * a) & 7 > four >> (3 * b) & 7) as usize
    }
    let (mut terms, mut at) = ([[0; _]; _], 0);
    while at < 4 << 12 {
        let (four, index) = (at / 4, at % 4);
        let (mut before, mut after, mut other) = (0, 0, 0);
        while other < 4 {
            *(if other < index { &mut before } else { &mut after }) +=
                is_larger(four, other, index);
            other += 1;
        }
        let larger = 7 - (four >> (3 * index) & 7);
        terms[0][four] += (before * permutations(index)) as u32;
        terms[1][four] += (larger.saturating_sub(after) * permutations(4 + index)) as u32;
        at += 1;
    }
    terms
};

impl<W: Word> Permutation<W> {
    /// A number below [`permutations`] of the group's size.
    ///
    /// It is a Lehmer code: index `i` weighs `i!`, and its digit counts the larger tiles before it.
    #[inline(always)]
    pub fn rank(self) -> W {
        let [first, last] = &RANK_TERMS;
        (self.0 & 0o7777).gather(first) + (self.0 >> 12 & 0o7777).gather(last)
    }

    /// The tile at an index.
    #[inline(always)]
    pub fn tile(self, index: W) -> W {
        self.0 >> (index + index + index) & 7
    }

    /// The permutation after the tile at index `from` is taken out and put back at index `to`. Bits
    /// above the last digit are kept.
    #[inline(always)]
    pub fn moved(self, from: W, to: W) -> Self {
        let (before_from, before_to) = (bits_below(from + from + from), bits_below(to + to + to));
        let without = self.0 & before_from | self.0 >> 3 & (before_from ^ u32::MAX);
        let after = (without & (before_to ^ u32::MAX)) << 3;
        Permutation(without & before_to | self.tile(from) << (to + to + to) | after)
    }
}

#[inline(always)]
fn bits_below<W: Word>(bit: W) -> W {
    (W::from(1) << bit) - 1
}

/// The index of `cell` among `cells`: how many of them come before it.
#[inline(always)]
pub fn index_among<W: Word>(cells: W, cell: impl Into<W>) -> W {
    (cells & bits_below(cell.into())).count_ones()
}

/// Where each tile of a group stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement<W = CellSet> {
    pub cells: W,
    pub permutation: Permutation<W>,
}

impl<W: Word> Placement<W> {
    /// The placement after the tile on `from` slides to the free cell `to`.
    #[inline(always)]
    pub fn slide(self, from: W, to: W) -> Self {
        let cells = self.cells ^ W::from(1) << from ^ W::from(1) << to;
        let permutation =
            self.permutation.moved(index_among(self.cells, from), index_among(cells, to));
        Placement { cells, permutation }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_count_the_permutations_of_each_group_size() {
        for rank in 0..permutations(MAX_TILES) {
            let permutation = Permutation::with_rank(rank);
            assert_eq!(permutation.rank(), rank as u32);
            let mut padding =
                (0..MAX_TILES as u32).filter(|&index| permutations(index as usize) > rank);
            assert!(padding.all(|index| permutation.tile(index) == index));
        }
    }
}
