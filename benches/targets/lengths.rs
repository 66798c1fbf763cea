//! The lengths of near-shortest solutions, on boards over 16 cells.

use slidesolve::{api::SolveOptions, puzzle::Board};

use crate::{
    boards,
    calls::{self, mean},
    process::{self, Server},
    row, time,
};

/// The mean length with this much time for each board, and the mean time taken.
async fn length(server: &Server, boards: &[Board], time_limit_ms: u32) -> (f64, f64) {
    let options = SolveOptions { accept_suboptimal: true, time_limit_ms, ..calls::with_stats() };
    let goal = Board::standard(boards[0].shape());
    let (steps, stats) = calls::solve(&mut server.client().await, &goal, boards, options).await;
    (
        mean(steps.into_iter().map(f64::from)),
        mean(stats.iter().map(|stats| stats.search_time_us as f64 / 1e6)),
    )
}

const LIMITS_MS: [u32; 4] = [1, 10, 100, 1000];

/// The boards that a row has, of the published ones and of the larger random ones.
const PUBLISHED: usize = 40;
const RANDOM: usize = 20;

pub async fn run() {
    process::cache_tables(&["5x5"]);
    let server = Server::start(&["--workers=1", "--preload=5x5"]).await;
    let columns = ["Boards", "Reference", "1 ms", "10 ms", "100 ms", "1 s"];
    crate::table("Mean solution length by time limit", &columns);
    let series = async |name: &str, reference: Option<f64>, boards: &[Board]| {
        print!("| {name} | {} |", reference.map_or(String::new(), |steps| format!("{steps:.1}")));
        for limit in LIMITS_MS {
            print!(" {:.1} |", length(&server, boards, limit).await.0);
        }
        println!();
    };
    for (name, file) in [
        ("Uniform 5×5", "uniform24.tsv"),
        ("DeepCubeA's 5×5", "deepcubea24.tsv"),
        ("DeepCubeA's 6×6", "deepcubea35.tsv"),
        ("DeepCubeA's 7×7", "deepcubea48.tsv"),
    ] {
        let odd = boards::published(file).into_iter().filter(|row| row.id % 2 == 1);
        let odd: Vec<_> = odd.take(PUBLISHED).collect();
        let reference = mean(odd.iter().map(|row| row.steps.into()));
        series(name, Some(reference), &boards::boards_of(&odd)).await;
    }
    for side in [10, 16] {
        let boards = boards::random(&boards::standard(&side.to_string()), RANDOM);
        series(&format!("Uniform {side}×{side}"), None, &boards).await;
    }

    crate::measures("Large boards");
    let (_, seconds) = length(&server, &boards::random(&boards::standard("16x16"), 200), 1).await;
    row("Random 16×16 with a 1 ms limit, mean time", time(seconds), "200 boards");
    let mut longer = 0;
    for side in (10..=16).cycle().take(RANDOM) {
        let walk = boards::walks(&boards::standard(&side.to_string()), 300, 1);
        longer += usize::from(length(&server, &walk, 1000).await.0 > 300.0);
    }
    let measure = "300-move walks on 10×10 to 16×16 whose answer after 1 s is longer than the walk";
    row(measure, format!("{longer} of {RANDOM}"), "");
}
