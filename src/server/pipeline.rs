//! The one pipeline behind every streaming call: request batches in, chunks to the workers, results out.
//!
//! It runs as a task of its own, so that deadlines and stalls are noticed even when the client reads
//! nothing. Room for a chunk's results is set aside before it is sent, so workers never wait.

use std::{
    ops::{
        ControlFlow::{self, Break, Continue},
        Range,
    },
    pin::pin,
    sync::Arc,
};

use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use tokio::{
    sync::{mpsc, oneshot},
    time,
};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::{
    call::{Call, Shared},
    window::Window,
};
use crate::{
    api::convert::{CallError, RequestBatch},
    pool::{GroupKind, TaskGroup},
    solver::{Chunk, Job, ReorderBuffer},
};

/// How a call ends.
type Ending = Result<(), CallError>;

/// Starts answering `batches`. The stream gives every result, and then any error that ended the call.
/// Dropping it is how tonic says that the call was cancelled, and frees all of the call's work.
///
/// The responses of each chunk go through `last_stage` in order, which may end the call there.
pub(super) fn start<J: Job, T: Send + 'static, I, R>(
    mut call: Call,
    mut window: Window,
    batches: impl Stream<Item = Result<RequestBatch<J, T>, CallError>> + Send + 'static,
    last_stage: impl FnMut(T) -> (I, Option<Ending>) + Send + 'static,
) -> impl Stream<Item = Result<R, Status>> + Send
where
    I: IntoIterator<IntoIter: Send, Item: Into<R>> + Send + 'static,
{
    let (outbound, results) = mpsc::channel(1);
    let (ending, ended) = oneshot::channel();
    tokio::spawn(async move {
        let (shared, mut batches) = (Arc::clone(&call.shared), pin!(batches));
        let result =
            call.run(Pipeline::run(&shared, &mut window, &mut batches, last_stage, outbound)).await;
        let stalled = matches!(result, Err(CallError::Stalled(_)));
        drop((call, ending.send((result, window.close()))));
        if stalled {
            // A client that sends everything before it reads can only hear why once it has sent it.
            let discard = batches.take_while(|batch| future::ready(batch.is_ok())).count();
            time::timeout(shared.config.limits.stall_timeout, discard).await.ok();
        }
    });
    // The window's last leases wait in this channel until every response has been read.
    let error = stream::once(ended)
        .filter_map(async |ended| ended.map_or(Some(CallError::Failed), |(end, _)| end.err()));
    let chunks =
        ReceiverStream::new(results).map(Ok).chain(error.map(|error| Err(Status::from(error))));
    chunks.map_ok(|chunk| stream::iter(chunk).map(|result| Ok(result.into()))).try_flatten()
}

/// A call's items are numbered from 0 across all of its batches.
struct Pipeline<'a, J: Job, T, F, I> {
    shared: &'a Shared,
    window: &'a mut Window,
    /// Opened by the first batch, which decides whether the results go out in order.
    group: Option<TaskGroup>,
    is_unordered: bool,
    /// The latest batch, its items that have not gone to the workers, and its first item's number.
    unsent: Option<(RequestBatch<J, T>, Range<usize>, u64)>,
    received: u64,
    /// The window bounds this channel.
    deliver: mpsc::UnboundedSender<(Range<u64>, T)>,
    in_order: ReorderBuffer<T>,
    last_stage: F,
    outbound: mpsc::Sender<I>,
}

impl<J: Job, T: Send + 'static, F: FnMut(T) -> (I, Option<Ending>), I> Pipeline<'_, J, T, F, I> {
    async fn run(
        shared: &Shared,
        window: &mut Window,
        mut batches: impl Stream<Item = Result<RequestBatch<J, T>, CallError>> + Unpin,
        last_stage: F,
        outbound: mpsc::Sender<I>,
    ) -> Ending {
        let (deliver, mut delivered) = mpsc::unbounded_channel();
        let reader = outbound.clone();
        let mut cancelled = pin!(reader.closed());
        let mut draining = pin!(shared.draining.cancelled());
        let mut pipeline = Pipeline {
            shared,
            window,
            group: None,
            is_unordered: false,
            unsent: None,
            received: 0,
            deliver,
            in_order: ReorderBuffer::default(),
            last_stage,
            outbound,
        };
        // How the input ended. The call ends the same way, once all before it is answered.
        let mut end = None;
        loop {
            pipeline.dispatch();
            if let Some(end) = end.take_if(|_| pipeline.window.is_empty()) {
                return end;
            }
            let may_read =
                end.is_none() && pipeline.unsent.is_none() && pipeline.window.wants_input();
            tokio::select! {
                biased;
                Some((items, responses)) = delivered.recv() => if let Break(end) = pipeline.answer(items, responses).await {
                    return end;
                },

                () = &mut cancelled => return Err(CallError::Cancelled),
                () = &mut draining, if end.is_none() => end = Some(Err(CallError::ShuttingDown)),
                batch = batches.next(), if may_read => match batch {
                    Some(Ok(batch)) => pipeline.receive(batch),
                    Some(Err(error)) => end = Some(Err(error)),
                    None => end = Some(Ok(())),
                },
            }
        }
    }

    fn receive(&mut self, batch: RequestBatch<J, T>) {
        if self.group.is_none() {
            let kind = if batch.unordered { GroupKind::Unordered } else { GroupKind::Ordered };
            (self.group, self.is_unordered) =
                (Some(self.shared.solver.task_group(kind)), batch.unordered);
        }
        let count = batch.job.len();
        if count > 0 {
            self.window.receive(self.received, count, batch.input_bytes, batch.result_bytes);
            self.unsent = Some((batch, 0..count, self.received));
            self.received += count as u64;
        }
    }

    /// Sends the workers as much of the latest batch as there is room for.
    fn dispatch(&mut self) {
        while let (Some((batch, unsent, base)), Some(group)) = (&mut self.unsent, &self.group) {
            let items = unsent.start..unsent.start + self.window.reserve(unsent.len());
            if items.is_empty() {
                return;
            }
            unsent.start = items.end;
            let (base, sender, respond) = (*base, self.deliver.clone(), Arc::clone(&batch.respond));
            let deliver = Arc::new(move |done: Range<usize>, results| {
                let numbers = base + done.start as u64..base + done.end as u64;
                sender.send((numbers, respond(done, results))).ok();
            });
            Chunk { job: Arc::clone(&batch.job), items, base, deliver }
                .spawn(self.shared.solver.engine(), group);
            self.unsent.take_if(|(_, unsent, _)| Range::is_empty(unsent));
        }
    }

    async fn answer(&mut self, items: Range<u64>, responses: T) -> ControlFlow<Ending> {
        if self.is_unordered {
            return self.send(items, responses).await;
        }
        self.in_order.insert(items, responses);
        while let Some((items, responses)) = self.in_order.pop() {
            self.send(items, responses).await?;
        }
        Continue(())
    }

    async fn send(&mut self, items: Range<u64>, responses: T) -> ControlFlow<Ending> {
        let (responses, end) = (self.last_stage)(responses);
        let patience = self.shared.config.limits.stall_timeout;
        match time::timeout(patience, self.outbound.send(responses)).await {
            Ok(Ok(())) => self.window.release(items),
            Ok(Err(_)) => return Break(Err(CallError::Cancelled)),
            Err(_) => return Break(Err(CallError::Stalled(patience))),
        }
        end.map_or(Continue(()), Break)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tonic::Code;

    use super::*;
    use crate::{
        api::{SolveBatchRequest, SolveBatchResponse, convert::solve},
        server::{
            Config,
            call::{Arrival, Kind},
        },
    };

    const BATCHES: u64 = 20;

    /// The responses to some batches of one board, on a stream that then stays open.
    fn responses(
        shared: &Arc<Shared>,
    ) -> impl Stream<Item = Result<SolveBatchResponse, Status>> + use<> {
        let mut call =
            Call::new(shared, Arrival { kind: Kind::Stream, deadline: None, is_traced: false });
        let (window, policy) = (call.open_window(true).unwrap(), shared.policy);
        let batch = move |id| {
            let tiles = vec![1, 2, 0, 3].into();
            solve::batch(
                SolveBatchRequest { id, width: 2, height: 2, tiles, ..Default::default() },
                &policy,
                &Default::default(),
            )
        };
        let batches = stream::iter((0..BATCHES).map(batch)).chain(stream::pending());
        start(call, window, batches, |responses| (responses, None))
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_reader_that_stays_away_for_the_whole_stall_timeout_loses_its_window() {
        let shared = Shared::start(Config::default()).unwrap();
        let (patience, moment) = (shared.config.limits.stall_timeout, Duration::from_millis(1));
        let mut slow = Box::pin(responses(&shared));
        for id in 0..BATCHES {
            assert_eq!(slow.next().await.unwrap().unwrap().id, id);
            time::sleep(patience - moment).await;
        }

        let mut absent = Box::pin(responses(&shared));
        let status = loop {
            match absent.next().await.unwrap() {
                Ok(response) => assert!(response.id < BATCHES - 1, "the stream never stalled"),
                Err(status) => break status,
            }
            // The workers run in real time, and must be done for the pipeline to be waiting.
            let scheduler = &shared.solver.pool().scheduler;
            while scheduler.busy_workers() + scheduler.waiting(crate::pool::Queue::New) > 0 {
                tokio::task::yield_now().await;
            }
            time::sleep(patience + moment).await;
        };
        assert!(status.code() == Code::ResourceExhausted && status.message().contains("stall"));
        drop((slow, absent));
        while shared.windows.used() > 0 {
            tokio::task::yield_now().await;
        }
    }
}
