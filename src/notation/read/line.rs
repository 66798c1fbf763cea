//! What one line of plain text is, taken by itself.

use super::heading::{self, Heading, MIN_TILES};
use super::{ReadOptions, margins::Margins, names, names::Role, size::Size};
use crate::notation::row::{Row, is_decoration, is_free_row};
use crate::notation::token::Kind;
use crate::notation::{GoalSpec, ReadError, excerpt};

/// The kinds of line.
pub(super) enum Line<'a> {
    /// Empty, or a spreadsheet's empty row.
    Break,
    /// The edge of a box, a divider, or nothing but this comment.
    Comment(&'a str),
    /// Words.
    Title(&'a str),
    /// Tiles, which may be faulty.
    Tiles(Head<'a>),
    /// A faulty record, whatever stands around it.
    Fault(ReadError),
}

/// What a line says of its tiles.
#[derive(Clone, Copy, Default)]
pub(super) struct Head<'a> {
    pub label: &'a str,
    /// The line less its label and comment.
    pub tiles: &'a str,
    pub comment: &'a str,
    pub role: Role,
    /// What the tiles say if they are really a size or a count.
    pub size: Option<Size>,
    /// Whether other values stand beside them, so that they are no row of a grid.
    pub has_margins: bool,
}

impl<'a> Line<'a> {
    /// Sorts a line under a `heading` into its kind, and reads any tiles between the `margins` into `row`.
    #[inline(always)]
    pub fn read(
        text: &'a str,
        row: &mut Row,
        heading: Role,
        margins: Margins,
        options: &ReadOptions,
    ) -> Line<'a> {
        let blank = options.blank.as_deref();
        row.tokens.cut(text, blank);
        // One or two numbers may be a size, and nothing but marks may be a divider.
        let is_bare = match row.tokens.seen.words {
            false => row.len() > 2,
            true => row.count(Kind::Number) > 2 || row.has_digit_string(),
        };
        // In a goal, a line of stars is a row of free cells.
        let is_free = heading == Role::Goal && is_free_row(text);
        let margins = if is_free { Margins::default() } else { margins };
        if (row.tokens.seen.prose || !is_bare) && !is_free {
            return Line::read_prose(text, row, heading, margins, options);
        }
        let label = margins.trim(row, text, blank);
        Line::Tiles(Head { label, tiles: text, has_margins: margins.any(), ..Head::default() })
    }

    /// Does the same for a line further down, whose margins are not known.
    #[inline(never)]
    pub fn read_ahead(
        text: &'a str,
        row: &mut Row,
        heading: Role,
        options: &ReadOptions,
    ) -> Line<'a> {
        Line::read(text, row, heading, Margins::default(), options)
    }

    /// Whether it is tiles with nothing beside them.
    pub fn is_bare(&self) -> bool {
        matches!(self, Line::Tiles(Head { label: "", role: Role::Other, has_margins: false, .. }))
    }

    #[inline(never)]
    fn read_prose(
        whole: &'a str,
        row: &mut Row,
        heading: Role,
        usual: Margins,
        options: &ReadOptions,
    ) -> Line<'a> {
        let blank = options.blank.as_deref();
        let (text, mut comment) = split_comment(whole, blank);
        let bare = text.trim_matches(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c));
        let (label, tiles) = match bare {
            "" if comment.is_empty() => return Line::Break,
            // A placeholder for a missing board must not vanish.
            "-" | "–" | "—" | "_" | "." | "\"\"" | "[]" => ("", ""),
            "N/A" | "n/a" | "NA" => return Line::Fault(ReadError::NotABoard(excerpt(bare))),
            _ if text.chars().all(is_decoration) => return Line::Comment(comment),
            _ => match (labelled(text, blank), text.split_once(':')) {
                (Some((label, ..)), _) if holds_board(label) => {
                    return Line::Fault(ReadError::TwoOnALine);
                }
                (Some((label, tiles, remark)), _) => {
                    comment = whole[text.len() - remark.len()..].trim_end_matches([')', ']']);
                    (label, tiles)
                }
                (None, Some((tiles, remark))) if holds_board(tiles) => {
                    comment = remark;
                    ("", tiles)
                }
                _ if is_title(text, blank) => return Line::Title(bare),
                _ => ("", text),
            },
        };
        if comment.len() > 9 && states_other_goal(comment, blank) && !options.goal_is_given {
            return Line::Fault(ReadError::TwoOnALine);
        }
        let words = tiles.trim_start_matches(|c: char| !c.is_alphabetic());
        let own = Role::of_heading(label);
        let role = match own {
            Role::Board => own.or_aside(label, comment).or_aside(label, words),
            Role::Other => [comment, words]
                .into_iter()
                .map(Role::of_heading)
                .find(|&role| role != own)
                .unwrap_or(own),
            Role::NearGoal
                if label.contains(' ')
                    && (names::opens_with_goal(label) || heading::hints_at_goal(label)) =>
            {
                Role::UnclearGoal
            }
            _ => own,
        };
        // `(goal 123456780)` gives the board's goal, and does not call the board one.
        let shows_board = |text: &str| {
            Row::parse(text.trim_start_matches(|c: char| !c.is_numeric()), blank).holds_board()
        };
        let gives_goal =
            role == Role::Goal && own != role && (shows_board(comment) || shows_board(words));
        let role = if gives_goal { own } else { role };
        let is_goal =
            [role, heading].iter().any(|role| matches!(role, Role::Goal | Role::UnclearGoal))
                || options.goal_is_given;
        if !is_goal && [comment, words].into_iter().any(heading::hints_at_goal) {
            return Line::Fault(ReadError::GoalInWords);
        }
        let usual = Some(usual).filter(|usual| usual.any() && role != Role::Goal);
        let margins = usual.or_else(|| Margins::of_words(tiles, options)).unwrap_or_default();
        row.tokens.cut(tiles, blank);
        let id = margins.trim(row, tiles, blank);
        let size = Size::of(tiles).filter(|_| label.is_empty());
        let label = if label.is_empty() { id } else { label };
        Line::Tiles(Head { label, tiles, comment, role, size, has_margins: margins.any() })
    }
}

/// Whether a comment spells out a goal that is not the usual one.
fn states_other_goal(comment: &str, blank: Option<&str>) -> bool {
    let heading = Heading::parse(comment);
    let is_other = |goal: GoalSpec| goal != GoalSpec::Standard;
    heading.goal(blank).is_some_and(|goal| goal.is_ok_and(is_other))
        && !heading::is_usual(&heading.rest, blank)
}

/// Splits a line where its comment starts.
pub(super) fn split_comment<'a>(line: &'a str, blank: Option<&str>) -> (&'a str, &'a str) {
    let signs = line.match_indices(['#', '/']).filter(|&(_, sign)| Some(sign) != blank);
    line.split_at(
        signs.map(|(at, _)| at).find(|&at| starts_comment(&line[at..])).unwrap_or(line.len()),
    )
}

/// Whether `text` opens with `#` or `//`. A spreadsheet's `#N/A` or `#REF!` stands for a record.
pub(super) fn starts_comment(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    text.starts_with("//") || text.starts_with('#') && !ERRORS.iter().any(|e| text.starts_with(e))
}

/// Whether a line such as `--` or `,,,` may stand for a missing board as well as divide two.
pub(super) fn may_be_placeholder(text: &str) -> bool {
    let is_mark = |c: char| c.is_whitespace() || "-–—=*~_.,;\"".contains(c);
    text.chars().all(is_mark) && text.trim().chars().count() > 1
}

/// Whether a comment may be a numbered board, as in `#1 130425786`.
pub(super) fn may_hide_board(comment: &str) -> bool {
    let Some(comment) = comment.strip_prefix('#').map(str::trim) else { return false };
    let rest = comment.trim_start_matches(|c: char| c.is_ascii_digit());
    let row = Row::parse(rest.trim_start_matches([':', '.', ')', '=', ',', ';']), None);
    rest.len() < comment.len() && row.holds_board() && !Row::parse(comment, None).holds_board()
}

/// Splits a line such as `easy: …`, `start = […]`, `goal …`, `7. …` or `7) …` into its label, its
/// tiles and any remark after them.
fn labelled<'a>(text: &'a str, blank: Option<&str>) -> Option<(&'a str, &'a str, &'a str)> {
    // The last signs may belong to a call, as in `array([…], dtype=int8)`.
    let signs =
        text.rmatch_indices([':', '=']).take(3).map(|(at, _)| (&text[..at], &text[at + 1..]));
    let signed = signs.map(|(label, rest)| (label, rest.strip_prefix("** ").unwrap_or(rest)));
    let numbered = text.trim_start().split_once([' ', '\t']).and_then(|(first, rest)| {
        let number = first.strip_suffix(['.', ')'])?;
        let is_float = rest.split_whitespace().next()?.ends_with('.');
        (number.parse::<u64>().is_ok() && !is_float).then_some((number, rest))
    });
    let worded = text.find(|c: char| c.is_ascii_digit() || c == '[').map(|at| text.split_at(at));
    let is_named = |label: &str| matches!(Role::of_heading(label), Role::Start | Role::Goal);
    let worded = worded.into_iter().filter(|(label, _)| is_named(label));
    signed.chain(numbered).chain(worded).find_map(|(label, rest)| {
        let row = Row::parse(rest, blank);
        let (words, numbers) = (row.count(Kind::Stray), row.count(Kind::Number));
        // One word after tiles that fill no square is more likely a mistyped tile.
        let is_board = |&(tiles, remark): &(&str, &str)| {
            let row = Row::parse(tiles, blank);
            let is_whole =
                row.goal(None).is_ok() || (row.has_blank() && remark.trim().contains(' '));
            !remark.is_empty() && row.len() >= MIN_TILES && row.count(Kind::Stray) == 0 && is_whole
        };
        let split = (words > 0).then(|| heading::split_remark(rest, blank)).filter(is_board);
        // Fewer tiles are more likely a year or a seed.
        let fewest = if row.is_packed { 8 } else { 3 - usize::from(rest.contains('[')) };
        let is_tiles = row.len() >= fewest && words <= row.len() / 8;
        let is_mistyped = || numbers >= MIN_TILES.max(words) && is_named(label);
        let (tiles, remark) =
            split.or_else(|| (is_tiles || is_mistyped()).then_some((rest, "")))?;
        Some((label.trim(), tiles, remark))
    })
}

/// Whether what seemed a label has a board in it, as in `start: 130425786 goal`.
fn holds_board(label: &str) -> bool {
    let is_name = |c: char| c.is_alphabetic() || " _,;".contains(c);
    let mut parts = label.split([':', '=']).filter(|part| part.len() >= 9);
    parts.any(|part| Row::parse(part.trim_end_matches(is_name), None).holds_board())
}

/// Whether a line is mostly words, and so not a mistyped board.
fn is_title(text: &str, blank: Option<&str>) -> bool {
    let row = Row::parse(text, blank);
    let (words, numbers) = (row.count(Kind::Stray), row.count(Kind::Number));
    let opens_with_word = text.trim_start().chars().take(2).all(char::is_alphabetic);
    let digit_string = |word: &str| ('0'..='9').filter(|&d| word.contains(d)).count() >= 7;
    let has_word = text.split(|c: char| !c.is_alphabetic()).any(|run| run.len() > 1);
    let is_wordy = words > 0
        && (has_word || (numbers == 0 && text.contains(char::is_alphabetic)))
        && (numbers <= (words + usize::from(opens_with_word)).min(7)
            || (numbers == 2 && !Size::all_in(text).is_empty()))
        && !text.split([' ', '\t', ',', ';']).any(digit_string);
    (is_wordy && !text.starts_with('#') && Size::of(text).is_none()) || Size::stated(text).is_some()
}
