//! Lower bounds on a position's distance that need no tables.

use super::{Cell, Colouring, Metric, Position, Shape};

impl Position {
    /// No solution has fewer steps. It is 0 only at the goal, and where all of a position's solutions
    /// have [one parity](Position::has_parity), it has that parity.
    #[inline]
    pub fn lower_bound(&self) -> u32 {
        match (self.colouring(), self.metric()) {
            (Some(_), _) => match self.transport() {
                0 if !self.is_goal() => 1 + u32::from(self.has_parity()),
                moves => moves,
            },
            (None, Metric::Single) => self.manhattan(),
            (None, Metric::Multi) => self.crossings(),
        }
    }

    /// Whether its solutions are all even or all odd, so that a bound on them can rise by 2.
    #[inline]
    pub fn has_parity(&self) -> bool {
        self.metric() == Metric::Single && !self.colouring().is_some_and(Colouring::is_blank_free)
    }

    /// The sum of the tiles' distances from home: the bound for single-tile moves.
    pub fn manhattan(&self) -> u32 {
        let shape = self.shape();
        let pieces = shape.each_cell().zip(self.homes());
        let tiles = pieces.filter(|&(cell, _)| cell != self.blank);
        tiles.map(|(cell, &home)| shape.distance(cell, home)).sum()
    }

    /// The bound for identical tiles. Where one side of the border between two rows, or two columns,
    /// has more tiles of a colour than homes for them, the rest must cross it.
    pub(crate) fn transport(&self) -> u32 {
        let (shape, colouring) = (self.shape(), self.colouring().expect("it has colours"));
        // The blank's own moves are not counted. Where it has a choice of cells, so has its colour.
        let uncounted = colouring.colour(self.layout.blank);
        let across = |lines: usize, cells: usize, cell: &dyn Fn(usize, usize) -> Cell| {
            let (mut surplus, mut crossing, mut total) = ([0i32; 256], 0, 0);
            for line in 0..lines {
                for cell in (0..cells).map(|along| cell(line, along)) {
                    let tile = colouring.colour(self.homes[cell as usize]);
                    for (colour, change) in [(tile, 1), (colouring.wanted(cell), -1)] {
                        let before = surplus[colour as usize];
                        surplus[colour as usize] += change * i32::from(colour != uncounted);
                        crossing += surplus[colour as usize].abs() - before.abs();
                    }
                }
                total += crossing as u32;
            }
            total
        };
        let (rows, columns) = (shape.height(), shape.width());
        across(rows, columns, &|row, column| shape.cell(row, column))
            + across(columns, rows, &|column, row| shape.cell(row, column))
    }

    /// The bound for multi-tile moves. A step takes at most one tile across the border between two
    /// rows, or two columns. Vertical and horizontal steps alternate, so neither kind can outnumber
    /// the other by more than one.
    fn crossings(&self) -> u32 {
        let shape = self.shape();
        let [vertical, horizontal] = [Shape::row, Shape::column].map(|line| {
            let mut crossings = [0u32; Shape::MAX_SIDE];
            let pieces = shape.each_cell().zip(self.homes());
            for (cell, &home) in pieces.filter(|&(cell, _)| cell != self.blank) {
                let (from, to) = (line(shape, cell), line(shape, home));
                crossings[from.min(to)..from.max(to)].iter_mut().for_each(|tiles| *tiles += 1);
            }
            crossings.into_iter().fold(0, u32::max)
        });
        (vertical + horizontal).max((2 * vertical.max(horizontal)).saturating_sub(1))
    }
}
