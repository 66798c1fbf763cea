//! `SolveProgress`, and `SolveBatch` with `include_progress`.

use futures::{StreamExt, TryStreamExt, stream};
use slidesolve::{
    Board,
    client::{self, Batch},
    server::Token,
};
use solve_progress_response::Update;
use tokio::sync::mpsc;

use crate::support::*;

async fn updates(client: &mut Client, request: SolveRequest) -> Result<Vec<Update>, Status> {
    let responses = client.solve_progress(request).await?.into_inner();
    responses.map_ok(|response| response.update.unwrap()).try_collect().await
}

fn hard_tiles() -> Vec<u8> {
    hard(0, 0).tiles.iter().map(|&tile| tile as u8).collect()
}

#[tokio::test]
async fn a_long_board_sends_bounds_that_close_in_on_its_result() {
    let server = Server::new();
    let options = SolveOptions { time_limit_ms: 1500, accept_suboptimal: true, ..with_moves() };
    let mut all = updates(&mut server.client().await, with(options, hard(9, 0))).await.unwrap();
    let Some(Update::Result(result)) = all.pop() else { panic!("the last message is no result") };
    assert_eq!((result.id, result.outcome()), (9, Outcome::Feasible));
    let (mut least, mut most, mut nodes) = (100, i32::MAX, 0);
    for update in all {
        let Update::Progress(progress) = update else { panic!("there are two results") };
        assert!(progress.lower_bound >= least && progress.nodes_generated >= nodes);
        (least, nodes) = (progress.lower_bound, progress.nodes_generated);
        if progress.steps != Some(-1) {
            assert!(progress.steps() <= most && progress.steps() == progress.moves.len() as i32);
            assert_eq!(play(6, &hard_tiles(), &progress.moves).unwrap(), standard(36));
            most = progress.steps();
        }
    }
    assert!(nodes > 0 && least <= result.lower_bound && (result.steps()..i32::MAX).contains(&most));
    assert_eq!(server.metric("boards_total").await, 1);
}

#[tokio::test]
async fn an_easy_board_gets_just_its_result_and_a_bad_one_its_cause() {
    let server = Server::new();
    let mut client = server.client().await;
    let board = with(with_moves(), easy(3));
    let unary = client.solve(board.clone()).await.unwrap().into_inner();
    assert_eq!(updates(&mut client, board).await.unwrap(), [Update::Result(unary)]);
    let status = updates(&mut client, request(0, "1 1/2 0")).await.unwrap_err();
    assert!(status.code() == Code::InvalidArgument && status.message().contains("twice"));
}

#[tokio::test]
async fn it_takes_a_streams_slot_and_cancelling_it_frees_everything() {
    let server = Server::one_worker(|config| config.limits.max_streams = 1);
    let mut client = server.client().await;
    let mut responses = client.solve_progress(hard(0, FOR_EVER)).await.unwrap().into_inner();
    let first = responses.message().await.unwrap().unwrap().update;
    assert!(matches!(first, Some(Update::Progress(SearchProgress { steps: Some(-1), .. }))));
    let refusal = updates(&mut client, easy(0)).await.unwrap_err();
    assert!(refusal.code() == Code::ResourceExhausted && refusal.message().contains("max-streams"));
    drop(responses);
    server.until_free().await;
}

#[tokio::test]
async fn it_needs_the_token() {
    let server = Server::with(|config| config.access.token = Token::new("sesame"));
    let refusal = updates(&mut server.client().await, easy(0)).await.unwrap_err();
    assert_eq!(refusal.code(), Code::Unauthenticated);
}

#[tokio::test]
async fn a_reader_that_stays_away_gets_the_result_and_no_backlog() {
    let server = Server::new();
    // The transport holds hardly anything for this reader.
    let channel = endpoint(server.address).initial_stream_window_size(16).connect().await.unwrap();
    let mut client = Client::new(channel);
    let responses = client.solve_progress(hard(0, 2000)).await.unwrap().into_inner();
    eventually(async || server.metric("boards_total").await == 1).await;
    let all: Vec<_> = responses.map_ok(|one| one.update.unwrap()).try_collect().await.unwrap();
    // One that had read along would have had some twenty.
    assert!(matches!(all.last(), Some(Update::Result(_))) && all.len() <= 5, "{all:?}");
}

#[tokio::test]
async fn only_a_batch_that_asks_gets_progress_and_none_after_the_boards_result() {
    let server = Server::new();
    let options = SolveOptions { time_limit_ms: 700, ..Default::default() };
    let tiles = [standard(36), hard_tiles()].concat();
    let quiet = SolveBatchRequest { id: 1, ..batch(6, &standard(36), tiles, options) };
    let asking = SolveBatchRequest { id: 2, include_progress: true, ..quiet.clone() };
    let responses = server.client().await.solve_batch(stream::iter([quiet, asking])).await;
    let responses: Vec<_> = responses.unwrap().into_inner().try_collect().await.unwrap();
    assert!(responses.last().unwrap().progress.is_none());
    let (progress, results): (Vec<_>, Vec<_>) =
        responses.iter().partition(|one| one.progress.is_some());
    assert!(!progress.is_empty());
    assert!(progress.iter().all(|one| (one.id, one.offset, one.steps.len()) == (2, 1, 0)));
    assert!(results.iter().flat_map(|run| &run.steps).eq(&[0, -1, 0, -1]));
}

#[tokio::test]
async fn the_rust_client_follows_one_board() {
    let server = Server::new();
    let client = client::Client::connect(&server.address.to_string()).await.unwrap();
    let all: Vec<_> =
        client.solve_progress(hard(0, 700)).map(|one| one.unwrap().update.unwrap()).collect().await;
    assert!(matches!(all[..], [Update::Progress(_), .., Update::Result(_)]), "{all:?}");
}

#[tokio::test]
async fn the_rust_client_places_a_long_board_among_mixed_records() {
    let server = Server::new();
    let client = client::Client::connect(&server.address.to_string()).await.unwrap();
    let (small, long): (Board, _) =
        ("1 2/0 3".parse().unwrap(), Board::square(&hard_tiles()).unwrap());
    let solved = Board::standard(long.shape());
    let batch = |boards: &[&Board]| {
        let mut batch = Batch::new(SolveOptions { time_limit_ms: 700, ..Default::default() });
        batch.push_invalid("no board".into());
        boards.iter().for_each(|board| batch.push(board, &Board::standard(board.shape())));
        batch
    };
    let batches =
        [(batch(&[&small]), 'a'), (batch(&[&small, &solved, &small, &long, &small]), 'b')];
    let (sender, mut updates) = mpsc::unbounded_channel();
    let results = client.solve_batches_with_progress(stream::iter(batches), move |update| {
        sender.send((*update.tag, update.row, update.is_answered, update.board)).unwrap();
    });
    let results: Vec<_> = results.try_collect().await.unwrap();
    let answer = results[1].0.iter().nth(4).unwrap();
    let mut all = vec![];
    updates.recv_many(&mut all, usize::MAX).await;
    assert!(all.len() > 1 && all.last().unwrap().3.lower_bound == answer.lower_bound());
    for (at, (tag, row, is_answered, board)) in all.iter().enumerate() {
        assert_eq!((*tag, *row, board.index, &board.board), ('b', 4, 6, &long));
        assert_eq!(*is_answered, at == all.len() - 1);
    }
}
