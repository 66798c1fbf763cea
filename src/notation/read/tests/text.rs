//! Lines and grids.

use super::*;

#[test]
fn one_board_reads_the_same_in_every_spelling() {
    for text in [
        "1 3 0 4 2 5 7 8 6",
        " 1, 3, 0, 4, 2, 5, 7, 8, 6, ",
        "1;3;0;4;2;5;7;8;6",
        "1\t3\t\t4\t2\t5\t7\t8\t6",
        "1,3,,4,2,5,7,8,6",
        "1\u{a0}3 0 4 2 5 7 8 6 // easy",
        "1 3 0 / 4 2 5 / 7 8 6",
        "1 3 0|4 2 5|7 8 6",
        "[1 3 0; 4 2 5; 7 8 6]",
        "130425786",
        "'13_425786'",
        "130/425/786",
        "130 425 786",
        "130\n425\n786",
        "1 3 X 4 2 5 7 8 6",
        "1 3 9 4 2 5 7 8 6",
        "0 2 -1 3 1 4 6 7 5",
        "0 2 _\n3 1 4\n6 7 5",
        "1.0 3.0 0.0\n4.0 2.0 5.0\n7.0 8.0 6.0",
        "[[1. 3. 0.]\n [4. 2. 5.]\n [7. 8. 6.]]",
        "1 3\n4 2 5\n7 8 6",
        "1,3,\n4,2,5\n7,8,6",
        "1,3,0,,\n4,2,5,,\n7,8,6,,\n,,,,",
        "(1, 3, None, 4, 2, 5, 7, 8, 6)",
        "{{1,3,0},{4,2,5},{7,8,6}}",
        "[1, 3, 0]\n[4, 2, 5]\n[7, 8, 6]",
        "[1][3][ ]\n[4][2][5]\n[7][8][6]",
        "array([[1, 3, 0],\n       [4, 2, 5],\n       [7, 8, 6]])",
        "[\n1,\n3,\nnull,\n4,\n2,\n5,\n7,\n8,\n6\n]",
        r#"[["1","3",""],["4","2","5"],["7","8","6"]]"#,
        r#"["1 3 0\/4 2 5\/7 8 6"]"#,
        "┌─┬─┬─┐\n│1│3│ │\n├─┼─┼─┤\n│4│2│5│\n│7│8│6│\n└─┴─┴─┘",
        "3\n1 3 0 # top\n# middle\n4 2 5\n7 8 6",
        "3 3\n1 3 0\n4 2 5\n7 8 6",
        "3x3\n\n1 3 0 4 2 5 7 8 6",
        "1\n3\n1 3 0\n4 2 5\n7 8 6",
        "1-3-_\n4-2-5\n7-8-6",
        "[ # easy\n  [1, 3, 0],  # the blank's row\n  [4, 2, 5],\n  [7, 8, 6],\n]",
        "1-3-0-4-2-5-7-8-6",
        "130-425-786",
        "13-425786",
        "130425786.0",
        "1,3,/4,2,5/7,8,6",
        "0 2 None 3 1 4 6 7 5",
        "tensor([[1, 3, 0],\n        [4, 2, 5],\n        [7, 8, 6]], device='cuda:0', dtype=torch.int8)",
        "[[np.int64(1), np.int64(3), np.int64(0)], [np.int64(4), np.int64(2), np.int64(5)], [np.int64(7), np.int64(8), np.int64(6)]]",
    ] {
        check(text, &[A]);
    }
    check("123056749ab8defc", &[FIFTEEN]);
    check("  2 3\n1 4 5\n7 8 6", &["0 2 3/1 4 5/7 8 6"]);
    check("1,2,3,4,5,6,7,8,", &["1 2 3/4 5 6/7 8 0"]);
    check("1230\n5674\n9AB8\nDEFC", &[FIFTEEN]);
    check("[130425786, 870654321]", &[A, B]);
    check("2 3\n4 1 2\n5 0 3", &[WIDE]);
    check("[10;1;2]\n[3;4;5]\n[6;7;8]\n[9;11;]", &["10 1 2/3 4 5/6 7 8/9 11 0"]);
}

#[test]
fn a_row_that_looks_like_a_board_waits_for_the_next() {
    check(&FIFTEEN.replace('/', "\n"), &[FIFTEEN]);
    check("1 2 3 0\n1 2 0 3", &["1 2/3 0", "1 2/0 3"]);
    check("[[1,2,3,0],[1,2,0,3]]", &["1 2/3 0", "1 2/0 3"]);
}

#[test]
fn a_grid_may_be_double_spaced_or_have_its_rows_labelled() {
    for board in [A, WIDE, FIFTEEN, "1 2 3 4/5 6 7 8/9 10 11 12/13 14 0 15"] {
        check(&board.replace('/', "\n\n"), &[board]);
        let twice = format!("{board}//{board}/").replace('/', "\r\r\n");
        assert_eq!(read(twice.as_bytes(), &ReadOptions::default()).unwrap(), [board; 2]);
    }
    check("1 2 3 0\n\n1 2 0 3\n\n", &["1 2/3 0", "1 2/0 3"]);
    check("1 2 3 0\n\n8 7 0\n6 5 4\n3 2 1", &["1 2/3 0", B]);
    check("1 2 3 0\n\n5 6 7 4\n1 2 3 0", &["1 2/3 0", "5 6 7 4/1 2 3 0"]);
    check("a: 1 3 0\nb: 4 2 5\nc: 7 8 6", &[&format!("a={A}")]);
}

#[test]
fn the_top_of_a_grid_is_not_a_board() {
    check("1 2 3 4", &["!1 there is no blank"]);
    check("1 2 3\n4 5 6\n# 7 8", &["!1 there is no blank"]);
    check("1 2/3 4", &["1 2/3 0"]);
    check("0 1 2\n3 4 5\n6 7 8\n9 10 11", &["0 1 2/3 4 5/6 7 8/9 10 11"]);
}

#[test]
fn a_skipped_line_that_may_be_a_record_is_reported() {
    for line in ["#2 130425786", "#2: 1 3 0/4 2 5/7 8 6", "--", ",,,", "..."] {
        check(&format!("{A}\n{line}\n{B}"), &[A, "~2 skipped", B]);
        let flat = format!("{A}\n{line}\n{B}").replace('/', " ");
        check(&flat, &["~2 skipped", A, B]);
    }
    check(&format!("# {A}\n#1 3 0 4 2 5 7 8 6\n#2 is hard\n{B}"), &[B]);
    check(&format!("{A}/* * */{B}/- - -").replace('/', "\n"), &[A, B]);
    check(&format!("{A}/---/{B}/,,,").replace('/', "\n"), &[A, B]);
}

#[test]
fn faulty_lines_neither_merge_nor_vanish() {
    check("start: 130425786 goal: 870654321", &["!1 the line holds two"]);
    check("1 2 3 4\n5 6 7 8\n9 10 11", &["!1 a row has 3 tiles"]);
    check("N/A\n130425786\n\nN/A\n\n870654321", &["!1", A, "!4", B]);
    check("[[4,1,2],[5,0,3]]\nfailed\n130425786", &[WIDE, "!2", A]);
}

#[test]
fn a_faulty_record_is_one_record_and_spares_its_neighbours() {
    let grid = |board: &str| board.replace('/', "\n");
    for fault in [
        "1 3 0/4 2 5/7 8 8",
        "1 3 0/1 3 0/7 8 6",
        "1 3 0/4 2/7 8 6",
        "1 3 0/4 2 5/7 8",
        "1 3 0/4 2 5 9/7 8 6",
        "1 3 0/4 z 5/7 8 6",
        "0 0 0/0 0 0/0 0 0",
        "1 2 3 4/5 6 7 8/9 A B C/D E F 0",
        "1 2 3 0/5 6 7 4/9 10 11 8/13 14 15 15",
    ] {
        let text = [grid(B), grid(fault), grid(A)].join("\n");
        check(&text, &[B, "!4", A]);
    }
    for (fault, cause) in [
        ("1 2 3 4 5 5 7 8 0", "tile 5 appears twice"),
        ("1 3 0 4 2 5 7 8", "8 tiles do not make a square"),
        ("1 3 0 4 2 five 7 8 6", "\"five\" is not a tile"),
        ("1 3 0 4 2 5 7 8 262", "tile 262 is out of range"),
        ("1,3,,4,2,5,7,0,6", "tile 0 appears twice"),
        ("13425786", "the digits have no blank"),
        ("13O425786", "\"13O425786\" is not a tile"),
        ("1 3 0/4 2/7 8 6", "a row has 2 tiles"),
        ("N/A", "\"N/A\" is not a board"),
        ("1,3,0,4,n/a,5,7,8,6", "\"n/a\" is not a tile"),
        ("#VALUE!", "\"#VALUE!\" is not a tile"),
        ("1 3 0 4 2 5 7 8 6\0", "\"6\\0\" is not a tile"),
        ("1.30426E+08", "\"1.30426E+08\" has lost digits"),
        ("???", "a board has 4 to 256"),
        ("7", "7 alone"),
        ("-", "the board has no tiles"),
        ("[1, 3, 0, 4", "a bracket"),
    ] {
        let text = format!("8 7 0 6 5 4 3 2 1\n{fault}\n1 3 0 4 2 5 7 8 6");
        check(&text, &[B, &format!("!2 {cause}"), A]);
    }
}

#[test]
fn only_the_width_settles_an_oblong_line() {
    check("4 1 2 5 0 3\n4 1 2 5 0 3", &["!1 6 tiles", "!2 6 tiles"]);
    check_with(&width(3), "4 1 2 5 0 3\n412503", &[WIDE, WIDE]);
    check_with(&width(2), "4 1 2 5 0 3\n4 1 2\n5 0 3", &["4 1/2 5/0 3", WIDE]);
}

#[test]
fn a_lone_number_is_skipped_only_if_it_is_the_side_or_the_count() {
    let boards = "130425786\n870654321";
    check(&format!("2\n{boards}"), &[A, B]);
    check(&format!("3\n{boards}"), &[A, B]);
    check(&format!("1\n{boards}"), &["!1 1 alone", A, B]);
    check(&format!("5\n{boards}"), &["!1 5 alone", A, B]);
    check(&format!("130425788\n{boards}"), &["!1 tile 8", A, B]);
    for count in [100, 150_000] {
        let text = format!("{count}\n{}", "1 3 0 4 2 5 7 8 6\n".repeat(count));
        assert_eq!(read(text.as_bytes(), &ReadOptions::default()).unwrap(), vec![A; count]);
    }
}

#[test]
fn titles_are_reported_and_labels_are_ids() {
    check("Level 1\n130425786\nLevel 2\n870654321", &["~1", A, "~3", B]);
    check("Puzzle\n1 3 0\n4 2 5\n7 8 6\n\nSeed: 2024", &["~1", A, "~6"]);
    check("no boards here", &["~1", "!1"]);
    check("tiles\nmissing\n130425786", &["~1", "!2", A]);
    let (a, b) = (format!("easy={A}"), format!("2={B}"));
    check("easy: 130425786\n2. 8 7 0 6 5 4 3 2 1", &[&a, &b]);
}

#[test]
fn values_beside_a_board_are_told_from_its_tiles() {
    let (a, b) = (format!("7={A}"), format!("8={B}"));
    check("7 1 3 0 4 2 5 7 8 6\n8 8 7 0 6 5 4 3 2 1", &[&a, &b]);
    check("7,130425786\n\n8,870654321\n9,1", &[&a, &b, "!4"]);
    check("8 8 7 0 6 5 4 3 2 1\n7 1 3 0 4 2 5 7 8 6", &[&b, &a]);
    check("7 1 3 0/4 2 5/7 8 6 4 1205\n8 8 7 0/6 5 4/3 2 1 26 99", &[&a, &b]);
    check("a,130425786\nb,870654321", &[&format!("a={A}"), &format!("b={B}")]);
    check("1 3 0 4 2 5 7 8 6 very easy\n8 7 0 6 5 4 3 2 1 hard", &[A, B]);
    check("1 3 0 4 2 5 7 8 6 - easy\n8 7 0 6 5 4 3 2 1 - hard", &[A, B]);
    check(
        "0,1,2,3,4,5,6,7,8,9\n1,3,0,4,2,5,7,8,6,4\n8,7,0,6,5,4,3,2,1,26",
        &["~1 this line numbers", A, B],
    );
    check("130425786: 4\n8 7 0 6 5 4 3 2 1: 26 moves", &[A, B]);
    check(
        "1 3 0 4 2 5 7 8 6\n2 8 7 0 6 5 4 3 2 1\n3 1 3 0 4 2 5 7 8 6",
        &["!1 8 tiles", &format!("2={B}"), &format!("3={A}")],
    );
    check("130425786 (4 moves)\n870654321 (26 moves)", &[A, B]);
    check("[[1,3,0],[4,2,5],[7,8,6]] 4\n[[8,7,0],[6,5,4],[3,2,1]] 26", &[A, B]);
    check_with(&width(3), "1 2 3 4 5 6 7 8 0 10 10 9", &["!1 tile 10 appears twice"]);
    check(
        "1 0 1 2 3 4 5 6 7 8 9 10 11\n2 1 0 2 3 4 5 6 7 8 9 10 11",
        &["!1 12 tiles", "!2 12 tiles"],
    );
    // The first 1 or the last may be the tile, until another line shows which.
    check("1 3 0 4 2 5 7 8 6 1", &["!1 10 tiles"]);
    check("1 3 0 4 2 5 7 8 6 1\n8 7 0 6 5 4 3 2 1 26", &[A, B]);
    check("0 9 3 7 1 5 4 8 2 6\n1 3 0 4 2 5 7 8 6 9", &["!1 10 tiles", "!2"]);
    check("1 3 0 4 2 5 7 8 6\n6 1 3 0 4 2 5 7 8 6", &[A, "!2"]);
    check("7 1 3 0 4 2 5 7 8 6\n8 8 7 0 6 5 4 3 2 1\n7 1 3 0 4 2 5 8 6", &[&a, &b, "!3"]);
    check("7 1 2 3 0\n8 4 5 6 9", &["7 1 2 3 0/8 4 5 6 9"]);
}

#[test]
fn a_size_line_holds_its_board_to_that_size() {
    for size in ["4", "4 4", "4x4", "3 4"] {
        check(&format!("{size}\n1 2 3 4\n5 0 6 7"), &["!2 the grid has 2 of"]);
    }
    check(&"3\n4 1 2\n5 0 3\n".repeat(3), &["!2 the grid", "!5 the grid", "!8 the grid"]);
    check("4\n1 2 3 0", &["!2 the grid has 1 of its 4 rows"]);
    check("4x3\n1 3 0\n4 2 5\n7 8 6", &["!2 the grid has 3 of its 4 rows"]);
    check("3\n4 1 2\n5 0 3\n3\n130\n425\n786\n3\n130\n425\n786", &["!2 the grid", A, A]);
    check(&format!("3\n{}", "4 1 2\n5 0 3\n\n".repeat(3)), &[WIDE; 3]);
    let flat = FIFTEEN.replace('/', " ");
    check(&format!("2 8\n{flat}\n{flat}"), &["!2 the size line gives", "!3 the size line gives"]);
    check(&format!("# rows=2 cols=8\n{flat}"), &["!2 the size line gives"]);
    for title in ["Size: 2x8", "Puzzle 1 (2x8)", "width=8", "num_rows: 2"] {
        check(&format!("{title}\n{flat}"), &["~1", "!2 the size line gives"]);
    }
    for size in ["2x8: ", "2x8 ", "2 8 "] {
        check(&format!("{size}{flat}\n{size}{flat}"), &["!1 the size line", "!2 the size line"]);
    }
    check(&format!("# 2x8\n2 8\n{flat}\n4 4\n{flat}"), &["!3 the size line gives", FIFTEEN]);
    check("N = 4\n1 2 3 4\n5 0 6 7", &["~1", "!2 the grid has 2 of"]);
    check("Size: 4\n1 2 3 4\n5 0 6 7", &["~1", "!2 the grid has 2 of"]);
    check("2\n3\n4 1 2\n5 0 3", &[WIDE]);
    check("3 2\n[[3 1]\n [2 0]\n [5 4]]", &["3 1/2 0/5 4"]);
    check(&format!("3\n{WIDE}"), &[WIDE]);
    check_with(&width(8), &format!("2 8\n{flat}"), &["1 2 3 0 5 6 7 4/9 10 11 8 13 14 15 12"]);
}

/// The records of `text`, in which `|` ends a line, `A`, `W` and `F` are grids, and `FLAT` is a 4x4 line.
fn sized(text: &str) -> Vec<String> {
    let line = |line: &str| match line {
        "A" => A.replace('/', "\n"),
        "W" => WIDE.replace('/', "\n"),
        "F" => FIFTEEN.replace('/', "\n"),
        _ => line.replace("FLAT", &FIFTEEN.replace('/', " ")),
    };
    let text = text.split('|').map(line).collect::<Vec<_>>().join("\n");
    let mut items = read(text.as_bytes(), &ReadOptions::default()).unwrap();
    items.retain(|item| !item.starts_with('~'));
    items
}

#[test]
fn a_size_holds_for_every_grid_below_it() {
    for size in [
        "3",
        "3 3",
        "# 3x3",
        "# 3×3",
        "# 3*3",
        "# 3x3_easy",
        "# puzzle3x3-01.txt",
        "3 x 3 puzzles",
        "# 3-by-3|# Puzzle 1",
        "rows: 3|cols: 3",
        "# 3 rows, 3 columns",
        "Easy (size 3)",
        "# 4x4 and 3x3",
    ] {
        for (grids, whole) in [("W", 0), ("A||W", 1), ("A|A|Puzzle 3|W||A", 2)] {
            let found = sized(&format!("{size}|{grids}"));
            assert_eq!(found[..whole], vec![A; whole], "{size}");
            assert!(found[whole].contains("2 of its 3 rows"), "{size}: {found:?}");
            assert!(found[whole + 1..].iter().all(|board| board == A), "{size}: {found:?}");
        }
    }
    assert!(sized("# 4x4|F||1 2 3 0")[1].contains("1 of its 4 rows"));
    for text in [
        "# 2x8|FLAT|FLAT",
        "FLAT # 2x8",
        "FLAT (2x8)",
        "# 2 by 8|id,tiles|1,FLAT",
        "# width: 2|id,tiles|1,FLAT",
        "id,tiles|2x8_001,FLAT",
        "name,tiles|puzzle_2x8,FLAT",
    ] {
        assert!(sized(text).iter().all(|item| item.contains("sides 2 and 8")), "{text}");
    }
}

#[test]
fn a_file_may_mix_sizes() {
    for (text, expected) in [
        ("# 3x3|A|# 2x3|W|# 4x4|F", &[A, WIDE, FIFTEEN][..]),
        ("# 3x3|A|2 3|W", &[A, WIDE]),
        ("# 3x3|A||F||W", &[A, FIFTEEN, WIDE]),
        ("# 3x3|A|4 1 2/5 0 3", &[A, WIDE]),
        ("# 3x3 and 3x2|W||A||W", &[WIDE, A, WIDE]),
        ("Level 1 (3x3)|A|Level 2|W", &[A, WIDE]),
        ("3|A||W||F", &[A, WIDE, FIFTEEN]),
        ("width: 3|A||W", &[A, WIDE]),
        ("# 2 rows, 3 columns|W||1 2|3 0", &[WIDE, "1 2/3 0"]),
        ("# 2x3|W||1 2|3 0||FLAT", &[WIDE, "1 2/3 0", FIFTEEN]),
        ("# 2x2|1 2/3 0|FLAT", &["1 2/3 0", FIFTEEN]),
        ("# 1 3 x / 4 2 5 / 7 8 6|A", &[A]),
        ("# rows: 4|id,tiles|a,1 3 0/4 2 5/7 8 6", &[&*format!("a={A}")]),
        ("# 3x3|tiles,width|4 1 2 5 0 3,3", &[WIDE]),
        ("# 3x3|{\"board\": [[4,1,2],[5,0,3]]}", &[WIDE]),
        ("# 3x3 boards|4 1 2/5 0 3", &[WIDE]),
        ("# 3 rows x 2 columns|FLAT", &[FIFTEEN]),
        ("# columns: 2|tiles,depth|FLAT,3", &[FIFTEEN]),
        ("# beam width = 8|FLAT", &[FIFTEEN]),
        ("# 2x8 and 4x4|FLAT|FLAT", &[FIFTEEN, FIFTEEN]),
        ("# boards up to 3x3|W||A", &[WIDE, A]),
        ("# batch size: 3|W", &[WIDE]),
        ("# tree height: 4|A", &[A]),
        ("# 3x3|A|# puzzle2x3.txt|W", &[A, WIDE]),
        ("Level 1 (3x3)|A|Bonus level|W", &[A, WIDE]),
        ("# 2 columns|tiles,depth|FLAT,3", &[FIFTEEN]),
    ] {
        assert_eq!(sized(text), expected, "{text}");
    }
}

#[test]
fn a_heading_that_numbers_the_blank_is_not_ignored() {
    for heading in [
        "blank: 8",
        "# 8 is the blank",
        "# The blank tile is represented by 8.",
        "# blank 8",
        "# 8 for blank",
        "# 8: blank",
    ] {
        for boards in ["0 1 2|3 4 5|8 6 7||A", "id,tiles|1,012345867|2,130425786"] {
            let found = sized(&format!("{heading}|{boards}"));
            assert_eq!(found.iter().filter(|item| item.contains("\"blank\" is 8")).count(), 2);
        }
    }
    for heading in ["# blank: 0", "# blank: 3", "# blank position: 8", "Puzzle 8: blank on top"] {
        assert_eq!(sized(&format!("{heading}|A")), [A], "{heading}");
    }
    check(&format!("{A} # gap = 8\n{B}"), &["!1 \"gap\" is 8", B]);
}

#[test]
fn the_blank_may_be_given() {
    let blank = |mark: &str| options(|options| options.blank = Some(mark.into()));
    check_with(&blank("G"), "13G425786\n1 3 g 4 2 5 7 8 6", &[A, A]);
    check_with(&blank("#"), "1 3 #\n4 2 5\n7 8 6", &[A]);
    check_with(&blank("8"), &"0 2 8 3 1 4 6 7 5\n".repeat(4), &[A; 4]);
    check_with(&blank("8"), "0 2 8 3 1 4 6 7 5\n028314675", &[A, A]);
    check_with(
        &blank("8"),
        r#"{"tiles": "028314675", "blank": 8, "goal": "768543210"}"#,
        &[&format!("{A}>{B}")],
    );
}

#[test]
fn a_string_is_one_board_in_any_of_its_forms() {
    for text in [A, "130425786\n", "\n1 3 0\n4 2 5\n7 8 6\n", "+-+\n|1|3| |\n+-+\n|4|2|5|\n|7|8|6|"]
    {
        assert_eq!(text.parse::<crate::puzzle::Board>().unwrap().to_string(), A);
    }
    for text in
        [WIDE, "412/503", "[[4, 1, 2], [5, 0, 3]]", "4,1,2;5,_,3", "4 1 2|5 0 3", "4 1 2\n5 0 3"]
    {
        assert_eq!(text.parse::<crate::puzzle::Board>().unwrap().to_string(), WIDE);
    }
    assert_eq!("4 1/2 5/0 3".parse::<crate::puzzle::Board>().unwrap().shape().width(), 2);
    assert_eq!("4 1 2 5 0 3".parse::<crate::puzzle::Board>(), Err(ReadError::NeedsWidth(6)));
}
