//! Every shortest solution and other rules, through the library.

use std::process::Command;

use slidesolve::{Answers, Board, Boards, Config, Goal, Metric, Options, Recipe, Solver};

use crate::{
    boards, medians,
    process::{self, cpu_of},
    row, time, times,
};

fn solver() -> Solver {
    let cache_dir = Some(process::scratch("tables"));
    Solver::new(&Config { cache_dir, ..Config::default() }).unwrap()
}

/// The CPU time that a board takes, on all threads, and the answers.
fn measure(solver: &Solver, options: Options, boards: &Boards) -> (f64, Answers) {
    let (solver, before) = (solver.with_options(options), cpu_of(libc::RUSAGE_SELF));
    let answers = solver.solve_many(boards).unwrap();
    let cpu = (cpu_of(libc::RUSAGE_SELF) - before) / boards.len() as f64;
    assert_eq!(answers.exceptions().count(), 0);
    (cpu, answers)
}

pub async fn counting() {
    crate::measures("Every shortest solution");
    let solver = solver();
    for (size, count) in [("3x3", 1 << 20), ("4x4", 300)] {
        let goal = boards::standard(size);
        solver.preload(&goal).unwrap();
        let counting = Options { count_solutions: true, ..Options::default() };
        let [steps, counts, ratio] = medians(5, async || {
            let boards = Boards::from_iter(boards::random(&goal, count));
            let [steps, counts] =
                [Options::default(), counting].map(|options| measure(&solver, options, &boards).0);
            [steps, counts, counts / steps]
        })
        .await;
        let measure = format!("Counting on random {size} boards, CPU, against the steps alone");
        row(&measure, times(ratio), format!("{} against {}", time(counts), time(steps)));
    }
}

/// The peer takes from milliseconds to many minutes for one board's rows, so it is stopped after so many
/// seconds of CPU time.
const PEER_LIMIT: u32 = 10;

/// The CPU time that `slidy-cli` takes for some boards with these flags, and the steps of each solution.
/// If a limit on that time stops it, they end with `None`.
fn peer(
    flags: &str,
    metric: Metric,
    limit: Option<u32>,
    boards: &[Board],
) -> (f64, Vec<Option<u32>>) {
    let script = match limit {
        // The shell reports a program that the limit has killed as 128 plus the signal.
        Some(seconds) => {
            format!("ulimit -t {seconds}; slidy solve {flags}; [ $? != 137 ] || echo stopped")
        }
        None => format!("slidy solve {flags}"),
    };
    let mut slidy = Command::new("sh");
    slidy.args(["-c", &script]).env("XDG_CACHE_HOME", process::scratch("peer"));
    let (cost, output) = process::run(&mut slidy, &boards::lines(boards));
    // It writes a run of one letter as that letter and a count.
    let steps = |line: &str| {
        let runs = line.split(|c: char| c.is_ascii_alphabetic()).skip(1);
        Some(
            runs.map(|count| count.parse().ok().filter(|_| metric == Metric::Single).unwrap_or(1))
                .sum(),
        )
    };
    (cost.cpu, output.lines().map(|line| steps(line).filter(|_| line != "stopped")).collect())
}

/// The CPU time that the peer takes to start.
fn peer_start(flags: &str, metric: Metric, goal: &Board) -> f64 {
    peer(flags, metric, None, &boards::walks(goal, 1, 1)).0
}

/// A row that compares the CPU time of a board with the peer's.
fn compare(what: &str, ours: f64, theirs: f64, remark: &str) {
    let from = format!("{} against {} a board{remark}", time(ours), time(theirs));
    row(&format!("{what}, CPU, against `slidy-cli`"), times(theirs / ours), from);
}

/// The peer's tables are built, and that is compared, only if the benchmark's folder lacks them.
pub fn multi_tile() {
    crate::measures("The multi-tile metric");
    let (rules, metric) = ("-m mtm", Metric::Multi);
    let options = Options { metric, ..Options::default() };
    let solver = Solver::new(&Config { cache_dir: None, ..Config::default() }).unwrap();
    for (size, count) in [("3x3", 1 << 19), ("4x4", 100)] {
        let (goal, before) = (boards::standard(size), cpu_of(libc::RUSAGE_SELF));
        solver.with_options(options).preload(&goal).unwrap();
        let ours = cpu_of(libc::RUSAGE_SELF) - before;
        let theirs = peer_start(rules, metric, &goal);
        if size == "4x4" {
            let megabytes =
                solver.tables().iter().map(|table| table.bytes).max().unwrap() as f64 / 1e6;
            row("4×4 tables", format!("{megabytes:.0} MB"), "");
            // Loading them takes a fraction of a second.
            let (ratio, theirs) = match theirs > 10.0 {
                true => (times(theirs / ours), time(theirs)),
                false => ("Not compared".into(), "tables that were cached".into()),
            };
            row(
                "Building them, CPU, against `slidy-cli`",
                ratio,
                format!("{} against {theirs}", time(ours)),
            );
        }
        let boards = boards::random(&goal, count);
        let (ours, answers) = measure(&solver, options, &Boards::from_iter(&boards));
        let (start, (cpu, steps)) =
            (peer_start(rules, metric, &goal), peer(rules, metric, None, &boards));
        assert!(answers.steps().eq(steps));
        compare(&format!("Random {size} boards"), ours, (cpu - start) / count as f64, "");
    }
}

/// The rows and fringe goals use no tables here, so there is no build to leave out.
pub async fn goals() {
    crate::measures("Identical tiles");
    let (solver, standard, options) = (solver(), boards::standard("4x4"), Options::default());
    for (name, goal, count) in [
        ("fringe", "1 1 1 1/1 2 2 2/1 2 3 3/1 2 3 0", 20),
        ("rows", "1 1 1 1/2 2 2 2/3 3 3 3/4 4 4 0", 12),
    ] {
        let (goal, boards): (Goal, _) = (goal.parse().unwrap(), boards::random(&standard, count));
        let coloured = |board: &Board| {
            let colour = |&tile: &u8| goal.tiles()[(usize::from(tile) + 15) % 16];
            (goal.board(&Vec::from_iter(board.tiles().iter().map(colour))).unwrap(), &goal)
        };
        let (ours, answers) = measure(&solver, options, &boards.iter().map(coloured).collect());
        let (flags, metric) = (format!("-l {name}"), Metric::Single);
        // The first start may build tables.
        let [_, start] = [(); 2].map(|()| peer_start(&flags, metric, &standard));
        let (mut theirs, mut stopped) = (0.0, 0);
        for (board, expected) in boards.chunks(1).zip(answers.steps()) {
            let (cpu, steps) = peer(&flags, metric, Some(PEER_LIMIT), board);
            assert!(steps == [expected] || steps == [None], "{}: {steps:?}", board[0]);
            theirs += (cpu - start) / count as f64;
            stopped += usize::from(steps == [None]);
        }
        let remark = match stopped {
            0 => format!(", on {count} boards"),
            _ => format!(
                ". The ratio is a lower bound: on {stopped} of {count} boards the peer was stopped \
                 after {PEER_LIMIT} s, and only that time is counted"
            ),
        };
        compare(&format!("The {name} goal on 4×4"), ours, theirs, &remark);
    }
    solver.preload(&standard).unwrap();
    for pairs in 1..=3 {
        let with_pairs = |_| {
            let (mut tiles, mut cells) = (standard.tiles().to_vec(), Vec::from_iter(0..15));
            fastrand::shuffle(&mut cells);
            cells.chunks(2).take(pairs).for_each(|pair| tiles[pair[0]] = tiles[pair[1]]);
            let goal = Goal::new(standard.shape(), &tiles).unwrap();
            let recipe = Recipe { goal: goal.clone(), ..Recipe::new(goal.shape(), 1) };
            (solver.generate(&recipe).unwrap().boards().next().unwrap(), goal)
        };
        let [plain, paired] = medians(3, async || {
            let both = [
                Boards::from_iter(boards::random(&standard, 500)),
                (0..500).map(with_pairs).collect(),
            ];
            both.map(|boards| measure(&solver, options, &boards).0)
        })
        .await;
        let measure =
            format!("4×4 with {pairs} of its pairs alike, CPU, against the standard puzzle");
        row(&measure, times(paired / plain), format!("{} against {}", time(paired), time(plain)));
    }
}
