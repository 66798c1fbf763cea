//! A*'s tree, with its leaves in a bucket queue by [priority](Node::priority).

use super::node::Node;
use crate::puzzle::Move;

/// The buckets of the queue. Higher priorities share the last one.
const PRIORITIES: usize = 512;

/// Ends a list of leaves.
const NONE: u32 = u32::MAX;

/// Nodes whose `ancestor` is the index of their parent.
///
/// A leaf's cost is either within the bound, or exactly 2 above it. Each priority has a linked list
/// for either kind. When the bound rises by 2 the first kind is used up, so the two lists swap
/// roles.
#[derive(Clone)]
pub struct Tree<const G: usize, const P: usize> {
    pub nodes: Vec<Node<G, P>>,
    /// For each queued node, the next in its list.
    links: Vec<u32>,
    /// The first leaf of each list.
    heads: [u32; 2 * PRIORITIES],
    /// For each kind of leaf, a bit for each priority that has any.
    occupied: [[u64; PRIORITIES / 64]; 2],
}

/// Which of a priority's two lists holds the leaves of a cost.
#[inline(always)]
fn kind(cost: u32) -> usize {
    cost as usize / 2 % 2
}

impl<const G: usize, const P: usize> Tree<G, P> {
    pub fn new() -> Self {
        Tree {
            nodes: Vec::new(),
            links: Vec::new(),
            heads: [NONE; 2 * PRIORITIES],
            occupied: Default::default(),
        }
    }

    /// The memory that it holds once it has room for `nodes`, with a list of its leaves.
    pub fn bytes(&self, nodes: usize) -> usize {
        let each = size_of::<Node<G, P>>() + 2 * size_of::<u32>();
        size_of::<Self>() + nodes.max(self.nodes.capacity()) * each
    }

    /// Forgets everything, and starts again from `root`.
    pub fn reset(&mut self, root: Node<G, P>, bound: u32) {
        self.nodes.clear();
        self.links.clear();
        self.heads.fill(NONE);
        self.occupied = Default::default();
        self.nodes.push(root);
        self.queue_new(bound);
    }

    /// Makes room for `count` nodes in all.
    pub fn reserve(&mut self, count: usize) {
        self.nodes.reserve_exact(count - self.nodes.len());
        self.links.reserve_exact(count - self.links.len());
    }

    /// Queues the nodes that were added since the last call. Returns one that is the goal, if any
    /// is.
    #[inline(always)]
    pub fn queue_new(&mut self, bound: u32) -> Option<u32> {
        let mut goal = None;
        let new = (self.links.len() as u32..).zip(&self.nodes[self.links.len()..]);
        self.links.extend(new.map(|(index, node)| {
            if node.is_goal() {
                goal = Some(index);
            }
            let (priority, kind) =
                (node.priority().min(PRIORITIES - 1), kind(u32::from(node.cost().f).max(bound)));
            self.occupied[kind][priority / 64] |= 1 << (priority % 64);
            std::mem::replace(&mut self.heads[2 * priority + kind], index)
        }));
        goal
    }

    /// Moves the best leaves within `bound` to `batch`, until it has `count`.
    #[inline(always)]
    pub fn take_best(&mut self, bound: u32, count: usize, batch: &mut Vec<Node<G, P>>) {
        let kind = kind(bound);
        for word in 0..PRIORITIES / 64 {
            while self.occupied[kind][word] != 0 {
                let bit = self.occupied[kind][word].trailing_zeros() as usize;
                let list = 2 * (64 * word + bit) + kind;
                let leaf = self.heads[list];
                self.copy_as_parent(leaf, leaf, batch);
                self.heads[list] = self.links[leaf as usize];
                self.occupied[kind][word] ^= u64::from(self.heads[list] == NONE) << bit;
                if batch.len() == count {
                    return;
                }
            }
        }
    }

    /// The leaves, best first. If `only_within` is the bound at which they were queued, those above
    /// it are left out.
    pub fn leaves(&self, only_within: Option<u32>) -> Vec<u32> {
        let mut leaves = Vec::with_capacity(self.nodes.len());
        for (list, &head) in self.heads.iter().enumerate() {
            let mut leaf = head;
            while leaf != NONE && only_within.is_none_or(|bound| kind(bound) == list % 2) {
                leaves.push(leaf);
                leaf = self.links[leaf as usize];
            }
        }
        leaves
    }

    /// Copies a node to `batch`, marked so that its descendants have this `ancestor`.
    #[inline(always)]
    pub fn copy_as_parent(&self, index: u32, ancestor: u32, batch: &mut Vec<Node<G, P>>) {
        let at = batch.len();
        batch.extend_from_slice(std::slice::from_ref(&self.nodes[index as usize]));
        batch[at].ancestor = ancestor;
    }

    /// Appends the moves from the root to a node.
    pub fn path_to(&self, mut index: u32, moves: &mut Vec<Move>) {
        let start = moves.len();
        moves.reserve(self.nodes[index as usize].depth.into());
        while index != 0 {
            let node = &self.nodes[index as usize];
            moves.push(node.step);
            index = node.ancestor;
        }
        moves[start..].reverse();
    }
}
