//! `Verify` and `VerifyBatch`.

use std::{ops::Range, sync::Arc};

use super::{CallError, Packer, Policy, RequestBatch, fields};
use crate::{
    api::{self, Detail, VerifyBatchRequest, VerifyBatchResponse, VerifyRequest, VerifyResponse},
    notation::Notation,
    solver::{Answer, Batch, Error, Invalid, Options, Outcome, Score, Verdict, VerifyJob},
};

/// The most that one score can take.
const RESULT_BYTES: usize = size_of::<(Score, VerifyResponse)>() + fields::DETAIL_BYTES;

fn options(
    [notation, metric]: [i32; 2],
    time_limit_ms: u32,
    replay_only: bool,
    policy: &Policy,
) -> Result<Options, Invalid> {
    let notation = match fields::known("notation", notation)? {
        api::Notation::Unspecified | api::Notation::Blank => Notation::Blank,
        api::Notation::Tile => Notation::Tile,
        api::Notation::Number => Notation::Number,
    };
    let metric = fields::metric(metric)?;
    policy
        .limit_time(Options { metric, notation, replay_only, ..Options::default() }, time_limit_ms)
}

fn response(id: u64, score: &Score, include_stats: bool) -> VerifyResponse {
    let limit = [&score.optimal, &score.remaining].into_iter().flatten().find_map(Answer::limit);
    let unproven = || match (score.optimal.as_ref().map(Answer::outcome), limit) {
        (Some(Outcome::Unsolvable), _) => "the board is unsolvable".into(),
        (_, Some(limit)) => format!("{} before the distances were proven", fields::describe(limit)),
        _ => String::new(),
    };
    let (verdict, detail, illegal) = match &score.verdict {
        Verdict::Solved => (api::Verdict::Solved, unproven(), None),
        Verdict::NotSolved => (api::Verdict::NotSolved, unproven(), None),
        Verdict::IllegalMove(step) => {
            (api::Verdict::IllegalMove, step.to_string(), Some(step.index as u32))
        }
        Verdict::MalformedMoves(cause) => (api::Verdict::MalformedMoves, cause.to_string(), None),
        Verdict::InvalidBoard(cause) => (api::Verdict::InvalidBoard, cause.to_string(), None),
        Verdict::InternalError => (api::Verdict::InternalError, fields::FAILED.into(), None),
    };
    VerifyResponse {
        id,
        verdict: verdict.into(),
        detail,
        steps: fields::or_minus_one(score.steps),
        first_illegal_move: fields::or_minus_one(illegal),
        optimal_steps: fields::or_minus_one(score.optimal_steps()),
        remaining_steps: fields::or_minus_one(score.remaining_steps()),
        optimal_lower_bound: score.optimal.as_ref().map_or(0, Answer::lower_bound),
        remaining_lower_bound: score.remaining.as_ref().map_or(0, Answer::lower_bound),
        stats: include_stats.then(|| fields::stats(score.stats())),
    }
}

pub fn batch(
    request: VerifyBatchRequest,
    policy: &Policy,
) -> Result<RequestBatch<VerifyJob, [VerifyBatchResponse; 1]>, CallError> {
    let VerifyBatchRequest {
        id,
        width,
        height,
        tiles,
        goal,
        goals,
        moves,
        include_stats,
        unordered,
        metric,
        ..
    } = request;
    let refuse = |error| CallError::Batch { id, error };
    let boards = fields::packed(id, [width, height], &tiles, &goal, &goals)?;
    if moves.len() != boards.len() {
        return Err(refuse(Error::MovesCount { boards: boards.len(), moves: moves.len() }));
    }
    let options = options(
        [request.notation, request.metric],
        request.time_limit_ms,
        request.replay_only,
        policy,
    );
    let batch = Batch::new(boards, options.map_err(|cause| refuse(cause.into()))?);
    let respond = move |items: Range<usize>, scores: Vec<Score>| {
        let mut all =
            VerifyBatchResponse { id, offset: items.start as u32, metric, ..Default::default() };
        for (index, score) in items.zip(&scores) {
            let one = response(id, score, include_stats);
            all.verdicts.push(one.verdict);
            all.steps.push(one.steps);
            all.first_illegal_move.push(one.first_illegal_move);
            all.optimal_steps.push(one.optimal_steps);
            all.remaining_steps.push(one.remaining_steps);
            all.optimal_lower_bounds.push(one.optimal_lower_bound);
            all.remaining_lower_bounds.push(one.remaining_lower_bound);
            all.stats.extend(one.stats);
            if !one.detail.is_empty() {
                all.details.push(Detail {
                    index: index as u32,
                    text: one.detail,
                    ..Detail::default()
                });
            }
        }
        [all]
    };
    let input_bytes =
        batch.bytes() + moves.iter().map(|text| size_of_val(text) + text.len()).sum::<usize>();
    let job = Arc::new(VerifyJob { batch, moves });
    Ok(RequestBatch {
        job,
        input_bytes,
        result_bytes: RESULT_BYTES,
        unordered,
        respond: Arc::new(respond),
    })
}

#[derive(Default)]
pub struct VerifyPacker {
    batch: Batch,
    moves: Vec<String>,
    /// Each one's id, and whether it asks for stats.
    requests: Vec<(u64, bool)>,
    text_bytes: usize,
}

impl Packer for VerifyPacker {
    type Request = VerifyRequest;
    type Job = VerifyJob;
    type Response = VerifyResponse;

    fn push(&mut self, request: VerifyRequest, policy: &Policy) {
        let options = options(
            [request.notation, request.metric],
            request.time_limit_ms,
            request.replay_only,
            policy,
        );
        fields::push(&mut self.batch, &request.tiles, request.width, &request.goal, options);
        self.requests.push((request.id, request.include_stats));
        self.text_bytes += size_of::<String>() + request.moves.len();
        self.moves.push(request.moves);
    }

    fn bytes(&self) -> usize {
        self.batch.bytes() + size_of_val(&self.requests[..]) + self.text_bytes
    }

    fn finish(self) -> RequestBatch<VerifyJob, Vec<VerifyResponse>> {
        let (input_bytes, VerifyPacker { batch, moves, requests, .. }) = (self.bytes(), self);
        let respond = Arc::new(move |items: Range<usize>, scores: Vec<Score>| {
            requests[items]
                .iter()
                .zip(&scores)
                .map(|(&(id, stats), score)| response(id, score, stats))
                .collect()
        });
        let job = Arc::new(VerifyJob { batch, moves });
        RequestBatch { job, input_bytes, result_bytes: RESULT_BYTES, unordered: false, respond }
    }
}
