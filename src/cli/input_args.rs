//! The flags that say which boards to read, and how.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;
use serde_json::json;

use super::labels::Input;
use crate::notation::{GoalSpec, InputFormat, ReadOptions};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Grids, a board on each line, JSON, JSON Lines, CSV or TSV, or a board itself [default: standard input, or -]
    #[arg(value_name = "FILE|BOARD")]
    files: Vec<PathBuf>,
    /// standard, blank-first, snail, or a board such as "1 2 3/8 0 4/7 6 5". A record's own goal wins [default: standard]
    #[arg(long)]
    goal: Option<String>,
    /// The width of boards that do not show their rows [default: they are square]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=16))]
    width: Option<u8>,
    /// The input's format [default: found from its first lines]
    #[arg(long, value_enum, value_name = "FORMAT")]
    input_format: Option<InputFormatArg>,
    /// How the blank is written, if not as 0, x, _ or another usual mark
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    blank: Option<String>,
    /// Boards alternate: a start, then its goal
    #[arg(long)]
    pairs: bool,
    /// The field that holds the board
    #[arg(long, value_name = "NAME")]
    tiles_column: Option<String>,
    /// The field that holds the goal
    #[arg(long, value_name = "NAME")]
    goal_column: Option<String>,
    /// The field that holds the moves, for verify
    #[arg(long, value_name = "NAME")]
    moves_column: Option<String>,
    /// The field that names the record
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InputFormatArg {
    /// A board on each line, answered at once
    Lines,
    /// Grids, lists and one-line boards, as people type them
    #[value(alias = "grid", alias = "text")]
    Grids,
    /// A table under a header, with commas, tabs, semicolons or bars
    #[value(alias = "tsv")]
    Csv,
    /// JSON or JSON Lines
    #[value(alias = "jsonl")]
    Json,
}

impl InputArgs {
    /// Whether someone is typing the boards.
    pub fn is_typed(&self) -> bool {
        self.inputs().contains(&Input::Standard) && io::stdin().is_terminal()
    }

    /// What to read. An argument that names no file is a board, if it looks like one.
    pub fn inputs(&self) -> Vec<Input> {
        let numbers: Vec<_> = self
            .files
            .iter()
            .map_while(|path| text_of(path).filter(|word| word.parse::<u8>().is_ok()))
            .collect();
        let input = |path: &PathBuf| match text_of(path).filter(|text| looks_like_board(text)) {
            Some(text) => Input::Argument(text.into()),
            None if path == Path::new("-") => Input::Standard,
            None => Input::File(path.clone()),
        };
        match self.files.len() {
            0 => vec![Input::Standard],
            // The shell has taken a board apart that was not in quotes.
            count @ 2.. if count == numbers.len() => vec![Input::Argument(numbers.join(" "))],
            _ => self.files.iter().map(input).collect(),
        }
    }

    /// Makes one record of two arguments that are a board and its moves.
    pub fn join_board_and_moves(&mut self) {
        if let [board, moves] = &self.files[..]
            && let Some(board) = text_of(board).filter(|text| looks_like_board(text))
            && let Some(moves) = text_of(moves).filter(|&moves| moves != "-")
            && !board.starts_with('{')
        {
            self.files = vec![json!({"tiles": board, "moves": moves}).to_string().into()];
        }
    }

    /// The goal of records that have none, as the user wrote it.
    pub fn goal_text(&self) -> &str {
        self.goal.as_deref().unwrap_or("standard")
    }

    /// That goal, whose blank may be written as `--blank` says.
    pub fn goal(&self) -> Result<GoalSpec> {
        GoalSpec::parse(self.goal_text(), self.blank.as_deref()).context("cannot use --goal")
    }

    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.input_format.map(|format| match format {
                InputFormatArg::Lines => InputFormat::Lines,
                InputFormatArg::Grids => InputFormat::Grids,
                InputFormatArg::Csv => InputFormat::Csv,
                InputFormatArg::Json => InputFormat::Json,
            }),
            width: self.width.map(usize::from),
            blank: self.blank.clone(),
            pairs: self.pairs,
            tiles_column: self.tiles_column.clone(),
            goal_column: self.goal_column.clone(),
            moves_column: self.moves_column.clone(),
            id_column: self.id_column.clone(),
            goal_is_given: self.goal.is_some(),
            ..ReadOptions::default()
        }
    }
}

/// An argument's text, unless it names a file.
fn text_of(argument: &Path) -> Option<&str> {
    argument.to_str().filter(|_| !argument.exists())
}

/// Whether it is a JSON record, or has a board's digits and no letter but the blank's `x`.
fn looks_like_board(text: &str) -> bool {
    let is_in_names = |c: char| c.is_alphabetic() && !c.eq_ignore_ascii_case(&'x');
    text.starts_with('{')
        || !text.contains(is_in_names) && text.matches(|c: char| c.is_ascii_digit()).count() >= 3
}
