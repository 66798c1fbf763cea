//! Solves a few of an earlier run's boards again. A result does not say which metric or goal it is for,
//! but another one gives other lengths.

use std::ops::RangeInclusive;

use anyhow::Result;
use futures::{TryStreamExt, stream};
use tokio::runtime::Handle;

use super::input::BoardAndGoal;
use crate::{
    api::SolveOptions,
    client::{Batch, Client},
    puzzle::{Board, Goal},
};

/// How many boards are solved again.
const SAMPLES: usize = 8;

/// The time for each. A board that is not proven by then still has its length narrowed from both sides.
const TIME_LIMIT_MS: u32 = 100;

/// A board, and the lengths that an earlier line allows its shortest solution.
struct Sample {
    board: Board,
    goal: Goal,
    lengths: RangeInclusive<u32>,
    line: u64,
}

/// The results that tell most are those that are proven, and then the longest.
fn worth(lengths: &RangeInclusive<u32>) -> (bool, u32) {
    (lengths.start() == lengths.end(), *lengths.start())
}

pub struct Recheck {
    client: Client,
    runtime: Handle,
    options: SolveOptions,
    /// The most telling first.
    samples: Vec<Sample>,
}

impl Recheck {
    /// `metric` is the field of this job's requests.
    pub fn new(client: Client, runtime: Handle, metric: i32) -> Recheck {
        let options = SolveOptions {
            metric,
            time_limit_ms: TIME_LIMIT_MS,
            accept_suboptimal: true,
            ..SolveOptions::default()
        };
        Recheck { client, runtime, options, samples: Vec::new() }
    }

    /// Keeps a line's board if it is among the most telling so far.
    pub fn offer(&mut self, puzzle: &BoardAndGoal, lengths: RangeInclusive<u32>, line: u64) {
        let place = self.samples.partition_point(|kept| worth(&kept.lengths) >= worth(&lengths));
        if place < SAMPLES {
            let (board, goal) = (puzzle.board.clone(), puzzle.goal.clone());
            self.samples.truncate(SAMPLES - 1);
            self.samples.insert(place, Sample { board, goal, lengths, line });
        }
    }

    /// The first line whose length is shown to be wrong, if any is.
    pub fn first_wrong_line(self) -> Result<Option<u64>> {
        let (samples, mut batch) = (self.samples, Batch::new(self.options));
        if samples.is_empty() {
            return Ok(None);
        }
        samples.iter().for_each(|sample| batch.push(&sample.board, &sample.goal));
        let solve =
            async { self.client.solve_batches(stream::iter([(batch, ())])).try_next().await };
        let (answers, ()) = self.runtime.block_on(solve)?.expect("a batch has answers");
        let wrong = answers.iter().zip(samples).filter(|(answer, Sample { lengths, .. })| {
            answer.lower_bound() > *lengths.end()
                || answer.steps().is_some_and(|steps| steps < *lengths.start())
        });
        Ok(wrong.map(|(_, sample)| sample.line).min())
    }
}
