//! Duplicate pruning by a finite-state machine (Taylor and Korf, 1993). It forbids each short
//! sequence of moves that has the same effect as a preferred one, so a depth-first search seldom
//! repeats a position.
//!
//! The build script compiles it: see `redundant.rs`.

use crate::{
    puzzle::{Move, MoveSet},
    sys::{memory::prefetch, simd::Word},
};

static TRANSITIONS: &[u32] = &include!(concat!(env!("OUT_DIR"), "/automaton.rs"));

/// The automaton's state after the moves so far. The low four bits are the moves that it allows
/// next, and the rest is the state's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct AutomatonState(pub u32);

impl AutomatonState {
    /// No move has been made.
    pub const EMPTY: AutomatonState = AutomatonState(0b1111);

    /// No move has been made, and only these may be.
    pub const fn starting_with(moves: MoveSet) -> AutomatonState {
        AutomatonState(moves.bits() as u32)
    }

    /// The moves of `legal` that complete no redundant sequence.
    #[inline(always)]
    pub fn allowed(self, legal: MoveSet) -> MoveSet {
        MoveSet::from_bits(self.0 as u8 & legal.bits())
    }

    /// The history after an allowed move.
    #[inline(always)]
    pub fn after(self, step: Move) -> AutomatonState {
        AutomatonState(AutomatonState::each_after(self.0, step as u32))
    }

    /// Starts to fetch the transitions from this state.
    #[inline(always)]
    pub fn prefetch(self) {
        prefetch(&TRANSITIONS[(self.0 >> 4 << 2) as usize]);
    }

    /// The same for the numbers of states and of moves.
    #[inline(always)]
    pub fn each_after<W: Word>(states: W, steps: W) -> W {
        ((states >> 4) << 2 | steps).gather(TRANSITIONS)
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::puzzle::{Layout, Position, Shape};

    /// Checks that the allowed paths reach every position within `depth` moves at its true distance.
    fn check_from(start: Position, depth: usize) {
        let shape = start.shape();
        let child = |position: &Position, step| {
            let mut child = position.clone();
            child.slide(step);
            child
        };
        let mut seen = FxHashSet::from_iter([start.clone()]);
        let mut layer = FxHashSet::from_iter([(start, AutomatonState::EMPTY)]);
        for _ in 0..depth {
            let mut plain = FxHashSet::default();
            let mut pruned = FxHashSet::default();
            for (position, automaton) in &layer {
                let legal = shape.moves(position.blank());
                plain.extend(legal.map(|step| child(position, step)));
                let allowed = automaton.allowed(legal);
                pruned.extend(allowed.map(|step| (child(position, step), automaton.after(step))));
            }
            plain.retain(|position| !seen.contains(position));
            pruned.retain(|(position, _)| plain.contains(position));
            let reached = pruned.iter().map(|(position, _)| position.clone());
            assert!(reached.collect::<FxHashSet<_>>() == plain, "{shape}");
            seen.extend(plain);
            layer = pruned;
        }
    }

    #[test]
    fn no_position_is_lost_or_reached_late() {
        // The first four depths are past the farthest position, so those checks are exhaustive.
        let sizes = [(2, 2, 7), (3, 2, 22), (4, 2, 37), (3, 3, 32), (5, 5, 13)];
        for (width, height, depth) in sizes {
            let shape = Shape::new(width, height).unwrap();
            for blank in shape.each_cell().step_by(if width == 5 { 6 } else { 1 }) {
                let mut homes: Vec<_> = shape.each_cell().collect();
                homes.swap(0, blank.into());
                check_from(Position::from_homes(Layout::corner(shape), homes), depth);
            }
        }
    }

    #[test]
    fn undoing_a_move_and_the_longer_way_round_a_square_are_refused() {
        let allows = |word: &str| {
            let mut steps = word.chars().filter_map(Move::from_letter);
            let end = steps.try_fold(AutomatonState::EMPTY, |automaton, step| {
                let mut allowed = automaton.allowed(MoveSet::default().with(step));
                allowed.next().map(|step| automaton.after(step))
            });
            end.is_some()
        };
        assert!(!allows("LUD"));
        assert!(allows("URDLUR"));
        assert!(!allows("RULDRU"));
    }
}
