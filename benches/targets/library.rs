//! The engine called as a library, in this process.

use std::hint::black_box;

use slidesolve::{Boards, Config, Solver};

use crate::{
    boards, medians,
    process::{self, cpu_of},
    row, time, times,
};

/// The CPU time that `work` takes for each of so many boards, on all threads.
fn cpu_each(count: usize, work: impl FnOnce()) -> f64 {
    let before = cpu_of(libc::RUSAGE_SELF);
    work();
    (cpu_of(libc::RUSAGE_SELF) - before) / count as f64
}

pub async fn run() {
    crate::measures("The library");
    let config = Config { cache_dir: Some(process::scratch("tables")), ..Config::default() };
    let (solver, goal) = (Solver::new(&config).unwrap(), boards::standard("3x3"));
    solver.preload(&goal).unwrap();
    let boards = boards::random(&goal, 1 << 20);
    let (count, packed) = (boards.len(), Boards::from_iter(&boards));
    let peer = process::peer(&boards) / count as f64;

    let [many, streamed, single] = medians(9, async || {
        [
            cpu_each(count, || drop(black_box(solver.solve_many(&packed).unwrap()))),
            cpu_each(count, || solver.solve_iter(&boards).for_each(|one| drop(black_box(one)))),
            cpu_each(count, || boards.iter().for_each(|one| drop(black_box(solver.solve(one))))),
        ]
    })
    .await;
    for (measure, cpu) in [
        ("`solve_many` on packed 3×3 boards", many),
        ("`solve_iter` on 3×3 boards", streamed),
        ("One `solve` call on 3×3, moves included", single),
    ] {
        let from = format!("{} against {} a board", time(cpu), time(peer));
        row(&format!("{measure}, CPU, against `slidy-cli`"), times(peer / cpu), from);
    }
}
