//! Reads files into batches, on a thread of its own.

use std::{
    cell::{Cell, RefCell},
    fmt,
    fs::{self, File},
    io::{self, IsTerminal, Read},
    mem,
    path::Path,
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{
    advice,
    input_args::InputArgs,
    labels::{Input, Labels, Source},
    output,
    results::{Checked, EarlierResult, RecordSide},
};
use crate::{
    notation::{Arrival, GoalSpec, Item, Note, ReadError, ReadOptions, Reader, Record},
    puzzle::{Board, Goal, Shape},
};

/// A record's board and the goal that applies to it.
pub struct BoardAndGoal<'a> {
    pub board: &'a Board,
    pub goal: &'a Goal,
}

/// How a command gathers records into its kind of batch.
pub trait Packer: Send + 'static {
    type Batch: Send + 'static;

    /// Whether the batch so far should go without this puzzle.
    fn is_delayed_by(&self, puzzle: &BoardAndGoal) -> bool;

    /// Adds a record, and says whether the batch is now full.
    fn push(&mut self, puzzle: Result<BoardAndGoal, &ReadError>, record: &Record) -> bool;

    fn take(&mut self) -> Self::Batch;

    /// What an earlier run's result for a record says. `None` if it cannot be this job's result.
    fn check(
        &self,
        result: EarlierResult,
        puzzle: Option<&BoardAndGoal>,
        record: &Record,
    ) -> Option<Checked>;
}

type Batches<P> = ReceiverStream<(<P as Packer>::Batch, Labels)>;

/// The thread that reads.
pub struct Reading(JoinHandle<Result<bool>>);

impl Reading {
    /// Fails unless the input was read to its end, and says whether all results of an earlier run were
    /// answers. Ask only once the batches have run out.
    pub fn finish(self) -> Result<bool> {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl InputArgs {
    /// Fails if a file is missing, so that the run ends before anything is written.
    pub fn check(&self) -> Result<()> {
        for input in self.inputs() {
            let Input::File(path) = input else { continue };
            let found =
                fs::metadata(&path).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(!found.is_dir(), "cannot read {}: it is a folder", path.display());
        }
        self.goal().map(drop)
    }

    /// Starts reading.
    pub fn read<P: Packer>(
        &self,
        packer: P,
        side: RecordSide,
        bar: &ProgressBar,
    ) -> Result<(Batches<P>, Reading)> {
        let (goal, options) = (self.goal()?, self.options());
        if self.is_typed() {
            output::tell(
                "Type a board such as 1 3 0/4 2 5/7 8 6, or a grid and an empty line. End with Ctrl-D.\n",
            );
        }
        let sources = Source::list(self.inputs());
        let (sender, batches) = mpsc::channel(2);
        let pending = Pending { packer, labels: Labels::new(sources[0].clone(), 1), sender };
        let feed = Feed {
            pending: RefCell::new(pending),
            side: RefCell::new(side),
            options: ReadOptions {
                repeating_shape: goal.repeating_shape(options.width),
                ..options
            },
            goal,
            told_of_pairs: Cell::new(false),
            bar: bar.clone(),
        };
        let thread = thread::Builder::new().name("input".into()).spawn(move || {
            sources.iter().try_for_each(|source| feed.read(source))?;
            feed.side.into_inner().finish()
        })?;
        Ok((ReceiverStream::new(batches), Reading(thread)))
    }
}

struct Feed<P: Packer> {
    /// Shared by the loop that fills it and the input that sends it early.
    pending: RefCell<Pending<P>>,
    side: RefCell<RecordSide>,
    options: ReadOptions,
    goal: GoalSpec,
    told_of_pairs: Cell<bool>,
    bar: ProgressBar,
}

impl<P: Packer> Feed<P> {
    fn read(&self, source: &Arc<Source>) -> Result<()> {
        let unreadable = || format!("cannot read {source}");
        let input: Box<dyn Read + '_> = match source.input() {
            Input::Standard => Box::new(io::stdin()),
            Input::File(path) => Box::new(File::open(path).with_context(unreadable)?),
            Input::Argument(text) => Box::new(io::Cursor::new(text.clone())),
        };
        let arrival = match source.input() {
            Input::Standard if io::stdin().is_terminal() => Arrival::Typed,
            input if input.path().is_none_or(Path::is_file) => Arrival::Stored,
            _ => Arrival::Piped,
        };
        self.pending.borrow_mut().labels.source = source.clone();
        let input = match arrival {
            Arrival::Stored => input,
            _ => Box::new(SendBeforeWaiting(input, &self.pending)),
        };
        let reader = Reader::new(input, ReadOptions { arrival, ..self.options.clone() });
        let read = self.pack(source, reader);
        self.pending.borrow_mut().send()?;
        read
    }

    fn pack(&self, source: &Source, mut reader: Reader) -> Result<()> {
        let mut usual_goals = vec![None; Shape::COUNT];
        let (mut is_empty, mut side) = (true, self.side.borrow_mut());
        loop {
            // The item is read where it lies: moving it about would cost a third as much as parsing it.
            let next = reader.next_item();
            let record = match &next {
                Ok(Some(Item::Record(record))) => record,
                Ok(Some(Item::Note(_, Note::TwoBoards))) if self.told_of_pairs.replace(true) => {
                    continue;
                }
                Ok(Some(Item::Note(line, note))) => {
                    self.warn(format_args!("{source}, line {line}: {}", advice::for_note(note)));
                    continue;
                }
                Ok(None) => break,
                Err(_) => return next.map(drop).with_context(|| format!("cannot read {source}")),
            };
            is_empty = false;
            let (own_goal, fault);
            let puzzle = match record.any_board {
                Some(board) => {
                    let (shape, spec) = (board.shape(), record.goal.unwrap_or(&self.goal));
                    let from_zero =
                        record.counts_from_zero.then(|| spec.for_tiles_from_zero()).flatten();
                    let goal = match from_zero.as_ref().or(record.goal) {
                        Some(goal) => {
                            own_goal = goal.resolve(shape);
                            &own_goal
                        }
                        None => {
                            usual_goals[shape.index()].get_or_insert_with(|| spec.resolve(shape))
                        }
                    };
                    match goal.as_ref().map(|goal| (record.board_for(goal), goal)) {
                        Ok((Ok(board), goal)) => Ok(BoardAndGoal { board, goal }),
                        Ok((Err(error), _)) => {
                            fault = error;
                            Err(&fault)
                        }
                        Err(error) => Err(error),
                    }
                }
                None => Err(record.board.expect_err("it has no board")),
            };
            let mut pending = self.pending.borrow_mut();
            if matches!(&puzzle, Ok(puzzle) if pending.packer.is_delayed_by(puzzle)) {
                pending.send()?;
            }
            let Pending { packer, labels, .. } = &mut *pending;
            let is_new = side.label(packer, record, puzzle.as_ref().ok(), labels)?;
            if is_new && (packer.push(puzzle, record) || labels.is_full()) {
                pending.send()?;
            }
        }
        if is_empty {
            self.warn(format_args!("{source} holds no boards"));
        }
        Ok(())
    }

    fn warn(&self, message: fmt::Arguments) {
        self.bar.suspend(|| output::warn(&message.to_string()));
    }
}

/// The batch being filled.
struct Pending<P: Packer> {
    packer: P,
    labels: Labels,
    sender: mpsc::Sender<(P::Batch, Labels)>,
}

impl<P: Packer> Pending<P> {
    fn send(&mut self) -> io::Result<()> {
        if self.labels.is_empty() {
            return Ok(());
        }
        let next = self.labels.following();
        let batch = (self.packer.take(), mem::replace(&mut self.labels, next));
        self.sender.blocking_send(batch).map_err(|_| io::Error::other("the job has ended"))
    }
}

/// A pipe or terminal that sends the pending batch before each read, since the read may wait for its answers.
struct SendBeforeWaiting<'a, P: Packer>(Box<dyn Read + 'a>, &'a RefCell<Pending<P>>);

impl<P: Packer> Read for SendBeforeWaiting<'_, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.borrow_mut().send()?;
        self.0.read(buffer)
    }
}
