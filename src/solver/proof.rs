//! The exact search for one position, which changes to tables when they arrive.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Engine, Limit, Options,
    cache::{Cached, Effort, Standing, Wish},
    context::SearchContext,
    hard::HardProof,
};
use crate::{
    puzzle::{Metric, Move, Position},
    search::{
        Algorithm, Bounds, Search, SearchStatus, anytime::Team, bounded, cliques::CliqueSearch,
    },
    tables::{TableSet, Tables},
};

/// A board is easy while its search with tables has taken less than this. A search from both ends
/// takes about half as long to prepare.
const HEAD_START: Duration = Duration::from_millis(20);

/// How a proof searches.
#[derive(Clone)]
pub(super) enum Method {
    /// A breadth-first search that the caller named.
    Named(Algorithm),
    /// With no tables, to the end.
    NoTables,
    /// With no tables until the layout's arrive. Its time is charged to the table cache.
    UntilTables {
        may_wait: bool,
    },
    Tables(Arc<Cached>),
}

impl Method {
    /// The options' algorithm, or else the fastest method that can start now.
    pub fn choose(engine: &Engine, position: &Position, options: &Options) -> Method {
        match (options.algorithm, engine.tables.get(position.layout()).clone()) {
            (Some(algorithm), _) => Method::Named(algorithm),
            (None, Some(tables)) => Method::Tables(tables),
            _ if !engine.tables.covers(position.layout()) => Method::NoTables,
            _ => Method::UntilTables { may_wait: !options.accept_suboptimal },
        }
    }
}

enum State {
    /// The next slice starts a search from the lower bound.
    Unstarted,
    Running {
        search: Box<dyn Search>,
        /// Its nodes that the stats have. Helpers add to them between its slices.
        counted: u64,
    },
    Ended,
}

pub(super) struct Proof<'a> {
    position: &'a Position,
    state: State,
    method: Method,
    /// The lower bound rises with everything proven.
    bounds: Bounds,
    spent: Duration,
    /// The part of that with tables, and how much of it has gone towards the tables of its start.
    spent_with_tables: Duration,
    wished: Duration,
    /// When its time was last charged to the table cache.
    charged_at: Option<Instant>,
}

impl<'a> Proof<'a> {
    pub fn new(position: &'a Position, method: Method, bounds: Bounds) -> Proof<'a> {
        Proof {
            position,
            state: State::Unstarted,
            method,
            bounds,
            spent: Duration::ZERO,
            spent_with_tables: Duration::ZERO,
            wished: Duration::ZERO,
            charged_at: None,
        }
    }

    pub fn has_tables(&self) -> bool {
        matches!(self.method, Method::Tables(_))
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended)
    }

    pub fn lower_bound(&self) -> u32 {
        self.bounds.lower
    }

    pub fn spent(&self) -> Duration {
        self.spent
    }

    /// Drops the search's memory. It will start again from the bound that it has proven.
    pub fn release_memory(&mut self) {
        if !self.has_ended() {
            self.state = State::Unstarted;
        }
    }

    /// Searches for one slice.
    pub async fn advance(
        &mut self,
        context: &mut SearchContext<'_>,
    ) -> Result<SearchStatus, Limit> {
        let (position, bounds) = (self.position, self.bounds);
        let lease = || context.engine.search_memory.lease();
        let state = std::mem::replace(&mut self.state, State::Ended);
        let before = if let State::Running { counted, .. } = state { counted } else { 0 };
        let mut search = match (state, &self.method) {
            (State::Running { search, .. }, _) => search,
            (State::Ended, _) => panic!("the proof has ended"),
            (_, Method::Named(algorithm)) => algorithm.start(position, bounds, lease()),
            (_, Method::NoTables | Method::UntilTables { .. }) => match position.metric() {
                Metric::Single => bounded::with_manhattan(position, bounds, lease()),
                Metric::Multi => Algorithm::BidirectionalBfs.start(position, bounds, lease()),
            },
            (_, Method::Tables(cached)) => match &cached.tables {
                Tables::Heuristic(tables) => {
                    bounded::with_patterns(tables, position, bounds, lease())
                }
                Tables::Cliques(tables) => {
                    Box::new(CliqueSearch::new(Arc::clone(tables), position, bounds, lease()))
                }
                Tables::Exact(table) => {
                    let moves = table.solve(position);
                    self.bounds.lower = position.metric().steps(&moves);
                    let is_within = self.bounds.lower <= bounds.upper;
                    return Ok(if is_within {
                        SearchStatus::Solved(moves)
                    } else {
                        SearchStatus::AboveUpperBound
                    });
                }
            },
        };
        // A board that may wait for tables stops at half time to decide that, while they can still help.
        let most = match (&self.method, (context.limit / 2).checked_sub(context.spent())) {
            (Method::UntilTables { may_wait: true }, Some(to_half_time)) => to_half_time,
            _ => context.time_left(),
        };
        context.share(|| search.shared_work());
        let (status, took) = context.run_slice(most, |slice| search.run(slice)).await;
        let counted = search.nodes();
        context.stats.nodes += counted - before;
        if self.has_tables() {
            self.spent_with_tables += took;
        }
        self.spent += took;
        self.bounds.lower = match &status {
            Ok(SearchStatus::Solved(moves)) => position.metric().steps(moves),
            _ => bounds.lower.max(search.lower_bound()),
        };
        let standing = match status {
            Ok(SearchStatus::Paused) if context.spent() < context.limit / 2 => Standing::Early,
            Ok(SearchStatus::Paused) if context.spent() < context.limit => Standing::Late,
            // A search with no tables that has filled its memory may yet go on with them.
            Err(_) if context.spent() < context.limit => Standing::Late,
            Ok(SearchStatus::Paused) | Err(_) => Standing::Failed,
            Ok(_) => Standing::Solved,
        };
        if status == Ok(SearchStatus::Paused) {
            self.state = State::Running { search, counted };
        } else {
            drop(search);
        }
        let had_tables = self.has_tables();
        context.report(self.bounds.lower, None, None);
        self.charge(context, took, standing).await;
        if status.is_err() && !had_tables && self.has_tables() {
            self.state = State::Unstarted;
            return Ok(SearchStatus::Paused);
        }
        Ok(status?)
    }

    /// Charges time spent without tables to the cache, and changes to the tables if they are there.
    pub async fn charge(
        &mut self,
        context: &mut SearchContext<'_>,
        latest: Duration,
        standing: Standing,
    ) {
        let Method::UntilTables { may_wait } = self.method else { return };
        let (cache, layout) = (&context.engine.tables, self.position.layout());
        let now = context.task.now();
        let elapsed = self.charged_at.replace(now).map_or(latest, |before| now - before);
        let effort = Effort {
            latest,
            elapsed,
            total: self.spent,
            time_left: context.time_left(),
            standing,
            may_wait,
        };
        let mut tables = None;
        // The first fetch may be a load alone. If that fails, a build may still be worth waiting for.
        for effort in [effort, Effort { latest: Duration::ZERO, elapsed: Duration::ZERO, ..effort }]
        {
            let Some(pending) = cache.charge(layout, effort) else { break };
            tables = context.wait_for(pending).await.ok();
            if tables.is_some() {
                break;
            }
        }
        if let Some(tables) = tables.or_else(|| cache.get(layout).clone()) {
            self.method = Method::Tables(tables);
            self.release_memory();
        }
    }

    /// The proof from both ends, if the board has turned out to be hard and its start's tables are there.
    pub async fn harden(
        &mut self,
        context: &mut SearchContext<'_>,
        may_wait: bool,
    ) -> Option<HardProof<'a>> {
        let Method::Tables(goal_tables) = &self.method else { return None };
        let is_late = context.spent() >= context.limit / 2;
        if !TableSet::BOTH_ENDS_CELLS.contains(&self.position.shape().cells())
            || context.spent() < HEAD_START
            || may_wait && self.spent_with_tables < HEAD_START
            || context.time_left() < HEAD_START
        {
            return None;
        }
        let (cache, set) = (&context.engine.tables, self.position.layout_as_goal().into());
        let saving =
            self.spent_with_tables - std::mem::replace(&mut self.wished, self.spent_with_tables);
        let wish = Wish { saving, is_urgent: may_wait && is_late, may_wait };
        let goal_tables = Arc::clone(goal_tables);
        let start_tables = match cache.wish(set, wish) {
            Some(pending) => context.wait_for(pending).await.ok()?,
            None => cache.get(set).clone()?,
        };
        self.release_memory();
        Some(HardProof::new(self.position, [start_tables, goal_tables], self.bounds, may_wait))
    }

    /// Hands over to the proof from both ends, until that ends or the time is up. `team` keeps the
    /// shortest solution that is found.
    pub fn finish_hard(
        &mut self,
        context: &mut SearchContext<'_>,
        mut hard: HardProof<'a>,
        team: &Arc<Team>,
    ) -> impl Future<Output = Result<(), Limit>> {
        // It is large, and would otherwise be part of every board's future.
        Box::pin(async move {
            let result = hard.run(context, team).await;
            self.bounds.lower = hard.lower_bound();
            result
        })
    }

    /// Searches to the end: a shortest solution, or none if all are above the upper bound.
    pub async fn finish(
        &mut self,
        context: &mut SearchContext<'_>,
    ) -> Result<Option<Vec<Move>>, Limit> {
        loop {
            match self.advance(context).await? {
                SearchStatus::Solved(moves) => return Ok(Some(moves)),
                SearchStatus::AboveUpperBound => return Ok(None),
                SearchStatus::Paused if context.time_left().is_zero() => return Err(Limit::Time),
                SearchStatus::Paused if context.should_release_memory() => {
                    self.release_memory();
                    context.yield_now().await;
                }
                SearchStatus::Paused => {
                    if let Some(hard) = self.harden(context, true).await {
                        let team =
                            Arc::new(Team::new(self.position, &context.engine.search_memory));
                        self.finish_hard(context, hard, &team).await?;
                        return Ok(
                            Some(team.best()).filter(|best| best.len() as u32 <= self.bounds.upper)
                        );
                    }
                }
            }
        }
    }

    /// Searches to the end, where there is no upper bound.
    pub async fn solve(&mut self, context: &mut SearchContext<'_>) -> Result<Vec<Move>, Limit> {
        Ok(self.finish(context).await?.expect("a solvable position has a solution"))
    }
}
