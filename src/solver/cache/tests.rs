//! The cache with its real loader, on tables that build in a moment.

use std::{fs, path::Path, time::Duration};

use crate::{
    Board, Config, Options, Outcome, Recipe, Solver,
    puzzle::{Frame, Layout, Position},
    tables::{Footprint, TableId},
};

fn solver(table_memory: usize, folder: Option<&Path>) -> Solver {
    Solver::new(&Config { table_memory, cache_dir: folder.map(Into::into), ..Config::default() })
        .unwrap()
}

/// A goal with its blank on this cell.
fn goal(size: &str, blank: usize) -> Board {
    let shape: crate::Shape = size.parse().unwrap();
    let mut tiles: Vec<_> = shape.each_cell().skip(1).collect();
    tiles.insert(blank, 0);
    Board::new(shape, &tiles).unwrap()
}

fn layout(goal: &Board) -> Layout {
    Frame::new(goal).layout()
}

fn footprint(goal: &Board) -> Footprint {
    Footprint::of(&TableId::of_layout(layout(goal)), &[])
}

/// Endless uniformly random boards, each with the goal.
fn random(goal: &Board) -> impl Iterator<Item = (Board, &Board)> {
    let (frame, mut rng) = (Frame::new(goal), fastrand::Rng::with_seed(1));
    std::iter::repeat_with(move || (frame.board(&Position::random(frame.layout(), &mut rng)), goal))
}

fn in_memory(solver: &Solver) -> Vec<Layout> {
    solver.tables().iter().filter(|state| state.ready).map(|state| state.layout).collect()
}

/// Asks for a goal's tables as a search would, and returns whether they came.
fn fetch(solver: &Solver, goal: &Board) -> bool {
    let (layout, (sender, came)) = (layout(goal), crossbeam_channel::bounded(1));
    let fetch = async move |engine: std::sync::Arc<crate::solver::Engine>, _| {
        engine.tables.fetch(layout).await.is_some()
    };
    let _group = solver.spawn(fetch, move |is_there| sender.send(is_there).unwrap());
    came.recv().unwrap()
}

fn within(milliseconds: u64) -> Options {
    Options { time_limit: Some(Duration::from_millis(milliseconds)), ..Options::default() }
}

#[test]
fn nobody_waits_for_tables_that_a_search_holds_and_idle_ones_make_way() {
    let (first, second) = (goal("6x2", 0), goal("6x2", 2));
    let solver = solver(footprint(&first).peak.max(footprint(&second).peak), None);
    assert!(fetch(&solver, &first));
    // This is how a search holds its tables.
    let held = solver.engine().tables.get(layout(&first)).clone();
    assert!(!fetch(&solver, &second));
    for puzzle in random(&second).take(20) {
        assert_eq!(solver.solve(puzzle).unwrap().outcome(), Outcome::Optimal);
    }
    assert_eq!(in_memory(&solver), [layout(&first)]);

    drop(held);
    assert!(fetch(&solver, &second));
    assert_eq!(in_memory(&solver), [layout(&second)]);
}

#[test]
fn preloaded_tables_stay() {
    let (first, second) = (goal("6x2", 0), goal("6x2", 2));
    let solver = solver(footprint(&first).peak.max(footprint(&second).peak), None);
    solver.preload(&first).unwrap();
    assert!(!fetch(&solver, &second));
    assert_eq!(in_memory(&solver), [layout(&first)]);
}

#[test]
fn nothing_is_evicted_for_tables_that_will_not_come() {
    let (folder, small, large) = (tempfile::tempdir().unwrap(), goal("6x2", 0), goal("7x2", 0));
    // There is room to load the larger tables in place of the smaller, but not to build them.
    let tight = solver(footprint(&large).ready + 100_000, Some(folder.path()));
    assert!(fetch(&tight, &small));
    let recipe = Recipe {
        goal: large.clone().into(),
        steps: Some(36..=36),
        ..Recipe::new(large.shape(), 2)
    };
    tight.generate(&recipe).unwrap();
    assert!(!fetch(&tight, &large));
    assert_eq!(in_memory(&tight), [layout(&small)]);

    solver(usize::MAX, Some(folder.path())).preload(&large).unwrap();
    let store =
        Config { cache_dir: Some(folder.path().into()), ..Config::default() }.store().unwrap();
    let file = store.list().pop().unwrap().path;
    let sound = fs::read(&file).unwrap();
    let mut damaged = sound.clone();
    damaged[1000] ^= 1;
    fs::write(&file, damaged).unwrap();
    assert!(!fetch(&tight, &large));
    assert_eq!(in_memory(&tight), [layout(&small)]);

    fs::write(&file, sound).unwrap();
    assert!(fetch(&tight, &large));
    assert_eq!(in_memory(&tight), [layout(&large)]);
}

#[test]
fn tables_that_another_process_caches_are_used_after_a_failed_fetch() {
    let (folder, goal) = (tempfile::tempdir().unwrap(), goal("6x2", 0));
    let tight = solver(footprint(&goal).ready, Some(folder.path()));
    assert!(!fetch(&tight, &goal));
    solver(usize::MAX, Some(folder.path())).preload(&goal).unwrap();
    let mut boards = random(&goal).take(20_000);
    assert!(boards.any(|puzzle| tight.solve(puzzle).is_ok() && !in_memory(&tight).is_empty()));
}

#[test]
fn a_board_waits_for_a_build_only_while_it_has_time_to_use_it() {
    let (solver, large, small) = (solver(usize::MAX, None), goal("4x4", 0), goal("7x2", 0));
    let spent = solver.with_options(within(0)).solve(random(&large).next().unwrap()).unwrap();
    assert_eq!((spent.outcome(), in_memory(&solver)), (Outcome::LimitReached, vec![]));

    // Without tables this board takes seconds.
    let hard = Board::new(small.shape(), &[6, 5, 4, 3, 2, 1, 0, 13, 12, 11, 10, 9, 8, 7]).unwrap();
    let answer = solver.with_options(within(30)).solve((hard, &small)).unwrap();
    assert_eq!((answer.outcome(), in_memory(&solver)), (Outcome::Optimal, vec![layout(&small)]));
}

#[test]
fn a_board_that_accepts_any_solution_does_not_wait_and_has_its_tables_built_behind_it() {
    let (solver, goal) = (solver(usize::MAX, None), goal("4x4", 0));
    let hardest: Board = "15 14 8 12/10 11 9 13/2 6 5 1/3 7 4 0".parse().unwrap();
    let hurried = solver.with_options(Options { accept_suboptimal: true, ..within(50) });
    let answer = hurried.solve((&hardest, &goal)).unwrap();
    assert_eq!((answer.outcome(), in_memory(&solver)), (Outcome::Feasible, vec![]));
    assert!(solver.engine().tables.is_requested(layout(&goal)));
}

#[test]
fn goal_classes_share_the_files_and_the_memory_of_their_common_patterns() {
    let folder = tempfile::tempdir().unwrap();
    let (solver, goals) =
        (solver(usize::MAX, Some(folder.path())), [0, 1, 2].map(|blank| goal("6x2", blank)));
    goals.iter().for_each(|goal| solver.preload(goal).unwrap());
    let parts = |goal| solver.engine().tables.get(layout(goal)).as_ref().unwrap().parts.clone();
    let tables: Vec<_> = goals.iter().flat_map(parts).collect();
    let mut addresses: Vec<_> = (tables.iter())
        .map(|table| match table {
            crate::tables::Table::Pattern(table) => std::sync::Arc::as_ptr(table),
            _ => unreachable!(),
        })
        .collect();
    addresses.sort();
    addresses.dedup();
    assert!(addresses.len() < tables.len());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), addresses.len());
}
