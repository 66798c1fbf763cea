//! What a size line, a heading or a field says of a board's shape.

use super::names::{Role, keeps_subject, says, spaced, terms, words_of};
use crate::notation::{ReadError, token::Token};
use crate::puzzle::Shape;

/// The fewest tiles that fill both a square and an oblong.
pub(super) const SMALLEST_UNCLEAR: usize = 16;

/// The most sizes that are kept above one board.
pub(super) const MAX_SIZES: usize = 8;

/// What makes a size a limit, as in `up to 4x4`.
const BOUNDS: &str = "to than most under max maximum";

/// The columns and rows that were written. Tiles that show no rows are one row.
pub(super) type Extent = (usize, usize);

/// Numbers that may describe a board.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    /// A side, or a number of boards or of tiles.
    Lone(usize),
    /// Both sides, in either order.
    Pair(usize, usize),
    /// The width and the height, where they are known.
    Sides(Option<usize>, Option<usize>),
}

impl Size {
    /// Reads `4`, `2 3`, `[2, 3]` or `2x3`.
    pub fn of(text: &str) -> Option<Size> {
        let parts = text.split(|c: char| c.is_whitespace() || ",;\"[]()xX×".contains(c));
        let mut parts = parts.filter(|part| !part.is_empty());
        let first = parts.next().filter(|part| !Token::of(part, 0, None).is_digit_string());
        match (first?.parse().ok()?, parts.next(), parts.next()) {
            (number, None, _) if !text.contains(['x', 'X', '[']) => Some(Size::Lone(number)),
            (a, Some(b), None) => {
                Shape::new(a, b.parse().ok()?).ok().map(|s| Size::Pair(a, s.height()))
            }
            _ => None,
        }
    }

    /// The same, if the text gives both sides.
    pub fn pair(text: &str) -> Option<Size> {
        Size::of(text).filter(|size| matches!(size, Size::Pair(..)))
    }

    /// The size in a title or comment that says nothing else, such as `size: 4` or `n = 4`.
    pub fn stated(text: &str) -> Option<Size> {
        let (name, size) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        Size::of(size).filter(|_| {
            Role::of_field(name) == Role::Size || name.replace(' ', "").eq_ignore_ascii_case("n=")
        })
    }

    /// The sizes that some words mention, as `3x3 puzzle`, `rows: 3` and `2 rows, 3 columns` do.
    pub fn all_in(text: &str) -> Vec<Size> {
        if let Some(size) = Size::stated(text) {
            return vec![size];
        }
        let text = spaced(text);
        let terms = terms(&text);
        // Among many numbers, an `x` is a blank.
        let count =
            |is_kind: fn(char) -> bool| terms.iter().filter(|t| t.starts_with(is_kind)).count();
        let is_prose = count(char::is_numeric) <= count(char::is_alphabetic) + 1;
        let pair = |at: usize| match terms[at..] {
            [a, "x" | "by", b, ..] if is_prose && !a.contains('x') => Size::pair(&[a, b].join(" ")),
            // It may be part of a name, as in `puzzle3x3_easy.txt`.
            _ => terms[at]
                .split('_')
                .find_map(|part| Size::pair(part.trim_matches(|c: char| !c.is_numeric()))),
        };
        let is_bound = |at: usize| {
            terms[..at]
                .iter()
                .rfind(|term| !matches!(**term, "the" | "a" | ":" | "="))
                .is_some_and(|word| says(word, BOUNDS))
        };
        let pairs =
            Vec::from_iter((0..terms.len()).filter_map(|at| pair(at).filter(|_| !is_bound(at))));
        if !pairs.is_empty() {
            return pairs;
        }
        let side = |term: &&str| term.parse().ok().filter(|n| (2..=Shape::MAX_SIDE).contains(n));
        let after =
            |at: usize| terms[at + 1..].iter().find(|t| !matches!(**t, ":" | "=")).and_then(side);
        let before = |at: usize| terms[..at].last().and_then(side);
        let is_name = |name: &str| Role::is_plain_side(name) || name.ends_with("size");
        let is_own = |&at: &usize| is_name(terms[at]) && (at == 0 || keeps_subject(terms[at - 1]));
        let names = Vec::from_iter((0..terms.len()).filter(is_own).take(MAX_SIZES));
        // Alone, `8 rows` may count records.
        let is_backward = names.len() == 2
            && names.iter().all(|&at| before(at).is_some())
            && after(names[1]).is_none();
        let size = |at: usize| {
            let side = if is_backward { before(at) } else { after(at) }?;
            match Role::of_field(terms[at]) {
                Role::Width => Some(Size::Sides(Some(side), None)),
                Role::Height => Some(Size::Sides(None, Some(side))),
                role => (role == Role::Size).then_some(Size::Lone(side)),
            }
        };
        names.into_iter().filter_map(size).collect()
    }

    /// The number of rows that it promises a grid of this width.
    fn rows(self, width: usize) -> Option<usize> {
        match self {
            Size::Lone(side) => (side == width).then_some(width),
            Size::Pair(a, b) => (a == width).then_some(b).or((b == width).then_some(a)),
            Size::Sides(own, rows) => rows.filter(|_| own.is_none_or(|own| own == width)),
        }
    }

    /// The fault of a grid that has fewer rows than this promises. A long row is a board of its own.
    pub fn cut_short(self, (width, found): Extent) -> Option<ReadError> {
        let is_grid = found > 1 || (width < 9 && !matches!(self, Size::Sides(None, _)));
        let expected = self.rows(width).filter(|&rows| found < rows && is_grid)?;
        Some(ReadError::CutShort { found, expected })
    }

    /// Whether it describes a board of this extent.
    pub fn fits(self, (width, height): Extent) -> bool {
        match (self, height) {
            (Size::Lone(side), 1) => side > 1 && side.checked_pow(2) == Some(width),
            (Size::Pair(a, b), 1) => a * b == width,
            (Size::Lone(side), _) => side > 1 && [width, height].contains(&side),
            (Size::Sides(own, None), _) => own == Some(width),
            _ => self.rows(width) == Some(height),
        }
    }

    /// Refuses `count` tiles that show no rows, if it makes an oblong of them. `source` names it.
    pub fn check_flat(self, count: usize, source: impl Fn() -> String) -> Result<(), ReadError> {
        let side = match self {
            Size::Pair(a, b) | Size::Sides(Some(a), Some(b)) => Some(a).filter(|_| a * b == count),
            Size::Sides(width, height) => width.or(height),
            Size::Lone(_) => None,
        };
        let shape = side.and_then(|side| Shape::holding(count, side).ok());
        let oblong = shape.map(|shape| (shape.width(), shape.height())).filter(|(a, b)| a != b);
        oblong.map_or(Ok(()), |(a, b)| Err(ReadError::UnclearSides(source(), a, b)))
    }
}

/// The sizes that hold for the next board. They hold until others are given, until the next
/// heading of their series, or until a board of another size shows that the input mixes sizes.
#[derive(Default)]
pub(super) struct Sizes {
    pub list: Vec<Size>,
    /// Whether a board has come since they were given.
    are_used: bool,
    /// Whether a heading has said `width` or `height`, which cannot count a table's rows or columns.
    pub names_side: bool,
    /// The first word of the heading that gave them.
    series: Option<String>,
}

impl Sizes {
    /// Notes a heading whose own sizes have been added. `Level 1 (3x3)` says nothing of `Level 2`
    /// or `Bonus level`.
    pub fn note_heading(&mut self, text: &str, has_sizes: bool) {
        let (first, last) = (words_of(text).next(), words_of(text).next_back());
        let is_next =
            |series: &mut String| first == Some(series) || last == Some(&series.to_lowercase());
        if has_sizes {
            self.series = first.map(str::to_owned);
        } else if self.series.take_if(is_next).is_some() && self.are_used {
            self.list.clear();
        }
    }

    pub fn add(&mut self, size: Size) {
        if std::mem::take(&mut self.are_used) || self.list.len() == MAX_SIZES {
            self.list.clear();
        }
        match (self.list.last_mut(), size) {
            (Some(Size::Sides(side @ None, _)), Size::Sides(other, None))
            | (Some(Size::Sides(_, side @ None)), Size::Sides(None, other)) => *side = other,
            _ => self.list.push(size),
        }
        self.series = None;
    }

    /// Forgets a lone number of rows or columns, which above fields is the table's and not the board's.
    pub fn drop_counts(&mut self) {
        let is_count = |size: &Size| matches!(size, Size::Sides(None, _) | Size::Sides(_, None));
        self.list.retain(|size| self.names_side || !is_count(size));
    }

    /// Holds a record to them. `sides` are its board's, `grid` is its extent unless it shows its own
    /// end, and `flat` counts its tiles if nothing gives their width.
    pub fn check(
        &mut self,
        sides: Option<Extent>,
        grid: Option<Extent>,
        flat: Option<usize>,
    ) -> Result<(), ReadError> {
        self.are_used = true;
        let list = &mut self.list;
        let is_square = |count: usize| {
            let side = count.isqrt();
            list.contains(&Size::Pair(side, side))
                || list.contains(&Size::Sides(Some(side), Some(side)))
        };
        if let Some(count) = flat.filter(|&count| !is_square(count) || sides.is_none()) {
            list.iter().try_for_each(|size| size.check_flat(count, || "the size line".into()))?;
        }
        // A board that shows its own end has lost no rows.
        if let Some((width, height)) = grid {
            // The sides may have a line each.
            let are_lone = list.iter().all(|size| matches!(size, Size::Lone(_)));
            let has_height = are_lone && height > 1 && list.contains(&Size::Lone(height));
            if !has_height && !list.iter().any(|size| size.rows(width) == Some(height)) {
                list.iter().find_map(|size| size.cut_short((width, height))).map_or(Ok(()), Err)?;
            }
        }
        if let Some((width, height)) = sides {
            // The board shows which side is the width.
            let rows = list.iter().find_map(|size| size.rows(width)).and(Some(height));
            let count = list.len();
            list.retain(|size| !size.fits((width, height)));
            if list.len() < count {
                list.push(Size::Sides(Some(width), rows));
            } else {
                list.clear();
            }
        }
        Ok(())
    }
}
