//! The handle through which every front end calls the engine.

use std::{
    fmt, iter,
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{
    Answer, Answers, Batch, Boards, BuildProgress, Cancel, Config, DrawJob, Engine, Error,
    Generated, Generator, Invalid, Job, Memory, Observer, Options, Progress, Puzzle, Recipe, Score,
    SolveJob, TableState, VerifyJob, Watch,
    cache::Loader,
    call::{BlockingCall, CHUNK, Started, Waiter, lookup_here},
    job::Results,
};
use crate::{
    pool::{Affinity, GroupKind, Pool, TaskContext, TaskGroup},
    puzzle::{Board, Frame},
};

/// Solves one board, on a [`Solver`] with the default configuration that the whole process shares.
///
/// ```
/// let board: slidesolve::Board = "1 3 0/4 2 5/7 8 6".parse()?;
/// let answer = slidesolve::solve(&board)?;
/// assert_eq!((answer.steps(), answer.moves()), (Some(4), Some("LDRD")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve(puzzle: impl Puzzle) -> Result<Answer, Error> {
    static SHARED: OnceLock<Solver> = OnceLock::new();
    match SHARED.get() {
        Some(solver) => solver.solve(puzzle),
        None => {
            Solver::new(&Config::default()).map(|new| SHARED.get_or_init(|| new))?.solve(puzzle)
        }
    }
}

/// Worker threads and a table cache, with the options for calls to them.
///
/// Its calls block, and any number of threads may make them at once. Clones, and the handles that
/// the `with_` methods return, share the workers and the tables. The last to be dropped stops them.
#[derive(Clone)]
pub struct Solver {
    resources: Arc<Resources>,
    options: Options,
    cancel: Option<Cancel>,
    pub(super) on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

struct Resources {
    engine: Arc<Engine>,
    memory: Memory,
    // The loader builds on the pool, so it is dropped first.
    loader: Loader,
    pool: Pool,
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Solver {
    /// Starts the threads. No table is built or loaded until boards need it.
    pub fn new(config: &Config) -> Result<Solver, Error> {
        let affinity = match &config.cpus[..] {
            [] => Affinity::unpinned(config.workers),
            cpus => Affinity::pinned(config.workers, cpus)?,
        };
        Solver::start(config, affinity, 0, None)
    }

    /// Starts a solver for a front end that needs so many bytes beside those that it leases.
    pub(crate) fn start(
        config: &Config,
        affinity: Affinity,
        front_end_bytes: usize,
        observer: Option<Arc<dyn Observer>>,
    ) -> Result<Solver, Error> {
        let pool = Pool::start(affinity).map_err(Error::Thread)?;
        let memory = Memory::new(config, pool.scheduler.workers(), front_end_bytes)?;
        let (loader, tables) =
            Loader::start(&pool.scheduler, config.store(), &memory).map_err(Error::Thread)?;
        let search_memory = Arc::clone(&memory.search);
        let engine = Arc::new(Engine { tables, search_memory, near: Default::default(), observer });
        let resources = Arc::new(Resources { engine, memory, loader, pool });
        Ok(Solver { resources, options: Options::default(), cancel: None, on_progress: None })
    }

    /// A handle whose calls use these options.
    pub fn with_options(&self, options: Options) -> Solver {
        Solver { options, ..self.clone() }
    }

    /// A handle whose calls `cancel` stops.
    pub fn with_cancel(&self, cancel: &Cancel) -> Solver {
        Solver { cancel: Some(cancel.clone()), ..self.clone() }
    }

    /// A handle whose calls report their progress on the caller's thread: 20 times a second, and at their
    /// end. So the last report of a cancelled call has the bounds that its long boards had reached. A
    /// [`Solver::solve`] that is only a look-up reports nothing.
    pub fn with_progress(&self, report: impl Fn(Progress) + Send + Sync + 'static) -> Solver {
        Solver { on_progress: Some(Arc::new(report)), ..self.clone() }
    }

    /// Solves one board, or a pair of a board and its goal. The answer includes the moves.
    pub fn solve(&self, puzzle: impl Puzzle) -> Result<Answer, Error> {
        self.check_cancelled()?;
        let (boards, options) =
            (Boards::from_iter([puzzle]), Options { moves: true, ..self.options });
        let (mut answers, rest) = self.start_solving(&boards, 0..1, options);
        if rest.is_some() {
            answers = self
                .finish_solving(Some(1), iter::once((answers, rest)))
                .last()
                .ok_or(Error::Failed)??;
        }
        answers.get(0).ok_or(Error::Failed)
    }

    /// Solves many boards on all of the workers.
    pub fn solve_many(&self, boards: &Boards) -> Result<Answers, Error> {
        let mut all = Answers::with_capacity(boards.len());
        self.solve_in_chunks(boards)
            .try_for_each(|chunk| chunk.map(|answers| all.append(answers)))?;
        Ok(all)
    }

    /// Like [`Solver::solve_many`], but yields the answers in order as they are ready. A cancelled call
    /// thus keeps the answers so far.
    pub fn solve_in_chunks(&self, boards: &Boards) -> impl Iterator<Item = Result<Answers, Error>> {
        let chunks =
            chunks(boards.len()).map(|items| self.start_solving(boards, items, self.options));
        self.finish_solving(Some(boards.len() as u64), chunks)
    }

    /// Solves any number of boards in constant memory. It takes some thousands ahead of its answers.
    pub fn solve_iter(
        &self,
        puzzles: impl IntoIterator<Item: Puzzle>,
    ) -> impl Iterator<Item = Result<Answer, Error>> {
        let mut puzzles = puzzles.into_iter();
        let batches = iter::from_fn(move || Some(Boards::from_iter(puzzles.by_ref().take(CHUNK))));
        let batches = batches.take_while(|boards| !boards.is_empty());
        let chunks =
            batches.map(|boards| self.start_solving(&boards, 0..boards.len(), self.options));
        self.finish_solving(None, chunks).flat_map(|chunk| {
            let (answers, error) =
                chunk.map_or_else(|error| (Answers::default(), Some(error)), |all| (all, None));
            (0..answers.len())
                .filter_map(move |index| answers.get(index))
                .map(Ok)
                .chain(error.map(Err))
        })
    }

    /// Replays `moves` on a board, and measures them against the shortest solution.
    pub fn verify(&self, puzzle: impl Puzzle, moves: &str) -> Result<Score, Error> {
        self.verify_many(&Boards::from_iter([puzzle]), &[moves])?.pop().ok_or(Error::Failed)
    }

    /// Scores a text of moves for each board.
    pub fn verify_many(
        &self,
        boards: &Boards,
        moves: &[impl AsRef<str>],
    ) -> Result<Vec<Score>, Error> {
        let mut all = Vec::with_capacity(moves.len());
        self.verify_in_chunks(boards, moves)?
            .try_for_each(|chunk| chunk.map(|scores| all.extend(scores)))?;
        Ok(all)
    }

    /// Like [`Solver::verify_many`], but yields the scores in order as they are ready.
    pub fn verify_in_chunks(
        &self,
        boards: &Boards,
        moves: &[impl AsRef<str>],
    ) -> Result<impl Iterator<Item = Result<Vec<Score>, Error>>, Error> {
        if boards.len() != moves.len() {
            return Err(Error::MovesCount { boards: boards.len(), moves: moves.len() });
        }
        let chunks = chunks(boards.len()).map(|items| {
            let moves = moves[items.clone()].iter().map(|text| text.as_ref().to_owned()).collect();
            let job =
                VerifyJob { batch: Batch::new(boards.copy(items.clone()), self.options), moves };
            self.start_chunk(Arc::new(job), 0..items.len())
        });
        Ok(BlockingCall::new(self, Some(boards.len() as u64), chunks))
    }

    /// Makes solvable boards, at random or at a proven distance from the goal.
    pub fn generate(&self, recipe: &Recipe) -> Result<Generated, Error> {
        let mut all = Generated::default();
        self.generate_in_chunks(recipe)?
            .try_for_each(|chunk| chunk.map(|boards| all.append(boards)))?;
        Ok(all)
    }

    /// Like [`Solver::generate`], but yields the boards in order as they are made.
    pub fn generate_in_chunks(
        &self,
        recipe: &Recipe,
    ) -> Result<impl Iterator<Item = Result<Generated, Error>> + use<'_>, Error> {
        Invalid::check_rules(&recipe.goal, self.options.metric)?;
        let (owned, options) = (recipe.clone(), self.options);
        let check = async move |engine: Arc<Engine>, task| {
            Generator::new(&engine, &task, owned, options).await
        };
        let generator = Arc::new(self.wait_for(check)??);
        let mut sequence = generator.sequence(self.engine());
        let total = Some(sequence.remaining());
        let (mut call, mut error) = (None::<BlockingCall<_, _>>, None);
        let mut next = move || loop {
            if let Some(error) = error {
                return Err(Error::Generate(error));
            }
            if let Some(drawn) = call.as_mut().and_then(Iterator::next) {
                let boards;
                (boards, error) = sequence.pass(drawn?);
                return Ok(Some(boards));
            }
            let Some((draws, _)) = sequence.next_draws() else { return Ok(None) };
            let job = Arc::new(DrawJob { generator: Arc::clone(&generator), draws });
            let chunks =
                chunks(job.len()).map(move |items| self.start_chunk(Arc::clone(&job), items));
            call = Some(BlockingCall::new(self, total, chunks).after(sequence.made()));
        };
        let mut has_failed = false;
        Ok(iter::from_fn(move || {
            let chunk = (!has_failed).then(&mut next)?;
            has_failed = chunk.is_err();
            chunk.transpose()
        }))
    }

    /// Loads or builds the tables for this goal and the options' metric now, and keeps them in memory
    /// for good.
    pub fn preload(&self, goal: &Board) -> Result<(), Error> {
        let layout = Frame::new(goal).layout().in_metric(self.options.metric);
        let loaded = self
            .wait_for(async move |engine: Arc<Engine>, _| engine.tables.preload(&[layout]).await)?;
        loaded.map_err(|_| Error::NoTables(goal.shape()))
    }

    /// Loads or builds a set of tables, and says whether it fitted.
    #[cfg(feature = "cli")]
    pub(crate) fn fetch(&self, set: crate::tables::TableSet) -> Result<bool, Error> {
        self.wait_for(async move |engine: Arc<Engine>, _| engine.tables.fetch(set).await.is_some())
    }

    /// The tables that are in memory or on their way.
    pub fn tables(&self) -> Vec<TableState> {
        self.engine().tables.states()
    }

    /// Looks up what it can of some boards, and copies the rest for the workers.
    fn start_solving(
        &self,
        boards: &Boards,
        items: Range<usize>,
        options: Options,
    ) -> (Answers, Option<Batch>) {
        let lookup = |some, answers: &mut _| {
            let runs = boards.runs(some).map(|run| (run, &options));
            super::solve::lookup_many(self.engine(), runs, answers)
        };
        let answers: Answers = lookup_here(items.clone(), lookup);
        let rest = Some(items.start + answers.len()..items.end).filter(|rest| !rest.is_empty());
        (answers, rest.map(|rest| Batch::new(boards.copy(rest), options)))
    }

    /// The call that has the workers solve what [`Solver::start_solving`] left of each chunk.
    fn finish_solving(
        &self,
        total: Option<u64>,
        chunks: impl Iterator<Item = (Answers, Option<Batch>)>,
    ) -> impl Iterator<Item = Result<Answers, Error>> {
        let watch = self.on_progress.is_some().then(Watch::default);
        let (shared, mut next) = (watch.clone(), 0);
        let chunks = chunks.map(move |(answers, rest)| {
            next += answers.len() as u64;
            let rest = rest.map(|batch| {
                let (count, watch) =
                    (batch.boards.len(), shared.as_ref().map(|all| all.for_job(next)));
                next += count as u64;
                (Arc::new(SolveJob { batch, watch }), 0..count)
            });
            (answers, rest)
        });
        BlockingCall::new(self, total, chunks).watching(watch)
    }

    fn start_chunk<J: Job>(&self, job: Arc<J>, items: Range<usize>) -> Started<J> {
        let results = lookup_here(items.clone(), |some, results| {
            job.lookup_many(self.engine(), some, results)
        });
        let rest = items.start + results.len()..items.end;
        (results, (!rest.is_empty()).then_some((job, rest)))
    }

    fn wait_for<T: Send + 'static, F>(
        &self,
        task: impl FnOnce(Arc<Engine>, TaskContext) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = T> + Send + 'static,
    {
        let (sender, output) = crossbeam_channel::bounded(1);
        let _group = self.spawn(task, move |value| drop(sender.send(value)));
        Waiter::new(self, None).receive(&output)
    }

    /// Runs one task on the workers, and hands its output to `deliver`. Dropping the group cancels it.
    pub(crate) fn spawn<F: Future + Send + 'static>(
        &self,
        task: impl FnOnce(Arc<Engine>, TaskContext) -> F,
        deliver: impl FnOnce(F::Output) + Send + 'static,
    ) -> TaskGroup {
        let group = self.task_group(GroupKind::Ordered);
        group.spawn(0, |context| {
            futures_util::FutureExt::map(task(Arc::clone(self.engine()), context), deliver)
        });
        group
    }

    pub(super) fn check_cancelled(&self) -> Result<(), Error> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    pub(crate) fn engine(&self) -> &Arc<Engine> {
        &self.resources.engine
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.resources.memory
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.resources.pool
    }

    pub(crate) fn workers(&self) -> usize {
        self.pool().scheduler.workers()
    }

    pub(crate) fn task_group(&self, kind: GroupKind) -> TaskGroup {
        TaskGroup::new(&self.pool().scheduler, kind)
    }

    pub(crate) fn builds(&self) -> Vec<BuildProgress> {
        self.engine().tables.builds()
    }

    /// Whether every thread that the solver depends on is still running.
    pub(crate) fn is_healthy(&self) -> bool {
        self.resources.pool.is_alive() && self.resources.loader.is_alive()
    }

    /// Abandons any table that is being built, and waits for any that is being saved.
    pub(crate) fn stop_loader(&self) {
        self.resources.loader.stop();
    }
}

fn chunks(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(CHUNK).map(move |start| start..count.min(start + CHUNK))
}
