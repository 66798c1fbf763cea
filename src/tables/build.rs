//! Building a table in short steps, so that a build can share the workers with searches.

use parking_lot::Mutex;

use super::{
    Table, TableId,
    cliques::CliqueBuild,
    exact::{ExactTable, distances::DistanceTable, one_bit::OneBitBuild},
    patterns::PatternBuild,
};

/// What a call of [`TableBuild::step`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildStep {
    /// It did some of the work.
    Worked,
    /// There is nothing to do until other threads finish their steps.
    Blocked,
    /// The table is complete.
    Done,
}

/// A table while it is being built.
pub enum TableBuild {
    /// The table, and whether it is complete.
    Distances(Mutex<(DistanceTable, bool)>),
    OneBit(Mutex<OneBitBuild>),
    Pattern(PatternBuild),
    Cliques(Box<Mutex<CliqueBuild>>),
}

impl TableBuild {
    /// A build that has done nothing yet. It shares the index of one of `others` if it can.
    pub fn new(id: TableId, others: &[Table]) -> TableBuild {
        match id {
            TableId::Distances(layout) => {
                TableBuild::Distances(Mutex::new((DistanceTable::begin(layout), false)))
            }
            TableId::OneBit(layout) => TableBuild::OneBit(Mutex::new(OneBitBuild::new(layout))),
            TableId::Cliques(pattern) => {
                TableBuild::Cliques(Mutex::new(CliqueBuild::new(pattern)).into())
            }
            TableId::Pattern(pattern) => {
                let others = others.iter().filter_map(Table::pattern);
                TableBuild::Pattern(PatternBuild::new(pattern, others))
            }
        }
    }

    /// Whether several threads can take steps at the same time.
    pub fn is_parallel(&self) -> bool {
        matches!(self, TableBuild::Pattern(_))
    }

    /// Does a fraction of a millisecond of the work.
    pub fn step(&self) -> BuildStep {
        let is_done = match self {
            TableBuild::Distances(build) => {
                let (table, is_done) = &mut *build.lock();
                *is_done = *is_done || !table.grow();
                *is_done
            }
            TableBuild::OneBit(build) => {
                let mut build = build.lock();
                if !build.is_done() {
                    build.step();
                }
                build.is_done()
            }
            TableBuild::Cliques(build) => {
                let mut build = build.lock();
                if !build.is_done() {
                    build.step();
                }
                build.is_done()
            }
            TableBuild::Pattern(build) => return build.step(),
        };
        if is_done { BuildStep::Done } else { BuildStep::Worked }
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        match self {
            TableBuild::Distances(build) => u8::from(build.lock().1).into(),
            TableBuild::OneBit(build) => build.lock().progress(),
            TableBuild::Cliques(build) => build.lock().progress(),
            TableBuild::Pattern(build) => build.progress(),
        }
    }

    /// The table. Any steps that remain are done first, on this thread.
    pub fn finish(self) -> Table {
        while self.step() == BuildStep::Worked {}
        match self {
            TableBuild::Distances(build) => {
                Table::Exact(ExactTable::Distances(build.into_inner().0.into()))
            }
            TableBuild::OneBit(build) => {
                Table::Exact(ExactTable::OneBit(build.into_inner().finish().into()))
            }
            TableBuild::Cliques(build) => Table::Cliques(build.into_inner().finish().into()),
            TableBuild::Pattern(build) => Table::Pattern(build.finish().into()),
        }
    }
}
