//! Many boards, packed a byte a tile.

use std::{
    borrow::{Borrow, Cow},
    iter,
    ops::Range,
};

use super::{Error, Invalid, Options};
use crate::puzzle::{Board, Frame, Goal, Metric, Shape, Tile, TileNumber};

/// A board to solve: a [`Board`], for the standard goal, or a pair of a board and its goal,
/// which is a [`Goal`] or another board.
pub trait Puzzle {
    /// The board, and its goal unless that is the standard one.
    fn parts(&self) -> (&Board, Option<&Goal>);
}

impl Puzzle for Board {
    fn parts(&self) -> (&Board, Option<&Goal>) {
        (self, None)
    }
}

impl<P: Puzzle> Puzzle for &P {
    fn parts(&self) -> (&Board, Option<&Goal>) {
        (**self).parts()
    }
}

impl<B: Borrow<Board>, G: AsRef<Goal>> Puzzle for (B, G) {
    fn parts(&self) -> (&Board, Option<&Goal>) {
        (self.0.borrow(), Some(self.1.as_ref()))
    }
}

/// Many boards with their goals, packed a byte a tile. Collect them from an iterator of
/// [`Puzzle`]s, or borrow tiles that are packed already. Each board is checked when it is solved.
#[derive(Clone, Debug, Default)]
pub struct Boards<'a> {
    tiles: Cow<'a, [Tile]>,
    goals: Cow<'a, [Tile]>,
    segments: Vec<Segment>,
    invalid: Vec<Invalid>,
}

/// Consecutive boards of one shape, or one invalid record.
#[derive(Clone, Copy, Debug)]
struct Segment {
    /// The index after its last board.
    end: usize,
    shape: Option<Shape>,
    /// Where its tiles start or, with no shape, which of the invalid records it is.
    start: usize,
    goal: Goals,
}

#[derive(Clone, Copy, Debug)]
enum Goals {
    Standard,
    /// One goal for all, which starts here.
    Shared(usize),
    /// A goal for each, the first of which starts here.
    Each(usize),
}

/// Consecutive boards with one goal, which is empty if it is the standard one.
pub(super) struct Run<'a> {
    pub shape: Shape,
    pub tiles: &'a [Tile],
    pub goal: &'a [Tile],
}

impl Run<'_> {
    #[inline(always)]
    pub fn frame(&self, metric: Metric) -> Result<Cow<'static, Frame>, Invalid> {
        if self.goal.is_empty() {
            return Ok(Cow::Borrowed(Frame::standard_in(self.shape, metric)));
        }
        let goal = Goal::new(self.shape, self.goal).map_err(Invalid::Goal)?;
        Invalid::check_rules(&goal, metric)?;
        Ok(Cow::Owned(Frame::new(&goal).in_metric(metric)))
    }

    pub fn len(&self) -> usize {
        self.tiles.len() / self.shape.cells()
    }
}

impl<'a> Boards<'a> {
    /// Boards of one shape, end to end and each row by row, for the standard goal.
    pub fn packed(shape: Shape, tiles: impl Into<Cow<'a, [Tile]>>) -> Result<Boards<'a>, Error> {
        Boards::packed_with_goals(shape, tiles, &[][..])
    }

    /// The same with `goals`, packed alike: one goal for all of the boards, or one for each.
    pub fn packed_with_goals(
        shape: Shape,
        tiles: impl Into<Cow<'a, [Tile]>>,
        goals: impl Into<Cow<'a, [Tile]>>,
    ) -> Result<Boards<'a>, Error> {
        let (tiles, goals) = (tiles.into(), goals.into());
        let (bytes, cells) = (tiles.len(), shape.cells());
        let goal = match goals.len() {
            _ if !bytes.is_multiple_of(cells) => return Err(Error::PartialBoard { bytes, shape }),
            0 => Goals::Standard,
            goals if goals == cells => Goals::Shared(0),
            goals if goals == bytes => Goals::Each(0),
            goals => return Err(Error::GoalCount { bytes, goals }),
        };
        let segments = vec![Segment { end: bytes / cells, shape: Some(shape), start: 0, goal }];
        Ok(Boards { tiles, goals, segments, invalid: Vec::new() })
    }

    /// How many boards there are, the invalid ones included.
    pub fn len(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.end)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a board.
    pub fn push(&mut self, puzzle: impl Puzzle) {
        match puzzle.parts() {
            (board, None) => self.push_run(board.shape(), board.tiles(), &[]),
            (board, Some(goal)) if goal.shape() == board.shape() => {
                self.push_run(board.shape(), board.tiles(), goal.tiles());
            }
            (board, Some(goal)) => {
                self.push_invalid(Invalid::GoalShape { board: board.shape(), goal: goal.shape() });
            }
        }
    }

    /// Adds tiles that have not been checked. An empty `goal` is the standard one.
    #[inline]
    pub fn push_tiles<T: TileNumber>(&mut self, shape: Shape, tiles: &[T], goal: &[T]) {
        let all_bits = tiles.iter().chain(goal).fold(0, |bits, tile| bits | tile.number() as u64);
        if all_bits <= Tile::MAX.into()
            && tiles.len() == shape.cells()
            && [0, tiles.len()].contains(&goal.len())
        {
            return self.push_run(shape, tiles, goal);
        }
        let in_goal = Goal::new(shape, goal).err().filter(|_| !goal.is_empty()).map(Invalid::Goal);
        let cause = in_goal.or_else(|| Board::new(shape, tiles).err().map(Invalid::Board));
        self.push_invalid(cause.expect("tiles that cannot be packed are not a board"));
    }

    /// Holds the place of a record that is not a board. Its answer has this cause.
    pub fn push_invalid(&mut self, cause: Invalid) {
        let (end, start) = (self.len() + 1, self.invalid.len());
        self.segments.push(Segment { end, shape: None, start, goal: Goals::Standard });
        self.invalid.push(cause);
    }

    #[inline]
    fn push_run<T: TileNumber>(&mut self, shape: Shape, tiles: &[T], goal: &[T]) {
        let byte = |tile: &T| tile.number() as Tile;
        let count = if tiles.len() == shape.cells() { 1 } else { tiles.len() / shape.cells() };
        let (end, start) = (self.len() + count, self.tiles.len());
        self.tiles.to_mut().extend(tiles.iter().map(byte));
        let continues = |last: &&mut Segment| match last.goal {
            _ if last.shape != Some(shape) => false,
            Goals::Standard => goal.is_empty(),
            Goals::Shared(at) => self.goals[at..].iter().copied().eq(goal.iter().map(byte)),
            Goals::Each(_) => false,
        };
        if let Some(last) = self.segments.last_mut().filter(continues) {
            last.end = end;
            return;
        }
        let kind = if goal.is_empty() { Goals::Standard } else { Goals::Shared(self.goals.len()) };
        self.segments.push(Segment { end, shape: Some(shape), start, goal: kind });
        self.goals.to_mut().extend(goal.iter().map(byte));
    }

    /// The memory that the boards hold, near enough.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        // A cause may own a sentence.
        const INVALID_BYTES: usize = 128;
        self.tiles.len()
            + self.goals.len()
            + size_of_val(&self.segments[..])
            + self.invalid.len() * INVALID_BYTES
    }

    /// The boards with these indexes, as runs and invalid records.
    #[inline]
    pub(super) fn runs(
        &self,
        mut items: Range<usize>,
    ) -> impl Iterator<Item = Result<Run<'_>, &Invalid>> {
        let mut at = self.segments.partition_point(|segment| segment.end <= items.start);
        iter::from_fn(move || {
            let Segment { end, shape, start, goal } =
                *self.segments.get(at).filter(|_| !items.is_empty())?;
            let skipped =
                items.start - at.checked_sub(1).map_or(0, |before| self.segments[before].end);
            let count =
                if let Goals::Each(_) = goal { 1 } else { end.min(items.end) - items.start };
            items.start += count;
            at += usize::from(items.start == end);
            let Some(shape) = shape else { return Some(Err(&self.invalid[start])) };
            let cells = shape.cells();
            let goal = match goal {
                Goals::Standard => &[],
                Goals::Shared(at) => &self.goals[at..][..cells],
                Goals::Each(at) => &self.goals[at + skipped * cells..][..cells],
            };
            Some(Ok(Run {
                shape,
                tiles: &self.tiles[start + skipped * cells..][..count * cells],
                goal,
            }))
        })
    }

    /// The shapes of the boards with these indexes, each with how many in a row have it.
    pub(super) fn shapes(
        &self,
        mut items: Range<usize>,
    ) -> impl Iterator<Item = (Option<Shape>, usize)> {
        let first = self.segments.partition_point(|segment| segment.end <= items.start);
        self.segments[first..].chunk_by(|a, b| a.shape == b.shape).map_while(move |same| {
            let count = same[same.len() - 1].end.min(items.end) - items.start;
            items.start += count;
            (count > 0).then_some((same[0].shape, count))
        })
    }

    /// One board's tiles, and the frame of its goal.
    pub(super) fn get(
        &self,
        index: usize,
        metric: Metric,
    ) -> Result<(&[Tile], Cow<'static, Frame>), Invalid> {
        let run = self.runs(index..index + 1).next().expect("the index is in range");
        run.map_err(Invalid::clone).and_then(|run| Ok((run.tiles, run.frame(metric)?)))
    }

    /// A copy of some boards, which can go to the workers.
    pub(super) fn copy(&self, items: Range<usize>) -> Boards<'static> {
        let mut copy = Boards::default();
        for run in self.runs(items) {
            match run {
                Ok(Run { shape, tiles, goal }) => copy.push_run(shape, tiles, goal),
                Err(cause) => copy.push_invalid(cause.clone()),
            }
        }
        copy
    }
}

impl<P: Puzzle> FromIterator<P> for Boards<'_> {
    fn from_iter<I: IntoIterator<Item = P>>(puzzles: I) -> Self {
        let mut boards = Boards::default();
        puzzles.into_iter().for_each(|puzzle| boards.push(puzzle));
        boards
    }
}

/// Boards with their options, which may change from one board to the next.
#[derive(Default)]
pub struct Batch {
    pub boards: Boards<'static>,
    /// Each set of options, after the index of the first board that it applies to.
    options: Vec<(usize, Options)>,
}

impl Batch {
    pub fn new(boards: Boards<'static>, options: Options) -> Batch {
        Batch { boards, options: vec![(0, options)] }
    }

    /// Sets the options of the boards that are added from now on.
    #[inline]
    pub fn set_options(&mut self, options: Options) {
        if self.options.last().is_none_or(|(_, last)| *last != options) {
            self.options.push((self.boards.len(), options));
        }
    }

    /// The boards with these indexes, as runs and invalid records, each with its options.
    #[inline]
    pub(super) fn runs(
        &self,
        mut items: Range<usize>,
    ) -> impl Iterator<Item = (Result<Run<'_>, &Invalid>, &Options)> {
        let with_same_options = move || {
            let (options, end) = (!items.is_empty()).then(|| self.options(items.start))?;
            let end = end.min(items.end);
            let runs = self.boards.runs(std::mem::replace(&mut items.start, end)..end);
            Some(runs.map(move |run| (run, options)))
        };
        iter::from_fn(with_same_options).flatten()
    }

    /// A board's options, and the index of the next board that may have others.
    pub fn options(&self, index: usize) -> (&Options, usize) {
        let next = self.options.partition_point(|&(first, _)| first <= index);
        (&self.options[next - 1].1, self.options.get(next).map_or(usize::MAX, |&(first, _)| first))
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.boards.bytes() + size_of_val(&self.options[..])
    }
}
