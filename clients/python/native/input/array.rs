//! Many boards in one NumPy array of numbers.

use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyList, PyTuple},
};
use slidesolve::{Shape, puzzle::Tile};

use super::{
    grid::{self, Numbering, Place},
    list::{List, Tiles},
};
use crate::value_error;

/// `value` as an array, if it is one. Asking NumPy about a list would import it for nothing.
pub fn cast<'a, 'py>(value: &'a Bound<'py, PyAny>) -> Option<&'a Bound<'py, PyUntypedArray>> {
    let is_plain = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
    if is_plain { None } else { value.cast().ok() }
}

/// The boards in an array of shape (n, height, width) or (n, cells), or `None` for any other value.
pub fn read<'py>(
    value: &Bound<'py, PyAny>,
    name: &'static str,
    width: Option<usize>,
) -> PyResult<Option<List<'py>>> {
    let Some(array) = cast(value) else { return Ok(None) };
    let (kind, size) = (array.dtype().kind(), array.dtype().itemsize());
    if array.ndim() < 2 || kind == b'O' {
        return Ok(None);
    } else if !b"iuf".contains(&kind) {
        return Err(PyTypeError::new_err(Place(name, None).refuse(array.dtype())));
    }
    let unfit = |cause: String| {
        let sides: Vec<String> = array.shape().iter().map(usize::to_string).collect();
        value_error(format!("{name} has the shape ({}): {cause}", sides.join(", ")))
    };
    let shape = match *array.shape() {
        [_, cells] => Shape::holding(cells, width.unwrap_or(0)),
        [_, height, width] => Shape::new(width, height),
        _ => return Err(unfit("boards have at most three dimensions".into())),
    };
    let shape = shape.map_err(|error| unfit(error.to_string()))?;
    let (tiles, from_zero) = match (kind, size) {
        (b'u', 1) => (Tiles::Borrowed(require::<Tile>(array)?.try_readonly()?), vec![]),
        (b'i', 1) => pack::<i8>(array, name, shape, integer_tile, f64::from)?,
        (b'i', 2) => pack::<i16>(array, name, shape, integer_tile, f64::from)?,
        (b'i', 4) => pack::<i32>(array, name, shape, integer_tile, f64::from)?,
        (b'i', 8) => pack::<i64>(array, name, shape, integer_tile, |number| number as f64)?,
        _ => pack::<f64>(array, name, shape, float_tile, f64::from)?,
    };
    Ok(Some(List::packed(shape, array.shape()[0], tiles, from_zero)))
}

fn integer_tile(value: impl TryInto<Tile>) -> Option<Tile> {
    value.try_into().ok()
}

fn float_tile(value: f64) -> Option<Tile> {
    grid::number(value).and_then(integer_tile)
}

/// The array itself if its elements are `T`s in one aligned row-major block, or else such a copy.
fn require<'py, T: Element>(
    array: &Bound<'py, PyUntypedArray>,
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let py = array.py();
    let required = py.import("numpy")?.call_method1("require", (array, T::get_dtype(py), "CA"))?;
    Ok(required.cast_into()?)
}

/// The tiles, and the indexes of the boards whose tiles counted from 0.
fn pack<T: Element + Copy>(
    array: &Bound<PyUntypedArray>,
    name: &'static str,
    shape: Shape,
    to_tile: impl Fn(T) -> Option<Tile> + Sync,
    to_float: impl Fn(T) -> f64 + Sync,
) -> PyResult<(Tiles<'static>, Vec<usize>)> {
    let values = require::<T>(array)?.try_readonly()?;
    let values = values.as_slice()?;
    let tiles = array.py().detach(|| {
        // Most arrays hold only tiles, and one pass over them is much faster than the loop below.
        let mut are_tiles = true;
        let narrow = |&value: &T| {
            let tile = to_tile(value);
            are_tiles &= tile.is_some();
            tile.unwrap_or(0)
        };
        let mut tiles: Vec<Tile> = values.iter().map(narrow).collect();
        if are_tiles {
            return Ok((tiles, vec![]));
        }
        tiles.clear();
        let (mut numbering, mut numbers) = (Numbering::default(), vec![0; shape.cells()]);
        for (index, board) in values.chunks(shape.cells()).enumerate() {
            for (number, value) in numbers.iter_mut().zip(board.iter().map(|&v| to_float(v))) {
                let refuse = || value_error(Place(name, Some(index)).refuse(value));
                *number = grid::number(value).ok_or_else(refuse)?;
            }
            numbering.pack(index, &numbers, &mut tiles);
        }
        let from_zero = numbering.finish(&mut tiles);
        PyResult::Ok((tiles, from_zero))
    });
    tiles.map(|(tiles, from_zero)| (Tiles::Owned(tiles), from_zero))
}
