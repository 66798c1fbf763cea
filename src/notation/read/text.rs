//! Plain text: one board a line, or grids, with the titles and sizes that stand around them.
//!
//! Skipping a record would shift every later answer, so whatever does not prove to be a title, a
//! size or a count becomes a faulty record in its own place.

mod titles;

use std::mem::take;

use super::grid::{Grid, stands_alone};
use super::line::{Head, Line};
use super::queue::{Count, Goals, Queue};
use super::size::{Extent, MAX_SIZES, SMALLEST_UNCLEAR, Size, Sizes};
use super::{Arrival, InputFormat, Note, ReadOptions};
use super::{margins::Margins, names, names::Role, source::Source};
use crate::notation::{ReadError, excerpt, row::Row};
use crate::puzzle::Board;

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
    /// What a heading such as `blank: 8` calls the blank, and its number.
    blank: Option<(String, usize)>,
    /// The same from a remark on the board's own line, which says nothing of other boards.
    own_blank: Option<(String, usize)>,
    pub sizes: Sizes,
    /// The lines since the last board that are only a size. Each may also be a count, or a fault.
    size_lines: Vec<(u64, Size)>,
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
        match Line::read(text, row, self.role, self.margins.unwrap_or_default(), options) {
            Line::Tiles(head)
                if self.margins.is_none() && head.role != Role::Goal && head.size.is_none() =>
            {
                let (text, tiles, is_bare) =
                    (text.to_owned(), head.tiles.to_owned(), head.label.is_empty());
                return self.read_first(source, end, &text, tiles, is_bare);
            }
            Line::Tiles(head) => {
                let entry = &mut self.queue.current;
                row.put_board(options.width, &mut entry.board);
                entry.label = (!head.label.is_empty()).then(|| head.label.into());

                // Among one-line boards, a line that is one is not the top of a wide grid.
                let in_series = self.after_board || options.arrival == Arrival::Typed;
                let blank = |board: &Board| row.tokens.list.get(usize::from(board.blank()));
                let is_marked = |board| blank(board).is_some_and(|token| token.number == 0);
                let is_whole =
                    in_series && row.len() >= 9 && entry.board.as_ref().is_ok_and(is_marked);
                if head.has_margins || !head.label.is_empty() || !head.comment.is_empty() {
                    self.read_own_claims(&head);
                }
                if !is_whole {
                    let head = Head { label: "", tiles: "", comment: "", ..head };
                    return self.read_grid(source, end, head);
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
                if self.size_lines.len() == MAX_SIZES {
                    self.drop_size_lines();
                }
                self.size_lines.push((source.line, size));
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
        if self.has_claims() || self.lacks_fields {
            self.check_grid(is_open);
        }
        let entry = &mut self.queue.current;
        entry.note_numbering(self.grid.tiles(), [self.options.width, self.last_width]);
        self.after_board = self.grid.height == 1;
        self.last_width = entry.any_board().map(|board| board.shape().width());
        let above = self.take_role();
        let role = match role {
            Role::Other | Role::Board => above,
            // A list may open with a board that is labelled `solved`.
            Role::NearGoal if self.queue.records == 0 => above,
            Role::UnclearGoal if above == Role::Goal => above,
            Role::UnclearGoal => self.unclear_goal(self.queue.after_start),
            role => role,
        };
        let may_wait =
            self.options.arrival == Arrival::Stored || (is_open && !self.options.is_dialogue());
        self.queue.push(role, may_wait);
    }

    /// Takes what some words say of the boards' size and blank. Returns whether they give a size.
    fn read_claims(&mut self, text: &str) -> bool {
        if !text.contains(char::is_numeric) || !names::may_describe_board(text) {
            return false;
        } else if let (None, Some(blank)) = (&self.options.blank, names::blank_in(text)) {
            self.blank = Some(blank);
        }
        let sizes = Size::all_in(text);
        sizes.iter().for_each(|&size| self.add_size(size));
        self.sizes.names_side |= !sizes.is_empty() && names::says(text, "width height");
        !sizes.is_empty()
    }

    /// Does the same for what stands on a line beside its tiles.
    #[inline(never)]
    fn read_own_claims(&mut self, head: &Head) {
        let above = self.blank.take();
        self.read_claims(head.label);
        self.read_claims(head.comment);
        self.own_blank = std::mem::replace(&mut self.blank, above);
        let count = self.grid.rows[0].len();
        if count >= SMALLEST_UNCLEAR {
            let words = head.tiles.split([' ', '\t', ',', ';']).filter(|word| word.contains('x'));
            let sizes = words.chain([head.label]).filter_map(Size::pair);
            sizes.filter(|size| size.fits((count, 1))).for_each(|size| self.add_size(size));
        }
    }

    fn add_size(&mut self, size: Size) {
        // Where other sizes are given, a first number that may be one is one too.
        self.queue.refute_count(|count| count.as_side.is_some());
        self.sizes.add(size);
    }

    /// Whether anything has been said that the next board must agree with.
    #[inline]
    pub fn has_claims(&self) -> bool {
        !self.sizes.list.is_empty()
            || !self.size_lines.is_empty()
            || self.blank.is_some()
            || self.own_blank.is_some()
    }

    /// Holds the grid's record to all of that, and to any field that was asked for.
    #[inline(never)]
    fn check_grid(&mut self, is_open: bool) {
        let (row, extent) = (self.grid.tiles(), self.grid.extent());
        let is_flat = row.width() == Ok(None) && self.options.width.is_none();
        let (grid, flat) = (is_open.then_some(extent), is_flat.then_some(row.len()));
        let sides = self.queue.current.sides().unwrap_or(extent);
        self.settle_size_lines(|size| {
            size.fits(sides)
                || size.fits(extent)
                || grid.and_then(|grid| size.cut_short(grid)).is_some()
        });
        self.check(grid, flat);
        if let Some(name) = self.options.column() {
            self.queue.current.board = Err(ReadError::NoField(excerpt(name)));
        }
    }

    /// Holds any record to the sizes and the blank that were given. See [`Sizes::check`].
    pub fn check(&mut self, grid: Option<Extent>, flat: Option<usize>) {
        let (entry, count) = (&mut self.queue.current, self.queue.count.as_mut());
        let sides = entry.sides();
        // Any number but the last is more likely the blank's place.
        let own = self.own_blank.take();
        let blank = own
            .iter()
            .chain(&self.blank)
            .find(|(_, n)| sides.is_some_and(|(a, b)| a * b - 1 == *n));
        match (self.sizes.check(sides, grid, flat), count.and_then(|count| count.as_side.as_mut()))
        {
            (Err(error), Some(faults)) => faults.push((entry.line, error)),
            (Err(error), None) => entry.board = Err(error),
            (Ok(()), _) => {}
        }
        if let Some((name, number)) = blank {
            entry.board = Err(ReadError::UnclearBlank(excerpt(name), *number));
        }
    }

    /// Settles the size lines that no board of plain text follows.
    pub fn drop_size_lines(&mut self) {
        self.settle_size_lines(|_| false);
    }

    /// Takes each size line for a size if it `describes` the board below, or else for a count or a fault.
    fn settle_size_lines(&mut self, describes: impl Fn(Size) -> bool) {
        for (line, size) in take(&mut self.size_lines) {
            let (is_size, is_first) = (describes(size), self.sizes.list.is_empty());
            if is_size {
                self.add_size(size);
            }
            let stray = match size {
                Size::Lone(expected) if self.queue.may_count() && (is_first || !is_size) => {
                    let as_side = is_size.then(Vec::new);
                    self.queue.count = Some(Count { line, expected, as_side });
                    continue;
                }
                Size::Lone(number) if !is_size => number.to_string(),
                Size::Pair(a, b) if !is_size => format!("{a}x{b}"),
                _ => continue,
            };
            self.queue.push_fault(line, ReadError::StraySize(stray));
        }
    }

    /// Settles all that is in doubt at the end of the input. In a whole one, titles alone are a fault.
    pub fn finish(&mut self, line: u64, is_whole: bool) {
        self.drop_size_lines();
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
