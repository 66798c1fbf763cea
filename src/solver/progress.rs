//! How far a long board has come, and those figures in words.

use std::{fmt, time::Duration};

use super::Stats;
use crate::puzzle::Board;

/// An estimate of a proof's time is good to about this factor.
const ESTIMATE_MARGIN: u32 = 2;

const DAY: Duration = Duration::from_hours(24);
const YEAR: Duration = Duration::from_hours(365 * 24);

/// A board that is taking long to solve, and what its searches know so far.
///
/// It prints as `88 to 102 steps, 1.2G nodes, about 2min left for a proof`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LongBoard {
    /// Its place among the call's boards, from 0.
    pub index: u64,
    /// The board itself.
    pub board: Board,
    /// No solution is shorter than this.
    pub lower_bound: u32,
    /// The length of the shortest solution so far.
    pub steps: Option<u32>,
    /// That solution, if moves were asked for: where the blank goes, in the letters `UDLR`.
    pub moves: Option<String>,
    /// What its searches have cost.
    pub stats: Stats,
    /// The estimated further search time until the proof ends. The time limit may come first.
    pub time_left: Option<Duration>,
}

impl fmt::Display for LongBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lower_bound, self.steps) {
            (least, None) => write!(f, "at least {least} steps")?,
            (least, Some(most)) if least < most => write!(f, "{least} to {most} steps")?,
            (_, Some(steps)) => write!(f, "{steps} steps")?,
        }
        let nodes = self.stats.nodes;
        let prefixes = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'k')];
        match prefixes.into_iter().find(|&(size, _)| nodes as f64 >= size) {
            Some((size, prefix)) => write!(f, ", {:.1}{prefix} nodes", nodes as f64 / size)?,
            None => write!(f, ", {nodes} nodes")?,
        }
        self.time_left.map_or(Ok(()), |left| write!(f, ", {} left for a proof", Roughly(left)))
    }
}

/// An estimated time. It prints as `about 2min`.
struct Roughly(Duration);

impl fmt::Display for Roughly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millisecond = (Duration::from_millis(1), "ms");
        let larger = [
            (2 * YEAR, YEAR, " years"),
            (2 * DAY, DAY, " days"),
            (Duration::from_hours(1), Duration::from_hours(1), "h"),
            (Duration::from_mins(1), Duration::from_mins(1), "min"),
            (Duration::from_secs(1), Duration::from_secs(1), "s"),
        ];
        let fitting = larger.into_iter().find(|&(least, ..)| self.0 >= least);
        let (unit, name) = fitting.map_or(millisecond, |(_, unit, name)| (unit, name));
        match self.0.div_duration_f64(unit).round().max(1.0) {
            1e6.. => f.write_str("over a million years"),
            count => write!(f, "about {count}{name}"),
        }
    }
}

/// The end of a sentence about a board that ran out of time, given its suggested time limit.
#[doc(hidden)]
pub fn time_limit_advice(suggested: Option<Duration>) -> String {
    let advise = |limit| format!(". For a proof, raise the time limit to {}", Roughly(limit));
    suggested.map(advise).unwrap_or_default()
}

/// A time limit with room for a proof that is estimated to take so long in all. It is one that a
/// person would type, such as 500 ms, 30 s, 2 min or 5 days.
pub(super) fn round_time_limit(estimate: Duration) -> Duration {
    let time = estimate.saturating_mul(ESTIMATE_MARGIN);
    let units: [(Duration, &[u32]); 5] = [
        (Duration::from_millis(1), &[1, 2, 5, 10, 20, 50, 100, 200, 500]),
        (Duration::from_secs(1), &[1, 2, 5, 10, 20, 30]),
        (Duration::from_mins(1), &[1, 2, 5, 10, 20, 30]),
        (Duration::from_hours(1), &[1, 2, 5, 10, 24]),
        (DAY, &[2, 5, 10, 20, 50, 100, 200, 365]),
    ];
    let usual = units.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |&n| unit * n));
    let years = (0..7).flat_map(|power| [1, 2, 5].map(|n| YEAR * n * 10u32.pow(power)));
    usual.chain(years).find(|&round| round >= time).unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_limit_is_round_and_has_a_margin_at_every_scale() {
        let said =
            |seconds| Roughly(round_time_limit(Duration::from_secs_f64(seconds))).to_string();
        assert_eq!(
            [0.0, 0.2, 12.0, 16.0, 400.0, 7e3, 4e4, 1e6, 1e9].map(said),
            ["1ms", "500ms", "30s", "1min", "20min", "5h", "24h", "50 days", "100 years"]
                .map(|time| format!("about {time}"))
        );
        assert_eq!(Roughly(round_time_limit(Duration::MAX)).to_string(), "over a million years");
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let estimate = Duration::from_secs_f64(10f64.powf(rng.f64() * 16.0 - 3.0));
            assert!((2 * estimate..=5 * estimate).contains(&round_time_limit(estimate)));
        }
    }

    #[test]
    fn a_long_board_prints_what_is_known_of_it() {
        let said = |steps, nodes, time_left: Option<u64>| {
            let (board, stats) = ("1 2/0 3".parse().unwrap(), Stats { nodes, ..Stats::default() });
            let time_left = time_left.map(Duration::from_secs);
            LongBoard { index: 0, board, lower_bound: 88, steps, moves: None, stats, time_left }
                .to_string()
        };
        assert_eq!(said(None, 999, None), "at least 88 steps, 999 nodes");
        assert_eq!(said(Some(88), 45_678, None), "88 steps, 45.7k nodes");
        assert_eq!(
            said(Some(102), 1_234_567_890, Some(130)),
            "88 to 102 steps, 1.2G nodes, about 2min left for a proof"
        );
    }
}
