//! Additive pattern databases (Korf and Felner, 2002): the lower bound for boards of 11 to 25
//! cells.
//!
//! The tiles are divided into groups, and a breadth-first search from the goal counts the moves
//! that each group needs, whatever the other tiles do. `docs/pattern-tables.md` describes them.
//!
//! | Word | Meaning |
//! |---|---|
//! | Group | Some tiles whose moves are counted together |
//! | Partition | A division of all the tiles into groups |
//! | Catalogue | Many partitions for each of a shape's goal classes, from which a hard board takes the best |
//! | Pattern | A group's homes, up to mirroring and rotation. Each pattern has one table |
//! | Placement | The cells that a group's tiles are on, and their permutation |
//! | Region | Connected cells that a group leaves free. The blank moves within one at no cost |
//! | Row | A table's entries for one set of cells and one region: an entry for each permutation |

mod build;
mod catalogue;
mod drawings;
mod estimate;
mod lookups;
mod matrix;
mod orbits;
mod partition;
mod placement;
mod plan;
mod row_index;
mod search;
mod sizes;
mod table;
#[cfg(test)]
mod tests;
mod verify;

use std::{collections::BTreeSet, sync::Arc};

pub use build::PatternBuild;
pub use estimate::Estimates;
pub use lookups::{Estimator, Lookups};
pub use partition::{MAX_GROUPS, Partition};
pub use table::{Pattern, Table as PatternTable};
pub use verify::{Flaw, verify};

use crate::puzzle::{Layout, Position, Shape};
use plan::{Plan, Symmetry, symmetries};

/// The patterns that a layout needs, the largest first.
pub fn of_layout(layout: Layout) -> Vec<Pattern> {
    Plan::new(layout).patterns
}

/// The patterns of a shape's catalogue, if it has one.
pub fn of_catalogue(shape: Shape) -> Vec<Pattern> {
    let patterns = catalogue::plans(shape).iter().flat_map(|plan| &plan.patterns);
    patterns.copied().collect::<BTreeSet<_>>().into_iter().collect()
}

/// Partitions of the tiles into groups, each group with its table.
#[derive(Debug)]
pub struct PatternDatabase {
    /// Each with the class of goals that it serves.
    partitions: Vec<(Layout, Partition)>,
    /// The first two again.
    pair: Arc<[Partition; 2]>,
}

impl PatternDatabase {
    /// A layout's own partitions, given the tables of the patterns that [`of_layout`] lists.
    pub fn new(layout: Layout, tables: &[Arc<PatternTable>]) -> PatternDatabase {
        PatternDatabase::of_plans(&[Plan::new(layout)], tables)
    }

    /// A shape's catalogue, given the tables of the patterns that [`of_catalogue`] lists.
    pub fn catalogue(shape: Shape, tables: &[Arc<PatternTable>]) -> PatternDatabase {
        PatternDatabase::of_plans(catalogue::plans(shape), tables)
    }

    fn of_plans(plans: &[Plan], tables: &[Arc<PatternTable>]) -> PatternDatabase {
        let of_plan = |plan: &'_ Plan| -> Vec<_> {
            plan.partitions
                .iter()
                .map(|groups| (plan.layout, Partition::new(groups, tables)))
                .collect()
        };
        let partitions: Vec<_> = plans.iter().flat_map(of_plan).collect();
        PatternDatabase { pair: Arc::new([0, 1].map(|at| partitions[at].1.clone())), partitions }
    }

    /// The class of goals that its [pair](PatternDatabase::pair) serves.
    pub fn layout(&self) -> Layout {
        self.partitions[0].0
    }

    /// Its first two partitions. Each gives a lower bound, and the higher counts. A third would save
    /// fewer nodes than its look-ups cost.
    pub fn pair(&self) -> &Arc<[Partition; 2]> {
        &self.pair
    }

    /// Every partition for the class that `target` has as a goal, turned to measure the way to it.
    pub fn toward(&self, target: &Position) -> Vec<Partition> {
        let symmetries: Vec<_> = symmetries(target.shape(), target.shape()).collect();
        let turned = |(layout, partition): &(Layout, Partition)| {
            let fits = |onto: &&Symmetry| onto[target.blank() as usize] == layout.blank();
            Some(partition.toward(target, symmetries.iter().find(fits)?))
        };
        self.partitions.iter().filter_map(turned).collect()
    }
}
