//! Putting idle workers to work on one long search.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::{
    pool::{TaskContext, TaskGroup},
    search::{SharedWork, TimeSlice},
};

/// The work on offer. A helper that is queued behind other tasks must not keep its memory alive.
type Offer = Mutex<Option<Weak<dyn SharedWork>>>;

/// One search's helper tasks. Dropping it dismisses them.
pub(super) struct Helpers {
    group: TaskGroup,
    offer: Arc<Offer>,
}

impl Helpers {
    pub fn new(task: &TaskContext) -> Helpers {
        Helpers { group: task.helpers(), offer: Arc::default() }
    }

    pub fn count(&self) -> usize {
        self.group.unfinished()
    }

    /// Makes this the work that they do, and adds a helper for each idle worker.
    pub fn offer(&self, work: Option<Arc<dyn SharedWork>>, task: &TaskContext) {
        *self.offer.lock() = work.as_ref().map(Arc::downgrade);
        for _ in 0..work.map_or(0, |_| task.idle_workers()) {
            self.group.spawn(0, |task| help(Arc::clone(&self.offer), task));
        }
    }
}

async fn help(offer: Arc<Offer>, task: TaskContext) {
    let work = || offer.lock().as_ref()?.upgrade();
    while work().is_some_and(|work| work.work(TimeSlice::until(task.slice_end()))) {
        task.yield_now().await;
    }
}
