//! Searches from the goal that are run once and kept as tables.
//!
//! A layout's tables are either exact, and give every board's distance, or heuristic, and give a
//! lower bound that keeps a search narrow. A [`Table`] is the unit that is built, stored and shared.

mod build;
pub mod cliques;
mod exact;
mod patterns;
mod store;
mod table;

use std::sync::Arc;

pub use build::{BuildStep, TableBuild};
use cliques::CliqueDatabase;
pub use exact::{Distance, ExactTable, Wanted, distances::DistanceTable};
pub use patterns::{Estimates, Estimator, Lookups, MAX_GROUPS, Partition, PatternDatabase};
pub use store::{Store, StoreError};
pub use table::{Footprint, Table, TableId, TableSet};

/// All the tables of one set, ready to be read.
pub enum Tables {
    /// Boards are answered by look-up.
    Exact(ExactTable),
    /// Boards are searched, with these as the lower bound.
    Heuristic(Arc<PatternDatabase>),
    /// The same for multi-tile moves.
    Cliques(Arc<CliqueDatabase>),
}

impl Tables {
    /// Combines the tables that [`TableSet::ids`] lists.
    pub fn new(set: impl Into<TableSet>, tables: &[Table]) -> Tables {
        let patterns: Vec<_> = tables.iter().filter_map(Table::pattern).cloned().collect();
        match (set.into(), tables) {
            (_, [Table::Exact(table)]) => Tables::Exact(table.clone()),
            (TableSet::Layout(layout), [Table::Cliques(_), ..]) => {
                let tables: Vec<_> = tables.iter().filter_map(Table::cliques).cloned().collect();
                Tables::Cliques(CliqueDatabase::new(layout, &tables).into())
            }
            (TableSet::Layout(layout), _) => {
                Tables::Heuristic(PatternDatabase::new(layout, &patterns).into())
            }
            (TableSet::Catalogue(shape), _) => {
                Tables::Heuristic(PatternDatabase::catalogue(shape, &patterns).into())
            }
        }
    }

    /// Builds a layout's tables on this thread.
    #[cfg(test)]
    pub fn build(layout: crate::puzzle::Layout) -> Tables {
        Tables::new(layout, &Table::build_all(layout))
    }
}
