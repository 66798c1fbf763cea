//! The input as a window of text in which every line ends with `\n`.

use std::io::{self, Read};

/// The longest line or record, in bytes. Little more of the input is ever held.
pub const MAX_RECORD_BYTES: usize = 4 << 20;

/// How much is asked of the input at a time.
const CHUNK: usize = 64 << 10;

/// The longest line that is looked ahead at: more than a padded 16x16 board and its goal.
const SHORT_LINE_BYTES: usize = 8192;

/// A file is binary if its first bytes hold more than a few that text has no use for.
const SNIFFED_BYTES: usize = 4096;
const MAX_CONTROL_BYTES: usize = 4;

/// A window on the input, which grows only when a caller looks past its end.
///
/// Places count from the window's start. A search finds nothing once the input has ended or failed.
pub(super) struct Source<'a> {
    input: Box<dyn Read + 'a>,
    decoder: encoding_rs::Decoder,
    chunk: Vec<u8>,
    text: String,
    start: usize,
    /// The line on which the window starts, from 1.
    pub line: u64,
    /// Whether some of that line has been consumed.
    pub is_mid_line: bool,
    unsniffed_bytes: usize,
    control_bytes: usize,
    /// Whether the last character was `\r`, so that a `\n` would only complete it.
    after_return: bool,
    /// Whether some bytes were not of the input's encoding.
    pub has_lost_letters: bool,
    /// How the input has ended.
    pub end: Option<io::Result<()>>,
    /// Whether a limit has been passed, so that what is left in the window must not be read.
    pub is_refused: bool,
}

impl<'a> Source<'a> {
    pub fn new(input: impl Read + 'a) -> Source<'a> {
        Source {
            input: Box::new(input),
            decoder: encoding_rs::UTF_8.new_decoder(),
            chunk: vec![0; CHUNK],
            text: String::new(),
            start: 0,
            line: 1,
            is_mid_line: false,
            unsniffed_bytes: SNIFFED_BYTES,
            control_bytes: 0,
            after_return: false,
            has_lost_letters: false,
            end: None,
            is_refused: false,
        }
    }

    /// What has arrived and is not yet consumed.
    #[inline]
    pub fn window(&self) -> &str {
        &self.text[self.start..]
    }

    /// Drops the window's first `length` bytes.
    pub fn consume(&mut self, length: usize) {
        let text = &self.text[self.start..][..length];
        self.line += text.bytes().filter(|&byte| byte == b'\n').count() as u64;
        (self.start, self.is_mid_line) = (self.start + length, !text.ends_with('\n'));
    }

    /// Does the same for bytes that are known to end one line.
    #[inline]
    pub fn consume_line(&mut self, length: usize) {
        (self.line, self.start, self.is_mid_line) = (self.line + 1, self.start + length, false);
    }

    /// The first place from `from` whose byte satisfies `wanted`, which sees each byte once.
    pub fn find(&mut self, from: usize, mut wanted: impl FnMut(u8) -> bool) -> Option<(usize, u8)> {
        let position = |bytes: &[u8]| bytes.iter().position(|&byte| wanted(byte));
        let at = self.search(from, MAX_RECORD_BYTES, position)?;
        Some((at, self.text.as_bytes()[self.start + at]))
    }

    /// The place just after the line that holds `from`.
    #[inline(always)]
    pub fn line_end(&mut self, from: usize) -> Option<usize> {
        Some(self.search(from, MAX_RECORD_BYTES, |bytes| memchr::memchr(b'\n', bytes))? + 1)
    }

    /// The line at `*at`, if it is short enough to be a board. Moves `at` on to the next.
    pub fn look_ahead(&mut self, at: &mut usize) -> Option<&str> {
        let end = self.search(*at, *at + SHORT_LINE_BYTES, |bytes| memchr::memchr(b'\n', bytes))?;
        Some(&self.window()[std::mem::replace(at, end + 1)..end])
    }

    #[inline(always)]
    fn search(
        &mut self,
        mut from: usize,
        limit: usize,
        mut position: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Option<usize> {
        loop {
            let window = &self.text.as_bytes()[self.start..];
            let end = window.len().min(limit);
            if let Some(at) = position(&window[from..end]) {
                return Some(from + at);
            } else if end == MAX_RECORD_BYTES && end == limit {
                self.refuse(&format!("a line or record is over {} MiB long", limit >> 20));
            }
            if end == limit || !self.extend() {
                return None;
            }
            from = end;
        }
    }

    /// Ends the input here, because it is past a limit.
    #[cold]
    pub fn refuse(&mut self, cause: &str) {
        self.is_refused = true;
        self.fail(cause);
    }

    /// Ends the input with an error, after what has arrived.
    fn fail(&mut self, cause: &str) {
        self.end = Some(Err(io::Error::new(io::ErrorKind::InvalidData, cause)));
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.end, Some(Err(_)))
    }

    /// Reads once more, unless the input has ended.
    #[inline(never)]
    fn extend(&mut self) -> bool {
        if self.end.is_some() {
            return false;
        }
        let length = match self.input.read(&mut self.chunk) {
            Ok(length) => length,
            Err(error) => {
                self.end = (error.kind() != io::ErrorKind::Interrupted).then_some(Err(error));
                return true;
            }
        };
        self.text.drain(..std::mem::take(&mut self.start));
        let old = self.text.len();
        self.text.reserve(self.decoder.max_utf8_buffer_length(length).unwrap_or_default());
        let chunk = &self.chunk[..length];
        self.has_lost_letters |=
            self.decoder.decode_to_string(chunk, &mut self.text, length == 0).2;
        self.sniff(old);
        self.unify_line_endings(old);
        if length == 0 && self.end.is_none() {
            self.end = Some(Ok(()));
            self.text.extend(self.text.ends_with(|c| c != '\n').then_some('\n'));
        }
        true
    }

    /// Ends the input where the text after `old` proves it binary.
    fn sniff(&mut self, old: usize) {
        let binary = self.text[old..].bytes().take(self.unsniffed_bytes).position(|byte| {
            self.control_bytes += usize::from(matches!(byte, 0..=8 | 14..=26));
            self.control_bytes > MAX_CONTROL_BYTES
        });
        self.unsniffed_bytes = self.unsniffed_bytes.saturating_sub(self.text.len() - old);
        if let Some(at) = binary {
            self.text.truncate(old + at);
            self.fail("this is not a text file; save it as UTF-8 text or CSV");
        }
    }

    /// Turns `\r\n` and `\r` into `\n` in the text after `old`.
    fn unify_line_endings(&mut self, old: usize) {
        if self.after_return || memchr::memchr(b'\r', &self.text.as_bytes()[old..]).is_some() {
            for c in self.text.split_off(old).chars() {
                if !std::mem::replace(&mut self.after_return, c == '\r') || c != '\n' {
                    self.text.push(if c == '\r' { '\n' } else { c });
                }
            }
        }
    }
}
