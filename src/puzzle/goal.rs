//! Goals that repeat tiles, or leave cells free.

use std::fmt;

use super::{Board, BoardError, Cell, Cells, Shape, Tile, TileNumber};

/// What a board has to reach. It may repeat a tile, and may leave cells free. Any [`Board`] serves as
/// one too.
///
/// A board for it has each tile as often as it does. Any other tiles appear once, and may end on
/// any free cell. So may the blank, unless the goal has a 0.
///
/// ```
/// let goal: slidesolve::Goal = "1 1 1/2 2 2/3 3 0".parse()?;
/// let board = goal.board(&[1, 1, 0, 2, 2, 1, 3, 3, 2])?;
/// assert_eq!(slidesolve::solve((board, goal))?.moves(), Some("DD"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub(super) shape: Shape,
    pub(super) tiles: Cells,
    /// How many cells are free.
    free: u16,
    is_standard: bool,
}

impl Goal {
    /// The number that marks a free cell. A 16×16 board has a tile with this number too, so there it
    /// marks free cells only if it appears more than once.
    pub const FREE: Tile = Tile::MAX;

    /// The goal with these tiles, row by row.
    pub fn new<T: TileNumber>(shape: Shape, tiles: &[T]) -> Result<Goal, BoardError> {
        if let Ok(board) = Board::new(shape, tiles) {
            return Ok(board.into());
        }
        let counts = count(shape, tiles, Some(Goal::FREE))?;
        let mut tiles: Cells = tiles.iter().map(|tile| tile.number() as Tile).collect();
        let free = match counts[Goal::FREE as usize] {
            1 if shape.cells() > Goal::FREE.into() => 0,
            free => free as u16,
        };
        match (counts[0], free) {
            (2.., _) | (0, 0) => Err(BoardError::Blanks { count: counts[0] }),
            (0, 1) => {
                // Only the blank is left for that cell.
                tiles.iter_mut().filter(|tile| **tile == Goal::FREE).for_each(|tile| *tile = 0);
                Goal::new(shape, &tiles)
            }
            _ => Ok(Goal { shape, tiles, free, is_standard: false }),
        }
    }

    /// The goal with these tiles, which have one blank and no free cell.
    #[inline]
    pub(super) fn of_board(shape: Shape, tiles: Cells, is_standard: bool) -> Goal {
        Goal { shape, tiles, free: 0, is_standard }
    }

    /// The goal's shape.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The tiles, row by row, with [`Goal::FREE`] on the free cells.
    #[inline]
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Whether any tile may end on this cell.
    #[inline]
    pub fn is_free(&self, cell: Cell) -> bool {
        self.free > 0 && self.tiles[cell as usize] == Goal::FREE
    }

    /// Whether it leaves any cell free.
    #[inline]
    pub fn has_free_cells(&self) -> bool {
        self.free > 0
    }

    /// Whether it names any tile more than once.
    pub fn repeats_tiles(&self) -> bool {
        !self.is_standard && self.counts().into_iter().any(|count| count > 1)
    }

    /// Whether it has every tile once, as in the standard puzzle.
    #[inline]
    pub fn is_standard(&self) -> bool {
        self.is_standard
    }

    /// The board with these tiles, row by row, if they are this goal's.
    pub fn board<T: TileNumber>(&self, tiles: &[T]) -> Result<Board, BoardError> {
        if self.is_standard {
            return Board::new(self.shape, tiles);
        }
        let (in_board, in_goal) = (count(self.shape, tiles, None)?, self.counts());
        let board = Board::with_repeats(self.shape, tiles)?;
        for tile in self.shape.each_cell().skip(1) {
            match (in_board[tile as usize], in_goal[tile as usize]) {
                (1, 0) if self.free > 0 => {}
                (board, goal) if board != goal => {
                    return Err(BoardError::Unlike { tile, board, goal });
                }
                _ => {}
            }
        }
        Ok(board)
    }

    /// Whether a board of the goal's shape has reached it.
    #[inline]
    pub fn is_reached_by(&self, board: &Board) -> bool {
        let is_right = |cell: Cell| self.tiles[cell as usize] == board.tiles()[cell as usize];
        board.tiles() == self.tiles()
            || self.free > 0
                && self.shape.each_cell().all(|cell| self.is_free(cell) || is_right(cell))
    }

    /// The tiles of one board that has reached it. The spare ones fill the free cells in order.
    pub(super) fn example(&self) -> Cells {
        let (mut tiles, has_blank) = (self.tiles.clone(), self.tiles.contains(&0));
        let free_cells = self.shape.each_cell().filter(|&cell| self.is_free(cell));
        let spare = self.spare_tiles().into_iter().chain((!has_blank).then_some(0));
        free_cells.zip(spare).for_each(|(cell, tile)| tiles[cell as usize] = tile);
        tiles
    }

    /// The lowest tiles that it does not name, as many as the free cells hold.
    pub(super) fn spare_tiles(&self) -> Cells {
        let (counts, blanks) = (self.counts(), usize::from(!self.tiles.contains(&0)));
        let unnamed = self.shape.each_cell().skip(1).filter(|&tile| counts[tile as usize] == 0);
        unnamed.take(usize::from(self.free) - blanks).collect()
    }

    /// How often it names each tile.
    fn counts(&self) -> [usize; 256] {
        let mut counts = [0; _];
        self.tiles.iter().for_each(|&tile| counts[tile as usize] += 1);
        counts[Goal::FREE as usize] -= usize::from(self.free);
        counts
    }
}

/// How often each tile appears. All but `exempt` must be in the shape's range.
pub(super) fn count<T: TileNumber>(
    shape: Shape,
    tiles: &[T],
    exempt: Option<Tile>,
) -> Result<[usize; 256], BoardError> {
    let (mut counts, cells) = ([0; _], shape.cells());
    if tiles.len() != cells {
        return Err(BoardError::Count { count: tiles.len(), cells });
    }
    for tile in tiles.iter().map(|tile| tile.number()) {
        let tile = u32::try_from(tile).map_err(|_| BoardError::NotATile(tile))?;
        if tile as usize >= cells && Some(tile) != exempt.map(u32::from) {
            return Err(BoardError::Range { tile, last: (cells - 1) as Tile });
        }
        counts[tile as usize] += 1;
    }
    Ok(counts)
}

impl AsRef<Goal> for Goal {
    #[inline]
    fn as_ref(&self) -> &Goal {
        self
    }
}

/// Prints `1 2 3/* * */* * *`.
impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (cell, tile) in self.shape.each_cell().zip(&self.tiles) {
            if cell > 0 {
                f.write_str(if self.shape.column(cell) == 0 { "/" } else { " " })?;
            }
            if self.is_free(cell) { f.write_str("*") } else { write!(f, "{tile}") }?;
        }
        Ok(())
    }
}
