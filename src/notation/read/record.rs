//! What a reader hands out.

use std::borrow::Cow;

use super::{fields::Fields, queue::Entry};
use crate::notation::{GoalSpec, Notation, ReadError, moves_from_one};
use crate::puzzle::{Board, Goal};

/// One thing that the reader found.
#[derive(Debug)]
pub enum Item<'a> {
    /// A board, or something in a board's place. Each is owed one answer.
    Record(Record<'a>),
    /// Something that the user should be told, and the line that it is about.
    Note(u64, Note),
}

/// A board and what came with it.
#[derive(Debug)]
pub struct Record<'a> {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// The name that the input gives it.
    pub id: Option<&'a str>,
    /// Its board, or why it has none. For a goal that may repeat tiles, use [`Record::board_for`].
    pub board: Result<&'a Board, &'a ReadError>,
    /// Its board even if tiles repeat, which is a mistake unless its goal repeats them too.
    pub any_board: Option<&'a Board>,
    /// Whether its tiles were written from 0, so that those of `board` are each 1 higher.
    pub counts_from_zero: bool,
    /// Its own goal.
    pub goal: Option<&'a GoalSpec>,
    fields: Option<&'a Fields>,
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub(super) fn new(entry: &'a Entry) -> Record<'a> {
        let Entry { line, counts_from_zero, .. } = *entry;
        let (board, goal) = (entry.board.as_ref(), entry.goal.as_deref());
        let fields = entry.fields.as_deref();
        let id = fields.map_or(entry.label.as_deref(), Fields::id);
        Record { line, id, board, any_board: entry.any_board(), counts_from_zero, goal, fields }
    }

    /// Its board, if that has the tiles of `goal`, which is of its shape.
    #[inline]
    pub fn board_for(&self, goal: &Goal) -> Result<&'a Board, ReadError> {
        match self.any_board {
            Some(_) if !goal.is_standard() && self.counts_from_zero => {
                Err(ReadError::FromZeroWithColours)
            }
            Some(board) if !goal.is_standard() => Ok(goal.board(board.tiles()).map(|_| board)?),
            _ => self.board.map_err(ReadError::clone),
        }
    }

    /// Its solution, as [`replay`](crate::notation::replay()) takes it for `board` in this notation.
    pub fn moves(&self, notation: Notation) -> Result<Cow<'a, str>, ReadError> {
        let (board, fields) = self.any_board.zip(self.fields).ok_or(ReadError::NoMoves)?;
        let is_renumbered = self.counts_from_zero && notation == Notation::Number;
        fields
            .moves()
            .map(|text| if is_renumbered { moves_from_one(board, text) } else { text.into() })
    }

    /// Its own fields, in order. A board in plain text has none.
    pub fn fields(&self) -> impl Iterator<Item = Field<'a>> + use<'a> {
        self.fields.into_iter().flat_map(Fields::iter)
    }
}

/// A cell of a table's row, or a member of a JSON object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    /// Its heading or key, without the spaces around it.
    pub name: &'a str,
    /// The cell's text, or the member's value as it was written, quotes and all.
    pub raw: &'a str,
    /// Whether `raw` is JSON.
    pub is_json: bool,
}

/// A remark on the input. Users' text in it is already quoted and cut short.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Note {
    #[error("skipped the title {0}")]
    Title(String),
    #[error("skipped a comment; if it is a numbered board, write its number as 1. and not #1")]
    NumberedComment,
    #[error("skipped a line with no board; to keep a missing board's place, write N/A")]
    Placeholder,
    #[error("this line is read as a board, but it may number the columns")]
    ColumnNumbers,
    #[error("this line numbers the columns, so it is read as a header")]
    NumberedHeader,
    #[error("there are exactly two boards, and each is solved by itself")]
    TwoBoards,
    #[error("an id is not UTF-8 and has lost letters; save the file as UTF-8")]
    LostLetters,
}
