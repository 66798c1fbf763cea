//! Every shortest solution at once, by breadth-first heuristic search (Zhou and Hansen, 2006).
//!
//! The solutions' length is known. Each layer keeps the positions whose pattern tables allow a
//! solution of that length, and records every move that reaches them. No sequence of moves is
//! refused: paths that meet are merged instead. The moves that lead to the goal are then picked out,
//! from the last layer to the first.

use std::{hash::Hasher, mem, sync::Arc};

use rustc_hash::FxHasher;

use super::{
    automaton::AutomatonState,
    depth_first::NODES_PER_CLOCK_CHECK,
    expand::{BATCH, Expander, Keep},
    node::Node,
};
use crate::{
    puzzle::{Metric, MoveSet, Neighbours, Position, Slide},
    search::{Lease, OutOfMemory, TimeSlice, breadth::Visited, spare},
    sys::bits::vectorized,
    tables::Partition,
};

/// The most memory that it takes. That is enough for nearly every random 4×4 board.
const MOST_BYTES: usize = 64 << 20;

/// Buffers up to this size are kept for the thread's next search.
const SPARE_BYTES: usize = 4 << 20;

/// A step between two positions, which are numbered layer by layer from 0.
#[derive(Clone, Copy)]
pub struct Link {
    pub parent: u32,
    pub slide: Slide,
    pub child: u32,
}

/// A search for the steps of all shortest solutions.
pub trait GraphSearch: Send {
    /// Searches until the slice is over or it has the steps, which come layer by layer. It runs out of
    /// memory on any board that is hard.
    fn run(&mut self, slice: TimeSlice) -> Result<Option<Vec<Link>>, OutOfMemory>;

    /// The boards generated so far.
    fn nodes(&self) -> u64;
}

#[derive(Default)]
struct Buffers<const G: usize> {
    /// The layer that is being expanded, and the next. A node's `ancestor` is its own number, and its
    /// automaton allows every move that does not lead back. A repeated node stays, and allows none.
    parents: Vec<Node<G, 2>>,
    children: Vec<Node<G, 2>>,
    visited: Visited,
    /// For each node after the root, the move that made it. That of a repeated node leads to the first.
    links: Vec<Link>,
}

pub struct Layers<const G: usize> {
    partitions: Arc<[Partition; 2]>,
    neighbours: &'static Neighbours,
    length: u16,
    buffers: Buffers<G>,
    /// How many of the parents have been expanded.
    expanded: usize,
    nodes: u64,
    lease: Lease,
}

impl<const G: usize> Layers<G> {
    /// The search of a position whose shortest solutions have `length` moves.
    pub fn new(
        partitions: Arc<[Partition; 2]>,
        position: &Position,
        length: u32,
        lease: Lease,
    ) -> Self {
        let root = vectorized(
            #[inline(always)]
            || Node::root(&partitions, position),
        );
        let mut buffers: Buffers<G> = spare::take().map_or_else(Buffers::default, |spare| *spare);
        buffers.parents.clear();
        buffers.links.clear();
        buffers.children.clear();
        buffers.children.push(root);
        let (neighbours, length) = (Neighbours::of(position.shape()), length as u16);
        Layers { partitions, neighbours, length, buffers, expanded: 0, nodes: 0, lease }
    }
}

impl<const G: usize> Buffers<G> {
    /// Makes the children the parents, with room for all of their own.
    fn begin_layer(&mut self, lease: &mut Lease) -> Result<(), OutOfMemory> {
        mem::swap(&mut self.parents, &mut self.children);
        self.children.clear();
        // Only the root has four.
        let most = 3 * self.parents.len() + 1;
        let nodes = self.parents.capacity() + self.children.capacity().max(most);
        let links = self.links.capacity().max((self.links.len() + most).next_power_of_two());
        let bytes =
            nodes * size_of::<Node<G, 2>>() + links * size_of::<Link>() + Visited::bytes_for(most);
        if bytes > MOST_BYTES {
            return Err(OutOfMemory);
        }
        lease.resize(lease.bytes().max(bytes))?;
        self.children.reserve_exact(most);
        self.links.reserve_exact(links - self.links.len());
        self.visited.reset(most);
        Ok(())
    }

    /// Numbers the children from `first` on, links them to their parents, and merges those that repeat.
    fn merge(&mut self, first: usize) {
        let (children, mut visited) = (&mut self.children[..], self.visited.slots());
        let numbers = self.links.len() as u32 + 1..;
        self.links.extend((first..children.len()).zip(numbers).map(|(at, number)| {
            let node = &mut children[at];
            let (parent, step) = (mem::replace(&mut node.ancestor, number), node.step);
            let onward = Metric::Single.onward(step);
            node.automaton = AutomatonState::starting_with(onward);
            let homes = children[at].homes();
            let child = match visited.find(hash(homes), |other| children[other].homes() == homes) {
                Ok(other) => {
                    let onward = children[other].automaton.allowed(onward);
                    children[other].automaton = AutomatonState::starting_with(onward);
                    children[at].automaton = AutomatonState::starting_with(MoveSet::default());
                    children[other].ancestor
                }
                Err(slot) => {
                    visited.insert(slot, at);
                    number
                }
            };
            Link { parent, slide: Slide::new(step, 1), child }
        }));
    }

    /// The links that lead to the last node, with only their own nodes numbered.
    fn solutions(&self) -> Vec<Link> {
        let mut is_on_solution = vec![false; self.links.len() + 1];
        self.links.last().inspect(|last| is_on_solution[last.child as usize] = true);
        let mut links = Vec::new();
        for link in self.links.iter().rev() {
            if is_on_solution[link.child as usize] {
                is_on_solution[link.parent as usize] = true;
                links.push(*link);
            }
        }
        let mut children: Vec<_> = links.iter().map(|link| link.child).collect();
        children.sort_unstable();
        children.dedup();
        let number = |node| children.partition_point(|&child| child <= node) as u32;
        let renumbered =
            |link: Link| Link { parent: number(link.parent), child: number(link.child), ..link };
        links.into_iter().rev().map(renumbered).collect()
    }
}

/// A hash whose high bits are well mixed.
#[inline(always)]
fn hash(homes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    homes.as_chunks().0.iter().for_each(|&word| hasher.write_u64(u64::from_le_bytes(word)));
    // FxHash ends by rotating its best bits to the low end. This puts them back.
    hasher.finish().rotate_right(26)
}

impl<const G: usize> GraphSearch for Layers<G> {
    fn run(&mut self, slice: TimeSlice) -> Result<Option<Vec<Link>>, OutOfMemory> {
        let (mut expander, buffers) =
            (Expander::new(&self.partitions, self.neighbours), &mut self.buffers);
        let mut next_check = self.nodes + NODES_PER_CLOCK_CHECK;
        loop {
            if self.expanded == buffers.parents.len() {
                if buffers.children[0].depth == self.length {
                    return Ok(Some(buffers.solutions()));
                }
                buffers.begin_layer(&mut self.lease)?;
                self.expanded = 0;
            }
            let (parents, first) = (&buffers.parents[self.expanded..], buffers.children.len());
            let batch = &parents[..parents.len().min(BATCH)];
            self.expanded += batch.len();
            expander.expand(batch, Keep::Within(self.length), &mut buffers.children);
            buffers.merge(first);
            self.nodes += mem::take(&mut expander.generated);
            if self.nodes >= next_check {
                next_check = self.nodes + NODES_PER_CLOCK_CHECK;
                if slice.is_over() {
                    return Ok(None);
                }
            }
        }
    }

    fn nodes(&self) -> u64 {
        self.nodes
    }
}

impl<const G: usize> Drop for Layers<G> {
    fn drop(&mut self) {
        if self.lease.bytes() <= SPARE_BYTES {
            spare::keep(Box::new(mem::take(&mut self.buffers)));
        }
    }
}
