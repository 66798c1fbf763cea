//! The fields that several messages share, to and from the engine's types.

use std::time::Duration;

use bytes::Bytes;

use super::CallError;
use crate::{
    api,
    puzzle::{Board, Goal, Metric, Shape},
    search::Algorithm,
    solver::{Batch, Boards, Error, Invalid, Limit, Options, Stats},
};

/// Room for the longest `detail` that we write.
pub const DETAIL_BYTES: usize = 160;

pub const FAILED: &str = "the search failed; the server's log has the cause";

/// What a server adds to, and allows of, a request's options.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// For requests that name none.
    pub algorithm: Option<Algorithm>,
    /// The longest time limit that a request may ask for.
    pub max_time_limit_ms: u32,
}

impl Policy {
    /// The options with a request's `time_limit_ms`, where 0 asks for the default.
    #[inline]
    pub fn limit_time(&self, options: Options, asked: u32) -> Result<Options, Invalid> {
        let (most, milliseconds) =
            (self.max_time_limit_ms, |ms: u32| Duration::from_millis(ms.into()));
        let limit = match asked {
            0 => options.time_limit().min(milliseconds(most)),
            _ if asked <= most => milliseconds(asked),
            _ => {
                let cause = format!(
                    "a time limit of {asked} ms is over this server's --max-time-limit of {most} ms"
                );
                return Err(Invalid::Rejected(cause));
            }
        };
        Ok(Options { time_limit: Some(limit), ..options })
    }
}

/// The value of an enum field.
#[inline]
pub fn known<E: TryFrom<i32>>(field: &str, value: i32) -> Result<E, Invalid> {
    E::try_from(value).map_err(|_| {
        Invalid::Rejected(format!("{field} {value} is not one that this server knows"))
    })
}

/// The metric in a `metric` field.
#[inline]
pub fn metric(value: i32) -> Result<Metric, Invalid> {
    known::<api::Metric>("metric", value).map(Metric::from)
}

/// The goal in a `goal` field, where empty means the standard one.
pub fn goal(width: u32, height: u32, goal: &[u32]) -> Result<Goal, Invalid> {
    let shape = Shape::new(width as usize, height as usize)?;
    if goal.is_empty() {
        Ok(Board::standard(shape).into())
    } else {
        Goal::new(shape, goal).map_err(Invalid::Goal)
    }
}

/// The boards of a batch message. They are copied, since a slice would keep the whole message alive.
pub fn packed(
    id: u64,
    size: [u32; 2],
    tiles: &Bytes,
    shared: &[u32],
    goals: &Bytes,
) -> Result<Boards<'static>, CallError> {
    let refuse = |error: Error| CallError::Batch { id, error };
    let goal = goal(size[0], size[1], shared).map_err(|cause| refuse(cause.into()))?;
    let goals = match (goals.len(), shared) {
        (0, []) => &[],
        (0, _) => goal.tiles(),
        (_, [_, ..]) => return Err(CallError::TwoGoals { id }),
        (count, []) if count == tiles.len() => &goals[..],
        (goals, []) => return Err(refuse(Error::GoalCount { bytes: tiles.len(), goals })),
    };
    Boards::packed_with_goals(goal.shape(), tiles.to_vec(), goals.to_vec()).map_err(refuse)
}

/// Adds the board of a single message, or holds its place if the message is at fault. Returns its shape.
#[inline]
pub fn push(
    batch: &mut Batch,
    tiles: &[u32],
    width: u32,
    goal: &[u32],
    options: Result<Options, Invalid>,
) -> Option<Shape> {
    let shape = Shape::holding(tiles.len(), width as usize).map_err(Invalid::Board);
    batch.set_options(options.as_ref().copied().unwrap_or_default());
    match shape.and_then(|shape| options.map(|_| shape)) {
        Ok(shape) => {
            batch.boards.push_tiles(shape, tiles, goal);
            Some(shape)
        }
        Err(cause) => {
            batch.boards.push_invalid(cause);
            None
        }
    }
}

/// A count, or −1 for none.
#[inline]
pub fn or_minus_one(count: Option<u32>) -> i32 {
    count.map_or(-1, |count| count as i32)
}

/// A time in milliseconds, or the most that the field holds.
pub fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

pub fn stats(stats: Stats) -> api::SolveStats {
    api::SolveStats {
        nodes_generated: stats.nodes,
        search_time_us: stats.search_time.as_micros() as u64,
    }
}

pub fn limit(limit: Option<Limit>) -> i32 {
    match limit {
        None => api::Limit::Unspecified.into(),
        Some(Limit::Time) => api::Limit::Time.into(),
        Some(Limit::Memory) => api::Limit::Memory.into(),
    }
}

/// A limit in the server's words, which name the operator's flag.
pub fn describe(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "the time limit was reached",
        Limit::Memory => "the memory limit (--search-memory) was reached",
    }
}
