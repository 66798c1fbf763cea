//! Moves as text, in the three notations that tools use.

use std::str::FromStr;

use crate::puzzle::{Board, Move, MoveSet};

/// Each direction's word and arrow, in the order of [`Move::ALL`].
pub(super) const NAMES: [(&str, char); 4] =
    [("up", '↑'), ("down", '↓'), ("left", '←'), ("right", '→')];

/// The arrow that points in a move's direction.
pub(super) fn arrow(step: Move) -> char {
    NAMES[step as usize].1
}

/// What a written move names. The move that solves `1 2 3/4 5 6/7 0 8` is `R`, `L` or `8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// The direction in which the blank goes.
    #[default]
    Blank,
    /// The direction in which the tile goes.
    Tile,
    /// The number of the tile that slides.
    Number,
}

impl Notation {
    /// Why a solution of a board with identical tiles is not written in numbers.
    pub const NUMBERS_OF_IDENTICAL_TILES: &str =
        "the number notation cannot be used with identical tiles";

    /// Turns the blank's direction into the written one, or back.
    #[inline]
    pub(super) fn turn(self, step: Move) -> Move {
        match self {
            Notation::Tile => step.reverse(),
            Notation::Blank | Notation::Number => step,
        }
    }
}

/// A name that is not a [`Notation`]'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the notations are blank, tile and number")]
pub struct UnknownNotation;

impl FromStr for Notation {
    type Err = UnknownNotation;

    fn from_str(name: &str) -> Result<Notation, UnknownNotation> {
        match name.to_ascii_lowercase().as_str() {
            "blank" => Ok(Notation::Blank),
            "tile" => Ok(Notation::Tile),
            "number" => Ok(Notation::Number),
            _ => Err(UnknownNotation),
        }
    }
}

/// Appends moves that are legal from `start`: letters side by side, or numbers with spaces between.
pub fn write_moves(
    out: &mut String,
    start: &Board,
    moves: impl IntoIterator<Item = Move>,
    notation: Notation,
) {
    let moves = moves.into_iter();
    if notation == Notation::Number {
        let mut board = start.clone();
        write_numbers(out, moves.map_while(|step| board.slide(step)));
    } else {
        out.extend(moves.map(|step| notation.turn(step).letter()));
    }
}

/// Appends a choice of first moves from `start`. Letters come in the order `UDLR`.
pub fn write_first_moves(out: &mut String, start: &Board, moves: MoveSet, notation: Notation) {
    if notation == Notation::Number {
        write_numbers(out, moves.filter_map(|step| tile_towards(start, step)));
    } else {
        let written: MoveSet = moves.map(|step| notation.turn(step)).collect();
        out.extend(written.map(Move::letter));
    }
}

/// Rewrites the tile numbers that [`write_moves`] or [`write_first_moves`] wrote, for a board whose
/// tiles [counted from 0](super::counts_from_zero).
pub fn moves_from_zero(numbers: &str) -> String {
    let mut out = String::new();
    write_numbers(
        &mut out,
        numbers.split(' ').filter_map(|tile| tile.parse::<u8>().ok()?.checked_sub(1)),
    );
    out
}

fn write_numbers(out: &mut String, tiles: impl Iterator<Item = u8>) {
    for (index, tile) in tiles.enumerate() {
        if index > 0 {
            out.push(' ');
        }
        out.push_str(itoa::Buffer::new().format(tile));
    }
}

/// The tile that `step` would slide.
fn tile_towards(board: &Board, step: Move) -> Option<u8> {
    let cell = board.shape().neighbour(board.blank(), step)?;
    Some(board.tiles()[cell as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_moves_are_named_in_each_notation() {
        let start = Board::square(&[1, 2, 3, 4, 5, 6, 7, 0, 8]).unwrap();
        let moves = MoveSet::from_iter(Move::ALL).without(Move::Down);
        for (name, expected) in [("blank", "ULR"), ("tile", "DLR"), ("number", "5 7 8")] {
            let mut text = String::new();
            write_first_moves(&mut text, &start, moves, name.parse().unwrap());
            assert_eq!(text, expected);
        }
    }
}
