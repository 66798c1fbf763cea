//! A server on a free port, and ways to call it and to check it that share no code with it.

use std::{collections::HashMap, net::SocketAddr, num::NonZeroUsize, thread, time::Duration};

use futures::{Stream, StreamExt, TryStreamExt, stream};
pub use slidesolve::api::*;
use slidesolve::{api::solver_service_client::SolverServiceClient, server};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    runtime,
    sync::oneshot,
    time,
};
use tonic::transport::{Channel, Endpoint};
pub use tonic::{Code, Status};

pub use crate::oracle::*;

pub type Client = SolverServiceClient<Channel>;

pub struct Server {
    pub address: SocketAddr,
    metrics: SocketAddr,
    runtime: runtime::Handle,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<thread::JoinHandle<()>>,
}

impl Server {
    pub fn new() -> Server {
        Server::with(|_| {})
    }

    pub fn one_worker(change: impl FnOnce(&mut server::Config)) -> Server {
        Server::with(|config| {
            config.engine.workers = NonZeroUsize::new(1);
            change(config);
        })
    }

    pub fn with(change: impl FnOnce(&mut server::Config)) -> Server {
        let mut config = server::Config::default();
        config.limits.grace_period = Duration::ZERO;
        change(&mut config);
        let runtime = runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let [(address, listener), (metrics, scrapes)] = [(); 2].map(|()| {
            let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
            listener.set_nonblocking(true).unwrap();
            let _inside = runtime.enter();
            (listener.local_addr().unwrap(), TcpListener::from_std(listener).unwrap())
        });
        let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
        let thread = thread::spawn(move || {
            let stopped = async { drop(stopped.await) };
            runtime.block_on(server::serve(config, listener, Some(scrapes), stopped)).unwrap();
        });
        Server { address, metrics, runtime: handle, stop: Some(stop), thread: Some(thread) }
    }

    /// For each of `names`, the sum of the metrics that start with it, all from one scrape.
    async fn metrics<const N: usize>(&self, names: [&str; N]) -> [u64; N] {
        let (mut socket, mut page) =
            (TcpStream::connect(self.metrics).await.unwrap(), String::new());
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
        socket.read_to_string(&mut page).await.unwrap();
        names.map(|name| {
            let family = name.split('{').next().unwrap().trim_end_matches("_total");
            // A family of counters is only listed once it has counted something.
            assert!(
                name.contains("_total") || page.contains(&format!("TYPE slidesolve_{family} ")),
                "{name}"
            );
            let rows = page.lines().filter(|line| line.starts_with(&format!("slidesolve_{name}")));
            rows.map(|row| row.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
        })
    }

    pub async fn metric(&self, name: &str) -> u64 {
        self.metrics([name]).await[0]
    }

    /// A search holds memory from its start to its end, whether or not a worker is running it.
    pub async fn until_searching(&self) {
        eventually(async || self.metric("search_memory_bytes").await > 0).await;
    }

    /// Waits until no call is open, and no search is running, waiting or holding memory.
    pub async fn until_free(&self) {
        let held = ["calls", "lane_depth", "busy_workers", "search_memory_bytes"];
        eventually(async || self.metrics(held).await == [0; 4]).await;
    }

    /// Moves the server's clock on.
    pub async fn skip(&self, duration: Duration) {
        let skip = async move {
            time::pause();
            time::advance(duration).await;
            time::resume();
        };
        self.runtime.spawn(skip).await.expect("the server is running");
    }

    pub async fn channel(&self) -> Channel {
        endpoint(self.address).connect().await.unwrap()
    }

    pub async fn client(&self) -> Client {
        Client::new(self.channel().await)
    }

    pub fn begin_stopping(&mut self) {
        self.stop.take();
    }

    pub async fn stopped(mut self) {
        self.begin_stopping();
        let thread = self.thread.take().unwrap();
        eventually(async || thread.is_finished()).await;
        thread.join().unwrap();
    }
}

pub fn endpoint(address: SocketAddr) -> Endpoint {
    let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
    endpoint
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
}

/// Waits for a condition, and fails the test if it takes a minute.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    for _ in 0..12_000 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("the condition never held");
}

pub async fn info(client: &mut Client) -> GetInfoResponse {
    client.get_info(GetInfoRequest {}).await.unwrap().into_inner()
}

/// A busy worker is idle for an instant between slices, so this looks many times.
pub async fn until_idle(client: &mut Client) {
    let mut in_a_row = 0;
    eventually(async || {
        in_a_row = if info(client).await.busy_workers == 0 { in_a_row + 1 } else { 0 };
        in_a_row == 20
    })
    .await;
}

pub fn numbers<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> Vec<T> {
    text.split([' ', '/']).map(|word| word.parse().unwrap()).collect()
}

pub fn request(id: u64, board: &str) -> SolveRequest {
    let width = board.split_once('/').map_or(0, |(row, _)| row.split(' ').count());
    SolveRequest { id, tiles: numbers(board), width: width as u32, ..Default::default() }
}

pub fn with(options: SolveOptions, request: SolveRequest) -> SolveRequest {
    SolveRequest { options: Some(options), ..request }
}

pub fn with_moves() -> SolveOptions {
    SolveOptions { include_moves: true, ..Default::default() }
}

/// Takes four moves.
pub fn easy(id: u64) -> SolveRequest {
    request(id, "1 3 0/4 2 5/7 8 6")
}

/// A 6x6 board turned half way round, which no limit is long enough to prove.
pub fn hard(id: u64, time_limit_ms: u32) -> SolveRequest {
    SolveRequest {
        id,
        tiles: (0..36).map(|cell| (36 - cell) % 36).collect(),
        options: Some(SolveOptions { time_limit_ms, ..Default::default() }),
        ..Default::default()
    }
}

pub const FOR_EVER: u32 = 3_600_000;

/// These messages, on a stream that then stays open.
pub fn held_open<T>(messages: impl IntoIterator<Item = T>) -> impl Stream<Item = T> {
    stream::iter(messages).chain(stream::pending())
}

pub async fn solve_stream(client: &mut Client, requests: Vec<SolveRequest>) -> Vec<SolveResponse> {
    let responses = client.solve_stream(stream::iter(requests)).await.unwrap();
    responses.into_inner().try_collect().await.unwrap()
}

/// Solves a batch, and joins its runs, which must be contiguous.
pub async fn solve_batch(client: &mut Client, batch: SolveBatchRequest) -> SolveBatchResponse {
    let mut runs = client.solve_batch(stream::iter([batch])).await.unwrap().into_inner();
    let mut whole = SolveBatchResponse::default();
    while let Some(run) = runs.message().await.unwrap() {
        assert_eq!(run.offset as usize, whole.steps.len());
        whole.steps.extend(run.steps);
        whole.outcomes.extend(run.outcomes);
        whole.lower_bounds.extend(run.lower_bounds);
        whole.moves.extend(run.moves);
        whole.best_moves.extend(run.best_moves);
        whole.stats.extend(run.stats);
        whole.solutions.extend(run.solutions);
        whole.all_moves.extend(run.all_moves);
        whole.details.extend(run.details);
    }
    whole
}

pub fn batch(
    width: usize,
    goal: &[u8],
    tiles: Vec<u8>,
    options: SolveOptions,
) -> SolveBatchRequest {
    SolveBatchRequest {
        width: width as u32,
        height: (goal.len() / width) as u32,
        tiles: tiles.into(),
        goal: goal.iter().copied().map(u32::from).collect(),
        options: Some(options),
        ..Default::default()
    }
}

/// The rows of a published table, by column name.
pub fn published(name: &str) -> Vec<HashMap<String, String>> {
    let folder = std::env::var("SLIDESOLVE_TEST_DATA").expect("SLIDESOLVE_TEST_DATA is set");
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(format!("{folder}/{name}"));
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

/// The published number of boards at each distance from a goal with its blank on `blank`.
pub fn depth_counts(width: usize, height: usize, blank: usize) -> Vec<usize> {
    let number = |row: &HashMap<String, String>, name: &str| row[name].parse::<usize>().unwrap();
    let rows = published("depth-counts.tsv").into_iter().filter(|row| {
        ["width", "height", "blank_cell"].map(|name| number(row, name)) == [width, height, blank]
    });
    rows.map(|row| number(&row, "count")).collect()
}
