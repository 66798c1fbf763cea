//! What counts as one step of a solution.

use std::{fmt, iter};

use super::{Cell, Move, MoveSet, Shape};

/// What counts as one step. In either metric a solution has a [`Move`] for each tile that slides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Metric {
    /// Sliding one tile.
    #[default]
    Single,
    /// Sliding any number of tiles of one row or column at once: a run of equal moves.
    Multi,
}

impl Metric {
    /// Both metrics.
    pub const ALL: [Metric; 2] = [Metric::Single, Metric::Multi];

    /// `single` or `multi`.
    pub const fn name(self) -> &'static str {
        ["single", "multi"][self as usize]
    }

    /// The steps that some moves count as.
    #[inline]
    pub fn steps(self, moves: &[Move]) -> u32 {
        match self {
            Metric::Single => moves.len() as u32,
            Metric::Multi => self.split(moves).count() as u32,
        }
    }

    /// Each step of some legal moves.
    pub(crate) fn split(self, moves: &[Move]) -> impl DoubleEndedIterator<Item = Slide> {
        let runs = moves.chunk_by(move |a, b| self == Metric::Multi && a == b);
        runs.map(|run| Slide::new(run[0], run.len()))
    }

    /// The steps open to a blank on `cell`.
    #[inline]
    pub(crate) fn slides(self, shape: Shape, cell: Cell) -> SlideSet {
        let (row, column) = (shape.row(cell), shape.column(cell));
        let room = [row, shape.height() - 1 - row, column, shape.width() - 1 - column];
        let towards = |step: Move| {
            let most = room[step as usize].min(self.most_tiles(shape));
            (SlideSet::EACH_LENGTH & ((1 << (4 * most)) - 1)) << step as u8
        };
        SlideSet(Move::ALL.into_iter().map(towards).sum())
    }

    /// The most tiles that one step slides.
    #[inline]
    pub(crate) fn most_tiles(self, shape: Shape) -> usize {
        match self {
            Metric::Single => 1,
            Metric::Multi => shape.width().max(shape.height()) - 1,
        }
    }

    /// The directions in which a shortest solution may go on after a step in this one. The others
    /// lead where the step could have led, or where it began.
    #[inline]
    pub(crate) fn onward(self, step: Move) -> MoveSet {
        let not_back = MoveSet::ALL.without(step.reverse());
        if self == Metric::Multi { not_back.without(step) } else { not_back }
    }
}

/// Prints `single-tile` or `multi-tile`.
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-tile", self.name())
    }
}

/// One step: a move, made once for each tile that slides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slide(u8);

impl Slide {
    /// The slide of from 1 to 15 tiles.
    #[inline]
    pub const fn new(step: Move, tiles: usize) -> Slide {
        Slide(((tiles - 1) << 2) as u8 | step as u8)
    }

    /// The inverse of [`Slide::bits`].
    #[inline]
    pub const fn from_bits(bits: u8) -> Slide {
        Slide(bits)
    }

    /// The move in the low two bits, and above them the tiles after the first.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Where the blank goes.
    #[inline]
    pub const fn step(self) -> Move {
        Move::ALL[self.0 as usize % 4]
    }

    #[inline]
    pub const fn tiles(self) -> usize {
        self.0 as usize / 4 + 1
    }

    /// The slide that undoes this one.
    #[inline]
    pub const fn reverse(self) -> Slide {
        Slide(self.0 ^ 1)
    }

    #[inline]
    pub fn moves(self) -> iter::RepeatN<Move> {
        iter::repeat_n(self.step(), self.tiles())
    }

    /// Where it takes a blank on `cell`, if it is known to stay on the board.
    #[inline]
    pub fn end(self, shape: Shape, cell: Cell) -> Cell {
        self.moves().fold(cell, |cell, step| shape.after(cell, step))
    }
}

/// Some slides. It iterates the shortest first, and equally long ones in the order `UDLR`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlideSet(u64);

impl SlideSet {
    /// The slides upward.
    const EACH_LENGTH: u64 = u64::MAX / 0xf;

    /// Those of the slides that go in these directions.
    #[inline]
    pub fn towards(self, moves: MoveSet) -> SlideSet {
        SlideSet(self.0 & (SlideSet::EACH_LENGTH * u64::from(moves.bits())))
    }

    #[inline]
    pub fn contains(self, slide: Slide) -> bool {
        self.0 >> slide.0 & 1 == 1
    }

    /// One of the slides, at random.
    #[inline]
    pub fn choose(mut self, rng: &mut fastrand::Rng) -> Option<Slide> {
        self.nth(rng.u32(..self.0.count_ones().max(1)) as usize)
    }
}

impl Iterator for SlideSet {
    type Item = Slide;

    #[inline]
    fn next(&mut self) -> Option<Slide> {
        let first = (self.0 != 0).then(|| Slide(self.0.trailing_zeros() as u8))?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

impl FromIterator<Slide> for SlideSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Slide>>(slides: I) -> SlideSet {
        SlideSet(slides.into_iter().fold(0, |bits, slide| bits | 1 << slide.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multi_tile_step_reaches_every_other_cell_of_the_blanks_row_and_column() {
        for shape in Shape::all() {
            for blank in shape.each_cell() {
                let ends = |metric: Metric| {
                    let slides = metric.slides(shape, blank);
                    let mut ends: Vec<_> = slides.map(|slide| slide.end(shape, blank)).collect();
                    ends.sort();
                    ends
                };
                let in_line = shape.each_cell().filter(|&cell| {
                    (shape.row(cell) == shape.row(blank))
                        != (shape.column(cell) == shape.column(blank))
                });
                assert!(in_line.clone().eq(ends(Metric::Multi)));
                assert!(
                    in_line.filter(|&c| shape.distance(c, blank) == 1).eq(ends(Metric::Single))
                );
            }
        }
    }

    #[test]
    fn a_run_of_one_letter_is_one_multi_tile_step() {
        let moves: Vec<_> = "RRDLLLRU".chars().filter_map(Move::from_letter).collect();
        assert_eq!(Metric::ALL.map(|metric| metric.steps(&moves)), [8, 5]);
    }
}
