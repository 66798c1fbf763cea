//! The answers to a batch, as whole columns or a board at a time.

use std::time::Duration;

use super::{
    columns::find_detail,
    records::{Manifest, Packed, Segment},
};
use crate::{
    api::{Detail, Limit, Outcome, SolveBatchResponse, SolveResponse, SolveStats},
    puzzle::{Board, Goal, Shape, Tile},
};

/// The answers to a [`Batch`](super::Batch).
pub struct Answers {
    pub(super) manifest: Manifest,
    pub(super) columns: SolveBatchResponse,
}

impl Answers {
    /// The answers as columns, with a row for each record in the order of the pushes.
    ///
    /// A detail's `index` is its row. The optional columns are empty unless the options asked for
    /// them and a server answered some board. A row of `solutions` that is below 1 has no count.
    pub fn into_columns(self) -> SolveBatchResponse {
        self.columns
    }

    /// An answer for each record, in the order of the pushes.
    pub fn iter(&self) -> impl Iterator<Item = Answer<'_>> {
        let mut segments = self.manifest.order.iter();
        // How many boards of each group are in the segments so far.
        let mut taken = vec![0; self.manifest.groups.len()];
        let (mut group, mut boards) = (None, 0..0);
        (0..self.columns.steps.len()).map(move |row| {
            if boards.is_empty() {
                (group, boards) = match segments.next() {
                    Some(&Segment::Boards { group, count }) => {
                        taken[group] += count;
                        (Some(&self.manifest.groups[group]), taken[group] - count..taken[group])
                    }
                    _ => (None, 0..0),
                };
            }
            Answer { columns: &self.columns, row, board: group.zip(boards.next()) }
        })
    }
}

/// One board's result: a view of [`Answers`], whose methods are the fields of a [`SolveResponse`].
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    columns: &'a SolveBatchResponse,
    row: usize,
    /// Its group and its index there, unless it was not sent.
    board: Option<(&'a Packed, usize)>,
}

impl<'a> Answer<'a> {
    /// What became of the board.
    #[inline]
    pub fn outcome(self) -> Outcome {
        let outcome = self.columns.outcomes.get(self.row);
        outcome.and_then(|&outcome| outcome.try_into().ok()).unwrap_or(Outcome::InternalError)
    }

    /// The solution's length, if there is a solution.
    #[inline]
    pub fn steps(self) -> Option<u32> {
        u32::try_from(self.columns.steps[self.row]).ok()
    }

    /// No solution is shorter than this.
    #[inline]
    pub fn lower_bound(self) -> u32 {
        *self.columns.lower_bounds.get(self.row).unwrap_or(&0)
    }

    /// The solution, if it was asked for: where the blank goes, in the letters `UDLR`.
    #[inline]
    pub fn moves(self) -> &'a str {
        self.columns.moves.get(self.row).map_or("", String::as_str)
    }

    /// Every first move of a shortest solution, if they were asked for.
    #[inline]
    pub fn best_moves(self) -> &'a str {
        self.columns.best_moves.get(self.row).map_or("", String::as_str)
    }

    /// How many solutions are shortest, if that was asked for and they were all counted.
    #[inline]
    pub fn solutions(self) -> Option<u64> {
        u64::try_from(*self.columns.solutions.get(self.row)?).ok().filter(|&count| count > 0)
    }

    /// The first of the shortest solutions in the order `UDLR`, if they were asked for.
    #[inline]
    pub fn all_moves(self) -> &'a [String] {
        self.columns.all_moves.get(self.row).map_or(&[], |list| &list.moves)
    }

    /// What the board cost, if that was asked for.
    pub fn stats(self) -> Option<SolveStats> {
        self.board.and(self.columns.stats.get(self.row).copied())
    }

    /// Why the board has its outcome, where that needs saying.
    #[inline]
    pub fn detail(self) -> &'a str {
        find_detail(&self.columns.details, self.row).map_or("", |detail| &detail.text)
    }

    /// What stopped the proof, or the search for best moves or other solutions, if anything did.
    pub fn limit(self) -> Limit {
        find_detail(&self.columns.details, self.row).map_or(Limit::Unspecified, Detail::limit)
    }

    /// Roughly the time limit that would prove a board that reached its limit, if the server can tell.
    pub fn suggested_time_limit(self) -> Option<Duration> {
        let milliseconds = self.suggested_time_limit_ms();
        (milliseconds > 0).then(|| Duration::from_millis(milliseconds))
    }

    fn suggested_time_limit_ms(self) -> u64 {
        let detail = find_detail(&self.columns.details, self.row);
        detail.map_or(0, |detail| detail.suggested_time_limit_ms)
    }

    /// The board's shape, unless it was invalid.
    #[inline]
    pub fn shape(self) -> Option<Shape> {
        self.board.map(|(group, _)| group.goal.shape())
    }

    /// The board, unless it was invalid.
    pub fn board(self) -> Option<Board> {
        self.whole_goal()?.board(self.unpack(|group| &group.tiles)?.1).ok()
    }

    /// The board's goal, unless it was invalid or leaves cells free.
    pub fn goal(self) -> Option<Board> {
        let goal = self.whole_goal().filter(|goal| !goal.has_free_cells())?;
        goal.board(goal.tiles()).ok()
    }

    fn whole_goal(self) -> Option<Goal> {
        match self.board? {
            (group, _) if group.goals.is_empty() => Some(group.goal.clone()),
            _ => self
                .unpack(|group| &group.goals)
                .and_then(|(shape, tiles)| Goal::new(shape, tiles).ok()),
        }
    }

    fn unpack(self, packed: impl Fn(&Packed) -> &[Tile]) -> Option<(Shape, &'a [Tile])> {
        let (group, index) = self.board?;
        let shape = group.goal.shape();
        Some((shape, packed(group).chunks_exact(shape.cells()).nth(index)?))
    }

    /// The answer as a message of its own.
    pub fn to_response(self, id: u64) -> SolveResponse {
        SolveResponse {
            id,
            outcome: self.outcome().into(),
            steps: Some(self.steps().map_or(-1, |steps| steps as i32)),
            lower_bound: self.lower_bound(),
            moves: self.moves().to_owned(),
            best_moves: self.best_moves().to_owned(),
            detail: self.detail().to_owned(),
            stats: self.stats(),
            limit: self.limit().into(),
            suggested_time_limit_ms: self.suggested_time_limit_ms(),
            solutions: (!self.columns.solutions.is_empty())
                .then(|| self.solutions().map_or(-1, |count| count as i64)),
            all_moves: self.all_moves().to_vec(),
        }
    }
}
