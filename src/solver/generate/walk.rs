//! Boards at a proven distance, where they are too many to list.
//!
//! Walk away from the goal, and measure the distance with a search. Each step changes the distance by
//! at most one. So if the board is `n` too far, undoing `n` steps cannot pass the target, and if it is
//! `n` too near, neither can `n` more. Repeat until the distance is right.
//!
//! Which of the shortest solutions a search finds depends on its tables and its memory. The walk is
//! therefore steered by distances alone, and a solution only ever saves a search.

use std::{cmp, mem};

use crate::{
    puzzle::{Cell, Layout, Metric, Move, MoveSet, Position, Slide, SlideSet},
    search::Bounds,
    solver::{Limit, context::SearchContext, within::shortest_within},
};

/// About this many moves of the first walk are made blindly. Every other move takes a tile away from
/// its home if it can, which keeps even a long walk quick to solve.
const BLIND_MOVES: u32 = 16;

/// The first walk is longer than the target by one move in this many, as some of its moves are wasted.
const MOVES_A_WASTED_MOVE: u32 = 8;

/// A walk is continued by the best of this many tries, each of which costs far less than a search.
const TRIES: usize = 8;

/// A distance that no position of the layout exceeds.
pub(super) fn furthest(layout: Layout) -> u32 {
    let shape = layout.shape();
    // The published greatest distances from a goal with its blank in a corner (OEIS A151944;
    // Norskog and Davidson's and lightln2's searches for multi-tile moves).
    let [single, multi] = match (shape.width(), shape.height()) {
        (4, 3) => [53, 33],
        (4, 4) => [80, 43],
        (6, 2) => [80, 41],
        (5, 3) => [84, 44],
        (7, 2) => [108, 52],
        (8, 2) => [140, 57],
        _ => [shape.longest_solution() as u32; 2],
    };
    let [rows, columns] = [shape.row(layout.blank()), shape.column(layout.blank())];
    match layout.metric() {
        Metric::Single => single + (rows + columns) as u32,
        Metric::Multi => multi + (rows.min(1) + columns.min(1)) as u32,
    }
}

/// Where a range has no end, walks go no further than this or its start: the cost grows exponentially.
pub(super) fn open_range_end(goal: &Position) -> u32 {
    match goal.metric() {
        _ if goal.colouring().is_some() => 20,
        Metric::Single => 50,
        Metric::Multi => 25,
    }
}

/// A position that is exactly `target` steps from the goal.
pub(super) async fn make(
    context: &mut SearchContext<'_>,
    goal: Position,
    target: u32,
    mut rng: fastrand::Rng,
) -> Result<Position, Limit> {
    let mut walk = Walk::starting_at(goal, None);
    let length = target + target / MOVES_A_WASTED_MOVE;
    for _ in 0..length {
        let is_blind = rng.u32(..target) < BLIND_MOVES;
        walk.step(is_blind, &mut rng);
    }
    let mut measured = measure(context, &walk.position, 0, length).await?;
    while measured.distance > target {
        let excess = (measured.distance - target) as usize;
        let mut on_solution = walk.position.clone();
        let steps = on_solution.metric().split(&measured.solution);
        steps.take(excess).for_each(|slide| on_solution.make(slide));
        walk.undo(excess);
        if on_solution == walk.position && !measured.solution.is_empty() {
            return Ok(walk.position);
        }
        let most = (measured.distance + excess as u32).min(walk.slides.len() as u32);
        measured = measure(context, &walk.position, target, most).await?;
    }
    while measured.distance < target {
        if context.time_left().is_zero() {
            return Err(Limit::Time);
        }
        let gap = target - measured.distance;
        (walk, _) = context.run_slice(context.limit, |_| walk.continued(gap, &mut rng)).await;
        let least = measured.distance.saturating_sub(gap);
        measured = measure(context, &walk.position, least, target).await?;
    }
    Ok(walk.position)
}

struct Measured {
    distance: u32,
    /// A shortest solution, unless the distance was proven without finding one.
    solution: Vec<Move>,
}

/// The distance of a position that is at least `least` from the goal, and has a solution of `most` steps.
async fn measure(
    context: &mut SearchContext<'_>,
    position: &Position,
    least: u32,
    most: u32,
) -> Result<Measured, Limit> {
    let shorter = match most.checked_sub(if position.has_parity() { 2 } else { 1 }) {
        Some(upper) => {
            shortest_within(context, position, &mut Bounds { lower: least, upper, ..Bounds::OPEN })
                .await?
        }
        None => None,
    };
    Ok(match shorter {
        Some(solution) => Measured { distance: position.metric().steps(&solution), solution },
        None => Measured { distance: most, solution: vec![] },
    })
}

/// A walk that never undoes its last step, nor goes on where that step could have led.
struct Walk {
    position: Position,
    slides: Vec<Slide>,
    /// The move before the first of `slides`.
    arrival: Option<Move>,
    /// How many of its steps took tiles away from their homes.
    outward_steps: u32,
}

impl Walk {
    fn starting_at(position: Position, arrival: Option<Move>) -> Walk {
        Walk { position, slides: vec![], arrival, outward_steps: 0 }
    }

    fn last_move(&self) -> Option<Move> {
        self.slides.last().map(|slide| slide.step()).or(self.arrival)
    }

    /// Makes a step: any one if it is blind, and otherwise an outward one if there is one.
    fn step(&mut self, is_blind: bool, rng: &mut fastrand::Rng) {
        let metric = self.position.metric();
        let open =
            self.position.slides(self.last_move().map_or(MoveSet::ALL, |last| metric.onward(last)));
        let outward: SlideSet = open.filter(|&slide| self.is_outward(slide)).collect();
        let slide = outward.choose(rng).filter(|_| !is_blind).or_else(|| open.choose(rng));
        let slide = slide.expect("the blank can go along either axis");
        self.position.make(slide);
        self.slides.push(slide);
        self.outward_steps += u32::from(outward.contains(slide));
    }

    /// Whether a step takes more tiles away from their homes than towards them.
    fn is_outward(&self, slide: Slide) -> bool {
        if self.position.colouring().is_some() {
            return self.position.after(slide).lower_bound() > self.position.lower_bound();
        }
        let shape = self.position.shape();
        let leaves_home = |blank: &mut Cell, step| {
            let cell = shape.after(*blank, step);
            let home = self.position.homes()[cell as usize];
            Some(shape.distance(mem::replace(blank, cell), home) > shape.distance(cell, home))
        };
        let tiles = slide.moves().scan(self.position.blank(), leaves_home);
        2 * tiles.filter(|&leaves| leaves).count() > slide.tiles()
    }

    fn undo(&mut self, count: usize) {
        for slide in self.slides.drain(self.slides.len() - count..).rev() {
            self.position.make(slide.reverse());
        }
    }

    /// A walk of `length` steps from the end of this one: the most outward of a few.
    fn continued(&self, length: u32, rng: &mut fastrand::Rng) -> Walk {
        let mut one_try = || {
            let mut walk = Walk::starting_at(self.position.clone(), self.last_move());
            (0..length).for_each(|_| walk.step(false, rng));
            walk
        };
        let mut best = one_try();
        for _ in 1..TRIES {
            if best.outward_steps == length {
                break;
            }
            best = cmp::max_by_key(one_try(), best, |walk| walk.outward_steps);
        }
        best
    }
}
