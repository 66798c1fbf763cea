//! Choosing the partitions that suit one board, by successive halving (Karnin, Koren and Somekh, 2013).
//!
//! Each round takes a census with every entrant, drops most of them, and samples the rest more widely.
//! The partitions toward one end first compete alone, and the best few then compete in pairs.

use super::{Census, End, Region, Split, Survey};
use crate::{puzzle::Position, tables::Partition};

/// Each round keeps one entrant in so many, and samples so many times as widely.
const ELIMINATION: usize = 3;

/// So many partitions go on to compete in pairs. The two that they may replace join them, since those
/// are good for most boards, and a narrow census can easily miss that.
const FINALISTS: usize = 5;

/// Two partitions toward one end, which are the same one until the pairs compete.
struct Entrant {
    pair: [usize; 2],
    /// The sum of its censuses' nodes, each times its width.
    score: f64,
}

/// A choice that is being made.
pub struct Tournament {
    start: Position,
    bound: u32,
    regions: [Region; 2],
    /// The partitions toward the start and toward the goal.
    candidates: [Vec<Partition>; 2],
    /// The pairs chosen so far, or else the ones to improve on.
    chosen: [[Partition; 2]; 2],
    /// The end whose partitions are competing.
    end: usize,
    entrants: Vec<Entrant>,
    least_width: usize,
    widest: usize,
    width: usize,
    rounds: u64,
}

impl Tournament {
    /// The least budget that is worth a tournament.
    pub const LEAST_SIZE: usize = 400;

    /// A tournament to improve on some ends, whose best split is given. Each end needs two candidates.
    ///
    /// It takes about as long as one census of all costs with a width of `budget`, and none of its own
    /// is wider than `widest`.
    pub fn new(
        ends: &[End; 2],
        split: &Split,
        candidates: [Vec<Partition>; 2],
        budget: usize,
        widest: usize,
    ) -> Tournament {
        let size: usize = candidates.iter().map(|all| all.len() + (FINALISTS + 2).pow(2)).sum();
        let least_width = (budget / size).clamp(1, widest.div_ceil(ELIMINATION.pow(2)));
        let outer = Region::all(ends, split.bound);
        let [to_goal, to_start] =
            [0, 2].map(|first| [0, 1].map(|at| ends[0].partitions[first + at].clone()));
        let mut tournament = Tournament {
            start: ends[0].position.clone(),
            bound: split.bound,
            regions: [0, 1].map(|end| split.regions[end].widened(&outer[end])),
            candidates,
            chosen: [to_start, to_goal],
            end: 0,
            entrants: Vec::new(),
            least_width,
            widest,
            width: least_width,
            rounds: 0,
        };
        tournament.enter_each();
        tournament
    }

    fn enter_each(&mut self) {
        let count = self.candidates.get(self.end).map_or(0, Vec::len);
        self.entrants = (0..count).map(|at| Entrant { pair: [at; 2], score: 0.0 }).collect();
        self.width = self.least_width;
    }

    /// The censuses of the next round, if there is one.
    pub fn next_round(&self) -> Option<Survey> {
        let ends = |entrant: &Entrant| {
            let mut toward = self.chosen.each_ref().map(<[_; 2]>::each_ref);
            toward[self.end] = entrant.pair.map(|at| &self.candidates[self.end][at]);
            End::both(&self.start, toward)
        };
        let (ends, regions) = (self.entrants.iter().map(ends).collect(), self.regions.clone());
        (!self.entrants.is_empty())
            .then(|| Survey::new(ends, regions, self.width.min(self.widest), self.rounds))
    }

    /// Drops the entrants whose censuses were worst.
    pub fn record(&mut self, censuses: &[[Census; 2]]) {
        for (entrant, censuses) in self.entrants.iter_mut().zip(censuses) {
            entrant.score += self.width as f64 * Split::fewest_nodes(censuses, self.bound);
        }
        self.entrants.sort_by(|a, b| a.score.total_cmp(&b.score));
        let ([first, second], kept) = (self.entrants[0].pair, self.entrants.len() / ELIMINATION);
        (self.rounds, self.width) = (self.rounds + 1, self.width * ELIMINATION);
        if first == second && kept <= FINALISTS {
            let candidates = &mut self.candidates[self.end];
            let holders = candidates.len()..candidates.len() + 2;
            candidates.extend(self.chosen[self.end].clone());
            let best: Vec<_> = self
                .entrants
                .iter()
                .take(FINALISTS)
                .map(|each| each.pair[0])
                .chain(holders)
                .collect();
            let pairs = (0..best.len()).flat_map(|a| (0..a).map(move |b| [b, a]));
            self.entrants =
                pairs.map(|pair| Entrant { pair: pair.map(|at| best[at]), score: 0.0 }).collect();
            self.width = self.least_width * ELIMINATION;
        } else if kept <= 1 {
            self.chosen[self.end] = [first, second].map(|at| self.candidates[self.end][at].clone());
            self.end += 1;
            self.enter_each();
        } else {
            self.entrants.truncate(kept);
        }
    }

    /// The ends, with the partitions chosen so far.
    pub fn ends(&self) -> [End; 2] {
        End::both(&self.start, self.chosen.each_ref().map(<[_; 2]>::each_ref))
    }
}
