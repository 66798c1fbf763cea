//! Running searches in tests.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use super::{Search, SearchStatus, SharedWork, TimeSlice};

/// Runs a search to its end, in slices of this length, while other threads join and leave it.
pub fn finish(search: &mut dyn Search, helpers: usize, slice: Duration) -> SearchStatus {
    let (offer, is_done) = (Mutex::new(None::<Arc<dyn SharedWork>>), AtomicBool::new(false));
    let help = || {
        while !is_done.load(Relaxed) {
            let work = offer.lock().clone();
            if !work.is_some_and(|work| work.work(TimeSlice::of(slice))) {
                thread::yield_now();
            }
        }
    };
    thread::scope(|scope| {
        (0..helpers).for_each(|_| drop(scope.spawn(help)));
        let mut status = Ok(SearchStatus::Paused);
        while status == Ok(SearchStatus::Paused) {
            *offer.lock() = search.shared_work();
            status = search.run(TimeSlice::of(slice));
        }
        is_done.store(true, Relaxed);
        status.unwrap()
    })
}
