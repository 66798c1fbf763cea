//! Whole proofs of 7×3 boards, whose tables build quickly, against the forward search.

use std::{num::NonZeroUsize, sync::LazyLock, time::Duration};

use rustc_hash::FxHashMap;

use crate::{
    puzzle::{Board, Frame, Layout, Move, Position},
    search::{Bounds, Lease, SearchStatus, TimeSlice, bounded},
    solver::{Answer, Config, Options, Outcome, Solver},
    tables::Tables,
};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn frame() -> &'static Frame {
    Frame::standard("7x3".parse().unwrap())
}

/// The class of every start here.
fn start_class() -> Layout {
    Layout::all(frame().shape()).nth(1).unwrap()
}

/// A solver that has the tables of both ends.
fn solver(workers: usize, search_memory: Option<usize>) -> Solver {
    let (workers, cache_dir) = (NonZeroUsize::new(workers), Some(FOLDER.path().into()));
    let solver =
        Solver::new(&Config { workers, cache_dir, search_memory, ..Config::default() }).unwrap();
    let mut tiles: Vec<_> = frame().shape().each_cell().collect();
    tiles.swap(0, start_class().blank().into());
    solver.preload(&Board::new(frame().shape(), &tiles).unwrap()).unwrap();
    solver.preload(&frame().board(&frame().solved())).unwrap();
    solver
        .with_options(Options { time_limit: Some(Duration::from_secs(3600)), ..Options::default() })
}

/// The forward search's length, and its nodes, unless it would take too many.
fn forward(solver: &Solver, position: &Position, bounds: Bounds) -> Option<(Option<u32>, u64)> {
    let cached = solver.engine().tables.get(position.layout()).clone().unwrap();
    let Tables::Heuristic(tables) = &cached.tables else { unreachable!() };
    let mut search = bounded::with_patterns(tables, position, bounds, Lease::alone(1 << 30));
    while search.nodes() < 12_000_000 || bounds != Bounds::OPEN {
        match search.run(TimeSlice::of(Duration::from_millis(5))).unwrap() {
            SearchStatus::Solved(moves) => return Some((Some(moves.len() as u32), search.nodes())),
            SearchStatus::AboveUpperBound => return Some((None, search.nodes())),
            SearchStatus::Paused => {}
        }
    }
    None
}

/// Boards on which the forward search takes far longer than its head start, with their distances.
static BOARDS: LazyLock<Vec<(Position, u32)>> = LazyLock::new(|| {
    let (solver, mut rng) = (solver(2, None), fastrand::Rng::with_seed(1));
    let walks = std::iter::repeat_with(|| Position::scrambled(frame().layout(), 121, &mut rng));
    let measured = |position: Position| {
        let (distance, nodes) = forward(&solver, &position, Bounds::OPEN)?;
        (nodes > 4_000_000).then_some((position, distance?))
    };
    walks
        .filter(|walk| walk.layout_as_goal() == start_class())
        .filter_map(measured)
        .take(4)
        .collect()
});

fn solve(solver: &Solver, position: &Position) -> Answer {
    let answer = solver.solve(frame().board(position)).unwrap();
    if let Some(letters) = answer.moves() {
        let mut board = frame().board(position);
        assert!(
            letters.chars().all(|letter| board.slide(Move::from_letter(letter).unwrap()).is_some())
        );
        assert_eq!((board.as_ref(), Some(letters.len() as u32)), (frame().goal(), answer.steps()));
    }
    answer
}

#[test]
fn neither_the_workers_nor_the_memory_nor_accepting_any_solution_changes_a_proven_length() {
    let any = Options {
        accept_suboptimal: true,
        time_limit: Some(Duration::from_secs(3600)),
        ..Options::default()
    };
    let solvers = [
        solver(1, None),
        solver(3, None),
        solver(12, Some(4 << 20)),
        solver(2, None).with_options(any),
    ];
    for (position, distance) in &*BOARDS {
        for solver in &solvers {
            let answer = solve(solver, position);
            assert_eq!((answer.outcome(), answer.steps()), (Outcome::Optimal, Some(*distance)));
        }
    }
}

#[test]
fn best_moves_are_those_after_which_the_forward_search_finds_a_shorter_solution() {
    let options = Options {
        best_moves: true,
        time_limit: Some(Duration::from_secs(3600)),
        ..Options::default()
    };
    let solver = solver(2, None).with_options(options);
    for (position, distance) in &BOARDS[..2] {
        let best = solve(&solver, position).best_moves().unwrap();
        for step in position.shape().moves(position.blank()) {
            let (mut child, bounds) = (
                position.clone(),
                Bounds { lower: distance - 1, upper: distance - 1, ..Bounds::OPEN },
            );
            child.slide(step);
            let is_best = forward(&solver, &child, bounds).unwrap().0.is_some();
            assert_eq!(best.contains(frame().user_move(step)), is_best);
        }
    }
}

#[test]
fn a_proof_that_will_not_fit_gives_a_lower_bound_and_says_what_limit_would_do() {
    let limit = Duration::from_millis(400);
    let solver =
        solver(2, None).with_options(Options { time_limit: Some(limit), ..Options::default() });
    // The goal turned half way round, and then made solvable with its blank in the start's class.
    let mut homes: Vec<_> = frame().shape().each_cell().collect();
    homes.reverse();
    homes.swap(19, 20);
    let mut position = Position::from_homes(frame().layout(), homes.clone());
    if !position.is_solvable() {
        homes.swap(0, 1);
        position = Position::from_homes(frame().layout(), homes);
    }
    let answer = solve(&solver, &position);
    assert_eq!(answer.outcome(), Outcome::LimitReached);
    assert!(answer.suggested_time_limit().unwrap() > limit);

    let any = Options { accept_suboptimal: true, time_limit: Some(limit), ..Options::default() };
    let feasible = solve(&solver.with_options(any), &position);
    assert_eq!(feasible.outcome(), Outcome::Feasible);
    for bound in [answer.lower_bound(), feasible.lower_bound()] {
        assert!((position.manhattan() + 1..feasible.steps().unwrap()).contains(&bound));
    }
}

/// The shortest solutions of a position, counted with the forward search alone.
fn count(
    solver: &Solver,
    position: &Position,
    distance: u32,
    known: &mut FxHashMap<(Position, u32), u64>,
) -> u64 {
    let Some(left) = distance.checked_sub(1) else { return 1 };
    let mut total = 0;
    for step in position.shape().moves(position.blank()) {
        let mut child = position.clone();
        child.slide(step);
        let (key, bounds) = ((child, left), Bounds { lower: left, upper: left, ..Bounds::OPEN });
        if !known.contains_key(&key) {
            let is_nearer = forward(solver, &key.0, bounds).unwrap().0.is_some();
            let solutions = if is_nearer { count(solver, &key.0, left, known) } else { 0 };
            known.insert(key.clone(), solutions);
        }
        total += known[&key];
    }
    total
}

#[test]
fn a_hard_boards_count_is_that_of_the_forward_search() {
    let options = Options {
        count_solutions: true,
        time_limit: Some(Duration::from_secs(3600)),
        ..Options::default()
    };
    let (solver, (position, distance)) = (solver(2, None).with_options(options), &BOARDS[0]);
    let expected = count(&solver, position, *distance, &mut FxHashMap::default());
    assert_eq!(solve(&solver, position).solutions(), Some(expected));
}
