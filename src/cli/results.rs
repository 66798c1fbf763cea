//! What `solve` and `verify` write for each record, and where: their common flags, and the two halves
//! of the writing. The input thread knows the records, and the main thread knows the results.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::{
    destination::DestinationArgs,
    input::{BoardAndGoal, Packer},
    input_args::InputArgs,
    interrupt,
    labels::{Input, Labels},
    output::{self, Format, Output},
    own_columns::OwnColumns,
    recheck::Recheck,
    resume::Earlier,
};
use crate::notation::Record;

const STATS_COLUMNS: [&str; 2] = ["nodes", "search_time_us"];

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct ResultArgs {
    /// How to write the results [default: text, or jsonl with --keep-columns]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Also write each record's own fields, and always its tiles
    #[arg(long)]
    keep_columns: bool,
    /// Add the nodes that each record's search generated, and its time
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    destination: DestinationArgs,
}

impl ResultArgs {
    #[inline]
    pub fn format(&self) -> Format {
        self.format.unwrap_or(if self.keep_columns { Format::Jsonl } else { Format::Text })
    }

    /// Starts the output of a command whose results have these columns.
    pub fn open(
        &self,
        columns: &[&'static str],
        input: &InputArgs,
    ) -> Result<(Output, RecordSide)> {
        input.check()?;
        let (format, inputs) = (self.format(), input.inputs());
        ensure!(
            !self.keep_columns || format != Format::Text,
            "--keep-columns needs --format jsonl or csv"
        );
        let columns = [columns, if self.stats { &STATS_COLUMNS } else { &[] }].concat();
        let files = inputs.iter().filter_map(Input::path);
        let (destination, earlier) = self.destination.open(format, files)?;
        interrupt::stop_on_whole_line(self.destination.advice())?;
        let own_columns =
            self.keep_columns.then(|| OwnColumns::new(format, &columns, &input.options()));
        let output = Output::new(format, &columns, destination)?;
        Ok((
            output,
            RecordSide {
                format,
                columns,
                own_columns,
                earlier,
                recheck: None,
                is_first: true,
                unanswered: 0,
            },
        ))
    }
}

/// A result that an earlier run wrote.
#[derive(Clone, Copy)]
pub enum EarlierResult<'a> {
    Text(&'a str),
    /// The text of each of the command's columns.
    Cells(&'a [String]),
}

/// An earlier result that can be this job's.
pub struct Checked {
    pub is_answered: bool,
    /// The lengths that it allows the board's shortest solution, if it says anything about that.
    pub lengths: Option<RangeInclusive<u32>>,
}

impl Checked {
    pub fn without_length(is_answered: bool) -> Checked {
        Checked { is_answered, lengths: None }
    }
}

/// The input thread's part: it writes each record's own columns, and passes over the records whose
/// results an earlier run has written.
pub struct RecordSide {
    format: Format,
    columns: Vec<&'static str>,
    own_columns: Option<OwnColumns>,
    earlier: Option<Earlier>,
    recheck: Option<Recheck>,
    is_first: bool,
    /// Earlier results that make the exit status 1.
    unanswered: u64,
}

impl RecordSide {
    /// Has the lengths of some earlier results confirmed before any new result is added.
    pub fn rechecking(self, recheck: Recheck) -> RecordSide {
        RecordSide { recheck: self.earlier.is_some().then_some(recheck), ..self }
    }

    /// Ends the earlier results. Fails if solving some of their boards again gives other lengths.
    fn end_earlier(&mut self) -> Result<()> {
        if let Some((earlier, recheck)) = self.earlier.take().zip(self.recheck.take())
            && let Some(line) = recheck.first_wrong_line()?
        {
            let cause = "its board has another length with this --metric and goal";
            return Err(earlier.mismatch_at(line, cause));
        }
        Ok(())
    }

    /// Adds a record's label, or returns false if its result is written already.
    #[inline]
    pub fn label<P: Packer>(
        &mut self,
        packer: &P,
        record: &Record,
        puzzle: Option<&BoardAndGoal>,
        labels: &mut Labels,
    ) -> Result<bool> {
        if self.own_columns.is_some() || self.earlier.is_some() {
            return self.label_slowly(packer, record, puzzle, labels);
        }
        labels.push(record);
        Ok(true)
    }

    #[inline(never)]
    fn label_slowly<P: Packer>(
        &mut self,
        packer: &P,
        record: &Record,
        puzzle: Option<&BoardAndGoal>,
        labels: &mut Labels,
    ) -> Result<bool> {
        let header = match &mut self.own_columns {
            Some(own_columns) => own_columns.write(record, puzzle, &mut labels.own_columns)?,
            None => None,
        };
        let Some(earlier) = &mut self.earlier else {
            labels.push(record);
            labels.own_columns.splice(..0, header.unwrap_or_default());
            return Ok(true);
        };
        if std::mem::take(&mut self.is_first) {
            let own = header.as_deref().unwrap_or_default().trim_ascii_end();
            earlier.check_header(&[own, self.columns.join(",").as_bytes()].concat())?;
        }
        let Some(line) = earlier.next_line()? else {
            self.end_earlier()?;
            labels.push(record);
            return Ok(true);
        };
        // The label leaves the batch, which must stay empty even if the file is refused.
        labels.push(record);
        let next = labels.following();
        let labels = std::mem::replace(labels, next);
        let cells = earlier.cells(&line, labels.own_columns.trim_ascii_end(), &self.columns)?;
        let has_stats = self.columns.ends_with(&STATS_COLUMNS);
        let label = labels.iter().next().expect("the record's label is the only one");
        let result = match (&cells, line.split_once(output::STATS_TEXT)) {
            (Some(cells), _) if cells[0] == label.id(self.format).to_text() => {
                EarlierResult::Cells(cells)
            }
            (Some(_), _) => return Err(earlier.mismatch("it has another id")),
            (None, split) if split.is_some() != has_stats => {
                return Err(earlier.mismatch("--stats differs"));
            }
            (None, split) => EarlierResult::Text(split.map_or(&line, |(result, _)| result)),
        };
        let checked = packer.check(result, puzzle, record);
        let Checked { is_answered, lengths } = checked.ok_or_else(|| {
            earlier.mismatch(&format!("it is not a result for {label} with these flags"))
        })?;
        self.unanswered += u64::from(!is_answered);
        if let (Some(recheck), Some(puzzle), Some(lengths)) = (&mut self.recheck, puzzle, lengths) {
            recheck.offer(puzzle, lengths, earlier.line());
        }
        Ok(false)
    }

    /// Ends the input. Returns whether all of the earlier results were answers.
    pub fn finish(mut self) -> Result<bool> {
        if let Some(earlier) = self.earlier.as_ref().filter(|earlier| earlier.has_more()) {
            return Err(earlier.mismatch("more results follow, and the input has no more records"));
        }
        self.end_earlier()?;
        if self.unanswered > 0 {
            output::warn(&format!(
                "{} of the earlier results were invalid or hit a limit",
                self.unanswered
            ));
        }
        Ok(self.unanswered == 0)
    }
}
