//! Scoring many solutions at once.

use slidesolve::{Board, Boards, Config, Options, Shape, Solver, Verdict, notation};

#[test]
fn bulk_scores_are_those_of_a_replay_and_two_solves() {
    let solver = Solver::new(&Config { cache_dir: None, ..Config::default() }).unwrap();
    let (shape, mut rng) = (Shape::new(3, 3).unwrap(), fastrand::Rng::with_seed(1));
    let (mut tiles, mut moves) = (Vec::new(), Vec::new());
    for _ in 0..1000 {
        // Half are unsolvable, and a few are not boards.
        let mut board = Vec::from_iter(0..9u8);
        rng.shuffle(&mut board);
        board[0] ^= u8::from(rng.u8(..20) == 0);
        let shortest = Board::new(shape, &board).ok().and_then(|board| {
            let with_moves = solver.with_options(Options { moves: true, ..Options::default() });
            with_moves.solve(&board).unwrap().into_moves()
        });
        moves.push(match rng.u8(..20) {
            0 => "sideways".into(),
            1 => "L R ".repeat(400),
            2..10 => shortest.unwrap_or_default(),
            _ => (0..rng.u8(..6)).map(|_| rng.choice(['U', 'D', 'L', 'R']).unwrap()).collect(),
        });
        tiles.extend(board);
    }
    let scores = solver.verify_many(&Boards::packed(shape, &tiles).unwrap(), &moves).unwrap();
    assert_eq!(scores.len(), moves.len());
    for ((tiles, moves), score) in tiles.chunks(9).zip(&moves).zip(scores) {
        let Ok(mut board) = Board::new(shape, tiles) else {
            assert!(matches!(score.verdict, Verdict::InvalidBoard(_)));
            continue;
        };
        assert_eq!(score.optimal_steps(), solver.solve(&board).unwrap().steps());
        let replay = notation::replay(&mut board, moves, Default::default()).ok();
        let remaining = replay.and_then(|_| solver.solve(&board).unwrap().steps());
        assert_eq!(score.steps, replay.map(|replay| replay.steps as u32));
        assert_eq!(score.remaining_steps(), remaining, "{moves}");
        let is_legal = replay.is_some_and(|replay| replay.illegal.is_none());
        assert_eq!(score.verdict == Verdict::Solved, is_legal && remaining == Some(0));
    }
}
