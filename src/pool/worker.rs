//! A worker's loop: which run queue it serves next, and for how long.

use std::{
    mem,
    sync::{Arc, atomic::Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use super::{Queue, Scheduler, Turn};

/// Long enough that changing tasks costs well under 1%, and short enough to bound a new task's wait.
pub(super) const SLICE: Duration = Duration::from_millis(1);

/// A worker whose last wait was shorter than this polls for as long before it sleeps. Waking a sleeping
/// thread costs as much as the rest of a small call, and callers that come in quick succession skip it.
const POLL_TIME: Duration = Duration::from_micros(150);

/// Polling only pays between tasks this short. Longer ones hide the cost of waking.
const SHORT_TASK: Duration = Duration::from_micros(15);

/// An even division of time between two sides: how far the first side is ahead, up to two slices.
#[derive(Default)]
struct Lead(Duration);

impl Lead {
    fn is_first_next(&self) -> bool {
        self.0 < SLICE
    }

    fn charge(&mut self, is_first: bool, time: Duration) {
        self.0 =
            if is_first { (self.0 + time).min(2 * SLICE) } else { self.0.saturating_sub(time) };
    }
}

pub(super) struct Worker {
    scheduler: Arc<Scheduler>,
    calls_over_builds: Lead,
    new_over_continuing: Lead,
    idle_since: Instant,
    should_poll: bool,
}

impl Worker {
    pub fn new(scheduler: &Arc<Scheduler>) -> Worker {
        Worker {
            scheduler: Arc::clone(scheduler),
            calls_over_builds: Lead::default(),
            new_over_continuing: Lead::default(),
            idle_since: scheduler.clock.now(),
            should_poll: false,
        }
    }

    /// Runs tasks until the pool closes.
    pub fn run(mut self) {
        while !self.scheduler.closed.load(Relaxed) {
            while self.should_poll && self.is_idle() && self.idle_since.elapsed() < POLL_TIME {
                thread::yield_now();
            }
            self.run_slice();
        }
    }

    pub fn is_idle(&self) -> bool {
        self.scheduler.queues.iter().all(|(_, queue)| queue.is_empty())
    }

    /// Waits for a task, and runs it for one slice.
    pub fn run_slice(&mut self) {
        let (queue, Some((task, group))) = self.next_turn() else { return };
        let (scheduler, start) = (&self.scheduler, self.scheduler.clock.now());
        task.metadata().slices.fetch_add(1, Relaxed);
        *task.metadata().slice_end.lock() = start + SLICE;
        scheduler.busy.fetch_add(1, Relaxed);
        task.run();
        scheduler.busy.fetch_sub(1, Relaxed);

        let waited = start - mem::replace(&mut self.idle_since, scheduler.clock.now());
        let took = self.idle_since - start;
        self.should_poll = waited < POLL_TIME && took < SHORT_TASK;
        if queue != Queue::Helpers {
            self.calls_over_builds.charge(queue != Queue::Builds, took);
        }
        if matches!(queue, Queue::New | Queue::Continuing) {
            self.new_over_continuing.charge(queue == Queue::New, took);
        }
        group.end_turn();
    }

    /// The next task of the queue whose turn it is, or else of the first queue to have one.
    fn next_turn(&self) -> (Queue, Turn) {
        let mut order = [Queue::New, Queue::Continuing, Queue::Builds];
        if !self.new_over_continuing.is_first_next() {
            order.swap(0, 1);
        }
        if !self.calls_over_builds.is_first_next() {
            order.rotate_right(1);
        }
        let [first, second, third] = order.map(|queue| self.scheduler.receiver(queue));
        crossbeam_channel::select_biased! {
            recv(first) -> turn => (order[0], turn.ok().flatten()),
            recv(second) -> turn => (order[1], turn.ok().flatten()),
            recv(third) -> turn => (order[2], turn.ok().flatten()),
            recv(self.scheduler.receiver(Queue::Helpers)) -> turn => (Queue::Helpers, turn.ok().flatten()),
        }
    }
}
