//! A call's options, from the tuples that `_methods.py` makes.

use std::time::Duration;

use pyo3::{prelude::*, pybacked::PyBackedStr};
use slidesolve::{Algorithm, Notation, Options};

use crate::value_error;

/// The longest time limit, which is what the wire's milliseconds hold: 49 days.
const MOST_SECONDS: f64 = u32::MAX as f64 / 1000.0;

/// What to find out about each board.
#[derive(Clone, Copy)]
pub struct Asked {
    /// For solving too, `notation` says how the moves are written.
    pub options: Options,
    pub stats: bool,
}

/// `moves`, `best_moves`, `accept_suboptimal`, `algorithm`, `notation`, `time_limit`, `stats`, and
/// what is asked of every shortest solution.
pub type SolveArguments =
    (Flag, Flag, Flag, Option<PyBackedStr>, PyBackedStr, Option<f64>, Flag, EverySolution);

/// `count_solutions`, `all_solutions` and `max_solutions`.
type EverySolution = (Flag, Flag, Option<u64>);

/// `replay_only`, `notation`, `time_limit` and `stats`.
pub type VerifyArguments = (Flag, PyBackedStr, Option<f64>, Flag);

/// Any value, as `if` would take it.
#[derive(FromPyObject)]
pub struct Flag(#[pyo3(from_py_with = PyAnyMethods::is_truthy)] bool);

impl Asked {
    pub fn to_solve(arguments: SolveArguments) -> PyResult<Asked> {
        let (
            Flag(moves),
            Flag(best_moves),
            Flag(accept_suboptimal),
            name,
            notation,
            seconds,
            Flag(stats),
            (Flag(count_solutions), Flag(all_solutions), max_solutions),
        ) = arguments;
        let algorithm = name.as_deref().map(algorithm).transpose()?;
        let common = common(&notation, seconds)?;
        let options = Options {
            moves,
            best_moves,
            accept_suboptimal,
            algorithm,
            count_solutions,
            all_solutions,
            max_solutions: max_solutions.map(|most| most.try_into().unwrap_or(u32::MAX)),
            ..common
        };
        Ok(Asked { options, stats })
    }

    pub fn to_verify(arguments: VerifyArguments) -> PyResult<Asked> {
        let (Flag(replay_only), notation, seconds, Flag(stats)) = arguments;
        Ok(Asked { options: Options { replay_only, ..common(&notation, seconds)? }, stats })
    }
}

fn common(notation: &str, seconds: Option<f64>) -> PyResult<Options> {
    let notation = notation.parse::<Notation>().map_err(value_error)?;
    Ok(Options { notation, time_limit: time_limit(seconds)?, ..Options::default() })
}

pub fn time_limit(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    let limit = |seconds: f64| match seconds > 0.0 {
        true => Ok(Duration::from_millis((seconds.min(MOST_SECONDS) * 1000.0).ceil() as u64)),
        false => Err(value_error(format!("time_limit must be above 0 seconds, not {seconds}"))),
    };
    seconds.map(limit).transpose()
}

fn algorithm(name: &str) -> PyResult<Algorithm> {
    match name {
        "bidirectional-bfs" => Ok(Algorithm::BidirectionalBfs),
        "bfs" => Ok(Algorithm::Bfs),
        "bisection" => Ok(Algorithm::Bisection),
        _ => Err(value_error("the algorithms are bidirectional-bfs, bfs and bisection")),
    }
}
