//! What `verify` prints, and how it exits.

use serde_json::json;

use crate::program::{FOUR_AWAY, run};

fn records(moves: &[&str]) -> String {
    let record = |moves| format!("{}\n", json!({"tiles": FOUR_AWAY, "moves": moves}));
    moves.iter().map(record).collect()
}

#[test]
fn wrong_solutions_are_answers() {
    let ended = run("verify", &records(&["left, down, right, down", "LRLDRD", "ld", "LU"]));
    let lines: Vec<_> = ended.output(0).lines().collect();
    let expected = [
        "solved steps=4 optimal=4",
        "solved steps=6 optimal=4",
        "not_solved steps=2 optimal=4 remaining=2",
        "illegal_move steps=2 first_illegal=1 optimal=4 remaining=3",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_record_that_cannot_be_checked_fails_alone() {
    let bad_board = json!({"id": "twice", "tiles": [1, 1, 3, 0], "moves": "U"});
    let no_moves = json!({"tiles": FOUR_AWAY});
    let input = format!("{}{bad_board}\n{no_moves}\n{}", records(&["LDQ"]), records(&["LDRD"]));
    let ended = run("verify --format jsonl", &input);
    let scores = ended.mentions("line 1").mentions("line 2").mentions("line 3").json(1);
    let brief = |score: &serde_json::Value| json!([score["id"], score["verdict"], score["solved"]]);
    let expected = [
        json!([1, "malformed_moves", null]),
        json!(["twice", "invalid_board", null]),
        json!([3, "malformed_moves", null]),
    ];
    assert_eq!(scores[..3].iter().map(brief).collect::<Vec<_>>(), expected);
    let solved = json!({"id": 4, "verdict": "solved", "detail": "", "solved": true, "steps": 4,
        "first_illegal_move": null, "optimal_steps": 4, "remaining_steps": 0});
    assert_eq!(scores[3], solved);
}

#[test]
fn replay_only_skips_the_searches() {
    let ended = run("verify --replay-only --format csv", &records(&["LD"]));
    let rows: Vec<_> = ended.output(0).lines().collect();
    assert_eq!(
        rows[0],
        "id,verdict,detail,solved,steps,first_illegal_move,optimal_steps,remaining_steps"
    );
    assert!(rows[1].starts_with("1,not_solved,") && rows[1].ends_with(",false,2,,,"), "{rows:?}");
}

#[test]
fn it_accepts_what_solve_prints_in_each_notation() {
    let boards = run("generate --size 3x3 --count 300 --seed 2 --goal snail", "").stdout;
    for notation in ["blank", "tile", "number"] {
        let flags = format!("--goal snail --notation {notation} --format jsonl");
        let results = run(&format!("solve --moves {flags}"), &boards).json(0);
        let record = |(board, result): (&str, &serde_json::Value)| {
            format!("{}\n", json!({"tiles": board, "moves": result["moves"]}))
        };
        let records: String = boards.lines().zip(&results).map(record).collect();
        let scores = run(&format!("verify {flags}"), &records).json(0);
        assert_eq!(scores.len(), 300);
        for score in scores {
            assert!(score["solved"] == true && score["steps"] == score["optimal_steps"], "{score}");
        }
    }
}

#[test]
fn flags_that_would_make_failed_solutions_right_are_suggested_once() {
    for (moves, flags) in [("RULU", "--notation tile"), ("3 2 5 6", "--notation number")] {
        let ended = run("verify", &records(&[moves; 50]));
        assert_eq!(ended.stderr.matches(&format!("right with {flags}\n")).count(), 1, "{ended:?}");
    }
    run("verify --goal snail --notation tile", &records(&["LDRD"]))
        .mentions("right with --notation blank --goal standard");
    assert_eq!(run("verify", &records(&["LDRD", "LD", "UU"])).stderr, "");
}

#[test]
fn tiles_that_count_from_zero_are_moved_by_their_own_numbers() {
    let table = |blank: &str| {
        let board = format!("0 2 {blank}/3 1 4/6 7 5");
        format!("tiles,moves\n{board},2 1 4 5\n{board},1. 2 2. 0\n{board},3 2 5 6\n")
    };
    for (flags, blank) in [("", "_"), ("", "-1"), ("--blank 8", "8")] {
        assert_eq!(
            run(&format!("verify --replay-only --notation number {flags}"), &table(blank))
                .output(0),
            "solved steps=4\nnot_solved steps=2\nillegal_move steps=4 first_illegal=0\n"
        );
    }
    run("verify", &table("_")).mentions("right with --notation number");
}

#[test]
fn a_board_and_its_moves_may_be_arguments() {
    assert_eq!(run("verify 130425786 LDRD", "").output(0), "solved steps=4 optimal=4\n");
    assert!(run("verify 130425786 3,2 --notation number", "").output(0).starts_with("not_solved"));
}

#[test]
fn tiles_that_count_from_zero_keep_their_numbers_from_solve_to_verify() {
    let board = "0 2 _/3 1 4/6 7 5";
    assert_eq!(
        run("solve --moves --best-moves --notation number", board).output(0),
        "4 2 1 4 5 | 2\n"
    );
    for format in ["csv", "jsonl"] {
        let flags = format!("--notation number --keep-columns --format {format}");
        let solved = run(&format!("solve --moves {flags}"), board);
        assert_eq!(
            run("verify --notation number", solved.output(0)).output(0),
            "solved steps=4 optimal=4\n"
        );
    }
}
