//! Why a record cannot be used.

use crate::puzzle::{BoardError, Shape};

/// Why a record cannot be used. Users' text in it is already quoted and cut short.
///
/// A message gives the cause. Where an option would settle it, the caller names that option.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ReadError {
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error("{0} is not a tile")]
    NotATile(String),
    #[error("{0} is not a board")]
    NotABoard(String),
    #[error("a board has 4 to 256 tiles, not {0}")]
    TileCount(usize),
    #[error("there are more than 256 tiles")]
    TooManyTiles,
    #[error("{0} tiles do not make a square")]
    NeedsWidth(usize),
    #[error("{0} gives the sides {1} and {2}, and either may be the width")]
    UnclearSides(String, usize, usize),
    #[error("a row has {found} tiles where the first has {expected}")]
    Ragged { found: usize, expected: usize },
    #[error(
        "the grid has {found} of its {expected} rows: if it is whole, write both of its sides above it"
    )]
    CutShort { found: usize, expected: usize },
    #[error("the digits have no blank: a spreadsheet may have dropped a leading zero")]
    LostZero,
    #[error("{0} has lost digits: a spreadsheet rounds them unless the column is text")]
    Rounded(String),
    #[error("there is no blank, so rows may be missing: if none is, write the blank as 0")]
    NoBlank,
    #[error("the line holds two boards: give each a line")]
    TwoOnALine,
    #[error("{0} alone is not a board, the next board's size or the number of boards")]
    StraySize(String),
    #[error("a bracket or quote opens here and is never closed")]
    Unclosed,
    #[error("not valid JSON: {0}")]
    Json(String),
    #[error("{found} fields under {expected} headings: quote any field that holds the delimiter")]
    ExtraFields { found: usize, expected: usize },
    #[error("there is no field named {0}")]
    NoField(String),
    #[error("no field holds a board")]
    NoBoard,
    #[error("no field holds a board: if {0} lists boards, pass it alone, as `jq` can")]
    Wrapper(String),
    #[error("{0} and {1} hold different boards")]
    TwoBoards(String, String),
    #[error("{0} and {1} hold different goals")]
    TwoGoals(String, String),
    #[error("{0} holds a second board, which may or may not be the goal")]
    UnclearGoal(String),
    #[error("the board on line {0} may or may not be the goal")]
    UnclearHeading(u64),
    #[error("a heading or remark speaks of a goal that is not the usual one")]
    GoalInWords,
    #[error("{0} has a goal inside it")]
    InnerGoal(String),
    #[error("{0} is {1}, which may be the blank's number")]
    UnclearBlank(String, usize),
    #[error("{0} must be a whole number from 2 to 16, not {1}")]
    NotASide(String, String),
    #[error("the board is {0}, which {1} contradicts")]
    WrongSides(Shape, String),
    #[error("there is no moves field")]
    NoMoves,
    #[error("{0} is null, where an empty solution would be \"\" or []")]
    NullMoves(String),
    #[error("{0} and {1} may each be the moves")]
    TwoSolutions(String, String),
    #[error("no goal follows this board")]
    NoGoal,
    #[error("no board follows the last heading that names a goal")]
    EmptyGoal,
    #[error("no board goes with this goal")]
    NoStart,
    #[error("this goal comes too late: a board above it has been answered without it")]
    LateGoal,
    #[error("{0} is not standard, blank-first, snail or a board")]
    NotAGoal(String),
    #[error("{0} tiles fill no board")]
    GoalCount(usize),
    #[error("the goal does not fit a {0} board")]
    GoalShape(Shape),
    #[error("a 16x16 goal with free cells needs at least two, and cannot name tile 255")]
    FreeCellsOn16x16,
    #[error("a goal that repeats tiles or leaves cells free needs boards whose tiles count from 1")]
    FromZeroWithColours,
    #[error("in the goal, {0}")]
    Goal(Box<ReadError>),
}

impl ReadError {
    pub(super) fn in_goal(self) -> ReadError {
        ReadError::Goal(Box::new(self))
    }
}
