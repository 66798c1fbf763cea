//! One call's tasks. They share the call's turns, and are cancelled together.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;

use super::{
    Queue, Scheduler,
    feedback_queue::FeedbackQueue,
    task::{Task, TaskContext, TaskState},
};

/// What a group's tasks are for, which decides how they are scheduled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// A call whose results go out in order. The lowest rank runs first.
    Ordered,
    /// A call whose results go out as they are ready. Short tasks overtake long ones.
    Unordered,
    /// A table's build, which has the builds' share of the workers.
    Build,
    /// One task's helpers, which get only the time that nothing else wants.
    Help,
}

/// A group's owner. Dropping it cancels the tasks, each at the end of its slice if not sooner.
pub struct TaskGroup(Arc<Group>);

pub(super) struct Group {
    pub scheduler: Arc<Scheduler>,
    pub kind: GroupKind,
    /// Tasks that have not finished, whether they run, queue or wait for something.
    pub unfinished: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Tasks that are in the run queues or running: at most one a worker.
    turns_in_use: usize,
    /// The other tasks that are ready to run.
    ready: FeedbackQueue<Task>,
    /// Dropping a handle cancels its task.
    handles: Vec<async_task::Task<(), Arc<TaskState>>>,
    is_cancelled: bool,
}

impl TaskGroup {
    /// An empty group. It is up to the callers to bound how many groups and tasks there are.
    pub fn new(scheduler: &Arc<Scheduler>, kind: GroupKind) -> TaskGroup {
        let (scheduler, state) = (Arc::clone(scheduler), Mutex::default());
        TaskGroup(Arc::new(Group { scheduler, kind, unfinished: 0.into(), state }))
    }

    /// Adds the task that `task` returns. Lower ranks run first.
    pub fn spawn<F>(&self, rank: u64, task: impl FnOnce(TaskContext) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.0.spawn(rank, false, task);
    }

    /// The tasks that have not finished.
    pub fn unfinished(&self) -> usize {
        self.0.unfinished.load(Relaxed)
    }
}

impl Drop for TaskGroup {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.is_cancelled = true;
        let handles = mem::take(&mut state.handles);
        // Cancelling a waiting task schedules it, which takes the lock.
        drop(state);
        drop(handles);
    }
}

impl Group {
    pub fn spawn<F>(
        self: &Arc<Self>,
        rank: u64,
        is_split_off: bool,
        task: impl FnOnce(TaskContext) -> F,
    ) where
        F: Future<Output = ()> + Send + 'static,
    {
        let slice_end = self.scheduler.clock.now().into();
        let state = Arc::new(TaskState { rank, is_split_off, slices: 0.into(), slice_end });
        let future = task(TaskContext { state: Arc::clone(&state), group: Arc::clone(self) });
        let (counter, owner) = (Arc::clone(self), Arc::clone(self));
        self.unfinished.fetch_add(1, Relaxed);
        let counted = async move {
            future.await;
            counter.unfinished.fetch_sub(1, Relaxed);
        };
        let builder = async_task::Builder::new().metadata(state).propagate_panic(true);
        let (task, handle) = builder.spawn(|_| counted, move |task| owner.schedule(task));

        let mut state = self.state.lock();
        if state.is_cancelled {
            drop(state);
            return drop((task, handle));
        }
        if state.handles.len() == state.handles.capacity() {
            state.handles.retain(|handle| !handle.is_finished());
            let kept = state.handles.len();
            state.handles.reserve(kept);
        }
        state.handles.push(handle);
        drop(state);
        self.schedule(task);
    }

    fn schedule(self: &Arc<Self>, task: Task) {
        let mut state = self.state.lock();
        if state.turns_in_use < self.scheduler.workers {
            state.turns_in_use += 1;
            drop(state);
            return self.send(task);
        }
        let about = task.metadata();
        let (level, is_split_off) = match self.kind {
            GroupKind::Unordered => (about.level(), about.is_split_off),
            GroupKind::Ordered | GroupKind::Build | GroupKind::Help => (0, false),
        };
        state.ready.push(level, is_split_off, about.rank, task);
    }

    /// Passes a turn that has been used to the group's next task.
    pub fn end_turn(self: &Arc<Self>) {
        let mut state = self.state.lock();
        let Some(next) = state.ready.pop() else {
            state.turns_in_use -= 1;
            return;
        };
        drop(state);
        self.send(next);
    }

    fn send(self: &Arc<Self>, task: Task) {
        let queue = match (self.kind, task.metadata().level()) {
            (GroupKind::Build, _) => Queue::Builds,
            (GroupKind::Help, _) => Queue::Helpers,
            (_, 0) => Queue::New,
            _ => Queue::Continuing,
        };
        self.scheduler.send(queue, Some((task, Arc::clone(self))));
    }
}
