//! Jobs on servers, through the crate's client.

use std::{
    collections::BTreeMap,
    iter,
    pin::pin,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use futures::{SinkExt, StreamExt, TryStreamExt, channel::mpsc, stream};
use pyo3::prelude::*;
use slidesolve::{
    Algorithm, Goal, LongBoard, Notation, Options, Recipe, api,
    client::{self, Batch, Client, Config, Results, Update, VerifyBatch, VerifyOptions},
    puzzle::Tile,
};
use tokio::{
    runtime::{self, Runtime},
    time::timeout,
};

use crate::{
    columns::{Generated, Scores, Solutions},
    input::{Part, Parts},
    options::Asked,
    value_error,
    watch::{Watch, lock},
};

pyo3::import_exception!(slidesolve._errors, ServiceError);

/// How soon a waiting call notices Ctrl-C, and how often it reports its progress.
const POLL_EVERY: Duration = Duration::from_millis(50);

/// The boards that a job is searching and that have proved long, by index. The client's thread writes them.
type LongBoards = Arc<Mutex<BTreeMap<u64, LongBoard>>>;

/// Some servers, and the thread that talks to them. The first job connects.
pub struct Remote {
    config: Config,
    client: OnceLock<Client>,
    runtime: Runtime,
}

impl Remote {
    pub fn new(config: Config) -> PyResult<Remote> {
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Remote { config, client: OnceLock::new(), runtime })
    }

    pub fn solve(
        &self,
        parts: &Parts,
        Asked { options, stats }: Asked,
        watch: &Watch,
        results: &mut Solutions,
    ) -> PyResult<()> {
        // Making the strings while the server works is faster than making them all at the end.
        let converts_early = options.moves && options.notation == Notation::Blank;
        let options = api::SolveOptions {
            metric: api::Metric::from(options.metric).into(),
            algorithm: options.algorithm.map_or(0, |search| algorithm(search).into()),
            time_limit_ms: milliseconds(options),
            accept_suboptimal: options.accept_suboptimal,
            include_moves: options.moves,
            include_best_moves: options.best_moves,
            include_stats: stats,
            count_solutions: options.count_solutions,
            all_solutions: options.all_solutions,
            max_solutions: options.max_solutions.unwrap_or(0),
            ..api::SolveOptions::default()
        };
        let batches = batches(
            parts,
            || Batch::new(options),
            |batch, next| {
                batch.is_full()
                    || next.is_some_and(|(tiles, goal)| batch.is_delayed_by(tiles, goal))
            },
            |batch, record, _| match record {
                Ok((part, first)) => {
                    let (tiles, goals) = part.rest(first);
                    batch.push_packed(part.shape, tiles, goals)
                }
                Err(cause) => {
                    batch.push_invalid(cause.into());
                    1
                }
            },
        );
        let start = |client: &Client, batches, long_boards: LongBoards| {
            client.solve_batches_with_progress(batches, move |update: Update<()>| {
                match update.is_answered {
                    true => lock(&long_boards).remove(&update.board.index),
                    false => lock(&long_boards).insert(update.board.index, update.board),
                };
            })
        };
        self.run(parts.len(), watch, batches, start, |(answers, ())| {
            results.extend_from_wire(answers.into_columns());
            if converts_early {
                Python::attach(|py| results.convert_moves(py));
            }
            results.len()
        })
    }

    pub fn verify(
        &self,
        (parts, moves): (&Parts, &[impl AsRef<str>]),
        Asked { options, stats }: Asked,
        watch: &Watch,
        results: &mut Scores,
    ) -> PyResult<()> {
        let options = VerifyOptions {
            metric: options.metric.into(),
            notation: match options.notation {
                Notation::Blank => api::Notation::Blank,
                Notation::Tile => api::Notation::Tile,
                Notation::Number => api::Notation::Number,
            },
            time_limit_ms: milliseconds(options),
            replay_only: options.replay_only,
            include_stats: stats,
        };
        let push = |batch: &mut VerifyBatch, record: Next, index: usize| match record {
            Ok((part, first)) => {
                let (tiles, goals) = part.rest(first);
                let moves = moves[index..].iter().map(AsRef::as_ref);
                batch.push_packed(options, part.shape, tiles, goals, moves)
            }
            Err(cause) => {
                batch.push_invalid(api::Verdict::InvalidBoard, cause.into());
                1
            }
        };
        let ends_before = |batch: &VerifyBatch, next: Option<(&[Tile], &Goal)>| {
            batch.is_full() || next.is_some_and(|(tiles, goal)| batch.is_delayed_by(tiles, goal))
        };
        let batches = batches(parts, VerifyBatch::default, ends_before, push);
        let start = |client: &Client, batches, _| client.verify_columns(batches);
        self.run(parts.len(), watch, batches, start, |(scores, ())| {
            results.extend_from_wire(scores);
            results.len()
        })
    }

    pub fn generate(
        &self,
        recipe: &Recipe,
        options: Options,
        watch: &Watch,
        results: &mut Generated,
    ) -> PyResult<()> {
        let shape = recipe.goal.shape();
        let request = api::GenerateRequest {
            width: shape.width() as u32,
            height: shape.height() as u32,
            goal: recipe.goal.tiles().iter().map(|&tile| tile.into()).collect(),
            metric: api::Metric::from(options.metric).into(),
            count: recipe.count,
            seed: Some(recipe.seed),
            min_steps: recipe.steps.as_ref().map(|steps| *steps.start()),
            max_steps: recipe.steps.as_ref().map(|steps| *steps.end()),
            distinct: recipe.distinct,
            per_distance: recipe.per_distance.unwrap_or_default(),
            time_limit_ms: milliseconds(options),
            ..api::GenerateRequest::default()
        };
        let (start, mut made) = (|client: &Client, _, _| client.generate(request), 0);
        self.run(recipe.count as usize, watch, iter::empty::<()>(), start, |boards| {
            results.extend(&boards.tiles, &boards.steps, watch);
            made += boards.tiles.len() / shape.cells();
            made
        })
    }

    /// Sends `batches` from this thread to the job that `start` starts, and hands its results to
    /// `take`, which says how many of the `total` records are done. Returning cancels the job.
    fn run<B, T>(
        &self,
        total: usize,
        watch: &Watch,
        batches: impl Iterator<Item = B>,
        start: impl FnOnce(&Client, mpsc::Receiver<(B, ())>, LongBoards) -> Results<T>,
        mut take: impl FnMut(T) -> usize,
    ) -> PyResult<()> {
        let (done, long_boards) = (std::cell::Cell::new(0), LongBoards::default());
        let job = async {
            let (mut sender, receiver) = mpsc::channel(1);
            let mut results = start(self.connect().await?, receiver, Arc::clone(&long_boards));
            let send = async move {
                // Sending fails only if the job has, and then its results end with the cause.
                sender.send_all(&mut stream::iter(batches).map(|batch| Ok((batch, ())))).await.ok();
                Ok(())
            };
            let read = async {
                while let Some(result) = results.try_next().await? {
                    done.set(take(result));
                }
                Ok(())
            };
            futures::try_join!(send, read).map(drop)
        };
        let mut job = pin!(job);
        loop {
            let ended = self.runtime.block_on(async { timeout(POLL_EVERY, &mut job).await });
            let done = done.get() as u64;
            let under_way =
                lock(&long_boards).range(done..).map(|(_, board)| board.clone()).collect();
            // Python runs outside the runtime, since it may call a client itself.
            watch.poll(done, total as u64, None, under_way);
            match ended {
                Ok(ended) => return ended.map_err(exception),
                Err(_) if watch.cancel().is_cancelled() => return Ok(()),
                Err(_) => {}
            }
        }
    }

    async fn connect(&self) -> Result<&Client, client::Error> {
        match self.client.get() {
            Some(client) => Ok(client),
            None => {
                Client::connect_with(&self.config).await.map(|new| self.client.get_or_init(|| new))
            }
        }
    }
}

/// What is next to be sent: a part's boards from an index on, or a record that is not a board.
type Next<'a> = Result<(&'a Part<'a>, usize), &'a str>;

/// Divides the records among batches. `ends_before` is shown the next part's first board and its goal.
/// `push` is also given the index of the next record among all of them, and says how many it added.
fn batches<B>(
    parts: &Parts,
    new: impl Fn() -> B,
    ends_before: impl Fn(&B, Option<(&[Tile], &Goal)>) -> bool,
    push: impl Fn(&mut B, Next, usize) -> usize,
) -> impl Iterator<Item = B> {
    let (mut parts, mut first, mut index) = (parts.0.iter().peekable(), 0, 0);
    iter::from_fn(move || {
        let (mut batch, start) = (parts.peek().map(|_| new())?, index);
        while let Some(part) = parts.peek() {
            if index > start && ends_before(&batch, part.as_ref().ok().and_then(Part::first)) {
                break;
            }
            let next = part.as_ref().map(|part| (part, first)).map_err(String::as_str);
            let count = push(&mut batch, next, index);
            (first, index) = (first + count, index + count);
            if first == part.as_ref().map_or(1, Part::len) {
                first = 0;
                parts.next();
            }
        }
        Some(batch)
    })
}

fn algorithm(search: Algorithm) -> api::Algorithm {
    match search {
        Algorithm::BidirectionalBfs => api::Algorithm::BidirectionalBfs,
        Algorithm::Bfs => api::Algorithm::Bfs,
        Algorithm::Bisection => api::Algorithm::Bisection,
    }
}

/// The time limit as the wire has it, where 0 means the server's default.
fn milliseconds(options: Options) -> u32 {
    options.time_limit.map_or(0, |limit| limit.as_millis().try_into().unwrap_or(u32::MAX))
}

fn exception(error: client::Error) -> PyErr {
    use client::Error::{Config, Connect, GaveUp, Refused};
    const UNAVAILABLE: i32 = 14;
    let code = match &error {
        Config(cause) => return value_error(cause),
        Connect { status, .. } | Refused { status, .. } | GaveUp { status, .. } => {
            status.code().into()
        }
    };
    let advice = match (&error, code) {
        (Connect { .. }, UNAVAILABLE) => {
            ". If no server is running, start one with `slidesolve serve`, \
             or call slidesolve.solve(), which needs none"
        }
        _ => "",
    };
    ServiceError::new_err((format!("{error}{advice}"), code))
}
