//! Why some numbers are not a board.

use super::Tile;

/// Why some numbers are not a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum BoardError {
    #[error("the board has no tiles")]
    Empty,
    #[error("width and height must be 2 to 16, not {width}x{height}")]
    Size { width: usize, height: usize },
    #[error("a size is written as width x height, such as 4x4")]
    SizeText,
    #[error("{count} tiles do not make a square, so the width is needed")]
    NotSquare { count: usize },
    #[error("{count} tiles do not fill rows of {width}")]
    Ragged { count: usize, width: usize },
    #[error("there are {count} tiles where {cells} are needed")]
    Count { count: usize, cells: usize },
    #[error("tile {tile} is out of range: this board has tiles 0 to {last}")]
    Range { tile: u32, last: Tile },
    #[error("{0} is not a tile: tiles count from 1, and the blank is 0")]
    NotATile(i64),
    #[error("tile {twice} appears twice and {missing} is missing")]
    Repeat { twice: Tile, missing: Tile },
    #[error("there are {count} blanks where one is needed")]
    Blanks { count: usize },
    #[error("tile {tile} appears {} on the board and {} in the goal", times(*board), times(*goal))]
    Unlike { tile: Tile, board: usize, goal: usize },
}

fn times(count: usize) -> String {
    match count {
        0 => "nowhere".to_owned(),
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}
