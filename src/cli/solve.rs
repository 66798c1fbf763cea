//! The `solve` command.

use std::{mem, process::ExitCode};

use anyhow::Result;

use super::{
    AlgorithmArg, MetricArg, NotationArg, advice,
    hints::GoalHints,
    input::{BoardAndGoal, Packer},
    input_args::InputArgs,
    labels::{Label, Labels},
    long_boards,
    output::{Output, Text},
    parse_time_limit,
    pictures::{PictureArgs, Pictures},
    progress::Progress,
    results::{Checked, EarlierResult, ResultArgs},
    service::{Service, ServiceArgs},
    solve_line::{COUNT_COLUMN, COUNT_TEXT, LIST_TEXT, Line, List, columns, name},
};
use crate::{
    api::{Algorithm, Outcome, SolveOptions},
    client::{Answer, Answers, Batch},
    notation::{self, Notation, ReadError, Record},
    puzzle::{Frame, Move},
    solver::{Invalid, Options, time_limit_advice},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidesolve solve '1 3 0/4 2 5/7 8 6' --moves --show
  slidesolve solve --goal blank-first --keep-columns --format csv boards.csv --output labelled.csv --resume
  slidesolve solve --accept-suboptimal --time-limit 2s --svg solution.svg large.txt
  slidesolve solve --server http://replica-1:50051 --server http://replica-2:50051 boards.txt

A line of text is 4 (proven shortest), <=93 (a solution, not proven shortest),
>=88 (a limit was reached), unsolvable or invalid.")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// What counts as one step
    #[arg(long, value_enum, default_value_t = MetricArg::Single)]
    metric: MetricArg,
    /// Add a solution
    #[arg(long)]
    moves: bool,
    /// Add every first move of a shortest solution
    #[arg(long)]
    best_moves: bool,
    /// Add how many solutions are shortest
    #[arg(long)]
    count_solutions: bool,
    /// Add that count, and a list of the shortest solutions
    #[arg(long)]
    all_solutions: bool,
    /// The most solutions to list [default: 1000]
    #[arg(long, value_name = "N", requires = "all_solutions", value_parser = clap::value_parser!(u32).range(1..))]
    max_solutions: Option<u32>,
    /// What a written move names
    #[arg(long, value_enum, default_value_t = NotationArg::Blank)]
    notation: NotationArg,
    /// The search time for each board, such as 500ms [default: 10s, or 1s with --accept-suboptimal]
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit)]
    time_limit: Option<u32>,
    /// When time runs out, give the shortest solution that was found
    #[arg(long)]
    accept_suboptimal: bool,
    /// Search from scratch, with no tables [default: the fastest method that applies]
    #[arg(long, value_enum)]
    algorithm: Option<AlgorithmArg>,
    #[command(flatten)]
    pictures: PictureArgs,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

impl Args {
    fn options(&self) -> SolveOptions {
        let algorithm = self.algorithm.map(Algorithm::from).unwrap_or_default();
        SolveOptions {
            metric: self.metric.field(),
            algorithm: algorithm.into(),
            time_limit_ms: self.time_limit.unwrap_or(0),
            accept_suboptimal: self.accept_suboptimal,
            include_moves: self.moves || self.pictures.are_wanted(),
            include_best_moves: self.best_moves,
            count_solutions: self.count_solutions,
            all_solutions: self.all_solutions,
            max_solutions: self.max_solutions.unwrap_or(0),
            include_stats: self.results.stats,
            ..SolveOptions::default()
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut progress = Progress::new(args.input.is_typed());
    let pictures = Pictures::new(&args.pictures)?;
    let (output, side) = args.results.open(&columns(&args.options()), &args.input)?;
    let notation = args.moves.then_some(args.notation.into());
    let writes_numbers = (args.moves || args.best_moves || args.all_solutions)
        && Notation::from(args.notation) == Notation::Number;
    let packer = Boards {
        batch: Batch::new(args.options()),
        options: args.options(),
        notation: args.notation.into(),
        writes_moves: args.moves,
        writes_numbers,
    };
    let service = Service::start(&args.service)?;
    let side = side.rechecking(service.recheck(args.metric.field()));
    let (batches, reading) = args.input.read(packer, side, progress.bar())?;
    let mut printer = Printer {
        args: &args,
        output,
        pictures,
        hints: GoalHints::default(),
        moves: String::new(),
        best_moves: String::new(),
        all_moves: Vec::new(),
        written: 0,
        all_answered: true,
    };
    service.run(
        &mut progress,
        |client| {
            client.solve_batches_with_progress(batches, move |update| {
                long_boards::update(update, notation)
            })
        },
        |(answers, labels), progress| printer.print(&answers, labels, progress),
    )?;
    printer.all_answered &= reading.finish()?;
    printer.output.flush()?;
    progress.finish(args.input.goal_text());
    printer.pictures.finish();
    Ok(ExitCode::from(u8::from(!printer.all_answered)))
}

struct Boards {
    batch: Batch,
    options: SolveOptions,
    notation: Notation,
    writes_moves: bool,
    /// Whether any moves are written as the numbers of tiles.
    writes_numbers: bool,
}

impl Packer for Boards {
    type Batch = Batch;

    #[inline]
    fn is_delayed_by(&self, puzzle: &BoardAndGoal) -> bool {
        self.batch.is_delayed_by(puzzle.board.tiles(), puzzle.goal)
    }

    #[inline]
    fn push(&mut self, puzzle: Result<BoardAndGoal, &ReadError>, _: &Record) -> bool {
        match puzzle {
            Ok(puzzle) if self.writes_numbers && !puzzle.board.as_ref().is_standard() => {
                self.batch.push_invalid(Notation::NUMBERS_OF_IDENTICAL_TILES.into());
            }
            Ok(BoardAndGoal { board, goal }) => self.batch.push(board, goal),
            Err(error) => self.batch.push_invalid(advice::for_error(error)),
        }
        self.batch.is_full()
    }

    fn take(&mut self) -> Batch {
        mem::replace(&mut self.batch, Batch::new(self.options))
    }

    /// A length must fit the board's lower bound and any parity, a solution must solve it, and a best move must be legal.
    fn check(
        &self,
        result: EarlierResult,
        puzzle: Option<&BoardAndGoal>,
        record: &Record,
    ) -> Option<Checked> {
        let asked = [self.options.counts_solutions(), self.options.all_solutions];
        let (result, count, list) = match result {
            EarlierResult::Cells(cells) => {
                let cell = |at: usize| if asked[at] { &*cells[COUNT_COLUMN + at] } else { "" };
                let count = Some(cell(0)).filter(|count| !count.is_empty());
                (result, count, count.and(asked[1].then(|| cell(1))))
            }
            EarlierResult::Text(line) => {
                let (line, list) = split_off(line, LIST_TEXT);
                let (line, count) = split_off(line, COUNT_TEXT);
                (EarlierResult::Text(line), count, list)
            }
        };
        let has = [count.is_some(), list.is_some()];
        if has[0] && has != asked {
            return None;
        }
        let (outcome, length, moves, best_moves) = match result {
            EarlierResult::Cells([_, outcome, steps, bound, moves, best_moves, ..]) => (
                &**outcome,
                if steps.is_empty() { bound } else { steps }.as_str(),
                &**moves,
                &**best_moves,
            ),
            EarlierResult::Cells(_) => return None,
            EarlierResult::Text(line) => {
                let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
                let (moves, best_moves) = match self.writes_moves {
                    true => rest.split_once(" | ").unwrap_or((rest, "")),
                    false => ("", rest),
                };
                match first
                    .split_at(first.find(|c: char| c.is_ascii_digit()).unwrap_or(first.len()))
                {
                    ("", length) => ("optimal", length, moves, best_moves),
                    ("<=", length) => ("feasible", length, moves, best_moves),
                    (">=", length) => ("limit_reached", length, moves, best_moves),
                    _ => (line, "", "", ""),
                }
            }
        };
        let is_refused = |puzzle: &&BoardAndGoal| {
            self.writes_numbers && !puzzle.board.as_ref().is_standard()
                || Invalid::check_rules(puzzle.goal, self.options.metric().into()).is_err()
        };
        let Some(&BoardAndGoal { board, goal }) = puzzle.filter(|puzzle| !is_refused(puzzle))
        else {
            return (outcome == "invalid").then_some(Checked::without_length(false));
        };
        let metric = self.options.metric().into();
        let position = Frame::new(goal).in_metric(metric).position(board.tiles()).ok()?;
        if !position.is_solvable() || outcome == "internal_error" {
            return (outcome == "unsolvable" || position.is_solvable())
                .then_some(Checked::without_length(outcome == "unsolvable"));
        }
        let length: u32 = length.parse().ok()?;
        let bound = match result {
            EarlierResult::Cells(cells) => cells[3].parse().ok()?,
            EarlierResult::Text(_) => 0,
        };
        let excess = length.checked_sub(position.lower_bound());
        // The steps of some moves, and whether they solve the board, if they are legal.
        let replay = |moves: &str| {
            let is_renumbered = record.counts_from_zero && self.notation == Notation::Number;
            let moves =
                &*if is_renumbered { notation::moves_from_one(board, moves) } else { moves.into() };
            let mut end = board.clone();
            let replay = notation::replay_in(metric, &mut end, moves, self.notation).ok()?;
            replay.illegal.is_none().then(|| (replay.steps, goal.is_reached_by(&end)))
        };
        let solves = |moves: &str| replay(moves) == Some((length as usize, true));
        let are_moves_right = if self.writes_moves { solves(moves) } else { moves.is_empty() };
        let are_best_moves_legal = (best_moves.split_inclusive([' ', 'U', 'D', 'L', 'R']))
            .all(|step| self.options.include_best_moves && replay(step.trim_end()).is_some());
        let is_list_right = count.zip(list).is_none_or(|(count, list)| {
            let listed: Vec<_> =
                list.split(',').map(|moves| moves.trim_matches(['[', '"', ']'])).collect();
            // A limit may have come between the count and the list.
            list.is_empty() || solves(listed[0]) && self.lists_so_many(&listed, count)
        });
        let checked = |is_answered, lengths| Some(Checked { is_answered, lengths: Some(lengths) });
        match outcome {
            "limit_reached" => checked(false, length..=u32::MAX),
            _ if !(are_moves_right && are_best_moves_legal && is_list_right) => None,
            _ if excess? % 2 == 1 && position.has_parity() => None,
            "feasible" if self.options.accept_suboptimal => checked(true, bound..=length),
            "optimal" => {
                let has_best_moves =
                    !self.options.include_best_moves || length == 0 || !best_moves.is_empty();
                checked(has_best_moves && has == asked, length..=length)
            }
            _ => None,
        }
    }
}

impl Boards {
    /// Whether this job would list these solutions out of `count`, or the list may have ended at its size.
    fn lists_so_many(&self, listed: &[&str], count: &str) -> bool {
        let most = self.options.most_listed().unwrap_or(Options::DEFAULT_MAX_SOLUTIONS);
        let expected = count.parse().map_or(0, |count: u64| count.min(most.into())) as usize;
        let bytes: usize = listed.iter().map(|moves| Options::LISTED_BYTES + moves.len()).sum();
        listed.len() == expected || listed.len() < expected && bytes > Options::LIST_BYTES / 2
    }
}

/// The text before a separator, and the text after it if it is there.
fn split_off<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

struct Printer<'a> {
    args: &'a Args,
    output: Output,
    pictures: Pictures<'a>,
    hints: GoalHints,
    /// Scratch for moves in another notation than the wire's.
    moves: String,
    best_moves: String,
    all_moves: Vec<String>,
    /// How many results this run has written.
    written: u64,
    all_answered: bool,
}

impl Printer<'_> {
    fn print(
        &mut self,
        answers: &Answers,
        mut labels: Labels,
        progress: &mut Progress,
    ) -> Result<()> {
        self.output.start_lines_with(mem::take(&mut labels.own_columns));
        for (answer, label) in answers.iter().zip(labels.iter()) {
            self.add(answer, label, progress)?;
        }
        progress.reach(&labels);
        progress.bar().suspend(|| self.output.flush())?;
        self.written += labels.len() as u64;
        long_boards::forget(self.written);
        Ok(())
    }

    /// What few answers need is in other functions, so that `answer` and `label` stay in registers.
    #[inline(always)]
    fn add(&mut self, answer: Answer, label: Label, progress: &mut Progress) -> Result<()> {
        let (outcome, steps) = (answer.outcome(), answer.steps());
        let (mut moves, mut best_moves) = (answer.moves(), answer.best_moves());
        // Best moves need a proof, and the limit may come between the length's and theirs.
        let has_best_moves = self.args.best_moves && (steps == Some(0) || !best_moves.is_empty());
        let (count, mut all_moves) = (answer.solutions(), answer.all_moves());
        let wants_count = self.args.count_solutions || self.args.all_solutions;
        let is_answered = match outcome {
            Outcome::Optimal => {
                has_best_moves == self.args.best_moves
                    && count.is_some() == wants_count
                    && all_moves.is_empty() != self.args.all_solutions
            }
            Outcome::Feasible | Outcome::Unsolvable => true,
            _ => false,
        };
        if !is_answered || outcome == Outcome::Unsolvable {
            self.explain(answer, label, is_answered);
        }
        if Notation::from(self.args.notation) != Notation::Blank {
            self.rewrite_moves(answer, label.counts_from_zero);
            (moves, best_moves, all_moves) = (&self.moves, &self.best_moves, &self.all_moves);
        }
        progress.count(name(outcome), steps);
        let stats = self.args.results.stats.then(|| answer.stats().unwrap_or_default());
        self.output.row(&Line {
            nodes: stats.map(|stats| stats.nodes_generated),
            search_time_us: stats.map(|stats| stats.search_time_us),
            id: label.id(self.args.results.format()),
            outcome,
            steps,
            lower_bound: answer.lower_bound(),
            moves: (self.args.moves && steps.is_some()).then_some(moves),
            best_moves: has_best_moves.then_some(best_moves),
            solutions: wants_count.then_some(count),
            all_moves: (self.args.all_solutions).then(|| {
                (!all_moves.is_empty()).then(|| List(all_moves, self.args.results.format()))
            }),
            detail: Text(answer.detail(), self.args.results.format()),
        })?;
        if self.args.pictures.are_wanted() {
            progress.bar().suspend(move || {
                self.output.flush()?;
                self.pictures.add(answer, label)
            })?;
        }
        Ok(())
    }

    /// Says why a board has no answer, or that another goal would make it solvable.
    #[cold]
    fn explain(&mut self, answer: Answer, label: Label, is_answered: bool) {
        if !is_answered {
            self.all_answered = false;
            let (cause, advice) =
                (advice::for_unanswered(answer), time_limit_advice(answer.suggested_time_limit()));
            self.output.message(format_args!("{label}: {cause}{advice}"));
        } else if !label.has_own_goal
            && let Some(goals) = self.hints.other_goals(answer)
        {
            let hint = "unsolvable for the goal in use, but solvable with";
            self.output.message(format_args!("{label}: {hint} {goals}"));
        }
    }

    /// Fills the scratch with an answer's moves, in the notation that was asked for.
    #[inline(never)]
    fn rewrite_moves(&mut self, answer: Answer, counts_from_zero: bool) {
        self.moves.clear();
        self.best_moves.clear();
        self.all_moves.clear();
        let Some(board) = answer.board() else { return };
        let notation = Notation::from(self.args.notation);
        let read = |letters| str::chars(letters).filter_map(Move::from_letter);
        notation::write_moves(&mut self.moves, &board, read(answer.moves()), notation);
        let best_moves = read(answer.best_moves()).collect();
        notation::write_first_moves(&mut self.best_moves, &board, best_moves, notation);
        for letters in answer.all_moves() {
            let written = self.all_moves.push_mut(String::new());
            notation::write_moves(written, &board, read(letters), notation);
        }
        if notation == Notation::Number && counts_from_zero {
            for moves in self.all_moves.iter_mut().chain([&mut self.moves, &mut self.best_moves]) {
                *moves = notation::moves_from_zero(moves);
            }
        }
    }
}
