//! The visited set: an open-addressing table of indices that is emptied in constant time.

use crate::sys::memory::prefetch;

/// A table of up to this many slots is kept sparse, since it fits the cache. A collision costs a
/// mispredicted branch, which takes longer than the rest of the work on a node.
const SPARSE_SLOTS: usize = 1 << 15;

/// How sparse such a table is.
const SPARSE_SLOTS_PER_INDEX: usize = 32;

/// Maps hashes to indices. A slot holds `base + index`, so raising `base` empties them all.
#[derive(Default)]
pub struct Visited {
    slots: Vec<u32>,
    in_use: usize,
    base: u32,
    /// No slot holds a larger value.
    highest: u32,
}

impl Visited {
    /// The bytes that it needs for up to `count` indices.
    pub fn bytes_for(count: usize) -> usize {
        Visited::slots_for(count) * size_of::<u32>()
    }

    fn slots_for(count: usize) -> usize {
        (SPARSE_SLOTS_PER_INDEX * count).min(SPARSE_SLOTS).max(2 * count)
    }

    /// Empties the set, and makes room for the indices below `count`.
    pub fn reset(&mut self, count: usize) {
        self.in_use = Visited::slots_for(count);
        if self.slots.len() < self.in_use || self.highest.checked_add(count as u32).is_none() {
            self.slots = Vec::new();
            self.slots = vec![0; self.in_use];
            self.highest = 0;
        }
        self.base = self.highest + 1;
        self.highest += count as u32;
    }

    /// Borrows the set in a form that is small enough to stay in registers.
    #[inline]
    pub fn slots(&mut self) -> Slots<'_> {
        Slots { slots: &mut self.slots[..self.in_use], base: self.base }
    }
}

/// A borrowed [`Visited`].
pub struct Slots<'a> {
    slots: &'a mut [u32],
    base: u32,
}

impl Slots<'_> {
    #[inline]
    fn first_slot(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// Starts to bring some hashes' slots into the cache, unless the whole table fits there.
    #[inline]
    pub fn prefetch(&self, hashes: impl Iterator<Item = u64>) {
        if self.slots.len() > SPARSE_SLOTS {
            hashes.for_each(|hash| prefetch(&self.slots[self.first_slot(hash)]));
        }
    }

    /// The stored index that `matches`, or else the free slot where it would go.
    #[inline]
    pub fn find(&self, hash: u64, matches: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut slot = self.first_slot(hash);
        while let Some(index) = self.slots[slot].checked_sub(self.base) {
            if matches(index as usize) {
                return Ok(index as usize);
            }
            slot = if slot + 1 < self.slots.len() { slot + 1 } else { 0 };
        }
        Err(slot)
    }

    /// Stores `index` in a slot that [`Slots::find`] offered.
    #[inline]
    pub fn insert(&mut self, slot: usize, index: usize) {
        self.slots[slot] = self.base + index as u32;
    }
}
