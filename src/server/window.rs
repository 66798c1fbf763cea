//! The result window: how much one stream may have under way.
//!
//! Half of the server's allowance is split into a reserve for each possible stream, and streams borrow
//! from the other half when they can. So no stream that has been let in waits for another, even for
//! one that never reads.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use super::Limits;
use crate::{
    api::{self, convert::CallError},
    search::{Lease, MemoryBudget},
    solver::Memory,
};

/// The most that a chunk's results can take, unless it is one board's list of solutions. This keeps
/// every response below a client's 4 MiB.
const CHUNK_BYTES: usize = 1 << 20;

/// What a stream may borrow for each worker: enough to keep it fed while results travel.
const BYTES_PER_WORKER: usize = 4 * CHUNK_BYTES;

/// Responses that have left the window may still wait to be read. They take at most this many chunks' room.
const UNREAD_CHUNKS: usize = 2;

/// Single messages are packed into one batch up to this size: some 4,000 small boards.
pub(super) const PACKED_BYTES: usize = 128 << 10;

/// What every stream holds beside its window: its tasks, and tonic's buffers.
const STREAM_BYTES: usize = 48 << 10;

/// What one that streams in holds too: input that the transport has taken, and a batch being packed.
const INPUT_BYTES: usize = api::STREAM_WINDOW as usize + PACKED_BYTES;

/// The server's allowance.
pub(super) struct Windows {
    reserve: usize,
    /// For each stream's own bytes.
    streams: Arc<MemoryBudget>,
    /// For large responses that wait to be read. A stream can do without, so they must not keep another out.
    unread: Arc<MemoryBudget>,
    loans: Arc<MemoryBudget>,
}

impl Windows {
    pub fn new(
        limits: &Limits,
        workers: usize,
        memory: &Memory,
        streams: Arc<MemoryBudget>,
    ) -> Windows {
        let half = limits.max_in_flight.min(memory.quarter()) / 2;
        // Each stream has one reserve for its input and one for its results.
        let reserve = half / limits.max_streams / 2;
        let unread = memory.borrowed_part(memory.quarter() / 2, usize::MAX);
        let loans = memory.borrowed_part(half, workers * BYTES_PER_WORKER);
        Windows { reserve, streams, unread, loans }
    }

    pub fn used(&self) -> usize {
        self.streams.used() + self.unread.used() + self.loans.used()
    }

    /// Lets a stream in, if there is memory for it.
    pub fn open(&self, has_request_stream: bool) -> Result<Window, CallError> {
        let input = if has_request_stream { INPUT_BYTES } else { 0 };
        let (mut own, unread) = (self.streams.lease(), self.unread.lease());
        own.resize(STREAM_BYTES + input + (2 + UNREAD_CHUNKS) * self.reserve)
            .map_err(|_| CallError::Memory)?;
        let account = || Account { bytes: 0, reserve: self.reserve, loan: self.loans.lease() };
        Ok(Window { inputs: account(), results: account(), batches: BTreeMap::new(), own, unread })
    }
}

struct Account {
    bytes: usize,
    reserve: usize,
    loan: Lease,
}

impl Account {
    /// Sets the loan so that it covers the bytes held and `more`, if it can.
    fn covers(&mut self, more: usize) -> bool {
        self.loan.resize((self.bytes + more).saturating_sub(self.reserve)).is_ok()
    }

    fn release(&mut self, bytes: usize) {
        self.bytes -= bytes;
        self.covers(0);
    }
}

struct OpenBatch {
    unanswered: usize,
    input_bytes: usize,
    result_bytes: usize,
}

/// One stream's batches, from their arrival until their results have left.
pub(super) struct Window {
    inputs: Account,
    results: Account,
    /// By the number of their first item.
    batches: BTreeMap<u64, OpenBatch>,
    own: Lease,
    /// Grows with the stream's largest chunk, once that is over its reserve.
    unread: Lease,
}

impl Window {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Whether there is room to read another batch.
    pub fn wants_input(&mut self) -> bool {
        self.inputs.covers(0)
    }

    /// Takes in a batch of some items, the first of which has the number `first`.
    pub fn receive(&mut self, first: u64, items: usize, input_bytes: usize, result_bytes: usize) {
        self.inputs.bytes += input_bytes;
        self.batches.insert(first, OpenBatch { unanswered: items, input_bytes, result_bytes });
    }

    /// Sets aside room for the results of up to `wanted` items of the latest batch. Returns how many.
    pub fn reserve(&mut self, wanted: usize) -> usize {
        let each = self.batches.last_key_value().map_or(1, |(_, open)| open.result_bytes);
        let whole_chunk = wanted.min((CHUNK_BYTES / each).max(1));
        let results = &mut self.results;
        let unread = UNREAD_CHUNKS * (whole_chunk * each).saturating_sub(results.reserve);
        let count = if self.unread.resize(unread.max(self.unread.bytes())).is_ok()
            && results.covers(whole_chunk * each)
        {
            whole_chunk
        } else if results.bytes <= results.reserve / 2 {
            ((results.reserve - results.bytes) / each).max(1).min(whole_chunk)
        } else {
            0
        };
        results.bytes += count * each;
        count
    }

    /// Frees the room of some items of one batch, whose results have left.
    pub fn release(&mut self, items: Range<u64>) {
        let count = (items.end - items.start) as usize;
        let batch = self.batches.range_mut(..=items.start).next_back();
        let (&first, open) = batch.expect("results belong to an open batch");
        self.results.release(count * open.result_bytes);
        open.unanswered -= count;
        if open.unanswered == 0 {
            self.inputs.release(open.input_bytes);
            self.batches.remove(&first);
        }
    }

    /// Frees the window, and returns what must be kept until the client has read the last response.
    pub fn close(self) -> [Lease; 2] {
        [self.own, self.unread]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESERVE: usize = 1000;

    fn windows(streams: usize, loans: usize) -> Windows {
        let (streams, loans) =
            (MemoryBudget::new(streams, streams), MemoryBudget::new(loans, loans));
        let unread = MemoryBudget::new(usize::MAX, usize::MAX);
        Windows { reserve: RESERVE, streams, unread, loans }
    }

    #[test]
    fn a_stream_borrows_whole_chunks_up_to_its_allowance_and_gives_them_back() {
        let windows = windows(usize::MAX, 3 * CHUNK_BYTES);
        let mut window = windows.open(true).unwrap();
        window.receive(0, 5000, 10, 1024);
        assert_eq!(
            [5000, 3976, 2952, 1928].map(|wanted| window.reserve(wanted)),
            [1024, 1024, 1024, 0]
        );
        window.release(1024..2048);
        assert_eq!([1928, 904].map(|wanted| window.reserve(wanted)), [1024, 0]);
        window.release(0..1024);
        assert_eq!(window.reserve(904), 904);
        window.release(2048..5000);
        assert!(window.is_empty() && windows.loans.used() == 0);
        let kept = window.close();
        assert!(windows.used() > CHUNK_BYTES, "its last responses may be unread");
        drop(kept);
        assert_eq!(windows.used(), 0);
    }

    #[test]
    fn a_stream_goes_on_in_its_reserve_when_others_have_borrowed_everything() {
        let windows = windows(usize::MAX, CHUNK_BYTES);
        let (mut greedy, mut window) = (windows.open(true).unwrap(), windows.open(true).unwrap());
        greedy.receive(0, 100_000, 10, 1024);
        while greedy.reserve(100_000) > 0 {}
        window.receive(0, 100_000, 5 * RESERVE, 100);
        assert!(!window.wants_input());
        for first in (0..1000).step_by(10) {
            assert_eq!([window.reserve(99_000), window.reserve(99_000)], [10, 0]);
            window.release(first..first + 10);
        }
        // A result that is larger than the reserve goes alone.
        let mut window = windows.open(true).unwrap();
        window.receive(0, 2, 0, 5 * RESERVE);
        assert_eq!([2, 1].map(|wanted| window.reserve(wanted)), [1, 0]);
    }

    #[test]
    fn large_responses_keep_no_stream_out() {
        let windows = windows(UNREAD_CHUNKS * CHUNK_BYTES + 2 * INPUT_BYTES, usize::MAX);
        let mut first = windows.open(true).unwrap();
        first.receive(0, 5000, 10, 1024);
        assert_eq!(first.reserve(5000), 1024);
        assert!(windows.open(true).is_ok());
    }

    #[test]
    fn a_stream_is_refused_when_there_is_no_memory_for_it() {
        let windows = windows(2 * INPUT_BYTES, 0);
        let first = windows.open(true).unwrap();
        assert!(matches!(windows.open(true), Err(CallError::Memory)));
        assert!(windows.open(false).is_ok());
        drop(first);
        assert!(windows.open(true).is_ok());
    }
}
