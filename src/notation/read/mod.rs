//! Reading boards from a stream. `docs/input.md` has the formats.
//!
//! ```text
//! source ─┬─ text (line, heading, grid, size) ─┬─▶ queue ─▶ Record
//!         ├─ json ──┬─▶ fields ─▶ rule ────────┘
//!         └─ table ─┘
//! ```
//!
//! Each parser looks ahead in the source as far as it must, and so neither where reads end nor
//! when they come changes a record.

mod fields;
mod grid;
mod heading;
mod json;
mod line;
mod list;
mod margins;
mod names;
mod options;
mod queue;
mod record;
mod rule;
mod size;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::{io, mem, rc::Rc};

use self::{fields::Fields, names::Role, rule::Rule, source::Source, table::Table, text::Text};
pub use self::{
    options::{Arrival, InputFormat, ReadOptions},
    record::{Field, Item, Note, Record},
    source::MAX_RECORD_BYTES,
};
use super::ReadError;

/// Reads boards in constant memory.
///
/// ```
/// use slidesolve::notation::{Item, ReadOptions, Reader};
///
/// let mut reader = Reader::new("1 2\n3 _\n".as_bytes(), ReadOptions::default());
/// let Some(Item::Record(record)) = reader.next_item()? else { panic!() };
/// assert_eq!(record.board.unwrap().tiles(), [1, 2, 3, 0]);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Reader<'a> {
    source: Source<'a>,
    text: Text,
    table: Option<Table>,
    /// The line on which an outer list opened, until it closes.
    list: Option<u64>,
    fields: Rc<Fields>,
    rule: Rule,
    has_ended: bool,
    warned_of_encoding: bool,
}

impl<'a> Reader<'a> {
    /// A reader of `input`, which need not be buffered.
    pub fn new(input: impl io::Read + 'a, options: ReadOptions) -> Reader<'a> {
        Reader {
            source: Source::new(input),
            text: Text::new(options),
            table: None,
            list: None,
            fields: Rc::default(),
            rule: Rule::default(),
            has_ended: false,
            warned_of_encoding: false,
        }
    }

    /// The next record or note, or `None` at the end.
    ///
    /// A faulty record is an item like any other. An error ends the input, after the records before
    /// it: the input could not be read, is not text, or is past a limit such as [`MAX_RECORD_BYTES`].
    #[inline]
    pub fn next_item(&mut self) -> io::Result<Option<Item<'_>>> {
        loop {
            if let Some((line, note)) = self.text.queue.notes.pop_front() {
                return Ok(Some(Item::Note(line, note)));
            } else if self.text.queue.next() {
                return Ok(Some(Item::Record(Record::new(&self.text.queue.current))));
            } else if self.has_ended {
                let Some(Err(error)) = self.source.end.take() else { return Ok(None) };
                let message = format!("line {}: {error}", self.source.line);
                return Err(io::Error::new(error.kind(), message));
            } else if self.source.is_refused || self.advance().is_none() {
                self.finish();
            }
        }
    }

    /// Takes the next piece of the input, if there is one.
    #[inline(never)]
    fn advance(&mut self) -> Option<()> {
        self.text.queue.clear(self.source.line);
        if self.table.is_some() {
            return self.read_row();
        } else if self.list.is_some() {
            return self.read_element();
        }
        let has_lists = || self.text.options.format != Some(InputFormat::Lines);
        let first = match self.source.window().bytes().next() {
            Some(byte @ b'!'..) => (0, byte),
            _ => self.source.find(0, |byte| !matches!(byte, b' ' | b'\t'))?,
        };
        match first {
            (at, b'{') if list::is_object(&mut self.source, at) => self.read_object(),
            (at, b'[') if has_lists() => self.read_brackets(at),
            // What is left of an object's or a list's last line is no empty line.
            (at, b'\n') if self.source.is_mid_line => {
                self.source.consume_line(at + 1);
                Some(())
            }
            _ => {
                let length = self.source.line_end(0)?;
                if !self.text.is_at_start() || !self.read_header(length) {
                    match self.text.read(&mut self.source, length, None) {
                        end if end == length => self.source.consume_line(end),
                        end => self.source.consume(end),
                    }
                }
                Some(())
            }
        }
    }

    /// Takes the line of `length` bytes if it is a table's header, which decides the format.
    #[cold]
    fn read_header(&mut self, length: usize) -> bool {
        let options = &self.text.options;
        let may_be_table = matches!(options.format, None | Some(InputFormat::Csv));
        let found = may_be_table.then(|| Table::detect(&mut self.source, length, options));
        let Some((table, header)) = found.flatten() else { return false };
        if header.names[0].parse::<u8>().is_ok() && options.format.is_none() {
            self.text.queue.notes.push_back((self.source.line, Note::NumberedHeader));
        }
        let is_detected = options.format.is_none() && options.column().is_none();
        if header.is_bare_run() && is_detected {
            self.text.options.format =
                [9, 16].contains(&header.names.len()).then_some(InputFormat::Lines);
        } else if !(header.is_frame_with_margins() && is_detected && options.width.is_none()) {
            (self.table, self.fields) = (Some(table), header.into());
        }
        self.source.consume_line(length);
        true
    }

    #[inline(never)]
    fn read_row(&mut self) -> Option<()> {
        let (source, table) = (&mut self.source, self.table.as_mut()?);
        let (line, length) = (source.line, source.line_end(0)?);
        if !table::is_record(&source.window()[..length]) {
            self.text.push_heading(line, source.window()[..length].trim(), true);
            source.consume_line(length);
        } else if table.read_row(source, length, Rc::make_mut(&mut self.fields), &self.text.options)
        {
            self.push_fields();
        }
        Some(())
    }

    #[inline(never)]
    fn read_object(&mut self) -> Option<()> {
        json::read_object(&mut self.source, Rc::make_mut(&mut self.fields), &self.text.options)?;
        self.push_fields();
        Some(())
    }

    /// Takes the bracket at `at`. It opens an outer list, or holds the lines of one board together.
    #[inline(never)]
    fn read_brackets(&mut self, at: usize) -> Option<()> {
        let (source, text) = (&mut self.source, &mut self.text);
        let end = if list::holds_records(source, at, text.options.repeating_shape) {
            self.list = Some(source.line);
            at + 1
        } else if let Ok(last) = list::end(source, at)? {
            let (length, blank) = (source.line_end(last)?, text.options.blank.as_deref());
            let lines =
                source.window()[..length].lines().map(|line| line::split_comment(line, blank).0);
            let is_tall = source.window()[..last].contains('\n');
            let joined = is_tall.then(|| Vec::from_iter(lines).join(" "));
            let end = text.read(source, length, joined.as_deref());
            text.after_board &= !is_tall;
            end
        } else {
            text.push_fault(source.line, ReadError::Unclosed);
            list::end(source, at)?.err()?
        };
        source.consume(end);
        Some(())
    }

    /// Takes the next element of the outer list, or its closing bracket.
    #[inline(never)]
    fn read_element(&mut self) -> Option<()> {
        let (source, text) = (&mut self.source, &mut self.text);
        let (at, first) = list::next_element(source, 0)?;
        source.consume(at);
        text.queue.current.line = source.line;
        let length = match first {
            b'{' if list::is_object(source, 0) => return self.read_object(),
            b']' => {
                self.list = None;
                1
            }
            _ => {
                let end = list::end(source, 0)?;
                match end.map(|end| json::text_of(source.window()[..end].trim_end())) {
                    Ok(element) => text.push_element(&element),
                    Err(_) => text.push_fault(source.line, ReadError::Unclosed),
                }
                end.unwrap_or_else(|cut| cut)
            }
        };
        source.consume(length);
        Some(())
    }

    /// Makes a record of the fields that have been read.
    #[inline(never)]
    fn push_fields(&mut self) {
        let (text, fields) = (&mut self.text, &self.fields);
        let (line, entry) = (text.queue.current.line, &mut text.queue.current);
        if let Err(error) = self.rule.apply(fields, &text.options, entry) {
            entry.board = Err(error);
        }
        entry.fields = Some(fields.clone());
        if text.has_claims() {
            text.drop_size_lines();
            text.sizes.drop_counts();
            text.check(None, self.rule.flat_tiles().filter(|_| text.queue.current.board.is_ok()));
        }
        text.after_board = true;
        // If the first two records have no such labels, nor have the others.
        let role = match text.take_role() {
            Role::Other if text.queue.records < 2 || text.queue.goals_seen > 0 => fields.label(),
            role => Some(role),
        };
        text.queue.push(role.unwrap_or_default(), false);
        if self.source.has_lost_letters
            && fields.id().is_some_and(|id| id.contains('\u{fffd}'))
            && !mem::replace(&mut self.warned_of_encoding, true)
        {
            text.queue.notes.push_back((line, Note::LostLetters));
        }
    }

    fn finish(&mut self) {
        let is_whole = !self.source.has_failed();
        if let Some(line) = self.list.filter(|_| is_whole) {
            self.text.queue.push_fault(line, ReadError::Unclosed);
        }
        self.text.finish(self.source.line.max(2) - 1, is_whole);
        self.has_ended = true;
    }
}
