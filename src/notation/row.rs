//! A run of tiles as it was written, which may be a whole board or one row of a grid.

use super::token::{Kind, MAX_TOKENS, SLASH, SPACE, Seen, Token, Tokens};
use super::{ReadError, excerpt};
use crate::puzzle::{Board, BoardError, Goal, Shape};

/// The most places that a digit string can name, with hexadecimal digits.
const MAX_PACKED: usize = 16;

/// Whether a board's tiles count from 0, as in `0 2 _/3 1 4/6 7 5`. `None` is a mark for the blank.
///
/// Such tiles are renumbered from 1, since 0 is the blank everywhere else.
pub fn counts_from_zero(cells: impl ExactSizeIterator<Item = Option<u32>> + Clone) -> bool {
    let tiles = cells.clone().flatten();
    tiles.clone().count() + 1 == cells.len()
        && tiles.clone().min() == Some(0)
        && tiles.max() == Some(cells.len() as u32 - 2)
}

/// A run of tiles as it was written.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub tokens: Tokens,
    /// What is wrong with the first word that is not a tile.
    fault: Option<ReadError>,
    /// Whether it was written a character a tile.
    pub is_packed: bool,
}

impl Row {
    /// Reads any text. `blank` is one more mark for the blank. [`Row::board`] reports any fault.
    pub fn parse(text: &str, blank: Option<&str>) -> Row {
        let mut row = Row::default();
        row.read(text, blank);
        row
    }

    /// Does the same in place of what was here. Without brackets, the lines of `text` are rows.
    #[inline]
    pub fn read(&mut self, text: &str, blank: Option<&str>) {
        self.read_as(text, blank, false);
    }

    /// Reads the text of a goal, in which a line of stars is a row and not a divider.
    pub fn parse_goal(text: &str, blank: Option<&str>) -> Row {
        let mut row = Row::default();
        row.read_as(text, blank, true);
        row
    }

    fn read_as(&mut self, text: &str, blank: Option<&str>, is_goal: bool) {
        self.tokens.cut(text, blank);
        if self.tokens.seen.line_breaks && self.tokens.seen.bracket.is_none() {
            let lines = text
                .lines()
                .filter(|line| !line.chars().all(is_decoration) || is_free_row(line) && is_goal);
            let rows: Vec<Row> = lines.take(MAX_TOKENS).map(|row| Row::parse(row, blank)).collect();
            match &rows[..] {
                [row] => self.clone_from(row),
                rows => self.stack(rows),
            }
        } else {
            self.finish(text, blank);
        }
    }

    /// Makes a row of the tokens that have been cut from `text`.
    #[inline(always)]
    pub fn finish(&mut self, text: &str, blank: Option<&str>) {
        let list = &mut self.tokens.list;
        self.is_packed = matches!(list[..], [first, ..] if first.end - first.start > 1)
            && unpack(list, text, blank).is_some();
        self.fault = None;
        if self.tokens.seen.words {
            self.fault = list.iter().find_map(|token| fault(token, text));
        }
    }

    /// Becomes the rows of a grid, as one board's tiles. One row may leave the blank's cell empty.
    pub fn stack(&mut self, rows: &[Row]) {
        let widest = rows.iter().max_by_key(|row| row.len());
        let list = &mut self.tokens.list;
        list.clear();
        for row in rows {
            let first = list.len();
            list.extend(row.tokens.list.iter().map(|&token| Token { gap: SPACE, ..token }));
            if let Some(full) = widest.filter(|full| full.len() == row.len() + 1)
                && !rows.iter().any(Row::has_blank)
                && let Some(at) = row.edge_hole().or_else(|| row.aligned_hole(full, rows))
            {
                list.insert(first + at, Token::EMPTY);
            }
            list[first..].iter_mut().take(1).for_each(|token| token.gap = SLASH);
        }
        self.tokens.seen = Seen::default();
        self.tokens.seen.words = rows.iter().any(|row| row.tokens.seen.words);
        (self.fault, self.is_packed) = (rows.iter().find_map(|row| row.fault.clone()), false);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.tokens.list.len()
    }

    /// Whether the blank is marked, rather than written as the largest number.
    #[inline]
    pub fn has_blank(&self) -> bool {
        self.tokens.list.iter().any(|token| token.number == 0)
    }

    #[inline]
    pub fn counts_from_zero(&self) -> bool {
        let cell = |token: &Token| (token.kind != Kind::Mark).then_some(token.number);
        self.tokens.seen.words && counts_from_zero(self.tokens.list.iter().map(cell))
    }

    /// The length of its rows, if it shows any. The strongest gaps end them.
    #[inline(always)]
    pub fn width(&self) -> Result<Option<usize>, ReadError> {
        let [_, second, rest @ ..] = &self.tokens.list[..] else { return Ok(None) };
        // The first of the strongest gaps ends the first row, and each other row must match it.
        let (mut strongest, mut expected, mut start, mut odd) = (second.gap, 1, 1, 0);
        for (token, place) in rest.iter().zip(2..) {
            if token.gap > strongest {
                (strongest, expected, start, odd) = (token.gap, place, place, 0);
            } else if token.gap == strongest {
                odd = if place - start == expected { odd } else { place - start };
                start = place;
            }
        }
        match if odd > 0 { odd } else { self.len() - start } {
            found if found == expected => Ok((expected > 1).then_some(expected)),
            found if strongest >= SLASH => Err(ReadError::Ragged { found, expected }),
            _ => Ok(None),
        }
    }

    /// The board that it spells. `width` serves when it shows no rows.
    pub fn board(&self, width: Option<usize>) -> Result<Board, ReadError> {
        let mut board = Err(ReadError::NoBoard);
        self.put_board(width, &mut board);
        board
    }

    /// Puts that board in `place`, since moving it there would take a tenth of a line's time.
    #[inline(never)]
    pub fn put_board(&self, width: Option<usize>, place: &mut Result<Board, ReadError>) {
        if let Some(fault) = &self.fault {
            *place = Err(fault.clone());
            return;
        }
        match self.shape(self.len(), width) {
            Ok(shape) => match Board::new(shape, &self.tokens.list) {
                Ok(board) => *place = Ok(board),
                Err(_) => *place = self.renumbered(shape),
            },
            Err(error) => *place = self.with_lost_blank(width).unwrap_or(Err(error)),
        }
    }

    /// The goal that it spells, which may repeat tiles or leave cells free.
    pub fn goal(&self, width: Option<usize>) -> Result<Goal, ReadError> {
        let list = &self.tokens.list;
        let blanks = list.iter().filter(|token| token.number == 0);
        let has_free_cells = blanks.clone().any(|token| token.is_star) && blanks.count() > 1;
        match self.board(width) {
            Err(ReadError::Board(BoardError::Repeat { twice, .. }))
                if twice > 0 || has_free_cells => {}
            Ok(_) if has_free_cells => {}
            board => return board.map(Goal::from),
        }
        let is_free = |token: &Token| token.is_star && has_free_cells;
        let number = |token: &Token| if is_free(token) { Goal::FREE.into() } else { token.number };
        let goal =
            Goal::new(self.shape(self.len(), width)?, &Vec::from_iter(list.iter().map(number)))?;
        match goal
            .shape()
            .each_cell()
            .zip(list)
            .all(|(cell, token)| goal.is_free(cell) == is_free(token))
        {
            true => Ok(goal),
            false => Err(ReadError::FreeCellsOn16x16),
        }
    }

    /// The board that it spells, in any shape that holds its tiles if it shows no rows.
    pub fn arrangement(&self) -> Result<Board, ReadError> {
        self.in_any_shape(Row::board)
    }

    /// What `read` makes of it as a square or in its own rows, or else in any shape that holds it.
    pub fn in_any_shape<T>(
        &self,
        read: impl Fn(&Row, Option<usize>) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let fills = |&width: &usize| Shape::holding(self.len(), width).is_ok();
        read(self, None).or_else(|error| match error {
            ReadError::NeedsWidth(count) => {
                let width = (2..=Shape::MAX_SIDE).find(fills);
                read(self, Some(width.ok_or(ReadError::GoalCount(count))?))
            }
            error => Err(error),
        })
    }

    /// The shape of `count` tiles in its own rows, in rows of `width`, or else in a square.
    #[inline(always)]
    fn shape(&self, count: usize, width: Option<usize>) -> Result<Shape, ReadError> {
        Shape::holding(count, self.width()?.or(width).unwrap_or(0)).map_err(|error| match error {
            _ if count >= MAX_TOKENS => ReadError::TooManyTiles,
            _ if matches!(count, 1..4 | 257..) => ReadError::TileCount(count),
            BoardError::NotSquare { count } => ReadError::NeedsWidth(count),
            error => error.into(),
        })
    }

    /// Applies the two other numberings: tiles from 0, and the blank as the largest number.
    #[inline(never)]
    fn renumbered(&self, shape: Shape) -> Result<Board, ReadError> {
        let (list, count) = (&self.tokens.list, self.len() as u32);
        let from_zero = self.counts_from_zero();
        let is_largest = !self.has_blank() && list.iter().all(|token| token.number <= count);
        let number = |token: &Token| match token.kind {
            Kind::Number if from_zero => token.number + 1,
            _ if is_largest => token.number % count,
            _ => token.number,
        };
        Ok(Board::new(shape, &list.iter().map(number).collect::<Vec<_>>())?)
    }

    /// What it is if it lacks only a blank at one end: an empty cell, or a leading zero.
    #[inline(never)]
    fn with_lost_blank(&self, width: Option<usize>) -> Option<Result<Board, ReadError>> {
        if self.has_blank() {
            return None;
        } else if self.is_packed && self.len() > 3 && self.shape(self.len() + 1, width).is_ok() {
            return Some(Err(ReadError::LostZero));
        }
        let (at, mut row) = (self.edge_hole()?, self.clone());
        let gap = self.tokens.seen.before.or(self.tokens.seen.after)?;
        row.tokens.list.insert(at, Token { gap, ..Token::EMPTY });
        Some(row.renumbered(row.shape(row.len(), width).ok()?))
    }

    /// Where an empty cell would be, if a delimiter stands at just one end.
    fn edge_hole(&self) -> Option<usize> {
        self.tokens.seen.before.map(|_| 0).xor(self.tokens.seen.after.map(|_| self.len()))
    }

    /// The one column of a full row under which this row has nothing.
    fn aligned_hole(&self, full: &Row, rows: &[Row]) -> Option<usize> {
        let (own, columns) = (&self.tokens.list, &full.tokens.list);
        let overlap = |(a, b): (&Token, &Token)| a.start < b.end && b.start < a.end;
        // In a grid that is not aligned, a space that is left for the blank may be under any column.
        let ends = std::iter::once(0).chain(own.iter().map(|token| token.end + 1));
        let space = own.iter().zip(ends).position(|(token, tight)| token.start > tight);
        let others = |hole: usize| columns[..hole].iter().chain(&columns[hole + 1..]);
        let mut holes =
            (0..columns.len()).filter(|&hole| own.iter().zip(others(hole)).all(overlap));
        let hole = holes.next().filter(|_| holes.next().is_none())?;
        let is_aligned = |row: &Row| {
            let is_short = row.len() < full.len();
            let under = columns.iter().enumerate().filter(|&(at, _)| !is_short || at != hole);
            let mut pairs = row.tokens.list.iter().zip(under.map(|(_, column)| column));
            pairs.clone().all(|(a, b)| a.start == b.start) || pairs.all(|(a, b)| a.end == b.end)
        };
        (hole == space.unwrap_or(own.len()) || rows.iter().all(is_aligned)).then_some(hole)
    }
}

/// What a reader asks of a row to tell boards from what stands around them.
#[cfg(feature = "reader")]
impl Row {
    pub fn count(&self, kind: Kind) -> usize {
        self.tokens.list.iter().filter(|token| token.kind == kind).count()
    }

    /// Whether a whole board stands among its words, as in `easy,130425786`.
    pub fn has_digit_string(&self) -> bool {
        self.tokens.list.iter().any(Token::is_digit_string)
    }

    /// Whether it is a board with a marked blank, and not a number such as 1023 that happens to be one.
    pub fn holds_board(&self) -> bool {
        self.has_blank() && !(self.is_packed && self.len() < 6) && self.arrangement().is_ok()
    }
}

/// Whether `c` may be part of a rule, a box, a code fence or the punctuation around a list.
pub(super) fn is_decoration(c: char) -> bool {
    let is_invisible = c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    !c.is_ascii_alphanumeric()
        && (is_invisible || ('─'..='╿').contains(&c) || "-–—=+|*~_.:,;`\"()[]{}".contains(c))
}

/// Whether a line is nothing but two or more stars that stand apart.
pub(super) fn is_free_row(line: &str) -> bool {
    let words = line.split([' ', '\t', ',', '|']).map(str::trim).filter(|word| !word.is_empty());
    words.clone().all(|word| word == "*") && words.count() > 1
}

#[inline]
fn fault(token: &Token, text: &str) -> Option<ReadError> {
    let is_rounded = token.number > 999_999 && token.word(text).contains(['e', 'E']);
    // The slash in `n/a` or `#DIV/0!` ends no row.
    let ending = |ending: &&str| text[token.end as usize..].starts_with(ending);
    let word =
        || token.word(text).to_owned() + ["/a", "/A", "/0!"].into_iter().find(ending).unwrap_or("");
    match token.kind {
        Kind::Stray => Some(ReadError::NotATile(excerpt(&word()))),
        _ => is_rounded.then(|| ReadError::Rounded(excerpt(token.word(text)))),
    }
}

/// Rereads `130425786` or `130/425/786` a character a tile.
///
/// The words must be equally long, and too long for the tiles of so short a row.
#[inline(never)]
fn unpack(words: &mut Vec<Token>, text: &str, blank: Option<&str>) -> Option<()> {
    if let [word] = &mut words[..]
        && word.is_digit_string()
        && word.word(text).ends_with(".0")
    {
        // A column of digit strings has been taken for floats.
        word.end -= 2;
    }
    let slashed = words.len() > 1 && words[1..].iter().all(|word| word.gap == SLASH);
    let length = (words[0].end - words[0].start) as usize;
    let count = words.len() * length;
    if length < if slashed { 2 } else { 3 }
        || count > MAX_PACKED
        || words.iter().any(|word| (word.end - word.start) as usize != length)
        || (words.len() > 1 && words.iter().all(|word| word.word(text).contains('.')))
    {
        return None;
    }
    // Hexadecimal suits a 4x4 board, or one of its rows.
    let radix = if matches!(count, 4 | MAX_PACKED) { 16 } else { 10 };
    let mut tiles = [Token::EMPTY; MAX_PACKED];
    for (word, row) in words.iter().zip(tiles.chunks_mut(length)) {
        for (tile, start) in row.iter_mut().zip(word.start..) {
            let (at, end) = (start as usize, start + 1);
            *tile = match char::from(text.as_bytes()[at]).to_digit(radix) {
                Some(number) if blank.is_none_or(|blank| Some(blank) != text.get(at..=at)) => {
                    Token { number, kind: Kind::Number, start, end, ..Token::EMPTY }
                }
                _ => Token::of(text.get(at..=at)?, at, blank),
            };
            (tile.kind != Kind::Stray).then_some(())?;
        }
        row[0].gap = SLASH;
    }
    words.clear();
    words.extend_from_slice(&tiles[..count]);
    Some(())
}
