//! One line of `solve`'s results, in each format.

use std::mem;

use serde::{Serialize, Serializer};

use super::{
    labels::Id,
    output::{Format, Row, Text, write_number, write_stats},
};
use crate::api::{Outcome, SolveOptions};

pub fn name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Optimal => "optimal",
        Outcome::Feasible => "feasible",
        Outcome::Unsolvable => "unsolvable",
        Outcome::Invalid => "invalid",
        Outcome::LimitReached => "limit_reached",
        Outcome::InternalError | Outcome::Unspecified => "internal_error",
    }
}

/// Where the count is, if it is among the [`columns`].
pub const COUNT_COLUMN: usize = 7;

/// What starts the count in a line of text, and what starts the list.
pub const COUNT_TEXT: &str = " solutions=";
pub const LIST_TEXT: &str = " all_moves=";

/// The columns of a run with these options, apart from those of `--stats`.
pub fn columns(options: &SolveOptions) -> Vec<&'static str> {
    let mut columns =
        vec!["id", "outcome", "steps", "lower_bound", "moves", "best_moves", "detail"];
    columns.extend(options.counts_solutions().then_some("solutions"));
    columns.extend(options.all_solutions.then_some("all_moves"));
    columns
}

/// Solutions as a list in JSON, and otherwise with commas between.
#[derive(Clone, Copy)]
pub struct List<'a>(pub &'a [String], pub Format);

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            List(solutions, Format::Jsonl) => solutions.serialize(serializer),
            List(solutions, _) => serializer.serialize_str(&solutions.join(",")),
        }
    }
}

/// A field that is skipped when it is `None` is a column that was not asked for.
#[derive(Serialize)]
pub struct Line<'a> {
    pub id: Id<'a>,
    #[serde(serialize_with = "serialize_name")]
    pub outcome: Outcome,
    pub steps: Option<u32>,
    pub lower_bound: u32,
    pub moves: Option<&'a str>,
    pub best_moves: Option<&'a str>,
    pub detail: Text<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solutions: Option<Option<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_moves: Option<Option<List<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search_time_us: Option<u64>,
}

fn serialize_name<S: Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(name(*outcome))
}

impl Row for Line<'_> {
    #[inline]
    fn write_text(&self, out: &mut Vec<u8>) {
        match (self.outcome, self.steps) {
            (Outcome::Optimal, Some(steps)) => write_number(out, steps),
            (Outcome::Feasible, Some(steps)) => {
                out.extend_from_slice(b"<=");
                write_number(out, steps);
            }
            (Outcome::LimitReached, _) => {
                out.extend_from_slice(b">=");
                write_number(out, self.lower_bound);
            }
            (outcome, _) => out.extend_from_slice(name(outcome).as_bytes()),
        }
        let mut separator = " ";
        for moves in [self.moves, self.best_moves] {
            if let Some(moves) = moves.filter(|moves| !moves.is_empty()) {
                out.extend_from_slice(mem::replace(&mut separator, " | ").as_bytes());
                out.extend_from_slice(moves.as_bytes());
            }
        }
        if let Some(Some(count)) = self.solutions {
            out.extend_from_slice(COUNT_TEXT.as_bytes());
            write_number(out, count);
        }
        if let Some(Some(List(solutions, _))) = self.all_moves {
            out.extend_from_slice(LIST_TEXT.as_bytes());
            out.extend_from_slice(solutions.join(",").as_bytes());
        }
        write_stats(out, self.nodes, self.search_time_us);
    }
}
