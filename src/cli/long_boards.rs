//! The boards that are taking long, for the progress bar and for Ctrl-C.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::{labels::Labels, output::printable};
use crate::{
    client::Update,
    notation::{self, Notation},
    puzzle::Move,
};

/// The most boards to list under the progress bar.
const MOST_SHOWN: usize = 4;

/// By their index in the run, until their results are written. The client's thread adds them.
static BOARDS: Mutex<BTreeMap<u64, Entry>> = Mutex::new(BTreeMap::new());

struct Entry {
    /// Where the board is in the input, and its figures.
    line: String,
    /// The shortest solution so far, or nothing.
    moves: String,
    is_answered: bool,
}

/// Keeps the news of a board, with its solution if those are written in some notation.
pub fn update(update: Update<Labels>, notation: Option<Notation>) {
    let Update { board, tag: labels, row, is_answered } = update;
    let Some(label) = labels.iter().nth(row) else { return };
    let mut moves = String::new();
    if let Some((letters, notation)) = board.moves.as_ref().zip(notation) {
        let steps = letters.chars().filter_map(Move::from_letter);
        notation::write_moves(&mut moves, &board.board, steps, notation);
        if notation == Notation::Number && label.counts_from_zero {
            moves = notation::moves_from_zero(&moves);
        }
    }
    let line = printable(&format!("{label}: {board}")).into_owned();
    BOARDS.lock().insert(board.index, Entry { line, moves, is_answered });
}

/// Forgets the boards among the first `results`, which have been written.
pub fn forget(results: u64) {
    let mut boards = BOARDS.lock();
    *boards = boards.split_off(&results);
}

/// A line for each of the first few boards that are being searched.
pub fn under_way() -> Vec<String> {
    let boards = BOARDS.lock();
    let mut searched = boards.values().filter(|entry| !entry.is_answered);
    let mut lines: Vec<_> =
        searched.by_ref().take(MOST_SHOWN).map(|entry| entry.line.clone()).collect();
    if let more @ 1.. = searched.count() {
        lines.push(format!("and {more} more"));
    }
    lines
}

/// A line for each long board whose result has not been written, with all that is known of it.
pub fn unwritten() -> String {
    let line = |Entry { line, moves, is_answered }: &Entry| {
        let state = if *is_answered { " (finished, but not written)" } else { "" };
        let colon = if moves.is_empty() { "" } else { ": " };
        format!("{line}{state}{colon}{moves}\n")
    };
    BOARDS.lock().values().map(line).collect()
}
