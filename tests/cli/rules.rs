//! Every shortest solution and other rules, on the command line.

use crate::program::*;

const TWO_WAYS: &str = "0 3/2 1\n1 2/3 0\n0 3/1 2\n";

#[test]
fn solutions_are_counted_and_listed_in_every_format_and_only_with_their_flags() {
    let solve = |flags: &str| run(&format!("solve {flags}"), TWO_WAYS).stdout;
    assert_eq!(solve("--count-solutions"), "6 solutions=2\n0 solutions=1\nunsolvable\n");
    assert_eq!(
        solve("--all-solutions --best-moves --notation number").lines().next(),
        Some("6 2 3 solutions=2 all_moves=2 1 3 2 1 3,3 1 2 3 1 2")
    );
    assert_eq!(
        solve("--all-solutions --format csv"),
        "id,outcome,steps,lower_bound,moves,best_moves,detail,solutions,all_moves\n\
         1,optimal,6,6,,,,2,\"DRULDR,RDLURD\"\n2,optimal,0,0,,,,1,\n3,unsolvable,,0,,,,,\n"
    );
    let jsonl = solve("--all-solutions --max-solutions 1 --format jsonl");
    let ends: Vec<_> =
        jsonl.lines().map(|line| line.split_once(r#""solutions":"#).unwrap().1).collect();
    assert_eq!(
        ends,
        [r#"2,"all_moves":["DRULDR"]}"#, r#"1,"all_moves":[""]}"#, r#"null,"all_moves":null}"#]
    );
    assert!(!solve("--format jsonl").contains("solutions"));
    assert!(!solve("--count-solutions --format jsonl").contains("all_moves"));
}

#[test]
fn a_job_that_lists_solutions_resumes_its_own_file_and_no_other() {
    for format in ["text", "csv", "jsonl"] {
        let (folder, job) =
            (Folder::new(), format!("solve --format {format} --output out --resume"));
        folder.run(&format!("{job} --all-solutions --moves"), TWO_WAYS);
        let whole = folder.read("out");
        folder.write("out", &whole[..whole.len() - 3]);
        for other in ["--moves", "--moves --count-solutions"] {
            assert!(folder.run(&format!("{job} {other}"), TWO_WAYS).stderr.contains("another job"));
        }
        folder.run(&format!("{job} --all-solutions --moves"), TWO_WAYS);
        assert_eq!(folder.read("out"), whole);
    }
}

const TWO_SLIDES: &str = "0 1 2/4 5 3/7 8 6";

#[test]
fn the_multi_tile_metric_counts_a_run_of_one_letter_as_a_step_in_every_command() {
    let multi =
        |command: &str, input: &str| run(&format!("{command} --metric multi"), input).stdout;
    assert_eq!(multi("solve --moves --best-moves", TWO_SLIDES), "2 RRDD | R\n");
    let record = |moves: &str| format!(r#"{{"tiles": "{TWO_SLIDES}", "moves": "{moves}"}}"#);
    assert_eq!(multi("verify --notation number", &record("2 6")), "solved steps=2 optimal=2\n");
    assert_eq!(multi("verify", &record("R")), "not_solved steps=1 optimal=2 remaining=2\n");
    assert!(run("verify --notation number", &record("2 6")).stdout.starts_with("illegal_move"));
    let boards = multi("generate --size 4x4 --steps 9 --count 3", "");
    assert_eq!(multi("solve", &boards), "9\n9\n9\n");

    let refused = run("solve --metric multi --algorithm bisection", TWO_SLIDES);
    assert_eq!(refused.stdout, "invalid\n");
    assert!(
        refused.stderr.contains("bisection algorithm cannot be used with the multi-tile metric")
    );
}

#[test]
fn a_multi_tile_job_resumes_its_own_file_and_not_a_single_tile_one() {
    let (folder, input) = (Folder::new(), format!("{TWO_SLIDES}\n1 2 3/4 5 6/0 7 8\n"));
    let job = "solve --moves --output out --resume --metric";
    folder.write("out", "2 RRDD\n");
    assert!(folder.run(&format!("{job} single"), &input).stderr.contains("another job"));
    folder.run(&format!("{job} multi"), &input);
    assert_eq!(folder.read("out"), "2 RRDD\n1 RR\n");
}

#[test]
fn a_job_does_not_resume_a_file_whose_flags_gave_other_answers() {
    let folder = Folder::new();
    // The first board's lengths in both metrics fit its parity and its Manhattan distance.
    let (far, near) = ("3 1 5/4 2 7/6 8 0", "1 2 3/4 5 6/7 0 8");
    let input = format!("tiles,moves\n{far},R\n{near},R\n");
    for (first, second) in [
        ("solve", "solve --metric multi"),
        ("solve --metric multi", "solve"),
        ("solve", "solve --goal 2,3,1/4,5,6/7,8,0"),
        ("solve --best-moves", "solve --best-moves --notation tile"),
        ("solve --all-solutions", "solve --all-solutions --notation number"),
        ("solve --all-solutions", "solve --all-solutions --max-solutions 1"),
        ("solve --all-solutions --max-solutions 1", "solve --all-solutions"),
        ("verify", "verify --metric multi"),
        ("verify", "verify --replay-only"),
        ("verify --replay-only", "verify"),
    ] {
        for format in ["text", "csv", "jsonl"] {
            let job = |command| format!("{command} --format {format} --output out --resume");
            folder.write("out", "");
            folder.run(&job(first), &input).output(0);
            let whole = folder.read("out");
            for kept in [&whole[..whole.len() - 1], &whole] {
                folder.write("out", kept);
                folder.run(&job(second), &input).failed_with("another job");
                assert_eq!(folder.read("out"), kept, "{first}, then {second}");
                folder.run(&job(first), &input).output(0);
                assert_eq!(folder.read("out"), whole, "{first}");
            }
        }
    }
}

#[test]
fn a_job_resumes_its_own_file_after_moves_that_are_malformed_or_missing() {
    let board = "1 2 3/4 5 6/7 0 8";
    let records = [r#", "moves": "Q""#, "", r#", "moves": {}"#, r#", "moves": "R""#];
    let input = records.map(|moves| format!("{{\"tiles\": \"{board}\"{moves}}}\n")).concat();
    for format in ["text", "csv", "jsonl"] {
        let (folder, job) =
            (Folder::new(), format!("verify --format {format} --output out --resume"));
        folder.run(&job, &input);
        let whole = folder.read("out");
        assert_eq!(whole.matches("malformed_moves").count(), 3, "{whole}");
        folder.write("out", &whole[..whole.len() - 3]);
        folder.run(&job, &input);
        assert_eq!(folder.read("out"), whole);
    }
}

#[test]
fn multi_tile_tables_are_cached_listed_and_verified() {
    let folder = Folder::new();
    let tables =
        |command: &str| folder.run(&format!("tables {command} --cache-dir tables"), "").stdout;
    assert_eq!(tables("build 6x2 --metric multi"), "6x2 (blank in a corner, multi-tile)\tready\n");
    assert_eq!(tables("verify"), "6x2 (a colouring for multi-tile moves)\tsound\n".repeat(6));
}

const ROWS: &str = "1,1,1,1/2,2,2,2/3,3,3,3/4,4,4,0";

#[test]
fn identical_tiles_are_read_in_every_form_when_the_goal_repeats_them() {
    let rows = ["1 1 1 1", "2 2 2 0", "3 3 3 2", "4 4 4 3"];
    let (line, grid, goal) = (rows.join("/"), rows.join("\n"), ROWS.replace(',', " "));
    let nested = format!("[[{}]]", rows.join("], [").replace(' ', ", ").replace(",,", ","));
    for board in [&line, &grid, &nested, &rows.join(" "), &format!(r#"{{"tiles": {nested}}}"#)] {
        let ended = run(&format!("solve --goal {ROWS} --moves"), &format!("{board}\n{board}\n"));
        assert_eq!(ended.stdout, "2 DD\n2 DD\n", "{board}: {}", ended.stderr);
    }
    for input in [
        format!("tiles,goal\n{line},{goal}\n"),
        format!(r#"{{"start": {nested}, "goal": "{goal}"}}"#),
        format!("start: {line}\ngoal: {goal}\n"),
        format!("start:\n{grid}\ngoal:\n{}\n", goal.replace('/', "\n")),
    ] {
        let ended = run("solve", &input);
        assert_eq!(ended.stdout, "2\n", "{input}: {}", ended.stderr);
    }
    assert_eq!(run("solve --pairs", &format!("{line}\n{goal}\n")).stdout, "2\n");
    assert!(run("solve", &line).stderr.contains("tile 1 appears twice and 5 is missing"));
    let unlike = run(&format!("solve --goal {ROWS}"), &line.replacen('1', "2", 1));
    assert!(unlike.stderr.contains("tile 1 appears 3 times on the board and 4 times in the goal"));
}

#[test]
fn a_star_is_a_free_cell_beside_another_blank_and_otherwise_the_blank() {
    let board = "1 0 3/8 2 7/6 5 4";
    for goal in [
        " 1 2 3/* * */* * *",
        " 1 2 3/* 0 */* * *",
        "\n1 2 3\n* * *\n* * *",
        "\n* * *\n8 0 7\n* * *",
        " 1 2 3/8 0 7/6 5 *",
    ] {
        let ended = run("solve", &format!("start: {board}\ngoal:{goal}\n"));
        assert_eq!(ended.stdout, "1\n", "{goal}: {}", ended.stderr);
    }
    assert_eq!(run("solve --goal 1,2,3/8,*,7/6,5,4", board).stdout, "1\n");
    assert_eq!(run("solve --goal 1,2,3/4,5,6/7,*,0", "1 2 3/4 5 6/7 0 8").stdout, "1\n");
    assert_eq!(run("solve --goal 0,1,2/3,4,5/6,7,*", "0 2 */3 1 4/6 7 5").stdout, "4\n");
}

#[test]
fn a_goal_survives_the_way_from_generate_through_solve_to_verify() {
    for (goal, format) in [
        (ROWS, "csv"),
        ("1,1,2,2/*,*,*,*/*,*,*,*/*,*,*,*", "jsonl"),
        ("*,*,*,*/*,*,*,*/*,*,*,*/1,2,3,0", "csv"),
    ] {
        let boards =
            run(&format!("generate --goal {goal} --steps 8 --count 3 --format {format}"), "");
        let solved =
            run(&format!("solve --moves --keep-columns --format {format}"), &boards.stdout);
        assert_eq!(
            run("verify", &solved.stdout).stdout,
            "solved steps=8 optimal=8\n".repeat(3),
            "{}",
            solved.stdout
        );
    }
}

#[test]
fn a_number_that_names_two_tiles_is_never_guessed() {
    let record =
        |moves: &str| format!(r#"{{"tiles": "1 2/0 1", "goal": "1 2/1 0", "moves": "{moves}"}}"#);
    assert!(
        run("verify --notation number", &record("1")).stderr.contains("1 names more than one tile")
    );
    assert!(run("solve --moves --notation number", &record("")).stderr.contains("identical tiles"));
}
