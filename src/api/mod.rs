//! The gRPC messages and stubs, generated from `proto/slidesolve/v1/solver.proto`.
//!
//! For the server, this module also converts requests to the engine's jobs, and results to responses.

mod codec;
#[cfg(feature = "server")]
pub(crate) mod convert;

#[allow(missing_docs, clippy::all)]
mod generated {
    tonic::include_proto!("slidesolve.v1");
}

pub use generated::*;

/// The compiled proto, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// HTTP/2 flow-control window of a stream, for servers and clients alike.
pub const STREAM_WINDOW: u32 = 256 << 10;

/// HTTP/2 flow-control window of a connection, for servers and clients alike.
///
/// It is far larger than all of a connection's streams can fill, for two reasons. Unread streams
/// must not block the others. And h2 charges every unread small frame to a budget of half this
/// window, and closes the connection when that runs out.
pub const CONNECTION_WINDOW: u32 = 1 << 30;

impl From<Metric> for crate::Metric {
    #[inline]
    fn from(metric: Metric) -> crate::Metric {
        match metric {
            Metric::Unspecified | Metric::Single => crate::Metric::Single,
            Metric::Multi => crate::Metric::Multi,
        }
    }
}

/// The single-tile metric is left unspecified, which every version of the server understands.
impl From<crate::Metric> for Metric {
    #[inline]
    fn from(metric: crate::Metric) -> Metric {
        match metric {
            crate::Metric::Single => Metric::Unspecified,
            crate::Metric::Multi => Metric::Multi,
        }
    }
}

impl SolveOptions {
    /// Whether the shortest solutions are to be counted, as they are when they are listed.
    #[inline]
    pub fn counts_solutions(&self) -> bool {
        self.count_solutions || self.all_solutions
    }
}
