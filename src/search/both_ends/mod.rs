//! A search from both ends, for hard boards of 17 to 25 cells. It finds a solution of at most `U`
//! moves, or proves that there is none.
//!
//! The tables that bound the way to the goal also bound the way to the start, if that is taken as
//! a goal. So each node has two [costs](Cost): `f`, and the error of the bound back to its root.
//! Take a node on a shortest solution, of length `C`. If its costs from one end are `(f, error)`,
//! then from the other they are `(C - error, C - f)`: what is dear from one end is cheap from the
//! other. That is the idea of BAE* (Sadhukhan, 2013) and DIBBS (Sewell and Jacobson, 2021).
//!
//! 1. From one end, search depth first through a [`Region`] of low costs, and put every board in a
//!    Bloom filter.
//! 2. From the other end, search through the costs that the first search left out. Beyond them,
//!    go on only through boards that are in the filter.
//!
//! Every node of a shortest solution is thus either in the second search's region or in the filter.
//! A false positive costs a few nodes, and never an answer.
//!
//! | Module | Its job |
//! |---|---|
//! | `meeting` | The two searches |
//! | `filter` | The Bloom filter |
//! | `census`, `survey` | Estimating how many nodes have each cost, by sampling |
//! | `split` | Dividing the costs between the ends, so that there are fewest nodes in all |
//! | `tournament` | Choosing the partitions that suit the board |

mod census;
mod filter;
mod meeting;
mod split;
mod survey;
#[cfg(test)]
mod tests;
mod tournament;

use std::sync::Arc;

pub use census::Census;
pub use meeting::Meeting;
pub use split::{Region, Split};
pub use survey::Survey;
pub use tournament::Tournament;

use super::bounded::{self, Cost};
use crate::{
    puzzle::Position,
    sys::bits::accelerated,
    tables::{MAX_GROUPS, Partition},
};

type Node = bounded::Node<MAX_GROUPS, 4>;
type Expander<'a> = bounded::Expander<'a, MAX_GROUPS, 4>;

/// Where one of the two searches begins.
#[derive(Clone)]
pub struct End {
    position: Position,
    /// Two toward the other end, and two back toward this one.
    partitions: Arc<[Partition; 4]>,
}

impl End {
    fn root(&self) -> Node {
        accelerated(
            #[inline(always)]
            || Node::root(&self.partitions, &self.position),
        )
    }

    /// The start and the goal, given two partitions toward each.
    pub fn both(start: &Position, toward: [[&Partition; 2]; 2]) -> [End; 2] {
        let end = |position, [a, b]: [&Partition; 2], [c, d]: [&Partition; 2]| End {
            position,
            partitions: Arc::new([a, b, c, d].map(Partition::clone)),
        };
        let [to_start, to_goal] = toward;
        [
            end(start.clone(), to_goal, to_start),
            end(Position::goal(start.layout()), to_start, to_goal),
        ]
    }
}
