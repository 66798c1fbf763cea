//! Beam search: breadth first, but each layer keeps only the boards with the best scores.
//!
//! Every move of a layer is scored before any child is made. A histogram of the scores then gives
//! the cutoff that leaves the wanted width, so nothing is sorted and no rejected board is ever
//! copied. All the work comes in short steps, between which the search can pause.

use std::{collections::VecDeque, mem};

use super::{
    heuristic::Heuristic,
    layer::{BLOCK, Block, ILLEGAL, LayerBuilder},
    parent_links::ParentLinks,
};
use crate::{
    puzzle::{Move, Neighbours, Position},
    search::{Lease, OutOfMemory},
    sys::bits::vectorized,
};

/// The bins of the histogram, one for each score. A move that scores this far above the best of its
/// layer, which is 32 moves worse, is never taken.
const BINS: usize = 1024;

/// The blocks that one step expands: about a thousand nodes between checks of the clock.
const BLOCKS_PER_STEP: usize = 16;

/// The blocks that one step adds to the histogram, which is much less work a block.
const BLOCKS_COUNTED_PER_STEP: usize = 4 * BLOCKS_PER_STEP;

/// A search gives up after this many layers in a row that come no nearer to the subgoal.
const MAX_STALLED_LAYERS: usize = 80;

/// The most that a search may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Nodes in a layer.
    pub width: usize,
    /// Layers.
    pub depth: usize,
    /// The search ends when no node can reach the subgoal in this many moves.
    pub max_length: usize,
}

/// The memory of beam searches, kept from one to the next.
pub struct Arena<H: Heuristic> {
    parents: VecDeque<Box<Block<H>>>,
    builder: LayerBuilder<H>,
    parent_links: ParentLinks,
    /// The bytes leased for the nodes and for the parent links.
    leased: [usize; 2],
}

impl<H: Heuristic> Arena<H> {
    /// An arena that holds no memory yet.
    pub fn new() -> Arena<H> {
        Arena {
            parents: VecDeque::new(),
            builder: LayerBuilder::new(),
            parent_links: ParentLinks::default(),
            leased: [0; 2],
        }
    }

    /// Leases the memory for a search. While that is refused, it takes a quarter off the width in
    /// `limits`.
    pub fn reserve(&mut self, limits: &mut Limits, lease: &mut Lease) -> Result<(), OutOfMemory> {
        let others = lease.bytes() - self.leased.iter().sum::<usize>();
        loop {
            let nodes = self.leased[0].max(LayerBuilder::<H>::bytes(limits.width));
            let parent_links = self.leased[1].max(ParentLinks::bytes(limits.width, limits.depth));
            if lease.resize(others + nodes + parent_links).is_ok() {
                self.leased = [nodes, parent_links];
                return Ok(());
            }
            if limits.width <= ParentLinks::NODES_PER_WORD {
                return Err(OutOfMemory);
            }
            limits.width = limits.width * 3 / 4;
        }
    }
}

/// A node, by its layer and its index there.
#[derive(Clone, Copy, Debug)]
struct NodeId {
    depth: usize,
    index: usize,
}

enum Phase {
    /// Adding the scores of the parents' moves to the histogram, from this block on.
    Histogram(usize),
    /// Making the children that score below this cutoff.
    Expand(i32),
    /// Walking back from this node to the root.
    Trace(NodeId),
}

/// One beam search. It ends when the heuristic's distance is 0, or when it gives up.
pub struct Beam<H: Heuristic> {
    heuristic: H,
    neighbours: &'static Neighbours,
    limits: Limits,
    phase: Phase,
    /// The depth of the parents.
    depth: usize,
    /// The lowest score in the newest layer, and the block that has it.
    best: (i32, usize),
    /// The least distance in the newest layer.
    distance: u32,
    /// The first node to come as near as any has, and its distance.
    nearest: (NodeId, u32),
    /// The blocks of the newest layer that have been scored.
    scored: usize,
    histogram: [u32; BINS],
    /// How many moves below the latest cutoff gave no child, mostly because it was a duplicate.
    duplicates: usize,
    /// The moves traced so far, the last first.
    path: Vec<Move>,
    expanded: u64,
}

impl<H: Heuristic> Beam<H> {
    /// Starts a search in an arena, which forgets any earlier one.
    pub fn new(heuristic: H, position: &Position, limits: Limits, arena: &mut Arena<H>) -> Beam<H> {
        let Arena { parents, builder, parent_links, .. } = arena;
        builder.free_blocks.extend(parents.drain(..));
        builder.free_blocks.append(&mut builder.blocks);
        parent_links.reset(limits.width, limits.depth);

        let neighbours = Neighbours::on_grid(position.shape(), H::STRIDE);
        let (root, blank) =
            (heuristic.node(position), H::grid_cell(position.shape(), position.blank()));
        builder.start(&heuristic, neighbours, (root, blank), position.metric(), limits.width);
        let lowest = lowest(builder.blocks[0].scores());
        let mut beam = Beam {
            heuristic,
            neighbours,
            limits,
            phase: Phase::Histogram(0),
            depth: 0,
            best: (lowest, 0),
            distance: H::distance(&root),
            nearest: (NodeId { depth: 0, index: 0 }, H::distance(&root)),
            scored: 0,
            histogram: [0; BINS],
            duplicates: 0,
            path: Vec::new(),
            expanded: 0,
        };
        beam.finish_layer(arena);
        beam
    }

    /// The depth of the last layer that is complete.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The nodes whose moves have been scored.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// Does a little work, with layers of about `width` nodes. At the end, returns the moves to the
    /// node that came nearest to the subgoal.
    pub fn step(&mut self, width: usize, arena: &mut Arena<H>) -> Option<Vec<Move>> {
        vectorized(
            #[inline(always)]
            || {
                match self.phase {
                    Phase::Histogram(first) => self.count(first, width, arena),
                    Phase::Expand(cutoff) => self.expand(cutoff, arena),
                    Phase::Trace(NodeId { depth: 0, .. }) => {
                        self.path.reverse();
                        return Some(mem::take(&mut self.path));
                    }
                    Phase::Trace(NodeId { depth, index }) => {
                        let (index, step) = arena.parent_links.parent(depth - 1, index);
                        self.path.push(step);
                        self.phase = Phase::Trace(NodeId { depth: depth - 1, index });
                    }
                }
                None
            },
        )
    }

    /// Gives up, and settles for the nearest node so far.
    pub fn stop(&mut self) {
        if !matches!(self.phase, Phase::Trace(_)) {
            self.phase = Phase::Trace(self.nearest.0);
        }
    }

    /// If the layer at `depth` has just been completed and the search goes on: the lowest score of
    /// its moves, and the way to one of its nodes, chosen at random.
    pub fn sample(
        &self,
        depth: usize,
        arena: &Arena<H>,
        rng: &mut fastrand::Rng,
    ) -> Option<(i32, Vec<Move>)> {
        if self.depth != depth || !matches!(self.phase, Phase::Histogram(_)) {
            return None;
        }
        let nodes: usize = arena.parents.iter().map(|block| block.nodes().len()).sum();
        let mut index = rng.u32(..nodes as u32) as usize;
        let mut path = vec![Move::Up; self.depth];
        for (layer, step) in path.iter_mut().enumerate().rev() {
            (index, *step) = arena.parent_links.parent(layer, index);
        }
        Some((self.best.0, path))
    }

    #[inline(always)]
    fn count(&mut self, first: usize, width: usize, arena: &mut Arena<H>) {
        let end = arena.parents.len().min(first + BLOCKS_COUNTED_PER_STEP);
        let lowest = self.best.0;
        for block in arena.parents.range(first..end) {
            for &score in block.scores() {
                // The last bin is never read.
                self.histogram[((score - lowest) as usize).min(BINS - 1)] += 1;
            }
        }
        if end < arena.parents.len() {
            self.phase = Phase::Histogram(end);
            return;
        }
        let (mut bins, mut taken) = (0, 0);
        // Some moves will lead to boards seen before: about as many as last time.
        let wanted = width.min(self.limits.width) + self.duplicates;
        while bins < BINS - 1 && taken < wanted {
            taken += self.histogram[bins] as usize;
            bins += 1;
        }
        self.histogram = [0; BINS];
        self.duplicates = taken;
        let block = &arena.parents[self.best.1];
        let best = block.scores().iter().position(|&score| score == lowest).unwrap_or(0) / 4;
        self.heuristic.observe_best(&block.nodes()[best], block.blank(best));
        (self.best, self.distance, self.scored) = ((ILLEGAL, 0), u32::MAX, 0);
        arena.parent_links.begin_layer();
        self.phase = Phase::Expand(lowest + bins as i32);
    }

    #[inline(always)]
    fn expand(&mut self, cutoff: i32, arena: &mut Arena<H>) {
        let Arena { parents, builder, parent_links, .. } = arena;
        for _ in 0..BLOCKS_PER_STEP {
            let Some(block) = parents.pop_front() else {
                break;
            };
            builder.expand(
                (&self.heuristic, self.neighbours),
                &block,
                (cutoff, self.limits.width),
                parent_links,
            );
            builder.free_blocks.push(block);
            let complete =
                if parents.is_empty() { builder.blocks.len() } else { builder.len() / BLOCK };
            while self.scored < complete {
                self.score(&mut builder.blocks[self.scored], parents.get(1).map(Box::as_ref));
                self.scored += 1;
            }
        }
        if parents.is_empty() {
            self.depth += 1;
            self.duplicates -= builder.len();
            if builder.len() == self.limits.width {
                // The layer overflowed, so not all of those moves were duplicates.
                self.duplicates /= 2;
            }
            self.finish_layer(arena);
        }
    }

    #[inline(always)]
    fn score(&mut self, block: &mut Block<H>, upcoming: Option<&Block<H>>) {
        block.score(&self.heuristic, self.neighbours, upcoming);
        self.expanded += block.nodes().len() as u64;
        self.best = self.best.min((lowest(block.scores()), self.scored));
        for (index, node) in (self.scored * BLOCK..).zip(block.nodes()) {
            let (distance, depth) = (H::distance(node), self.depth + 1);
            self.distance = self.distance.min(distance);
            if distance < self.nearest.1 {
                self.nearest = (NodeId { depth, index }, distance);
            }
        }
    }

    /// Makes the newest layer the parents, and decides whether to go on.
    fn finish_layer(&mut self, arena: &mut Arena<H>) {
        arena.parents.extend(arena.builder.blocks.drain(..));
        let (nearest, distance) = self.nearest;
        let over = distance == 0
            || arena.parents.is_empty()
            || self.depth >= self.limits.depth.min(nearest.depth + MAX_STALLED_LAYERS)
            || self.depth + self.distance as usize > self.limits.max_length;
        self.phase = if over { Phase::Trace(nearest) } else { Phase::Histogram(0) };
    }
}

#[inline(always)]
fn lowest(scores: &[i32]) -> i32 {
    let mut lowest = ILLEGAL;
    for &score in scores {
        lowest = lowest.min(score);
    }
    lowest
}
