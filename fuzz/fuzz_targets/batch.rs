//! Any bytes as packed boards. The bulk look-up must agree with solving each board by itself.

#![no_main]

use std::{sync::LazyLock, time::Duration};

use libfuzzer_sys::fuzz_target;
use slidesolve::{Board, Boards, Config, Goal, Options, Outcome, Shape, Solver};

static SOLVER: LazyLock<Solver> = LazyLock::new(|| {
    let config = Config { cache_dir: None, table_memory: 0, ..Config::default() };
    // Only the look-ups are of interest, so searches get no time.
    let options = Options {
        moves: true,
        best_moves: true,
        time_limit: Some(Duration::ZERO),
        ..Options::default()
    };
    Solver::new(&config).unwrap().with_options(options)
});

fuzz_target!(|bytes: &[u8]| {
    let [width, height, rest @ ..] = bytes else { return };
    let Ok(shape) = Shape::new(usize::from(width % 18), usize::from(height % 18)) else { return };
    let cells = shape.cells();
    let (tiles, goals) = rest.split_at(if *width >= 128 { rest.len() / 2 } else { rest.len() });
    // Chance seldom spells a permutation, so the bytes may also be the choices of a shuffle.
    let [tiles, goals] = [tiles, goals].map(|bytes| match height {
        ..64 => bytes.to_vec(),
        _ => bytes.chunks_exact(cells).flat_map(shuffled).collect(),
    });
    let Ok(boards) = Boards::packed_with_goals(shape, &tiles, &goals) else { return };
    let answers = SOLVER.solve_many(&boards).unwrap();
    assert_eq!(answers.len() * cells, tiles.len());

    let standard = Board::standard(shape);
    let goals = goals.chunks(cells).cycle().chain(std::iter::repeat(standard.tiles()));
    for ((tiles, goal), answer) in tiles.chunks(cells).zip(goals).zip(answers.iter()) {
        let puzzle = Goal::new(shape, goal).and_then(|goal| Ok((goal.board(tiles)?, goal)));
        let Ok((mut board, goal)) = puzzle else {
            assert_eq!(answer.outcome(), Outcome::Invalid);
            continue;
        };
        if cells <= 10 {
            let alone = SOLVER.solve((&board, &goal)).unwrap();
            assert_eq!((answer.steps(), answer.best_moves()), (alone.steps(), alone.best_moves()));
        }
        if let Some(moves) = answer.moves() {
            slidesolve::notation::replay(&mut board, moves, Default::default()).unwrap();
            assert!(goal.is_reached_by(&board));
        }
    }
});

/// The permutation that a Fisher-Yates shuffle makes with these choices. A choice of 255 spoils it.
fn shuffled(choices: &[u8]) -> Vec<u8> {
    let mut tiles: Vec<u8> = (0..choices.len()).map(|tile| tile as u8).collect();
    for (last, &choice) in choices.iter().enumerate() {
        tiles.swap(last, usize::from(choice) % (last + 1));
    }
    tiles[0] ^= u8::from(choices[0] == u8::MAX);
    tiles
}
