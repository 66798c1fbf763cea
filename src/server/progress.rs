//! Sending the progress of a call's long boards between its results.
//!
//! The watch is read only when the transport is ready for another message, so progress never queues
//! here: a slow reader misses some. A board's progress is about as large as its result, whose room
//! in the window is set aside and still empty.

use std::{task::Poll, time::Duration};

use futures::{Stream, StreamExt, stream};
use tokio::time;
use tonic::Status;

use crate::solver::{LongBoard, Watch};

/// Progress is sent this long after it changes, so a board that ends meanwhile gets just its result.
const SEND_AFTER: Duration = Duration::from_millis(100);

/// `results`, with a message for each long board whenever no result is ready. `respond` is given the
/// tag of the board's job. No board's progress follows its result.
pub(super) fn interleave<R: Send>(
    results: impl Stream<Item = Result<R, Status>> + Send + 'static,
    watch: Watch,
    respond: fn(u64, LongBoard) -> R,
) -> impl Stream<Item = Result<R, Status>> + Send {
    let readings = stream::unfold(watch, async |watch| {
        watch.changed().await;
        time::sleep(SEND_AFTER).await;
        Some((watch.read(), watch))
    });
    let (mut results, mut readings) = (Box::pin(results), Box::pin(readings));
    let mut unsent = Vec::new().into_iter();
    stream::poll_fn(move |context| {
        loop {
            if let Some((tag, board)) = unsent.next() {
                return Poll::Ready(Some(Ok(respond(tag, board))));
            }
            if let ready @ Poll::Ready(_) = results.poll_next_unpin(context) {
                return ready;
            }
            unsent = std::task::ready!(readings.poll_next_unpin(context))
                .unwrap_or_default()
                .into_iter();
        }
    })
}
