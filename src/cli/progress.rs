//! The progress bar and the closing summary, which appear only at a terminal.

use std::{
    collections::BTreeMap,
    fmt::Write,
    io::{self, IsTerminal},
    time::{Duration, Instant},
};

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::{labels::Labels, long_boards, output};
use crate::solver::BuildProgress;

/// A job that is over sooner than this needs no bar.
const QUIET_START: Duration = Duration::from_millis(400);

/// A quick job with fewer boards than this is its own summary.
const FEW_BOARDS: u64 = 20;

/// The bar counts in this many parts of the whole.
const PARTS: u64 = 10_000;

const HISTOGRAM_ROWS: u32 = 16;
const HISTOGRAM_WIDTH: u64 = 40;

/// What a job has done so far.
pub struct Progress {
    /// Hidden until the job has proved slow.
    bar: ProgressBar,
    watched: bool,
    /// Someone is typing the boards, and a bar would be in the way.
    typing: bool,
    started: Instant,
    showing: Option<Showing>,
    built_tables: bool,
    boards: u64,
    share: Option<f64>,
    own_goals: bool,
    outcomes: Vec<(&'static str, u64)>,
    steps: BTreeMap<u32, u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Showing {
    Table,
    Share,
    Count,
}

impl Progress {
    pub fn new(typing: bool) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(PARTS), ProgressDrawTarget::hidden());
        Progress {
            bar: bar.with_finish(ProgressFinish::AndClear),
            watched: io::stderr().is_terminal(),
            typing,
            started: Instant::now(),
            showing: None,
            built_tables: false,
            boards: 0,
            share: None,
            own_goals: false,
            outcomes: vec![],
            steps: BTreeMap::new(),
        }
    }

    pub fn is_watched(&self) -> bool {
        self.watched
    }

    /// The bar, whose `suspend` lets any thread print without tearing it.
    pub fn bar(&self) -> &ProgressBar {
        &self.bar
    }

    /// Counts one board.
    #[inline]
    pub fn count(&mut self, outcome: &'static str, steps: Option<u32>) {
        if !self.watched {
            return;
        }
        self.boards += 1;
        match self.outcomes.iter_mut().find(|(name, _)| *name == outcome) {
            Some((_, count)) => *count += 1,
            None => self.outcomes.push((outcome, 1)),
        }
        if let Some(steps) = steps {
            *self.steps.entry(steps).or_default() += 1;
        }
    }

    /// Says how much of the job is done, from 0 to 1.
    pub fn set_share(&mut self, share: f64) {
        self.share = Some(share);
    }

    /// Says that the input is done up to the end of this batch.
    pub fn reach(&mut self, labels: &Labels) {
        if self.watched {
            self.share = labels.share();
            self.own_goals |= labels.has_own_goals();
        }
    }

    /// Shows the table that is being built, or else the boards done. The long boards are listed below.
    pub fn draw(&mut self, build: impl FnOnce() -> Option<BuildProgress>) {
        if !self.watched || self.started.elapsed() < QUIET_START {
            return;
        }
        let long_boards = long_boards::under_way();
        let (showing, message, share) = match (build(), self.share) {
            (Some(build), _) => {
                let message = format!("Building the {} tables, once", build.layout.shape());
                (Showing::Table, message, build.fraction.into())
            }
            (None, _) if self.typing && long_boards.is_empty() => return self.hide(),
            (None, Some(share)) => (Showing::Share, self.pace(), share),
            (None, None) => (Showing::Count, self.pace(), 0.0),
        };
        self.built_tables |= showing == Showing::Table;
        if self.showing.replace(showing) != Some(showing) {
            let template = match showing {
                Showing::Count => "{spinner} {msg}\n{prefix}",
                Showing::Table => "{msg} {wide_bar} {percent}%\n{prefix}",
                Showing::Share => "{msg} {wide_bar} {percent}%, {eta} left\n{prefix}",
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            self.bar.set_style(style);
            self.bar.reset();
            if self.bar.is_hidden() {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        }
        self.bar.set_position((share * PARTS as f64) as u64);
        self.bar.set_prefix(long_boards.join("\n"));
        self.bar.set_message(message);
    }

    fn hide(&mut self) {
        if self.showing.take().is_some() {
            self.bar.finish_and_clear();
            self.bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    fn pace(&self) -> String {
        let seconds = self.started.elapsed().as_secs_f64();
        let rate = match self.boards as f64 / seconds {
            rate @ ..10.0 => format!("{rate:.2}"),
            rate => HumanCount(rate as u64).to_string(),
        };
        let noun = if self.boards == 1 { "board" } else { "boards" };
        format!("{} {noun} in {seconds:.2} s ({rate} a second)", HumanCount(self.boards))
    }

    /// Replaces the bar with a summary, if the job was long enough to want one.
    pub fn finish(mut self, goal: &str) {
        let was_slow = self.showing.is_some();
        self.hide();
        if self.typing || self.boards < FEW_BOARDS && !was_slow {
            return;
        }
        let outcome = |&(name, count): &(&str, u64)| {
            format!("{} {}", HumanCount(count), name.replace('_', " "))
        };
        let outcomes: Vec<_> = self.outcomes.iter().map(outcome).collect();
        let cold = if self.built_tables { ", including building tables" } else { "" };
        let unless = if self.own_goals { ", or a record's own" } else { "" };
        let (pace, outcomes, steps) = (self.pace(), outcomes.join(", "), histogram(&self.steps));
        output::tell(&format!(
            "\n{pace}{cold}\nGoal: {goal}{unless}\nOutcomes: {outcomes}\n{steps}"
        ));
    }
}

fn histogram(steps: &BTreeMap<u32, u64>) -> String {
    let Some((&least, &most)) = steps.keys().next().zip(steps.keys().next_back()) else {
        return String::new();
    };
    let span = (most - least + 1).div_ceil(HISTOGRAM_ROWS);
    let row = |first: u32| {
        let last = most.min(first + span - 1);
        let count: u64 = steps.range(first..=last).map(|(_, count)| count).sum();
        match first == last {
            true => (first.to_string(), count),
            false => (format!("{first}-{last}"), count),
        }
    };
    let rows: Vec<_> = (least..=most).step_by(span as usize).map(row).collect();
    let tallest = rows.iter().map(|&(_, count)| count).max().unwrap_or(1);
    let mut text = String::from("Steps:\n");
    for (label, count) in rows {
        let bar = "█".repeat((count * HISTOGRAM_WIDTH).div_ceil(tallest) as usize);
        let _ = writeln!(text, "{label:>9} {bar} {}", HumanCount(count));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_groups_a_wide_range_and_loses_no_board() {
        let text = histogram(&(0..=32).map(|steps| (steps, 5)).collect());
        let rows: Vec<Vec<_>> =
            text.lines().skip(1).map(|row| row.split_whitespace().collect()).collect();
        assert_eq!(rows.len(), 11);
        assert_eq!((rows[0][0], rows[10][0]), ("0-2", "30-32"));
        assert!(rows.iter().all(|row| row[2] == "15"));
    }
}
