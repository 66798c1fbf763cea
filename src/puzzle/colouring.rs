//! A goal with identical tiles or free cells, in canonical form.
//!
//! Tiles that may take each other's places have one *colour*, and the tiles for the free cells are
//! one more. A position for such a goal names every tile of a colour for the same one of its homes.

use super::{Cell, Cells};

/// Which colour belongs on each cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Colouring {
    /// For each cell, the name of the piece on it in one position that is solved.
    pub(super) names: Cells,
    /// The colour of the tiles for the free cells.
    pub(super) free: Option<Cell>,
    /// The blank's name, if it may end on any free cell.
    pub(super) free_blank: Option<Cell>,
}

impl Colouring {
    /// The colour of a piece. A blank that may end on any free cell has their colour.
    #[inline]
    pub fn colour(&self, name: Cell) -> Cell {
        self.free.filter(|_| self.free_blank == Some(name)).unwrap_or(name)
    }

    /// The colour that belongs on a cell.
    #[inline]
    pub fn wanted(&self, cell: Cell) -> Cell {
        self.colour(self.names[cell as usize])
    }

    /// Whether a colour is that of the free cells.
    #[inline]
    pub fn is_free(&self, colour: Cell) -> bool {
        self.free == Some(colour)
    }

    /// Whether the blank may end on any free cell.
    #[inline]
    pub fn is_blank_free(&self) -> bool {
        self.free_blank.is_some()
    }
}
