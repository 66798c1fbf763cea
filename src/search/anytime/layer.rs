//! The nodes of a beam: scoring their moves, and making the children that score well enough.

use std::{array, mem, sync::LazyLock};

use super::{heuristic::Heuristic, parent_links::ParentLinks};
use crate::{
    puzzle::{GridCell, Metric, Neighbours},
    sys::{bits::ones, memory::prefetch},
};

/// The nodes in a [`Block`]. With 64, one byte names any move of any of its nodes.
pub const BLOCK: usize = 64;

/// The score of a move that is illegal, or that undoes the last one.
pub const ILLEGAL: i32 = i32::MAX / 2;

/// In the multi-tile metric, what each turn so far adds to a score. A layer's nodes have all made
/// equally many moves, and a step is worth about this much of the moves that are left.
const SCORE_PER_TURN: u16 = 64;

/// Random keys for tiles and for grid cells. A board's hash is the sum, over its tiles, of the
/// tile's key times its grid cell's key.
static KEYS: LazyLock<[[u64; 256]; 2]> = LazyLock::new(|| {
    let mut rng = fastrand::Rng::with_seed(0);
    array::from_fn(|_| array::from_fn(|_| rng.u64(..)))
});

/// What the beam knows of a node, whatever the heuristic.
#[derive(Clone, Copy, Default)]
struct Header {
    hash: u64,
    blank: GridCell,
    /// The index of the move that made the node.
    last: u8,
    /// What a turn adds to the score, and what the turns on the way here have added.
    turn_score: u16,
    turns_score: i32,
}

impl Header {
    /// What the turns will have added after this move.
    #[inline(always)]
    fn turns_score_after(self, step: u8) -> i32 {
        self.turns_score + i32::from(self.turn_score) * i32::from(step != self.last)
    }
}

/// Some consecutive nodes of a layer. A layer grows a block at a time, so nothing large is ever
/// allocated or moved, and a spent block of parents is refilled while it is still in the cache.
pub struct Block<H: Heuristic> {
    nodes: [H::Node; BLOCK],
    headers: [Header; BLOCK],
    /// The score of each move of each node.
    scores: [[i32; 4]; BLOCK],
    len: usize,
}

impl<H: Heuristic> Block<H> {
    /// The nodes.
    #[inline(always)]
    pub fn nodes(&self) -> &[H::Node] {
        &self.nodes[..self.len]
    }

    /// Where a node's blank is.
    pub fn blank(&self, index: usize) -> GridCell {
        self.headers[index].blank
    }

    /// The scores of the nodes' moves, four a node.
    #[inline(always)]
    pub fn scores(&self) -> &[i32] {
        self.scores[..self.len].as_flattened()
    }

    /// For the nodes of one word of the parent links, a bit for each move that scores below
    /// `cutoff`.
    #[inline(always)]
    fn below(&self, cutoff: i32, word: usize) -> u64 {
        let first = word * ParentLinks::NODES_PER_WORD;
        let scores = self.scores[first..][..ParentLinks::NODES_PER_WORD].as_flattened();
        let mut flags = [0u8; 64];
        for (flag, &score) in flags.iter_mut().zip(scores) {
            *flag = u8::from(score < cutoff);
        }
        let mut bits = 0;
        for (index, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
            // The product gathers the low bit of every byte in its top byte.
            let byte = u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            bits |= byte << (8 * index);
        }
        let vacant = (first + ParentLinks::NODES_PER_WORD).saturating_sub(self.len);
        bits & (u64::MAX >> (4 * vacant))
    }

    /// Scores every node's moves but the one back to its parent. Scoring reads little memory, so
    /// the `upcoming` block of parents is prefetched meanwhile.
    #[inline(always)]
    pub fn score(&mut self, heuristic: &H, neighbours: &Neighbours, upcoming: Option<&Block<H>>) {
        for index in 0..self.len.min(BLOCK) {
            if let Some(upcoming) = upcoming {
                H::prefetch(&upcoming.nodes[index]);
                prefetch(&upcoming.headers[index]);
                prefetch(&upcoming.scores[index]);
            }
            let last = self.headers[index].last;
            self.scores[index] = [ILLEGAL; 4];
            // Straight on, and the two turns. The move back is `last ^ 1`.
            self.score_move(heuristic, neighbours, index, last);
            self.score_move(heuristic, neighbours, index, last ^ 2);
            self.score_move(heuristic, neighbours, index, last ^ 3);
        }
    }

    #[inline(always)]
    fn score_move(&mut self, heuristic: &H, neighbours: &Neighbours, index: usize, step: u8) {
        let (blank, step) = (self.headers[index].blank, step as usize % 4);
        let to = neighbours.after(blank)[step];
        let score = heuristic.score(&self.nodes[index], blank, to)
            + self.headers[index].turns_score_after(step as u8);
        self.scores[index][step] = std::hint::select_unpredictable(to == blank, ILLEGAL, score);
    }
}

/// A lossy hash set of the boards in this layer and recent ones. A slot holds 32 bits of the hash
/// of its latest board.
#[derive(Default)]
struct RecentBoards {
    tags: Vec<u32>,
    mask: usize,
}

impl RecentBoards {
    /// Even a narrow beam gets this many slots, so that it remembers many layers.
    const MIN_SLOTS: usize = 1 << 12;

    fn slots(width: usize) -> usize {
        (2 * width).next_power_of_two().max(RecentBoards::MIN_SLOTS)
    }

    #[inline(always)]
    fn slot(&mut self, hash: u64) -> &mut u32 {
        &mut self.tags[(hash >> 40) as usize & self.mask]
    }

    /// Notes a board, and says whether it is new.
    #[inline(always)]
    fn insert(&mut self, hash: u64) -> bool {
        let tag = (hash >> 8) as u32;
        mem::replace(self.slot(hash), tag) != tag
    }
}

/// Fills a layer with children.
pub struct LayerBuilder<H: Heuristic> {
    /// The layer so far. Only its last block may have room.
    pub blocks: Vec<Box<Block<H>>>,
    /// Blocks that are not in use.
    pub free_blocks: Vec<Box<Block<H>>>,
    seen: RecentBoards,
    /// Offsets every hash. A new salt forgets all that was seen, with nothing to clear.
    salt: fastrand::Rng,
}

impl<H: Heuristic> LayerBuilder<H> {
    /// A builder that holds no memory yet.
    pub fn new() -> LayerBuilder<H> {
        LayerBuilder {
            blocks: Vec::new(),
            free_blocks: Vec::new(),
            seen: RecentBoards::default(),
            salt: fastrand::Rng::with_seed(0),
        }
    }

    /// The bytes that two layers of `width` nodes take, with the table of boards seen.
    pub fn bytes(width: usize) -> usize {
        let blocks = 2 * width.div_ceil(BLOCK);
        blocks * size_of::<Block<H>>() + RecentBoards::slots(width) * size_of::<u32>()
    }

    /// Starts a search of up to `width` nodes a layer, with `root` as its first layer.
    pub fn start(
        &mut self,
        heuristic: &H,
        neighbours: &Neighbours,
        (root, blank): (H::Node, GridCell),
        metric: Metric,
        width: usize,
    ) {
        let slots = RecentBoards::slots(width);
        if slots > self.seen.tags.len() {
            self.seen.tags = vec![0; slots];
        }
        self.seen.mask = slots - 1;
        let hash = self.salt.u64(..);
        self.seen.insert(hash);

        let block = self.open_block();
        (block.nodes[0], block.len) = (root, 1);
        let turn_score = if metric == Metric::Multi { SCORE_PER_TURN } else { 0 };
        block.headers[0] = Header { hash, blank, last: 0, turn_score, turns_score: 0 };
        (0..4).for_each(|step| block.score_move(heuristic, neighbours, 0, step));
    }

    /// The nodes in the layer so far.
    #[inline(always)]
    pub fn len(&self) -> usize {
        let before = |last: &Block<H>| (self.blocks.len() - 1) * BLOCK + last.len;
        self.blocks.last().map_or(0, |last| before(last))
    }

    /// Adds the new children of `parents` that score below `cutoff`, until the layer has `width`
    /// nodes.
    #[inline(always)]
    pub fn expand(
        &mut self,
        (heuristic, neighbours): (&H, &Neighbours),
        parents: &Block<H>,
        (cutoff, width): (i32, usize),
        parent_links: &mut ParentLinks,
    ) {
        // A choice is a parent's index times four, plus a move. All their slots in the table are
        // prefetched before any is read, so that the cache misses overlap.
        let (mut choices, mut hashes) = ([0u8; 4 * BLOCK], [0u64; 4 * BLOCK]);
        let mut chosen = 0;
        let [tile_keys, cell_keys] = &*KEYS;
        let words = parents.len.div_ceil(ParentLinks::NODES_PER_WORD);
        for word in 0..words {
            for bit in ones(parents.below(cutoff, word)) {
                let choice = (64 * word + bit) as u8;
                let (parent, step) = (choice as usize / 4, choice as usize % 4);
                let Header { hash, blank, .. } = parents.headers[parent];
                let to = neighbours.after(blank)[step];
                let tile = heuristic.tile_identity(&parents.nodes[parent], to);
                let shift = cell_keys[blank as usize].wrapping_sub(cell_keys[to as usize]);
                let hash = hash.wrapping_add(tile_keys[tile as usize].wrapping_mul(shift));
                prefetch(self.seen.slot(hash));
                (choices[chosen], hashes[chosen]) = (choice, hash);
                chosen += 1;
            }
        }

        let (mut count, room) = (0, width - self.len());
        let mut kept = [0; BLOCK / ParentLinks::NODES_PER_WORD];
        for index in 0..chosen {
            if count == room {
                break;
            }
            let (choice, hash) = (choices[index], hashes[index]);
            let new = self.seen.insert(hash);
            (choices[count], hashes[count]) = (choice, hash);
            count += usize::from(new);
            kept[choice as usize / 64] |= u64::from(new) << (choice % 64);
        }
        kept[..words].iter().for_each(|&word| parent_links.push(word));

        let mut children = choices.iter().zip(&hashes).take(count);
        while children.len() > 0 {
            let block = self.open_block();
            for (index, (&choice, &hash)) in (block.len..BLOCK).zip(&mut children) {
                block.len = index + 1;
                let (parent, last) = (choice as usize / 4, choice % 4);
                let header @ Header { blank: from, turn_score, .. } = parents.headers[parent];
                let turns_score = header.turns_score_after(last);
                let blank = neighbours.after(from)[last as usize];
                block.headers[index] = Header { hash, blank, last, turn_score, turns_score };
                block.nodes[index] = parents.nodes[parent];
                heuristic.slide(&mut block.nodes[index], from, blank);
            }
        }
    }

    /// The layer's last block, after adding one if that is full.
    fn open_block(&mut self) -> &mut Block<H> {
        if self.len().is_multiple_of(BLOCK) {
            let mut block = self.free_blocks.pop().unwrap_or_else(|| {
                Box::new(Block {
                    nodes: [H::PLACEHOLDER; BLOCK],
                    headers: [Header::default(); BLOCK],
                    scores: [[ILLEGAL; 4]; BLOCK],
                    len: 0,
                })
            });
            block.len = 0;
            self.blocks.push(block);
        }
        self.blocks.last_mut().expect("there is a block")
    }
}
