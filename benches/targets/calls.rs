//! Calls to a server with the plain generated client.

use futures::{StreamExt, TryStreamExt, stream};
use slidesolve::{api::*, puzzle::Board};

pub type Client = solver_service_client::SolverServiceClient<tonic::transport::Channel>;

/// Boards a `SolveBatch` message.
pub const BATCH: usize = 4096;

pub fn numbers(tiles: &[u8]) -> Vec<u32> {
    tiles.iter().copied().map(u32::from).collect()
}

pub fn single(board: &Board, options: Option<SolveOptions>) -> SolveRequest {
    SolveRequest {
        tiles: numbers(board.tiles()),
        width: board.shape().width() as u32,
        options,
        ..Default::default()
    }
}

pub fn batches(goal: &Board, boards: &[Board], options: SolveOptions) -> Vec<SolveBatchRequest> {
    let batch = |boards: &[Board]| SolveBatchRequest {
        width: goal.shape().width() as u32,
        height: goal.shape().height() as u32,
        tiles: boards.iter().flat_map(|board| board.tiles()).copied().collect(),
        goal: numbers(goal.tiles()),
        options: Some(options),
        ..Default::default()
    };
    boards.chunks(BATCH).map(batch).collect()
}

/// Sends the batches `rounds` times over, and returns how many boards were answered.
pub async fn pump(client: &mut Client, batches: &[SolveBatchRequest], rounds: usize) -> usize {
    let requests = stream::iter(Vec::from(batches)).cycle().take(rounds * batches.len());
    let runs = client.solve_batch(requests).await.unwrap().into_inner();
    runs.fold(0, async |count, run| count + run.unwrap().steps.len()).await
}

/// Solves boards, and returns their steps and, if the options ask, stats.
pub async fn solve(
    client: &mut Client,
    goal: &Board,
    boards: &[Board],
    options: SolveOptions,
) -> (Vec<i32>, Vec<SolveStats>) {
    let runs = client.solve_batch(stream::iter(batches(goal, boards, options))).await.unwrap();
    let runs: Vec<_> = runs.into_inner().try_collect().await.unwrap();
    let steps: Vec<i32> = runs.iter().flat_map(|run| run.steps.clone()).collect();
    assert!(steps.len() == boards.len() && !steps.contains(&-1), "every board is solved");
    (steps, runs.into_iter().flat_map(|run| run.stats).collect())
}

/// Sends a message a board, and returns how many were answered.
pub async fn feed(client: &mut Client, requests: Vec<SolveRequest>) -> usize {
    let responses = client.solve_stream(stream::iter(requests)).await.unwrap().into_inner();
    responses.map(Result::unwrap).count().await
}

/// Sends solutions, and checks that all are right.
pub async fn verify(client: &mut Client, requests: Vec<VerifyBatchRequest>) {
    let mut runs = client.verify_batch(stream::iter(requests)).await.unwrap().into_inner();
    while let Some(run) = runs.try_next().await.unwrap() {
        assert!(run.verdicts().all(|verdict| verdict == Verdict::Solved));
    }
}

/// Makes boards, and returns their bytes.
pub async fn generate(client: &mut Client, side: u32, count: usize, steps: Option<u32>) -> usize {
    let request = GenerateRequest {
        width: side,
        height: side,
        count: count as u64,
        min_steps: steps,
        max_steps: steps,
        ..Default::default()
    };
    let responses = client.generate(request).await.unwrap().into_inner();
    responses.fold(0, async |bytes, response| bytes + response.unwrap().tiles.len()).await
}

pub fn with_stats() -> SolveOptions {
    SolveOptions { include_stats: true, ..Default::default() }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
