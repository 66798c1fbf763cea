//! Reading a solution, and making its moves.

#[cfg(test)]
mod tests;

use std::{borrow::Cow, fmt};

use super::excerpt;
use super::moves::{NAMES, Notation, arrow};
use crate::puzzle::{Board, Metric, Move, Slide};

/// The most moves that one text may hold, run lengths included.
pub const MAX_MOVES: usize = 1_000_000;

/// No number is read past this many digits, so that each step of a replay is short.
const MAX_DIGITS: usize = 20;

/// Words that may stand between moves. None starts with a direction's letter.
const LINKING_WORDS: [&str; 4] = ["then", "and", "step", "move"];

/// What [`replay`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replay {
    /// How many steps the moves make, legal or not.
    pub steps: usize,
    /// The first move that could not be made.
    pub illegal: Option<IllegalMove>,
}

/// A move that cannot be made. It prints as the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IllegalMove {
    /// The place of its step, from 0.
    pub index: usize,
    written: Written,
    metric: Metric,
}

impl fmt::Display for IllegalMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |step: Move| NAMES[step as usize].0;
        write!(f, "move {} (counting from 0): ", self.index)?;
        match self.written {
            Written::Blank(step) => write!(f, "the blank cannot go {}", word(step)),
            Written::Tile(step) => write!(f, "no tile can slide {}", word(step)),
            Written::Number(tile) if self.metric == Metric::Multi => {
                write!(f, "tile {tile} is not in the blank's row or column")
            }
            Written::Number(tile) => write!(f, "tile {tile} is not next to the blank"),
        }
    }
}

/// Why some text is not moves.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum MovesError {
    #[error("expected U, D, L or R at {0}")]
    NotADirection(String),
    #[error("expected U, D, L or R at {0}; tile numbers need the number notation")]
    UnexpectedNumber(String),
    #[error("expected a tile's number at {0}")]
    NotANumber(String),
    #[error("{0} is not one tile's number: put spaces or commas between the numbers")]
    RunTogether(String),
    #[error("an arrow near {0} may or may not be a move: write every move in the same way")]
    UnclearArrow(String),
    #[error("{0} names more than one tile that can slide: write the moves as directions")]
    Ambiguous(usize),
    #[error("a run length cannot be 0")]
    EmptyRun,
    #[error("there are more than {MAX_MOVES} moves")]
    TooMany,
}

/// Makes the moves in `text`, and leaves `board` as it is after the last legal one.
///
/// Directions are letters, words or arrows in any case, each with an optional run length (`R2D`).
/// Punctuation, bold marks and numbering (`1. up 2. left`) may stand between moves, and so may
/// `->` or `→` between moves that are not arrows themselves. Malformed text leaves `board` untouched.
pub fn replay(board: &mut Board, text: &str, notation: Notation) -> Result<Replay, MovesError> {
    replay_in(Metric::Single, board, text, notation)
}

/// [`replay`] in either metric. A multi-tile step is a run of moves in one direction, and a number
/// may then name any tile in the blank's row or column, which slides with those between.
pub fn replay_in(
    metric: Metric,
    board: &mut Board,
    text: &str,
    notation: Notation,
) -> Result<Replay, MovesError> {
    let mut replayer = Replayer::new(board.clone(), text, notation).in_metric(metric);
    while !replayer.advance()? {}
    let replay;
    (*board, replay) = replayer.finish();
    Ok(replay)
}

/// Rewrites tile numbers for a `board` whose tiles [counted from 0](super::counts_from_zero) when
/// they were written. Malformed text is left as it is, for [`replay`] to refuse.
pub fn moves_from_one<'a>(board: &Board, text: &'a str) -> Cow<'a, str> {
    let (mut reader, mut moves) = (Replayer::new(board.clone(), text, Notation::Number), vec![]);
    while let Some(next) = reader.text.chars().next() {
        match reader.take(next) {
            Ok(Some((Written::Number(tile), _))) => moves.push((tile + 1).to_string()),
            Ok(_) if moves.len() <= MAX_MOVES => {}
            _ => return text.into(),
        }
        reader.replay.steps = moves.len();
    }
    reader.joint.map_or_else(|| moves.join(" ").into(), |_| text.into())
}

/// A [`replay`] that is done in short steps, so that a long one does not hold up other work.
pub struct Replayer<'a> {
    board: Board,
    /// The text that has not been read.
    text: &'a str,
    notation: Notation,
    metric: Metric,
    replay: Replay,
    /// How many moves have been read, and the direction of the last if that is known.
    moves: usize,
    heading: Option<Move>,
    /// Whether the moves are arrows, once the first has shown it.
    in_arrows: Option<bool>,
    /// The text from a joining arrow that no move has followed yet.
    joint: Option<&'a str>,
    /// Whether two moves have had `→` between them, and whether two have had no arrow.
    gaps: (bool, bool),
    /// The last number in a numbered list of moves.
    ordinal: Option<usize>,
    /// Whether a parenthesis has opened, so that `1)` may end a tuple.
    in_tuple: bool,
}

impl<'a> Replayer<'a> {
    /// A replay that has made no move yet.
    pub fn new(board: Board, text: &'a str, notation: Notation) -> Replayer<'a> {
        let replay = Replay { steps: 0, illegal: None };
        let (in_arrows, joint) = ((notation == Notation::Number).then_some(false), None);
        Replayer {
            board,
            text,
            notation,
            metric: Metric::Single,
            moves: 0,
            heading: None,
            replay,
            in_arrows,
            joint,
            gaps: (false, false),
            ordinal: None,
            in_tuple: false,
        }
    }

    /// The same replay in this metric.
    pub fn in_metric(self, metric: Metric) -> Replayer<'a> {
        Replayer { metric, ..self }
    }

    /// Reads and makes some microseconds' worth of moves. Returns whether the text has ended.
    pub fn advance(&mut self) -> Result<bool, MovesError> {
        const PIECES_PER_STEP: usize = 1024;
        let mut pieces = PIECES_PER_STEP;
        while pieces > 0 {
            pieces -= 1;
            let Some(next) = self.text.chars().next() else {
                return self.joint.map_or(Ok(true), |at| Err(unclear_arrow(at)));
            };
            let Some((written, length)) = self.take(next)? else { continue };
            self.moves = self.moves.saturating_add(length);
            if self.moves > MAX_MOVES {
                return Err(MovesError::TooMany);
            }
            self.make(written, length)?;
            pieces -= self.make_letters(pieces);
        }
        Ok(false)
    }

    /// Makes up to `most` legal moves that follow a move as bare capitals, which is how solvers write
    /// them, and counts them. The last capital is left, since it may start a word or have a run length.
    #[inline]
    fn make_letters(&mut self, most: usize) -> usize {
        let is_plain = self.in_arrows == Some(false) && !self.gaps.0;
        let is_counted = self.metric == Metric::Single && self.replay.illegal.is_none();
        if !is_plain || !is_counted || self.notation == Notation::Number {
            return 0;
        }
        let (notation, letter) = (self.notation, |byte: u8| Move::from_letter(byte.into()));
        let pairs = self.text.as_bytes().windows(2).take(most);
        let steps = pairs.map_while(|pair| letter(pair[1]).and(letter(pair[0])));
        let made = self.board.slide_all(steps.map(|step| notation.turn(step)));
        self.text = &self.text[made..];
        self.moves += made;
        self.replay.steps += made;
        self.gaps.1 |= made > 0;
        made
    }

    /// Counts a move that is written `length` times over, and makes it unless an earlier one was illegal.
    #[inline]
    fn make(&mut self, written: Written, length: usize) -> Result<(), MovesError> {
        let (Replay { steps, illegal }, metric) = (&mut self.replay, self.metric);
        let slide = match written {
            Written::Blank(step) => Some((step, length)),
            Written::Tile(step) => Some((step.reverse(), length)),
            Written::Number(_) if illegal.is_some() => None,
            Written::Number(tile) => slide_of(tile, &self.board, metric)?,
        };
        let (first, heading) = (*steps, slide.map(|(step, _)| step));
        let goes_on = std::mem::replace(&mut self.heading, heading) == heading && heading.is_some();
        *steps += if metric == Metric::Multi { usize::from(!goes_on) } else { length };
        if illegal.is_none() {
            let fails = |(step, tiles): (Move, usize)| {
                (0..tiles).find(|_| self.board.slide(step).is_none())
            };
            let index = |made: usize| (first + made).min(*steps - 1);
            *illegal = slide.map_or(Some(0), fails).map(|made| IllegalMove {
                index: index(made),
                written,
                metric,
            });
        }
        Ok(())
    }

    /// The board after the last legal move, and what the replay found.
    pub fn finish(self) -> (Board, Replay) {
        (self.board, self.replay)
    }

    /// Takes the piece that starts with `next`: a move and its run length, or what stands between two.
    #[inline]
    fn take(&mut self, next: char) -> Result<Option<(Written, usize)>, MovesError> {
        let (whole, rest) = (self.text, &self.text[next.len_utf8()..]);
        let (step, is_arrow) = match Move::from_letter(next.to_ascii_uppercase()) {
            Some(step) => (step, false),
            None if is_separator(next) => {
                (self.text, self.in_tuple) = (rest, self.in_tuple || next == '(');
                return Ok(None);
            }
            None if next.is_ascii_digit() => return self.take_tile(),
            None => match Move::ALL.into_iter().find(|&step| arrow(step) == next) {
                Some(step) if step != Move::Right || self.in_arrows != Some(false) => (step, true),
                _ => return self.take_link(next).map(|()| None),
            },
        };
        let written = match self.notation {
            Notation::Blank => Written::Blank(step),
            Notation::Tile => Written::Tile(step),
            Notation::Number => return Err(MovesError::NotANumber(excerpt(whole))),
        };
        if *self.in_arrows.get_or_insert(is_arrow) != is_arrow {
            return Err(unclear_arrow(whole));
        }
        // `→` only joins moves if it joins them all.
        self.gaps.0 |= self.joint.is_some_and(|joint| joint.starts_with('→'));
        self.gaps.1 |= self.joint.is_none() && self.moves > 0;
        if self.gaps == (true, true) {
            return Err(unclear_arrow(self.joint.unwrap_or(whole)));
        }
        (self.text, self.joint) = (strip_word(whole, NAMES[step as usize].0).unwrap_or(rest), None);
        match split_number(self.text) {
            None => Ok(Some((written, 1))),
            Some((0, _)) => Err(MovesError::EmptyRun),
            Some((number, rest)) if self.ordinal.is_some() && self.is_ordinal(number, rest) => {
                Ok(Some((written, 1)))
            }
            Some((length, rest)) => {
                self.text = rest;
                Ok(Some((written, length)))
            }
        }
    }

    /// Takes an arrow or a word that only leads to the next move.
    fn take_link(&mut self, next: char) -> Result<(), MovesError> {
        let whole = self.text;
        if matches!(next, '>' | '→' | '⇒' | '⟶' | '➔' | '➜') {
            self.text = &whole[next.len_utf8()..];
            return self.joint.replace(whole).map_or(Ok(()), |at| Err(unclear_arrow(at)));
        }
        let rest = LINKING_WORDS.into_iter().find_map(|word| strip_word(whole, word));
        self.text = rest.ok_or_else(|| match self.notation {
            Notation::Number => MovesError::NotANumber(excerpt(whole)),
            _ => MovesError::NotADirection(excerpt(whole)),
        })?;
        Ok(())
    }

    /// Takes a number, which is a tile or a place in a numbered list.
    #[inline]
    fn take_tile(&mut self) -> Result<Option<(Written, usize)>, MovesError> {
        let whole = self.text;
        let (number, rest) = split_number(whole).unwrap_or((0, whole));
        self.text = rest;
        if self.is_ordinal(number, rest) {
            (self.text, self.ordinal) = (&rest[1..], Some(number));
            return Ok(None);
        } else if self.notation != Notation::Number {
            return Err(MovesError::UnexpectedNumber(excerpt(whole)));
        }
        // Later in a list, a number that is a little too large is a wrong move like any other.
        let is_first = self.replay.steps == 0;
        let digits = if is_first { (self.board.tiles().len() - 1).ilog10() + 1 } else { 3 };
        if number >= 10usize.pow(digits) {
            return Err(MovesError::RunTogether(excerpt(&whole[..whole.len() - rest.len()])));
        } else if rest.starts_with('.') && rest.bytes().take(3).any(|byte| byte.is_ascii_digit()) {
            return Err(MovesError::NotANumber(excerpt(whole)));
        }
        self.joint = None;
        Ok(Some((Written::Number(number), 1)))
    }

    /// Whether `number`, with `rest` after it, is the next of `1.`, `2.` and so on, which may start at 0.
    #[inline]
    fn is_ordinal(&self, number: usize, rest: &str) -> bool {
        let is_marked = match (rest.as_bytes(), self.notation) {
            ([b')', ..], Notation::Number) if self.in_tuple => false,
            ([b'.' | b')' | b':', b' ' | b'\t' | b'*', _, ..], Notation::Number) => true,
            ([b'.' | b')' | b':', _, ..], Notation::Blank | Notation::Tile) => true,
            ([b' ', b'-', b' ', ..], Notation::Blank | Notation::Tile) => true,
            _ => false,
        };
        let is_first = number <= 1 && self.replay.steps == 0;
        is_marked && self.ordinal.map_or(is_first, |last| number == last + 1)
    }
}

/// One move, as its notation names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Written {
    Blank(Move),
    Tile(Move),
    Number(usize),
}

/// Where the blank goes to slide a tile, and how far, if one step can slide it.
fn slide_of(
    tile: usize,
    board: &Board,
    metric: Metric,
) -> Result<Option<(Move, usize)>, MovesError> {
    let shape = board.shape();
    let end = |slide: &Slide| board.tiles()[slide.end(shape, board.blank()) as usize];
    let mut slides =
        metric.slides(shape, board.blank()).filter(|slide| usize::from(end(slide)) == tile);
    match (slides.next(), slides.next()) {
        (_, Some(_)) => Err(MovesError::Ambiguous(tile)),
        (slide, None) => Ok(slide.map(|slide| (slide.step(), slide.tiles()))),
    }
}

#[inline]
fn is_separator(c: char) -> bool {
    matches!(c, ',' | ';' | '[' | ']' | '(' | ')' | '"' | '\'' | '.' | '*' | '_' | '`' | '|' | '/')
        || matches!(c, '-' | '=' | '–' | '—' | '•' | '“' | '”' | '‘' | '’')
        || c.is_whitespace()
}

fn unclear_arrow(text: &str) -> MovesError {
    MovesError::UnclearArrow(excerpt(text))
}

/// What follows `word`, if `text` starts with it in any case.
#[inline]
fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then_some(rest)
}

/// The leading number and what follows it. One too long to hold reads as the largest.
#[inline]
fn split_number(text: &str) -> Option<(usize, &str)> {
    let length = text.bytes().take(MAX_DIGITS).take_while(u8::is_ascii_digit).count();
    let (digits, rest) = (length > 0).then(|| text.split_at(length))?;
    Some((digits.parse().ok().filter(|_| length < MAX_DIGITS).unwrap_or(usize::MAX), rest))
}
