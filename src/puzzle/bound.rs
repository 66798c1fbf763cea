//! Lower bounds on a position's distance that need no tables.

use super::{Metric, Position, Shape};

impl Position {
    /// No solution has fewer steps. It is 0 only at the goal, and where all of a position's solutions
    /// have [one parity](Position::has_parity), it has that parity.
    #[inline]
    pub fn lower_bound(&self) -> u32 {
        match self.metric() {
            Metric::Single => self.manhattan(),
            Metric::Multi => self.crossings(),
        }
    }

    /// Whether its solutions are all even or all odd, so that a bound on them can rise by 2.
    #[inline]
    pub fn has_parity(&self) -> bool {
        self.metric() == Metric::Single
    }

    /// The sum of the tiles' distances from home: the bound for single-tile moves.
    pub fn manhattan(&self) -> u32 {
        let shape = self.shape();
        let pieces = shape.each_cell().zip(self.homes());
        let tiles = pieces.filter(|&(cell, _)| cell != self.blank);
        tiles.map(|(cell, &home)| shape.distance(cell, home)).sum()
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
