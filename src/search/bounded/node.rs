//! The nodes of the searches with pattern tables, and their costs.
//!
//! A node has `P` bounds, from partitions of up to `G` groups. The first two are for the way to the
//! search's target. A search from both ends has two more, for the way back to its root.

use super::automaton::AutomatonState;
use crate::{
    puzzle::{Cell, Move, MoveSet, Neighbours, Position},
    tables::{Estimates, Partition},
};

/// What a path has cost so far. Neither part ever falls along a path, and each rises by 2 at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// A*'s `f = g + h`, the depth plus the bound to the target: no solution through the node is shorter.
    pub f: u16,
    /// The depth less the bound back to the root, which is that bound's error. With no such bound it is 0.
    pub error: u16,
}

/// A search node. Its fields are read a vector of nodes at a time, so their layout is fixed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Node<const G: usize, const P: usize> {
    pub estimates: Estimates<G, P>,
    /// A number that its descendants inherit. Its meaning is the search's.
    pub ancestor: u32,
    pub automaton: AutomatonState,
    pub depth: u16,
    pub blank: Cell,
    /// The move that led here.
    pub step: Move,
}

impl<const G: usize, const P: usize> Node<G, P> {
    #[inline(always)]
    pub fn root(partitions: &[Partition; P], position: &Position) -> Self {
        Node {
            estimates: Estimates::new(partitions, position),
            ancestor: 0,
            automaton: AutomatonState::EMPTY,
            depth: 0,
            blank: position.blank(),
            step: Move::Up,
        }
    }

    /// Some nodes as 32-bit words.
    #[inline(always)]
    pub fn words(nodes: &[Self]) -> &[u32] {
        const { assert!(size_of::<Self>() == 8 * G * P + 8 * G + 2 * P + 12 && align_of::<Self>() == 4) };
        // SAFETY: the size is that of the fields, so there is no padding, and all of them are numbers.
        unsafe { std::slice::from_raw_parts(nodes.as_ptr().cast(), size_of_val(nodes) / 4) }
    }

    /// For each cell, the home of the piece on it.
    #[inline(always)]
    pub fn homes(&self) -> &[Cell] {
        self.estimates.homes.as_flattened()
    }

    /// The moves that the board and the automaton allow.
    #[inline(always)]
    pub fn moves(&self, neighbours: &Neighbours) -> MoveSet {
        self.automaton.allowed(neighbours.moves(self.blank))
    }

    #[inline(always)]
    pub fn is_goal(&self) -> bool {
        self.estimates.moves[0] == 0
    }

    #[inline(always)]
    pub fn cost(&self) -> Cost {
        let (moves, depth) = (&self.estimates.moves, self.depth);
        let back = if P > 2 { moves[2 % P].max(moves[3 % P]) } else { depth };
        Cost { f: depth + moves[0].max(moves[1]), error: depth - back }
    }

    /// The order in which to expand nodes, lowest first.
    ///
    /// From one end it is the depth plus both bounds. That favours nodes that both partitions put
    /// near the goal, and among them the shallower ones. From both ends it is the sum of the costs,
    /// as in BAE*.
    #[inline(always)]
    pub fn priority(&self) -> usize {
        let moves = &self.estimates.moves;
        usize::from(match P {
            2 => moves[0] + moves[1] + self.depth,
            _ => self.cost().f + self.cost().error,
        })
    }
}
