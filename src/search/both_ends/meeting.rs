//! The two searches: one fills the filter, and the other meets it.

use std::sync::Arc;

use super::{
    End, Expander, Node, Region, Split,
    filter::{BoardHash, Filter, Slot},
};
use crate::{
    puzzle::{Cell, Move},
    search::{
        Bounds, Lease, MemoryBudget, OutOfMemory, Search, SearchStatus, SharedWork, TimeSlice,
        bounded::{AStarIdaStar, BATCH, Keep, MOST_CHILDREN, Pruning, Sweep},
    },
    tables::MAX_GROUPS,
};

/// Keeps the nodes of a region, and puts each in the filter as it is expanded.
struct Fill {
    region: Region,
    filter: Arc<Filter>,
}

impl Pruning<MAX_GROUPS, 4> for Fill {
    #[inline(always)]
    fn expand(&self, expander: &mut Expander<'_>, parents: &[Node], _: u16, nodes: &mut Vec<Node>) {
        let mut slots = [Slot::none(); BATCH];
        for (slot, parent) in slots.iter_mut().zip(parents) {
            *slot = self.filter.slot(BoardHash::of(parent.homes()));
        }
        expander.expand(parents, self.region.keep(), nodes);
        for slot in &slots[..parents.len()] {
            slot.insert();
        }
    }
}

/// Keeps the nodes of a region, and any others within the bound that are in the filter.
struct Meet {
    /// The blank's home, which is its name as a piece.
    blank: Cell,
    region: Region,
    filter: Arc<Filter>,
}

impl Pruning<MAX_GROUPS, 4> for Meet {
    #[inline(always)]
    fn expand(
        &self,
        expander: &mut Expander<'_>,
        parents: &[Node],
        bound: u16,
        nodes: &mut Vec<Node>,
    ) {
        expander.expand(parents, self.region.keep(), nodes);
        let (mut hashes, mut slots) =
            ([BoardHash::default(); BATCH], [Slot::none(); MOST_CHILDREN]);
        for (hash, parent) in hashes.iter_mut().zip(parents) {
            *hash = BoardHash::of(parent.homes());
        }
        for (slot, child) in slots.iter_mut().zip(expander.rejected()) {
            let [tile, from, to] = child.slide();
            let hash = hashes[child.parent() % BATCH].exchanged([(from, tile), (to, self.blank)]);
            *slot = self.filter.slot(hash);
        }
        let mut present = smallvec::SmallVec::<[_; MOST_CHILDREN]>::new();
        for (slot, child) in slots.iter().zip(expander.rejected()) {
            if slot.is_present() {
                present.push(child);
            }
        }
        if !present.is_empty() {
            expander.reconsider(parents, &present, Keep::Within(bound), nodes);
        }
    }
}

enum Stage {
    Touching(Arc<Sweep<Arc<Filter>>>),
    Filling(Box<dyn Search>),
    Meeting(Box<dyn Search>),
}

/// A search for any solution within a split's bound. Unlike other searches, it may give one that is
/// not the shortest, and it proves no lower bound until it ends.
pub struct Meeting {
    ends: [End; 2],
    split: Split,
    filter: Arc<Filter>,
    memory: Arc<MemoryBudget>,
    stage: Stage,
    /// The nodes of the stages before this one.
    nodes: u64,
}

impl Meeting {
    /// The filter is as large as `filter_lease`. The searches lease a few megabytes from `memory`.
    pub fn new(
        ends: [End; 2],
        split: Split,
        filter_lease: Lease,
        memory: &Arc<MemoryBudget>,
    ) -> Meeting {
        let filter = Arc::new(Filter::new(filter_lease));
        let stage = Stage::Touching(Arc::new(Sweep::new(Arc::clone(&filter), filter.huge_pages())));
        Meeting { ends, split, filter, memory: Arc::clone(memory), stage, nodes: 0 }
    }

    fn search_from(&self, end: usize, pruning: impl Pruning<MAX_GROUPS, 4>) -> Box<dyn Search> {
        let End { position, partitions } = &self.ends[end];
        // A search rounds its lower bound up to a solution's parity, which this bound has.
        let bounds = Bounds { lower: self.split.bound, upper: self.split.bound, ..Bounds::OPEN };
        let lease = self.memory.lease();
        Box::new(AStarIdaStar::new(Arc::clone(partitions), pruning, position, bounds, lease))
    }
}

impl Search for Meeting {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        let first = self.split.first;
        let (end, search) = match &mut self.stage {
            Stage::Touching(sweep) => {
                if sweep.run(slice) {
                    let (region, filter) = (self.split.regions[first].clone(), self.filter.clone());
                    self.stage = Stage::Filling(self.search_from(first, Fill { region, filter }));
                }
                return Ok(SearchStatus::Paused);
            }
            Stage::Filling(search) => (first, search),
            Stage::Meeting(search) => (1 - first, search),
        };
        Ok(match search.run(slice)? {
            SearchStatus::Solved(moves) if end == 1 => {
                SearchStatus::Solved(moves.into_iter().rev().map(Move::reverse).collect())
            }
            SearchStatus::AboveUpperBound if end == first => {
                self.nodes += search.nodes();
                let (region, filter) = (self.split.regions[1 - end].clone(), self.filter.clone());
                let blank = self.ends[end].position.layout().blank();
                self.stage =
                    Stage::Meeting(self.search_from(1 - end, Meet { blank, region, filter }));
                SearchStatus::Paused
            }
            status => status,
        })
    }

    fn lower_bound(&self) -> u32 {
        0
    }

    fn nodes(&self) -> u64 {
        match &self.stage {
            Stage::Touching(_) => 0,
            Stage::Filling(search) | Stage::Meeting(search) => self.nodes + search.nodes(),
        }
    }

    fn shared_work(&self) -> Option<Arc<dyn SharedWork>> {
        match &self.stage {
            Stage::Touching(sweep) => Some(sweep.clone()),
            Stage::Filling(search) | Stage::Meeting(search) => search.shared_work(),
        }
    }
}
