//! A*+IDA* (Bu and Korf, 2019), with pattern tables as the heuristic.
//!
//! The search starts as A*, and stores its tree. When the bound rises, it carries on from the
//! tree's leaves, the most promising first. Once the tree is full it changes to IDA*: each
//! iteration searches depth first below each leaf, and other threads may take some of the leaves.
//! When the goal is found below a leaf, the search starts again with that leaf as its root.

use std::{mem, sync::Arc};

use super::{
    automaton::AutomatonState,
    depth_first::{Leaves, NODES_PER_CLOCK_CHECK, Space},
    expand::{BATCH, Expander, Pruning},
    first_bound,
    node::Node,
    sweep::Sweep,
    tree::Tree,
};
use crate::{
    puzzle::{Move, Neighbours, Position},
    search::{Bounds, Lease, OutOfMemory, Search, SearchStatus, SharedWork, TimeSlice, spare},
    sys::bits::vectorized,
    tables::Partition,
};

/// The most nodes in the tree. A search with two groups is short, and gains most if its tree stays
/// in the second-level cache. A longer one gains more from having many leaves to put in order,
/// unless it has only one bound to search.
const fn tree_limit(groups: usize, partitions: usize) -> usize {
    if groups <= 2 || partitions > 2 { 1 << 14 } else { 1 << 16 }
}

/// The most leaves that A* expands together.
const LARGEST_BATCH: usize = 32;

/// How many leaves A* expands together, when its tree has `nodes`. A larger batch overlaps more
/// cache misses, but departs further from best-first order, which costs a small tree most.
fn best_first_batch(nodes: usize) -> usize {
    const SMALLEST: usize = 2;
    const TREE_NODES_PER_EXTRA_LEAF: usize = 32;
    (SMALLEST + nodes / TREE_NODES_PER_EXTRA_LEAF).min(LARGEST_BATCH)
}

/// How a spell of A* ended.
enum Growth {
    Paused,
    /// This node of the tree is the goal.
    Solved(u32),
    Full,
    AboveUpperBound,
}

/// The search whose nodes are `Node<G, P>`, and are pruned by `R`.
pub struct AStarIdaStar<const G: usize, const P: usize, R: Pruning<G, P>> {
    space: Arc<Space<P, R>>,
    tree: Arc<Tree<G, P>>,
    /// The IDA* iteration that is under way, if the tree is full.
    sweep: Option<Arc<Sweep<Leaves<G, P, R>>>>,
    /// How many threads the lease has stacks for.
    most_walks: usize,
    /// The moves from the start to the tree's root.
    moves: Vec<Move>,
    bound: u32,
    upper: u32,
    /// The nodes generated before the current sweep.
    nodes: u64,
    lease: Lease,
}

impl<const G: usize, const P: usize, R: Pruning<G, P>> AStarIdaStar<G, P, R> {
    pub fn new(
        partitions: Arc<[Partition; P]>,
        pruning: R,
        position: &Position,
        bounds: Bounds,
        mut lease: Lease,
    ) -> Self {
        let mut root = vectorized(
            #[inline(always)]
            || Node::root(&partitions, position),
        );
        root.automaton = AutomatonState::starting_with(bounds.first_moves);
        let bound = first_bound(root.cost().f.into(), bounds);
        let spare = spare::take::<Arc<Tree<G, P>>>();
        let spare = spare.filter(|tree| lease.resize(tree.bytes(0)).is_ok());
        let mut tree = spare.map_or_else(|| Arc::new(Tree::new()), |tree| *tree);
        Arc::make_mut(&mut tree).reset(root, bound);
        let neighbours = Neighbours::of(position.shape());
        AStarIdaStar {
            space: Arc::new(Space { partitions, neighbours, pruning }),
            tree,
            sweep: None,
            most_walks: 1,
            moves: Vec::new(),
            bound,
            upper: bounds.upper.min(u16::MAX.into()),
            nodes: 0,
            lease,
        }
    }

    /// A*: adds the children of the best leaves within the bound to the tree, again and again.
    #[inline(always)]
    fn grow(&mut self, slice: TimeSlice) -> Result<Growth, OutOfMemory> {
        let (space, tree) = (&*self.space, Arc::make_mut(&mut self.tree));
        let mut expander = Expander::new(&space.partitions, space.neighbours);
        let mut batch = Vec::with_capacity(BATCH);
        let mut goal = tree.nodes[0].is_goal().then_some(0);
        let mut next_check = self.nodes + NODES_PER_CLOCK_CHECK;
        while self.bound <= self.upper {
            if let Some(goal) = goal {
                return Ok(Growth::Solved(goal));
            } else if !make_room(tree, &mut self.lease) {
                return Ok(Growth::Full);
            } else if self.nodes >= next_check {
                next_check = self.nodes + NODES_PER_CLOCK_CHECK;
                self.lease.resize(self.lease.bytes().max(tree.bytes(0)))?;
                if slice.is_over() {
                    return Ok(Growth::Paused);
                }
            }
            batch.clear();
            // The last bound that is allowed mostly finds nothing, and then order does not matter.
            let size = if self.bound == self.upper {
                LARGEST_BATCH
            } else {
                best_first_batch(tree.nodes.len())
            };
            tree.take_best(self.bound, size, &mut batch);
            if batch.is_empty() {
                self.bound += 2;
                continue;
            }
            space.pruning.expand(&mut expander, &batch, self.upper as u16, &mut tree.nodes);
            self.nodes += mem::take(&mut expander.generated);
            goal = tree.queue_new(self.bound);
        }
        Ok(Growth::AboveUpperBound)
    }

    /// Starts an IDA* iteration below some of the tree's leaves.
    fn begin_sweep(&mut self, order: Vec<u32>) {
        let (space, tree, count) = (Arc::clone(&self.space), Arc::clone(&self.tree), order.len());
        let leaves = Leaves { space, tree, order, bound: self.bound as u16 };
        self.sweep.insert(Arc::new(Sweep::new(leaves, count))).limit_walks(self.most_walks);
    }
}

/// Whether the tree may take another batch of children.
#[inline(always)]
fn make_room<const G: usize, const P: usize>(tree: &mut Tree<G, P>, lease: &mut Lease) -> bool {
    let (needed, most) = (tree.nodes.len() + 4 * LARGEST_BATCH, tree_limit(G, P));
    if needed <= tree.nodes.capacity().min(most) {
        return true;
    }
    let wanted = (2 * needed).min(most);
    // Leasing twice as much leaves memory for the depth-first stack. The first batch is never
    // refused, so that starting again from a leaf always makes progress.
    let granted =
        needed <= most && (lease.resize(2 * tree.bytes(wanted)).is_ok() || tree.nodes.len() == 1);
    if granted {
        tree.reserve(wanted);
    }
    granted
}

impl<const G: usize, const P: usize, R: Pruning<G, P>> Search for AStarIdaStar<G, P, R> {
    fn run(&mut self, slice: TimeSlice) -> Result<SearchStatus, OutOfMemory> {
        while self.bound <= self.upper {
            let Some(sweep) = &self.sweep else {
                match vectorized(
                    #[inline(always)]
                    || self.grow(slice),
                )? {
                    Growth::Paused => return Ok(SearchStatus::Paused),
                    Growth::Solved(goal) => {
                        self.tree.path_to(goal, &mut self.moves);
                        return Ok(SearchStatus::Solved(mem::take(&mut self.moves)));
                    }
                    Growth::Full => self.begin_sweep(self.tree.leaves(Some(self.bound))),
                    Growth::AboveUpperBound => {}
                }
                continue;
            };
            if !sweep.run(slice) {
                let ((walks, stack), tree, held) =
                    (sweep.walks(), self.tree.bytes(0), self.lease.bytes());
                self.lease.resize(held.max(tree + stack))?;
                // More threads may join only once their stacks are leased too.
                if self.lease.resize(held.max(tree + 2 * walks * stack.max(tree / 2))).is_ok() {
                    self.most_walks = self.most_walks.max(2 * walks);
                    sweep.limit_walks(self.most_walks);
                }
                return Ok(SearchStatus::Paused);
            }
            self.nodes += sweep.nodes();
            let leaf = sweep.solution();
            self.sweep = None;
            if let Some(leaf) = leaf {
                self.tree.path_to(leaf, &mut self.moves);
                let root = self.tree.nodes[leaf as usize];
                Arc::make_mut(&mut self.tree).reset(root, self.bound);
            } else {
                self.bound += 2;
                if self.bound <= self.upper {
                    self.begin_sweep(self.tree.leaves(None));
                }
            }
        }
        Ok(SearchStatus::AboveUpperBound)
    }

    fn lower_bound(&self) -> u32 {
        self.bound
    }

    fn nodes(&self) -> u64 {
        self.nodes + self.sweep.as_ref().map_or(0, |sweep| sweep.nodes())
    }

    fn shared_work(&self) -> Option<Arc<dyn SharedWork>> {
        self.sweep.clone().map(|sweep| sweep as _)
    }
}

impl<const G: usize, const P: usize, R: Pruning<G, P>> Drop for AStarIdaStar<G, P, R> {
    fn drop(&mut self) {
        // A tree can take megabytes, so this one replaces any that is already kept.
        drop(spare::take::<Arc<Tree<G, P>>>());
        spare::keep(Box::new(Arc::clone(&self.tree)));
    }
}
