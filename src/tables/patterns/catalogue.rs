//! The catalogue: every division of a 5×5 board into four compact groups of six, for every goal class.
//!
//! No partition is good for all boards. Given the best four for its start and its goal, a board takes
//! about 0.6 times the nodes that it takes with its classes' own. Some hundreds of partitions share
//! forty tables, because the same few groups recur in them, mirrored and rotated.

use std::{collections::BTreeSet, sync::LazyLock};

use super::{placement::CellSet, plan::Plan, row_index::CellMasks};
use crate::{
    puzzle::{Layout, Shape},
    sys::bits::ones,
};

const GROUP_TILES: u32 = 6;

/// A group is compact if its outline is no longer than this, with or without the blank's home. A 2×3
/// rectangle has 10.
const LONGEST_OUTLINE: u32 = 12;

/// The plan of each of a shape's goal classes. Only 5×5 has any.
pub fn plans(shape: Shape) -> &'static [Plan] {
    static PLANS: LazyLock<Vec<Plan>> = LazyLock::new(|| {
        let layouts = Layout::all(Shape::new(5, 5).expect("it is a shape"));
        layouts.map(|layout| Plan::with_groups(layout, partitions(layout))).collect()
    });
    if (shape.width(), shape.height()) == (5, 5) { &PLANS } else { &[] }
}

fn partitions(layout: Layout) -> Vec<Vec<CellSet>> {
    let (shape, blank) = (layout.shape(), 1 << layout.blank());
    let masks = CellMasks::new(shape);
    let outline = |cells: CellSet| -> u32 {
        ones(cells).map(|cell| 4 - (masks.around(1 << cell) & cells).count_ones()).sum()
    };
    let mut connected: BTreeSet<CellSet> = shape.each_cell().map(|cell| 1 << cell).collect();
    let mut groups = BTreeSet::new();
    for _ in 0..GROUP_TILES {
        let grown =
            |cells: CellSet| ones(masks.around(cells) & !cells).map(move |cell| cells | 1 << cell);
        connected = connected.into_iter().flat_map(grown).collect();
        let compact = connected.iter().filter(|&&cells| outline(cells) <= LONGEST_OUTLINE);
        groups.extend(
            compact.map(|cells| cells & !blank).filter(|cells| cells.count_ones() == GROUP_TILES),
        );
    }
    covers(((1 << shape.cells()) - 1) ^ blank, &groups)
}

/// Every way to cover `cells` exactly with some of `groups`.
fn covers(cells: CellSet, groups: &BTreeSet<CellSet>) -> Vec<Vec<CellSet>> {
    let Some(first) = ones(cells).next() else { return vec![Vec::new()] };
    let fitting = groups.iter().filter(|&group| group >> first & 1 == 1 && group & !cells == 0);
    let with = |&group: &CellSet| {
        covers(cells ^ group, groups).into_iter().map(move |rest| [vec![group], rest].concat())
    };
    fitting.flat_map(with).collect()
}
