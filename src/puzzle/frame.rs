//! Converts boards with any goal to canonical form, and their moves back.

use std::sync::{Arc, OnceLock};

use super::{
    Board, BoardError, Cell, Cells, Colouring, Goal, Layout, Metric, Move, MoveSet, Position,
    Shape, Tile, TileNumber, board, position,
};

/// Translates between boards with one goal and [`Position`]s.
///
/// Mirroring and transposing bring the goal's blank into the top left quarter, and renaming the
/// tiles does the rest. Neither changes any distance.
#[derive(Clone, Debug)]
pub struct Frame {
    goal: Goal,
    layout: Layout,
    colouring: Option<Arc<Colouring>>,
    /// For each canonical cell, the user's cell.
    sources: Cells,
    /// For each of the user's tiles, its canonical home.
    homes: Cells,
    /// For each canonical move, the user's move.
    moves: [Move; 4],
}

impl Frame {
    /// The frame of a goal, for the single-tile metric.
    #[inline]
    pub fn new(goal: &impl AsRef<Goal>) -> Frame {
        match goal.as_ref() {
            goal if goal.is_standard() => Frame::around(goal, goal.tiles()),
            goal => Frame::with_colours(goal),
        }
    }

    /// The frame in which `solved`, the tiles of a board that has reached the goal, is the identity.
    fn around(goal: &Goal, solved: &[Tile]) -> Frame {
        let user = goal.shape();
        let blank = solved.iter().position(|&tile| tile == 0).expect("a board has a blank") as Cell;
        let (rows, columns) = (user.height(), user.width());
        let (row, column) = (user.row(blank), user.column(blank));
        let (flip_rows, flip_columns) = (2 * row >= rows, 2 * column >= columns);
        let mirror = |flip: bool, at: usize, of: usize| if flip { of - 1 - at } else { at };
        let transpose =
            (rows, mirror(flip_rows, row, rows)) > (columns, mirror(flip_columns, column, columns));
        let shape = if transpose { user.transposed() } else { user };

        let mut sources = Cells::from_elem(0, user.cells());
        let mut homes = sources.clone();
        let (cells, names) = (&mut sources[..], &mut homes[..]);
        for row in 0..rows {
            for column in 0..columns {
                let y = mirror(flip_rows, row, rows);
                let x = mirror(flip_columns, column, columns);
                let cell = if transpose { shape.cell(x, y) } else { shape.cell(y, x) };
                let source = user.cell(row, column);
                cells[cell as usize] = source;
                names[solved[source as usize] as usize] = cell;
            }
        }

        let moves = Move::ALL.map(|step| {
            let step = if transpose { Move::ALL[step as usize ^ 2] } else { step };
            let vertical = matches!(step, Move::Up | Move::Down);
            let flipped = if vertical { flip_rows } else { flip_columns };
            if flipped { step.reverse() } else { step }
        });
        Frame {
            goal: goal.clone(),
            colouring: None,
            layout: Layout { shape, blank: homes[0], metric: Metric::Single },
            sources,
            homes,
            moves,
        }
    }

    #[cold]
    fn with_colours(goal: &Goal) -> Frame {
        let solved = goal.example();
        let mut frame = Frame::around(goal, &solved);
        // A repeated tile already has one name: the last of its homes.
        let free = goal.spare_tiles().first().map(|&tile| frame.homes[tile as usize]);
        let named = goal.shape().each_cell().filter(|&cell| !goal.is_free(cell));
        let mut homes = Cells::from_elem(free.unwrap_or(0), frame.homes.len());
        for tile in named.map(|cell| goal.tiles()[cell as usize]).chain([0]) {
            homes[tile as usize] = frame.homes[tile as usize];
        }
        let name = |&source: &Cell| homes[solved[source as usize] as usize];
        let names = frame.sources.iter().map(name).collect();
        let free_blank = (!goal.tiles().contains(&0)).then_some(frame.layout.blank);
        frame.colouring = Some(Arc::new(Colouring { names, free, free_blank }));
        Frame { homes, ..frame }
    }

    /// Whether the goal has identical tiles or free cells.
    #[inline]
    pub fn has_colours(&self) -> bool {
        self.colouring.is_some()
    }

    /// A position that is solved.
    pub fn solved(&self) -> Position {
        match &self.colouring {
            None => Position::goal(self.layout),
            Some(colouring) => {
                Position::named(self.layout, colouring.names.clone(), self.colouring.clone())
            }
        }
    }

    /// The same frame for this metric.
    #[inline]
    pub fn in_metric(mut self, metric: Metric) -> Frame {
        self.layout.metric = metric;
        self
    }

    /// The frame of a shape's default goal, for the single-tile metric.
    #[inline]
    pub fn standard(shape: Shape) -> &'static Frame {
        Frame::standard_in(shape, Metric::Single)
    }

    /// The frame of a shape's default goal.
    #[inline]
    pub fn standard_in(shape: Shape, metric: Metric) -> &'static Frame {
        type ByMetric = [OnceLock<Box<Frame>>; Metric::ALL.len()];
        static FRAMES: [ByMetric; Shape::COUNT] = [const { [const { OnceLock::new() }; _] }; _];
        let make = || Box::new(Frame::new(&Board::standard(shape)).in_metric(metric));
        FRAMES[shape.index()][metric as usize].get_or_init(make)
    }

    /// The user's goal.
    #[inline]
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// The user's shape.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.goal.shape()
    }

    /// The class of the goal.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Checks a user's tiles and puts them in canonical form.
    pub fn position<T: TileNumber>(&self, tiles: &[T]) -> Result<Position, BoardError> {
        if self.colouring.is_none() {
            return Ok(Position::from_homes(self.layout, self.homes(tiles)?));
        }
        let board = self.goal.board(tiles)?;
        let name = |&source: &Cell| self.homes[board.tiles()[source as usize] as usize];
        Ok(Position::named(
            self.layout,
            self.sources.iter().map(name).collect(),
            self.colouring.clone(),
        ))
    }

    /// Like [`Frame::position`], but yields the [homes](Position::homes) without storing them. The
    /// goal must have no [colours](Frame::has_colours).
    #[inline(always)]
    pub fn homes<T: TileNumber>(
        &self,
        tiles: &[T],
    ) -> Result<impl ExactSizeIterator<Item = Cell> + Clone, BoardError> {
        board::check(self.shape(), tiles)?;
        let homes = &self.homes[..];
        Ok(self.sources[..tiles.len()]
            .iter()
            .map(move |&source| homes[tiles[source as usize].number() as usize]))
    }

    /// The user's board for a position.
    pub fn board(&self, position: &Position) -> Board {
        let mut tiles = Cells::from_elem(0, self.shape().cells());
        self.write_tiles(position.each_home(), &mut tiles);
        match self.colouring {
            None => Board::from_valid(self.shape(), tiles),
            Some(_) => Board::with_repeats(self.shape(), &tiles).expect("a position has one blank"),
        }
    }

    /// Writes the user's tiles for the position with these homes.
    #[inline]
    pub fn write_tiles(&self, homes: impl Iterator<Item = Cell> + Clone, tiles: &mut [Tile]) {
        let (sources, goal) = (&self.sources[..], self.goal.tiles());
        for (&source, home) in sources.iter().zip(homes.clone()) {
            tiles[source as usize] = goal[sources[home as usize] as usize];
        }
        if self.colouring.as_ref().is_some_and(|colouring| colouring.free.is_some()) {
            self.number_free_tiles(homes, tiles);
        }
    }

    /// Numbers the tiles for the free cells, in an order that looks random and depends only on the rest.
    fn number_free_tiles(&self, homes: impl Iterator<Item = Cell>, tiles: &mut [Tile]) {
        let (homes, mut spare) = (homes.collect::<Cells>(), self.goal.spare_tiles());
        let seed = xxhash_rust::xxh3::xxh3_64(&homes);
        position::shuffle(&mut spare, &mut fastrand::Rng::with_seed(seed));
        for (&source, &home) in self.sources.iter().zip(&homes) {
            if home == self.layout.blank {
                tiles[source as usize] = 0;
            } else if self.goal.is_free(self.sources[home as usize]) {
                tiles[source as usize] = spare.pop().expect("each free tile has a number");
            }
        }
    }

    /// The user's move for a canonical move.
    #[inline]
    pub fn user_move(&self, step: Move) -> Move {
        self.moves[step as usize]
    }

    /// The user's letter for a canonical move.
    #[inline]
    pub fn letter(&self, step: Move) -> char {
        self.user_move(step).letter()
    }

    /// The user's moves for some canonical moves.
    #[inline]
    pub fn user_moves(&self, moves: MoveSet) -> MoveSet {
        let bit = |step: Move| u8::from(moves.contains(step)) << self.user_move(step) as u8;
        MoveSet::from_bits(Move::ALL.into_iter().map(bit).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_goal(rng: &mut fastrand::Rng) -> Board {
        let shape = Shape::new(rng.usize(2..=16), rng.usize(2..=16)).unwrap();
        let mut tiles: Vec<Tile> = shape.each_cell().collect();
        rng.shuffle(&mut tiles);
        Board::new(shape, &tiles).unwrap()
    }

    #[test]
    fn canonical_moves_are_the_users_moves_for_any_goal() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut board = random_goal(&mut rng);
            let frame = Frame::new(&board);
            assert!(Layout::all(board.shape()).any(|layout| layout == frame.layout()));
            let mut position = frame.position(board.tiles()).unwrap();
            assert!(position.is_goal());
            for _ in 0..60 {
                let step = Move::ALL[rng.usize(..4)];
                let slid = board.slide(frame.user_move(step)).is_some();
                assert_eq!(position.slide(step), slid);
            }
            assert_eq!(frame.position(board.tiles()).unwrap(), position);
            assert_eq!(frame.board(&position), board);
        }
    }

    #[test]
    fn walks_are_solvable_and_one_exchange_of_tiles_is_not() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let layout = Frame::new(&random_goal(&mut rng)).layout();
            let mut position = Position::scrambled(layout, rng.usize(..2000), &mut rng);
            assert!(position.is_solvable());
            let first = if position.blank() < 2 { 2 } else { 0 };
            position.homes.swap(first, first + 1);
            assert!(!position.is_solvable());
        }
    }
}
