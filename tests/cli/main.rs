//! The command line, as its users meet it: the real program, with pipes and sockets.

mod access;
mod generate;
#[cfg(target_os = "linux")]
mod long_boards;
mod program;
mod resending;
mod results;
mod rules;
mod solve;
mod streaming;
mod tables;
mod verify;
