//! How a board's bounds get from its searches to whoever watches the call.
//!
//! The searches report to their board's [`Tracker`] after every slice. Once the board has proved
//! long, the tracker keeps an entry in the call's [`Watch`] up to date. A reader copies the entries
//! whenever it likes, so it gets the newest figures and nothing queues.

use std::{
    future,
    sync::Arc,
    task::{Poll, Waker},
    time::Duration,
};

use parking_lot::Mutex;

use super::{LongBoard, Stats, progress::round_time_limit};
use crate::puzzle::{Board, Frame, Metric, Move};

/// A board is long after this much search time. Its entry is then updated as often, and whenever a
/// bound changes.
const UPDATE_EVERY: Duration = Duration::from_millis(50);

/// The most entries in a watch. An unordered stream may be searching thousands of boards by turns.
const MOST_LONG_BOARDS: usize = 32;

/// The long boards of one call. Clones share them.
#[derive(Clone, Default)]
pub struct Watch(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    /// An entry keeps its slot while its board is searched. Each has the tag of its job.
    slots: Vec<Option<(u64, LongBoard)>>,
    /// Whether any has been written since they were last read.
    is_changed: bool,
    reader: Option<Waker>,
}

/// A job's part in a call's watch.
#[derive(Clone)]
pub struct JobWatch {
    watch: Watch,
    tag: u64,
}

impl Watch {
    /// What a job needs to show its long boards here, each with this tag.
    pub fn for_job(&self, tag: u64) -> JobWatch {
        JobWatch { watch: self.clone(), tag }
    }

    /// The long boards, in order. Each comes after its job's tag, and has its index in that job.
    pub fn read(&self) -> Vec<(u64, LongBoard)> {
        let mut entries = self.0.lock();
        entries.is_changed = false;
        let mut boards: Vec<_> = entries.slots.iter().flatten().cloned().collect();
        boards.sort_by_key(|(tag, board)| (*tag, board.index));
        boards
    }

    /// Waits until there is something new to read. Only one task may wait at a time.
    pub async fn changed(&self) {
        let changed = future::poll_fn(|context| {
            let mut entries = self.0.lock();
            entries.reader = (!entries.is_changed).then(|| context.waker().clone());
            if entries.is_changed { Poll::Ready(()) } else { Poll::Pending }
        });
        changed.await;
    }
}

/// Follows the searches of one board that a caller asked to solve.
pub(super) struct Tracker {
    metric: Metric,
    lower_bound: u32,
    steps: Option<u32>,
    time_needed: Option<Duration>,
    /// `None` if nobody watches.
    entry: Option<Entry>,
}

/// A board's link to its call's watch. Dropping it takes the board off.
struct Entry {
    job: JobWatch,
    index: u64,
    board: Board,
    /// The user's letter for each canonical move, if moves were asked for.
    letters: Option<[char; 4]>,
    moves: Option<String>,
    slot: Option<usize>,
    /// The search time at which it is next written.
    due: Duration,
}

impl Tracker {
    /// A tracker that shows its board nowhere.
    pub fn unwatched(metric: Metric) -> Tracker {
        Tracker { metric, lower_bound: 0, steps: None, time_needed: None, entry: None }
    }

    /// A tracker that shows the board at `index` of a job in that job's watch.
    pub fn watched(
        job: &JobWatch,
        index: usize,
        board: Board,
        frame: &Frame,
        wants_moves: bool,
    ) -> Tracker {
        let entry = Entry {
            job: job.clone(),
            index: index as u64,
            board,
            letters: wants_moves.then(|| Move::ALL.map(|step| frame.letter(step))),
            moves: None,
            slot: None,
            due: UPDATE_EVERY,
        };
        Tracker { entry: Some(entry), ..Tracker::unwatched(frame.layout().metric()) }
    }

    /// Takes a [report](super::context::SearchContext::report), and the board's cost so far.
    pub fn report(
        &mut self,
        stats: Stats,
        lower_bound: u32,
        best: Option<&[Move]>,
        time_needed: Option<Duration>,
    ) {
        let before = (self.lower_bound, self.steps);
        // Once the bounds have met, any further searches are of the board's children.
        if self.steps != Some(self.lower_bound) {
            (self.lower_bound, self.time_needed) = (self.lower_bound.max(lower_bound), time_needed);
            let is_shorter =
                |best: &&[_]| self.steps.is_none_or(|steps| self.metric.steps(best) < steps);
            if let Some(best) = best.filter(is_shorter) {
                self.steps = Some(self.metric.steps(best));
                self.entry.iter_mut().for_each(|entry| entry.spell(best));
            }
        }
        let has_news = (self.lower_bound, self.steps) != before;
        let is_due =
            |entry: &Entry| stats.search_time >= entry.due || has_news && entry.slot.is_some();
        if self.entry.as_ref().is_some_and(is_due) {
            self.show(stats);
        }
    }

    /// Writes the board's entry now, if anybody watches and a search has proven anything.
    pub fn show(&mut self, stats: Stats) {
        let Some(entry) = self.entry.as_mut().filter(|_| self.lower_bound > 0) else { return };
        entry.due = stats.search_time + UPDATE_EVERY;
        entry.write(LongBoard {
            index: entry.index,
            board: entry.board.clone(),
            lower_bound: self.lower_bound,
            steps: self.steps,
            moves: entry.moves.clone(),
            stats,
            time_left: self.time_needed,
        });
    }

    /// A round time limit that should let the proof end, given the time that it has had.
    pub fn suggested_time_limit(&self, spent: Duration) -> Option<Duration> {
        Some(round_time_limit(spent.saturating_add(self.time_needed?)))
    }
}

impl Entry {
    fn spell(&mut self, best: &[Move]) {
        let spell = |letters: [char; 4]| best.iter().map(|&step| letters[step as usize]).collect();
        self.moves = self.letters.map(spell);
    }

    /// While the watch is full, a board that has no slot yet is left out.
    fn write(&mut self, board: LongBoard) {
        let mut entries = self.job.watch.0.lock();
        entries.slots.resize(MOST_LONG_BOARDS, None);
        self.slot = self.slot.or_else(|| entries.slots.iter().position(Option::is_none));
        let Some(slot) = self.slot else { return };
        (entries.slots[slot], entries.is_changed) = (Some((self.job.tag, board)), true);
        let reader = entries.reader.take();
        drop(entries);
        reader.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Some(slot) = self.slot {
            self.job.watch.0.lock().slots[slot] = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn tracker(watch: &Watch, index: usize) -> Tracker {
        let board: Board = "1 2/0 3".parse().unwrap();
        let frame = Frame::new(&board);
        Tracker::watched(&watch.for_job(7), index, board, &frame, true)
    }

    fn after(milliseconds: u64) -> Stats {
        Stats { nodes: milliseconds, search_time: Duration::from_millis(milliseconds) }
    }

    fn figures(watch: &Watch) -> Vec<(u32, Option<u32>, u64)> {
        let figures =
            |(_, board): (_, LongBoard)| (board.lower_bound, board.steps, board.stats.nodes);
        watch.read().into_iter().map(figures).collect()
    }

    #[test]
    fn a_board_shows_once_it_is_long_and_then_at_intervals_or_with_a_new_bound() {
        let watch = Watch::default();
        let mut board = tracker(&watch, 0);
        board.report(after(49), 10, Some(&[Move::Up; 20]), None);
        assert!(watch.changed().now_or_never().is_none() && watch.read().is_empty());
        board.report(after(50), 10, None, None);
        board.report(after(99), 8, Some(&[Move::Up; 22]), None);
        assert!(watch.changed().now_or_never().is_some());
        assert_eq!(figures(&watch), [(10, Some(20), 50)]);
        assert!(watch.changed().now_or_never().is_none());
        board.report(after(100), 10, None, None);
        assert_eq!(figures(&watch), [(10, Some(20), 100)]);
        board.report(after(101), 12, None, None);
        assert_eq!(figures(&watch), [(12, Some(20), 101)]);
        drop(board);
        assert_eq!(figures(&watch), []);
    }

    #[test]
    fn the_proofs_of_a_proven_boards_children_leave_its_bounds_alone() {
        let watch = Watch::default();
        let mut board = tracker(&watch, 0);
        board.report(after(50), 10, Some(&[Move::Up; 10]), None);
        board.report(after(100), 11, Some(&[Move::Up; 9]), Some(Duration::MAX));
        assert_eq!(figures(&watch), [(10, Some(10), 100)]);
        assert_eq!(watch.read()[0].1.time_left, None);
    }

    #[test]
    fn the_last_estimate_gives_the_time_left_and_the_suggested_limit() {
        let (watch, seconds) = (Watch::default(), Duration::from_secs);
        for mut board in [tracker(&watch, 0), Tracker::unwatched(Metric::Single)] {
            board.report(after(1000), 10, None, None);
            assert_eq!(board.suggested_time_limit(seconds(1)), None);
            board.report(after(5000), 10, None, Some(seconds(1000)));
            board.report(after(10_000), 10, None, Some(seconds(25)));
            assert_eq!(board.suggested_time_limit(seconds(10)), Some(seconds(120)));
            let shown: Vec<_> = watch.read().iter().map(|(_, board)| board.time_left).collect();
            assert_eq!(shown, Vec::from_iter(board.entry.is_some().then_some(Some(seconds(25)))));
        }
    }

    #[test]
    fn a_full_watch_takes_another_board_when_one_leaves() {
        let watch = Watch::default();
        let indexes = || watch.read().into_iter().map(|(_, board)| board.index as usize);
        let mut boards: Vec<_> = (0..100).map(|index| tracker(&watch, index)).collect();
        boards.iter_mut().for_each(|board| board.report(after(50), 10, None, None));
        assert!(indexes().eq(0..MOST_LONG_BOARDS));
        boards.remove(0);
        boards.iter_mut().for_each(|board| board.report(after(100), 10, None, None));
        assert!(indexes().eq(1..=MOST_LONG_BOARDS));
    }
}
