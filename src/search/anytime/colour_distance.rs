//! The heuristic for goals with identical tiles or free cells: each tile's distance from a home of
//! its colour.
//!
//! Each tile has one of its colour's homes. A tile that lands on another of them takes that one, and
//! gives its own to the tile that had it, which never makes the two further from home together. The
//! tiles for the free cells cost nothing, wherever they are.
//!
//! The score includes the blank's distance from one tile that is not home, the *target*. Otherwise
//! nothing would lead the blank to a tile that is far away.

use super::heuristic::{Heuristic, SCORE_PER_MOVE};
use crate::{
    puzzle::{GridCell, Numberings, Position, Shape},
    sys::memory::prefetch,
};

/// The cost of each step between the blank and the target.
const BLANK_WEIGHT: i32 = 8;

/// Scores boards by the tiles' distances from homes of their colours.
pub struct ColourDistance {
    /// The colour that belongs on each grid cell.
    wanted: [u8; 256],
    /// For each home, whether its tile has to reach it.
    counts: [bool; 256],
    /// Every home for which that is so.
    homes: Vec<GridCell>,
    /// Where the blank has to end.
    blank_home: Option<GridCell>,
    /// The home of the tile that the blank should approach, while any is not home.
    target: Option<GridCell>,
}

/// A board, with each tile named for the home that it has.
#[derive(Clone, Copy)]
pub struct Node {
    tiles: [GridCell; 256],
    /// Where each tile is.
    grid_cells: [GridCell; 256],
    /// The steps between the tiles and their homes.
    distance: i32,
    /// The steps between the blank and its home.
    blank_distance: i32,
}

impl ColourDistance {
    /// The heuristic for the goal of a coloured position.
    pub fn new(position: &Position) -> ColourDistance {
        let (shape, colouring) = (position.shape(), position.colouring().expect("it has colours"));
        let (mut wanted, mut counts, mut homes) = ([0; _], [false; _], Vec::new());
        let blank_home = (!colouring.is_blank_free()).then(|| position.layout().blank());
        for cell in shape.each_cell() {
            let (home, colour) = (Self::grid_cell(shape, cell), colouring.wanted(cell));
            wanted[home as usize] = colour;
            counts[home as usize] = !colouring.is_free(colour) && Some(cell) != blank_home;
            homes.extend(counts[home as usize].then_some(home));
        }
        let blank_home = blank_home.map(|cell| Self::grid_cell(shape, cell));
        ColourDistance { wanted, counts, homes, blank_home, target: None }
    }

    /// The change in the tiles' distance when the tile on `to` slides to `blank`, and whether it
    /// takes that cell as its home.
    #[inline(always)]
    fn change_on_slide(&self, node: &Node, blank: GridCell, to: GridCell) -> (i32, bool) {
        let (tile, owner) = (node.tiles[to as usize], node.grid_cells[blank as usize]);
        if !self.counts[tile as usize] {
            return (0, false);
        }
        let is_taken = tile != blank && self.wanted[tile as usize] == self.wanted[blank as usize];
        let after = match is_taken {
            true => Self::steps(owner, tile) - Self::steps(owner, blank),
            false => Self::steps(blank, tile),
        };
        (after - Self::steps(to, tile), is_taken)
    }

    #[inline(always)]
    fn blank_distance(&self, blank: GridCell) -> i32 {
        self.blank_home.map_or(0, |home| Self::steps(blank, home))
    }
}

impl Heuristic for ColourDistance {
    type Node = Node;

    const STRIDE: usize = Shape::MAX_SIDE;

    const PLACEHOLDER: Node =
        Node { tiles: [0; 256], grid_cells: [0; 256], distance: 0, blank_distance: 0 };

    fn node(&self, position: &Position) -> Node {
        let (shape, mut node) = (position.shape(), Self::PLACEHOLDER);
        for (cell, home) in shape.each_cell().zip(Numberings::of(position).near_homes()) {
            let [cell, tile] = [cell, home].map(|cell| Self::grid_cell(shape, cell));
            (node.tiles[cell as usize], node.grid_cells[tile as usize]) = (tile, cell);
            node.distance += i32::from(self.counts[tile as usize]) * Self::steps(cell, tile);
        }
        node.blank_distance = self.blank_distance(Self::grid_cell(shape, position.blank()));
        node
    }

    #[inline(always)]
    fn tile_identity(&self, node: &Node, grid_cell: GridCell) -> GridCell {
        self.wanted[node.tiles[grid_cell as usize] as usize]
    }

    #[inline(always)]
    fn distance(node: &Node) -> u32 {
        node.distance.max(node.blank_distance) as u32
    }

    #[inline(always)]
    fn prefetch(node: &Node) {
        node.tiles.iter().chain(&node.grid_cells).step_by(64).for_each(prefetch);
    }

    #[inline(always)]
    fn slide(&self, node: &mut Node, blank: GridCell, to: GridCell) {
        let (change, is_taken) = self.change_on_slide(node, blank, to);
        let mut tile = node.tiles[to as usize];
        if is_taken {
            let owner = node.grid_cells[blank as usize];
            (node.tiles[owner as usize], node.grid_cells[tile as usize]) = (tile, owner);
            tile = blank;
        }
        (node.tiles[blank as usize], node.grid_cells[tile as usize]) = (tile, blank);
        node.distance += change;
        node.blank_distance = self.blank_distance(to);
    }

    #[inline(always)]
    fn score(&self, node: &Node, blank: GridCell, to: GridCell) -> i32 {
        let distance = node.distance + self.change_on_slide(node, blank, to).0;
        let to_target = match self.target.filter(|_| distance > 0) {
            // If the target itself slides, it ends next to the blank.
            Some(target) => Self::steps(to, node.grid_cells[target as usize]).max(1),
            None => self.blank_distance(to),
        };
        SCORE_PER_MOVE * distance + BLANK_WEIGHT * to_target
    }

    /// Once the target is home, takes the nearest tile that is not.
    fn observe_best(&mut self, best: &Node, blank: GridCell) {
        let grid_cell = |tile: GridCell| best.grid_cells[tile as usize];
        if self.target.is_none_or(|target| grid_cell(target) == target) {
            let astray = self.homes.iter().copied().filter(|&tile| grid_cell(tile) != tile);
            self.target = astray.min_by_key(|&tile| Self::steps(blank, grid_cell(tile)));
        }
    }
}
