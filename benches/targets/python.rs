//! The Python package. It needs `SLIDESOLVE_PYTHON`, and the rows for `Client` also need
//! `SLIDESOLVE_OLD_PYTHON`: an interpreter that has version 0.1.0, whose client was on grpcio.

use std::{env, hint::black_box, process::Command};

use slidesolve::{
    Board, Boards, Config, Solver,
    api::{SolveBatchRequest, SolveOptions},
};

use crate::{
    boards, calls, medians,
    process::{self, Server, cpu_of},
    row, time, times,
};

/// The variable that names an interpreter which has the package.
pub const CURRENT: &str = "SLIDESOLVE_PYTHON";
const OLD: &str = "SLIDESOLVE_OLD_PYTHON";

/// The command for a script of this folder, if the variable names an interpreter.
fn script(variable: &str, name: &str) -> Option<Command> {
    let mut command = Command::new(env::var_os(variable)?);
    command.arg(format!("{}/benches/targets/{name}", env!("CARGO_MANIFEST_DIR")));
    command.env("SLIDESOLVE_CACHE_DIR", process::scratch("tables"));
    Some(command)
}

/// The client's own wall and CPU times for these boards, once they are in arrays.
pub fn client(
    variable: &str,
    server: &Server,
    task: &str,
    batches: &[SolveBatchRequest],
) -> Option<[f64; 2]> {
    let mut command = script(variable, "client.py")?;
    let lines = batches.iter().map(|batch| {
        let options = batch.options.unwrap_or_default();
        let line = serde_json::json!({
            "shape": [batch.height, batch.width], "tiles": &batch.tiles[..], "goal": batch.goal, "goals": &batch.goals[..],
            "moves": options.include_moves, "best_moves": options.include_best_moves, "algorithm": options.algorithm,
        });
        format!("{line}\n")
    });
    command.arg(&server.url).args(task.split_whitespace());
    let (_, output) = process::run(&mut command, &lines.collect::<String>());
    Some(serde_json::from_str(&output).expect("client.py prints its times"))
}

fn in_process(task: &str, boards: &[Board]) -> f64 {
    let mut command = script(CURRENT, "in_process.py").expect("the variable is set");
    let (_, output) = process::run(command.args(task.split(' ')), &boards::lines(boards));
    output.trim().parse().expect("in_process.py prints its time")
}

pub async fn run() {
    if env::var_os(CURRENT).is_none() {
        return eprintln!("the python section needs {CURRENT}");
    }
    crate::measures("Python");
    let small = boards::random(&boards::standard("3x3"), 1_000_000);
    let peer = process::peer(&small) / small.len() as f64;
    let against_peer = |cpu| format!("{} against {} a board", time(cpu), time(peer));

    let [many] = medians(5, async || [in_process("many 10", &small)]).await;
    let measure = "Ten million 3×3 boards from NumPy, in process, CPU, against `slidy-cli`";
    row(measure, times(peer / many), against_peer(many));
    fifteen().await;
    let [single] = medians(5, async || [in_process("single", &small[..200_000])]).await;
    row("One 3×3 board a call, CPU", time(single), against_peer(single));
    let [first] = medians(9, async || [in_process("first", &small[..1])]).await;
    row("`import slidesolve` and a first 3×3 answer", time(first), "Beyond NumPy's import");
    if env::var_os(OLD).is_some() {
        clients(&small).await;
    }
}

async fn fifteen() {
    process::cache_tables(&["4x4"]);
    let config = Config { cache_dir: Some(process::scratch("tables")), ..Config::default() };
    let (solver, goal) = (Solver::new(&config).unwrap(), boards::standard("4x4"));
    solver.preload(&goal).unwrap();
    let boards = boards::random(&goal, 3000);
    let packed = Boards::from_iter(&boards);
    let [python, rust] = medians(5, async || {
        let before = cpu_of(libc::RUSAGE_SELF);
        black_box(solver.solve_many(&packed).unwrap());
        let rust = (cpu_of(libc::RUSAGE_SELF) - before) / boards.len() as f64;
        [in_process("many 1", &boards), rust]
    })
    .await;
    let from = format!("{} against {} a board", time(python), time(rust));
    row("4×4 boards in process, CPU, over Rust's", times(python / rust), from);
}

async fn clients(boards: &[Board]) {
    let server = Server::start(&["--preload=3x3"]).await;
    for (name, include_moves, task) in [("steps", false, "solve 10"), ("moves", true, "solve 2")] {
        let options = SolveOptions { include_moves, ..SolveOptions::default() };
        let batches = calls::batches(&boards::standard("3x3"), boards, options);
        let wall = |variable| client(variable, &server, task, &batches).expect("it is set")[0];
        let [new, old] = medians(5, async || [wall(CURRENT), wall(OLD)]).await;
        let from = format!("{} against {}", time(new), time(old));
        row(&format!("`Client` with {name}, rate over 0.1.0's"), times(old / new), from);
    }
}
