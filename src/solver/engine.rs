//! What all searches share, and the resources that they may use.

use std::{env, num::NonZeroUsize, path::PathBuf, sync::Arc, time::Duration};

use super::{Outcome, cache::TableCache, generate::NearCache};
use crate::{puzzle::Shape, search::MemoryBudget, tables::Store};

/// The resources that a [`Solver`](super::Solver) may use.
#[derive(Clone, Debug)]
pub struct Config {
    /// Search threads. By default, one for each usable CPU.
    pub workers: Option<NonZeroUsize>,
    /// The CPUs to pin them to. If it is empty, a server chooses some and the library pins nothing.
    pub cpus: Vec<usize>,
    /// Where tables are cached between runs. By default it is the folder in `SLIDESOLVE_CACHE_DIR`,
    /// or else `slidesolve` in the platform's cache folder. With `None`, each process builds its own.
    pub cache_dir: Option<PathBuf>,
    /// The most bytes that the solver, and a server around it, may use in all. The default fits the
    /// container's limit or the machine. The boards and the answers that a caller holds do not count.
    pub memory: Option<usize>,
    /// The most of that for all searches together. One search may hold half. The default is 1 GiB, or
    /// half of a given `memory` if that is more.
    pub search_memory: Option<usize>,
    /// The most of that for tables, those being built included.
    pub table_memory: usize,
    /// Bytes for tables in the cache folder.
    pub table_disk: u64,
}

impl Default for Config {
    fn default() -> Config {
        let named = env::var_os("SLIDESOLVE_CACHE_DIR").filter(|dir| !dir.is_empty());
        Config {
            workers: None,
            cpus: Vec::new(),
            cache_dir: named
                .map(PathBuf::from)
                .or_else(|| Some(dirs::cache_dir()?.join("slidesolve"))),
            memory: None,
            search_memory: None,
            table_memory: 2 << 30,
            table_disk: 4 << 30,
        }
    }
}

impl Config {
    pub(crate) fn store(&self) -> Option<Store> {
        Some(Store::new(self.cache_dir.clone()?, self.table_disk))
    }
}

/// Is told what the workers do, for a service's metrics.
pub trait Observer: Send + Sync {
    /// A chunk has waited this long for its first slice.
    fn chunk_started(&self, wait: Duration);

    /// A board that needed a search has taken this long.
    fn board_searched(&self, time: Duration);

    /// Of some boards of one shape, or records that have none, so many had each of [`Outcome::ALL`].
    fn boards_answered(&self, shape: Option<Shape>, counts: [u64; Outcome::ALL.len()]);
}

/// What all searches share. Tasks hold this, and not the threads that run them.
pub struct Engine {
    pub tables: Arc<TableCache>,
    pub search_memory: Arc<MemoryBudget>,
    pub(super) near: NearCache,
    pub(super) observer: Option<Arc<dyn Observer>>,
}
