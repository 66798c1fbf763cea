//! Brackets. An outer list of records is never held whole: its elements are read one at a time.

use super::{grid::is_mostly_new, source::Source};
use crate::{notation::row::Row, puzzle::Shape};

/// The deepest nesting of brackets. A board needs two levels.
const MAX_DEPTH: i32 = 32;

/// The most lines that a board's brackets may span. A pretty-printed 16x16 board takes 290.
const MAX_LINES: usize = 600;

/// The place and the first byte of the next element from `at` on, past commas and comments.
pub(super) fn next_element(source: &mut Source, at: usize) -> Option<(usize, u8)> {
    let mut in_comment = false;
    source.find(at, |byte| {
        in_comment = byte == b'#' || (in_comment && byte != b'\n');
        !(in_comment || byte.is_ascii_whitespace() || byte == b',')
    })
}

/// Whether the bracket at `at` holds records, and not the tiles or rows of one board.
///
/// `repeating` is the shape of the boards, if their tiles may repeat.
pub(super) fn holds_records(source: &mut Source, at: usize, repeating: Option<Shape>) -> bool {
    let Some((mut next, byte)) = next_element(source, at + 1) else {
        return false;
    };
    if byte == b'{' && is_object(source, next) {
        return true;
    }
    let mut element = || {
        let (start, _) = next_element(source, next)?;
        next = end(source, start)?.unwrap_or_else(|cut| cut);
        Some(Row::parse(&source.window()[start..next], None))
    };
    let Some(first) = element().filter(|first| first.len() > 3) else { return false };
    if repeating.is_some_and(|shape| shape.width() == first.len()) {
        return false;
    }
    // The rows of a board are about equally long, and share no tiles.
    let is_row = |second: Row| {
        second.len().abs_diff(first.len()) < 2
            && is_mostly_new(&second, std::slice::from_ref(&first))
    };
    first.width() != Ok(None) || !element().is_some_and(is_row)
}

/// Whether the brace at `at` opens an object, and not a list such as `{{1, 2}, {3, 0}}`.
#[inline]
pub(super) fn is_object(source: &mut Source, at: usize) -> bool {
    if source.window().as_bytes().get(at + 1) == Some(&b'"') {
        return true;
    }
    let mut depth = 0;
    let next = source.find(at, |byte| {
        depth += i32::from(byte == b'{');
        depth > MAX_DEPTH || !(byte == b'{' || byte.is_ascii_whitespace())
    });
    !matches!(next, Some((_, b'0'..=b'9' | b'-')))
}

/// The end of the list, string or number at `at` or, if it never closes, where to give it up.
///
/// A list was cut short if a line opens another where a tile should follow.
pub(super) fn end(source: &mut Source, at: usize) -> Option<Result<usize, usize>> {
    let (mut depth, mut lines, mut quote) = (0, 0, None);
    let (mut after_tile, mut line_start) = (false, false);
    let stop = source.find(at, |byte| {
        match byte {
            b'\n' => (lines, line_start, quote) = (lines + 1, true, None),
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != byte),
            b'"' | b'\'' => (quote, after_tile, line_start) = (Some(byte), true, false),
            b'#' if !after_tile => quote = Some(b'\n'),
            b' ' | b'\t' | b',' => {}
            b'[' | b'(' | b'{' if after_tile && line_start => return true,
            b'[' | b'(' | b'{' => (depth, after_tile) = (depth + 1, false),
            b']' | b')' | b'}' => (depth, after_tile) = (depth - 1, false),
            _ => (after_tile, line_start) = (true, false),
        }
        let ends = quote.is_none() && matches!(byte, b',' | b'\n' | b']' | b')' | b'}');
        (depth <= 0 && ends) || depth > MAX_DEPTH || lines > MAX_LINES
    });
    if depth > MAX_DEPTH {
        source.refuse("brackets are nested too deeply");
        return None;
    }
    Some(match stop {
        Some((last, b']' | b')' | b'}')) if depth == 0 => Ok(last + 1),
        Some((next, _)) if depth <= 0 => Ok(next.max(at + 1)),
        Some((next, b'[' | b'(' | b'{')) => Err(next),
        _ => Err(source.line_end(at)?),
    })
}
