//! Where each record came from and what it is called, kept while its board is away being solved.

use std::{
    fmt,
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    sync::{Arc, Once, OnceLock},
    thread,
};

use serde::{Serialize, Serializer};

use super::output::{Format, Text};
use crate::notation::Record;

/// A batch whose ids and own columns are longer than this on average is cut short, which bounds their memory.
const ID_BYTES: usize = 256;

/// Where records come from.
#[derive(Clone, PartialEq)]
pub enum Input {
    Standard,
    File(PathBuf),
    /// A board that is given on the command line.
    Argument(String),
}

impl Input {
    /// Where it is in the file system, if it is anywhere.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Input::Standard => Some(Path::new("/dev/stdin")),
            Input::File(path) => Some(path),
            Input::Argument(_) => None,
        }
    }
}

/// One of a run's inputs.
pub struct Source {
    index: usize,
    all: Arc<Inputs>,
}

struct Inputs {
    inputs: Vec<Input>,
    counting: Once,
    /// The lines of each, if all are regular files and once they have been counted.
    lines: OnceLock<Vec<u64>>,
}

impl Source {
    pub fn list(inputs: Vec<Input>) -> Vec<Arc<Source>> {
        let all = Arc::new(Inputs { inputs, counting: Once::new(), lines: OnceLock::new() });
        let source = |index| Arc::new(Source { index, all: all.clone() });
        (0..all.inputs.len()).map(source).collect()
    }

    pub fn input(&self) -> &Input {
        &self.all.inputs[self.index]
    }

    /// The share of all input that lies before `line`. The first call starts counting, in the background.
    fn share_before(&self, line: u64) -> Option<f64> {
        self.all.counting.call_once(|| {
            let all = self.all.clone();
            thread::spawn(move || {
                let counts = all.inputs.iter().map(|input| match input {
                    Input::File(path) => count_lines(path).ok()?,
                    _ => None,
                });
                all.lines.set(counts.collect::<Option<_>>()?).ok()
            });
        });
        let lines = self.all.lines.get()?;
        let total: u64 = lines.iter().sum();
        let before: u64 = lines[..self.index].iter().sum();
        (total > 1).then(|| (before + line) as f64 / total as f64)
    }
}

/// `None` for a pipe or a device, which cannot be read twice.
fn count_lines(path: &Path) -> io::Result<Option<u64>> {
    if !fs::metadata(path)?.is_file() {
        return Ok(None);
    }
    let (mut file, mut lines) = (BufReader::with_capacity(1 << 16, File::open(path)?), 0);
    while let chunk @ [_, ..] = file.fill_buf()? {
        lines += memchr::memchr_iter(b'\n', chunk).count() as u64;
        let length = chunk.len();
        file.consume(length);
    }
    Ok(Some(lines))
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.input() {
            Input::Standard => f.write_str("standard input"),
            Input::File(path) => path.display().fmt(f),
            Input::Argument(_) => write!(f, "argument {}", self.index + 1),
        }
    }
}

/// The labels of one batch's records.
pub struct Labels {
    pub source: Arc<Source>,
    /// The first record's number in the run, from 1.
    first: u64,
    entries: Vec<Entry>,
    /// The ids, end to end.
    ids: String,
    /// With `--keep-columns`, a line with the start of each record's result.
    pub own_columns: Vec<u8>,
}

struct Entry {
    line: u64,
    id_length: u32,
    has_own_goal: bool,
    counts_from_zero: bool,
}

impl Labels {
    pub fn new(source: Arc<Source>, first: u64) -> Labels {
        Labels { source, first, entries: vec![], ids: String::new(), own_columns: vec![] }
    }

    /// Empty labels for the next batch, which is likely to be of the same size.
    pub fn following(&self) -> Labels {
        Labels {
            entries: Vec::with_capacity(self.entries.len()),
            ..Labels::new(self.source.clone(), self.first + self.entries.len() as u64)
        }
    }

    #[inline]
    pub fn push(&mut self, record: &Record) {
        let Record { line, id, goal, counts_from_zero, .. } = *record;
        let id_length = id.map_or(0, |id| {
            self.ids += id;
            id.len() as u32
        });
        self.entries.push(Entry {
            line,
            id_length,
            has_own_goal: goal.is_some(),
            counts_from_zero,
        });
    }

    pub fn has_own_goals(&self) -> bool {
        self.entries.iter().any(|entry| entry.has_own_goal)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether long ids or own columns have made the batch as large as it should be.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.ids.len() + self.own_columns.len() > ID_BYTES * self.entries.len().max(64)
    }

    /// The share of all input that is done once this batch is, if that is known.
    pub fn share(&self) -> Option<f64> {
        self.source.share_before(self.entries.last()?.line)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Label<'_>> {
        let mut ids = self.ids.as_str();
        self.entries.iter().zip(self.first..).map(move |(entry, number)| {
            let id;
            (id, ids) = ids.split_at(entry.id_length as usize);
            Label {
                source: &self.source,
                line: entry.line,
                number,
                id,
                has_own_goal: entry.has_own_goal,
                counts_from_zero: entry.counts_from_zero,
            }
        })
    }
}

/// One record's label. It prints as the record's place: `boards.txt, line 3`.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    source: &'a Source,
    line: u64,
    number: u64,
    /// Empty if the input gives none.
    id: &'a str,
    pub has_own_goal: bool,
    pub counts_from_zero: bool,
}

impl<'a> Label<'a> {
    /// The `id` column.
    #[inline]
    pub fn id(self, format: Format) -> Id<'a> {
        Id { text: Text(self.id, format), number: self.number }
    }

    /// What to call the record in a picture.
    pub fn title(self) -> String {
        match self.id {
            "" => format!("Board {}", self.number),
            id => id.to_owned(),
        }
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.source, self.line)
    }
}

/// The input's id, or else the record's number.
pub struct Id<'a> {
    text: Text<'a>,
    number: u64,
}

impl Id<'_> {
    /// The text of its cell.
    pub fn to_text(&self) -> String {
        match self.text {
            Text("", _) => self.number.to_string(),
            text => text.safe().into_owned(),
        }
    }
}

/// An id that is plainly a whole number is written as one, if any JSON reader can hold it exactly.
impl Serialize for Id<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Id { text: Text(id, _), number } = *self;
        let number = match id.as_bytes() {
            [] => Some(number),
            [b'0'] | [b'1'..=b'9', ..] => id.parse().ok().filter(|&number| number < 1 << 53),
            _ => None,
        };
        match number {
            Some(number) => serializer.serialize_u64(number),
            None => self.text.serialize(serializer),
        }
    }
}
