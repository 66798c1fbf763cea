//! Other processes, and what they cost.

use std::{
    env, fs,
    io::{self, BufRead, BufReader, Seek, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Instant,
};

use slidesolve::{api, puzzle::Board};
use tonic::transport::Endpoint;

use crate::{boards, calls::Client};

/// Seconds on the clock, and of CPU time.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
}

/// A folder under `target/` that lasts between runs.
pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

pub fn slidesolve(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slidesolve"));
    command.args(arguments).env("SLIDESOLVE_CACHE_DIR", scratch("tables"));
    command
}

/// The CPU time of this process (`RUSAGE_SELF`), or of the children that it has waited for.
pub fn cpu_of(who: libc::c_int) -> f64 {
    // SAFETY: `rusage` is plain numbers, and `getrusage` only writes to the one that it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

/// Runs a whole process from a file of `input` to a file of output, which it returns too.
pub fn run(command: &mut Command, input: &str) -> (Cost, String) {
    let [mut from, mut to] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    from.write_all(input.as_bytes()).unwrap();
    from.rewind().unwrap();
    command.stdin(from).stdout(to.try_clone().unwrap()).stderr(Stdio::null());
    let (start, cpu) = (Instant::now(), cpu_of(libc::RUSAGE_CHILDREN));
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let cost =
        Cost { wall: start.elapsed().as_secs_f64(), cpu: cpu_of(libc::RUSAGE_CHILDREN) - cpu };
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
    to.rewind().unwrap();
    (cost, io::read_to_string(to).unwrap())
}

/// The CPU time that `slidy-cli` takes to solve these boards, with any table of its own cached.
pub fn peer(boards: &[Board]) -> f64 {
    let solve = |boards| {
        let mut slidy = Command::new("slidy");
        run(slidy.arg("solve").env("XDG_CACHE_HOME", scratch("peer")), &boards::lines(boards))
    };
    solve(&boards[..1]);
    let (cost, output) = solve(boards);
    assert_eq!(output.lines().count(), boards.len());
    cost.cpu
}

/// [`peer`] on Korf's 100, measured once a run.
pub fn peer_on_korf() -> f64 {
    static SECONDS: std::sync::OnceLock<f64> = std::sync::OnceLock::new();
    *SECONDS.get_or_init(|| peer(&boards::boards_of(&boards::published("korf100.tsv"))))
}

/// A server on loopback. Dropping it kills it.
pub struct Server {
    child: Child,
    pub url: String,
    /// What it logged before it listened.
    pub log: String,
}

impl Server {
    /// Starts `slidesolve serve`, and waits until it has any tables that it preloads.
    pub async fn start(flags: &[&str]) -> Server {
        Server::start_with(slidesolve(&[]), flags).await
    }

    /// The same for any build of the program.
    pub async fn start_with(mut program: Command, flags: &[&str]) -> Server {
        let server = Server::of(program.args(["serve", "--listen", "127.0.0.1:0"]).args(flags));
        let config = slidesolve::client::Config::new([server.url.as_str()]);
        while slidesolve::client::check_health(&config).await.is_err() {
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
        server
    }

    pub fn echo() -> Server {
        Server::of(Command::new(env::current_exe().unwrap()).arg("echo-server"))
    }

    fn of(command: &mut Command) -> Server {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut log) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !log.contains("listening on ") {
            assert!(stderr.read_line(&mut log).unwrap() > 0, "{log}");
        }
        std::thread::spawn(move || io::copy(&mut stderr, &mut io::sink()));
        let address = log.split("listening on ").nth(1).unwrap().split(['"', '\n']).next().unwrap();
        Server { child, url: format!("http://{address}"), log }
    }

    pub async fn client(&self) -> Client {
        let endpoint = Endpoint::from_shared(self.url.clone()).unwrap();
        let endpoint = endpoint.initial_stream_window_size(api::STREAM_WINDOW);
        Client::new(
            endpoint
                .initial_connection_window_size(api::CONNECTION_WINDOW)
                .connect()
                .await
                .unwrap(),
        )
    }

    /// The CPU time of all its threads so far.
    pub fn cpu(&self) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let stats = threads
            .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
        stats.map(|stats| stats.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9).sum()
    }

    /// What `work` costs this server.
    pub async fn cost<T>(&self, work: impl Future<Output = T>) -> (Cost, T) {
        let (cpu, start) = (self.cpu(), Instant::now());
        let output = work.await;
        (Cost { wall: start.elapsed().as_secs_f64(), cpu: self.cpu() - cpu }, output)
    }

    /// Megabytes: `VmRSS` for now, `VmHWM` for the peak.
    pub fn memory(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Builds a size's tables into the benchmark's cache, unless they are there.
pub fn cache_tables(arguments: &[&str]) -> Cost {
    run(slidesolve(&["tables", "build"]).args(arguments), "").0
}
