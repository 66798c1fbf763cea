//! Moves, named for where the blank goes.

/// One step of the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Move {
    Up,
    Down,
    Left,
    Right,
}

impl Move {
    /// Every move, in the order of their indices.
    pub const ALL: [Move; 4] = [Move::Up, Move::Down, Move::Left, Move::Right];

    /// The move that undoes this one.
    #[inline]
    pub const fn reverse(self) -> Move {
        Move::ALL[self as usize ^ 1]
    }

    /// `U`, `D`, `L` or `R`.
    #[inline]
    pub const fn letter(self) -> char {
        // The mask tells the compiler that it is one byte of UTF-8.
        (b"UDLR"[self as usize] & 0x7f) as char
    }

    /// The move with this capital letter.
    #[inline]
    pub fn from_letter(letter: char) -> Option<Move> {
        Move::ALL.into_iter().find(|step| step.letter() == letter)
    }
}

/// Some of the four moves. It iterates in the order `UDLR`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoveSet(u8);

impl MoveSet {
    /// All four.
    pub const ALL: MoveSet = MoveSet(0xf);

    /// The set whose bit `m` says whether move `m` is in it. Higher bits are ignored.
    #[inline]
    pub const fn from_bits(bits: u8) -> MoveSet {
        MoveSet(bits & 0xf)
    }

    /// The inverse of [`MoveSet::from_bits`].
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether `step` is in the set.
    #[inline]
    pub const fn contains(self, step: Move) -> bool {
        self.0 >> step as u8 & 1 == 1
    }

    /// One of the moves, at random.
    #[inline]
    pub fn choose(mut self, rng: &mut fastrand::Rng) -> Option<Move> {
        self.nth(rng.u32(..self.0.count_ones().max(1)) as usize)
    }

    /// The moves' letters, in order.
    #[inline]
    pub const fn letters(self) -> &'static str {
        [
            "", "U", "D", "UD", "L", "UL", "DL", "UDL", "R", "UR", "DR", "UDR", "LR", "ULR", "DLR",
            "UDLR",
        ][self.0 as usize & 0xf]
    }

    /// This set and `step`.
    #[inline]
    pub const fn with(self, step: Move) -> MoveSet {
        MoveSet(self.0 | 1 << step as u8)
    }

    /// This set without `step`.
    #[inline]
    pub const fn without(self, step: Move) -> MoveSet {
        MoveSet(self.0 & !(1 << step as u8))
    }
}

impl std::ops::BitAnd for MoveSet {
    type Output = MoveSet;

    #[inline]
    fn bitand(self, other: MoveSet) -> MoveSet {
        MoveSet(self.0 & other.0)
    }
}

impl std::ops::BitAndAssign for MoveSet {
    #[inline]
    fn bitand_assign(&mut self, other: MoveSet) {
        self.0 &= other.0;
    }
}

impl Iterator for MoveSet {
    type Item = Move;

    #[inline]
    fn next(&mut self) -> Option<Move> {
        let first = *Move::ALL.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

impl FromIterator<Move> for MoveSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> MoveSet {
        moves.into_iter().fold(MoveSet::default(), MoveSet::with)
    }
}
