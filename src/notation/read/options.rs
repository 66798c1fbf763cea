//! What a reader can be told about its input.

use crate::puzzle::Shape;

/// What the reader cannot tell from its input.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format. Without it, the start of the input decides.
    pub format: Option<InputFormat>,
    /// The width of boards that do not show their rows. Without it they must be square.
    pub width: Option<usize>,
    /// How the blank is written, beside the usual marks.
    pub blank: Option<String>,
    /// Whether boards alternate: a start, then its goal.
    pub pairs: bool,
    /// The field that holds the board. A nested one is named by its path, such as `task.start`.
    pub tiles_column: Option<String>,
    /// The field that holds the goal.
    pub goal_column: Option<String>,
    /// The field that holds the moves.
    pub moves_column: Option<String>,
    /// The field that names the record.
    pub id_column: Option<String>,
    /// Whether the user has chosen a goal, so that a record's second board need not be taken for one.
    pub goal_is_given: bool,
    /// That goal's shape, if it repeats tiles. The rows of a grid cannot then be told by their tiles.
    pub repeating_shape: Option<Shape>,
    /// Whether the input's writer may be waiting for answers.
    pub arrival: Arrival,
}

impl ReadOptions {
    /// Whether the writer may want an answer to any board before it writes more.
    #[inline]
    pub(super) fn is_dialogue(&self) -> bool {
        self.arrival == Arrival::Typed || self.format.is_some()
    }

    /// A field that is asked for by name, if any is.
    #[inline]
    pub(super) fn column(&self) -> Option<&str> {
        let names = [&self.tiles_column, &self.goal_column, &self.moves_column, &self.id_column];
        names.into_iter().find_map(Option::as_deref)
    }
}

/// How boards are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFormat {
    /// A board on each line.
    Lines,
    /// Grids, lists and one-line boards, as people type them.
    Grids,
    /// A table under a header, with commas, tabs, semicolons or bars.
    Csv,
    /// JSON or JSON Lines.
    Json,
}

/// How the input arrives, and so how long a board may wait for a goal below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    /// A file or a string. Its first boards are held in case a goal follows them.
    #[default]
    Stored,
    /// A pipe. A board that shows its own end is handed out at once unless it is called a start, and
    /// so is any board if the format is given. Its records are a file's, unless one is
    /// [`LateGoal`](crate::notation::ReadError::LateGoal).
    Piped,
    /// A terminal. A line that is a square board of 9 or more tiles is also whole at once.
    Typed,
}
