//! The named values of a row of a table or a JSON object.

use std::{borrow::Cow, ops::Range};

use super::{Field, ReadOptions, names::Role};
use crate::notation::{ReadError, excerpt};

/// The fewest columns that hold a board, a tile each. Fewer are more likely to head a grid.
const MIN_RUN: usize = 6;

/// A longer value is prose, which neither labels the record nor gives its size.
pub(super) const MAX_LABEL_BYTES: usize = 24;

/// A record's values, and what their names mean. The names are kept from one record to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Fields {
    pub names: Vec<String>,
    /// The values, end to end.
    pub text: String,
    pub values: Vec<Value>,
    pub columns: Vec<Column>,
    /// Why the record could not be split into values.
    pub fault: Option<ReadError>,
    /// A name that the options give and no field has.
    pub missing: Option<ReadError>,
    /// Whether a solver wrote the record, so that `tiles` is the board as it was understood.
    pub is_result: bool,
    pub is_json: bool,
    /// The field that names the record.
    pub id: Option<usize>,
    /// A bit for each role that some column has.
    pub roles: u16,
}

/// Where a value lies in [`Fields::text`].
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub raw: Range<usize>,
    /// Whether it is part of another value.
    pub is_nested: bool,
    /// Without quotes and escapes, unless it is null or an object.
    pub text: Option<Range<usize>>,
}

/// A field, or a run of fields such as `t0` to `t8` that hold a tile each.
#[derive(Clone, Debug)]
pub(super) struct Column {
    pub name: String,
    pub role: Role,
    pub span: Range<usize>,
    pub is_plain_side: bool,
    /// Whether it is the side of some inner object, such as `search.width`, which may not be the board.
    pub is_inner_side: bool,
    pub may_name_blank: bool,
    /// The fields of the span, by the numbers in their names.
    order: Vec<usize>,
    /// The length of a run's rows, where names such as `r0c0` show them.
    width: usize,
}

impl Column {
    pub fn quoted(&self) -> String {
        excerpt(&self.name)
    }
}

impl Fields {
    /// Works out what the names mean. Call it whenever they have changed.
    pub fn assign_roles(&mut self, options: &ReadOptions) {
        let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let is_numbered = |name: &str| name.contains(|c: char| c.is_ascii_digit());
        let alike = |a: &String, b: &String| is_numbered(a) && is_numbered(b) && stem(a) == stem(b);
        self.columns.clear();
        for run in self.names.chunk_by(alike) {
            for names in run.chunks(if run.len() < MIN_RUN { 1 } else { run.len() }) {
                let first = self.columns.last().map_or(0, |column| column.span.end);
                let name = match names {
                    [name] => name.clone(),
                    _ => stem(&names[0]).trim_matches(|c: char| !c.is_alphabetic()).to_owned(),
                };
                let role = match Role::of_field(&name) {
                    Role::Other | Role::Width | Role::Size if names.len() > 1 => Role::Board,
                    role => role,
                };
                // Programs that sort names put `t10` before `t2`.
                let span = first..first + names.len();
                let mut order = Vec::from_iter(span.clone());
                order.sort_by_cached_key(|&index| numbers_in(&self.names[index]));
                let row = |&index: &usize| self.names[index].trim_end_matches(char::is_numeric);
                let width = order.iter().take_while(|index| row(index) == row(&order[0])).count();
                let is_side = Role::is_plain_side(&name);
                let parent = name.rsplit_once('.').map(|(parent, _)| Role::of_field(parent));
                let is_own = parent.is_none_or(|role| role.is_board() || role == Role::Size);
                self.columns.push(Column {
                    is_plain_side: is_side && is_own,
                    is_inner_side: is_side && !is_own,
                    may_name_blank: Role::may_name_blank(&name),
                    name,
                    role,
                    span,
                    order,
                    width,
                });
            }
        }
        let has = |name: &str| self.names.iter().any(|own| own == name);
        self.is_result = has("tiles") && has("outcome") && has("lower_bound");
        self.missing = None;
        let tiles = self.is_result.then_some("tiles").or(options.tiles_column.as_deref());
        for (name, role, rivals) in [
            (tiles, Role::Board, Role::Start),
            (options.goal_column.as_deref(), Role::Goal, Role::Target),
            (options.moves_column.as_deref(), Role::Moves, Role::Solution),
            (options.id_column.as_deref(), Role::Id, Role::Id),
        ] {
            let Some(name) = name else { continue };
            let mut missing = Some(ReadError::NoField(excerpt(name)));
            for column in &mut self.columns {
                if column.name.eq_ignore_ascii_case(name.trim()) {
                    (column.role, missing) = (role, None);
                } else if column.role == role || column.role == rivals {
                    column.role = Role::Other;
                }
            }
            self.missing = self.missing.take().or(missing);
        }
        self.roles = self.columns.iter().fold(0, |roles, column| roles | 1 << column.role as u16);
        let id = self.with_role(Role::Id).next_back().map(|column| column.span.start);
        self.id = id;
    }

    #[inline]
    pub fn has(&self, role: Role) -> bool {
        self.roles & 1 << role as u16 != 0
    }

    /// The text of one field.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&str> {
        Some(&self.text[self.values.get(index)?.text.clone()?])
    }

    /// Whether a column is a JSON object, whose members have columns of their own.
    #[inline]
    pub fn is_object(&self, column: &Column) -> bool {
        self.is_json && self.raw(column).starts_with('{')
    }

    /// A column's first value as it was written.
    #[inline]
    pub fn raw(&self, column: &Column) -> &str {
        &self.text[self.values[column.span.start].raw.clone()]
    }

    /// The text of a column, which for a run is its fields as one list.
    #[inline(always)]
    pub fn text_of(&self, column: &Column) -> Cow<'_, str> {
        match column.span.len() {
            1 => self.get(column.span.start).unwrap_or_default().into(),
            _ => self.list_of(column).into(),
        }
    }

    fn list_of(&self, column: &Column) -> String {
        let mut list = String::with_capacity(4 * column.span.len());
        for (&index, place) in column.order.iter().zip((1..=column.width).cycle()) {
            list += self.get(index).filter(|cell| !cell.trim_ascii().is_empty()).unwrap_or("''");
            list.push(if place == column.width { '/' } else { ',' });
        }
        list.pop();
        list
    }

    #[inline]
    pub fn with_role(&self, role: Role) -> impl DoubleEndedIterator<Item = &Column> {
        let columns = if self.has(role) { &self.columns[..] } else { &[] };
        columns.iter().filter(move |column| column.role == role)
    }

    #[inline]
    pub fn id(&self) -> Option<&str> {
        self.get(self.id?).map(str::trim_ascii).filter(|id| !id.is_empty())
    }

    /// Whether a value calls the record a start, or what may be the goal of one.
    pub fn label(&self) -> Option<Role> {
        let mut labels = self.with_role(Role::Id).chain(self.with_role(Role::Other));
        let role = labels.find_map(|column| {
            let text = self.get(column.span.start).filter(|text| text.len() <= MAX_LABEL_BYTES)?;
            // `input` and `scrambled` are also kinds of record, which no goal need follow.
            let is_start = || ["start", "init"].iter().any(|s| text.to_lowercase().contains(s));
            match Role::of_heading(text) {
                Role::Start if is_start() => Some(Role::Start),
                Role::Goal => Some(Role::NearGoal),
                _ => None,
            }
        });
        role.filter(|_| !self.is_result && !self.has(Role::Goal))
    }

    /// Whether the names are just `t0` to `t8` or the like, so that the rows are plain lines of tiles.
    pub fn is_bare_run(&self) -> bool {
        let is_flat = |run: &Column| run.width == self.names.len().max(2) && run.order.is_sorted();
        matches!(&self.columns[..], [run] if is_flat(run) && !run.name.is_empty())
    }

    /// Whether the names are pandas' index and more numbers than a square has cells, so that the rows
    /// are lines of tiles with values beside them.
    pub fn is_frame_with_margins(&self) -> bool {
        let is_oblong = |count: usize| count > 9 && count.isqrt().pow(2) != count;
        matches!(&self.columns[..], [index, run]
            if index.name.is_empty() && run.name.is_empty() && is_oblong(run.span.len()))
    }

    pub fn moves(&self) -> Result<&str, ReadError> {
        let text = |column: &Column| self.get(column.span.start);
        let mut solutions = self.with_role(Role::Solution).filter(|column| column.span.len() == 1);
        let named = self.with_role(Role::Moves).next_back();
        let column = named.or_else(|| solutions.next()).ok_or(ReadError::NoMoves)?;
        if let Some(other) = solutions.find(|other| named.is_none() && text(other) != text(column))
        {
            return Err(ReadError::TwoSolutions(column.quoted(), other.quoted()));
        }
        let object = Some(self.raw(column)).filter(|&raw| raw != "null");
        text(column).or(object).ok_or_else(|| ReadError::NullMoves(column.quoted()))
    }

    pub fn iter(&self) -> impl Iterator<Item = Field<'_>> {
        let own = self.names.iter().zip(&self.values).filter(|(_, value)| !value.is_nested);
        let is_json = self.is_json;
        own.map(move |(name, value)| Field { name, raw: &self.text[value.raw.clone()], is_json })
    }
}

fn numbers_in(name: &str) -> Vec<u32> {
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
