use std::thread;

use super::{placement::permutations, *};
use crate::{
    puzzle::Shape,
    sys::bits::PORTABLE,
    tables::{BuildStep, Footprint, TableId},
};

impl PatternDatabase {
    /// Every layout of 11 to 25 cells.
    pub(crate) fn layouts() -> impl Iterator<Item = Layout> {
        let sides = (2..=12).flat_map(|width| (2..=width).map(move |height| (width, height)));
        let shapes = sides.map(|(width, height)| Shape::new(width, height).unwrap());
        shapes.filter(|shape| (11..=25).contains(&shape.cells())).flat_map(Layout::all)
    }

    /// Tables that take no time to build, for a layout that has up to four such groups.
    pub(crate) fn with_groups_of(tiles: usize, layout: Layout) -> PatternDatabase {
        let plan = plan_with_groups_of(tiles, layout);
        let tables: Vec<_> = build(&plan).map(Arc::new).collect();
        PatternDatabase::of_plans(&[plan], &tables)
    }
}

fn build(plan: &Plan) -> impl Iterator<Item = PatternTable> {
    plan.patterns.iter().map(|&pattern| PatternBuild::new(pattern, [].iter()).finish())
}

/// Groups of consecutive tiles, along the rows in one partition and down the columns in the other.
fn plan_with_groups_of(size: usize, layout: Layout) -> Plan {
    let shape = layout.shape();
    let by_rows: Vec<_> = shape.each_cell().filter(|&cell| cell != layout.blank()).collect();
    let mut by_columns = by_rows.clone();
    by_columns.sort_by_key(|&cell| shape.column(cell));
    let letters = |homes: Vec<u8>| {
        let mut letters = vec![b'.'; shape.cells()];
        for (at, home) in homes.into_iter().enumerate() {
            letters[home as usize] = b'a' + (at / size) as u8;
        }
        letters
    };
    Plan::with_partitions(layout, [by_rows, by_columns].map(letters))
}

fn corner(size: &str) -> Layout {
    Layout::corner(size.parse().unwrap())
}

#[test]
fn every_partition_holds_each_tile_once() {
    for layout in PatternDatabase::layouts().filter(|layout| layout.shape().to_string() != "4x3") {
        let tiles = ((1 << layout.shape().cells()) - 1) ^ 1 << layout.blank();
        let listed = catalogue::plans(layout.shape()).iter().filter(|plan| plan.layout == layout);
        for groups in listed.cloned().chain([Plan::new(layout)]).flat_map(|plan| plan.partitions) {
            assert!(groups.len() <= MAX_GROUPS, "{layout}");
            let homes: u32 = groups.iter().map(|group| group.homes).sum();
            assert_eq!(homes, tiles, "{layout}");
        }
    }
}

#[test]
fn tables_stay_within_their_stated_sizes() {
    for layout in PatternDatabase::layouts() {
        let most = if layout.shape().cells() <= 16 { 200 } else { 512 };
        let footprint = Footprint::of(&TableId::of_layout(layout), &[]);
        assert!(footprint.ready <= most * 1_000_000, "{layout}");
        assert!(footprint.peak <= 700_000_000, "{layout}");
    }
}

#[test]
fn groups_of_every_size_get_exact_tables() {
    for size in 3..=8 {
        for table in build(&plan_with_groups_of(size, corner("4x3"))) {
            assert_eq!(verify(&table), Ok(()), "groups of {size}");
        }
    }
}

#[test]
fn every_small_layout_gets_exact_tables() {
    for layout in PatternDatabase::layouts().filter(|layout| layout.shape().cells() <= 16) {
        for table in build(&plan_with_groups_of(4, layout)) {
            assert_eq!(verify(&table), Ok(()), "{layout}");
        }
    }
}

#[test]
fn verifying_finds_any_flipped_bit() {
    let mut rng = fastrand::Rng::with_seed(1);
    for mut table in build(&plan_with_groups_of(4, corner("4x3"))) {
        let (rows, ranks) = (table.row_index.rows(), permutations(table.row_index.tiles));
        let goal = (table.row_index.row(table.pattern.homes, table.pattern.blank), 0);
        let others = std::iter::repeat_with(|| (rng.usize(..rows), rng.usize(..ranks)));
        for (row, rank) in others.take(50).chain([goal]) {
            let word = table.bits.start(rank) + row / 64;
            table.bits.words[word] ^= 1 << (row % 64);
            assert!(verify(&table).is_err(), "row {row}, rank {rank}");
            table.bits.words[word] ^= 1 << (row % 64);
        }
    }
}

#[test]
fn threads_and_the_portable_path_build_the_same_tables() {
    let pattern = of_layout(corner("6x2"))[0];
    let alone = PatternBuild::new(pattern, [].iter()).finish();
    let build = PatternBuild::new(pattern, [].iter());
    assert_eq!(build.progress(), 0.0);
    let work = || {
        PORTABLE.set(true);
        let mut progress = 0.0;
        loop {
            match build.step() {
                BuildStep::Worked => {}
                BuildStep::Blocked => thread::yield_now(),
                BuildStep::Done => return,
            }
            assert!(std::mem::replace(&mut progress, build.progress()) <= progress);
        }
    };
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(work);
        }
    });
    assert_eq!(build.progress(), 1.0);
    assert!(build.finish().bits.words[..] == alone.bits.words[..]);
    assert_eq!(size_of_val(&alone.bits.words[..]), pattern.table_bytes());
}
