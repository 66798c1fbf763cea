//! A proof that a table is exact, which shares only the numbering of entries with the builder.
//!
//! The stored bits are decoded into full distances, row by row. These are the true distances if the
//! goal's is 0, every slide changes the distance by 1, and every other entry has a slide that
//! lowers it. Every entry and every slide is checked.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{
    matrix::Transposition,
    placement::{CellSet, Permutation, Placement, permutations},
    table::Table,
};
use crate::{
    puzzle::{Cell, Shape},
    sys::bits::{accelerated, ones},
};

/// A broken invariant of a pattern table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Flaw {
    #[error("an entry in row {row} of a pattern table has no way down to the goal")]
    DeadEnd { row: usize },
    #[error("a move into row {row} of a pattern table does not change the distance by 1")]
    Jump { row: usize },
    #[error("a position {distance} moves from the goal has a wrong entry")]
    Wrong { distance: usize },
    #[error("only {reached} of the {rows} rows of a pattern table can be reached")]
    Unreachable { reached: usize, rows: usize },
}

/// Marks a decoded distance for which a lower neighbour has been seen.
const HAS_LOWER_NEIGHBOUR: u8 = 0x80;

/// A row that is decoded, and whose slides have not been checked from its side.
struct OpenRow {
    cells: CellSet,
    blank: Cell,
    distances: Vec<u8>,
}

pub fn verify(table: &Table) -> Result<(), Flaw> {
    let row_index = &table.row_index;
    let goal_row = row_index.row(table.pattern.homes, table.pattern.blank);
    let mut open = FxHashMap::from_iter([(goal_row, decode_goal_row(table, goal_row)?)]);
    let mut queue = VecDeque::from([goal_row]);
    let mut closed = vec![false; row_index.rows()];
    let mut by_row = Transposition::new(&table.bits, row_index.rows());
    while !by_row.step(&table.bits, |row| (row < row_index.rows()).then_some(row)) {}
    let mut move_tables = FxHashMap::default();

    while let Some(row) = queue.pop_front() {
        let mut here = open.remove(&row).expect("a queued row is open");
        closed[row] = true;
        for (from, to) in slides(row_index.shape, here.cells, here.blank) {
            let cells = here.cells ^ 1 << from ^ 1 << to;
            let next = row_index.row(cells, from);
            if closed[next] {
                continue;
            }
            let index = |cells: CellSet, cell| ones(cells).take_while(|&at| at < cell).count();
            let indices = (index(here.cells, from.into()), index(cells, to.into()));
            let ranks =
                move_tables.entry(indices).or_insert_with(|| move_table(row_index.tiles, indices));
            let there = open.entry(next).or_insert_with(|| {
                queue.push_back(next);
                OpenRow {
                    cells,
                    blank: from,
                    distances: decode(by_row.target.line(next), &here.distances, &ranks[1]),
                }
            });
            if !compare(&mut here.distances, &there.distances, &ranks[0])
                || !compare(&mut there.distances, &here.distances, &ranks[1])
            {
                return Err(Flaw::Jump { row: next });
            }
        }
        if here.distances.iter().fold(HAS_LOWER_NEIGHBOUR, |all, one| all & one) == 0 {
            return Err(Flaw::DeadEnd { row });
        }
    }
    match closed.iter().filter(|&&closed| closed).count() {
        reached if reached == row_index.rows() => Ok(()),
        reached => Err(Flaw::Unreachable { reached, rows: row_index.rows() }),
    }
}

/// [`Table::distance`] trusts the table, so these distances are then checked like all others.
fn decode_goal_row(table: &Table, row: usize) -> Result<OpenRow, Flaw> {
    let (cells, blank) = (table.pattern.homes, table.pattern.blank);
    let walk = |rank| {
        let permutation = Permutation::with_rank(rank);
        let placement = Placement { cells, permutation };
        let stored = table.entry(placement, blank);
        let distance = table.distance(placement, blank);
        let consistent = distance
            .filter(|&distance| distance < HAS_LOWER_NEIGHBOUR && distance >> 1 & 1 == stored);
        consistent.ok_or(Flaw::DeadEnd { row })
    };
    let ranks = 0..permutations(table.row_index.tiles);
    let mut distances = ranks.map(walk).collect::<Result<Vec<u8>, Flaw>>()?;
    distances[Permutation::GOAL.rank() as usize] = HAS_LOWER_NEIGHBOUR;
    Ok(OpenRow { cells, blank, distances })
}

/// Each slide, from and to, of a tile on `cells` into a cell that the blank can reach.
fn slides(shape: Shape, cells: CellSet, blank: Cell) -> Vec<(Cell, Cell)> {
    let (mut slides, mut pending, mut reached) = (Vec::new(), vec![blank], 1u32 << blank);
    while let Some(free) = pending.pop() {
        for next in shape.moves(free).map(|step| shape.after(free, step)) {
            if cells >> next & 1 == 1 {
                slides.push((next, free));
            } else if reached >> next & 1 == 0 {
                reached |= 1 << next;
                pending.push(next);
            }
        }
    }
    slides
}

/// The rank that each rank becomes when a tile moves from one index to another, and when it moves
/// back. Both lists are empty if the permutation stays the same.
fn move_table(tiles: usize, (from, to): (usize, usize)) -> [Vec<u16>; 2] {
    [(from, to), (to, from)].map(|(from, to)| {
        let moved = |rank| {
            let permutation = Permutation::with_rank(rank);
            let mut list: Vec<u8> =
                (0..tiles as u32).map(|at| permutation.tile(at) as u8).collect();
            let tile = list.remove(from);
            list.insert(to, tile);
            Permutation::of(list).rank() as u16
        };
        let count = if from == to { 0 } else { permutations(tiles) };
        (0..count).map(moved).collect()
    })
}

fn gather<'a>(distances: &'a [u8], ranks: &[u16]) -> std::borrow::Cow<'a, [u8]> {
    match ranks {
        [] => distances.into(),
        _ => ranks.iter().map(|&rank| distances[rank as usize]).collect(),
    }
}

/// A row's distances, from its stored bits and the distances of a neighbouring row.
fn decode(words: &[u64], neighbours: &[u8], ranks: &[u16]) -> Vec<u8> {
    let mut distances = gather(neighbours, ranks).into_owned();
    accelerated(
        #[inline(always)]
        || {
            for (distances, word) in distances.chunks_mut(64).zip(words) {
                for (bit, distance) in distances.iter_mut().enumerate() {
                    let above = distance.wrapping_add(1);
                    let wrong = (above ^ ((word >> bit) as u8) << 1) & 2;
                    *distance = above.wrapping_sub(wrong) & !HAS_LOWER_NEIGHBOUR;
                }
            }
        },
    );
    distances
}

/// Whether each distance differs by 1 from its neighbour's. Marks those whose neighbour is lower.
fn compare(distances: &mut [u8], neighbours: &[u8], ranks: &[u16]) -> bool {
    let mut faults = 0;
    for (own, other) in distances.iter_mut().zip(gather(neighbours, ranks).iter()) {
        let (a, b) = (*own & !HAS_LOWER_NEIGHBOUR, other & !HAS_LOWER_NEIGHBOUR);
        faults |= a.abs_diff(b) ^ 1;
        *own |= if b < a { HAS_LOWER_NEIGHBOUR } else { 0 };
    }
    faults == 0
}
