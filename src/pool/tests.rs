//! The scheduler, run a slice at a time on the test's own thread and against a manual clock.

use std::{num::NonZeroUsize, sync::mpsc, time::Duration};

use parking_lot::Mutex;

use super::{worker::SLICE, *};

const ENDLESS: u32 = u32::MAX;

/// One worker, and a record of which task got each of its slices.
struct Bench {
    scheduler: Arc<Scheduler>,
    worker: Worker,
    log: Arc<Mutex<Vec<u64>>>,
}

impl Bench {
    fn new() -> Bench {
        let scheduler = Scheduler::new(1, Clock::manual());
        Bench { worker: Worker::new(&scheduler), scheduler, log: Arc::default() }
    }

    fn group(&self, kind: GroupKind) -> TaskGroup {
        TaskGroup::new(&self.scheduler, kind)
    }

    /// Adds a task that logs its rank in each of so many turns, which last `time` each.
    fn add(&self, group: &TaskGroup, rank: u64, turns: u32, time: Duration) {
        let (log, clock) = (Arc::clone(&self.log), self.scheduler.clock.clone());
        group.spawn(rank, async move |task| {
            for turn in 1..=turns {
                assert!(!task.is_slice_over());
                clock.advance(time);
                assert_eq!(task.is_slice_over(), time >= SLICE);
                log.lock().push(rank);
                if turn < turns {
                    task.yield_now().await;
                }
            }
        });
    }

    /// Runs up to so many slices, and returns the ranks that got them.
    fn run(&mut self, slices: usize) -> Vec<u64> {
        for _ in 0..slices {
            if !self.worker.is_idle() {
                self.worker.run_slice();
            }
        }
        std::mem::take(&mut self.log.lock())
    }
}

fn count(log: &[u64], rank: u64) -> usize {
    log.iter().filter(|&&each| each == rank).count()
}

#[test]
fn an_ordered_group_finishes_its_tasks_in_order() {
    let mut bench = Bench::new();
    let group = bench.group(GroupKind::Ordered);
    for (rank, turns) in [(0, 3), (3, 1), (2, 2), (1, 1)] {
        bench.add(&group, rank, turns, SLICE);
    }
    assert_eq!(bench.run(100), [0, 0, 0, 1, 2, 2, 3]);
}

#[test]
fn groups_get_equal_time_however_many_tasks_they_have() {
    let mut bench = Bench::new();
    let (few, many) = (bench.group(GroupKind::Unordered), bench.group(GroupKind::Ordered));
    bench.add(&few, 1, ENDLESS, SLICE);
    (0..50).for_each(|_| bench.add(&many, 2, ENDLESS, SLICE));
    let log = bench.run(200);
    assert!((75..=125).contains(&count(&log, 1)), "{log:?}");
    assert_eq!(count(&bench.run(200), 1), 100);
}

#[test]
fn a_new_task_waits_for_one_slice_at_most_behind_any_number_of_long_ones() {
    let mut bench = Bench::new();
    let long: Vec<_> = (0..100).map(|_| bench.group(GroupKind::Ordered)).collect();
    long.iter().for_each(|group| bench.add(group, 1, ENDLESS, SLICE));
    bench.run(500);
    let short = bench.group(GroupKind::Ordered);
    bench.add(&short, 2, 1, SLICE / 10);
    assert!(bench.run(2).contains(&2));

    // So does one that wakes from a wait.
    let ((wake, woken), log) = (futures_channel::oneshot::channel(), Arc::clone(&bench.log));
    short.spawn(0, async move |task| {
        let rank = task.wait_for(woken).await.unwrap();
        log.lock().push(rank);
    });
    assert!(!bench.run(50).contains(&3));
    wake.send(3).unwrap();
    assert!(bench.run(2).contains(&3));
}

#[test]
fn short_tasks_overtake_endless_ones_in_an_unordered_group() {
    let mut bench = Bench::new();
    let group = bench.group(GroupKind::Unordered);
    bench.add(&group, 0, ENDLESS, SLICE);
    bench.add(&group, 1, ENDLESS, SLICE);
    bench.run(100);
    bench.add(&group, 2, 3, SLICE);
    assert_eq!(count(&bench.run(8), 2), 3);
}

#[test]
fn a_long_task_keeps_half_the_time_under_a_flood_of_new_ones() {
    let mut bench = Bench::new();
    let (flood, long) = (bench.group(GroupKind::Ordered), bench.group(GroupKind::Ordered));
    (0..2000).for_each(|_| bench.add(&flood, 1, 1, SLICE / 10));
    bench.add(&long, 2, ENDLESS, SLICE);
    assert!((98..=102).contains(&count(&bench.run(1100), 2)));
}

#[test]
fn helpers_run_only_while_nothing_else_waits() {
    let mut bench = Bench::new();
    let [helpers, call, build] =
        [GroupKind::Help, GroupKind::Ordered, GroupKind::Build].map(|kind| bench.group(kind));
    bench.add(&helpers, 0, ENDLESS, SLICE);
    assert_eq!(bench.run(2), [0, 0]);
    bench.add(&call, 1, 3, SLICE);
    bench.add(&build, 2, 3, SLICE);
    assert_eq!((count(&bench.run(6), 0), bench.run(2)), (0, vec![0, 0]));
}

#[test]
fn a_build_gets_half_the_time_beside_any_number_of_calls() {
    for calls in [1, 32, 500] {
        let mut bench = Bench::new();
        let groups: Vec<_> = (0..calls).map(|_| bench.group(GroupKind::Ordered)).collect();
        groups.iter().for_each(|group| bench.add(group, 1, ENDLESS, SLICE));
        let build = bench.group(GroupKind::Build);
        bench.add(&build, 2, ENDLESS, SLICE);
        assert_eq!(count(&bench.run(100), 2), 50, "beside {calls} calls");
    }
}

#[test]
fn only_young_unordered_tasks_are_told_that_they_will_queue_long() {
    for (kind, expected) in [(GroupKind::Unordered, &[1, 16, 256][..]), (GroupKind::Ordered, &[])] {
        let mut bench = Bench::new();
        let (group, log) = (bench.group(kind), Arc::clone(&bench.log));
        group.spawn(0, async move |task| {
            for slice in 1.. {
                log.lock().extend(task.will_queue_long().then_some(slice));
                task.yield_now().await;
            }
        });
        assert_eq!(bench.run(5000), expected);
    }
}

#[test]
fn dropping_a_group_drops_its_queued_and_waiting_tasks() {
    let mut bench = Bench::new();
    let (group, log) = (bench.group(GroupKind::Ordered), Arc::clone(&bench.log));
    group.spawn(0, async move |_| {
        std::future::pending::<()>().await;
        drop(log);
    });
    (1..5).for_each(|rank| bench.add(&group, rank, ENDLESS, SLICE));
    assert_eq!(bench.run(3), [1, 1]);
    drop(group);
    assert_eq!(bench.run(100), [0; 0]);
    assert_eq!(Arc::strong_count(&bench.log), 1);
}

#[test]
fn a_worker_outlives_a_panic() {
    let mut bench = Bench::new();
    let group = bench.group(GroupKind::Ordered);
    group.spawn(0, async |_| panic!("on purpose"));
    bench.add(&group, 1, 1, SLICE);
    assert_eq!(bench.run(2), [1]);
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_services_workers_are_pinned_and_run_at_a_lower_priority() {
    let niceness = || rustix::process::getpriority_process(None).unwrap();
    let start = |affinity| {
        let (pool, (sender, result)) = (Pool::start(affinity).unwrap(), mpsc::channel());
        let group = TaskGroup::new(&pool.scheduler, GroupKind::Ordered);
        group.spawn(0, async move |_| sender.send((niceness(), sys::allowed_cpus())).unwrap());
        result.recv().unwrap()
    };
    let all_cpus = sys::allowed_cpus();
    let (lowered, cpus) = start(Affinity::pinned(None, &all_cpus[..1]).unwrap());
    assert!(lowered > niceness().min(18) && cpus == all_cpus[..1]);
    assert_eq!(start(Affinity::unpinned(NonZeroUsize::new(1))), (niceness(), all_cpus));
}
