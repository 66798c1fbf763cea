//! What a name says of the value under it, be it a field's name, a label, a title or a comment.

/// What a value is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    Board,
    /// A board whose name implies a goal, such as `initial_state`.
    Start,
    Goal,
    /// The goal only if it holds tiles, since data sets also call their labels `target`.
    Target,
    /// A name such as `final_state` or `subgoal`. A board under it may or may not be the goal.
    /// As a heading, it introduces the goal only after a start.
    NearGoal,
    Id,
    Width,
    Height,
    /// A side, both sides or the number of tiles.
    Size,
    Blank,
    Moves,
    /// The moves, if no field has that very name.
    Solution,
    #[default]
    Other,
}

/// A longer name means nothing here, which bounds the depth of a path.
const MAX_NAME_BYTES: usize = 128;

const NOUNS: &str = "tiles tile board puzzle state grid position configuration config matrix";
const STARTS: &str = "starting start initial init scrambled scramble shuffled input source";
const ENDS: &str = "final ending end finish solved desired destination";

/// Words that a title may have beside those that name a board.
const FILLERS: &str = "the this here a an is of for to be we want your our my enter reach reached \
    case test node layout arrangement expected required wanted given custom looks like";

/// What may stand before the name of a side or size, as in `num_rows`.
const PREFIXES: &str = "numberof number num n board grid puzzle";

/// The blank's names, and what may follow one without making it a place, as in `empty_tile`.
const BLANKS: &str = "blank empty gap hole space";
const VALUES: &str = "tile cell value val number num id label symbol marker token code";

/// Names that are matched whole, less their punctuation and prefixes.
const NAMES: [(Role, &str); 5] = [
    (Role::Width, "width cols columns col column w m sizex"),
    (Role::Height, "height rows row h n sizey"),
    (Role::Size, "size shape dim dims dimension dimensions"),
    (Role::Solution, "solution actions path plan answer response prediction solutionmoves"),
    (Role::Solution, "moves movesequence movelist actionsequence solutionpath"),
];

impl Role {
    /// The role of a field. The name of a nested one is a path, such as `task.goal`.
    pub fn of_field(name: &str) -> Role {
        if name.len() > MAX_NAME_BYTES {
            return Role::Other;
        }
        let name = name.to_ascii_lowercase();
        let (parent, leaf) = name.rsplit_once('.').unwrap_or(("", &name));
        let letters: String = leaf.chars().filter(|c| c.is_alphanumeric()).collect();
        let own = if has("x y", leaf) { format!("{parent}{leaf}") } else { letters.clone() };
        let is_listed = |&(role, names): &(Role, &str)| {
            has(names, &own) || (role != Role::Solution && has(names, strip_all(&own, &[PREFIXES])))
        };
        let mut after_blank =
            BLANKS.split_ascii_whitespace().filter_map(|word| letters.strip_prefix(word));
        let role = match NAMES.into_iter().find(is_listed) {
            Some((role, _)) => role,
            None if after_blank.any(|rest| strip_all(rest, &[VALUES]).is_empty()) => Role::Blank,
            None => Role::of_board(&letters),
        };
        match (parent, letters.as_str(), role) {
            ("", "id", _) => Role::Id,
            ("", "moves", _) => Role::Moves,
            ("", _, role) => role,
            (_, _, Role::Goal) => Role::Target,
            (_, _, Role::Board | Role::Start | Role::Other) => match Role::of_field(parent) {
                Role::Goal | Role::Target => Role::Target,
                Role::NearGoal => Role::NearGoal,
                _ => Role::Other,
            },
            (_, _, role) => role,
        }
    }

    /// The role of the board that a label, title or comment introduces.
    pub fn of_heading(text: &str) -> Role {
        if !text.contains(char::is_alphabetic) {
            return Role::Other;
        }
        let text = text.split('(').next().unwrap_or_default().to_lowercase();
        let words = text.split(|c: char| !c.is_alphabetic());
        let words = words.filter(|word| !word.is_empty() && !has(FILLERS, word));
        let letters: String = words.clone().collect();
        let is_plain = strip_all(&letters, &["goal target", ENDS, NOUNS]).is_empty();
        let mentions = |list| words.clone().any(|word| has(list, word));
        match Role::of_board(&letters) {
            // `solved` also names the easiest board of a list.
            Role::Target | Role::NearGoal if is_plain && !mentions("solved") => Role::Goal,
            role @ (Role::Board | Role::Start | Role::Goal) => role,
            Role::NearGoal if is_plain => Role::NearGoal,
            _ if has("from s", text.trim()) => Role::Start,
            _ if has("to g solution", text.trim()) => Role::NearGoal,
            _ if mentions("from away moves steps already no not cannot") => Role::Other,
            _ if mentions("start initial inicial") && words.clone().count() <= 2 => Role::Start,
            _ if mentions("goal target") || letters.ends_with("final") => Role::NearGoal,
            _ => Role::Other,
        }
    }

    /// Whether a name can only mean a side, unlike `n` or `row`.
    pub fn is_plain_side(name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        ["width", "height", "rows", "cols", "columns"].iter().any(|word| name.ends_with(word))
    }

    /// The role of a name such as `initialstate` or `puzzle2goal`.
    fn of_board(letters: &str) -> Role {
        let name = letters.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_made_of = |words| !name.is_empty() && strip_all(name, &[words, NOUNS]).is_empty();
        let is_near = |word| name.starts_with(word) || name.ends_with(word);
        match name {
            "target" => Role::Target,
            _ if is_made_of(NOUNS) => Role::Board,
            _ if is_made_of(STARTS) => Role::Start,
            _ if is_made_of("goal target") => Role::Goal,
            _ if name.contains("goal") || name.contains("target") => Role::NearGoal,
            _ if ENDS.split_ascii_whitespace().any(is_near) => Role::NearGoal,
            _ => Role::Other,
        }
    }

    pub fn is_board(self) -> bool {
        matches!(self, Role::Board | Role::Start)
    }
}

fn has(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

/// What is left of `name` once the words of `lists` are taken from its start.
fn strip_all<'a>(mut name: &'a str, lists: &[&str]) -> &'a str {
    let words = lists.iter().flat_map(|list| list.split_ascii_whitespace());
    while let Some(rest) = words.clone().find_map(|word| name.strip_prefix(word)) {
        name = rest;
    }
    name
}
