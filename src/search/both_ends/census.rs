//! Estimating how many nodes a search would generate, by stratified sampling (Chen, 1992).
//!
//! The tree is walked a layer at a time. Of each layer's nodes with one cost, only a few are kept,
//! and they carry the weight of the rest.

use std::mem;

use super::{Cost, End, Expander, Node, Region};
use crate::{
    puzzle::Neighbours,
    search::{TimeSlice, bounded::BATCH},
    sys::bits::vectorized,
};

/// The batches that are expanded between checks of the clock: about 20 µs.
const BATCHES_PER_CLOCK_CHECK: usize = 4;

/// For each cost of a region, about how many children the nodes with that cost have.
#[derive(Clone, Debug)]
pub struct Census {
    /// The root's `f`, which is the lowest.
    pub(super) lowest: u16,
    region: Region,
    /// The errors that each `f` has room for.
    columns: usize,
    counts: Vec<f64>,
}

impl Census {
    fn index(&self, cost: Cost) -> usize {
        usize::from(cost.f - self.lowest) / 2 * self.columns + usize::from(cost.error) / 2
    }

    /// The count for a cost, whose `f` is no lower than the root's. It is infinite outside the region.
    pub(super) fn count(&self, cost: Cost) -> f64 {
        if self.region.contains(cost) { self.counts[self.index(cost)] } else { f64::INFINITY }
    }
}

/// A census that is being taken.
pub(super) struct Sampler {
    end: End,
    census: Census,
    /// The most nodes of one cost that a layer keeps.
    width: usize,
    /// Each node's `ancestor` is the bits of its weight, an `f32`.
    layer: Vec<Node>,
    expanded: usize,
    children: Vec<Node>,
    rng: fastrand::Rng,
}

fn weight(node: &Node) -> f64 {
    f32::from_bits(node.ancestor).into()
}

impl Sampler {
    /// A census of the nodes in `region`.
    pub fn new(end: &End, region: &Region, width: usize, seed: u64) -> Sampler {
        let root = Node { ancestor: 1f32.to_bits(), ..end.root() };
        let (lowest, (rows, columns)) = (root.cost().f, region.extent_from(root.cost().f));
        Sampler {
            end: end.clone(),
            census: Census {
                lowest,
                region: region.clone(),
                columns,
                counts: vec![0.0; rows * columns],
            },
            width,
            layer: Vec::from_iter(region.contains(root.cost()).then_some(root)),
            expanded: 0,
            children: Vec::new(),
            rng: fastrand::Rng::with_seed(seed),
        }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        (self.layer.capacity() + self.children.capacity()) * size_of::<Node>()
    }

    /// Samples until the slice is over or the census is complete. Returns the nodes really generated.
    pub fn run(&mut self, slice: TimeSlice) -> u64 {
        let End { position, partitions } = self.end.clone();
        let neighbours = Neighbours::of(position.shape());
        let mut expander = Expander::new(&partitions, neighbours);
        vectorized(
            #[inline(always)]
            || {
                while !self.layer.is_empty() {
                    let batches = self.layer[self.expanded..].chunks(BATCH);
                    for batch in batches.take(BATCHES_PER_CLOCK_CHECK) {
                        for node in batch {
                            let index = self.census.index(node.cost());
                            let children = node.moves(neighbours).bits().count_ones();
                            self.census.counts[index] += weight(node) * f64::from(children);
                        }
                        expander.expand(batch, self.census.region.keep(), &mut self.children);
                        self.expanded += batch.len();
                    }
                    if self.expanded == self.layer.len() {
                        self.thin();
                    }
                    if slice.is_over() {
                        break;
                    }
                }
            },
        );
        expander.generated
    }

    /// Makes the next layer from the children, by systematic resampling: along the line of one cost's
    /// weights, a node is kept for each of some evenly spaced points that falls on it.
    #[inline(always)]
    fn thin(&mut self) {
        let mut strata = vec![(0, 0.0); self.census.counts.len()];
        for child in &self.children {
            let (count, total) = &mut strata[self.census.index(child.cost())];
            (*count, *total) = (*count + 1, *total + weight(child));
        }
        let mut points: Vec<_> = (strata.into_iter())
            .map(|(count, total)| {
                (count > self.width).then(|| (total / self.width as f64, self.rng.f64()))
            })
            .collect();
        self.layer.clear();
        for child in &self.children {
            let weight = match &mut points[self.census.index(child.cost())] {
                Some((spacing, place)) => {
                    let next = *place + weight(child) / *spacing;
                    (next.floor() - mem::replace(place, next).floor()) * *spacing
                }
                None => weight(child),
            };
            if weight > 0.0 {
                self.layer.push(Node { ancestor: (weight as f32).to_bits(), ..*child });
            }
        }
        self.children.clear();
        self.expanded = 0;
    }

    /// The census, or else the sampler again if it is not complete.
    pub fn finish(self) -> Result<Census, Box<Sampler>> {
        if self.layer.is_empty() { Ok(self.census) } else { Err(self.into()) }
    }
}
