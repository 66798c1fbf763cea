//! Loads or builds the tables that searches ask for.
//!
//! Each fetch has a thread of its own, which reads and writes the files and waits while the workers
//! build. So workers never touch the disk, and a small fetch never queues behind a large one.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, atomic::Ordering::Relaxed},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, select};
use parking_lot::{Condvar, Mutex};
use tracing::{error, info, warn};

use super::{
    Cached, Fetching, Request, Stage, TableCache, is_permanent,
    policy::{self, Fetch, Idle, Room},
};
use crate::{
    pool::{GroupKind, Scheduler, TaskContext, TaskGroup},
    search::{Lease, MemoryBudget},
    solver::Memory,
    sys,
    tables::{
        BuildStep, Footprint, Store, StoreError, Table, TableBuild, TableId, TableSet, Tables,
    },
};

/// How often a build's progress is updated, and how often it is logged.
const UPDATE_EVERY: Duration = Duration::from_millis(50);
const LOG_EVERY: Duration = Duration::from_secs(2);

/// The loader's main thread. Dropping it abandons any build, but lets a file be written to its end.
pub struct Loader(Mutex<Option<(Sender<()>, JoinHandle<()>)>>);

/// What the fetches share.
struct Fetcher {
    cache: Arc<TableCache>,
    scheduler: Arc<Scheduler>,
    store: Option<Store>,
    memory: Arc<MemoryBudget>,
    permanent_memory: Arc<MemoryBudget>,
    /// The bytes that fetches under way will give back when they end. Leases are taken, and tables dropped, under this lock.
    returning: Mutex<usize>,
    fetch_ended: Condvar,
    /// Disconnected when the loader stops.
    running: Receiver<()>,
}

impl Loader {
    /// Starts the loader of an empty cache.
    pub fn start(
        scheduler: &Arc<Scheduler>,
        store: Option<Store>,
        memory: &Memory,
    ) -> io::Result<(Loader, Arc<TableCache>)> {
        let (sender, requests) = crossbeam_channel::unbounded();
        let (stop, running) = crossbeam_channel::bounded(0);
        let cache = Arc::new(TableCache::new(sender));
        let fetcher = Fetcher {
            cache: Arc::clone(&cache),
            scheduler: Arc::clone(scheduler),
            store,
            memory: Arc::clone(&memory.tables),
            permanent_memory: Arc::clone(&memory.permanent_tables),
            returning: Mutex::new(0),
            fetch_ended: Condvar::new(),
            running,
        };
        let thread = thread::Builder::new().name("tables".into());
        let thread = thread.spawn(move || fetcher.run(&requests))?;
        Ok((Loader(Mutex::new(Some((stop, thread)))), cache))
    }

    pub fn is_alive(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|(_, thread)| !thread.is_finished())
    }

    pub fn stop(&self) {
        let running = self.0.lock().take();
        if let Some((stop, thread)) = running {
            drop(stop);
            thread.join().ok();
        }
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Fetcher {
    fn run(&self, requests: &Receiver<Request>) {
        self.store.iter().for_each(Store::remove_stale);
        thread::scope(|scope| {
            while let Some(Request { set, fetch, reply }) = select! {
                recv(requests) -> request => request.ok(),
                recv(self.running) -> _ => None,
            } {
                let spawned = thread::Builder::new().spawn_scoped(scope, move || {
                    let tables = panic::catch_unwind(AssertUnwindSafe(|| self.fetch(set, fetch)));
                    let tables = tables.ok().flatten();
                    let cost = sys::thread_cpu_time().unwrap_or_default();
                    self.end_fetch(set, fetch, cost, tables.clone());
                    drop(tables.map(|tables| reply.send(tables)));
                });
                if spawned.is_err() {
                    self.end_fetch(set, fetch, Duration::ZERO, None);
                }
            }
        });
    }

    fn end_fetch(&self, set: TableSet, fetch: Fetch, cost: Duration, tables: Option<Arc<Cached>>) {
        let slot = &self.cache.slots[&set];
        let mut fetching = slot.fetching.lock();
        (fetching.pending, fetching.stage) = (None, Stage::Absent);
        match tables {
            Some(_) => *fetching = Fetching::default(),
            None => fetching.charges.record_failure(fetch, cost, Instant::now()),
        }
        slot.last_used.store(self.cache.reads.fetch_add(1, Relaxed), Relaxed);
        slot.cached.store(tables);
    }

    /// Takes each of a set's tables from another set in memory, from its file, or from a build.
    fn fetch(&self, set: TableSet, fetch: Fetch) -> Option<Arc<Cached>> {
        let ids = set.ids();
        let is_stored = |&id: &TableId| self.store.as_ref().is_some_and(|store| store.holds(id));
        let mut stored: Vec<TableId> = ids.iter().copied().filter(is_stored).collect();
        let budget = if is_permanent(set) { &self.permanent_memory } else { &self.memory };
        // A damaged file turns a load into a build, which needs more room, so the plan is made again.
        'plan: loop {
            let (footprint, is_all_stored) = (Footprint::of(&ids, &stored), stored == ids);
            if fetch == Fetch::Load && !is_all_stored || footprint.peak > budget.capacity() {
                return None;
            }
            // Nothing is dropped or built on the strength of a file that will not load.
            let is_damaged = |&id: &TableId| self.read(id, |store| store.check(id)).is_none();
            if (!is_all_stored || footprint.peak > budget.available())
                && let Some(at) = stored.iter().position(is_damaged)
            {
                stored.remove(at);
                continue;
            }
            let mut reservation = self.reserve(budget, footprint)?;
            sys::memory::release_freed();
            self.set_stage(set, Stage::Loading);

            let (mut parts, start) = (Vec::new(), Instant::now());
            for &id in &ids {
                let table = match self.in_memory(id) {
                    None if stored.contains(&id) => self.read(id, |store| store.load(id, &parts)),
                    None => Some(self.build(set, id, &parts)?),
                    shared => shared,
                };
                let Some(table) = table else {
                    stored.retain(|&other| other != id);
                    continue 'plan;
                };
                parts.push(table);
            }
            let verb = if is_all_stored { "loaded" } else { "built" };
            info!(layout = %set, took = ?start.elapsed(), "{verb} tables");
            // They are saved before they are used, since a program may exit as soon as it has its answer.
            let mut unsaved = parts.iter().filter(|table| !stored.contains(&table.id()));
            if let Some(store) = &self.store
                && let Err(error) = unsaved.try_for_each(|table| store.save(table, &ids))
            {
                warn!(layout = %set, %error, "tables could not be cached, so the next run will build them again");
            }
            let mut lease = reservation.lease.take()?;
            lease.resize(footprint.ready).ok()?;
            return Some(Arc::new(Cached { tables: Tables::new(set, &parts), parts, lease }));
        }
    }

    /// A table that another set has in memory. Each set leases it, which errs on the safe side.
    fn in_memory(&self, id: TableId) -> Option<Table> {
        let mut sets = self.cache.slots.values().filter_map(|slot| slot.cached.load_full());
        sets.find_map(|cached| cached.parts.iter().find(|table| table.id() == id).cloned())
    }

    fn read<T>(
        &self,
        id: TableId,
        read: impl FnOnce(&Store) -> Result<T, StoreError>,
    ) -> Option<T> {
        let unusable = "a cached table is unusable, and will be rebuilt when it is needed";
        read(self.store.as_ref()?)
            .inspect_err(|error| warn!(table = %id, %error, "{unusable}"))
            .ok()
    }

    fn set_stage(&self, set: TableSet, stage: Stage) {
        self.cache.slots[&set].fetching.lock().stage = stage;
    }

    /// Leases memory for a fetch, and drops idle tables if that is what it takes.
    fn reserve(&self, budget: &Arc<MemoryBudget>, footprint: Footprint) -> Option<Reservation<'_>> {
        let mut returning = self.returning.lock();
        loop {
            let idle = self.cache.slots.iter().filter_map(|(&set, slot)| {
                let cached =
                    slot.cached.load_full().filter(|_| !slot.is_preloaded.load(Relaxed))?;
                let (bytes, last_used) = (cached.lease.bytes(), slot.last_used.load(Relaxed));
                // The two holders are the slot and `cached`.
                (!is_permanent(set) && Arc::strong_count(&cached) == 2).then_some(Idle {
                    set,
                    bytes,
                    last_used,
                })
            });
            match policy::make_room(footprint.peak, budget.available(), *returning, idle.collect())
            {
                Room::Refuse => return None,
                Room::WaitForFetch => self.fetch_ended.wait(&mut returning),
                Room::Evict(sets) => break self.evict(&sets)?,
            }
        }
        let mut lease = budget.lease();
        lease.resize(footprint.peak).ok()?;
        let bytes = footprint.peak - footprint.ready;
        *returning += bytes;
        Some(Reservation { fetcher: self, bytes, lease: Some(lease) })
    }

    /// Drops all of these sets' tables, or none if a search has just begun to use any.
    fn evict(&self, sets: &[TableSet]) -> Option<()> {
        let slots = || sets.iter().map(|set| &self.cache.slots[set].cached);
        let taken: Vec<_> = slots().map(|slot| slot.swap(None)).collect();
        if taken.iter().flatten().any(|cached| Arc::strong_count(cached) > 1) {
            slots().zip(taken).for_each(|(slot, cached)| slot.store(cached));
            return None;
        }
        sets.iter().for_each(|set| info!(layout = %set, "dropping idle tables to make room"));
        Some(())
    }

    /// Has the workers build the table that comes after `earlier` among a set's.
    fn build(&self, set: TableSet, id: TableId, earlier: &[Table]) -> Option<Table> {
        let build = Arc::new(TableBuild::new(id, earlier));
        let group = TaskGroup::new(&self.scheduler, GroupKind::Build);
        // The channel closes when the last task ends. A message means that one has panicked.
        let (working, tasks_ended) = crossbeam_channel::unbounded();
        for _ in 0..if build.is_parallel() { self.scheduler.workers() } else { 1 } {
            group.spawn(0, |task| take_steps(Arc::clone(&build), task, working.clone()));
        }
        drop(working);

        let done: usize = earlier.iter().map(|table| table.id().bytes()).sum();
        let total: usize = set.ids().into_iter().map(TableId::bytes).sum();
        let mut log_at = Instant::now();
        loop {
            let fraction = (done as f32 + id.bytes() as f32 * build.progress()) / total as f32;
            self.set_stage(set, Stage::Building(fraction));
            if Instant::now() >= log_at {
                info!(layout = %set, percent = (100.0 * fraction) as u32, "building tables");
                log_at += LOG_EVERY;
            }
            select! {
                recv(self.running) -> _ => return None,
                recv(tasks_ended) -> panicked => {
                    panicked.inspect(|()| error!(layout = %set, "the build failed")).err()?;
                    return Arc::into_inner(build).map(TableBuild::finish);
                }
                default(UPDATE_EVERY) => {}
            }
        }
    }
}

/// A fetch's lease. Other fetches may wait for the `bytes` of it that the finished tables will not keep.
struct Reservation<'a> {
    fetcher: &'a Fetcher,
    bytes: usize,
    lease: Option<Lease>,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.lease = None;
        *self.fetcher.returning.lock() -= self.bytes;
        self.fetcher.fetch_ended.notify_all();
    }
}

/// One worker's part in a build. It sends on `failure` if a step panics.
async fn take_steps(build: Arc<TableBuild>, task: TaskContext, failure: Sender<()>) {
    loop {
        match panic::catch_unwind(AssertUnwindSafe(|| build.step())) {
            Ok(BuildStep::Worked) => task.yield_if_slice_over().await,
            Ok(BuildStep::Blocked) => {
                // The worker that it waits for may need this CPU.
                thread::yield_now();
                task.yield_now().await;
            }
            Ok(BuildStep::Done) => return drop(build),
            Err(_) => return failure.send(()).unwrap_or(()),
        }
    }
}
