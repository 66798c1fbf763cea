//! Boards in strings, read as the command line reads a file.

use std::io;

use slidesolve::{
    Board, Goal,
    notation::{GoalSpec, Item, ReadError, ReadOptions, Reader},
};

use super::list::Builder;

/// A board, any goal of its own and whether its tiles counted from 0, or why it is none.
type Record = Result<(Board, Option<GoalSpec>, bool), String>;

/// Adds every record in `text`. A text with none is one invalid record.
pub fn push_all(records: &mut Builder, text: &str, width: Option<usize>) {
    read(text, width, |record| push(records, record));
}

/// Adds exactly one record, so that results stay in line with the list that `text` is in.
pub fn push_one(records: &mut Builder, text: &str, width: Option<usize>) {
    let mut only = None;
    read(text, width, |record| {
        only = Some(match only.take() {
            None => record,
            Some(Ok(_)) => record.and(Err("the string holds several boards".into())),
            Some(first_fault) => first_fault,
        });
    });
    only.into_iter().for_each(|record| push(records, record));
}

fn push(records: &mut Builder, record: Record) {
    match record {
        Ok((board, goal, from_zero)) => {
            let reread =
                goal.as_ref().filter(|_| from_zero).and_then(GoalSpec::for_tiles_from_zero);
            records.push_board(&board, reread.or(goal).as_ref(), from_zero);
        }
        Err(cause) => records.push_invalid(cause),
    }
}

/// Hands over the records in `text`, of which there is at least one.
fn read(text: &str, width: Option<usize>, mut take: impl FnMut(Record)) {
    // Most strings are a bare board, for which a `Reader`'s buffers would cost more than the answer.
    // Its tiles may repeat, which the engine checks against the goal.
    let is_bare = |byte: u8| byte.is_ascii_digit() || b" ,/[]()\n".contains(&byte);
    if text.contains('0')
        && text.bytes().all(is_bare)
        && let Ok(tiles) = text.parse::<Goal>()
        && let Ok(board) = Board::with_repeats(tiles.shape(), tiles.tiles())
        && width.is_none_or(|width| width == board.shape().width())
    {
        return take(Ok((board, None, false)));
    }
    let mut reader = Reader::new(text.as_bytes(), ReadOptions { width, ..ReadOptions::default() });
    let mut is_empty = true;
    let mut read_all =
        || {
            while let Some(item) = reader.next_item()? {
                if let Item::Record(record) = item {
                    is_empty = false;
                    let board = record.any_board.map_or(record.board, Ok).map_err(describe);
                    take(board.map(|board| {
                        (board.clone(), record.goal.cloned(), record.counts_from_zero)
                    }));
                }
            }
            io::Result::Ok(())
        };
    match read_all() {
        Err(error) => take(Err(error.to_string())),
        Ok(()) if is_empty => take(Err("the string holds no board".into())),
        Ok(()) => {}
    }
}

fn describe(error: &ReadError) -> String {
    match error {
        ReadError::NeedsWidth(_) | ReadError::UnclearSides(..) => format!("{error}: give width="),
        _ => error.to_string(),
    }
}
