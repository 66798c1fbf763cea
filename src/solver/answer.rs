//! What comes back for one board, and for many.

use std::{ops::AddAssign, time::Duration};

use super::{Options, job::Results};
use crate::{
    puzzle::{BoardError, Frame, MoveSet, Shape, Tile},
    search::OutOfMemory,
    tables::{Distance, ExactTable},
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
    /// The caller's own reason, for a record whose place it holds.
    #[error("{0}")]
    Rejected(String),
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
    fn steps(&self) -> Option<u32> {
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
}

/// One board's result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub(super) summary: Summary,
    pub(super) moves: String,
    pub(super) details: Details,
}

impl Answer {
    pub(super) fn of(outcome: Outcome) -> Answer {
        Answer { summary: Summary::of(outcome), moves: String::new(), details: Details::default() }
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

    /// The solution, if one was asked for and found: where the blank goes, in the letters `UDLR`.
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

    /// What ran out, if that left the board with no solution or without its best moves.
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

/// The results of many boards, in their order. Read them a board at a time or, faster, a column at a time.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    summaries: Vec<Summary>,
    /// The solutions, end to end.
    letters: String,
    /// Where each board's solution ends. It stops at the last board that has one.
    letter_ends: Vec<usize>,
    /// Only for the boards that have any, by index.
    details: Vec<(usize, Details)>,
}

impl Answers {
    /// How many boards there are.
    pub fn len(&self) -> usize {
        self.summaries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.summaries.is_empty()
    }

    /// One board's result.
    pub fn get(&self, index: usize) -> Option<Answer> {
        Some(Answer {
            summary: *self.summaries.get(index)?,
            moves: self.solution(index).unwrap_or_default().to_owned(),
            details: self.details(index).cloned().unwrap_or_default(),
        })
    }

    /// Each board's result.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Answer> {
        (0..self.len()).map(|index| self.get(index).expect("the index is in range"))
    }

    /// Each board's [`Answer::outcome`].
    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = Outcome> {
        self.summaries.iter().map(|summary| summary.outcome)
    }

    /// Each board's [`Answer::steps`].
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Option<u32>> {
        self.summaries.iter().map(Summary::steps)
    }

    /// Each board's [`Answer::lower_bound`].
    pub fn lower_bounds(&self) -> impl ExactSizeIterator<Item = u32> {
        self.summaries.iter().map(|summary| summary.lower_bound.into())
    }

    /// Each board's [`Answer::moves`].
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        (0..self.len()).map(|index| self.solution(index))
    }

    /// Each board's [`Answer::best_moves`].
    pub fn best_moves(&self) -> impl ExactSizeIterator<Item = Option<MoveSet>> {
        self.summaries.iter().map(|summary| summary.best_moves)
    }

    /// Each board's [`Answer::stats`].
    pub fn stats(&self) -> impl ExactSizeIterator<Item = Stats> {
        (0..self.len()).map(|index| self.details(index).map_or_else(Stats::default, |d| d.stats))
    }

    /// The index and the result of each board that is not answered in full, or that is invalid.
    pub fn exceptions(&self) -> impl Iterator<Item = (usize, Answer)> {
        let is_exception = |(index, details): &&(usize, Details)| {
            details.limit.is_some() || self.summaries[*index].outcome != Outcome::Optimal
        };
        self.details
            .iter()
            .filter(is_exception)
            .filter_map(|&(index, _)| Some((index, self.get(index)?)))
    }

    /// Adds the results of later boards.
    pub fn append(&mut self, mut later: Answers) {
        let (boards, letters) = (self.len(), self.letters.len());
        if !later.letter_ends.is_empty() {
            self.letter_ends.resize(boards, letters);
            self.letter_ends.extend(later.letter_ends.iter().map(|end| letters + end));
        }
        self.letters += &later.letters;
        self.summaries.append(&mut later.summaries);
        self.details.extend(later.details.into_iter().map(|(at, details)| (boards + at, details)));
    }

    #[inline]
    fn solution(&self, index: usize) -> Option<&str> {
        let Summary { has_moves, steps, .. } = self.summaries[index];
        has_moves.then(|| {
            &self.letters[self.letter_ends[index] - usize::from(steps)..self.letter_ends[index]]
        })
    }

    fn details(&self, index: usize) -> Option<&Details> {
        let found = self.details.binary_search_by_key(&index, |&(at, _)| at);
        found.ok().map(|found| &self.details[found].1)
    }

    /// Adds the answers that a table has for packed boards, up to the first invalid one. Returns how many.
    #[inline]
    pub(super) fn look_up(
        &mut self,
        table: &ExactTable,
        frame: &Frame,
        boards: &[Tile],
        options: &Options,
    ) -> usize {
        let (first, mut end, has_moves) = (self.len(), self.letters.len(), options.moves);
        let summary = |Distance { steps, best_moves }| {
            let steps = steps as u16;
            Summary { outcome: Outcome::Optimal, steps, lower_bound: steps, has_moves, best_moves }
        };
        let letters = has_moves.then_some(&mut self.letters);
        let count = table.lookup_many(frame, boards, options.best_moves, letters, |found| {
            self.summaries.push(found.map_or(Summary::of(Outcome::Unsolvable), summary));
        });
        if has_moves {
            self.letter_ends.resize(first, 0);
            self.letter_ends.extend(self.summaries[first..].iter().map(|summary| {
                end += usize::from(summary.steps);
                end
            }));
        }
        count
    }
}

impl Results for Answers {
    type Item = Answer;

    fn with_capacity(boards: usize) -> Answers {
        Answers { summaries: Vec::with_capacity(boards), ..Answers::default() }
    }

    fn len(&self) -> usize {
        self.summaries.len()
    }

    #[inline]
    fn push(&mut self, Answer { summary, moves, details }: Answer) {
        if summary.has_moves {
            self.letters += &moves;
            self.letter_ends.resize(self.len() + 1, self.letters.len());
        }
        if summary.outcome != Outcome::Unsolvable {
            self.details.push((self.len(), details));
        }
        self.summaries.push(summary);
    }

    fn failure() -> Answer {
        Answer::of(Outcome::InternalError)
    }
}
