//! The flags for workers and tables, which every command that runs the engine shares.

use std::{num::NonZeroUsize, path::PathBuf};

use bytesize::ByteSize;

use crate::{server, solver};

/// More would be a slip of the keyboard.
const MOST_WORKERS: u64 = 1024;

fn default() -> solver::Config {
    solver::Config::default()
}

#[derive(clap::Args)]
pub struct EngineArgs {
    /// Search threads [default: one for each usable CPU]
    #[arg(long, env = "SLIDESOLVE_WORKERS", value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_WORKERS))]
    workers: Option<u64>,
    /// Pin the workers to these CPUs, such as 0-3,8
    #[arg(long, env = "SLIDESOLVE_CPUS", value_name = "LIST", value_delimiter = ',', value_parser = cpu_range)]
    cpus: Vec<(u16, u16)>,
    /// Where tables are cached [default: slidesolve in the platform's cache folder]
    #[arg(long, env = "SLIDESOLVE_CACHE_DIR", value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// The most memory that the whole process uses [default: what fits the container or the machine]
    #[arg(long, env = "SLIDESOLVE_MEMORY", value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// The most of that for all searches together; one search may use half [default: 1 GiB, or half of --memory if that is more]
    #[arg(long, env = "SLIDESOLVE_SEARCH_MEMORY", value_name = "SIZE")]
    search_memory: Option<ByteSize>,
    /// The most of that for tables, those being built included
    #[arg(long, env = "SLIDESOLVE_TABLE_MEMORY", value_name = "SIZE", default_value_t = ByteSize(default().table_memory as u64))]
    table_memory: ByteSize,
    /// Disk space for cached tables
    #[arg(long, env = "SLIDESOLVE_TABLE_DISK", value_name = "SIZE", default_value_t = ByteSize(default().table_disk))]
    table_disk: ByteSize,
}

fn cpu_range(text: &str) -> Result<(u16, u16), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok((first, last)),
        _ => Err("expected a CPU's number, or a range such as 0-3"),
    }
}

impl EngineArgs {
    pub fn config(&self) -> server::Config {
        let engine = solver::Config {
            workers: self.workers.and_then(|workers| NonZeroUsize::new(workers as usize)),
            cpus: self
                .cpus
                .iter()
                .flat_map(|&(first, last)| first..=last)
                .map(usize::from)
                .collect(),
            cache_dir: self.cache_dir.clone().or_else(|| default().cache_dir),
            memory: self.memory.map(|size| size.0 as usize),
            search_memory: self.search_memory.map(|size| size.0 as usize),
            table_memory: self.table_memory.0 as usize,
            table_disk: self.table_disk.0,
        };
        server::Config { engine, ..server::Config::default() }
    }
}
