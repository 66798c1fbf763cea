//! Following long boards while a server searches them.

use std::{collections::BTreeMap, time::Duration};

use futures::{Stream, StreamExt, TryFutureExt, TryStreamExt};

use super::{
    Answers, Batch, Client, Error, Results, call::Request, records::Manifest, window::Window,
};
use crate::{
    api::{
        SearchProgress, SolveBatchRequest, SolveBatchResponse, SolveProgressResponse, SolveRequest,
    },
    puzzle::Board,
    solver::{LongBoard, Stats},
};

/// News of a long board, from [`Client::solve_batches_with_progress`].
#[non_exhaustive]
pub struct Update<'a, T> {
    /// Its figures. Its `index` counts the records of all of the batches.
    pub board: LongBoard,
    /// What came with its batch.
    pub tag: &'a T,
    /// Its place in that batch.
    pub row: usize,
    /// Whether these are its final bounds. Its answer may still have to wait for earlier ones.
    pub is_answered: bool,
}

impl Client {
    /// Solves one board. While that takes long the stream gives its progress, and then its result.
    ///
    /// The call goes to the first server that accepts it, and is not sent again if it breaks.
    pub fn solve_progress(&self, request: SolveRequest) -> Results<SolveProgressResponse> {
        let addresses = self.addresses.clone();
        let call = async move {
            let mut refusal = None;
            for address in addresses {
                match address.stub().solve_progress(request.clone()).await {
                    Ok(responses) => return Ok(responses.into_inner()),
                    Err(status) => refusal = Some(status),
                }
            }
            Err(refusal.expect("a client has an address"))
        };
        call.try_flatten_stream().map_err(Error::fatal).boxed()
    }

    /// Like [`Client::solve_batches`], and tells `report` about each long board up to ten times a second.
    ///
    /// `report` runs on the client's own task, so it must not wait. A board that is sent again after
    /// a failure starts again from lower figures.
    pub fn solve_batches_with_progress<T: Send + 'static>(
        &self,
        batches: impl Stream<Item = (Batch, T)> + Send + 'static,
        mut report: impl FnMut(Update<'_, T>) + Send + 'static,
    ) -> Results<(Answers, T)> {
        let inputs = batches.map(|(batch, tag)| {
            let mut input = batch.into_input(tag);
            input.requests.iter_mut().for_each(|request| request.include_progress = true);
            input
        });
        let mut searches = Searches::default();
        self.run_batches(inputs, move |response, window| {
            searches.follow(response, window, &mut report);
        })
        .map_ok(|(columns, manifest, tag)| (Answers { manifest, columns }, tag))
        .boxed()
    }
}

/// The latest progress of each long board that has no answer yet, by its number in the window.
#[derive(Default)]
struct Searches(BTreeMap<u64, SearchProgress>);

impl Searches {
    fn follow<T>(
        &mut self,
        response: &SolveBatchResponse,
        window: &Window<SolveBatchRequest, (Manifest, T)>,
        report: &mut impl FnMut(Update<'_, T>),
    ) {
        let mut tell = |number, progress, is_answered| {
            let ((manifest, tag), first_record, nth) = window.locate(number)?;
            let (row, board) = manifest.locate(nth)?;
            let board = long_board(first_record + row as u64, board, progress);
            report(Update { board, tag, row, is_answered });
            Some(())
        };
        let answered = SolveBatchRequest::answered(response);
        if let Some(progress) = &response.progress
            && tell(answered.start, progress.clone(), false).is_some()
        {
            self.0.insert(answered.start, progress.clone());
        }
        for (number, latest) in self.0.extract_if(answered.clone(), |_, _| true) {
            let row = (number - answered.start) as usize;
            let last = SearchProgress {
                lower_bound: response.lower_bounds.get(row).copied().unwrap_or(latest.lower_bound),
                steps: Some(response.steps[row]),
                moves: response.moves.get(row).cloned().unwrap_or_default(),
                time_left_ms: None,
                ..latest
            };
            tell(number, last, true);
        }
    }
}

fn long_board(index: u64, board: Board, progress: SearchProgress) -> LongBoard {
    let search_time = Duration::from_micros(progress.search_time_us);
    LongBoard {
        index,
        board,
        lower_bound: progress.lower_bound,
        steps: progress.steps.and_then(|steps| steps.try_into().ok()),
        moves: Some(progress.moves).filter(|moves| !moves.is_empty()),
        stats: Stats { nodes: progress.nodes_generated, search_time },
        time_left: progress.time_left_ms.map(Duration::from_millis),
    }
}
