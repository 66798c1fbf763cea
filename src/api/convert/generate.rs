//! `Generate`.

use std::{ops::Range, sync::Arc};

use futures::{Stream, channel::mpsc};

use super::{CallError, Policy, RequestBatch, fields};
use crate::{
    api::{self, Draws, GenerateRequest, GenerateResponse},
    solver::{
        DrawJob, Engine, GenerateError, Generated, Generator, Invalid, Options, Recipe, Section,
        Sequence,
    },
};

type Batch = Result<RequestBatch<DrawJob, Generated>, CallError>;

pub fn recipe(request: &GenerateRequest, policy: &Policy) -> Result<(Recipe, Options), CallError> {
    let GenerateRequest { count, distinct, min_steps, max_steps, start, .. } = *request;
    let goal = fields::goal(request.width, request.height, &request.goal)?;
    let steps =
        min_steps.or(max_steps).map(|_| min_steps.unwrap_or(0)..=max_steps.unwrap_or(u32::MAX));
    let seed = request.seed.unwrap_or(Recipe::new(goal.shape(), count).seed);
    let per_distance = Some(request.per_distance).filter(|&count| count > 0);
    let recipe = Recipe { goal, count, steps, per_distance, distinct, seed, start };
    let options = Options { metric: fields::metric(request.metric)?, ..Options::default() };
    Invalid::check_rules(&recipe.goal, options.metric)?;
    Ok((recipe, policy.limit_time(options, request.time_limit_ms)?))
}

/// The one response to a request for no draws.
pub fn sections(generator: &Generator) -> GenerateResponse {
    let section = |Section { boards, first_draw, may_repeat, needs_search }| api::Section {
        boards,
        first_draw,
        may_repeat,
        needs_search,
    };
    GenerateResponse {
        seed: generator.recipe().seed,
        sections: generator.sections().into_iter().map(section).collect(),
        first_draw: Some(0),
        metric: api::Metric::from(generator.metric()).into(),
        ..GenerateResponse::default()
    }
}

/// Turns a call's draws into responses, in order, and asks for more draws when it needs them.
pub struct Responder {
    generator: Arc<Generator>,
    sequence: Sequence,
    /// The first of the draws that the request names, if it names any.
    first_draw: Option<u64>,
    batches: mpsc::UnboundedSender<Batch>,
}

impl Responder {
    /// A responder, and the batches whose results it must be given.
    pub fn new(
        generator: Generator,
        engine: &Engine,
        draws: Option<Draws>,
    ) -> Result<(Responder, impl Stream<Item = Batch> + use<>), CallError> {
        let sequence = match draws {
            None => generator.sequence(engine),
            Some(Draws { first, count }) if first.saturating_add(count) > generator.draws() => {
                return Err(CallError::NoSuchDraws { exist: generator.draws() });
            }
            Some(Draws { first, count }) => {
                let section = Section {
                    boards: count,
                    first_draw: first,
                    may_repeat: false,
                    needs_search: false,
                };
                let (shape, lease) =
                    (generator.recipe().goal.shape(), engine.search_memory.lease());
                Sequence::new(shape, vec![section], 0, lease)
            }
        };
        let (generator, (batches, receiver)) = (Arc::new(generator), mpsc::unbounded());
        let first_draw = draws.map(|draws| draws.first);
        let mut responder = Responder { generator, sequence, first_draw, batches };
        responder.ask_for_draws();
        Ok((responder, receiver))
    }

    fn ask_for_draws(&mut self) {
        if let Some((draws, _)) = self.sequence.next_draws() {
            self.batches.unbounded_send(Ok(self.batch(draws))).ok();
        } else if self.sequence.remaining() == 0 {
            self.batches.close_channel();
        }
    }

    fn batch(&self, draws: Range<u64>) -> RequestBatch<DrawJob, Generated> {
        RequestBatch {
            input_bytes: size_of::<Generator>(),
            // Four times the truth, so that a chunk is as many boards as other calls' chunks.
            result_bytes: 4 * (self.generator.recipe().goal.shape().cells() + size_of::<u32>()),
            unordered: false,
            job: Arc::new(DrawJob { generator: Arc::clone(&self.generator), draws }),
            respond: Arc::new(|_, boards| boards),
        }
    }

    /// The response for the next draws, if they hold any boards, and the error that ends the call.
    pub fn respond(&mut self, drawn: Generated) -> (Option<GenerateResponse>, Option<CallError>) {
        let first_draw = self.first_draw.map(|first| first + self.sequence.made());
        let (Generated { tiles, steps, .. }, error) = self.sequence.pass(drawn);
        let seed = self.generator.recipe().seed;
        let response = (!tiles.is_empty()).then(|| GenerateResponse {
            tiles: tiles.into(),
            steps,
            seed,
            sections: vec![],
            first_draw,
            metric: api::Metric::from(self.generator.metric()).into(),
        });
        let error = error.map(|error| match error {
            // Only the caller knows how many boards came before these draws.
            GenerateError::Shortfall { limit, .. } if first_draw.is_some() => {
                CallError::NoDraw(limit)
            }
            error => error.into(),
        });
        if error.is_none() {
            self.ask_for_draws();
        }
        (response, error)
    }
}
