//! Short solutions where the goal has identical tiles or free cells.
//!
//! Any numbering of the tiles makes a standard puzzle, which a [`Shortener`] can solve. That is near
//! the best where few tiles are alike. Where many are, it wastes moves on tiles that could stay where
//! they are, and a beam that sees only the colours does far better. So both are tried, and whichever
//! is ahead gets most of the time.

use std::time::{Duration, Instant};

use super::{
    Shortener,
    beam::{Arena, Beam, Limits},
    colour_distance::ColourDistance,
};
use crate::{
    puzzle::{Move, Numbered, Numberings, Position},
    search::{Lease, TimeSlice},
};

/// The first beam's width, and how much wider each is than the one before.
const FIRST_WIDTH: f64 = 64.0;
const GROWTH: f64 = 4.0;

/// Wider beams gain little, and their memory is slow to free.
const MAX_WIDTH: f64 = 200_000.0;

/// The share of its time left that a beam may plan to use.
const TIME_SHARE: f64 = 0.8;

/// The share of the time for whichever of the two has found the best solution.
const LEADER_SHARE: f64 = 0.85;

/// The beams of one width. Each goes on from the nearest board that the last one reached.
struct Attempt {
    reached: Position,
    moves: Vec<Move>,
    beam: Box<Beam<ColourDistance>>,
    /// The time that they have taken.
    took: Duration,
}

/// Holds a valid solution of a coloured position at all times, and shortens it while it is run.
pub struct ColourShortener {
    position: Position,
    best: Vec<Move>,
    numbered: Numbered,
    shortener: Shortener,
    attempt: Option<Attempt>,
    /// The width of the next attempt, or of the one under way.
    width: f64,
    arena: Arena<ColourDistance>,
    lease: Lease,
    do_beams_lead: bool,
    /// The time that the shortener has had, and the beams.
    spent: [Duration; 2],
    expanded: u64,
}

impl ColourShortener {
    /// Constructs a solution of a solvable position.
    pub fn new(position: &Position, [lease, other_lease]: [Lease; 2]) -> ColourShortener {
        let numbered = Numberings::of(position).near();
        let shortener = Shortener::new(&numbered.position, other_lease);
        ColourShortener {
            position: position.clone(),
            best: until_solved(position, numbered.coloured_moves(shortener.best())),
            numbered,
            shortener,
            attempt: None,
            width: FIRST_WIDTH,
            arena: Arena::new(),
            lease,
            do_beams_lead: true,
            spent: Default::default(),
            expanded: 0,
        }
    }

    /// As [`Shortener::run`].
    pub fn run(&mut self, slice: TimeSlice, time_left: Duration) {
        let start = Instant::now();
        let share = if self.do_beams_lead { LEADER_SHARE } else { 1.0 - LEADER_SHARE };
        let is_beams_turn = self.spent[1] <= (self.spent[0] + self.spent[1]).mul_f64(share);
        if is_beams_turn {
            self.run_beams(slice, time_left.mul_f64(share));
        } else {
            self.shortener.run(slice, time_left.mul_f64(1.0 - share));
            let moves = self.numbered.coloured_moves(self.shortener.best());
            self.offer(until_solved(&self.position, moves), false);
        }
        self.spent[usize::from(is_beams_turn)] += start.elapsed();
    }

    fn offer(&mut self, moves: Vec<Move>, is_from_beams: bool) {
        if moves.len() < self.best.len() {
            (self.best, self.do_beams_lead) = (moves, is_from_beams);
        }
    }

    fn run_beams(&mut self, slice: TimeSlice, time_left: Duration) {
        let start = Instant::now();
        let Some(mut attempt) = self.attempt.take().or_else(|| {
            let (reached, moves, took) = (self.position.clone(), Vec::new(), Duration::ZERO);
            Some(Attempt { beam: self.beam(&reached, 0)?, reached, moves, took })
        }) else {
            self.do_beams_lead = false;
            return;
        };
        let before = attempt.beam.expanded();
        let mut path = None;
        while path.is_none() && !slice.is_over() {
            path = attempt.beam.step(self.width as usize, &mut self.arena);
        }
        self.expanded += attempt.beam.expanded() - before;
        attempt.took += start.elapsed();
        let Some(path) = path else { return self.attempt = Some(attempt) };
        path.iter().for_each(|&step| _ = attempt.reached.slide(step));
        attempt.moves.extend(&path);
        if !path.is_empty()
            && !attempt.reached.is_goal()
            && let Some(beam) = self.beam(&attempt.reached, attempt.moves.len())
        {
            return self.attempt = Some(Attempt { beam, ..attempt });
        }
        // The constructor does whatever the beams leave undone.
        let rest = Numberings::of(&attempt.reached).near();
        let constructed = Shortener::new(&rest.position, Lease::alone(0));
        let moves = attempt.moves.into_iter().chain(rest.coloured_moves(constructed.best()));
        self.offer(until_solved(&self.position, moves), true);
        let affordable = TIME_SHARE * time_left.div_duration_f64(attempt.took);
        // The last attempt that there is time for takes all of it.
        let growth = if affordable < GROWTH * GROWTH { affordable } else { GROWTH };
        self.width = (self.width * growth).clamp(FIRST_WIDTH, MAX_WIDTH);
    }

    /// A beam from a position that so many moves have reached, unless there is no memory for one.
    fn beam(&mut self, from: &Position, made: usize) -> Option<Box<Beam<ColourDistance>>> {
        let depth = self.best.len().saturating_sub(made + 1);
        let mut limits = Limits { width: self.width as usize, depth, max_length: depth };
        self.arena.reserve(&mut limits, &mut self.lease).ok()?;
        Some(Box::new(Beam::new(ColourDistance::new(from), from, limits, &mut self.arena)))
    }

    /// Abandons the current attempts and frees their memory. The best solution stays.
    pub fn release_memory(&mut self) {
        self.shortener.release_memory();
        (self.attempt, self.arena) = (None, Arena::new());
        self.lease.resize(0).expect("a lease can always shrink");
    }

    /// The shortest solution so far.
    pub fn best(&self) -> &[Move] {
        &self.best
    }

    /// The boards generated so far.
    pub fn nodes(&self) -> u64 {
        self.expanded + self.shortener.nodes()
    }
}

/// The first of a solution's moves, as far as the first position that is solved.
fn until_solved(position: &Position, moves: impl Iterator<Item = Move>) -> Vec<Move> {
    let mut position = position.clone();
    moves.take_while(|&step| !position.is_goal() && position.slide(step)).collect()
}
