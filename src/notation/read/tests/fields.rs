//! Tables and JSON.

use super::*;

#[test]
fn tables_are_read_by_their_headings() {
    let a = format!("a={A}");
    check("Levels;\n;\nID; Start \na;130425786\n;\n", &["~1", &a]);
    check("id,board\na,\"1 3 0\n4 2 5\n7 8 6\"\nb,", &[&a, "!5"]);
    check("id, tiles\na, \"1,3,0,4,2,5,7,8,6\"", &[&a]);
    check("| id | state |\n|---|---|\n| a | 130425786 |", &[&a]);
    check("id,tiles\n# easy\na,130425786\nid,tiles\na,130425786", &[&a, &a]);
    check("puzzle,tiles\neasy,130425786\n870654321,130425786", &[A, "!3 \"puzzle\" and \"tiles\""]);
    check("```csv\nid,tiles\na,130425786\n```", &["~1", &a]);
    check("id,tiles\na,1,3,0,2", &["!2 5 fields under 2"]);
    check("id,tiles\nb,\"8,7,0\na,\"130425786\"", &["!2 a bracket or quote", &a]);
    check(
        "width\theight\tinit\tgoal\tmoves\n3\t2\t4 1 2 5 0 3\tblank-first\tR\n3\t3\t412503\t\t",
        &["4 1 2/5 0 3>0 1 2/3 4 5+R", "!3 the board is 3x2"],
    );
    check("tiles,goal\n1230,1 2 3 3\n1230,130425786", &["!2 in the goal", "!3 the goal"]);
}

#[test]
fn json_records_stand_alone_or_in_a_list() {
    let first = r#"{"ID": "\u00e9", "tiles": [1,3,0,4,2,5,7,8,6], "more": {"id": [{}]}}"#;
    let second = r#"{"id": 2, "board": "412503", "width": 3, "goal": null, "moves": ["R"]}"#;
    let (a, b) = (format!("é={A}"), format!("2={WIDE}+[\"R\"]"));
    check(&format!("{first}\n{second}"), &[&a, &b]);
    check(&format!("[\n {first},\n {second}\n]"), &[&a, &b]);
    check(&format!("[{first}, null, {{}}"), &[&a, "!1", "!1 no field", "!1 a bracket"]);
    check(&format!("{first}\nfailed\n{second}"), &[&a, "!2", &b]);
    for cut in 1..first.len() {
        check(&format!("{}\n{second}", &first[..cut]), &["!1 not valid JSON", &b]);
    }
}

#[test]
fn a_key_may_have_escapes_and_any_spacing() {
    check(
        &format!(r#"{{ "\u0069d" : "a\tb" , "":null, "tiles":"{A}" }}"#),
        &[&format!("a\tb={A}")],
    );
    check(&format!("{{\"id\"\n:\t7\n,\"tiles\" :\"{A}\"\n}}"), &[&format!("7={A}")]);
}

#[test]
fn a_goal_under_another_name_is_read_or_refused() {
    let check_field = |name: &str, value: &str, expected: &str| {
        let json = format!("\n{{\"tiles\": \"{A}\", \"{name}\": \"{value}\"}}");
        check(&json, &[expected]);
        check(&format!("tiles,{name}\n{A},{value}"), &[expected]);
    };
    for name in ["goal_state", "target", "goal board", "targetTiles"] {
        check_field(name, B, &format!("{A}>{B}"));
        check_field(name, "1 2 3 3", "!2 in the goal");
    }
    for name in ["final_state", "end", "subgoal", "finish", "after"] {
        check_field(name, B, &format!("!2 {name:?} holds a second board"));
    }
    for name in ["target", "goal_distance", "end"] {
        check_field(name, "22", A);
    }
    check(&format!("tiles,goal,target\n{A},{A},{B}"), &["!2 \"goal\" and \"target\""]);
}

/// Checks that fields mean the same in JSON and in a table. A fault is given without its line.
#[track_caller]
fn check_fields(options: &ReadOptions, fields: &[(&str, &str)], expected: &str) {
    let expected = expected.replace('!', "!2 ");
    let members: Vec<_> =
        fields.iter().map(|(name, value)| format!("{name:?}: {value:?}")).collect();
    check_with(options, &format!("\n{{{}}}", members.join(", ")), &[&expected]);
    let (names, values): (Vec<_>, Vec<_>) = fields.iter().copied().unzip();
    check_with(
        options,
        &format!("{}\tn\n{}\t1", names.join("\t"), values.join("\t")),
        &[&expected],
    );
}

#[test]
fn the_board_is_the_one_that_is_named_or_else_the_only_one() {
    let usual = &ReadOptions::default();
    for name in
        ["initial_state", "Start State", "initialBoard", "scrambled", "layout", "task.start"]
    {
        check_fields(usual, &[("note", "easy"), (name, A)], A);
    }
    check_fields(usual, &[("tiles", A), ("grid", "130425786"), ("input", "Solve it")], A);
    check_fields(usual, &[("tiles", A), ("answer_key", "123456780")], A);
    check_fields(usual, &[("tiles", ""), ("next", B)], "!the board has no tiles");
    check_fields(usual, &[("from", A), ("to", B)], r#"!"from" and "to" hold different"#);
    check_fields(usual, &[("initial_state", A), ("state", B)], r#"!"initial_state" and "state""#);
    check_fields(usual, &[("start", "1 3 0/4 2 5/7 8 8"), ("state", B)], r#"!"start" and "state""#);
    check(r#"{"boards": [[1,2,3,0], [1,2,0,3]]}"#, &["!1 no field holds a board: if \"boards\""]);
    check(
        r#"{"tiles": "130425786", "score": NaN}"#,
        &["!1 not valid JSON: expected value at \"NaN"],
    );
}

#[test]
fn options_name_the_fields() {
    let named = options(|options| {
        (options.tiles_column, options.goal_column) = (Some("state".into()), Some("TO".into()));
        (options.moves_column, options.id_column) = (Some("reply".into()), Some("key".into()));
    });
    let fields = [
        ("id", "1"),
        ("key", "k"),
        ("start", B),
        ("state", A),
        ("to", B),
        ("goal", A),
        ("moves", "L"),
        ("reply", "R"),
    ];
    check_fields(&named, &fields, &format!("k={A}>{B}+R"));
    check_fields(&named, &fields[..4], "!there is no field named \"TO\"");
    check_with(&named, A, &["!1 there is no field named"]);
    let given = options(|options| options.goal_is_given = true);
    check_fields(&given, &[("start", A), ("finish", B)], A);
}

#[test]
fn a_shape_or_a_blank_in_a_field_is_used_or_refused() {
    let (usual, flat) = (&ReadOptions::default(), &*FIFTEEN.replace('/', " "));
    let wide = "1 2 3 0 5 6 7 4/9 10 11 8 13 14 15 12";
    for (rows, columns) in [
        ("rows", "cols"),
        ("n_rows", "n_cols"),
        ("h", "w"),
        ("r", "c"),
        ("n", "m"),
        ("a.rows", "a.columns"),
        ("row", "col"),
        ("puzzle_height", "puzzle_width"),
        ("size.y", "size.x"),
    ] {
        check_fields(usual, &[(rows, "2"), (columns, "8"), ("tiles", flat)], wide);
    }
    for (name, value) in [
        ("size", "4"),
        ("size", "15"),
        ("size", "4x4"),
        ("size", "big"),
        ("h", "2"),
        ("blank", "3"),
        ("blank", "0"),
    ] {
        check_fields(usual, &[(name, value), ("tiles", flat)], FIFTEEN);
    }
    for (name, value) in [
        ("size", "2x8"),
        ("size", "2*8"),
        ("board_shape", "[2, 8]"),
        ("grid", "[2, 8]"),
        ("kind", "2x8"),
        ("meta", "{'rows': 2, 'cols': 8}"),
    ] {
        check_fields(
            usual,
            &[(name, value), ("tiles", flat)],
            &format!("!{name:?} gives the sides"),
        );
    }
    check_fields(usual, &[("blank_symbol", "15"), ("tiles", flat)], "!\"blank_symbol\" is 15");
    check_fields(usual, &[("gap", "2"), ("tiles", flat)], "!\"gap\" is 2");
    check_fields(&width(8), &[("shape", "[2, 8]"), ("tiles", flat)], wide);
    check_fields(usual, &[("size", "2"), ("tiles", flat)], "!the board is 4x4, which \"size\"");
    check_fields(usual, &[("rows", "2"), ("tiles", FIFTEEN)], "!the board is 4x4, which \"rows\"");
    check_fields(usual, &[("empty_tile", "15"), ("tiles", flat)], "!\"empty_tile\" is 15");
}

#[test]
fn only_a_field_that_may_change_the_answer_refuses_its_record() {
    let check_beside = |field: &str, expected: &str| {
        check(&format!(r#"{{"board": [1,3,0,4,2,5,7,8,6], {field}}}"#), &[expected]);
    };
    for name in ["missing_tile", "blank_piece", "blank_char", "empty_slot"] {
        check_beside(&format!("{name:?}: 8"), &format!("!1 {name:?} is 8"));
    }
    check_beside(r#""final_state": [1,0,3,4,2,5,7,8,8]"#, "!1 \"final_state\" holds a second");
    check_beside(
        r#""prompt": "Reach the final state 1 0 3 4 2 5 7 8 6""#,
        "!1 \"prompt\" has a goal",
    );
    for field in [
        r#""search": {"width": 5}"#,
        r#""tree": {"height": 4}"#,
        r#""start": 1700000000.5, "end": 1700000001"#,
        r#""blank_position": 8"#,
    ] {
        check_beside(field, A);
    }
    check(r#"{"size": 3, "board": [[1,3,0],[4,2,5]]}"#, &["!1 the board is 3x2, which \"size\""]);
    let unclear =
        format!(r#"{{"tiles": "{}", "meta": {{"width": 8}}}}"#, FIFTEEN.replace('/', " "));
    check(&unclear, &["!1 \"meta.width\" gives the sides"]);
}

#[test]
fn inner_objects_are_searched() {
    let expected = format!("{A}>{B}");
    for json in [
        r#"{"tiles": "A", "meta": {"goal": "B", "width": 512}}"#,
        r#"{"puzzle": {"start": "A", "goal": "B"}}"#,
        r#"{"start": {"tiles": "A"}, "goal": {"tiles": "B"}}"#,
    ] {
        check(&json.replace('A', A).replace('B', B), &[&expected]);
    }
    for inner in [r#"[{"goal": [B]}]"#, r#""{\"goal_state\": \"B\"}""#, r#""Reach the target B.""#]
    {
        let json = |goal| format!(r#"{{"tiles": "{A}", "task": {}}}"#, inner.replace('B', goal));
        check(&json("8, 7, 0, 6, 5, 4, 3, 2, 1"), &["!1 \"task\" has a goal inside it"]);
        check(&json("870654321"), &["!1 \"task\" has a goal inside it"]);
        check(&json("1, 2, 3, 4, 5, 6, 7, 8, 0"), &[A]);
    }
    check(r#"{"tiles": "130425786", "goal": {"1": [0, 0]}}"#, &["!1"]);
    check(r#"{"tiles": "130425786", "meta": {"after": "870654321"}}"#, &["!1 \"meta.after\""]);
}

#[test]
fn a_prompt_refuses_its_record_only_if_it_shows_another_goal() {
    let json =
        |prompt: &str| format!(r#"{{"board": "{A}", "prompt": {:?}}}"#, prompt.replace("OWN", A));
    for prompt in [
        "Goal state (0 is blank):\n1 2 3\n4 0 5\n7 8 6",
        "The goal for this 3x3 puzzle is [1 2 3 4 0 5 7 8 6]",
        "Your goal is to slide tiles until the board is [1, 2, 3, 4, _, 5, 7, 8, 6]",
        "Goal: turn OWN into 123405786",
        "Goal: 0 1 2 3 4 5 6 7 8 (0 is blank)",
    ] {
        check(&json(prompt), &["!1 \"prompt\" has a goal inside it"]);
    }
    for prompt in [
        "Your goal is to solve this 3x3 puzzle in 6 moves:\nOWN\n1. Be brief",
        "Goal (blank = 0)\n1 2 3\n4 5 6\n7 8 0\n1. Be brief",
        "Goal: 1 2 3 4 5 6 7 8 0. Example: 1 2 3 4 0 5 7 8 6",
    ] {
        check(&json(prompt), &[A]);
    }
    check(&format!(r#"{{"board": "{A}", "trace": [{{"is_goal": false, "state": "{B}"}}]}}"#), &[A]);
}

#[test]
fn columns_may_hold_a_tile_each() {
    let (a, b) = ("1,3,0,4,2,5,7,8,6", "8,7,0,6,5,4,3,2,1");
    let names = |stem: &str| (0..9).map(|n| format!("{stem}{n}")).collect::<Vec<_>>().join(",");
    check(&format!("{0},cost\n{a},4\n{0},cost\n{b},26", names("t")), &[A, B]);
    check(&format!(",{}\n0,{a}\n1,{b}", names("")), &[A, B]);
    check(&format!("{},{}\n{a},{b}", names("start_"), names("goal_")), &[&format!("{A}>{B}")]);
    check(&format!("{},{}\n{a},{b}", names("s"), names("g")), &["!2 \"s\" and \"g\""]);
    check(
        "t0,t1,t10,t11,t2,t3,t4,t5,t6,t7,t8,t9,width\n1,2,11,0,3,4,5,6,7,8,9,10,4",
        &["1 2 3 4/5 6 7 8/9 10 11 0"],
    );
    check(&format!(",{}\n0,oops\n1,{b}", names("")), &["!2", B]);
    check(&format!("{}\n{a}", names("Tile ")), &[A]);
    for stem in ["col", "col_", "Column", "m", "w"] {
        check(&format!("id,{},label\n1,{a},easy", names(stem)), &[&format!("1={A}")]);
    }
    check(&format!(",{},9\n0,{a},4\n1,{b},26", names("")), &[&format!("0={A}"), &format!("1={B}")]);
    check("r0c0,r0c1,r0c2,r1c0,r1c1,r1c2\n4,1,2,5,,3", &[WIDE]);
    check(&format!("a,b,c,d,e,f,g,h,i,cost\n{a},4\n{b},26"), &["~1", A, B]);
    for gap in [",", " ", "\t"] {
        check(&format!("1,2,3,4,5,6,7,8,9\n{a}").replace(',', gap), &["~1 this line numbers", A]);
    }
    check(
        "1,2,3,4,5,6,7,8,9\n1,3,9,4,2,5,7,8,6",
        &["~1 this line is read", "1 2 3/4 5 6/7 8 0", A],
    );
    check(
        &format!("{}\nLevel 1:\n{a} # easy\nhard: {b}", names("t")),
        &["~2", A, &format!("hard={B}")],
    );
    check("1,2,3,4,5,6,7,8,x\n1,2,3,4,5,6,7,x,8", &["1 2 3/4 5 6/7 8 0", "1 2 3/4 5 6/7 0 8"]);
    let numbered = format!("{}\n{a}", names(""));
    check(&numbered, &["~1 this line is read as a board", "0 1 2/3 4 5/6 7 8", A]);
    check_with(&options(|options| options.format = Some(InputFormat::Csv)), &numbered, &[A]);
}

#[test]
fn moves_are_found_under_their_usual_names() {
    let moves = |json: &str| {
        let text = format!("{{\"tiles\": \"{A}\", {json}}}");
        let mut reader = Reader::new(text.as_bytes(), ReadOptions::default());
        let Ok(Some(Item::Record(record))) = reader.next_item() else { panic!() };
        record.moves(Default::default()).map_or_else(|error| error.to_string(), String::from)
    };
    assert_eq!(moves(r#""actions": ["L"]"#), r#"["L"]"#);
    assert_eq!(moves(r#""solution": "L", "moves": "D""#), "D");
    assert!(moves(r#""solution": "L", "response": "D""#).contains("may each be"));
    assert!(moves(r#""moves": null"#).contains("is null"));
}

#[test]
fn a_solvers_results_are_read_with_the_fields_that_they_kept() {
    let kept = [("initial_state", "028314675"), ("state", B), ("blank", "8"), ("solution", "U")];
    let added = [
        ("tiles", A),
        ("id", "7"),
        ("outcome", "optimal"),
        ("steps", "4"),
        ("lower_bound", "4"),
        ("moves", "LDRD"),
        ("best_moves", "L"),
        ("detail", ""),
        ("nodes", "130425768"),
    ];
    let fields = [&kept[..], &added].concat();
    for blank in [None, Some("8".into())] {
        check_fields(&options(|options| options.blank = blank), &fields, &format!("7={A}+LDRD"));
    }
}

#[test]
fn a_record_gives_its_own_fields_in_order() {
    let fields = |text: &str, pairs| {
        let mut reader = Reader::new(text.as_bytes(), options(|options| options.pairs = pairs));
        let Ok(Some(Item::Record(record))) = reader.next_item() else { panic!() };
        record.fields().map(|field| format!("{}={}", field.name, field.raw)).collect::<Vec<_>>()
    };
    let json = r#"{"z": "a\n", "tiles": [1, 2, 3, 0], "in": {"k": null}}"#;
    assert_eq!(fields(json, false), [r#"z="a\n""#, "tiles=[1, 2, 3, 0]", r#"in={"k": null}"#]);
    for pairs in [false, true] {
        assert_eq!(fields("z,tiles\n\"a,b\",1230\nc,1203", pairs), ["z=a,b", "tiles=1230"]);
    }
    assert!(fields(A, false).is_empty() && fields("{\"z\": 1, oops}", false).is_empty());
}
