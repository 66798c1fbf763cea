//! Boards in the user's own numbering.

use std::fmt;

use super::{BoardError, Cell, Cells, Goal, Move, Neighbours, Shape, goal};

/// The number on a tile. 0 is the blank.
pub type Tile = u8;

/// An integer type in which tiles may be given.
pub trait TileNumber: Copy {
    /// The value, or the nearest that an `i64` holds.
    fn number(self) -> i64;
}

impl<T: Copy + TryInto<i64>> TileNumber for T {
    #[inline(always)]
    fn number(self) -> i64 {
        self.try_into().unwrap_or(i64::MAX)
    }
}

/// An arrangement of tiles, valid by construction. Any board may serve as a goal.
///
/// Its tiles all differ, unless it was made for a [`Goal`] that repeats some.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// Its shape and its tiles.
    cells: Goal,
    blank: Cell,
}

impl Board {
    /// The board with these tiles, row by row.
    #[inline]
    pub fn new<T: TileNumber>(shape: Shape, tiles: &[T]) -> Result<Board, BoardError> {
        check(shape, tiles)?;
        let mut inline = [0; 32];
        if tiles.len() > inline.len() {
            let tiles = tiles.iter().map(|&tile| tile.number() as Tile).collect();
            return Ok(Board::from_valid(shape, tiles));
        }
        // The blank's place is random, so a search that stops there costs a mispredicted branch.
        let mut blank = 0;
        for (cell, (slot, &tile)) in inline.iter_mut().zip(tiles).enumerate() {
            *slot = tile.number() as Tile;
            blank = std::hint::select_unpredictable(*slot == 0, cell, blank);
        }
        let cells = Goal::of_board(shape, Cells::from_buf_and_len(inline, tiles.len()), true);
        Ok(Board { cells, blank: blank as Cell })
    }

    /// The same, except that tiles may repeat. Only a goal that repeats them too can be reached.
    pub fn with_repeats<T: TileNumber>(shape: Shape, tiles: &[T]) -> Result<Board, BoardError> {
        Board::new(shape, tiles).or_else(|_| match goal::count(shape, tiles, None)?[0] {
            1 => {
                let tiles = tiles.iter().map(|&tile| tile.number() as Tile).collect();
                Ok(Board::from_cells(Goal::of_board(shape, tiles, false)))
            }
            count => Err(BoardError::Blanks { count }),
        })
    }

    /// The square board with these tiles, row by row.
    ///
    /// ```
    /// let board = slidesolve::Board::square(&[1, 3, 0, 4, 2, 5, 7, 8, 6])?;
    /// assert_eq!(board.to_string(), "1 3 0/4 2 5/7 8 6");
    /// # Ok::<(), slidesolve::BoardError>(())
    /// ```
    pub fn square<T: TileNumber>(tiles: &[T]) -> Result<Board, BoardError> {
        Board::new(Shape::holding(tiles.len(), 0)?, tiles)
    }

    /// The board with these tiles, which all differ.
    pub(super) fn from_valid(shape: Shape, tiles: Cells) -> Board {
        Board::from_cells(Goal::of_board(shape, tiles, true))
    }

    fn from_cells(cells: Goal) -> Board {
        let blank = cells.tiles.iter().position(|&tile| tile == 0);
        Board { blank: blank.expect("a valid board has a blank") as Cell, cells }
    }

    /// The default goal: 1, 2, … and the blank last.
    pub fn standard(shape: Shape) -> Board {
        Board::from_valid(shape, shape.each_cell().skip(1).chain([0]).collect())
    }

    /// The goal of most papers: the blank, then 1, 2, ….
    pub fn blank_first(shape: Shape) -> Board {
        Board::from_valid(shape, shape.each_cell().collect())
    }

    /// The goal that spirals clockwise from the top left and ends with the blank.
    pub fn snail(shape: Shape) -> Board {
        let mut tiles = Cells::from_elem(0, shape.cells());
        let mut headings = [Move::Right, Move::Down, Move::Left, Move::Up];
        let mut cell = 0;
        for tile in shape.each_cell().skip(1) {
            tiles[cell as usize] = tile;
            cell = loop {
                match shape.neighbour(cell, headings[0]) {
                    Some(next) if tiles[next as usize] == 0 => break next,
                    _ => headings.rotate_left(1),
                }
            };
        }
        Board::from_valid(shape, tiles)
    }

    /// The board's shape.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.cells.shape
    }

    /// The tiles, row by row.
    #[inline]
    pub fn tiles(&self) -> &[Tile] {
        &self.cells.tiles
    }

    /// The blank's cell.
    #[inline]
    pub fn blank(&self) -> Cell {
        self.blank
    }

    /// Moves the blank and returns the tile that slid, or `None` at the board's edge.
    #[inline]
    pub fn slide(&mut self, step: Move) -> Option<Tile> {
        let blank = self.blank;
        (self.slide_all([step]) == 1).then(|| self.tiles()[blank as usize])
    }

    /// Makes some moves, up to the first that would leave the board, and counts those that it made.
    #[inline]
    pub(crate) fn slide_all(&mut self, steps: impl IntoIterator<Item = Move>) -> usize {
        let (neighbours, tiles) = (Neighbours::of(self.cells.shape), &mut self.cells.tiles[..]);
        let (mut blank, mut made) = (self.blank, 0);
        for step in steps {
            let next = neighbours.after(blank)[step as usize];
            if next == blank {
                break;
            }
            tiles[blank as usize] = tiles[next as usize];
            (blank, made) = (next, made + 1);
        }
        (tiles[blank as usize], self.blank) = (0, blank);
        made
    }
}

/// A square board, as [`Board::square`] makes it.
impl<T: TileNumber, const N: usize> TryFrom<&[T; N]> for Board {
    type Error = BoardError;

    fn try_from(tiles: &[T; N]) -> Result<Board, BoardError> {
        Board::square(tiles)
    }
}

/// A square board, as [`Board::square`] makes it.
impl<T: TileNumber> TryFrom<&[T]> for Board {
    type Error = BoardError;

    fn try_from(tiles: &[T]) -> Result<Board, BoardError> {
        Board::square(tiles)
    }
}

impl AsRef<Goal> for Board {
    #[inline]
    fn as_ref(&self) -> &Goal {
        &self.cells
    }
}

impl From<Board> for Goal {
    #[inline]
    fn from(board: Board) -> Goal {
        board.cells
    }
}

/// Prints `1 2 3/4 5 6/7 8 0`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells.fmt(f)
    }
}

/// Checks that `tiles` holds each of a shape's tiles once.
#[inline(always)]
pub(super) fn check<T: TileNumber>(shape: Shape, tiles: &[T]) -> Result<(), BoardError> {
    let cells = shape.cells();
    // A small board is checked with one bit for each tile. Any tile above 62 sets bit 63.
    let bit = |&tile: &T| 1u64 << (tile.number() as u64).min(63);
    if cells < 64 && tiles.len() == cells {
        let seen = tiles.iter().map(bit).fold(0, |seen, bit| seen | bit);
        if seen == (1 << cells) - 1 {
            return Ok(());
        }
    }
    find_fault(cells, tiles)
}

/// The slow check, which works for any size and says what is wrong.
#[inline(never)]
fn find_fault<T: TileNumber>(cells: usize, tiles: &[T]) -> Result<(), BoardError> {
    if tiles.len() != cells {
        let count = tiles.len();
        return Err(BoardError::Count { count, cells });
    }
    let mut seen = [false; 256];
    let mut twice = None;
    for tile in tiles.iter().map(|&tile| tile.number()) {
        let tile = u32::try_from(tile).map_err(|_| BoardError::NotATile(tile))?;
        let last = (cells - 1) as Tile;
        let slot = seen[..cells].get_mut(tile as usize);
        if std::mem::replace(slot.ok_or(BoardError::Range { tile, last })?, true) {
            twice = twice.or(Some(tile as Tile));
        }
    }
    twice.map_or(Ok(()), |twice| {
        let missing = seen.iter().take_while(|&&seen| seen).count() as Tile;
        Err(BoardError::Repeat { twice, missing })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snail_spirals_inward() {
        let snail = |size: &str| Board::snail(size.parse().unwrap()).to_string();
        assert_eq!(snail("3x3"), "1 2 3/8 0 4/7 6 5");
        assert_eq!(snail("4x4"), "1 2 3 4/12 13 14 5/11 0 15 6/10 9 8 7");
        assert_eq!(snail("2x3"), "1 2/0 3/5 4");
    }

    #[test]
    fn a_bad_board_is_refused_with_its_cause() {
        let cause = |tiles: &[u32]| {
            let shape = Shape::new(2, 2).unwrap();
            Board::new(shape, tiles).unwrap_err().to_string()
        };
        assert_eq!(cause(&[1, 1, 3, 0]), "tile 1 appears twice and 2 is missing");
        assert_eq!(cause(&[1, 2, 0]), "there are 3 tiles where 4 are needed");
        assert!(cause(&[1, 2, 259, 0]).starts_with("tile 259 is out of range"));
    }
}
