//! The rest of a dataset maker's job: files, hints and generation.

use futures::{StreamExt, stream};
use slidesolve::{
    api::{SolveOptions, VerifyBatchRequest},
    puzzle::Board,
};

use crate::{
    boards, calls, medians,
    process::{self, Server},
    python, row, time, times,
};

fn ratio(measure: &str, [cost, base]: [f64; 2]) {
    row(measure, times(cost / base), format!("{} against {} a board", time(cost), time(base)));
}

pub async fn run() {
    crate::measures("Files, hints and generation");
    process::cache_tables(&["4x4"]);
    let server = Server::start(&["--preload=3x3,4x4"]).await;
    let small = boards::random(&boards::standard("3x3"), 1 << 20);
    let large = boards::random(&boards::standard("4x4"), 3000);
    from_numpy(&server, &small).await;
    files(&small).await;

    let solve = async |boards: &[Board], include_best_moves| {
        let options = SolveOptions { include_best_moves, ..Default::default() };
        let batches = calls::batches(&Board::standard(boards[0].shape()), boards, options);
        server.cost(calls::pump(&mut server.client().await, &batches, 1)).await.0.cpu
            / boards.len() as f64
    };
    for boards in [&small, &large] {
        let costs =
            medians(5, async || [solve(boards, true).await, solve(boards, false).await]).await;
        ratio(
            &format!("`best_moves` on {}, server CPU, over steps alone", boards[0].shape()),
            costs,
        );
    }

    let submissions = with_solutions(&server, &small).await;
    let verify = async || {
        let (mut client, requests) = (server.client().await, submissions.clone());
        server.cost(calls::verify(&mut client, requests)).await.0.cpu / small.len() as f64
    };
    let costs = medians(5, async || [verify().await, solve(&small, false).await]).await;
    ratio("Verifying shortest solutions on 3×3, over solving", costs);

    let generate = async |side, count, steps| {
        server
            .cost(calls::generate(&mut server.client().await, side, count, Some(steps)))
            .await
            .0
            .cpu
            / count as f64
    };
    let costs =
        medians(5, async || [generate(3, 1 << 20, 20).await, solve(&small, false).await]).await;
    ratio("Generating 3×3 at 20 moves, over solving", costs);
    let (mut worst, base) = ((0.0, 0), solve(&large, false).await);
    for steps in 1..=60 {
        let cost = generate(4, 300, steps).await;
        worst = if cost > worst.0 { (cost, steps) } else { worst };
    }
    ratio(
        &format!("Generating 4×4 at 1 to 60 moves, over solving; the worst is {}", worst.1),
        [worst.0, base],
    );
}

/// Batches of 3×3 boards, each with a shortest solution.
async fn with_solutions(server: &Server, boards: &[Board]) -> Vec<VerifyBatchRequest> {
    let options = SolveOptions { include_moves: true, ..Default::default() };
    let (mut client, mut requests) = (server.client().await, Vec::new());
    for batch in calls::batches(&boards::standard("3x3"), boards, options) {
        let tiles = batch.tiles.clone();
        let runs = client.solve_batch(stream::iter([batch])).await.unwrap().into_inner();
        let moves = runs.map(|run| run.unwrap().moves).concat().await;
        requests.push(VerifyBatchRequest {
            width: 3,
            height: 3,
            tiles,
            moves,
            ..Default::default()
        });
    }
    requests
}

/// Ten million boards from an array, against the same from Rust with the batches made beforehand.
async fn from_numpy(server: &Server, boards: &[Board]) {
    let batches = calls::batches(&boards::standard("3x3"), boards, SolveOptions::default());
    let [python, rust] = medians(3, async || {
        let rust = server.cost(calls::pump(&mut server.client().await, &batches, 10)).await.0.wall;
        [
            python::client(python::CURRENT, server, "solve 10", &batches)
                .map_or(f64::NAN, |[wall, _]| wall),
            rust,
        ]
    })
    .await;
    let rate = |wall: f64| 10.0 * boards.len() as f64 / wall / 1e6;
    let from = format!("{:.0} against {:.0} million a second", rate(python), rate(rust));
    row("Ten million 3×3 boards from NumPy, rate over Rust's", times(rust / python), from);
}

async fn files(boards: &[Board]) {
    let cpu = |format: &str, input: &str| {
        process::run(&mut process::slidesolve(&["solve", "--format", format]), input).0.cpu
            / boards.len() as f64
    };
    let records = |record: fn(usize, &Board) -> String| -> String {
        boards.iter().enumerate().map(|(id, board)| record(id, board)).collect()
    };
    let plain = boards::lines(boards);
    let csv = "id,board\n".to_owned() + &records(|id, board| format!("{id},{board}\n"));
    let jsonl = records(|id, board| format!("{{\"id\":\"{id}\",\"tiles\":{:?}}}\n", board.tiles()));
    for (name, format, input) in [("CSV", "csv", csv), ("JSON Lines", "jsonl", jsonl)] {
        let costs = medians(5, async || [cpu(format, &input), cpu("text", &plain)]).await;
        ratio(&format!("{name} in and out, CPU, over plain lines"), costs);
    }
}
