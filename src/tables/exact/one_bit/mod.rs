//! The 4×3 board, whose 239,500,800 positions fit in a single table at one bit each.
//!
//! With every tile in the pattern, the distances are exact, and solving is following moves that
//! lower the distance. A move changes the distance by 1, so bit 1 of each distance is enough to
//! tell which way it went.
//!
//! An entry is found by the blank's cell and the permutation of the tiles. As in
//! `patterns::orbits`, the 11 permutations that differ by a constant added to every tile form an
//! *orbit*, here stored in 16 bits. An orbit's entries for the 12 cells are adjacent in memory. So
//! only a vertical move, which changes the permutation, misses the cache.

mod build;
mod verify;

pub use build::OneBitBuild;

use crate::{
    puzzle::{Layout, Metric, Move, MoveSet, Position},
    sys::{
        bits::accelerated,
        memory::{Words, prefetch},
    },
};

const WIDTH: usize = 4;
const CELLS: usize = 12;
const TILES: usize = 11;

const FACTORIALS: [usize; TILES] = [1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362_880, 3_628_800];

/// Only half of the permutations can occur with the blank in a given row.
const ORBITS: usize = FACTORIALS[TILES - 1] / 2;

/// No position is farther from any goal.
const FARTHEST: usize = 54;

/// The tiles listed by cell from the top left, a hexadecimal digit each, the first lowest.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Permutation(u64);

impl Permutation {
    const GOAL: Permutation = Permutation(0xa98_7654_3210);

    fn of(position: &Position) -> Permutation {
        let blank = position.layout().blank();
        let homes = position.homes().iter().filter(|&&home| home != blank);
        let tiles = homes.map(|&home| u64::from(home - u8::from(home > blank)));
        Permutation(tiles.rfold(0, |digits, tile| digits << 4 | tile))
    }

    /// An orbit's even and odd permutations that start with tile 0.
    #[inline(always)]
    fn in_orbit(orbit: usize) -> [Permutation; 2] {
        let (mut even, mut inversions) = (Permutation::GOAL, 0);
        for index in (3..TILES).rev() {
            let larger_before = 2 * orbit / FACTORIALS[index - 1] % index;
            even = even.moved(index - larger_before, index);
            inversions += larger_before;
        }
        let both = [even, even.moved(1, 2)];
        [both[inversions % 2], both[1 - inversions % 2]]
    }

    /// The permutation's orbit, and its bit there.
    #[inline(always)]
    fn locate(self) -> (usize, usize) {
        let first = self.0 as u32 & 15;
        let (mut seen, mut rank) = (0u32, 0);
        for index in 1..TILES {
            // Tiles below the first wrap round to the top of the word, keeping their order.
            let tile = ((self.0 >> (4 * index)) as u32 & 15).wrapping_sub(first) % 32;
            rank += (seen >> tile).count_ones() as usize * FACTORIALS[index - 1];
            seen |= 1 << tile;
        }
        (rank / 2, first as usize)
    }

    /// The permutation after the tile at index `from` is taken out and put back at index `to`.
    #[inline(always)]
    fn moved(self, from: usize, to: usize) -> Permutation {
        let before = |index: usize| (1 << (4 * index)) - 1;
        let tile = self.0 >> (4 * from) & 15;
        let rest = self.0 & before(from) | self.0 >> 4 & !before(from);
        Permutation(rest & before(to) | tile << (4 * to) | (rest & !before(to)) << 4)
    }

    /// The permutation after the blank moves between two cells of one column.
    #[inline(always)]
    fn after(self, blank: usize, next: usize) -> Permutation {
        let down = usize::from(next > blank);
        self.moved(next - down, blank + down - 1)
    }
}

/// The parity of the permutations that occur with the blank on `cell`.
fn parity(layout: Layout, cell: usize) -> usize {
    (cell / WIDTH + layout.blank() as usize / WIDTH) % 2
}

/// The cells above and below `cell`. In the top and bottom rows, the only one is given twice.
#[inline(always)]
fn vertical(cell: usize) -> [usize; 2] {
    let above = cell.checked_sub(WIDTH).unwrap_or(cell + WIDTH);
    [above, if cell + WIDTH < CELLS { cell + WIDTH } else { above }]
}

/// Bit 1 of every position's distance.
#[derive(Debug)]
pub struct OneBitTable {
    layout: Layout,
    pub words: Words,
}

/// A permutation's entries, one for each cell of the blank.
#[derive(Clone, Copy)]
struct Entries<'a> {
    permutation: Permutation,
    orbit: &'a [u16; CELLS],
    bit: usize,
}

impl Entries<'_> {
    #[inline(always)]
    fn bit(self, blank: usize) -> usize {
        usize::from(self.orbit[blank]) >> self.bit & 1
    }
}

impl OneBitTable {
    pub const BYTES: usize = ORBITS * size_of::<[u16; CELLS]>();

    pub fn covers(layout: Layout) -> bool {
        (layout.shape().width(), layout.shape().cells()) == (WIDTH, CELLS)
            && layout.metric() == Metric::Single
    }

    pub fn zeroed(layout: Layout) -> OneBitTable {
        let words = Words::zeroed(OneBitTable::BYTES / 8);
        OneBitTable { layout, words }
    }

    #[inline(always)]
    fn orbits(&self) -> &[[u16; CELLS]] {
        bytemuck::cast_slice(&self.words).as_chunks().0
    }

    #[inline(always)]
    fn entries(&self, permutation: Permutation) -> Entries<'_> {
        let (orbit, bit) = permutation.locate();
        let orbit = &self.orbits()[orbit];
        Entries { permutation, orbit, bit }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Every first move of a shortest solution of a solvable position.
    pub fn best_moves(&self, position: &Position) -> MoveSet {
        let bit = |position: &Position| {
            self.entries(Permutation::of(position)).bit(position.blank() as usize)
        };
        let odd = position.shape().distance(position.blank(), self.layout.blank()) as usize % 2;
        let nearer = (bit(position) << 1 | odd).wrapping_sub(1) >> 1 & 1;
        let leads_nearer = |&step: &Move| {
            let mut child = position.clone();
            child.slide(step) && bit(&child) == nearer
        };
        Move::ALL.into_iter().filter(leads_nearer).collect()
    }

    /// A shortest solution of a solvable position.
    pub fn solve(&self, position: &Position) -> Vec<Move> {
        accelerated(
            #[inline(always)]
            || self.walk(position),
        )
    }

    #[inline(always)]
    fn walk(&self, position: &Position) -> Vec<Move> {
        let mut moves = Vec::with_capacity(FARTHEST);
        let (home, mut blank) = (self.layout.blank(), position.blank() as usize);
        let mut here = self.entries(Permutation::of(position));
        let odd = position.shape().distance(position.blank(), home) as usize % 2;
        let start = here.bit(blank) << 1 | odd;
        while here.permutation != Permutation::GOAL || blank != home as usize {
            assert!(moves.len() < FARTHEST, "a correct table leads to the goal");
            let nearer_bit = start.wrapping_sub(moves.len() + 1) >> 1 & 1;
            let leads_nearer = |entries: Entries<'_>, cell| entries.bit(cell) == nearer_bit;
            if blank % WIDTH > 0 && leads_nearer(here, blank - 1) {
                moves.push(Move::Left);
                blank -= 1;
            } else if blank % WIDTH < WIDTH - 1 && leads_nearer(here, blank + 1) {
                moves.push(Move::Right);
                blank += 1;
            } else {
                let [first, second] = vertical(blank);
                let tried = self.entries(here.permutation.after(blank, first));
                let other = self.entries(here.permutation.after(blank, second));
                prefetch(&other.orbit[second]);
                let next;
                (here, next) = match leads_nearer(tried, first) {
                    true => (tried, first),
                    false => (other, second),
                };
                moves.push(if next < blank { Move::Up } else { Move::Down });
                blank = next;
            }
        }
        moves
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{sys::bits::PORTABLE, tables::patterns::Flaw};

    #[test]
    fn verifying_finds_a_flipped_bit() {
        PORTABLE.set(true);
        let mut build = OneBitBuild::new(Layout::corner("4x3".parse().unwrap()));
        while !build.is_done() {
            build.step();
        }
        let mut table = build.finish();
        // The goal's permutation, with the blank two cells from home.
        table.words[0] ^= 1 << 32;
        assert_eq!(table.verify(), Err(Flaw::Wrong { distance: 2 }));
    }
}
