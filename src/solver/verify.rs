//! Replaying someone else's moves, and measuring them against the shortest solution.

use std::{borrow::Cow, ops::Range};

use smallvec::SmallVec;

use super::{
    Answer, Answers, Batch, Engine, Invalid, Job, Options, Stats, context::SearchContext,
    job::Results, solve,
};
use crate::{
    notation::{IllegalMove, MovesError, Replayer},
    puzzle::{Board, Frame, Tile},
};

/// What the moves did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They are legal, and end at the goal.
    Solved,
    /// They are legal, and end elsewhere.
    NotSolved,
    /// This one cannot be made.
    IllegalMove(IllegalMove),
    /// The text is not moves.
    MalformedMoves(MovesError),
    /// The tiles or the goal are not a board.
    InvalidBoard(Invalid),
    /// The solver panicked. Other records are not affected.
    InternalError,
}

/// How good someone's moves are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Score {
    /// What the moves did.
    pub verdict: Verdict,
    /// How many steps they make, unless they are malformed.
    pub steps: Option<u32>,
    /// The board's own distance from the goal, unless it is invalid or the moves were only replayed.
    pub optimal: Option<Answer>,
    /// The distance left after the last legal move, likewise, and unless the moves are malformed.
    pub remaining: Option<Answer>,
}

impl Score {
    fn of(verdict: Verdict) -> Score {
        Score { verdict, steps: None, optimal: None, remaining: None }
    }

    /// The length of the board's shortest solution, if it was proven in time.
    pub fn optimal_steps(&self) -> Option<u32> {
        self.optimal.as_ref()?.steps()
    }

    /// The distance left after the last legal move, if it was proven in time.
    pub fn remaining_steps(&self) -> Option<u32> {
        self.remaining.as_ref()?.steps()
    }

    /// What both searches cost together.
    pub fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        self.optimal.iter().chain(&self.remaining).for_each(|answer| stats += answer.stats());
        stats
    }
}

/// A valid board, and the replay of its moves.
struct Attempt<'a> {
    tiles: &'a [Tile],
    frame: Cow<'static, Frame>,
    replayer: Replayer<'a>,
}

impl Attempt<'_> {
    /// The score of a replay that has ended, and the board that it ended on if that is still to be measured.
    fn score(
        replayer: Replayer,
        ending: Result<bool, MovesError>,
        frame: &Frame,
    ) -> (Score, Option<Board>) {
        if let Err(error) = ending {
            return (Score::of(Verdict::MalformedMoves(error)), None);
        }
        let (end, replay) = replayer.finish();
        let is_at_goal = frame.goal().is_reached_by(&end);
        let legal = if is_at_goal { Verdict::Solved } else { Verdict::NotSolved };
        let score = Score {
            verdict: replay.illegal.map_or(legal, Verdict::IllegalMove),
            steps: Some(replay.steps as u32),
            optimal: None,
            remaining: is_at_goal.then(|| Answer::of(super::Outcome::Optimal)),
        };
        (score, (!is_at_goal).then_some(end))
    }
}

/// The job of scoring a batch, with a text of moves for each board.
pub struct VerifyJob {
    pub batch: Batch,
    pub moves: Vec<String>,
}

impl VerifyJob {
    fn attempt(&self, index: usize, options: &Options) -> Result<Attempt<'_>, Invalid> {
        let (tiles, frame) = self.batch.boards.get(index, options.metric)?;
        let replayer =
            Replayer::new(frame.goal().board(tiles)?, &self.moves[index], options.notation)
                .in_metric(options.metric);
        Ok(Attempt { tiles, frame, replayer })
    }

    /// A record's score, unless its replay is long or its distances need a search.
    fn lookup(&self, engine: &Engine, index: usize) -> Option<Score> {
        let options = self.batch.options(index).0;
        let Attempt { tiles, frame, mut replayer } = match self.attempt(index, options) {
            Ok(attempt) => attempt,
            Err(cause) => return Some(Score::of(Verdict::InvalidBoard(cause))),
        };
        let ending = Some(replayer.advance()).filter(|ending| *ending != Ok(false))?;
        let (mut score, end) = Attempt::score(replayer, ending, &frame);
        if !options.replay_only {
            let mut both = SmallVec::<[Tile; 32]>::from_slice(tiles);
            both.extend_from_slice(end.as_ref().map_or(&[], Board::tiles));
            let mut answers = Answers::default();
            solve::lookup_run(engine, &frame, &both, &Options::default(), &mut answers)
                .then_some(())?;
            (score.optimal, score.remaining) = (answers.get(0), answers.get(1).or(score.remaining));
        }
        Some(score)
    }
}

impl Job for VerifyJob {
    type Results = Vec<Score>;

    fn len(&self) -> usize {
        self.moves.len()
    }

    fn lookup_many(&self, engine: &Engine, items: Range<usize>, scores: &mut Vec<Score>) {
        items.map_while(|index| self.lookup(engine, index)).for_each(|score| scores.push(score));
    }

    async fn search(&self, mut context: SearchContext<'_>, index: usize) -> Score {
        let options = self.batch.options(index).0;
        let Attempt { tiles, frame, mut replayer } = match self.attempt(index, options) {
            Ok(attempt) => attempt,
            Err(cause) => return Score::of(Verdict::InvalidBoard(cause)),
        };
        let ending = loop {
            match replayer.advance() {
                Ok(false) if context.task.is_slice_over() => context.yield_now().await,
                Ok(false) => {}
                ending => break ending,
            }
        };
        let (mut score, end) = Attempt::score(replayer, ending, &frame);
        if options.replay_only {
            return score;
        }
        let within = |limit| Options { time_limit: Some(limit), ..Options::default() };
        // The end is usually the nearer, so it goes first and leaves the start at least half the time.
        if let Some(end) = end {
            let half = within(options.time_limit() / 2);
            score.remaining = Some(solve::search(&mut context, &frame, end.tiles(), &half).await);
        }
        let rest = within(options.time_limit().saturating_sub(score.stats().search_time));
        score.optimal = Some(solve::search(&mut context, &frame, tiles, &rest).await);
        score
    }
}

impl Results for Vec<Score> {
    type Item = Score;

    fn with_capacity(items: usize) -> Self {
        Vec::with_capacity(items)
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn push(&mut self, score: Score) {
        self.push(score);
    }

    fn failure() -> Score {
        Score::of(Verdict::InternalError)
    }
}
