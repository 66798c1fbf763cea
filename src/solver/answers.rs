//! What comes back for many boards.

use std::num::NonZeroU64;

use super::{
    Answer, Options, Outcome, Stats,
    answer::{Details, Summary},
    job::Results,
};
use crate::{
    puzzle::{Frame, MoveSet, Tile},
    tables::{Distance, ExactTable, Wanted},
};

/// The results of many boards, in their order. Read them a board at a time or, faster, a column at a time.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    summaries: Vec<Summary>,
    /// The solutions, end to end.
    letters: String,
    /// Where each board's solution ends. It stops at the last board that has one.
    letter_ends: Vec<usize>,
    /// Each board's number of shortest solutions. It stops at the last board that has one.
    counts: Vec<Option<NonZeroU64>>,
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
            solutions: self.count(index),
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

    /// Each board's [`Answer::solutions`].
    pub fn solutions(&self) -> impl ExactSizeIterator<Item = Option<u64>> {
        (0..self.len()).map(|index| self.count(index).map(NonZeroU64::get))
    }

    /// Each board's [`Answer::all_moves`].
    pub fn all_moves(&self) -> impl ExactSizeIterator<Item = Option<&[String]>> {
        (0..self.len()).map(|index| self.details(index)?.all_moves.as_deref())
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
        if !later.counts.is_empty() {
            self.counts.resize(boards, None);
            self.counts.append(&mut later.counts);
        }
        self.letters += &later.letters;
        self.summaries.append(&mut later.summaries);
        self.details.extend(later.details.into_iter().map(|(at, details)| (boards + at, details)));
    }

    #[inline]
    fn solution(&self, index: usize) -> Option<&str> {
        let start =
            |index: usize| index.checked_sub(1).map_or(0, |before| self.letter_ends[before]);
        self.summaries[index]
            .has_moves
            .then(|| &self.letters[start(index)..self.letter_ends[index]])
    }

    #[inline]
    fn count(&self, index: usize) -> Option<NonZeroU64> {
        *self.counts.get(index)?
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
        let summary = |Distance { steps, best_moves, .. }| {
            let steps = steps as u16;
            Summary { outcome: Outcome::Optimal, steps, lower_bound: steps, has_moves, best_moves }
        };
        if has_moves {
            self.letter_ends.resize(first, end);
        }
        let letters = has_moves.then_some(&mut self.letters);
        let wanted = Wanted { best_moves: options.best_moves, count: options.count_solutions };
        if wanted.count {
            self.counts.resize(first, None);
        }
        table.lookup_many(frame, boards, wanted, letters, |found| {
            if has_moves {
                end = found.map_or(end, |found| found.letters_end);
                self.letter_ends.push(end);
            }
            if wanted.count {
                self.counts.push(found.and_then(|found| NonZeroU64::new(found.solutions?)));
            }
            self.summaries.push(found.map_or(Summary::of(Outcome::Unsolvable), summary));
        })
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
    fn push(&mut self, Answer { summary, moves, solutions, details }: Answer) {
        if solutions.is_some() {
            self.counts.resize(self.len(), None);
            self.counts.push(solutions);
        }
        if summary.has_moves {
            self.letter_ends.resize(self.len(), self.letters.len());
            self.letters += &moves;
            self.letter_ends.push(self.letters.len());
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
