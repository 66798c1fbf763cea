//! A partial solution: the moves so far, and the smaller puzzle that they leave.

use std::ops::Range;

use crate::puzzle::{Board, Cell, Frame, Move, Position, Shape, Tile};

/// [`PartialSolution::between`] keeps at least this many rows and columns, so that tiles have room
/// to pass.
const MIN_CROPPED_SIDE: usize = 5;

/// Moves made so far, and what is left to solve.
///
/// What is left is always a canonical [`Position`]: at least as wide as it is high, with the
/// blank's home in its left half. So its last column is always the line to solve next.
#[derive(Clone, Debug)]
pub struct PartialSolution {
    remaining: Position,
    /// For each move on `remaining`, the same move on the original board. Cropping can mirror or
    /// transpose it.
    original_moves: [Move; 4],
    moves: Vec<Move>,
}

impl PartialSolution {
    /// No moves yet, on the way from `position` to its goal.
    pub fn new(position: &Position) -> PartialSolution {
        PartialSolution {
            remaining: position.clone(),
            original_moves: Move::ALL,
            moves: Vec::new(),
        }
    }

    /// No moves yet, on the way from one position to another of the same layout. The puzzle is
    /// cropped to the rectangle where they differ, which on a large board may be small.
    pub fn between(from: &Position, to: &Position) -> PartialSolution {
        let shape = from.shape();
        let differs = |&cell: &Cell| from.homes()[cell as usize] != to.homes()[cell as usize];
        let cells = shape.each_cell().filter(differs).chain([from.blank()]);
        let span = |axis: fn(Shape, Cell) -> usize, side: usize| {
            let lines = cells.clone().map(|cell| axis(shape, cell));
            let (low, high) = lines.fold((side, 0), |(low, high), at| (low.min(at), high.max(at)));
            let length = (high - low + 1).max(MIN_CROPPED_SIDE).min(side);
            let start = low.saturating_sub((length - (high - low + 1)) / 2).min(side - length);
            start..start + length
        };
        let mut partial = PartialSolution::new(from);
        partial.crop(to, span(Shape::row, shape.height()), span(Shape::column, shape.width()));
        partial
    }

    /// What is left to solve.
    pub fn remaining(&self) -> &Position {
        &self.remaining
    }

    /// The moves so far.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Makes a move on what is left. A move that undoes the last one cancels it.
    pub fn slide(&mut self, step: Move) {
        let legal = self.remaining.slide(step);
        debug_assert!(legal);
        append(&mut self.moves, self.original_moves[step as usize]);
    }

    /// Leaves out the last column, which must be solved.
    pub fn drop_column(&mut self) {
        let (goal, shape) = (Position::goal(self.remaining.layout()), self.remaining.shape());
        self.crop(&goal, 0..shape.height(), 0..shape.width() - 1);
    }

    /// Reduces what is left to a rectangle, with `goal` as its goal. Outside the rectangle, every
    /// tile must already be where `goal` has it.
    fn crop(&mut self, goal: &Position, rows: Range<usize>, columns: Range<usize>) {
        let shape = Shape::new(columns.len(), rows.len()).expect("the rectangle is a board");
        let pieces = |position: &Position| -> Vec<Cell> {
            let lines = position.homes().chunks(position.shape().width());
            let lines = lines.take(rows.end).skip(rows.start);
            lines.flat_map(|line| &line[columns.clone()]).copied().collect()
        };
        // The tiles are numbered from 1 in the goal's order, and the blank keeps 0.
        let mut tiles: [Tile; 256] = [0; 256];
        let numbered = pieces(goal).into_iter().filter(|&piece| piece != goal.layout().blank());
        numbered.zip(1..=Tile::MAX).for_each(|(piece, tile)| tiles[piece as usize] = tile);
        let board = |position| -> Vec<Tile> {
            pieces(position).iter().map(|&piece| tiles[piece as usize]).collect()
        };
        let frame = Frame::new(&Board::new(shape, &board(goal)).expect("the blank is inside"))
            .in_metric(self.remaining.metric());
        self.remaining =
            frame.position(&board(&self.remaining)).expect("the same tiles are inside");
        self.original_moves =
            Move::ALL.map(|step| self.original_moves[frame.user_move(step) as usize]);
    }
}

/// Adds `step` to `moves`, or removes the last move if `step` undoes it.
pub fn append(moves: &mut Vec<Move>, step: Move) {
    if moves.pop_if(|last| *last == step.reverse()).is_none() {
        moves.push(step);
    }
}
