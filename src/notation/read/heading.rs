//! What a title or a comment says: what the next board is, or a goal in its own words.

use super::names::{self, GOALS, Role, is_equals, says, words_of};
use crate::notation::token::{Kind, Token};
use crate::notation::{GoalSpec, ReadError, row::Row};
use crate::puzzle::Board;

/// The fewest numbers that are a mistyped goal. Fewer are more likely figures, as in `goal: 20 22`.
pub(super) const MIN_TILES: usize = 6;

/// How many places in a heading are tried as the end of its label, which bounds the work on a long one.
const MAX_SPLITS: usize = 4;

/// Words that describe the usual goal or the task, and words that describe another goal.
const USUAL: &str = "last order ordered ascending sorted usual standard bottom solve find shortest";
const UNUSUAL: &str = "reverse reversed descending centre center middle";

/// A heading as a label and what follows it, less any remarks in brackets and any legend.
pub(super) struct Heading {
    pub label: String,
    pub rest: String,
    /// What the label names.
    pub role: Role,
}

impl Heading {
    /// Splits `text` at the first sign or list of numbers that follows the name of a start or a goal.
    pub fn parse(text: &str) -> Heading {
        let is_aside = |inner: &str| {
            let is_tiles =
                inner.contains(char::is_numeric) && Row::parse(inner, None).count(Kind::Stray) == 0;
            !is_tiles && (is_remark(inner) || names::is_legend(inner))
        };
        let (outer, asides) = names::split_asides(text, is_aside);
        let mut heading = Heading::split(names::without_legend(&outer));
        for aside in asides {
            let role = heading.role.or_aside(&outer, aside);
            if role == heading.role || role.is_vague() {
                continue;
            }
            // Its words take the heading's place, unless they are only news of the goal: `(goal in 4)`.
            if Role::of_heading(names::first_clause(aside)) != Role::NearGoal {
                heading = Heading::split(names::without_legend(aside));
            }
            heading.role = role;
        }
        heading
    }

    fn split(text: &str) -> Heading {
        let signs = text.match_indices([':', '=']).map(|(at, _)| at).take(MAX_SPLITS);
        let lists = text.match_indices(|c: char| c.is_ascii_digit() || c == '[' || c == '(');
        let lists = lists.map(|(at, _)| at).take(MAX_SPLITS).filter(|&at| {
            text[..at].trim_end().ends_with(char::is_alphabetic)
                && Row::parse(&text[at..], None).count(Kind::Number) > 2
        });
        let mut splits = signs.chain(lists).chain([text.len()]).map(|at| {
            let (label, rest) = (&text[..at], text[at..].trim_start_matches([':', '=']));
            let role = Role::of_heading(label);
            Heading { label: label.into(), rest: rest.into(), role }
        });
        let is_named = |heading: &Heading| !heading.role.is_vague();
        splits.clone().find(is_named).or_else(|| splits.next()).expect("the end is a split")
    }

    /// Whether anything but punctuation follows the label.
    pub fn says_more(&self) -> bool {
        self.rest.contains(char::is_alphanumeric)
    }

    /// Whether it is only a remark, a legend or a rule, which leaves the heading above it in force.
    pub fn is_empty(&self) -> bool {
        let whole = [&*self.label, &self.rest].join(" ");
        !whole.contains(char::is_alphanumeric)
            || (self.role == Role::Other
                && names::is_legend(&whole)
                && !says(&whole, "puzzle board"))
    }

    /// Whether the label, or its last clause, plainly names the goal.
    pub fn names_goal(&self) -> bool {
        let clause = self.label.rsplit([',', ';', '.', ':']).next().unwrap_or_default();
        self.role == Role::Goal || Role::of_heading(clause) == Role::Goal
    }

    /// Whether its words may be about the board below, or about some goal other than the usual one.
    pub fn may_describe_goal(&self) -> bool {
        let whole = [&*self.label, &self.rest].join(" ");
        let first = if self.says_more() { &self.rest } else { &self.label }.trim_start();
        let is_usual = says(&whole, USUAL) || first.starts_with('1');
        // After the one word `goal`, it may as well be the file's purpose.
        let is_bare = self.role == Role::Goal && words_of(&self.label).count() == 1;
        let is_about_tiles = first.starts_with('0')
            || says(first, "blank empty zero")
            || (names::is_legend(first) && !first.starts_with('x'));
        says(&whole, UNUSUAL) || (!is_usual && (!is_bare || is_about_tiles))
    }

    /// Where the label first says `goal` or `target`, in words.
    pub fn mention(&self) -> Option<usize> {
        words_of(&self.label.to_lowercase()).position(|word| matches!(word, "goal" | "target"))
    }

    /// The goal that follows a label that speaks of one.
    pub fn goal(&self, blank: Option<&str>) -> Option<Result<GoalSpec, ReadError>> {
        let is_about_goal =
            self.role == Role::Goal || (self.role == Role::NearGoal && self.mention().is_some());
        is_about_goal.then(|| goal_in(&self.rest, blank, MIN_TILES)).flatten()
    }
}

/// The goal that `text` opens with, unless it only describes one. With `fewest` numbers, it may be mistyped.
pub(super) fn goal_in(
    text: &str,
    blank: Option<&str>,
    fewest: usize,
) -> Option<Result<GoalSpec, ReadError>> {
    let tiles = if text.contains('\n') { text } else { split_remark(text, blank).0 };
    let (row, goal) = (Row::parse_goal(tiles, blank), GoalSpec::parse(tiles, blank));
    let is_long = row.count(Kind::Number) >= fewest && row.count(Kind::Stray) <= 1;
    let is_goal = is_long || (goal.is_ok() && tiles.len() == text.len());
    // `1 2 3 4 5 6 7 8, in order` and `1 2 3 … 15` give only the order.
    let counts_up = row.tokens.list.iter().zip(1..).all(|(token, place)| token.number == place);
    let is_order = counts_up && row.len() > 3 && row.board(None).is_err();
    (is_goal && !is_order && !text.contains("..") && !text.contains('…')).then_some(goal)
}

/// Whether some words lead to a goal that is not the usual one, as `snail goal` and `to 123405786` do.
pub(super) fn hints_at_goal(text: &str) -> bool {
    if !says(text, "goal target to reach") {
        return false;
    }
    let text = text.to_lowercase().replace(['-', '_'], " ").replace("blank first", "snail");
    let mut terms = names::terms(&text);
    terms.retain(|term| !matches!(*term, "the" | "a"));
    let is_goal = |term: &str| says(term, "snail spiral") || has_packed_board(term);
    (says(&text, GOALS) && terms.iter().any(|term| is_goal(term)))
        || terms.windows(2).any(|two| says(two[0], "to reach") && is_goal(two[1]))
}

/// Whether `text` has a digit string that is a board, and not the usual goal.
pub(super) fn has_packed_board(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_hexdigit()).filter(|word| word.len() >= 9);
    words.any(|word| Row::parse(word, None).holds_board() && !is_usual(word, None))
}

/// Splits tiles from a remark after them, such as `(0 is blank)` or `where 0 is the blank`.
pub(super) fn split_remark<'a>(text: &'a str, blank: Option<&str>) -> (&'a str, &'a str) {
    let row = Row::parse(text, blank);
    let (list, has_words) = (&row.tokens.list, row.count(Kind::Stray) > 0);
    let is_whole = |token: &Token| token.number == 0 || token.is_digit_string();
    let is_word = |&at: &usize| {
        let letters = list[at].word(text).chars().take_while(|c| c.is_alphabetic()).count();
        match list[at].kind {
            Kind::Stray => letters > 1 || is_equals(list[at].word(text)),
            // `blank` is a tile only if no other is the blank.
            _ => letters >= "blank".len() && has_words && list[..at].iter().any(is_whole),
        }
    };
    let Some(word) = (1..list.len()).find(is_word) else { return (text, "") };
    // The remark may open with a number, after a bracket or before `is`.
    let start = list[word - usize::from(is_equals(list[word].word(text)))].start as usize;
    let opening =
        text[..start].rfind(['(', ')', '[', ']']).filter(|&at| text[at..].starts_with(['(', '[']));
    let (tiles, remark) = text.split_at(opening.map_or(start, |at| at + 1));
    let tiles = tiles.trim_end_matches([' ', '\t', ',', ';', '.', '-', '–', '—', '(', '[', '<']);
    if is_remark(remark) && !tiles.ends_with('/') { (tiles, remark) } else { (text, "") }
}

/// Whether `text` has at least as many words as numbers, and holds no board.
fn is_remark(text: &str) -> bool {
    let numbers = names::count_numbers(text);
    numbers < MIN_TILES && words_of(text).count() >= numbers.max(1) && !has_packed_board(text)
}

/// Whether some tiles are in the usual order, so that a mention of them changes no answer.
pub(super) fn is_usual(tiles: &str, blank: Option<&str>) -> bool {
    let board = Row::parse(tiles, blank).arrangement();
    board.is_ok_and(|board| board == Board::standard(board.shape()))
}
