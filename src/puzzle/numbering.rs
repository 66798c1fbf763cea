//! Telling identical tiles apart.
//!
//! A *numbering* gives each piece of a coloured position one of its colour's homes, which makes it
//! a standard puzzle. A solution of any numbering solves the position, and a shortest solution of
//! the position solves one of them.

use super::{Board, Cell, Cells, Frame, Move, Position, Shape, Tile};

/// The standard puzzle that one numbering makes.
pub struct Numbered {
    pub position: Position,
    /// For each of its moves, the coloured position's. They differ if the blank has a new home.
    moves: [Move; 4],
}

impl Numbered {
    fn new(coloured: &Position, homes: &[Cell]) -> Numbered {
        let (layout, blank_home) = (coloured.layout(), homes[coloured.blank() as usize]);
        if blank_home == layout.blank() {
            let position = Position::from_homes(layout, homes.iter().copied());
            return Numbered { position, moves: Move::ALL };
        }
        let tile = |home: Cell| match home {
            0 => blank_home,
            _ if home == blank_home => 0,
            _ => home,
        };
        let goal =
            Board::from_valid(layout.shape(), layout.shape().each_cell().map(tile).collect());
        let (frame, tiles) =
            (Frame::new(&goal), homes.iter().copied().map(tile).collect::<Cells>());
        let position = frame.position::<Tile>(&tiles).expect("a numbering is a permutation");
        Numbered { position, moves: Move::ALL.map(|step| frame.user_move(step)) }
    }

    /// The coloured position's moves for some of this one's.
    pub fn coloured_moves(&self, moves: &[Move]) -> impl Iterator<Item = Move> {
        moves.iter().map(|&step| self.moves[step as usize])
    }
}

/// The pieces of one colour.
struct Class {
    cells: Cells,
    homes: Cells,
}

/// Every numbering of a coloured position. A standard position has one.
pub struct Numberings<'a> {
    position: &'a Position,
    /// The colours that have several pieces.
    classes: Vec<Class>,
}

impl<'a> Numberings<'a> {
    pub fn of(position: &'a Position) -> Numberings<'a> {
        let (mut classes, cells) = (Vec::new(), position.shape().each_cell());
        if let Some(colouring) = position.colouring() {
            for colour in cells.clone().filter(|&cell| colouring.wanted(cell) == cell) {
                let has_it =
                    |&cell: &Cell| colouring.colour(position.homes()[cell as usize]) == colour;
                let homes: Cells =
                    cells.clone().filter(|&cell| colouring.wanted(cell) == colour).collect();
                if homes.len() > 1 {
                    classes.push(Class { cells: cells.clone().filter(has_it).collect(), homes });
                }
            }
        }
        Numberings { position, classes }
    }

    /// How many there are, solvable or not, or `u64::MAX` if that is too few.
    pub fn count(&self) -> u64 {
        let factors = self.classes.iter().flat_map(|class| 1..=class.cells.len() as u64);
        factors.fold(1, u64::saturating_mul)
    }

    /// About how many positions have the same goal.
    pub fn arrangements(&self) -> f64 {
        let orders = |count: usize| (1..=count).map(|factor| (factor as f64).ln()).sum::<f64>();
        let tiles = |class: &Class| {
            class.cells.iter().filter(|&&cell| cell != self.position.blank()).count()
        };
        let alike: f64 = self.classes.iter().map(|class| orders(tiles(class))).sum();
        (orders(self.position.shape().cells()) - alike).exp()
    }

    /// The numbering with this index, if it is solvable.
    pub fn get(&self, mut index: u64) -> Option<Numbered> {
        let mut homes = Cells::from_slice(self.position.homes());
        for class in &self.classes {
            let mut left = class.homes.clone();
            for &cell in &class.cells {
                let choices = left.len() as u64;
                homes[cell as usize] = left.swap_remove((index % choices) as usize);
                index /= choices;
            }
        }
        Some(Numbered::new(self.position, &homes)).filter(|each| each.position.is_solvable())
    }

    /// Whether any is solvable.
    pub fn is_solvable(&self) -> bool {
        // Exchanging the homes of two tiles turns an unsolvable numbering into a solvable one.
        self.count() > 2 || (0..self.count()).any(|index| self.get(index).is_some())
    }

    /// For each cell, a home for its piece that is near it. A piece that is on one of its homes
    /// keeps that one, and the others exchange theirs for as long as that brings them nearer.
    pub fn near_homes(&self) -> Cells {
        let (shape, mut homes) = (self.position.shape(), Cells::from_slice(self.position.homes()));
        for Class { cells, homes: all } in &self.classes {
            cells.iter().for_each(|&cell| homes[cell as usize] = cell);
            let astray: Cells = cells.iter().copied().filter(|cell| !all.contains(cell)).collect();
            let vacant = all.iter().filter(|home| !cells.contains(home));
            astray.iter().zip(vacant).for_each(|(&cell, &home)| homes[cell as usize] = home);
            let mut has_improved = true;
            while std::mem::take(&mut has_improved) {
                for (a, b) in pairs(&astray) {
                    if cost_of_exchange(shape, &homes, a, b) < 0 {
                        homes.swap(a.into(), b.into());
                        has_improved = true;
                    }
                }
            }
        }
        homes
    }

    /// A solvable numbering of a solvable position, whose tiles are near their homes.
    pub fn near(&self) -> Numbered {
        let (shape, mut homes, blank) =
            (self.position.shape(), self.near_homes(), self.position.blank());
        let numbered = Numbered::new(self.position, &homes);
        if numbered.position.is_solvable() {
            return numbered;
        }
        let exchanges = self.classes.iter().flat_map(|class| pairs(&class.cells));
        // The blank changes its home only if no two tiles can.
        let cost = |&(a, b): &(Cell, Cell)| {
            (a == blank || b == blank, cost_of_exchange(shape, &homes, a, b))
        };
        let (a, b) = exchanges.min_by_key(cost).expect("a solvable position has another numbering");
        homes.swap(a.into(), b.into());
        Numbered::new(self.position, &homes)
    }
}

fn pairs(cells: &[Cell]) -> impl Iterator<Item = (Cell, Cell)> {
    (0..cells.len()).flat_map(move |last| cells[..last].iter().map(move |&a| (a, cells[last])))
}

/// How much further from home the pieces on two cells are if they exchange homes. Their Manhattan
/// distances count most, and then the squares of those, so that no tile has very far to go.
fn cost_of_exchange(shape: Shape, homes: &[Cell], a: Cell, b: Cell) -> i32 {
    const WEIGHT_OF_DISTANCE: u32 = 64;
    let cost = |cell: Cell, owner: Cell| {
        let distance = shape.distance(cell, homes[owner as usize]);
        (distance * (WEIGHT_OF_DISTANCE + distance)) as i32
    };
    cost(a, b) + cost(b, a) - cost(a, a) - cost(b, b)
}
