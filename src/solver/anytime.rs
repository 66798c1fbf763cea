//! Sharing a time limit between proving a lower bound and shortening a solution.

use std::{sync::Arc, time::Duration};

use super::{
    cache::{PROVABLE_CELLS, Standing},
    context::SearchContext,
    proof::Proof,
};
use crate::{
    puzzle::{Move, Position},
    search::{SearchStatus, SharedWork, anytime::Team},
};

/// The proof runs alone at first: for this share of the limit if the board can usually be proven, and
/// otherwise for this long, which is plenty for a light scramble, or for the rest of that share.
const HEAD_START_SHARE: f64 = 0.75;
const SHORT_HEAD_START: Duration = Duration::from_millis(2);

/// Up to this many cells, a proof with tables usually ends within seconds.
const NEARLY_PROVABLE_CELLS: usize = 21;

// The proof's share of the time is roughly its chance of ending in time. That depends on the gap between
// the bounds: each two moves of it are one more iteration, which costs several times the last.
const ONE_ITERATION_SHARE: f64 = 0.9;
const LIKELY_SHARE: f64 = 0.6;
const POSSIBLE_SHARE: f64 = 0.2;
const UNLIKELY_SHARE: f64 = 0.03;

fn share_of_proof(proof: &Proof, cells: usize, gap: u32) -> f64 {
    match gap.div_ceil(2) {
        _ if proof.has_ended() => 0.0,
        1 => ONE_ITERATION_SHARE,
        2 => LIKELY_SHARE,
        _ if proof.has_tables() && cells <= NEARLY_PROVABLE_CELLS => LIKELY_SHARE,
        3 | 4 => POSSIBLE_SHARE,
        _ if proof.has_tables() => POSSIBLE_SHARE,
        _ => UNLIKELY_SHARE,
    }
}

/// The shortest solution found in time. It is proven if it meets `proof`'s lower bound.
pub(super) async fn shortest_in_time(
    context: &mut SearchContext<'_>,
    position: &Position,
    proof: &mut Proof<'_>,
) -> Vec<Move> {
    let (cells, steps) =
        (position.shape().cells(), |moves: &[Move]| position.metric().steps(moves));
    let head_start = match cells <= PROVABLE_CELLS {
        true => context.limit.mul_f64(HEAD_START_SHARE),
        false => SHORT_HEAD_START.min(context.limit.mul_f64(1.0 - HEAD_START_SHARE)),
    };
    while !proof.has_ended() && context.spent() <= head_start {
        if let Ok(SearchStatus::Solved(moves)) = proof.advance(context).await {
            return moves;
        }
        if context.should_release_memory() {
            proof.release_memory();
            context.yield_now().await;
        }
    }

    let memory = &context.engine.search_memory;
    let (team, _) =
        context.run_slice(Duration::MAX, |_| Arc::new(Team::new(position, memory))).await;
    let mut best = team.best();
    while steps(&best) > proof.lower_bound() && !context.time_left().is_zero() {
        let gap = steps(&best) - proof.lower_bound();
        let (share, time_left) = (share_of_proof(proof, cells, gap), context.time_left());
        if context.should_release_memory() {
            proof.release_memory();
            team.release_memory();
            context.yield_now().await;
        } else if !proof.has_ended()
            && let Some(hard) = proof.harden(context, false).await
        {
            // Out of time or of memory, the solution so far stands.
            proof.finish_hard(context, hard, &team).await.ok();
            return team.best();
        } else if proof.spent() >= context.spent().mul_f64(share) {
            team.expect(time_left.mul_f64(1.0 - share), context.workers());
            context.share(|| Some(team.clone()));
            context.run_slice(time_left, |slice| team.work(slice)).await;
        } else if let Ok(SearchStatus::Solved(moves)) = proof.advance(context).await {
            team.offer(&moves);
        }
        best = team.best();
        context.stats.nodes += team.take_nodes();
        context.report(proof.lower_bound(), Some(&best), None);
    }
    if steps(&best) > proof.lower_bound() {
        proof.charge(context, Duration::ZERO, Standing::Failed).await;
    }
    best
}
