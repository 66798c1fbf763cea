//! Boards of 11 to 16 cells, through `SolveBatch`.

use std::{fs, time::Instant};

use slidesolve::{api::SolveOptions, puzzle::Board};

use crate::{
    boards,
    calls::{self, mean},
    medians,
    process::{self, Cost, Server},
    row, time, times,
};

/// Solves boards, and returns the cost of one and its mean nodes.
async fn measure(server: &Server, goal: &Board, boards: &[Board]) -> (Cost, f64) {
    let mut client = server.client().await;
    let (Cost { wall, cpu }, (_, stats)) =
        server.cost(calls::solve(&mut client, goal, boards, calls::with_stats())).await;
    let count = boards.len() as f64;
    (
        Cost { wall: wall / count, cpu: cpu / count },
        mean(stats.iter().map(|stats| stats.nodes_generated as f64)),
    )
}

/// Starts a server with an empty cache, and returns it with the CPU time and peak memory of its build.
async fn cold_start(size: &str) -> (Server, f64, f64, tempfile::TempDir) {
    let cache = tempfile::tempdir_in(process::scratch("")).unwrap();
    let server =
        Server::start(&["--preload", size, "--cache-dir", cache.path().to_str().unwrap()]).await;
    let (cpu, peak) = (server.cpu(), server.memory("VmHWM"));
    (server, cpu, peak, cache)
}

async fn table_megabytes(server: &Server) -> f64 {
    let info = server.client().await.get_info(slidesolve::api::GetInfoRequest {}).await;
    info.unwrap().into_inner().tables[0].bytes as f64 / 1e6
}

pub async fn run() {
    crate::measures("The 15-puzzle");
    let (goal, peer) = (boards::standard("4x4"), process::peer_on_korf());
    process::cache_tables(&["4x4", "--all-goals"]);
    let one = Server::start(&["--workers=1", "--preload=4x4"]).await;
    let load = one.cpu();

    let published = boards::published("korf100.tsv");
    let korf = boards::boards_of(&published);
    let (steps, _) =
        calls::solve(&mut one.client().await, &goal, &korf, SolveOptions::default()).await;
    assert!(steps.into_iter().eq(published.iter().map(|row| row.steps)));
    // Other boards go between the rounds, so that none finds its own entries in the CPU's cache.
    let [wall, random, nodes] = medians(5, async || {
        let (random, nodes) = measure(&one, &goal, &boards::random(&goal, 2000)).await;
        [100.0 * measure(&one, &goal, &korf).await.0.wall, random.wall, nodes]
    })
    .await;
    let from = format!("{} against {}", time(wall), time(peer));
    row("Korf's 100, one worker, against `slidy-cli`", times(peer / wall), from);
    row(
        "Mean nodes generated, random boards",
        format!("{nodes:.0}"),
        format!("{} a board", time(random)),
    );

    let (two, boards) =
        (Server::start(&["--workers=2", "--preload=4x4"]).await, boards::random(&goal, 3000));
    let wall = async |server| measure(server, &goal, &boards).await.0.wall;
    let [alone, together] = medians(5, async || [wall(&one).await, wall(&two).await]).await;
    row(
        "Two workers against one",
        times(alone / together),
        format!("{} against {} a board", time(together), time(alone)),
    );

    for (name, cell) in [("Edge", 1), ("Centre", 5)] {
        let goal = boards::blank_on(goal.shape(), cell);
        measure(&one, &goal, &boards::random(&goal, 200)).await;
        let (cost, nodes) = measure(&one, &goal, &boards::random(&goal, 3000)).await;
        let from = format!("{} and {nodes:.0} nodes a board", time(cost.wall));
        row(&format!("{name} goal, over the default goal's time"), times(cost.wall / random), from);
    }

    let (built, build, peak, _cache) = cold_start("4x4").await;
    row(
        "Building the tables, CPU, over `slidy-cli` on Korf's 100",
        times(build / peer),
        time(build),
    );
    row("Peak memory of the build", format!("{peak:.0} MB"), "");
    row("Size of the tables", format!("{:.0} MB", table_megabytes(&built).await), "");
    row(
        "Loading and checking them, CPU, over building",
        format!("1/{:.0}", build / load),
        time(load),
    );

    process::cache_tables(&["3x4"]);
    let (server, goal) =
        (Server::start(&["--workers=1", "--preload=3x4"]).await, boards::standard("3x4"));
    let [ours, peer] = medians(5, async || {
        let boards = boards::random(&goal, 10_000);
        [measure(&server, &goal, &boards).await.0.wall, process::peer(&boards) / 1e4]
    })
    .await;
    let from = format!("{} against {} a board", time(ours), time(peer));
    row("10,000 random 3×4 boards, one worker, against `slidy-cli`", times(peer / ours), from);
}

pub async fn other_shapes() {
    fs::create_dir_all(process::scratch("")).unwrap();
    crate::table(
        "Other shapes",
        &["Size", "Tables", "Build, CPU", "Random boards", "CPU a board", "Nodes a board"],
    );
    for size in ["2x4", "2x5", "3x4", "2x6", "2x7", "3x5", "2x8", "4x4"] {
        let ((server, build, _, _cache), goal) = (cold_start(size).await, boards::standard(size));
        // Double the count until a round is long enough to trust.
        for count in (5..22).map(|bits| 1 << bits) {
            let (boards, start) = (boards::random(&goal, count), Instant::now());
            let (cost, nodes) = measure(&server, &goal, &boards).await;
            if start.elapsed().as_secs_f64() > 0.5 || count == 1 << 21 {
                let megabytes = table_megabytes(&server).await;
                println!(
                    "| {size} | {megabytes:.1} MB | {} | {count} | {} | {nodes:.0} |",
                    time(build),
                    time(cost.cpu)
                );
                break;
            }
        }
    }
}
