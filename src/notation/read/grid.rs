//! Deciding which rows belong together.
//!
//! No tile appears twice on a board, so a row belongs to the grid above when its tiles are new
//! there, and starts another when they are not. Going by most of a row's tiles keeps a mistyped
//! grid in one piece, so that it is one faulty record and its neighbours are unharmed.
//!
//! Where the goal repeats tiles, rows are counted instead. Under a heading that names a start or a
//! goal, all the rows that touch are one grid if only one of them has a blank. A goal, whose free
//! cells look like blanks, also goes on for as long as it is not yet a board.

use super::line::{Head, Line};
use super::{Arrival, ReadOptions, names::Role, size::Extent, source::Source};
use crate::notation::token::{Kind, Token};
use crate::notation::{ReadError, row::Row};
use crate::puzzle::{Board, BoardError, Shape};

/// The most lines that are looked ahead at: room for a boxed, double-spaced 16x16 grid.
const MAX_LINES: usize = 200;

/// The rows of one board. Their storage is reused from one board to the next.
#[derive(Default)]
pub(super) struct Grid {
    pub rows: [Row; Shape::MAX_SIDE + 1],
    pub height: usize,
    stacked: Row,
    /// The shape of the last good grid, which a faulty one probably shares.
    pub usual: Option<Shape>,
}

impl Grid {
    /// The next grid or line of tiles from `at` on, past any titles and lone numbers. Moves `at` to its end.
    pub fn below(source: &mut Source, at: &mut usize, options: &ReadOptions) -> Option<Grid> {
        let mut grid = Grid::default();
        for _ in 0..Shape::MAX_SIDE {
            let text = source.look_ahead(at)?;
            if let Line::Tiles(head) =
                Line::read_ahead(text, &mut grid.rows[0], Role::Other, options)
            {
                match stands_alone(&grid.rows[0], options.width) {
                    true if head.size.is_some() => continue,
                    true => grid.height = 1,
                    false => *at = grid.gather(source, *at, (false, Role::Other), options),
                }
                return Some(grid);
            }
        }
        None
    }

    /// Adds to the first row, which ends at `first_end`, those that go on with it. Returns where
    /// the last ends. An empty line or a label is crossed only if the first row shows that pattern.
    pub fn gather(
        &mut self,
        source: &mut Source,
        first_end: usize,
        (has_label, heading): (bool, Role),
        options: &ReadOptions,
    ) -> usize {
        let (mut end, mut next, mut gaps, mut spacing) = (first_end, first_end, 0, 0);
        let repeating = options.repeating_shape.filter(|shape| shape.width() == self.rows[0].len());
        let least_height = match heading {
            Role::Start | Role::Goal => {
                self.rows_with_one_blank(source, first_end, heading, options)
            }
            _ => 0,
        };
        self.height = 1;
        for _ in 0..MAX_LINES {
            let (above, [row, ..]) = self.rows.split_at_mut(self.height) else { break };
            let Some(text) = source.look_ahead(&mut next) else { break };
            let is_whole = |fewest| above[0].len() >= fewest && above[0].board(None).is_ok();
            let line = Line::read_ahead(text, row, heading, options);
            let touches = line.is_bare()
                && row.len() == above[0].len()
                && gaps == 0
                && above.len() < Shape::MAX_SIDE;
            let needs_rows =
                || above.len() < least_height || (heading == Role::Goal && is_unfinished(above));
            match line {
                _ if repeating.is_some_and(|shape| shape.height() == above.len()) => break,
                _ if touches
                    && (repeating.is_some()
                        || (needs_rows() && !stands_alone(row, options.width))) =>
                {
                    (self.height, end) = (self.height + 1, next);
                }
                Line::Break if options.arrival == Arrival::Typed => break,
                Line::Break if gaps < spacing || (above.len() == 1 && !is_whole(9)) => gaps += 1,
                Line::Comment(text)
                    if matches!(Role::of_heading(text), Role::Other | Role::Board) => {}
                // The second row touches a third, so the text is not double-spaced after all.
                Line::Tiles(_)
                    if above.len() == 2 && gaps < spacing && gaps == 0 && is_whole(4) =>
                {
                    (self.height, end) = (1, first_end);
                    break;
                }
                Line::Tiles(Head { label, role, has_margins: false, .. })
                    if role != Role::Goal && (has_label || label.is_empty()) =>
                {
                    let is_apart = (gaps > 0 && above.len() == 1) || !label.is_empty();
                    if ((gaps > 0 || is_apart) && !is_mostly_new(row, above))
                        || (is_apart && row.len() != extent(above).0)
                        || stands_alone(row, options.width)
                        || !joins(row, above, self.usual)
                    {
                        break;
                    }
                    spacing = if self.height == 1 { gaps } else { spacing };
                    (self.height, end, gaps) = (self.height + 1, next, 0);
                }
                _ => break,
            }
        }
        if self.height > 1 {
            self.stacked.stack(&self.rows[..self.height]);
        }
        end
    }

    /// How many rows touch from the first on, which ends at `next`, if just one of them has a blank.
    /// Otherwise 0.
    fn rows_with_one_blank(
        &mut self,
        source: &mut Source,
        mut next: usize,
        heading: Role,
        options: &ReadOptions,
    ) -> usize {
        let [first, row, ..] = &mut self.rows;
        let (mut height, mut blanks) = (1, usize::from(first.has_blank()));
        while height <= Shape::MAX_SIDE
            && blanks < 2
            && let Some(text) = source.look_ahead(&mut next)
            && Line::read_ahead(text, row, heading, options).is_bare()
            && row.len() == first.len()
        {
            (height, blanks) = (height + 1, blanks + usize::from(row.has_blank()));
        }
        if blanks == 1 { height } else { 0 }
    }

    /// All of its tiles.
    #[inline]
    pub fn tiles(&self) -> &Row {
        if self.height > 1 { &self.stacked } else { &self.rows[0] }
    }

    pub fn extent(&self) -> Extent {
        extent(&self.rows[..self.height])
    }

    /// Its board. `width` serves if it shows no rows.
    pub fn board(&self, width: Option<usize>) -> Result<Board, ReadError> {
        let (row, (length, height)) = (self.tiles(), self.extent());
        let board = row.board(width)?;
        // What may be only the top of a grid, such as `1 2 3 4`, must mark its blank.
        let may_be_top = match height {
            1 => length == 4 && width.is_none() && row.width() == Ok(None),
            _ => height < length,
        };
        if may_be_top && !row.has_blank() { Err(ReadError::NoBlank) } else { Ok(board) }
    }
}

/// Whether `row` goes on with the rows above it, in a file whose grids have the `usual` shape.
fn joins(row: &Row, rows: &[Row], usual: Option<Shape>) -> bool {
    let (width, height) = extent(rows);
    let (length, new) = (row.len(), count_new(row, rows));
    let usual = usual.filter(|shape| shape.width() == width);
    let short = height < usual.map_or(width.max(length), Shape::height);
    let joins = if length == width {
        // A grid that has repeated a row says nothing about what is new to it.
        let sound = || is_mostly_new(&rows[height - 1], &rows[..height - 1]);
        let is_grid = height > 1 || width < 4;
        (2 * new > length && (short || sound())) || (short && is_grid && is_unfinished(rows))
    } else {
        // A row that has lost or gained a tile, or that leaves the blank's cell empty.
        let near = length.abs_diff(width) <= 2 && 2 * new > length;
        near && ((new == length && length < width)
            || (short && (new == length || is_unfinished(rows))))
    };
    let has_bracket = |row: &Row| row.tokens.seen.bracket.is_some();
    let is_alike =
        row.is_packed == rows[0].is_packed && (has_bracket(&rows[0]) || !has_bracket(row));
    (joins && is_alike && height < Shape::MAX_SIDE)
        && ((new, length) == (width, width) || row.board(None).is_err())
}

/// Whether some rows are no board, or may be only the top of one.
fn is_unfinished(rows: &[Row]) -> bool {
    let mut grid = rows[0].clone();
    if rows.len() > 1 {
        grid.stack(rows);
    }
    grid.board(None).is_err() || (rows.len() < extent(rows).0 && !grid.has_blank())
}

/// Whether `row` shows its own end, whatever stands above or below it.
pub(super) fn stands_alone(row: &Row, width: Option<usize>) -> bool {
    let length = row.len();
    let in_range = |token: &Token| token.number as usize <= length;
    let repeats = |error| matches!(error, ReadError::Board(BoardError::Repeat { .. }));
    let is_faulty = || row.tokens.list.iter().all(in_range) && row.board(None).is_err_and(repeats);
    !(2..=Shape::MAX_SIDE).contains(&length)
        || (row.is_packed && length > 4)
        || row.width() != Ok(None)
        || row.has_digit_string()
        || (matches!(length, 9 | 16) && is_faulty())
        || (width.is_some_and(|width| width != length) && row.board(width).is_ok())
}

pub(super) fn is_mostly_new(row: &Row, rows: &[Row]) -> bool {
    2 * count_new(row, rows) > row.len()
}

/// How many of `row`'s tiles are in none of `rows`.
fn count_new(row: &Row, rows: &[Row]) -> usize {
    // Where tiles count from 0, the mark for the blank is not that tile.
    let index = |token: &Token| {
        Some(token.number as usize).filter(|&n| n <= 256 && token.kind != Kind::Mark)
    };
    let mut seen = [false; 257];
    rows.iter().flat_map(|row| &row.tokens.list).filter_map(index).for_each(|at| seen[at] = true);
    row.len() - row.tokens.list.iter().filter_map(index).filter(|&at| seen[at]).count()
}

fn extent(rows: &[Row]) -> Extent {
    (rows.iter().map(Row::len).max().unwrap_or(0), rows.len())
}
