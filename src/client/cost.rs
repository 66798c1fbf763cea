//! Estimates how much work a batch holds. The estimate decides where batches end, never an answer.
//!
//! A batch goes to one replica and is delivered as a whole. It should be large enough that its
//! messages cost nothing, and small enough that hard boards spread over replicas and are printed as
//! they are solved. Costs are in units of one table look-up.

use crate::puzzle::Tile;

/// The cost of a full batch. This many look-ups take several times as long as their messages do.
const FULL_BATCH: usize = 4096;

/// A board that is looked up in a table.
const LOOKUP: usize = 1;

/// Packed boards take no time to read, so their messages weigh more, and a batch holds this many
/// times as many look-ups.
const PACKED_LOOKUPS_A_UNIT: usize = 4;

/// A board of 12 cells, whose table gives one move at a time, and so is read once for each move.
const TABLE_WALK: usize = 8;

/// A short scramble, searched with tables: microseconds.
const SHORT_SEARCH: usize = 16;

/// A small board or a short scramble, searched without tables: up to a millisecond.
const SHORT_SEARCH_WITHOUT_TABLES: usize = 64;

/// A board whose solutions are listed, which may take megabytes.
pub(super) const LIST: usize = 64;

/// A random 4x4 board, searched with tables. From this cost on, a person may notice the wait.
const LONG_SEARCH: usize = 128;

/// Any other board may take its whole time limit, so it fills a batch.
const OPEN_ENDED_SEARCH: usize = FULL_BATCH;

/// A record's text, such as its moves or the reason why it is not a board.
const TEXT: usize = 1;

/// Text also costs a unit for this many bytes, which holds a batch's text to about 256 KiB.
const BYTES_A_UNIT: usize = 64;

/// The most cells of a board whose distance is looked up.
const LOOKUP_CELLS: usize = 10;

/// The most cells of a board that has an exact table.
const TABLE_WALK_CELLS: usize = 12;

/// The most cells of a board that tables make quick, however it is scrambled.
const LONG_SEARCH_CELLS: usize = 16;

/// A board with no more tiles than this out of place is probably a short scramble.
const FEW_MISPLACED: usize = 10;

/// So is a large board with no more than one tile in this many out of place.
const CELLS_A_MISPLACED_TILE: usize = 8;

/// What solving a board is likely to cost, with the help of tables or without.
#[inline]
pub(super) fn estimate(tiles: &[Tile], goal: &[Tile], tables: bool) -> usize {
    let is_short_scramble = || {
        let misplaced = tiles.iter().zip(goal).filter(|(tile, home)| tile != home).count();
        misplaced <= FEW_MISPLACED.max(tiles.len() / CELLS_A_MISPLACED_TILE)
    };
    match tiles.len() {
        ..=LOOKUP_CELLS if tables => LOOKUP,
        ..=LOOKUP_CELLS => SHORT_SEARCH_WITHOUT_TABLES,
        ..=TABLE_WALK_CELLS if tables => TABLE_WALK,
        cells => match (is_short_scramble(), tables && cells <= LONG_SEARCH_CELLS) {
            (true, true) => SHORT_SEARCH,
            (true, false) => SHORT_SEARCH_WITHOUT_TABLES,
            (false, true) => LONG_SEARCH,
            (false, false) => OPEN_ENDED_SEARCH,
        },
    }
}

/// The estimated cost of a batch so far.
#[derive(Default)]
pub(super) struct BatchCost {
    total: usize,
    dearest_board: usize,
}

impl BatchCost {
    #[inline]
    pub fn add_board(&mut self, cost: usize) {
        self.total += cost;
        self.dearest_board = self.dearest_board.max(cost);
    }

    /// Adds the board at `index` among some that came packed.
    #[inline]
    pub fn add_packed_board(&mut self, cost: usize, index: usize) {
        if cost > LOOKUP || index.is_multiple_of(PACKED_LOOKUPS_A_UNIT) {
            self.add_board(cost);
        }
    }

    pub fn add_text(&mut self, bytes: usize) {
        self.total += TEXT + bytes / BYTES_A_UNIT;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.total >= FULL_BATCH
    }

    /// Whether a board of this cost would hold up the quicker ones that came before it.
    #[inline]
    pub fn is_delayed_by(&self, cost: usize) -> bool {
        cost >= LONG_SEARCH && cost > self.dearest_board && self.total > 0
    }
}
