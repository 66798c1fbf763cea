//! Boards and moves as people write and look at them.
//!
//! A [`Reader`] finds boards in a stream of text, CSV or JSON, and a [`GoalSpec`] is a goal as a user
//! names it. [`write_moves`] and [`replay()`] write and read solutions; [`draw()`] and [`svg()`] show them.

mod board;
mod draw;
mod error;
mod goal;
mod moves;
#[cfg(feature = "reader")]
mod read;
mod replay;
mod row;
mod svg;
mod token;

pub use draw::draw;
pub use error::ReadError;
pub use goal::{GoalSpec, GoalTiles};
pub use moves::{Notation, UnknownNotation, moves_from_zero, write_first_moves, write_moves};
#[cfg(feature = "reader")]
pub use read::{
    Arrival, Field, InputFormat, Item, MAX_RECORD_BYTES, Note, ReadOptions, Reader, Record,
};
pub use replay::{
    IllegalMove, MAX_MOVES, MovesError, Replay, Replayer, moves_from_one, replay, replay_in,
};
pub use row::counts_from_zero;
pub use svg::svg;

/// The start of a user's text, quoted and escaped so that it is safe in a message.
fn excerpt(text: &str) -> String {
    const LENGTH: usize = 40;
    match text.char_indices().nth(LENGTH) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
