//! The table cache's decisions, as functions that do nothing but decide.
//!
//! When to fetch tables is the ski-rental problem. Boards search without them, and the time that they
//! spend is charged to their layout. The tables are fetched once the charges reach a fraction of their
//! cost, so easy boards never pay for tables and hard boards lose little.

use std::time::{Duration, Instant};

use crate::{
    puzzle::{Layout, Metric},
    tables::{DistanceTable, TableSet},
};

/// About the CPU time that building takes for each megabyte.
const BUILD_TIME: Duration = Duration::from_millis(25);

/// About the time that loading takes for each megabyte.
const LOAD_TIME: Duration = Duration::from_micros(500);

/// A megabyte of tables for multi-tile moves takes this many times as long to build. Their price is
/// no higher, because a search without them fills memory as fast as it spends time.
const MULTI_TILE_SLOWDOWN: u32 = 14;

/// The charges that justify a build, and a load from the cache folder, for each megabyte.
const BUILD_PRICE: Duration = Duration::from_micros(2500);
const LOAD_PRICE: Duration = Duration::from_micros(25);

/// Tables over this many bytes are never built on account of easy boards.
const LARGE: usize = 45_000_000;

/// A board is easy for this long. Until then it does not wait for tables.
const EASY: Duration = Duration::from_millis(4);

/// A failed fetch is tried again after this long, or after this many times the CPU time that it cost.
const RETRY_AFTER: Duration = Duration::from_millis(50);
const RETRY_FACTOR: u32 = 20;

/// Up to this many cells, a proof is nearly always quick once there are tables.
pub const PROVABLE_CELLS: usize = 16;

/// How far the loader may go to get some tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fetch {
    Load,
    LoadOrBuild,
}

/// Where a board that has no tables stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has used less than half of its time limit.
    Early,
    /// It has used more, and is likely to miss the limit without tables.
    Late,
    Solved,
    /// It has ended with no proof.
    Failed,
}

/// What one board has spent on searching without tables.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Its search time since it was last charged.
    pub latest: Duration,
    /// The same by the clock, which is far longer when it shares the workers with many calls.
    pub elapsed: Duration,
    /// All of its search time.
    pub total: Duration,
    pub time_left: Duration,
    pub standing: Standing,
    /// False if its caller would rather have an unproven answer than wait for tables.
    pub may_wait: bool,
}

impl Effort {
    /// Whether the board should stop searching until tables that are on their way arrive.
    pub fn should_wait(&self) -> bool {
        let is_hard = self.standing == Standing::Early && self.total >= EASY;
        self.may_wait && (is_hard || self.standing == Standing::Late)
    }
}

/// A board's wish for tables that would only make it quicker.
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    /// The search time that they would save it, or would have.
    pub saving: Duration,
    /// Whether it is likely to miss its limit without them.
    pub is_urgent: bool,
    /// As for an [`Effort`]. Tables are not built for a board that will not wait.
    pub may_wait: bool,
}

/// What has been charged to a set of tables that is not in memory.
#[derive(Default)]
pub struct Charges {
    towards_load: Duration,
    towards_build: Duration,
    wished: Duration,
    /// The last fetch that failed, and when it may be tried again.
    failure: Option<(Fetch, Instant)>,
}

impl Charges {
    /// Adds a board's effort. Returns the fetch, if any, that tables of this size are now worth.
    pub fn add(
        &mut self,
        effort: Effort,
        layout: Layout,
        bytes: usize,
        now: Instant,
    ) -> Option<Fetch> {
        let for_size = |each: Duration| each.mul_f64(bytes as f64 / 1e6);
        let is_urgent = matches!(effort.standing, Standing::Late | Standing::Failed);
        let has_ended = matches!(effort.standing, Standing::Solved | Standing::Failed);
        // A board that cannot wait gains nothing from a build that it cannot outlast, and would lose
        // half of its worker to it. The build starts when the board ends, for the boards after it.
        let gains_from_build = effort.may_wait || layout.shape().cells() <= PROVABLE_CELLS;
        let slowdown = if layout.metric() == Metric::Multi { MULTI_TILE_SLOWDOWN } else { 1 };
        let may_start_build =
            effort.may_wait || has_ended || effort.time_left >= for_size(slowdown * BUILD_TIME);
        self.towards_load += effort.latest;
        self.towards_build += match gains_from_build {
            true if is_urgent || effort.total >= EASY => effort.elapsed,
            true if slowdown as usize * bytes < LARGE => effort.latest,
            _ => Duration::ZERO,
        };
        let is_worth = |charged, price| is_urgent || charged >= for_size(price);
        let fetch = if DistanceTable::cover(layout)
            || gains_from_build && may_start_build && is_worth(self.towards_build, BUILD_PRICE)
        {
            Fetch::LoadOrBuild
        } else {
            is_worth(self.towards_load, LOAD_PRICE).then_some(Fetch::Load)?
        };
        self.unless_failed(fetch, now)
    }

    /// Adds a board's wish. Such tables are loaded once the savings would have paid for that, and built
    /// at half of their cost, since they are then cached for later runs.
    pub fn add_wish(&mut self, wish: Wish, bytes: usize, now: Instant) -> Option<Fetch> {
        let is_worth =
            |saved, each: Duration| wish.is_urgent || saved >= each.mul_f64(bytes as f64 / 1e6);
        self.wished += wish.saving;
        let fetch = match wish.may_wait && is_worth(self.wished, BUILD_TIME / 2) {
            true => Fetch::LoadOrBuild,
            false => is_worth(self.wished, LOAD_TIME).then_some(Fetch::Load)?,
        };
        self.unless_failed(fetch, now)
    }

    fn unless_failed(&self, fetch: Fetch, now: Instant) -> Option<Fetch> {
        self.failure
            .is_none_or(|(failed, retry_at)| fetch > failed || now >= retry_at)
            .then_some(fetch)
    }

    /// Notes a fetch that has failed at this `cost`. Whatever stopped it may pass: another
    /// process may cache the tables, or a search may end and free their memory.
    pub fn record_failure(&mut self, fetch: Fetch, cost: Duration, now: Instant) {
        self.failure = Some((fetch, now + RETRY_AFTER.max(cost * RETRY_FACTOR)));
    }
}

/// Tables that are in memory, are not preloaded, and that no search is using.
#[derive(Clone, Copy, Debug)]
pub struct Idle {
    pub set: TableSet,
    pub bytes: usize,
    /// Higher for those used more recently.
    pub last_used: u64,
}

/// How to make room for a fetch.
#[derive(Debug, PartialEq, Eq)]
pub enum Room {
    /// There is room once these tables, if any, are dropped.
    Evict(Vec<TableSet>),
    /// There may be room once another fetch has freed what it needs only for building.
    WaitForFetch,
    /// There is none. Searches can take hours, so nobody waits for the tables that they hold.
    Refuse,
}

/// Decides how to find `needed` bytes, where `free` are unused and other fetches will give back `returning`.
pub fn make_room(needed: usize, free: usize, returning: usize, mut idle: Vec<Idle>) -> Room {
    let obtainable = free + idle.iter().map(|tables| tables.bytes).sum::<usize>();
    if needed > obtainable {
        return if needed <= obtainable + returning { Room::WaitForFetch } else { Room::Refuse };
    }
    idle.sort_by_key(|tables| tables.last_used);
    let mut room = free;
    idle.retain(|tables| {
        room < needed && {
            room += tables.bytes;
            true
        }
    });
    Room::Evict(idle.iter().map(|tables| tables.set).collect())
}

#[cfg(test)]
mod tests {
    use super::{Standing::*, *};

    const MB: usize = 1_000_000;
    const MS: Duration = Duration::from_millis(1);

    fn layout(size: &str) -> Layout {
        Layout::corner(size.parse().unwrap())
    }

    fn effort(total: Duration, standing: Standing) -> Effort {
        Effort { latest: MS, elapsed: MS, total, time_left: MS * 100, standing, may_wait: true }
    }

    /// After how many milliseconds of such effort 200 MB of tables are first worth a load, and a build.
    fn first_fetches(size: &str, effort: Effort) -> [Option<usize>; 2] {
        let (mut charges, now) = (Charges::default(), Instant::now());
        let fetches: Vec<_> =
            (0..2000).map(|_| charges.add(effort, layout(size), 200 * MB, now)).collect();
        [Fetch::Load, Fetch::LoadOrBuild]
            .map(|kind| fetches.iter().position(|&fetch| fetch == Some(kind)).map(|at| at + 1))
    }

    #[test]
    fn tables_are_fetched_once_searching_has_cost_a_fraction_of_them() {
        assert_eq!(first_fetches("4x4", effort(EASY, Early)), [Some(5), Some(500)]);
        assert_eq!(first_fetches("4x4", effort(MS, Solved)), [Some(5), None], "easy boards");
        let crowded = |total| Effort { elapsed: 100 * MS, ..effort(total, Early) };
        assert_eq!(first_fetches("4x4", crowded(EASY))[1], Some(5), "beside a hundred calls");
        assert_eq!(first_fetches("4x4", crowded(MS))[1], None);
        assert_eq!(first_fetches("4x4", effort(MS, Late)), [None, Some(1)]);
        assert_eq!(first_fetches("3x3", effort(MS, Solved)), [None, Some(1)]);
    }

    #[test]
    fn a_board_that_cannot_wait_has_tables_built_behind_it_or_in_its_time() {
        let hurried = |standing| Effort { may_wait: false, ..effort(EASY, standing) };
        assert_eq!(first_fetches("4x4", hurried(Late)), [Some(1), None]);
        assert_eq!(first_fetches("4x4", hurried(Failed)), [None, Some(1)]);
        let long = Effort { time_left: Duration::from_secs(60), ..hurried(Early) };
        assert_eq!(first_fetches("4x4", long), [Some(5), Some(500)]);
        assert_eq!(first_fetches("5x5", hurried(Failed)), [Some(1), None]);
        assert!(!hurried(Late).should_wait());
    }

    #[test]
    fn only_a_hard_board_with_time_left_waits() {
        let waits = |total, standing| effort(total, standing).should_wait();
        assert!(waits(EASY, Early) && waits(MS, Late));
        assert!(!waits(MS, Early) && !waits(EASY, Failed) && !waits(EASY, Solved));
    }

    #[test]
    fn a_failed_fetch_is_tried_again_later_and_a_failed_load_does_not_delay_a_build() {
        let (mut charges, start) = (Charges::default(), Instant::now());
        let add = |charges: &mut Charges, may_wait, after| {
            let effort = Effort { may_wait, ..effort(EASY, Late) };
            charges.add(effort, layout("4x4"), 200 * MB, start + after)
        };
        charges.record_failure(Fetch::Load, Duration::ZERO, start);
        assert_eq!(add(&mut charges, false, RETRY_AFTER - MS), None);
        assert_eq!(add(&mut charges, false, RETRY_AFTER), Some(Fetch::Load));
        assert_eq!(add(&mut charges, true, MS), Some(Fetch::LoadOrBuild));
        charges.record_failure(Fetch::LoadOrBuild, 100 * MS, start + 100 * MS);
        assert_eq!(add(&mut charges, true, 2099 * MS), None);
        assert_eq!(add(&mut charges, true, 2100 * MS), Some(Fetch::LoadOrBuild));
    }

    #[test]
    fn optional_tables_are_loaded_and_then_built_as_their_savings_mount_up() {
        let wish = Wish { saving: 40 * MS, is_urgent: false, may_wait: true };
        let (mut charges, now) = (Charges::default(), Instant::now());
        let fetches: Vec<_> = (0..32).map(|_| charges.add_wish(wish, 100 * MB, now)).collect();
        assert_eq!(fetches[..2], [None, Some(Fetch::Load)]);
        assert_eq!(fetches[30..], [Some(Fetch::Load), Some(Fetch::LoadOrBuild)]);
        let hurried = Wish { may_wait: false, ..wish };
        assert_eq!(charges.add_wish(hurried, 100 * MB, now), Some(Fetch::Load));
        let urgent = Wish { is_urgent: true, ..wish };
        assert_eq!(Charges::default().add_wish(urgent, 100 * MB, now), Some(Fetch::LoadOrBuild));
    }

    #[test]
    fn the_least_recently_used_tables_go_and_only_if_that_makes_room() {
        let idle = || {
            let tables = [("6x2", 10, 3), ("7x2", 20, 1), ("8x2", 40, 2)].into_iter();
            tables.map(|(size, bytes, last_used)| Idle {
                set: layout(size).into(),
                bytes,
                last_used,
            })
        };
        let room = |needed, returning| make_room(needed, 5, returning, idle().collect());
        assert_eq!(room(5, 0), Room::Evict(vec![]));
        assert_eq!(room(25, 0), Room::Evict(vec![layout("7x2").into()]));
        assert_eq!(room(26, 100), Room::Evict(vec![layout("7x2").into(), layout("8x2").into()]));
        assert_eq!(room(76, 0), Room::Refuse);
        assert_eq!(room(76, 1), Room::WaitForFetch);
    }
}
