//! A call's options, from the tuples that `_methods.py` makes.

use std::time::Duration;

use pyo3::{prelude::*, pybacked::PyBackedStr};
use slidesolve::{Algorithm, Metric, Notation, Options};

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

/// `moves`, `best_moves`, `accept_suboptimal`, `algorithm`, and two groups of others.
pub type SolveArguments = (Flag, Flag, Flag, Option<PyBackedStr>, EverySolution, Common);

/// `count_solutions`, `all_solutions` and `max_solutions`.
type EverySolution = (Flag, Flag, Option<u64>);

/// `replay_only`, and the others.
pub type VerifyArguments = (Flag, Common);

/// `metric`, `notation`, `time_limit` and `stats`.
type Common = (PyBackedStr, PyBackedStr, Option<f64>, Flag);

/// Any value, as `if` would take it.
#[derive(FromPyObject)]
pub struct Flag(#[pyo3(from_py_with = PyAnyMethods::is_truthy)] bool);

impl Asked {
    pub fn to_solve(arguments: SolveArguments) -> PyResult<Asked> {
        let (Flag(moves), Flag(best_moves), Flag(accept_suboptimal), name, every, common) =
            arguments;
        let (Flag(count_solutions), Flag(all_solutions), most) = every;
        let Asked { options, stats } = Asked::common(common)?;
        let options = Options {
            moves,
            best_moves,
            accept_suboptimal,
            algorithm: name.as_deref().map(algorithm).transpose()?,
            count_solutions,
            all_solutions,
            max_solutions: most.map(|most| most.try_into().unwrap_or(u32::MAX)),
            ..options
        };
        Ok(Asked { options, stats })
    }

    pub fn to_verify((Flag(replay_only), common): VerifyArguments) -> PyResult<Asked> {
        let Asked { options, stats } = Asked::common(common)?;
        Ok(Asked { options: Options { replay_only, ..options }, stats })
    }

    fn common((name, notation, seconds, Flag(stats)): Common) -> PyResult<Asked> {
        let notation = notation.parse::<Notation>().map_err(value_error)?;
        let (metric, time_limit) = (metric(&name)?, time_limit(seconds)?);
        Ok(Asked { options: Options { metric, notation, time_limit, ..Options::default() }, stats })
    }
}

pub fn metric(name: &str) -> PyResult<Metric> {
    let named = Metric::ALL.into_iter().find(|metric| metric.name() == name);
    named.ok_or_else(|| value_error("the metrics are single and multi"))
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
