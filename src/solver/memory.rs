//! How the one memory limit is divided.
//!
//! An allowance for what is not counted byte by byte comes off first. The rest is one pool, from which
//! searches, tables and a server's calls all lease. Each of those parts has a cap, and the parts that
//! must always make progress also have some bytes of their own, outside the pool.

use std::sync::Arc;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Config, Error};
use crate::search::MemoryBudget;

/// The least limit that leaves room for any work.
const LEAST: usize = 64 << 20;

/// The program itself, and the stack and spare search buffers of each worker.
const PROGRAM_BYTES: usize = 24 << 20;
const WORKER_BYTES: usize = 24 << 20;

/// Enough for the permanent tables of every shape of up to nine cells.
const SMALL_TABLE_BYTES: usize = 9 << 20;

/// The least that searches may use by default.
const SEARCH_BYTES: usize = 1 << 30;

/// By default a server's calls may use about this much, beside all that searches and tables may.
const CALL_BYTES: usize = 4 << 30;

/// The division of the limit. The fractions are of what is left after the allowance.
pub struct Memory {
    /// The limit for the whole process.
    pub total: usize,
    /// Three quarters.
    pool: Arc<MemoryBudget>,
    /// It has an eighth of its own.
    pub search: Arc<MemoryBudget>,
    pub tables: Arc<MemoryBudget>,
    pub(super) permanent_tables: Arc<MemoryBudget>,
    leasable: usize,
}

impl Memory {
    /// Divides the configured limit. `front_end` is what the caller needs beside its leases.
    pub(super) fn new(config: &Config, workers: usize, front_end: usize) -> Result<Memory, Error> {
        let search_cap = (config.search_memory)
            .unwrap_or_else(|| SEARCH_BYTES.max(config.memory.unwrap_or(0) / 2));
        let wanted = search_cap.saturating_add(config.table_memory).saturating_add(CALL_BYTES);
        // An eighth is left for the page cache, and for whatever else runs beside this process.
        let default =
            || system_limit().map_or(wanted, |limit| wanted.min(limit - limit / 8)).max(LEAST);
        let total = config.memory.unwrap_or_else(default);
        if total < LEAST {
            return Err(Error::TooLittleMemory { bytes: total, least: LEAST });
        }
        // The workers' and the front end's figures are for the worst case, which a small limit cannot afford.
        let worst_case = workers * WORKER_BYTES + front_end;
        let leasable = total - PROGRAM_BYTES - SMALL_TABLE_BYTES - worst_case.min(total / 5);
        let pool = MemoryBudget::new(leasable / 4 * 3, usize::MAX);
        Ok(Memory {
            total,
            search: pool.part(leasable / 8, search_cap, |cap| cap / 2),
            tables: pool.part(0, config.table_memory, |cap| cap),
            permanent_tables: pool.part(SMALL_TABLE_BYTES, usize::MAX, |cap| cap),
            pool,
            leasable,
        })
    }

    /// A quarter, which is the most that each of a server's parts should take.
    pub fn quarter(&self) -> usize {
        self.leasable / 4
    }

    /// The two parts for a server's calls, with a sixteenth of their own each.
    pub fn call_parts(&self) -> [Arc<MemoryBudget>; 2] {
        [(); 2].map(|()| self.pool.part(self.leasable / 16, self.quarter(), |cap| cap))
    }

    /// A part that only borrows from the pool.
    pub fn borrowed_part(&self, cap: usize, per_lease: usize) -> Arc<MemoryBudget> {
        self.pool.part(0, cap, |_| per_lease)
    }
}

/// The limit of this process's container, or else the machine's memory.
fn system_limit() -> Option<usize> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let container = system.process(pid).and_then(|process| process.cgroup_limits());
    let bytes = container.map_or(system.total_memory(), |limits| limits.total_memory);
    (bytes > 0).then(|| bytes.try_into().unwrap_or(usize::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    fn divide(total: usize) -> Result<Memory, Error> {
        Memory::new(&Config { memory: Some(total), ..Config::default() }, 2, 80 * MIB)
    }

    /// Leases all that a part will give, a little at a time.
    fn drain(part: &Arc<MemoryBudget>) -> Vec<crate::search::Lease> {
        let lease =
            || Some(part.lease()).and_then(|mut lease| lease.resize(MIB / 4).ok().map(|()| lease));
        std::iter::from_fn(lease).collect()
    }

    #[test]
    fn all_parts_together_stay_within_the_limit_and_none_can_starve_searches_or_calls() {
        for total in [64 * MIB, 512 * MIB, 8192 * MIB] {
            let memory = divide(total).unwrap();
            let [streams, messages] = memory.call_parts();
            let parts =
                [&memory.tables, &memory.permanent_tables, &memory.search, &streams, &messages];
            let held = parts.map(drain);
            assert!(held[2..].iter().all(|leases| !leases.is_empty()), "{total}");
            assert!(parts.iter().map(|part| part.used()).sum::<usize>() <= total - PROGRAM_BYTES);
            drop(held);
            assert_eq!(memory.pool.used(), 0);
        }
        assert!(matches!(divide(MIB), Err(Error::TooLittleMemory { .. })));
    }

    #[test]
    fn the_4x4_tables_load_in_half_a_gibibyte_and_build_in_one() {
        use crate::{
            puzzle::Layout,
            tables::{Footprint, TableId},
        };
        let footprint =
            Footprint::of(&TableId::of_layout(Layout::corner("4x4".parse().unwrap())), &[]);
        assert!(divide(512 * MIB).unwrap().tables.available() > footprint.ready);
        assert!(divide(1024 * MIB).unwrap().tables.available() > footprint.peak);
    }

    #[test]
    fn the_default_fits_the_machine_and_leaves_the_parts_their_default_caps_if_it_can() {
        let (config, limit) = (Config::default(), system_limit().unwrap());
        let memory = Memory::new(&config, 2, 0).unwrap();
        assert!(memory.total < limit);
        if limit >= 8192 * MIB {
            assert_eq!(
                (memory.search.capacity(), memory.tables.capacity()),
                (SEARCH_BYTES, config.table_memory)
            );
        }
    }
}
