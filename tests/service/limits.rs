//! Caps, deadlines and clients that misbehave.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::{StreamExt, TryStreamExt, stream};
use hyper_util::{client::legacy, rt::TokioExecutor};
use tokio::net::{TcpListener, TcpStream};
use tonic::codec::CompressionEncoding;

use crate::{frames::Connection, support::*};

fn assert_full(status: Status, flag: &str) {
    assert!(
        status.code() == Code::ResourceExhausted && status.message().contains(flag),
        "{status}"
    );
}

fn bulk() -> SolveBatchRequest {
    batch(3, &standard(9), standard(9).repeat(10_000), SolveOptions::default())
}

/// An endless supply of batches, and a count of those taken.
fn counted() -> (impl futures::Stream<Item = SolveBatchRequest>, Arc<AtomicUsize>) {
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&sent);
    let count = move |_: &SolveBatchRequest| _ = counter.fetch_add(1, Relaxed);
    (stream::repeat(bulk()).inspect(count), sent)
}

#[tokio::test]
async fn deadlines_end_unary_calls_and_streams_and_free_the_workers() {
    let server = Server::new();
    // tonic's own channel would end the call on the client's side.
    let http = legacy::Client::builder(TokioExecutor::new()).http2_only(true).build_http();
    let origin = format!("http://{}", server.address).parse().unwrap();
    let mut client = solver_service_client::SolverServiceClient::with_origin(http, origin);
    fn soon<T>(message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        request.set_timeout(Duration::from_millis(100));
        request
    }
    assert_eq!(
        client.solve(soon(hard(0, FOR_EVER))).await.unwrap_err().code(),
        Code::DeadlineExceeded
    );
    for boards in [vec![hard(0, FOR_EVER)], vec![]] {
        let ended = async {
            client.solve_stream(soon(held_open(boards))).await?.into_inner().message().await
        };
        assert_eq!(ended.await.unwrap_err().code(), Code::DeadlineExceeded);
    }
    server.until_free().await;
}

#[tokio::test]
async fn cancelling_frees_the_workers_even_after_a_half_close() {
    let server = Server::new();
    let mut client = server.client().await;
    let boards = stream::iter((0..10).map(|id| hard(id, FOR_EVER)));
    let responses = client.solve_stream(boards).await.unwrap();
    server.until_searching().await;
    drop(responses);
    server.until_free().await;

    let mut caller = client.clone();
    let unary = tokio::spawn(async move { caller.solve(hard(0, FOR_EVER)).await });
    server.until_searching().await;
    unary.abort();
    server.until_free().await;
}

#[tokio::test]
async fn a_frozen_client_and_a_dead_one_both_free_their_work() {
    let server = Server::with(|config| config.limits.keepalive = Some(Duration::from_millis(500)));
    for dies in [false, true] {
        let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (connected, accepted) = tokio::join!(
            async { endpoint(relay.local_addr().unwrap()).connect().await },
            relay.accept()
        );
        let (mut near, mut far) =
            (accepted.unwrap().0, TcpStream::connect(server.address).await.unwrap());
        let mut client = Client::new(connected.unwrap());
        let _responses = tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut near, &mut far) => unreachable!(),
            responses = async {
                let responses = client.solve_stream(held_open([hard(0, FOR_EVER)])).await.unwrap();
                server.until_searching().await;
                responses
            } => responses,
        };
        let _silent_socket = (!dies).then_some(far);
        server.until_free().await;
    }
}

#[tokio::test]
async fn thousands_of_small_frames_can_queue_behind_a_slow_board() {
    let server = Server::one_worker(|config| config.limits.max_in_flight = 1 << 20);
    let requests = stream::iter([hard(0, 1000)].into_iter().chain((1..10_000).map(easy)));
    // The pause puts each message in a frame of its own, as Python's client does.
    let one_by_one = requests.then(async |request| {
        tokio::task::yield_now().await;
        request
    });
    let responses = server.client().await.solve_stream(one_by_one).await.unwrap().into_inner();
    let ids: Vec<u64> = responses.map_ok(|response| response.id).try_collect().await.unwrap();
    assert!(ids.into_iter().eq(0..10_000));
}

#[tokio::test]
async fn unread_streams_cause_little_work_before_they_stall() {
    let server = Server::with(|config| config.limits.stall_timeout = Duration::from_millis(500));
    let (mut client, mut unread) = (server.client().await, Vec::new());
    for _ in 0..8 {
        unread.push(client.solve_batch(stream::repeat(bulk()).take(150)).await.unwrap());
    }
    server.until_free().await;
    let batches = server.metric("boards_total").await / 10_000;
    assert!((8..8 * 100).contains(&batches), "{batches}");
}

#[tokio::test]
async fn streams_that_the_server_has_stopped_reading_block_no_other_call_on_their_connection() {
    let server = Server::with(|config| config.limits.max_in_flight = 1 << 10);
    let (mut client, mut stuck) = (server.client().await, Vec::new());
    let endless = SolveOptions { time_limit_ms: FOR_EVER, ..Default::default() };
    let tiles = hard(0, 0).tiles.into_iter().map(|tile| tile as u8).collect();
    let first = batch(6, &standard(36), tiles, endless);
    // The server reads at most one batch past the endless one, and the next three fill the stream's window.
    let filling = (STREAM_WINDOW as usize).div_ceil(bulk().tiles.len());
    for _ in 0..16 {
        let (batches, sent) = counted();
        stuck.push(client.solve_batch(stream::iter([first.clone()]).chain(batches)).await.unwrap());
        eventually(async || sent.load(Relaxed) >= filling).await;
    }
    let other = tokio::time::timeout(Duration::from_secs(60), client.solve(easy(0)));
    assert_eq!(other.await.expect("the call is not blocked").unwrap().get_ref().steps, Some(4));
}

#[tokio::test]
async fn calls_that_are_cancelled_together_leave_their_connection_open() {
    let server = Server::new();
    for count in [60, 1000] {
        let connection = Connection::open(server.address).await;
        assert_eq!(connection.call_after_cancelling(count).await, Ok(()), "{count}");
    }
    server.until_free().await;
}

#[tokio::test]
async fn a_client_that_sends_everything_before_reading_is_told_so_and_released() {
    let server = Server::with(|config| {
        config.limits.stall_timeout = Duration::from_millis(500);
        config.limits.max_streams = 1;
    });
    let mut client = server.client().await;
    let (batches, sent) = counted();
    let runs = client.solve_batch(batches.take(150)).await.unwrap().into_inner();
    eventually(async || sent.load(Relaxed) == 150).await;
    assert_eq!(solve_stream(&mut client, vec![easy(0)]).await.len(), 1);
    assert_full(runs.try_collect::<Vec<_>>().await.unwrap_err(), "--stall-timeout");
}

#[tokio::test]
async fn a_request_past_a_cap_is_refused_with_the_cap_named() {
    let server = Server::with(|config| {
        config.limits.max_streams = 1;
        config.limits.max_unary_calls = 1;
        config.limits.max_connections = 1;
        config.limits.max_message = 1000;
    });
    let mut client = server.client().await;
    let huge = SolveRequest { tiles: vec![1; 2000], ..easy(0) };
    assert_full(client.solve(huge.clone()).await.unwrap_err(), "--max-message");
    let mut responses = client.solve_stream(held_open([easy(0), huge])).await.unwrap().into_inner();
    assert!(responses.message().await.is_ok());
    assert_full(responses.message().await.unwrap_err(), "--max-message");
    assert!(
        client
            .solve(hard(0, FOR_EVER + 1))
            .await
            .unwrap_err()
            .message()
            .contains("--max-time-limit")
    );
    assert_full(server.client().await.solve(easy(0)).await.unwrap_err(), "--max-connections");

    server.until_free().await;
    let _open = client.solve_stream(stream::pending()).await.unwrap();
    assert_full(client.solve_stream(stream::pending()).await.unwrap_err(), "--max-streams");
    let mut caller = client.clone();
    tokio::spawn(async move { caller.solve(hard(0, FOR_EVER)).await });
    server.until_searching().await;
    assert_full(client.solve(easy(0)).await.unwrap_err(), "--max-unary-calls");
}

#[tokio::test]
async fn a_message_that_is_too_large_once_decompressed_is_refused_with_the_cap_named() {
    let server = Server::with(|config| config.limits.max_message = 1000);
    let mut client = server.client().await.send_compressed(CompressionEncoding::Gzip);
    let huge = SolveRequest { tiles: vec![1; 2000], ..easy(0) };
    assert_full(client.solve(huge.clone()).await.unwrap_err(), "--max-message");
    let mut responses = client.solve_stream(held_open([easy(0), huge])).await.unwrap().into_inner();
    assert_eq!(responses.message().await.unwrap().unwrap().steps, Some(4));
    assert_full(responses.message().await.unwrap_err(), "--max-message");
}

#[tokio::test]
async fn a_connection_carries_a_hundred_streams_and_the_next_waits_for_one() {
    let server = Server::new();
    let mut client = server.client().await;
    let mut open = Vec::new();
    for _ in 0..100 {
        let (sender, requests) = futures::channel::mpsc::channel(0);
        open.push((sender, client.solve_stream(requests).await.unwrap()));
    }
    assert_eq!(Connection::open(server.address).await.stream_limit().await, 100);
    let next = tokio::spawn(async move { client.solve(easy(0)).await });
    open.pop();
    assert!(next.await.unwrap().is_ok());
}

#[tokio::test]
async fn a_stalled_generation_gives_its_memory_back() {
    let server = Server::with(|config| {
        config.limits.stall_timeout = Duration::from_millis(200);
        config.engine.search_memory = Some(100 << 20);
    });
    let request = GenerateRequest {
        width: 4,
        height: 4,
        count: 2_000_000,
        distinct: true,
        ..Default::default()
    };
    let (mut client, mut unread) = (server.client().await, Vec::new());
    // Only two of these fit at once.
    eventually(async || {
        unread.extend(client.generate(request.clone()).await);
        unread.len() == 3
    })
    .await;
}

#[tokio::test]
async fn a_socket_that_never_speaks_gives_up_its_place() {
    let server = Server::with(|config| {
        config.limits.max_connections = 1;
        config.limits.keepalive = Some(Duration::from_millis(250));
    });
    let _silent = TcpStream::connect(server.address).await.unwrap();
    eventually(async || {
        let mut client = Client::new(endpoint(server.address).connect_lazy());
        client.solve(easy(0)).await.is_ok()
    })
    .await;
}

#[tokio::test]
async fn health_watches_are_capped_and_leave_room_for_checks() {
    use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

    let server = Server::with(|config| config.limits.max_connections = 1);
    let mut health = HealthClient::new(server.channel().await);
    let request = HealthCheckRequest::default;
    let watches = [health.watch(request()).await.unwrap(), health.watch(request()).await.unwrap()];
    assert_full(health.watch(request()).await.unwrap_err(), "health");
    health.check(request()).await.unwrap();
    drop(watches);
    eventually(async || health.clone().watch(request()).await.is_ok()).await;
}
