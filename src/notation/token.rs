//! Cutting text into tokens: tiles, marks for the blank, and words that are neither.

/// Words that mark the blank, in any case.
const BLANK_WORDS: [&str; 9] = ["x", "xx", "b", "blank", "empty", "space", "null", "none", "nan"];

/// Cutting stops here: no board has so many tiles, even with other values beside it.
pub(super) const MAX_TOKENS: usize = 300;

/// What stands in one place of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    /// `-1`, a symbol or a word for the blank. Beside one, tiles may count from 0.
    Mark,
    /// A cell with nothing in it.
    Empty,
    /// Not part of any board.
    Stray,
}

/// What separates two tokens. Where gaps differ, the strongest ones end rows.
pub(super) type Gap = u8;
const DASH: Gap = 0;
pub(super) const SPACE: Gap = 1;
const COMMA: Gap = 2;
const BAR: Gap = 3;
/// Each bracket that closes makes a gap stronger than this by one.
pub(super) const SLASH: Gap = 4;

/// A value and where it stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    /// The number as written, 0 for a blank, or the largest for a stray word.
    pub number: u32,
    pub kind: Kind,
    /// Whether it is `*`, which in a goal may mark a free cell instead of the blank.
    pub is_star: bool,
    /// What comes between it and the token before.
    pub gap: Gap,
    /// The bytes of the text that it spans.
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub const EMPTY: Token =
        Token { number: 0, kind: Kind::Empty, is_star: false, gap: SPACE, start: 0, end: 0 };

    /// The meaning of the word at `start`. Numeric libraries write 3 as `3.` or `3.0e+00`.
    pub fn of(word: &str, start: usize, blank: Option<&str>) -> Token {
        let is = |mark: &str| mark.eq_ignore_ascii_case(word);
        let symbol = |c| matches!(c, '_' | '.' | '-' | '*' | '?' | '–' | '—' | '·' | '□');
        let (kind, number) = match word.parse::<u32>().map(f64::from).or_else(|_| word.parse()) {
            _ if blank.is_some_and(is) => (Kind::Mark, 0),
            Ok(-1.0) => (Kind::Mark, 0),
            Ok(float) if float as u64 as f64 == float => (Kind::Number, float as u32),
            _ if word.chars().all(symbol) || BLANK_WORDS.into_iter().any(is) => (Kind::Mark, 0),
            _ => (Kind::Stray, u32::MAX),
        };
        let is_star = word == "*" && blank != Some("*");
        Token {
            number,
            kind,
            is_star,
            gap: SPACE,
            start: start as u32,
            end: (start + word.len()) as u32,
        }
    }

    /// Its word, in the text that it was cut from.
    pub fn word<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start as usize..self.end as usize]
    }

    /// Whether it is as long as a 3x3 board that has lost its leading zero, and is no round count.
    pub fn is_digit_string(&self) -> bool {
        self.kind == Kind::Number && self.number >= 10_000_000 && !self.number.is_multiple_of(1000)
    }
}

/// Lets a board be made straight from tokens.
impl From<Token> for i64 {
    #[inline]
    fn from(token: Token) -> i64 {
        token.number.into()
    }
}

/// The tokens of a text.
#[derive(Clone, Debug, Default)]
pub(super) struct Tokens {
    pub list: Vec<Token>,
    pub seen: Seen,
}

/// What a text has shown beside its tokens.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    /// A delimiter before the first token. It may be a border, or follow an empty cell.
    pub before: Option<Gap>,
    /// A delimiter after the last token, likewise.
    pub after: Option<Gap>,
    /// Whether any token is more than a number of one or two digits.
    pub words: bool,
    /// Whether the text may have a label, a comment or other words.
    pub prose: bool,
    pub line_breaks: bool,
    /// Whether cells have walls. A box shows its outer empty cells, but a spreadsheet only pads.
    walls: bool,
    /// How many tokens came before the last opening bracket, and before a quote that is open.
    pub bracket: Option<u16>,
    quote: Option<u16>,
    /// Whether tabs end cells, once one has been met.
    tabs: Option<bool>,
}

impl Tokens {
    /// Cuts `text` up, in place of what was here. `blank` is one more mark for the blank.
    #[inline(always)]
    pub fn cut(&mut self, text: &str, blank: Option<&str>) {
        self.list.clear();
        self.seen = Seen::default();
        let (mut at, mut gap) = (0, SPACE);
        while at < text.len() && self.list.len() < MAX_TOKENS {
            if blank.is_none() {
                (at, gap) = self.take_numbers(text.as_bytes(), at, gap);
            }
            if let Some(next) = text.get(at..).and_then(|rest| rest.chars().next()) {
                (at, gap) = self.take_other(text, at, next, gap, blank);
            }
        }
        while !self.seen.walls && self.list.pop_if(|token| token.end == 0).is_some() {}
    }

    /// Takes short numbers that each have a space, comma or slash after them, as nearly all do.
    /// Like the other steps, it returns the next place and the gap so far.
    #[inline(never)]
    fn take_numbers(&mut self, text: &[u8], from: usize, mut gap: Gap) -> (usize, Gap) {
        let (mut at, mut list) = (from, std::mem::take(&mut self.list));
        let byte = |at: usize| text.get(at).copied().unwrap_or(b']');
        while let first @ b'0'..=b'9' = byte(at)
            && list.len() < list.capacity()
        {
            let (number, end, next) = match byte(at + 1) {
                ones @ b'0'..=b'9' => (10 * (first - b'0') + (ones - b'0'), at + 2, byte(at + 2)),
                next => (first - b'0', at + 1, next),
            };
            let token = Token {
                number: number.into(),
                kind: Kind::Number,
                is_star: false,
                gap,
                start: at as u32,
                end: end as u32,
            };
            (at, gap) = match next {
                b' ' => (end + 1, SPACE),
                b'/' => (end + 1, SLASH),
                b',' => (end + 1 + usize::from(byte(end + 1) == b' '), COMMA),
                b']' => (end, SPACE),
                _ => break,
            };
            list.push(token);
        }
        if at > from {
            self.seen.after = (gap > SPACE).then_some(gap);
        }
        self.list = list;
        (at, gap)
    }

    /// Takes the word or punctuation that starts with `c`.
    #[inline(never)]
    fn take_other(
        &mut self,
        text: &str,
        at: usize,
        c: char,
        gap: Gap,
        blank: Option<&str>,
    ) -> (usize, Gap) {
        let (seen, next, count) = (&mut self.seen, at + c.len_utf8(), Some(self.list.len() as u16));
        let delimiter = match c {
            ',' | '，' => COMMA,
            '/' => SLASH,
            ';' | '|' | '│' | '┃' | '║' => BAR,
            '\t' if *seen.tabs.get_or_insert_with(|| !text.contains([',', ';', '|'])) => SPACE,
            // What follows a list in a call, such as `dtype=int8)`, is no part of it.
            ']' if text[next..].strip_prefix(", ").is_some_and(is_keyword) => {
                return (text.len(), gap);
            }
            '[' | '(' | '{' => {
                (seen.bracket, seen.after) = (count, None);
                return (next, gap);
            }
            ']' | ')' | '}' if seen.bracket != count => {
                seen.after.take_if(|_| next < text.len());
                return (next, gap.max(SLASH).saturating_add(1));
            }
            _ if is_quote(c) && seen.quote != count => {
                seen.quote = seen.quote.xor(count);
                return (next, gap);
            }
            // Brackets or quotes with nothing in them.
            _ if is_quote(c) || matches!(c, ']' | ')' | '}') => {
                self.list.push(Token { gap, start: at as u32, end: next as u32, ..Token::EMPTY });
                seen.after = None;
                return (at, SPACE);
            }
            _ if is_punctuation(c) => {
                seen.line_breaks |= c == '\n';
                return (next, gap);
            }
            _ => return self.take_word(text, at, gap, blank),
        };
        seen.walls |= delimiter == BAR && c != ';';
        let follows_another = seen.after.replace(delimiter).is_some();
        seen.prose |= follows_another;
        if follows_another && (seen.walls || !self.list.is_empty()) {
            self.list.push(Token { gap, ..Token::EMPTY });
            return (next, delimiter);
        }
        seen.before = seen.before.or(self.list.is_empty().then_some(delimiter));
        (next, gap.max(delimiter))
    }

    #[inline(never)]
    fn take_word(&mut self, text: &str, at: usize, gap: Gap, blank: Option<&str>) -> (usize, Gap) {
        let end = text[at..].find(is_punctuation).map_or(text.len(), |length| at + length);
        let word = &text[at..end];
        let token = Token { gap, ..Token::of(word, at, blank) };
        self.seen.words = true;
        self.seen.prose |= token.kind == Kind::Stray || word.ends_with('.');
        if token.kind == Kind::Stray && text[end..].starts_with('(') {
            // In `array([1, 2, …])` the name is no part of the board.
            return (end, gap);
        } else if token.kind == Kind::Stray && is_dashed(word) {
            let (mut start, mut gap) = (at, gap);
            for part in word.split('-').take(MAX_TOKENS) {
                self.list.push(Token { gap, ..Token::of(part, start, blank) });
                (start, gap) = (start + part.len() + 1, DASH);
            }
        } else {
            self.list.push(token);
        }
        self.seen.after = None;
        (end, SPACE)
    }
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '“' | '”' | '‘' | '’')
}

fn is_punctuation(c: char) -> bool {
    !c.is_ascii_alphanumeric()
        && (c.is_whitespace() || is_quote(c) || "[](){},;/|，│┃║\u{feff}\u{200b}".contains(c))
}

/// Whether `text` starts like `dtype=`.
fn is_keyword(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_').starts_with('=')
}

/// Whether dashes join tiles or rows, as in `4-1-3` or `413-726-058`. A single dash is a blank.
fn is_dashed(word: &str) -> bool {
    let fits = |part: &str| matches!(part.len(), 1 | 2) || Some(part.len()) == word.find('-');
    let is_tile = |part| fits(part) && Token::of(part, 0, None).kind != Kind::Stray;
    word.split('-').count() > 2 && word.split('-').all(is_tile)
}
