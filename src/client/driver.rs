//! The one loop behind solving, verifying and generating: it sends batches, resends what a broken
//! stream held, and delivers each result once and in order.
//!
//! It connects the [`Dispatcher`], which decides, to the [`Window`], which stores, and to the
//! streams and the clock. It runs as a tokio task, and never waits for its reader. A reader that
//! falls behind fills the window, which stops the input; responses are still read.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use futures::{
    FutureExt, Stream, StreamExt, future, stream,
    stream::{BoxStream, SelectAll},
};
use tokio::{sync::mpsc, time::sleep_until};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Status};

use super::{
    Client, Error, Results,
    address::Address,
    call::{self, Event, Request},
    dispatch::{Action, Dispatcher, Ending, MOST_CUTS},
    error::explain,
    retry::is_transient,
    window::{Input, Output, Run, Window},
};

/// Results that wait for the reader outside the window: enough that it finds the next one ready.
const OUTPUT_QUEUE: usize = 2;

/// Starts the loop. Its errors count no boards as answered, since only its caller knows how many are.
/// `inspect` is shown each response as it comes.
pub(super) fn run<R: Request, T: Send + 'static>(
    client: &Client,
    batches: impl Stream<Item = Input<R, T>> + Send + 'static,
    inspect: impl FnMut(&R::Response, &Window<R, T>) + Send + 'static,
) -> Results<Output<R::Response, T>> {
    let (output, results) = mpsc::channel(OUTPUT_QUEUE);
    let mut driver = Driver::new(client);
    let task = tokio::spawn(async move {
        let ended = driver.run(batches, inspect, &output).await;
        driver.events.clear();
        while driver.window.can_deliver() && output.send(driver.window.deliver()).await.is_ok() {}
        ended
    });
    let error = task.map(|joined| match joined {
        Ok(ended) => ended.err(),
        Err(panic) => Some(Error::fatal(Status::internal(format!("the client failed: {panic}")))),
    });
    let error = stream::once(error).filter_map(future::ready);
    ReceiverStream::new(results).map(Ok).chain(error.map(Err)).boxed()
}

struct Driver<R: Request, T> {
    dispatcher: Dispatcher,
    window: Window<R, T>,
    /// Each stream's address.
    addresses: Vec<Address>,
    /// Each stream's requests, until it is closed.
    senders: Vec<Option<mpsc::UnboundedSender<R>>>,
    /// Every stream's events, each with the stream's index.
    events: SelectAll<BoxStream<'static, (usize, Event<R>)>>,
    /// The error to give up with.
    last_failure: Option<Error>,
}

impl<R: Request, T> Driver<R, T> {
    fn new(client: &Client) -> Self {
        let streams = client.addresses.len() * client.streams;
        let mut driver = Driver {
            dispatcher: Dispatcher::new(
                streams,
                R::depth(client.workers()),
                client.retry_for,
                Instant::now(),
            ),
            window: Window::new(client.max_message()),
            addresses: client.addresses.iter().cycle().take(streams).cloned().collect(),
            senders: vec![None; streams],
            events: SelectAll::new(),
            last_failure: None,
        };
        (0..streams).for_each(|stream| driver.open(stream, Duration::ZERO));
        driver
    }

    fn open(&mut self, stream: usize, delay: Duration) {
        let (sender, requests) = mpsc::unbounded_channel();
        let events = call::events(self.addresses[stream].clone(), delay, requests.into());
        self.events.push(events.map(move |event| (stream, event)).boxed());
        self.senders[stream] = Some(sender);
    }

    /// Runs until every batch is delivered, the reader goes away, or there is an error.
    async fn run(
        &mut self,
        batches: impl Stream<Item = Input<R, T>>,
        mut inspect: impl FnMut(&R::Response, &Window<R, T>),
        output: &mpsc::Sender<Output<R::Response, T>>,
    ) -> Result<(), Error> {
        let mut batches = pin!(batches);
        let mut has_input = true;
        while has_input || !self.window.is_empty() {
            let now = Instant::now();
            while let Some(action) = self.dispatcher.next_action(now) {
                self.perform(action)?;
            }
            let timer = self.dispatcher.timer(now);
            let wants_input = self.dispatcher.wants_input() && self.window.has_room();
            tokio::select! {
                biased;
                Some((stream, event)) = self.events.next() => {
                    if let Event::Answered(response) = &event {
                        inspect(response, &self.window);
                    }
                    self.handle(stream, event)?;
                }
                Ok(slot) = output.reserve(), if self.window.can_deliver() => {
                    slot.send(self.window.deliver());
                }
                batch = batches.next(), if has_input && wants_input => match batch {
                    Some(batch) => self.dispatcher.push(self.window.push(batch)),
                    None => has_input = false,
                },
                () = sleep_until(timer.unwrap_or(now).into()), if timer.is_some() => {}
                () = output.closed() => break,
            }
        }
        Ok(())
    }

    fn perform(&mut self, action: Action) -> Result<(), Error> {
        match action {
            Action::Send { stream, boards } => {
                let sender = self.senders[stream].as_ref().expect("a closed stream gets no work");
                for boards in boards {
                    // If the call has just ended, its last event will give the boards back.
                    let _ = sender.send(self.window.request(boards));
                }
            }
            Action::Close { stream } => self.senders[stream] = None,
            Action::GiveUp => return Err(self.last_failure.take().expect("a stream has failed")),
        }
        Ok(())
    }

    fn handle(&mut self, stream: usize, event: Event<R>) -> Result<(), Error> {
        match event {
            Event::Opened => self.dispatcher.opened(stream, Instant::now()),
            Event::Answered(response) => self.answered(stream, response)?,
            Event::Ended(status) if is_transient(&status) => self.ended(stream, status),
            Event::Ended(status) => return Err(Error::fatal(status)),
        }
        Ok(())
    }

    fn answered(&mut self, stream: usize, response: R::Response) -> Result<(), Error> {
        let boards = R::answered(&response);
        if boards.is_empty() {
            return Ok(());
        }
        if !self.dispatcher.answered(stream, boards.clone(), Instant::now()) {
            let server = self.addresses[stream].name();
            let fault = format!("{server} sent results that were not asked for");
            return Err(Error::fatal(Status::internal(fault)));
        }
        self.window.insert(boards, Run::Answered(response));
        Ok(())
    }

    fn ended(&mut self, stream: usize, status: Status) {
        let ending = match status.code() {
            Code::ResourceExhausted => Ending::Overloaded,
            _ => Ending::Broken,
        };
        let recovery = self.dispatcher.ended(stream, ending, Instant::now());
        let server = self.addresses[stream].name().to_owned();
        for board in recovery.abandoned {
            let cause = format!(
                "its stream broke {MOST_CUTS} times before it was answered, as when a proxy's \
                 timeout is shorter than the search ({server}: {})",
                explain(&status)
            );
            self.window.insert(board..board + 1, Run::Abandoned(cause));
        }
        self.last_failure = Some(Error::GaveUp { answered: 0, server, status });
        self.open(stream, recovery.delay);
    }
}
