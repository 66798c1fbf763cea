//! Which tiles share a colour.

use super::{Axis, ranking::Ranking};
use crate::puzzle::{Layout, Shape};

/// The ways in which each shape is coloured. A board can be far from the goal and still look nearly
/// solved in one colouring, so three small tables prune far more than one large one.
pub(super) const COLOURINGS: usize = 3;

/// The colours of the goal's tiles, row by row. They are drawn for a blank in the top row, and flow
/// round a blank that is elsewhere. There are at most five colours.
///
/// Each merges one large region, and tells apart the tiles beyond it. No theory fixes them: judge a
/// change by the nodes that random boards take. Only those of 4×4 have been tuned.
fn drawings(shape: Shape) -> [&'static str; COLOURINGS] {
    match (shape.width(), shape.height()) {
        (4, 3) => ["aab/aacb/eddc", "bbc/aacc/aded", "bcd/bccd/aaee"],
        (3, 4) => ["ab/aab/dac/edc", "bc/abc/add/aee", "bc/bcd/eed/aaa"],
        (6, 2) => ["aabcd/aabced", "bcdde/abcaae", "bbcaa/deecda"],
        (2, 6) => ["a/aa/ab/cb/cd/ed", "b/cb/cd/ed/aa/aa", "b/bc/ac/ad/ed/ea"],
        (7, 2) => ["aabbcd/aaabced", "bcddaa/bceeaaa", "bcaadd/bcaaaee"],
        (2, 7) => ["a/aa/aa/bb/cb/cd/ed", "b/cb/cd/ed/ea/aa/aa", "b/bc/ca/aa/aa/dd/ee"],
        (5, 3) => ["aaab/aaacb/eddcc", "bbcc/aaacd/aaaed", "bcdd/bcaae/caaaa"],
        (3, 5) => ["aa/aab/aab/dcc/edc", "bb/abc/aac/aad/aed", "bc/bcd/edd/aaa/aaa"],
        (4, 4) => ["bbc/aacc/aadd/aaed", "aab/aaab/aaac/eddc", "bcd/bccd/aaae/aaaa"],
        (8, 2) => ["aaabbcd/aaaabced", "bcddaaa/bceeaaaa", "bcaaadd/bcaaaaee"],
        (2, 8) => ["a/aa/aa/aa/bb/cb/cd/ed", "b/cb/cd/ed/ea/aa/aa/aa", "b/bc/ca/aa/aa/aa/dd/ee"],
        _ => unreachable!("{shape} does not have from 11 to 16 cells"),
    }
}

/// Everything that a table's entries depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CliquePattern {
    /// The board, turned so that the last step of a solution is along a row.
    pub shape: Shape,
    /// That row.
    pub row: u8,
    /// The colours of the goal's tiles, row by row, four bits each and the first lowest.
    pub colours: u64,
}

impl CliquePattern {
    /// The patterns for a layout's solutions whose last step is along this axis.
    pub(super) fn all(layout: Layout, last: Axis) -> [CliquePattern; COLOURINGS] {
        let shape = if last == Axis::Row { layout.shape() } else { layout.shape().transposed() };
        let row = last.line(layout.shape(), layout.blank()) as u8;
        drawings(shape).map(|drawing| {
            let letters = drawing.bytes().filter(u8::is_ascii_lowercase);
            let colours =
                letters.rfold(0, |colours, letter| colours << 4 | u64::from(letter - b'a'));
            CliquePattern { shape, row, colours }
        })
    }

    pub(super) fn tiles(self) -> usize {
        self.shape.cells() - 1
    }

    /// The colour of the goal's nth tile.
    pub(super) fn colour(self, tile: u8) -> u8 {
        (self.colours >> (4 * tile)) as u8 & 0xf
    }

    /// How many tiles each colour has.
    pub(super) fn counts(self) -> Vec<usize> {
        let colours = (0..self.tiles() as u8).map(|tile| self.colour(tile));
        let count = |colour| colours.clone().filter(|&other| other == colour).count();
        (0..).map(count).take_while(|&count| count > 0).collect()
    }

    /// The sequences of its colours, which is also how many cliques each row or column has.
    pub(super) fn sequences(self) -> usize {
        let factorial = |count: usize| (1..=count as u64).product::<u64>();
        let alike: u64 = self.counts().into_iter().map(factorial).product();
        (factorial(self.tiles()) / alike) as usize
    }

    /// The words that hold a bit for each clique of one row or column.
    pub(super) fn words_per_line(self) -> usize {
        self.sequences().div_ceil(64)
    }

    /// The size of its table's entries.
    pub fn table_bytes(self) -> usize {
        (self.shape.width() + self.shape.height()) * self.words_per_line() * size_of::<u64>()
    }

    /// The size of the index that finds them.
    pub fn index_bytes(self) -> usize {
        size_of::<Ranking>()
    }

    /// The most memory that building it holds: its entries, two more bits for each, and the index's
    /// inverse.
    pub fn build_bytes(self) -> usize {
        3 * self.table_bytes() + 2 * self.index_bytes()
    }
}
