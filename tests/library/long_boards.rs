//! Following the boards that take long.

use super::*;

/// Runs `call` with an endless limit until a report is `enough`, and returns every report.
fn reports_until(
    options: Options,
    enough: impl Fn(&Progress) -> bool + Send + Sync + 'static,
    call: impl FnOnce(&Solver) -> Option<Error>,
) -> Vec<Progress> {
    let (cancel, (sender, reports)) = (Cancel::default(), mpsc::channel());
    let options = Options { time_limit: Some(Duration::MAX), ..options };
    let solver = solver().with_options(options).with_cancel(&cancel).with_progress(move |report| {
        if enough(&report) {
            cancel.cancel();
        }
        sender.send(report).unwrap();
    });
    assert!(matches!(call(&solver), Some(Error::Cancelled)));
    reports.try_iter().collect()
}

#[test]
fn a_long_boards_bounds_close_in_and_its_solutions_reach_the_users_goal() {
    let (mut rng, shape) = (fastrand::Rng::with_seed(1), shape("7x6"));
    let goal = Board::snail(shape);
    let board = Board::new(shape, &walk(7, goal.tiles(), 5000, &mut rng)).unwrap();
    let has_searched_a_while = |board: &LongBoard| {
        board.steps.is_some() && board.stats.search_time > Duration::from_millis(300)
    };
    let reports = reports_until(
        Options { accept_suboptimal: true, ..Options::default() },
        move |report| report.long_boards.iter().any(has_searched_a_while),
        |solver| solver.solve((&board, &goal)).err(),
    );
    let seen: Vec<_> = reports.into_iter().flat_map(|report| report.long_boards).collect();
    assert!(seen.is_sorted_by_key(|seen| seen.lower_bound));
    assert!(seen.iter().rev().is_sorted_by_key(|seen| seen.steps.unwrap_or(u32::MAX)));
    assert!(seen.is_sorted_by_key(|seen| seen.stats.nodes) && seen.last().unwrap().stats.nodes > 0);
    for seen in seen.iter().filter(|seen| seen.steps.is_some()) {
        let moves = seen.moves.as_ref().unwrap();
        assert_eq!((seen.index, &seen.board, seen.steps), (0, &board, Some(moves.len() as u32)));
        assert_eq!(play(7, board.tiles(), moves).unwrap(), goal.tiles());
        assert!((100..=moves.len() as u32).contains(&seen.lower_bound));
    }
}

#[test]
fn a_long_board_has_its_index_in_the_whole_call() {
    let mut boards = vec![Board::standard(shape("2x2")); 5000];
    boards[4321] = hopeless();
    type Call<'a> = &'a dyn Fn(&Solver) -> Option<Error>;
    let calls: [Call; 2] =
        [&|solver| solver.solve_many(&boards.iter().collect()).err(), &|solver| {
            solver.solve_iter(&boards).find_map(Result::err)
        }];
    for call in calls {
        let reports =
            reports_until(Options::default(), |report| !report.long_boards.is_empty(), call);
        let [long] = &reports.last().unwrap().long_boards[..] else { panic!("{reports:?}") };
        assert_eq!((long.index, &long.board, &long.moves), (4321, &hopeless(), &None));
    }
}

#[test]
fn a_call_that_another_thread_cancels_reports_the_bounds_reached_once_more() {
    let (cancel, (sender, reports)) = (Cancel::default(), mpsc::channel());
    let watched = cancel.clone();
    let solver = solver().with_options(within(Duration::MAX)).with_cancel(&cancel);
    let solver = solver.with_progress(move |report| {
        sender.send((watched.is_cancelled(), report.long_boards)).unwrap();
    });
    let call = thread::spawn(move || solver.solve(hopeless()));
    let (_, first) = reports.iter().find(|(_, boards)| !boards.is_empty()).unwrap();
    cancel.cancel();
    assert!(matches!(call.join().unwrap(), Err(Error::Cancelled)));
    let (was_cancelled, last) = reports.iter().last().unwrap();
    assert!(was_cancelled && last[0].lower_bound >= first[0].lower_bound);
}

#[test]
fn the_proofs_of_verify_are_no_long_boards() {
    let (sender, reports) = mpsc::channel();
    let solver = solver().with_options(within(Duration::from_millis(400)));
    let solver = solver.with_progress(move |report| sender.send(report.long_boards).unwrap());
    assert_eq!(solver.verify(hopeless(), "R").unwrap().optimal_steps(), None);
    let reports: Vec<_> = reports.try_iter().collect();
    assert!(reports.len() > 1 && reports.iter().all(Vec::is_empty));
}
