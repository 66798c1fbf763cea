//! Every shortest solution, on the command line.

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
