//! One depth-first iteration, which threads share by claiming its subtrees in order.
//!
//! The solution in the earliest subtree counts, so the result does not depend on the threads.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    thread,
};

use parking_lot::Mutex;

use crate::search::{SharedWork, TimeSlice};

/// Numbered subtrees, and how to search them.
pub trait Subtrees: Send + Sync + 'static {
    /// The state of one thread's search, which another thread may take over at a pause.
    type Walk: Send;
    type Solution: Send;

    fn start(&self) -> Self::Walk;

    /// The memory that a walk holds.
    fn bytes(walk: &Self::Walk) -> usize;

    /// Searches the subtrees that it claims, until the slice is over or none is left. Returns the
    /// nodes generated, and whether the walk has more to do.
    fn walk(
        &self,
        walk: &mut Self::Walk,
        claims: &Claims<Self::Solution>,
        slice: TimeSlice,
    ) -> (u64, bool);
}

/// Which subtrees have been handed out, and the earliest solution.
pub struct Claims<S> {
    next: AtomicUsize,
    end: AtomicUsize,
    solution: Mutex<Option<S>>,
}

impl<S> Claims<S> {
    /// Claims the next `count` subtrees, or as many as are left.
    #[inline]
    pub fn take(&self, count: usize) -> Range<usize> {
        let (first, end) = (self.next.fetch_add(count, Relaxed), self.end());
        first.min(end)..(first + count).min(end)
    }

    /// The subtrees from this one on need no more search.
    #[inline]
    pub fn end(&self) -> usize {
        self.end.load(Relaxed)
    }

    /// Records a solution in a subtree.
    pub fn solve(&self, subtree: usize, solution: S) {
        let mut earliest = self.solution.lock();
        if subtree < self.end.fetch_min(subtree, Relaxed) {
            *earliest = Some(solution);
        }
    }
}

struct Walks<W> {
    paused: VecDeque<W>,
    /// The walks that have started and not ended, and how many there may be.
    unfinished: usize,
    most: usize,
    /// Whether any walk has ended, so that a new one would find nothing to claim.
    is_drained: bool,
    nodes: u64,
    largest_bytes: usize,
}

/// The search of all of some subtrees.
pub struct Sweep<S: Subtrees> {
    subtrees: S,
    claims: Claims<S::Solution>,
    walks: Mutex<Walks<S::Walk>>,
    /// Whether a walk has panicked, and so left its subtrees unsearched.
    is_poisoned: AtomicBool,
}

impl<S: Subtrees> Sweep<S> {
    /// A sweep of up to `count` subtrees.
    pub fn new(subtrees: S, count: usize) -> Sweep<S> {
        let claims = Claims { next: 0.into(), end: count.into(), solution: None.into() };
        let paused = VecDeque::new();
        let walks = Walks {
            paused,
            unfinished: 0,
            most: usize::MAX,
            is_drained: false,
            nodes: 0,
            largest_bytes: 0,
        };
        Sweep { subtrees, claims, walks: walks.into(), is_poisoned: false.into() }
    }

    pub fn subtrees(&self) -> &S {
        &self.subtrees
    }

    /// Lets no more than so many threads work at once. Walks that have started go on.
    pub fn limit_walks(&self, most: usize) {
        self.walks.lock().most = most;
    }

    /// Works until the slice is over or every thread is done. Returns whether they are.
    pub fn run(&self, slice: TimeSlice) -> bool {
        loop {
            assert!(!self.is_poisoned.load(Relaxed), "another thread has panicked in this search");
            let has_worked = self.work(slice);
            if self.walks.lock().unfinished == 0 {
                return true;
            } else if slice.is_over() {
                return false;
            } else if !has_worked {
                // The thread that it waits for may need this CPU.
                thread::yield_now();
            }
        }
    }

    /// Takes the earliest solution, once [`Sweep::run`] has returned true.
    pub fn solution(&self) -> Option<S::Solution> {
        self.claims.solution.lock().take()
    }

    /// The nodes that all threads have generated.
    pub fn nodes(&self) -> u64 {
        self.walks.lock().nodes
    }

    /// How many walks there are, and the most memory that one has held.
    pub fn walks(&self) -> (usize, usize) {
        let walks = self.walks.lock();
        (walks.unfinished, walks.largest_bytes)
    }
}

/// Sets a flag if it is dropped by a panic.
struct Poison<'a>(&'a AtomicBool);

impl Drop for Poison<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.store(true, Relaxed);
        }
    }
}

impl<S: Subtrees> SharedWork for Sweep<S> {
    fn work(&self, slice: TimeSlice) -> bool {
        let mut walks = self.walks.lock();
        let paused = walks.paused.pop_front();
        if paused.is_none() && (walks.is_drained || walks.unfinished >= walks.most) {
            return false;
        }
        walks.unfinished += usize::from(paused.is_none());
        drop(walks);

        let _poison = Poison(&self.is_poisoned);
        let mut walk = paused.unwrap_or_else(|| self.subtrees.start());
        let (nodes, has_more) = self.subtrees.walk(&mut walk, &self.claims, slice);
        let mut walks = self.walks.lock();
        walks.nodes += nodes;
        walks.largest_bytes = walks.largest_bytes.max(S::bytes(&walk));
        if has_more {
            walks.paused.push_back(walk);
        } else {
            walks.unfinished -= 1;
            walks.is_drained = true;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::{panic, time::Duration};

    use super::*;

    /// Its first walk panics.
    struct Faulty(AtomicBool);

    impl Subtrees for Faulty {
        type Walk = ();
        type Solution = ();

        fn start(&self) {}

        fn bytes((): &()) -> usize {
            0
        }

        fn walk(&self, (): &mut (), _: &Claims<()>, _: TimeSlice) -> (u64, bool) {
            assert!(self.0.swap(true, Relaxed), "on purpose");
            (0, false)
        }
    }

    #[test]
    fn a_helper_that_panics_fails_the_whole_sweep() {
        let (sweep, slice) = (Sweep::new(Faulty(false.into()), 1), TimeSlice::of(Duration::ZERO));
        assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| sweep.work(slice))).is_err());
        assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| sweep.run(slice))).is_err());
    }
}
