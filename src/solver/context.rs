//! What one board's searches are handed: the engine, the task that runs them, and a time limit.

use std::{sync::Arc, time::Duration};

use super::{Engine, Stats, helpers::Helpers, watch::Tracker};
use crate::{
    pool::TaskContext,
    puzzle::Move,
    search::{SharedWork, TimeSlice},
    sys,
};

/// A search that overruns its slice by this much may not have been running all the while.
const OVERRUN: Duration = Duration::from_millis(1);

/// A search that has taken this long is worth waking other workers for.
const HELP_AFTER: Duration = Duration::from_millis(2);

/// Why a search gives up its worker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suspension {
    /// Its slice is over, and it can go on at once.
    Yielded,
    /// It is waiting for tables.
    Blocked,
}

pub struct SearchContext<'a> {
    pub(super) engine: &'a Engine,
    pub(super) task: &'a TaskContext,
    /// Lets the task hand on its other boards and its results, so that they need not wait too.
    before_suspending: &'a mut (dyn FnMut(Suspension) + Send),
    /// The thread's CPU time before the task's first search in this slice, if it has had one.
    cpu_time: &'a mut Option<Duration>,
    pub(super) limit: Duration,
    /// If so, none of the board's searches waits for tables.
    pub(super) accepts_suboptimal: bool,
    /// The search time leaves out queueing and waiting for tables.
    pub(super) stats: Stats,
    /// Only a board to solve has one. The proofs that verify and generate make are not followed.
    pub(super) tracker: Option<Tracker>,
    helpers: Option<Helpers>,
}

impl<'a> SearchContext<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        task: &'a TaskContext,
        cpu_time: &'a mut Option<Duration>,
        before_suspending: &'a mut (dyn FnMut(Suspension) + Send),
    ) -> SearchContext<'a> {
        let (limit, stats) = Default::default();
        SearchContext {
            engine,
            accepts_suboptimal: false,
            task,
            before_suspending,
            cpu_time,
            limit,
            stats,
            tracker: None,
            helpers: None,
        }
    }

    /// Starts a new account, with this time limit.
    pub(super) fn start(&mut self, limit: Duration) {
        (self.limit, self.stats) = (limit, Stats::default());
    }

    pub(super) fn spent(&self) -> Duration {
        self.stats.search_time
    }

    pub(super) fn time_left(&self) -> Duration {
        self.limit.saturating_sub(self.spent())
    }

    /// Says how far the searches have come. They call it after every slice.
    ///
    /// `best` is the shortest solution so far, in canonical moves; `None` keeps an earlier one.
    /// `time_needed` is the estimated further search time until the proof ends, if that is known.
    pub(super) fn report(
        &mut self,
        lower_bound: u32,
        best: Option<&[Move]>,
        time_needed: Option<Duration>,
    ) {
        if let Some(tracker) = &mut self.tracker {
            tracker.report(self.stats, lower_bound, best, time_needed);
        }
    }

    /// Has idle workers join in some work, in place of any that was shared before. They run only while
    /// no task waits, and so while this one runs too. Its own time therefore covers theirs.
    pub(super) fn share(&mut self, work: impl FnOnce() -> Option<Arc<dyn SharedWork>>) {
        if self.spent() >= HELP_AFTER {
            self.helpers.get_or_insert_with(|| Helpers::new(self.task)).offer(work(), self.task);
        }
    }

    /// The workers that this search has or could have now, its own included.
    pub(super) fn workers(&self) -> usize {
        1 + self.task.idle_workers() + self.helpers.as_ref().map_or(0, Helpers::count)
    }

    /// Lets `search` run for up to `most`, within the task's slice. Returns the time that it took too.
    pub(super) async fn run_slice<T>(
        &mut self,
        most: Duration,
        search: impl FnOnce(TimeSlice) -> T,
    ) -> (T, Duration) {
        let (mut start, mut end) = (self.task.now(), self.task.slice_end());
        if start >= end {
            self.yield_now().await;
            (start, end) = (self.task.now(), self.task.slice_end());
        }
        *self.cpu_time = self.cpu_time.or_else(sys::thread_cpu_time);
        let allowed = most.min(end.saturating_duration_since(start));
        let result = search(TimeSlice::until(start + allowed));
        let mut took = self.task.now() - start;
        if took > allowed + OVERRUN
            && let Some((before, after)) = self.cpu_time.zip(sys::thread_cpu_time())
        {
            // The process may have been suspended, or the thread preempted. Neither is search time.
            took = took.min(after.saturating_sub(before));
        }
        self.stats.search_time += took;
        (result, took)
    }

    pub(super) async fn yield_now(&mut self) {
        (self.before_suspending)(Suspension::Yielded);
        *self.cpu_time = None;
        self.task.yield_now().await;
    }

    /// Gives up the worker until tables arrive.
    pub(super) async fn wait_for<T>(&mut self, tables: impl Future<Output = T>) -> T {
        (self.before_suspending)(Suspension::Blocked);
        self.helpers = None;
        // The wait may make a long board of one that has hardly been searched.
        if let Some(tracker) = &mut self.tracker {
            tracker.show(self.stats);
        }
        *self.cpu_time = None;
        self.task.wait_for(tables).await
    }

    /// Whether a search should free its memory now, and start again later from what it has proven.
    ///
    /// It should when memory is short and it is about to queue behind any number of other searches,
    /// unless it is past half of its limit and would lose too much.
    pub(super) fn should_release_memory(&self) -> bool {
        self.engine.search_memory.is_tight()
            && self.spent() < self.limit / 2
            && self.task.will_queue_long()
            && self.task.is_slice_over()
    }
}
