//! Holds batches from their input until their results have been delivered, in order.
//!
//! Boards are numbered as they enter. A request stays here so that any of its boards can be sent
//! again, and a result waits here until all before it have been delivered.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use super::call::Request;

/// The most weight between the input and the reader. A board weighs 1.
const CAPACITY: usize = 1 << 17;

/// A batch weighs at least this, since a small one may hold a large board and a long solution.
const LEAST_WEIGHT: usize = 64;

/// It also weighs at least 1 for this many bytes of its requests.
const BYTES_A_WEIGHT: usize = 256;

/// The most that an `id` adds to a request's size.
const ID_BYTES: usize = 11;

/// Requests that go to one stream together.
pub(super) struct Input<R, T> {
    pub requests: Vec<R>,
    /// How many of the caller's records it stands for. Invalid ones have no request.
    pub records: usize,
    /// Comes back with the last of the results.
    pub tag: T,
}

/// What became of some consecutive boards.
pub(super) enum Run<Response> {
    Answered(Response),
    /// One board whose request is larger than the server takes, and a sentence that says so.
    TooLarge(String),
    /// One board whose searches were all cut, and a sentence that says so.
    Abandoned(String),
}

/// The next results of one batch.
pub(super) struct Output<Response, T> {
    pub runs: Vec<Run<Response>>,
    /// The batch's tag, if these are its last results.
    pub tag: Option<T>,
}

struct OpenBatch<T> {
    /// The numbers of its boards.
    boards: Range<u64>,
    /// How many records came before it.
    first_record: u64,
    weight: usize,
    tag: T,
}

pub(super) struct Window<R: Request, T> {
    batches: VecDeque<OpenBatch<T>>,
    weight: usize,
    /// By their first board.
    requests: BTreeMap<u64, R>,
    /// By their first board, each with the number after its last.
    runs: BTreeMap<u64, (u64, Run<R::Response>)>,
    /// How many boards have entered.
    entered: u64,
    /// How many have been delivered.
    delivered: u64,
    /// How many records have entered, the invalid ones included.
    records: u64,
    max_message: usize,
}

impl<R: Request, T> Window<R, T> {
    pub fn new(max_message: usize) -> Self {
        Window {
            batches: VecDeque::new(),
            weight: 0,
            requests: BTreeMap::new(),
            runs: BTreeMap::new(),
            entered: 0,
            delivered: 0,
            records: 0,
            max_message,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.weight < CAPACITY
    }

    /// Takes in a batch. Returns the boards of each request that must be sent.
    pub fn push(&mut self, batch: Input<R, T>) -> Vec<Range<u64>> {
        let bytes: usize = batch.requests.iter().map(R::bytes).sum();
        let weight = batch.records.max(bytes / BYTES_A_WEIGHT).max(LEAST_WEIGHT);
        let (first, mut to_send) = (self.entered, vec![]);
        for request in batch.requests {
            self.push_request(request, &mut to_send);
        }
        self.weight += weight;
        let (boards, first_record) = (first..self.entered, self.records);
        self.records += batch.records as u64;
        self.batches.push_back(OpenBatch { boards, first_record, weight, tag: batch.tag });
        to_send
    }

    /// Halves a request until its parts fit the server's messages.
    fn push_request(&mut self, request: R, to_send: &mut Vec<Range<u64>>) {
        let (first, count) = (self.entered, request.boards());
        if request.bytes() + ID_BYTES <= self.max_message {
            self.entered += count as u64;
            self.requests.insert(first, request);
            to_send.push(first..self.entered);
        } else if count == 1 {
            self.entered += 1;
            let most = self.max_message;
            let cause = format!("the record is over the server's --max-message of {most} bytes");
            self.insert(first..self.entered, Run::TooLarge(cause));
        } else {
            self.push_request(request.slice(0..count / 2, 0), to_send);
            self.push_request(request.slice(count / 2..count, 0), to_send);
        }
    }

    /// The request for these boards, which are part of a range that [`Window::push`] returned.
    pub fn request(&self, boards: Range<u64>) -> R {
        let holder = self.requests.range(..=boards.start).next_back();
        let (first, request) = holder.expect("a request is kept until it is answered");
        request.slice((boards.start - first) as usize..(boards.end - first) as usize, boards.start)
    }

    /// The tag of a board's batch, how many records came before that batch, and which of its boards this is.
    pub fn locate(&self, board: u64) -> Option<(&T, u64, usize)> {
        let batch =
            self.batches.get(self.batches.partition_point(|batch| batch.boards.end <= board))?;
        Some((&batch.tag, batch.first_record, board.checked_sub(batch.boards.start)? as usize))
    }

    /// Keeps what became of these boards until their turn.
    pub fn insert(&mut self, boards: Range<u64>, run: Run<R::Response>) {
        self.runs.insert(boards.start, (boards.end, run));
    }

    pub fn can_deliver(&self) -> bool {
        let first = self.batches.front();
        first.is_some_and(|batch| {
            batch.boards.end == self.delivered || self.runs.contains_key(&self.delivered)
        })
    }

    /// The results whose turn has come, up to the end of the earliest batch.
    pub fn deliver(&mut self) -> Output<R::Response, T> {
        let batch_end = self.batches.front().map_or(0, |batch| batch.boards.end);
        let mut runs = vec![];
        while self.delivered < batch_end
            && let Some((end, run)) = self.runs.remove(&self.delivered)
        {
            self.delivered = end;
            runs.push(run);
        }
        let finished = self.batches.pop_front_if(|batch| batch.boards.end == self.delivered);
        if let Some(batch) = &finished {
            self.weight -= batch.weight;
            self.requests = self.requests.split_off(&batch.boards.end);
        }
        Output { runs, tag: finished.map(|batch| batch.tag) }
    }
}
