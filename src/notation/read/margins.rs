//! Values beside a one-line board, such as an id before it or a length after it.
//!
//! A number there may also fit in as a tile, so their places are decided once, from the first lines.

use super::grid::{is_mostly_new, stands_alone};
use super::{
    Note, ReadOptions, heading::has_packed_board, line::Line, names::Role, source::Source,
};
use crate::notation::row::Row;
use crate::notation::token::{Kind, Token};
use crate::puzzle::Shape;

/// The most values on either side of a board.
const MAX_VALUES: usize = 4;

/// How many boards decide, and how many lines are searched for them.
const SAMPLE_BOARDS: usize = 4;
const SAMPLE_LINES: usize = 12;

/// How many values stand before and after each board.
#[derive(Clone, Copy, Default)]
pub(super) struct Margins(usize, usize);

impl Margins {
    /// The margins of a file whose first tiles are `first`, with the next line at `at`, and a note if
    /// that first line may only number the columns.
    pub fn detect(
        first: String,
        source: &mut Source,
        at: usize,
        options: &ReadOptions,
    ) -> (Margins, Option<Note>) {
        let top = Row::parse(&first, options.blank.as_deref());
        let may_be_header = top.len() > 4
            && top.tokens.list.is_sorted_by(|a, b| b.number.checked_sub(1) == Some(a.number))
            && (top.width(), top.is_packed, options.format) == (Ok(None), false, None)
            && !first.contains(['[', '(']);
        let is_delimited = first.contains([',', ';', '\t']);
        let sample = sample(first, &top, source, at, options);
        // Words settle each line by itself, however many it has.
        let is_settled = |tiles: &String| Margins::of_words(tiles, options).is_some();
        let margins = match sample.iter().all(is_settled) {
            true => Margins::default(),
            false => Margins::best(&sample, &top, options),
        };
        // Numbers that only count up are a header, unless the lines below are written like them.
        let marks_blank = |tiles: &String| Row::parse(tiles, options.blank.as_deref()).has_blank();
        let is_unlike =
            margins.any() || (!top.has_blank() && sample.get(1).is_some_and(marks_blank));
        let note = if is_unlike { Note::NumberedHeader } else { Note::ColumnNumbers };
        (
            margins,
            (may_be_header && (is_unlike || (is_delimited && top.len() >= 9))).then_some(note),
        )
    }

    /// The margins that make boards of the most lines, of which the first reads as `top`.
    fn best(sample: &[String], top: &Row, options: &ReadOptions) -> Margins {
        let score = |margins: Margins| {
            // Four tiles turn up by chance, so smaller boards may only be numbered.
            let fewest = if sample.len() > 1 && matches!(margins, Margins(1, 0)) { 4 } else { 9 };
            // Any shape will do, or part of an oblong board might pass for a square one. But a 0 and
            // the dash before a remark are not tiles that count from 0.
            let is_board = |row: &Row| {
                (!margins.any() || (row.len() >= fewest && row.has_blank()))
                    && (row.board(options.width).is_ok()
                        || (!row.counts_from_zero() && row.arrangement().is_ok()))
            };
            // A second board is no margin.
            let read = |text: &String| {
                Some(margins.parse(text, options))
                    .filter(|row| row.is_packed || !has_packed_board(text))
            };
            let rows = sample.iter().filter_map(read).filter(is_board);
            rows.fold((0, 0), |(boards, tiles), row| (boards + 1, tiles + row.len()))
        };
        let all = (0..=MAX_VALUES).flat_map(|a| (0..=MAX_VALUES).map(move |b| Margins(a, b)));
        let mut scores: Vec<_> = all.map(|margins| (score(margins), margins)).collect();
        scores.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        // A line of a board's length is more likely mistyped, unless another bears the margins out.
        // So is one whose last values go on with its tiles, as in `… 8 ten 11 12`.
        let (length, Margins(_, after)) = (top.len(), scores[0].1);
        let last =
            top.tokens.list.iter().rev().take(after).filter(|token| token.kind == Kind::Number);
        let goes_on = last.clone().count() > 1
            && last
                .map(|token| token.number as usize)
                .all(|n| (length.saturating_sub(after)..=length).contains(&n));
        let fills = goes_on || Shape::holding(length, options.width.unwrap_or(0)).is_ok();
        let is_sure = scores[0].0 != scores[1].0 && scores[0].0.0 > usize::from(fills);
        if is_sure { scores[0].1 } else { Margins::default() }
    }

    /// The words at the ends of one line, if the rest is a board. There may be none. No word can be taken for a tile.
    pub fn of_words(text: &str, options: &ReadOptions) -> Option<Margins> {
        let list = Row::parse(text, options.blank.as_deref()).tokens.list;
        let is_word = |token: &&Token| token.kind == Kind::Stray;
        let before = list.iter().take_while(is_word).count();
        let margins = Margins(before, list.iter().rev().take_while(is_word).count());
        let row = margins.parse(text, options);
        (row.len() >= 9 && row.has_blank() && row.board(options.width).is_ok()).then_some(margins)
    }

    #[inline]
    pub fn any(self) -> bool {
        self.0 + self.1 > 0
    }

    /// Makes a row of the tokens that it has cut from `text`, less the margins. Returns the first margin.
    #[inline(always)]
    pub fn trim<'a>(self, row: &mut Row, text: &'a str, blank: Option<&str>) -> &'a str {
        let (Margins(before, after), list) = (self, &mut row.tokens.list);
        let mut id = "";
        if self.any() && list.len() > before + after {
            list.truncate(list.len() - after);
            let start = list[0].start;
            let end = list.drain(..before).map(|token| token.end).fold(start, u32::max);
            id = &text[start as usize..end as usize];
            (row.tokens.seen.before, row.tokens.seen.after) = (None, None);
        }
        row.finish(text, blank);
        id
    }

    fn parse(self, text: &str, options: &ReadOptions) -> Row {
        let mut row = Row::default();
        row.tokens.cut(text, options.blank.as_deref());
        self.trim(&mut row, text, options.blank.as_deref());
        row
    }
}

/// `first`, which reads as `top`, and the boards from `at` on. It is empty if none can have margins.
fn sample(
    first: String,
    top: &Row,
    source: &mut Source,
    mut at: usize,
    options: &ReadOptions,
) -> Vec<String> {
    let is_packed =
        top.tokens.list.iter().any(|token| token.end - token.start > 3 && token.number > 99);
    // A row of a small grid has no margins, and a whole board must not keep its writer waiting.
    let is_whole = stands_alone(top, options.width) || options.is_dialogue();
    if (top.len() < 5 && !is_packed) || (is_whole && top.board(options.width).is_ok()) {
        return vec![];
    }
    let (mut sample, mut row) = (vec![first], Row::default());
    let mut lines = 0..if options.is_dialogue() { 0 } else { SAMPLE_LINES };
    while sample.len() < SAMPLE_BOARDS
        && let Some(text) = lines.next().and_then(|_| source.look_ahead(&mut at))
    {
        if let Line::Tiles(head) = Line::read_ahead(text, &mut row, Role::Other, options) {
            // The rows of a grid share no tiles.
            if !is_packed && row.len() > 2 && is_mostly_new(&row, std::slice::from_ref(top)) {
                return vec![];
            }
            sample.push(head.tiles.to_owned());
        }
    }
    sample
}
