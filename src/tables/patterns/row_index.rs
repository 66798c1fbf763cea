//! The numbering of a table's entries (Clausecker and Reinefeld, 2019).
//!
//! A group's tiles cut the free cells into connected *regions*. Other tiles move at no cost, so all
//! that matters of the blank is which region it is in. A table has a *row* for each set of occupied
//! cells and each of that set's regions. A row has an entry for each permutation of the tiles.

use super::placement::CellSet;
use crate::{
    puzzle::{Cell, Shape},
    sys::{bits::ones, simd::Word},
};

/// The masks for working on a [`CellSet`] of one shape with bit operations.
#[derive(Clone, Copy, Debug)]
pub struct CellMasks {
    width: u32,
    all: CellSet,
    left_edge: CellSet,
    /// The dark squares of a chessboard.
    dark: CellSet,
}

impl CellMasks {
    pub fn new(shape: Shape) -> CellMasks {
        let cells_where = |wanted: &dyn Fn(Cell) -> bool| {
            let cells = shape.each_cell().filter(|&cell| wanted(cell));
            cells.map(|cell| 1 << cell).sum()
        };
        CellMasks {
            width: shape.width() as u32,
            all: cells_where(&|_| true),
            left_edge: cells_where(&|cell| shape.column(cell) == 0),
            dark: cells_where(&|cell| shape.distance(0, cell) % 2 == 1),
        }
    }

    /// The cells next to any of `cells`.
    #[inline(always)]
    pub fn around(self, cells: CellSet) -> CellSet {
        let sideways = (cells & !self.left_edge) >> 1 | cells << 1 & !self.left_edge;
        (sideways | cells >> self.width | cells << self.width) & self.all
    }

    /// The free cells that a blank can reach without moving a tile on `cells`.
    #[inline(always)]
    pub fn region(self, cells: CellSet, blank: Cell) -> CellSet {
        let mut region = 1 << blank;
        loop {
            let grown = region | self.around(region) & !cells;
            if grown == region {
                return region;
            }
            region = grown;
        }
    }

    /// The regions that `cells` leave free, in the order of their first cells.
    #[inline(always)]
    pub fn regions(self, cells: CellSet) -> impl Iterator<Item = CellSet> {
        let mut free = self.all & !cells;
        std::iter::from_fn(move || {
            let region = self.region(cells, ones(free).next()? as Cell);
            free ^= region;
            Some(region)
        })
    }

    /// The parity of the moves between two sets of cells: each move changes one tile's colour.
    #[inline(always)]
    pub fn parity(self, a: CellSet, b: CellSet) -> u8 {
        ((a ^ b) & self.dark).count_ones() as u8 & 1
    }

    /// The sets with as many cells as `first`, in increasing order from it (Gosper's hack).
    pub fn sets_from(self, first: CellSet) -> impl Iterator<Item = CellSet> {
        let next = |&cells: &CellSet| {
            let carried = cells + (cells & cells.wrapping_neg());
            Some(carried | (cells ^ carried) >> (2 + cells.trailing_zeros()))
        };
        std::iter::successors(Some(first), next).take_while(move |&cells| cells <= self.all)
    }
}

/// The first set of `tiles` cells.
pub fn first_set(tiles: usize) -> CellSet {
    (1 << tiles) - 1
}

/// The rows of one set of occupied cells, which the paper calls a cohort.
///
/// The low 24 bits of the first word are its first row. After them, each cell has four bits for its
/// region.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub struct Cohort([u32; 4]);

// SAFETY: it is four numbers, with no padding.
unsafe impl bytemuck::NoUninit for Cohort {}

impl Cohort {
    pub const WORDS: u32 = 4;

    fn assign(&mut self, cell: u32, region: u32) {
        self.0[Cohort::word_of(cell) as usize] |= region << Cohort::shift_of(cell);
    }

    /// The word that has a cell's region.
    #[inline(always)]
    pub fn word_of<W: Word>(cell: W) -> W {
        (cell + 6) >> 3
    }

    #[inline(always)]
    fn shift_of<W: Word>(cell: W) -> W {
        ((cell + 6) & 7) << 2
    }

    /// The row for a blank, given the first word and the blank's.
    #[inline(always)]
    pub fn row_in<W: Word>(first: W, regions: W, blank: W) -> W {
        (first & 0xff_ffff) + (regions >> Cohort::shift_of(blank) & 15)
    }
}

/// A set of up to 25 cells is ranked in two halves, so that both halves' tables fit in the cache.
const LOW_CELLS: usize = 12;
const HIGH_CELLS: usize = 13;

/// Finds the row for a set of occupied cells and a blank. It serves every group of one size on one
/// shape.
#[derive(Debug)]
pub struct RowIndex {
    pub shape: Shape,
    pub masks: CellMasks,
    pub tiles: usize,
    /// A set's rank among all sets is a term for its low cells plus a term for the rest. The first
    /// is the same in every index.
    pub low_ranks: [u32; 1 << LOW_CELLS],
    pub high_ranks: [u32; 1 << HIGH_CELLS],
    cohorts: Vec<Cohort>,
    /// For each pair of cells, the first's neighbours that are nearer to the second.
    toward: Vec<[CellSet; 32]>,
    rows: usize,
    /// The first set that has no rows yet.
    first_unnumbered: Option<CellSet>,
}

/// The number of ways to choose `k` of `n`.
pub fn choose(n: usize, k: usize) -> usize {
    (0..k).fold(1, |ways, i| ways * n.saturating_sub(i) / (i + 1))
}

impl RowIndex {
    /// An index with no rows yet: see [`RowIndex::number_rows`].
    pub fn new(shape: Shape, tiles: usize) -> RowIndex {
        let cells = shape.cells();
        // In increasing order, the `i`th cell `c` of a set puts `choose(c, i)` sets before it.
        let terms: Vec<[u32; HIGH_CELLS + 1]> = (0..LOW_CELLS + HIGH_CELLS)
            .map(|cell| std::array::from_fn(|i| choose(cell, i) as u32))
            .collect();
        let (mut low_ranks, mut high_ranks) = ([0; _], [0; _]);
        for low in 1..1usize << LOW_CELLS {
            let last = low.ilog2() as usize;
            let term = terms[last][low.count_ones() as usize];
            low_ranks[low] = low_ranks[low ^ 1 << last] + term;
        }
        for high in 1..1usize << cells.saturating_sub(LOW_CELLS) {
            let first = LOW_CELLS + high.trailing_zeros() as usize;
            let i = (tiles + 1).saturating_sub(high.count_ones() as usize);
            high_ranks[high] = high_ranks[high & (high - 1)] + terms[first][i];
        }
        let masks = CellMasks::new(shape);
        let toward = |from: Cell, to: Cell| {
            let nearer =
                |&next: &usize| shape.distance(next as Cell, to) < shape.distance(from, to);
            let cells = ones(masks.around(1 << from)).filter(nearer);
            cells.map(|cell| 1 << cell).sum()
        };
        RowIndex {
            shape,
            masks,
            toward: (shape.each_cell())
                .map(|from| std::array::from_fn(|to| toward(from, to as Cell)))
                .collect(),
            tiles,
            low_ranks,
            high_ranks,
            cohorts: Vec::with_capacity(choose(cells, tiles)),
            rows: 0,
            first_unnumbered: Some(first_set(tiles)),
        }
    }

    /// Numbers the rows of up to `count` more sets. Returns whether all rows now have numbers.
    pub fn number_rows(&mut self, count: usize) -> bool {
        let masks = self.masks;
        let mut sets = (self.first_unnumbered.into_iter()).flat_map(|first| masks.sets_from(first));
        for cells in sets.by_ref().take(count) {
            let mut cohort = Cohort([self.rows as u32, 0, 0, 0]);
            self.rows += 1;
            for (number, region) in (1..).zip(masks.regions(cells).skip(1)) {
                ones(region).for_each(|cell| cohort.assign(cell as u32, number));
                self.rows += 1;
            }
            self.cohorts.push(cohort);
        }
        self.first_unnumbered = sets.next();
        self.first_unnumbered.is_none()
    }

    /// The memory that an index holds, roughly.
    pub fn bytes_for(shape: Shape, tiles: usize) -> usize {
        size_of::<RowIndex>() + choose(shape.cells(), tiles) * size_of::<Cohort>()
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The neighbours of `from` that are nearer to `to`.
    #[inline(always)]
    pub fn toward(&self, from: Cell, to: Cell) -> CellSet {
        self.toward[from as usize][to as usize % 32]
    }

    /// The row in which the group occupies `cells` and the blank is on `blank`.
    #[inline(always)]
    pub fn row(&self, cells: CellSet, blank: Cell) -> usize {
        let ([low, high], blank) = (RowIndex::halves(cells), blank.into());
        let rank = low.gather(&self.low_ranks) + high.gather(&self.high_ranks);
        let Cohort(words) = &self.cohorts[rank as usize];
        Cohort::row_in(words[0], Cohort::word_of::<u32>(blank).gather(words), blank) as usize
    }

    /// A set's indices in `low_ranks` and `high_ranks`.
    #[inline(always)]
    pub fn halves<W: Word>(cells: W) -> [W; 2] {
        [cells & ((1 << LOW_CELLS) - 1), cells >> LOW_CELLS as u32]
    }

    /// The words of every set's cohort, in the order of their ranks.
    pub fn cohort_words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.cohorts)
    }
}
