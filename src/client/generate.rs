//! Spreads a `Generate` request over the streams.
//!
//! The client first asks which draws the request's boards are. Any replica can make any draw, so it
//! then asks for them in parts, which the driver sends and resends like any other batch. It skips the
//! repeats itself, since only it sees them all.

use std::ops::Range;

use futures::{StreamExt, TryFutureExt, TryStreamExt, channel::mpsc, future, stream};
use tonic::{Code, Status};

use super::{
    Client, Error, Results,
    address::Stub,
    call::{Request, Requests, Responses},
    driver,
    window::{Input, Output, Run},
};
use crate::{
    api::{Draws, GenerateRequest, GenerateResponse, GetInfoRequest},
    puzzle::{Metric, Shape, Tile},
    search::Lease,
    solver::{GenerateError, Generated, Recipe, Section, Sequence},
};

/// The tiles in a part whose draws need no search: enough that the cost of its call is not noticed.
const PART_BYTES: usize = 256 << 10;

/// The draws in a part that needs searches, for each of a server's workers: enough that they are
/// seldom idle at its end.
const SEARCHES_A_WORKER: usize = 256;

/// One call's draws. With none, it asks for the sections, and counts as one board.
struct Part {
    request: GenerateRequest,
    draws: Draws,
    /// The driver's number for the first draw.
    first_board: u64,
}

/// Some of a part's draws, or why there will be no more of them.
struct Drawn {
    boards: Range<u64>,
    response: Result<GenerateResponse, Status>,
}

impl Request for Part {
    type Response = Drawn;

    /// A stream makes one call at a time, which keeps all of its server's workers busy.
    async fn call(mut stub: Stub, parts: Requests<Part>) -> Result<Responses<Part>, Status> {
        stub.get_info(GetInfoRequest {}).await?;
        Ok(parts.flat_map(move |part| part.draw(stub.clone())).boxed())
    }

    fn depth(_workers: usize) -> usize {
        2
    }

    fn boards(&self) -> usize {
        self.draws.count.max(1) as usize
    }

    fn bytes(&self) -> usize {
        prost::Message::encoded_len(&self.request)
    }

    fn slice(&self, boards: Range<usize>, first: u64) -> Part {
        let count = self.draws.count.min(boards.len() as u64);
        let draws = Draws { first: self.draws.first + boards.start as u64, count };
        Part { request: self.request.clone(), draws, first_board: first }
    }

    fn answered(response: &Drawn) -> Range<u64> {
        response.boards.clone()
    }
}

impl Part {
    /// Makes the call. A refusal is a response, so that it is delivered after the boards before it.
    fn draw(self, mut stub: Stub) -> Responses<Part> {
        let boards = self.first_board..self.first_board + self.boards() as u64;
        let cells = (self.request.width as usize).saturating_mul(self.request.height as usize);
        let metric = Metric::from(self.request.metric());
        let request = GenerateRequest { draws: Some(self.draws), ..self.request };
        let call = async move { stub.generate(request).await }
            .map_ok(|response| response.into_inner())
            .try_flatten_stream();
        let state = (call.boxed(), boards, self.draws.first);
        let responses = stream::try_unfold(state, move |(mut call, rest, draw)| async move {
            let response = match call.try_next().await {
                Ok(None) if rest.is_empty() => return Ok(None),
                Ok(Some(response))
                    if response.first_draw == Some(draw)
                        && Metric::from(response.metric()) == metric =>
                {
                    Ok(response)
                }
                Ok(_) => Err(Status::unimplemented(
                    "the server did not send the boards that were asked for; if it is older than \
                     this client, upgrade it",
                )),
                Err(status) if status.code() == Code::FailedPrecondition => Err(status),
                Err(status) => return Err(status),
            };
            let count = match &response {
                Ok(response) => (response.tiles.len() / cells.max(1)).max(1) as u64,
                Err(_) => {
                    call = stream::empty().boxed();
                    rest.end.saturating_sub(rest.start)
                }
            };
            let drawn = Drawn { boards: rest.start..rest.start + count, response };
            Ok(Some((drawn, (call, rest.start + count..rest.end, draw + count))))
        });
        responses.boxed()
    }
}

/// `earlier` is the boards before the request's `start`, if the caller has them.
pub(super) fn run(
    client: &Client,
    mut request: GenerateRequest,
    earlier: Option<Vec<Tile>>,
) -> Results<GenerateResponse> {
    let shape = match Shape::new(request.width as usize, request.height as usize) {
        Ok(shape) => shape,
        Err(error) => {
            let error = Error::fatal(Status::invalid_argument(error.to_string()));
            return stream::once(future::err(error)).boxed();
        }
    };
    if let Some(earlier) = &earlier {
        request.start = (earlier.len() / shape.cells()) as u64;
    }
    request.seed.get_or_insert_with(|| Recipe::new(shape, 0).seed);
    let (wanted, ranges) = mpsc::unbounded();
    let (streams, workers) = (client.addresses.len() * client.streams, client.workers());
    let template = request.clone();
    let parts = ranges.flat_map(move |(draws, needs_search): (Range<u64>, bool)| {
        let most =
            if needs_search { SEARCHES_A_WORKER * workers } else { PART_BYTES / shape.cells() };
        let even_share = (draws.end - draws.start).div_ceil(streams as u64);
        let size = even_share.min(most as u64);
        let end = draws.end;
        let part = move |first: u64| Draws { first, count: size.min(end - first) };
        stream::iter(draws.step_by(size as usize).map(part))
    });
    let batches = stream::once(future::ready(Draws::default())).chain(parts).map(move |draws| {
        let part = Part { request: template.clone(), draws, first_board: 0 };
        Input { records: part.boards(), requests: vec![part], tag: () }
    });
    let outputs = driver::run(client, batches, |_, _| {});
    let runs =
        outputs.map_ok(|Output { runs, .. }| stream::iter(runs).map(Ok)).try_flatten().boxed();
    let generation =
        Generation { runs, wanted, request, shape, earlier, sequence: None, error: None };
    let responses =
        stream::try_unfold(generation, async |mut generation| match generation.next().await {
            Ok(boards) => Ok(boards.map(|boards| (boards, generation))),
            Err(error) => Err(error.after(generation.sequence.as_ref().map_or(0, Sequence::made))),
        });
    responses.boxed()
}

struct Generation {
    runs: Results<Run<Drawn>>,
    /// Takes the draws to ask for, and whether they need searches.
    wanted: mpsc::UnboundedSender<(Range<u64>, bool)>,
    request: GenerateRequest,
    shape: Shape,
    earlier: Option<Vec<Tile>>,
    /// `None` until the sections have come.
    sequence: Option<Sequence>,
    /// What follows the boards that were delivered last.
    error: Option<GenerateError>,
}

impl Generation {
    async fn next(&mut self) -> Result<Option<GenerateResponse>, Error> {
        loop {
            if let Some(error) = self.error {
                return Err(Error::fatal(Status::failed_precondition(error.to_string())));
            }
            if let Some(sequence) = &mut self.sequence {
                if sequence.remaining() == 0 {
                    return Ok(None);
                }
                sequence.next_draws().map(|draws| self.wanted.unbounded_send(draws));
            }
            let run = self.runs.try_next().await?;
            let response = match run
                .expect("the driver's input is open, so it ends only in an error")
            {
                Run::Answered(drawn) => drawn.response.map_err(Error::fatal)?,
                Run::TooLarge(cause) | Run::Abandoned(cause) => {
                    let status = Status::aborted(format!("the next board was not made: {cause}"));
                    return Err(Error::fatal(status));
                }
            };
            let Some(sequence) = &mut self.sequence else {
                self.begin(&response);
                continue;
            };
            let drawn = Generated::from_columns(response.tiles.into(), response.steps);
            let boards;
            (boards, self.error) = sequence.pass(drawn);
            if !boards.tiles.is_empty() {
                let (tiles, steps) = (boards.tiles.into(), boards.steps);
                return Ok(Some(GenerateResponse {
                    tiles,
                    steps,
                    seed: response.seed,
                    ..Default::default()
                }));
            }
        }
    }

    fn begin(&mut self, response: &GenerateResponse) {
        let sections = response.sections.iter().map(|section| Section {
            boards: section.boards,
            first_draw: section.first_draw,
            may_repeat: section.may_repeat,
            needs_search: section.needs_search,
        });
        let unlimited = Lease::alone(usize::MAX);
        let mut sequence =
            Sequence::new(self.shape, sections.collect(), self.request.start, unlimited);
        self.error = self.earlier.take().and_then(|earlier| sequence.remember(&earlier).err());
        self.sequence = Some(sequence);
    }
}
