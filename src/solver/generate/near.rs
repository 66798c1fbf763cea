//! Lists every position near the goal, so that short distances are sampled uniformly on any shape.
//!
//! The lists are the layers of a breadth-first search from the goal. Calls that run at the same time
//! share them, and they are leased from the search memory until the last of those calls ends.

use std::{
    iter,
    ops::RangeInclusive,
    sync::{Arc, OnceLock, Weak},
};

use futures_util::lock::Mutex as AsyncMutex;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    pool::TaskContext,
    puzzle::{Cell, Layout, Move, MoveSet, Position},
    search::{Lease, MemoryBudget, OutOfMemory},
};

/// Distances are listed while all their tiles fit in this many bytes: up to 13 moves on 4x4.
const ALWAYS_LISTED_BYTES: u64 = 1 << 20;

/// Near the goal, fewer walks than this lead to each position.
const WALKS_A_POSITION: u64 = 64;

/// Walks are counted until there are this many, which is more than is ever listed.
const MOST_WALKS: u64 = 1 << 32;

/// The most that the index of a growing layer takes for each position.
const INDEX_BYTES: usize = 80;

/// Positions that are expanded between readings of the clock: some 10 µs of work.
const POSITIONS_A_CHECK: usize = 128;

/// The lists that some call is using, by goal.
#[derive(Default)]
pub struct NearCache(Mutex<FxHashMap<Position, Weak<Near>>>);

impl NearCache {
    pub(super) fn get(&self, goal: Position) -> Arc<Near> {
        let mut all = self.0.lock();
        all.retain(|_, near| near.strong_count() > 0);
        all.get(&goal).and_then(Weak::upgrade).unwrap_or_else(|| {
            let near =
                Near { goal: goal.clone(), walks: OnceLock::new(), layers: AsyncMutex::default() };
            let near = Arc::new(near);
            all.insert(goal, Arc::downgrade(&near));
            near
        })
    }
}

/// One goal's layers, as far as they have been needed.
pub(super) struct Near {
    goal: Position,
    /// For each distance, a bound on its positions that is known without listing them.
    walks: OnceLock<Vec<u64>>,
    layers: AsyncMutex<Vec<Arc<Layer>>>,
}

impl Near {
    pub fn goal(&self) -> &Position {
        &self.goal
    }

    /// Every layer that has any positions.
    pub async fn all_layers(
        &self,
        memory: &Arc<MemoryBudget>,
        task: &TaskContext,
    ) -> Result<Vec<Arc<Layer>>, OutOfMemory> {
        let mut layers = task.wait_for(self.layers.lock()).await;
        while layers.last().is_none_or(|last| last.len() > 0) {
            self.add_layer(&mut layers, memory, task).await?;
        }
        Ok(layers[..layers.len() - 1].to_vec())
    }

    async fn add_layer(
        &self,
        layers: &mut Vec<Arc<Layer>>,
        memory: &Arc<MemoryBudget>,
        task: &TaskContext,
    ) -> Result<(), OutOfMemory> {
        let layer = match layers.last() {
            None => Layer::goals(&self.goal, memory.lease())?,
            Some(last) => last.next(self.goal.has_parity(), task, memory.lease()).await?,
        };
        layers.push(Arc::new(layer));
        Ok(())
    }

    /// The layers at these distances, if they are small, or may have fewer than `wanted` positions.
    pub async fn layers(
        &self,
        memory: &Arc<MemoryBudget>,
        task: &TaskContext,
        steps: &RangeInclusive<u32>,
        wanted: u64,
    ) -> Result<Option<Vec<Arc<Layer>>>, OutOfMemory> {
        let (least, most) = (*steps.start() as usize, *steps.end() as usize);
        let Some(walks) = self.walks.get_or_init(|| count_walks(&self.goal)).get(..=most) else {
            return Ok(None);
        };
        let cells = self.goal.shape().cells() as u64;
        let is_small = walks.iter().sum::<u64>() * cells <= ALWAYS_LISTED_BYTES;
        if !is_small && walks[most] > wanted.saturating_mul(WALKS_A_POSITION) {
            return Ok(None);
        }
        let mut layers = task.wait_for(self.layers.lock()).await;
        if layers.is_empty() {
            self.add_layer(&mut layers, memory, task).await?;
        }
        for distance in 0..most {
            // Layers grow, so those after one that has enough have enough too.
            if !is_small && layers[distance].len() as u64 >= wanted {
                return Ok(None);
            }
            if layers.len() == distance + 1 {
                self.add_layer(&mut layers, memory, task).await?;
            }
        }
        Ok(Some(layers[least..=most].to_vec()))
    }
}

/// How many walks from the goal of each length could be shortest, to judge by each step and the last.
fn count_walks(goal: &Position) -> Vec<u64> {
    let (shape, metric) = (goal.shape(), goal.metric());
    // For each cell and move, the walks that end there and may go on with that move.
    let mut open = vec![[0; Move::ALL.len()]; shape.cells()];
    goal.goals().for_each(|goal| open[goal.blank() as usize].fill(1));
    let longer = iter::from_fn(|| {
        let (mut next, mut walks) = (vec![[0; Move::ALL.len()]; shape.cells()], 0);
        for cell in shape.each_cell() {
            for slide in metric.slides(shape, cell) {
                let (count, end) =
                    (open[cell as usize][slide.step() as usize], slide.end(shape, cell));
                walks += count;
                for onward in metric.onward(slide.step()) {
                    next[end as usize][onward as usize] += count;
                }
            }
        }
        open = next;
        Some(walks)
    });
    iter::once(goal.goals().count() as u64)
        .chain(longer)
        .take_while(|&walks| walks < MOST_WALKS)
        .collect()
}

/// Every position at one distance.
pub(super) struct Layer {
    layout: Layout,
    distance: u32,
    /// The positions' homes, end to end.
    homes: Vec<Cell>,
    /// Each position's blank, and the directions in which it may lead away from the goal.
    outward: Vec<(Cell, MoveSet)>,
    lease: Lease,
}

impl Layer {
    fn goals(goal: &Position, mut lease: Lease) -> Result<Layer, OutOfMemory> {
        let (layout, goals) = (goal.layout(), goal.goals().collect::<Vec<_>>());
        lease.resize(goals.len() * position_bytes(layout))?;
        let homes = goals.iter().flat_map(Position::each_home).collect();
        let outward = goals.iter().map(|goal| (goal.blank(), MoveSet::ALL)).collect();
        Ok(Layer { layout, distance: 0, homes, outward, lease })
    }

    pub fn len(&self) -> usize {
        self.outward.len()
    }

    pub fn distance(&self) -> u32 {
        self.distance
    }

    pub fn homes(&self, index: usize) -> &[Cell] {
        let cells = self.layout.shape().cells();
        &self.homes[index * cells..][..cells]
    }

    /// The layer one step further. A step that does not lead back to the layer before this leads
    /// there or, where solutions have no one parity, to this layer.
    async fn next(
        &self,
        has_parity: bool,
        task: &TaskContext,
        mut lease: Lease,
    ) -> Result<Layer, OutOfMemory> {
        let (layout, shape, metric) = (self.layout, self.layout.shape(), self.layout.metric());
        let slides = |&(blank, moves): &(Cell, MoveSet)| metric.slides(shape, blank).towards(moves);
        let most: usize = self.outward.iter().map(|parent| slides(parent).count()).sum();
        let rivals = if has_parity { 0 } else { self.len() };
        lease.resize(most * position_bytes(layout) + (most + rivals) * INDEX_BYTES)?;
        let mut next = Layer {
            layout,
            distance: self.distance + 1,
            homes: Vec::with_capacity(most * shape.cells()),
            outward: Vec::with_capacity(most),
            lease,
        };
        // By a 128-bit hash, which no two positions that fit in memory will share.
        let mut index = FxHashMap::with_capacity_and_hasher(most + rivals, Default::default());
        for rival in 0..rivals {
            index.insert(xxh3_128(self.homes(rival)), None);
            if (rival + 1).is_multiple_of(POSITIONS_A_CHECK) {
                task.yield_if_slice_over().await;
            }
        }
        for (parent, outward) in self.outward.iter().enumerate() {
            for slide in slides(outward) {
                let start = next.homes.len();
                next.homes.extend_from_slice(self.homes(parent));
                let end = slide.moves().fold(outward.0, |blank, step| {
                    next.homes[start..].swap(blank as usize, shape.after(blank, step) as usize);
                    shape.after(blank, step)
                });
                let child = *index.entry(xxh3_128(&next.homes[start..])).or_insert_with(|| {
                    next.outward.push((end, MoveSet::ALL));
                    Some(next.outward.len() - 1)
                });
                next.homes.truncate(next.outward.len() * shape.cells());
                if let Some(child) = child {
                    next.outward[child].1 &= metric.onward(slide.step());
                }
            }
            if (parent + 1).is_multiple_of(POSITIONS_A_CHECK) {
                task.yield_if_slice_over().await;
            }
        }
        drop(index);
        next.homes.shrink_to_fit();
        next.outward.shrink_to_fit();
        next.lease.resize(next.len() * position_bytes(layout))?;
        Ok(next)
    }
}

fn position_bytes(layout: Layout) -> usize {
    layout.shape().cells() + size_of::<(Cell, MoveSet)>()
}
