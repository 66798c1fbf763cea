//! Easy boards never wait behind hard ones, and hard ones still finish.

use futures::{StreamExt, stream};

use crate::support::*;

fn unordered(mut request: SolveRequest) -> SolveRequest {
    request.options.get_or_insert_default().unordered = true;
    request
}

#[tokio::test]
async fn easy_boards_overtake_endless_ones_in_a_stream_and_between_calls() {
    let server = Server::one_worker(|_| {});
    let mut client = server.client().await;
    let endless = (0..20).map(|id| unordered(hard(id, FOR_EVER)));
    let requests = endless.chain([hard(100, 10), easy(101)]);
    let responses = client.solve_stream(held_open(requests)).await.unwrap().into_inner();
    let mut ids = responses.map(|response| response.unwrap().id);
    assert_eq!(ids.next().await.unwrap() + ids.next().await.unwrap(), 201);
    assert_eq!(client.solve(easy(0)).await.unwrap().into_inner().steps, Some(4));
}

#[tokio::test]
async fn an_endless_bulk_stream_crowds_out_neither_easy_nor_hard_callers() {
    let server = Server::one_worker(|_| {});
    let mut client = server.client().await;
    let boards = batch(3, &standard(9), standard(9).repeat(50_000), SolveOptions::default());
    let mut flood = client.solve_batch(stream::repeat(boards)).await.unwrap().into_inner();
    flood.message().await.unwrap();
    let flood = tokio::spawn(flood.count());
    assert_eq!(client.solve(easy(0)).await.unwrap().into_inner().steps, Some(4));
    assert_eq!(
        client.solve(hard(0, 50)).await.unwrap().into_inner().outcome(),
        Outcome::LimitReached
    );
    assert!(!flood.is_finished());
}

#[tokio::test]
async fn one_batch_of_hard_boards_uses_every_worker() {
    let server = Server::with(|config| config.engine.workers = std::num::NonZeroUsize::new(3));
    let mut client = server.client().await;
    let SolveRequest { tiles, options, .. } = hard(0, FOR_EVER);
    let tiles: Vec<u8> = tiles.into_iter().map(|tile| tile as u8).collect();
    let request = batch(6, &standard(36), tiles.repeat(8), options.unwrap());
    let _runs = client.solve_batch(held_open([request])).await.unwrap();
    eventually(async || info(&mut client).await.busy_workers == 3).await;
}

#[tokio::test]
async fn one_long_proof_or_beam_uses_every_worker_and_easy_boards_still_get_one() {
    let server = Server::with(|config| config.engine.workers = std::num::NonZeroUsize::new(3));
    let mut client = server.client().await;
    for accept_suboptimal in [false, true] {
        let mut long = hard(0, FOR_EVER);
        long.options.get_or_insert_default().accept_suboptimal = accept_suboptimal;
        let call = client.solve_stream(stream::iter([long])).await.unwrap();
        eventually(async || info(&mut client).await.busy_workers == 3).await;
        let fresh = SolveOptions { algorithm: Algorithm::Bfs.into(), ..Default::default() };
        assert_eq!(client.solve(with(fresh, easy(0))).await.unwrap().into_inner().steps, Some(4));
        drop(call);
        eventually(async || info(&mut client).await.busy_workers == 0).await;
    }
}

#[tokio::test]
async fn many_paused_searches_do_not_use_up_each_others_memory() {
    let server = Server::one_worker(|config| config.engine.search_memory = Some(48 << 20));
    let options =
        SolveOptions { algorithm: Algorithm::Bfs.into(), unordered: true, ..Default::default() };
    let requests = (0..150).map(|id| with(options, request(id, "8 6 7/2 5 4/3 0 1")));
    let responses = solve_stream(&mut server.client().await, requests.collect()).await;
    assert_eq!(responses.iter().filter(|response| response.steps == Some(31)).count(), 150);
}

#[tokio::test]
async fn a_later_easy_board_overtakes_a_long_queue_of_untried_hard_ones() {
    let server = Server::one_worker(|_| {});
    let mut client = server.client().await;
    let SolveRequest { tiles, options, .. } = unordered(hard(0, 1));
    let tiles: Vec<u8> = tiles.into_iter().map(|tile| tile as u8).collect();
    let queue = batch(6, &standard(36), tiles.repeat(5000), options.unwrap());
    let easy = batch(2, &standard(4), standard(4), SolveOptions::default());
    let runs = client.solve_batch(held_open([queue, SolveBatchRequest { id: 1, ..easy }])).await;
    let ids = runs.unwrap().into_inner().take(1000).map(|run| run.unwrap().id);
    assert!(ids.any(async |id| id == 1).await);
}
