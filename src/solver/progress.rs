//! What a board's searches report as they run: its bounds, and the time that its proof still needs.

use std::time::Duration;

use crate::puzzle::Move;

/// An estimate of a proof's time is good to about this factor.
const ESTIMATE_MARGIN: u32 = 2;

/// Follows the searches of one board that a caller asked to solve.
#[derive(Default)]
pub(super) struct Tracker {
    lower_bound: u32,
    best_steps: Option<u32>,
    time_needed: Option<Duration>,
}

impl Tracker {
    pub fn report(
        &mut self,
        lower_bound: u32,
        best: Option<&[Move]>,
        time_needed: Option<Duration>,
    ) {
        // Once the bounds have met, any further searches are of the board's children.
        if self.best_steps != Some(self.lower_bound) {
            self.lower_bound = self.lower_bound.max(lower_bound);
            self.best_steps = best.map(|best| best.len() as u32).or(self.best_steps);
            self.time_needed = time_needed;
        }
    }

    /// A round time limit that should let the proof end, given the time that it has had.
    pub fn suggested_time_limit(&self, spent: Duration) -> Option<Duration> {
        Some(round_up(spent.saturating_add(self.time_needed?).saturating_mul(ESTIMATE_MARGIN)))
    }
}

/// The next time that a person would type, such as 500 ms, 30 s, 2 min or 50 h.
fn round_up(time: Duration) -> Duration {
    const DIAL: [u64; 6] = [1, 2, 5, 10, 20, 30];
    let decades = |count| (0..count).flat_map(|power| [1, 2, 5].map(|n| n * 10u64.pow(power)));
    let mut round = (decades(3).map(Duration::from_millis))
        .chain(DIAL.map(Duration::from_secs))
        .chain(DIAL.map(Duration::from_mins))
        .chain(decades(15).map(Duration::from_hours));
    round.find(|&round| round >= time).unwrap_or(time)
}
