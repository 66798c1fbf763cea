//! One table of any kind: its identity, its size, and its contents as words.

use std::{fmt, ops::RangeInclusive, sync::Arc};

use super::{
    cliques::{self, CliquePattern, CliqueTable},
    exact::{
        ExactTable,
        distances::DistanceTable,
        one_bit::{OneBitBuild, OneBitTable},
    },
    patterns::{self, Flaw, Pattern, PatternTable},
};
use crate::puzzle::{Layout, Metric, Shape};

/// What a table of distances holds for each board: its entry, its count, its first moves and its tiles.
const DISTANCE_BYTES: usize = 2 * size_of::<u16>() + size_of::<u32>() + size_of::<u64>();

/// Tables that are loaded, used and dropped together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableSet {
    /// All that a class of goals needs.
    Layout(Layout),
    /// More pattern tables, for all the classes of a shape, which make its hardest proofs shorter.
    Catalogue(Shape),
}

impl From<Layout> for TableSet {
    fn from(layout: Layout) -> TableSet {
        TableSet::Layout(layout)
    }
}

impl TableSet {
    /// Boards of these sizes are searched from both ends when they are hard. Smaller ones gain nothing by it.
    pub const BOTH_ENDS_CELLS: RangeInclusive<usize> = 17..=TableId::MAX_CELLS;

    /// Every set that a shape may have. A set with no [tables](TableSet::ids) is as good as none.
    pub fn all(shape: Shape) -> impl Iterator<Item = TableSet> {
        let in_each_metric = |layout: Layout| Metric::ALL.map(|metric| layout.in_metric(metric));
        let has_tables =
            |layout: &Layout| layout.shape().cells() <= TableId::max_cells(layout.metric());
        Layout::all(shape)
            .flat_map(in_each_metric)
            .filter(has_tables)
            .map(TableSet::Layout)
            .chain([TableSet::Catalogue(shape)])
    }

    /// The sets that hard boards of a shape search from both ends with: one for each class of start,
    /// and any catalogue. There are none for a shape that is searched from one end.
    pub fn for_hard_boards(shape: Shape) -> impl Iterator<Item = TableSet> {
        let sets = TableSet::BOTH_ENDS_CELLS.contains(&shape.cells()).then(|| TableSet::all(shape));
        sets.into_iter().flatten().filter(|set| !set.ids().is_empty())
    }

    /// Its tables, the largest first.
    pub fn ids(self) -> Vec<TableId> {
        match self {
            TableSet::Layout(layout) => TableId::of_layout(layout),
            TableSet::Catalogue(shape) => {
                patterns::of_catalogue(shape).into_iter().map(TableId::Pattern).collect()
            }
        }
    }

    /// The class under which it is listed.
    pub fn layout(self) -> Layout {
        match self {
            TableSet::Layout(layout) => layout,
            TableSet::Catalogue(shape) => Layout::corner(shape),
        }
    }
}

impl fmt::Display for TableSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TableSet::Layout(layout) => layout.fmt(f),
            TableSet::Catalogue(shape) => write!(f, "{shape} (the catalogue for hard boards)"),
        }
    }
}

/// Everything that a table's contents depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableId {
    /// The distance of every board of up to ten cells. It is quick to build, and is never stored.
    Distances(Layout),
    /// The distance of every 4×3 board, at one bit a board.
    OneBit(Layout),
    /// The moves that one group of tiles needs. Layouts that have the same group share it.
    Pattern(Pattern),
    /// The multi-tile steps that a board of a few colours needs. Layouts may share it likewise.
    Cliques(CliquePattern),
}

impl TableId {
    /// The most cells that a board with tables has.
    pub const MAX_CELLS: usize = 25;

    /// The same in one metric.
    pub const fn max_cells(metric: Metric) -> usize {
        match metric {
            Metric::Single => TableId::MAX_CELLS,
            Metric::Multi => cliques::MAX_CELLS,
        }
    }

    /// The tables that a layout needs, the largest first. There are none above [`Self::max_cells`].
    pub fn of_layout(layout: Layout) -> Vec<TableId> {
        if DistanceTable::cover(layout) {
            vec![TableId::Distances(layout)]
        } else if OneBitTable::covers(layout) {
            vec![TableId::OneBit(layout)]
        } else if layout.shape().cells() > TableId::max_cells(layout.metric()) {
            Vec::new()
        } else if layout.metric() == Metric::Multi {
            cliques::of_layout(layout).into_iter().map(TableId::Cliques).collect()
        } else {
            patterns::of_layout(layout).into_iter().map(TableId::Pattern).collect()
        }
    }

    /// The shape of the boards that it serves, with the longer side as the width.
    pub fn shape(self) -> Shape {
        match self {
            TableId::Distances(layout) | TableId::OneBit(layout) => layout.shape(),
            TableId::Pattern(pattern) => pattern.shape.transposed(),
            TableId::Cliques(pattern) => Layout::corner(pattern.shape).shape(),
        }
    }

    /// The size of its entries. The first call for a size of pattern takes some milliseconds.
    pub fn bytes(self) -> usize {
        match self {
            TableId::Distances(layout) => {
                // Half of all arrangements are solvable.
                DISTANCE_BYTES * (3..=layout.shape().cells()).product::<usize>()
            }
            TableId::OneBit(_) => OneBitTable::BYTES,
            TableId::Pattern(pattern) => pattern.table_bytes(),
            TableId::Cliques(pattern) => pattern.table_bytes(),
        }
    }

    /// The most memory that building it holds, its entries included.
    fn build_bytes(self) -> usize {
        match self {
            TableId::Distances(_) => self.bytes(),
            TableId::OneBit(_) => OneBitBuild::PEAK_BYTES,
            TableId::Pattern(pattern) => pattern.build_bytes(),
            TableId::Cliques(pattern) => pattern.build_bytes(),
        }
    }
}

impl fmt::Display for TableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TableId::Distances(layout) | TableId::OneBit(layout) => layout.fmt(f),
            TableId::Pattern(pattern) => {
                write!(f, "{} (a group of {} tiles)", self.shape(), pattern.tiles())
            }
            TableId::Cliques(_) => write!(f, "{} (a colouring for multi-tile moves)", self.shape()),
        }
    }
}

/// The memory that some tables of one shape take, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Once they are all ready.
    pub ready: usize,
    /// The most at any moment before that.
    pub peak: usize,
}

impl Footprint {
    /// The footprint of getting some tables one after another: the `stored` ones by loading them, and
    /// the others by building them.
    pub fn of(ids: &[TableId], stored: &[TableId]) -> Footprint {
        let (mut ready, mut peak, mut indexed_sizes) = (0, 0, Vec::new());
        for &id in ids {
            // Patterns with equally many tiles share the index that finds their entries.
            if let TableId::Pattern(pattern) = id
                && !indexed_sizes.contains(&pattern.tiles())
            {
                indexed_sizes.push(pattern.tiles());
                ready += pattern.index_bytes();
            } else if let TableId::Cliques(pattern) = id {
                ready += pattern.index_bytes();
            }
            peak =
                peak.max(ready + if stored.contains(&id) { id.bytes() } else { id.build_bytes() });
            ready += id.bytes();
        }
        Footprint { ready, peak }
    }
}

/// A finished table. Clones share its memory.
#[derive(Clone)]
pub enum Table {
    /// It serves one layout alone.
    Exact(ExactTable),
    /// It is one of a layout's several, and may serve other layouts too.
    Pattern(Arc<PatternTable>),
    /// Likewise, for multi-tile moves.
    Cliques(Arc<CliqueTable>),
}

impl Table {
    /// Which table it is.
    pub fn id(&self) -> TableId {
        match self {
            Table::Exact(ExactTable::Distances(table)) => TableId::Distances(table.layout()),
            Table::Exact(ExactTable::OneBit(table)) => TableId::OneBit(table.layout()),
            Table::Pattern(table) => TableId::Pattern(table.pattern),
            Table::Cliques(table) => TableId::Cliques(table.pattern),
        }
    }

    pub(super) fn pattern(&self) -> Option<&Arc<PatternTable>> {
        if let Table::Pattern(table) = self { Some(table) } else { None }
    }

    pub(super) fn cliques(&self) -> Option<&Arc<CliqueTable>> {
        if let Table::Cliques(table) = self { Some(table) } else { None }
    }

    /// Its entries, if it is of a kind that is stored.
    pub(super) fn words(&self) -> Option<&[u64]> {
        match self {
            Table::Exact(ExactTable::Distances(_)) => None,
            Table::Exact(ExactTable::OneBit(table)) => Some(&table.words),
            Table::Pattern(table) => Some(&table.bits.words),
            Table::Cliques(table) => Some(&table.words),
        }
    }

    /// The table whose [`Table::words`] are written by `fill`, if it is of a kind that is stored. It
    /// shares the index of one of `others` if it can.
    pub(super) fn from_words<E>(
        id: TableId,
        others: &[Table],
        fill: impl FnOnce(&mut [u64]) -> Result<(), E>,
    ) -> Option<Result<Table, E>> {
        Some(match id {
            TableId::Distances(_) => return None,
            TableId::OneBit(layout) => {
                let mut table = OneBitTable::zeroed(layout);
                fill(&mut table.words).map(|()| Table::Exact(ExactTable::OneBit(table.into())))
            }
            TableId::Pattern(pattern) => {
                let others = others.iter().filter_map(Table::pattern);
                let mut table = PatternTable::zeroed(pattern, others);
                fill(&mut table.bits.words).map(|()| Table::Pattern(table.into()))
            }
            TableId::Cliques(pattern) => {
                let mut table = CliqueTable::zeroed(pattern);
                fill(&mut table.words).map(|()| Table::Cliques(table.into()))
            }
        })
    }

    /// Checks every entry of a stored table against the rules of the puzzle. It takes some seconds.
    pub fn verify(&self) -> Result<(), Flaw> {
        match self {
            Table::Exact(ExactTable::Distances(_)) => Ok(()),
            Table::Exact(ExactTable::OneBit(table)) => table.verify(),
            Table::Pattern(table) => patterns::verify(table),
            Table::Cliques(table) => table.verify(),
        }
    }

    /// Builds a layout's tables on this thread.
    #[cfg(test)]
    pub fn build_all(layout: Layout) -> Vec<Table> {
        let build = |id| super::TableBuild::new(id, &[]).finish();
        TableId::of_layout(layout).into_iter().map(build).collect()
    }
}
