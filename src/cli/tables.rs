//! `slidesolve tables`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressStyle};

use super::{MetricArg, engine::EngineArgs, output};
use crate::{
    notation::GoalSpec,
    puzzle::{Board, Frame, Layout, Metric, Shape},
    server::StartError,
    solver::{Config, Error, Options, Solver},
    tables::{DistanceTable, Footprint, Store, TableId, TableSet},
};

/// The progress bar counts in this many parts of the whole.
const PARTS: u64 = 1000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build all the tables that a size's boards may use, unless sound ones are cached
    #[command(after_help = "Example:\n  slidesolve tables build 4x4")]
    Build {
        /// Width x height, such as 4x4
        size: Shape,
        /// The goal to build for: standard, blank-first, snail or a board
        #[arg(long, default_value = "standard")]
        goal: GoalSpec,
        /// Build for every class of goal
        #[arg(long, conflicts_with = "goal")]
        all_goals: bool,
        /// What counts as one step
        #[arg(long, value_enum, default_value_t = MetricArg::Single)]
        metric: MetricArg,
        #[command(flatten)]
        engine: EngineArgs,
    },
    /// List the cached tables
    List(EngineArgs),
    /// Check each cached table's checksum, and its distances against the rules of the puzzle
    Verify(EngineArgs),
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Build { size, goal, all_goals, metric, engine } => {
            let goals = match all_goals {
                true => Layout::all(size).map(goal_of).collect(),
                false => vec![Board::new(size, goal.resolve(size)?.tiles()).ok().context(
"a goal that repeats tiles or leaves cells free has no tables of its own: give --all-goals")?],
            };
            let config = engine.config().engine;
            goals.iter().try_for_each(|goal| build(&config, goal, metric.get()))?;
            build_for_hard_boards(&config, Layout::corner(size).shape())?;
        }
        Command::List(engine) => {
            for table in store(&engine.config().engine)?.list() {
                let size = ByteSize(table.bytes).display().si();
                writeln!(io::stdout(), "{}\t{size}\t{}", table.id, table.path.display())?;
            }
        }
        Command::Verify(engine) => return verify(&store(&engine.config().engine)?),
    }
    Ok(ExitCode::SUCCESS)
}

fn store(config: &Config) -> Result<Store> {
    config.store().context("this platform has no cache folder; give --cache-dir")
}

/// One of the goals in a class.
fn goal_of(layout: Layout) -> Board {
    let mut tiles: Vec<_> = layout.shape().each_cell().collect();
    tiles.swap(0, layout.blank().into());
    Board::new(layout.shape(), &tiles).expect("the tiles are a permutation")
}

fn build(config: &Config, goal: &Board, metric: Metric) -> Result<()> {
    let layout = Frame::new(goal).layout().in_metric(metric);
    let shape = layout.shape();
    if DistanceTable::cover(layout) {
        output::warn(&format!(
            "{shape} needs no cache: its table is built in a moment at first use"
        ));
        return Ok(());
    }
    let ids = TableId::of_layout(layout);
    ensure!(
        !ids.is_empty(),
        "{shape} has no tables: they stop at {} cells",
        TableId::max_cells(metric)
    );
    let store = store(config)?;

    let options = Options { metric, ..Options::default() };
    let built =
        with_bar(config, layout.into(), |solver| solver.with_options(options).preload(goal))?;
    if let Err(Error::NoTables(_)) = built {
        let peak = ByteSize(Footprint::of(&ids, &[]).peak as u64);
        bail!(
            "the tables for {layout} were not built; a build needs {peak} for tables, within both --memory and --table-memory"
        );
    }
    built?;
    let is_cached = ids.iter().all(|&id| store.holds(id));
    ensure!(is_cached, "the tables for {layout} were built, but could not be cached");
    Ok(writeln!(io::stdout(), "{layout}\tready")?)
}

/// Builds what a search from both ends uses. Boards can do without these, so one that does not fit is skipped.
fn build_for_hard_boards(config: &Config, shape: Shape) -> Result<()> {
    for set in TableSet::for_hard_boards(shape) {
        let is_built = with_bar(config, set, |solver| solver.fetch(set))??;
        if !is_built
            || !set.ids().into_iter().all(|id| config.store().is_some_and(|store| store.holds(id)))
        {
            output::warn(&format!(
                "the tables for {set} do not fit --memory, --table-memory or --table-disk; hard boards are slower without them"
            ));
        }
    }
    Ok(())
}

/// Runs `work` on a solver of its own, whose builds a progress bar shows.
fn with_bar<T>(config: &Config, set: TableSet, work: impl FnOnce(&Solver) -> T) -> Result<T> {
    let style = ProgressStyle::with_template("building {msg} {wide_bar} {percent}% {elapsed}")?;
    let bar = ProgressBar::new(PARTS).with_style(style).with_message(set.to_string());
    let shown = bar.clone();
    let solver = Solver::new(config).map_err(StartError::from)?.with_progress(move |progress| {
        progress.build.inspect(|build| shown.set_position((build.fraction * PARTS as f32) as u64));
    });
    let result = work(&solver);
    bar.finish_and_clear();
    Ok(result)
}

fn verify(store: &Store) -> Result<ExitCode> {
    let (tables, mut status) = (store.list(), ExitCode::SUCCESS);
    if tables.is_empty() {
        output::warn("no tables are cached");
    }
    for table in tables {
        let check = || anyhow::Ok(store.load(table.id, &[])?.verify()?);
        match check() {
            Ok(()) => writeln!(io::stdout(), "{}\tsound", table.id)?,
            Err(flaw) => {
                status = ExitCode::FAILURE;
                writeln!(io::stdout(), "{}\tunusable: {flaw}", table.id)?;
            }
        }
    }
    Ok(status)
}
