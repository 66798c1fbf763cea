//! The `verify` command.

use std::{borrow::Cow, mem, process::ExitCode};

use anyhow::Result;
use serde::Serialize;

use super::{
    MetricArg, NotationArg, advice,
    hints::SolutionHints,
    input::{BoardAndGoal, Packer},
    input_args::InputArgs,
    labels::{Id, Labels},
    output::{self, Row, Text, write_number, write_stats},
    parse_time_limit,
    progress::Progress,
    results::{Checked, EarlierResult, ResultArgs},
    service::{Service, ServiceArgs},
};
use crate::{
    api::{self, Verdict, VerifyRequest, VerifyResponse},
    client::VerifyBatch,
    notation::{self, Notation, ReadError, Record},
    puzzle::{Frame, Tile},
    solver::Invalid,
};

/// The longest text of moves that is sent. One past a server's message limit would end the whole run.
const MAX_MOVES_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  slidesolve verify '1 3 0/4 2 5/7 8 6' LDRD
  echo '{"tiles": [1,3,0,4,2,5,7,8,6], "moves": "left, down, right, down"}' | slidesolve verify
  slidesolve verify --notation number --format csv answers.csv > scores.csv

Each record needs `tiles` and `moves`. A line of text is the verdict, then what is known:
  not_solved steps=2 optimal=4 remaining=2"#)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// What counts as one step
    #[arg(long, value_enum, default_value_t = MetricArg::Single)]
    metric: MetricArg,
    /// What a written move names
    #[arg(long, value_enum, default_value_t = NotationArg::Blank)]
    notation: NotationArg,
    /// The search time for each record, such as 500ms [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit)]
    time_limit: Option<u32>,
    /// Skip the searches for the optimal length and the distance left
    #[arg(long)]
    replay_only: bool,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    args.input.join_board_and_moves();
    let notation = match args.notation {
        NotationArg::Blank => api::Notation::Blank,
        NotationArg::Tile => api::Notation::Tile,
        NotationArg::Number => api::Notation::Number,
    };
    let hints = SolutionHints::new(args.notation.into(), args.metric.get());
    let other_flags = hints.flags.clone();
    let packer = Attempts {
        notation: args.notation.into(),
        hints,
        batch: VerifyBatch::default(),
        template: VerifyRequest {
            metric: args.metric.field(),
            notation: notation.into(),
            time_limit_ms: args.time_limit.unwrap_or(0),
            replay_only: args.replay_only,
            include_stats: args.results.stats,
            ..VerifyRequest::default()
        },
    };
    let mut progress = Progress::new(args.input.is_typed());
    let (mut output, side) = args.results.open(COLUMNS, &args.input)?;
    let service = Service::start(&args.service)?;
    let side = side.rechecking(service.recheck(args.metric.field()));
    let (batches, reading) = args.input.read(packer, side, progress.bar())?;
    let (format, mut all_checked) = (args.results.format(), true);
    let print = |(scores, mut labels): (Vec<VerifyResponse>, Labels), progress: &mut Progress| {
        output.start_lines_with(mem::take(&mut labels.own_columns));
        for (score, label) in scores.iter().zip(labels.iter()) {
            let detail = with_bounds(score);
            let line =
                Line::new(label.id(format), score, Text(&detail, format), args.results.stats);
            if line.solved.is_none() {
                all_checked = false;
                output.message(format_args!("{label}: {}", score.detail));
            }
            progress.count(line.verdict, line.steps);
            output.row(&line)?;
        }
        progress.reach(&labels);
        progress.bar().suspend(|| output.flush())
    };
    service.run(&mut progress, |client| client.verify_batches(batches), print)?;
    all_checked &= reading.finish()?;
    output.flush()?;
    progress.finish(args.input.goal_text());
    if let Some(flags) = other_flags.get() {
        output::warn(&format!("at least one solution that failed would be right with {flags}"));
    }
    Ok(ExitCode::from(u8::from(!all_checked)))
}

struct Attempts {
    batch: VerifyBatch,
    template: VerifyRequest,
    notation: Notation,
    hints: SolutionHints,
}

impl Packer for Attempts {
    type Batch = VerifyBatch;

    fn is_delayed_by(&self, puzzle: &BoardAndGoal) -> bool {
        !self.template.replay_only && self.batch.is_delayed_by(puzzle.board.tiles(), puzzle.goal)
    }

    fn push(&mut self, puzzle: Result<BoardAndGoal, &ReadError>, record: &Record) -> bool {
        let widen = |tiles: &[Tile]| tiles.iter().map(|&tile| tile.into()).collect();
        match (puzzle, record.moves(self.notation)) {
            (Err(error), _) => {
                self.batch.push_invalid(Verdict::InvalidBoard, advice::for_error(error))
            }
            (_, Err(error)) => {
                self.batch.push_invalid(Verdict::MalformedMoves, advice::for_error(&error))
            }
            (_, Ok(moves)) if moves.len() > MAX_MOVES_BYTES => {
                let cause = format!("the moves are longer than {MAX_MOVES_BYTES} bytes");
                self.batch.push_invalid(Verdict::MalformedMoves, cause);
            }
            (Ok(puzzle), Ok(moves)) => {
                self.hints.check(&puzzle, record);
                self.batch.push(VerifyRequest {
                    tiles: widen(puzzle.board.tiles()),
                    width: puzzle.board.shape().width() as u32,
                    goal: widen(puzzle.goal.tiles()),
                    moves: moves.into_owned(),
                    ..self.template
                });
            }
        }
        self.batch.is_full()
    }

    fn take(&mut self) -> VerifyBatch {
        mem::take(&mut self.batch)
    }

    /// The verdict must be the one that replaying gives, and the distances must be there if they are wanted.
    fn check(
        &self,
        result: EarlierResult,
        puzzle: Option<&BoardAndGoal>,
        record: &Record,
    ) -> Option<Checked> {
        let (verdict, steps, optimal, bound) = match result {
            EarlierResult::Cells(cells) => (
                &*cells[1],
                &*cells[4],
                &*cells[6],
                number_after(&cells[2], "optimal_steps is at least "),
            ),
            EarlierResult::Text(line) => {
                let [steps, optimal, bound] =
                    [" steps=", " optimal=", " optimal>="].map(|name| number_after(line, name));
                (line.split(' ').next()?, steps, optimal, bound)
            }
        };
        let metric = self.template.metric().into();
        let puzzle = puzzle.filter(|puzzle| Invalid::check_rules(puzzle.goal, metric).is_ok());
        let Some(&BoardAndGoal { board, goal }) = puzzle else {
            return (verdict == "invalid_board").then_some(Checked::without_length(false));
        };
        let mut end = board.clone();
        let moves = record.moves(self.notation).ok().filter(|text| text.len() <= MAX_MOVES_BYTES);
        let replay = moves
            .and_then(|moves| notation::replay_in(metric, &mut end, &moves, self.notation).ok());
        let expected = match replay.map(|replay| replay.illegal) {
            _ if verdict == "internal_error" => return Some(Checked::without_length(false)),
            None => "malformed_moves",
            Some(Some(_)) => "illegal_move",
            Some(None) if goal.is_reached_by(&end) => "solved",
            Some(None) => "not_solved",
        };
        let lengths = (optimal.parse().map(|steps| steps..=steps))
            .or_else(|_| bound.parse().map(|bound| bound..=u32::MAX))
            .ok();
        let is_searched = !self.template.replay_only
            && Frame::new(goal).position(board.tiles()).ok()?.is_solvable();
        // Some malformed moves are refused before their board is sent.
        let may_be_unsent = replay.is_none() && lengths.is_none();
        (verdict == expected
            && steps.parse().ok() == replay.map(|replay| replay.steps)
            && (lengths.is_some() == is_searched || may_be_unsent))
            .then_some(Checked { is_answered: replay.is_some(), lengths })
    }
}

/// The digits that follow `name` in some text, or nothing.
fn number_after<'a>(text: &'a str, name: &str) -> &'a str {
    let (_, rest) = text.split_once(name).unwrap_or_default();
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default()
}

/// The lower bounds of the two distances, where a limit left them unproven.
fn bounds(score: &VerifyResponse) -> [Option<u32>; 2] {
    let ends = [
        (score.optimal_steps, score.optimal_lower_bound),
        (score.remaining_steps, score.remaining_lower_bound),
    ];
    ends.map(|(steps, bound)| (steps < 0 && bound > 0).then_some(bound))
}

/// A score's detail, followed by those bounds.
fn with_bounds(score: &VerifyResponse) -> Cow<'_, str> {
    let mut detail = Cow::from(&score.detail);
    for (column, bound) in ["optimal_steps", "remaining_steps"].into_iter().zip(bounds(score)) {
        bound.inspect(|bound| *detail.to_mut() += &format!("; {column} is at least {bound}"));
    }
    detail
}

const COLUMNS: &[&str] = &[
    "id",
    "verdict",
    "detail",
    "solved",
    "steps",
    "first_illegal_move",
    "optimal_steps",
    "remaining_steps",
];

#[derive(Serialize)]
struct Line<'a> {
    id: Id<'a>,
    verdict: &'static str,
    detail: Text<'a>,
    solved: Option<bool>,
    steps: Option<u32>,
    first_illegal_move: Option<u32>,
    optimal_steps: Option<u32>,
    remaining_steps: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    search_time_us: Option<u64>,
    #[serde(skip)]
    bounds: [Option<u32>; 2],
}

impl<'a> Line<'a> {
    fn new(id: Id<'a>, score: &VerifyResponse, detail: Text<'a>, stats: bool) -> Line<'a> {
        let (verdict, solved) = match score.verdict() {
            Verdict::Solved => ("solved", Some(true)),
            Verdict::NotSolved => ("not_solved", Some(false)),
            Verdict::IllegalMove => ("illegal_move", Some(false)),
            Verdict::MalformedMoves => ("malformed_moves", None),
            Verdict::InvalidBoard => ("invalid_board", None),
            Verdict::InternalError | Verdict::Unspecified => ("internal_error", None),
        };
        let stats = stats.then(|| score.stats.unwrap_or_default());
        Line {
            id,
            verdict,
            detail,
            nodes: stats.map(|stats| stats.nodes_generated),
            search_time_us: stats.map(|stats| stats.search_time_us),
            bounds: bounds(score),
            solved,
            steps: score.steps.try_into().ok(),
            first_illegal_move: score.first_illegal_move.try_into().ok(),
            optimal_steps: score.optimal_steps.try_into().ok(),
            remaining_steps: score.remaining_steps.try_into().ok(),
        }
    }
}

impl Row for Line<'_> {
    fn write_text(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.verdict.as_bytes());
        let figures = [
            (" steps=", self.steps),
            (" first_illegal=", self.first_illegal_move),
            (" optimal=", self.optimal_steps),
            (" optimal>=", self.bounds[0]),
            (" remaining>=", self.bounds[1]),
            (" remaining=", self.remaining_steps.filter(|&steps| steps > 0)),
        ];
        for (name, figure) in figures {
            if let Some(figure) = figure {
                out.extend_from_slice(name.as_bytes());
                write_number(out, figure);
            }
        }
        write_stats(out, self.nodes, self.search_time_us);
    }
}
