//! Goals with identical tiles or free cells, checked against exhaustive search.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use slidesolve::*;

use crate::{exhaustive::*, oracle::*, shape, solver};

/// A board with every tile that the goal does not name made alike.
fn masked(goal: &Goal, board: &[u8]) -> Vec<u8> {
    let mask =
        |&tile: &u8| if tile == 0 || goal.tiles().contains(&tile) { tile } else { Goal::FREE };
    board.iter().map(mask).collect()
}

/// The reverse: those tiles get unused numbers.
fn numbered(goal: &Goal, board: &[u8]) -> Vec<u8> {
    let mut unused = (1..=255).filter(|tile| !goal.tiles().contains(tile));
    board
        .iter()
        .map(|&tile| if tile == Goal::FREE { unused.next().unwrap() } else { tile })
        .collect()
}

/// The masked boards that have reached a goal.
fn solved(goal: &Goal) -> Vec<Vec<u8>> {
    let tiles = goal.tiles();
    let ends = (0..tiles.len())
        .filter(|&cell| tiles[cell] == if tiles.contains(&0) { 0 } else { Goal::FREE });
    ends.map(|blank| [&tiles[..blank], &[0], &tiles[blank + 1..]].concat()).collect()
}

fn truth(goal: &Goal, depth: u32) -> HashMap<Vec<u8>, u32> {
    distances_in(false, goal.shape().width(), solved(goal), depth)
}

/// Solves some masked boards, and checks all that their answers say.
fn check(solver: &Solver, goal: &Goal, boards: &[Vec<u8>], truth: &HashMap<Vec<u8>, u32>) {
    let (width, tiles) =
        (goal.shape().width(), boards.iter().flat_map(|board| numbered(goal, board)));
    let packed =
        Boards::packed_with_goals(goal.shape(), Vec::from_iter(tiles), goal.tiles()).unwrap();
    for algorithm in [None, Some(Algorithm::BidirectionalBfs)] {
        let all_solutions = algorithm.is_none();
        let options = Options {
            algorithm,
            moves: true,
            all_solutions,
            max_solutions: Some(1 << 20),
            ..Options::default()
        };
        let answers = solver.with_options(options).solve_many(&packed).unwrap();
        for (board, answer) in boards.iter().zip(answers.iter()) {
            let outcome =
                if truth.contains_key(board) { Outcome::Optimal } else { Outcome::Unsolvable };
            assert_eq!(
                (answer.outcome(), answer.steps()),
                (outcome, truth.get(board).copied()),
                "{goal}: {board:?}"
            );
            let Some(moves) = answer.moves() else { continue };
            assert_eq!(
                truth.get(&play(width, board, moves).unwrap()),
                Some(&0),
                "{goal}: {board:?}"
            );
            if all_solutions {
                assert_eq!(
                    answer.all_moves(),
                    Some(&downhill(false, width, board, truth)[..]),
                    "{goal}: {board:?}"
                );
            }
        }
    }
}

/// Every arrangement of a goal's masked tiles.
fn every_board(goal: &Goal) -> Vec<Vec<u8>> {
    let (one, orders) = (solved(goal).remove(0), arrangements(goal.tiles().len()));
    let boards =
        orders.chunks(one.len()).map(|order| order.iter().map(|&at| one[at as usize]).collect());
    BTreeSet::from_iter(boards).into_iter().collect()
}

#[test]
fn every_board_of_every_2x2_goal_gets_its_true_answer() {
    let (solver, cells) = (solver(), [0, 1, 2, 3, Goal::FREE]);
    let goals = (0..625).map(|number| [1, 5, 25, 125].map(|digit| cells[number / digit % 5]));
    let goals: Vec<_> = goals.flat_map(|tiles| Goal::new(shape("2x2"), &tiles)).collect();
    assert!(goals.len() > 300);
    goals.iter().for_each(|goal| check(&solver, goal, &every_board(goal), &truth(goal, u32::MAX)));
}

#[test]
fn goals_from_one_pair_to_two_colours_match_exhaustive_search() {
    let (solver, mut rng) = (solver(), fastrand::Rng::with_seed(1));
    for text in [
        "1 1 2/3 4 0",
        "1 2/* 3/4 *",
        "* 1 2/* 3 4",
        "1 2 3 4/5 * 0 6",
        "1 2 3 1/4 0 5 6",
        "1 1/2 2/0 3/3 4",
        "1 1 1/2 2 2/3 3 0",
        "1 2 1/2 0 2/1 2 1",
        "1 2 3/* * */* * *",
        "* * 0/* 5 */5 * *",
        "* 1 */2 * 2/* 3 *",
    ] {
        let goal: Goal = text.parse().unwrap();
        check(
            &solver,
            &goal,
            &rng.choose_multiple(every_board(&goal), 150),
            &truth(&goal, u32::MAX),
        );
    }
}

#[test]
fn larger_goals_match_a_plain_search_near_the_goal() {
    let (solver, mut rng) = (solver(), fastrand::Rng::with_seed(2));
    for (text, depth) in [
        ("1 1 1 1/1 1 1 1/2 2 2 2/2 2 2 0", u32::MAX),
        ("1 1 1 1/2 2 2 2/3 3 3 3/4 4 4 0", 14),
        ("1 2 3 4/5 1 6 7/8 9 2 10/11 0 12 3", 12),
        ("1 2 3 4/5 6 7 8/9 10 * */11 12 * *", 12),
        ("1 2 * * */* * * * */* * * * */* * * * */* * * * *", u32::MAX),
    ] {
        let goal: Goal = text.parse().unwrap();
        let truth = truth(&goal, depth);
        check(
            &solver,
            &goal,
            &rng.choose_multiple(BTreeSet::from_iter(truth.keys().cloned()), 10),
            &truth,
        );
    }
}

#[test]
fn both_ways_to_a_proof_agree_on_random_boards() {
    let solver = solver();
    let named = solver.with_options(Options {
        algorithm: Some(Algorithm::BidirectionalBfs),
        ..Options::default()
    });
    for text in ["1 1 2 3 4 5/6 7 7 8 9 0", "1 1 1 2 2 2/3 3 4 5 5 0", "1 2 3 4 * */5 6 7 8 * 9"] {
        let goal: Goal = text.parse().unwrap();
        let recipe = Recipe { goal: goal.clone(), seed: 1, ..Recipe::new(goal.shape(), 6) };
        for board in solver.generate(&recipe).unwrap().boards() {
            let [chosen, plain] =
                [&solver, &named].map(|solver| solver.solve((&board, &goal)).unwrap());
            assert_eq!((chosen.outcome(), chosen.steps()), (Outcome::Optimal, plain.steps()));
        }
    }
}

#[test]
fn a_large_board_gets_a_solution_and_a_lower_bound() {
    let time_limit = Some(Duration::from_millis(30));
    let solver = solver().with_options(Options {
        accept_suboptimal: true,
        time_limit,
        ..Options::default()
    });
    let kinds: [fn(usize, usize) -> usize; 3] = [
        |cell, _| cell / 2 + 1,
        |cell, side| cell / side + 1,
        |cell, side| if cell < side { cell + 1 } else { 255 },
    ];
    for (side, kind) in [6, 9, 16].into_iter().flat_map(|side| kinds.map(|kind| (side, kind))) {
        let mut tiles: Vec<_> = (0..side * side).map(|cell| kind(cell, side)).collect();
        tiles[side * side - 1] *= usize::from(tiles[side] == 255);
        let goal = Goal::new(Shape::new(side, side).unwrap(), &tiles).unwrap();
        let recipe = Recipe { goal: goal.clone(), seed: 1, ..Recipe::new(goal.shape(), 1) };
        let board = solver.generate(&recipe).unwrap().boards().next().unwrap();
        let answer = solver.solve((&board, &goal)).unwrap();
        let end = play(side, board.tiles(), answer.moves().unwrap()).unwrap();
        assert!(solved(&goal).contains(&masked(&goal, &end)), "{goal}");
        assert!((1..=answer.steps().unwrap()).contains(&answer.lower_bound()));
    }
}

#[test]
fn generate_and_verify_follow_the_goal() {
    let solver = solver();
    for (text, depth, each) in [
        ("1 1 2/2 3 0", 99, 1000),
        ("1 2 3/* * */* * *", 99, 5000),
        ("1 1 1 1/2 2 2 2/3 3 3 3/* * * *", 12, 3),
        ("1 1 2 2/3 3 4 4/5 5 6 6/7 7 8 0", 15, 3),
    ] {
        let goal: Goal = text.parse().unwrap();
        let (truth, steps, per_distance) = (truth(&goal, depth), Some(0..=depth), Some(each));
        let recipe = Recipe {
            goal: goal.clone(),
            steps,
            per_distance,
            distinct: true,
            seed: 1,
            ..Recipe::new(goal.shape(), 0)
        };
        let made = solver.generate(&recipe).unwrap();
        let boards: Vec<_> = made.boards().map(|board| masked(&goal, board.tiles())).collect();
        assert!(boards.iter().map(|board| truth[board]).eq(made.steps.iter().copied()), "{goal}");
        let exist =
            |steps| truth.values().filter(|&&other| other == steps).count().min(each as usize);
        assert_eq!(
            BTreeSet::from_iter(&boards).len(),
            (0..=depth).map(exist).sum::<usize>(),
            "{goal}"
        );

        let (board, steps) = (made.boards().last().unwrap(), made.steps.last().copied());
        let moves = solver.solve((&board, &goal)).unwrap().into_moves().unwrap();
        let [whole, part] =
            [&moves[..], &moves[..2]].map(|moves| solver.verify((&board, &goal), moves).unwrap());
        assert_eq!((whole.optimal_steps(), whole.verdict), (steps, Verdict::Solved));
        assert_eq!(part.remaining_steps().map(|left| left + 2), steps);
    }
}

#[test]
fn a_stream_of_different_goals_builds_no_table_for_each() {
    let (solver, mut rng) = (solver(), fastrand::Rng::with_seed(3));
    let puzzles = (0..200).map(|_| {
        let mut tiles: Vec<u8> =
            (0..9).map(|cell| if cell == 0 { 0 } else { rng.u8(1..7) }).collect();
        let goal = Goal::new(shape("3x3"), &tiles).unwrap();
        rng.shuffle(&mut tiles);
        (goal.board(&tiles).unwrap(), goal)
    });
    assert!(solver.solve_iter(puzzles).all(|answer| answer.unwrap().outcome() == Outcome::Optimal));
    assert!(solver.tables().len() <= 1);
}

#[test]
fn a_board_that_does_not_fit_its_goal_or_rules_is_refused_with_the_cause() {
    let cause = |options, tiles: [u8; 4], goal: [u8; 4]| {
        let boards = Boards::packed_with_goals(shape("2x2"), &tiles, &goal).unwrap();
        let answers = solver().with_options(options).solve_many(&boards).unwrap();
        answers.get(0).unwrap().invalid().unwrap().to_string()
    };
    let (plain, pair) = (Options::default(), [1, 1, 2, 0]);
    assert_eq!(cause(plain, pair, [1, 2, 3, 0]), "tile 1 appears twice and 3 is missing");
    assert_eq!(
        cause(plain, [1, 2, 2, 0], pair),
        "tile 1 appears once on the board and twice in the goal"
    );
    assert_eq!(
        cause(plain, [1, 2, 2, 0], [1, 255, 255, 255]),
        "tile 2 appears twice on the board and nowhere in the goal"
    );
    assert_eq!(
        cause(plain, pair, [1, 1, 0, 0]),
        "in the goal, there are 2 blanks where one is needed"
    );
    assert!(
        cause(Options { metric: Metric::Multi, ..plain }, pair, pair)
            .starts_with("the multi-tile metric cannot")
    );
    assert!(
        cause(Options { algorithm: Some(Algorithm::Bisection), ..plain }, pair, pair)
            .starts_with("the bisection algorithm cannot")
    );
}
