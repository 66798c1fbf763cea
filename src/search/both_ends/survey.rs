//! Some censuses, which threads share out.

use std::sync::{Arc, OnceLock};

use super::{Census, End, Node, Region, census::Sampler};
use crate::search::{
    SharedWork, TimeSlice,
    bounded::{Claims, Subtrees, Sweep},
};

/// For each of some pairs of ends, a census from either end.
pub struct Survey(Arc<Sweep<Requests>>);

struct Requests {
    ends: Vec<[End; 2]>,
    regions: [Region; 2],
    width: usize,
    seed: u64,
    censuses: Vec<OnceLock<Census>>,
}

impl Subtrees for Requests {
    /// The census under way, and its number.
    type Walk = Option<(usize, Sampler)>;
    type Solution = ();

    fn start(&self) -> Self::Walk {
        None
    }

    fn bytes(walk: &Self::Walk) -> usize {
        walk.as_ref().map_or(0, |(_, sampler)| sampler.bytes())
    }

    fn walk(&self, walk: &mut Self::Walk, claims: &Claims<()>, slice: TimeSlice) -> (u64, bool) {
        let begin = |number: usize| {
            let (end, seed) = (number % 2, self.seed << 32 | number as u64);
            (
                number,
                Sampler::new(&self.ends[number / 2][end], &self.regions[end], self.width, seed),
            )
        };
        let mut nodes = 0;
        while let Some((number, mut sampler)) =
            walk.take().or_else(|| claims.take(1).next().map(begin))
        {
            nodes += sampler.run(slice);
            match sampler.finish() {
                Ok(census) => drop(self.censuses[number].set(census)),
                Err(sampler) => *walk = Some((number, *sampler)),
            }
            if slice.is_over() {
                return (nodes, true);
            }
        }
        (nodes, false)
    }
}

impl Survey {
    /// A survey of each end's region. Each layer keeps up to `width` nodes of each cost, and the
    /// error falls as the root of that grows.
    pub fn new(ends: Vec<[End; 2]>, regions: [Region; 2], width: usize, seed: u64) -> Survey {
        let count = 2 * ends.len();
        let requests =
            Requests { ends, regions, width, seed, censuses: vec![OnceLock::new(); count] };
        Survey(Arc::new(Sweep::new(requests, count)))
    }

    /// About the memory that each thread holds for each unit of width.
    pub const BYTES_PER_WIDTH: usize = 256 * size_of::<Node>();

    /// Samples until the slice is over. Returns the censuses once all are complete.
    pub fn run(&self, slice: TimeSlice) -> Option<Vec<[Census; 2]>> {
        let taken = |census: &OnceLock<Census>| census.get().expect("the sweep has ended").clone();
        let pairs = self.0.subtrees().censuses.as_chunks().0.iter();
        self.0.run(slice).then(|| pairs.map(|pair| pair.each_ref().map(taken)).collect())
    }

    /// The nodes that it has really generated.
    pub fn nodes(&self) -> u64 {
        self.0.nodes()
    }

    pub fn shared_work(&self) -> Arc<dyn SharedWork> {
        self.0.clone()
    }
}
