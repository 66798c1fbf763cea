//! The lines between boards, and what they make of the next one.

use std::mem::take;

use super::Text;
use crate::notation::read::heading::{self, Heading};
use crate::notation::read::names::{Role, words_of};
use crate::notation::read::size::Size;
use crate::notation::read::{MAX_RECORD_BYTES, Note, grid::Grid, line, source::Source};
use crate::notation::token::{Kind, SLASH};
use crate::notation::{ReadError, excerpt, row::Row};

/// How many lines below a board are searched for the `end` that closes it.
const MAX_END_LINES: usize = 4;

impl Text {
    /// What the headings call the record that has just been read.
    #[inline(always)]
    pub fn take_role(&mut self) -> Role {
        if self.drawn.is_some() {
            self.push_drawn_goal();
        }
        self.announces_goal = false;
        take(&mut self.role)
    }

    /// Takes the goal that the comments above have drawn, if they have.
    #[cold]
    pub(super) fn push_drawn_goal(&mut self) {
        let Some((line, rows, is_plain)) = self.drawn.take() else { return };
        match heading::goal_in(rows.trim(), self.options.blank.as_deref()) {
            Some(goal) if is_plain => self.queue.push_goal(line, goal),
            Some(Ok(_)) => _ = self.doubt_goal(line, rows.trim()),
            _ => {}
        }
    }

    /// Refuses `tiles` that may or may not be the goal, unless that changes nothing. Returns whether it has.
    fn doubt_goal(&mut self, line: u64, tiles: &str) -> bool {
        let matters =
            !self.options.goal_is_given && !heading::is_usual(tiles, self.options.blank.as_deref());
        if matters {
            self.queue.push_goal(line, Err(ReadError::UnclearHeading(line)));
        }
        matters
    }

    /// Takes an empty line, or one that has at most a comment.
    #[inline(never)]
    pub(super) fn push_skipped(&mut self, line: u64, text: &str, comment: Option<&str>) {
        let is_among_lines =
            self.after_board || (self.queue.records > 0 && self.grid.usual.is_none());
        if comment.is_some_and(line::may_hide_board) {
            self.queue.notes.push_back((line, Note::NumberedComment));
        } else if is_among_lines && line::may_be_placeholder(text) {
            self.queue.notes.push_back((line, Note::Placeholder));
        }
        self.after_board &= comment.is_some();
        if let Some(comment) = comment.filter(|comment| !comment.is_empty()) {
            self.push_heading(line, comment, true);
        }
    }

    /// Takes a line that says only `end`. It introduces a goal, unless the next board ends in it too.
    #[inline(never)]
    pub(super) fn push_end(&mut self, word: String, source: &mut Source, mut at: usize) {
        if !self.has_end_marks && !self.options.is_dialogue() {
            let has_board = Grid::below(source, &mut at, &self.options).is_some();
            let lines = std::iter::from_fn(|| Some(source.look_ahead(&mut at)?.trim().to_owned()));
            let next = lines.take(MAX_END_LINES).find(|line| line.contains(char::is_alphanumeric));
            let recurs = next.is_some_and(|next| next.eq_ignore_ascii_case(word.trim()));
            self.has_end_marks = !has_board || (recurs && self.queue.goals_seen == 0);
        }
        if self.has_end_marks {
            self.after_board = false;
        } else {
            self.push_heading(source.line, &word, line::starts_comment(&word));
        }
    }

    /// Takes a line of words that ends at `end`. Among one-line boards, it may stand for one.
    #[inline(never)]
    pub(super) fn push_title(&mut self, title: String, source: &mut Source, end: usize) {
        let (line, is_known) = (source.line, self.push_heading(source.line, &title, false));
        let word = |text: &str| text.split(|c: char| !c.is_alphabetic()).next().map(str::to_owned);
        let is_familiar = self.title.as_ref().is_some_and(|(_, last)| word(last) == word(&title));
        // An inner list for each row is as good as a grid.
        let is_nested = |row: &Row| row.tokens.list.iter().any(|token| token.gap > SLASH);
        let is_grid =
            |grid: Grid| grid.height > 1 || (is_nested(grid.tiles()) && grid.board(None).is_ok());
        if self.after_board
            && !(is_known || is_familiar || title.ends_with(':'))
            && (self.options.is_dialogue()
                || !Grid::below(source, &mut { end }, &self.options).is_some_and(is_grid))
        {
            return self.push_fault(line, ReadError::NotABoard(excerpt(&title)));
        } else if !is_known {
            self.queue.notes.push_back((line, Note::Title(excerpt(&title))));
        }
        // Under a column's name, every line is a record.
        self.after_board |= Role::of_field(&title) == Role::Board && !title.contains(' ');
        self.title = Some((line, title));
    }

    /// Takes the words of a title or comment. Returns whether they speak of a start or a goal.
    pub fn push_heading(&mut self, line: u64, text: &str, is_comment: bool) -> bool {
        let body = text.trim_start_matches(['#', '/']);
        if is_comment && self.announces_goal {
            let row = Row::parse(body, self.options.blank.as_deref());
            if row.len() > 1 && row.count(Kind::Stray) == 0 && row.count(Kind::Number) > 0 {
                let is_plain = self.role == Role::Goal;
                let (_, rows, _) = self.drawn.get_or_insert((line, String::new(), is_plain));
                if rows.len() < MAX_RECORD_BYTES {
                    rows.extend([body, "\n"]);
                }
                self.role = Role::Other;
                return true;
            }
        }
        let heading = Heading::parse(body);
        let has_sizes = self.read_claims(body);
        self.sizes.note_heading(body, has_sizes);
        if heading.is_empty() {
            return self.role != Role::Other;
        }
        let has_colon = text.trim_end().ends_with(':');
        let announces = (heading.role == Role::Goal && !heading.says_more())
            || (has_colon && heading.mention().is_some());
        self.announces_goal =
            is_comment && (announces || (self.announces_goal && self.drawn.is_none()));
        self.push_drawn_goal();
        let blank = self.options.blank.as_deref();
        match heading.goal(blank) {
            Some(goal) if heading.names_goal() => self.queue.push_goal(line, goal),
            Some(Ok(_)) if self.doubt_goal(line, &heading.rest) => {}
            _ => return self.introduce(&heading, is_comment, has_colon),
        }
        self.role = Role::Other;
        true
    }

    /// Decides what a heading calls the next board. Returns whether that is a start or a goal.
    fn introduce(&mut self, heading: &Heading, is_comment: bool, has_colon: bool) -> bool {
        let (rest, says_more) = (&heading.rest, heading.says_more());
        let noun = words_of(&heading.label).next_back().map(str::to_lowercase);
        let is_last_of_series = self.queue.goals_seen == 0
            && heading.mention().is_none()
            && noun.is_some()
            && noun == self.series;
        let number = heading.label.rsplit(' ').next().and_then(|word| word.parse::<u32>().ok());
        self.series = noun.filter(|_| number.is_some_and(|number| number > 1));
        // `goal: blank last` may only describe the goal. So may `goal: 20 moves`, even after a start.
        let is_figure = rest.contains(char::is_numeric) && Size::pair(rest).is_none();
        let after_start = self.queue.after_start && self.role != Role::Start;
        // Either sign will do for a title. Comments are freer, and need both.
        let leads_with_goal = heading.mention().is_some_and(|at| match is_comment {
            true => at == 0 && has_colon,
            false => at == 0 || (has_colon && !words_of(&heading.label).any(|word| word == "to")),
        });
        let unclear = match after_start {
            true => Role::NearGoal,
            false if self.options.goal_is_given || self.options.pairs => Role::Other,
            false => Role::UnclearGoal,
        };
        let role = match heading.role {
            Role::Goal if is_last_of_series => Role::Other,
            Role::Goal | Role::Start if !says_more => heading.role,
            Role::Goal if after_start && !is_figure => Role::NearGoal,
            Role::NearGoal if !says_more && (after_start || leads_with_goal) => unclear,
            _ => Role::Other,
        };
        let is_goal_above = matches!(self.role, Role::Goal | Role::NearGoal | Role::UnclearGoal);
        let is_preamble =
            self.queue.records == 0 && (self.is_commented || self.role == Role::NearGoal);
        self.role = match role {
            Role::Other if is_comment && (!self.is_commented || !is_goal_above) => return false,
            // Words below `Goal` may describe it, in place of a board.
            Role::Other if is_goal_above && is_preamble => Role::NearGoal,
            Role::Other if is_goal_above && heading.role != Role::Board => unclear,
            role => role,
        };
        self.is_commented = is_comment;
        role != Role::Other
    }
}
