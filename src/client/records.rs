//! A batch's records, packed into a group for each shape, and the order in which they came.

use std::iter;

use bytes::Bytes;

use crate::puzzle::{Board, Goal, Metric, Shape, Tile};

/// The goals of boards that are packed end to end.
#[derive(Clone, Copy)]
pub enum Goals<'a> {
    /// One goal for every board.
    Shared(&'a Goal),
    /// A goal for each board, packed like the boards. The server checks them.
    Each(&'a [Tile]),
}

impl<'a> Goals<'a> {
    /// Whether these are goals for `tiles`, and those are whole boards of this shape.
    #[inline]
    pub(super) fn fit(self, shape: Shape, tiles: &[Tile]) -> bool {
        tiles.len().is_multiple_of(shape.cells())
            && match self {
                Goals::Shared(goal) => goal.shape() == shape,
                Goals::Each(goals) => goals.len() == tiles.len(),
            }
    }

    /// The goal of one board.
    #[inline]
    pub(super) fn of(self, shape: Shape, board: usize) -> &'a [Tile] {
        match self {
            Goals::Shared(goal) => goal.tiles(),
            Goals::Each(goals) => &goals[board * shape.cells()..][..shape.cells()],
        }
    }
}

/// Boards that can go in one request: they have one shape and the same options.
pub(super) struct Group<Options> {
    pub options: Options,
    goal: Goal,
    tiles: Vec<Tile>,
    /// Empty until some board's goal is not `goal`.
    goals: Vec<Tile>,
    /// A solution for each board, if they are to be verified.
    pub moves: Vec<String>,
}

/// A group's boards as they are sent.
pub(super) struct Packed {
    /// Every board's goal, unless `goals` has one for each.
    pub goal: Goal,
    pub tiles: Bytes,
    pub goals: Bytes,
    pub metric: Metric,
}

impl<Options> Group<Options> {
    #[inline]
    fn extend(&mut self, tiles: &[Tile], goals: Goals) {
        let cells = self.goal.shape().cells();
        let is_shared = matches!(goals, Goals::Shared(goal) if goal.tiles() == self.goal.tiles());
        if !is_shared || !self.goals.is_empty() {
            if self.goals.is_empty() {
                self.goals = self.goal.tiles().repeat(self.tiles.len() / cells);
            }
            match goals {
                Goals::Shared(goal) => {
                    (tiles.chunks(cells)).for_each(|_| self.goals.extend_from_slice(goal.tiles()));
                }
                Goals::Each(goals) => self.goals.extend_from_slice(&goals[..tiles.len()]),
            }
        }
        self.tiles.extend_from_slice(tiles);
    }

    pub fn into_parts(self, metric: Metric) -> (Options, Packed, Vec<String>) {
        let packed =
            Packed { goal: self.goal, tiles: self.tiles.into(), goals: self.goals.into(), metric };
        (self.options, packed, self.moves)
    }
}

impl Packed {
    pub fn boards(&self) -> usize {
        self.tiles.len() / self.goal.shape().cells()
    }

    /// A request's `width` and `height` fields.
    pub fn size(&self) -> (u32, u32) {
        (self.goal.shape().width() as u32, self.goal.shape().height() as u32)
    }

    /// A request's `goal` field.
    pub fn shared_goal(&self) -> Vec<u32> {
        let tiles = if self.goals.is_empty() { self.goal.tiles() } else { &[] };
        tiles.iter().map(|&tile| tile.into()).collect()
    }
}

/// Some consecutive records of a batch.
pub(super) enum Segment {
    /// The next boards of a group.
    Boards { group: usize, count: usize },
    /// One record that is not sent, with its outcome or verdict and the reason.
    Invalid { code: i32, cause: String },
}

pub(super) struct Records<Options> {
    pub groups: Vec<Group<Options>>,
    pub order: Vec<Segment>,
    pub count: usize,
}

impl<Options> Default for Records<Options> {
    fn default() -> Self {
        Records { groups: vec![], order: vec![], count: 0 }
    }
}

impl<Options: Copy + PartialEq> Records<Options> {
    /// Adds the `count` boards in `tiles`, whose goals are the first of `goals`. Returns their group.
    #[inline]
    pub fn push(
        &mut self,
        (shape, options): (Shape, Options),
        tiles: &[Tile],
        goals: Goals,
        count: usize,
    ) -> &mut Group<Options> {
        let is_theirs = |group: &Group<_>| group.goal.shape() == shape && group.options == options;
        let index = self.groups.iter().position(is_theirs).unwrap_or_else(|| {
            let goal = match goals {
                Goals::Shared(goal) => goal.clone(),
                Goals::Each(_) => Board::standard(shape).into(),
            };
            self.groups.push(Group { options, goal, tiles: vec![], goals: vec![], moves: vec![] });
            self.groups.len() - 1
        });
        match self.order.last_mut() {
            Some(Segment::Boards { group, count: so_far }) if *group == index => *so_far += count,
            _ => self.order.push(Segment::Boards { group: index, count }),
        }
        self.count += count;
        let group = &mut self.groups[index];
        group.extend(tiles, goals);
        group
    }

    pub fn push_invalid(&mut self, code: i32, cause: String) {
        self.order.push(Segment::Invalid { code, cause });
        self.count += 1;
    }
}

/// What was in a batch that has been sent.
pub(super) struct Manifest {
    pub groups: Vec<Packed>,
    pub order: Vec<Segment>,
    pub counts_solutions: bool,
}

impl Manifest {
    /// The row of the `nth` board that was sent, and that board if it is one. Groups are sent in turn.
    pub fn locate(&self, mut nth: usize) -> Option<(usize, Board)> {
        let mut group = 0;
        while let Some(later) = nth.checked_sub(self.groups.get(group)?.boards()) {
            (group, nth) = (group + 1, later);
        }
        let groups_of_rows = self.order.iter().flat_map(|segment| match *segment {
            Segment::Boards { group, count } => iter::repeat_n(Some(group), count),
            Segment::Invalid { .. } => iter::repeat_n(None, 1),
        });
        let (row, _) =
            groups_of_rows.enumerate().filter(|&(_, its)| its == Some(group)).nth(nth)?;
        let Packed { goal, tiles, .. } = &self.groups[group];
        let tiles = tiles.chunks_exact(goal.shape().cells()).nth(nth)?;
        Some((row, Board::with_repeats(goal.shape(), tiles).ok()?))
    }
}
