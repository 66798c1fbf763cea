//! Lets Python see a job that runs without the GIL, and stop it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use slidesolve::{
    Cancel, LongBoard, Move, Notation,
    notation::{moves_from_zero, write_moves},
};

/// A job's link to Python. Clones share it.
#[derive(Clone)]
pub struct Watch(Arc<Shared>);

struct Shared {
    /// Called with the boards that are done, all of the boards, how far a build of tables is, and
    /// the long boards.
    report: Option<Py<PyAny>>,
    /// How the long boards' solutions are written, if they were asked for, and which boards count from 0.
    notation: Option<(Notation, Vec<usize>)>,
    cancel: Cancel,
    raised: Mutex<Option<PyErr>>,
    /// As of the latest poll.
    long_boards: Mutex<Vec<LongBoard>>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(report: Option<Py<PyAny>>, notation: Option<(Notation, Vec<usize>)>) -> Watch {
        let (cancel, raised, long_boards) = Default::default();
        Watch(Arc::new(Shared { report, notation, cancel, raised, long_boards }))
    }

    /// Cancelled once Python has raised an exception.
    pub fn cancel(&self) -> &Cancel {
        &self.0.cancel
    }

    /// Runs Python's signal handlers, and reports the progress. Call it on the caller's thread.
    pub fn poll(&self, done: u64, total: u64, build: Option<f32>, long_boards: Vec<LongBoard>) {
        *lock(&self.0.long_boards) = long_boards;
        self.call(|py| {
            py.check_signals()?;
            let Some(report) = &self.0.report else { return Ok(()) };
            report.call1(py, (done, total, build, self.long_boards(py)?)).map(drop)
        });
    }

    /// The long boards, as Python's `LongBoard`s.
    fn long_boards<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let convert = |board: LongBoard| {
            let asked = board.moves.as_ref().zip(self.0.notation.as_ref());
            let moves = asked.map(|(letters, &(notation, ref from_zero))| {
                let (mut moves, steps) =
                    (String::new(), letters.chars().filter_map(Move::from_letter));
                write_moves(&mut moves, &board.board, steps, notation);
                let is_from_zero = from_zero.binary_search(&(board.index as usize)).is_ok();
                if notation == Notation::Number && is_from_zero {
                    moves_from_zero(&moves)
                } else {
                    moves
                }
            });
            py.import("slidesolve._rows")?.getattr("LongBoard")?.call1((
                board.index,
                board.lower_bound,
                board.steps,
                moves,
                board.stats.nodes,
                board.stats.search_time.as_secs_f64(),
                board.time_left.map(|left| left.as_secs_f64()),
                board.to_string(),
            ))
        };
        let boards = lock(&self.0.long_boards).clone();
        boards.into_iter().map(convert).collect()
    }

    /// Takes the GIL for `work`, unless the job is cancelled. An exception cancels it.
    pub fn call(&self, work: impl FnOnce(Python) -> PyResult<()>) {
        if !self.0.cancel.is_cancelled()
            && let Err(error) = Python::attach(work)
        {
            *lock(&self.0.raised) = Some(error);
            self.0.cancel.cancel();
        }
    }

    /// Why the job ended early, if it did, with the bounds reached as the exception's `long_boards`.
    /// Python's own exception comes before the job's.
    ///
    /// A signal that came since the last poll is handled here, so that its exception gets the results.
    pub fn failure(&self, py: Python, ended: PyResult<()>) -> PyResult<Option<PyErr>> {
        let raised = lock(&self.0.raised).take();
        let failure = raised.or_else(|| py.check_signals().err()).or(ended.err());
        if let Some(error) = &failure {
            error.value(py).setattr("long_boards", self.long_boards(py)?)?;
        }
        Ok(failure)
    }
}
