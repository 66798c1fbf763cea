//! The lower bound for multi-tile moves on boards of 11 to 16 cells.
//!
//! One step slides tiles of several groups, so the distances of groups cannot be added up. Instead
//! the tiles are merged into a few colours, and a breadth-first search from the goal finds the
//! distance of every arrangement of the colours.
//!
//! The positions that differ only in where the blank is along one row are all one step apart: they
//! form a *clique*. So do those along one column, and every position is in one clique of each kind.
//! A shortest solution turns at each step, so it leads from a row's clique to a column's to a row's,
//! and ends in one of the goal's two cliques. A table holds each clique's distance from one of those.
//! There are fewer cliques than positions, and as a step changes that distance by exactly 1, bit 1
//! of it is enough to tell which way it went.
//!
//! | Module | Its job |
//! |---|---|
//! | `pattern` | Which tiles share a colour, on each shape |
//! | `arrangement` | A board of colours, and its steps |
//! | `ranking` | Numbers the sequences of colours |
//! | `table`, `build` | The entries, and the search that fills them |
//! | `verify` | A second search, which checks them |

mod arrangement;
mod build;
mod pattern;
mod ranking;
mod table;
#[cfg(test)]
mod tests;
mod verify;

use std::{array, cmp::Reverse, sync::Arc};

pub use arrangement::{Arrangement, Axis};
pub use build::CliqueBuild;
pub use pattern::CliquePattern;
pub use table::CliqueTable;

use crate::puzzle::{Cell, Layout, Nibbles, Position};

/// The most cells of a board that has these tables.
pub const MAX_CELLS: usize = Nibbles::MAX_CELLS;

/// Each table is read twice: for the board, and for its mirror image. The goal's row clique is its
/// own mirror image, wherever in the row the blank belongs.
pub const VIEWS: usize = 2 * pattern::COLOURINGS;

/// The patterns that a layout needs, the largest first.
pub fn of_layout(layout: Layout) -> Vec<CliquePattern> {
    let mut patterns = Axis::ALL.map(|last| CliquePattern::all(layout, last)).concat();
    patterns.sort_by_key(|&pattern| (Reverse(pattern.table_bytes()), pattern));
    patterns.dedup();
    patterns
}

/// One way to read a table. The axis of a solution's last step is the table's rows.
pub struct View {
    pub table: Arc<CliqueTable>,
    /// For each of the layout's cells, the table's.
    cells: [Cell; Nibbles::MAX_CELLS],
    /// For each home, the colour of its tile.
    colours: [u8; Nibbles::MAX_CELLS],
}

impl View {
    fn new(layout: Layout, last: Axis, table: Arc<CliqueTable>, is_mirrored: bool) -> View {
        let (shape, pattern) = (layout.shape(), table.pattern);
        let mut view = View { table, cells: [0; _], colours: [0; _] };
        for cell in shape.each_cell() {
            let (line, along) = (last.line(shape, cell), last.across().line(shape, cell));
            let along = if is_mirrored { pattern.shape.width() - 1 - along } else { along };
            view.cells[cell as usize] = pattern.shape.cell(line, along);
        }
        let blank = view.cell(layout.blank());
        for home in shape.each_cell().filter(|&home| home != layout.blank()) {
            let cell = view.cell(home);
            view.colours[home as usize] = pattern.colour(cell - u8::from(cell > blank));
        }
        view
    }

    /// The table's cell for one of the layout's.
    #[inline(always)]
    pub fn cell(&self, cell: Cell) -> Cell {
        self.cells[cell as usize % Nibbles::MAX_CELLS]
    }

    /// A position as the table sees it.
    pub fn arrangement(&self, position: &Position) -> Arrangement {
        let pieces = position.shape().each_cell().zip(position.each_home());
        let tiles = pieces.map(|(cell, home)| (self.cell(cell), self.colours[home as usize]));
        Arrangement::new(self.table.pattern.shape, tiles)
    }
}

/// A layout's tables for multi-tile moves.
pub struct CliqueDatabase {
    views: [[View; VIEWS]; 2],
}

impl CliqueDatabase {
    /// Combines the tables of the patterns that [`of_layout`] lists.
    pub fn new(layout: Layout, tables: &[Arc<CliqueTable>]) -> CliqueDatabase {
        let views = |last| {
            array::from_fn(|at| {
                let pattern = CliquePattern::all(layout, last)[at / 2];
                let table = tables.iter().find(|table| table.pattern == pattern);
                let table = Arc::clone(table.expect("every pattern has a table"));
                View::new(layout, last, table, at % 2 == 1)
            })
        };
        CliqueDatabase { views: Axis::ALL.map(views) }
    }

    /// The lower bounds on the solutions whose last step is along this axis.
    #[inline(always)]
    pub fn views(&self, last: Axis) -> &[View; VIEWS] {
        &self.views[last as usize]
    }

    /// Builds a layout's tables on this thread.
    #[cfg(test)]
    pub fn build(layout: Layout) -> Arc<CliqueDatabase> {
        let build = |pattern| Arc::new(CliqueBuild::new(pattern).finish());
        let tables: Vec<_> = of_layout(layout).into_iter().map(build).collect();
        Arc::new(CliqueDatabase::new(layout, &tables))
    }
}
