//! The library, through its public API alone.

mod exhaustive;
mod goals;
mod long_boards;
mod metric;
mod oracle;
mod rules;
mod scores;

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use oracle::*;
use slidesolve::*;

fn solver() -> Solver {
    Solver::new(&Config { cache_dir: None, ..Config::default() }).unwrap()
}

fn shape(size: &str) -> Shape {
    size.parse().unwrap()
}

/// A 6x6 board turned half way round, which no limit is long enough to prove.
fn hopeless() -> Board {
    Board::square(&(0..36).map(|cell| (36 - cell) % 36).collect::<Vec<_>>()).unwrap()
}

fn within(time_limit: Duration) -> Options {
    Options { time_limit: Some(time_limit), ..Options::default() }
}

#[test]
fn a_board_comes_from_text_or_a_literal_and_prints() {
    let board = Board::try_from(&[1, 3, 0, 4, 2, 5, 7, 8, 6]).unwrap();
    for text in ["1 3 0/4 2 5/7 8 6", "1 3 0\n4 2 5\n7 8 6\n", "1,3,0,4,2,5,7,8,6"] {
        assert_eq!(text.parse(), Ok(board.clone()), "{text}");
    }
    assert_eq!(board.to_string(), "1 3 0/4 2 5/7 8 6");
    assert_eq!(Board::square(&[1, 2, 3, -1]), Err(BoardError::NotATile(-1)));
    assert!("1 3 0/4 2 5/7 8 8".parse::<Board>().unwrap_err().to_string().contains("twice"));
}

#[test]
fn every_arrangement_gets_its_true_distance_moves_and_best_moves() {
    let solver =
        solver().with_options(Options { moves: true, best_moves: true, ..Options::default() });
    let (tiles, goal) = (arrangements(8), [3, 1, 0, 2, 7, 6, 5, 4]);
    let truth = distances(4, &goal, i32::MAX);
    let boards = Boards::packed_with_goals(shape("4x2"), &tiles, &goal).unwrap();
    // The first call waits for the table on the workers, and the second starts on this thread.
    for _ in 0..2 {
        let answers = solver.solve_many(&boards).unwrap();
        assert_eq!(answers.len(), 40_320);
        for (board, answer) in tiles.chunks(8).zip(answers.iter()) {
            let Some(&distance) = truth.get(board) else {
                assert_eq!(
                    (answer.outcome(), answer.steps(), answer.moves()),
                    (Outcome::Unsolvable, None, None)
                );
                continue;
            };
            assert_eq!(answer.steps(), Some(distance as u32));
            assert_eq!(play(4, board, answer.moves().unwrap()).unwrap(), goal);
            let is_best =
                |letter: &&str| play(4, board, letter).is_some_and(|next| truth[&next] < distance);
            assert_eq!(
                answer.best_moves().unwrap().letters(),
                LETTERS.into_iter().filter(is_best).collect::<String>()
            );
        }
    }
}

#[test]
fn mixed_shapes_goals_and_bad_records_give_the_same_answers_by_every_call() {
    let solver = solver().with_options(Options { moves: true, ..Options::default() });
    let mut rng = fastrand::Rng::with_seed(1);
    let mut puzzles = Vec::new();
    while puzzles.len() < 5000 {
        let shape = shape(["2x2", "3x2", "2x3", "3x3", "5x2", "4x4", "7x7"][rng.usize(..7)]);
        let goal = [Board::standard, Board::blank_first, Board::snail][rng.usize(..3)](shape);
        for _ in 0..rng.usize(1..5) {
            let tiles = walk(shape.width(), goal.tiles(), rng.usize(..9), &mut rng);
            puzzles.push((Board::new(shape, &tiles).unwrap(), goal.clone()));
        }
    }
    puzzles[7].1 = Board::standard(shape("9x9"));
    let many = solver.solve_many(&puzzles.iter().collect()).unwrap();
    let streamed: Vec<_> = solver.solve_iter(&puzzles).map(Result::unwrap).collect();
    assert_eq!((many.len(), streamed.len()), (puzzles.len(), puzzles.len()));
    assert!(matches!(many.get(7).unwrap().invalid(), Some(Invalid::GoalShape { .. })));
    for (index, (board, goal)) in puzzles.iter().enumerate().filter(|&(index, _)| index != 7) {
        let width = board.shape().width();
        let one = solver.solve((board, goal)).unwrap();
        for answer in [&many.get(index).unwrap(), &streamed[index], &one] {
            assert_eq!((answer.outcome(), answer.steps()), (Outcome::Optimal, one.steps()));
            assert_eq!(play(width, board.tiles(), answer.moves().unwrap()).unwrap(), goal.tiles());
        }
        if index % 50 == 0 {
            assert_eq!(one.steps(), Some(distances(width, goal.tiles(), 8)[board.tiles()] as u32));
        }
    }
}

#[test]
fn a_bad_packed_board_has_its_cause_and_spoils_no_other() {
    let tiles = [[1, 2, 0, 3], [1, 1, 3, 0], [2, 1, 3, 0], [1, 2, 3, 0]].concat();
    let (solver, boards) = (solver(), Boards::packed(shape("2x2"), &tiles).unwrap());
    for _ in 0..2 {
        let answers = solver.solve_many(&boards).unwrap();
        assert!(answers.steps().eq([Some(1), None, None, Some(0)]));
        let exceptions: Vec<_> = answers
            .exceptions()
            .map(|(at, one)| (at, one.invalid().unwrap().to_string()))
            .collect();
        assert_eq!(exceptions, [(1, "tile 1 appears twice and 2 is missing".into())]);
    }
    assert!(matches!(Boards::packed(shape("2x2"), &tiles[1..]), Err(Error::PartialBoard { .. })));
    assert!(matches!(
        Boards::packed_with_goals(shape("2x2"), &tiles, &tiles[..8]),
        Err(Error::GoalCount { .. })
    ));
}

#[test]
fn a_time_limit_leaves_a_lower_bound_or_a_solution() {
    let (board, limit) = (hopeless(), within(Duration::from_millis(5)));
    let stopped = solver().with_options(limit).solve(&board).unwrap();
    assert_eq!(
        (stopped.outcome(), stopped.limit(), stopped.steps()),
        (Outcome::LimitReached, Some(Limit::Time), None)
    );
    let rough =
        solver().with_options(Options { accept_suboptimal: true, ..limit }).solve(&board).unwrap();
    assert_eq!(rough.outcome(), Outcome::Feasible);
    assert_eq!(play(6, board.tiles(), rough.moves().unwrap()).unwrap(), standard(36));
    assert!((100..rough.steps().unwrap()).contains(&stopped.lower_bound()));

    let score = solver().with_options(limit).verify(&board, "R").unwrap();
    assert_eq!((score.optimal_steps(), score.remaining_steps()), (None, None));
    assert!(
        score.optimal.unwrap().lower_bound() > 100 && score.remaining.unwrap().lower_bound() > 100
    );
}

#[test]
fn an_endless_limit_is_no_fault_even_when_the_proof_runs_out_of_memory() {
    let config = Config { search_memory: Some(1 << 20), cache_dir: None, ..Config::default() };
    let options = Options {
        accept_suboptimal: true,
        algorithm: Some(Algorithm::Bfs),
        ..within(Duration::MAX)
    };
    let (cancel, reports) = (Cancel::default(), Mutex::new(0));
    let solver = Solver::new(&config).unwrap().with_options(options).with_cancel(&cancel);
    let patient = solver.with_progress(move |_| {
        let mut reports = reports.lock().unwrap();
        *reports += 1;
        if *reports == 5 {
            cancel.cancel();
        }
    });
    assert!(matches!(patient.solve(hopeless()), Err(Error::Cancelled)));
}

#[test]
fn a_cancelled_call_keeps_its_answers_so_far_and_frees_its_worker() {
    let config = Config { workers: NonZeroUsize::new(1), cache_dir: None, ..Config::default() };
    let (solver, cancel) = (Solver::new(&config).unwrap(), Cancel::default());
    let (easy, stopper) = (Board::standard(shape("6x6")), cancel.clone());
    let patient = solver.with_options(within(Duration::MAX)).with_cancel(&cancel);
    let patient = patient.with_progress(move |progress| {
        assert_eq!(progress.total, Some(3));
        if progress.done == 2 {
            stopper.cancel();
        }
    });
    let boards = [&easy, &easy, &hopeless()].into_iter().collect();
    let mut chunks: Vec<_> = patient.solve_in_chunks(&boards).collect();
    assert!(matches!(chunks.pop(), Some(Err(Error::Cancelled))));
    assert_eq!(chunks.into_iter().map(|answers| answers.unwrap().len()).sum::<usize>(), 2);
    assert!(matches!(patient.solve(&easy), Err(Error::Cancelled)));
    assert_eq!(solver.solve(&easy).unwrap().steps(), Some(0));
}

#[test]
fn progress_ends_with_every_board_done() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&reports);
    let solver = solver().with_progress(move |progress| log.lock().unwrap().push(progress.done));
    solver.solve_many(&Boards::packed(shape("3x2"), arrangements(6).repeat(20)).unwrap()).unwrap();
    let reports = reports.lock().unwrap();
    assert!(reports.is_sorted() && reports.last() == Some(&14_400), "{reports:?}");
}

#[test]
fn an_endless_iterator_is_taken_only_a_window_ahead() {
    let (solver, (counter, taken)) = (solver(), mpsc::channel());
    let boards = std::iter::repeat(Board::standard(shape("6x6")))
        .inspect(move |_| counter.send(()).unwrap());
    assert!(solver.solve_iter(boards).take(10).all(|answer| answer.unwrap().steps() == Some(0)));
    let workers = thread::available_parallelism().unwrap().get();
    assert!(taken.iter().count() <= 10_000 * workers);
}

#[test]
fn moves_are_scored_against_the_true_distances() {
    let (solver, board) = (solver(), Board::square(&[1, 3, 0, 4, 2, 5, 7, 8, 6]).unwrap());
    let long = "LR".repeat(200_000) + "LDRD";
    let moves = ["LDRD", "left, down", "LU", "sideways", &long];
    let scores = solver.verify_many(&moves.iter().map(|_| &board).collect(), &moves).unwrap();
    let figures =
        scores.iter().map(|score| (score.steps, score.optimal_steps(), score.remaining_steps()));
    let four = Some(4);
    assert!(figures.eq([
        (four, four, Some(0)),
        (Some(2), four, Some(2)),
        (Some(2), four, Some(3)),
        (None, four, None),
        (Some(400_004), four, Some(0))
    ]));
    let verdicts: Vec<_> = scores.into_iter().map(|score| score.verdict).collect();
    use Verdict::*;
    assert!(matches!(verdicts[..], [Solved, NotSolved, IllegalMove(_), MalformedMoves(_), Solved]));
    assert!(matches!(
        solver.verify_many(&Boards::default(), &moves),
        Err(Error::MovesCount { .. })
    ));
}

#[test]
fn generated_boards_are_at_their_stated_distances_and_follow_the_seed() {
    let solver = solver();
    for (size, steps) in [("3x2", 5..=9), ("4x4", 3..=6), ("6x6", 10..=10)] {
        let goal = Board::snail(shape(size));
        let truth = distances(goal.shape().width(), goal.tiles(), *steps.end() as i32);
        let recipe = Recipe {
            goal: goal.into(),
            steps: Some(steps),
            seed: 1,
            ..Recipe::new(shape(size), 3000)
        };
        let made = solver.generate(&recipe).unwrap();
        assert_eq!(made.boards().count(), 3000);
        assert!(
            made.boards().map(|board| truth[board.tiles()] as u32).eq(made.steps.iter().copied())
        );
        assert!(solver.generate(&recipe).unwrap().tiles == made.tiles);
    }
    let too_many = Recipe { distinct: true, ..Recipe::new(shape("2x2"), 13) };
    assert!(matches!(
        solver.generate(&too_many),
        Err(Error::Generate(GenerateError::TooFew { .. }))
    ));
}
