//! A partition whose groups have their tables, and so measures the way to one target board.

use std::{array, sync::Arc};

use super::{
    placement::{Permutation, Placement, index_among},
    plan::{Group, Symmetry},
    table::Table,
};
use crate::{
    puzzle::{Cell, Position},
    sys::bits::ones,
};

/// The most groups in a partition.
pub const MAX_GROUPS: usize = 4;

/// The length of arrays that have an entry for each cell or tile. A power of two needs no bounds check.
pub const CELLS: usize = 32;

/// A group and its table.
#[derive(Clone, Debug)]
pub(super) struct GroupTable {
    /// The group's tiles, in the order that the table numbers them.
    tiles: Vec<Cell>,
    pub symmetry: Symmetry,
    pub table: Arc<Table>,
}

impl GroupTable {
    /// The group's placement in its table's orientation, given each tile's cell.
    #[inline(always)]
    pub fn placement(&self, cell_of: &[Cell; CELLS]) -> Placement {
        let (mut cells, mut numbers) = (0u32, [0; CELLS]);
        for (number, &tile) in (0..).zip(&self.tiles) {
            let cell = self.symmetry[cell_of[tile as usize] as usize];
            cells |= 1 << cell;
            numbers[cell as usize] = number;
        }
        Placement { cells, permutation: Permutation::of(ones(cells).map(|cell| numbers[cell])) }
    }
}

/// A division of all the tiles into groups that have tables.
#[derive(Clone, Debug)]
pub struct Partition {
    pub(super) groups: Vec<GroupTable>,
    pub(super) group_of: [u8; CELLS],
}

impl Partition {
    pub(super) fn new(groups: &[Group], tables: &[Arc<Table>]) -> Partition {
        let with_table = |&Group { homes, symmetry, pattern }: &Group| {
            let table = tables.iter().find(|table| table.pattern == pattern);
            let mut tiles: Vec<_> = ones(homes).map(|home| home as Cell).collect();
            tiles.sort_by_key(|&home| index_among(pattern.homes, symmetry[home as usize]));
            GroupTable { tiles, symmetry, table: Arc::clone(table.expect("a pattern has a table")) }
        };
        Partition::of_groups(groups.iter().map(with_table).collect())
    }

    fn of_groups(groups: Vec<GroupTable>) -> Partition {
        let group_of = array::from_fn(|tile| {
            groups.iter().position(|group| group.tiles.contains(&(tile as Cell))).unwrap_or(0) as u8
        });
        Partition { groups, group_of }
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// The same tables as a measure of the way to `target`. `onto` must take the cell of its blank to
    /// the blank's home in this partition's layout.
    pub(super) fn toward(&self, target: &Position, onto: &Symmetry) -> Partition {
        let mut tile_on = [0; CELLS];
        for (cell, &tile) in target.homes().iter().enumerate() {
            tile_on[onto[cell] as usize] = tile;
        }
        let turned = |group: &GroupTable| GroupTable {
            tiles: group.tiles.iter().map(|&home| tile_on[home as usize]).collect(),
            symmetry: onto.map(|cell| group.symmetry[cell as usize]),
            table: Arc::clone(&group.table),
        };
        Partition::of_groups(self.groups.iter().map(turned).collect())
    }
}
