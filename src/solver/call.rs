//! One blocking call: it keeps a window of chunks on the workers, and yields their results in order.

use std::{
    iter::Fuse,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::{
    BuildProgress, Chunk, Error, Job, LongBoard, ReorderBuffer, Solver, Watch,
    job::{LOOKUPS_PER_CHECK, Results},
};
use crate::pool::{GroupKind, TaskGroup};

/// The items in a chunk. Looking them all up takes some tens of microseconds.
pub(super) const CHUNK: usize = 2048;

/// The chunks that a call keeps under way for each worker.
const CHUNKS_PER_WORKER: usize = 4;

/// The caller's thread works on a chunk for this long. What takes longer is worth the workers' time.
const CALLER_TIME: Duration = Duration::from_micros(50);

/// How soon a waiting call notices that it is cancelled, and how often it reports its progress.
const POLL_EVERY: Duration = Duration::from_millis(10);
const REPORT_EVERY: Duration = Duration::from_millis(50);

/// Cancels the calls of the solvers that it is [given to](Solver::with_cancel), from any thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops those calls' searches. They, and any later calls, fail with [`Error::Cancelled`]. A build of
    /// tables goes on, for other calls.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// How far a call has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The boards that are done.
    pub done: u64,
    /// All of the call's boards, unless they come from an iterator.
    pub total: Option<u64>,
    /// The tables that are being built, if any are.
    pub build: Option<BuildProgress>,
    /// The boards that are taking long to solve, in order: up to 32 of them.
    pub long_boards: Vec<LongBoard>,
}

/// A chunk's results as far as the caller's thread got, and what is left for the workers.
pub(super) type Started<J> = (<J as Job>::Results, Option<(Arc<J>, Range<usize>)>);

/// Has `lookup` answer the first of `items` on this thread, for as long as it is quick.
pub(super) fn lookup_here<R: Results>(
    items: Range<usize>,
    mut lookup: impl FnMut(Range<usize>, &mut R),
) -> R {
    let mut results = R::with_capacity(items.len());
    let start = (items.len() > LOOKUPS_PER_CHECK).then(Instant::now);
    for first in items.clone().step_by(LOOKUPS_PER_CHECK) {
        let end = items.end.min(first + LOOKUPS_PER_CHECK);
        lookup(first..end, &mut results);
        if items.start + results.len() < end
            || start.is_some_and(|start| start.elapsed() > CALLER_TIME)
        {
            break;
        }
    }
    results
}

/// A call's waiting: for a message from the workers, or to be cancelled.
pub(super) struct Waiter<'a> {
    solver: &'a Solver,
    done: u64,
    total: Option<u64>,
    /// The tag of each of its jobs is the index of the job's first board.
    watch: Option<Watch>,
    reported: Instant,
}

impl<'a> Waiter<'a> {
    pub fn new(solver: &'a Solver, total: Option<u64>) -> Waiter<'a> {
        Waiter { solver, done: 0, total, watch: None, reported: Instant::now() }
    }

    fn report(&mut self) {
        let Some(report) = &self.solver.on_progress else { return };
        let numbered =
            |(first, board): (u64, LongBoard)| LongBoard { index: first + board.index, ..board };
        report(Progress {
            done: self.done,
            total: self.total,
            build: self.solver.builds().pop(),
            long_boards: self.watch.iter().flat_map(Watch::read).map(numbered).collect(),
        });
        self.reported = Instant::now();
    }

    /// Reports the progress if that is due. If the call is cancelled, it reports once more and fails.
    fn check(&mut self) -> Result<(), Error> {
        if self.solver.on_progress.is_some() && self.reported.elapsed() >= REPORT_EVERY {
            self.report();
        }
        self.solver.check_cancelled().inspect_err(|_| self.report())
    }

    pub fn receive<T>(&mut self, messages: &Receiver<T>) -> Result<T, Error> {
        loop {
            match messages.recv_timeout(POLL_EVERY) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Timeout) => self.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Failed),
            }
        }
    }
}

type Delivery<J> = (Range<u64>, <J as Job>::Results);

/// The results of some chunks, in order. An error is the last item. Dropping it cancels the work.
pub(super) struct BlockingCall<'a, J: Job, I> {
    waiter: Waiter<'a>,
    chunks: Fuse<I>,
    /// `None` once the call has ended.
    group: Option<TaskGroup>,
    channel: (Sender<Delivery<J>>, Receiver<Delivery<J>>),
    ready: ReorderBuffer<J::Results>,
    started: u64,
}

impl<'a, J: Job, I: Iterator<Item = Started<J>>> BlockingCall<'a, J, I> {
    pub fn new(solver: &'a Solver, total: Option<u64>, chunks: I) -> Self {
        BlockingCall {
            waiter: Waiter::new(solver, total),
            chunks: chunks.fuse(),
            group: Some(solver.task_group(GroupKind::Ordered)),
            channel: crossbeam_channel::unbounded(),
            ready: ReorderBuffer::default(),
            started: 0,
        }
    }

    /// Counts so many earlier items as done, in its reports of progress.
    pub fn after(mut self, done: u64) -> Self {
        self.waiter.done = done;
        self
    }

    /// Puts the long boards of this watch in its reports of progress.
    pub fn watching(mut self, watch: Option<Watch>) -> Self {
        self.waiter.watch = watch;
        self
    }

    fn accept(&mut self, (items, results): Delivery<J>) {
        self.waiter.done += items.end - items.start;
        self.ready.insert(items, results);
    }

    fn start(&mut self, (results, rest): Started<J>) {
        let first = self.started;
        self.started += results.len() as u64;
        if self.started > first {
            self.accept((first..self.started, results));
        }
        if let (Some((job, items)), Some(group)) = (rest, &self.group) {
            // `base` turns an item's index in its job into its number in the whole call.
            let (sender, base) = (self.channel.0.clone(), self.started - items.start as u64);
            self.started += items.len() as u64;
            let place = move |index| base + index as u64;
            let deliver = Arc::new(move |done: Range<usize>, results| {
                sender.send((place(done.start)..place(done.end), results)).ok();
            });
            Chunk { job, items, base, deliver }.spawn(self.waiter.solver.engine(), group);
        }
    }

    fn try_next(&mut self) -> Result<Option<J::Results>, Error> {
        let window = (CHUNK * CHUNKS_PER_WORKER * self.waiter.solver.workers()) as u64;
        loop {
            while let Ok(delivery) = self.channel.1.try_recv() {
                self.accept(delivery);
            }
            if let Some((_, results)) = self.ready.pop() {
                return Ok(Some(results));
            }
            self.waiter.check()?;
            let under_way = self.started - self.ready.taken();
            match (under_way < window).then(|| self.chunks.next()).flatten() {
                Some(chunk) => self.start(chunk),
                None if under_way == 0 => {
                    self.waiter.report();
                    return Ok(None);
                }
                None => {
                    let delivery = self.waiter.receive(&self.channel.1)?;
                    self.accept(delivery);
                }
            }
        }
    }
}

impl<J: Job, I: Iterator<Item = Started<J>>> Iterator for BlockingCall<'_, J, I> {
    type Item = Result<J::Results, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.group.as_ref()?;
        let next = self.try_next().transpose();
        self.group.take_if(|_| !matches!(next, Some(Ok(_))));
        next
    }
}
