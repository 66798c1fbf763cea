//! `Solve`, `SolveProgress`, `SolveStream` and `SolveBatch`.

use std::{ops::Range, sync::Arc};

use super::{CallError, Packer, Policy, RequestBatch, fields};
use crate::{
    api::{
        self, Detail, SearchProgress, SolutionList, SolveBatchRequest, SolveBatchResponse,
        SolveOptions, SolveProgressResponse, SolveRequest, SolveResponse,
        solve_progress_response::Update,
    },
    puzzle::{MoveSet, Shape},
    search::Algorithm,
    solver::{
        Answer, Answers, Batch, Invalid, JobWatch, LongBoard, Options, Outcome, SolveJob, Watch,
        time_limit_advice,
    },
};

impl api::Algorithm {
    /// The search that it names, if it names one.
    pub fn search(self) -> Option<Algorithm> {
        match self {
            api::Algorithm::Unspecified => None,
            api::Algorithm::BidirectionalBfs => Some(Algorithm::BidirectionalBfs),
            api::Algorithm::Bfs => Some(Algorithm::Bfs),
            api::Algorithm::Bisection => Some(Algorithm::Bisection),
        }
    }
}

impl SolveOptions {
    pub(crate) fn most_listed(&self) -> Option<u32> {
        Some(self.max_solutions).filter(|&most| most > 0)
    }
}

#[inline]
fn options(asked: &SolveOptions, policy: &Policy) -> Result<Options, Invalid> {
    let named = fields::known::<api::Algorithm>("algorithm", asked.algorithm)?.search();
    let options = Options {
        metric: fields::metric(asked.metric)?,
        algorithm: named.or(policy.algorithm),
        accept_suboptimal: asked.accept_suboptimal,
        moves: asked.include_moves,
        best_moves: asked.include_best_moves,
        count_solutions: asked.count_solutions,
        all_solutions: asked.all_solutions,
        max_solutions: asked.most_listed(),
        ..Options::default()
    };
    policy.limit_time(options, asked.time_limit_ms)
}

/// The most bytes that the optional parts of a result can take.
#[inline]
fn optional_bytes(shape: Shape, asked: &SolveOptions) -> usize {
    let list = || {
        let most = asked.most_listed().unwrap_or(Options::DEFAULT_MAX_SOLUTIONS) as usize;
        most.saturating_mul(Options::LISTED_BYTES + shape.longest_solution())
            .min(Options::LIST_BYTES)
    };
    usize::from(asked.include_moves) * (size_of::<String>() + shape.longest_solution())
        + usize::from(asked.include_best_moves) * 2 * size_of::<String>()
        + usize::from(asked.include_stats) * 2 * size_of::<api::SolveStats>()
        + usize::from(asked.counts_solutions()) * 2 * size_of::<i64>()
        + if asked.all_solutions { size_of::<SolutionList>() + list() } else { 0 }
}

#[inline]
fn outcome(outcome: Outcome) -> i32 {
    use api::Outcome::*;
    [Optimal, Feasible, Unsolvable, Invalid, LimitReached, InternalError][outcome as usize].into()
}

fn letters(moves: Option<MoveSet>) -> String {
    moves.unwrap_or_default().letters().to_owned()
}

fn count(solutions: Option<u64>) -> i64 {
    solutions.map_or(-1, |count| count as i64)
}

fn detail(answer: &Answer) -> String {
    let limit = answer.limit().map(fields::describe);
    match answer.outcome() {
        Outcome::Invalid => answer.invalid().map_or_else(String::new, Invalid::to_string),
        Outcome::LimitReached => {
            let limit = limit.unwrap_or_default();
            let advice = time_limit_advice(answer.suggested_time_limit());
            format!(
                "{limit}; accept_suboptimal gives a solution that may not be the shortest{advice}"
            )
        }
        Outcome::InternalError => fields::FAILED.into(),
        _ => answer.missing().map_or_else(String::new, |extra| extra.explain(limit)),
    }
}

fn suggested_time_limit_ms(answer: &Answer) -> u64 {
    answer.suggested_time_limit().map_or(0, fields::milliseconds)
}

fn progress(board: LongBoard) -> SearchProgress {
    let api::SolveStats { nodes_generated, search_time_us } = fields::stats(board.stats);
    SearchProgress {
        lower_bound: board.lower_bound,
        steps: Some(fields::or_minus_one(board.steps)),
        moves: board.moves.unwrap_or_default(),
        nodes_generated,
        search_time_us,
        time_left_ms: board.time_left.map(fields::milliseconds),
    }
}

/// The message about a long board of the batch with this id.
pub fn batch_progress(id: u64, board: LongBoard) -> SolveBatchResponse {
    let offset = board.index as u32;
    SolveBatchResponse { id, offset, progress: Some(progress(board)), ..Default::default() }
}

impl From<LongBoard> for SolveProgressResponse {
    fn from(board: LongBoard) -> SolveProgressResponse {
        SolveProgressResponse { update: Some(Update::Progress(progress(board))) }
    }
}

impl From<SolveResponse> for SolveProgressResponse {
    fn from(result: SolveResponse) -> SolveProgressResponse {
        SolveProgressResponse { update: Some(Update::Result(result)) }
    }
}

/// The job of a call for one board.
pub fn single(
    request: SolveRequest,
    policy: &Policy,
    watch: Option<JobWatch>,
) -> RequestBatch<SolveJob, Vec<CompactResponse>> {
    let mut packer = SolvePacker { watch, ..SolvePacker::default() };
    packer.push(request, policy);
    packer.finish()
}

/// That job's response. An invalid board fails such a call.
pub fn single_response(mut responses: Vec<CompactResponse>) -> Result<SolveResponse, CallError> {
    match SolveResponse::from(responses.pop().ok_or(CallError::Failed)?) {
        bad if bad.outcome() == api::Outcome::Invalid => Err(Invalid::Rejected(bad.detail).into()),
        response => Ok(response),
    }
}

/// The job of a batch. If it asks for progress, its long boards show in `watch` with its id.
pub fn batch(
    request: SolveBatchRequest,
    policy: &Policy,
    watch: &Watch,
) -> Result<RequestBatch<SolveJob, [SolveBatchResponse; 1]>, CallError> {
    let SolveBatchRequest {
        id,
        width,
        height,
        tiles,
        goal,
        goals,
        options: asked,
        include_progress,
    } = request;
    let watch = include_progress.then(|| watch.for_job(id));
    let (boards, asked) =
        (fields::packed(id, [width, height], &tiles, &goal, &goals)?, asked.unwrap_or_default());
    let options =
        options(&asked, policy).map_err(|cause| CallError::Batch { id, error: cause.into() })?;
    let shape = Shape::new(width as usize, height as usize).map_err(Invalid::Board)?;
    let respond = move |items: Range<usize>, answers: Answers| {
        let count_if = |asked: bool| if asked { answers.len() } else { 0 };
        let details = answers.exceptions().map(|(at, answer)| Detail {
            index: (items.start + at) as u32,
            text: detail(&answer),
            limit: fields::limit(answer.limit()),
            suggested_time_limit_ms: suggested_time_limit_ms(&answer),
        });
        [SolveBatchResponse {
            id,
            offset: items.start as u32,
            steps: answers.steps().map(fields::or_minus_one).collect(),
            outcomes: answers.outcomes().map(outcome).collect(),
            lower_bounds: answers.lower_bounds().collect(),
            moves: answers
                .moves()
                .take(count_if(asked.include_moves))
                .map(|m| m.unwrap_or("").into())
                .collect(),
            best_moves: answers
                .best_moves()
                .take(count_if(asked.include_best_moves))
                .map(letters)
                .collect(),
            stats: answers.stats().take(count_if(asked.include_stats)).map(fields::stats).collect(),
            details: details.filter(|detail| !detail.text.is_empty()).collect(),
            progress: None,
            metric: asked.metric,
            solutions: answers
                .solutions()
                .take(count_if(asked.counts_solutions()))
                .map(count)
                .collect(),
            all_moves: (answers.all_moves().take(count_if(asked.all_solutions)))
                .map(|moves| SolutionList { moves: moves.unwrap_or_default().to_vec() })
                .collect(),
        }]
    };
    let batch = Batch::new(boards, options);
    Ok(RequestBatch {
        input_bytes: batch.bytes(),
        result_bytes: 3 * size_of::<i32>() + fields::DETAIL_BYTES + optional_bytes(shape, &asked),
        unordered: asked.unordered,
        job: Arc::new(SolveJob { batch, watch }),
        respond: Arc::new(respond),
    })
}

/// A response on its way from a worker. Most have only four numbers, and take a fifth of a whole message's bytes.
pub enum CompactResponse {
    /// The id, the outcome, the steps and the lower bound.
    Bare(u64, i32, i32, u32),
    Full(Box<SolveResponse>),
}

impl From<CompactResponse> for SolveResponse {
    #[inline]
    fn from(compact: CompactResponse) -> SolveResponse {
        match compact {
            CompactResponse::Bare(id, outcome, steps, lower_bound) => SolveResponse {
                id,
                outcome,
                steps: Some(steps),
                lower_bound,
                ..SolveResponse::default()
            },
            CompactResponse::Full(response) => *response,
        }
    }
}

#[derive(Default)]
pub struct SolvePacker {
    batch: Batch,
    requests: Vec<(u64, SolveOptions)>,
    optional_bytes: usize,
    watch: Option<JobWatch>,
}

impl Packer for SolvePacker {
    type Request = SolveRequest;
    type Job = SolveJob;
    type Response = CompactResponse;

    #[inline]
    fn push(&mut self, request: SolveRequest, policy: &Policy) {
        let asked = request.options.unwrap_or_default();
        let shape = fields::push(
            &mut self.batch,
            &request.tiles,
            request.width,
            &request.goal,
            options(&asked, policy),
        );
        self.optional_bytes =
            self.optional_bytes.max(shape.map_or(0, |shape| optional_bytes(shape, &asked)));
        self.requests.push((request.id, asked));
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.batch.bytes() + size_of_val(&self.requests[..])
    }

    fn finish(self) -> RequestBatch<SolveJob, Vec<CompactResponse>> {
        let (input_bytes, SolvePacker { batch, requests, optional_bytes, watch }) =
            (self.bytes(), self);
        let unordered = requests.first().is_some_and(|(_, asked)| asked.unordered);
        let respond = move |items: Range<usize>, answers: Answers| {
            let requests = &requests[items];
            let figures = answers.outcomes().zip(answers.steps()).zip(answers.lower_bounds());
            let response = |(at, ((kind, steps), lower_bound)): (usize, _)| {
                let (id, asked): (u64, SolveOptions) = requests[at];
                let bare = CompactResponse::Bare(
                    id,
                    outcome(kind),
                    fields::or_minus_one(steps),
                    lower_bound,
                );
                let is_plain = matches!(kind, Outcome::Optimal | Outcome::Unsolvable);
                if is_plain
                    && !asked.counts_solutions()
                    && !(asked.include_moves | asked.include_best_moves | asked.include_stats)
                {
                    return bare;
                }
                let answer = answers.get(at).expect("the index is in range");
                CompactResponse::Full(Box::new(SolveResponse {
                    best_moves: letters(answer.best_moves()),
                    detail: detail(&answer),
                    stats: asked.include_stats.then(|| fields::stats(answer.stats())),
                    limit: fields::limit(answer.limit()),
                    suggested_time_limit_ms: suggested_time_limit_ms(&answer),
                    solutions: asked.counts_solutions().then(|| count(answer.solutions())),
                    all_moves: answer.all_moves().unwrap_or_default().to_vec(),
                    moves: answer.into_moves().unwrap_or_default(),
                    ..bare.into()
                }))
            };
            figures.enumerate().map(response).collect()
        };
        let result_bytes =
            size_of::<(CompactResponse, SolveResponse)>() + fields::DETAIL_BYTES + optional_bytes;
        RequestBatch {
            job: Arc::new(SolveJob { batch, watch }),
            input_bytes,
            result_bytes,
            unordered,
            respond: Arc::new(respond),
        }
    }
}
