//! The results that an earlier run left in the file of `--output`.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Lines, Read, Take},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::output::Format;

/// A file's whole lines, to be compared with the job that is to go on after them.
pub struct Earlier {
    path: PathBuf,
    format: Format,
    lines: Lines<BufReader<Take<File>>>,
    /// In CSV, the first line.
    pub header: Option<String>,
    /// The bytes of the whole lines. Whatever follows was torn by a crash.
    pub bytes: u64,
    /// How many of those lines are results, and how many of these have been taken.
    pub results: u64,
    taken: u64,
}

impl Earlier {
    /// `None` if the file has no whole line.
    pub fn open(path: &Path, format: Format) -> Result<Option<Earlier>> {
        let open = || {
            let (bytes, count) = whole_lines(File::open(path)?)?;
            if count == 0 && !may_be_torn_line(File::open(path)?, format)? {
                return Err(io::Error::other(
                    "it seems to be from another job: it holds no results",
                ));
            }
            let mut lines = BufReader::new(File::open(path)?.take(bytes)).lines();
            let header = (format == Format::Csv).then(|| lines.next()).flatten().transpose()?;
            let results = count - u64::from(header.is_some());
            let earlier =
                Earlier { path: path.into(), format, lines, header, bytes, results, taken: 0 };
            io::Result::Ok((count > 0).then_some(earlier))
        };
        open().with_context(|| format!("cannot resume {}", path.display()))
    }

    /// The next result's line.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        let line = self.lines.next();
        self.taken += u64::from(line.is_some());
        line.transpose().map_err(|error| self.mismatch(&error.to_string()))
    }

    /// Whether results are left that no record has been compared with.
    pub fn has_more(&self) -> bool {
        self.taken < self.results
    }

    /// The error for a file whose latest line does not fit this job.
    pub fn mismatch(&self, cause: &str) -> anyhow::Error {
        self.mismatch_at(self.line(), cause)
    }

    /// The number of the latest line.
    pub fn line(&self) -> u64 {
        self.taken + u64::from(self.header.is_some())
    }

    /// The error for a file with some line that does not fit this job.
    pub fn mismatch_at(&self, line: u64, cause: &str) -> anyhow::Error {
        let path = self.path.display();
        anyhow!("cannot resume {path}, which seems to be from another job: line {line}: {cause}")
    }

    /// Checks the header, if the format has one.
    pub fn check_header(&self, expected: &[u8]) -> Result<()> {
        match &self.header {
            Some(header) if header.as_bytes() != expected.trim_ascii_end() => {
                Err(self.mismatch("it has other columns"))
            }
            _ => Ok(()),
        }
    }

    /// The text of each of `columns` in a line of CSV or JSON, where null is empty. `own` is how the
    /// line must start, and `None` stands for a line of text, which has no columns.
    pub fn cells(&self, line: &str, own: &[u8], columns: &[&str]) -> Result<Option<Vec<String>>> {
        let rest = line
            .as_bytes()
            .strip_prefix(own)
            .ok_or_else(|| self.mismatch("it is about another record"))?;
        let cells = match self.format {
            Format::Text => return Ok(None),
            Format::Csv => {
                let mut reader = csv::ReaderBuilder::new()
                    .has_headers(false)
                    .buffer_capacity(rest.len() + 1)
                    .from_reader(rest);
                reader.deserialize().next().and_then(Result::ok)
            }
            Format::Jsonl => {
                let object = [if own.is_empty() { &b""[..] } else { b"{" }, rest].concat();
                let members = serde_json::from_slice::<Map<String, Value>>(&object).ok();
                members.filter(|members| members.len() == columns.len()).and_then(|members| {
                    columns.iter().map(|&column| members.get(column).map(text)).collect()
                })
            }
        };
        let cells = cells.filter(|cells: &Vec<String>| cells.len() == columns.len());
        cells.map(Some).ok_or_else(|| self.mismatch("it has another format, or other columns"))
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Whether a file with no whole line could hold the start of one.
fn may_be_torn_line(file: File, format: Format) -> io::Result<bool> {
    let mut file = BufReader::new(file);
    Ok(match (file.fill_buf()?.first().copied(), format) {
        (None | Some(0), _) => true,
        (Some(b'{'), Format::Jsonl) => serde_json::from_reader::<_, IgnoredAny>(file).is_err(),
        (Some(b'{' | b'['), _) | (_, Format::Jsonl) => false,
        (Some(first), _) => !first.is_ascii_control(),
    })
}

/// The bytes and the count of a file's whole lines. A crash can leave zeros where lines were not yet
/// on the disk, so the lines end at the first zero byte.
fn whole_lines(file: File) -> io::Result<(u64, u64)> {
    let (mut file, mut read, mut whole) = (BufReader::with_capacity(1 << 16, file), 0, (0, 0));
    loop {
        let chunk = file.fill_buf()?;
        let text = &chunk[..memchr::memchr(0, chunk).unwrap_or(chunk.len())];
        if let Some(last) = memchr::memrchr(b'\n', text) {
            whole =
                (read + last as u64 + 1, whole.1 + memchr::memchr_iter(b'\n', text).count() as u64);
        }
        let length = text.len();
        if length == 0 {
            return Ok(whole);
        }
        read += length as u64;
        file.consume(length);
    }
}
