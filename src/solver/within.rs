//! One search among the many that a single answer may take.

use super::{
    Limit, Options,
    colours::coloured_within,
    context::SearchContext,
    proof::{Method, Proof},
};
use crate::{
    puzzle::{Metric, Move, Position},
    search::Bounds,
    tables::Tables,
};

/// Up to this many steps, a search with no tables ends before one with tables is well started.
fn short_solution(metric: Metric) -> u32 {
    match metric {
        Metric::Single => 20,
        Metric::Multi => 12,
    }
}

/// A shortest solution of a solvable position, unless all are longer than `bounds` allow. The lower
/// bound rises with what is proven.
pub(super) async fn shortest_within(
    context: &mut SearchContext<'_>,
    position: &Position,
    bounds: &mut Bounds,
) -> Result<Option<Vec<Move>>, Limit> {
    bounds.lower = bounds.lower.max(position.lower_bound());
    match position.colouring() {
        _ if bounds.lower > bounds.upper => Ok(None),
        Some(_) => Box::pin(coloured_within(context, position, bounds)).await,
        None => standard_within(context, position, bounds).await,
    }
}

/// The same for a position whose tiles all differ.
pub(super) async fn standard_within(
    context: &mut SearchContext<'_>,
    position: &Position,
    bounds: &mut Bounds,
) -> Result<Option<Vec<Move>>, Limit> {
    if context.time_left().is_zero() {
        return Err(Limit::Time);
    }
    let options = Options { accept_suboptimal: context.accepts_suboptimal, ..Options::default() };
    let method = Method::choose(context.engine, position, &options);
    if let Method::Tables(cached) = &method
        && let Tables::Exact(table) = &cached.tables
    {
        // A proof does not time its look-ups, but an answer can take any number of them.
        let (solution, _) = context.run_slice(context.limit, |_| table.solve(position)).await;
        bounds.lower = position.metric().steps(&solution);
        return Ok((bounds.lower <= bounds.upper).then_some(solution));
    }
    let is_short = bounds.upper <= short_solution(position.metric());
    let method = if is_short { Method::NoTables } else { method };
    let mut proof = Proof::new(position, method, *bounds);
    let solution = proof.finish(context).await;
    bounds.lower = proof.lower_bound();
    solution
}
