//! Proving a hard board from both ends, and dividing its time between the parts of that proof.
//!
//! Beams find a solution of some length `L`, which is usually the shortest. It is proven so by one
//! search that finds none of `L - 2`. A census predicts what that search will cost, and small shares of
//! that cost go to whatever may lower it: wider beams, and a choice of partitions.

#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use super::{
    Limit,
    cache::{Cached, Wish},
    context::SearchContext,
};
use crate::{
    puzzle::Position,
    search::{
        Bounds, Lease, Search, SearchStatus, SharedWork,
        anytime::Team,
        both_ends::{Census, End, Meeting, Region, Split, Survey, Tournament},
    },
    tables::{Partition, TableSet, Tables},
};

/// The beams' time before anything is predicted.
const FIRST_BEAMS: Duration = Duration::from_millis(6);

/// A round of beams' share of the predicted time: before the partitions are chosen, and in the end. A solution
/// that is two moves too long makes the proof several times as long.
const EARLY_BEAM_SHARE: f64 = 0.02;
const BEAM_SHARE: f64 = 0.1;

/// Their share of the time left if the proof will not fit, when a shorter solution may make it fit.
const HOPEFUL_BEAM_SHARE: f64 = 0.25;

/// Wide beams seldom miss, so for a proof longer than this their time grows only as its square root.
const LONG_PROOF: Duration = Duration::from_secs(40);

/// Each round of beams takes so many times as long as all before it, at most and at least.
const BEAM_GROWTH: [f64; 2] = [6.0, 1.5];

/// The shares of the predicted time for the census, and for choosing partitions.
const CENSUS_SHARE: f64 = 0.015;
const TOURNAMENT_SHARE: f64 = 0.1;

/// The least and the greatest width of a census. At the greatest, it is good to about a fifth.
const WIDTHS: [usize; 2] = [12, 256];

/// A census looks no further than this above the lower bound. Its cost grows as the square, and a search
/// that far takes at least a million times as long as the last.
const HORIZON: u32 = 32;

/// The share of the time that the catalogue usually saves, with a tournament's cost taken off.
const CATALOGUE_SAVING: f64 = 0.35;

/// The time a node on one worker, until a search has run for long enough to measure it.
const GUESSED_SECONDS_PER_NODE: f64 = 30e-9;
const MEASURABLE: Duration = Duration::from_millis(20);

/// A long search is preceded by one whose bound is this much lower, and which takes a few hundredths
/// as long. That measures the speed, and proves most of the lower bound early.
const REHEARSAL_GAP: u32 = 4;
const REHEARSED: Duration = Duration::from_secs(1);

/// A search is expected to fit the time left if it is predicted to take no more than this share.
const FITTING_SHARE: f64 = 0.9;

/// If any solution will do and the proof will not fit, the lower bound gets at most this share of the
/// limit, and the beams get the rest. It aims for half as much, since a search that is cut short is lost.
const LOWER_BOUND_SHARE: f64 = 0.4;

pub(super) struct HardProof<'a> {
    position: &'a Position,
    /// The tables in use, which the cache must not count as idle.
    held: Vec<Arc<Cached>>,
    ends: [End; 2],
    /// The lower bound rises with everything proven.
    bounds: Bounds,
    /// False if the caller would rather have a short solution than a high lower bound.
    needs_proof: bool,
    /// The census of `ends`, its width, and its bound.
    census: Option<([Census; 2], usize, u32)>,
    /// What the first census took for each unit of width, on one worker.
    seconds_per_width: f64,
    /// Whether the catalogue has been asked for.
    has_wished: bool,
    beam_time: Duration,
    /// What the latest long search took for each node, on all the workers that it had.
    seconds_per_node: Option<f64>,
    /// The nodes that the proof is still expected to generate.
    nodes_needed: Option<f64>,
}

/// The partitions in some tables toward the start, and in some toward the goal.
fn partitions(position: &Position, tables: [&Cached; 2]) -> [Vec<Partition>; 2] {
    let targets = [position, &Position::goal(position.layout())];
    [0, 1].map(|end| match &tables[end].tables {
        Tables::Heuristic(database) => database.toward(targets[end]),
        _ => unreachable!("a board that is searched has pattern tables"),
    })
}

impl<'a> HardProof<'a> {
    /// A proof with the tables of the start's class and of the goal's.
    pub fn new(
        position: &'a Position,
        tables: [Arc<Cached>; 2],
        bounds: Bounds,
        needs_proof: bool,
    ) -> HardProof<'a> {
        let toward = partitions(position, [&tables[0], &tables[1]]);
        HardProof {
            position,
            ends: End::both(position, toward.each_ref().map(|all| [&all[0], &all[1]])),
            held: tables.into(),
            bounds,
            needs_proof,
            census: None,
            seconds_per_width: 0.0,
            has_wished: false,
            beam_time: Duration::ZERO,
            seconds_per_node: None,
            nodes_needed: None,
        }
    }

    pub fn lower_bound(&self) -> u32 {
        self.bounds.lower
    }

    /// The greatest length that is still to be ruled out, if any is.
    fn target(&self, team: &Team) -> Option<u32> {
        let shorter = (team.best().len() as u32).checked_sub(2)?.min(self.bounds.upper);
        // The lower bound has a solution's parity.
        Some(self.bounds.lower + shorter.checked_sub(self.bounds.lower)? / 2 * 2)
    }

    /// Searches until `team`'s solution is proven shortest, or all are proven to be above the bounds.
    pub async fn run(
        &mut self,
        context: &mut SearchContext<'_>,
        team: &Arc<Team>,
    ) -> Result<(), Limit> {
        self.shorten(context, team, FIRST_BEAMS).await;
        let mut lower_bound_time = context.limit.mul_f64(LOWER_BOUND_SHARE);
        while let Some(target) = self.target(team) {
            let time_left = context.time_left();
            if time_left.is_zero() {
                return Err(Limit::Time);
            }
            let Some((_, width, horizon)) =
                self.census.as_ref().filter(|(.., end)| *end >= self.bounds.lower)
            else {
                self.take_census(context, team, target, WIDTHS[0]).await?;
                continue;
            };
            let (width, is_in_sight, target) = (*width, target <= *horizon, target.min(*horizon));
            let split = self.split(context, target);
            self.nodes_needed = is_in_sight.then_some(split.nodes());
            let needed = self.time_for(context, split.nodes());
            let (fits, at_stake) =
                (needed <= time_left.mul_f64(FITTING_SHARE), needed.min(time_left));
            let beam_time = self.next_beam_time(at_stake, fits);
            let wanted_width = self.width_for(context, at_stake.mul_f64(CENSUS_SHARE));

            if beam_time >= self.beam_time.mul_f64(BEAM_GROWTH[1]) {
                self.shorten(context, team, beam_time).await;
            } else if !self.has_wished {
                self.has_wished = true;
                self.choose_partitions(context, team, target, needed).await?;
            } else if wanted_width.min(WIDTHS[1]) >= 2 * width {
                self.take_census(context, team, target, wanted_width.min(WIDTHS[1])).await?;
            } else if fits || self.needs_proof {
                let split = self.next_split(context, target, time_left);
                self.search(context, team, split, time_left).await?;
            } else if !lower_bound_time.is_zero() {
                let most = std::mem::take(&mut lower_bound_time).min(time_left);
                let split = self.highest_split(context, target, most / 2);
                self.search(context, team, split, most).await?;
            } else {
                self.shorten(context, team, time_left).await;
            }
        }
        Ok(())
    }

    /// The time that another round of beams deserves, when the rest will take `at_stake`.
    fn next_beam_time(&self, at_stake: Duration, fits: bool) -> Duration {
        let share = match (self.has_wished, fits) {
            (false, _) => EARLY_BEAM_SHARE,
            (true, true) => BEAM_SHARE,
            (true, false) => HOPEFUL_BEAM_SHARE,
        };
        let tapered = share * LONG_PROOF.div_duration_f64(at_stake).sqrt().min(1.0);
        at_stake.mul_f64(tapered).min(self.beam_time.mul_f64(BEAM_GROWTH[0]))
    }

    /// The best split for a bound, with as much memory as there is now.
    fn split(&self, context: &SearchContext<'_>, bound: u32) -> Split {
        let (censuses, ..) = self.census.as_ref().expect("there is a census");
        Split::best(censuses, bound, context.engine.search_memory.fair_share())
    }

    /// The split with the highest bound that is expected to take no more than `time`, or else the lowest.
    fn highest_split(&self, context: &SearchContext<'_>, target: u32, time: Duration) -> Split {
        let mut splits =
            (self.bounds.lower..=target).step_by(2).map(|bound| self.split(context, bound));
        let lowest = splits.next().expect("the target is not below the lower bound");
        let fits =
            |split: &Split| self.time_for(context, split.nodes()) <= time.mul_f64(FITTING_SHARE);
        splits.take_while(fits).last().unwrap_or(lowest)
    }

    /// That split, or its rehearsal if it is long and has had none.
    fn next_split(&self, context: &SearchContext<'_>, target: u32, time: Duration) -> Split {
        let split = self.highest_split(context, target, time);
        let is_long = self.time_for(context, split.nodes()) >= REHEARSED;
        match split.bound.checked_sub(REHEARSAL_GAP) {
            Some(bound) if is_long && bound >= self.bounds.lower => self.split(context, bound),
            _ => split,
        }
    }

    fn time_for(&self, context: &SearchContext<'_>, nodes: f64) -> Duration {
        let each =
            self.seconds_per_node.unwrap_or(GUESSED_SECONDS_PER_NODE / context.workers() as f64);
        Duration::from_secs_f64((nodes * each).min(u32::MAX.into()))
    }

    /// The width of a census that takes this long.
    fn width_for(&self, context: &SearchContext<'_>, time: Duration) -> usize {
        (time.as_secs_f64() * context.workers() as f64 / self.seconds_per_width) as usize
    }

    fn report(&self, context: &mut SearchContext<'_>, team: &Team) {
        let needed = self.nodes_needed.map(|nodes| self.time_for(context, nodes));
        context.stats.nodes += team.take_nodes();
        context.report(self.bounds.lower, Some(&team.best()), needed);
    }

    /// Runs the beams for some time.
    async fn shorten(&mut self, context: &mut SearchContext<'_>, team: &Arc<Team>, time: Duration) {
        let end = context.spent() + time.min(context.time_left());
        while context.spent() < end && self.target(team).is_some() {
            let left = end - context.spent();
            team.expect(left, context.workers());
            context.share(|| Some(team.clone()));
            context.run_slice(left, |slice| team.work(slice)).await;
            self.report(context, team);
            if context.should_release_memory() {
                team.release_memory();
            }
        }
        context.share(|| None);
        team.release_memory();
        self.beam_time += time;
    }

    async fn take_census(
        &mut self,
        context: &mut SearchContext<'_>,
        team: &Team,
        bound: u32,
        width: usize,
    ) -> Result<(), Limit> {
        let bound = bound.min(self.bounds.lower + HORIZON);
        let (start, (_lease, granted)) = (context.spent(), lease_for_width(context, width));
        let survey =
            Survey::new(vec![self.ends.clone()], Region::all(&self.ends, bound), granted, 0);
        let censuses = self.survey(context, team, survey).await?.remove(0);
        // Two workers can share a census: one for each end.
        let seconds = (context.spent() - start).as_secs_f64() * context.workers().min(2) as f64;
        (self.census, self.seconds_per_width) =
            (Some((censuses, width, bound)), seconds / granted as f64);
        Ok(())
    }

    async fn survey(
        &self,
        context: &mut SearchContext<'_>,
        team: &Team,
        survey: Survey,
    ) -> Result<Vec<[Census; 2]>, Limit> {
        while !context.time_left().is_zero() {
            context.share(|| Some(survey.shared_work()));
            let (censuses, _) =
                context.run_slice(context.time_left(), |slice| survey.run(slice)).await;
            self.report(context, team);
            if let Some(censuses) = censuses {
                context.stats.nodes += survey.nodes();
                return Ok(censuses);
            }
        }
        Err(Limit::Time)
    }

    /// Changes to the partitions of the catalogue that suit the board, if that is worth its time.
    async fn choose_partitions(
        &mut self,
        context: &mut SearchContext<'_>,
        team: &Team,
        target: u32,
        needed: Duration,
    ) -> Result<(), Limit> {
        let at_stake = needed.min(context.time_left());
        let budget = self.width_for(context, at_stake.mul_f64(TOURNAMENT_SHARE));
        if budget < Tournament::LEAST_SIZE {
            return Ok(());
        }
        let (cache, set) = (&context.engine.tables, TableSet::Catalogue(self.position.shape()));
        // A proof that will not fit even with the catalogue gains little by it.
        let will_fit = needed.mul_f64(1.0 - CATALOGUE_SAVING) <= context.time_left();
        let saving =
            at_stake.mul_f64(CATALOGUE_SAVING * context.workers() as f64) * u32::from(will_fit);
        let catalogue =
            match cache.wish(set, Wish { saving, is_urgent: false, may_wait: self.needs_proof }) {
                Some(pending) => context.wait_for(pending).await.ok(),
                None => cache.get(set).clone(),
            };
        let Some(catalogue) = catalogue else { return Ok(()) };

        let split = self.highest_split(
            context,
            target,
            at_stake.div_f64(FITTING_SHARE * (1.0 - CATALOGUE_SAVING)),
        );
        let candidates = partitions(self.position, [&catalogue; 2]);
        let (_lease, widest) = lease_for_width(context, WIDTHS[1]);
        let mut tournament = Tournament::new(&self.ends, &split, candidates, budget, widest);
        while let Some(survey) = tournament.next_round() {
            tournament.record(&self.survey(context, team, survey).await?);
        }
        (self.ends, self.census, self.held) = (tournament.ends(), None, vec![catalogue]);
        Ok(())
    }

    /// Searches for up to `most`, for any solution within a split's bound.
    async fn search(
        &mut self,
        context: &mut SearchContext<'_>,
        team: &Team,
        split: Split,
        most: Duration,
    ) -> Result<(), Limit> {
        let (memory, bound, predicted) =
            (&context.engine.search_memory, split.bound, split.nodes());
        // What the proof needs beyond this search. It is nothing if this is the last.
        let later = if Some(bound) == self.target(team) { Some(0.0) } else { self.nodes_needed };
        let mut lease = memory.lease();
        // If another search has just taken the memory, the filter is one word, which is only slower.
        lease.resize(split.filter_bytes().min(memory.fair_share())).ok();
        let mut meeting = Meeting::new(self.ends.clone(), split, lease, memory);
        let (start, counted) = (context.spent(), context.stats.nodes);
        let end = start + most.min(context.time_left());
        let mut first_node_at = start;
        while context.spent() < end {
            context.share(|| meeting.shared_work());
            let (status, _) =
                context.run_slice(end - context.spent(), |slice| meeting.run(slice)).await;
            let nodes = meeting.nodes();
            context.stats.nodes = counted + nodes;
            if nodes == 0 {
                first_node_at = context.spent();
            } else if context.spent() - first_node_at >= MEASURABLE {
                self.seconds_per_node =
                    Some((context.spent() - first_node_at).as_secs_f64() / nodes as f64);
            }
            // A search that outlasts its prediction is expected to take a tenth longer again.
            let rest = (predicted - nodes as f64).max(nodes as f64 / 10.0);
            self.nodes_needed = later.map(|later| later + rest);
            let status = status?;
            match &status {
                SearchStatus::Solved(moves) => team.offer(moves),
                SearchStatus::AboveUpperBound => {
                    tracing::debug!(
                        bound,
                        predicted = predicted as u64,
                        nodes,
                        "ruled out a length"
                    );
                    self.bounds.lower = bound + 2;
                }
                SearchStatus::Paused => {}
            }
            self.report(context, team);
            if status != SearchStatus::Paused {
                break;
            } else if context.should_release_memory() {
                drop(meeting);
                context.yield_now().await;
                break;
            }
        }
        Ok(())
    }
}

/// Leases the memory for censuses of up to this width, and says how wide they may be.
fn lease_for_width(context: &SearchContext<'_>, width: usize) -> (Lease, usize) {
    let (memory, each) =
        (&context.engine.search_memory, Survey::BYTES_PER_WIDTH * context.workers());
    let (mut lease, width) = (memory.lease(), width.min(memory.fair_share() / each).max(1));
    let is_granted = lease.resize(width * each).is_ok();
    (lease, if is_granted { width } else { 1 })
}
