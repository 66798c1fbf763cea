//! The lines between boards, and what they make of the next one.

use std::mem::take;

use super::Text;
use crate::notation::read::heading::{self, Heading};
use crate::notation::read::names::{self, Role, words_of};
use crate::notation::read::size::Size;
use crate::notation::read::{MAX_RECORD_BYTES, Note, grid::Grid, line, source::Source};
use crate::notation::token::{Kind, SLASH};
use crate::notation::{ReadError, excerpt, row::Row, row::is_free_row};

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
        let fewest = if is_plain { 1 } else { heading::MIN_TILES };
        match heading::goal_in(rows.trim(), self.options.blank.as_deref(), fewest) {
            Some(goal) if is_plain => self.queue.push_goal(line, goal),
            Some(_) => _ = self.doubt_goal(line, rows.trim()),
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
            let (tiles, remark) = heading::split_remark(body, self.options.blank.as_deref());
            let row = Row::parse(tiles, self.options.blank.as_deref());
            let has_tiles = row.count(Kind::Number) > 0 || is_free_row(tiles);
            if row.len() > 1 && row.count(Kind::Stray) == 0 && has_tiles {
                self.read_claims(remark);
                let is_plain = self.role == Role::Goal;
                let (_, rows, _) = self.drawn.get_or_insert((line, String::new(), is_plain));
                if rows.len() < MAX_RECORD_BYTES {
                    rows.extend([tiles, "\n"]);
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
            _ if heading::hints_at_goal(body)
                && !(self.options.goal_is_given || self.queue.after_start)
                && (heading.role != Role::Goal || heading.says_more()) =>
            {
                self.queue.push_goal(line, Err(ReadError::GoalInWords));
            }
            _ => return self.introduce(&heading, is_comment, has_colon),
        }
        self.role = Role::Other;
        true
    }

    /// The role of a board whose heading or label may or may not call it the goal.
    pub(super) fn unclear_goal(&self, after_start: bool) -> Role {
        match after_start {
            true => Role::NearGoal,
            false if self.options.goal_is_given || self.options.pairs => Role::Other,
            false => Role::UnclearGoal,
        }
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
        let is_figure = names::is_figure(rest)
            && Size::pair(rest).is_none()
            && !(rest.trim_start().starts_with('0') && names::count_numbers(rest) > 2)
            && !names::opens_with_goal_state(&heading.label);
        let after_start = self.queue.after_start && self.role != Role::Start;
        // Either sign will do for a title. Comments are freer, and need both or a clause such as `Goal state,`.
        let (label, clause) = (&heading.label, names::first_clause(&heading.label));
        let has_clause = || words_of(clause).count() > 1 && Role::of_heading(clause) == Role::Goal;
        let leads_with_goal = match (names::opens_with_goal(label), is_comment) {
            (true, true) => has_colon || (has_clause() && heading.may_describe_goal()),
            (false, false) => has_colon && heading.mention().is_some() && !names::says(label, "to"),
            (opens, _) => opens,
        };
        let unclear = self.unclear_goal(after_start);
        let role = match heading.role {
            Role::Goal if is_last_of_series => Role::Other,
            Role::Goal | Role::Start if !says_more => heading.role,
            Role::Goal if !is_figure && (after_start || heading.may_describe_goal()) => unclear,
            Role::NearGoal
                if says_more
                    && names::opens_with_goal_state(label)
                    && (after_start || heading.may_describe_goal()) =>
            {
                unclear
            }
            Role::NearGoal if !says_more && (after_start || leads_with_goal) => unclear,
            _ => Role::Other,
        };
        let is_goal_above = matches!(self.role, Role::Goal | Role::NearGoal | Role::UnclearGoal);
        let is_preamble =
            self.queue.records == 0 && (self.is_commented || self.role == Role::NearGoal);
        self.role = match role {
            Role::Other if is_comment && (!self.is_commented || !is_goal_above) => return false,
            // Words below `Goal` may describe it, in place of a board.
            Role::Other if is_goal_above && is_preamble => match unclear {
                Role::UnclearGoal if self.role != Role::NearGoal && heading.may_describe_goal() => {
                    unclear
                }
                _ => Role::NearGoal,
            },
            // `Test 2` opens another case, after a line such as `Goal reached in 4 moves`.
            Role::Other if self.role != Role::Goal && number.is_some() => Role::Other,
            Role::Other if is_goal_above && heading.role != Role::Board => unclear,
            role => role,
        };
        self.is_commented = is_comment;
        role != Role::Other
    }
}
