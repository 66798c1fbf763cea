//! Answers agree with an exhaustive search that the tests do themselves.

use crate::support::*;

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Unspecified, Algorithm::BidirectionalBfs, Algorithm::Bfs, Algorithm::Bisection];

fn everything(algorithm: Algorithm) -> SolveOptions {
    SolveOptions { algorithm: algorithm.into(), include_best_moves: true, ..with_moves() }
}

/// Checks each board's steps, path and best moves against known distances.
async fn check(
    client: &mut Client,
    width: usize,
    goal: &[u8],
    boards: Vec<u8>,
    depth: i32,
    algorithm: Algorithm,
) {
    let known = distances(width, goal, depth);
    let results =
        solve_batch(client, batch(width, goal, boards.clone(), everything(algorithm))).await;
    assert_eq!(results.steps.len(), boards.len() / goal.len());
    for (index, board) in boards.chunks(goal.len()).enumerate() {
        let Some(&distance) = known.get(board) else {
            assert_eq!(
                (results.steps[index], results.outcomes[index]),
                (-1, Outcome::Unsolvable.into())
            );
            continue;
        };
        assert_eq!(
            (results.steps[index], results.outcomes[index]),
            (distance, Outcome::Optimal.into())
        );
        assert_eq!(results.lower_bounds[index] as i32, distance);
        assert_eq!(results.moves[index].len() as i32, distance);
        assert_eq!(play(width, board, &results.moves[index]).unwrap(), goal);
        let closer = |letter: &&str| {
            play(width, board, letter).is_some_and(|next| known.get(&next) == Some(&(distance - 1)))
        };
        assert_eq!(
            results.best_moves[index],
            LETTERS.into_iter().filter(closer).collect::<String>()
        );
    }
}

#[tokio::test]
async fn every_3x3_board_is_right_for_corner_edge_and_centre_goals() {
    let server = Server::new();
    for goal in ["1 2 3 4 5 6 7 8 0", "8 1 2 3 4 0 5 6 7", "1 2 3 8 0 4 7 6 5"] {
        check(
            &mut server.client().await,
            3,
            &numbers(goal),
            arrangements(9),
            99,
            Algorithm::Unspecified,
        )
        .await;
    }
}

#[tokio::test]
async fn every_board_of_the_smallest_shapes_is_right_for_any_blank_and_algorithm() {
    let (server, mut rng) = (Server::new(), fastrand::Rng::with_seed(1));
    let mut client = server.client().await;
    for (width, cells) in [(2, 4), (2, 6), (3, 6)] {
        for blank in 0..cells {
            let mut goal: Vec<u8> = (1..cells as u8).collect();
            rng.shuffle(&mut goal);
            goal.insert(blank, 0);
            for algorithm in ALGORITHMS {
                check(&mut client, width, &goal, arrangements(cells), 99, algorithm).await;
            }
        }
    }
}

#[tokio::test]
async fn light_scrambles_are_right_on_any_shape_and_goal() {
    let (server, mut rng) = (Server::new(), fastrand::Rng::with_seed(2));
    let mut client = server.client().await;
    for round in 0..40 {
        let side = if round % 2 == 0 { 5 } else { 16 };
        let (width, height) = (rng.usize(2..=side), rng.usize(2..=side));
        let mut goal = standard(width * height);
        rng.shuffle(&mut goal);
        let boards = (0..=7).flat_map(|steps| walk(width, &goal, steps, &mut rng)).collect();
        check(&mut client, width, &goal, boards, 7, ALGORITHMS[round / 2 % 4]).await;
    }
}

#[tokio::test]
async fn known_boards_take_their_known_steps_under_every_algorithm() {
    let server = Server::new();
    let mut client = server.client().await;
    for algorithm in ALGORITHMS {
        for (board, steps) in [
            ("1 3 0/4 2 5/7 8 6", 4),
            ("1 2 3/4 0 5/6 7 8", 14),
            ("8 7 0/6 5 4/3 2 1", 26),
            ("1 2 3 4/6 7 8 0/5 10 11 12/9 13 14 15", 8),
            ("1 2 3 7/12 8 15 4/13 10 11 5/9 6 14 0", -1),
        ] {
            let response = client.solve(with(everything(algorithm), request(0, board))).await;
            assert_eq!(response.unwrap().into_inner().steps, Some(steps), "{board} {algorithm:?}");
        }
    }
}

#[tokio::test]
async fn a_limit_gives_a_lower_bound_and_names_what_ran_out() {
    let server = Server::with(|config| config.engine.search_memory = Some(4 << 20));
    let mut client = server.client().await;
    let timed = client.solve(hard(0, 20)).await.unwrap().into_inner();
    assert_eq!((timed.outcome(), timed.steps), (Outcome::LimitReached, Some(-1)));
    assert!(
        timed.lower_bound > 200
            && timed.detail.contains("time")
            && timed.detail.contains("accept_suboptimal")
    );

    for algorithm in &ALGORITHMS[1..] {
        let board =
            with(everything(*algorithm), request(0, "1 5 9 13/2 6 10 14/3 7 11 15/4 8 12 0"));
        let response = client.solve(board).await.unwrap().into_inner();
        assert_eq!(response.outcome(), Outcome::LimitReached);
        assert!(response.detail.contains("memory") && (40..=72).contains(&response.lower_bound));
    }
}

#[tokio::test]
async fn any_solvable_board_gets_a_real_solution_however_short_the_limit() {
    let (server, mut rng) =
        (Server::with(|config| config.engine.table_memory = 0), fastrand::Rng::with_seed(3));
    let mut client = server.client().await;
    let narrow = [(2, 2), (2, 16), (16, 2), (3, 16), (16, 16), (4, 4)];
    let random: Vec<_> = (0..40).map(|_| (rng.usize(2..=16), rng.usize(2..=16))).collect();
    for (width, height) in narrow.into_iter().chain(random) {
        let mut goal = standard(width * height);
        rng.shuffle(&mut goal);
        let board = walk(width, &goal, 5000, &mut rng);
        let options =
            SolveOptions { accept_suboptimal: true, time_limit_ms: rng.u32(1..20), ..with_moves() };
        let result = solve_batch(&mut client, batch(width, &goal, board.clone(), options)).await;
        assert_eq!(play(width, &board, &result.moves[0]).unwrap(), goal);
        assert_eq!(result.moves[0].len() as i32, result.steps[0]);
        let gap = result.steps[0] - result.lower_bounds[0] as i32;
        assert!(gap >= 0);
        assert_eq!(
            result.outcomes[0],
            if gap == 0 { Outcome::Optimal } else { Outcome::Feasible } as i32
        );
    }
}

#[tokio::test]
async fn a_light_scramble_of_a_large_board_is_proven_with_no_table() {
    let (server, mut rng) = (Server::new(), fastrand::Rng::with_seed(4));
    let mut client = server.client().await;
    for (side, accept_suboptimal) in [(5, false), (10, false), (16, false), (16, true)] {
        let goal = standard(side * side);
        let options = SolveOptions { accept_suboptimal, time_limit_ms: FOR_EVER, ..with_moves() };
        let board = walk(side, &goal, 30, &mut rng);
        let result = solve_batch(&mut client, batch(side, &goal, board.clone(), options)).await;
        assert!(result.outcomes == [Outcome::Optimal as i32] && result.steps[0] <= 30);
        assert_eq!(play(side, &board, &result.moves[0]).unwrap(), goal);
    }
    assert_eq!(info(&mut client).await.tables, []);
}
