//! The [`Solver`] handle, and everything between it and the searches.
//!
//! | Module | Its job |
//! |---|---|
//! | `handle`, `call` | The blocking calls, and the window of work that each keeps on the workers |
//! | `boards`, `options`, `answer`, `answers` | What goes in and what comes out |
//! | `job` | Working through a list of items on the workers, a chunk to a task |
//! | `solve`, `verify`, `generate` | The three kinds of job |
//! | `proof`, `hard`, `within`, `anytime` | Which searches a board gets |
//! | `colours` | The same, where the goal has identical tiles or free cells |
//! | `solutions` | A board's best moves, and all of its shortest solutions |
//! | `context`, `helpers` | A search's account of its time, and its link to the scheduler and to idle workers |
//! | `watch`, `progress` | How a long board's bounds reach its caller, and how they are put in words |
//! | `cache` | The tables in memory, and when to fetch more |
//! | `engine`, `memory` | What all searches share, and how the memory limit is divided |

mod answer;
mod answers;
mod anytime;
mod boards;
mod cache;
mod call;
mod colours;
mod context;
mod engine;
mod error;
mod generate;
mod handle;
mod hard;
mod helpers;
mod job;
mod memory;
mod options;
mod progress;
mod proof;
mod solutions;
mod solve;
mod verify;
mod watch;
mod within;

pub use answer::{Answer, Extra, Invalid, Limit, Outcome, Stats};
pub use answers::Answers;
pub use boards::{Batch, Boards, Puzzle};
pub use cache::{BuildProgress, TableState};
pub use call::{Cancel, Progress};
pub use engine::{Config, Engine, Observer};
pub use error::Error;
pub use generate::{DrawJob, GenerateError, Generated, Generator, Recipe, Section, Sequence};
pub use handle::{Solver, solve};
pub use job::{Chunk, Job, ReorderBuffer};
pub use memory::Memory;
pub use options::Options;
pub use progress::{LongBoard, time_limit_advice};
pub use solve::SolveJob;
pub use verify::{Score, Verdict, VerifyJob};
pub use watch::{JobWatch, Watch};
