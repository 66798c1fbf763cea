//! A Bloom filter of boards that threads share. All of a board's bits are in one word, so that it
//! costs one cache miss (Putze, Sanders and Singler, 2007).
//!
//! In a filter of gigabytes, finding a word's page costs far more than reading the word. So a board's
//! first cells alone choose a block of a few pages, and the whole board chooses the word there. Boards
//! that a search meets close together often have the same first cells.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{
    puzzle::Cell,
    search::{
        Lease, TimeSlice,
        bounded::{Claims, Subtrees},
    },
    sys::memory::{SharedWords, Words, prefetch},
};

/// The words in a small page of memory, and in a huge one.
const WORDS_PER_PAGE: usize = 1 << 9;
const WORDS_PER_HUGE_PAGE: usize = 1 << 18;

/// The cells that choose a block, and the words in a block. Fewer cells or words would fill the
/// blocks less evenly.
const BLOCK_CELLS: usize = 8;
const BLOCK_WORDS: usize = 1 << 12;

/// A random odd number for each four cells, and one to mix with.
const FACTORS: [u64; 7] = [
    0x9e37_79b9_7f4a_7c15,
    0xbf58_476d_1ce4_e5b9,
    0x94d0_49bb_1331_11eb,
    0xd6e8_feb8_6659_fd93,
    0xa076_1d64_78bd_642f,
    0xe703_7ed1_a0b4_28db,
    0x8ebc_6af0_9c88_c6e3,
];
const MIXER: u64 = 0x5899_65cc_7537_4cc3;

/// Hashes of a board's first cells and of all of it. They are linear in the pieces, so that a child's
/// follow from its parent's.
#[derive(Clone, Copy, Default)]
pub struct BoardHash([u64; 2]);

/// What a piece adds to each hash on each cell, for each 1 of its number.
static WEIGHTS: [[u64; 2]; 32] = {
    let (mut weights, mut cell) = ([[0; 2]; _], 0);
    while cell < 4 * FACTORS.len() {
        let weight = FACTORS[cell / 4] << (8 * (cell % 4));
        weights[cell] = [if cell < BLOCK_CELLS { weight } else { 0 }, weight];
        cell += 1;
    }
    weights
};

impl BoardHash {
    #[inline(always)]
    pub fn of(homes: &[Cell]) -> BoardHash {
        let (mut first, mut all) = (0, 0u64);
        for (at, (&four, factor)) in homes.as_chunks().0.iter().zip(FACTORS).enumerate() {
            all = all.wrapping_add(factor.wrapping_mul(u32::from_le_bytes(four).into()));
            if at < BLOCK_CELLS / 4 {
                first = all;
            }
        }
        BoardHash([first, all])
    }

    /// The hashes after two pieces, each given with its cell, are exchanged.
    #[inline(always)]
    pub fn exchanged(mut self, [(a, on_a), (b, on_b)]: [(Cell, Cell); 2]) -> BoardHash {
        let change = u64::from(on_b).wrapping_sub(on_a.into());
        for (at, hash) in self.0.iter_mut().enumerate() {
            let weight = WEIGHTS[a as usize % 32][at].wrapping_sub(WEIGHTS[b as usize % 32][at]);
            *hash = hash.wrapping_add(weight.wrapping_mul(change));
        }
        self
    }
}

/// A number below `end`, from a hash's high bits.
#[inline(always)]
fn scaled(hash: u64, end: usize) -> usize {
    ((u128::from(hash) * end as u128) >> 64) as usize
}

/// A board's word, which is being prefetched, and its bits there.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    word: &'a AtomicU64,
    bits: u64,
}

impl Slot<'_> {
    /// A placeholder.
    pub fn none() -> Slot<'static> {
        static WORD: AtomicU64 = AtomicU64::new(0);
        Slot { word: &WORD, bits: 0 }
    }

    #[inline(always)]
    pub fn insert(self) {
        self.word.fetch_or(self.bits, Relaxed);
    }

    #[inline(always)]
    pub fn is_present(self) -> bool {
        self.word.load(Relaxed) & self.bits == self.bits
    }
}

pub struct Filter {
    words: SharedWords,
    _lease: Lease,
}

impl Filter {
    /// An empty filter, of as many bytes as `lease` holds and at least one word.
    pub fn new(lease: Lease) -> Filter {
        Filter { words: Words::zeroed((lease.bytes() / 8).max(1)).share(), _lease: lease }
    }

    #[inline(always)]
    pub fn slot(&self, hash: BoardHash) -> Slot<'_> {
        let product = u128::from(hash.0[1]) * u128::from(MIXER);
        let mixed = product as u64 ^ (product >> 64) as u64;
        // Blocks overlap, which evens out their load.
        let block = BLOCK_WORDS.min(self.words.len());
        let word =
            &self.words[scaled(hash.0[0], self.words.len() - block + 1) + scaled(mixed, block)];
        prefetch(word);
        let bit = |index: u32| 1u64.wrapping_shl((mixed >> (6 * index)) as u32);
        Slot { word, bits: bit(0) | bit(1) | bit(2) | bit(3) }
    }

    pub fn huge_pages(&self) -> usize {
        self.words.len().div_ceil(WORDS_PER_HUGE_PAGE)
    }
}

/// Touches every page of a filter. A batch of nodes would otherwise fault in dozens of huge pages at
/// once, and overrun its slice.
impl Subtrees for std::sync::Arc<Filter> {
    type Walk = ();
    type Solution = ();

    fn start(&self) {}

    fn bytes((): &()) -> usize {
        0
    }

    fn walk(&self, (): &mut (), claims: &Claims<()>, slice: TimeSlice) -> (u64, bool) {
        while let Some(page) = claims.take(1).next() {
            let words = self.words[page * WORDS_PER_HUGE_PAGE..].iter().take(WORDS_PER_HUGE_PAGE);
            words.step_by(WORDS_PER_PAGE).for_each(|word| word.store(0, Relaxed));
            if slice.is_over() {
                return (0, true);
            }
        }
        (0, false)
    }
}
