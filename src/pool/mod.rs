//! Worker threads, and the scheduler that shares them. It knows nothing of puzzles or of gRPC.
//!
//! A *task* is a future that runs for one time slice and then yields. While it waits for anything
//! else it holds no worker. Tasks belong to a [`TaskGroup`], one for each call, and reach the workers
//! over four crossbeam channels, the run queues. Five rules make that fair without knowing any
//! task's cost beforehand:
//!
//! - A group has at most one task a worker in the run queues, so groups take equal turns.
//! - Tasks that have not run yet have a queue of their own, so they wait for about one slice.
//! - Workers divide their time evenly between that queue and the one for tasks that have run.
//! - Table builds have the third queue, and get half of the time however many calls there are.
//! - Tasks that help a long search have the fourth, and run only while the others are empty.

mod affinity;
mod feedback_queue;
mod group;
mod task;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Receiver, Sender};

pub use affinity::{Affinity, AffinityError};
pub use group::{GroupKind, TaskGroup};
pub use task::TaskContext;

use crate::sys::{self, Clock};
use group::Group;
use task::Task;
use worker::Worker;

/// A task on its way to a worker, and its group. `None` only wakes a worker.
type Turn = Option<(Task, Arc<Group>)>;

/// The run queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Calls' tasks that have not run yet.
    New,
    /// Calls' tasks that have used a whole slice.
    Continuing,
    /// Tasks that build tables.
    Builds,
    /// Tasks that help other tasks.
    Helpers,
}

/// The run queues, and what else the workers and the task groups share.
pub struct Scheduler {
    /// The groups' turns bound their length, so they need no capacity of their own.
    queues: [(Sender<Turn>, Receiver<Turn>); 4],
    workers: usize,
    busy: AtomicUsize,
    closed: AtomicBool,
    clock: Clock,
}

impl Scheduler {
    fn new(workers: usize, clock: Clock) -> Arc<Scheduler> {
        let queues = std::array::from_fn(|_| crossbeam_channel::unbounded());
        Arc::new(Scheduler { queues, workers, busy: 0.into(), closed: false.into(), clock })
    }

    fn send(&self, queue: Queue, turn: Turn) {
        self.queues[queue as usize].0.send(turn).expect("the scheduler holds the receiver");
    }

    fn receiver(&self, queue: Queue) -> &Receiver<Turn> {
        &self.queues[queue as usize].1
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// The workers that are running a task now.
    pub fn busy_workers(&self) -> usize {
        self.busy.load(Relaxed)
    }

    /// The tasks in a run queue.
    pub fn waiting(&self, queue: Queue) -> usize {
        self.receiver(queue).len()
    }
}

/// The worker threads. Dropping it stops them at the end of their slices.
pub struct Pool {
    pub scheduler: Arc<Scheduler>,
    /// For each worker, the CPUs that the operating system lets it use.
    pub cpus: Vec<Vec<usize>>,
    threads: Vec<JoinHandle<()>>,
    _affinity: Affinity,
}

impl Pool {
    /// Starts the workers. Threads inherit their pinning, so call it from one that is not pinned.
    pub fn start(affinity: Affinity) -> io::Result<Pool> {
        let (workers, has_low_priority) = (affinity.workers, affinity.has_low_priority);
        match &affinity.cpus {
            Ok(cpus) => tracing::info!(workers, ?cpus, "workers are pinned"),
            Err(reason) => tracing::info!(workers, "workers are not pinned: {reason}"),
        }
        let cpus = affinity.cpus.clone().unwrap_or_default();
        let scheduler = Scheduler::new(workers, Clock::System);
        let mut pool = Pool { scheduler, cpus: vec![], threads: vec![], _affinity: affinity };
        let (report, reports) = crossbeam_channel::bounded(workers);
        for index in 0..workers {
            let (worker, report) = (Worker::new(&pool.scheduler), report.clone());
            let cpu = cpus.get(index).copied();
            let thread = thread::Builder::new().name(format!("worker-{index}"));
            pool.threads.push(thread.spawn(move || {
                let pinned = cpu.map_or(Ok(()), sys::pin_to);
                let lowered = if has_low_priority { sys::lower_priority() } else { Ok(()) };
                if let Err(error) = pinned.and(lowered) {
                    tracing::warn!(%error, "a worker could not be pinned or given its priority");
                }
                report.send(sys::allowed_cpus()).ok();
                drop(report);
                worker.run();
            })?);
        }
        drop(report);
        pool.cpus = reports.iter().collect();
        pool.cpus.sort();
        Ok(pool)
    }

    /// Whether every worker's thread is still running.
    pub fn is_alive(&self) -> bool {
        !self.threads.iter().any(JoinHandle::is_finished)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.scheduler.closed.store(true, Relaxed);
        self.threads.iter().for_each(|_| self.scheduler.send(Queue::New, None));
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
        // Queued tasks refer back to the scheduler, so they would otherwise never be freed.
        let queues = &self.scheduler.queues;
        while let Some(turn) = queues.iter().find_map(|(_, queue)| queue.try_recv().ok()) {
            if let Some((task, group)) = turn {
                drop(task);
                group.end_turn();
            }
        }
    }
}
