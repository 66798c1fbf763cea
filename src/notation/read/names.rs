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
    /// A heading that leads with a goal but says more, so that the board below may or may not be it.
    UnclearGoal,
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
const FILLERS: &str = "the this here a an is of for to be we want your our my please enter reach \
    reached case test expected required wanted given custom looks like";

/// What a title may call a board, though a field of that name need not hold one.
const TITLE_NOUNS: &str = "node layout arrangement pattern";

/// What may follow the name of a board and leave it the subject, as in `goal to reach`.
const LINKS: &str = "is of for to we here looks";

/// Words that make a heading a remark on how a board stands to the goal.
const RELATIONS: &str = "from away moves steps already no not cannot";

/// What a heading may give the target of, as in `target depth 4`.
const FIGURES: &str = "depth distance length cost";

/// What may join a number to its meaning, as in `8 is the blank`.
const EQUALS: &str = "= is represents denotes means marks stands as";

/// What may stand before the name of a side or size, as in `num_rows`.
const PREFIXES: &str = "numberof number num n board grid puzzle";

/// The blank's names, and what may follow one without making it a place, as in `empty_tile`.
const BLANKS: &str = "blank empty gap hole space";
const VALUES: &str = "tile cell value val number num id label symbol marker token code";

/// How the names of places and amounts start, as in `blank_position` or `missing_count`.
const MEASURES: &str =
    "pos loc ind idx at row col x y coord count dist move step to from used size";

/// Names that are matched whole, less their punctuation and prefixes.
const NAMES: [(Role, &str); 5] = [
    (Role::Width, "width cols columns col column c w m sizex"),
    (Role::Height, "height rows row r h n sizey"),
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
        match text.split_once([':', '=']) {
            // `target: 4` gives a figure, and `Level 2: goal` names a part of a numbered case.
            Some((_, value)) if value.contains(char::is_numeric) => Role::Other,
            Some((case, part))
                if case.trim_end().ends_with(char::is_numeric)
                    && part.contains(char::is_alphabetic) =>
            {
                Role::of_phrase(part)
            }
            _ => Role::of_phrase(&text),
        }
    }

    /// A phrase names the goal only if that is its subject, unlike `3 to goal` or `end of test`.
    fn of_phrase(text: &str) -> Role {
        let mut all: Vec<&str> = words_of(text).collect();
        // Whose it is changes nothing, as in `goal for all boards`, unless a description follows.
        if let Some(at) = all.iter().position(|&word| word == "for").filter(|&at| at > 0)
            && !all[at..all.len() - 1].iter().any(|word| has("is are", word))
        {
            all.truncate(at);
        }
        let is_noun = |word: &str| has(NOUNS, word) || has(TITLE_NOUNS, word);
        let words = all.iter().copied().filter(|word| !has(FILLERS, word));
        let letters: String = words.clone().filter(|word| !has(TITLE_NOUNS, word)).collect();
        let mentions = |list| words.clone().any(|word| has(list, word));

        let key = all.iter().position(|word| !has(FILLERS, word) && !is_noun(word));
        let (before, after) = key.map_or((&all[..], &all[..0]), |at| (&all[..at], &all[at + 1..]));
        let is_distance = (before.contains(&"to") && text.contains(char::is_numeric))
            || after.first().is_some_and(|word| has(FIGURES, word));
        let last_before = before.iter().rfind(|&&word| word != "the");
        let next = after.iter().find(|word| !is_noun(word));
        let is_subject = !is_distance
            && last_before.is_none_or(|word| !has("to of", word))
            && next.is_none_or(|word| has(LINKS, word) || !has(FILLERS, word));
        let is_plain = is_subject && strip_all(&letters, &["goal target", ENDS, NOUNS]).is_empty();
        // `final` and `end` also say that a puzzle is the last, and `solved` that it is the easiest.
        let names_state = after.first().is_some_and(|&word| is_noun(word) && word != "puzzle");
        let is_goal = mentions("goal target") || all.len() == 1 || names_state;
        let ends_in_start =
            matches!(all[..], [.., word, noun] if has(STARTS, word) && is_noun(noun));
        match Role::of_board(&letters) {
            Role::Goal | Role::Target if is_subject => Role::Goal,
            Role::NearGoal if is_plain && is_goal && !mentions("solved") => Role::Goal,
            role @ (Role::Board | Role::Start) => role,
            Role::NearGoal if is_plain && after.first() != Some(&"of") => Role::NearGoal,
            _ if has("from s", text.trim()) => Role::Start,
            _ if has("to g solution", text.trim()) => Role::NearGoal,
            _ if is_distance || mentions(RELATIONS) => Role::Other,
            _ if mentions("start initial inicial") && words.clone().count() <= 2 => Role::Start,
            _ if mentions("goal target") || all.last() == Some(&"final") => Role::NearGoal,
            _ if ends_in_start => Role::Start,
            _ => Role::Other,
        }
    }

    /// Whether a name such as `missing_tile` may give the blank's number, and not its place.
    pub fn may_name_blank(name: &str) -> bool {
        let name = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let words = BLANKS.split_ascii_whitespace().chain(["missing"]);
        let rests = words.filter_map(|word| name.strip_prefix(word));
        rests.map(|rest| rest.trim_start_matches(|c: char| !c.is_alphabetic())).any(|rest| {
            words_of(rest).count() <= 1 && strip_all(rest, &[MEASURES]).len() == rest.len()
        })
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

/// The runs of letters in `text`.
pub(super) fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether `text` may speak of a size or the blank. It spares most labels and comments a closer look.
pub(super) fn may_describe_board(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let cues = "x × by = size dim shape width height rows col missing".split(' ');
    cues.chain(BLANKS.split(' ')).any(|cue| text.contains(cue))
}

/// `text` in lower case, ready for [`terms`].
pub(super) fn spaced(text: &str) -> String {
    text.to_lowercase()
        .replace('×', "x")
        .replace('=', " = ")
        .replace(':', " : ")
        .replace(',', " , ")
}

/// The names, numbers and signs in text that is [`spaced`].
pub(super) fn terms(text: &str) -> Vec<&str> {
    let terms = text.split(|c: char| !c.is_alphanumeric() && !"_.=:,".contains(c));
    terms.map(|term| term.trim_matches('.')).filter(|term| !term.is_empty()).collect()
}

/// The number that some words give the blank, as `blank: 8` and `8 is the blank` do, and its name there.
pub(super) fn blank_in(text: &str) -> Option<(String, usize)> {
    let text = spaced(text);
    let mut terms = terms(&text);
    terms.retain(|term| !has(VALUES, term) && !has("the a an by for represented denoted", term));
    let named = |name: &str, number: &str| {
        number.parse().ok().filter(|_| Role::may_name_blank(name)).map(|n| (name.into(), n))
    };
    terms.windows(3).find_map(|three| match *three {
        [name, ":", number] => named(name, number),
        [a, link, b] if is_equals(link) => named(a, b).or_else(|| named(b, a)),
        _ => None,
    })
}

pub(super) fn is_equals(word: &str) -> bool {
    has(EQUALS, word)
}

fn has(words: &str, word: &str) -> bool {
    words.contains(word) && words.split_ascii_whitespace().any(|known| known == word)
}

/// What is left of `name` once the words of `lists` are taken from its start.
fn strip_all<'a>(mut name: &'a str, lists: &[&str]) -> &'a str {
    let words = lists.iter().flat_map(|list| list.split_ascii_whitespace());
    while let Some(rest) = words.clone().find_map(|word| name.strip_prefix(word)) {
        name = rest;
    }
    name
}
