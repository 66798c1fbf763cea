//! Numbers the sequences of a pattern's colours, with look-ups that stay in the processor's cache.
//!
//! A sequence is divided into three parts. A part's *class* is how many tiles of each colour it has,
//! and its *place* is its number within that class. The sequences whose parts have the same three
//! classes are a *block* of consecutive numbers, in which the places are the digits.

use std::array;

use super::CliquePattern;

/// Some colours, four bits each, the first lowest.
pub(super) type Sequence = u64;

/// How many tiles of each colour a sequence has, four bits each.
type Counts = u64;

/// The most colours in a pattern.
pub(super) const COLOURS: usize = 5;

const PARTS: usize = 3;

/// The values of a part, which has up to five tiles.
const PART_VALUES: usize = COLOURS.pow(5);

/// A part has at most 126 classes.
const CLASSES: usize = 128;

#[derive(Clone, Copy, Default)]
struct Part {
    class: u8,
    place: u8,
}

#[derive(Clone, Copy, Default)]
struct Weights {
    /// The block's first number.
    first: u32,
    /// What the places of the second and third parts are multiplied by.
    second: u16,
    third: u16,
}

/// Numbers sequences from 0, with no gaps.
pub(super) struct Ranking {
    parts: [[Part; PART_VALUES]; PARTS],
    /// By the classes of the first two parts, which decide that of the third.
    weights: [[Weights; CLASSES]; CLASSES],
}

/// The inverse of a [`Ranking`].
pub(super) struct Sequences {
    /// For each part and each of its classes, the part's values in the order of their places.
    classes: [Vec<Vec<Sequence>>; PARTS],
    /// Each block's first number and its classes, in order.
    blocks: Vec<(usize, [usize; PARTS])>,
}

impl Ranking {
    pub fn new(pattern: CliquePattern) -> (Box<Ranking>, Sequences) {
        let mut ranking = Box::new(Ranking {
            parts: [[Part::default(); _]; _],
            weights: [[Weights::default(); _]; _],
        });
        let mut sequences = Sequences { classes: Default::default(), blocks: Vec::new() };
        let mut counts: [Vec<Counts>; PARTS] = Default::default();
        for (part, counts) in counts.iter_mut().enumerate() {
            let tiles = (4 * part..4 * part + 4).chain([12 + part]);
            let tiles = tiles.filter(|&tile| tile < pattern.tiles());
            for value in 0..COLOURS.pow(tiles.clone().count() as u32) {
                let colour = |digit| (value / COLOURS.pow(digit) % COLOURS) as u64;
                let digits = tiles.clone().zip(0..);
                let sequence = digits.clone().map(|(tile, at)| colour(at) << (4 * tile)).sum();
                let has = digits.map(|(_, at)| 1 << (4 * colour(at))).sum();
                let class = counts.iter().position(|&other| other == has);
                let class = class.unwrap_or_else(|| {
                    counts.push(has);
                    sequences.classes[part].push(Vec::new());
                    counts.len() - 1
                });
                let members = &mut sequences.classes[part][class];
                ranking.parts[part][values(sequence)[part]] =
                    Part { class: class as u8, place: members.len() as u8 };
                members.push(sequence);
            }
        }
        let all = pattern.counts().iter().rfold(0, |all, &count| all << 4 | count as Counts);
        let mut first = 0;
        for (a, in_first) in counts[0].iter().enumerate() {
            for (b, in_second) in counts[1].iter().enumerate() {
                let completes = |in_third: &Counts| in_first + in_second + in_third == all;
                let Some(c) = counts[2].iter().position(completes) else { continue };
                let sizes: [usize; PARTS] =
                    array::from_fn(|part| sequences.classes[part][[a, b, c][part]].len());
                let (second, third) = (sizes[0] as u16, (sizes[0] * sizes[1]) as u16);
                ranking.weights[a][b] = Weights { first: first as u32, second, third };
                sequences.blocks.push((first, [a, b, c]));
                first += sizes.iter().product::<usize>();
            }
        }
        (ranking, sequences)
    }

    /// A sequence's number.
    #[inline(always)]
    pub fn rank(&self, sequence: Sequence) -> usize {
        let [a, b, c] = values(sequence);
        let [a, b, c] = [self.parts[0][a], self.parts[1][b], self.parts[2][c]];
        let Weights { first, second, third } =
            self.weights[a.class as usize % CLASSES][b.class as usize % CLASSES];
        let digit = |part: Part, weight: u16| part.place as usize * weight as usize;
        first as usize + digit(a, 1) + digit(b, second) + digit(c, third)
    }
}

impl Sequences {
    /// A function that gives the sequence for each number. The numbers must rise, from `least` on.
    #[inline(always)]
    pub fn rising_from(&self, least: usize) -> impl FnMut(usize) -> Sequence {
        let mut block = self.blocks.partition_point(|&(first, _)| first <= least) - 1;
        #[inline(always)]
        move |rank| {
            while self.blocks.get(block + 1).is_some_and(|&(first, _)| first <= rank) {
                block += 1;
            }
            let (first, [a, b, c]) = self.blocks[block];
            let [a, b, c] = [&self.classes[0][a], &self.classes[1][b], &self.classes[2][c]];
            let (digits, a_count, b_count) =
                ((rank - first) as u32, a.len() as u32, b.len() as u32);
            let higher = digits / a_count;
            a[(digits % a_count) as usize]
                | b[(higher % b_count) as usize]
                | c[(higher / b_count) as usize]
        }
    }
}

/// Each part as a number with a digit for each tile. A part has four consecutive tiles, and one of
/// the last three.
#[inline(always)]
fn values(sequence: Sequence) -> [usize; PARTS] {
    const BASE: u64 = COLOURS as u64;
    // Neighbouring digits are joined in pairs, twice over.
    let pairs = sequence - (sequence >> 4 & 0x0f0f_0f0f_0f0f) * (0x10 - BASE);
    let fours = pairs - (pairs >> 8 & 0x00ff_00ff_00ff) * (0x100 - BASE * BASE);
    let value = |part: u32| {
        (fours >> (16 * part) & 0xffff) + (sequence >> (48 + 4 * part) & 0xf) * BASE.pow(4)
    };
    [value(0) as usize, value(1) as usize, value(2) as usize]
}
