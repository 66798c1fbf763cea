//! How the builder numbers the permutations in a row, so that it can apply a slide to a byte of
//! them at once.
//!
//! Adding a constant to every tile's number, modulo the group's size, commutes with sliding. The
//! permutations that differ only in this way form an *orbit*. An orbit is stored as one byte, whose
//! bit `t` is the permutation that starts with tile `t`.
//!
//! A slide maps a whole orbit to another. It only has to rotate the bits, and only if it changes
//! which tile comes first.

use super::{
    placement::{MAX_TILES, Permutation, permutations},
    table::Pattern,
};

/// A byte for each orbit of the largest row, in words.
pub type RowBits = [[u8; 8]; 1024];

/// The words in a row for a group of `tiles`.
#[inline(always)]
pub const fn row_words(tiles: usize) -> usize {
    permutations(tiles - 1).div_ceil(8)
}

/// The permutation that a row's bit stands for. Some bits are padding.
pub fn permutation_at(bit: usize, tiles: usize) -> Option<Permutation> {
    let (orbit, first) = (bit / 8, bit % 8);
    (first < tiles && orbit < permutations(tiles - 1)).then(|| {
        let rest = Permutation::with_rank(orbit);
        let others = (0..tiles - 1).map(|index| first + 1 + rest.tile(index as u32) as usize);
        Permutation::of([first].into_iter().chain(others).map(|tile| wrap(tile, tiles)))
    })
}

/// The inverse of [`permutation_at`].
fn bit_of(permutation: Permutation, tiles: usize) -> usize {
    let first = permutation.tile(0) as usize;
    let rest = (1..tiles).map(|index| permutation.tile(index as u32) as usize + tiles - first - 1);
    8 * Permutation::of(rest.map(|tile| wrap(tile, tiles))).rank() as usize + first
}

/// `tile % tiles` with no division, for a number below twice the group's size.
fn wrap(tile: usize, tiles: usize) -> u8 {
    tile.checked_sub(tiles).unwrap_or(tile) as u8
}

/// Move tables: the orbit that each orbit becomes when a tile moves from one index of the
/// permutation to another.
pub struct MoveTables {
    tiles: usize,
    /// The indices `from` and `to` that one slide can move a tile between.
    pairs: Vec<(u32, u32)>,
    /// For each pair of indices and each word of a row, the bit that the first bit of each of its
    /// orbits goes to.
    targets: [[Vec<[u16; 8]>; MAX_TILES]; MAX_TILES],
    words_done: usize,
    /// Each orbit's bits, rotated by each amount.
    rotated: [[u8; 256]; 8],
}

impl MoveTables {
    /// Empty tables: see [`MoveTables::extend`].
    pub fn new(pattern: Pattern) -> MoveTables {
        let (tiles, reach) = (pattern.tiles(), pattern.shape.width() as u32);
        let indices = 0..tiles as u32;
        let pairs = indices.clone().flat_map(|from| indices.clone().map(move |to| (from, to)));
        let joined = |&(from, to): &(u32, u32)| (1..reach).contains(&from.abs_diff(to));
        let rotate = |bits: usize, by: usize| (bits << by | bits << by >> tiles) % (1 << tiles);
        MoveTables {
            tiles,
            pairs: pairs.filter(joined).collect(),
            targets: Default::default(),
            words_done: 0,
            rotated: std::array::from_fn(|by| std::array::from_fn(|bits| rotate(bits, by) as u8)),
        }
    }

    /// Adds up to `words` more words to each table. Returns whether the tables are complete.
    pub fn extend(&mut self, words: usize) -> bool {
        let tiles = self.tiles;
        for word in (self.words_done..row_words(tiles)).take(words) {
            let orbits = std::array::from_fn(|orbit| permutation_at(64 * word + 8 * orbit, tiles));
            for &(from, to) in &self.pairs {
                let target =
                    |permutation: Permutation| bit_of(permutation.moved(from, to), tiles) as u16;
                let targets = orbits.map(|permutation| permutation.map_or(0, target));
                self.targets[from as usize][to as usize].push(targets);
            }
            self.words_done += 1;
        }
        self.words_done == row_words(tiles)
    }

    /// Adds to `row` what the permutations in `words` become when a tile moves from index `from` to
    /// `to`.
    #[inline(always)]
    pub fn apply(
        &self,
        from: usize,
        to: usize,
        words: impl Iterator<Item = u64>,
        row: &mut RowBits,
    ) {
        let targets = &self.targets[from][to];
        if from == to {
            for (bytes, word) in row.iter_mut().zip(words) {
                *bytes = (u64::from_le_bytes(*bytes) | word).to_le_bytes();
            }
        } else if from == 0 || to == 0 {
            scatter(words, targets, row, |bits, by| self.rotated[by][bits as usize]);
        } else {
            scatter(words, targets, row, |bits, _| bits);
        }
    }
}

#[inline(always)]
fn scatter(
    words: impl Iterator<Item = u64>,
    targets: &[[u16; 8]],
    row: &mut RowBits,
    rotate: impl Fn(u8, usize) -> u8,
) {
    for (word, targets) in words.zip(targets) {
        if word != 0 {
            for (bits, &target) in word.to_le_bytes().into_iter().zip(targets) {
                row.as_flattened_mut()[target as usize / 8] |= rotate(bits, target as usize % 8);
            }
        }
    }
}
