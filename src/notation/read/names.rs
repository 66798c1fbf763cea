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

/// How many remarks in brackets are searched for a role, which bounds the work on a long heading.
const MAX_ASIDES: usize = 4;

const NOUNS: &str = "tiles tile board puzzle state grid position configuration config matrix";
const STARTS: &str = "starting start initial init scrambled scramble shuffled input source";
pub(super) const GOALS: &str = "goal target";
const ENDS: &str = "final ending end finish solved desired destination";

/// Words that a title may have beside those that name a board.
const FILLERS: &str = "the this here a an is of for to be we want your our my please enter reach \
    reached case test expected required wanted given custom looks like";

/// What a title may call a board, though a field of that name need not hold one.
const TITLE_NOUNS: &str = "node layout arrangement pattern";

/// What may follow the name of a board and leave it the subject, as in `goal to reach`.
const LINKS: &str = "is of for to we here looks";

/// Words that make a heading a remark on how a board stands to the goal.
const RELATIONS: &str = "from away already no not cannot";

/// What a distance or a time is counted in.
const UNITS: &str = "move moves step steps seconds ms";

/// What a heading may give the target of, as in `target depth 4`.
const FIGURES: &str = "depth distance length cost moves steps";

/// What may join a number to its meaning, as in `8 is the blank`.
const EQUALS: &str = "= is represents denotes means marks stands as";

/// What may stand before the name of a side or size, as in `num_rows`.
const PREFIXES: &str = "numberof number num n board grid puzzle";

/// The blank's names, and what may follow one without making it a place, as in `empty_tile`.
const BLANKS: &str = "blank empty gap hole space";
const VALUES: &str = "tile cell value val number num id label symbol marker token code";

/// What a legend may say beside those, as in `3x3 grid, 0 is the blank`.
const LEGEND: &str = "the a and for with where x by n size width height rows cols columns";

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
        let text = text.to_lowercase();
        let (outer, asides) = split_asides(&text, |_| true);
        let role = match without_legend(&outer).split_once([':', '=']) {
            // `target: 4` gives a figure, and `Level 2: goal` names a part of a numbered case.
            Some((name, value)) if is_figure(value) => match Role::of_phrase(name) {
                Role::NearGoal if opens_with_goal_state(name) => Role::NearGoal,
                _ => Role::Other,
            },
            Some((case, part))
                if case.trim_end().ends_with(char::is_numeric)
                    && part.contains(char::is_alphabetic) =>
            {
                Role::of_phrase(part)
            }
            _ => Role::of_phrase(without_legend(&outer)),
        };
        asides.into_iter().fold(role, |role, aside| role.or_aside(&outer, aside))
    }

    /// This role of a `name` or, if it is vague, the role that a remark beside it gives: `Board 2 (goal)`.
    pub fn or_aside(self, name: &str, aside: &str) -> Role {
        if !self.is_vague() {
            return self;
        }
        let is_alone = !name.contains(char::is_alphabetic);
        // `Puzzle 3 (final)` may be the last, and `Puzzle 1 (scrambled)` needs no goal.
        match Role::of_heading(aside) {
            role if is_alone => role,
            Role::Goal if words_of(aside).count() == 1 && !says(aside, GOALS) => Role::NearGoal,
            Role::Start if !says(aside, "start starting initial init") => self,
            role if role.is_vague() => self,
            role => role,
        }
    }

    /// Whether it calls a board neither a start nor anything like a goal.
    pub fn is_vague(self) -> bool {
        matches!(self, Role::Other | Role::Board)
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
        let is_plain = is_subject && strip_all(&letters, &[GOALS, ENDS, NOUNS]).is_empty();
        // `final` and `end` also say that a puzzle is the last, and `solved` that it is the easiest.
        let names_state = after.first().is_some_and(|&word| is_noun(word) && word != "puzzle");
        let is_goal = mentions(GOALS) || all.len() == 1 || names_state;
        let ends_in_start =
            matches!(all[..], [.., word, noun] if has(STARTS, word) && is_noun(noun));
        match Role::of_board(&letters) {
            Role::Goal | Role::Target if is_subject => Role::Goal,
            Role::NearGoal if is_plain && is_goal && !mentions("solved") => Role::Goal,
            role @ (Role::Board | Role::Start) => role,
            Role::NearGoal if is_plain && after.first() != Some(&"of") => Role::NearGoal,
            _ if has("from s", text.trim()) => Role::Start,
            _ if has("to g solution", text.trim()) => Role::NearGoal,
            _ if is_distance || says(first_clause(text), RELATIONS) => Role::Other,
            _ if opens_with_goal(text) => Role::NearGoal,
            _ if mentions(RELATIONS) || mentions("moves steps") => Role::Other,
            _ if mentions("start initial inicial") && words.clone().count() <= 2 => Role::Start,
            _ if mentions(GOALS) || all.last() == Some(&"final") => Role::NearGoal,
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
            _ if is_made_of(GOALS) => Role::Goal,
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

/// Whether `text` has any of these `words`, in any case.
pub(super) fn says(text: &str, words: &str) -> bool {
    words_of(text).any(|word| words.split(' ').any(|known| known.eq_ignore_ascii_case(word)))
}

/// The number of runs of digits in `text`.
pub(super) fn count_numbers(text: &str) -> usize {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count()
}

/// `text` less what stands in brackets and `is_aside`, and those asides.
pub(super) fn split_asides(text: &str, is_aside: fn(&str) -> bool) -> (String, Vec<&str>) {
    let (mut outer, mut asides, mut rest) = (String::new(), vec![], text);
    while let Some(at) = rest.find(['(', '[']) {
        let end = rest[at + 1..].find(['(', '[', ')', ']']).map_or(rest.len(), |n| at + 1 + n);
        let (inner, after) = (&rest[at + 1..end], &rest[end..]);
        if is_aside(inner) {
            outer += &rest[..at];
            asides.extend((asides.len() < MAX_ASIDES).then_some(inner));
            rest = after.strip_prefix([')', ']']).unwrap_or(after);
        } else {
            outer += &rest[..end];
            rest = after;
        }
    }
    (outer + rest, asides)
}

/// `text` up to its first comma, colon, dash or `after`.
pub(super) fn first_clause(text: &str) -> &str {
    let ends = [" - ", " – ", " — ", " after "].into_iter().filter_map(|end| text.find(end));
    &text[..ends.chain(text.find([',', ';', ':'])).min().unwrap_or(text.len())]
}

/// Whether `text` opens with `goal`, or with a whole clause such as `Final state,`.
pub(super) fn opens_with_goal(text: &str) -> bool {
    let clause = first_clause(text);
    words_of(text).next().is_some_and(|word| says(word, GOALS))
        || (clause.len() < text.len()
            && words_of(clause).count() > 1
            && Role::of_heading(clause) == Role::Goal)
}

/// Whether `text` opens with words such as `goal state`, which cannot name a figure.
pub(super) fn opens_with_goal_state(text: &str) -> bool {
    let mut words = words_of(text);
    [GOALS, "state board grid configuration"]
        .iter()
        .all(|list| words.next().is_some_and(|word| says(word, list)))
}

/// Whether `text` gives only the size or the blank's number, as `3x3` and `0 is the blank` do.
pub(super) fn is_legend(text: &str) -> bool {
    let is_known = |word| [LEGEND, BLANKS, VALUES, EQUALS, NOUNS].iter().any(|all| says(word, all));
    // No size or blank is 1, as the first of some tiles in order is.
    (1..=words_of(text).count().min(2) + 1).contains(&count_numbers(text))
        && words_of(text).all(is_known)
        && text.split(|c: char| !c.is_ascii_digit()).all(|number| number != "1")
        && (says(text, "x by n size width rows") || blank_in(text).is_some())
}

/// `text` less a legend after its first clause. That of `goal: 3x3` may describe a goal that is not shown.
pub(super) fn without_legend(text: &str) -> &str {
    let (clause, rest) = text.split_at(first_clause(text).len());
    let is_bare = rest.starts_with(':') && words_of(clause).all(|word| says(word, GOALS));
    if !is_bare && is_legend(rest) { clause } else { text }
}

/// Whether a value is only numbers, or a number of moves.
pub(super) fn is_figure(value: &str) -> bool {
    let is_amount = says(value, UNITS) && !says(value, "reached after");
    value.contains(char::is_numeric) && (is_amount || words_of(value).all(|word| word.len() < 2))
}

/// Whether `text` may speak of a size or the blank. It spares most labels and comments a closer look.
pub(super) fn may_describe_board(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let cues = "x × * by = size dim shape width height rows col missing".split(' ');
    cues.chain(BLANKS.split(' ')).any(|cue| text.contains(cue))
}

/// `text` in lower case, ready for [`terms`].
pub(super) fn spaced(text: &str) -> String {
    text.to_lowercase()
        .replace('×', "x")
        .replace("**", "")
        .replace('*', " x ")
        .replace('=', " = ")
        .replace(':', " : ")
        .replace([',', '(', ')'], " , ")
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
    terms.retain(|term| !has(VALUES, term) && !has("the a an by stands represented denoted", term));
    let named = |name: &str, number: &str| {
        number.parse().ok().filter(|_| Role::may_name_blank(name)).map(|n| (name.into(), n))
    };
    let linked = terms.windows(3).find_map(|three| match *three {
        [name, ":", number] => named(name, number),
        [a, link, b] if is_equals(link) || link == "for" => named(a, b).or_else(|| named(b, a)),
        _ => None,
    });
    // These are a whole clause, unlike the start of `Puzzle 8: blank on top`.
    let whole = terms.split(|&term| term == ",").find_map(|clause| match *clause {
        [number, ":", name] | [.., name, number] => named(name, number),
        _ => None,
    });
    linked.or(whole)
}

/// Whether the word before a name such as `size` leaves it the board's, unlike `batch`.
pub(super) fn keeps_subject(word: &str) -> bool {
    let lists = [PREFIXES, NOUNS, LEGEND, FILLERS, "boards grids puzzles square"];
    !word.contains(char::is_alphabetic)
        || word.contains(char::is_numeric)
        || lists.iter().any(|list| has(list, word))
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
