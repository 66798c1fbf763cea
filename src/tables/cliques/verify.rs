//! Checks every entry against a plain search that keeps whole distances, and works out each step afresh.
//! It shares only the numbering of entries with the builder.

use std::array;

use super::{Axis, CliqueTable, ranking::Ranking};
use crate::{puzzle::Nibbles, tables::patterns::Flaw};

const UNREACHED: u8 = u8::MAX;

impl CliqueTable {
    pub fn verify(&self) -> Result<(), Flaw> {
        let (pattern, (ranking, sequences)) = (self.pattern, Ranking::new(self.pattern));
        let (shape, per_line) = (pattern.shape, 64 * pattern.words_per_line());
        let first = |axis: Axis, line: usize| (axis as usize * shape.height() + line) * per_line;
        let mut distances = vec![UNREACHED; 64 * self.words.len()];
        distances[first(Axis::Row, pattern.row.into()) + ranking.rank(pattern.colours)] = 0;
        let mut reached = 0;
        for distance in 0..UNREACHED - 1 {
            let (axis, before) = (Axis::Row.turned(distance.into()), reached);
            let (length, lines) = (axis.length(shape), axis.across().length(shape));
            for line in 0..lines {
                let (mut layer, mut sequence_of) = (Vec::new(), sequences.rising_from(0));
                let start = first(axis, line);
                for rank in memchr::memchr_iter(distance, &distances[start..][..per_line]) {
                    let bit = self.words[(start + rank) / 64] >> (rank % 64) & 1;
                    if bit as u8 != distance >> 1 & 1 {
                        return Err(Flaw::Wrong { distance: distance.into() });
                    }
                    layer.push(sequence_of(rank));
                }
                reached += layer.len();
                for along in 0..length {
                    let read = read_across(lines, length, line * length + along);
                    let ranks: Vec<_> =
                        layer.iter().map(|&each| ranking.rank(read(each))).collect();
                    let crossing = &mut distances[first(axis.across(), along)..];
                    for rank in ranks {
                        crossing[rank] = crossing[rank].min(distance + 1);
                    }
                }
            }
            if reached == before {
                break;
            }
        }
        match (shape.width() + shape.height()) * pattern.sequences() {
            rows if rows == reached => Ok(()),
            rows => Err(Flaw::Unreachable { reached, rows }),
        }
    }
}

/// A function that lays a sequence out line by line, with the blank on one cell, and reads it across the lines.
fn read_across(lines: usize, length: usize, blank: usize) -> impl Fn(u64) -> u64 {
    let cells = (0..length).flat_map(|along| (0..lines).map(move |line| line * length + along));
    let mut shifts = [0; Nibbles::MAX_CELLS];
    for (place, cell) in cells.filter(|&cell| cell != blank).enumerate() {
        shifts[cell - usize::from(cell > blank)] = 4 * place;
    }
    // Where each byte's two tiles go.
    let pairs: [[u64; 256]; 8] = array::from_fn(|at| {
        array::from_fn(|byte| {
            (byte as u64 & 0xf) << shifts[2 * at] | (byte as u64 >> 4) << shifts[2 * at + 1]
        })
    });
    move |sequence| {
        sequence.to_le_bytes().into_iter().zip(&pairs).map(|(byte, to)| to[byte as usize]).sum()
    }
}
