//! The multi-tile metric, checked against a plain breadth-first search.

use std::{collections::HashSet, time::Duration};

use slidesolve::*;

use crate::{exhaustive::*, oracle::*, shape, solver};

fn multi() -> Options {
    Options { metric: Metric::Multi, moves: true, ..Options::default() }
}

#[test]
fn every_small_board_gets_its_true_steps_moves_best_moves_and_count() {
    let (solver, tiles, goal) = (solver(), arrangements(8), [3, 1, 0, 2, 7, 6, 5, 4]);
    let truth = distances_in(true, 4, vec![goal.into()], u32::MAX);
    let boards = Boards::packed_with_goals(shape("4x2"), &tiles, &goal).unwrap();
    // The single-tile table is in memory too, and must not answer.
    solver.solve_many(&boards).unwrap();
    let options = Options { best_moves: true, count_solutions: true, ..multi() };
    let answers = solver.with_options(options).solve_many(&boards).unwrap();
    for (board, answer) in tiles.chunks(8).zip(answers.iter()) {
        assert_eq!(answer.steps(), truth.get(board).copied());
        let Some(moves) = answer.moves() else { continue };
        let all = downhill(true, 4, board, &truth);
        assert!(all.iter().any(|solution| solution == moves), "{board:?}");
        assert_eq!(answer.solutions(), Some(all.len() as u64));
        let starts = |letter: &&str| all.iter().any(|solution| solution.starts_with(letter));
        assert_eq!(
            answer.best_moves().unwrap().letters(),
            String::from_iter(LETTERS.into_iter().filter(starts))
        );
    }
}

#[test]
fn every_search_agrees_with_the_plain_one_on_any_shape_and_goal() {
    let (solver, mut rng) = (solver(), fastrand::Rng::with_seed(1));
    for (size, depth) in
        [("2x5", 15), ("3x4", 14), ("2x6", 14), ("4x4", 9), ("7x5", 6), ("9x16", 4)]
    {
        let goal = Board::snail(shape(size));
        let width = goal.shape().width();
        let truth = distances_in(true, width, vec![goal.tiles().into()], depth);
        let mut boards: Vec<_> = truth.keys().collect();
        boards.sort();
        if goal.shape().cells() == 12 {
            solver.with_options(multi()).preload(&goal).unwrap();
        }
        for tiles in rng.choose_multiple(boards, 12) {
            let (board, all) =
                (Board::new(goal.shape(), tiles).unwrap(), downhill(true, width, tiles, &truth));
            for algorithm in [None, Some(Algorithm::BidirectionalBfs), Some(Algorithm::Bfs)] {
                let options = Options { algorithm, all_solutions: true, ..multi() };
                let answer = solver.with_options(options).solve((&board, &goal)).unwrap();
                assert_eq!(
                    (answer.outcome(), answer.steps()),
                    (Outcome::Optimal, Some(truth[tiles]))
                );
                assert!(all.iter().any(|solution| Some(&**solution) == answer.moves()));
                assert_eq!(answer.all_moves(), Some(&all[..]), "{board}");
            }
        }
    }
}

#[test]
fn a_search_that_fills_its_memory_goes_on_with_tables() {
    let config = Config { cache_dir: None, search_memory: Some(1 << 20), ..Config::default() };
    let solver = Solver::new(&config).unwrap().with_options(multi());
    let answer = solver.solve("0 5 4 3 2 1/11 10 9 8 7 6".parse::<Board>().unwrap()).unwrap();
    assert_eq!(answer.outcome(), Outcome::Optimal);
    assert!(answer.steps().unwrap() > 25);
}

#[test]
fn a_large_board_gets_a_solution_that_is_counted_in_steps() {
    let time_limit = Some(Duration::from_millis(30));
    let solver = solver().with_options(Options { accept_suboptimal: true, time_limit, ..multi() });
    for size in ["5x5", "3x9", "12x12"] {
        let board = solver.generate(&Recipe::new(shape(size), 1)).unwrap().boards().next().unwrap();
        let answer = solver.solve(&board).unwrap();
        let moves = answer.moves().unwrap();
        assert_eq!(
            play(board.shape().width(), board.tiles(), moves),
            Some(standard(board.tiles().len()))
        );
        assert_eq!((answer.outcome(), answer.steps()), (Outcome::Feasible, Some(runs(moves))));
        assert!((1..runs(moves)).contains(&answer.lower_bound()));
    }
}

#[test]
fn generated_boards_are_at_their_multi_tile_distances() {
    let solver = solver().with_options(multi());
    for (size, depth, each) in [("3x2", 20, 1000), ("4x4", 7, 5000), ("4x3", 14, 20)] {
        let (width, goal) = (shape(size).width(), standard(shape(size).cells()));
        let truth = distances_in(true, width, vec![goal], depth);
        let (steps, per_distance) = (Some(0..=depth), Some(each));
        let recipe =
            Recipe { steps, per_distance, distinct: true, seed: 1, ..Recipe::new(shape(size), 0) };
        let made = solver.generate(&recipe).unwrap();
        assert!(made.boards().map(|board| truth[board.tiles()]).eq(made.steps.iter().copied()));
        let exist =
            |steps| truth.values().filter(|&&other| other == steps).count().min(each as usize);
        assert_eq!(
            HashSet::<Board>::from_iter(made.boards()).len(),
            (0..=depth).map(exist).sum::<usize>()
        );
    }
}
