//! What comes back for one board.

use std::{num::NonZeroU64, ops::AddAssign, time::Duration};

use crate::{
    puzzle::{BoardError, Goal, Metric, MoveSet, Shape},
    search::OutOfMemory,
};

/// What became of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// Its solution is proven shortest.
    Optimal,
    /// It has a solution, and a shorter one may exist. Only with `accept_suboptimal`.
    Feasible,
    /// No moves reach the goal.
    Unsolvable,
    /// It is not a board: see [`Answer::invalid`].
    Invalid,
    /// Time or memory ran out: see [`Answer::limit`] and [`Answer::lower_bound`].
    LimitReached,
    /// The search panicked. Other boards are not affected.
    InternalError,
}

impl Outcome {
    /// Every outcome, in the order of their numbers.
    pub const ALL: [Outcome; 6] = {
        use Outcome::*;
        [Optimal, Feasible, Unsolvable, Invalid, LimitReached, InternalError]
    };

    /// Its name in the command line's output, such as `limit_reached`.
    pub const fn name(self) -> &'static str {
        ["optimal", "feasible", "unsolvable", "invalid", "limit_reached", "internal_error"]
            [self as usize]
    }
}

/// What ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Limit {
    #[error("the time limit was reached")]
    Time,
    #[error("the memory limit was reached")]
    Memory,
}

impl From<OutOfMemory> for Limit {
    fn from(_: OutOfMemory) -> Limit {
        Limit::Memory
    }
}

/// What may be asked about a board beside its solution. Each needs a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// Every first move of a shortest solution.
    BestMoves,
    /// The number of shortest solutions.
    Count,
    /// The list of them.
    List,
}

impl Extra {
    /// A sentence on why it is missing: a limit, in the caller's words, or else the lack of a proof.
    pub fn explain(self, limit: Option<&str>) -> String {
        match (self, limit) {
            (Extra::BestMoves, Some(limit)) => format!("{limit} before every best move was found"),
            (Extra::Count, Some(limit)) => format!("{limit} before every solution was counted"),
            (Extra::List, Some(limit)) => format!("{limit} before the solutions were listed"),
            (Extra::BestMoves, None) => "best moves are not known without a proof".into(),
            (_, None) => "solutions cannot be counted without a proof".into(),
        }
    }
}

/// Why a record is not a board with a goal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Invalid {
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error("in the goal, {0}")]
    Goal(BoardError),
    #[error("the board is {board} but its goal is {goal}")]
    GoalShape { board: Shape, goal: Shape },
    #[error("{0} cannot be used with {1}")]
    Unsupported(&'static str, &'static str),
    /// The caller's own reason, for a record whose place it holds.
    #[error("{0}")]
    Rejected(String),
}

impl Invalid {
    pub(super) const COLOURS: &str = "a goal that repeats tiles or leaves cells free";

    /// Refuses a goal that is not solved in this metric.
    #[inline]
    pub(crate) fn check_rules(goal: &Goal, metric: Metric) -> Result<(), Invalid> {
        match metric == Metric::Multi && !goal.is_standard() {
            true => Err(Invalid::Unsupported("the multi-tile metric", Invalid::COLOURS)),
            false => Ok(()),
        }
    }
}

/// What a board's searches cost. A look-up costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// The boards that they generated.
    pub nodes: u64,
    /// The time that they took.
    pub search_time: Duration,
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Stats) {
        (self.nodes, self.search_time) =
            (self.nodes + other.nodes, self.search_time + other.search_time);
    }
}

/// What every answer has. No solution is longer than a `u16` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    pub outcome: Outcome,
    pub steps: u16,
    pub lower_bound: u16,
    pub has_moves: bool,
    pub best_moves: Option<MoveSet>,
}

impl Summary {
    pub const fn of(outcome: Outcome) -> Summary {
        Summary { outcome, steps: 0, lower_bound: 0, has_moves: false, best_moves: None }
    }

    #[inline]
    pub fn steps(&self) -> Option<u32> {
        matches!(self.outcome, Outcome::Optimal | Outcome::Feasible).then_some(self.steps.into())
    }
}

/// What only a searched or an invalid board has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Details {
    pub stats: Stats,
    pub limit: Option<Limit>,
    pub suggested_time_limit: Option<Duration>,
    pub invalid: Option<Invalid>,
    pub missing: Option<Extra>,
    pub all_moves: Option<Vec<String>>,
}

/// One board's result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub(super) summary: Summary,
    pub(super) moves: String,
    pub(super) solutions: Option<NonZeroU64>,
    pub(super) details: Details,
}

impl Answer {
    pub(super) fn of(outcome: Outcome) -> Answer {
        Answer {
            summary: Summary::of(outcome),
            moves: String::new(),
            solutions: None,
            details: Details::default(),
        }
    }

    /// What became of the board.
    pub fn outcome(&self) -> Outcome {
        self.summary.outcome
    }

    /// The length of the solution, if one was found. It is the shortest if the outcome is optimal.
    pub fn steps(&self) -> Option<u32> {
        self.summary.steps()
    }

    /// No solution is shorter than this.
    pub fn lower_bound(&self) -> u32 {
        self.summary.lower_bound.into()
    }

    /// The solution, if one was asked for and found: where the blank goes, in the letters `UDLR`. It has
    /// a letter for each tile that slides, so a multi-tile step is a run of one letter.
    pub fn moves(&self) -> Option<&str> {
        self.summary.has_moves.then_some(&self.moves)
    }

    /// The same, as a string of its own.
    pub fn into_moves(self) -> Option<String> {
        self.summary.has_moves.then_some(self.moves)
    }

    /// Every first move of a shortest solution, if they were asked for and found.
    pub fn best_moves(&self) -> Option<MoveSet> {
        self.summary.best_moves
    }

    /// How many solutions are shortest, if that was asked for and they were all counted. A board at its
    /// goal has one, of no moves.
    pub fn solutions(&self) -> Option<u64> {
        self.solutions.map(NonZeroU64::get)
    }

    /// The first of the shortest solutions in the order `UDLR`, if they were asked for and found.
    pub fn all_moves(&self) -> Option<&[String]> {
        self.details.all_moves.as_deref()
    }

    /// The first thing that was asked about a solved board and not found, for lack of a proof or
    /// because of a [limit](Answer::limit).
    pub fn missing(&self) -> Option<Extra> {
        self.details.missing
    }

    /// What ran out, if that left the board with no solution or with something [missing](Answer::missing).
    pub fn limit(&self) -> Option<Limit> {
        self.details.limit
    }

    /// Roughly the time limit that would prove the board, if time ran out first and the search had an
    /// estimate. It is a round number, with a margin.
    pub fn suggested_time_limit(&self) -> Option<Duration> {
        self.details.suggested_time_limit
    }

    /// Why the board is invalid, if it is.
    pub fn invalid(&self) -> Option<&Invalid> {
        self.details.invalid.as_ref()
    }

    /// What the board's searches cost.
    pub fn stats(&self) -> Stats {
        self.details.stats
    }
}

impl From<Invalid> for Answer {
    #[cold]
    fn from(invalid: Invalid) -> Answer {
        let details = Details { invalid: Some(invalid), ..Details::default() };
        Answer { details, ..Answer::of(Outcome::Invalid) }
    }
}
