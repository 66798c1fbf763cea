//! Solving boards: by look-up where a table has the answer, and otherwise by a search.

use std::{ops::Range, time::Duration};

use super::{
    Answer, Answers, Batch, Boards, Engine, Invalid, Job, Limit, Observer, Options, Outcome,
    anytime,
    context::SearchContext,
    job::Results,
    proof::{Method, Proof},
    watch::{JobWatch, Tracker},
};
use crate::{
    puzzle::{Board, Frame, Move, MoveSet, Position, Tile},
    search::Bounds,
    tables::{DistanceTable, Tables},
};

/// Enough for any 3×3 board, and far less than its table takes to build.
const BRIEF_SEARCH: Duration = Duration::from_millis(1);

/// Adds the answers of the first of these boards, up to one that needs a search.
pub(super) fn lookup_many(
    engine: &Engine,
    boards: &Boards,
    items: Range<usize>,
    options: &Options,
    answers: &mut Answers,
) {
    for run in boards.runs(items) {
        match run.as_ref().map(|run| (run, run.frame())) {
            Ok((run, Ok(frame))) if lookup_run(engine, &frame, run.tiles, options, answers) => {}
            Ok((_, Ok(_))) => return,
            Ok((run, Err(cause))) => {
                (0..run.len()).for_each(|_| answers.push(cause.clone().into()))
            }
            Err(&cause) => answers.push(cause.clone().into()),
        }
    }
}

/// The same for packed boards with one goal. Returns whether all were answered.
#[inline]
pub(super) fn lookup_run(
    engine: &Engine,
    frame: &Frame,
    mut boards: &[Tile],
    options: &Options,
    answers: &mut Answers,
) -> bool {
    let (cached, cells) = (engine.tables.get(frame.layout()), frame.shape().cells());
    let tables =
        cached.as_ref().filter(|_| options.algorithm.is_none()).map(|cached| &cached.tables);
    loop {
        if let Some(Tables::Exact(table)) = tables {
            boards = &boards[answers.look_up(table, frame, boards, options) * cells..];
        }
        let Some((tiles, rest)) = boards.split_at_checked(cells) else { return true };
        match frame.position(tiles) {
            Ok(position) if position.is_solvable() => return false,
            Ok(_) => answers.push(Answer::of(Outcome::Unsolvable)),
            Err(error) => answers.push(Invalid::Board(error).into()),
        }
        boards = rest;
    }
}

/// A board's answer, however long it takes within the options' time limit.
pub(super) async fn search(
    context: &mut SearchContext<'_>,
    frame: &Frame,
    tiles: &[Tile],
    options: &Options,
) -> Answer {
    let position = match frame.position(tiles) {
        Ok(position) if position.is_solvable() => position,
        Ok(_) => return Answer::of(Outcome::Unsolvable),
        Err(error) => return Invalid::Board(error).into(),
    };
    context.start(options.time_limit());
    let (found, lower_bound) = shortest(context, &position, options).await;
    let mut answer = Answer::of(Outcome::LimitReached);
    let Answer { summary, moves: letters, details } = &mut answer;
    summary.lower_bound = lower_bound as u16;
    let is_proven = found.as_ref().is_ok_and(|moves| moves.len() as u32 == lower_bound);
    if is_proven {
        context.report(lower_bound, found.as_deref().ok(), None);
    } else if let Some(tracker) = context.tracker.as_ref().filter(|_| found != Err(Limit::Memory)) {
        details.suggested_time_limit = tracker.suggested_time_limit(context.spent());
    }
    match found {
        Err(limit) => details.limit = Some(limit),
        Ok(moves) => {
            summary.outcome = if is_proven { Outcome::Optimal } else { Outcome::Feasible };
            (summary.steps, summary.has_moves) = (moves.len() as u16, options.moves);
            if options.moves {
                *letters = moves.iter().map(|&step| frame.letter(step)).collect();
            }
            if options.best_moves && is_proven {
                let best = best_moves(context, &position, &moves, options).await;
                (summary.best_moves, details.limit) =
                    (best.ok().map(|best| frame.user_moves(best)), best.err());
            }
        }
    }
    details.stats = context.stats;
    if let Some(observer) = context.engine.observer.as_ref().filter(|_| !context.spent().is_zero())
    {
        observer.board_searched(context.spent());
    }
    answer
}

/// The shortest solution that is found in time, and the lower bound that is proven.
async fn shortest(
    context: &mut SearchContext<'_>,
    position: &Position,
    options: &Options,
) -> (Result<Vec<Move>, Limit>, u32) {
    let (engine, layout) = (context.engine, position.layout());
    if DistanceTable::cover(layout) && options.algorithm.is_none() && !options.accept_suboptimal {
        // These tables take only a moment to build, so boards wait for them. The very first board tries
        // a brief search instead, unless it wants moves: those would then depend on which board came first.
        if !engine.tables.is_requested(layout) && !options.moves && !options.best_moves {
            context.start(BRIEF_SEARCH);
            let mut proof = Proof::new(position, Method::Manhattan, Bounds::OPEN);
            if let Ok(moves) = proof.solve(context).await {
                engine.tables.begin_fetch(layout);
                return (Ok(moves), proof.lower_bound());
            }
            context.start(options.time_limit());
        }
        context.wait_for(engine.tables.fetch(layout)).await;
    }
    let mut proof = Proof::new(position, Method::choose(engine, position, options), Bounds::OPEN);
    let found = match options.accept_suboptimal {
        true => Ok(anytime::shortest_in_time(context, position, &mut proof).await),
        false => proof.solve(context).await,
    };
    (found, proof.lower_bound())
}

/// Every first move of a shortest solution, given one such solution.
async fn best_moves(
    context: &mut SearchContext<'_>,
    position: &Position,
    solution: &[Move],
    options: &Options,
) -> Result<MoveSet, Limit> {
    let Some((&known, rest)) = solution.split_first() else { return Ok(MoveSet::default()) };
    let options = Options { algorithm: None, ..*options };
    let bounds = Bounds { lower: rest.len() as u32, upper: rest.len() as u32 };
    let mut best = MoveSet::default().with(known);
    for step in position.shape().moves(position.blank()).without(known) {
        let mut child = position.clone();
        child.slide(step);
        let mut proof =
            Proof::new(&child, Method::choose(context.engine, &child, &options), bounds);
        if proof.finish(context).await?.is_some() {
            best = best.with(step);
        }
    }
    Ok(best)
}

/// The job of solving a batch.
pub struct SolveJob {
    pub batch: Batch,
    /// Where its long boards show, if anybody watches.
    pub watch: Option<JobWatch>,
}

impl Job for SolveJob {
    type Results = Answers;

    fn len(&self) -> usize {
        self.batch.boards.len()
    }

    fn lookup_many(&self, engine: &Engine, mut items: Range<usize>, answers: &mut Answers) {
        while !items.is_empty() {
            let ((options, end), before) = (self.batch.options(items.start), answers.len());
            lookup_many(
                engine,
                &self.batch.boards,
                items.start..end.min(items.end),
                options,
                answers,
            );
            items.start += answers.len() - before;
            if items.start < end {
                return;
            }
        }
    }

    async fn search(&self, mut context: SearchContext<'_>, index: usize) -> Answer {
        let (tiles, frame) = match self.batch.boards.get(index) {
            Ok(found) => found,
            Err(cause) => return cause.into(),
        };
        let (options, _) = self.batch.options(index);
        let watched = self.watch.as_ref().and_then(|watch| {
            let board = Board::new(frame.shape(), tiles).ok()?;
            Some(Tracker::watched(watch, index, board, &frame, options.moves))
        });
        context.tracker = Some(watched.unwrap_or_default());
        search(&mut context, &frame, tiles, options).await
    }

    fn observe(&self, observer: &dyn Observer, items: Range<usize>, answers: &Answers) {
        let mut outcomes = answers.outcomes();
        for (shape, count) in self.batch.boards.shapes(items) {
            let mut counts = [0; _];
            outcomes.by_ref().take(count).for_each(|outcome| counts[outcome as usize] += 1);
            observer.boards_answered(shape, counts);
        }
    }
}
