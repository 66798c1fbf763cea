//! Near-shortest solutions for boards of any size: construct one at once, then shorten it.
//!
//! | Module | Its job |
//! |---|---|
//! | `construct` | The first solution, a tile at a time |
//! | `team` | Several threads' shorteners, which share their best solution |
//! | `colours`, `colour_distance` | The same for goals with identical tiles or free cells, and its heuristic |
//! | `plan` | Which moves each pass tries to replace, and how wide its beams may be |
//! | `pass` | One attempt at shorter moves: beams and the constructor, on an ever smaller board |
//! | `partial` | The moves made so far, and the smaller board that is left |
//! | `beam`, `layer`, `parent_links` | Beam search, with any `heuristic` |
//! | `distance`, `network` | The heuristics for large boards and for small ones |

mod beam;
mod colour_distance;
mod colours;
mod construct;
mod distance;
mod heuristic;
mod layer;
mod network;
mod parent_links;
mod partial;
mod pass;
mod plan;
mod team;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use super::{Lease, TimeSlice};
use crate::puzzle::{Metric, Move, Position};
pub use colours::ColourShortener;
pub use network::train::train as train_network;
use partial::PartialSolution;
use pass::{Pass, Workspace};
use plan::{Plan, Planner};
pub use team::Team;

/// The time kept back for each cell that a pass has yet to solve: twice what the constructor takes.
/// A pass that ended late would be lost altogether.
const TIME_TO_CONSTRUCT: Duration = Duration::from_micros(4);

/// Holds a valid solution at all times, and shortens it for as long as it is run.
pub struct Shortener {
    position: Position,
    best: Vec<Move>,
    planner: Planner,
    /// The pass that is under way.
    attempt: Option<(Plan, Pass)>,
    workspace: Workspace,
    expanded: u64,
}

impl Shortener {
    /// Constructs a solution of at most `3 * cells * (width + height)` moves, which needs no lease.
    ///
    /// # Panics
    ///
    /// If the position is not solvable.
    pub fn new(position: &Position, lease: Lease) -> Shortener {
        let mut partial = PartialSolution::new(position);
        construct::finish(&mut partial);
        Shortener::of(position, partial.moves().to_vec(), 0, lease)
    }

    /// Starts from a solution. Shorteners with different numbers try different ways to shorten it.
    pub fn of(position: &Position, best: Vec<Move>, number: u64, lease: Lease) -> Shortener {
        Shortener {
            position: position.clone(),
            best,
            planner: Planner::new(position, number),
            attempt: None,
            workspace: Workspace::new(lease),
            expanded: 0,
        }
    }

    /// Takes over a shorter solution, unless its pass is about part of the one that it has.
    fn adopt(&mut self, solution: &[Move]) {
        if self.position.metric().steps(solution) < self.position.metric().steps(&self.best) {
            match &mut self.attempt {
                Some((plan, _)) if plan.segment.len() < self.best.len() => return,
                Some((plan, _)) => plan.segment = 0..solution.len(),
                None => {}
            }
            self.best = solution.to_vec();
        }
    }

    /// Shortens the solution until the slice is over. `time_left` is the running time still to be
    /// expected, this slice included. The best solution tends to come when most of it has passed.
    pub fn run(&mut self, slice: TimeSlice, time_left: Duration) {
        let start = Instant::now();
        let mut now = start;
        loop {
            let time_left = time_left.saturating_sub(now - start);
            let (plan, pass) = self.attempt.get_or_insert_with(|| {
                let plan = self.planner.plan(self.best.len(), time_left);
                let pass = begin(&self.position, &self.best, &plan);
                (plan, pass)
            });
            if time_left < TIME_TO_CONSTRUCT * pass.cells_left() as u32 {
                pass.stop_beams();
            }
            let width = self.planner.width(plan, pass.depth(), time_left);
            let before = pass.expanded();
            let path = pass.step(width, &mut self.workspace);
            let ended = path.is_some();
            let metric = self.position.metric();
            let candidate = path.map(|path| spliced(&self.best, plan, path));
            if let Some(moves) =
                candidate.filter(|moves| metric.steps(moves) <= metric.steps(&self.best))
            {
                self.best = moves;
            }
            let (expanded, then) = (pass.expanded() - before, now);
            now = Instant::now();
            self.expanded += expanded;
            self.planner.record_work(plan, expanded, now - then);
            if ended {
                self.planner.record_end(plan, pass.max_width());
                self.attempt = None;
            }
            if slice.is_over() {
                return;
            }
        }
    }

    /// Abandons the current pass and frees its memory. The best solution stays.
    pub fn release_memory(&mut self) {
        self.attempt = None;
        self.workspace.clear();
    }

    /// The shortest solution so far.
    pub fn best(&self) -> &[Move] {
        &self.best
    }

    /// The boards generated so far.
    pub fn nodes(&self) -> u64 {
        self.expanded
    }
}

/// Starts a pass between the positions at the two ends of a plan's segment.
fn begin(position: &Position, solution: &[Move], plan: &Plan) -> Pass {
    let after = |position: &Position, moves: &[Move]| {
        let mut position = position.clone();
        for &step in moves {
            position.slide(step);
        }
        position
    };
    let first = after(position, &solution[..plan.segment.start]);
    let last = after(&first, &solution[plan.segment.clone()]);
    let partial = if plan.backward {
        PartialSolution::between(&last, &first)
    } else {
        PartialSolution::between(&first, &last)
    };
    // Fewer multi-tile steps may well take more moves.
    let most_moves = plan.segment.len() * if position.metric() == Metric::Multi { 2 } else { 1 };
    Pass::new(partial, plan.subgoal, most_moves, plan.max_width)
}

/// The solution with `path` in place of a plan's segment.
fn spliced(solution: &[Move], plan: &Plan, path: &[Move]) -> Vec<Move> {
    let mut path = path.to_vec();
    if plan.backward {
        path = path.iter().rev().map(|step| step.reverse()).collect();
    }
    let mut moves = solution[..plan.segment.start].to_vec();
    for &step in path.iter().chain(&solution[plan.segment.end..]) {
        partial::append(&mut moves, step);
    }
    moves
}
