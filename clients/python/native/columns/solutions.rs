//! The results of solving.

use pyo3::{prelude::*, types::PyTuple};
use slidesolve::{
    Answer, Answers, Board, Move, MoveSet, Notation, Outcome, Shape,
    api::{self, SolveBatchResponse},
    notation::{moves_from_zero, write_first_moves, write_moves},
    time_limit_advice,
};

use super::{
    Costs, Details, FAILED, MISSING, Output, Texts, bound, extend_details, or_missing, padded,
};
use crate::{input::Parts, options::Asked};

/// A record's shape and tiles, if it has any.
type Record<'a> = Option<(Shape, &'a [u8])>;

/// The fields of Python's `Solutions`.
pub struct Solutions {
    steps: Vec<i32>,
    outcomes: Vec<u8>,
    /// Only those that differ from `steps`, by index. A whole column would nearly double the memory.
    lower_bounds: Vec<(usize, i32)>,
    moves: Option<Texts>,
    best_moves: Option<Texts>,
    /// The best moves again, each a bit in the order `UDLR`.
    best_move_bits: Vec<u8>,
    counts: Option<Vec<i64>>,
    all_moves: Option<Vec<Vec<String>>>,
    details: Details,
    costs: Option<Costs>,
}

#[inline]
fn code(outcome: Outcome) -> u8 {
    use api::Outcome::*;
    [Optimal, Feasible, Unsolvable, Invalid, LimitReached, InternalError][outcome as usize] as u8
}

fn moves_in(letters: &str) -> impl Iterator<Item = Move> {
    letters.chars().filter_map(Move::from_letter)
}

impl Solutions {
    pub fn new(Asked { options, stats }: Asked, boards: usize) -> Solutions {
        Solutions {
            steps: Vec::with_capacity(boards),
            outcomes: Vec::with_capacity(boards),
            lower_bounds: vec![],
            moves: options.moves.then(Texts::default),
            best_moves: options.best_moves.then(Texts::default),
            best_move_bits: vec![],
            counts: options.counts_solutions().then(Vec::new),
            all_moves: options.all_solutions.then(Vec::new),
            details: vec![],
            costs: stats.then(Costs::default),
        }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn push(&mut self, answer: &Answer) {
        self.push_exception(self.len(), answer);
        self.steps.push(or_missing(answer.steps()));
        self.outcomes.push(code(answer.outcome()));
        self.extend_moves([answer.moves()], [answer.best_moves()]);
        self.extend_solutions([answer.solutions()], [answer.all_moves()]);
        self.costs.iter_mut().for_each(|costs| costs.push(answer.stats()));
    }

    pub fn extend(&mut self, answers: &Answers) {
        let first = self.len();
        answers
            .exceptions()
            .for_each(|(index, answer)| self.push_exception(first + index, &answer));
        self.steps.extend(answers.steps().map(or_missing));
        self.outcomes.extend(answers.outcomes().map(code));
        self.extend_moves(answers.moves(), answers.best_moves());
        self.extend_solutions(answers.solutions(), answers.all_moves());
        if let Some(costs) = &mut self.costs {
            answers.stats().for_each(|stats| costs.push(stats));
        }
    }

    pub fn extend_from_wire(&mut self, later: SolveBatchResponse) {
        let (first, rows) = (self.len(), later.steps.len());
        self.steps.extend_from_slice(&later.steps);
        self.outcomes.extend(later.outcomes.iter().map(|&outcome| outcome as u8));
        for (row, (&lower_bound, &steps)) in later.lower_bounds.iter().zip(&later.steps).enumerate()
        {
            self.push_lower_bound(first + row, lower_bound, steps);
        }
        self.extend_moves(
            padded(&later.moves, rows).map(|moves| moves.map(String::as_str)),
            padded(&later.best_moves, rows).map(|moves| Some(moves_in(moves?).collect())),
        );
        self.extend_solutions(
            padded(&later.solutions, rows).map(|count| u64::try_from(*count?).ok()),
            padded(&later.all_moves, rows).map(|list| Some(&list?.moves[..])),
        );
        self.costs.iter_mut().for_each(|costs| costs.extend_from_wire(&later.stats, rows));
        extend_details(&mut self.details, first, later.details);
    }

    fn extend_moves<'a>(
        &mut self,
        moves: impl IntoIterator<Item = Option<&'a str>>,
        best_moves: impl IntoIterator<Item = Option<MoveSet>>,
    ) {
        if let Some(column) = &mut self.moves {
            moves.into_iter().for_each(|moves| column.push(moves.unwrap_or_default()));
        }
        if let Some(column) = &mut self.best_moves {
            for moves in best_moves.into_iter().map(Option::unwrap_or_default) {
                column.push(moves.letters());
                self.best_move_bits.push(moves.bits());
            }
        }
    }

    fn extend_solutions<'a>(
        &mut self,
        counts: impl IntoIterator<Item = Option<u64>>,
        lists: impl IntoIterator<Item = Option<&'a [String]>>,
    ) {
        if let Some(column) = &mut self.counts {
            let counts = counts.into_iter().map(|count| count.filter(|&count| count > 0));
            column.extend(counts.map(|count| count.map_or(MISSING.into(), |count| count as i64)));
        }
        if let Some(column) = &mut self.all_moves {
            column.extend(lists.into_iter().map(|list| list.unwrap_or_default().to_vec()));
        }
    }

    #[inline]
    fn push_lower_bound(&mut self, index: usize, lower_bound: u32, steps: i32) {
        let lower_bound = bound(lower_bound, steps);
        if lower_bound != steps {
            self.lower_bounds.push((index, lower_bound));
        }
    }

    /// Keeps what only a board that is invalid, or not answered in full, has.
    fn push_exception(&mut self, index: usize, answer: &Answer) {
        self.push_lower_bound(index, answer.lower_bound(), or_missing(answer.steps()));
        let cause = match (answer.outcome(), answer.invalid(), answer.limit()) {
            (_, Some(cause), _) => cause.to_string(),
            (Outcome::InternalError, ..) => FAILED.into(),
            (Outcome::LimitReached, _, Some(limit)) => format!(
                "{limit}; accept_suboptimal=True gives a solution that may not be the shortest{}",
                time_limit_advice(answer.suggested_time_limit())
            ),
            (.., limit) => match answer.missing() {
                Some(extra) => extra.explain(limit.map(|limit| limit.to_string()).as_deref()),
                None => return,
            },
        };
        self.details.push((index, cause));
    }

    /// Makes Python's strings of the solutions so far, after which they cannot be translated.
    pub fn convert_moves(&mut self, py: Python) {
        self.moves.iter_mut().for_each(|moves| moves.convert(py));
    }

    /// Rewrites the moves, which came as the blank's directions. The boards in `from_zero` count from 0.
    pub fn translate(&mut self, parts: &Parts, from_zero: &[usize], notation: Notation) {
        if notation == Notation::Blank {
            return;
        }
        // Appends what `write` makes of the letters of the board with this index.
        type Write<'a> = &'a dyn Fn(&mut String, &Board, &str);
        let append =
            |out: &mut String, (index, record): (usize, Record), letters: &str, write: Write| {
                let (start, board) = (
                    out.len(),
                    record.and_then(|(shape, tiles)| Board::with_repeats(shape, tiles).ok()),
                );
                board.iter().for_each(|board| write(out, board, letters));
                if notation == Notation::Number && from_zero.binary_search(&index).is_ok() {
                    let numbers = moves_from_zero(&out[start..]);
                    out.replace_range(start.., &numbers);
                }
            };
        let rewrite = |column: Texts, write: Write| {
            let mut rewritten = Texts::default();
            for record in parts.records().enumerate().take(column.ends.len()) {
                rewritten.push_with(|out| append(out, record, column.get(record.0), write));
            }
            rewritten
        };
        let solution: Write =
            &|out, board, moves| write_moves(out, board, moves_in(moves), notation);
        self.moves = self.moves.take().map(|column| rewrite(column, solution));
        self.best_moves = self.best_moves.take().map(|column| {
            rewrite(column, &|out, board, moves| {
                write_first_moves(out, board, moves_in(moves).collect(), notation);
            })
        });
        for (list, record) in self.all_moves.iter_mut().flatten().zip(parts.records().enumerate()) {
            for moves in list {
                let letters = std::mem::take(moves);
                append(moves, record, &letters, solution);
            }
        }
        if notation == Notation::Tile {
            for bits in &mut self.best_move_bits {
                *bits = MoveSet::from_bits(*bits).map(Move::reverse).collect::<MoveSet>().bits();
            }
        }
    }

    pub fn into_fields(self, output: Output<'_>) -> PyResult<Bound<'_, PyTuple>> {
        let [nodes, search_time_us] = output.costs(self.costs)?;
        let has_best_moves = self.best_moves.is_some();
        let lower_bounds = if self.lower_bounds.is_empty() && !output.is_one {
            output.none()
        } else {
            let mut all = self.steps.clone();
            self.lower_bounds.iter().for_each(|&(index, lower_bound)| all[index] = lower_bound);
            output.numbers(all)?
        };
        let fields = [
            output.numbers(self.steps)?,
            output.plain(self.outcomes)?,
            lower_bounds,
            output.texts(self.moves)?,
            output.texts(self.best_moves)?,
            output.details(self.details)?,
            nodes,
            search_time_us,
            self.counts.map_or_else(|| Ok(output.none()), |counts| output.numbers(counts))?,
            output.lists(self.all_moves)?,
            if has_best_moves { output.plain(self.best_move_bits)? } else { output.none() },
        ];
        PyTuple::new(output.py, fields)
    }
}
