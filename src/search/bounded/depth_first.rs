//! Depth-first search below the leaves of A*'s tree, a batch of nodes at a time.
//!
//! It stores no paths. When it finds the goal, it knows only which leaf it came from.

use std::sync::Arc;

use super::{
    expand::{BATCH, Expander, Pruning},
    node::Node,
    sweep::{Claims, Subtrees},
    tree::Tree,
};
use crate::{puzzle::Neighbours, search::TimeSlice, sys::bits::vectorized, tables::Partition};

/// Nodes between checks of the clock: 10 to 50 µs.
pub const NODES_PER_CLOCK_CHECK: u64 = 1024;

/// A stack holds about a batch for each move of the path. So if memory has kept the tree small, the
/// batches are small too, and a stack takes no more than the tree.
const TREE_NODES_PER_BATCH_NODE: usize = 120;
const LEAST_BATCH: usize = 4;

/// What a search with pattern tables expands, and which nodes it keeps.
pub struct Space<const P: usize, R> {
    pub partitions: Arc<[Partition; P]>,
    pub neighbours: &'static Neighbours,
    pub pruning: R,
}

/// One iteration's leaves. A solution is the index in the tree of a leaf that has the goal below it.
pub struct Leaves<const G: usize, const P: usize, R> {
    pub space: Arc<Space<P, R>>,
    pub tree: Arc<Tree<G, P>>,
    /// The leaves' indices, best first.
    pub order: Vec<u32>,
    pub bound: u16,
}

impl<const G: usize, const P: usize, R: Pruning<G, P>> Subtrees for Leaves<G, P, R> {
    /// The nodes that are still to be expanded. Their `ancestor` is a leaf's place in the order.
    type Walk = Vec<Node<G, P>>;
    type Solution = u32;

    fn start(&self) -> Self::Walk {
        Vec::new()
    }

    fn bytes(stack: &Self::Walk) -> usize {
        stack.capacity() * size_of::<Node<G, P>>()
    }

    fn walk(&self, stack: &mut Self::Walk, claims: &Claims<u32>, slice: TimeSlice) -> (u64, bool) {
        let mut expander = Expander::new(&self.space.partitions, self.space.neighbours);
        let has_more = vectorized(
            #[inline(always)]
            || {
                let (mut batch, mut end) = (Vec::with_capacity(BATCH), self.order.len());
                loop {
                    let next_check = expander.generated + NODES_PER_CLOCK_CHECK;
                    while expander.generated < next_check {
                        if claims.end() < end {
                            end = claims.end();
                            stack.retain(|node| (node.ancestor as usize) < end);
                        }
                        if !self.step(&mut expander, stack, &mut batch, claims) {
                            return false;
                        }
                    }
                    if slice.is_over() {
                        return true;
                    }
                }
            },
        );
        (expander.generated, has_more)
    }
}

impl<const G: usize, const P: usize, R: Pruning<G, P>> Leaves<G, P, R> {
    /// Expands the nodes on top of the stack. If they do not fill a batch, the next leaves do.
    /// Returns whether there were any.
    #[inline(always)]
    fn step(
        &self,
        expander: &mut Expander<'_, G, P>,
        stack: &mut Vec<Node<G, P>>,
        batch: &mut Vec<Node<G, P>>,
        claims: &Claims<u32>,
    ) -> bool {
        let size = (self.tree.nodes.len() / TREE_NODES_PER_BATCH_NODE).clamp(LEAST_BATCH, BATCH);
        let first = stack.len().saturating_sub(size);
        batch.clear();
        batch.extend_from_slice(&stack[first..]);
        stack.truncate(first);
        if batch.len() < size {
            for place in claims.take(size - batch.len()) {
                self.tree.copy_as_parent(self.order[place], place as u32, batch);
            }
        }
        self.space.pruning.expand(expander, batch, self.bound, stack);
        for node in &stack[first..] {
            if node.is_goal() {
                claims.solve(node.ancestor as usize, self.order[node.ancestor as usize]);
            }
        }
        !batch.is_empty()
    }
}
