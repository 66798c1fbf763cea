//! Which boards to make, the boards that were made, and why some could not be.

use std::ops::RangeInclusive;

use crate::{
    puzzle::{Board, Goal, Shape, Tile},
    search::OutOfMemory,
    solver::{Limit, job::Results},
};

/// Which boards to make. Start from [`Recipe::new`].
///
/// In one release, a recipe always gives the same boards, whatever the workers, the memory and the
/// tables. Those only decide how long that takes, and whether a limit ends it early.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The goal, which also gives the shape.
    pub goal: Goal,
    /// How many are wanted.
    pub count: u64,
    /// Their proven distances from the goal, in the [metric](crate::Options::metric) of the solver's
    /// options. With `None`, they are uniformly random. A range that ends at `u32::MAX` leaves the
    /// greatest distance to the solver.
    pub steps: Option<RangeInclusive<u32>>,
    /// In place of `count`, so many at each distance of `steps`, the nearest first. With `distinct`,
    /// a distance that has fewer gives all that it has.
    pub per_distance: Option<u64>,
    /// Whether they must all differ.
    pub distinct: bool,
    /// Decides every random choice.
    pub seed: u64,
    /// Leaves out the first so many of the boards.
    pub start: u64,
}

impl Recipe {
    /// So many uniformly random boards for the standard goal, with a new seed.
    pub fn new(shape: Shape, count: u64) -> Recipe {
        Recipe {
            goal: Board::standard(shape).into(),
            count,
            steps: None,
            per_distance: None,
            distinct: false,
            // Small enough to survive JSON in any language.
            seed: fastrand::u64(..1 << 53),
            start: 0,
        }
    }
}

/// Why a recipe cannot be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum GenerateError {
    #[error("the least distance, {least}, is above the greatest, {most}")]
    EmptyRange { least: u32, most: u32 },
    #[error(
        "no board of this size is {steps} moves from this goal: none is further than {furthest}"
    )]
    TooFar { steps: u32, furthest: u32 },
    #[error("a number of boards for each distance needs a range of distances, with both its ends")]
    NoDistances,
    #[error("{count} distinct boards were asked for, but only {exist} such boards exist")]
    TooFew { count: u64, exist: usize },
    #[error("{count} boards were asked for, and one call makes at most {most} such boards")]
    TooMany { count: u64, most: u64 },
    #[error("made {made} boards, then {limit} before the next was found")]
    Shortfall { made: u64, limit: Limit },
    #[error("made {made} distinct boards, then found only repeats")]
    OnlyRepeats { made: u64 },
    #[error("the search failed")]
    Failed,
}

impl From<OutOfMemory> for GenerateError {
    /// A shortage before the first board.
    fn from(_: OutOfMemory) -> GenerateError {
        GenerateError::Shortfall { made: 0, limit: Limit::Memory }
    }
}

/// Boards that have been made.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    /// A byte a tile, boards end to end.
    pub tiles: Vec<Tile>,
    /// Each board's distance from the goal, if the recipe names any distances.
    pub steps: Vec<u32>,
    pub(super) shape: Option<Shape>,
    /// How many draws these stand for, including any that failed.
    pub(super) draws: usize,
    /// How many draws to make room for.
    pub(super) expected: usize,
    /// The first draw that failed, and what stopped it: a limit, or with `None` a panic.
    pub(super) stop: Option<(usize, Option<Limit>)>,
}

impl Generated {
    /// Draws that were made elsewhere.
    pub(crate) fn from_columns(tiles: Vec<Tile>, steps: Vec<u32>) -> Generated {
        Generated { tiles, steps, ..Generated::default() }
    }

    /// Each board.
    pub fn boards(&self) -> impl Iterator<Item = Board> {
        let unpack = |shape: Shape| {
            self.tiles
                .chunks(shape.cells())
                .flat_map(move |tiles| Board::with_repeats(shape, tiles))
        };
        self.shape.into_iter().flat_map(unpack)
    }

    pub(in crate::solver) fn append(&mut self, mut later: Generated) {
        self.tiles.append(&mut later.tiles);
        self.steps.append(&mut later.steps);
        self.shape = later.shape;
    }
}

impl Results for Generated {
    /// A board that was searched for, and its distance.
    type Item = Result<(Board, u32), Option<Limit>>;

    fn with_capacity(expected: usize) -> Generated {
        Generated { expected, ..Generated::default() }
    }

    fn len(&self) -> usize {
        self.draws
    }

    fn push(&mut self, made: Self::Item) {
        match made {
            Err(limit) => _ = self.stop.get_or_insert((self.draws, limit)),
            Ok((board, steps)) => {
                self.tiles.extend_from_slice(board.tiles());
                self.steps.push(steps);
            }
        }
        self.draws += 1;
    }

    fn failure() -> Self::Item {
        Err(None)
    }
}
