//! The service under load. Every load is bounded, and on loopback.

use std::time::{Duration, Instant};

use futures::{StreamExt, future, stream};
use slidesolve::api::*;
use tokio::time::{sleep, timeout};

use crate::{
    boards, calls, medians,
    process::{self, Server},
    quantile, row, time, times, wire,
};

pub async fn run() {
    crate::measures("Under load");
    process::cache_tables(&["4x4"]);
    behind_hard_boards().await;
    shares().await;
    many_streams().await;
    replicas().await;
}

/// Starts boards that fill every worker until the stream is dropped.
async fn fill(client: &mut calls::Client) -> tonic::Streaming<SolveResponse> {
    let boards = boards::random(&boards::standard("6x6"), 64);
    let requests: Vec<_> = boards.iter().map(|board| calls::single(board, None)).collect();
    let responses = client.solve_stream(stream::iter(requests)).await.unwrap();
    sleep(Duration::from_millis(50)).await;
    responses.into_inner()
}

async fn behind_hard_boards() {
    let server = Server::start(&["--preload=3x3"]).await;
    let mut client = server.client().await;
    let hard = fill(&mut client).await;
    let latencies = wire::latencies(&server, &boards::random(&boards::standard("3x3"), 5000)).await;
    let median = format!("median {}", time(quantile(latencies.clone(), 0.5)));
    row(
        "p99 of a 3×3 `Solve` while hard boards fill every worker",
        time(quantile(latencies, 0.99)),
        median,
    );
    drop(hard);

    let mut waits = Vec::new();
    for _ in 0..20 {
        let hard = fill(&mut client).await;
        let start = Instant::now();
        drop(hard);
        // A worker is idle for an instant between slices, so only a run of idle readings counts.
        let mut idle = 0;
        while idle < 5 {
            let busy = client.get_info(GetInfoRequest {}).await.unwrap().into_inner().busy_workers;
            idle = if busy == 0 { idle + 1 } else { 0 };
        }
        waits.push(start.elapsed().as_secs_f64());
    }
    row("Workers idle after a cancel", time(quantile(waits, 1.0)), "worst of 20");
}

async fn shares() {
    let server = Server::start(&["--preload=3x3,4x4"]).await;
    for (size, count) in [("3x3", calls::BATCH), ("4x4", 256)] {
        let goal = boards::standard(size);
        let batch =
            calls::batches(&goal, &boards::random(&goal, count), SolveOptions::default()).remove(0);
        let bulk = async || {
            let runs =
                server.client().await.solve_batch(stream::repeat(batch.clone())).await.unwrap();
            let runs = runs.into_inner().take_until(sleep(Duration::from_secs(3)));
            runs.fold(0.0, async |count, run| count + run.unwrap().steps.len() as f64).await
        };
        let (first, second) = tokio::join!(bulk(), bulk());
        let gap = format!("{:.1}% apart", 100.0 * (first.max(second) / first.min(second) - 1.0));
        row(
            &format!("Two equal bulk streams of {size}"),
            gap,
            format!("{first} and {second} boards"),
        );
    }
}

async fn many_streams() {
    let (server, goal) = (Server::start(&["--preload=3x3"]).await, boards::standard("3x3"));
    let batches =
        calls::batches(&goal, &boards::random(&goal, calls::BATCH), SolveOptions::default());
    let (mut unread, mut readers) = (Vec::new(), Vec::new());
    for _ in 0..20 {
        let mut client = server.client().await;
        for _ in 0..25 {
            let requests = || stream::repeat(batches[0].clone());
            unread.push(client.solve_batch(requests().take(200)).await.unwrap());
            // Held open after its batches, so that all thousand streams are open together.
            let runs =
                client.solve_batch(requests().take(25).chain(stream::pending())).await.unwrap();
            readers.push(tokio::spawn(async {
                let (mut runs, mut count) = (runs.into_inner(), 0);
                while count < 25 * calls::BATCH {
                    count += runs.message().await.unwrap().unwrap().steps.len();
                }
                runs
            }));
        }
    }
    let readers =
        timeout(Duration::from_secs(50), future::try_join_all(readers)).await.unwrap().unwrap();
    sleep(Duration::from_secs(2)).await;
    let result = format!("{} readers answered", readers.len());
    let peak = format!("peak memory {:.0} MB", server.memory("VmHWM"));
    row("1,000 streams on 20 connections, half never reading", result, peak);
}

async fn replicas() {
    let cpus = rustix::thread::sched_getaffinity(None).unwrap();
    let cpus: Vec<_> =
        (0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| cpus.is_set(cpu)).collect();
    let start =
        async |cpu: usize| Server::start(&["--preload=4x4", "--cpus", &cpu.to_string()]).await;
    let (first, second) = (start(cpus[0]).await, start(cpus[1]).await);
    let lines = boards::lines(&boards::random(&boards::standard("4x4"), 5000));
    let wall = |servers: &[&Server]| {
        let flags = servers.iter().flat_map(|server| ["--server", &server.url]);
        process::run(process::slidesolve(&["solve"]).args(flags), &lines).0.wall
    };
    let [one, two] = medians(3, async || [wall(&[&first]), wall(&[&first, &second])]).await;
    let from = format!("{} against {} for 5,000 boards", time(two), time(one));
    row("Two one-worker replicas against one, on 4×4", times(one / two), from);
}
