//! Jobs on the engine, in this process.

use pyo3::{exceptions::PyOSError, prelude::*};
use slidesolve::{Error, GenerateError, Options, Recipe, Solver};

use crate::{
    columns::{Generated, Scores, Solutions},
    input::Parts,
    value_error,
    watch::Watch,
};

pyo3::import_exception!(slidesolve._errors, UnansweredError);

fn watched(solver: &Solver, options: Options, watch: &Watch) -> Solver {
    let (solver, watch) = (solver.with_options(options).with_cancel(watch.cancel()), watch.clone());
    solver.with_progress(move |progress| {
        let build = progress.build.map(|build| build.fraction);
        watch.poll(progress.done, progress.total.unwrap_or_default(), build, progress.long_boards);
    })
}

pub fn solve(
    solver: &Solver,
    parts: &Parts,
    options: Options,
    watch: &Watch,
    results: &mut Solutions,
) -> Result<(), Error> {
    let solver = watched(solver, options, watch);
    // `Solver::solve` answers a small board without setting up a call, in a fraction of the time.
    match parts.only_puzzle() {
        Some((board, None)) => results.push(&solver.solve(board)?),
        Some((board, Some(goal))) => results.push(&solver.solve((board, goal))?),
        None => {
            for answers in solver.solve_in_chunks(&parts.boards()) {
                results.extend(&answers?);
            }
        }
    }
    Ok(())
}

pub fn verify(
    solver: &Solver,
    (parts, moves): (&Parts, &[impl AsRef<str>]),
    options: Options,
    watch: &Watch,
    results: &mut Scores,
) -> Result<(), Error> {
    for scores in watched(solver, options, watch).verify_in_chunks(&parts.boards(), moves)? {
        scores?.iter().for_each(|score| results.push(score));
    }
    Ok(())
}

pub fn generate(
    solver: &Solver,
    recipe: &Recipe,
    options: Options,
    watch: &Watch,
    results: &mut Generated,
) -> Result<(), Error> {
    for boards in watched(solver, options, watch).generate_in_chunks(recipe)? {
        let boards = boards?;
        results.extend(&boards.tiles, &boards.steps, watch);
    }
    Ok(())
}

/// The exception for a call that failed as a whole.
pub fn exception(error: Error) -> PyErr {
    use GenerateError::{Failed, OnlyRepeats, Shortfall};
    match error {
        Error::Thread(_) => PyOSError::new_err(error.to_string()),
        Error::Failed | Error::Generate(Failed | OnlyRepeats { .. } | Shortfall { .. }) => {
            UnansweredError::new_err(error.to_string())
        }
        _ => value_error(error),
    }
}
