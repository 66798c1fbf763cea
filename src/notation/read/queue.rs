//! Records on their way out, held while a goal or a count line may still change them.

use std::{collections::VecDeque, mem, rc::Rc};

use super::{Note, fields::Fields, names::Role};
use crate::notation::{GoalSpec, ReadError, row::Row};
use crate::puzzle::{self, Board, BoardError, Shape};

/// The most boards that wait for one goal below them.
const MAX_WAITING: usize = 1000;

/// The most records that are held back while a count line is in doubt.
const MAX_COUNTED: usize = 100_000;

/// A record of any format, as the reader owns it.
pub(super) struct Entry {
    pub line: u64,
    pub label: Option<Box<str>>,
    pub board: Result<Board, ReadError>,
    pub counts_from_zero: bool,
    /// What its tiles are under other rules, where that may differ.
    pub alternative: Option<Box<Alternative>>,
    pub goal: Option<Rc<GoalSpec>>,
    /// The reader copies its fields only if a record that is held still shares them.
    pub fields: Option<Rc<Fields>>,
    /// Whether it waits for a goal.
    waits: bool,
}

/// Tiles that repeat, or that have a `*` beside another blank.
pub(super) struct Alternative {
    /// What they are if they turn out to be a goal.
    goal: puzzle::Goal,
    /// The board that they are for a goal that repeats them too.
    board: Option<Board>,
}

type Goal = Result<Rc<GoalSpec>, ReadError>;

impl Default for Entry {
    fn default() -> Entry {
        Entry::fault(0, ReadError::NoBoard)
    }
}

impl Entry {
    fn fault(line: u64, error: ReadError) -> Entry {
        Entry {
            line,
            label: None,
            board: Err(error),
            counts_from_zero: false,
            alternative: None,
            goal: None,
            fields: None,
            waits: false,
        }
    }

    /// Notes how `row`, which `board` was made from, numbers its tiles. The first of `widths` that
    /// fits serves if it shows no rows.
    #[inline(always)]
    pub fn note_numbering(&mut self, row: &Row, widths: [Option<usize>; 2]) {
        self.counts_from_zero = row.counts_from_zero();
        self.alternative = None;
        if self.counts_from_zero || self.has_repeats() {
            let goal = widths.into_iter().find_map(|width| row.goal(width).ok());
            self.alternative = goal.map(|goal| {
                let board = goal.board(goal.tiles()).ok().filter(|_| !goal.has_free_cells());
                Box::new(Alternative { goal, board })
            });
        }
    }

    #[inline]
    fn has_repeats(&self) -> bool {
        matches!(self.board, Err(ReadError::Board(BoardError::Repeat { .. })))
    }

    /// The width and the height of its board.
    pub fn sides(&self) -> Option<(usize, usize)> {
        self.board.as_ref().ok().map(|board| (board.shape().width(), board.shape().height()))
    }

    /// Its board, even if tiles repeat.
    #[inline]
    pub fn any_board(&self) -> Option<&Board> {
        let with_repeats =
            || self.alternative.as_ref().filter(|_| self.has_repeats())?.board.as_ref();
        self.board.as_ref().ok().or_else(with_repeats)
    }

    fn into_goal(mut self) -> Result<GoalSpec, ReadError> {
        match self.alternative.take().filter(|_| self.board.is_ok() || self.has_repeats()) {
            Some(alternative) => Ok(GoalSpec::written(alternative.goal, self.board.ok(), true)),
            None => self.board.map(GoalSpec::from).map_err(ReadError::in_goal),
        }
    }

    fn set_goal(&mut self, goal: &Goal) {
        match goal {
            Ok(goal) => self.goal = Some(goal.clone()),
            Err(error) if self.any_board().is_some() => self.board = Err(error.clone()),
            Err(_) => {}
        }
    }
}

/// Where the input puts its goals.
#[derive(Default)]
pub(super) enum Goals {
    #[default]
    Unknown,
    /// Every other board is the goal of the one before.
    Pairs,
    Below,
    /// Above their boards. The latest has its line until a board has used it.
    Above(Goal, Option<u64>),
}

/// A first line that may be the number of boards.
pub(super) struct Count {
    pub line: u64,
    pub expected: usize,
    /// If it may be the boards' side instead, what is then wrong with them, by line.
    pub as_side: Option<Vec<(u64, ReadError)>>,
}

#[derive(Default)]
pub(super) struct Queue {
    /// The record that is being read or handed out. Most are never moved, which would cost as much as parsing them.
    pub current: Entry,
    /// Whether it has just been read, and nothing holds it back.
    is_next: bool,
    held: VecDeque<Entry>,
    pub notes: VecDeque<(u64, Note)>,
    pub count: Option<Count>,
    pub goals: Goals,
    /// How many records have come, how many boards that are goals, and how many records wait for one.
    pub records: usize,
    pub goals_seen: usize,
    waiting: usize,
    /// Whether the last record is called a start, and whether any has been.
    pub after_start: bool,
    has_starts: bool,
    /// Whether the first record may be a goal, which it is if a start follows.
    opens_with_goal: bool,
    /// A first board that has been refused as an unclear goal. It is the goal if a start follows.
    doubted: Option<Box<Entry>>,
    /// The shapes of the first two records, if they are bare boards.
    first_shapes: [Option<Shape>; 2],
}

impl Queue {
    /// Whether `current` is the next record to go out, after making it so if one may go.
    #[inline]
    pub fn next(&mut self) -> bool {
        if mem::take(&mut self.is_next) {
            return true;
        }
        let is_harmless = |count: &Count| count.as_side.as_ref().is_some_and(Vec::is_empty);
        let is_counted = self.count.as_ref().is_none_or(is_harmless) || self.records > MAX_COUNTED;
        let next = self.held.pop_front_if(|entry| !entry.waits && is_counted);
        next.map(|entry| self.current = entry).is_some()
    }

    /// Makes way in `current` for a new record.
    #[inline]
    pub fn clear(&mut self, line: u64) {
        let entry = &mut self.current;
        (entry.line, entry.label, entry.goal, entry.fields) = (line, None, None, None);
    }

    /// Whether a lone number here may be the number of boards.
    pub fn may_count(&self) -> bool {
        self.records == 0 && self.count.as_ref().is_none_or(|count| count.as_side.is_some())
    }

    /// Takes `current`, a board or what stands in its place, with what its heading calls it. Unless it
    /// `may_wait`, it is held for a goal only if the input has shown that one will follow.
    #[inline(always)]
    pub fn push(&mut self, role: Role, may_wait: bool) {
        if mem::take(&mut self.opens_with_goal)
            && role == Role::Start
            && (self.records, self.waiting, self.goals_seen) == (1, 1, 0)
            && let Some(first) = self.held.pop_back()
        {
            (self.records, self.waiting) = (0, 0);
            self.push_goal(first.line, first.into_goal());
        }
        if self.doubted.is_some() {
            self.settle_doubt(role);
        }
        let entry = &mut self.current;
        let after_start = mem::replace(&mut self.after_start, role == Role::Start);
        let is_second = matches!(self.goals, Goals::Pairs) && self.waiting > 0;
        if role == Role::Goal || is_second || (role == Role::NearGoal && after_start) {
            let entry = mem::take(entry);
            return self.push_goal(entry.line, entry.into_goal());
        } else if role == Role::UnclearGoal {
            let (line, entry) = (entry.line, mem::take(entry));
            self.push_goal(line, Err(ReadError::UnclearHeading(line)));
            self.doubted = (self.records == 0).then(|| entry.into());
            return;
        }
        if self.records < 2 && entry.fields.is_none() {
            self.first_shapes[self.records] = entry.board.as_ref().ok().map(Board::shape);
        }
        self.opens_with_goal =
            role == Role::NearGoal && self.records == 0 && matches!(self.goals, Goals::Unknown);
        self.has_starts |= role == Role::Start;
        entry.waits = match &mut self.goals {
            Goals::Unknown if self.opens_with_goal => true,
            Goals::Unknown => (may_wait || self.has_starts) && self.records < MAX_WAITING,
            Goals::Pairs => true,
            Goals::Below => entry.goal.is_none(),
            Goals::Above(goal, unused) => {
                if entry.goal.is_none() {
                    *unused = None;
                    entry.set_goal(goal);
                }
                false
            }
        };
        let waits = entry.waits;
        match self.goals {
            Goals::Below => self.release(Some(&Err(ReadError::NoGoal))),
            _ if !waits && self.waiting > 0 => self.release(None),
            _ => {}
        }
        self.is_next = !waits && self.held.is_empty() && self.count.is_none();
        if self.is_next {
            self.records += 1;
        } else {
            let entry = mem::take(&mut self.current);
            self.hold(entry);
        }
    }

    #[cold]
    fn settle_doubt(&mut self, next: Role) {
        if let Some(first) = self.doubted.take().filter(|_| next == Role::Start) {
            self.goals = Goals::Above(first.into_goal().map(Rc::new), None);
        }
    }

    /// Takes a goal, for the boards that wait or, if it comes before any, for those below.
    #[inline(never)]
    pub fn push_goal(&mut self, line: u64, goal: Result<GoalSpec, ReadError>) {
        let (goal, waiting) = (goal.map(Rc::new), self.waiting);
        self.release(Some(&goal));
        (self.goals_seen, self.doubted) = (self.goals_seen + 1, None);
        let (goals, fault) = match self.goals {
            Goals::Unknown if self.records == 0 => (Goals::Above(goal, Some(line)), None),
            Goals::Above(_, unused) => {
                (Goals::Above(goal, Some(line)), unused.zip(Some(ReadError::NoStart)))
            }
            Goals::Unknown => {
                (Goals::Below, (self.records > waiting).then_some((line, ReadError::LateGoal)))
            }
            Goals::Below => (Goals::Below, (waiting == 0).then_some((line, ReadError::NoStart))),
            Goals::Pairs => (Goals::Pairs, (waiting == 0).then_some((line, ReadError::NoStart))),
        };
        self.goals = goals;
        fault.into_iter().for_each(|(line, error)| self.push_fault(line, error));
    }

    /// Takes a faulty record that does not stand for a start or a goal.
    pub fn push_fault(&mut self, line: u64, error: ReadError) {
        self.hold(Entry::fault(line, error));
    }

    fn hold(&mut self, entry: Entry) {
        self.waiting += usize::from(entry.waits);
        self.held.push_back(entry);
        self.records += 1;
        let records = self.records;
        self.refute_count(|count| records > count.expected);
    }

    /// Lets the records that wait go, with this goal.
    fn release(&mut self, goal: Option<&Goal>) {
        let waiting = self.held.iter_mut().rev().filter(|entry| entry.waits);
        for entry in waiting.take(mem::take(&mut self.waiting)) {
            entry.waits = false;
            goal.inspect(|goal| entry.set_goal(goal));
        }
    }

    /// If the count line `is_wrong`, takes it for a side or else for a fault.
    pub fn refute_count(&mut self, is_wrong: impl FnOnce(&mut Count) -> bool) {
        let Some(Count { line, expected, as_side }) = self.count.take_if(is_wrong) else { return };
        let Some(faults) = as_side else {
            let place = self.held.partition_point(|entry| entry.line < line);
            let stray = ReadError::StraySize(expected.to_string());
            return self.held.insert(place, Entry::fault(line, stray));
        };
        for (line, error) in faults {
            if let Some(entry) = self.held.iter_mut().find(|entry| entry.line == line) {
                entry.board = Err(error);
            }
        }
    }

    /// Settles all that is in doubt at the end of the input.
    pub fn finish(&mut self, line: u64) {
        let counts = [self.records, self.records + self.goals_seen];
        self.refute_count(|count| !counts.contains(&count.expected));
        self.count = None;
        match (&self.goals, self.first_shapes) {
            (&Goals::Above(Err(ReadError::UnclearHeading(_)), Some(line)), _) => {
                self.push_fault(line, ReadError::UnclearHeading(line));
            }
            (&Goals::Above(_, Some(line)), _) => self.push_fault(line, ReadError::NoStart),
            (Goals::Below | Goals::Pairs, _) => self.release(Some(&Err(ReadError::NoGoal))),
            (Goals::Unknown, [first @ Some(_), second]) if self.records == 2 && first == second => {
                self.notes.push_back((line, Note::TwoBoards));
            }
            _ => {}
        }
        self.release(None);
    }
}
