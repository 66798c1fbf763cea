//! Finds the fewest steps that solve a sliding-tile puzzle, from 2×2 to 16×16.
//!
//! ```
//! let board: slidesolve::Board = "1 3 0/4 2 5/7 8 6".parse()?;
//! assert_eq!(slidesolve::solve(&board)?.steps(), Some(4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Board`] is written row by row, with 0 for the blank. Its [`Answer`] says how far it is from the
//! goal, which by default is 1, 2, … with the blank last.
//!
//! To solve many boards or to set [`Options`], start a [`Solver`]. It also scores other people's
//! solutions and makes boards. Its calls block, and need no async runtime. This makes 1,000 boards
//! that each need 20 steps, and solves them:
//!
//! ```
//! use slidesolve::{Boards, Config, Recipe, Solver};
//!
//! let solver = Solver::new(&Config::default())?;
//! let recipe = Recipe { steps: Some(20..=20), ..Recipe::new("3x3".parse()?, 1000) };
//! let boards: Boards = solver.generate(&recipe)?.boards().collect();
//! assert!(solver.solve_many(&boards)?.steps().all(|steps| steps == Some(20)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Cargo feature | For |
//! |---|---|---|
//! | [`puzzle`] | | Boards, goals and moves |
//! | [`notation`] | | Reading, writing and drawing them |
//! | `api` | `client` or `server` | The gRPC messages and stubs |
//! | `client` | `client` | Calling servers |
//! | `server` | `server` | Running the gRPC service |
//!
//! All features are on by default, including `cli`, which is the `slidesolve` program. With
//! `default-features = false` you get only the solver, without gRPC. In the repository,
//! `docs/rust.md` has more examples, and `docs/architecture.md` is a map of the code.

// Some of the engine's private parts serve only the server or the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "grpc")]
pub mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "client")]
pub mod client;
pub mod notation;
mod pool;
pub mod puzzle;
mod search;
#[cfg(feature = "server")]
pub mod server;
mod solver;
mod sys;
mod tables;

pub use notation::Notation;
pub use pool::AffinityError;
pub use puzzle::{Board, BoardError, Goal, Metric, Move, MoveSet, Shape};
pub use search::Algorithm;
#[doc(hidden)]
pub use search::anytime::train_network;
#[doc(hidden)]
pub use solver::time_limit_advice;
pub use solver::{
    Answer, Answers, Boards, BuildProgress, Cancel, Config, Error, Extra, GenerateError, Generated,
    Invalid, Limit, LongBoard, Options, Outcome, Progress, Puzzle, Recipe, Score, Solver, Stats,
    TableState, Verdict, solve,
};

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
