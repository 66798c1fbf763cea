//! The `generate` command.

use std::{ops::RangeInclusive, process::ExitCode};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{
    GoalArg, MetricArg,
    destination::DestinationArgs,
    interrupt,
    output::{Format, Grid, Output, Row},
    parse_time_limit,
    progress::Progress,
    resume::Earlier,
    service::{Service, ServiceArgs},
};
use crate::{
    api::{GenerateRequest, GenerateResponse},
    client::Client,
    puzzle::{Board, Goal, Shape, Tile},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidesolve generate --size 4x4 --count 100 > boards.txt
  slidesolve generate --size 3x3 --steps 20 --count 1000 --distinct --seed 7 --format csv
  slidesolve generate --size 4x4 --steps 1..50 --per-distance 100 --distinct --format csv
  slidesolve generate --size 3x3 --steps 10..15 --goal snail --format jsonl | slidesolve solve --moves")]
pub struct Args {
    /// Width by height, each from 2 to 16
    #[arg(long, value_name = "WxH", default_value = "4x4")]
    size: Shape,
    /// How many boards to make
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The proven distance from the goal, or an inclusive range [default: any solvable board]
    #[arg(long, value_name = "N|MIN..MAX", value_parser = parse_steps)]
    steps: Option<RangeInclusive<u32>>,
    /// In place of --count, so many at each distance of --steps. With --distinct, all that exist where there are fewer
    #[arg(long, value_name = "N", requires = "steps", conflicts_with = "count", value_parser = clap::value_parser!(u64).range(1..))]
    per_distance: Option<u64>,
    /// What counts as one step
    #[arg(long, value_enum, default_value_t = MetricArg::Single)]
    metric: MetricArg,
    /// Never repeat a board
    #[arg(long)]
    distinct: bool,
    /// The same flags and seed give the same boards [default: a new one, told on standard error]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// standard, blank-first, snail, or a board such as "1 2 3/8 0 4/7 6 5". It may repeat tiles, and * is a free cell
    #[arg(long, default_value = "standard")]
    goal: GoalArg,
    /// The search time for each board, such as 500ms [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time_limit)]
    time_limit: Option<u32>,
    /// How to write the boards. Only jsonl and csv carry the steps and the goal
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    destination: DestinationArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

fn parse_steps(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let number =
        |text: &str| text.trim().parse().map_err(|_| "write 20, or a range such as 10..15");
    let range = number(least)?..=number(most.trim_start_matches('='))?;
    match range.is_empty() {
        true => Err("the smaller number comes first"),
        false => Ok(range),
    }
}

impl Args {
    /// The request for all of the boards. Its `start` says which one comes first.
    fn request(&self, goal: &Goal) -> GenerateRequest {
        GenerateRequest {
            width: self.size.width() as u32,
            height: self.size.height() as u32,
            goal: goal.tiles().iter().map(|&tile| tile.into()).collect(),
            count: self.count,
            per_distance: self.per_distance.unwrap_or(0),
            seed: self.seed,
            min_steps: self.steps.as_ref().map(|steps| *steps.start()),
            max_steps: self.steps.as_ref().map(|steps| *steps.end()),
            distinct: self.distinct,
            metric: self.metric.field(),
            time_limit_ms: self.time_limit.unwrap_or(0),
            ..GenerateRequest::default()
        }
    }

    /// How many boards are asked for. With `--per-distance --distinct`, fewer may exist.
    fn total(&self) -> f64 {
        match self.per_distance.zip(self.steps.as_ref()) {
            Some((each, steps)) => each as f64 * (f64::from(steps.end() - steps.start()) + 1.0),
            None => self.count as f64,
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let shape = args.size;
    let goal = args.goal.spec.resolve(shape).context("cannot use --goal")?;
    let mut request = args.request(&goal);
    let odd_goal = (goal != Board::standard(shape).into()).then(|| Grid::of(&goal, args.format));
    let mut columns = vec!["tiles", "width"];
    columns.extend(args.steps.as_ref().map(|_| "steps"));
    columns.extend(odd_goal.map(|_| "goal"));

    let mut progress = Progress::new(false);
    let (destination, mut earlier) = args.destination.open(args.format, [])?;
    interrupt::stop_on_whole_line(args.destination.advice())?;
    let mut output = Output::new(args.format, &columns, destination)?;
    // The last board that an earlier run wrote is made again, to show that this is the same job.
    let (mut last_line, mut before_last) = (None, Vec::new());
    if let Some(earlier) = &mut earlier {
        earlier.check_header(columns.join(",").as_bytes())?;
        ensure!(
            args.seed.is_some() || earlier.results == 0,
            "--resume needs the --seed that the first run told"
        );
        request.start = earlier.results.saturating_sub(1);
        while let Some(line) = earlier.next_line()? {
            if let Some(line) = last_line.replace(line).filter(|_| args.distinct) {
                before_last.extend(tiles_in(&line, &columns, &goal, earlier)?);
            }
        }
    }
    let mismatch =
        || earlier.as_ref().map(|earlier| earlier.mismatch("it is not this job's board"));

    let service = Service::start(&args.service)?;
    let mut made = request.start;
    let print = |boards: GenerateResponse, progress: &mut Progress| {
        if made == 0 && args.seed.is_none() {
            output
                .message(format_args!("To make the same boards again, add --seed {}", boards.seed));
        }
        for (index, tiles) in boards.tiles.chunks_exact(shape.cells()).enumerate() {
            let steps = boards.steps.get(index).copied();
            let row = Made {
                tiles: Grid {
                    tiles,
                    width: shape.width(),
                    format: args.format,
                    has_free_cells: false,
                },
                width: shape.width(),
                steps,
                goal: odd_goal,
            };
            made += 1;
            if let Some(line) = last_line.take() {
                let is_same = output.line_of(&row)?.trim_ascii_end() == line.as_bytes();
                mismatch().filter(|_| !is_same).map_or(Ok(()), Err)?;
                continue;
            }
            output.row(&row)?;
            progress.count("generated", steps);
        }
        progress.set_share(made as f64 / args.total());
        progress.bar().suspend(|| output.flush())
    };
    let generate = |client: &Client| match before_last.is_empty() {
        true => client.generate(request),
        false => client.generate_after(request, before_last),
    };
    service.run(&mut progress, generate, print)?;
    last_line.and(mismatch()).map_or(Ok(()), Err)?;
    output.flush()?;
    progress.finish(&args.goal.text);
    Ok(ExitCode::SUCCESS)
}

/// The tiles of a line that an earlier run wrote.
fn tiles_in(line: &str, columns: &[&str], goal: &Goal, earlier: &Earlier) -> Result<Vec<Tile>> {
    let cells = earlier.cells(line, b"", columns)?;
    let text = cells.as_ref().map_or(line, |cells| &cells[0]);
    let tiles: Vec<Tile> = text.split([' ', '/', ',', '[', ']']).flat_map(str::parse).collect();
    goal.board(&tiles).map_err(|error| earlier.mismatch(&error.to_string()))?;
    Ok(tiles)
}

#[derive(Serialize)]
struct Made<'a> {
    tiles: Grid<'a>,
    width: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<Grid<'a>>,
}

impl Row for Made<'_> {
    fn write_text(&self, out: &mut Vec<u8>) {
        self.tiles.write_text(out);
    }
}
