//! Merges the responses to a batch into one set of columns, with a row for each record in order.

use std::{collections::VecDeque, mem, ops::Range};

use super::{
    records::{Manifest, Segment},
    window::Run,
};
use crate::{
    api::{Detail, Outcome, SolveBatchResponse, Verdict, VerifyBatchResponse, VerifyResponse},
    puzzle::Metric,
};

/// A response that has a column for each field of a result.
pub(super) trait Columns: Default {
    /// The outcome or verdict of a record that is too large to send.
    const TOO_LARGE: i32;

    /// The outcome or verdict of a record that was abandoned.
    const ABANDONED: i32;

    /// The outcome or verdict of a record whose server does not know its options.
    const UNSUPPORTED: i32;

    /// One row with this outcome or verdict, and no numbers.
    fn unanswered(code: i32, cause: String) -> Self;

    fn rows(&self) -> usize;

    /// The metric in which the server answered.
    fn answered_in(&self) -> Metric;

    /// Whether every row has a place for its count of solutions.
    fn has_counts(&self) -> bool {
        false
    }

    fn details(&mut self) -> &mut Vec<Detail>;

    /// Moves some rows of `from`, whose details are in order, to the end of this.
    fn append(&mut self, from: &mut Self, rows: Range<usize>);
}

/// `runs` are the results for the first group's boards, then the second's, and so on.
pub(super) fn merge<C: Columns>(manifest: &Manifest, runs: Vec<Run<C>>) -> C {
    let mut runs = runs.into_iter();
    // Each group's responses, with the first row of each that has not been moved.
    let mut groups = vec![];
    for group in &manifest.groups {
        let (mut responses, mut rows) = (VecDeque::new(), 0);
        while rows < group.boards() {
            let response = match runs.next().expect("a batch is delivered whole") {
                Run::Answered(response) if response.answered_in() != group.metric => {
                    refused(response.rows(), &format!("know the {} metric", group.metric))
                }
                Run::Answered(response) if manifest.counts_solutions && !response.has_counts() => {
                    refused(response.rows(), "count solutions")
                }
                Run::Answered(mut response) => {
                    response.details().sort_by_key(|detail| detail.index);
                    response
                }
                Run::TooLarge(cause) => C::unanswered(C::TOO_LARGE, cause),
                Run::Abandoned(cause) => C::unanswered(C::ABANDONED, cause),
            };
            rows += response.rows();
            responses.push_back((response, 0));
        }
        groups.push(responses);
    }
    let mut merged = C::default();
    for segment in &manifest.order {
        match *segment {
            Segment::Invalid { code, ref cause } => {
                merged.append(&mut C::unanswered(code, cause.clone()), 0..1);
            }
            Segment::Boards { group, mut count } => {
                while count > 0 {
                    let (response, row) = &mut groups[group][0];
                    let rows = *row..response.rows().min(*row + count);
                    (*row, count) = (rows.end, count - rows.len());
                    let is_used_up = rows.end == response.rows();
                    merged.append(response, rows);
                    groups[group].pop_front_if(|_| is_used_up);
                }
            }
        }
    }
    merged
}

/// What stands for the answers of a server that has ignored an option, because it cannot do `what`.
fn refused<C: Columns>(rows: usize, what: &str) -> C {
    let cause = format!("the server is too old to {what}");
    let mut all = C::default();
    (0..rows).for_each(|_| all.append(&mut C::unanswered(C::UNSUPPORTED, cause.clone()), 0..1));
    all
}

/// Moves rows of one response to the end of another, a column at a time.
struct Transfer {
    rows: Range<usize>,
    /// The row that the first of them becomes.
    to_row: usize,
}

impl Transfer {
    /// A column that only some rows have gets default values in the others.
    fn column<T: Default + Clone>(&self, to: &mut Vec<T>, from: &mut Vec<T>) {
        if self.to_row == 0 && self.rows == (0..from.len()) {
            *to = mem::take(from);
        } else if let Some(values) = from.get_mut(self.rows.clone()) {
            to.resize(self.to_row, T::default());
            to.extend(values.iter_mut().map(mem::take));
        } else if !to.is_empty() {
            to.resize(self.to_row + self.rows.len(), T::default());
        }
    }

    /// The details in `from` count its rows from `offset`.
    fn details(&self, to: &mut Vec<Detail>, from: &mut [Detail], offset: u32) {
        let (start, end) = (offset as usize + self.rows.start, offset as usize + self.rows.end);
        let find = |index| from.partition_point(|detail| (detail.index as usize) < index);
        let found = find(start)..find(end);
        to.extend(from[found].iter_mut().map(|detail| Detail {
            index: (detail.index as usize - start + self.to_row) as u32,
            text: mem::take(&mut detail.text),
            ..*detail
        }));
    }
}

/// The detail of one row of merged columns.
#[inline]
pub(super) fn find_detail(details: &[Detail], row: usize) -> Option<&Detail> {
    Some(&details[details.binary_search_by_key(&row, |detail| detail.index as usize).ok()?])
}

impl Columns for SolveBatchResponse {
    const TOO_LARGE: i32 = Outcome::Invalid as i32;
    const ABANDONED: i32 = Outcome::InternalError as i32;
    const UNSUPPORTED: i32 = Outcome::Invalid as i32;

    fn unanswered(outcome: i32, text: String) -> Self {
        SolveBatchResponse {
            steps: vec![-1],
            outcomes: vec![outcome],
            lower_bounds: vec![0],
            details: vec![Detail { text, ..Detail::default() }],
            ..Self::default()
        }
    }

    fn rows(&self) -> usize {
        self.steps.len()
    }

    fn answered_in(&self) -> Metric {
        self.metric().into()
    }

    fn has_counts(&self) -> bool {
        self.solutions.len() == self.rows()
    }

    fn details(&mut self) -> &mut Vec<Detail> {
        &mut self.details
    }

    fn append(&mut self, from: &mut Self, rows: Range<usize>) {
        let transfer = Transfer { rows, to_row: self.rows() };
        transfer.column(&mut self.steps, &mut from.steps);
        transfer.column(&mut self.outcomes, &mut from.outcomes);
        transfer.column(&mut self.lower_bounds, &mut from.lower_bounds);
        transfer.column(&mut self.moves, &mut from.moves);
        transfer.column(&mut self.best_moves, &mut from.best_moves);
        transfer.column(&mut self.solutions, &mut from.solutions);
        transfer.column(&mut self.all_moves, &mut from.all_moves);
        transfer.column(&mut self.stats, &mut from.stats);
        transfer.details(&mut self.details, &mut from.details, from.offset);
    }
}

impl Columns for VerifyBatchResponse {
    const TOO_LARGE: i32 = Verdict::MalformedMoves as i32;
    const ABANDONED: i32 = Verdict::InternalError as i32;
    const UNSUPPORTED: i32 = Verdict::InvalidBoard as i32;

    fn unanswered(verdict: i32, text: String) -> Self {
        VerifyBatchResponse {
            verdicts: vec![verdict],
            steps: vec![-1],
            first_illegal_move: vec![-1],
            optimal_steps: vec![-1],
            remaining_steps: vec![-1],
            optimal_lower_bounds: vec![0],
            remaining_lower_bounds: vec![0],
            details: vec![Detail { text, ..Detail::default() }],
            ..Self::default()
        }
    }

    fn rows(&self) -> usize {
        self.steps.len()
    }

    fn answered_in(&self) -> Metric {
        self.metric().into()
    }

    fn details(&mut self) -> &mut Vec<Detail> {
        &mut self.details
    }

    fn append(&mut self, from: &mut Self, rows: Range<usize>) {
        let transfer = Transfer { rows, to_row: self.rows() };
        transfer.column(&mut self.verdicts, &mut from.verdicts);
        transfer.column(&mut self.steps, &mut from.steps);
        transfer.column(&mut self.first_illegal_move, &mut from.first_illegal_move);
        transfer.column(&mut self.optimal_steps, &mut from.optimal_steps);
        transfer.column(&mut self.remaining_steps, &mut from.remaining_steps);
        transfer.column(&mut self.optimal_lower_bounds, &mut from.optimal_lower_bounds);
        transfer.column(&mut self.remaining_lower_bounds, &mut from.remaining_lower_bounds);
        transfer.column(&mut self.stats, &mut from.stats);
        transfer.details(&mut self.details, &mut from.details, from.offset);
    }
}

/// Merged scores as a message each. Rows past the end of `ids` get the id 0.
pub(super) fn scores(columns: &VerifyBatchResponse, ids: &[u64]) -> Vec<VerifyResponse> {
    let score = |row: usize| {
        let number = |column: &[i32]| column.get(row).copied().unwrap_or(-1);
        let bound = |column: &[u32]| column.get(row).copied().unwrap_or(0);
        let detail = find_detail(&columns.details, row);
        VerifyResponse {
            id: ids.get(row).copied().unwrap_or(0),
            verdict: columns.verdicts.get(row).copied().unwrap_or(Verdict::InternalError.into()),
            detail: detail.map_or_else(String::new, |detail| detail.text.clone()),
            steps: number(&columns.steps),
            first_illegal_move: number(&columns.first_illegal_move),
            optimal_steps: number(&columns.optimal_steps),
            remaining_steps: number(&columns.remaining_steps),
            optimal_lower_bound: bound(&columns.optimal_lower_bounds),
            remaining_lower_bound: bound(&columns.remaining_lower_bounds),
            stats: columns.stats.get(row).copied(),
        }
    };
    (0..columns.rows()).map(score).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::{self, SolveOptions},
        client::Batch,
        puzzle::Board,
    };

    #[test]
    fn the_answers_of_a_server_that_ignores_the_metric_are_refused() {
        let metric = api::Metric::Multi.into();
        let mut batch = Batch::new(SolveOptions { metric, ..SolveOptions::default() });
        let board = Board::standard("2x2".parse().unwrap());
        (0..3).for_each(|_| batch.push(&board, &board));
        let answered = |steps: &[i32], metric| {
            Run::Answered(SolveBatchResponse { steps: steps.into(), metric, ..Default::default() })
        };
        let merged =
            merge(&batch.into_input(()).tag.0, vec![answered(&[4], metric), answered(&[5, 6], 0)]);
        assert_eq!(merged.steps, [4, -1, -1]);
        assert_eq!(merged.details[1].text, "the server is too old to know the multi-tile metric");
    }

    #[test]
    fn the_answers_of_a_server_that_cannot_count_solutions_are_refused() {
        let mut batch = Batch::new(SolveOptions { all_solutions: true, ..SolveOptions::default() });
        let board = Board::standard("2x2".parse().unwrap());
        (0..2).for_each(|_| batch.push(&board, &board));
        let answered = |solutions| {
            Run::Answered(SolveBatchResponse { steps: vec![0], solutions, ..Default::default() })
        };
        let merged = merge(&batch.into_input(()).tag.0, vec![answered(vec![1]), answered(vec![])]);
        assert_eq!((merged.steps, merged.solutions), (vec![0, -1], vec![1, 0]));
        assert_eq!(merged.details[0].text, "the server is too old to count solutions");
    }
}
