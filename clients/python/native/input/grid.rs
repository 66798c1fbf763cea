//! One board's numbers, flat or in rows.

use std::{
    fmt::{Display, Write},
    ops::Range,
};

use pyo3::{
    exceptions::PyTypeError,
    intern,
    prelude::*,
    types::{PyBytes, PyFloat, PyInt, PyList, PySequence, PyString, PyTuple},
};
use slidesolve::{
    Shape,
    notation::{GoalSpec, ReadError, counts_from_zero},
    puzzle::Tile,
};

use crate::value_error;

/// A tile, or [`MARK`].
pub type Number = i16;

/// A blank that is written as -1 or is missing. Beside it, tiles may count from 0.
const MARK: Number = -1;

/// A goal's `"*"`.
const FREE: Number = -2;

/// A sequence such as a `range` is read no further than this, which is already too long for a board.
const MOST_ITEMS: usize = Shape::MAX_SIDE * Shape::MAX_SIDE + 1;

/// The number that a value stands for, if any. NaN is how pandas and Arrow hand over `None`.
#[inline]
pub fn number(value: f64) -> Option<Number> {
    let whole = value as Number;
    match f64::from(whole) == value && (MARK..=Tile::MAX.into()).contains(&whole) {
        true => Some(whole),
        false => value.is_nan().then_some(MARK),
    }
}

/// Where a value is: in which argument and, if that has many boards, in which of them.
#[derive(Clone, Copy)]
pub struct Place(pub &'static str, pub Option<usize>);

impl Place {
    pub fn is_free_cell(self, text: &Bound<PyString>) -> bool {
        self.0 == "goal" && text == "*"
    }

    pub fn refuse(self, value: impl Display) -> String {
        let index = self.1.map_or_else(String::new, |index| format!("[{index}]"));
        format!(
            "{}{index} has {value}: a tile is a whole number from 0 to 255, \
             and the blank may also be -1 or None",
            self.0
        )
    }
}

/// A Python value, as far as reading boards cares.
pub enum Value<'py> {
    Number(f64),
    /// `None`, NaN or `pandas.NA`.
    Missing,
    Text(Bound<'py, PyString>),
    Sequence(Vec<Bound<'py, PyAny>>),
    Other,
}

impl<'py> Value<'py> {
    #[inline]
    pub fn of(value: &Bound<'py, PyAny>) -> PyResult<Value<'py>> {
        if value.is_exact_instance_of::<PyInt>() {
            let number = value.extract::<i64>().map_or(f64::INFINITY, |number| number as f64);
            return Ok(Value::Number(number));
        }
        Value::of_any(value)
    }

    fn of_any(value: &Bound<'py, PyAny>) -> PyResult<Value<'py>> {
        Ok(if let Ok(list) = value.cast::<PyList>() {
            Value::Sequence(list.iter().collect())
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            Value::Sequence(tuple.iter().collect())
        } else if let Ok(text) = value.cast::<PyString>() {
            Value::Text(text.clone())
        } else if let Ok(float) = value.cast::<PyFloat>() {
            Some(float.value())
                .filter(|float| !float.is_nan())
                .map_or(Value::Missing, Value::Number)
        } else if let Some(to_list) = value.getattr_opt(intern!(value.py(), "tolist"))? {
            // An array, a tensor or one of their scalars. A few scalars have no Python equal.
            let plain = to_list.call0()?;
            if plain.get_type().is(value.get_type()) { Value::Other } else { Value::of(&plain)? }
        } else if value.is_none() || value.get_type().name()? == "NAType" {
            Value::Missing
        } else if value.cast::<PySequence>().is_ok() && !value.is_instance_of::<PyBytes>() {
            Value::Sequence(value.try_iter()?.take(MOST_ITEMS).collect::<PyResult<_>>()?)
        } else {
            Value::Other
        })
    }
}

/// One board's numbers. They are not yet known to be a board.
#[derive(Default)]
pub struct Grid {
    pub numbers: Vec<Number>,
    /// The length of each row, if it has rows.
    rows: Vec<usize>,
}

impl Grid {
    /// Replaces its contents with `items`, which are tiles or rows of them.
    pub fn read(&mut self, items: &[Bound<PyAny>], place: Place) -> PyResult<()> {
        self.numbers.clear();
        self.rows.clear();
        for item in items {
            match Value::of(item)? {
                Value::Sequence(row) if self.numbers.len() == self.rows.iter().sum::<usize>() => {
                    row.iter().try_for_each(|tile| self.push(Value::of(tile)?, tile, place))?;
                    self.rows.push(row.len());
                }
                value if self.rows.is_empty() => self.push(value, item, place)?,
                _ => self.push(Value::Other, item, place)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, value: Value, source: &Bound<PyAny>, place: Place) -> PyResult<()> {
        self.numbers.push(match value {
            Value::Missing => MARK,
            Value::Text(text) if place.is_free_cell(&text) => FREE,
            Value::Number(value) => {
                number(value).ok_or_else(|| value_error(place.refuse(source)))?
            }
            _ => return Err(wrong_type(source, place)),
        });
        Ok(())
    }

    pub fn blanks(&self) -> usize {
        self.numbers.iter().filter(|&&number| number == 0 || number == MARK).count()
    }

    pub fn longest_row(&self) -> usize {
        self.rows.iter().copied().max().unwrap_or(0)
    }

    /// Its shape. `width` serves if it has no rows, and without either it is square.
    pub fn shape(&self, width: Option<usize>) -> Result<Shape, String> {
        let own = self.rows.first().copied();
        if let Some((&found, expected)) = self.rows.iter().find(|&&row| Some(row) != own).zip(own) {
            return Err(ReadError::Ragged { found, expected }.to_string());
        }
        let shape = Shape::holding(self.numbers.len(), own.or(width).unwrap_or(0));
        shape.map_err(|error| error.to_string())
    }

    /// The goal that it spells. A flat one takes the shape of the board that it is for.
    pub fn goal(&self) -> Result<GoalSpec, String> {
        let width = self.rows.first().map(|_| self.shape(None)).transpose();
        let width = width.map_err(|cause| format!("in the goal, {cause}"))?.map(Shape::width);
        spell(&self.numbers, width).parse().map_err(|error: ReadError| error.to_string())
    }
}

pub fn wrong_type(value: &Bound<PyAny>, place: Place) -> PyErr {
    PyTypeError::new_err(place.refuse(format!("a value of {}", value.get_type())))
}

/// Whether the tiles of one argument's boards count from 0 or from 1.
///
/// It is decided for all of them together. Alone, a board that has lost its highest tile to a missing
/// value looks like one that counts from 0.
#[derive(Default)]
pub struct Numbering {
    /// Whether some board has the tile that only counting from 1 reaches.
    counts_from_one: bool,
    /// Each board that by itself counts from 0: its index, its place among the tiles, and its mark's.
    marked: Vec<(usize, Range<usize>, usize)>,
}

impl Numbering {
    /// Appends the numbers of the board with this index as tiles.
    #[inline]
    pub fn pack(&mut self, index: usize, numbers: &[Number], tiles: &mut Vec<Tile>) {
        let start = tiles.len();
        tiles.extend(numbers.iter().map(|&number| number.max(0) as Tile));
        self.counts_from_one =
            self.counts_from_one || numbers.contains(&(numbers.len() as Number - 1));
        if !self.counts_from_one && counts_from_zero(numbers.iter().map(|&n| n.try_into().ok())) {
            let mark = numbers.iter().take_while(|&&number| number != MARK).count();
            self.marked.push((index, start..tiles.len(), start + mark));
        }
    }

    /// Renumbers the boards from 1 if they count from 0, and returns the indexes of those that did.
    pub fn finish(self, tiles: &mut [Tile]) -> Vec<usize> {
        let renumber = |(index, board, mark): (usize, Range<usize>, usize)| {
            tiles[board].iter_mut().for_each(|tile| *tile = tile.saturating_add(1));
            tiles[mark] = 0;
            index
        };
        self.marked.into_iter().filter(|_| !self.counts_from_one).map(renumber).collect()
    }
}

/// The numbers as text, for the engine's reader, which knows the ways to number tiles.
fn spell(numbers: &[Number], width: Option<usize>) -> String {
    let mut text = String::new();
    for (cell, number) in numbers.iter().enumerate() {
        let gap = if width.is_some_and(|width| cell % width == 0) { "/" } else { " " };
        let word: &dyn Display = if *number == FREE { &"*" } else { number };
        write!(text, "{}{word}", if cell == 0 { "" } else { gap }).expect("a string grows");
    }
    text
}
