//! Goals as users name them, before the board's shape is known.

use std::str::FromStr;

use super::{ReadError, excerpt, row::Row};
use crate::puzzle::{Board, Goal, Shape};

/// A goal: one of the common ones, which suit any shape, or one that is written out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum GoalSpec {
    /// 1, 2, … and the blank last.
    #[default]
    Standard,
    /// The blank, then 1, 2, ….
    BlankFirst,
    /// A clockwise spiral that ends with the blank.
    Snail,
    /// Written like any board, except that it may repeat tiles or leave cells free.
    Board(GoalTiles),
}

/// A written goal. Unless it shows its rows, it takes the shape of the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GoalTiles {
    goal: Goal,
    /// What it is instead if its tiles count from 0, so that its one `*` is the blank.
    from_zero: Option<Board>,
    shows_rows: bool,
}

impl GoalSpec {
    /// The goal for boards of `shape`.
    pub fn resolve(&self, shape: Shape) -> Result<Goal, ReadError> {
        match self {
            GoalSpec::Standard => Ok(Board::standard(shape).into()),
            GoalSpec::BlankFirst => Ok(Board::blank_first(shape).into()),
            GoalSpec::Snail => Ok(Board::snail(shape).into()),
            GoalSpec::Board(GoalTiles { goal, .. }) if goal.shape() == shape => Ok(goal.clone()),
            GoalSpec::Board(GoalTiles { goal, shows_rows: false, .. }) => {
                Goal::new(shape, goal.tiles()).map_err(|_| ReadError::GoalShape(shape))
            }
            GoalSpec::Board(_) => Err(ReadError::GoalShape(shape)),
        }
    }

    /// What the goal is for a board whose tiles were written from 0, if that differs.
    pub fn for_tiles_from_zero(&self) -> Option<GoalSpec> {
        let GoalSpec::Board(GoalTiles { from_zero, shows_rows, .. }) = self else { return None };
        Some(GoalSpec::written(from_zero.clone()?.into(), None, *shows_rows))
    }

    /// The shape of the boards, if the goal lets their tiles repeat. `width` serves if it shows no rows.
    pub fn repeating_shape(&self, width: Option<usize>) -> Option<Shape> {
        let GoalSpec::Board(GoalTiles { goal, shows_rows, .. }) = self else { return None };
        let own = goal.shape();
        let shape = width
            .filter(|_| !shows_rows)
            .map_or(Ok(own), |width| Shape::holding(own.cells(), width));
        shape.ok().filter(|_| goal.repeats_tiles())
    }

    /// The goal that some text spells, given what that text is as a board, if it is one.
    pub(super) fn written(goal: Goal, board: Option<Board>, shows_rows: bool) -> GoalSpec {
        let from_zero = board.filter(|_| goal.has_free_cells());
        GoalSpec::Board(GoalTiles { goal, from_zero, shows_rows })
    }

    /// Reads `standard`, `blank-first`, `snail` or a board, in which `blank` also marks the blank.
    pub fn parse(text: &str, blank: Option<&str>) -> Result<GoalSpec, ReadError> {
        if text.contains(|c: char| c.is_ascii_digit() || c == '*') {
            let row = Row::parse_goal(text, blank);
            let goal = row.in_any_shape(Row::goal).map_err(ReadError::in_goal)?;
            let board = goal.has_free_cells().then(|| row.arrangement().ok()).flatten();
            return Ok(GoalSpec::written(goal, board, matches!(row.width(), Ok(Some(_)))));
        }
        match text.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
            "standard" => Ok(GoalSpec::Standard),
            "blank-first" => Ok(GoalSpec::BlankFirst),
            "snail" => Ok(GoalSpec::Snail),
            _ => Err(ReadError::NotAGoal(excerpt(text))),
        }
    }
}

impl From<Board> for GoalSpec {
    fn from(board: Board) -> GoalSpec {
        GoalSpec::written(board.into(), None, true)
    }
}

/// Reads `standard`, `blank-first`, `snail` or a board.
impl FromStr for GoalSpec {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<GoalSpec, ReadError> {
        GoalSpec::parse(text, None)
    }
}
