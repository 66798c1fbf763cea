//! Expands a batch of nodes at once, a vector of children at a time.
//!
//! About half of all children are pruned because their parent's tighter bound rises. So that bound is
//! looked up first, and alone, and a child is made only when all of its bounds are known.

use std::{array, mem::offset_of};

use super::{automaton::AutomatonState, node::Node};
use crate::{
    puzzle::{Cell, Move, Neighbours},
    sys::simd::{self, Array, Kernel, LANE_NUMBERS, LANES, Lanes, Mask},
    tables::{Estimator, Lookups, Partition},
};

/// The most nodes that are expanded together: enough look-ups to keep the memory system busy.
pub const BATCH: usize = 128;

/// The most children of a batch.
pub const MOST_CHILDREN: usize = 4 * BATCH;
const VECTORS: usize = MOST_CHILDREN / LANES;

/// Which costs a search keeps.
#[derive(Clone, Copy)]
pub enum Keep<'a> {
    /// Any with an `f` up to this.
    Within(u16),
    /// For each half of an `f`, those with an error below this. No limit is above the one before it.
    Errors(&'a [u32]),
}

impl Keep<'_> {
    #[inline(always)]
    fn mask<V: Lanes>(self, f: V, error: V) -> Mask {
        match self {
            Keep::Within(bound) => f.below(u32::from(bound) + 1),
            Keep::Errors(limits) => error.below((f >> 1).gather(limits)),
        }
    }
}

/// Decides which nodes a search keeps.
pub trait Pruning<const G: usize, const P: usize>: Send + Sync + 'static {
    /// Adds those children of `parents` that it keeps to `nodes`. None has an `f` above `bound`.
    fn expand(
        &self,
        expander: &mut Expander<'_, G, P>,
        parents: &[Node<G, P>],
        bound: u16,
        nodes: &mut Vec<Node<G, P>>,
    );
}

/// Keeps every node within the bound.
pub struct ByBound;

impl<const G: usize, const P: usize> Pruning<G, P> for ByBound {
    fn expand(
        &self,
        expander: &mut Expander<'_, G, P>,
        parents: &[Node<G, P>],
        bound: u16,
        nodes: &mut Vec<Node<G, P>>,
    ) {
        expander.expand(parents, Keep::Within(bound), nodes);
    }
}

/// A child that has not been made, packed in a word.
#[derive(Clone, Copy)]
pub struct Child(pub u32);

// Where its fields are: the parent's index in the batch, the tile's cell, the blank's cell, the tile,
// the move, which of the first two bounds is the higher, and whether that may rise.
const FROM: u32 = 8;
const TO: u32 = 13;
const TILE: u32 = 18;
const STEP: u32 = 24;
const TIGHTER: u32 = 26;
const MAY_RISE: u32 = 31;

impl Child {
    #[inline(always)]
    pub fn parent(self) -> usize {
        self.0 as u8 as usize
    }

    /// The tile that slides, its cell, and the cell that it slides to.
    #[inline(always)]
    pub fn slide(self) -> [Cell; 3] {
        [TILE, FROM, TO].map(|field| (self.0 >> field & 31) as Cell)
    }
}

/// Numbers to which vectors are added, without the lanes that are not wanted.
#[repr(C, align(64))]
struct List([Array; VECTORS + 1]);

impl List {
    const EMPTY: List = List([[0; LANES]; _]);

    #[inline(always)]
    fn write<V: Lanes>(&mut self, at: usize, vector: V, mask: Mask) {
        let room = self.0.as_flattened_mut()[at..].first_chunk_mut();
        vector.compress(mask, room.expect("a list has a vector to spare"));
    }

    #[inline(always)]
    fn vector<V: Lanes>(&self, index: usize) -> V {
        self.0[index].into()
    }

    #[inline(always)]
    fn get(&self, at: usize) -> u32 {
        self.0.as_flattened()[at % MOST_CHILDREN]
    }
}

/// The lanes that a list of `count` has in one of its vectors.
#[inline(always)]
fn lanes_of(vector: usize, count: usize) -> Mask {
    ((1u32 << (count - LANES * vector).min(LANES)) - 1) as Mask
}

/// Turns a batch of parents into their children.
pub struct Expander<'a, const G: usize, const P: usize> {
    estimator: Estimator<'a, G, P>,
    /// For each cell, a byte for each move with the cell that it leads to, and then the legal moves.
    neighbours: [[u32; 2 * LANES]; 2],
    /// The children that it has considered, kept or not.
    pub generated: u64,
    buffers: Box<Buffers<'a, P>>,
    rejected_count: usize,
}

struct Buffers<'a, const P: usize> {
    children: List,
    rejected: List,
    /// For the children that the first look-up leaves: that look-up's slot and state, and its change.
    first: [List; 4],
    /// A vector's look-ups: first for the tighter bound, then for the other, then for those to the root.
    lookups: [[Lookups<'a>; P]; VECTORS],
    /// For each pair of bounds, the child's.
    moves: [List; 2],
    automata: List,
    /// The places of the children that are kept.
    kept: List,
}

impl<'a, const G: usize, const P: usize> Expander<'a, G, P> {
    pub fn new(partitions: &'a [Partition; P], neighbours: &Neighbours) -> Self {
        let after = array::from_fn(|cell| u32::from_le_bytes(*neighbours.after(cell as Cell)));
        let legal = array::from_fn(|cell| neighbours.moves(cell as Cell).bits().into());
        Expander {
            estimator: Estimator::new(partitions, neighbours),
            neighbours: [after, legal],
            generated: 0,
            buffers: Box::new(Buffers {
                children: List::EMPTY,
                rejected: List::EMPTY,
                first: [List::EMPTY; _],
                lookups: [[Lookups::default(); P]; _],
                moves: [List::EMPTY; _],
                automata: List::EMPTY,
                kept: List::EMPTY,
            }),
            rejected_count: 0,
        }
    }

    /// Adds to `nodes` the children that the automaton allows and whose cost is kept.
    pub fn expand(&mut self, parents: &[Node<G, P>], keep: Keep<'_>, nodes: &mut Vec<Node<G, P>>) {
        self.run(parents, None, keep, nodes);
    }

    /// The children that the last expansion did not keep.
    pub fn rejected(&self) -> impl Iterator<Item = Child> + Clone {
        self.buffers.rejected.0.as_flattened()[..self.rejected_count]
            .iter()
            .map(|&child| Child(child))
    }

    /// Gives some [rejected](Expander::rejected) children another try.
    pub fn reconsider(
        &mut self,
        parents: &[Node<G, P>],
        children: &[Child],
        keep: Keep<'_>,
        nodes: &mut Vec<Node<G, P>>,
    ) {
        for (slot, child) in self.buffers.children.0.as_flattened_mut().iter_mut().zip(children) {
            *slot = child.0 | 1 << MAY_RISE;
        }
        self.run(parents, Some(children.len()), keep, nodes);
    }

    #[inline(never)]
    fn run(
        &mut self,
        parents: &[Node<G, P>],
        listed: Option<usize>,
        keep: Keep<'_>,
        nodes: &mut Vec<Node<G, P>>,
    ) {
        assert!(parents.len() <= BATCH);
        simd::run(Expansion { expander: self, parents, listed, keep, nodes });
    }
}

struct Expansion<'e, 'a, const G: usize, const P: usize> {
    expander: &'e mut Expander<'a, G, P>,
    parents: &'e [Node<G, P>],
    /// How many children there are, if they are already listed.
    listed: Option<usize>,
    keep: Keep<'e>,
    nodes: &'e mut Vec<Node<G, P>>,
}

impl<const G: usize, const P: usize> Kernel for Expansion<'_, '_, G, P> {
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        let count = match self.listed {
            Some(count) => count,
            None => self.list::<V>(),
        };
        let wanted = self.screen::<V>(count);
        let kept = self.judge::<V>(wanted);
        self.make(kept);
    }
}

const IS_BIG_ENDIAN: u32 = cfg!(target_endian = "big") as u32;

/// The first or the second `u16` in memory of each word.
#[inline(always)]
fn half<V: Lanes>(words: V, index: u32) -> V {
    words >> (16 * (index ^ IS_BIG_ENDIAN)) & 0xffff
}

/// The same for bytes.
#[inline(always)]
fn byte<V: Lanes>(words: V, indices: V) -> V {
    words >> ((indices ^ (3 * IS_BIG_ENDIAN)) << 3) & 0xff
}

impl<const G: usize, const P: usize> Expansion<'_, '_, G, P> {
    const STATES: u32 = offset_of!(Node<G, P>, estimates.states) as u32 / 4;
    const HOMES: u32 = offset_of!(Node<G, P>, estimates.homes) as u32 / 4;
    const MOVES: u32 = offset_of!(Node<G, P>, estimates.moves) as u32 / 4;
    const AUTOMATON: u32 = offset_of!(Node<G, P>, automaton) as u32 / 4;

    /// The index of some parents' first words.
    #[inline(always)]
    fn starts<V: Lanes>(parents: V) -> V {
        parents * (size_of::<Node<G, P>>() as u32 / 4)
    }

    /// Some parents' bounds, automata, and depths with their blanks.
    #[inline(always)]
    fn summary<V: Lanes>(&self, parents: V) -> ([V; 4], V, V) {
        let (starts, words) = (Self::starts(parents), Node::words(self.parents));
        let [first, second] = (starts + Self::MOVES).gather_pairs(words);
        let [automata, rest] = (starts + Self::AUTOMATON).gather_pairs(words);
        let second = if P > 2 { second } else { first };
        ([half(first, 0), half(first, 1), half(second, 0), half(second, 1)], automata, rest)
    }

    /// Which nodes are kept, with `extra` added to their `f`.
    #[inline(always)]
    fn keeps<V: Lanes>(&self, [a, b, c, d]: [V; 4], depth: V, extra: u32) -> Mask {
        self.keep.mask(depth + a.max(b) + extra, depth - c.max(d))
    }

    /// Lists the moves that the board and the automaton allow, and counts them.
    #[inline(always)]
    fn list<V: Lanes>(&mut self) -> usize {
        let mut count = 0;
        for parent in self.parents {
            parent.automaton.prefetch();
        }
        for vector in 0..self.parents.len().div_ceil(LANES) {
            let parents = V::from(LANE_NUMBERS) + (LANES * vector) as u32;
            let (moves, automata, rest) = self.summary(parents);
            let (depth, blank) = (half(rest, 0), byte(rest, 2.into()));
            let (tighter, may_rise) = (moves[0].below(moves[1]), self.keeps(moves, depth, 2));
            let flags = V::of_mask(tighter) << TIGHTER | V::of_mask(may_rise) << MAY_RISE;
            let [after, legal] = &self.expander.neighbours;
            let allowed = automata & blank.select(legal);
            for step in 0..4 {
                let from = blank.select(after) >> (8 * step) & 0xff;
                let children = parents | from << FROM | blank << TO | step << STEP | flags;
                let mask =
                    V::from(0).below(allowed & 1 << step) & lanes_of(vector, self.parents.len());
                self.expander.buffers.children.write(count, children, mask);
                count += mask.count_ones() as usize;
            }
        }
        self.expander.generated += count as u64;
        count
    }

    /// Starts one of a vector's look-ups, in one partition for each child.
    #[inline(always)]
    fn start<V: Lanes>(&mut self, [vector, rank]: [usize; 2], children: V, partitions: V) {
        let Expander { estimator, buffers, .. } = &mut *self.expander;
        let slots = estimator.slots(children >> TILE, partitions);
        let states = Self::starts(children & 0xff) + (slots << 1) + Self::STATES;
        let groups = (slots, states.gather_pairs(Node::words(self.parents)));
        let moves = (children >> TO & 31, children >> STEP & 3);
        estimator.start(&mut buffers.lookups[vector][rank], groups, moves);
    }

    /// Looks up each child's tighter bound, drops those that it rules out, and counts the rest.
    #[inline(always)]
    fn screen<V: Lanes>(&mut self, count: usize) -> usize {
        let vectors = 0..count.div_ceil(LANES).min(VECTORS);
        for vector in vectors.clone() {
            let children: V = self.expander.buffers.children.vector(vector);
            let from = children >> FROM & 31;
            let four = (Self::starts(children & 0xff) + (from >> 2) + Self::HOMES)
                .gather(Node::words(self.parents));
            let children = children | byte(four, from & 3) << TILE;
            self.expander.buffers.children.0[vector] = children.into();
            self.start([vector, 0], children, children >> TIGHTER & 1);
        }
        let Expander { estimator, buffers, rejected_count, .. } = &mut *self.expander;
        for vector in vectors.clone() {
            estimator.fetch::<V>(&mut buffers.lookups[vector][0]);
        }
        let (mut wanted, mut rejected) = (0, 0);
        for vector in vectors {
            let (lookups, children) =
                (&mut buffers.lookups[vector][0], buffers.children.vector::<V>(vector));
            let changes: V = estimator.finish(lookups);
            let is_ruled_out = (children | changes).below(1 << MAY_RISE);
            let (keep, drop) =
                (!is_ruled_out & lanes_of(vector, count), is_ruled_out & lanes_of(vector, count));
            buffers.children.write(wanted, children, keep);
            let fields = [lookups.slots, lookups.state[0], lookups.state[1], changes.into()];
            for (list, field) in buffers.first.iter_mut().zip(fields) {
                list.write(wanted, V::from(field), keep);
            }
            buffers.rejected.write(rejected, children, drop);
            wanted += keep.count_ones() as usize;
            rejected += drop.count_ones() as usize;
        }
        *rejected_count = rejected;
        wanted
    }

    /// Looks up the other bounds, lists the children that are kept, and counts them.
    #[inline(always)]
    fn judge<V: Lanes>(&mut self, count: usize) -> usize {
        let vectors = 0..count.div_ceil(LANES).min(VECTORS);
        for vector in vectors.clone() {
            let children: V = self.expander.buffers.children.vector(vector);
            for rank in 1..P {
                let partitions =
                    if rank == 1 { children >> TIGHTER & 1 ^ 1 } else { V::from(rank as u32) };
                self.start([vector, rank], children, partitions);
            }
        }
        for vector in vectors.clone() {
            for rank in 1..P {
                self.expander
                    .estimator
                    .fetch::<V>(&mut self.expander.buffers.lookups[vector][rank]);
            }
        }
        let mut kept = 0;
        for vector in vectors {
            let children: V = self.expander.buffers.children.vector(vector);
            let (mut moves, automata, rest) = self.summary(children & 0xff);
            let mut changes = [self.expander.buffers.first[3].vector::<V>(vector); 4];
            for (rank, change) in changes.iter_mut().enumerate().take(P).skip(1) {
                *change = self
                    .expander
                    .estimator
                    .finish(&mut self.expander.buffers.lookups[vector][rank]);
            }
            // The first two are in the order of tightness.
            let swap = (changes[0] ^ changes[1]) * (children >> TIGHTER & 1);
            (changes[0], changes[1]) = (changes[0] ^ swap, changes[1] ^ swap);
            for (moves, change) in moves.iter_mut().zip(changes) {
                *moves = *moves + change;
            }
            let (is_kept, lanes) =
                (self.keeps(moves, half(rest, 0) + 1, 0), lanes_of(vector, count));

            let Expander { buffers, rejected_count, .. } = &mut *self.expander;
            buffers.automata.0[vector] =
                AutomatonState::each_after(automata, children >> STEP & 3).into();
            for pair in 0..P / 2 {
                buffers.moves[pair].0[vector] =
                    (moves[2 * pair] | moves[2 * pair + 1] << 16).into();
            }
            let places = V::from(LANE_NUMBERS) + (LANES * vector) as u32;
            buffers.kept.write(kept, places, is_kept & lanes);
            buffers.rejected.write(*rejected_count, children, !is_kept & lanes);
            kept += (is_kept & lanes).count_ones() as usize;
            *rejected_count += (!is_kept & lanes).count_ones() as usize;
        }
        kept
    }

    /// Makes the children that are kept.
    #[inline(always)]
    fn make(self, count: usize) {
        let (buffers, first) = (&*self.expander.buffers, self.nodes.len());
        let places = &buffers.kept.0.as_flattened()[..count];
        self.nodes.reserve(count);
        for &place in places {
            let parent = &self.parents[Child(buffers.children.get(place as usize)).parent()];
            self.nodes.extend_from_slice(std::slice::from_ref(parent));
        }
        for (node, &place) in self.nodes[first..].iter_mut().zip(places) {
            let place = place as usize % MOST_CHILDREN;
            let (child, estimates) = (Child(buffers.children.get(place)), &mut node.estimates);
            let states = estimates.states.as_flattened_mut();
            let [slots, cells, digits, _] = &buffers.first;
            states[slots.get(place) as usize % (G * P)] = [cells.get(place), digits.get(place)];
            for Lookups { slots, state: [cells, digits], .. } in
                &buffers.lookups[place / LANES][1..]
            {
                let lane = place % LANES;
                states[slots[lane] as usize % (G * P)] = [cells[lane], digits[lane]];
            }
            for (pair, moves) in estimates.moves.as_chunks_mut().0.iter_mut().zip(&buffers.moves) {
                *pair = [moves.get(place) as u16, (moves.get(place) >> 16) as u16];
            }
            let ([_, from, to], homes) = (child.slide(), estimates.homes.as_flattened_mut());
            homes.swap(from as usize % (8 * G), to as usize % (8 * G));
            node.automaton = AutomatonState(buffers.automata.get(place));
            (node.depth, node.blank) = (node.depth + 1, from);
            node.step = Move::ALL[(child.0 >> STEP & 3) as usize];
        }
    }
}
