//! Replaying someone else's moves, and measuring them against the shortest solution.

use std::ops::Range;

use super::{
    Answer, Answers, Batch, Engine, Invalid, Job, Options, Stats, boards::Run,
    context::SearchContext, job::Results, solve,
};
use crate::{
    notation::{IllegalMove, MovesError, Replayer},
    puzzle::{Board, Frame, Tile},
};

/// Moves of up to this many bytes are replayed within microseconds.
const SHORT_TEXT: usize = 1000;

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

fn replayer<'a>(
    frame: &Frame,
    tiles: &[Tile],
    moves: &'a str,
    options: &Options,
) -> Result<Replayer<'a>, Invalid> {
    Ok(Replayer::new(frame.goal().board(tiles)?, moves, options.notation).in_metric(options.metric))
}

/// The score of a replay that has ended, and the board that it ended on if that is still to be measured.
#[inline]
fn score(
    replayer: Replayer,
    ending: Result<bool, MovesError>,
    frame: &Frame,
    options: &Options,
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
    (score, (!is_at_goal && !options.replay_only).then_some(end))
}

/// Adds the scores of the first of some packed boards with one goal, up to one whose replay is long or
/// whose distances need a search.
fn lookup_run(
    engine: &Engine,
    (frame, boards): (&Frame, &[Tile]),
    moves: &[String],
    options: &Options,
    scores: &mut Vec<Score>,
) {
    let measure = |boards: &[Tile]| {
        let mut answers = Answers::default();
        solve::lookup_run(engine, frame, boards, &Options::default(), &mut answers);
        answers
    };
    let cells = frame.shape().cells();
    let short = moves.iter().take_while(|moves| moves.len() <= SHORT_TEXT).count();
    let starts = (!options.replay_only).then(|| measure(&boards[..short * cells]));
    let known = starts.as_ref().map_or(short, Answers::len);
    // The boards on which replays have ended short of the goal, and the places of their scores.
    let (mut ends, mut places) = (Vec::new(), Vec::new());
    let records = boards.chunks_exact(cells).zip(&moves[..known]);
    for (at, (tiles, moves)) in records.enumerate() {
        let mut replayer = match replayer(frame, tiles, moves, options) {
            Ok(replayer) => replayer,
            Err(cause) => {
                scores.push(Score::of(Verdict::InvalidBoard(cause)));
                continue;
            }
        };
        let ending = replayer.advance();
        if ending == Ok(false) {
            break;
        }
        let (score, end) = score(replayer, ending, frame, options);
        if let Some(end) = end {
            ends.extend_from_slice(end.tiles());
            places.push(scores.len());
        }
        scores.push(Score { optimal: starts.as_ref().and_then(|all| all.get(at)), ..score });
    }
    let remaining = measure(&ends);
    for (&place, answer) in places.iter().zip(remaining.iter()) {
        scores[place].remaining = Some(answer);
    }
    // The table may have been dropped since the starts were looked up.
    if let Some(&first_unknown) = places.get(remaining.len()) {
        scores.truncate(first_unknown);
    }
}

/// The job of scoring a batch, with a text of moves for each board.
pub struct VerifyJob {
    pub batch: Batch,
    pub moves: Vec<String>,
}

impl Job for VerifyJob {
    type Results = Vec<Score>;

    fn len(&self) -> usize {
        self.moves.len()
    }

    fn lookup_many(&self, engine: &Engine, items: Range<usize>, scores: &mut Vec<Score>) {
        let mut moves = &self.moves[items.clone()];
        for (run, options) in self.batch.runs(items) {
            let (count, before) = (run.as_ref().map_or(1, Run::len), scores.len());
            let these = moves.split_off(..count).expect("each board has moves");
            match run
                .map_err(Invalid::clone)
                .and_then(|run| Ok((run.frame(options.metric)?, run.tiles)))
            {
                Ok((frame, tiles)) => lookup_run(engine, (&frame, tiles), these, options, scores),
                Err(cause) => {
                    scores.resize(before + count, Score::of(Verdict::InvalidBoard(cause)))
                }
            }
            if scores.len() < before + count {
                return;
            }
        }
    }

    async fn search(&self, mut context: SearchContext<'_>, index: usize) -> Score {
        let options = self.batch.options(index).0;
        let attempt = self.batch.boards.get(index, options.metric).and_then(|(tiles, frame)| {
            Ok((tiles, replayer(&frame, tiles, &self.moves[index], options)?, frame))
        });
        let (tiles, mut replayer, frame) = match attempt {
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
        let (mut score, end) = score(replayer, ending, &frame, options);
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
