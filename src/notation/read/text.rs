//! Plain text: one board a line, or grids, with the titles and sizes that stand around them.
//!
//! Skipping a record would shift every later answer, so whatever does not prove to be a title, a
//! size or a count becomes a faulty record in its own place.

mod titles;

use std::mem::take;

use super::grid::{Grid, stands_alone};
use super::line::{Head, Line};
use super::queue::{Count, Goals, Queue};
use super::size::{self, Extent, SMALLEST_UNCLEAR, Size};
use super::{Arrival, InputFormat, Note, ReadOptions};
use super::{margins::Margins, names::Role, rule, source::Source};
use crate::notation::{ReadError, excerpt, row::Row};
use crate::puzzle::Board;

/// The most size lines that wait for a board.
const MAX_SIZES: usize = 8;

/// Turns lines into records.
#[derive(Default)]
pub(super) struct Text {
    pub options: ReadOptions,
    pub queue: Queue,
    /// `None` until the first line of tiles.
    margins: Option<Margins>,
    /// The line that is being read, and any rows that go on with it.
    grid: Grid,
    /// What the last title or comment calls the next board.
    pub role: Role,
    /// Whether a comment gave that role, so that more comments may go on from it.
    is_commented: bool,
    /// Whether some comment since the last board may lead up to a goal.
    announces_goal: bool,
    /// The rows that comments draw below that, their first line, and whether they are plainly the goal.
    drawn: Option<(u64, String, bool)>,
    /// The word of the last heading such as `Board 2`, after which `Final board` is one more.
    series: Option<String>,
    /// Whether `end` has proved to close each board.
    has_end_marks: bool,
    /// A heading such as `blank: 8`, and its number.
    blank: Option<(String, usize)>,
    /// The size that a title or comment mentions, which the next grid must not fall short of.
    mentioned: Option<Size>,
    /// The sizes above the next board. One that has a line to itself may be a count, or a fault.
    sizes: Vec<(Option<u64>, Size)>,
    /// A side that the last size line, title or comment has given.
    side: Option<usize>,
    /// The last title, since `Level 2` after `Level 1` is a title anywhere.
    title: Option<(u64, String)>,
    /// The last board's width, which a goal that shows no rows may take.
    last_width: Option<usize>,
    /// Whether the options name a field, which no line of text has.
    lacks_fields: bool,
    /// Whether the line before was a record by itself.
    pub after_board: bool,
}

impl Text {
    pub fn new(options: ReadOptions) -> Text {
        let mut text = Text { lacks_fields: options.column().is_some(), ..Text::default() };
        if options.pairs {
            text.queue.goals = Goals::Pairs;
        }
        Text { options, ..text }
    }

    /// Whether no tiles have come, so that a table's header still may.
    #[inline]
    pub fn is_at_start(&self) -> bool {
        self.queue.records == 0 && self.margins.is_none()
    }

    /// Takes `text`, or else the line that ends at `end`, with any rows that go on with it.
    /// Returns where they end.
    #[inline(always)]
    pub fn read(&mut self, source: &mut Source, end: usize, text: Option<&str>) -> usize {
        let (line, text) = (source.line, text.unwrap_or_else(|| &source.window()[..end - 1]));
        let (row, options) = (&mut self.grid.rows[0], &self.options);
        self.grid.height = 1;
        match Line::read_under(self.role, text, row, self.margins.unwrap_or_default(), options) {
            Line::Tiles(head)
                if self.margins.is_none() && head.role != Role::Goal && head.size.is_none() =>
            {
                let (text, tiles, is_bare) =
                    (text.to_owned(), head.tiles.to_owned(), head.label.is_empty());
                return self.read_first(source, end, &text, tiles, is_bare);
            }
            Line::Tiles(head) => {
                let entry = &mut self.queue.current;
                entry.board = row.board(options.width);
                entry.label = (!head.label.is_empty()).then(|| head.label.into());

                // Among one-line boards, a line that is one is not the top of a wide grid.
                let in_series = self.after_board || options.arrival == Arrival::Typed;
                let blank = |board: &Board| row.tokens.list.get(usize::from(board.blank()));
                let is_marked = |board| blank(board).is_some_and(|token| token.number == 0);
                if !(in_series && row.len() >= 9 && entry.board.as_ref().is_ok_and(is_marked)) {
                    return self.read_grid(source, end, Head { label: "", tiles: "", ..head });
                }
                self.push(head.role, false);
            }
            Line::Title(word) | Line::Comment(word)
                if word
                    .trim_matches([' ', '#', '/', '-', '=', '*'])
                    .eq_ignore_ascii_case("end") =>
            {
                self.push_end(word.to_owned(), source, end);
            }
            Line::Title(title) => self.push_title(title.to_owned(), source, end),
            Line::Fault(error) => self.push_fault(line, error),
            Line::Comment(comment) => self.push_skipped(line, text, Some(comment)),
            Line::Break => self.push_skipped(line, text, None),
        }
        end
    }

    /// Takes the first line of tiles, which decides the margins and may only number the columns.
    #[inline(never)]
    fn read_first(
        &mut self,
        source: &mut Source,
        end: usize,
        text: &str,
        tiles: String,
        is_bare: bool,
    ) -> usize {
        let length = self.grid.rows[0].len();
        let (margins, note) = match self.options.repeating_shape {
            Some(shape) if [shape.width(), shape.cells()].contains(&length) => Default::default(),
            _ => Margins::detect(tiles, source, end, &self.options),
        };
        let is_header = is_bare && note == Some(Note::NumberedHeader);
        self.margins = Some(margins);
        self.queue.notes.extend(note.filter(|_| is_bare).map(|note| (source.line, note)));
        if is_header { end } else { self.read(source, end, Some(text)) }
    }

    /// Takes a line of tiles that may be the top of a grid, or a size.
    #[inline(never)]
    fn read_grid(&mut self, source: &mut Source, first_end: usize, head: Head) -> usize {
        let (grid, entry, options) = (&mut self.grid, &mut self.queue.current, &self.options);
        let is_line =
            head.has_margins || options.format.is_some_and(|format| format != InputFormat::Grids);
        let is_row =
            options.repeating_shape.is_some_and(|shape| shape.width() == grid.rows[0].len());
        let is_open = !is_line && (is_row || !stands_alone(&grid.rows[0], options.width));
        let role = if head.role == Role::Other { self.role } else { head.role };
        let has_label = entry.label.is_some();
        let end = if is_open {
            grid.gather(source, first_end, (has_label, role), options)
        } else {
            first_end
        };
        entry.board = match grid.board(options.width) {
            Err(ReadError::NeedsWidth(_)) if [head.role, self.role].contains(&Role::Goal) => {
                grid.board(self.last_width)
            }
            board => board,
        };
        if let Some(size) = head.size.filter(|_| options.format != Some(InputFormat::Lines)) {
            // `2 3` may also be a grid's top row, with or without an empty cell.
            let is_alone = grid.height == 1 || matches!(size, Size::Pair(a, b) if a == b);
            let is_short = !is_alone && grid.rows[0].len() < grid.rows[1].len();
            let below =
                is_short.then(|| Grid::below(source, &mut { first_end }, options)).flatten();
            if (is_alone && entry.board.as_ref().is_err_and(|error| *error != ReadError::LostZero))
                || below.is_some_and(|grid| grid.board(None).is_ok())
            {
                self.push_size(Some(source.line), size);
                self.after_board = false;
                return first_end;
            }
        }
        if let Some(board) = entry.board.as_ref().ok().filter(|_| grid.height > 1) {
            grid.usual = Some(board.shape());
        }

        self.push(head.role, is_open);
        end
    }

    /// Takes an element of an outer list, which is a whole board.
    pub fn push_element(&mut self, text: &str) {
        self.grid.rows[0].read(text, self.options.blank.as_deref());
        self.grid.height = 1;
        self.queue.current.board = self.grid.board(self.options.width);
        self.push(Role::Other, false);
    }

    /// Takes a fault that stands in a board's place.
    #[inline(never)]
    pub fn push_fault(&mut self, line: u64, error: ReadError) {
        (self.grid.rows[0], self.grid.height) = (Row::default(), 1);
        (self.queue.current.line, self.queue.current.board) = (line, Err(error));
        self.push(Role::Other, false);
    }

    /// Takes the record that the grid has made, and holds it to what was said above it.
    /// It `is_open` if only what came after it showed where it ends.
    #[inline(always)]
    fn push(&mut self, role: Role, is_open: bool) {
        let count = self.grid.tiles().len();
        let is_described =
            !self.sizes.is_empty() || self.mentioned.is_some() || self.blank.is_some();
        if (is_described || count >= SMALLEST_UNCLEAR || self.lacks_fields)
            && let Err(error) = self.check()
        {
            self.queue.current.board = Err(error);
        }
        let entry = &mut self.queue.current;
        entry.note_numbering(self.grid.tiles(), [self.options.width, self.last_width]);
        self.after_board = self.grid.height == 1;
        self.last_width = entry.any_board().map(|board| board.shape().width());
        let above = self.take_role();
        let role = if matches!(role, Role::Other | Role::Board) { above } else { role };
        let may_wait =
            self.options.arrival == Arrival::Stored || (is_open && !self.options.is_dialogue());
        self.queue.push(role, may_wait);
    }

    /// Holds a board to the sizes above it or in its label, and to any field that was asked for.
    #[inline(never)]
    fn check(&mut self) -> Result<(), ReadError> {
        let board = self.queue.current.board.as_ref();
        let (count, is_flat) = (self.grid.tiles().len(), self.grid.tiles().width() == Ok(None));
        let sides = board.map_or(self.grid.extent(), |b| (b.shape().width(), b.shape().height()));
        let mentioned = self.mentioned.take().filter(|_| !is_flat && board.is_ok());
        let cut_short = mentioned.and_then(|size| size.cut_short(sides));
        let unclear_blank = self.blank.as_ref().zip(board.ok()).and_then(|((name, n), board)| {
            rule::may_be_blank(*n, board).then(|| ReadError::UnclearBlank(excerpt(name), *n))
        });
        // Any number but the last may be a place, which holds for one board.
        self.blank.take_if(|(_, number)| *number + 1 != count);
        self.settle_sizes(self.grid.extent(), sides)?;
        cut_short.or(unclear_blank).map_or(Ok(()), Err)?;
        if is_flat && self.options.width.is_none() {
            let label = self.queue.current.label.as_deref();
            let label = label.filter(|label| label.len() > 2 && count >= SMALLEST_UNCLEAR);
            let own =
                label.and_then(Size::of).filter(|size| size.fits((count, 1))).and_then(Size::side);
            let side = own.or_else(|| size::stated_side(label?)).or(self.side);
            size::check_side(side, count, || "the size line".into())?;
        }
        self.options.column().map_or(Ok(()), |name| Err(ReadError::NoField(excerpt(name))))
    }

    fn push_size(&mut self, line: Option<u64>, size: Size) {
        if self.sizes.len() == MAX_SIZES {
            self.drop_sizes();
        }
        self.sizes.push((line, size));
    }

    /// Settles the sizes that no board follows.
    #[inline]
    pub fn drop_sizes(&mut self) {
        if !self.sizes.is_empty() {
            _ = self.settle_sizes((0, 0), (0, 0));
        }
    }

    /// Decides what each size is, given the extent and the sides of the board below, which it may fail.
    fn settle_sizes(&mut self, extent: Extent, sides: Extent) -> Result<(), ReadError> {
        let (sizes, mut fault) = (take(&mut self.sizes), None);
        // The sides may have a line each.
        let has_height =
            extent.1 > 1 && sizes.iter().any(|&(_, size)| size == Size::Lone(extent.1));
        for (line, size) in sizes {
            // Where each board has its size, the first number was one too.
            if let Some(count) = self.queue.count.as_mut().filter(|count| count.otherwise.is_some())
            {
                count.expected = 0;
            }
            match (line, size, size.cut_short(extent).filter(|_| !has_height)) {
                (_, _, None) if size.fits(sides) || size.fits(extent) => self.side = size.side(),
                (Some(line), Size::Lone(expected), otherwise) if self.queue.may_count() => {
                    self.queue.count = Some(Count { line, expected, otherwise });
                }
                (Some(line), _, None) => self.queue.push_fault(line, size.stray()),
                (_, _, cut_short) => fault = fault.or(cut_short),
            }
        }
        fault.map_or(Ok(()), Err)
    }

    /// Settles all that is in doubt at the end of the input. In a whole one, titles alone are a fault.
    pub fn finish(&mut self, line: u64, is_whole: bool) {
        self.drop_sizes();
        self.push_drawn_goal();
        if let Some((line, title)) =
            self.title.take().filter(|_| is_whole && self.queue.records == 0)
        {
            self.queue.push_fault(line, ReadError::NotABoard(excerpt(&title)));
        }
        if self.role == Role::Goal && self.queue.goals_seen > 0 {
            self.queue.push_fault(line, ReadError::EmptyGoal);
        }
        self.queue.finish(line);
    }
}
