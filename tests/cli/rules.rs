//! Every shortest solution and the multi-tile metric, on the command line.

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
fn multi_tile_tables_are_cached_listed_and_verified() {
    let folder = Folder::new();
    let tables =
        |command: &str| folder.run(&format!("tables {command} --cache-dir tables"), "").stdout;
    assert_eq!(tables("build 6x2 --metric multi"), "6x2 (blank in a corner, multi-tile)\tready\n");
    assert_eq!(tables("verify"), "6x2 (a colouring for multi-tile moves)\tsound\n".repeat(6));
}
