//! Exact tables, which hold the distance of every board. Answering a board is a look-up.

pub(super) mod distances;
pub(super) mod one_bit;

use std::sync::Arc;

use smallvec::SmallVec;

use self::{distances::DistanceTable, one_bit::OneBitTable};
use crate::{
    puzzle::{Frame, Move, MoveSet, Position, Tile},
    sys::bits::accelerated,
};

/// Boards whose entries are fetched from memory together, before any of them is read.
const PREFETCHED: usize = 128;

/// What a look-up finds for a solvable board.
#[derive(Clone, Copy)]
pub struct Distance {
    /// The length of a shortest solution.
    pub steps: u32,
    /// Every first move of a shortest solution, in the user's frame, if they were asked for.
    pub best_moves: Option<MoveSet>,
    /// How many solutions are shortest, if that was asked for and the table [knows](ExactTable::has_counts).
    pub solutions: Option<u64>,
    /// Where its letters end among the solutions, if those were asked for.
    pub letters_end: usize,
}

/// What a look-up is to find beside the distance.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub best_moves: bool,
    pub count: bool,
}

/// The exact table of one layout. Clones share its memory.
#[derive(Clone)]
pub enum ExactTable {
    Distances(Arc<DistanceTable>),
    OneBit(Arc<OneBitTable>),
}

impl ExactTable {
    /// Whether it holds how many shortest solutions each board has.
    #[inline]
    pub fn has_counts(&self) -> bool {
        matches!(self, ExactTable::Distances(_))
    }

    /// A shortest solution of a solvable position.
    pub fn solve(&self, position: &Position) -> Vec<Move> {
        match self {
            ExactTable::Distances(table) => {
                let entry = table.entry(table.place(position.each_home()));
                let distance = entry.expect("the position is solvable").distance();
                let mut moves = Vec::with_capacity(distance as usize);
                table.solve(position.each_home(), distance, |step| moves.push(step));
                moves
            }
            ExactTable::OneBit(table) => table.solve(position),
        }
    }

    /// Looks up boards that are packed end to end, up to the first that is not a valid board.
    /// Returns how many it looked up.
    ///
    /// `found` gets each one's distance, or `None` if it is unsolvable. The letters of each shortest
    /// solution are appended to `solutions`, if that is given.
    #[inline]
    pub fn lookup_many(
        &self,
        frame: &Frame,
        boards: &[Tile],
        Wanted { best_moves, count: wants_count }: Wanted,
        mut solutions: Option<&mut String>,
        mut found: impl FnMut(Option<Distance>),
    ) -> usize {
        let (cells, mut count) = (frame.shape().cells(), 0);
        match self {
            ExactTable::Distances(table) => {
                for block in boards.chunks(PREFETCHED * cells) {
                    let mut places = SmallVec::new();
                    accelerated(
                        #[inline(always)]
                        || match cells {
                            // A constant lets the compiler unroll every loop over a 3×3 board's tiles.
                            9 => locate(table, frame, block, 9, &mut places),
                            _ => locate(table, frame, block, cells, &mut places),
                        },
                    );
                    for (at, &place) in places.iter().enumerate() {
                        let entry = table.entry(place);
                        if let (Some(letters), Some(entry)) = (&mut solutions, entry) {
                            letters.reserve(entry.distance() as usize);
                            let homes = frame.homes(&block[at * cells..][..cells]);
                            let homes = homes.expect("the board was checked");
                            table.solve(homes, entry.distance(), |m| letters.push(frame.letter(m)));
                        }
                        found(entry.map(|entry| Distance {
                            steps: entry.distance(),
                            best_moves: best_moves.then(|| frame.user_moves(entry.best_moves())),
                            solutions: wants_count.then(|| table.solutions(place)),
                            letters_end: solutions.as_ref().map_or(0, |letters| letters.len()),
                        }));
                    }
                    count += places.len();
                    if places.len() * cells < block.len() {
                        break;
                    }
                }
            }
            ExactTable::OneBit(table) => {
                for position in boards.chunks(cells).map_while(|tiles| frame.position(tiles).ok()) {
                    found(position.is_solvable().then(|| {
                        let moves = table.solve(&position);
                        if let Some(letters) = &mut solutions {
                            letters.extend(moves.iter().map(|&step| frame.letter(step)));
                        }
                        let best = || frame.user_moves(table.best_moves(&position));
                        Distance {
                            steps: moves.len() as u32,
                            best_moves: best_moves.then(best),
                            solutions: None,
                            letters_end: solutions.as_ref().map_or(0, |letters| letters.len()),
                        }
                    }));
                    count += 1;
                }
            }
        }
        count
    }
}

/// Finds where the boards' entries are and starts to fetch them, up to the first invalid board.
#[inline(always)]
fn locate(
    table: &DistanceTable,
    frame: &Frame,
    boards: &[Tile],
    cells: usize,
    places: &mut SmallVec<[distances::Place; PREFETCHED]>,
) {
    for tiles in boards.chunks_exact(cells) {
        let Ok(homes) = frame.homes(tiles) else { break };
        let place = table.place(homes);
        table.prefetch(place);
        places.push(place);
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        puzzle::{Board, Frame, Move, Position},
        tables::Tables,
    };

    use super::*;

    #[test]
    fn both_kinds_of_table_give_the_same_kind_of_answer() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in ["2x4", "3x4"] {
            let frame = Frame::new(&Board::snail(size.parse().unwrap()));
            let Tables::Exact(table) = Tables::build(frame.layout()) else { panic!("{size}") };
            let mut positions = vec![Position::goal(frame.layout())];
            positions.extend((0..300).map(|_| Position::random(frame.layout(), &mut rng)));
            let mut boards: Vec<_> =
                positions.iter().flat_map(|each| frame.board(each).tiles().to_vec()).collect();
            boards.resize(boards.len() + 2 * frame.shape().cells(), 0);
            let (mut letters, mut found) = (String::new(), Vec::new());
            let count = table.lookup_many(
                &frame,
                &boards,
                Wanted { best_moves: true, count: false },
                Some(&mut letters),
                |each| found.push(each.unwrap()),
            );
            assert_eq!((count, found.len()), (301, 301), "it stops at an invalid board");

            let mut letters = letters.chars().filter_map(Move::from_letter);
            for (position, Distance { steps, best_moves, .. }) in positions.iter().zip(found) {
                let mut board = frame.board(position);
                letters
                    .by_ref()
                    .take(steps as usize)
                    .for_each(|step| assert!(board.slide(step).is_some()));
                assert!(frame.goal().is_reached_by(&board));
                let is_best = |&step: &Move| {
                    let mut child = position.clone();
                    child.slide(step) && table.solve(&child).len() < steps as usize
                };
                assert_eq!(
                    best_moves,
                    Some(frame.user_moves(Move::ALL.into_iter().filter(is_best).collect()))
                );
            }
        }
    }
}
