//! The service's promises, each tested through a real socket.

mod access;
mod answers;
mod certificates;
mod fairness;
mod frames;
mod generate;
mod limits;
mod memory;
#[path = "../library/oracle.rs"]
mod oracle;
#[cfg(target_os = "linux")]
mod process;
mod progress;
mod protocol;
mod published;
mod reflection;
mod rules;
mod stopping;
mod support;
mod tables;
mod verify;
mod web;
