//! One argument's boards, in whatever form they came.

use std::collections::BTreeSet;

use numpy::{PyReadonlyArrayDyn, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::{prelude::*, types::PyString};
use slidesolve::{Board, Shape, notation::GoalSpec, puzzle::Tile};

use super::{
    array,
    grid::{self, Grid, Numbering, Place, Value},
    text,
};

/// The cells of the smallest board, and of the largest.
const FEWEST_CELLS: usize = 4;
const MOST_CELLS: usize = Shape::MAX_SIDE * Shape::MAX_SIDE;

/// A number this large is a 3x3 board's digits, which pandas reads from a CSV file as an integer.
const SMALLEST_DIGIT_STRING: f64 = 1e7;

/// Records in order. Their tiles have not been checked.
pub struct List<'py> {
    tiles: Tiles<'py>,
    pub(super) runs: Vec<Run>,
    len: usize,
    /// Whether the argument was one board, and not a list of them.
    pub is_one: bool,
    /// The indexes of the boards whose tiles counted from 0, in order.
    pub from_zero: Vec<usize>,
}

/// A byte a tile, boards end to end.
pub enum Tiles<'py> {
    Borrowed(PyReadonlyArrayDyn<'py, Tile>),
    Owned(Vec<Tile>),
}

/// Consecutive records.
pub enum Run {
    /// Boards of one shape, with the goal that their text gave them, if it gave any.
    Boards { shape: Shape, count: usize, goal: Option<Box<GoalSpec>> },
    /// One record that is not a board, and why.
    Invalid(String),
}

/// Collects records one at a time.
#[derive(Default)]
pub struct Builder {
    tiles: Vec<Tile>,
    numbering: Numbering,
    from_zero: Vec<usize>,
    runs: Vec<Run>,
    len: usize,
}

impl Builder {
    pub fn push_board(&mut self, board: &Board, goal: Option<&GoalSpec>, from_zero: bool) {
        self.from_zero.extend(from_zero.then_some(self.len));
        self.tiles.extend_from_slice(board.tiles());
        self.count_board(board.shape(), goal);
    }

    pub fn push_invalid(&mut self, cause: String) {
        self.runs.push(Run::Invalid(cause));
        self.len += 1;
    }

    fn push_grid(&mut self, grid: &Grid, width: Option<usize>) {
        match grid.shape(width) {
            Ok(shape) => {
                self.numbering.pack(self.len, &grid.numbers, &mut self.tiles);
                self.count_board(shape, None);
            }
            Err(cause) => self.push_invalid(cause),
        }
    }

    fn count_board(&mut self, shape: Shape, goal: Option<&GoalSpec>) {
        self.len += 1;
        match self.runs.last_mut() {
            Some(Run::Boards { shape: last, count, goal: own })
                if (*last, own.as_deref()) == (shape, goal) =>
            {
                *count += 1;
            }
            _ => self.runs.push(Run::Boards { shape, count: 1, goal: goal.cloned().map(Box::new) }),
        }
    }

    fn finish(mut self, is_one: bool) -> List<'static> {
        let mut from_zero = [self.from_zero, self.numbering.finish(&mut self.tiles)].concat();
        from_zero.sort_unstable();
        List { tiles: Tiles::Owned(self.tiles), runs: self.runs, len: self.len, is_one, from_zero }
    }
}

impl<'py> List<'py> {
    pub(super) fn packed(
        shape: Shape,
        count: usize,
        tiles: Tiles<'py>,
        from_zero: Vec<usize>,
    ) -> List<'py> {
        let runs = vec![Run::Boards { shape, count, goal: None }];
        List { tiles, runs, len: count, is_one: false, from_zero }
    }

    pub(super) fn read(
        value: &Bound<'py, PyAny>,
        name: &'static str,
        width: Option<usize>,
    ) -> PyResult<List<'py>> {
        let (mut records, mut grid) = (Builder::default(), Grid::default());
        if let Ok(text) = value.cast::<PyString>() {
            text::push_all(&mut records, &text.to_string_lossy(), width);
            let is_one = records.len == 1;
            return Ok(records.finish(is_one));
        } else if read_one_board(value, width, &mut grid, name)? {
            records.push_grid(&grid, width);
            return Ok(records.finish(true));
        } else if let Some(list) = array::read(value, name, width)? {
            return Ok(list);
        }
        for (index, item) in value.try_iter()?.enumerate() {
            let (item, place) = (item?, Place(name, Some(index)));
            value.py().check_signals()?;
            match Value::of(&item)? {
                Value::Sequence(items) => {
                    grid.read(&items, place)?;
                    records.push_grid(&grid, width);
                }
                Value::Text(text) => text::push_one(&mut records, &text.to_string_lossy(), width),
                Value::Number(_) => text::push_one(&mut records, &item.to_string(), width),
                Value::Missing => records.push_invalid("the board is missing".into()),
                Value::Other => return Err(grid::wrong_type(&item, place)),
            }
        }
        Ok(records.finish(false))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub(super) fn tiles(&self) -> PyResult<&[Tile]> {
        Ok(match &self.tiles {
            Tiles::Borrowed(array) => array.as_slice()?,
            Tiles::Owned(tiles) => tiles,
        })
    }

    /// The shape of the boards, if they are one run and have no goal of their own.
    pub(super) fn only_shape(&self) -> Option<Shape> {
        let [Run::Boards { shape, goal: None, .. }] = self.runs[..] else { return None };
        Some(shape)
    }
}

/// Whether `value` is one board, and not a list of them.
#[pyfunction]
pub fn is_one_board(value: &Bound<PyAny>, width: Option<usize>) -> PyResult<bool> {
    Ok(value.is_instance_of::<PyString>()
        || read_one_board(value, width, &mut Grid::default(), "goal")?)
}

/// Reads `value` into `grid` if it is the numbers of one board, and says whether it is.
fn read_one_board(
    value: &Bound<PyAny>,
    width: Option<usize>,
    grid: &mut Grid,
    name: &'static str,
) -> PyResult<bool> {
    let is_too_large = |array: &Bound<PyUntypedArray>| array.ndim() > 2 || array.len() > MOST_CELLS;
    if value.len()? > MOST_CELLS || array::cast(value).is_some_and(is_too_large) {
        return Ok(false);
    }
    let Value::Sequence(items) = Value::of(value)? else { return Ok(false) };
    let place = Place(name, None);
    match first_present(&items)? {
        Value::Number(number) if number < SMALLEST_DIGIT_STRING => {
            grid.read(&items, place).map(|()| true)
        }
        Value::Text(text) if place.is_free_cell(&text) => grid.read(&items, place).map(|()| true),
        Value::Sequence(row) if (2..=Shape::MAX_SIDE).contains(&items.len()) => {
            // What is not rows of numbers is read again as a list, which names any fault's place.
            Ok(grid.read(&items, place).is_ok() && is_grid(grid, row.len(), width))
        }
        _ => Ok(false),
    }
}

fn first_present<'py>(items: &[Bound<'py, PyAny>]) -> PyResult<Value<'py>> {
    let mut values = items.iter().map(Value::of);
    values.find(|value| !matches!(value, Ok(Value::Missing))).unwrap_or(Ok(Value::Missing))
}

/// Whether rows of numbers are one board. If not, each is a flat board.
///
/// A board's numbers all differ, while flat boards repeat the same few. The count of different
/// numbers is compared with the midpoint of the two, so that a wrong tile does not change the reading.
fn is_grid(grid: &Grid, row: usize, width: Option<usize>) -> bool {
    match width {
        _ if row < FEWEST_CELLS => true,
        Some(width) => row == width,
        // Tiles may repeat, but the blank may not. Two rows may be flat boards, one of which has lost it.
        None if grid.blanks() == 1
            && (grid.numbers.len() > 2 * row || row.isqrt().pow(2) != row) =>
        {
            true
        }
        None => {
            let different = BTreeSet::from_iter(&grid.numbers).len();
            2 * different > grid.longest_row() + grid.numbers.len()
        }
    }
}

/// One goal, or why it is none.
pub fn goal(value: &Bound<PyAny>, index: Option<usize>) -> PyResult<Result<GoalSpec, String>> {
    let (place, mut grid) = (Place("goal", index), Grid::default());
    let parse = |text: &str| text.parse::<GoalSpec>().map_err(|error| error.to_string());
    Ok(match Value::of(value)? {
        Value::Sequence(items) => grid.read(&items, place).map(|()| grid.goal())?,
        Value::Text(text) => parse(&text.to_string_lossy()),
        Value::Number(_) => parse(&value.to_string()),
        Value::Missing => Err("the goal is missing".into()),
        Value::Other => return Err(grid::wrong_type(value, place)),
    })
}
