//! The exact table for boards of up to ten cells: the distance, the best moves and the number of
//! shortest solutions of every solvable position.
//!
//! It is filled by one breadth-first search from the goal. Solving a board is then a look-up.

use std::ops::{Range, RangeInclusive};

use crate::{
    puzzle::{Cell, Layout, Metric, Move, MoveSet, Nibbles, Shape, Slide},
    sys,
};

/// The bits that a step takes in [`DistanceTable::paths`]. A slide has at most four tiles.
const fn bits_per_step(metric: Metric) -> usize {
    match metric {
        Metric::Single => 2,
        Metric::Multi => 4,
    }
}

/// The positions that one call of [`DistanceTable::grow`] expands: some tens of microseconds.
const PARENTS_PER_STEP: usize = 512;

/// What the table holds for a solvable position. The high byte is its distance, and the low byte
/// has its best moves and two flags. It is zero until the search reaches the position.
#[derive(Clone, Copy, Debug)]
pub struct Entry(u16);

impl Entry {
    /// Keeps the goal's entry from being zero.
    const REACHED: u16 = 1 << 4;
    /// Says which of the two positions at this [`Place`] is the solvable one.
    const SWAPPED: u16 = 1 << 5;

    /// Its distance from the goal.
    #[inline]
    pub fn distance(self) -> u32 {
        u32::from(self.0 >> 8)
    }

    /// The direction of every step that brings it closer.
    #[inline]
    pub fn best_moves(self) -> MoveSet {
        MoveSet::from_bits(self.0 as u8)
    }
}

/// A position's index in the table. It shares the index with the position that has the last two
/// tiles swapped, because exactly one of the two is solvable.
#[derive(Clone, Copy, Default)]
pub struct Place {
    index: usize,
    swapped: bool,
}

/// The distance of every solvable position of one layout.
pub struct DistanceTable {
    layout: Layout,
    /// The weight of each piece's digit in a position's rank: see [`DistanceTable::place`].
    weights: [u32; 16],
    entries: Vec<u16>,
    /// The first steps of a shortest solution, the first lowest.
    paths: Vec<u32>,
    /// How many shortest solutions there are.
    counts: Vec<u16>,
    /// The positions reached, nearest first.
    reached: Vec<Nibbles>,
    /// How many of them have been expanded.
    expanded: usize,
    /// Where each distance starts in `reached`.
    layers: Vec<usize>,
}

impl DistanceTable {
    /// The most cells that such a table is built for.
    pub const MAX_CELLS: usize = 10;

    /// Whether a layout is small enough.
    #[inline]
    pub fn cover(layout: Layout) -> bool {
        layout.shape().cells() <= DistanceTable::MAX_CELLS
    }

    /// Starts the search. [`DistanceTable::grow`] it to the end before any other use.
    pub fn begin(layout: Layout) -> DistanceTable {
        let cells = layout.shape().cells();
        let factorial = |count: usize| (1..=count).product::<usize>();
        let solvable = factorial(cells) / 2;
        let mut table = DistanceTable {
            layout,
            weights: std::array::from_fn(|piece| factorial(cells.saturating_sub(piece + 1)) as u32),
            entries: vec![0; solvable],
            paths: vec![0; solvable],
            counts: vec![0; solvable],
            reached: Vec::with_capacity(solvable),
            expanded: 0,
            layers: vec![0],
        };
        (table.entries[0], table.counts[0]) = (Entry::REACHED, 1);
        table.reached.push(Nibbles::new(layout, layout.shape().each_cell()));
        table
    }

    /// Does one short step of the search. Returns false once the table is complete.
    pub fn grow(&mut self) -> bool {
        let (layout, shape, metric) = (self.layout, self.layout.shape(), self.layout.metric());
        let slides: Vec<_> = shape.each_cell().map(|cell| metric.slides(shape, cell)).collect();
        if self.layers.last() == Some(&self.expanded) {
            self.layers.push(self.reached.len());
        }
        let distance = self.layers.len() - 1;
        let block = self.expanded..self.layers[distance].min(self.expanded + PARENTS_PER_STEP);
        self.expanded = block.end;
        // Each stage is a loop of its own, so that many of its cache misses are under way together.
        let parents: Vec<_> = (self.reached[block].iter())
            .map(|&parent| (parent, self.place(parent.homes(layout)).index))
            .collect();
        let parents: Vec<_> = (parents.into_iter())
            .map(|(parent, index)| {
                (parent, Entry(self.entries[index]), self.paths[index], self.counts[index])
            })
            .collect();
        let mut children = Vec::with_capacity(3 * parents.len() + 1);
        for (parent, entry, path, count) in parents {
            let onward = |moves, best: Move| moves & metric.onward(best.reverse());
            let (blank, outward) = (parent.blank(), entry.best_moves().fold(MoveSet::ALL, onward));
            children.extend(slides[blank as usize].towards(outward).map(|slide| {
                let (child, _) = after(shape, (parent, blank), slide, |_| {});
                let path = path << bits_per_step(metric) | u32::from(slide.reverse().bits());
                (child, self.place(child.homes(layout)), path, count)
            }));
        }
        for (child, Place { index, swapped }, path, count) in children {
            let entry = &mut self.entries[index];
            if *entry == 0 {
                *entry =
                    (distance as u16) << 8 | Entry::REACHED | (u16::from(swapped) * Entry::SWAPPED);
                self.paths[index] = path;
                self.reached.push(child);
            }
            // A multi-tile step may lead to another position of its own layer.
            let is_further = u16::from(Entry(*entry).distance() == distance as u32);
            *entry |= is_further << (path & 3);
            self.counts[index] += is_further * count;
        }
        self.expanded < self.reached.len()
    }

    /// Ranks a position by its inversion table: each piece's digit is the count of larger pieces
    /// before it (Knuth, volume 3, section 5.1.1). The last two tiles decide only the lowest bit.
    #[inline(always)]
    pub fn place(&self, homes: impl Iterator<Item = Cell>) -> Place {
        /// For each piece, a 1 in the nibble of every smaller piece.
        const SMALLER: [u64; 16] = {
            let (mut ones, mut piece) = ([0; 16], 1);
            while piece < 16 {
                ones[piece] = ones[piece - 1] << 4 | 1;
                piece += 1;
            }
            ones
        };
        let (mut digits, mut rank) = (0u64, 0);
        for piece in homes.map(|home| home as usize % 16) {
            rank += (digits >> (4 * piece)) as u32 % 16 * self.weights[piece];
            digits += SMALLER[piece];
        }
        Place { index: rank as usize / 2, swapped: rank % 2 == 1 }
    }

    /// The class of goal that it serves.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Starts to bring a place's entry into the cache.
    #[inline(always)]
    pub fn prefetch(&self, place: Place) {
        sys::memory::prefetch(&self.entries[place.index]);
    }

    /// The entry of the position at a place, unless it is unsolvable.
    #[inline(always)]
    pub fn entry(&self, Place { index, swapped }: Place) -> Option<Entry> {
        let entry = self.entries[index];
        (swapped == (entry & Entry::SWAPPED != 0)).then_some(Entry(entry))
    }

    /// The number of shortest solutions of the solvable position at a place.
    #[inline(always)]
    pub fn solutions(&self, place: Place) -> u64 {
        self.counts[place.index].into()
    }

    /// Gives `take` each move of a shortest solution of a position that is `distance` from the goal.
    #[inline]
    pub fn solve(&self, homes: impl Iterator<Item = Cell>, distance: u32, take: impl FnMut(Move)) {
        let position = Nibbles::new(self.layout, homes);
        match self.layout.metric() {
            Metric::Single => {
                self.walk::<{ bits_per_step(Metric::Single) }>(position, distance, take)
            }
            Metric::Multi => {
                self.walk::<{ bits_per_step(Metric::Multi) }>(position, distance, take)
            }
        }
    }

    #[inline(always)]
    fn walk<const BITS: usize>(
        &self,
        position: Nibbles,
        distance: u32,
        mut take: impl FnMut(Move),
    ) {
        let (mut here, steps_per_word) = ((position, position.blank()), u32::BITS as usize / BITS);
        for left in (1..=distance as usize).rev().step_by(steps_per_word) {
            let path = self.paths[self.place(here.0.homes(self.layout)).index];
            for at in 0..left.min(steps_per_word) {
                let slide = Slide::from_bits((path >> (BITS * at)) as u8 % (1 << BITS));
                here = after(self.layout.shape(), here, slide, &mut take);
            }
        }
    }

    /// The greatest distance of any position.
    pub fn radius(&self) -> u32 {
        self.layers.len() as u32 - 2
    }

    /// The positions at these distances, numbered in the order that the search reached them.
    /// [`DistanceTable::homes`] takes such a number.
    pub fn numbers(&self, distances: RangeInclusive<u32>) -> Range<usize> {
        let start =
            |distance: u64| self.layers[distance.min(u64::from(self.radius()) + 1) as usize];
        start((*distances.start()).into())..start(u64::from(*distances.end()) + 1)
    }

    /// The homes of the position with this number. Nearer positions have lower numbers.
    #[inline]
    pub fn homes(&self, number: usize) -> impl Iterator<Item = Cell> + Clone {
        self.reached[number].homes(self.layout)
    }

    /// The distance of the position with this number, which is known to be among `distances`.
    #[inline]
    pub fn distance(&self, number: usize, distances: &RangeInclusive<u32>) -> u32 {
        if distances.start() == distances.end() {
            return *distances.start();
        }
        self.layers.partition_point(|&start| start <= number) as u32 - 1
    }
}

/// A position and its blank after a step, each of whose moves is given to `take`.
#[inline(always)]
fn after(
    shape: Shape,
    from: (Nibbles, Cell),
    slide: Slide,
    mut take: impl FnMut(Move),
) -> (Nibbles, Cell) {
    slide.moves().fold(from, |(position, blank), step| {
        take(step);
        (position.slide(shape.after(blank, step), blank), shape.after(blank, step))
    })
}
