//! Every shortest solution, checked against plain searches.

use std::time::Duration;

use slidesolve::*;

use crate::{oracle::*, shape, solver};

fn listing(max_solutions: Option<u32>) -> Options {
    Options { all_solutions: true, max_solutions, ..Options::default() }
}

#[test]
fn every_small_board_gets_its_true_count_and_list_for_any_goal() {
    let (solver, tiles, goal) = (solver(), arrangements(8), [3, 1, 0, 2, 7, 6, 5, 4]);
    let truth = distances(4, &goal, i32::MAX);
    let boards = Boards::packed_with_goals(shape("4x2"), &tiles, &goal).unwrap();
    let counting = Options { count_solutions: true, ..Options::default() };
    let [counts, lists] = [counting, listing(None)]
        .map(|asked| solver.with_options(asked).solve_many(&boards).unwrap());
    assert!(
        counts.solutions().eq(lists.solutions()) && counts.all_moves().all(|list| list.is_none())
    );
    for (board, answer) in tiles.chunks(8).zip(lists.iter()) {
        let expected = truth.get(board).map(|&steps| {
            solutions_within(4, board, steps, &|board| truth[board], &|board| board == goal)
        });
        assert_eq!(answer.all_moves(), expected.as_deref(), "{board:?}");
        assert_eq!(answer.solutions(), expected.map(|list| list.len() as u64));
    }
}

#[test]
fn larger_boards_get_the_solutions_of_a_search_that_prunes_no_sequence_of_moves() {
    let (solver, mut rng, mut most) = (solver(), fastrand::Rng::with_seed(1), 0);
    // With their pattern tables, these get one search for all solutions.
    for size in ["6x2", "3x5", "7x3"] {
        solver.preload(&Board::standard(shape(size))).unwrap();
    }
    let with_tables = [("6x2", 6, 40), ("3x5", 3, 38), ("7x3", 7, 34)];
    let without = [("3x4", 3, 34), ("4x4", 4, 34), ("7x5", 7, 24)];
    for (size, width, moves) in with_tables.into_iter().chain(without) {
        let goal = standard(shape(size).cells());
        for _ in 0..12 {
            let tiles = walk(width, &goal, moves, &mut rng);
            let board = Board::new(shape(size), &tiles).unwrap();
            let answer = solver.with_options(listing(None)).solve(&board).unwrap();
            let expected = shortest_solutions(width, &tiles, &goal);
            assert_eq!(answer.all_moves(), Some(&expected[..]), "{board}");
            assert_eq!(answer.solutions(), Some(expected.len() as u64));
            most = most.max(expected.len());
        }
    }
    assert!(most > 4, "{most}");
}

#[test]
fn a_shortage_of_memory_changes_no_list() {
    let goal = Board::standard(shape("7x2"));
    let [ample, short] = [None, Some(1 << 20)].map(|search_memory| {
        let config = Config { cache_dir: None, search_memory, ..Config::default() };
        let solver = Solver::new(&config).unwrap();
        solver.preload(&goal).unwrap();
        let boards = solver.generate(&Recipe { seed: 1, ..Recipe::new(goal.shape(), 40) }).unwrap();
        let boards: Boards = boards.boards().collect();
        solver.with_options(listing(None)).solve_many(&boards).unwrap()
    });
    assert!(
        ample.all_moves().all(|list| list.is_some()) && ample.all_moves().eq(short.all_moves())
    );
}

#[test]
fn a_list_ends_at_its_cap_and_the_count_does_not() {
    let (solver, board): (_, Board) = (solver(), "8 6 7/2 5 4/3 0 1".parse().unwrap());
    let [all, some, none] = [None, Some(7), Some(0)]
        .map(|most| solver.with_options(listing(most)).solve(&board).unwrap());
    assert_eq!([&all, &some, &none].map(Answer::solutions), [Some(40); 3]);
    assert_eq!(some.all_moves(), Some(&all.all_moves().unwrap()[..7]));
    assert_eq!(none.all_moves(), Some(&[][..]));
}

/// A board with so many blocks of 2×2 cells, each turned half way round. Either way round solves a block.
fn turned_blocks(blocks: usize) -> Board {
    let moves = vec!["ULDRUL"; blocks].join("L");
    Board::square(&play(16, &standard(256), &moves).unwrap()).unwrap()
}

#[test]
fn solutions_that_part_and_meet_again_are_all_counted() {
    let counting = solver().with_options(Options { count_solutions: true, ..Options::default() });
    let answer = counting.solve(turned_blocks(7)).unwrap();
    assert_eq!((answer.steps(), answer.solutions()), (Some(48), Some(1 << 7)));
}

#[test]
fn a_count_that_the_limit_cuts_short_is_not_given() {
    // The proof is one descent, which ends before the clock is first read.
    let options = Options { time_limit: Some(Duration::from_nanos(1)), ..listing(None) };
    let answer = solver().with_options(options).solve(turned_blocks(1)).unwrap();
    assert_eq!((answer.outcome(), answer.steps()), (Outcome::Optimal, Some(6)));
    assert_eq!((answer.solutions(), answer.all_moves()), (None, None));
    assert_eq!((answer.limit(), answer.missing()), (Some(Limit::Time), Some(Extra::Count)));
}
