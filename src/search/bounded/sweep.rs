//! One depth-first iteration, which threads share by claiming its subtrees in order.
//!
//! The solution in the earliest subtree counts, so the result does not depend on the threads.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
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
    /// The walks that have started and not ended. One that panics never ends, and so proves nothing.
    unfinished: usize,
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
}

impl<S: Subtrees> Sweep<S> {
    /// A sweep of up to `count` subtrees.
    pub fn new(subtrees: S, count: usize) -> Sweep<S> {
        let claims = Claims { next: 0.into(), end: count.into(), solution: None.into() };
        let paused = VecDeque::new();
        let walks = Walks { paused, unfinished: 0, is_drained: false, nodes: 0, largest_bytes: 0 };
        Sweep { subtrees, claims, walks: walks.into() }
    }

    pub fn subtrees(&self) -> &S {
        &self.subtrees
    }

    /// Works until the slice is over or every thread is done. Returns whether they are.
    pub fn run(&self, slice: TimeSlice) -> bool {
        loop {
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

    /// About the memory that the walks hold.
    pub fn bytes(&self) -> usize {
        let walks = self.walks.lock();
        walks.unfinished * walks.largest_bytes
    }
}

impl<S: Subtrees> SharedWork for Sweep<S> {
    fn work(&self, slice: TimeSlice) -> bool {
        let mut walks = self.walks.lock();
        let paused = walks.paused.pop_front();
        if paused.is_none() && walks.is_drained {
            return false;
        }
        walks.unfinished += usize::from(paused.is_none());
        drop(walks);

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
