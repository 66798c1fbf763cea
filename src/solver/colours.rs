//! Solving a position whose goal has identical tiles or free cells.
//!
//! The more numberings a position has, the fewer arrangements its colours have. With few numberings,
//! the best of them is found with the standard tables. With few arrangements, bidirectional
//! breadth-first search is quick. Neither builds anything for one goal.

use std::{cmp::Reverse, collections::BinaryHeap, mem, time::Duration};

use super::{
    Limit, Options,
    cache::PROVABLE_CELLS,
    context::SearchContext,
    proof::{Method, Proof},
    within::standard_within,
};
use crate::{
    puzzle::{Move, Numberings, Position},
    search::{Algorithm, Bounds, anytime::ColourShortener},
};

/// About what it takes to rule out one numbering. Breadth-first search goes first, for as long as
/// ruling out all of them would take, so the two together take about twice the quicker at most.
const TIME_PER_NUMBERING: Duration = Duration::from_micros(20);

/// With no more numberings than this, breadth-first search is not tried.
const FEW_NUMBERINGS: u64 = 64;

/// With more than this, it is all that is tried. A 4×4 goal then has under three million arrangements.
const MOST_NUMBERINGS: u64 = 1 << 23;

/// The numberings that are listed between readings of the clock.
const NUMBERINGS_PER_CHECK: u32 = 256;

/// With `accept_suboptimal`, the proof has this share of the time if it usually ends, and otherwise
/// enough for a light scramble.
const LIKELY_PROOF_SHARE: f64 = 0.75;
const UNLIKELY_PROOF_SHARE: f64 = 0.1;

/// The shortest solution that is found in time, and the lower bound that is proven.
pub(super) async fn shortest(
    context: &mut SearchContext<'_>,
    position: &Position,
    options: &Options,
) -> (Result<Vec<Move>, Limit>, u32) {
    let (limit, is_small) = (context.limit, position.shape().cells() <= PROVABLE_CELLS);
    let mut bounds = Bounds { lower: position.lower_bound(), ..Bounds::OPEN };
    if options.accept_suboptimal {
        context.limit =
            limit.mul_f64(if is_small { LIKELY_PROOF_SHARE } else { UNLIKELY_PROOF_SHARE });
    }
    // The numberings of a large board would take all of the time, and may wait for tables.
    let is_brief = options.accept_suboptimal && !is_small;
    let found = match options.algorithm.or(is_brief.then_some(Algorithm::BidirectionalBfs)) {
        Some(algorithm) => breadth_first(context, position, algorithm, &mut bounds).await,
        None => coloured_within(context, position, &mut bounds).await,
    };
    context.limit = limit;
    let found = match found {
        Ok(moves) => Ok(moves.expect("a solvable position has a solution")),
        Err(_) if options.accept_suboptimal => Ok(shorten(context, position, bounds.lower).await),
        Err(limit) => Err(limit),
    };
    (found, bounds.lower)
}

/// The shortest solution that the time left gives, with no proof.
async fn shorten(
    context: &mut SearchContext<'_>,
    position: &Position,
    lower_bound: u32,
) -> Vec<Move> {
    let leases = [(); 2].map(|()| context.engine.search_memory.lease());
    let construct = |_| Box::new(ColourShortener::new(position, leases));
    let (mut shortener, _) = context.run_slice(Duration::MAX, construct).await;
    while shortener.best().len() as u32 > lower_bound && !context.time_left().is_zero() {
        if context.should_release_memory() {
            shortener.release_memory();
            context.yield_now().await;
        }
        let (time_left, before) = (context.time_left(), shortener.nodes());
        context.run_slice(time_left, |slice| shortener.run(slice, time_left)).await;
        context.stats.nodes += shortener.nodes() - before;
        context.report(lower_bound, Some(shortener.best()), None);
    }
    shortener.best().to_vec()
}

async fn breadth_first(
    context: &mut SearchContext<'_>,
    position: &Position,
    algorithm: Algorithm,
    bounds: &mut Bounds,
) -> Result<Option<Vec<Move>>, Limit> {
    let mut proof = Proof::new(position, Method::Named(algorithm), *bounds);
    let found = proof.finish(context).await;
    bounds.lower = proof.lower_bound();
    found
}

/// A shortest solution of a solvable position, unless all are longer than `bounds` allow. The lower
/// bound rises with what is proven.
pub(super) async fn coloured_within(
    context: &mut SearchContext<'_>,
    position: &Position,
    bounds: &mut Bounds,
) -> Result<Option<Vec<Move>>, Limit> {
    let numberings = Numberings::of(position);
    let count = numberings.count();
    if count > FEW_NUMBERINGS {
        let allowed = match count {
            ..=MOST_NUMBERINGS => (TIME_PER_NUMBERING * count as u32).min(context.time_left() / 2),
            _ => context.time_left(),
        };
        let end = context.spent() + allowed;
        let limit = mem::replace(&mut context.limit, end);
        let found = breadth_first(context, position, Algorithm::BidirectionalBfs, bounds).await;
        context.limit = limit;
        if found.is_ok() || count > MOST_NUMBERINGS {
            return found;
        }
    }
    best_numbering(context, &numberings, bounds).await
}

/// Searches the numberings best first: always the one with the lowest bound, up to the next one's.
async fn best_numbering(
    context: &mut SearchContext<'_>,
    numberings: &Numberings<'_>,
    bounds: &mut Bounds,
) -> Result<Option<Vec<Move>>, Limit> {
    let (count, mut lease) = (numberings.count() as u32, context.engine.search_memory.lease());
    lease.resize(count as usize * size_of::<(u32, u32)>())?;
    // Each solvable numbering's lower bound, and its index.
    let mut queue = BinaryHeap::with_capacity(count as usize);
    for first in (0..count).step_by(NUMBERINGS_PER_CHECK as usize) {
        let listed = (first..count.min(first + NUMBERINGS_PER_CHECK)).filter_map(|index| {
            let lower = numberings.get(index.into())?.position.manhattan();
            (lower <= bounds.upper).then_some(Reverse((lower, index)))
        });
        context.run_slice(context.limit, |_| queue.extend(listed)).await;
        if first > 0 && context.time_left().is_zero() {
            return Err(Limit::Time);
        }
    }
    while let Some(Reverse((lower, index))) = queue.pop() {
        bounds.lower = bounds.lower.max(lower);
        if bounds.lower > bounds.upper {
            break;
        }
        let rival = queue.peek().map_or(u32::MAX, |&Reverse((lower, _))| lower);
        let numbered = numberings.get(index.into()).expect("it is solvable");
        let mut own = Bounds {
            lower: bounds.lower,
            upper: rival.clamp(bounds.lower, bounds.upper),
            ..Bounds::OPEN
        };
        // One numbering's bounds are not the board's.
        let tracker = context.tracker.take();
        let found = standard_within(context, &numbered.position, &mut own).await;
        context.tracker = tracker;
        bounds.lower = bounds.lower.max(own.lower.min(rival));
        context.report(bounds.lower, None, None);
        if let Some(moves) = found? {
            bounds.lower = moves.len() as u32;
            return Ok(Some(numbered.coloured_moves(&moves).collect()));
        }
        queue.push(Reverse((own.lower, index)));
    }
    Ok(None)
}
