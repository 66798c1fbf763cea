//! The flag to try when a record gets no answer.

use crate::{
    api::{Limit, Outcome},
    client::Answer,
    notation::{Note, ReadError},
};

/// The error, and what to do about it.
pub fn for_error(error: &ReadError) -> String {
    let advice = match error {
        ReadError::NotATile(_) => "if the blank is written in another way, give --blank",
        ReadError::UnclearBlank(..) => "say how the blank is written with --blank",
        ReadError::NeedsWidth(_) => "if none is missing or extra, give --width",
        ReadError::UnclearSides(..) => "give --width",
        ReadError::WrongSides(..) => "correct the field or, beside a size, give --width",
        ReadError::NoBoard | ReadError::TwoBoards(..) => "name the board's with --tiles-column",
        ReadError::TwoGoals(..) => "name the goal's with --goal-column",
        ReadError::UnclearGoal(_) => {
            "if it is, name it with --goal-column, and if not, give --goal"
        }
        ReadError::UnclearHeading(_) => "if it is, head it `goal:`, and if not, give --goal",
        ReadError::GoalInWords => "write it alone on a line, as in `goal: snail`, or give --goal",
        ReadError::InnerGoal(_) => "move it to a field named goal, or give --goal",
        ReadError::NoMoves => {
            "verify reads JSON or CSV records, and --moves-column names the field"
        }
        ReadError::TwoSolutions(..) => "name one with --moves-column",
        ReadError::LateGoal => "label the starts `start:`, or give --pairs or --goal",
        ReadError::NoGoal => "put a shared goal first, or give it with --goal",
        _ => return error.to_string(),
    };
    format!("{error}: {advice}")
}

/// The note, and what to do about it.
pub fn for_note(note: &Note) -> String {
    match note {
        Note::ColumnNumbers => format!("{note}: if it does, give --input-format csv"),
        Note::NumberedHeader => format!("{note}: if it is a board, give --input-format lines"),
        Note::TwoBoards => format!("{note}: if the second is the goal, give --pairs"),
        _ => note.to_string(),
    }
}

/// Why a board has no answer, or only part of one, and what to do about it.
pub fn for_unanswered(answer: Answer) -> String {
    let cause = match (answer.outcome(), answer.limit()) {
        (Outcome::LimitReached, Limit::Time) => "the time limit was reached",
        (Outcome::LimitReached, Limit::Memory) => "the memory limit (--search-memory) was reached",
        _ => return answer.detail().to_owned(),
    };
    format!("{cause}; --accept-suboptimal gives a solution that may not be the shortest")
}
