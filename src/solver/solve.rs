//! Solving boards: by look-up where a table has the answer, and otherwise by a search.

use std::{num::NonZeroU64, ops::Range, time::Duration};

use super::{
    Answer, Answers, Batch, Engine, Extra, Invalid, Job, Limit, Observer, Options, Outcome,
    anytime,
    boards::Run,
    colours,
    context::SearchContext,
    job::Results,
    proof::{Method, Proof},
    solutions::SolutionGraph,
    watch::{JobWatch, Tracker},
};
use crate::{
    puzzle::{Frame, Move, Position, Tile},
    search::Bounds,
    tables::{DistanceTable, Tables},
};

/// Enough for any 3×3 board, and far less than its table takes to build.
const BRIEF_SEARCH: Duration = Duration::from_millis(1);

/// Adds the answers of the first of these boards, up to one that needs a search.
pub(super) fn lookup_many<'a>(
    engine: &Engine,
    runs: impl Iterator<Item = (Result<Run<'a>, &'a Invalid>, &'a Options)>,
    answers: &mut Answers,
) {
    for (run, options) in runs {
        match run.as_ref().map(|run| {
            (run, run.frame(options.metric).and_then(|frame| options.check(&frame).map(|()| frame)))
        }) {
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
    let table = match cached.as_ref().map(|cached| &cached.tables) {
        _ if options.algorithm.is_some() || options.all_solutions || frame.has_colours() => None,
        Some(Tables::Exact(table)) if table.has_counts() || !options.count_solutions => Some(table),
        _ => None,
    };
    loop {
        if let Some(table) = table {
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
    context.accepts_suboptimal = options.accept_suboptimal;
    let (found, lower_bound) = shortest(context, &position, options).await;
    let mut answer = Answer::of(Outcome::LimitReached);
    let Answer { summary, moves: letters, details, .. } = &mut answer;
    summary.lower_bound = lower_bound as u16;
    let is_proven = found.as_ref().is_ok_and(|moves| position.metric().steps(moves) == lower_bound);
    if is_proven {
        context.report(lower_bound, found.as_deref().ok(), None);
    } else if let Some(tracker) = context.tracker.as_ref().filter(|_| found != Err(Limit::Memory)) {
        details.suggested_time_limit = tracker.suggested_time_limit(context.spent());
    }
    match found {
        Err(limit) => details.limit = Some(limit),
        Ok(moves) => {
            summary.outcome = if is_proven { Outcome::Optimal } else { Outcome::Feasible };
            (summary.steps, summary.has_moves) =
                (position.metric().steps(&moves) as u16, options.moves);
            if options.moves {
                *letters = moves.iter().map(|&step| frame.letter(step)).collect();
            }
            if is_proven {
                let found = find_extras(context, frame, &position, &moves, options, &mut answer);
                answer.details.limit = found.await.err();
            }
            answer.details.missing = first_missing(&answer, options);
        }
    }
    answer.details.stats = context.stats;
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
    if position.colouring().is_some() {
        return Box::pin(colours::shortest(context, position, options)).await;
    }
    if DistanceTable::cover(layout) && options.algorithm.is_none() && !options.accept_suboptimal {
        // These tables take only a moment to build, so boards wait for them. The very first board tries
        // a brief search instead, unless it wants moves: those would then depend on which board came first.
        let wants_only_steps = !(options.moves || options.best_moves || options.counts_solutions());
        if !engine.tables.is_requested(layout) && wants_only_steps {
            context.start(BRIEF_SEARCH);
            let mut proof = Proof::new(position, Method::NoTables, Bounds::OPEN);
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

/// Adds the extras that the options ask for to an answer, given one shortest solution.
async fn find_extras(
    context: &mut SearchContext<'_>,
    frame: &Frame,
    position: &Position,
    solution: &[Move],
    options: &Options,
    answer: &mut Answer,
) -> Result<(), Limit> {
    if first_missing(answer, options).is_none() {
        return Ok(());
    }
    let mut graph = SolutionGraph::new(context, position, solution);
    if options.best_moves {
        answer.summary.best_moves = Some(frame.user_moves(graph.best_moves(context).await?));
    }
    if options.counts_solutions() {
        answer.solutions = NonZeroU64::new(graph.count(context).await?);
    }
    if options.all_solutions {
        answer.details.all_moves = Some(graph.list(context, frame, options.max_solutions()).await?);
    }
    Ok(())
}

fn first_missing(answer: &Answer, options: &Options) -> Option<Extra> {
    let extras = [
        (Extra::BestMoves, options.best_moves && answer.best_moves().is_none()),
        (Extra::Count, options.counts_solutions() && answer.solutions().is_none()),
        (Extra::List, options.all_solutions && answer.all_moves().is_none()),
    ];
    extras.into_iter().find_map(|(extra, is_missing)| is_missing.then_some(extra))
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

    fn lookup_many(&self, engine: &Engine, items: Range<usize>, answers: &mut Answers) {
        lookup_many(engine, self.batch.runs(items), answers);
    }

    async fn search(&self, mut context: SearchContext<'_>, index: usize) -> Answer {
        let (options, _) = self.batch.options(index);
        let (tiles, frame) = match self.batch.boards.get(index, options.metric) {
            Ok(found) => found,
            Err(cause) => return cause.into(),
        };
        let watched = self.watch.as_ref().and_then(|watch| {
            let board = frame.goal().board(tiles).ok()?;
            Some(Tracker::watched(watch, index, board, &frame, options.moves))
        });
        context.tracker = Some(watched.unwrap_or_else(|| Tracker::unwatched(options.metric)));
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
