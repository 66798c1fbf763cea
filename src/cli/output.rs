//! Writing results, so that what came from a user's file stays text.

use std::{
    borrow::Cow,
    fmt,
    io::{self, Write},
};

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::destination::Destination;
use crate::puzzle::{Goal, Tile};

/// How results are written.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A plain line for each board
    Text,
    /// A JSON object on each line
    Jsonl,
    /// A header, then a row for each board
    Csv,
}

/// One line of results, in any format.
pub trait Row: Serialize {
    fn write_text(&self, out: &mut Vec<u8>);
}

/// Lines on their way to their destination, and messages about them on their way to standard error.
pub struct Output {
    format: Format,
    destination: Destination,
    lines: Vec<u8>,
    /// With `--keep-columns`, a line with the start of each line to come, and how much of that is used.
    own_columns: (Vec<u8>, usize),
    csv: csv::Writer<Vec<u8>>,
    messages: String,
}

impl Output {
    /// `columns` are the fields of the rows to come.
    pub fn new(format: Format, columns: &[&str], destination: Destination) -> Result<Output> {
        let mut csv = csv_writer(vec![]);
        if destination.needs_header() {
            csv.write_record(columns)?;
        }
        Ok(Output {
            format,
            destination,
            lines: vec![],
            own_columns: (vec![], 0),
            csv,
            messages: String::new(),
        })
    }

    #[inline]
    pub fn row(&mut self, row: &impl Row) -> Result<()> {
        match self.format {
            Format::Text => row.write_text(&mut self.lines),
            Format::Jsonl => serde_json::to_writer(&mut self.lines, row)?,
            Format::Csv => return Ok(self.csv.serialize(row)?),
        }
        self.lines.push(b'\n');
        Ok(())
    }

    /// The line that a row would have. Nothing may be waiting to be written.
    pub fn line_of(&mut self, row: &impl Row) -> Result<Vec<u8>> {
        self.row(row)?;
        self.take_csv()?;
        Ok(std::mem::take(&mut self.lines))
    }

    /// Sets the starts of the lines to come.
    pub fn start_lines_with(&mut self, own_columns: Vec<u8>) {
        self.own_columns = (own_columns, 0);
    }

    /// Adds a line for standard error.
    pub fn message(&mut self, message: impl fmt::Display) {
        self.messages += &printable(&message.to_string());
        self.messages.push('\n');
    }

    /// Writes all that has been added.
    pub fn flush(&mut self) -> Result<()> {
        self.take_csv()?;
        let (starts, used) = &mut self.own_columns;
        if !starts.is_empty() {
            let mut joined = Vec::with_capacity(starts.len() + self.lines.len());
            for (line, start) in self
                .lines
                .split_inclusive(|&byte| byte == b'\n')
                .zip(starts[*used..].split(|&byte| byte == b'\n'))
            {
                // In JSON, the start has opened the object already.
                joined.extend_from_slice(start);
                joined.extend_from_slice(&line[usize::from(self.format == Format::Jsonl)..]);
                *used += start.len() + 1;
            }
            self.lines = joined;
        }
        self.destination.write(&self.lines)?;
        tell(&self.messages);
        self.lines.clear();
        self.messages.clear();
        Ok(())
    }

    fn take_csv(&mut self) -> Result<()> {
        if self.format == Format::Csv {
            self.lines = std::mem::replace(&mut self.csv, csv_writer(vec![])).into_inner()?;
        }
        Ok(())
    }
}

pub fn csv_writer<W: Write>(out: W) -> csv::Writer<W> {
    // A small buffer is quick to set up, and the writer's own bytes are buffered again.
    csv::WriterBuilder::new().has_headers(false).buffer_capacity(1024).from_writer(out)
}

/// Writes whole lines to standard output.
pub fn print(lines: &[u8]) -> Result<()> {
    io::stdout().write_all(lines).context("cannot write the results")
}

/// Writes the program's own text to standard error. Results matter more, so a failure is ignored.
pub fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes a line that may quote a user or a server to standard error.
pub fn warn(message: &str) {
    tell(&format!("{}\n", printable(message)));
}

#[inline]
pub fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer + TryInto<u8>) {
    // Nearly all are tiles or lengths, for which copying out of a buffer costs more than the digits.
    match number.try_into() {
        Ok(ones @ 0..10) => out.push(b'0' + ones),
        Ok(small @ 10..100) => out.extend_from_slice(&[b'0' + small / 10, b'0' + small % 10]),
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

/// The text with its control characters spelled out, so that a terminal shows them and obeys none.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut safe = String::new();
    for letter in text.chars() {
        match letter.is_control() {
            true => safe.extend(letter.escape_default()),
            false => safe.push(letter),
        }
    }
    safe.into()
}

/// A field that may hold a user's text.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a str, pub Format);

impl<'a> Text<'a> {
    /// The text as it is written. In CSV, an apostrophe keeps a spreadsheet from running it as a formula.
    #[inline]
    pub fn safe(self) -> Cow<'a, str> {
        let Text(text, Format::Csv) = self else { return self.0.into() };
        let text = printable(text);
        let is_number = || text.parse().is_ok_and(f64::is_finite);
        match text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number() {
            true => format!("'{text}").into(),
            false => text,
        }
    }
}

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.safe())
    }
}

/// Tiles as a list in JSON, and otherwise as `1 2 3/4 5 6/7 8 0`. A free cell is `*`.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub tiles: &'a [Tile],
    pub width: usize,
    pub format: Format,
    pub has_free_cells: bool,
}

impl<'a> Grid<'a> {
    /// A goal's tiles, or a board's.
    pub fn of(goal: &'a impl AsRef<Goal>, format: Format) -> Grid<'a> {
        let goal = goal.as_ref();
        Grid {
            tiles: goal.tiles(),
            width: goal.shape().width(),
            format,
            has_free_cells: goal.has_free_cells(),
        }
    }

    pub fn to_text(self) -> Vec<u8> {
        let mut text = Vec::with_capacity(4 * self.tiles.len());
        self.write_text(&mut text);
        text
    }

    /// Writes what [`Board`](crate::Board)'s `Display` does, several times faster.
    pub fn write_text(&self, out: &mut Vec<u8>) {
        for row in self.tiles.chunks(self.width) {
            for &tile in row {
                match tile {
                    Goal::FREE if self.has_free_cells => out.push(b'*'),
                    _ => write_number(out, tile),
                }
                out.push(b' ');
            }
            out.pop();
            out.push(b'/');
        }
        out.pop();
    }
}

impl Serialize for Grid<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cell = |&tile: &Tile| if tile == Goal::FREE { Value::from("*") } else { tile.into() };
        match self.format {
            Format::Jsonl if self.has_free_cells => {
                serializer.collect_seq(self.tiles.iter().map(cell))
            }
            Format::Jsonl => self.tiles.serialize(serializer),
            _ => serializer.serialize_bytes(&self.to_text()),
        }
    }
}

/// What starts the stats in a line of text.
pub const STATS_TEXT: &str = " nodes=";

/// Ends a line of text with the columns of `--stats`, if it has them.
#[inline]
pub fn write_stats(out: &mut Vec<u8>, nodes: Option<u64>, search_time_us: Option<u64>) {
    if let Some((nodes, time)) = nodes.zip(search_time_us) {
        out.extend_from_slice(format!("{STATS_TEXT}{nodes} search_time_us={time}").as_bytes());
    }
}
