//! Boards in canonical form, where the goal is the identity.

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use super::{
    Cell, Cells, Colouring, Frame, Metric, Move, MoveSet, Numberings, Shape, Slide, SlideSet,
};

/// A goal class: all the goals that mirroring, transposing and renumbering the tiles turn into one
/// another, with the metric in which they are solved. They share their tables.
///
/// Only the shape and the blank's cell tell two classes of a metric apart. A 4×4 board has three:
/// the goal's blank is in a corner, on an edge, or in the centre.
///
/// A class is stored in one canonical orientation. The shape is at least as wide as it is high, and
/// the blank belongs in its top left quarter: on a square, on or above the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layout {
    pub(super) shape: Shape,
    pub(super) blank: Cell,
    pub(super) metric: Metric,
}

impl Layout {
    /// The class of a shape's default goal, whose blank is in a corner.
    pub fn corner(shape: Shape) -> Layout {
        Frame::standard(shape).layout()
    }

    /// Every class of goal that a shape has in the single-tile metric, the corner first.
    pub fn all(shape: Shape) -> impl Iterator<Item = Layout> {
        let shape = Layout::corner(shape).shape;
        let canonical = move |&cell: &Cell| {
            let (row, column) = (shape.row(cell), shape.column(cell));
            2 * row < shape.height()
                && 2 * column < shape.width()
                && (shape.width() != shape.height() || row <= column)
        };
        let cells = shape.each_cell().filter(canonical);
        cells.map(move |blank| Layout { shape, blank, metric: Metric::Single })
    }

    /// The class of the same goals in this metric.
    #[inline]
    pub fn in_metric(self, metric: Metric) -> Layout {
        Layout { metric, ..self }
    }

    /// What counts as a step.
    #[inline]
    pub fn metric(self) -> Metric {
        self.metric
    }

    /// The canonical shape.
    #[inline]
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The cell where the blank belongs.
    #[inline]
    pub fn blank(self) -> Cell {
        self.blank
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.blank {
            0 => write!(f, "{} (blank in a corner", self.shape)?,
            cell => write!(f, "{} (blank on cell {cell}", self.shape)?,
        }
        match self.metric {
            Metric::Single => write!(f, ")"),
            metric => write!(f, ", {metric})"),
        }
    }
}

/// A board on which every piece, the blank included, is named for its home: the cell where it belongs.
///
/// Where the goal has identical tiles or free cells, all the tiles of one colour have one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub(super) layout: Layout,
    pub(super) blank: Cell,
    pub(super) homes: Cells,
    pub(super) colouring: Option<Arc<Colouring>>,
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.homes.hash(state);
    }
}

impl Position {
    /// The solved position.
    pub fn goal(layout: Layout) -> Position {
        Position {
            layout,
            blank: layout.blank,
            homes: layout.shape.each_cell().collect(),
            colouring: None,
        }
    }

    /// The position with these homes, which must be a permutation of the layout's cells.
    #[inline]
    pub fn from_homes(layout: Layout, homes: impl IntoIterator<Item = Cell>) -> Position {
        let homes: Cells = homes.into_iter().collect();
        debug_assert_eq!(super::board::check(layout.shape, &homes), Ok(()));
        Position::named(layout, homes, None)
    }

    #[inline]
    pub(super) fn named(
        layout: Layout,
        homes: Cells,
        colouring: Option<Arc<Colouring>>,
    ) -> Position {
        let blank = homes.iter().position(|&home| home == layout.blank);
        Position { layout, blank: blank.expect("a board has a blank") as Cell, homes, colouring }
    }

    /// Every position that is solved, for this one's goal: one, unless the blank may end on any free cell.
    pub fn goals(&self) -> impl Iterator<Item = Position> {
        let (layout, colouring) = (self.layout, self.colouring.as_ref());
        let wanted = move |cell| colouring.map_or(cell, |colouring| colouring.wanted(cell));
        let ends =
            layout.shape.each_cell().filter(move |&cell| wanted(cell) == wanted(layout.blank));
        ends.map(move |blank| {
            let Some(colouring) = colouring else { return Position::goal(layout) };
            let mut homes = colouring.names.clone();
            homes.swap(layout.blank.into(), blank.into());
            Position { layout, blank, homes, colouring: Some(Arc::clone(colouring)) }
        })
    }

    /// A solvable position for the same goal, chosen uniformly.
    pub fn shuffled(&self, rng: &mut fastrand::Rng) -> Position {
        if self.colouring.is_none() {
            return Position::random(self.layout, rng);
        }
        loop {
            let mut homes = self.homes.clone();
            shuffle(&mut homes, rng);
            let position = Position::named(self.layout, homes, self.colouring.clone());
            if position.is_solvable() {
                return position;
            }
        }
    }

    /// A solvable position, chosen uniformly.
    pub fn random(layout: Layout, rng: &mut fastrand::Rng) -> Position {
        let mut homes: Cells = layout.shape.each_cell().collect();
        shuffle(&mut homes, rng);
        let mut position = Position::from_homes(layout, homes);
        if !position.is_solvable() {
            // Exchanging two tiles pairs the unsolvable positions with the solvable ones.
            let first = if position.blank < 2 { 2 } else { 0 };
            position.homes.swap(first, first + 1);
        }
        position
    }

    /// The end of a random walk from the goal that never undoes its last move.
    pub fn scrambled(layout: Layout, steps: usize, rng: &mut fastrand::Rng) -> Position {
        let mut position = Position::goal(layout);
        let mut allowed = layout.shape.moves(layout.blank);
        for _ in 0..steps {
            let step = allowed.choose(rng).expect("a cell has at least two neighbours");
            position.slide(step);
            allowed = layout.shape.moves(position.blank).without(step.reverse());
        }
        position
    }

    /// The class of its goal.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The canonical shape.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.layout.shape
    }

    /// The class that it would have as a goal.
    pub fn layout_as_goal(&self) -> Layout {
        let shape = self.shape();
        let nearer_edge = |at: usize, side: usize| at.min(side - 1 - at);
        let row = nearer_edge(shape.row(self.blank), shape.height());
        let column = nearer_edge(shape.column(self.blank), shape.width());
        let is_transposed = shape.width() == shape.height() && row > column;
        Layout {
            blank: if is_transposed { shape.cell(column, row) } else { shape.cell(row, column) },
            ..self.layout
        }
    }

    /// What counts as a step.
    #[inline]
    pub fn metric(&self) -> Metric {
        self.layout.metric
    }

    /// Which colour belongs where, if the goal has identical tiles or free cells.
    #[inline]
    pub(crate) fn colouring(&self) -> Option<&Colouring> {
        self.colouring.as_deref()
    }

    /// The cell that the blank is on.
    #[inline]
    pub fn blank(&self) -> Cell {
        self.blank
    }

    /// For each cell, the home of the piece on it.
    #[inline]
    pub fn homes(&self) -> &[Cell] {
        &self.homes
    }

    /// [`Position::homes`] as an iterator.
    #[inline]
    pub fn each_home(&self) -> impl ExactSizeIterator<Item = Cell> + Clone {
        self.homes.iter().copied()
    }

    /// Moves the blank. Returns false, and changes nothing, at the board's edge.
    #[inline]
    pub fn slide(&mut self, step: Move) -> bool {
        let Some(next) = self.shape().neighbour(self.blank, step) else {
            return false;
        };
        self.homes.swap(self.blank as usize, next as usize);
        self.blank = next;
        true
    }

    /// The steps that are open in these directions.
    #[inline]
    pub(crate) fn slides(&self, towards: MoveSet) -> SlideSet {
        self.metric().slides(self.shape(), self.blank).towards(towards)
    }

    /// Makes one of [`Position::slides`].
    #[inline]
    pub(crate) fn make(&mut self, slide: Slide) {
        slide.moves().for_each(|step| _ = self.slide(step));
    }

    /// The position after one of [`Position::slides`].
    #[inline]
    pub(crate) fn after(&self, slide: Slide) -> Position {
        let mut child = self.clone();
        child.make(slide);
        child
    }

    /// Whether every piece is home.
    pub fn is_goal(&self) -> bool {
        let mut pieces = self.shape().each_cell().zip(self.each_home());
        match self.colouring() {
            None => pieces.all(|(cell, home)| cell == home),
            Some(colouring) => {
                pieces.all(|(cell, name)| colouring.wanted(cell) == colouring.colour(name))
            }
        }
    }

    /// Whether `moves` are all legal and end at the goal.
    pub fn is_solved_by(&self, moves: &[Move]) -> bool {
        let mut position = self.clone();
        moves.iter().all(|&step| position.slide(step)) && position.is_goal()
    }

    /// Whether any moves reach the goal.
    ///
    /// A move exchanges two pieces and takes the blank one cell further or nearer, so the parities
    /// of the permutation and of the blank's distance change together. They must agree, and on every
    /// rectangle that is enough (Johnson and Story, 1879).
    pub fn is_solvable(&self) -> bool {
        if self.colouring.is_some() {
            return Numberings::of(self).is_solvable();
        }
        let mut seen = [0u64; 4];
        let mut inversions = 0;
        if self.homes.len() <= 64 {
            // Only the count's parity matters, so the words are folded and counted once.
            let mut larger = 0;
            for &home in self.homes() {
                larger ^= seen[0] >> home;
                seen[0] |= 1 << home;
            }
            inversions = larger.count_ones();
        } else {
            for &home in self.homes() {
                let (word, bit) = (home as usize / 64, home % 64);
                let larger = seen[word + 1..].iter().fold(seen[word] >> bit, |a, b| a ^ b);
                inversions += larger.count_ones();
                seen[word] |= 1 << bit;
            }
        }
        inversions % 2 == self.shape().distance(self.blank, self.layout.blank) % 2
    }
}

/// Puts cells in a random order, which is the same on every platform.
#[inline]
pub(super) fn shuffle(cells: &mut [Cell], rng: &mut fastrand::Rng) {
    for last in (1..cells.len() as u32).rev() {
        cells.swap(last as usize, rng.u32(..=last) as usize);
    }
}
