//! Which tables a layout needs. Groups that are mirror images or rotations of each other share one.

use std::collections::BTreeMap;

use super::{
    drawings::partitions, partition::CELLS, placement::CellSet, row_index::CellMasks,
    table::Pattern,
};
use crate::{
    puzzle::{Cell, Layout, Shape},
    sys::bits::ones,
};

/// A mirroring or rotation of the board: the table's cell for each of the board's cells. Numbers past
/// the last cell stand for themselves, so that equal symmetries are equal arrays.
pub type Symmetry = [Cell; CELLS];

/// Some tiles whose moves are counted together.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// The tiles' homes on the board.
    pub homes: CellSet,
    /// The symmetry that maps the group onto its pattern.
    pub symmetry: Symmetry,
    pub pattern: Pattern,
}

impl Group {
    fn new(layout: Layout, homes: CellSet) -> Group {
        let board = layout.shape();
        let shape = board.transposed();
        let masks = CellMasks::new(shape);
        let mapped = |symmetry: Symmetry| {
            let cells = ones(homes).map(|home| 1 << symmetry[home]).sum();
            let region = masks.region(cells, symmetry[layout.blank() as usize]);
            let pattern = Pattern { shape, homes: cells, blank: region.trailing_zeros() as Cell };
            Group { homes, symmetry, pattern }
        };
        let candidates = symmetries(board, shape).map(mapped);
        let first = candidates.min_by_key(|group| group.pattern);
        first.expect("every shape has a symmetry")
    }
}

/// Every mirroring and rotation that maps a board onto `shape`, which is its own or that transposed.
pub fn symmetries(board: Shape, shape: Shape) -> impl Iterator<Item = Symmetry> {
    let fits = move |choice: &u8| shape == if choice & 4 == 0 { board.transposed() } else { board };
    (0..8).filter(fits).map(move |choice| {
        let mirror =
            |bit: u8, at: usize, of: usize| if choice & bit == 0 { at } else { of - 1 - at };
        let mut symmetry = std::array::from_fn(|cell| cell as Cell);
        for cell in board.each_cell() {
            let row = mirror(1, board.row(cell), board.height());
            let column = mirror(2, board.column(cell), board.width());
            symmetry[cell as usize] = match choice & 4 {
                0 => shape.cell(column, row),
                _ => shape.cell(row, column),
            };
        }
        symmetry
    })
}

/// A layout's partitions, and the tables that they read.
#[derive(Clone, Debug)]
pub struct Plan {
    pub layout: Layout,
    pub partitions: Vec<Vec<Group>>,
    /// Each table once, the largest first: it is built while no other takes up memory.
    pub patterns: Vec<Pattern>,
}

impl Plan {
    pub fn new(layout: Layout) -> Plan {
        Plan::with_partitions(layout, partitions(layout))
    }

    /// The plan for partitions that give each cell a letter, and the blank's home a dot.
    pub fn with_partitions(layout: Layout, partitions: impl IntoIterator<Item = Vec<u8>>) -> Plan {
        let groups = |letters: Vec<u8>| {
            let mut homes = BTreeMap::new();
            for (cell, letter) in letters.iter().enumerate() {
                *homes.entry(*letter).or_default() |= 1 << cell;
            }
            homes.remove(&b'.');
            homes.into_values().collect()
        };
        Plan::with_groups(layout, partitions.into_iter().map(groups).collect())
    }

    /// The plan for partitions that list the homes of their groups.
    pub fn with_groups(layout: Layout, partitions: Vec<Vec<CellSet>>) -> Plan {
        let groups =
            |all: Vec<CellSet>| all.into_iter().map(|homes| Group::new(layout, homes)).collect();
        let partitions: Vec<Vec<Group>> = partitions.into_iter().map(groups).collect();
        let groups = partitions.iter().flatten();
        let mut patterns: Vec<Pattern> = groups.map(|group| group.pattern).collect();
        patterns.sort_by_key(|&pattern| (std::cmp::Reverse(pattern.tiles()), pattern));
        patterns.dedup();
        Plan { layout, partitions, patterns }
    }
}
