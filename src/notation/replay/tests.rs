use super::*;
use crate::{notation::write_moves, puzzle::Shape};

fn board(tiles: [u8; 9]) -> Board {
    Board::new(Shape::new(3, 3).unwrap(), &tiles).unwrap()
}

#[test]
fn every_notation_replays_what_it_wrote() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let start = Board::snail(Shape::new(rng.usize(2..=16), rng.usize(2..=16)).unwrap());
        let mut end = start.clone();
        let tries = std::iter::repeat_with(|| Move::ALL[rng.usize(..4)]).take(50);
        let moves: Vec<Move> = tries.filter(|&step| end.slide(step).is_some()).collect();
        for notation in [Notation::Blank, Notation::Tile, Notation::Number] {
            let (mut text, mut board) = (String::new(), start.clone());
            write_moves(&mut text, &start, moves.iter().copied(), notation);
            let found = replay(&mut board, &text, notation).unwrap();
            assert_eq!((found.steps, found.illegal), (moves.len(), None));
            assert_eq!(board, end);
        }
    }
}

#[test]
fn moves_are_read_however_they_are_spelled() {
    let list = r#"["R", "R", "D"]"#;
    let plain = ["RRD", "r r,d", "R2D", "Right right DOWN", "right2down", "→→↓", "→ → ↓", list];
    let punctuated = [
        "Right → Right → Down",
        "R→R→D",
        "right -> right => down.",
        "**Right**, **right**, and then `down`",
        "1. Right\n2. Right\n3. Down",
        "1.R2.R3.D",
        "0. R 1. R 2. D",
        "1 - Right\n2 - Right\n3 - Down",
        "Step 1: R2\nStep 2: move down",
        "- right\n- right\n- down",
    ];
    for text in plain.into_iter().chain(punctuated) {
        let mut start = board([0, 1, 2, 4, 5, 3, 7, 8, 6]);
        assert_eq!(replay(&mut start, text, Notation::Blank).unwrap().steps, 3);
        assert_eq!(start, board([1, 2, 3, 4, 5, 0, 7, 8, 6]), "{text}");
    }
}

#[test]
fn numbering_is_told_from_tile_numbers() {
    for text in
        ["1 2 3.", "1 → 2 → 3", "1-2-3", "(1) (2) (3)", "1. 1\n2. 2\n3. 3", "1) 1 2) 2 3) 3"]
    {
        let mut start = board([0, 1, 2, 4, 5, 3, 7, 8, 6]);
        assert_eq!(replay(&mut start, text, Notation::Number).unwrap().steps, 3, "{text}");
        assert_eq!(start, board([1, 2, 3, 4, 5, 0, 7, 8, 6]), "{text}");
    }
}

#[test]
fn one_step_reads_little_whatever_the_text() {
    for piece in ["0", " ", "RL", "then", "-"] {
        let text = format!("R{}", piece.repeat(1 << 20));
        let mut replayer =
            Replayer::new(board([0, 1, 2, 4, 5, 3, 7, 8, 6]), &text, Notation::Blank);
        assert_ne!(replayer.advance(), Ok(true));
        assert!(text.len() - replayer.text.len() < 1 << 14, "{piece}");
    }
}

#[test]
fn an_illegal_move_stops_the_board_but_not_the_count() {
    let mut start = board([0, 1, 2, 4, 5, 3, 7, 8, 6]);
    let found = replay(&mut start, "R4D", Notation::Blank).unwrap();
    assert_eq!((found.steps, found.illegal.unwrap().index), (5, 2));
    assert!(found.illegal.unwrap().to_string().ends_with("cannot go right"));
    assert_eq!(start, board([1, 2, 0, 4, 5, 3, 7, 8, 6]));
}

#[test]
fn malformed_moves_name_the_cause_and_move_nothing() {
    let start = board([0, 1, 2, 4, 5, 3, 7, 8, 6]);
    for (text, notation, cause) in [
        ("RX", Notation::Blank, "at \"X\""),
        ("UUU?", Notation::Blank, "at \"?\""),
        ("1 2", Notation::Tile, "number notation"),
        ("1 R", Notation::Number, "a tile's number"),
        ("123", Notation::Number, "put spaces"),
        ("1.0 2.0", Notation::Number, "a tile's number"),
        ("right →", Notation::Blank, "an arrow"),
        ("right → → down", Notation::Blank, "an arrow"),
        ("L D → D", Notation::Blank, "an arrow"),
        ("R → R D", Notation::Blank, "an arrow"),
        ("Down ↓", Notation::Blank, "an arrow"),
        ("→ Down", Notation::Blank, "an arrow"),
        (">>", Notation::Blank, "an arrow"),
        ("1. R 3. D", Notation::Blank, "at \"3. D\""),
        ("R0", Notation::Blank, "cannot be 0"),
        ("DR99999999999999999999999", Notation::Blank, "1000000"),
    ] {
        let mut board = start.clone();
        let error = replay(&mut board, text, notation).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
        assert_eq!(board, start);
    }
}

#[test]
fn a_multi_tile_step_is_a_run_of_one_direction_however_it_is_written() {
    let start = board([0, 1, 2, 4, 5, 3, 7, 8, 6]);
    let replayed = |text, notation| {
        let mut end = start.clone();
        let found = replay_in(Metric::Multi, &mut end, text, notation).unwrap();
        (found.steps, found.illegal.map(|illegal| illegal.to_string()), end)
    };
    let solved = (2, None, board([1, 2, 3, 4, 5, 6, 7, 8, 0]));
    for text in ["RRDD", "R2 D2", "R R D1 D"] {
        assert_eq!(replayed(text, Notation::Blank), solved);
    }
    for text in ["2 6", "1 2 3 6", "1 2 6"] {
        assert_eq!(replayed(text, Notation::Number), solved);
    }
    let (steps, cause, _) = replayed("R2DDDL", Notation::Blank);
    assert_eq!(
        (steps, cause.unwrap()),
        (3, "move 1 (counting from 0): the blank cannot go down".into())
    );
    let (steps, cause, _) = replayed("2 5 3", Notation::Number);
    assert!(steps == 3 && cause.unwrap().ends_with("tile 5 is not in the blank's row or column"));
}

#[test]
fn runs_of_capitals_do_what_small_letters_do() {
    let mut rng = fastrand::Rng::with_seed(2);
    let pieces = ["U", "D", "L", "R", "LR", "RL", "UD", "DU", "UP", "LEFT", "2", " ", "→", "->"];
    for _ in 0..20_000 {
        let most = if rng.bool() { 8 } else { pieces.len() };
        let text: String = (0..rng.usize(..10)).map(|_| pieces[rng.usize(..most)]).collect();
        let notation = if rng.bool() { Notation::Blank } else { Notation::Tile };
        let replayed = |text: &str| {
            let mut end = Board::snail(Shape::new(5, 5).unwrap());
            let found = replay(&mut end, text, notation);
            (found.map_err(|error| error.to_string().to_lowercase()), end)
        };
        assert_eq!(replayed(&text), replayed(&text.to_lowercase()), "{text}");
    }
}
