//! Noticing that boards or solutions may have been meant for other flags.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::input::BoardAndGoal;
use crate::{
    client::Answer,
    notation::{self, Notation, Record},
    puzzle::{Board, Frame, Metric, Shape},
};

/// How many solutions are tried with other flags. A wrong flag shows in the first few.
const SOLUTIONS_TRIED: usize = 1000;

const NOTATIONS: [(&str, Notation); 3] = [
    ("--notation blank", Notation::Blank),
    ("--notation tile", Notation::Tile),
    ("--notation number", Notation::Number),
];

fn common_goals(shape: Shape) -> [(&'static str, Board); 3] {
    [
        ("--goal standard", Board::standard(shape)),
        ("--goal blank-first", Board::blank_first(shape)),
        ("--goal snail", Board::snail(shape)),
    ]
}

/// Notices, once, that unsolvable boards may have been meant for another goal.
#[derive(Default)]
pub struct GoalHints {
    /// A shape's unsolvable boards can all reach each other, so one speaks for them all.
    tried: FxHashSet<Shape>,
    given: bool,
}

impl GoalHints {
    /// The flags that would make this unsolvable board solvable.
    pub fn other_goals(&mut self, answer: Answer) -> Option<String> {
        if self.given || !self.tried.insert(answer.shape()?) {
            return None;
        }
        let board = answer.board()?;
        let common = common_goals(board.shape());
        let reaches = |goal: &Board| {
            let position = Frame::new(goal).position(board.tiles());
            position.is_ok_and(|position| position.is_solvable())
        };
        let flags: Vec<_> =
            common.iter().filter(|(_, goal)| reaches(goal)).map(|&(flag, _)| flag).collect();
        self.given = !flags.is_empty();
        self.given.then(|| flags.join(" or "))
    }
}

/// Notices, once, that a failed solution is right in another notation or for another common goal.
pub struct SolutionHints {
    notation: Notation,
    metric: Metric,
    tried: usize,
    /// The flags that make it right, for the thread that prints.
    pub flags: Arc<OnceLock<String>>,
}

impl SolutionHints {
    pub fn new(notation: Notation, metric: Metric) -> SolutionHints {
        SolutionHints { notation, metric, tried: 0, flags: Arc::default() }
    }

    pub fn check(&mut self, puzzle: &BoardAndGoal, record: &Record) {
        if self.tried == SOLUTIONS_TRIED || self.flags.get().is_some() {
            return;
        }
        self.tried += 1;
        let end = |notation| {
            let mut board = puzzle.board.clone();
            let replay = notation::replay_in(
                self.metric,
                &mut board,
                &record.moves(notation).ok()?,
                notation,
            )
            .ok()?;
            (replay.steps > 0 && replay.illegal.is_none()).then_some(board)
        };
        if end(self.notation).is_some_and(|end| puzzle.goal.is_reached_by(&end)) {
            return;
        }
        let flags = NOTATIONS.into_iter().find_map(|(notation_flag, notation)| {
            let end = end(notation)?;
            let mut flags = Vec::from_iter((notation != self.notation).then_some(notation_flag));
            if !puzzle.goal.is_reached_by(&end) {
                let mut goals =
                    common_goals(end.shape()).into_iter().filter(|_| record.goal.is_none());
                flags.push(goals.find(|(_, goal)| *goal == end)?.0);
            }
            Some(flags.join(" "))
        });
        flags.map(|flags| self.flags.set(flags));
    }
}
