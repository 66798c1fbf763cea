//! Reading one board or goal from text.

use std::str::FromStr;

use super::{ReadError, row::Row};
use crate::puzzle::{Board, Goal};

/// Reads `1 3 0/4 2 5/7 8 6`, a grid with a row on each line, or the tiles of a square board.
impl FromStr for Board {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Board, ReadError> {
        Row::parse(text, None).board(None)
    }
}

/// Reads the same forms, in which tiles may repeat. Beside a 0 or another `*`, a `*` is a free cell.
impl FromStr for Goal {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Goal, ReadError> {
        Row::parse_goal(text, None).goal(None)
    }
}
