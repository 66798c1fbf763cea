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

/// Each board is searched by one worker, whose own time is what its limit counts.
pub async fn run() {
    process::cache_tables(&["5x5"]);
    let server = Server::start(&["--preload=5x5"]).await;
    let columns = [
        "Size",
        "Boards",
        "Reference",
        "1 ms",
        "10 ms",
        "100 ms",
        "1 s",
        "Target's limit",
        "Result",
        "Target",
    ];
    crate::table("Mean solution length by time limit", &columns);
    let series = async |boards: &[Board]| {
        let mut lengths = Vec::new();
        for limit in [1, 10, 100, 1000] {
            lengths.push(length(&server, boards, limit).await.0);
        }
        (
            lengths.iter().map(|length| format!("{length:.1}")).collect::<Vec<_>>().join(" | "),
            lengths[3],
        )
    };
    for (name, limit, target) in
        [("deepcubea24.tsv", 1, "1%"), ("deepcubea35.tsv", 5, "3%"), ("deepcubea48.tsv", 10, "5%")]
    {
        let odd: Vec<_> =
            boards::published(name).into_iter().filter(|row| row.id % 2 == 1).take(40).collect();
        let (boards, reference) =
            (boards::boards_of(&odd), mean(odd.iter().map(|row| row.steps.into())));
        let (series, mut last) = series(&boards).await;
        if limit > 1 {
            last = length(&server, &boards, 1000 * limit).await.0;
        }
        let (size, excess) = (boards[0].shape(), 100.0 * (last / reference - 1.0));
        println!(
            "| {size} | 40 | {reference:.1} | {series} | {limit} s: {last:.1} | {excess:+.2}% | Within {target} |"
        );
    }
    for side in [10u32, 16] {
        let boards = boards::random(&boards::standard(&side.to_string()), 20);
        let ((series, last), cube) = (series(&boards).await, f64::from(side.pow(3)));
        println!(
            "| {side}x{side} | 20 | | {series} | 1 s: {last:.1} | {:.2}·n³ | Under 1.6·n³ |",
            last / cube
        );
    }
    crate::targets("First solution");
    let (_, seconds) = length(&server, &boards::random(&boards::standard("16x16"), 200), 1).await;
    row("Random 16×16 with a 1 ms limit, mean time", time(seconds), "Under 5 ms", "200 boards");
}
