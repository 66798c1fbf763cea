//! Input and output that have no end in sight.

use std::{io::Write, thread};

use crate::program::{FOUR_AWAY, Folder, HOPELESS};

#[test]
fn a_board_is_answered_while_the_input_is_still_open() {
    let folder = Folder::new();
    let json = format!("{{\"tiles\": \"{FOUR_AWAY}\", \"moves\": \"LDRD\"}}\n");
    for (command, record, answer) in [
        ("solve --input-format lines", "1 3 0 4 2 5 7 8 6\n", "4"),
        ("solve --input-format lines", "1 2 0 3\n", "1"),
        ("solve", "1 3 0/4 2 5/7 8 6\n", "4"),
        ("solve --input-format grids", "1 3 0\n4 2 5\n7 8 6\n\n", "4"),
        ("solve", &json, "4"),
        ("verify", &json, "solved steps=4 optimal=4"),
    ] {
        let mut running = folder.start(command);
        for _ in 0..3 {
            running.write(record);
            assert_eq!(running.read_line(), answer);
        }
        assert_eq!(running.finish("").output(0), "");
    }
}

#[test]
fn a_grid_whose_top_is_a_board_waits_for_its_last_row() {
    let folder = Folder::new();
    let mut running = folder.start("solve --algorithm bidirectional-bfs");
    // The first answer shows that the three rows have been read, and that the input has run dry.
    running.write(&format!("{FOUR_AWAY}\n1 2 3\n4 5 6\n7 8 0\n"));
    assert_eq!(running.read_line(), "4");
    assert_eq!(running.finish("10 11 9\n").output(0), "1\n");
}

#[test]
fn a_piped_grid_waits_for_the_goal_below_it() {
    let folder = Folder::new();
    let mut running = folder.start("solve");
    running.write("1 2 3\n4 5 6\n7 8 0\n\n");
    assert_eq!(running.finish("Goal:\n1 2 3\n4 5 6\n0 7 8\n").output(0), "2\n");
}

#[test]
fn a_goal_below_a_board_that_has_been_answered_fails_the_run() {
    let folder = Folder::new();
    let mut running = folder.start("solve");
    running.write("1 3 0/4 2 5/7 8 6\n");
    assert_eq!(running.read_line(), "4");
    let ended = running.finish("goal: 1 0 3/4 2 5/7 8 6\n");
    assert!(ended.stderr.contains("line 2: this goal comes too late"), "{}", ended.stderr);
    assert_eq!(ended.output(1), "invalid\n");
}

#[test]
fn an_answer_does_not_wait_for_a_hard_board_after_it() {
    let folder = Folder::new();
    let mut running = folder.start("solve --time-limit 30s");
    running.write(&format!("{FOUR_AWAY}\n{HOPELESS}\n"));
    assert_eq!(running.read_line(), "4");
    running.child.kill().unwrap();
    let rest = std::io::read_to_string(running.stdout.take().unwrap()).unwrap();
    assert_eq!(rest, "", "the hard board was still being searched");
}

#[test]
fn a_closed_pipe_ends_an_endless_job_quietly() {
    let folder = Folder::new();
    for command in ["solve", "generate --size 3x3 --seed 1 --count 1000000000000"] {
        let mut running = folder.start(command);
        let mut stdin = running.child.stdin.take().unwrap();
        let lines = format!("{FOUR_AWAY}\n").repeat(1000);
        thread::spawn(move || while stdin.write_all(lines.as_bytes()).is_ok() {});
        running.read_line();
        running.stdout = None;
        let ended = running.finish("");
        assert_eq!((ended.status, &*ended.stderr), (0, ""));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_input() {
    let folder = Folder::new();
    let mut running = folder.start("solve");
    let mut stdin = running.child.stdin.take().unwrap();
    let feeder = thread::spawn(move || {
        let lines = "130425786\n".repeat(100_000);
        (0..50).for_each(|_| stdin.write_all(lines.as_bytes()).unwrap());
        stdin
    });
    let mut answers = vec![0; "4\n".len() * 5_000_000];
    std::io::Read::read_exact(running.stdout.as_mut().unwrap(), &mut answers).unwrap();
    assert!(answers.chunks(2).all(|line| line == b"4\n"));
    let status = std::fs::read_to_string(format!("/proc/{}/status", running.child.id())).unwrap();
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    let kilobytes: u32 = peak.unwrap().parse().unwrap();
    assert!(kilobytes < 45_000, "{kilobytes} kB, where the tiles alone are 45,000");
    feeder.join().unwrap();
}
