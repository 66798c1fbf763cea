//! Breadth-first layers around one position, grown a block at a time.
//!
//! Every move changes the colour of the blank's cell on a chessboard, so a position's neighbours
//! lie in the layer before it or the layer after. Each node records which moves lead back to the
//! layer before, and never makes them. So only the newest layer can repeat a position, and only it
//! needs to be in the visited set (Korf, Zhang, Thayer and Hohwald, "Frontier search", 2005).
//!
//! Where solutions have no one parity, a few neighbours share a layer, and those come again in the
//! next. That wastes a little work and does no harm: every position is still in the layer of its
//! distance, and every node has a path as long as its depth.
//!
//! A layer is sorted by the blank's cell. The inner loop therefore makes the same move on many
//! consecutive nodes, with nothing to look up and few branches that it cannot predict.

use std::{borrow::Borrow, ops::Range};

use super::{
    State,
    edges::{self, Edge},
    visited::Visited,
};
use crate::{
    puzzle::{Cell, Move, MoveSet, Position, Shape, Slide},
    search::{Lease, OutOfMemory, spare},
};

/// The most parents that one call of [`Frontier::grow`] reads. A bidirectional search looks for a
/// meeting after each call, so a small block wastes little work past the solution.
const BLOCK: usize = 256;

/// Nodes between checks of the clock: some tens of microseconds.
pub(super) const NODES_PER_CLOCK_CHECK: u64 = 4096;

/// Buffers up to this size are kept for the thread's next search. A search that needs more runs
/// long enough not to notice allocating them.
const SPARE_BYTES: usize = 4 << 20;

/// A lease grows in multiples of this. Growing it writes to a counter that all threads share, so a
/// small search should do that only once.
const LEASE_STEP: usize = 128 << 10;

#[derive(Clone, Copy)]
struct Node<S> {
    state: S,
    parent: u32,
    /// For the [`Pruning`] to use.
    estimate: u16,
    /// The step that made it.
    slide: Slide,
    /// The moves that do not lead back.
    forward_moves: MoveSet,
}

/// Decides which children are worth keeping.
pub(super) trait Pruning<S> {
    /// The estimate after the tile on `from` slides to `to`, or `None` to drop that child.
    fn child_estimate(&self, parent: &S, estimate: u16, from: Cell, to: Cell) -> Option<u16>;
}

/// Keeps every child.
pub(super) struct KeepAll;

impl<S> Pruning<S> for KeepAll {
    #[inline]
    fn child_estimate(&self, _: &S, _: u16, _: Cell, _: Cell) -> Option<u16> {
        Some(0)
    }
}

struct Buffers<S> {
    /// Every layer in order, followed by unused nodes that the next ones overwrite.
    nodes: Vec<Node<S>>,
    visited: Visited,
    /// For each cell, the nodes with the blank there: in the latest even layer, and the latest odd one.
    nodes_by_blank: Vec<[Range<usize>; 2]>,
}

/// A breadth-first search from one root or a few, which its caller advances a block at a time.
pub(super) struct Frontier<S: State> {
    shape: Shape,
    /// The steps that make an even layer, and an odd one.
    all_edges: [&'static [Edge]; 2],
    /// The most children of a node that is not the root.
    branching: usize,
    buffers: Buffers<S>,
    /// The newest layer's nodes, and its distance from the root.
    layer: Range<usize>,
    depth: u32,
    /// The moves that have yet to be made for the newest layer.
    edges: &'static [Edge],
    /// How many parents the first of those moves has been made on.
    parents_done: usize,
    /// The bytes of the search's lease that pay for this frontier.
    leased: usize,
}

impl<S: State> Frontier<S> {
    /// The first layer around some roots of one goal, whose blanks are on different cells.
    pub fn new(roots: impl IntoIterator<Item: Borrow<Position>>, estimate: u16) -> Frontier<S> {
        let mut roots = roots.into_iter().peekable();
        let first: &Position = roots.peek().expect("there is a root").borrow();
        let mut frontier = Frontier {
            shape: first.shape(),
            all_edges: edges::around(first),
            branching: first.metric().most_tiles(first.shape()).max(3),
            buffers: spare::take().map_or_else(Buffers::empty, |spare| *spare),
            layer: 0..0,
            depth: 0,
            edges: &[],
            parents_done: 0,
            leased: 0,
        };
        frontier.restart(roots, estimate);
        frontier
    }

    /// Goes back to the first layer of the same roots, and keeps its memory.
    pub fn restart(&mut self, roots: impl IntoIterator<Item: Borrow<Position>>, estimate: u16) {
        let Buffers { nodes, visited, nodes_by_blank } = &mut self.buffers;
        nodes_by_blank.clear();
        nodes_by_blank.resize(self.shape.cells(), [0..0, 0..0]);
        visited.reset(self.shape.cells());
        let (mut visited, mut count) = (visited.slots(), 0);
        for root in roots {
            let (state, slide) = (S::pack(root.borrow()), Slide::new(Move::Up, 1));
            let node = Node { state, parent: 0, estimate, slide, forward_moves: MoveSet::ALL };
            nodes.resize(nodes.len().max(count + 1), node);
            nodes[count] = node;
            nodes_by_blank[root.borrow().blank() as usize][0] = count..count + 1;
            visited.insert(visited.find(state.hash(), |_| false).expect_err("it is new"), count);
            count += 1;
        }
        (self.layer, self.depth, self.edges, self.parents_done) = (0..count, 0, &[], 0);
    }

    /// The newest layer's distance from the root.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The greatest distance whose layer is complete.
    pub fn complete_depth(&self) -> u32 {
        self.depth - u32::from(!self.is_layer_complete())
    }

    /// Whether the newest layer has all its nodes.
    pub fn is_layer_complete(&self) -> bool {
        self.edges.is_empty()
    }

    /// The number of nodes in the newest layer.
    pub fn width(&self) -> usize {
        self.layer.len()
    }

    /// The nodes kept, not counting the first root.
    pub fn generated(&self) -> u64 {
        self.layer.end as u64 - 1
    }

    pub fn states(&self, nodes: Range<usize>) -> impl Iterator<Item = &S> + Clone {
        self.buffers.nodes[nodes].iter().map(|node| &node.state)
    }

    /// The first of `states` that is in the newest layer: its index among them, and its node's
    /// index.
    #[inline]
    pub fn find_any<'a>(
        &mut self,
        states: impl Iterator<Item = &'a S> + Clone,
    ) -> Option<(usize, usize)> {
        let (layer, visited) =
            (&self.buffers.nodes[self.layer.clone()], self.buffers.visited.slots());
        visited.prefetch(states.clone().map(State::hash));
        states.enumerate().find_map(|(offset, state)| {
            let found = visited.find(state.hash(), |at| layer[at].state == *state).ok()?;
            Some((offset, self.layer.start + found))
        })
    }

    /// Starts a layer, once the one before it is complete and not empty.
    pub fn begin_layer(&mut self, lease: &mut Lease) -> Result<(), OutOfMemory> {
        // The root may go along both axes.
        let most = self.branching * self.layer.len() * if self.depth == 0 { 2 } else { 1 };
        let room = u32::try_from(self.layer.end + most + BLOCK).map_err(|_| OutOfMemory)? as usize;
        let bytes = room * size_of::<Node<S>>() + Visited::bytes_for(most);
        if bytes > self.leased {
            let bytes = bytes.next_multiple_of(LEASE_STEP);
            lease.resize(lease.bytes() - self.leased + bytes)?;
            self.leased = bytes;
        }
        let Buffers { nodes, visited, .. } = &mut self.buffers;
        nodes.reserve_exact(room.saturating_sub(nodes.len()));
        visited.reset(most);
        self.layer.start = self.layer.end;
        self.depth += 1;
        self.edges = self.all_edges[self.depth as usize % 2];
        self.begin_cell();
        Ok(())
    }

    /// Starts the nodes whose blank is where the next edge leads.
    fn begin_cell(&mut self) {
        if let Some(edge) = self.edges.first() {
            self.buffers.nodes_by_blank[edge.to as usize][self.depth as usize % 2] =
                self.layer.end..self.layer.end;
        }
    }

    /// Adds some more of the newest layer, and returns the new nodes.
    pub fn grow(&mut self, pruning: &impl Pruning<S>) -> Range<usize> {
        let (before, mut left, parity) = (self.layer.end, BLOCK, self.depth as usize % 2);
        let nodes = &mut self.buffers.nodes;
        nodes.resize(nodes.len().max(before + BLOCK), nodes[0]);
        while let [edge, later @ ..] = self.edges {
            let parents = &self.buffers.nodes_by_blank[edge.from as usize][1 - parity];
            let first = parents.start + self.parents_done;
            let (count, is_last) = ((parents.end - first).min(left), parents.end - first <= left);
            let (shape, parents) = (self.shape, first..first + count);
            match edge.slide.tiles() {
                1 => self.expand(parents, *edge, pruning, |state| state.slide(edge.to, edge.from)),
                _ => self.expand(parents, *edge, pruning, |state| {
                    let slide = |(state, blank): (S, Cell), step| {
                        (state.slide(shape.after(blank, step), blank), shape.after(blank, step))
                    };
                    edge.slide.moves().fold((state, edge.from), slide).0
                }),
            }
            self.buffers.nodes_by_blank[edge.to as usize][parity].end = self.layer.end;
            if !is_last {
                self.parents_done += count;
                break;
            }
            (self.edges, self.parents_done, left) = (later, 0, left - count);
            if later.first().is_some_and(|next| next.to != edge.to) {
                self.begin_cell();
            }
        }
        before..self.layer.end
    }

    /// Makes one step on each of `parents`, unless it leads back to an earlier layer.
    #[inline(always)]
    fn expand(
        &mut self,
        parents: Range<usize>,
        edge: Edge,
        pruning: &impl Pruning<S>,
        child: impl Fn(S) -> S,
    ) {
        let (older, layer) = self.buffers.nodes.split_at_mut(self.layer.start);
        let mut visited = self.buffers.visited.slots();
        let mut count = self.layer.len();
        let Edge { from, to, slide, forward_moves } = edge;
        visited.prefetch(older[parents.clone()].iter().map(|node| child(node.state).hash()));
        for (node, parent) in older[parents.clone()].iter().zip(parents.start as u32..) {
            if !node.forward_moves.contains(slide.step()) {
                continue;
            }
            let Some(estimate) = pruning.child_estimate(&node.state, node.estimate, to, from)
            else {
                continue;
            };
            let state = child(node.state);
            match visited.find(state.hash(), |at| layer[at].state == state) {
                Ok(duplicate) => layer[duplicate].forward_moves &= forward_moves,
                Err(slot) => {
                    visited.insert(slot, count);
                    layer[count] = Node { state, parent, estimate, slide, forward_moves };
                    count += 1;
                }
            }
        }
        self.layer.end = self.layer.start + count;
    }

    /// The moves that made a node of the newest layer, the last first.
    pub fn steps_back(&self, mut index: usize) -> impl Iterator<Item = Move> {
        (0..self.depth).flat_map(move |_| {
            let node = &self.buffers.nodes[index];
            index = node.parent as usize;
            node.slide.moves()
        })
    }

    /// The moves that lead from the root to a node of the newest layer.
    pub fn path_to(&self, index: usize) -> Vec<Move> {
        let mut moves = Vec::with_capacity(2 * self.depth as usize + 2);
        moves.extend(self.steps_back(index));
        moves.reverse();
        moves
    }
}

impl<S> Buffers<S> {
    fn empty() -> Buffers<S> {
        Buffers { nodes: Vec::new(), visited: Visited::default(), nodes_by_blank: Vec::new() }
    }
}

impl<S: State> Drop for Frontier<S> {
    fn drop(&mut self) {
        if self.leased <= SPARE_BYTES {
            spare::keep(Box::new(std::mem::replace(&mut self.buffers, Buffers::empty())));
        }
    }
}
