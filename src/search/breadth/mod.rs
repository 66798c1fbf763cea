//! The breadth-first searches. They need no tables, and all grow the same [`Frontier`].
//!
//! [`Frontier`]: frontier::Frontier

mod bidirectional;
mod bisection;
mod edges;
mod frontier;
mod plain;
mod pruned;
mod state;
mod visited;

use super::{Bounds, Lease, Search};
use crate::puzzle::{Nibbles, Position};
use state::{Bytes, State};
pub(super) use visited::Visited;

/// A breadth-first search, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// From the board and from the goal, until the two meet.
    BidirectionalBfs,
    /// From the board, until it reaches the goal.
    Bfs,
    /// Binary search on the length, with a pruned breadth-first search for each length tried. It
    /// knows only the standard rules.
    Bisection,
}

impl Algorithm {
    /// Starts this search on a solvable position. Only the bidirectional search heeds the bounds.
    pub fn start(self, position: &Position, bounds: Bounds, lease: Lease) -> Box<dyn Search> {
        match position.shape().cells() {
            ..=Nibbles::MAX_CELLS => self.start_with::<Nibbles>(position, bounds, lease),
            cells if cells <= 64 => self.start_with::<Bytes<64>>(position, bounds, lease),
            _ => self.start_with::<Bytes<256>>(position, bounds, lease),
        }
    }

    fn start_with<S: State>(
        self,
        position: &Position,
        bounds: Bounds,
        lease: Lease,
    ) -> Box<dyn Search> {
        match self {
            Self::BidirectionalBfs if position.colouring().is_some() => {
                Box::new(pruned::Bfs::<S>::new(position, bounds, lease))
            }
            Self::BidirectionalBfs => {
                Box::new(bidirectional::Bfs::<S>::new(position, bounds.upper, lease))
            }
            Self::Bfs => Box::new(plain::Bfs::<S>::new(position, lease)),
            Self::Bisection => Box::new(bisection::Bisection::<S>::new(position, lease)),
        }
    }
}

/// The lengths that a position's solutions can have, as far as is known without a search.
#[derive(Clone, Copy)]
struct Lengths {
    least: u32,
    has_parity: bool,
}

impl Lengths {
    fn of(position: &Position) -> Lengths {
        Lengths { least: position.lower_bound(), has_parity: position.has_parity() }
    }

    /// The least of them that is above `depth`, unless the position is the goal.
    fn beyond(self, depth: u32) -> u32 {
        match self.least {
            0 => 0,
            least if self.has_parity => least.max(depth + 1 + (depth + 1 + least) % 2),
            least => least.max(depth + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{
        puzzle::{Layout, Move, Shape},
        search::{OutOfMemory, SearchStatus, TimeSlice},
    };

    const ALL: [Algorithm; 3] = [Algorithm::BidirectionalBfs, Algorithm::Bfs, Algorithm::Bisection];

    /// Pauses at every chance, and returns the last lower bound with the result.
    fn finish(mut search: Box<dyn Search>) -> (u32, Result<Vec<Move>, OutOfMemory>) {
        loop {
            let bound = search.lower_bound();
            match search.run(TimeSlice::of(Duration::ZERO)) {
                Ok(SearchStatus::Solved(moves)) => return (bound, Ok(moves)),
                Ok(_) => assert!(search.lower_bound() >= bound),
                Err(error) => return (search.lower_bound(), Err(error)),
            }
        }
    }

    fn independent_length(position: &Position) -> usize {
        let successors = |position: &Position| {
            let children = Move::ALL.map(|step| {
                let mut child = position.clone();
                child.slide(step).then_some(child)
            });
            children.into_iter().flatten()
        };
        let goal = Position::goal(position.layout());
        let path = pathfinding::prelude::astar(
            position,
            |parent| successors(parent).map(|child| (child, 1)),
            Position::manhattan,
            |position| *position == goal,
        );
        path.unwrap().1 as usize
    }

    #[test]
    fn every_algorithm_agrees_with_an_independent_search_on_any_shape_and_goal() {
        let mut rng = fastrand::Rng::with_seed(3);
        for round in 0..300 {
            let side = if round % 3 == 0 { 16 } else { 4 };
            let shape = Shape::new(rng.usize(2..=side), rng.usize(2..=side)).unwrap();
            let layout = rng.choice(Layout::all(shape).collect::<Vec<_>>()).unwrap();
            let steps = rng.usize(..[200, 16, 9][shape.cells().min(20) / 10]);
            let position = Position::scrambled(layout, steps, &mut rng);
            let length = independent_length(&position);
            for algorithm in ALL {
                let (bound, moves) =
                    finish(algorithm.start(&position, Bounds::OPEN, Lease::alone(1 << 30)));
                let moves = moves.unwrap();
                assert!(position.is_solved_by(&moves), "{algorithm:?} {position:?}");
                assert_eq!(moves.len(), length, "{algorithm:?} {position:?}");
                assert!(bound as usize <= length);
            }
        }
    }

    #[test]
    fn a_search_out_of_memory_keeps_a_true_lower_bound() {
        let mut rng = fastrand::Rng::with_seed(4);
        let layout = Layout::corner(Shape::new(5, 2).unwrap());
        let mut refused = 0;
        for _ in 0..20 {
            let position = Position::random(layout, &mut rng);
            let length = independent_length(&position);
            for algorithm in ALL {
                match finish(algorithm.start(&position, Bounds::OPEN, Lease::alone(300_000))) {
                    (_, Ok(moves)) => assert_eq!(moves.len(), length),
                    (bound, Err(OutOfMemory)) => {
                        assert!((position.manhattan()..=length as u32).contains(&bound));
                        refused += 1;
                    }
                }
            }
        }
        assert!(refused > 20);
    }
}
