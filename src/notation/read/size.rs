//! What a size line, a title or a field says of a board's shape.

use super::names::Role;
use crate::notation::{ReadError, token::Token};
use crate::puzzle::Shape;

/// The fewest tiles that fill both a square and an oblong.
pub(super) const SMALLEST_UNCLEAR: usize = 16;

/// The columns and rows that were written. Tiles that show no rows are one row.
pub(super) type Extent = (usize, usize);

/// Numbers that may describe a board.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    /// A side, or a number of boards or of tiles.
    Lone(usize),
    /// Both sides, in either order.
    Pair(usize, usize),
    /// The height alone.
    Rows(usize),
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

    /// The size in a title or comment that says nothing else, such as `size: 4` or `n = 4`.
    pub fn stated(text: &str) -> Option<Size> {
        let (name, size) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        Size::of(size).filter(|_| {
            Role::of_field(name) == Role::Size || name.replace(' ', "").eq_ignore_ascii_case("n=")
        })
    }

    /// The one size that some words mention, as `3x3 puzzle` and `rows: 3` do.
    pub fn mentioned(text: &str) -> Option<Size> {
        let words = terms(text);
        let rows = words.clone().zip(words.clone().skip(1)).filter_map(|(name, rows)| {
            let rows = rows.parse().ok().filter(|&rows| rows <= Shape::MAX_SIDE)?;
            (Role::is_plain_side(name) && Role::of_field(name) == Role::Height).then_some(rows)
        });
        let pairs = words.filter_map(Size::of).filter(|size| size.side().is_some());
        let mut sizes = rows.map(Size::Rows).chain(pairs);
        sizes.next().filter(|&first| sizes.all(|size| size == first))
    }

    /// One of its sides, if it gives both.
    pub fn side(self) -> Option<usize> {
        if let Size::Pair(side, _) = self { Some(side) } else { None }
    }

    /// The number of rows that it promises a grid of this width, if that is one of its sides.
    fn rows(self, width: usize) -> Option<usize> {
        match self {
            Size::Rows(rows) => Some(rows),
            Size::Lone(side) => (side == width).then_some(width),
            Size::Pair(a, b) => (a == width).then_some(b).or((b == width).then_some(a)),
        }
    }

    /// The fault of a grid that has fewer rows than this promises. A long row is a board of its own.
    pub fn cut_short(self, (width, found): Extent) -> Option<ReadError> {
        let expected = self.rows(width).filter(|&rows| found < rows && (found > 1 || width < 9))?;
        Some(ReadError::CutShort { found, expected })
    }

    /// Whether it describes a board of this extent.
    pub fn fits(self, (width, height): Extent) -> bool {
        match (self, height) {
            (Size::Lone(side), 1) => side > 1 && side.checked_pow(2) == Some(width),
            (Size::Pair(a, b), 1) => a * b == width,
            (Size::Lone(side), _) => side > 1 && [width, height].contains(&side),
            (Size::Pair(..) | Size::Rows(_), _) => self.rows(width) == Some(height),
        }
    }

    /// The fault of a line that has this size and describes nothing.
    pub fn stray(self) -> ReadError {
        ReadError::StraySize(match self {
            Size::Lone(number) | Size::Rows(number) => number.to_string(),
            Size::Pair(a, b) => format!("{a}x{b}"),
        })
    }
}

/// The names, numbers and sizes in `text`.
fn terms(text: &str) -> impl Iterator<Item = &str> + Clone {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '×');
    words.filter(|word| !word.is_empty())
}

/// The first side that some words give, as `Level 1 (2x8)` and `cols=8` do.
pub(super) fn stated_side(text: &str) -> Option<usize> {
    let words = terms(text);
    let named =
        |(name, side): (&str, &str)| side.parse().ok().filter(|_| Role::is_plain_side(name));
    let side = words.clone().zip(words.clone().skip(1)).find_map(named);
    side.or_else(|| words.filter_map(Size::of).chain(Size::stated(text)).find_map(Size::side))
}

/// Refuses `count` tiles that show no rows, if `source` gives them a side that is not a square's.
pub(super) fn check_side(
    side: Option<usize>,
    count: usize,
    source: impl FnOnce() -> String,
) -> Result<(), ReadError> {
    let shape = side.and_then(|side| Shape::holding(count, side).ok());
    let oblong = shape.filter(|shape| shape.width() != shape.height());
    oblong.map_or(Ok(()), |shape| {
        Err(ReadError::UnclearSides(source(), shape.width(), shape.height()))
    })
}
