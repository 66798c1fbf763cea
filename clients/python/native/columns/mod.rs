//! A job's results, collected a column at a time from the engine or from the wire.
//!
//! Outcomes and verdicts have the proto's numbers. Until a column goes to Python, a missing number
//! is -1, as on the wire.

mod generated;
mod scores;
mod solutions;

use numpy::{Element, IntoPyArray};
use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    types::{IntoPyDict, PyList, PyString},
};
use slidesolve::{Stats, api};

pub use self::{generated::Generated, scores::Scores, solutions::Solutions};

const MISSING: i32 = -1;

const FAILED: &str = "the search failed; its panic message has the cause";

/// A value for Python.
type Object<'py> = PyResult<Bound<'py, PyAny>>;

#[inline]
fn or_missing(number: Option<u32>) -> i32 {
    number.map_or(MISSING, |number| number as i32)
}

/// A lower bound, which is missing if it says nothing: it is 0, and the distance is not known.
#[inline]
fn bound(lower_bound: u32, steps: i32) -> i32 {
    if lower_bound == 0 && steps == MISSING { MISSING } else { lower_bound as i32 }
}

/// Turns each column into an array or a list or, for a call with one board, into its only value.
#[derive(Clone, Copy)]
pub struct Output<'py> {
    pub py: Python<'py>,
    pub is_one: bool,
}

impl<'py> Output<'py> {
    fn plain<T: Element + IntoPyObject<'py> + Copy>(self, column: Vec<T>) -> Object<'py> {
        match self.is_one {
            true => column[0].into_bound_py_any(self.py),
            false => Ok(column.into_pyarray(self.py).into_any()),
        }
    }

    /// Integers if every board has a number, and floats with NaN if one does not.
    fn numbers<T>(self, column: Vec<T>) -> Object<'py>
    where
        T: Element + IntoPyObject<'py> + Copy + Into<i64>,
    {
        let is_missing = |number: T| number.into() == i64::from(MISSING);
        if !column.iter().copied().any(is_missing) {
            return self.plain(column);
        } else if self.is_one {
            return Ok(self.none());
        }
        let float = |&number: &T| if is_missing(number) { f64::NAN } else { number.into() as f64 };
        self.plain(column.iter().map(float).collect())
    }

    fn lists(self, column: Option<Vec<Vec<String>>>) -> Object<'py> {
        match column {
            Some(mut column) if self.is_one => column.swap_remove(0).into_bound_py_any(self.py),
            column => column.into_bound_py_any(self.py),
        }
    }

    fn texts(self, column: Option<Texts>) -> Object<'py> {
        match column {
            None => Ok(self.none()),
            Some(mut column) => {
                column.convert(self.py);
                match self.is_one {
                    true => column.converted.swap_remove(0).into_bound_py_any(self.py),
                    false => Ok(PyList::new(self.py, column.converted)?.into_any()),
                }
            }
        }
    }

    fn details(self, mut details: Details) -> Object<'py> {
        match self.is_one {
            true => details.pop().map(|(_, cause)| cause).into_bound_py_any(self.py),
            false => Ok(details.into_py_dict(self.py)?.into_any()),
        }
    }

    /// `nodes` and `search_time_us`.
    fn costs(self, costs: Option<Costs>) -> PyResult<[Bound<'py, PyAny>; 2]> {
        Ok(match costs {
            Some(costs) => [self.plain(costs.nodes)?, self.plain(costs.microseconds)?],
            None => [self.none(), self.none()],
        })
    }

    fn none(self) -> Bound<'py, PyAny> {
        self.py.None().into_bound(self.py)
    }
}

/// The causes of outcomes or verdicts, each after its board's index.
type Details = Vec<(usize, String)>;

fn extend_details(details: &mut Details, first: usize, later: Vec<api::Detail>) {
    details.extend(later.into_iter().map(|detail| (first + detail.index as usize, detail.text)));
}

/// Strings: first any that are Python's already, and then the rest end to end.
#[derive(Default)]
struct Texts {
    converted: Vec<Py<PyString>>,
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    #[inline]
    fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    #[inline]
    fn push(&mut self, text: &str) {
        self.push_with(|all| all.push_str(text));
    }

    fn convert(&mut self, py: Python) {
        for index in 0..self.ends.len() {
            self.converted.push(PyString::new(py, self.get(index)).unbind());
        }
        self.text.clear();
        self.ends.clear();
    }

    /// One of those that are not converted.
    fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// What each board's searches cost.
#[derive(Default)]
struct Costs {
    nodes: Vec<i64>,
    microseconds: Vec<i64>,
}

impl Costs {
    fn push(&mut self, stats: Stats) {
        self.nodes.push(stats.nodes as i64);
        self.microseconds.push(stats.search_time.as_micros() as i64);
    }

    fn extend_from_wire(&mut self, stats: &[api::SolveStats], rows: usize) {
        for stats in padded(stats, rows) {
            self.nodes.push(stats.map_or(0, |stats| stats.nodes_generated as i64));
            self.microseconds.push(stats.map_or(0, |stats| stats.search_time_us as i64));
        }
    }
}

/// A value for each of so many rows. A wire column is empty if no row has one, or the server is older.
fn padded<T>(column: &[T], rows: usize) -> impl Iterator<Item = Option<&T>> {
    (0..rows).map(|row| column.get(row))
}
