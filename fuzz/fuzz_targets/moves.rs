//! Any text as a solution. It is replayed or refused, and a refusal moves nothing.

#![no_main]

use libfuzzer_sys::fuzz_target;
use slidesolve::notation::{MAX_MOVES, Notation, moves_from_one, replay};
use slidesolve::puzzle::{Board, Frame, Shape};

fuzz_target!(|input: (u8, &str)| {
    let (sides, text) = (usize::from(input.0), input.1);
    let shape = Shape::new(2 + sides % 15, 2 + sides / 15 % 15).expect("the sides are in range");
    let start = Board::snail(shape);
    // Renumbering changes no move's place.
    let steps =
        |text: &str| replay(&mut start.clone(), text, Notation::Number).map(|found| found.steps);
    if let Ok(renumbered) = steps(&moves_from_one(&start, text)) {
        assert_eq!(steps(text), Ok(renumbered));
    }
    for notation in [Notation::Blank, Notation::Tile, Notation::Number] {
        let mut board = start.clone();
        let Ok(found) = replay(&mut board, text, notation) else {
            assert_eq!(board, start);
            continue;
        };
        let legal = found.illegal.map_or(found.steps, |illegal| illegal.index);
        assert!(legal <= found.steps && found.steps <= MAX_MOVES);
        // Each move changes the Manhattan distance by exactly 1.
        let position = Frame::new(&start).position(board.tiles());
        let distance = position.expect("moves keep a board valid").manhattan() as usize;
        assert!(distance <= legal && distance % 2 == legal % 2);
    }
});
