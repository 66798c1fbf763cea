//! Every shortest solution of a position, as a graph of the positions that they pass through.
//!
//! A search finds one shortest solution, and its move automaton drops others that are just as short.
//! So the graph is grown a layer at a time, with a search for each move that leaves it: the move is
//! a best move if a solution that is one step shorter follows it. Solutions that meet share all
//! that comes after, so counting them takes no longer when there are millions.

use std::{mem, ops::Range};

use rustc_hash::FxHashMap;

use super::{
    Limit, Options,
    context::SearchContext,
    proof::{Method, Proof},
};
use crate::{
    puzzle::{Frame, Move, MoveSet, Position},
    search::{Bounds, Lease},
    tables::Tables,
};

/// Up to this many moves, a search with no tables ends before one with tables is well started.
pub(super) const SHORT_SOLUTION: u32 = 20;

/// The solutions that are written out between readings of the clock.
const SOLUTIONS_PER_CHECK: usize = 64;

/// The greatest count, which every front end's integers hold.
const MOST_COUNTED: u64 = i64::MAX as u64;

/// A position of the newest layer.
struct Node {
    position: Position,
    /// One of its shortest solutions, the last move first.
    solution: Vec<Move>,
    /// The moves that do not lead back to the layer before.
    forward_moves: MoveSet,
    /// In how many ways the first position leads here.
    paths: u64,
}

/// A best move. Nodes are numbered layer by layer.
#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    step: Move,
    child: u32,
}

/// The positions on the shortest solutions of one position, as far as they have been found.
pub(super) struct SolutionGraph {
    layer: Vec<Node>,
    /// The number of the layer's first node.
    first: u32,
    /// How far the layer is from the goal.
    steps_left: u32,
    links: Vec<Link>,
    /// For the searches, which are never a named one.
    options: Options,
    lease: Lease,
}

impl SolutionGraph {
    /// The graph's first layer, given one shortest solution.
    pub fn new(
        position: &Position,
        solution: &[Move],
        options: &Options,
        lease: Lease,
    ) -> SolutionGraph {
        let root = Node {
            position: position.clone(),
            solution: solution.iter().rev().copied().collect(),
            forward_moves: position.shape().moves(position.blank()),
            paths: 1,
        };
        let steps_left = solution.len() as u32;
        let options = Options { algorithm: None, ..*options };
        SolutionGraph { layer: vec![root], first: 0, steps_left, links: Vec::new(), options, lease }
    }

    /// Every first move of a shortest solution.
    pub async fn best_moves(&mut self, context: &mut SearchContext<'_>) -> Result<MoveSet, Limit> {
        if self.links.is_empty() && self.steps_left > 0 {
            self.grow(context).await?;
        }
        Ok(self.links.iter().filter(|link| link.parent == 0).map(|link| link.step).collect())
    }

    /// Completes the graph, and counts its solutions. The goal has one, of no moves.
    pub async fn count(&mut self, context: &mut SearchContext<'_>) -> Result<u64, Limit> {
        while self.steps_left > 0 {
            self.grow(context).await?;
        }
        let count = self.layer.iter().fold(0u64, |sum, node| sum.saturating_add(node.paths));
        if count > MOST_COUNTED { Err(Limit::Memory) } else { Ok(count) }
    }

    /// The first `most` solutions of a complete graph, in the user's letters and the order `UDLR`.
    pub async fn list(
        mut self,
        context: &mut SearchContext<'_>,
        frame: &Frame,
        most: usize,
    ) -> Result<Vec<String>, Limit> {
        self.links.sort_unstable_by_key(|link| (link.parent, frame.user_move(link.step)));
        let links_from = |node: u32| {
            let start = |node| self.links.partition_point(|link| link.parent < node);
            start(node)..start(node + 1)
        };
        // For each node of the current solution, its link that is taken and those still to take.
        let (mut path, mut solutions) = (Vec::<Range<usize>>::new(), Vec::new());
        let (graph_bytes, mut bytes) = (self.lease.bytes(), 0);
        while solutions.len() < most {
            let mut node = path.last().map_or(0, |links| self.links[links.start].child);
            while node < self.first {
                path.push(links_from(node));
                node = self.links[path[path.len() - 1].start].child;
            }
            let letters = path.iter().map(|links| frame.letter(self.links[links.start].step));
            let letters: String = letters.collect();
            bytes += Options::LISTED_BYTES + letters.len();
            if bytes > Options::LIST_BYTES {
                break;
            }
            self.lease.resize(graph_bytes + bytes)?;
            solutions.push(letters);
            while path.pop_if(|links| links.len() == 1).is_some() {}
            let Some(links) = path.last_mut() else { break };
            links.start += 1;
            if solutions.len().is_multiple_of(SOLUTIONS_PER_CHECK) && context.task.is_slice_over() {
                context.yield_now().await;
            }
        }
        Ok(solutions)
    }

    /// Finds the best moves of the newest layer, and so the next layer.
    async fn grow(&mut self, context: &mut SearchContext<'_>) -> Result<(), Limit> {
        let mut parents = mem::take(&mut self.layer);
        let first_parent = self.first;
        self.first += parents.len() as u32;
        self.steps_left -= 1;
        // For each child that has been tried, its place in the layer if it has one.
        let mut tried = FxHashMap::<Position, Option<usize>>::default();
        // The known solutions go first, since other parents' moves may join them.
        for is_known in [true, false] {
            for (parent, number) in parents.iter_mut().zip(first_parent..) {
                let known = *parent.solution.last().expect("it is not the goal");
                for step in parent.forward_moves.filter(|&step| (step == known) == is_known) {
                    let mut child = parent.position.clone();
                    child.slide(step);
                    let place = match tried.get(&child) {
                        Some(&place) => place,
                        None => {
                            let solution = match is_known {
                                true => Some(parent.solution[..parent.solution.len() - 1].to_vec()),
                                false => {
                                    solution_of(context, &child, self.steps_left, &self.options)
                                        .await?
                                }
                            };
                            let place = solution.map(|solution| self.add(&child, solution));
                            *tried.entry(child).or_insert(place)
                        }
                    };
                    let Some(place) = place else { continue };
                    let node = &mut self.layer[place];
                    node.paths = node.paths.saturating_add(parent.paths);
                    node.forward_moves = node.forward_moves.without(step.reverse());
                    self.links.push(Link {
                        parent: number,
                        step,
                        child: self.first + place as u32,
                    });
                }
                let node_bytes =
                    size_of::<Node>() + parent.position.homes().len() + parent.solution.len();
                let nodes = (self.first - first_parent) as usize + 2 * tried.capacity();
                let bytes = nodes * node_bytes + self.links.capacity() * size_of::<Link>();
                self.lease.resize(bytes.max(self.lease.bytes()))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, position: &Position, solution: Vec<Move>) -> usize {
        let forward_moves = position.shape().moves(position.blank());
        self.layer.push(Node { position: position.clone(), solution, forward_moves, paths: 0 });
        self.layer.len() - 1
    }
}

/// A solution of `steps` moves, the last first, of a position that has no shorter one.
async fn solution_of(
    context: &mut SearchContext<'_>,
    position: &Position,
    steps: u32,
    options: &Options,
) -> Result<Option<Vec<Move>>, Limit> {
    if position.manhattan() > steps {
        return Ok(None);
    } else if context.time_left().is_zero() {
        return Err(Limit::Time);
    }
    let method = match Method::choose(context.engine, position, options) {
        Method::Tables(cached) if matches!(cached.tables, Tables::Exact(_)) => {
            Method::Tables(cached)
        }
        _ if steps <= SHORT_SOLUTION => Method::Manhattan,
        method => method,
    };
    let mut proof = Proof::new(position, method, Bounds { lower: steps, upper: steps });
    let mut solution = proof.finish(context).await?;
    solution.iter_mut().for_each(|moves| moves.reverse());
    Ok(solution)
}
