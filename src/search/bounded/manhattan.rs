//! IDA* (Korf, 1985) with Manhattan distance and linear conflicts. It needs no tables, and works on
//! any shape.
//!
//! Tiles that are in their home row but out of order cannot pass each other there. All but a
//! longest increasing subsequence of them must leave the row and come back, at two moves each, and
//! likewise in columns (Hansson, Mayer and Yung, 1992). A move changes this estimate by exactly 1.

use std::sync::Arc;

use super::{
    automaton::AutomatonState,
    first_bound,
    sweep::{Claims, Subtrees, Sweep},
};
use crate::{
    puzzle::{Cell, GridCell, Move, MoveSet, Neighbours, Position, Shape},
    search::{Bounds, Lease, OutOfMemory, Search, SearchStatus, SharedWork, TimeSlice},
};

/// Steps between checks of the clock: about 20 µs.
const STEPS_PER_CLOCK_CHECK: usize = 2048;

/// Threads share out the subtrees at this depth, of which a long iteration has thousands. Each of them
/// walks all of the tree above it.
const SHARED_DEPTH: usize = 14;

/// Grid cells have the row in the high four bits and the column in the low four.
const STRIDE: usize = 16;

/// A row, or 16 plus a column.
type Line = u8;

/// The row of `grid_cell` if `step` is vertical, and otherwise its column.
#[inline]
fn crossed(grid_cell: GridCell, step: Move) -> Line {
    match step {
        Move::Up | Move::Down => grid_cell >> 4,
        Move::Left | Move::Right => 16 | grid_cell & 15,
    }
}

/// The board as it is changed in place.
#[derive(Clone)]
struct WorkingBoard {
    shape: Shape,
    neighbours: &'static Neighbours,
    blank: GridCell,
    /// The home of the tile on each grid cell. The blank's entry means nothing.
    homes: [GridCell; 256],
    /// For each line, how many of its own tiles must leave it.
    conflicts: [u8; 32],
}

impl WorkingBoard {
    fn new(position: &Position) -> WorkingBoard {
        let shape = position.shape();
        let grid_cell = |cell: Cell| shape.grid_cell(cell, STRIDE);
        let mut board = WorkingBoard {
            shape,
            neighbours: Neighbours::on_grid(shape, STRIDE),
            blank: grid_cell(position.blank()),
            homes: [0; 256],
            conflicts: [0; 32],
        };
        for (cell, &home) in shape.each_cell().zip(position.homes()) {
            board.homes[grid_cell(cell) as usize] = grid_cell(home);
        }
        for line in (0..shape.height()).chain(16..16 + shape.width()) {
            board.conflicts[line] = board.count_conflicts(line as Line);
        }
        board
    }

    #[inline]
    fn moves(&self) -> MoveSet {
        self.neighbours.moves(self.blank)
    }

    #[inline]
    fn slide(&mut self, step: Move) {
        let from = self.neighbours.after(self.blank)[step as usize];
        self.homes[self.blank as usize] = self.homes[from as usize];
        self.blank = from;
    }

    /// Counts the tiles that must leave a line, by patience sorting with a bit for the top of each
    /// pile. There are as many piles as the longest increasing subsequence has tiles, so each tile
    /// that starts no pile is a conflict.
    fn count_conflicts(&self, line: Line) -> u8 {
        // Rotating by four bits swaps row and column, so one loop serves both kinds of line.
        let (rotation, length) = match line {
            ..16 => (0, self.shape.width()),
            _ => (4, self.shape.height()),
        };
        let (mut tops, mut conflicts) = (0u32, 0);
        for along in 0..length as u8 {
            let grid_cell = (line << 4 | along).rotate_left(rotation);
            let home = self.homes[grid_cell as usize].rotate_left(rotation);
            let belongs = (home >> 4 == line & 15) & (grid_cell != self.blank);
            let tile = u32::from(belongs) << (home & 15);
            let larger = tops & tile.wrapping_neg();
            tops ^= tile | larger & larger.wrapping_neg();
            conflicts += u8::from(larger != 0);
        }
        conflicts
    }
}

/// A position on the current path.
#[derive(Clone, Copy)]
struct PathEntry {
    automaton: AutomatonState,
    estimate: u16,
    untried: MoveSet,
    /// The move that led here, the moved tile's home line, and that line's conflicts before.
    undo: (Move, Line, u8),
}

/// One thread's place in an iteration.
struct Walk {
    board: WorkingBoard,
    bound: u32,
    path: Vec<PathEntry>,
    /// How many subtrees at [`SHARED_DEPTH`] it has come to.
    passed: usize,
    /// The subtree that it has claimed last.
    claimed: Option<usize>,
}

impl Walk {
    /// Makes a move from the end of the path, unless it leads beyond the bound.
    #[inline]
    fn try_move(&mut self, parent: PathEntry, step: Move) {
        let board = &mut self.board;
        let from = board.neighbours.after(board.blank)[step as usize];
        let line = crossed(board.homes[from as usize], step);
        let before = line.abs_diff(crossed(from, step));
        let after = line.abs_diff(crossed(board.blank, step));
        let old = board.conflicts[line as usize];
        let may_change = after == 0 || before == 0 && old > 0;
        let allowance = self.bound - self.path.len() as u32;
        let mut estimate = parent.estimate + u16::from(after) - u16::from(before);
        if !may_change && u32::from(estimate) > allowance {
            return;
        }

        board.slide(step);
        if may_change {
            let new = board.count_conflicts(line);
            estimate = estimate + 2 * u16::from(new) - 2 * u16::from(old);
            if u32::from(estimate) > allowance {
                return board.slide(step.reverse());
            }
            board.conflicts[line as usize] = new;
        }
        let automaton = parent.automaton.after(step);
        self.path.push(PathEntry {
            automaton,
            estimate,
            untried: automaton.allowed(board.moves()),
            undo: (step, line, old),
        });
    }

    #[inline]
    fn backtrack(&mut self) {
        if let Some(PathEntry { undo: (step, line, conflicts), .. }) = self.path.pop()
            && !self.path.is_empty()
        {
            self.board.slide(step.reverse());
            self.board.conflicts[line as usize] = conflicts;
        }
    }

    /// Enters the subtree that it has just come to, or leaves it to another thread.
    fn claim(&mut self, claims: &Claims<Vec<Move>>) {
        if self.claimed.is_none_or(|claimed| claimed < self.passed) {
            self.claimed = Some(claims.take(1).start);
        }
        if self.claimed != Some(self.passed) {
            self.backtrack();
        }
        self.passed += 1;
    }

    /// Its place in the order of solutions. One above the subtrees comes before the next of them.
    fn subtree(&self) -> usize {
        self.passed - usize::from(self.path.len() > SHARED_DEPTH)
    }
}

/// The search to one bound.
struct Iteration {
    board: WorkingBoard,
    estimate: u16,
    bound: u32,
    first_moves: MoveSet,
}

impl Subtrees for Iteration {
    type Walk = Walk;
    type Solution = Vec<Move>;

    fn start(&self) -> Walk {
        let mut path = Vec::with_capacity(self.bound as usize + 1);
        path.push(PathEntry {
            automaton: AutomatonState::EMPTY,
            estimate: self.estimate,
            untried: self.board.moves() & self.first_moves,
            undo: (Move::Up, 0, 0),
        });
        Walk { board: self.board.clone(), bound: self.bound, path, passed: 0, claimed: None }
    }

    fn bytes(walk: &Walk) -> usize {
        walk.path.capacity() * size_of::<PathEntry>()
    }

    fn walk(&self, walk: &mut Walk, claims: &Claims<Vec<Move>>, slice: TimeSlice) -> (u64, bool) {
        let mut nodes = 0;
        while walk.subtree() < claims.end() {
            for _ in 0..STEPS_PER_CLOCK_CHECK {
                let depth = walk.path.len();
                let Some(last) = walk.path.last_mut() else { return (nodes, false) };
                let entry = *last;
                if entry.estimate == 0 {
                    let moves = walk.path[1..].iter().map(|entry| entry.undo.0);
                    claims.solve(walk.subtree(), moves.collect());
                    return (nodes, false);
                }
                let Some(step) = last.untried.next() else {
                    walk.backtrack();
                    continue;
                };
                nodes += 1;
                walk.try_move(entry, step);
                if depth == SHARED_DEPTH && walk.path.len() > depth {
                    walk.claim(claims);
                }
            }
            if slice.is_over() {
                return (nodes, true);
            }
        }
        (nodes, false)
    }
}

/// IDA* with this heuristic.
pub struct IdaStar {
    sweep: Arc<Sweep<Iteration>>,
    upper: u32,
    /// The nodes of the iterations before this one.
    nodes: u64,
    lease: Lease,
}

impl IdaStar {
    pub fn new(position: &Position, bounds: Bounds, lease: Lease) -> IdaStar {
        let board = WorkingBoard::new(position);
        let conflicts: u32 = board.conflicts.iter().map(|&count| u32::from(count)).sum();
        let estimate = position.manhattan() + 2 * conflicts;
        let first = Iteration {
            board,
            estimate: estimate as u16,
            bound: first_bound(estimate, bounds),
            first_moves: bounds.first_moves,
        };
        IdaStar { sweep: sweep(first), upper: bounds.upper, nodes: 0, lease }
    }
}

fn sweep(iteration: Iteration) -> Arc<Sweep<Iteration>> {
    // The subtrees are counted only as they are found.
    Arc::new(Sweep::new(iteration, usize::MAX))
}

impl Search for IdaStar {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        while self.lower_bound() <= self.upper {
            if !self.sweep.run(slice) {
                let (walks, bytes) = self.sweep.walks();
                self.lease.resize(walks * bytes)?;
                return Ok(SearchStatus::Paused);
            } else if let Some(moves) = self.sweep.solution() {
                return Ok(SearchStatus::Solved(moves));
            }
            self.nodes += self.sweep.nodes();
            let last = self.sweep.subtrees();
            self.sweep =
                sweep(Iteration { board: last.board.clone(), bound: last.bound + 2, ..*last });
        }
        Ok(SearchStatus::AboveUpperBound)
    }

    fn lower_bound(&self) -> u32 {
        self.sweep.subtrees().bound
    }

    fn nodes(&self) -> u64 {
        self.nodes + self.sweep.nodes()
    }

    fn shared_work(&self) -> Option<Arc<dyn SharedWork>> {
        Some(self.sweep.clone())
    }
}
