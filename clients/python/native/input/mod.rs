//! The boards and goals that users hold, as the packed tiles that the engine and the client take.
//!
//! `_inputs.py` has already made each argument a string, a list, a tuple or a NumPy array.

mod array;
mod grid;
mod list;
mod text;

use std::{borrow::Cow, iter};

use pyo3::prelude::*;
use slidesolve::{
    Board, Boards, Goal, Invalid, Shape,
    client::Goals,
    notation::{GoalSpec, ReadError, moves_from_one},
    puzzle::{Frame, Tile},
};

use self::list::Run;
pub use self::list::{List, is_one_board};
use crate::value_error;

/// A call's `boards` and `goal`.
pub struct Input<'py> {
    pub boards: List<'py>,
    goal: CallGoal<'py>,
}

enum CallGoal<'py> {
    Shared(GoalSpec),
    /// One for each board, all of the boards' one shape.
    Packed(List<'py>),
    /// One for each board, or why it has none.
    Each(Vec<Result<GoalSpec, String>>),
}

/// Consecutive boards of one shape, end to end.
pub struct Part<'a> {
    pub shape: Shape,
    pub tiles: &'a [Tile],
    goal: PartGoal<'a>,
}

enum PartGoal<'a> {
    Standard(&'static Goal),
    Shared(Goal),
    Each(&'a [Tile]),
}

/// A call's records in order: runs of boards, and the cause for each record that is not a board.
pub struct Parts<'a>(pub Vec<Result<Part<'a>, String>>);

impl<'py> Input<'py> {
    pub fn read(
        boards: &Bound<'py, PyAny>,
        goal: Option<&Bound<'py, PyAny>>,
        width: Option<usize>,
    ) -> PyResult<Input<'py>> {
        let boards = List::read(boards, "boards", width)?;
        let goal = match goal.filter(|_| boards.len() > 0) {
            None => CallGoal::Shared(GoalSpec::Standard),
            Some(goal) => CallGoal::read(goal, &boards)?,
        };
        Ok(Input {
            goal: if boards.from_zero.is_empty() { goal } else { goal.for_tiles_from_zero() },
            boards,
        })
    }

    pub fn parts(&self) -> PyResult<Parts<'_>> {
        let (mut tiles, mut index) = (self.boards.tiles()?, 0);
        let mut parts = Vec::with_capacity(self.boards.runs.len());
        for run in &self.boards.runs {
            let (shape, count, own_goal) = match run {
                Run::Boards { shape, count, goal } => (*shape, *count, goal.as_deref()),
                Run::Invalid(cause) => {
                    parts.push(Err(cause.clone()));
                    index += 1;
                    continue;
                }
            };
            let these = tiles.split_off(..count * shape.cells()).expect("runs count the tiles");
            match (own_goal, &self.goal) {
                (Some(goal), _) | (None, CallGoal::Shared(goal)) => {
                    parts.push(Part::new(shape, these, goal));
                }
                (None, CallGoal::Packed(goals)) => {
                    let goal = PartGoal::Each(goals.tiles()?);
                    parts.push(Ok(Part { shape, tiles: these, goal }));
                }
                (None, CallGoal::Each(goals)) => {
                    let pairs = these.chunks(shape.cells()).zip(&goals[index..]);
                    parts
                        .extend(pairs.map(|(tiles, goal)| Part::new(shape, tiles, goal.as_ref()?)));
                }
            }
            index += count;
        }
        let parts = Parts(parts);
        if !self.boards.from_zero.is_empty() && parts.goals().any(|goal| !goal.is_standard()) {
            return Err(value_error(ReadError::FromZeroWithColours));
        }
        Ok(parts)
    }
}

impl<'py> CallGoal<'py> {
    fn read(goal: &Bound<'py, PyAny>, boards: &List) -> PyResult<CallGoal<'py>> {
        let shape = boards.only_shape();
        if is_one_board(goal, shape.map(Shape::width))? {
            return Ok(CallGoal::Shared(read_goal(goal, shape)?));
        }
        let each = CallGoal::read_each(goal, shape)?;
        match (goal.len()?, boards.len()) {
            (goals, boards) if goals == boards => Ok(each),
            (goals, boards) => Err(value_error(format!(
                "there are {goals} goals for {boards} boards: give one for all, or one for each"
            ))),
        }
    }

    /// What it is for boards whose tiles were written from 0.
    fn for_tiles_from_zero(self) -> CallGoal<'py> {
        let reread = |goal: GoalSpec| goal.for_tiles_from_zero().unwrap_or(goal);
        match self {
            CallGoal::Shared(goal) => CallGoal::Shared(reread(goal)),
            CallGoal::Each(goals) => {
                CallGoal::Each(goals.into_iter().map(|goal| goal.map(reread)).collect())
            }
            packed => packed,
        }
    }

    fn read_each(goal: &Bound<'py, PyAny>, shape: Option<Shape>) -> PyResult<CallGoal<'py>> {
        if let Some(shape) = shape
            && let Some(goals) = array::read(goal, "goal", Some(shape.width()))?
        {
            return match goals.only_shape() == Some(shape) {
                true => Ok(CallGoal::Packed(goals)),
                false => Err(value_error(format!("the goals do not fit {shape} boards"))),
            };
        }
        let goals = goal.try_iter()?.enumerate();
        let each = goals.map(|(index, goal)| list::goal(&goal?, Some(index)));
        Ok(CallGoal::Each(each.collect::<PyResult<_>>()?))
    }
}

/// The one goal of a call. It must fit the boards' shape, if they all have the same.
pub fn read_goal(goal: &Bound<PyAny>, shape: Option<Shape>) -> PyResult<GoalSpec> {
    let goal = list::goal(goal, None)?.map_err(value_error)?;
    shape.map(|shape| goal.resolve(shape)).transpose().map_err(value_error)?;
    Ok(goal)
}

impl<'a> Part<'a> {
    fn new(shape: Shape, tiles: &'a [Tile], goal: &GoalSpec) -> Result<Part<'a>, String> {
        let goal = match goal {
            GoalSpec::Standard => PartGoal::Standard(Frame::standard(shape).goal()),
            goal => PartGoal::Shared(goal.resolve(shape).map_err(|error| error.to_string())?),
        };
        Ok(Part { shape, tiles, goal })
    }

    pub fn len(&self) -> usize {
        self.tiles.len() / self.shape.cells()
    }

    /// The tiles and goals of its boards from the one with this index on.
    pub fn rest(&self, first: usize) -> (&[Tile], Goals<'_>) {
        let start = first * self.shape.cells();
        let goals = match &self.goal {
            PartGoal::Standard(goal) => Goals::Shared(goal),
            PartGoal::Shared(goal) => Goals::Shared(goal),
            PartGoal::Each(goals) => Goals::Each(&goals[start..]),
        };
        (&self.tiles[start..], goals)
    }

    /// Its first board and that board's goal, if its boards share one.
    pub fn first(&self) -> Option<(&[Tile], &Goal)> {
        let (tiles, Goals::Shared(goal)) = self.rest(0) else { return None };
        Some((tiles.get(..self.shape.cells())?, goal))
    }

    /// Its goals as the engine takes them: none for the standard one, one for all, or one for each.
    fn goal_tiles(&self) -> &[Tile] {
        match &self.goal {
            PartGoal::Standard(_) => &[],
            PartGoal::Shared(goal) => goal.tiles(),
            PartGoal::Each(goals) => goals,
        }
    }
}

impl Parts<'_> {
    /// How many records there are.
    pub fn len(&self) -> usize {
        self.0.iter().map(|part| part.as_ref().map_or(1, Part::len)).sum()
    }

    /// Each record's shape and tiles, if it has any.
    pub fn records(&self) -> impl Iterator<Item = Option<(Shape, &[Tile])>> {
        self.0.iter().flat_map(|part| {
            let boards = part.iter().flat_map(|part| {
                part.tiles.chunks(part.shape.cells()).map(|tiles| Some((part.shape, tiles)))
            });
            boards.chain(iter::repeat_n(None, part.is_err().into()))
        })
    }

    /// Rewrites the tile numbers in the `moves` of the boards with these indexes, which counted from 0.
    pub fn renumber<'m>(
        &self,
        moves: &'m [impl AsRef<str>],
        from_zero: &[usize],
    ) -> Vec<Cow<'m, str>> {
        let records = moves.iter().map(AsRef::as_ref).zip(self.records()).enumerate();
        let renumbered = records.map(|(index, (moves, record))| {
            let record = record.filter(|_| from_zero.binary_search(&index).is_ok());
            let board = record.and_then(|(shape, tiles)| Board::new(shape, tiles).ok());
            board.map_or(moves.into(), |board| moves_from_one(&board, moves))
        });
        renumbered.collect()
    }

    /// Whether any board's goal repeats a tile.
    pub fn has_identical_tiles(&self) -> bool {
        self.goals().any(|goal| goal.repeats_tiles())
    }

    /// The goals that are valid, other than the standard one.
    fn goals(&self) -> impl Iterator<Item = Goal> {
        self.0.iter().flatten().flat_map(|part| {
            let goals = part.goal_tiles().chunks(part.shape.cells());
            goals.flat_map(|tiles| Goal::new(part.shape, tiles))
        })
    }

    /// The only record, if there is just one and it is a board with a goal.
    pub fn only_puzzle(&self) -> Option<(Board, Option<Goal>)> {
        let [Ok(part)] = &self.0[..] else { return None };
        let goal = Some(part.goal_tiles()).filter(|goal| !goal.is_empty());
        let goal = goal.map(|goal| Goal::new(part.shape, goal)).transpose().ok()?;
        Some((Board::new(part.shape, part.tiles).ok()?, goal))
    }

    /// The records for the engine. Boards of one shape are not copied.
    pub fn boards(&self) -> Boards<'_> {
        if let [Ok(part)] = &self.0[..] {
            return Boards::packed_with_goals(part.shape, part.tiles, part.goal_tiles())
                .expect("a part is whole boards, with goals to match");
        }
        let mut boards = Boards::default();
        for part in &self.0 {
            match part {
                // Only a call's one part has packed goals.
                Ok(part) => (part.tiles.chunks(part.shape.cells()))
                    .for_each(|tiles| boards.push_tiles(part.shape, tiles, part.goal_tiles())),
                Err(cause) => boards.push_invalid(Invalid::Rejected(cause.clone())),
            }
        }
        boards
    }
}
