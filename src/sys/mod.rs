//! The operating system and the processor.

pub mod bits;
mod clock;
pub mod memory;
pub mod simd;
mod threads;

pub use clock::{Clock, thread_cpu_time};
pub use threads::{CpuClaim, allowed_cpus, lower_priority, pin_to};

/// The largest file that this process may write (`ulimit -f`), if there is a limit.
pub fn file_size_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    #[cfg(not(unix))]
    None
}
