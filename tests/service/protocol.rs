//! The rules that keep a careless client right.

use futures::{StreamExt, stream};
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::*;

#[tokio::test]
async fn results_keep_request_order_and_a_bad_board_never_ends_a_stream() {
    let server = Server::new();
    let requests = vec![
        hard(9, 30),
        request(8, "1 2 3/4 5 5/7 8 0"),
        request(7, "1 2 3 0 5"),
        SolveRequest { goal: vec![1, 2, 3], ..easy(6) },
        SolveRequest::default(),
        with(SolveOptions { algorithm: 99, ..Default::default() }, easy(5)),
        request(4, "1 2/3 0"),
        request(4, "2 1/3 0"),
        easy(3),
    ];
    let responses = solve_stream(&mut server.client().await, requests).await;
    let seen: Vec<_> =
        responses.iter().map(|r| (r.id, r.steps.unwrap(), r.detail.as_str())).collect();
    assert_eq!(seen[0].0, 9);
    assert_eq!(
        seen[1..],
        [
            (8, -1, "tile 5 appears twice and 6 is missing"),
            (7, -1, "5 tiles do not make a square, so the width is needed"),
            (6, -1, "in the goal, there are 3 tiles where 9 are needed"),
            (0, -1, "the board has no tiles"),
            (5, -1, "algorithm 99 is not one that this server knows"),
            (4, 0, ""),
            (4, -1, ""),
            (3, 4, ""),
        ]
    );
}

#[tokio::test]
async fn a_unary_call_reports_a_bad_board_as_an_invalid_argument() {
    let server = Server::new();
    let status = server.client().await.solve(request(0, "1 2/3 256")).await.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument);
    assert!(status.message().contains("tile 256"));
}

#[tokio::test]
async fn a_malformed_batch_ends_the_call_after_earlier_results() {
    let server = Server::new();
    let good = batch(2, &standard(4), vec![1, 2, 0, 3], SolveOptions::default());
    let goals = || vec![1, 2, 3, 0].into();
    for (bad, cause) in [
        (SolveBatchRequest { width: 17, ..good.clone() }, "2 to 16"),
        (SolveBatchRequest { tiles: vec![1, 2, 3].into(), ..good.clone() }, "whole number"),
        (SolveBatchRequest { goal: vec![1, 0, 2, 0], ..good.clone() }, "in the goal"),
        (SolveBatchRequest { goals: goals(), ..good.clone() }, "both"),
        (
            SolveBatchRequest {
                goal: vec![],
                goals: goals(),
                tiles: vec![0; 8].into(),
                ..good.clone()
            },
            "one goal a board",
        ),
    ] {
        let call = server.client().await.solve_batch(held_open([good.clone(), bad])).await;
        let mut runs = call.unwrap().into_inner();
        assert_eq!(runs.message().await.unwrap().unwrap().steps, [1]);
        let status = runs.message().await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().contains(cause),
            "{status}"
        );
    }
}

#[tokio::test]
async fn each_board_of_a_batch_may_have_its_own_goal() {
    let server = Server::new();
    let request = SolveBatchRequest {
        goal: vec![],
        goals: vec![1, 2, 3, 0, 1, 1, 1, 1, 0, 2, 1, 3].into(),
        ..batch(2, &standard(4), [1, 2, 3, 0].repeat(3), SolveOptions::default())
    };
    let results = solve_batch(&mut server.client().await, request).await;
    assert_eq!(results.steps, [0, -1, 2]);
    assert!(
        matches!(&results.details[..], [Detail { index: 1, text, .. }] if text.contains("goal"))
    );
}

#[tokio::test]
async fn the_largest_results_fit_a_stock_clients_message_limit() {
    let server = Server::new();
    let request = batch(2, &standard(4), vec![0; 1_000_000], with_moves());
    let results = solve_batch(&mut server.client().await, request).await;
    assert!(results.details.iter().map(|detail| detail.index).eq(0..250_000));
}

#[tokio::test]
async fn a_stream_answers_before_its_input_ends_and_skips_empty_batches() {
    let server = Server::new();
    let mut client = server.client().await;
    let mut responses = client.solve_stream(held_open([easy(1)])).await.unwrap().into_inner();
    assert_eq!(responses.message().await.unwrap().unwrap().steps, Some(4));
    let empty = batch(2, &standard(4), vec![], with_moves());
    assert_eq!(
        client.solve_batch(stream::iter([empty])).await.unwrap().into_inner().count().await,
        0
    );
}

#[tokio::test]
async fn stats_tell_a_look_up_from_a_search_and_the_server_sets_the_default() {
    let nodes = async |server: Server| {
        let board = with(SolveOptions { include_stats: true, ..Default::default() }, easy(0));
        server.client().await.solve(with(with_moves(), easy(0))).await.unwrap();
        server
            .client()
            .await
            .solve(board)
            .await
            .unwrap()
            .into_inner()
            .stats
            .unwrap()
            .nodes_generated
    };
    assert_eq!(nodes(Server::new()).await, 0);
    assert!(
        nodes(Server::with(|config| config.algorithm = Some(slidesolve::Algorithm::Bfs))).await > 4
    );
}

#[tokio::test]
async fn requests_may_be_compressed_and_responses_never_are() {
    let server = Server::new();
    let mut client = server.client().await.send_compressed(Gzip).accept_compressed(Gzip);
    let response = client.solve(easy(0)).await.unwrap();
    assert_eq!(
        (response.get_ref().steps, response.metadata().get("grpc-encoding")),
        (Some(4), None)
    );
    let boards = batch(2, &standard(4), [1, 2, 0, 3].repeat(100_000), SolveOptions::default());
    assert!(solve_batch(&mut client, boards).await.steps == [1; 100_000]);
    let mut health = HealthClient::new(server.channel().await).send_compressed(Gzip);
    health.check(HealthCheckRequest::default()).await.unwrap();
}
