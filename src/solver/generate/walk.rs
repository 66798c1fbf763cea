//! Boards at a proven distance, where they are too many to list.
//!
//! Walk away from the goal, and measure the distance with a search. Each move changes the distance by
//! exactly one. So if the board is `n` too far, undoing `n` moves cannot pass the target, and if it is
//! `n` too near, neither can `n` more. Repeat until the distance is right.
//!
//! Which of the shortest solutions a search finds depends on its tables and its memory. The walk is
//! therefore steered by distances alone, and a solution only ever saves a search.

use std::cmp;

use crate::{
    puzzle::{Layout, Move, MoveSet, Position},
    search::Bounds,
    solver::{
        Limit, Options,
        context::SearchContext,
        proof::{Method, Proof},
        solutions::SHORT_SOLUTION,
    },
    tables::Tables,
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
    // The published greatest distances from a goal with its blank in a corner (OEIS A151944).
    let from_corner = match (shape.width(), shape.height()) {
        (4, 3) => 53,
        (4, 4) | (6, 2) => 80,
        (5, 3) => 84,
        (7, 2) => 108,
        (8, 2) => 140,
        _ => shape.longest_solution() as u32,
    };
    from_corner + shape.distance(0, layout.blank())
}

/// A position that is exactly `target` moves from the goal.
pub(super) async fn make(
    context: &mut SearchContext<'_>,
    layout: Layout,
    target: u32,
    mut rng: fastrand::Rng,
) -> Result<Position, Limit> {
    let mut walk = Walk::starting_at(Position::goal(layout), None);
    let length = target + target / MOVES_A_WASTED_MOVE;
    for _ in 0..length {
        let is_blind = rng.u32(..target) < BLIND_MOVES;
        walk.step(is_blind, &mut rng);
    }
    let mut measured = measure(context, &walk.position, target, 0, length).await?;
    while measured.distance > target {
        let excess = (measured.distance - target) as usize;
        let mut on_solution = walk.position.clone();
        measured.solution.iter().take(excess).for_each(|&step| _ = on_solution.slide(step));
        walk.undo(excess);
        if on_solution == walk.position && !measured.solution.is_empty() {
            return Ok(walk.position);
        }
        let most = (measured.distance + excess as u32).min(walk.moves.len() as u32);
        measured = measure(context, &walk.position, target, target, most).await?;
    }
    while measured.distance < target {
        if context.time_left().is_zero() {
            return Err(Limit::Time);
        }
        let gap = target - measured.distance;
        (walk, _) = context.run_slice(context.limit, |_| walk.continued(gap, &mut rng)).await;
        let least = measured.distance.saturating_sub(gap);
        measured = measure(context, &walk.position, target, least, target).await?;
    }
    Ok(walk.position)
}

struct Measured {
    distance: u32,
    /// A shortest solution, unless the distance was proven without finding one.
    solution: Vec<Move>,
}

/// The distance of a position that is at least `least` from the goal, and has a solution of `most` moves.
async fn measure(
    context: &mut SearchContext<'_>,
    position: &Position,
    target: u32,
    least: u32,
    most: u32,
) -> Result<Measured, Limit> {
    let lower = least.max(position.manhattan());
    let mut shorter = None;
    // All of a position's solutions have the same parity.
    if lower + 2 <= most {
        let method = match target {
            ..=SHORT_SOLUTION => Method::Manhattan,
            _ => Method::choose(context.engine, position, &Options::default()),
        };
        if let Method::Tables(cached) = &method
            && let Tables::Exact(table) = &cached.tables
        {
            // A proof does not time its look-ups, but a walk can make any number of them.
            let (solution, _) = context.run_slice(context.limit, |_| table.solve(position)).await;
            return Ok(Measured { distance: solution.len() as u32, solution });
        }
        let bounds = Bounds { lower, upper: most - 2 };
        shorter = Proof::new(position, method, bounds).finish(context).await?;
    }
    Ok(match shorter {
        Some(solution) => Measured { distance: solution.len() as u32, solution },
        None => Measured { distance: most, solution: vec![] },
    })
}

/// A walk that never undoes its last move.
struct Walk {
    position: Position,
    moves: Vec<Move>,
    /// The move before the first of `moves`.
    arrival: Option<Move>,
    /// How many of its steps took a tile away from its home.
    outward_steps: u32,
}

impl Walk {
    fn starting_at(position: Position, arrival: Option<Move>) -> Walk {
        Walk { position, moves: vec![], arrival, outward_steps: 0 }
    }

    fn last_move(&self) -> Option<Move> {
        self.moves.last().copied().or(self.arrival)
    }

    /// Makes a move: any one if it is blind, and otherwise an outward one if there is one.
    fn step(&mut self, is_blind: bool, rng: &mut fastrand::Rng) {
        let (shape, blank) = (self.position.shape(), self.position.blank());
        let legal = shape.moves(blank);
        let open = self.last_move().map_or(legal, |last| legal.without(last.reverse()));
        let leaves_home = |&step: &Move| {
            let cell = shape.after(blank, step);
            let home = self.position.homes()[cell as usize];
            shape.distance(blank, home) > shape.distance(cell, home)
        };
        let outward: MoveSet = open.filter(leaves_home).collect();
        let step = outward.choose(rng).filter(|_| !is_blind).or_else(|| open.choose(rng));
        let step = step.expect("the blank has at least two neighbours");
        self.position.slide(step);
        self.moves.push(step);
        self.outward_steps += u32::from(outward.contains(step));
    }

    fn undo(&mut self, count: usize) {
        for step in self.moves.drain(self.moves.len() - count..).rev() {
            self.position.slide(step.reverse());
        }
    }

    /// A walk of `length` moves from the end of this one: the most outward of a few.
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
