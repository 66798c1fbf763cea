//! Shortening one solution on several threads. Each has a shortener of its own, which tries other
//! passes than the rest, and they all go on from the shortest solution that any has found.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::Shortener;
use crate::{
    puzzle::{Move, Position},
    search::{MemoryBudget, SharedWork, TimeSlice},
};

/// Up to this many cells, a beam from each end beats one that is twice as wide. So even one thread
/// runs two shorteners, in turn.
const BOTH_WAYS_CELLS: usize = 25;

/// The shorteners of one position.
pub struct Team {
    position: Position,
    memory: Arc<MemoryBudget>,
    state: Mutex<State>,
}

struct State {
    best: Vec<Move>,
    /// The shorteners that no thread is running, and how many there are in all.
    paused: Vec<Member>,
    count: u64,
    time_left: Duration,
    nodes: u64,
    /// How often the memory has been released, so that a shortener that was running then can do so too.
    releases: u64,
}

struct Member {
    number: u64,
    slices: u64,
    shortener: Box<Shortener>,
}

impl Team {
    /// Constructs a first solution: see [`Shortener::new`].
    pub fn new(position: &Position, memory: &Arc<MemoryBudget>) -> Team {
        let first = Box::new(Shortener::new(position, memory.lease()));
        let best = first.best().to_vec();
        let paused = vec![Member { number: 0, slices: 0, shortener: first }];
        let state =
            State { best, paused, count: 1, time_left: Duration::ZERO, nodes: 0, releases: 0 };
        Team { position: position.clone(), memory: Arc::clone(memory), state: state.into() }
    }

    /// The shorteners that run however few threads there are.
    fn core(&self) -> u64 {
        if self.position.shape().cells() <= BOTH_WAYS_CELLS { 2 } else { 1 }
    }

    /// Says how many threads there are, and how much longer they will run.
    pub fn expect(&self, time_left: Duration, threads: usize) {
        self.state.lock().time_left =
            time_left.mul_f64((threads as f64 / self.core() as f64).min(1.0));
    }

    /// The shortest solution so far.
    pub fn best(&self) -> Vec<Move> {
        self.state.lock().best.clone()
    }

    /// Keeps a solution that was found in another way, if it is shorter.
    pub fn offer(&self, solution: &[Move]) {
        let best = &mut self.state.lock().best;
        if self.position.metric().steps(solution) < self.position.metric().steps(best) {
            *best = solution.to_vec();
        }
    }

    /// Abandons the passes under way, and frees their memory.
    pub fn release_memory(&self) {
        let mut state = self.state.lock();
        state.releases += 1;
        state.paused.iter_mut().for_each(|member| member.shortener.release_memory());
    }

    /// Takes the count of the boards generated since it was last taken.
    pub fn take_nodes(&self) -> u64 {
        std::mem::take(&mut self.state.lock().nodes)
    }
}

impl SharedWork for Team {
    fn work(&self, slice: TimeSlice) -> bool {
        let mut state = self.state.lock();
        if state.paused.is_empty() || state.count < self.core() {
            let (number, best) = (state.count, state.best.clone());
            let shortener = Shortener::of(&self.position, best, number, self.memory.lease()).into();
            state.paused.push(Member { number, slices: 0, shortener });
            state.count += 1;
        }
        state.paused.sort_by_key(|member| Reverse((member.number >= self.core(), member.slices)));
        let mut member = state.paused.pop().expect("a shortener is paused");
        member.shortener.adopt(&state.best);
        let (time_left, releases, before) =
            (state.time_left, state.releases, member.shortener.nodes());
        drop(state);

        member.shortener.run(slice, time_left);
        member.slices += 1;
        self.offer(member.shortener.best());
        let mut state = self.state.lock();
        state.nodes += member.shortener.nodes() - before;
        if state.releases != releases {
            member.shortener.release_memory();
        }
        state.paused.push(member);
        true
    }
}
