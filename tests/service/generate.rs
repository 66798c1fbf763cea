//! Making boards.

use std::collections::{HashMap, HashSet};

use futures::TryStreamExt;

use crate::support::*;

fn recipe(width: u32, height: u32, count: u64, steps: Option<(u32, u32)>) -> GenerateRequest {
    let (min_steps, max_steps) = steps.unzip();
    GenerateRequest {
        width,
        height,
        count,
        seed: Some(1),
        min_steps,
        max_steps,
        ..Default::default()
    }
}

fn distinct(recipe: GenerateRequest) -> GenerateRequest {
    GenerateRequest { distinct: true, ..recipe }
}

async fn generate(
    server: &Server,
    recipe: GenerateRequest,
) -> Result<(Vec<Vec<u8>>, Vec<u32>), Status> {
    let cells = (recipe.width * recipe.height) as usize;
    let responses: Vec<_> =
        server.client().await.generate(recipe).await?.into_inner().try_collect().await?;
    let boards = responses.iter().flat_map(|response| response.tiles.chunks(cells).map(Vec::from));
    Ok((boards.collect(), responses.iter().flat_map(|response| response.steps.clone()).collect()))
}

/// Whether counts are within five standard deviations of a chi-squared fit to their expectations.
fn fits(pairs: impl Iterator<Item = (usize, f64)>) -> bool {
    let terms: Vec<f64> =
        pairs.map(|(seen, expected)| (seen as f64 - expected).powi(2) / expected).collect();
    let freedom = terms.len() as f64;
    terms.iter().sum::<f64>() < freedom + 5.0 * (2.0 * freedom).sqrt()
}

#[tokio::test]
async fn boards_are_at_the_distance_they_claim_for_any_shape_and_goal() {
    let (server, mut rng) = (Server::new(), fastrand::Rng::with_seed(8));
    let mut client = server.client().await;
    for (width, height, least, most) in [
        (3, 3, 20, 20),
        (2, 5, 10, 50),
        (3, 4, 26, 30),
        (4, 4, 0, 6),
        (4, 4, 22, 22),
        (7, 5, 15, 18),
    ] {
        let mut goal = standard(width * height);
        rng.shuffle(&mut goal);
        let mut recipe = recipe(width as u32, height as u32, 30, Some((least, most)));
        recipe.goal = goal.iter().copied().map(u32::from).collect();
        let (boards, claimed) = generate(&server, recipe).await.unwrap();
        assert!(claimed.len() == 30 && claimed.iter().all(|steps| (least..=most).contains(steps)));
        let fresh =
            SolveOptions { algorithm: Algorithm::BidirectionalBfs.into(), ..Default::default() };
        let solved = solve_batch(&mut client, batch(width, &goal, boards.concat(), fresh)).await;
        assert!(solved.steps.iter().map(|&steps| steps as u32).eq(claimed));
    }
}

#[tokio::test]
async fn a_seed_gives_the_same_boards_whatever_the_workers() {
    let (one, three) = (
        Server::one_worker(|_| {}),
        Server::with(|config| config.engine.workers = std::num::NonZeroUsize::new(3)),
    );
    for recipe in [
        recipe(3, 3, 50_000, None),
        distinct(recipe(5, 5, 20_000, None)),
        distinct(recipe(4, 3, 500, Some((30, 40)))),
    ] {
        let boards = generate(&one, recipe.clone()).await.unwrap();
        assert_eq!(boards.0.len() as u64, recipe.count);
        assert!(boards == generate(&three, recipe.clone()).await.unwrap());
        assert!(
            boards != generate(&one, GenerateRequest { seed: Some(2), ..recipe }).await.unwrap()
        );
    }
}

#[tokio::test]
async fn every_board_at_a_distance_is_equally_likely_and_can_be_had_once() {
    let server = Server::new();
    for (side, steps) in [(3, 9), (4, 6)] {
        let mut all = distances(side, &standard(side * side), steps as i32);
        all.retain(|_, distance| *distance == steps as i32);
        let recipe =
            |count: usize| recipe(side as u32, side as u32, count as u64, Some((steps, steps)));
        let mut counts = HashMap::<_, usize>::new();
        for board in generate(&server, recipe(200 * all.len())).await.unwrap().0 {
            *counts.entry(board).or_default() += 1;
        }
        assert!(fits(all.keys().map(|board| (counts[board], 200.0))));
        let each_once = generate(&server, distinct(recipe(all.len()))).await.unwrap().0;
        assert_eq!(HashSet::<_>::from_iter(each_once), all.into_keys().collect());
    }
}

#[tokio::test]
async fn distinct_boards_never_repeat_where_chance_would_repeat_them() {
    let server = Server::new();
    for recipe in [recipe(4, 3, 100_000, None), recipe(6, 2, 1500, Some((21, 21)))] {
        let different = |boards: Vec<Vec<u8>>| HashSet::<_>::from_iter(boards).len() as u64;
        assert!(different(generate(&server, recipe.clone()).await.unwrap().0) < recipe.count);
        assert_eq!(
            different(generate(&server, distinct(recipe.clone())).await.unwrap().0),
            recipe.count
        );
    }
}

#[tokio::test]
async fn a_request_that_cannot_be_met_says_why() {
    let server = Server::new();
    let hurried = GenerateRequest { time_limit_ms: 20, ..recipe(6, 6, 1, Some((200, 200))) };
    for (recipe, code, cause) in [
        (recipe(3, 3, 1, Some((32, 32))), Code::InvalidArgument, "further than 31"),
        (recipe(4, 4, 1, Some((81, 90))), Code::InvalidArgument, "further than 80"),
        (distinct(recipe(3, 3, 3, Some((31, 31)))), Code::InvalidArgument, "only 2"),
        (distinct(recipe(2, 2, 13, None)), Code::InvalidArgument, "only 12"),
        (distinct(recipe(9, 9, 5, Some((2, 2)))), Code::InvalidArgument, "only 4"),
        (recipe(3, 3, 1, Some((5, 4))), Code::InvalidArgument, "above the greatest"),
        (per_distance(recipe(3, 3, 1, None)), Code::InvalidArgument, "range of distances"),
        (
            GenerateRequest { draws: Some(Draws { first: 4, count: 2 }), ..recipe(3, 3, 5, None) },
            Code::InvalidArgument,
            "only 5 draws",
        ),
        (recipe(1, 3, 1, None), Code::InvalidArgument, "2 to 16"),
        (distinct(recipe(4, 4, 1 << 30, None)), Code::InvalidArgument, "at most"),
        (
            GenerateRequest { time_limit_ms: 1, ..recipe(4, 3, 20, Some((53, 53))) },
            Code::FailedPrecondition,
            "time limit",
        ),
        (hurried, Code::FailedPrecondition, "time limit"),
    ] {
        let status = generate(&server, recipe).await.unwrap_err();
        assert!(status.code() == code && status.message().contains(cause), "{status}");
    }
}

#[tokio::test]
#[ignore = "needs SLIDESOLVE_TEST_DATA"]
async fn random_boards_follow_the_published_distribution_of_distances() {
    let server = Server::new();
    for (width, height) in [(3, 3), (4, 3)] {
        let (cells, count) = (width * height, 100_000);
        let boards =
            generate(&server, recipe(width as u32, height as u32, count, None)).await.unwrap().0;
        let request = batch(width, &standard(cells), boards.concat(), SolveOptions::default());
        let steps = solve_batch(&mut server.client().await, request).await.steps;
        assert!(!steps.contains(&-1));
        let published = depth_counts(width, height, cells - 1);
        let scale = count as f64 / published.iter().sum::<usize>() as f64;
        let seen = |depth| steps.iter().filter(|&&steps| steps == depth).count();
        let pairs =
            published.iter().zip(0..).map(|(&all, depth)| (seen(depth), all as f64 * scale));
        assert!(fits(pairs.filter(|&(_, expected)| expected > 10.0)));
    }
}

fn per_distance(recipe: GenerateRequest) -> GenerateRequest {
    GenerateRequest { per_distance: recipe.count, count: 0, ..recipe }
}

#[tokio::test]
async fn a_call_that_starts_at_a_later_board_gives_the_rest_of_the_same_boards() {
    let server = Server::new();
    let client = slidesolve::client::Client::over(server.channel().await).await.unwrap();
    for recipe in [
        recipe(3, 3, 70_000, None),
        distinct(recipe(3, 3, 500, Some((12, 14)))),
        distinct(recipe(4, 3, 100_000, None)),
        distinct(recipe(6, 2, 1500, Some((21, 21)))),
        per_distance(recipe(5, 5, 30, Some((0, 16)))),
        distinct(per_distance(recipe(6, 2, 400, Some((5, 23))))),
    ] {
        let all = generate(&server, recipe.clone()).await.unwrap().0;
        for start in [0, 1, all.len() / 2, all.len() - 1, all.len()] {
            let rest = GenerateRequest { start: start as u64, ..recipe.clone() };
            assert!(generate(&server, rest.clone()).await.unwrap().0 == all[start..], "{rest:?}");
            let after = client.generate_after(recipe.clone(), all[..start].concat());
            for boards in [client.generate(rest.clone()), after] {
                let tiles = boards.map_ok(|boards| boards.tiles.to_vec()).try_concat().await;
                assert!(tiles.unwrap() == all[start..].concat(), "{rest:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_distance_with_fewer_boards_than_are_asked_for_gives_them_all() {
    let server = Server::new();
    let all = distances(4, &standard(16), 15);
    let recipe = distinct(per_distance(recipe(4, 4, 100_000, Some((14, 15)))));
    let (boards, steps) = generate(&server, recipe).await.unwrap();
    assert_eq!(boards.len(), all.values().filter(|&&steps| steps >= 14).count());
    assert_eq!(HashSet::<_>::from_iter(&boards).len(), boards.len());
    assert!(boards.iter().zip(steps).all(|(board, steps)| all[board] == steps as i32));
}

#[tokio::test]
async fn calls_share_their_lists_and_take_memory_only_as_they_use_it() {
    let server = Server::with(|config| config.engine.search_memory = Some(8 << 20));
    let mut client = server.client().await;
    let mut unread = vec![];
    for _ in 0..20 {
        for recipe in [
            recipe(4, 4, 1 << 30, Some((13, 13))),
            distinct(recipe(4, 4, 10_000_000, Some((20, 20)))),
        ] {
            let mut call = client.generate(recipe).await.unwrap().into_inner();
            assert!(call.message().await.unwrap().is_some());
            unread.push(call);
        }
    }
}

#[tokio::test]
async fn a_shortage_of_memory_ends_a_call_and_changes_none_of_its_boards() {
    let (roomy, cramped) =
        (Server::new(), Server::with(|config| config.engine.search_memory = Some(1 << 20)));
    let status = generate(&cramped, recipe(4, 4, 10, Some((13, 13)))).await.unwrap_err();
    assert!(status.code() == Code::FailedPrecondition && status.message().contains("memory"));

    let recipe = distinct(recipe(4, 4, 100_000, None));
    let mut call = cramped.client().await.generate(recipe.clone()).await.unwrap().into_inner();
    let mut tiles = vec![];
    let status = loop {
        match call.message().await {
            Ok(boards) => tiles.extend(boards.expect("the call cannot end well").tiles),
            Err(status) => break status,
        }
    };
    assert!(status.message().contains(&format!("made {} boards", tiles.len() / 16)), "{status}");
    assert!(
        !tiles.is_empty() && generate(&roomy, recipe).await.unwrap().0.concat().starts_with(&tiles)
    );
}
