//! Every solving RPC gives every shortest solution, and knows the other rules.

use std::collections::BTreeMap;

use futures::TryStreamExt;

use crate::support::*;

fn listing(max_solutions: u32) -> SolveOptions {
    SolveOptions { all_solutions: true, max_solutions, ..Default::default() }
}

/// What `Solve`, `SolveProgress`, `SolveStream` and `SolveBatch` all say about a board.
async fn ask_every_way(client: &mut Client, request: SolveRequest) -> SolveResponse {
    let unary = client.solve(request.clone()).await.unwrap().into_inner();
    let updates = client.solve_progress(request.clone()).await.unwrap().into_inner();
    let last = updates.try_collect::<Vec<_>>().await.unwrap().pop().unwrap().update;
    assert_eq!(last, Some(solve_progress_response::Update::Result(unary.clone())));
    assert_eq!(solve_stream(client, vec![request.clone()]).await, std::slice::from_ref(&unary));

    let bytes = |tiles: &[u32]| tiles.iter().map(|&tile| tile as u8).collect::<Vec<_>>();
    let goal =
        if request.goal.is_empty() { standard(request.tiles.len()) } else { bytes(&request.goal) };
    let packed =
        batch(request.width as usize, &goal, bytes(&request.tiles), request.options.unwrap());
    let columns = solve_batch(client, packed).await;
    assert_eq!(columns.steps, Vec::from_iter(unary.steps));
    assert_eq!(columns.solutions, Vec::from_iter(unary.solutions));
    assert_eq!(columns.all_moves.first().map_or(&vec![], |list| &list.moves), &unary.all_moves);
    unary
}

#[tokio::test]
async fn solutions_are_counted_and_listed_only_when_asked_for() {
    let server = Server::new();
    let mut client = server.client().await;
    let mut ask = async |options, board| {
        let response = ask_every_way(&mut client, with(options, request(0, board))).await;
        (response.solutions, response.all_moves.join(" "))
    };
    let counting = SolveOptions { count_solutions: true, ..Default::default() };
    assert_eq!(ask(SolveOptions::default(), "0 3/2 1").await, (None, "".into()));
    assert_eq!(ask(counting, "0 3/2 1").await, (Some(2), "".into()));
    assert_eq!(ask(listing(u32::MAX), "0 3/2 1").await, (Some(2), "DRULDR RDLURD".into()));
    assert_eq!(ask(listing(1), "0 3/2 1").await, (Some(2), "DRULDR".into()));
    assert_eq!(ask(listing(0), "0 3/1 2").await, (Some(-1), "".into()));
}

#[tokio::test]
async fn a_board_with_no_proof_has_no_count() {
    let server = Server::new();
    let options = SolveOptions { accept_suboptimal: true, time_limit_ms: 5, ..listing(0) };
    let response =
        server.client().await.solve(with(options, hard(0, 0))).await.unwrap().into_inner();
    assert_eq!((response.outcome(), response.solutions), (Outcome::Feasible, Some(-1)));
    assert_eq!(response.detail, "solutions cannot be counted without a proof");
}

#[tokio::test]
#[ignore = "takes some seconds"]
async fn the_longest_list_fits_a_response() {
    // Many blocks of 2×2 cells are each turned half way round, which can be undone either way.
    let moves = [["ULDRULLDLURDL"; 4].join("L"), ["URDLURRDRULDR"; 4].join("R")].join("UU");
    let (server, tiles) = (Server::new(), play(16, &standard(256), &moves).unwrap());
    let options = SolveOptions { time_limit_ms: FOR_EVER, ..listing(u32::MAX) };
    let packed = batch(16, &standard(256), tiles.clone(), options);
    let columns = solve_batch(&mut server.client().await, packed).await;
    let listed = &columns.all_moves[0].moves;
    assert!((20_000..columns.solutions[0]).contains(&(listed.len() as i64)));
    assert!(listed.iter().all(|moves| play(16, &tiles, moves) == Some(standard(256))));
}

#[tokio::test]
#[ignore = "needs SLIDESOLVE_TEST_DATA"]
async fn counts_on_3x3_match_the_published_ones() {
    let server = Server::new();
    let mut expected = BTreeMap::<usize, Vec<_>>::new();
    for row in published("eight-solution-counts.tsv") {
        let figures = ["boards", "shortest_solutions", "max_per_board"]
            .map(|name| row[name].parse().unwrap());
        expected.entry(row["blank_cell"].parse().unwrap()).or_default().push(figures);
    }
    for (blank, mut expected) in expected {
        // The table counts no solution for the goal itself.
        expected[0] = [1, 1, 1];
        let mut goal: Vec<u8> = (1..9).collect();
        goal.insert(blank, 0);
        let counting = SolveOptions { count_solutions: true, ..Default::default() };
        let columns =
            solve_batch(&mut server.client().await, batch(3, &goal, arrangements(9), counting))
                .await;
        let mut found = vec![[0i64; 3]; expected.len()];
        for (&steps, count) in
            columns.steps.iter().zip(columns.solutions).filter(|(steps, _)| **steps >= 0)
        {
            let [boards, sum, most] = &mut found[steps as usize];
            (*boards, *sum, *most) = (*boards + 1, *sum + count, count.max(*most));
        }
        assert_eq!(found, expected, "blank on {blank}");
    }
}

#[tokio::test]
#[ignore = "needs SLIDESOLVE_TEST_DATA"]
async fn korfs_easiest_boards_get_the_solutions_of_a_plain_search() {
    let server = Server::with(|config| config.preload = vec!["4x4".parse().unwrap()]);
    let mut client = server.client().await;
    eventually(async || info(&mut client).await.tables.iter().any(|table| table.ready)).await;
    let rows = published("korf100.tsv");
    for row in rows.iter().filter(|row| ["12", "42", "55", "79"].contains(&&*row["id"])) {
        let request = SolveRequest { goal: numbers(&row["goal"]), ..request(0, &row["start"]) };
        let response = client.solve(with(listing(0), request)).await.unwrap().into_inner();
        let expected = shortest_solutions(4, &numbers(&row["start"]), &numbers(&row["goal"]));
        assert_eq!(response.all_moves, expected, "{}", row["id"]);
    }
}

fn multi() -> SolveOptions {
    SolveOptions { metric: Metric::Multi.into(), ..with_moves() }
}

#[tokio::test]
async fn each_request_is_answered_in_its_own_metric_and_an_unknown_one_is_refused() {
    let server = Server::new();
    let (mut client, board) = (server.client().await, request(0, "0 1 2/4 5 3/7 8 6"));
    let response = ask_every_way(&mut client, with(multi(), board.clone())).await;
    assert_eq!((response.steps, &*response.moves), (Some(2), "RRDD"));
    let mixed = [0, 2, 1, 9].map(|metric| with(SolveOptions { metric, ..multi() }, board.clone()));
    let responses = solve_stream(&mut client, mixed.into()).await;
    assert!(responses.iter().map(|response| response.steps.unwrap()).eq([4, 2, 4, -1]));
    assert!(responses[3].detail.starts_with("metric 9"));
    eventually(async || {
        info(&mut client).await.tables.iter().any(|table| table.metric() == Metric::Multi)
    })
    .await;

    let (metric, notation) = (Metric::Multi.into(), Notation::Number.into());
    let attempt = VerifyRequest {
        tiles: board.tiles,
        moves: "2".into(),
        metric,
        notation,
        ..Default::default()
    };
    let mut scores = client.verify(futures::stream::iter([attempt])).await.unwrap().into_inner();
    let score = scores.message().await.unwrap().unwrap();
    assert_eq!((score.steps, score.optimal_steps, score.remaining_steps), (1, 2, 1));
}

#[tokio::test]
async fn a_goal_may_repeat_tiles_or_leave_cells_free() {
    let server = Server::new();
    let mut client = server.client().await;
    for (board, goal, moves) in [
        ("1 1 0/2 2 1/3 3 2", "1 1 1/2 2 2/3 3 0", "DD"),
        ("1 0 3/8 2 7/6 5 4", "1 2 3/255 255 255/255 255 255", "D"),
    ] {
        let request = SolveRequest { goal: numbers(goal), ..with(with_moves(), request(0, board)) };
        assert_eq!(ask_every_way(&mut client, request).await.moves, moves);
    }
    let (goal, metric) = (numbers("1 1 2 0"), Metric::Multi.into());
    let request =
        GenerateRequest { width: 2, height: 2, count: 1, goal, metric, ..Default::default() };
    let refusal = client.generate(request).await.unwrap_err();
    assert!(
        refusal.code() == Code::InvalidArgument
            && refusal.message().contains("multi-tile metric cannot")
    );
}

fn multi_tile_depth_counts(width: usize, height: usize) -> Vec<usize> {
    let rows = published("mtm-depth-counts.tsv").into_iter();
    let rows = rows
        .filter(|row| [&row["width"], &row["height"]] == [&width.to_string(), &height.to_string()]);
    rows.map(|row| row["count"].parse().unwrap()).collect()
}

#[tokio::test]
#[ignore = "needs SLIDESOLVE_TEST_DATA"]
async fn small_boards_match_the_published_multi_tile_counts_at_every_distance() {
    let server = Server::new();
    for (width, height) in [(2, 2), (3, 2), (4, 2), (3, 3), (5, 2)] {
        let (cells, expected) = (width * height, multi_tile_depth_counts(width, height));
        let (mut found, options) =
            (vec![0; expected.len()], SolveOptions { include_moves: false, ..multi() });
        for tiles in arrangements(cells).chunks(100_000 * cells) {
            let columns = solve_batch(
                &mut server.client().await,
                batch(width, &standard(cells), tiles.into(), options),
            )
            .await;
            columns.steps.into_iter().flat_map(usize::try_from).for_each(|steps| found[steps] += 1);
        }
        assert_eq!(found, expected, "{width}x{height}");
    }
}

#[tokio::test]
#[ignore = "needs SLIDESOLVE_TEST_DATA"]
async fn a_published_antipode_takes_43_multi_tile_steps() {
    let (server, row) = (Server::new(), &published("mtm-antipodes43.tsv")[14]);
    let request =
        with(SolveOptions { time_limit_ms: FOR_EVER, ..multi() }, request(0, &row["start"]));
    let response = server.client().await.solve(request).await.unwrap().into_inner();
    assert_eq!(
        (response.outcome(), response.steps, runs(&response.moves)),
        (Outcome::Optimal, Some(43), 43)
    );
    assert_eq!(play(4, &numbers(&row["start"]), &response.moves), Some(standard(16)));
}

/// Twelve cells have too many boards to solve them all here. The boards near the goal are counted
/// exactly, and a uniform sample must have the published share of every distance.
#[tokio::test]
#[ignore = "needs SLIDESOLVE_TEST_DATA"]
async fn twelve_cells_match_the_published_multi_tile_counts() {
    const SAMPLE: u64 = 10_000;
    let server = Server::new();
    let mut client = server.client().await;
    for (width, height) in [(4, 3), (6, 2)] {
        let counts = multi_tile_depth_counts(width as usize, height as usize);
        let base = GenerateRequest {
            width,
            height,
            seed: Some(1),
            metric: Metric::Multi.into(),
            ..Default::default()
        };
        let near = GenerateRequest {
            max_steps: Some(12),
            per_distance: 1 << 20,
            distinct: true,
            ..base.clone()
        };
        let mut found = [vec![0; 13], vec![0; counts.len()]];
        for (request, found) in
            [near, GenerateRequest { count: SAMPLE, ..base }].into_iter().zip(&mut found)
        {
            let mut made = client.generate(request).await.unwrap().into_inner();
            while let Some(boards) = made.message().await.unwrap() {
                let packed = batch(width as usize, &standard(12), boards.tiles.into(), multi());
                solve_batch(&mut client, packed)
                    .await
                    .steps
                    .into_iter()
                    .for_each(|steps| found[steps as usize] += 1);
            }
        }
        assert_eq!(found[0], counts[..13]);
        for (steps, (&found, &count)) in found[1].iter().zip(&counts).enumerate() {
            let expected = SAMPLE as f64 * count as f64 / counts.iter().sum::<usize>() as f64;
            assert!(
                (found as f64 - expected).abs() <= 4.0 * expected.sqrt() + 2.0,
                "{steps}: {found}"
            );
        }
    }
}
