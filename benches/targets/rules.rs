//! Every shortest solution, through the library.

use slidesolve::{Answers, Boards, Config, Options, Solver};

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
