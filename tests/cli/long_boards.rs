//! What is said of boards that take long: at a terminal, and when a signal stops the run.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    os::fd::FromRawFd,
    process::{Child, Command, Stdio},
    ptr, thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::program::*;

/// Waits until a process has used two seconds of CPU time.
fn until_searched(process: &Child) {
    let ticks = || -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", process.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse().unwrap()
    };
    for _ in 0..6000 {
        if ticks() >= 200 {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("it never searched");
}

#[test]
fn a_signal_prints_the_bounds_reached_and_keeps_the_earlier_results() {
    let folder = Folder::new();
    folder.write("in", [FOUR_AWAY, "nonsense", HOPELESS].join("\n"));
    let (server, address) = folder.serve("");
    for remote in [None, Some(&server)] {
        let flag = remote.map_or(String::new(), |_| format!("--server {address}"));
        let mut job = folder.start(&format!(
            "solve in --accept-suboptimal --time-limit 10min --moves --notation number {flag}"
        ));
        assert_eq!([job.read_line(), job.read_line()], ["4 3 2 5 6", "invalid"]);
        until_searched(&remote.unwrap_or(&job).child);
        // Tests may be run with SIGINT ignored, which the program would respect.
        kill_process(Pid::from_child(&job.child), Signal::TERM).unwrap();
        let told = io::read_to_string(job.child.stderr.take().unwrap()).unwrap();
        assert_eq!(io::read_to_string(job.stdout.take().unwrap()).unwrap(), "");
        assert!(told.contains("stopped after writing 2 results"), "{told}");

        let line = told.lines().find_map(|line| line.strip_prefix("in, line 3: ")).expect(&told);
        let (figures, moves) = line.split_once(": ").unwrap();
        let (least, most) = figures.split_once(" steps").unwrap().0.split_once(" to ").unwrap();
        assert!((100..most.parse().unwrap()).contains(&least.parse::<u32>().unwrap()));
        let record = format!(r#"{{"tiles": "{HOPELESS}", "moves": "{moves}"}}"#);
        let score = folder.run("verify --notation number --replay-only", &record);
        assert!(score.output(0).starts_with(&format!("solved steps={most}")), "{score:?}");
    }
}

/// The two ends of a new terminal: the screen's, and the program's.
fn terminal() -> (File, File) {
    let (mut screen, mut program) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid or null, and nothing else owns the two new descriptors.
    unsafe {
        assert_eq!(
            libc::openpty(&mut screen, &mut program, ptr::null_mut(), ptr::null(), &size),
            0
        );
        (File::from_raw_fd(screen), File::from_raw_fd(program))
    }
}

#[test]
fn a_terminal_shows_each_long_board_and_standard_output_only_the_results() {
    let folder = Folder::new();
    folder.write("in", [FOUR_AWAY, HOPELESS, HOPELESS].join("\n"));
    let (screen, stderr) = terminal();
    let job = Command::new(env!("CARGO_BIN_EXE_slidesolve"))
        .args("solve in --time-limit 2s --workers 2 --cache-dir tables".split(' '))
        .env_clear()
        .env("TERM", "xterm")
        .current_dir(&folder.0)
        .stdout(Stdio::piped())
        .stderr(stderr)
        .spawn()
        .unwrap();
    // The screen's end fails to read once the program has ended.
    let shown: Vec<_> = BufReader::new(screen).lines().map_while(Result::ok).collect();
    for start in ["in, line 2: at least ", "in, line 3: at least "] {
        assert!(
            shown.iter().any(|line| line.contains(start) && line.contains(" nodes")),
            "{shown:?}"
        );
    }
    let results = String::from_utf8(job.wait_with_output().unwrap().stdout).unwrap();
    let shapes: Vec<_> =
        results.lines().map(|line| line.trim_end_matches(char::is_numeric)).collect();
    assert_eq!(shapes, ["", ">=", ">="]);
}
