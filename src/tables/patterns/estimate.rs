//! A board's lower bounds, with what is needed to keep them up to date move by move.
//!
//! Each move slides a tile of exactly one group, so the distances of a partition's groups add up to
//! a lower bound (Korf and Felner, 2002), and a move costs one look-up in each partition.

use super::{
    partition::{CELLS, Partition},
    placement::MAX_TILES,
};
use crate::puzzle::{Cell, Position};

/// A group's distance is kept in its permutation's unused top byte, so that nodes stay small.
pub(super) const DISTANCE_SHIFT: u32 = 24;

/// The bounds of `P` partitions, none of which has more than `G` groups.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Estimates<const G: usize, const P: usize> {
    /// Each group's state: its cells and its permutation, in its table's orientation.
    pub states: [[[u32; 2]; G]; P],
    /// For each cell, the [home](Position::homes) of the piece on it, and then zeros.
    pub homes: [[Cell; MAX_TILES]; G],
    /// For each partition, the sum of its groups' distances. It is 0 only at that partition's target.
    pub moves: [u16; P],
}

impl<const G: usize, const P: usize> Estimates<G, P> {
    /// Computes the bounds from scratch, at about one look-up for each of their moves.
    #[inline(always)]
    pub fn new(partitions: &[Partition; P], position: &Position) -> Self {
        let mut estimates =
            Estimates { states: [[[0; 2]; G]; P], homes: [[0; _]; G], moves: [0; P] };
        estimates.homes.as_flattened_mut()[..position.homes().len()]
            .copy_from_slice(position.homes());
        let mut cell_of = [0; CELLS];
        for (cell, &home) in position.homes().iter().enumerate() {
            cell_of[home as usize] = cell as Cell;
        }
        for (at, partition) in partitions.iter().enumerate() {
            assert!(partition.groups.len() <= G);
            for (state, group) in estimates.states[at].iter_mut().zip(&partition.groups) {
                let placement = group.placement(&cell_of);
                let blank = group.symmetry[position.blank() as usize];
                let distance = group.table.distance(placement, blank);
                let distance = distance.expect("a correct table leads to the goal");
                let digits = placement.permutation.0 | u32::from(distance) << DISTANCE_SHIFT;
                *state = [placement.cells, digits];
                estimates.moves[at] += u16::from(distance);
            }
        }
        estimates
    }
}
