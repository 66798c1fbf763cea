//! What to find out about each board.

use std::time::Duration;

use super::Invalid;
use crate::{
    notation::Notation,
    puzzle::{Frame, Metric},
    search::Algorithm,
};

/// What to find out about each board. The default is the proven length of a shortest solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// What counts as a step, in solving, verifying and generating alike.
    pub metric: Metric,
    /// Each board's own search time, which leaves out queueing and waiting for tables. The default
    /// is 10 s, or 1 s with `accept_suboptimal`.
    pub time_limit: Option<Duration>,
    /// When the limit ends the proof, give the shortest solution found. Such a board never waits for
    /// tables.
    pub accept_suboptimal: bool,
    /// Keep each board's solution. [`Solver::solve`](crate::Solver::solve) always does.
    pub moves: bool,
    /// Find every first move of a shortest solution.
    pub best_moves: bool,
    /// Count the shortest solutions.
    pub count_solutions: bool,
    /// Count them, and list them too.
    pub all_solutions: bool,
    /// The most solutions to list. The default is 1,000. A list also ends at 3 MiB.
    pub max_solutions: Option<u32>,
    /// Search afresh with this algorithm and no tables. The default is the fastest method that applies.
    pub algorithm: Option<Algorithm>,
    /// When verifying: how the moves are written.
    pub notation: Notation,
    /// When verifying: only replay the moves, and measure no distance.
    pub replay_only: bool,
}

impl Options {
    pub(crate) const DEFAULT_MAX_SOLUTIONS: u32 = 1000;

    /// The most memory that one board's list of solutions takes. It keeps a response under 4 MiB.
    pub(crate) const LIST_BYTES: usize = 3 << 20;

    /// What a solution takes in a list, beside its letters.
    pub(crate) const LISTED_BYTES: usize = 32;

    /// Whether the shortest solutions are to be counted, as they are when they are listed.
    #[inline]
    pub fn counts_solutions(&self) -> bool {
        self.count_solutions || self.all_solutions
    }

    /// The most solutions to list, or the default.
    pub(crate) fn max_solutions(&self) -> usize {
        self.max_solutions.unwrap_or(Options::DEFAULT_MAX_SOLUTIONS) as usize
    }

    /// Refuses a search that does not know the rules of this frame.
    #[inline]
    pub(super) fn check(&self, frame: &Frame) -> Result<(), Invalid> {
        match (self.algorithm, frame.layout().metric()) {
            (Some(Algorithm::Bisection), Metric::Multi) => {
                Err(Invalid::Unsupported("the bisection algorithm", "the multi-tile metric"))
            }
            (Some(Algorithm::Bisection), _) if frame.has_colours() => {
                Err(Invalid::Unsupported("the bisection algorithm", Invalid::COLOURS))
            }
            _ => Ok(()),
        }
    }

    /// The time limit, or the default for these options.
    pub(crate) fn time_limit(&self) -> Duration {
        // Over a century, and still far from overflowing when it is scaled or added to a time.
        const ENDLESS: Duration = Duration::from_secs(u32::MAX as u64);
        let default = Duration::from_secs(if self.accept_suboptimal { 1 } else { 10 });
        self.time_limit.unwrap_or(default).min(ENDLESS)
    }
}
