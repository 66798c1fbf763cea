//! The class behind Python's `Solver` and `Client`.

use std::{mem, num::NonZeroUsize, path::PathBuf, process, time::Duration};

use pyo3::{prelude::*, pybacked::PyBackedStr, types::PyTuple};
use slidesolve::{Board, Config, Notation, Options, Recipe, Shape, Solver, client};

use crate::{
    columns::{Generated, Output, Scores, Solutions},
    input::{Input, read_goal},
    local,
    options::{Asked, SolveArguments, VerifyArguments, metric, time_limit},
    remote::Remote,
    value_error,
    watch::Watch,
};

/// Threads that run jobs, here or on servers.
///
/// A forked child has none of those threads, and shares its sockets with the parent. So it must
/// make a backend of its own, and it leaks the one that it inherited.
#[pyclass(frozen, module = "slidesolve._native")]
pub struct Backend {
    /// `None` only while it is dropped.
    runner: Option<Runner>,
    process: u32,
}

enum Runner {
    Local(Solver),
    Remote(Box<Remote>),
}

impl Drop for Backend {
    fn drop(&mut self) {
        if self.is_inherited() {
            mem::forget(self.runner.take());
        }
    }
}

/// A job's end: whether it was for one board, the fields of its result, and any exception. The
/// fields cover the boards before the exception.
type Ended<'py> = PyResult<(bool, Bound<'py, PyTuple>, Option<PyErr>)>;

/// `boards`, `goal` and `width`.
type InputArguments<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Option<usize>);

/// Bytes, or a size such as `2GiB`.
#[derive(FromPyObject)]
enum Memory {
    Bytes(usize),
    Text(String),
}

/// The arguments of `generate`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Wanted<'py> {
    count: u64,
    width: usize,
    height: usize,
    steps: Option<(u32, u32)>,
    per_distance: Option<u64>,
    seed: u64,
    distinct: bool,
    goal: Option<Bound<'py, PyAny>>,
    metric: PyBackedStr,
    time_limit: Option<f64>,
}

impl Wanted<'_> {
    fn recipe(&self) -> PyResult<Recipe> {
        let shape = Shape::new(self.width, self.height).map_err(value_error)?;
        let goal = match &self.goal {
            Some(goal) => read_goal(goal, None)?.resolve(shape).map_err(value_error)?,
            None => Board::standard(shape).into(),
        };
        let steps = self.steps.map(|(least, most)| least..=most);
        let Wanted { count, per_distance, seed, distinct, .. } = *self;
        Ok(Recipe { goal, steps, per_distance, distinct, seed, ..Recipe::new(shape, count) })
    }
}

impl Backend {
    fn new(runner: Runner) -> Backend {
        Backend { runner: Some(runner), process: process::id() }
    }

    fn runner(&self) -> &Runner {
        self.runner.as_ref().expect("it is not being dropped")
    }
}

#[pymethods]
impl Backend {
    /// Starts the engine's workers.
    #[staticmethod]
    fn local(
        workers: Option<NonZeroUsize>,
        cache_dir: Option<PathBuf>,
        memory: Option<Memory>,
    ) -> PyResult<Backend> {
        let bytes = |memory| match memory {
            Memory::Bytes(bytes) => Ok(bytes),
            Memory::Text(text) => (text.parse().map(|size: bytesize::ByteSize| size.0 as usize))
                .map_err(|_| value_error(format!("memory is a size such as 2GiB, not {text:?}"))),
        };
        let (memory, default) = (memory.map(bytes).transpose()?, Config::default());
        let config =
            Config { workers, memory, cache_dir: cache_dir.or(default.cache_dir), ..default };
        Ok(Backend::new(Runner::Local(Solver::new(&config).map_err(local::exception)?)))
    }

    /// Starts a thread for talking to servers. The first job connects.
    #[staticmethod]
    fn remote(
        servers: Vec<String>,
        token: Option<String>,
        ca: Option<Vec<u8>>,
        identity: Option<(Vec<u8>, Vec<u8>)>,
        tls_server_name: Option<String>,
        streams: usize,
        retry_for: f64,
    ) -> PyResult<Backend> {
        let tls = client::Tls { ca, identity };
        let retry_for = Duration::from_secs_f64(retry_for.max(0.0).min(u32::MAX.into()));
        let config = client::Config { servers, token, tls, tls_server_name, streams, retry_for };
        Ok(Backend::new(Runner::Remote(Box::new(Remote::new(config)?))))
    }

    /// Whether another process made it, and so it must not be used.
    fn is_inherited(&self) -> bool {
        self.process != process::id()
    }

    /// Whether any table is being built or loaded. Only dropping the backend stops that.
    fn is_fetching_tables(&self) -> bool {
        matches!(self.runner(), Runner::Local(solver) if solver.tables().iter().any(|table| !table.ready))
    }

    fn solve<'py>(
        &self,
        given: InputArguments<'py>,
        arguments: SolveArguments,
        report: Option<Py<PyAny>>,
    ) -> Ended<'py> {
        let (boards, goal, width) = given;
        let (py, asked) = (boards.py(), Asked::to_solve(arguments)?);

        let input = Input::read(&boards, goal.as_ref(), width)?;
        let (parts, mut results) = (input.parts()?, Solutions::new(asked, input.boards.len()));
        let Options { moves, best_moves, all_solutions, notation, .. } = asked.options;
        if notation == Notation::Number
            && (moves || best_moves || all_solutions)
            && parts.has_identical_tiles()
        {
            return Err(value_error(Notation::NUMBERS_OF_IDENTICAL_TILES));
        }
        let from_zero = &input.boards.from_zero;
        let notation = asked.options.moves.then(|| (asked.options.notation, from_zero.clone()));
        let watch = Watch::new(report, notation);
        let ended = py.detach(|| {
            let ended = match self.runner() {
                Runner::Local(solver) => {
                    local::solve(solver, &parts, asked.options, &watch, &mut results)
                        .map_err(local::exception)
                }
                Runner::Remote(remote) => remote.solve(&parts, asked, &watch, &mut results),
            };
            results.translate(&parts, from_zero, asked.options.notation);
            ended
        });
        let is_one = input.boards.is_one && results.len() == 1;
        Ok((is_one, results.into_fields(Output { py, is_one })?, watch.failure(py, ended)?))
    }

    /// `spell` is told whether there is one board, and returns a text of moves for each.
    fn verify<'py>(
        &self,
        given: InputArguments<'py>,
        spell: &Bound<'py, PyAny>,
        arguments: VerifyArguments,
        report: Option<Py<PyAny>>,
    ) -> Ended<'py> {
        let (boards, goal, width) = given;
        let (py, asked, watch) =
            (boards.py(), Asked::to_verify(arguments)?, Watch::new(report, None));
        let input = Input::read(&boards, goal.as_ref(), width)?;
        let moves: Vec<PyBackedStr> = spell.call1((input.boards.is_one,))?.extract()?;
        if moves.len() != input.boards.len() {
            let (boards, moves) = (input.boards.len(), moves.len());
            return Err(value_error(slidesolve::Error::MovesCount { boards, moves }));
        }
        let (parts, mut results) = (input.parts()?, Scores::new(asked));
        let is_numbers = asked.options.notation == Notation::Number;
        let moves = parts.renumber(&moves, if is_numbers { &input.boards.from_zero } else { &[] });
        let ended = py.detach(|| match self.runner() {
            Runner::Local(solver) => {
                local::verify(solver, (&parts, &moves), asked.options, &watch, &mut results)
                    .map_err(local::exception)
            }
            Runner::Remote(remote) => remote.verify((&parts, &moves), asked, &watch, &mut results),
        });
        let is_one = input.boards.is_one && results.len() == 1;
        Ok((is_one, results.into_fields(Output { py, is_one })?, watch.failure(py, ended)?))
    }

    /// With `chunks`, a size and a function, the result has only the boards after the last whole chunk.
    fn generate<'py>(
        &self,
        py: Python<'py>,
        wanted: Wanted<'py>,
        chunks: Option<(usize, Py<PyAny>)>,
        report: Option<Py<PyAny>>,
    ) -> PyResult<(Bound<'py, PyTuple>, Option<PyErr>)> {
        let (recipe, watch) = (wanted.recipe()?, Watch::new(report, None));
        let options = Options {
            metric: metric(&wanted.metric)?,
            time_limit: time_limit(wanted.time_limit)?,
            ..Options::default()
        };
        let mut results = Generated::new(&recipe, chunks);
        let ended = py.detach(|| match self.runner() {
            Runner::Local(solver) => {
                local::generate(solver, &recipe, options, &watch, &mut results)
                    .map_err(local::exception)
            }
            Runner::Remote(remote) => remote.generate(&recipe, options, &watch, &mut results),
        });
        Ok((results.take_fields(py)?, watch.failure(py, ended)?))
    }
}
