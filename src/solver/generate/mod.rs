//! Making solvable boards.
//!
//! A *draw* is one random board. Draw number `n` depends only on the [`Recipe`] and `n`, so draws can
//! be made in any order, by any worker or server. A recipe's boards are its draws, less the repeats
//! if they must be distinct.
//!
//! | Module | What it does |
//! |---|---|
//! | `recipe` | What is asked for, and what comes back |
//! | `sampler` | Makes the draws for one range of distances, with `near`, `shuffle` or `walk` |
//! | `sequence` | Says which draws to make next, and turns them into the boards |

mod near;
mod recipe;
mod sampler;
mod sequence;
mod shuffle;
mod walk;

use std::{ops::Range, sync::Arc, time::Duration};

use super::{Engine, Job, Options, context::SearchContext, job::Results};
use crate::{
    pool::TaskContext,
    puzzle::{Frame, Metric},
    search::Lease,
};
pub use near::NearCache;
pub use recipe::{GenerateError, Generated, Recipe};
use sampler::{Sampler, Sources};
pub use sequence::{Section, Sequence};

/// The most boards that one recipe makes.
const MOST: u64 = 1_000_000_000_000;

/// The most boards that are checked against each other for repeats. Their hashes take 150 MB.
const MOST_CHECKED: u64 = 10_000_000;

/// The draws of a section whose repeats are skipped. A [`Sequence`] gives up before it runs out.
const CHECKED_DRAWS: u64 = MOST_CHECKED * (sequence::MOST_REPEATS + 1);

/// A recipe that has been checked, and is ready to make any of its draws.
pub struct Generator {
    recipe: Recipe,
    frame: Frame,
    time_limit: Duration,
    /// One for the recipe, or one for each distance. Their draws are numbered consecutively.
    samplers: Vec<(Section, Sampler)>,
    /// Keeps the lists in the cache for other calls while this one lasts.
    _sources: Sources,
    _lease: Lease,
}

impl Generator {
    /// Checks a recipe. This is a task for the workers, as it may search from the goal.
    pub async fn new(
        engine: &Engine,
        task: &TaskContext,
        recipe: Recipe,
        options: Options,
    ) -> Result<Generator, GenerateError> {
        let frame = Frame::new(&recipe.goal).in_metric(options.metric);
        let sources = Sources::new(engine, task, &frame, &recipe).await?;
        let mut samplers = sources.samplers(engine, task, &recipe).await?;
        let (mut first_draw, mut total) = (0, 0u64);
        for (section, _) in &mut samplers {
            total = total.saturating_add(section.boards);
            if section.may_repeat && section.boards > MOST_CHECKED {
                return Err(GenerateError::TooMany { count: section.boards, most: MOST_CHECKED });
            }
            section.first_draw = first_draw;
            first_draw = first_draw.saturating_add(draws_of(section));
        }
        if total > MOST {
            return Err(GenerateError::TooMany { count: total, most: MOST });
        }
        let mut lease = engine.search_memory.lease();
        lease.resize(size_of_val(&samplers[..]))?;
        let time_limit = options.time_limit();
        Ok(Generator { recipe, frame, time_limit, samplers, _sources: sources, _lease: lease })
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub fn metric(&self) -> Metric {
        self.frame.layout().metric()
    }

    /// Which draws the recipe's boards are. Neighbours that can be drawn together are joined.
    pub fn sections(&self) -> Vec<Section> {
        let can_join = |(a, _): &(Section, _), (b, _): &(Section, _)| {
            !a.may_repeat && !b.may_repeat && a.needs_search == b.needs_search
        };
        let join = |parts: &[(Section, Sampler)]| Section {
            boards: parts.iter().map(|(section, _)| section.boards).sum(),
            ..parts[0].0
        };
        self.samplers.chunk_by(can_join).map(join).collect()
    }

    /// How many draws there are.
    pub fn draws(&self) -> u64 {
        self.samplers.last().map_or(0, |(last, _)| last.first_draw + draws_of(last))
    }

    /// The recipe's boards, from its `start`.
    pub fn sequence(&self, engine: &Engine) -> Sequence {
        let lease = engine.search_memory.lease();
        Sequence::new(self.frame.shape(), self.sections(), self.recipe.start, lease)
    }

    /// The sampler that makes a draw, and its own numbers for that draw and all that it makes after it.
    fn sampler_of(&self, draw: u64) -> (&Sampler, Range<u64>) {
        let after = self.samplers.partition_point(|(section, _)| section.first_draw <= draw);
        let (section, sampler) = &self.samplers[after - 1];
        (sampler, draw - section.first_draw..draws_of(section))
    }
}

fn draws_of(section: &Section) -> u64 {
    if section.may_repeat { CHECKED_DRAWS } else { section.boards }
}

/// The job of making some of a generator's draws.
pub struct DrawJob {
    pub generator: Arc<Generator>,
    /// They are below [`Generator::draws`].
    pub draws: Range<u64>,
}

impl Job for DrawJob {
    type Results = Generated;

    fn len(&self) -> usize {
        usize::try_from(self.draws.end - self.draws.start).unwrap_or(usize::MAX)
    }

    fn lookup_many(&self, _: &Engine, mut items: Range<usize>, made: &mut Generated) {
        while !items.is_empty() {
            let (sampler, numbers) =
                self.generator.sampler_of(self.draws.start + items.start as u64);
            let count = (numbers.end - numbers.start).min(items.len() as u64);
            if sampler.needs_search() {
                return;
            }
            sampler.lookup_many(&self.generator.frame, numbers.start..numbers.start + count, made);
            items.start += count as usize;
        }
    }

    async fn search(
        &self,
        mut context: SearchContext<'_>,
        item: usize,
    ) -> <Generated as Results>::Item {
        let Generator { frame, time_limit, .. } = &*self.generator;
        let (sampler, numbers) = self.generator.sampler_of(self.draws.start + item as u64);
        context.start(*time_limit);
        let made = sampler.search(&mut context, frame, numbers.start).await;
        made.map(|(position, steps)| (frame.board(&position), steps)).map_err(Some)
    }
}

/// An unrelated number for each seed and value.
#[inline]
fn mix(seed: u64, value: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&[seed.to_le(), value.to_le()]))
}
