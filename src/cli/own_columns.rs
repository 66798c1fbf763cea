//! `--keep-columns`: a record's own fields, written as the start of its result's line.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde_json::value::RawValue;

use super::{
    input::BoardAndGoal,
    output::{Format, Grid, Text, csv_writer},
};
use crate::{
    notation::{Field, ReadOptions, Record},
    puzzle::{Frame, Goal},
};

/// Put before the name of a field whose own name is taken.
const RENAMED: &str = "input_";

/// Writes the part of each line that comes before the result's columns.
pub struct OwnColumns {
    format: Format,
    /// The result's columns.
    taken: Vec<&'static str>,
    /// The fields that were read as the id, the board and the goal, which are written as they were understood.
    replaced: Vec<&'static str>,
    /// Whether any record may have another goal than the standard one, with no field to say so.
    has_other_goals: bool,
    /// In CSV, the columns, which the first record decides.
    header: Option<Vec<String>>,
}

/// A value on its way out.
enum Cell<'a> {
    Own(Field<'a>),
    Board(Grid<'a>),
    /// A board in the record's own numbering, which its moves are in too. The blank is -1, or `_` in CSV.
    FromZero(&'a Goal),
    Width(usize),
    Null,
}

impl OwnColumns {
    pub fn new(
        format: Format,
        result_columns: &[&'static str],
        options: &ReadOptions,
    ) -> OwnColumns {
        let chosen = [
            ("id", &options.id_column),
            ("tiles", &options.tiles_column),
            ("goal", &options.goal_column),
        ];
        let is_read = |(name, column): &(&str, &Option<String>)| {
            column.as_ref().is_none_or(|c| c.eq_ignore_ascii_case(name))
        };
        OwnColumns {
            format,
            taken: [result_columns, &["tiles", "goal"]].concat(),
            replaced: chosen.into_iter().filter(is_read).map(|(name, _)| name).collect(),
            has_other_goals: options.goal_is_given
                || options.pairs
                || options.goal_column.is_some(),
            header: None,
        }
    }

    /// Appends a record's line: its cells and a comma in CSV, or the start of its object in JSON. In CSV,
    /// the first record also returns the header's start.
    pub fn write(
        &mut self,
        record: &Record,
        puzzle: Option<&BoardAndGoal>,
        out: &mut Vec<u8>,
    ) -> Result<Option<Vec<u8>>> {
        let cells = self.cells(record, puzzle);
        if self.format == Format::Jsonl {
            out.push(b'{');
            for (name, cell) in &cells {
                serde_json::to_writer(&mut *out, name)?;
                out.push(b':');
                write_json(cell, out)?;
                out.push(b',');
            }
            out.push(b'\n');
            return Ok(None);
        }
        let is_first = self.header.is_none();
        let header = self
            .header
            .get_or_insert_with(|| cells.iter().map(|(name, _)| name.to_string()).collect());
        let is_lost = |(name, cell): &&(Cow<str>, Cell)| {
            !matches!(cell, Cell::Null) && !header.iter().any(|own| own == name)
        };
        if let Some((name, _)) = cells.iter().find(is_lost) {
            bail!(
                "line {}: the first record had no {name:?}, so CSV has no column for it; use --format jsonl",
                record.line
            );
        }
        // An empty last cell leaves the comma that the result's columns follow.
        let mut csv = csv_writer(&mut *out);
        for (at, column) in header.iter().enumerate() {
            let in_place = cells.get(at).filter(|(name, _)| name == column);
            match in_place.or_else(|| cells.iter().find(|(name, _)| name == column)) {
                Some((_, Cell::Own(field))) => {
                    csv.write_field(Text(&text_of(field), Format::Csv).safe().as_bytes())?
                }
                Some((_, Cell::Board(grid))) => csv.write_field(grid.to_text())?,
                Some((_, Cell::FromZero(board))) => {
                    let tiles = Vec::from_iter(from_zero(board).map(|tile| tile.to_string()));
                    let rows = tiles.chunks(board.shape().width()).map(|row| row.join(" "));
                    csv.write_field(Vec::from_iter(rows).join("/").replace("-1", "_"))?
                }
                _ => csv.write_field("")?,
            }
        }
        csv.write_record([""])?;
        csv.flush()?;
        if !is_first {
            return Ok(None);
        }
        let mut names = csv_writer(Vec::new());
        names.write_record(
            header
                .iter()
                .map(|name| Text(name, Format::Csv).safe().into_owned())
                .chain([String::new()]),
        )?;
        Ok(Some(names.into_inner()?))
    }

    fn cells<'a>(
        &self,
        record: &Record<'a>,
        puzzle: Option<&BoardAndGoal<'a>>,
    ) -> Vec<(Cow<'a, str>, Cell<'a>)> {
        let mut cells: Vec<(Cow<str>, Cell)> = Vec::new();
        // Where the record is invalid, its own text stands in for the board and the goal.
        let [mut tiles, mut goal] = [None, None];
        for field in record.fields() {
            match field.name {
                "tiles" if self.replaced.contains(&"tiles") && tiles.is_none() => {
                    tiles = Some(Cell::Own(field))
                }
                "goal" if self.replaced.contains(&"goal") && goal.is_none() => {
                    goal = Some(Cell::Own(field))
                }
                "id" if self.replaced.contains(&"id") && record.id.is_some() => {}
                own => {
                    let mut name = Cow::from(own);
                    while self.taken.contains(&&*name)
                        || cells.iter().any(|(used, _)| *used == name)
                        || name != own && record.fields().any(|other| other.name == name)
                    {
                        name = format!("{RENAMED}{name}").into();
                    }
                    cells.push((name, Cell::Own(field)));
                }
            }
        }
        let has_goal = goal.is_some() || record.goal.is_some() || self.has_other_goals;
        let grid = |tiles: &'a Goal| match record.counts_from_zero {
            true => Cell::FromZero(tiles),
            false => Cell::Board(Grid::of(tiles, self.format)),
        };
        cells.push((
            "tiles".into(),
            puzzle.map(|puzzle| grid(puzzle.board.as_ref())).or(tiles).unwrap_or(Cell::Null),
        ));
        // A list of tiles does not show its rows.
        if self.format == Format::Jsonl && !cells.iter().any(|(name, _)| name == "width") {
            cells.push((
                "width".into(),
                puzzle.map_or(Cell::Null, |puzzle| Cell::Width(puzzle.board.shape().width())),
            ));
        }
        let is_standard =
            |puzzle: &&BoardAndGoal| puzzle.goal == Frame::standard(puzzle.goal.shape()).goal();
        let has_column =
            self.header.as_ref().map(|header| header.iter().any(|name| name == "goal"));
        if has_column.unwrap_or(has_goal) || puzzle.is_some_and(|puzzle| !is_standard(&puzzle)) {
            cells.push((
                "goal".into(),
                puzzle.map(|puzzle| grid(puzzle.goal)).or(goal).unwrap_or(Cell::Null),
            ));
        }
        cells
    }
}

fn from_zero(board: &Goal) -> impl Iterator<Item = i16> {
    board.tiles().iter().map(|&tile| i16::from(tile) - 1)
}

/// A field as a cell of CSV: a JSON string without its quotes, null as nothing, and other JSON as written.
fn text_of<'a>(field: &Field<'a>) -> Cow<'a, str> {
    match field.raw {
        "null" if field.is_json => "".into(),
        raw if field.is_json && raw.starts_with('"') => {
            serde_json::from_str::<String>(raw).map_or(raw.into(), Cow::from)
        }
        raw => raw.into(),
    }
}

fn write_json(cell: &Cell, out: &mut Vec<u8>) -> serde_json::Result<()> {
    match cell {
        Cell::Own(field)
            if field.is_json && serde_json::from_str::<&RawValue>(field.raw).is_ok() =>
        {
            // In JSON, a line break can only stand between values.
            out.extend(field.raw.bytes().filter(|byte| !matches!(byte, b'\n' | b'\r')));
            Ok(())
        }
        Cell::Own(field) => serde_json::to_writer(out, field.raw),
        Cell::Board(grid) => serde_json::to_writer(out, grid),
        Cell::FromZero(board) => serde_json::to_writer(out, &Vec::from_iter(from_zero(board))),
        Cell::Width(width) => serde_json::to_writer(out, width),
        Cell::Null => serde_json::to_writer(out, &()),
    }
}
