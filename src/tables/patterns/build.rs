//! Building a pattern's table in short steps, which threads may share.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::{
    matrix::{Matrix, Transposition},
    orbits::{MoveTables, permutation_at},
    placement::{CellSet, permutations},
    row_index::{RowIndex, first_set},
    search::TableSearch,
    table::{Pattern, Table},
};
use crate::tables::BuildStep;

// Each of these keeps a step to about a fifth of a millisecond.
const SETS_NUMBERED_PER_STEP: usize = 2048;
const MOVE_TABLE_WORDS_PER_STEP: usize = 24;
const ENTRIES_SEARCHED_PER_STEP: usize = 90_000;
const MOST_SETS_SEARCHED_PER_STEP: usize = 128;

/// A pattern's table while it is being built.
pub struct PatternBuild {
    pattern: Pattern,
    stage: Mutex<Stage>,
}

/// How far the table has come.
enum Stage {
    Start(Option<Arc<RowIndex>>),
    NumberingRows(Box<RowIndex>),
    MakingMoveTables(Arc<RowIndex>, Box<MoveTables>),
    Searching(Layer),
    Transposing(Arc<RowIndex>, Matrix, Transposition),
    Done(Table),
}

/// The layer of the search whose rows threads are claiming.
struct Layer {
    search: Arc<TableSearch>,
    distance: u8,
    unclaimed: Option<CellSet>,
    /// Steps that have been claimed and not finished.
    busy: usize,
    found_before: u64,
    found: u64,
}

impl Layer {
    fn new(search: Arc<TableSearch>, distance: u8, found: u64) -> Layer {
        Layer {
            unclaimed: Some(first_set(search.row_index.tiles)),
            search,
            distance,
            busy: 0,
            found_before: found,
            found,
        }
    }
}

impl PatternBuild {
    /// A build that has done nothing yet. It shares the row index of one of `others` if it can.
    pub fn new<'a>(pattern: Pattern, others: impl Iterator<Item = &'a Arc<Table>>) -> PatternBuild {
        let stage = Mutex::new(Stage::Start(Table::shared_row_index(pattern, others)));
        PatternBuild { pattern, stage }
    }

    /// Does a fraction of a millisecond of the work.
    pub fn step(&self) -> BuildStep {
        let mut stage = self.stage.lock();
        match &*stage {
            Stage::Done(_) => return BuildStep::Done,
            Stage::Searching(layer) if layer.unclaimed.is_some() => search_some(&mut stage),
            Stage::Searching(layer) if layer.busy > 0 => return BuildStep::Blocked,
            _ => stage.advance(self.pattern),
        }
        BuildStep::Worked
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        match &*self.stage.lock() {
            Stage::Searching(layer) => layer.found as f32 / layer.search.size() as f32,
            Stage::Transposing(..) | Stage::Done(_) => 1.0,
            _ => 0.0,
        }
    }

    /// The table. Any steps that remain are done first, on this thread.
    pub fn finish(self) -> Table {
        while self.step() == BuildStep::Worked {}
        match self.stage.into_inner() {
            Stage::Done(table) => table,
            _ => unreachable!("every step was taken"),
        }
    }
}

/// Claims the next rows of the current layer, and searches them without the lock.
fn search_some(stage: &mut MutexGuard<'_, Stage>) {
    let layer = stage.layer();
    let (search, distance) = (Arc::clone(&layer.search), layer.distance);
    let (masks, tiles) = (search.row_index.masks, search.row_index.tiles);
    let count = (ENTRIES_SEARCHED_PER_STEP / permutations(tiles)).min(MOST_SETS_SEARCHED_PER_STEP);
    let first = layer.unclaimed.expect("some rows are unclaimed");
    layer.unclaimed = masks.sets_from(first).nth(count);
    layer.busy += 1;

    let work = move || search.visit(masks.sets_from(first).take(count), distance);
    let found = MutexGuard::unlocked(stage, work);
    let layer = stage.layer();
    layer.busy -= 1;
    layer.found += found;
}

impl Stage {
    fn layer(&mut self) -> &mut Layer {
        match self {
            Stage::Searching(layer) => layer,
            _ => unreachable!("a layer outlasts its steps"),
        }
    }

    /// Does a step of the work that cannot be shared.
    fn advance(&mut self, pattern: Pattern) {
        let make_move_tables =
            |row_index| Stage::MakingMoveTables(row_index, Box::new(MoveTables::new(pattern)));
        *self = match std::mem::replace(self, Stage::Start(None)) {
            done @ Stage::Done(_) => done,
            Stage::Start(shared) => match shared {
                Some(row_index) => make_move_tables(row_index),
                None => {
                    Stage::NumberingRows(Box::new(RowIndex::new(pattern.shape, pattern.tiles())))
                }
            },
            Stage::NumberingRows(mut row_index) => {
                match row_index.number_rows(SETS_NUMBERED_PER_STEP) {
                    true => make_move_tables(row_index.into()),
                    false => Stage::NumberingRows(row_index),
                }
            }
            Stage::MakingMoveTables(row_index, mut tables) => {
                match tables.extend(MOVE_TABLE_WORDS_PER_STEP) {
                    true => {
                        let search = TableSearch::new(pattern, row_index, *tables);
                        Stage::Searching(Layer::new(Arc::new(search), 0, 0))
                    }
                    false => Stage::MakingMoveTables(row_index, tables),
                }
            }
            Stage::Searching(layer) if layer.found > layer.found_before => {
                Stage::Searching(Layer::new(layer.search, layer.distance + 1, layer.found))
            }
            Stage::Searching(layer) => {
                let search = Arc::into_inner(layer.search).expect("every step has finished");
                let (row_index, rows) = (Arc::clone(&search.row_index), search.into_entries());
                let transposition = Transposition::new(&rows, permutations(row_index.tiles));
                Stage::Transposing(row_index, rows, transposition)
            }
            Stage::Transposing(row_index, rows, mut transposition) => {
                let rank =
                    |bit| permutation_at(bit, row_index.tiles).map(|each| each.rank() as usize);
                if transposition.step(&rows, rank) {
                    let bits = transposition.target;
                    Stage::Done(Table { pattern, row_index, bits })
                } else {
                    Stage::Transposing(row_index, rows, transposition)
                }
            }
        };
    }
}
