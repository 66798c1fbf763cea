//! A task, and the context through which it talks to the scheduler.

use std::{
    future, mem,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    task::Poll,
    time::Instant,
};

use parking_lot::Mutex;

use super::{GroupKind, Queue, TaskGroup, feedback_queue::level_after, group::Group};

/// Tasks on the levels below this have run for a quarter of a second at most.
const YOUNG_LEVELS: usize = 3;

pub(super) type Task = async_task::Runnable<Arc<TaskState>>;

/// What the scheduler knows of a task.
pub(super) struct TaskState {
    /// Within a group, lower ranks run first.
    pub rank: u64,
    /// Whether another task split it off, having used a whole slice.
    pub is_split_off: bool,
    /// The slices that it has begun.
    pub slices: AtomicU32,
    pub slice_end: Mutex<Instant>,
}

impl TaskState {
    /// Its level in a [multilevel feedback queue](super::feedback_queue).
    pub fn level(&self) -> usize {
        level_after(self.slices.load(Relaxed))
    }
}

/// A running task's view of its slice and its group.
pub struct TaskContext {
    pub(super) state: Arc<TaskState>,
    pub(super) group: Arc<Group>,
}

impl TaskContext {
    #[inline]
    pub fn now(&self) -> Instant {
        self.group.scheduler.clock.now()
    }

    /// When the task should yield.
    pub fn slice_end(&self) -> Instant {
        *self.state.slice_end.lock()
    }

    pub fn is_slice_over(&self) -> bool {
        self.now() >= self.slice_end()
    }

    /// Gives up the worker until the task's next turn.
    pub async fn yield_now(&self) {
        let mut has_yielded = false;
        let once = future::poll_fn(|context| {
            if mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        });
        once.await;
    }

    pub async fn yield_if_slice_over(&self) {
        if self.is_slice_over() {
            self.yield_now().await;
        }
    }

    /// Waits for something without holding a worker. A slice that ends in this does not count
    /// towards the task's level, so a short task is still a short task when it wakes.
    pub async fn wait_for<T>(&self, event: impl Future<Output = T>) -> T {
        let mut event = std::pin::pin!(event);
        let counted = future::poll_fn(|context| {
            let poll = event.as_mut().poll(context);
            self.state.slices.fetch_sub(poll.is_pending().into(), Relaxed);
            poll
        });
        counted.await
    }

    pub fn is_unordered(&self) -> bool {
        self.group.kind == GroupKind::Unordered
    }

    /// Whether yielding now moves the task down a level, where it may queue behind any number of
    /// others, while it is still young enough to lose little by starting its work again.
    pub fn will_queue_long(&self) -> bool {
        let level = level_after(self.state.slices.load(Relaxed) - 1);
        self.is_unordered() && level < YOUNG_LEVELS && self.state.level() > level
    }

    /// Whether the group has fewer tasks than there are workers, so that splitting one would help.
    pub fn has_too_few_tasks(&self) -> bool {
        self.group.unfinished.load(Relaxed) < self.group.scheduler.workers
    }

    /// The workers that have nothing to do.
    pub fn idle_workers(&self) -> usize {
        let scheduler = &self.group.scheduler;
        let queues = [Queue::New, Queue::Continuing, Queue::Builds, Queue::Helpers];
        let waiting: usize = queues.map(|queue| scheduler.waiting(queue)).iter().sum();
        scheduler.workers.saturating_sub(scheduler.busy_workers() + waiting)
    }

    /// An empty group for tasks that help this one.
    pub fn helpers(&self) -> TaskGroup {
        TaskGroup::new(&self.group.scheduler, GroupKind::Help)
    }

    /// Adds a task to the group, for work that this one leaves.
    pub fn split_off<F>(&self, rank: u64, task: impl FnOnce(TaskContext) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.group.spawn(rank, true, task);
    }
}
