//! What `solve` and `verify` write for each record, and where: their common flags, and the two halves
//! of the writing. The input thread knows the records, and the main thread knows the results.

use anyhow::{Result, ensure};

use super::{
    destination::DestinationArgs,
    input::{BoardAndGoal, Packer},
    input_args::InputArgs,
    interrupt,
    labels::{Input, Labels},
    output::{self, Format, Output},
    own_columns::OwnColumns,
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
            RecordSide { format, columns, own_columns, earlier, is_first: true, unanswered: 0 },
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

/// The input thread's part: it writes each record's own columns, and passes over the records whose
/// results an earlier run has written.
pub struct RecordSide {
    format: Format,
    columns: Vec<&'static str>,
    own_columns: Option<OwnColumns>,
    earlier: Option<Earlier>,
    is_first: bool,
    /// Earlier results that make the exit status 1.
    unanswered: u64,
}

impl RecordSide {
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
            self.earlier = None;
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
        let is_answered = packer.check(result, puzzle, record);
        let is_answered = is_answered.ok_or_else(|| {
            earlier.mismatch(&format!("it is not a result for {label} with these flags"))
        })?;
        self.unanswered += u64::from(!is_answered);
        Ok(false)
    }

    /// Ends the input. Returns whether all of the earlier results were answers.
    pub fn finish(self) -> Result<bool> {
        if let Some(earlier) = self.earlier.filter(Earlier::has_more) {
            return Err(earlier.mismatch("more results follow, and the input has no more records"));
        }
        if self.unanswered > 0 {
            output::warn(&format!(
                "{} of the earlier results were invalid or hit a limit",
                self.unanswered
            ));
        }
        Ok(self.unanswered == 0)
    }
}
