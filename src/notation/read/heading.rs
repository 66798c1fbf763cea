//! What a title or a comment says: what the next board is, or a goal in its own words.

use super::names::{Role, words_of};
use crate::notation::token::Kind;
use crate::notation::{GoalSpec, ReadError, row::Row};
use crate::puzzle::Board;

/// The fewest numbers that are a mistyped goal. Fewer are more likely figures, as in `goal: 20 22`.
const MIN_TILES: usize = 6;

/// How many places in a heading are tried as the end of its label, which bounds the work on a long one.
const MAX_SPLITS: usize = 4;

/// A heading as a label and what follows it, less any remarks in parentheses.
pub(super) struct Heading {
    pub label: String,
    pub rest: String,
    /// What the label names.
    pub role: Role,
}

impl Heading {
    /// Splits `text` at the first sign or list of numbers that follows the name of a start or a goal.
    pub fn parse(text: &str) -> Heading {
        let text = without_remarks(text);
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
        let is_named = |heading: &Heading| !matches!(heading.role, Role::Other | Role::Board);
        splits.clone().find(is_named).or_else(|| splits.next()).expect("the end is a split")
    }

    /// Whether anything but punctuation follows the label.
    pub fn says_more(&self) -> bool {
        self.rest.contains(char::is_alphanumeric)
    }

    /// Whether it is only a remark or a rule, which leaves the heading above it in force.
    pub fn is_empty(&self) -> bool {
        !self.says_more() && !self.label.contains(char::is_alphanumeric)
    }

    /// Whether the label, or its last clause, plainly names the goal.
    pub fn names_goal(&self) -> bool {
        let clause = self.label.rsplit([',', ';', '.', ':']).next().unwrap_or_default();
        self.role == Role::Goal || Role::of_heading(clause) == Role::Goal
    }

    /// Where the label first says `goal` or `target`, in words.
    pub fn mention(&self) -> Option<usize> {
        words_of(&self.label.to_lowercase()).position(|word| matches!(word, "goal" | "target"))
    }

    /// The goal that follows a label that speaks of one.
    pub fn goal(&self, blank: Option<&str>) -> Option<Result<GoalSpec, ReadError>> {
        let is_about_goal =
            self.role == Role::Goal || (self.role == Role::NearGoal && self.mention().is_some());
        is_about_goal.then(|| goal_in(&self.rest, blank)).flatten()
    }
}

/// The goal that `text` opens with, perhaps mistyped, unless it only describes one.
pub(super) fn goal_in(text: &str, blank: Option<&str>) -> Option<Result<GoalSpec, ReadError>> {
    let row = Row::parse_goal(text, blank);
    // `1 2 3 4 5 6 7 8, blank last` and `1 2 3 … 15` give only the order.
    let counts_up = row.tokens.list.iter().zip(1..).all(|(token, place)| token.number == place);
    let is_order = counts_up && row.len() > 3 && row.board(None).is_err();
    let word = row.tokens.list.iter().find(|token| token.kind == Kind::Stray);
    let word = word.filter(|_| !text.contains('\n')).map_or(text.len(), |word| word.start as usize);
    let tiles = text[..word].trim_end_matches([' ', ',', ';', '.', '-']);
    let whole = GoalSpec::parse(text, blank);
    if is_order || text.contains("..") || text.contains('…') {
        return None;
    } else if whole.is_ok() {
        return Some(whole);
    }
    let is_long = |text| Row::parse_goal(text, blank).count(Kind::Number) >= MIN_TILES;
    let is_mistyped = is_long(text) && row.count(Kind::Stray) <= 1;
    if is_long(tiles) && tiles.len() < text.len() && !is_mistyped {
        return goal_in(tiles, blank);
    }
    let before_word = GoalSpec::parse(tiles, blank).ok().filter(|_| is_long(tiles));
    before_word.map(Ok).or(is_mistyped.then_some(whole))
}

/// Whether some tiles are in the usual order, so that a mention of them changes no answer.
pub(super) fn is_usual(tiles: &str, blank: Option<&str>) -> bool {
    let board = Row::parse(tiles, blank).arrangement();
    board.is_ok_and(|board| board == Board::standard(board.shape()))
}

/// `text` less what stands in parentheses, unless that is tiles.
fn without_remarks(text: &str) -> String {
    let mut parts = text.split('(');
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (inner, after) = part.split_once(')').unwrap_or((part, ""));
        let numbers = inner.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        if words_of(inner).count() < numbers.count().max(1) && !inner.contains('x') {
            kept.extend(["(", part]);
        } else {
            kept += after;
        }
    }
    kept
}
