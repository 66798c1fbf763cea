//! The numbering of a table's entries (Clausecker and Reinefeld, 2019).
//!
//! A group's tiles cut the free cells into connected *regions*. Other tiles move at no cost, so all
//! that matters of the blank is which region it is in. A table has a *row* for each set of occupied
//! cells and each of that set's regions. A row has an entry for each permutation of the tiles.

use super::placement::{CellSet, MAX_TILES};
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
/// It has two halves, each for half of the cells, so that a look-up reads only one. The low bits of a
/// half are the first row. After them, each cell has three bits for its region.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub struct Cohort([[u32; 2]; 2]);

// SAFETY: it is four numbers, with no padding.
unsafe impl bytemuck::NoUninit for Cohort {}

const ROW_BITS: u32 = 23;

impl Cohort {
    fn new(first_row: usize) -> Cohort {
        assert!(first_row < 1 << ROW_BITS);
        Cohort([[first_row as u32, 0]; 2])
    }

    fn assign(&mut self, cell: u32, region: u32) {
        assert!(region < 8, "no group of this size cuts a board into more regions");
        let shift = Cohort::shift_of(cell);
        self.0[cell as usize % 2][shift as usize / 32] |= region << (shift % 32);
    }

    /// Where a cell's bits are in its half. They never straddle its two words.
    #[inline(always)]
    fn shift_of<W: Word>(cell: W) -> W {
        (cell >> 1) + (cell & !1) + ROW_BITS
    }

    /// The row for a blank, given its half.
    #[inline(always)]
    pub fn row_in<W: Word>([low, high]: [W; 2], blank: W) -> W {
        let shift = Cohort::shift_of(blank);
        (low & ((1 << ROW_BITS) - 1)) + (Word::shift_pair([low, high], shift) & 7)
    }
}

/// A set is ranked in two parts: its low cells, and its high ones.
const LOW_CELLS: usize = 13;
const HIGH_CELLS: usize = 12;

/// For each cell and each place in a set, counted from 1, how many sets that puts before this one.
const CELL_TERMS: [[u32; MAX_TILES + 1]; LOW_CELLS + HIGH_CELLS] = {
    let (mut terms, mut at) = ([[0; _]; _], 0);
    while at < (LOW_CELLS + HIGH_CELLS) * MAX_TILES {
        let (cell, place) = (at / MAX_TILES, at % MAX_TILES + 1);
        terms[cell][place] = choose(cell, place) as u32;
        at += 1;
    }
    terms
};

/// The sum of those terms for each set of low cells.
static LOW_TERMS: [u32; 1 << LOW_CELLS] = {
    let (mut terms, mut cells) = ([0; 1 << LOW_CELLS], 1usize);
    while cells < terms.len() {
        let (last, place) = (cells.ilog2() as usize, cells.count_ones() as usize);
        if place <= MAX_TILES {
            terms[cells] = terms[cells ^ 1 << last] + CELL_TERMS[last][place];
        }
        cells += 1;
    }
    terms
};

/// The same for high cells. Their places depend on the size of the whole set, so it has sums for each.
static HIGH_TERMS: [u32; (MAX_TILES + 1) << HIGH_CELLS] = {
    let (mut terms, mut at) = ([0; (MAX_TILES + 1) << HIGH_CELLS], 0);
    while at < terms.len() {
        let (size, cells) = (at >> HIGH_CELLS, at % (1 << HIGH_CELLS));
        if let (1.., Some(before)) = (cells, size.checked_sub(cells.count_ones() as usize)) {
            let first = LOW_CELLS + cells.trailing_zeros() as usize;
            terms[at] = terms[at & (at - 1)] + CELL_TERMS[first][before + 1];
        }
        at += 1;
    }
    terms
};

/// How many sets of the same size come before `cells`, in increasing order.
#[inline(always)]
pub fn rank_of_set<W: Word>(cells: W) -> W {
    let high = cells.count_ones() << HIGH_CELLS as u32 | cells >> LOW_CELLS as u32;
    (cells & ((1 << LOW_CELLS) - 1)).gather(&LOW_TERMS) + high.gather(&HIGH_TERMS)
}

/// Finds the row for a set of occupied cells and a blank. It serves every group of one size on one
/// shape.
#[derive(Debug)]
pub struct RowIndex {
    pub shape: Shape,
    pub masks: CellMasks,
    pub tiles: usize,
    cohorts: Vec<Cohort>,
    /// For each pair of cells, the first's neighbours that are nearer to the second.
    toward: Vec<[CellSet; 32]>,
    rows: usize,
    /// The first set that has no rows yet.
    first_unnumbered: Option<CellSet>,
}

/// The number of ways to choose `k` of `n`.
pub const fn choose(n: usize, k: usize) -> usize {
    match k {
        0 => 1,
        _ => choose(n, k - 1) * n.saturating_sub(k - 1) / k,
    }
}

impl RowIndex {
    /// An index with no rows yet: see [`RowIndex::number_rows`].
    pub fn new(shape: Shape, tiles: usize) -> RowIndex {
        let cells = shape.cells();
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
            let mut cohort = Cohort::new(self.rows);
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
        let Cohort(halves) = &self.cohorts[rank_of_set(cells) as usize];
        Cohort::row_in(halves[blank as usize % 2], blank.into()) as usize
    }

    /// The halves of every set's cohort, in the order of their ranks.
    pub fn cohort_halves(&self) -> &[[u32; 2]] {
        bytemuck::cast_slice(&self.cohorts)
    }
}
