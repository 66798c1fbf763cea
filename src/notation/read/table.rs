//! The rows of a CSV or TSV table as fields.

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::fields::{Fields, Value};
use super::{InputFormat, ReadOptions, line, source::Source};
use crate::notation::{ReadError, row::Row};

const DELIMITERS: [char; 4] = ['\t', ',', ';', '|'];

/// The most lines that a row may span. Past it, a quote is taken to have been left open.
const MAX_ROW_LINES: usize = 100;

/// The CSV parser and its buffers.
pub(super) struct Table {
    parser: csv_core::Reader,
    delimiter: char,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Table {
    /// The table that the window's first `length` bytes head, if they do, and its names.
    pub fn detect(
        source: &mut Source,
        length: usize,
        options: &ReadOptions,
    ) -> Option<(Table, Fields)> {
        let is_csv = options.format == Some(InputFormat::Csv);
        let (line, has_column) = (source.window()[..length].to_owned(), options.column().is_some());
        let is_lone = (is_csv || has_column) && !line.contains(DELIMITERS);
        let mut delimiters = DELIMITERS.into_iter().filter(|&c| is_lone || line.contains(c));
        delimiters.find_map(|delimiter| {
            let parser = ReaderBuilder::new().delimiter(delimiter as u8).build();
            let mut table = Table { parser, delimiter, text: vec![], ends: vec![] };
            let mut cells = Fields::default();
            let filled = table.split(&line, &mut cells).filter(|_| is_record(&line))?;
            let mut header = header(&cells, options)?;
            let is_numbered = header.names.iter().any(|name| name.parse::<u8>().is_ok());
            let is_pandas = header.names.starts_with(&["".into(), "0".into()]);
            let is_plain = if is_numbered { is_csv || is_pandas } else { names_board(&header) };
            // A line of nothing but numbers may be a board, which is for the text's reader to say.
            let has_words = line.contains(char::is_alphabetic) || is_csv;
            // `; start` is a title, unless the rows below have that delimiter too.
            if line.starts_with("; ") && !source.look_ahead(&mut { length })?.contains(delimiter) {
                return None;
            }
            let is_header = (has_column && header.missing.is_none())
                || ((filled > 1 || is_csv)
                    && (is_plain
                        || has_words
                            && table.has_board_below(source, length, &mut header, options)));
            is_header.then_some((table, header))
        })
    }

    /// Whether the next row is as long as the header, and holds a board whose blank is marked.
    fn has_board_below(
        &mut self,
        source: &mut Source,
        mut at: usize,
        fields: &mut Fields,
        options: &ReadOptions,
    ) -> bool {
        let lines = std::iter::from_fn(|| Some(format!("{}\n", source.look_ahead(&mut at)?)));
        let row = lines.take(MAX_ROW_LINES).find(|line| is_record(line));
        row.and_then(|row| self.split(&row, fields)).is_some()
            && fields.values.len() == fields.names.len()
            && fields.columns.iter().any(|column| {
                let row = Row::parse(&fields.text_of(column), options.blank.as_deref());
                // Under mere numbers, part of a board must not pass for a smaller one.
                row.holds_board() && (!column.name.is_empty() || row.board(options.width).is_ok())
            })
    }

    /// Reads the row whose first line is `first_line` bytes long into `fields`. Returns whether it is a record.
    pub fn read_row(
        &mut self,
        source: &mut Source,
        first_line: usize,
        fields: &mut Fields,
        options: &ReadOptions,
    ) -> bool {
        let Some((length, mut found)) = self.split_row(source, first_line, fields) else {
            source.consume_line(first_line);
            fields.values.clear();
            fields.fault = Some(ReadError::Unclosed);
            return true;
        };
        let (row, expected) = (&source.window()[..length], fields.names.len());
        if found > expected {
            // People type a space between a delimiter and a quote.
            let delimiter = self.delimiter;
            let tight = row.replace(&format!("{delimiter} \""), &format!("{delimiter}\""));
            found = self.split(&tight, fields).unwrap_or(found);
        }
        // Files that were joined have more than one header.
        let has_digit = row.bytes().any(|byte| byte.is_ascii_digit());
        let may_be_header = !has_digit && found > 1;
        let is_name =
            |(at, name): (usize, &String)| fields.get(at).map(str::trim_ascii) == Some(name);
        let is_skipped = found == 0
            || (found == 1 && line::starts_comment(row))
            || (fields.names[0] != "0" && fields.names.iter().enumerate().all(is_name));
        if length == first_line {
            source.consume_line(length)
        } else {
            source.consume(length)
        }
        if may_be_header && let Some(other) = header(fields, options).filter(names_board) {
            *fields = other;
            return false;
        }
        fields.values.resize(expected, Value { raw: 0..0, is_nested: false, text: Some(0..0) });
        fields.fault = None;
        if found > expected {
            fields.fault = Some(ReadError::ExtraFields { found, expected });
        }
        !is_skipped
    }

    /// Splits the next row, unless a quote in it never closes. Returns its length and its filled cells.
    fn split_row(
        &mut self,
        source: &mut Source,
        mut length: usize,
        fields: &mut Fields,
    ) -> Option<(usize, usize)> {
        for lines in 1..=MAX_ROW_LINES {
            let row = &source.window()[..length];
            if let Some(filled) = self.split(row, fields) {
                // With an odd number of quotes, the one that seemed to close was the next row's.
                let is_closed = lines == 1 || row.matches('"').count().is_multiple_of(2);
                return is_closed.then_some((length, filled));
            }
            length = source.line_end(length)?;
        }
        None
    }

    /// Splits whole lines into values, unless they end inside quotes. Returns the number of cells,
    /// not counting empty ones at the end.
    fn split(&mut self, row: &str, fields: &mut Fields) -> Option<usize> {
        if self.text.len() <= row.len() {
            self.text.resize(row.len() + 1, 0);
            self.ends.resize(row.len() + 1, 0);
        }
        self.parser.reset();
        let (result, _, length, count) =
            self.parser.read_record(row.as_bytes(), &mut self.text, &mut self.ends);
        (result == ReadRecordResult::Record).then_some(())?;
        str::from_utf8(&self.text[..length]).ok()?.clone_into(&mut fields.text);
        fields.values.clear();
        let mut start = 0;
        fields.values.extend(self.ends[..count].iter().map(|&end| {
            let cell = std::mem::replace(&mut start, end)..end;
            Value { raw: cell.clone(), is_nested: false, text: Some(cell) }
        }));
        let is_filled = |value: &Value| !self.text[value.raw.clone()].trim_ascii().is_empty();
        Some(fields.values.iter().rposition(is_filled).map_or(0, |last| last + 1))
    }
}

/// The values of `cells` as names, unless one is something that no column would be called.
fn header(cells: &Fields, options: &ReadOptions) -> Option<Fields> {
    let names =
        (0..).map_while(|at| cells.get(at)).map(|name| name.trim().trim_matches('"').into());
    let mut header = Fields { names: names.collect(), ..Fields::default() };
    header.assign_roles(options);
    let is_name = |name: &str| match name.bytes().filter(u8::is_ascii_digit).count() {
        0 => true,
        digits => digits < 4 && name.contains(char::is_alphabetic),
    };
    let has_board = names_board(&header);
    let are_names = header.columns.iter().all(|column| match &header.names[column.span.clone()] {
        [name] => is_name(name) || (has_board && !Row::parse(name, None).holds_board()),
        run => match run[0].parse::<usize>() {
            Ok(first @ ..2) => run.iter().zip(first..).all(|(name, n)| name.parse() == Ok(n)),
            _ => is_name(&run[0]),
        },
    });
    are_names.then_some(header)
}

/// Whether a column is plainly named as the board, unlike the first half of `Puzzle 1, easy`.
fn names_board(fields: &Fields) -> bool {
    let is_plain =
        |name: &str| !name.is_empty() && !name.contains(|c: char| c.is_numeric() || c == ' ');
    fields.columns.iter().any(|column| column.role.is_board() && is_plain(&column.name))
}

/// Whether a line is more than a space, a comment, a Markdown table's rule or a code fence.
#[inline]
pub(super) fn is_record(line: &str) -> bool {
    let is_rule = line.starts_with(['|', '`']) && !line.contains(char::is_alphanumeric);
    !(is_rule || line.starts_with("# ") || line.trim_ascii().is_empty())
}
