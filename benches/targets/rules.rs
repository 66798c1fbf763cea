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
    crate::targets("Every shortest solution");
    let solver = solver();
    for (size, count, target) in [("3x3", 1 << 20, "At most 2×"), ("4x4", 300, "At most 8×")] {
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
        row(&measure, times(ratio), target, format!("{} against {}", time(counts), time(steps)));
    }
}

/// The CPU time that `slidy-cli` takes for some boards with these flags, and the steps of each solution.
fn peer(flags: &[&str], metric: Metric, boards: &[Board]) -> (f64, Vec<Option<u32>>) {
    let mut slidy = Command::new("slidy");
    slidy.arg("solve").args(flags).env("XDG_CACHE_HOME", process::scratch("peer"));
    let (cost, output) = process::run(&mut slidy, &boards::lines(boards));
    // It writes a run of one letter as that letter and a count.
    let steps = |line: &str| {
        let runs = line.split(|c: char| c.is_ascii_alphabetic()).skip(1);
        Some(
            runs.map(|count| count.parse().ok().filter(|_| metric == Metric::Single).unwrap_or(1))
                .sum(),
        )
    };
    (cost.cpu, output.lines().map(steps).collect())
}

/// Compares the CPU time of a board with the peer's, less what it takes to start, and checks that the
/// steps agree.
fn compare(
    what: &str,
    target: &str,
    (flags, metric): (&[&str], Metric),
    boards: &[Board],
    ours: (f64, Answers),
) {
    let (start, _) = peer(flags, metric, &boards::walks(&Board::standard(boards[0].shape()), 1, 1));
    let (cpu, steps) = peer(flags, metric, boards);
    assert!(ours.1.steps().eq(steps));
    let theirs = (cpu - start) / boards.len() as f64;
    let from = format!("{} against {} a board", time(ours.0), time(theirs));
    row(&format!("{what}, CPU, against `slidy-cli`"), times(theirs / ours.0), target, from);
}

/// The peer's tables are built, and that is compared, only if the benchmark's folder lacks them.
pub fn multi_tile() {
    crate::targets("The multi-tile metric");
    let (rules, metric) = (&["-m", "mtm"][..], Metric::Multi);
    let options = Options { metric, ..Options::default() };
    let solver = Solver::new(&Config { cache_dir: None, ..Config::default() }).unwrap();
    for (size, count, target) in [("3x3", 1 << 19, "150×"), ("4x4", 100, "20×")] {
        let (goal, before) = (boards::standard(size), cpu_of(libc::RUSAGE_SELF));
        solver.with_options(options).preload(&goal).unwrap();
        let ours = cpu_of(libc::RUSAGE_SELF) - before;
        let (theirs, _) = peer(rules, metric, &boards::walks(&goal, 1, 1));
        if size == "4x4" {
            let megabytes =
                solver.tables().iter().map(|table| table.bytes).max().unwrap() as f64 / 1e6;
            row("4×4 tables", format!("{megabytes:.0} MB"), "Under 500 MB", "");
            // Loading them takes a fraction of a second.
            let (ratio, theirs) = match theirs > 10.0 {
                true => (times(theirs / ours), time(theirs)),
                false => ("Not compared".into(), "tables that were cached".into()),
            };
            row(
                "Building them, CPU, against `slidy-cli`",
                ratio,
                "5×",
                format!("{} against {theirs}", time(ours)),
            );
        }
        let boards = boards::random(&goal, count);
        let ours = measure(&solver, options, &Boards::from_iter(&boards));
        compare(&format!("Random {size} boards"), target, (rules, metric), &boards, ours);
    }
}

/// The peer takes from milliseconds to many minutes for one board's rows, so it gets few boards.
pub async fn goals() {
    crate::targets("Identical tiles");
    let (solver, standard, options) = (solver(), boards::standard("4x4"), Options::default());
    solver.preload(&standard).unwrap();
    for (name, goal, count) in [
        ("fringe", "1 1 1 1/1 2 2 2/1 2 3 3/1 2 3 0", 10),
        ("rows", "1 1 1 1/2 2 2 2/3 3 3 3/4 4 4 0", 5),
    ] {
        let (goal, boards): (Goal, _) = (goal.parse().unwrap(), boards::random(&standard, count));
        let coloured = |board: &Board| {
            let colour = |&tile: &u8| goal.tiles()[(usize::from(tile) + 15) % 16];
            (goal.board(&Vec::from_iter(board.tiles().iter().map(colour))).unwrap(), &goal)
        };
        let ours = measure(&solver, options, &boards.iter().map(coloured).collect());
        compare(
            &format!("The {name} goal on 4×4"),
            "200×",
            (&["-l", name], Metric::Single),
            &boards,
            ours,
        );
    }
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
        row(
            &measure,
            times(paired / plain),
            "At most 4×",
            format!("{} against {}", time(paired), time(plain)),
        );
    }
}
