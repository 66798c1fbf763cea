//! Chooses where the boards at some distances come from, and draws them.
//!
//! The choice decides the boards, so it rests on the recipe alone.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use super::{
    GenerateError, Generated, Recipe, Section, mix,
    near::{Layer, Near},
    shuffle::Shuffle,
    walk,
};
use crate::{
    pool::TaskContext,
    puzzle::{Frame, Numberings, Position},
    search::OutOfMemory,
    solver::{Engine, Limit, context::SearchContext},
    tables::{DistanceTable, ExactTable, Tables},
};

/// A goal with colours has all of its positions listed, if it has no more than this. That covers
/// every goal of up to ten cells.
const MOST_LISTED: f64 = 4e6;

enum Source {
    /// The boards at these distances in a table of every board, and their numbers there.
    Table(Arc<DistanceTable>, RangeInclusive<u32>, Range<usize>),
    /// Every position at each of the wanted distances.
    Layers(Vec<Arc<Layer>>),
    /// All solvable positions, whatever their distance.
    Uniform,
    /// Walks that end at these distances.
    Walks(RangeInclusive<u32>),
}

impl Source {
    /// How many boards it has, if they can be counted.
    fn population(&self) -> Option<usize> {
        match self {
            Source::Table(.., numbers) => Some(numbers.len()),
            Source::Layers(layers) => Some(layers.iter().map(|layer| layer.len()).sum()),
            Source::Uniform | Source::Walks(_) => None,
        }
    }
}

/// What one goal's boards can be drawn from.
pub(super) enum Sources {
    /// A table of every board.
    Table(Arc<DistanceTable>),
    /// Lists of every board, by distance.
    Lists { layers: Vec<Arc<Layer>>, _shared: Arc<Near> },
    /// Lists of the boards near the goal, and walks for the others.
    Near(Arc<Near>),
}

impl Sources {
    pub async fn new(
        engine: &Engine,
        task: &TaskContext,
        frame: &Frame,
        recipe: &Recipe,
    ) -> Result<Sources, GenerateError> {
        let layout = frame.layout();
        if frame.has_colours() || !DistanceTable::cover(layout) {
            let near = engine.near.get(frame.solved());
            let needs_lists = frame.has_colours() && (recipe.steps.is_some() || recipe.distinct);
            return Ok(
                match needs_lists && Numberings::of(near.goal()).arrangements() <= MOST_LISTED {
                    true => Sources::Lists {
                        layers: near.all_layers(&engine.search_memory, task).await?,
                        _shared: near,
                    },
                    false => Sources::Near(near),
                },
            );
        }
        match task.wait_for(engine.tables.fetch(layout)).await.as_ref().map(|cached| &cached.tables)
        {
            Some(Tables::Exact(ExactTable::Distances(table))) => {
                Ok(Sources::Table(Arc::clone(table)))
            }
            _ => Err(OutOfMemory.into()),
        }
    }

    /// A recipe's samplers, each with its section. The sections' draws are not numbered yet.
    pub async fn samplers(
        &self,
        engine: &Engine,
        task: &TaskContext,
        recipe: &Recipe,
    ) -> Result<Vec<(Section, Sampler)>, GenerateError> {
        let (least, most) = self.distances(recipe)?.into_inner();
        let Some(count) = recipe.per_distance else {
            let source = match (self, &recipe.steps) {
                (Sources::Near(_), None) => Source::Uniform,
                _ => self.source(engine, task, least..=most, 0).await?,
            };
            return match source.population() {
                Some(exist) if recipe.distinct && recipe.count > exist as u64 => {
                    Err(GenerateError::TooFew { count: recipe.count, exist })
                }
                _ => Ok(vec![Sampler::new(source, recipe, recipe.count, recipe.seed)]),
            };
        };
        let mut samplers = vec![];
        for steps in least..=most {
            let distinct_boards = if recipe.distinct { count } else { 0 };
            let source = self.source(engine, task, steps..=steps, distinct_boards).await?;
            let exist = source.population().filter(|_| recipe.distinct);
            let count = exist.map_or(count, |exist| count.min(exist as u64));
            samplers.push(Sampler::new(source, recipe, count, mix(recipe.seed, steps.into())));
        }
        Ok(samplers)
    }

    /// The distances to draw from. It refuses a range that would not be honoured whole.
    fn distances(&self, recipe: &Recipe) -> Result<RangeInclusive<u32>, GenerateError> {
        let (least, most) = recipe.steps.clone().unwrap_or(0..=u32::MAX).into_inner();
        let furthest = match self {
            Sources::Table(table) => table.radius(),
            Sources::Lists { layers, .. } => layers.len() as u32 - 1,
            Sources::Near(near) => walk::furthest(near.goal().layout()),
        };
        let too_far = |steps| Err(GenerateError::TooFar { steps, furthest });
        match self {
            _ if least > most => Err(GenerateError::EmptyRange { least, most }),
            _ if least > furthest => too_far(least),
            _ if recipe.per_distance.is_some() && most == u32::MAX => {
                Err(GenerateError::NoDistances)
            }
            // These ask for the boards that exist in the range, and all of those are at hand.
            Sources::Table(_) | Sources::Lists { .. }
                if recipe.per_distance.is_none() || recipe.distinct =>
            {
                Ok(least..=most.min(furthest))
            }
            Sources::Near(near) if most == u32::MAX => {
                Ok(least..=least.max(walk::open_range_end(near.goal())))
            }
            _ if most > furthest => too_far(most),
            _ => Ok(least..=most),
        }
    }

    /// A source for these distances, which can be counted if it has about `distinct_boards` or fewer.
    async fn source(
        &self,
        engine: &Engine,
        task: &TaskContext,
        steps: RangeInclusive<u32>,
        distinct_boards: u64,
    ) -> Result<Source, GenerateError> {
        Ok(match self {
            Sources::Table(table) => {
                Source::Table(Arc::clone(table), steps.clone(), table.numbers(steps))
            }
            Sources::Lists { layers, .. } => {
                Source::Layers(layers[*steps.start() as usize..=*steps.end() as usize].to_vec())
            }
            Sources::Near(near) => {
                let listed = near.layers(&engine.search_memory, task, &steps, distinct_boards);
                listed.await?.map_or(Source::Walks(steps), Source::Layers)
            }
        })
    }
}

/// Makes the draws of one section, which it numbers from 0.
pub(super) struct Sampler {
    source: Source,
    seed: u64,
    /// An order for a source that can be counted, when its boards must differ.
    shuffle: Option<Shuffle>,
    /// Whether each board comes with its distance.
    has_steps: bool,
}

impl Sampler {
    fn new(source: Source, recipe: &Recipe, boards: u64, seed: u64) -> (Section, Sampler) {
        let shuffle =
            source.population().filter(|_| recipe.distinct).map(|exist| Shuffle::new(exist, seed));
        let may_repeat = recipe.distinct && shuffle.is_none();
        let sampler = Sampler { source, seed, shuffle, has_steps: recipe.steps.is_some() };
        (
            Section { boards, first_draw: 0, may_repeat, needs_search: sampler.needs_search() },
            sampler,
        )
    }

    pub fn needs_search(&self) -> bool {
        matches!(self.source, Source::Walks(_))
    }

    /// Which of `count` boards a draw is.
    #[inline(always)]
    fn pick(&self, number: u64, count: usize) -> usize {
        match &self.shuffle {
            Some(shuffle) => shuffle.at(number as usize),
            None => self.rng(number).u64(..count as u64) as usize,
        }
    }

    #[inline(always)]
    fn rng(&self, number: u64) -> fastrand::Rng {
        fastrand::Rng::with_seed(mix(self.seed, number))
    }

    /// Adds some draws to `made`, where they need no search.
    pub fn lookup_many(&self, frame: &Frame, numbers: Range<u64>, made: &mut Generated) {
        let (count, cells) = ((numbers.end - numbers.start) as usize, frame.shape().cells());
        let start = made.tiles.len();
        made.tiles.reserve((made.expected * cells).saturating_sub(start));
        made.tiles.resize(start + count * cells, 0);
        let boards = made.tiles[start..].chunks_exact_mut(cells);
        match &self.source {
            Source::Table(table, steps, all) => {
                // All are picked before any is read, so that the reads wait for memory together.
                let picks: Vec<_> =
                    numbers.map(|number| all.start + self.pick(number, all.len())).collect();
                for (tiles, &pick) in boards.zip(&picks) {
                    frame.write_tiles(table.homes(pick), tiles);
                }
                if self.has_steps {
                    made.steps.extend(picks.iter().map(|&pick| table.distance(pick, steps)));
                }
            }
            Source::Layers(layers) => {
                let population = layers.iter().map(|layer| layer.len()).sum();
                for (tiles, number) in boards.zip(numbers) {
                    let (mut layer, mut index) = (0, self.pick(number, population));
                    while index >= layers[layer].len() {
                        index -= layers[layer].len();
                        layer += 1;
                    }
                    frame.write_tiles(layers[layer].homes(index).iter().copied(), tiles);
                    made.steps.extend(self.has_steps.then(|| layers[layer].distance()));
                }
            }
            Source::Uniform => {
                let goal = frame.solved();
                for (tiles, number) in boards.zip(numbers) {
                    let position = goal.shuffled(&mut self.rng(number));
                    frame.write_tiles(position.each_home(), tiles);
                }
            }
            Source::Walks(_) => unreachable!("walks need a search"),
        }
        made.draws += count;
    }

    /// A draw and its distance, where it needs a search.
    pub async fn search(
        &self,
        context: &mut SearchContext<'_>,
        frame: &Frame,
        number: u64,
    ) -> Result<(Position, u32), Limit> {
        let Source::Walks(steps) = &self.source else { unreachable!("only walks need a search") };
        let mut rng = self.rng(number);
        let target = rng.u32(steps.clone());
        Ok((walk::make(context, frame.solved(), target, rng).await?, target))
    }
}
