//! The table cache: which tables are in memory, and which are on their way.
//!
//! Searches read it without a lock. Those that find nothing [charge](TableCache::charge) their time,
//! [`policy`] decides when that justifies a fetch, and [`loader`] loads or builds the tables.

mod loader;
mod policy;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

use arc_swap::{ArcSwapOption, Guard};
use crossbeam_channel::Sender;
use futures_channel::oneshot;
use futures_util::{FutureExt, future::Shared};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub use loader::Loader;
pub use policy::{Effort, PROVABLE_CELLS, Standing, Wish};

use crate::{
    puzzle::{Layout, Shape},
    search::Lease,
    tables::{DistanceTable, Footprint, Table, TableId, TableSet, Tables},
};
use policy::{Charges, Fetch};

/// One set of tables in memory. Their lease ends when the cache and the last search drop them.
pub struct Cached {
    pub tables: Tables,
    /// The same one by one, for other sets to share.
    parts: Vec<Table>,
    lease: Lease,
}

/// A fetch's result. It is an error if the fetch failed.
pub type PendingTables = Shared<oneshot::Receiver<Arc<Cached>>>;

/// A request to the loader.
struct Request {
    set: TableSet,
    fetch: Fetch,
    reply: oneshot::Sender<Arc<Cached>>,
}

/// One layout's tables, in memory or on their way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TableState {
    /// The class of goal that they serve.
    pub layout: Layout,
    /// Their size once ready.
    pub bytes: usize,
    /// False while they are being built or loaded.
    pub ready: bool,
}

/// How far a build of tables has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BuildProgress {
    /// The class of goal that the tables will serve.
    pub layout: Layout,
    /// From 0 to 1.
    pub fraction: f32,
}

#[derive(Default)]
struct Slot {
    cached: ArcSwapOption<Cached>,
    last_used: AtomicU64,
    is_preloaded: AtomicBool,
    bytes: OnceLock<usize>,
    fetching: Mutex<Fetching>,
}

impl Slot {
    fn is_requested(&self, fetching: &Fetching) -> bool {
        fetching.pending.is_some() || self.cached.load().is_some()
    }
}

#[derive(Default)]
struct Fetching {
    charges: Charges,
    /// Set from a request until its reply.
    pending: Option<PendingTables>,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// No fetch has memory for the tables.
    #[default]
    Absent,
    Loading,
    Building(f32),
}

pub struct TableCache {
    /// One for each set that there may be.
    slots: FxHashMap<TableSet, Slot>,
    /// Counts reads, to order the tables by their last use.
    reads: AtomicU64,
    /// A set has at most one request open, which bounds the channel.
    requests: Sender<Request>,
}

impl TableCache {
    fn new(requests: Sender<Request>) -> TableCache {
        let shapes = Shape::all().filter(|shape| shape.cells() <= TableId::MAX_CELLS);
        let slots = shapes.flat_map(TableSet::all).map(|set| (set, Slot::default())).collect();
        TableCache { slots, reads: 0.into(), requests }
    }

    /// Whether there are such things as tables for a layout.
    pub fn covers(&self, layout: Layout) -> bool {
        self.slots.contains_key(&layout.into())
    }

    /// A set of tables, if it is in memory. Clone it to keep it for more than a moment.
    #[inline]
    pub fn get(&self, set: impl Into<TableSet>) -> Guard<Option<Arc<Cached>>> {
        let set = set.into();
        let Some(slot) = self.slots.get(&set) else { return Guard::from_inner(None) };
        if !is_permanent(set) {
            slot.last_used.store(self.reads.fetch_add(1, Relaxed), Relaxed);
        }
        slot.cached.load()
    }

    /// Charges a board's effort to a layout that the cache [covers](TableCache::covers). Returns the
    /// pending tables if the board should wait for it.
    pub fn charge(&self, layout: Layout, effort: Effort) -> Option<PendingTables> {
        let add = |charges: &mut Charges, bytes| charges.add(effort, layout, bytes, Instant::now());
        self.fetch_if(layout.into(), add).filter(|_| effort.should_wait())
    }

    /// Notes what a board would save by tables that it can do without. Returns the pending tables if the
    /// board should wait for them.
    pub fn wish(&self, set: TableSet, wish: Wish) -> Option<PendingTables> {
        let add = |charges: &mut Charges, bytes| charges.add_wish(wish, bytes, Instant::now());
        self.fetch_if(set, add).filter(|_| wish.may_wait)
    }

    /// Requests a set if `decide`, given its size, says so. Returns the request that is open.
    fn fetch_if(
        &self,
        set: TableSet,
        decide: impl FnOnce(&mut Charges, usize) -> Option<Fetch>,
    ) -> Option<PendingTables> {
        let (slot, bytes) = (self.slots.get(&set)?, self.bytes(set));
        let mut fetching = slot.fetching.lock();
        if !slot.is_requested(&fetching) && bytes > 0 {
            let fetch = decide(&mut fetching.charges, bytes)?;
            self.request(set, fetch, &mut fetching);
        }
        fetching.pending.clone()
    }

    /// Whether a set of tables is in memory or on its way.
    pub fn is_requested(&self, set: impl Into<TableSet>) -> bool {
        self.slots.get(&set.into()).is_some_and(|slot| slot.is_requested(&slot.fetching.lock()))
    }

    /// Has a set of tables loaded or built, unless it is in memory or on its way.
    pub fn begin_fetch(&self, set: impl Into<TableSet>) {
        let set = set.into();
        let Some(slot) = self.slots.get(&set) else { return };
        let mut fetching = slot.fetching.lock();
        if !slot.is_requested(&fetching) {
            self.request(set, Fetch::LoadOrBuild, &mut fetching);
        }
    }

    /// A set of tables, loaded or built if need be. `None` if there is no such set, or it does not fit.
    pub async fn fetch(&self, set: impl Into<TableSet>) -> Option<Arc<Cached>> {
        let set = set.into();
        // A request that was already open may be for a load alone, and fail where a build would not.
        for _ in 0..2 {
            self.begin_fetch(set);
            let pending = self.slots.get(&set)?.fetching.lock().pending.clone();
            let tables = match pending {
                Some(pending) => pending.await.ok(),
                None => self.get(set).clone(),
            };
            if tables.is_some() {
                return tables;
            }
        }
        None
    }

    /// Fetches the tables of some layouts, and keeps them for good. Fails with one that does not fit.
    ///
    /// What their hard boards use as well is loaded if it is in the cache folder and fits, but not kept.
    pub async fn preload(&self, layouts: &[Layout]) -> Result<(), Layout> {
        // A build needs more room than its tables, and may push earlier ones out to the cache folder.
        // So they are all built before any is kept.
        for is_kept in [false, true] {
            for &layout in layouts {
                let _held = self.fetch(layout).await.ok_or(layout)?;
                self.slots[&layout.into()].is_preloaded.fetch_or(is_kept, Relaxed);
            }
        }
        for set in layouts.iter().flat_map(|layout| TableSet::for_hard_boards(layout.shape())) {
            if let Some(pending) = self.fetch_if(set, |_, _| Some(Fetch::Load)) {
                pending.await.ok();
            }
        }
        Ok(())
    }

    fn request(&self, set: TableSet, fetch: Fetch, fetching: &mut Fetching) {
        let (reply, pending) = oneshot::channel();
        // If the loader has stopped, the fetch fails and boards go on without tables.
        self.requests.send(Request { set, fetch, reply }).ok();
        fetching.pending = Some(pending.shared());
    }

    fn bytes(&self, set: TableSet) -> usize {
        *self.slots[&set].bytes.get_or_init(|| Footprint::of(&set.ids(), &[]).ready)
    }

    /// The tables that are in memory or on their way, in the order of their layouts. Sets that are
    /// listed under one layout are added up.
    pub fn states(&self) -> Vec<TableState> {
        let mut bytes = BTreeMap::<_, usize>::new();
        for (&set, slot) in &self.slots {
            let is_coming = slot.fetching.lock().stage != Stage::Absent;
            let ready = slot.cached.load().is_some();
            if ready || is_coming {
                *bytes.entry((set.layout(), ready)).or_default() += self.bytes(set);
            }
        }
        bytes
            .into_iter()
            .map(|((layout, ready), bytes)| TableState { layout, bytes, ready })
            .collect()
    }

    /// The builds under way, apart from those of permanent tables, which end in a moment.
    pub fn builds(&self) -> Vec<BuildProgress> {
        let build = |(&set, slot): (&TableSet, &Slot)| match slot.fetching.lock().stage {
            Stage::Building(fraction) if !is_permanent(set) => {
                Some(BuildProgress { layout: set.layout(), fraction })
            }
            _ => None,
        };
        self.slots.iter().filter_map(build).collect()
    }
}

/// The tables of boards up to ten cells are never dropped, and do not count against the cap for tables:
/// all of them together are small, and boards are generated from them.
#[inline]
fn is_permanent(set: TableSet) -> bool {
    matches!(set, TableSet::Layout(layout) if DistanceTable::cover(layout))
}
