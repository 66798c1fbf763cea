//! Every shortest solution of a position, as a graph of the positions that they pass through.
//!
//! A board that has pattern tables and is not hard gets the whole graph from one search. Any other search
//! finds one shortest solution, and its move automaton drops others that are just as short. So the
//! graph is then grown a layer at a time, with a search for each step that leaves it: the step
//! belongs if a solution that is one step shorter follows it. Solutions that meet share all
//! that comes after, so counting them takes no longer when there are millions.

use std::{collections::hash_map::Entry, mem, ops::Range};

use rustc_hash::FxHashMap;

use super::{Limit, Options, context::SearchContext, within::shortest_within};
use crate::{
    puzzle::{Frame, Move, MoveSet, Position, Slide},
    search::{
        Bounds, Lease,
        bounded::{self, Link},
    },
    tables::Tables,
};

/// The solutions that are written out between readings of the clock.
const SOLUTIONS_PER_CHECK: usize = 64;

/// The greatest count, which every front end's integers hold.
const MOST_COUNTED: u64 = i64::MAX as u64;

/// After a proof of more nodes than this, one search for all solutions would not fit.
const MOST_NODES_OF_EASY_PROOF: u64 = 1 << 19;

/// A position of the newest layer.
struct Node {
    position: Position,
    /// One of its shortest solutions, the last step first.
    solution: Vec<Slide>,
    /// The directions in which a shortest solution may go on.
    forward_moves: MoveSet,
}

impl Node {
    fn new(position: Position, solution: Vec<Slide>) -> Node {
        Node { position, solution, forward_moves: MoveSet::ALL }
    }
}

fn last_first(position: &Position, solution: &[Move]) -> Vec<Slide> {
    position.metric().split(solution).rev().collect()
}

/// The positions on the shortest solutions of one position, as far as they have been found.
pub(super) struct SolutionGraph<'a> {
    root: &'a Position,
    length: u32,
    /// Whether its proof was short enough for one search to be tried.
    is_easy: bool,
    layer: Vec<Node>,
    /// The number of the layer's first node.
    first: u32,
    /// How far the layer is from the goal.
    steps_left: u32,
    /// The steps of the solutions, layer by layer.
    links: Vec<Link>,
    lease: Lease,
}

impl<'a> SolutionGraph<'a> {
    /// The graph's first layer, given the shortest solution that `context` has just proven.
    pub fn new(context: &SearchContext<'_>, root: &'a Position, solution: &[Move]) -> Self {
        let solution = last_first(root, solution);
        let length = solution.len() as u32;
        SolutionGraph {
            root,
            length,
            is_easy: context.stats.nodes <= MOST_NODES_OF_EASY_PROOF,
            layer: vec![Node::new(root.clone(), solution)],
            first: 0,
            steps_left: length,
            links: Vec::new(),
            lease: context.engine.search_memory.lease(),
        }
    }

    /// Every first move of a shortest solution.
    pub async fn best_moves(&mut self, context: &mut SearchContext<'_>) -> Result<MoveSet, Limit> {
        if self.links.is_empty() && self.steps_left > 0 {
            self.grow(context).await?;
        }
        Ok(self
            .links
            .iter()
            .filter(|link| link.parent == 0)
            .map(|link| link.slide.step())
            .collect())
    }

    /// Completes the graph, and counts its solutions. The goal has one, of no moves.
    pub async fn count(&mut self, context: &mut SearchContext<'_>) -> Result<u64, Limit> {
        if self.steps_left > 0
            && let Some(links) = self.search_all(context).await?
        {
            self.lease.resize(links.capacity() * size_of::<Link>())?;
            let goal = links.last().expect("the root is not the goal").child;
            (self.links, self.first, self.steps_left) = (links, goal, 0);
        }
        while self.steps_left > 0 {
            self.grow(context).await?;
        }
        let count = self.paths().into_iter().skip(self.first as usize).fold(0, u64::saturating_add);
        if count > MOST_COUNTED { Err(Limit::Memory) } else { Ok(count) }
    }

    /// For each node, in how many ways the root leads to it.
    fn paths(&self) -> Vec<u64> {
        let last = self.links.iter().map(|link| link.child as usize).max();
        let mut paths = vec![0u64; last.unwrap_or(0) + 1];
        paths[0] = 1;
        for link in &self.links {
            let (parent, child) = (link.parent as usize, link.child as usize);
            paths[child] = paths[child].saturating_add(paths[parent]);
        }
        paths
    }

    /// Every link, if one search with pattern tables can find them in the memory that there is.
    async fn search_all(
        &self,
        context: &mut SearchContext<'_>,
    ) -> Result<Option<Vec<Link>>, Limit> {
        let applies = self.is_easy && self.root.colouring().is_none();
        let cached = context.engine.tables.get(self.root.layout()).clone().filter(|_| applies);
        let Some(Tables::Heuristic(tables)) = cached.as_ref().map(|cached| &cached.tables) else {
            return Ok(None);
        };
        let (lease, counted) = (context.engine.search_memory.lease(), context.stats.nodes);
        let mut search = bounded::all_solutions(tables, self.root, self.length, lease);
        while !context.time_left().is_zero() {
            let (found, _) =
                context.run_slice(context.time_left(), |slice| search.run(slice)).await;
            context.stats.nodes = counted + search.nodes();
            context.report(self.length, None, None);
            if !matches!(found, Ok(None)) || context.should_release_memory() {
                return Ok(found.ok().flatten());
            }
        }
        Err(Limit::Time)
    }

    /// The first `most` solutions of a complete graph, in the user's letters. They are ordered by
    /// their first step that differs: in the order `UDLR`, and then the shorter slide first.
    pub async fn list(
        mut self,
        context: &mut SearchContext<'_>,
        frame: &Frame,
        most: usize,
    ) -> Result<Vec<String>, Limit> {
        self.links.sort_unstable_by_key(|Link { parent, slide, .. }| {
            (*parent, frame.user_move(slide.step()), slide.tiles())
        });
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
            let moves = path.iter().flat_map(|links| self.links[links.start].slide.moves());
            let letters: String = moves.map(|step| frame.letter(step)).collect();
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

    /// Finds the best steps from the newest layer, and so the next layer.
    async fn grow(&mut self, context: &mut SearchContext<'_>) -> Result<(), Limit> {
        let parents = mem::take(&mut self.layer);
        let first_parent = self.first;
        self.first += parents.len() as u32;
        self.steps_left -= 1;
        // For each child that has been tried, its place in the layer if it has one.
        let mut tried = FxHashMap::<Position, Option<usize>>::default();
        // The known solutions go first, since other parents' steps may join them.
        for is_known in [true, false] {
            for (parent, number) in parents.iter().zip(first_parent..) {
                let (&known, rest) = parent.solution.split_last().expect("it is not the goal");
                let slides = parent.position.slides(parent.forward_moves);
                for slide in slides.filter(|&slide| (slide == known) == is_known) {
                    let place = match tried.entry(parent.position.after(slide)) {
                        Entry::Occupied(tried) => *tried.get(),
                        Entry::Vacant(untried) => {
                            let (child, steps) = (untried.key(), self.steps_left);
                            let first_moves = child.metric().onward(slide.step());
                            let mut bounds = Bounds { lower: steps, upper: steps, first_moves };
                            let solution = match is_known {
                                true => Some(rest.to_vec()),
                                false => (shortest_within(context, child, &mut bounds).await?)
                                    .map(|moves| last_first(child, &moves)),
                            };
                            let place = solution.is_some().then_some(self.layer.len());
                            self.layer.extend(solution.map(|rest| Node::new(child.clone(), rest)));
                            *untried.insert(place)
                        }
                    };
                    let Some(place) = place else { continue };
                    let node = &mut self.layer[place];
                    node.forward_moves &= node.position.metric().onward(slide.step());
                    self.links.push(Link {
                        parent: number,
                        slide,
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
}
