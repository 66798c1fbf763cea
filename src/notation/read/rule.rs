//! The one rule that finds a board, its shape and its goal among named fields.
//!
//! A field is used where its meaning is plain. One that may change the answer in some other way
//! is never ignored: the record is refused, with the field's name.

use std::rc::Rc;

use super::fields::{Column, Fields, MAX_LABEL_BYTES};
use super::size::{SMALLEST_UNCLEAR, Size};
use super::{
    ReadOptions,
    names::{GOALS, Role, may_describe_board, says},
    queue::Entry,
};
use crate::notation::token::{Kind, Token};
use crate::notation::{GoalSpec, ReadError, excerpt, row::Row};
use crate::puzzle::{Board, Shape};

/// Room for a padded tile and the punctuation after it.
const MAX_TILE_BYTES: usize = 16;

/// How many mentions of a goal are followed up in one value, which bounds the work on a long one.
const MAX_MENTIONS: usize = 64;

/// How many bytes of words may stand between such a mention and its board.
const MAX_LEAD_BYTES: usize = 200;

/// The rule, with the storage that it reuses.
#[derive(Default)]
pub(super) struct Rule {
    /// The last board as it was written.
    row: Row,
    /// The width that its fields or the options gave it.
    width: Option<usize>,
    /// The last goal and its text, since a file tends to repeat one.
    goal: Option<(String, Rc<GoalSpec>)>,
}

impl Rule {
    /// Gives `entry` the board and the goal in `fields`.
    #[inline(always)]
    pub fn apply(
        &mut self,
        fields: &Fields,
        options: &ReadOptions,
        entry: &mut Entry,
    ) -> Result<(), ReadError> {
        if let Some(fault) = fields.fault.as_ref().or(fields.missing.as_ref()) {
            return Err(fault.clone());
        }
        let blank = options.blank.as_deref();
        let column = board_column(fields, blank)?;
        self.row.read(&fields.text_of(column), blank.filter(|_| !fields.is_result));
        let sides = sides(fields, self.row.len())?;
        let [width, height] = sides.map(|side| side.map(|(side, _)| side));
        let width = width.or_else(|| Some(self.row.len() / height?)).or(options.width);
        self.row.put_board(width, &mut entry.board);
        self.width = width;
        entry.note_numbering(&self.row, [width; 2]);
        let shape = entry.any_board().map(Board::shape);
        if fields.has(Role::Size) || self.row.len() >= SMALLEST_UNCLEAR {
            check_sizes(fields, shape, self.flat_tiles())?;
        }
        let Some(shape) = shape else { return Ok(()) };
        for (side, own) in sides.into_iter().zip([shape.width(), shape.height()]) {
            if let Some((_, column)) = side.filter(|&(side, _)| side != own) {
                return Err(ReadError::WrongSides(shape, column.quoted()));
            }
        }
        if fields.has(Role::Goal) || fields.has(Role::Target) {
            entry.goal = self.goal(fields, shape, blank)?;
        }
        let board = entry.any_board().expect("it has a shape");
        let lacks_goal = entry.goal.is_none() && !options.goal_is_given && entry.board.is_ok();
        for other in &fields.columns {
            // Most values are too short to hold a board.
            let is_long = || other.span.len() > 1 || fields.raw(other).len() >= shape.cells();
            let may_matter = match other.role {
                Role::Other => other.may_name_blank || is_long(),
                role => matches!(role, Role::NearGoal | Role::Blank | Role::Solution),
            };
            if may_matter && other.span != column.span {
                check_other(fields, other, board, lacks_goal, options)?;
            }
        }
        Ok(())
    }

    /// The number of the last board's tiles, if nothing gave their width.
    pub fn flat_tiles(&self) -> Option<usize> {
        (self.width.is_none() && self.row.width() == Ok(None)).then_some(self.row.len())
    }

    #[inline(never)]
    fn goal(
        &mut self,
        fields: &Fields,
        shape: Shape,
        blank: Option<&str>,
    ) -> Result<Option<Rc<GoalSpec>>, ReadError> {
        let (mut found, mut object) = (None::<(&Column, Rc<GoalSpec>)>, None);
        for column in fields.columns.iter().filter(|c| matches!(c.role, Role::Goal | Role::Target))
        {
            let text = fields.text_of(column);
            if column.role == Role::Goal && fields.is_object(column) {
                object = Some(fields.raw(column));
            }
            let goal = match &self.goal {
                _ if text.trim_ascii().is_empty() => continue,
                Some((last, goal)) if *last == text => goal.clone(),
                _ => match GoalSpec::parse(&text, blank) {
                    Ok(goal) => self.goal.insert((text.into(), goal.into())).1.clone(),
                    Err(_) if column.role == Role::Target && !resembles_board(&text) => continue,
                    Err(error) => return Err(error),
                },
            };
            if let Some((first, other)) = found.replace((column, goal.clone()))
                && other.resolve(shape) != goal.resolve(shape)
            {
                return Err(ReadError::TwoGoals(first.quoted(), column.quoted()));
            }
        }
        match (found, object) {
            (None, Some(object)) => Err(ReadError::NotAGoal(excerpt(object))),
            (found, _) => Ok(found.map(|(_, goal)| goal)),
        }
    }
}

/// Refuses a record if an `other` field than its board's may give the blank, or a goal that it lacks.
#[inline(never)]
fn check_other(
    fields: &Fields,
    other: &Column,
    board: &Board,
    lacks_goal: bool,
    options: &ReadOptions,
) -> Result<(), ReadError> {
    let (text, blank) = (&*fields.text_of(other), options.blank.as_deref());
    // A number may also be the blank's place, but the last is how it is often written.
    let (place, last) = (usize::from(board.blank()), board.tiles().len() - 1);
    let may_be_blank = |&number: &usize| match other.role {
        Role::Blank => number == last || ((1..last).contains(&number) && number != place),
        role => role == Role::Other && number == last,
    };
    let error = match other.role {
        Role::NearGoal if lacks_goal && holds_goal(other, text, board, blank) => {
            ReadError::UnclearGoal
        }
        _ if fields.is_result => return Ok(()),
        _ if (other.may_name_blank || other.role == Role::Blank)
            && blank.is_none()
            && let Some(number) = number(text).filter(may_be_blank) =>
        {
            return Err(ReadError::UnclearBlank(other.quoted(), number));
        }
        _ if !lacks_goal => return Ok(()),
        Role::Other | Role::Solution
            if options.tiles_column.is_none() && is_second_board(text, board, blank) =>
        {
            ReadError::UnclearGoal
        }
        Role::Other | Role::NearGoal if has_inner_goal(text, board, blank) => ReadError::InnerGoal,
        _ => return Ok(()),
    };
    Err(error(other.quoted()))
}

/// Whether `text` is a goal or, under a name such as `final_state`, a mistyped one.
fn holds_goal(column: &Column, text: &str, board: &Board, blank: Option<&str>) -> bool {
    GoalSpec::parse(text, blank).is_ok()
        || (resembles_board(text)
            && Row::parse(text, blank).len().abs_diff(board.tiles().len()) <= 1
            && !is_figure(text)
            && Role::of_heading(&column.name) == Role::Goal)
}

/// Whether `text` is one number, such as a time, that is not even a mistyped digit string.
fn is_figure(text: &str) -> bool {
    let digits = text.trim_ascii().trim_end_matches(".0");
    digits.parse::<f64>().is_ok() && (digits.contains('.') || !matches!(digits.len(), 8 | 9 | 16))
}

/// The column that is named like a board or, if none is, the only one that holds a board.
#[inline]
fn board_column<'a>(fields: &'a Fields, blank: Option<&str>) -> Result<&'a Column, ReadError> {
    let is_named = |column: &&Column| column.role.is_board() && !fields.is_object(column);
    let mut named = fields.columns.iter().filter(is_named);
    let has_name = match (named.next(), named.next()) {
        (Some(only), None) => return Ok(only),
        (first, _) => first.is_some(),
    };
    let candidates = fields.columns.iter().filter(|column| match has_name {
        true => is_named(column),
        false => matches!(column.role, Role::Other | Role::Width | Role::Height),
    });
    let rows = candidates.map(|column| (column, Row::parse(&fields.text_of(column), blank)));
    let mut rows: Vec<_> = rows.filter(|(_, row)| has_name || row.holds_board()).collect();
    if rows.iter().any(|(_, row)| row.holds_board()) {
        rows.retain(|(column, row)| row.holds_board() || !is_figure(&fields.text_of(column)));
    }
    // Other fields may hold a name or a prompt. The board is the one with the most tiles.
    let tiles = |row: &Row| row.len().saturating_sub(2 * row.count(Kind::Stray));
    rows.sort_by_key(|(_, row)| std::cmp::Reverse((tiles(row), row.width() != Ok(None))));
    let Some((column, row)) = rows.first() else {
        let list = fields.with_role(Role::Other).find(|list| fields.raw(list).starts_with('['));
        return Err(list.map_or(ReadError::NoBoard, |list| ReadError::Wrapper(list.quoted())));
    };
    let order = |row: &Row| row.arrangement().map(|board| board.tiles().to_vec());
    let is_rival = |other: &Row| {
        (other.holds_board() || tiles(other) + 2 >= tiles(row).max(6)) && order(other) != order(row)
    };
    match rows[1..].iter().find(|(_, other)| is_rival(other)) {
        Some((other, _)) => Err(ReadError::TwoBoards(column.quoted(), other.quoted())),
        None => Ok(column),
    }
}

/// Refuses a board of this shape if some field states another size. `flat` is [`Rule::flat_tiles`].
#[inline(never)]
fn check_sizes(
    fields: &Fields,
    shape: Option<Shape>,
    flat: Option<usize>,
) -> Result<(), ReadError> {
    for column in &fields.columns {
        let text = fields.get(column.span.start).unwrap_or_default();
        let is_label =
            (text.len() <= MAX_LABEL_BYTES || text.starts_with('{')) && may_describe_board(text);
        let sizes = match column.role {
            Role::Size => {
                Vec::from_iter(Size::of(&text.replace("by", " ").replace(['*', '-'], " ")))
            }
            _ if flat.is_none() => continue,
            _ if column.is_inner_side => vec![Size::Sides(number(text), None)],
            Role::Other | Role::Board if is_label => Size::all_in(text),
            Role::Board => Vec::from_iter(Size::pair(text)),
            Role::Id if text.len() <= MAX_LABEL_BYTES && text.contains('x') => Size::all_in(text),
            _ => continue,
        };
        for size in sizes {
            flat.map_or(Ok(()), |count| size.check_flat(count, || column.quoted()))?;
            let Some(own) = shape.filter(|_| column.role == Role::Size) else { continue };
            let fits = match (size, flat) {
                // A puzzle is also known by its number of cells or of tiles.
                (Size::Lone(n @ 2..=16), Some(count)) => {
                    [own.width(), count, count - 1].contains(&n)
                }
                (Size::Lone(_), _) => size.cut_short((own.width(), own.height())).is_none(),
                _ => size.fits((own.width(), own.height())),
            };
            fits.then_some(()).ok_or_else(|| ReadError::WrongSides(own, column.quoted()))?;
        }
    }
    Ok(())
}

/// A width or a height, and the field that gives it.
type Side<'a> = Option<(usize, &'a Column)>;

/// The width and the height that the fields give `count` tiles.
#[inline(always)]
fn sides(fields: &Fields, count: usize) -> Result<[Side<'_>; 2], ReadError> {
    let sides = [side(fields, Role::Width)?, side(fields, Role::Height)?];
    // Names such as `h`, `n` and `row` mean many things, unless two make up the board.
    let fills = matches!(sides, [Some((a, _)), Some((b, _))] if a * b == count);
    // An inner object's side serves only tiles that need one.
    let is_needed = |side: usize| count.is_multiple_of(side) && count.isqrt().pow(2) != count;
    let is_used = |&(side, column): &(usize, &Column)| {
        fills || column.is_plain_side || (column.is_inner_side && is_needed(side))
    };
    Ok(sides.map(|side| side.filter(is_used)))
}

/// The width or height that the fields give. Under just those two names, nothing else may stand.
#[inline(always)]
fn side(fields: &Fields, role: Role) -> Result<Side<'_>, ReadError> {
    let mut found: Side = None;
    for column in fields.with_role(role) {
        let text = fields.get(column.span.start).unwrap_or_default();
        let is_exact = || ["width", "height"].iter().any(|n| n.eq_ignore_ascii_case(&column.name));
        match number(text).filter(|side| (2..=Shape::MAX_SIDE).contains(side)) {
            Some(side) if found.is_none_or(|(_, first)| !first.is_plain_side) || is_exact() => {
                found = Some((side, column));
            }
            None if is_exact() && !text.trim_ascii().is_empty() => {
                return Err(ReadError::NotASide(column.quoted(), excerpt(text)));
            }
            _ => {}
        }
    }
    Ok(found)
}

/// Whether `text` holds another arrangement of the board's tiles than itself and the usual goal.
#[inline]
fn is_second_board(text: &str, board: &Board, blank: Option<&str>) -> bool {
    let cells = board.tiles().len();
    if !has_digits(text, cells) {
        return false;
    }
    let (row, usual) = (Row::parse(text, blank), Board::standard(board.shape()));
    let differs = |other: Board| other.tiles() != board.tiles() && other.tiles() != usual.tiles();
    row.len() == cells && row.arrangement().is_ok_and(differs) && (cells > 4 || row.holds_board())
}

/// Whether `text` has enough digits for a board of so many cells, even in hexadecimal.
fn has_digits(text: &str, cells: usize) -> bool {
    text.len() >= cells && text.bytes().filter(u8::is_ascii_digit).count() >= cells / 2
}

/// Whether a list, JSON within a string or a prompt calls some second board the goal.
fn has_inner_goal(text: &str, board: &Board, blank: Option<&str>) -> bool {
    let cells = board.tiles().len();
    if !has_digits(text, cells) {
        return false;
    }
    let text = text.to_ascii_lowercase();
    let opens_word = |&(at, _): &(usize, &str)| !text[..at].ends_with(char::is_alphabetic);
    let ends = ["final", "end", "desired"].into_iter().flat_map(|word| text.match_indices(word));
    let mentions = text.match_indices("goal").chain(text.match_indices("target"));
    let mentions = mentions.chain(ends.filter(opens_word));
    mentions.take(MAX_MENTIONS).any(|(at, word)| {
        let near =
            &text[at..text.floor_char_boundary(at + MAX_LEAD_BYTES + MAX_TILE_BYTES * cells)];
        let name = near.split(|c: char| c.is_ascii_digit() || c == '(').next().unwrap_or_default();
        // The members after one such as `"is_goal": false` are not its value.
        let is_scalar = near.split_once(':').is_some_and(|(key, value)| {
            key.ends_with(['"', '\''])
                && !key.contains([' ', ','])
                && value.trim_start().starts_with(char::is_alphanumeric)
        });
        let near = near.split(|c| is_scalar && c == ',').next().unwrap_or_default();
        shows_other_goal(near, board, blank)
            && (says(word, GOALS) || Role::of_heading(name) == Role::Goal)
    })
}

/// Whether the first board among the words of `text`, apart from `own`, is not the usual goal.
fn shows_other_goal(text: &str, own: &Board, blank: Option<&str>) -> bool {
    let (cells, is_tile) = (own.tiles().len(), |c: char| c.is_ascii_digit() || c == '_');
    let tiles = Vec::from_iter(text.split(|c| !is_tile(c)).filter(|tile| !tile.is_empty()));
    let place = |tile: &str| tile.as_ptr().addr() - text.as_ptr().addr();
    let gap = |two: &[&str]| &text[place(two[0]) + two[0].len()..place(two[1])];
    let has_words = |gap: &str| gap.split("\\n").any(|part| part.contains(char::is_alphabetic));
    // The first two tiles share a row, unlike the 0 and the 1 in `(blank = 0): 1 2 3`.
    let ends_row = |gap: &str| {
        gap.contains([')', '(', '[', ':', '.'])
            || (gap.contains(['\n', '\\']) && !gap.contains(','))
    };
    let mut at = 0;
    while at < tiles.len() {
        // A digit string is one number.
        let count = if tiles[at].len() == cells { 1 } else { cells };
        let is_run = |run: &&[&str]| {
            run.windows(2)
                .map(gap)
                .enumerate()
                .all(|(n, gap)| !has_words(gap) && (n > 0 || !ends_row(gap)))
        };
        let run = tiles.get(at..at + count).filter(is_run).map(|run| run.join(" "));
        match run.as_ref().and_then(|run| Row::parse(run, blank).arrangement().ok()) {
            Some(other) if other.tiles() == own.tiles() => at += count,
            Some(_) if run.as_ref().is_some_and(|run| is_second_board(run, own, blank)) => {
                return true;
            }
            Some(other) if other.tiles() == Board::standard(own.shape()).tiles() => return false,
            _ => at += 1,
        }
    }
    false
}

/// Whether `text` is a board, perhaps mistyped, and not a label such as `22` or `RRD`.
fn resembles_board(text: &str) -> bool {
    let row = Row::parse(text, None);
    row.len() - row.count(Kind::Stray) >= row.count(Kind::Stray).max(4)
}

#[inline]
fn number(text: &str) -> Option<usize> {
    let float = || Some(Token::of(text.trim_ascii(), 0, None)).filter(|t| t.kind == Kind::Number);
    text.parse().ok().or_else(|| Some(float()?.number as usize))
}
