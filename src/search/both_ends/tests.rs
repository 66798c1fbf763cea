//! These test the search alone. A beam's solution would hide a path that it had lost.

use std::{collections::VecDeque, time::Duration};

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{split::Grid, *};
use crate::{
    puzzle::{Layout, Shape},
    search::{Bounds, Lease, MemoryBudget, Search, SearchStatus, TimeSlice, testing::finish},
    sys::bits::PORTABLE,
    tables::{PatternDatabase, Table, TableBuild, TableId, TableSet, Tables},
};

/// The tables of each of a shape's classes.
struct Databases(FxHashMap<Layout, Arc<PatternDatabase>>);

impl Databases {
    fn weak(size: &str, tiles: usize) -> Databases {
        let weak = |layout| (layout, Arc::new(PatternDatabase::with_groups_of(tiles, layout)));
        Databases(Layout::all(size.parse().unwrap()).map(weak).collect())
    }

    fn real(size: &str) -> Databases {
        let mut built = std::collections::BTreeMap::<TableId, Table>::new();
        let real = |layout| {
            let mut table =
                |id| built.entry(id).or_insert_with(|| TableBuild::new(id, &[]).finish()).clone();
            let tables: Vec<_> = TableId::of_layout(layout).into_iter().map(&mut table).collect();
            let Tables::Heuristic(database) = Tables::new(layout, &tables) else { unreachable!() };
            (layout, database)
        };
        Databases(Layout::all(size.parse().unwrap()).map(real).collect())
    }

    fn candidates(&self, start: &Position) -> [Vec<Partition>; 2] {
        [start, &Position::goal(start.layout())]
            .map(|end| self.0[&end.layout_as_goal()].toward(end))
    }

    fn ends(&self, start: &Position) -> [End; 2] {
        End::both(start, self.candidates(start).each_ref().map(|all| [&all[0], &all[1]]))
    }

    fn forward_distance(&self, start: &Position) -> u32 {
        let lease = Lease::alone(1 << 30);
        let mut search =
            bounded::with_patterns(&self.0[&start.layout()], start, Bounds::OPEN, lease);
        let SearchStatus::Solved(moves) = finish(&mut *search, 0, Duration::from_secs(1)) else {
            panic!()
        };
        moves.len() as u32
    }
}

fn census(ends: &[End; 2], bound: u32, width: usize) -> [Census; 2] {
    survey(&Survey::new(vec![ends.clone()], Region::all(ends, bound), width, 1)).remove(0)
}

fn survey(survey: &Survey) -> Vec<[Census; 2]> {
    std::iter::repeat_with(|| survey.run(TimeSlice::of(Duration::ZERO))).flatten().next().unwrap()
}

/// Any split at all: everything from one end, everything from the other, or a random staircase.
fn any_split(ends: &[End; 2], bound: u32, rng: &mut Rng) -> Split {
    let grid = Grid::new(bound, ends.each_ref().map(|end| end.root().cost().f));
    let ([rows, columns], kind) = (grid.size(), rng.usize(..8));
    let width = |_| if kind < 2 { kind * columns } else { rng.usize(..=columns) };
    let mut widths: Vec<_> = (0..rows).map(width).collect();
    widths.sort_by(|a, b| b.cmp(a));
    grid.split(&widths, rng.usize(..2), [0.0; 2])
}

fn meeting(ends: &[End; 2], split: Split, filter_bytes: usize, memory: usize) -> Meeting {
    let mut lease = Lease::alone(filter_bytes);
    lease.resize(filter_bytes).unwrap();
    Meeting::new(ends.clone(), split, lease, &MemoryBudget::new(memory, memory))
}

/// Checks that there is no solution at 2 below the distance, and that one is found at it and above it.
fn check(start: &Position, distance: u32, mut search: impl FnMut(u32) -> SearchStatus) {
    if let Some(bound) = distance.checked_sub(2) {
        assert_eq!(search(bound), SearchStatus::AboveUpperBound, "{start:?}");
    }
    for bound in [distance, distance + 2] {
        let SearchStatus::Solved(moves) = search(bound) else { panic!("{start:?} at {bound}") };
        assert!(moves.len() as u32 <= bound && start.is_solved_by(&moves), "{start:?}");
    }
}

/// Every solvable position and its distance, by plain breadth-first search.
fn every_position(layout: Layout) -> Vec<(Position, u32)> {
    let mut distances = FxHashMap::from_iter([(Position::goal(layout), 0)]);
    let mut queue = VecDeque::from([Position::goal(layout)]);
    while let Some(position) = queue.pop_front() {
        for step in position.shape().moves(position.blank()) {
            let (mut next, distance) = (position.clone(), distances[&position] + 1);
            next.slide(step);
            distances.entry(next.clone()).or_insert_with(|| (queue.push_back(next), distance).1);
        }
    }
    distances.into_iter().collect()
}

fn check_every_board(size: &str, layouts: usize) {
    let (databases, mut rng) = (Databases::weak(size, 2), Rng::with_seed(1));
    for layout in Layout::all(size.parse().unwrap()).take(layouts) {
        for (start, distance) in every_position(layout) {
            let ends = databases.ends(&start);
            check(&start, distance, |bound| {
                let (split, filter) =
                    (any_split(&ends, bound, &mut rng), [8, 4096, 4096][rng.usize(..3)]);
                finish(&mut meeting(&ends, split, filter, 1 << 24), 0, Duration::ZERO)
            });
        }
    }
}

#[test]
fn every_board_of_up_to_eight_cells_is_solved_at_its_distance_and_not_below_with_any_split() {
    check_every_board("3x2", 2);
    check_every_board("4x2", 1);
}

/// Boards of any class of goal, checked against the forward search under all kinds of conditions.
fn check_walks(databases: &Databases, shape: Shape, count: usize, steps: usize) {
    let (mut rng, layouts) = (Rng::with_seed(2), Layout::all(shape).collect::<Vec<_>>());
    let mut most_nodes = 0;
    for round in 0..count {
        let start =
            Position::scrambled(layouts[round % layouts.len()], steps + round % 2, &mut rng);
        let (ends, distance) = (databases.ends(&start), databases.forward_distance(&start));
        let censuses = census(&ends, distance + 2, 2);
        PORTABLE.set(round % 8 == 0);
        check(&start, distance, |bound| {
            let filter = [8, 256, 1 << 16, 1 << 16][rng.usize(..4)];
            let split = match rng.bool() {
                true => any_split(&ends, bound, &mut rng),
                false => Split::best(&censuses, bound, filter),
            };
            // With little memory the tree is small, so nearly all of the search is depth first.
            let mut search = meeting(&ends, split, filter, [1 << 20, 1 << 30][rng.usize(..2)]);
            let helpers = [0, 0, 1, 3][rng.usize(..4)];
            let status = finish(&mut search, helpers, Duration::from_micros(rng.u64(..200)));
            most_nodes = most_nodes.max(search.nodes());
            status
        });
    }
    assert!(most_nodes > 200_000, "no search reached its depth-first phase");
}

#[test]
fn the_split_the_filter_the_threads_and_the_pauses_never_change_a_4x4_distance() {
    check_walks(&Databases::weak("4x4", 4), "4x4".parse().unwrap(), 200, 60);
}

#[test]
fn the_split_the_filter_the_threads_and_the_pauses_never_change_a_5x4_distance() {
    check_walks(&Databases::weak("5x4", 5), "5x4".parse().unwrap(), 200, 56);
}

#[test]
fn nor_do_they_change_a_distance_on_two_long_rows() {
    check_walks(&Databases::weak("9x2", 5), "9x2".parse().unwrap(), 30, 130);
}

#[test]
fn a_search_that_is_dropped_at_any_pause_gives_all_its_memory_back() {
    let (databases, mut rng) = (Databases::weak("4x4", 4), Rng::with_seed(3));
    let start = Position::random(Layout::corner("4x4".parse().unwrap()), &mut rng);
    let (ends, bound) = (databases.ends(&start), databases.forward_distance(&start) - 2);
    let (memory, censuses) = (MemoryBudget::new(1 << 30, 1 << 30), census(&ends, bound, 4));
    for pauses in 0..60 {
        let mut lease = memory.lease();
        lease.resize(1 << 16).unwrap();
        let mut search =
            Meeting::new(ends.clone(), Split::best(&censuses, bound, 1 << 16), lease, &memory);
        let is_paused =
            |_: &_| search.run(TimeSlice::of(Duration::ZERO)) == Ok(SearchStatus::Paused);
        (0..pauses).take_while(is_paused).count();
        assert!(memory.used() > 0);
        drop(search);
        assert_eq!(memory.used(), 0);
    }
}

#[test]
fn a_census_predicts_the_nodes_and_less_memory_only_adds_to_them() {
    let (databases, mut rng) = (Databases::weak("4x4", 4), Rng::with_seed(4));
    for _ in 0..6 {
        let start = Position::random(Layout::corner("4x4".parse().unwrap()), &mut rng);
        let (ends, bound) = (databases.ends(&start), databases.forward_distance(&start) - 2);
        let censuses = census(&ends, bound, 128);
        let (ample, tight) =
            (Split::best(&censuses, bound, 1 << 30), Split::best(&censuses, bound, 64));
        assert!(tight.nodes() >= ample.nodes() && tight.filter_bytes() <= 3 * 64);
        let (predicted, bytes) = (ample.nodes(), ample.filter_bytes());
        let mut search = meeting(&ends, ample, bytes, 1 << 30);
        assert_eq!(finish(&mut search, 0, Duration::from_secs(1)), SearchStatus::AboveUpperBound);
        assert!(
            (0.66..1.5).contains(&(search.nodes() as f64 / predicted)),
            "{predicted} {}",
            search.nodes()
        );
    }
}

#[test]
fn a_tournament_prefers_strong_partitions_to_weak_ones() {
    let (weak, strong) = (Databases::weak("5x3", 4), Databases::real("5x3"));
    let mut rng = Rng::with_seed(5);
    for _ in 0..4 {
        let start = Position::random(Layout::corner("5x3".parse().unwrap()), &mut rng);
        let (ends, distance) = (weak.ends(&start), strong.forward_distance(&start));
        let mut candidates = weak.candidates(&start);
        candidates
            .iter_mut()
            .zip(strong.candidates(&start))
            .for_each(|(all, more)| all.extend(more));
        let before = Split::best(&census(&ends, distance, 64), distance, 1 << 30);
        let mut tournament = Tournament::new(&ends, &before, candidates, 2000, 256);
        while let Some(round) = tournament.next_round() {
            tournament.record(&survey(&round));
        }
        let (ends, censuses) = (tournament.ends(), census(&tournament.ends(), distance + 2, 64));
        assert!(Split::best(&censuses, distance, 1 << 30).nodes() < before.nodes() / 2.0);
        check(&start, distance, |bound| {
            let mut search =
                meeting(&ends, Split::best(&censuses, bound, 1 << 16), 1 << 16, 1 << 30);
            finish(&mut search, 0, Duration::from_secs(1))
        });
    }
}

#[test]
#[ignore = "needs SLIDESOLVE_TEST_DATA, and builds the catalogue"]
fn any_partitions_of_the_catalogue_give_published_5x5_lengths() {
    let (shape, mut rng) = ("5x5".parse().unwrap(), Rng::with_seed(6));
    let set = TableSet::Catalogue(shape);
    let build = |ids: &[TableId]| {
        let first = TableBuild::new(ids[0], &[]).finish();
        let rest =
            ids[1..].iter().map(|&id| TableBuild::new(id, std::slice::from_ref(&first)).finish());
        rest.chain([first.clone()]).collect::<Vec<_>>()
    };
    let Tables::Heuristic(catalogue) = Tables::new(set, &build(&set.ids())) else { unreachable!() };
    let databases =
        Databases(Layout::all(shape).map(|layout| (layout, catalogue.clone())).collect());

    let folder = std::env::var("SLIDESOLVE_TEST_DATA").unwrap();
    let text = std::fs::read_to_string(format!("{folder}/uniform24.tsv")).unwrap();
    let mut rows: Vec<Vec<_>> =
        text.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    rows.sort_by_key(|row| row[6].parse::<u64>().unwrap());
    for row in &rows[..5] {
        let homes = row[3].split(' ').map(|tile| tile.parse().unwrap());
        let (start, distance) =
            (Position::from_homes(Layout::corner(shape), homes), row[5].parse().unwrap());
        let candidates = databases.candidates(&start);
        let ends = End::both(
            &start,
            candidates.each_ref().map(|all| [(); 2].map(|()| rng.choice(all).unwrap())),
        );
        let censuses = census(&ends, distance, 16);
        let mut search = |bound| {
            let split = Split::best(&censuses, bound, 1 << 26);
            finish(
                &mut meeting(&ends, split, 1 << 26, 1 << 30),
                rng.usize(..2),
                Duration::from_millis(1),
            )
        };
        assert_eq!(search(distance - 2), SearchStatus::AboveUpperBound, "{}", row[0]);
        let SearchStatus::Solved(moves) = search(distance) else { panic!("{}", row[0]) };
        assert!(moves.len() as u32 == distance && start.is_solved_by(&moves));
    }
}
