//! Each cell's neighbours and coordinates, computed once so that inner loops need not divide.

use std::sync::OnceLock;

use super::{Cell, Move, MoveSet, Shape};

/// A cell numbered `row * stride + column`, where the stride may be more than the board's width.
///
/// With a stride of 8 or 16, the row and the column are bit fields. With a stride equal to the
/// width, a grid cell is an ordinary [`Cell`].
pub(crate) type GridCell = u8;

/// The neighbour table of one shape. Its arrays have an entry for every byte, so that indexing
/// them needs no bounds check.
pub(crate) struct Neighbours {
    after: [[GridCell; 4]; 256],
    moves: [MoveSet; 256],
    coordinates: [[u8; 2]; 256],
}

impl Neighbours {
    /// The table for a shape's ordinary cells.
    #[inline]
    pub fn of(shape: Shape) -> &'static Neighbours {
        Neighbours::on_grid(shape, shape.width())
    }

    /// The table for [`GridCell`]s with this stride, which is from the shape's width to 16.
    #[inline]
    pub fn on_grid(shape: Shape, stride: usize) -> &'static Neighbours {
        type ByPadding = [OnceLock<Box<Neighbours>>; Shape::MAX_SIDE - 1];
        static TABLES: [ByPadding; Shape::COUNT] = [const { [const { OnceLock::new() }; _] }; _];
        let table = &TABLES[shape.index()][stride - shape.width()];
        table.get_or_init(|| Box::new(Neighbours::new(shape, stride)))
    }

    fn new(shape: Shape, stride: usize) -> Neighbours {
        let mut table = Neighbours {
            after: [[0; 4]; _],
            moves: [MoveSet::default(); _],
            coordinates: [[0; 2]; _],
        };
        for cell in shape.each_cell() {
            let here = shape.grid_cell(cell, stride);
            let after = |step| shape.grid_cell(shape.neighbour(cell, step).unwrap_or(cell), stride);
            table.after[here as usize] = Move::ALL.map(after);
            table.moves[here as usize] = shape.moves(cell);
            table.coordinates[here as usize] = [shape.row(cell) as u8, shape.column(cell) as u8];
        }
        table
    }

    /// Where each of [`Move::ALL`] takes a blank on `cell`. A move off the board leaves it there.
    #[inline(always)]
    pub fn after(&self, cell: GridCell) -> &[GridCell; 4] {
        &self.after[cell as usize]
    }

    /// The moves that keep a blank on `cell` on the board.
    #[inline(always)]
    pub fn moves(&self, cell: GridCell) -> MoveSet {
        self.moves[cell as usize]
    }

    /// A cell's row and column.
    #[inline(always)]
    pub fn coordinates(&self, cell: GridCell) -> [u8; 2] {
        self.coordinates[cell as usize]
    }
}

impl Shape {
    /// The number of `cell` on a grid with this stride.
    #[inline]
    pub(crate) const fn grid_cell(self, cell: Cell, stride: usize) -> GridCell {
        (self.row(cell) * stride + self.column(cell)) as GridCell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_changes_one_coordinate_unless_it_would_leave_the_board() {
        for shape in Shape::all() {
            for stride in [shape.width(), Shape::MAX_SIDE] {
                let table = Neighbours::on_grid(shape, stride);
                for cell in shape.each_cell().map(|cell| shape.grid_cell(cell, stride)) {
                    let (y, x) = (cell as usize / stride, cell as usize % stride);
                    assert_eq!(table.coordinates(cell), [y as u8, x as u8]);
                    let targets =
                        [(y.wrapping_sub(1), x), (y + 1, x), (y, x.wrapping_sub(1)), (y, x + 1)];
                    for (step, (y, x)) in Move::ALL.into_iter().zip(targets) {
                        let legal = y < shape.height() && x < shape.width();
                        let expected = if legal { (y * stride + x) as u8 } else { cell };
                        assert_eq!(table.after(cell)[step as usize], expected);
                        assert_eq!(table.moves(cell).contains(step), legal);
                    }
                }
            }
        }
    }
}
