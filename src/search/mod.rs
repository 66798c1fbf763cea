//! The search algorithms. Each works on a solvable [`Position`](crate::puzzle::Position). It runs
//! for one [`TimeSlice`] at a time, and resumes where it paused.
//!
//! | Module | What it finds, and how |
//! |---|---|
//! | `bounded` | A shortest solution, by A* and IDA* with a heuristic |
//! | `both_ends` | A solution within a bound, or that there is none, by two such searches that meet |
//! | `cliques` | A shortest solution in the multi-tile metric, by IDA* with its tables |
//! | `breadth` | A shortest solution, by breadth-first search without tables |
//! | `anytime` | A short solution on a board of any size, by beam search |

pub mod anytime;
pub mod both_ends;
pub mod bounded;
mod breadth;
mod budget;
pub mod cliques;
mod spare;
#[cfg(test)]
mod testing;

use std::sync::Arc;

pub use breadth::Algorithm;
pub use budget::{Lease, MemoryBudget, OutOfMemory, TimeSlice};

use crate::puzzle::{Move, MoveSet};

/// A search for a shortest solution.
pub trait Search: Send {
    /// Searches until there is a result or the slice is over. It is not called again after a result.
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory>;

    /// A length that no solution is shorter than, as proven so far.
    fn lower_bound(&self) -> u32;

    /// The boards generated so far.
    fn nodes(&self) -> u64;

    /// What other threads could do for it now.
    fn shared_work(&self) -> Option<Arc<dyn SharedWork>> {
        None
    }
}

/// Work that any number of threads may join and leave. They hold nothing between their slices.
pub trait SharedWork: Send + Sync {
    /// Works for a slice, and returns whether there may be more to do.
    fn work(&self, slice: TimeSlice) -> bool;
}

/// The state of a search when [`Search::run`] returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchStatus {
    /// There is more to do.
    Paused,
    /// This is a shortest solution.
    Solved(Vec<Move>),
    /// Every solution is longer than [`Bounds::upper`].
    AboveUpperBound,
}

/// The solutions that a search has to consider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// It is already proven that no solution is shorter.
    pub lower: u32,
    /// Longer solutions are of no interest.
    pub upper: u32,
    /// It is already proven that no solution of interest starts with any other move. A search need not
    /// make use of that.
    pub first_moves: MoveSet,
}

impl Bounds {
    /// Nothing is known, and any length is of interest.
    pub const OPEN: Bounds = Bounds { lower: 0, upper: u32::MAX, first_moves: MoveSet::ALL };
}
