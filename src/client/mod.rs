//! A client that spreads work over replicas and outlives their failures.
//!
//! ```no_run
//! use slidesolve::{api::SolveOptions, client::Client, puzzle::Board};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::connect("http://127.0.0.1:50051").await?;
//! let board = Board::new("3x3".parse()?, &[1u8, 3, 0, 4, 2, 5, 7, 8, 6])?;
//! let results = client.solve([board], SolveOptions::default()).await?;
//! assert_eq!(results[0].steps, Some(4));
//! # Ok(())
//! # }
//! ```
//!
//! [`Client::solve`] and [`Client::verify`] take an input that fits in memory. [`Client::solve_batches`],
//! [`Client::verify_batches`] and [`Client::generate`] stream any number of boards in constant memory.
//!
//! The private modules, in the order in which a board meets them:
//!
//! | Module | What it does |
//! |---|---|
//! | `batch`, `records`, `cost` | Pack boards by shape, until a batch holds enough work |
//! | `driver` | The loop that sends and resends batches |
//! | `window` | Holds requests until they are answered, and puts results in order |
//! | `dispatch`, `retry` | Decide which stream gets which boards, and when to give up |
//! | `call`, `address` | Open a stream, with its credentials and TLS |
//! | `columns`, `answers` | Merge a batch's responses, and read them |
//! | `progress` | Follows long boards while they are searched |
//! | `generate` | Divides a `Generate` request into batches |

mod address;
mod answers;
mod batch;
mod call;
mod columns;
mod cost;
mod dispatch;
mod driver;
mod error;
mod generate;
mod progress;
mod records;
mod retry;
#[cfg(test)]
mod tests;
mod window;

use std::{mem, time::Duration};

use futures::{Stream, StreamExt, TryStreamExt, future, stream, stream::BoxStream};
use tonic::transport::Channel;

pub use address::{Config, Tls};
pub use answers::{Answer, Answers};
pub use batch::{Batch, VerifyBatch, VerifyOptions};
pub use error::Error;
pub use progress::Update;
pub use records::Goals;

use crate::{
    api::{
        GenerateRequest, GenerateResponse, GetInfoResponse, SolveOptions, SolveResponse,
        VerifyBatchResponse, VerifyRequest, VerifyResponse,
    },
    puzzle::{Board, Tile},
};
use address::Address;
use call::Request;
use columns::Columns;
use records::Manifest;
use window::{Input, Window};

/// Results, each once and in order. An error is the last item. Dropping it cancels the work.
pub type Results<T> = BoxStream<'static, Result<T, Error>>;

/// A client of one or more replicas of the service. Use it inside a tokio runtime.
#[derive(Clone)]
pub struct Client {
    addresses: Vec<Address>,
    streams: usize,
    retry_for: Duration,
    info: GetInfoResponse,
}

impl Client {
    /// Connects to one server that needs no credentials.
    pub async fn connect(server: &str) -> Result<Client, Error> {
        Client::connect_with(&Config::new([server])).await
    }

    /// Connects as `config` says. It is enough that one of the servers answers.
    pub async fn connect_with(config: &Config) -> Result<Client, Error> {
        Client::start(config.addresses()?, config.streams, config.retry_for).await
    }

    /// Calls through a channel of the caller's own, such as an embedded server's.
    pub async fn over(channel: Channel) -> Result<Client, Error> {
        Client::start(vec![Address::over(channel)], 1, Config::RETRY_FOR).await
    }

    async fn start(
        addresses: Vec<Address>,
        streams: usize,
        retry_for: Duration,
    ) -> Result<Client, Error> {
        let replies = addresses.iter().map(|address| Box::pin(address.get_info()));
        let (info, _) = future::select_ok(replies).await?;
        Ok(Client { addresses, streams: streams.max(1), retry_for, info })
    }

    /// How the first server to answer described itself.
    pub fn info(&self) -> &GetInfoResponse {
        &self.info
    }

    /// How many workers a server is taken to have.
    fn workers(&self) -> usize {
        self.info.workers.len().max(1)
    }

    /// The size of the largest request that the server takes.
    fn max_message(&self) -> usize {
        let bytes = self.info.limits.map(|limits| limits.max_message_bytes);
        bytes.map_or(usize::MAX, |bytes| bytes as usize)
    }

    /// Solves boards of any sizes for the default goal. Each result's `id` is its board's index.
    pub async fn solve(
        &self,
        boards: impl IntoIterator<Item = Board>,
        options: SolveOptions,
    ) -> Result<Vec<SolveResponse>, Error> {
        let mut batches = vec![];
        let mut boards = boards.into_iter().peekable();
        while boards.peek().is_some() {
            let mut batch = Batch::new(options);
            while let Some(board) = boards.next_if(|_| !batch.is_full()) {
                batch.push(&board, &Board::standard(board.shape()));
            }
            batches.push((batch, ()));
        }
        let mut results = self.solve_batches(stream::iter(batches));
        let mut responses = vec![];
        while let Some((answers, ())) = results.try_next().await? {
            let numbered = answers.iter().zip(responses.len() as u64..);
            responses.extend(numbered.map(|(answer, id)| answer.to_response(id)));
        }
        Ok(responses)
    }

    /// Solves a stream of batches. What comes with a batch, such as its ids, comes back with its answers.
    ///
    /// Batches are taken only a little ahead of the results that have been read. A board whose
    /// stream breaks again and again is answered `INTERNAL_ERROR`, and the others go on.
    pub fn solve_batches<T: Send + 'static>(
        &self,
        batches: impl Stream<Item = (Batch, T)> + Send + 'static,
    ) -> Results<(Answers, T)> {
        self.run_batches(batches.map(|(batch, tag)| batch.into_input(tag)), |_, _| {})
            .map_ok(|(columns, manifest, tag)| (Answers { manifest, columns }, tag))
            .boxed()
    }

    /// Replays and scores solutions.
    pub async fn verify(
        &self,
        requests: impl IntoIterator<Item = VerifyRequest>,
    ) -> Result<Vec<VerifyResponse>, Error> {
        let mut batches = vec![];
        let mut requests = requests.into_iter().peekable();
        while requests.peek().is_some() {
            let mut batch = VerifyBatch::default();
            while let Some(request) = requests.next_if(|_| !batch.is_full()) {
                batch.push(request);
            }
            batches.push((batch, ()));
        }
        let results = self.verify_batches(stream::iter(batches));
        results.map_ok(|(scores, ())| scores).try_concat().await
    }

    /// Replays and scores a stream of batches, as [`Client::solve_batches`] solves them.
    pub fn verify_batches<T: Send + 'static>(
        &self,
        batches: impl Stream<Item = (VerifyBatch, T)> + Send + 'static,
    ) -> Results<(Vec<VerifyResponse>, T)> {
        let batches = batches.map(|(mut batch, tag)| {
            let ids = mem::take(&mut batch.ids);
            (batch, (ids, tag))
        });
        self.verify_columns(batches)
            .map_ok(|(scores, (ids, tag))| (columns::scores(&scores, &ids), tag))
            .boxed()
    }

    /// The same, with each batch's scores as columns, laid out as by [`Answers::into_columns`].
    pub fn verify_columns<T: Send + 'static>(
        &self,
        batches: impl Stream<Item = (VerifyBatch, T)> + Send + 'static,
    ) -> Results<(VerifyBatchResponse, T)> {
        self.run_batches(batches.map(|(batch, tag)| batch.into_input(tag)), |_, _| {})
            .map_ok(|(scores, _, tag)| (scores, tag))
            .boxed()
    }

    /// Sends batches, and merges each one's responses once they have all come. `inspect` is shown each as it comes.
    fn run_batches<R: Request<Response: Columns>, T: Send + 'static>(
        &self,
        batches: impl Stream<Item = Input<R, (Manifest, T)>> + Send + 'static,
        inspect: impl FnMut(&R::Response, &Window<R, (Manifest, T)>) + Send + 'static,
    ) -> impl Stream<Item = Result<(R::Response, Manifest, T), Error>> + 'static {
        let (mut runs, mut answered) = (vec![], 0);
        driver::run(self, batches, inspect).filter_map(move |output| {
            future::ready(match output {
                Ok(mut output) => {
                    runs.append(&mut output.runs);
                    output.tag.map(|(manifest, tag)| {
                        let columns = columns::merge(&manifest, mem::take(&mut runs));
                        answered += columns.rows() as u64;
                        Ok((columns, manifest, tag))
                    })
                }
                Err(error) => Some(Err(error.after(answered))),
            })
        })
    }

    /// Makes boards, from number `request.start` on, spread over the replicas.
    pub fn generate(&self, request: GenerateRequest) -> Results<GenerateResponse> {
        generate::run(self, request, None)
    }

    /// Makes the boards that follow `earlier`, which are the request's first boards, packed.
    ///
    /// It gives the same boards as setting `start`. But `distinct` boards must differ from the earlier
    /// ones, and this way those need not be made again.
    pub fn generate_after(
        &self,
        request: GenerateRequest,
        earlier: Vec<Tile>,
    ) -> Results<GenerateResponse> {
        generate::run(self, request, Some(earlier))
    }
}

/// Succeeds if every server in `config` says, through standard gRPC health, that it is serving.
pub async fn check_health(config: &Config) -> Result<(), Error> {
    let addresses = config.addresses()?;
    future::try_join_all(addresses.iter().map(Address::check_health)).await?;
    Ok(())
}
