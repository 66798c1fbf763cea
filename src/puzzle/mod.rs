//! The puzzle itself: shapes, boards, moves, and the canonical form that searches work on.
//!
//! Users give a [`Board`] and a goal. A [`Frame`] turns the pair into a [`Position`], whose goal is
//! always the identity, and turns the moves that solve it back into the user's. Goals that give the
//! same kind of position share a [`Layout`], and so share their tables.
//!
//! A *piece* is a tile or the blank. A piece's *home* is the cell that it has in the goal.
//! A [`Goal`] may repeat tiles or leave cells free: tiles that may change places then have one *colour*.
//! A *move* slides one tile. A *step* is what the [`Metric`] counts: a move, or a run of equal moves.

mod board;
mod bound;
mod colouring;
mod error;
mod frame;
mod goal;
mod metric;
mod moves;
mod neighbours;
mod nibbles;
mod numbering;
mod position;
mod shape;

pub use board::{Board, Tile, TileNumber};
pub(crate) use colouring::Colouring;
pub use error::BoardError;
pub use frame::Frame;
pub use goal::Goal;
pub use metric::Metric;
pub(crate) use metric::{Slide, SlideSet};
pub use moves::{Move, MoveSet};
pub(crate) use neighbours::{GridCell, Neighbours};
pub(crate) use nibbles::Nibbles;
pub(crate) use numbering::{Numbered, Numberings};
pub use position::{Layout, Position};
pub use shape::{Cell, Shape};

/// A byte for each cell, off the heap for boards up to 32 cells.
type Cells = smallvec::SmallVec<[u8; 32]>;
