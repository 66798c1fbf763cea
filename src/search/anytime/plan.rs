//! Decides what each pass covers, and how wide it is.
//!
//! A beam gains about as much from each doubling of its width, so most of the time goes to one pass
//! over the whole board. A few much narrower ones come first: they give a good solution early, and
//! measure the length and the speed that the next is planned by. When time or memory allows no
//! wider pass, parts of the solution are solved again, in either direction.

use std::{ops::Range, time::Duration};

use super::{distance::Subgoal, network::LARGEST_SIDE};
use crate::puzzle::Position;

/// The least width. Narrower beams too often fail to reach their subgoal.
const MIN_WIDTH: f64 = 24.0;

/// The greatest width. Wider beams gain little, and their memory is slow to free.
const MAX_WIDTH: f64 = 1_000_000.0;

/// How much wider a pass is than the one before.
const GROWTH: f64 = 16.0;

/// The share of the time left that a pass may plan to use.
const TIME_SHARE: f64 = 0.92;

/// The share for a pass over the whole of a large board that is only lightly scrambled. There, many
/// different attempts do better than one wide one.
const LIGHT_TIME_SHARE: f64 = 0.05;

/// How much wider than planned a pass may get when it is ahead of time.
const HEADROOM: f64 = 1.4;

/// The last layers of a pass cost little, because few of their nodes can still beat the best
/// solution. So many are left out of its expected cost.
const CHEAP_LAYERS: usize = 10;

/// The layers that a pass keeps time for once it has gone deeper than planned.
const SPARE_LAYERS: usize = 100;

/// The shortest part of a solution that is worth solving again.
const SHORTEST_SEGMENT: usize = 40;

/// A board is lightly scrambled if its Manhattan distance is below this many moves a cell. A random
/// 8×8 board has about 5.
const LIGHT_DISTANCE: f64 = 1.5;

/// Before any beam has run, its solution is expected to be about this many times the Manhattan
/// distance.
const LENGTH_PER_MANHATTAN: usize = 2;

/// Another pass over the whole board is worth its time only if it can be this much wider.
const LEAST_GROWTH: f64 = 2.0;

/// A pass over a segment is from this share of the widest pass to all of it. Beams of different
/// widths find different paths.
const LEAST_SEGMENT_WIDTH: f64 = 0.25;

/// After the first in each direction, planners make their widest passes from this share as wide.
const LEAST_RIVAL_WIDTH: f64 = 0.6;

/// A guess at the speed, entered as a first measurement: 15 million nodes a second. It is so short
/// that real measurements soon outweigh it.
const GUESSED_SECONDS: f64 = 1e-4;
const GUESSED_NODES: f64 = 1500.0;

/// What one pass is to do.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The moves of the best solution that it tries to replace.
    pub segment: Range<usize>,
    /// Whether it searches from their end to their start.
    pub backward: bool,
    /// What its first beam is to do, if the board is large.
    pub subgoal: Subgoal,
    /// The greatest width that it may use.
    pub max_width: usize,
    /// Whether it is the widest pass over the whole board so far.
    is_widest: bool,
    /// The layers that it is expected to have.
    layers: usize,
    /// The time that it has left.
    seconds: f64,
}

/// Plans passes by what earlier ones measured.
pub struct Planner {
    manhattan: usize,
    number: u64,
    /// The share of the time left for a pass over the whole board.
    share: f64,
    /// The width of the widest such pass so far.
    widest: Option<f64>,
    /// Whether the memory budget made that pass narrower than planned.
    memory_limited: bool,
    /// The time spent and the nodes expanded.
    seconds: f64,
    nodes: f64,
    rng: fastrand::Rng,
}

impl Planner {
    /// A planner that guesses the speed until it has measured it. Planners with different numbers
    /// plan different passes, and the odd ones search from the goal.
    pub fn new(position: &Position, number: u64) -> Planner {
        let (shape, manhattan) = (position.shape(), position.manhattan() as usize);
        let light = shape.width() > LARGEST_SIDE
            && manhattan < (LIGHT_DISTANCE * shape.cells() as f64) as usize;
        Planner {
            manhattan,
            number,
            share: if light { LIGHT_TIME_SHARE } else { TIME_SHARE },
            widest: None,
            memory_limited: false,
            seconds: GUESSED_SECONDS,
            nodes: GUESSED_NODES,
            rng: fastrand::Rng::with_seed(number),
        }
    }

    /// Plans a pass, when the best solution has `length` moves.
    pub fn plan(&mut self, length: usize, time_left: Duration) -> Plan {
        let seconds = time_left.as_secs_f64();
        // A constructed solution says little about the length of a beam's.
        let guess = length.min(LENGTH_PER_MANHATTAN * self.manhattan + SHORTEST_SEGMENT);
        let layers = self.widest.map_or(guess, |_| length);
        let mut width = self.affordable_width(self.share * seconds, layers).min(MAX_WIDTH);
        if let Some(widest) =
            self.widest.filter(|widest| self.memory_limited || width < LEAST_GROWTH * widest)
        {
            return self.plan_segment(length, widest, TIME_SHARE * seconds);
        }
        // `width` suits the last pass. Divide it down to the next in the series that leads there.
        let next = self.widest.map_or(GROWTH * MIN_WIDTH, |widest| LEAST_GROWTH * GROWTH * widest);
        while width > next {
            width /= GROWTH;
        }
        // Beams of different widths find different paths.
        if self.number > 1 {
            width *= LEAST_RIVAL_WIDTH + (1.0 - LEAST_RIVAL_WIDTH) * self.rng.f64();
        }
        Plan {
            is_widest: true,
            backward: self.number % 2 == 1,
            ..self.forward_plan(0..length, layers, width)
        }
    }

    /// Plans a pass over a random part of the solution, which is often all of it.
    fn plan_segment(&mut self, length: usize, widest: f64, seconds: f64) -> Plan {
        // Each doubling of the segment's length is as likely as any other.
        let ratio = (2 * length) as f64 / SHORTEST_SEGMENT as f64;
        let layers = SHORTEST_SEGMENT as f64 * ratio.max(1.0).powf(self.rng.f64());
        let layers = length.min(layers as usize);
        let start = self.rng.usize(..=length).saturating_sub(layers / 2).min(length - layers);
        let share = LEAST_SEGMENT_WIDTH + (1.0 - LEAST_SEGMENT_WIDTH) * self.rng.f64();
        let width = self.affordable_width(seconds, layers).min(widest * share);
        Plan {
            backward: self.rng.bool(),
            subgoal: if self.rng.bool() { Subgoal::Board } else { Subgoal::ColumnAndRest },
            ..self.forward_plan(start..start + layers, layers, width)
        }
    }

    fn forward_plan(&self, segment: Range<usize>, layers: usize, width: f64) -> Plan {
        let width = width.max(MIN_WIDTH);
        Plan {
            segment,
            backward: false,
            subgoal: Subgoal::ColumnAndRest,
            max_width: (width * HEADROOM) as usize,
            is_widest: false,
            layers,
            seconds: width / self.affordable_width(1.0, layers),
        }
    }

    /// The width at which a pass that is `depth` moves along will end on time.
    pub fn width(&self, plan: &Plan, depth: usize, time_left: Duration) -> usize {
        let (seconds, layers) = (time_left.as_secs_f64(), plan.layers.saturating_sub(depth));
        let planned = self.affordable_width(plan.seconds.min(TIME_SHARE * seconds), layers);
        let overdue = self.affordable_width(TIME_SHARE * seconds, layers + SPARE_LAYERS);
        planned.max(overdue.min(plan.max_width as f64 / 2.0)).max(MIN_WIDTH) as usize
    }

    /// Notes that a pass expanded some `nodes` in some `time`.
    pub fn record_work(&mut self, plan: &mut Plan, nodes: u64, time: Duration) {
        plan.seconds -= time.as_secs_f64();
        self.seconds += time.as_secs_f64();
        self.nodes += nodes as f64;
    }

    /// Notes that a pass has ended, and the greatest width that the memory budget allowed it.
    pub fn record_end(&mut self, plan: &Plan, max_width: usize) {
        if plan.is_widest {
            self.widest = Some((max_width as f64 / HEADROOM).max(MIN_WIDTH));
            self.memory_limited = max_width < plan.max_width;
        }
    }

    /// The width at which `layers` layers take `seconds`.
    fn affordable_width(&self, seconds: f64, layers: usize) -> f64 {
        let layers = layers.saturating_sub(CHEAP_LAYERS).max(CHEAP_LAYERS);
        seconds * self.nodes / self.seconds / layers as f64
    }
}
