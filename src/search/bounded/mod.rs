//! A* and IDA*: searches from the board that are pruned by a lower bound on the moves left.
//!
//! Each looks for a solution within a bound, and raises the bound when there is none. It rises by 2,
//! because all of a position's solutions have the same parity.

mod astar_idastar;
mod automaton;
mod depth_first;
mod expand;
mod graph;
mod manhattan;
mod node;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

pub use self::graph::{GraphSearch, Link};
pub(super) use self::{
    astar_idastar::AStarIdaStar,
    expand::{BATCH, Expander, Keep, MOST_CHILDREN, Pruning},
    node::{Cost, Node},
    sweep::{Claims, Subtrees, Sweep},
};
use super::{Bounds, Lease, Search};
use crate::{
    puzzle::Position,
    tables::{MAX_GROUPS, PatternDatabase},
};
use expand::ByBound;
use graph::Layers;

/// IDA* for any shape. It needs no tables and almost no memory.
pub fn with_manhattan(position: &Position, bounds: Bounds, lease: Lease) -> Box<dyn Search> {
    Box::new(manhattan::IdaStar::new(position, bounds, lease))
}

/// A*+IDA* with pattern tables, which must be those of the position's layout.
///
/// The same position and bounds give the same solution, however the search is sliced or shared. Only a lease
/// that cannot grow to some megabytes may lead to another, which is just as short.
pub fn with_patterns(
    tables: &PatternDatabase,
    position: &Position,
    bounds: Bounds,
    lease: Lease,
) -> Box<dyn Search> {
    assert_eq!(tables.layout(), position.layout());
    let pair = Arc::clone(tables.pair());
    if has_two_groups(tables) {
        Box::new(AStarIdaStar::<2, 2, _>::new(pair, ByBound, position, bounds, lease))
    } else {
        Box::new(AStarIdaStar::<MAX_GROUPS, 2, _>::new(pair, ByBound, position, bounds, lease))
    }
}

/// The search for all of a position's shortest solutions, which have `length` moves. The tables must be
/// those of its layout.
pub fn all_solutions(
    tables: &PatternDatabase,
    position: &Position,
    length: u32,
    lease: Lease,
) -> Box<dyn GraphSearch> {
    assert_eq!(tables.layout(), position.layout());
    let pair = Arc::clone(tables.pair());
    if has_two_groups(tables) {
        Box::new(Layers::<2>::new(pair, position, length, lease))
    } else {
        Box::new(Layers::<MAX_GROUPS>::new(pair, position, length, lease))
    }
}

/// Whether the smaller kind of node will do. Nodes are copied all the time, so they are no larger than
/// the tables call for.
fn has_two_groups(tables: &PatternDatabase) -> bool {
    tables.pair().iter().all(|partition| partition.groups() <= 2)
}

/// The least length that is not ruled out, given an estimate with a solution's parity.
fn first_bound(estimate: u32, bounds: Bounds) -> u32 {
    estimate + bounds.lower.saturating_sub(estimate).next_multiple_of(2)
}
