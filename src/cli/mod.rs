//! The command line.
//!
//! A client command has three threads. One reads records into batches (`input`). One runs the gRPC
//! client, and with no `--server` the service too (`service`). The main one prints (`output`,
//! `progress`). So a slow reader or a slow writer never stalls a stream.

mod advice;
mod destination;
mod engine;
mod generate;
mod hints;
mod input;
mod input_args;
mod interrupt;
mod labels;
mod logs;
mod long_boards;
mod output;
mod own_columns;
mod pictures;
mod progress;
mod recheck;
mod results;
mod resume;
mod serve;
mod service;
mod signals;
mod solve;
mod solve_line;
mod tables;
mod verify;

use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
    str::FromStr,
    time::Duration,
};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    api::{self, Algorithm},
    notation::{GoalSpec, Notation, ReadError},
    puzzle::Metric,
};

/// Solves sliding-tile puzzles in bulk, with proven step counts.
#[derive(Parser)]
#[command(
    name = "slidesolve",
    version,
    after_help = "\
Examples:
  echo '1 3 0/4 2 5/7 8 6' | slidesolve solve --moves
  slidesolve generate --size 3x3 --steps 20 --count 1000 > boards.txt
  slidesolve verify answers.jsonl
  slidesolve serve

Exit status: 0 when every board was answered, 1 when any was invalid or hit a limit,
2 when the run itself failed."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the fewest steps that solve each board
    Solve(solve::Args),
    /// Replay solutions and score them
    Verify(verify::Args),
    /// Make solvable boards, at random or at a proven distance
    Generate(generate::Args),
    /// Run the gRPC service
    Serve(serve::Args),
    /// Build, list and check the cached tables
    #[command(subcommand)]
    Tables(tables::Command),
    /// Exit with 0 only if a server is serving
    #[command(after_help = "Example:\n  slidesolve health --server http://127.0.0.1:50051")]
    Health(service::RemoteArgs),
    /// Print a server's version, workers, limits and tables
    #[command(after_help = "Example:\n  slidesolve info --server http://127.0.0.1:50051")]
    Info(service::RemoteArgs),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(slidesolve completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    execute(Cli::parse().command)
}

/// Runs the program with these arguments, the first of which is its name. Returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let ended = execute(Cli::parse_from(arguments).command);
    (0..u8::MAX).find(|&status| ExitCode::from(status) == ended).unwrap_or(u8::MAX)
}

fn execute(command: Command) -> ExitCode {
    signals::ignore_file_size_limit();
    if !matches!(command, Command::Serve(_)) {
        logs::show_engine_warnings();
    }
    let ran = match command {
        Command::Solve(args) => solve::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Tables(command) => tables::run(command),
        Command::Health(args) => service::check_health(&args),
        Command::Info(args) => service::print_info(&args),
        Command::Completions { shell } => print_completions(shell),
    };
    ran.unwrap_or_else(|error| {
        let kind = error.downcast_ref().map(io::Error::kind);
        if kind == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        // If standard error is closed too, only the exit status is left to say so.
        let _ = writeln!(io::stderr(), "error: {}", output::printable(&format!("{error:#}")));
        ExitCode::from(2)
    })
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = vec![];
    clap_complete::generate(shell, &mut Cli::command(), "slidesolve", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AlgorithmArg {
    BidirectionalBfs,
    Bfs,
    Bisection,
}

impl From<AlgorithmArg> for Algorithm {
    fn from(name: AlgorithmArg) -> Algorithm {
        match name {
            AlgorithmArg::BidirectionalBfs => Algorithm::BidirectionalBfs,
            AlgorithmArg::Bfs => Algorithm::Bfs,
            AlgorithmArg::Bisection => Algorithm::Bisection,
        }
    }
}

/// A `--goal`, and how the user wrote it.
#[derive(Clone)]
struct GoalArg {
    spec: GoalSpec,
    text: String,
}

impl FromStr for GoalArg {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<GoalArg, ReadError> {
        Ok(GoalArg { spec: text.parse()?, text: text.to_owned() })
    }
}

/// The values of `--metric`.
#[derive(Clone, Copy, clap::ValueEnum)]
enum MetricArg {
    /// Each tile that slides
    Single,
    /// Sliding several tiles of a row or column at once
    Multi,
}

impl MetricArg {
    fn get(self) -> Metric {
        match self {
            MetricArg::Single => Metric::Single,
            MetricArg::Multi => Metric::Multi,
        }
    }

    /// A request's `metric` field.
    fn field(self) -> i32 {
        api::Metric::from(self.get()).into()
    }
}

/// The values of `--notation`. Their examples are the move that solves `1 2 3/4 5 6/7 0 8`.
#[derive(Clone, Copy, clap::ValueEnum)]
enum NotationArg {
    /// Where the blank goes (R)
    Blank,
    /// Where the tile goes (L)
    Tile,
    /// The number of the tile (8)
    Number,
}

impl From<NotationArg> for Notation {
    fn from(notation: NotationArg) -> Notation {
        match notation {
            NotationArg::Blank => Notation::Blank,
            NotationArg::Tile => Notation::Tile,
            NotationArg::Number => Notation::Number,
        }
    }
}

/// Reads a `--time-limit` as the wire's milliseconds, where 0 would mean the default.
fn parse_time_limit(text: &str) -> Result<u32, String> {
    let limit = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if limit < Duration::from_millis(1) {
        return Err("the shortest limit is 1ms".into());
    }
    u32::try_from(limit.as_millis()).map_err(|_| "the longest limit is 49 days".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_do_not_clash() {
        Cli::command().debug_assert();
    }
}
