//! Proofs on 5×5: the easier standard boards beside an earlier release, all fifty, and uniform boards.

use std::{
    collections::HashMap,
    env, fs,
    io::Write,
    num::NonZeroUsize,
    process::Command,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use slidesolve::{Cancel, Config, Options, Outcome, Solver, api::SolveOptions};
use tracing::field::Field;
use tracing_subscriber::{Layer, layer::Context, prelude::*};

use crate::{
    boards::{self, Published},
    calls::{self, mean},
    process::{self, Server},
    quantile, row, time, times,
};

/// Korf and Felner's ten easiest boards, and one that takes some seconds.
const EASIEST: [u32; 10] = [38, 40, 44, 25, 32, 37, 30, 13, 1, 28];
const HARD: u32 = 31;

/// So many boards are drawn from the easiest quarter of the uniform ones.
const DRAWN: usize = 3;

fn standard(id: u32) -> Published {
    boards::published("korf-felner50.tsv").swap_remove(id as usize - 1)
}

/// What a server spends on proving some boards, one after another.
async fn prove(server: &Server, boards: &[Published]) -> process::Cost {
    let (goal, mut client) = (boards::standard("5x5"), server.client().await);
    let options = SolveOptions { time_limit_ms: 3_600_000, ..Default::default() };
    let each = async {
        for Published { board, steps, .. } in boards {
            let (found, _) =
                calls::solve(&mut client, &goal, std::slice::from_ref(board), options).await;
            assert_eq!(found, [*steps]);
        }
    };
    server.cost(each).await.0
}

pub async fn run() {
    let flags = ["--workers=1", "--preload=5x5"];
    process::cache_tables(&["5x5"]);
    let one = Server::start(&flags).await;
    crate::measures("Proving");
    if let Some(program) = env::var_os("SLIDESOLVE_OLD_PROGRAM") {
        let mut command = Command::new(program);
        command.env("SLIDESOLVE_CACHE_DIR", process::scratch("old-tables"));
        let old = Server::start_with(command, &flags).await;
        let mut uniform = boards::published("uniform24.tsv");
        uniform.sort_by_key(|row| row.nodes);
        let drawn = fastrand::choose_multiple(uniform[..uniform.len() / 4].iter().cloned(), DRAWN);
        for (name, boards) in
            [("The ten easiest", EASIEST.map(standard).into()), ("Easy uniform boards", drawn)]
        {
            let (ours, theirs) = (prove(&one, &boards).await.cpu, prove(&old, &boards).await.cpu);
            let from = format!("{} against {}", time(ours), time(theirs));
            row(&format!("{name}, CPU over the old program's"), times(ours / theirs), from);
        }
    }

    for size in ["10x10", "16x16"] {
        let (goal, options) = (boards::standard(size), calls::with_stats());
        let (_, stats) =
            calls::solve(&mut one.client().await, &goal, &boards::walks(&goal, 40, 1000), options)
                .await;
        let times: Vec<f64> = stats.iter().map(|stats| stats.search_time_us as f64 / 1e6).collect();
        let worst = format!("worst of 1,000: {}", time(quantile(times.clone(), 1.0)));
        row(&format!("A 40-move walk on {size}, mean"), time(mean(times)), worst);
    }
}

/// One board on two workers, and small calls beside it.
pub async fn sharing() {
    process::cache_tables(&["5x5"]);
    let one = Server::start(&["--workers=1", "--preload=5x5"]).await;
    let two = Server::start(&["--workers=2", "--preload=5x5,3x3"]).await;
    let hard = [standard(HARD)];
    let round = async || [prove(&one, &hard).await.wall, prove(&two, &hard).await.wall];
    let [alone, shared] = crate::medians(3, round).await;
    crate::measures("One board on every worker");
    row(
        "Two workers against one",
        times(alone / shared),
        format!("{} against {}", time(shared), time(alone)),
    );

    let (mut client, mut waits) = (two.client().await, Vec::new());
    let small = async {
        for board in boards::random(&boards::standard("3x3"), 1000).iter().cycle() {
            tokio::time::sleep(Duration::from_millis(2)).await;
            let start = Instant::now();
            client.solve(calls::single(board, None)).await.unwrap();
            waits.push(start.elapsed().as_secs_f64());
        }
    };
    tokio::select! { _ = prove(&two, &hard) => {}, () = small => {} }
    let from = format!("{} calls", waits.len());
    row("p99 of a 3×3 call beside that proof", time(quantile(waits, 0.99)), from);
}

/// Keeps the predicted and the real nodes of the last search from both ends that found no solution.
#[derive(Clone, Default)]
struct LastSearch(Arc<Mutex<HashMap<&'static str, String>>>);

impl<S: tracing::Subscriber> Layer<S> for LastSearch {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        let mut fields = self.0.lock().unwrap();
        event.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
            fields.insert(field.name(), format!("{value:?}"));
        });
    }
}

fn solver(workers: Option<NonZeroUsize>, time_limit: Duration) -> Solver {
    process::cache_tables(&["5x5"]);
    let cache_dir = Some(process::scratch("tables"));
    let solver =
        Solver::new(&Config { workers, cache_dir, memory: Some(16 << 30), ..Config::default() })
            .unwrap();
    solver.preload(&boards::standard("5x5")).unwrap();
    solver.with_options(Options { time_limit: Some(time_limit), ..Options::default() })
}

/// Korf and Felner's fifty, each on one worker. A board's row is saved as soon as it is proven, and a
/// board that has a file is skipped, so several runs can share the work and a stopped one can go on.
pub fn fifty() {
    let (last, folder) = (LastSearch::default(), process::scratch("fifty"));
    tracing_subscriber::registry().with(last.clone()).init();
    fs::create_dir_all(&folder).unwrap();
    let solver = solver(NonZeroUsize::new(1), Duration::from_secs(86_400));
    crate::table(
        "Korf and Felner's fifty",
        &["Board", "Steps", "Nodes", "CPU seconds", "Last search", "Predicted"],
    );
    for Published { id, board, steps, .. } in boards::published("korf-felner50.tsv") {
        let path = folder.join(format!("{id:02}.md"));
        if let Ok(mut file) = fs::File::create_new(&path) {
            let before = process::cpu_of(libc::RUSAGE_SELF);
            let answer = solver.solve(&board).unwrap();
            let (cpu, nodes) = (process::cpu_of(libc::RUSAGE_SELF) - before, answer.stats().nodes);
            assert_eq!((answer.outcome(), answer.steps()), (Outcome::Optimal, Some(steps as u32)));
            let score = solver.with_options(Options { replay_only: true, ..Options::default() });
            let replayed = score.verify(&board, answer.moves().unwrap()).unwrap();
            assert_eq!(
                (replayed.verdict, replayed.steps),
                (slidesolve::Verdict::Solved, answer.steps())
            );
            let last = std::mem::take(&mut *last.0.lock().unwrap());
            let [real, predicted] =
                ["nodes", "predicted"].map(|name| last.get(name).map_or("", String::as_str));
            writeln!(file, "| {id} | {steps} | {nodes} | {cpu:.1} | {real} | {predicted} |")
                .unwrap();
        }
        print!("{}", fs::read_to_string(path).unwrap());
    }
}

/// The share of uniform boards that are proven within some limits, by the solver's own estimates.
pub fn uniform() {
    const BOARDS: usize = 60;
    const WATCHED: Duration = Duration::from_millis(1500);
    let (solver, start) = (solver(None, Duration::from_secs(6)), Instant::now());
    let estimate = |board: &slidesolve::Board| {
        let (cancel, total) = (Cancel::default(), Arc::new(Mutex::new(Duration::MAX)));
        let (stop, latest) = (cancel.clone(), Arc::clone(&total));
        let watched = solver.with_cancel(&cancel).with_progress(move |progress| {
            for long in progress.long_boards {
                if let Some(left) = long.time_left.filter(|_| long.stats.search_time >= WATCHED) {
                    *latest.lock().unwrap() = long.stats.search_time + left;
                    stop.cancel();
                }
            }
        });
        let proven =
            watched.solve(board).ok().filter(|answer| answer.outcome() == Outcome::Optimal);
        proven
            .map_or_else(|| *total.lock().unwrap(), |answer| answer.stats().search_time)
            .as_secs_f64()
    };
    let seconds: Vec<_> =
        boards::random(&boards::standard("5x5"), BOARDS).iter().map(estimate).collect();
    crate::table("Uniform 5×5 boards, estimated", &["Limit", "Proven"]);
    for limit in [10.0, 60.0, 600.0] {
        let share = mean(seconds.iter().map(|&needed| f64::from(needed <= limit)));
        println!("| {} | {:.0}% |", time(limit), 100.0 * share);
    }
    println!(
        "\n{BOARDS} boards in {}; median {}",
        time(start.elapsed().as_secs_f64()),
        time(quantile(seconds, 0.5))
    );
}
