//! Every feature through every interface, for one board, a usual job and ten times that.

use std::process::Command;

use futures::{StreamExt, stream};
use slidesolve::{api::*, puzzle::Board};

use crate::{
    boards,
    calls::{self, Client},
    process::{self, Server, cpu_of},
    python, time,
};

/// The most messages to send one at a time.
const MOST_UNARY: usize = 3000;

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Solve,
    Verify,
    Generate(Option<u32>),
}

#[derive(Clone)]
struct Record {
    tiles: Vec<u8>,
    goal: Option<Board>,
    width: usize,
}

struct Feature {
    name: &'static str,
    task: Task,
    /// Its flags for the command line, which say the same as `options`.
    flags: &'static str,
    options: SolveOptions,
    /// Ten usual jobs' worth.
    records: Vec<Record>,
}

const MOVES: &str = "ULDRULDRULDRULDRULDR";

fn record(board: &Board) -> Record {
    Record { tiles: board.tiles().into(), goal: None, width: board.shape().width() }
}

fn features() -> Vec<Feature> {
    let random = |size, count| {
        boards::random(&boards::standard(size), count).iter().map(record).collect::<Vec<_>>()
    };
    let walks = |size, steps, count| {
        boards::walks(&boards::standard(size), steps, count).iter().map(record).collect()
    };
    let small = random("3x3", 1_000_000);
    let changed = |change: &dyn Fn(&mut Record)| {
        let mut records = small.clone();
        records.iter_mut().for_each(change);
        records
    };
    let exchange = |record: &mut Record| {
        record
            .tiles
            .iter_mut()
            .filter(|tile| matches!(tile, 1 | 2))
            .for_each(|tile| *tile = 3 - *tile)
    };
    let snail = Board::snail(boards::shape("3x3"));
    let to_snail = boards::random(&snail, 1_000_000)
        .into_iter()
        .map(|board| Record { goal: Some(snail.clone()), ..record(&board) });
    let own_goals = boards::random(&boards::standard("3x3"), 1_000_000).into_iter().zip(&small);
    let own_goals = own_goals.map(|(goal, record)| Record { goal: Some(goal), ..record.clone() });
    let mut mixed: Vec<_> =
        ["2x2", "3x2", "2x4", "3x3"].into_iter().flat_map(|size| random(size, 250_000)).collect();
    fastrand::shuffle(&mut mixed);

    let plain = SolveOptions::default();
    let by = |algorithm: Algorithm| SolveOptions { algorithm: algorithm.into(), ..plain };
    let solve = |name, flags, options, records| Feature {
        name,
        task: Task::Solve,
        flags,
        options,
        records,
    };
    let other = |name, task, flags, records| Feature { name, task, flags, options: plain, records };
    vec![
        solve("3×3", "", plain, small.clone()),
        solve("Moves", "--moves", SolveOptions { include_moves: true, ..plain }, small.clone()),
        solve(
            "Best moves",
            "--best-moves",
            SolveOptions { include_best_moves: true, ..plain },
            small.clone(),
        ),
        solve("Snail goal", "--goal snail", plain, to_snail.collect()),
        solve("A goal each", "", plain, own_goals.collect()),
        solve("Mixed sizes", "", plain, mixed),
        solve("Unsolvable", "", plain, changed(&exchange)),
        solve("Invalid", "", plain, changed(&|record| record.tiles[0] = record.tiles[1])),
        solve(
            "Bidirectional BFS",
            "--algorithm bidirectional-bfs",
            by(Algorithm::BidirectionalBfs),
            random("3x3", 30_000),
        ),
        solve("Bisection", "--algorithm bisection", by(Algorithm::Bisection), random("3x3", 3000)),
        solve("BFS", "--algorithm bfs", by(Algorithm::Bfs), random("3x3", 500)),
        solve("3×4", "", plain, random("3x4", 50_000)),
        solve("4×4", "", plain, random("4x4", 2000)),
        solve("16×16, 20-move walks", "", plain, walks("16x16", 20, 20_000)),
        other("Verify 3×3", Task::Verify, "", small[..500_000].into()),
        other("Generate 3×3", Task::Generate(None), "--size 3x3", small.clone()),
        other(
            "Generate 4×4 at 40",
            Task::Generate(Some(40)),
            "--size 4x4 --steps 40",
            random("4x4", 5000),
        ),
    ]
}

impl Feature {
    fn single(&self, record: &Record) -> SolveRequest {
        SolveRequest {
            tiles: calls::numbers(&record.tiles),
            width: record.width as u32,
            goal: record.goal.as_ref().map_or(vec![], |goal| calls::numbers(goal.tiles())),
            options: Some(self.options),
            id: 0,
        }
    }

    /// Sorted by shape, as a caller of `SolveBatch` or of the Python client would.
    fn batches(&self, records: &[Record]) -> Vec<SolveBatchRequest> {
        let shape = |record: &Record| (record.width, record.tiles.len());
        let mut records = Vec::from(records);
        records.sort_by_key(shape);
        let batch = |records: &[Record]| {
            let goals = records.iter().flat_map(|record| &record.goal);
            let shared =
                records[0].goal.as_ref().filter(|&first| goals.clone().all(|goal| goal == first));
            SolveBatchRequest {
                width: records[0].width as u32,
                height: (records[0].tiles.len() / records[0].width) as u32,
                tiles: records.iter().flat_map(|record| &record.tiles).copied().collect(),
                goal: shared.map_or(vec![], |goal| calls::numbers(goal.tiles())),
                goals: goals.filter(|_| shared.is_none()).flat_map(Board::tiles).copied().collect(),
                options: Some(self.options),
                id: 0,
                include_progress: false,
            }
        };
        let shapes = records.chunk_by(|a, b| shape(a) == shape(b));
        shapes.flat_map(|records| records.chunks(calls::BATCH)).map(batch).collect()
    }

    /// Plain lines where those can say everything, and otherwise CSV.
    fn text(&self, records: &[Record]) -> String {
        let rows = |record: &Record| {
            let row = |row: &[u8]| row.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
            record.tiles.chunks(record.width).map(row).collect::<Vec<_>>().join("/")
        };
        let (header, line): (_, &dyn Fn(&Record) -> String) = match self.task {
            Task::Generate(_) => return String::new(),
            Task::Verify => ("tiles,moves\n", &|record| format!("{},{MOVES}\n", rows(record))),
            _ if records[0].goal.is_none() || !self.flags.is_empty() => {
                ("", &|record| rows(record) + "\n")
            }
            _ => ("tiles,goal\n", &|record| {
                format!("{},{}\n", rows(record), record.goal.as_ref().unwrap())
            }),
        };
        [header.to_owned()].into_iter().chain(records.iter().map(line)).collect()
    }

    fn command(&self, count: usize) -> Command {
        let mut command = match self.task {
            Task::Solve => process::slidesolve(&["solve"]),
            Task::Verify => process::slidesolve(&["verify"]),
            Task::Generate(_) => process::slidesolve(&["generate", "--count", &count.to_string()]),
        };
        command.args(self.flags.split_whitespace());
        command
    }

    /// Seconds on the clock, and of CPU time on both sides, for one job. None if it cannot go that way.
    async fn measure(
        &self,
        interface: &str,
        server: &Server,
        client: &mut Client,
        records: &[Record],
    ) -> Option<[f64; 2]> {
        let both_sides = async |call: futures::future::LocalBoxFuture<'_, usize>| {
            let before = cpu_of(libc::RUSAGE_SELF);
            let (cost, answered) = server.cost(call).await;
            assert_eq!(answered, records.len());
            Some([cost.wall, cost.cpu + cpu_of(libc::RUSAGE_SELF) - before])
        };
        let singles = || records.iter().map(|record| self.single(record)).collect::<Vec<_>>();
        match (interface, self.task) {
            ("Unary", Task::Solve) => {
                let calls = stream::iter(singles()).then(|request| {
                    let mut client = client.clone();
                    async move { client.solve(request).await }
                });
                both_sides(Box::pin(calls.count())).await
            }
            ("Stream", Task::Solve) => both_sides(Box::pin(calls::feed(client, singles()))).await,
            ("Stream", Task::Verify) => {
                let submit = |SolveRequest { tiles, .. }| VerifyRequest {
                    tiles,
                    moves: MOVES.into(),
                    ..Default::default()
                };
                let requests = stream::iter(singles().into_iter().map(submit).collect::<Vec<_>>());
                both_sides(Box::pin(async {
                    client.verify(requests).await.unwrap().into_inner().count().await
                }))
                .await
            }
            ("Batch", Task::Solve) => {
                both_sides(Box::pin(calls::pump(client, &self.batches(records), 1))).await
            }
            ("Batch", Task::Verify) => {
                let submit = |SolveBatchRequest { width, height, tiles, .. }| {
                    let moves = vec![MOVES.into(); tiles.len() / (width * height) as usize];
                    VerifyBatchRequest { width, height, tiles, moves, ..Default::default() }
                };
                let requests =
                    stream::iter(self.batches(records).into_iter().map(submit).collect::<Vec<_>>());
                both_sides(Box::pin(async {
                    let runs = client.verify_batch(requests).await.unwrap().into_inner();
                    runs.fold(0, async |count, run| count + run.unwrap().steps.len()).await
                }))
                .await
            }
            ("Batch", Task::Generate(steps)) => {
                let Record { tiles, width, .. } = &records[0];
                let bytes = calls::generate(client, *width as u32, records.len(), steps);
                both_sides(Box::pin(async { bytes.await / tiles.len() })).await
            }
            ("Embedded" | "Remote", _) => {
                let (mut command, text) = (self.command(records.len()), self.text(records));
                command.args((interface == "Remote").then(|| format!("--server={}", server.url)));
                let (served, (cost, output)) =
                    server.cost(async { process::run(&mut command, &text) }).await;
                assert_eq!(output.lines().count(), records.len());
                Some([cost.wall, cost.cpu + served.cpu])
            }
            ("Python", _) => {
                let task = match self.task {
                    Task::Solve => "solve".into(),
                    Task::Verify => format!("verify {MOVES}"),
                    Task::Generate(steps) => format!(
                        "generate {}",
                        steps.map_or(String::new(), |steps| steps.to_string())
                    ),
                };
                let (served, own) = server
                    .cost(async {
                        python::client(python::CURRENT, server, &task, &self.batches(records))
                    })
                    .await;
                own.map(|[wall, cpu]| [wall, cpu + served.cpu])
            }
            _ => None,
        }
    }
}

pub async fn run() {
    process::cache_tables(&["4x4"]);
    process::cache_tables(&["3x4"]);
    let server = Server::start(&["--preload=3x3,3x4,4x4"]).await;
    let mut client = server.client().await;
    let interfaces = ["Unary", "Stream", "Batch", "Embedded", "Remote", "Python"];
    let mut tables = [
        ("Time for one board", String::new()),
        ("CPU time a board, in a usual job", String::new()),
        ("CPU time a board, in a job ten times as large", String::new()),
    ];
    for feature in features() {
        // The server builds any small table that it lacks, which is start-up and not the feature.
        calls::pump(&mut client, &feature.batches(&feature.records[..100]), 1).await;
        let all = feature.records.len();
        let counts = |most: usize| [1, most / 10, most];
        for ((_, rows), count) in tables.iter_mut().zip(counts(all)) {
            *rows += &format!("| {} | {count} |", feature.name);
        }
        for interface in interfaces {
            let most = if interface == "Unary" { all.min(MOST_UNARY) } else { all };
            for ((_, rows), count) in tables.iter_mut().zip(counts(most)) {
                let records = &feature.records[most - count..most];
                let cost = feature.measure(interface, &server, &mut client, records).await;
                let each =
                    |[wall, cpu]: [f64; 2]| if count == 1 { wall } else { cpu / count as f64 };
                *rows += &format!(" {} |", cost.map(each).map(time).unwrap_or_default());
            }
        }
        tables.iter_mut().for_each(|(_, rows)| rows.push('\n'));
    }
    for (title, rows) in tables {
        crate::table(title, &[&["Feature", "Boards"][..], &interfaces].concat());
        print!("{rows}");
    }
}
