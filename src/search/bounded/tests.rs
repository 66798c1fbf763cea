use std::time::Duration;

use pathfinding::prelude::bfs_bidirectional;

use super::*;
use crate::{
    puzzle::{Layout, Move, Shape},
    search::{Algorithm, MemoryBudget, OutOfMemory, SearchStatus, TimeSlice, testing},
    sys::bits::PORTABLE,
    tables::{Table, Tables},
};

fn lease() -> Lease {
    Lease::alone(1 << 30)
}

/// Runs a search to its end, pausing it as often as it can be paused.
fn finish(mut search: Box<dyn Search>) -> SearchStatus {
    testing::finish(&mut *search, 0, Duration::ZERO)
}

fn solution(search: Box<dyn Search>) -> Vec<Move> {
    match finish(search) {
        SearchStatus::Solved(moves) => moves,
        other => panic!("{other:?}"),
    }
}

fn true_distance(position: &Position) -> u32 {
    let neighbours = |position: &Position| {
        let position = position.clone();
        position.shape().moves(position.blank()).map(move |step| {
            let mut next = position.clone();
            next.slide(step);
            next
        })
    };
    let goal = Position::goal(position.layout());
    let path = bfs_bidirectional(position, &goal, neighbours, neighbours);
    path.unwrap().len() as u32 - 1
}

/// Checks a search's answer, and that it respects bounds on either side of that answer.
fn check(position: &Position, start: impl Fn(Bounds) -> Box<dyn Search>) {
    let distance = true_distance(position);
    assert!(start(Bounds::OPEN).lower_bound() <= distance);
    let lowers = [0, distance.saturating_sub(1), distance];
    for (lower, upper) in lowers.into_iter().zip([u32::MAX, distance + 1, distance]) {
        let moves = solution(start(Bounds { lower, upper, ..Bounds::OPEN }));
        assert_eq!(moves.len() as u32, distance, "{position:?}");
        assert!(position.is_solved_by(&moves));
    }
    if let Some(upper) = distance.checked_sub(1) {
        let too_low = start(Bounds { lower: 0, upper, ..Bounds::OPEN });
        assert_eq!(finish(too_low), SearchStatus::AboveUpperBound);
    }
}

#[test]
fn manhattan_search_agrees_with_breadth_first_search_on_any_shape() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..400 {
        let side = if round % 4 == 0 { 16 } else { 4 };
        let shape = Shape::new(rng.usize(2..=side), rng.usize(2..=side)).unwrap();
        let layout = rng.choice(Layout::all(shape).collect::<Vec<_>>()).unwrap();
        let longest = match shape.cells() {
            ..=9 => 200,
            10..=16 => 24,
            _ => 14,
        };
        let position = Position::scrambled(layout, rng.usize(..longest), &mut rng);
        check(&position, |bounds| with_manhattan(&position, bounds, lease()));
    }
}

#[test]
fn threads_that_share_a_manhattan_search_find_the_same_path_as_one() {
    let (layout, mut rng) =
        (Layout::corner(Shape::new(6, 6).unwrap()), fastrand::Rng::with_seed(6));
    let mut most_nodes = 0;
    for steps in 10..56 {
        let position = Position::scrambled(layout, steps, &mut rng);
        let start = || with_manhattan(&position, Bounds::OPEN, lease());
        let mut shared = start();
        assert_eq!(testing::finish(&mut *shared, 3, Duration::ZERO), finish(start()));
        most_nodes = most_nodes.max(shared.nodes());
    }
    assert!(most_nodes > 100_000, "no search was long enough to share");
}

#[test]
fn forty_move_walks_on_the_largest_board_are_solved() {
    let mut rng = fastrand::Rng::with_seed(2);
    for layout in Layout::all(Shape::new(16, 16).unwrap()) {
        let position = Position::scrambled(layout, 40, &mut rng);
        let moves = solution(with_manhattan(&position, Bounds::OPEN, lease()));
        assert!(moves.len() <= 40 && position.is_solved_by(&moves));
    }
}

#[test]
fn pattern_search_agrees_with_breadth_first_search_on_every_small_layout() {
    let mut rng = fastrand::Rng::with_seed(3);
    for layout in PatternDatabase::layouts().filter(|layout| layout.shape().cells() <= 16) {
        let tables = Arc::new(PatternDatabase::with_groups_of(4, layout));
        for steps in 0..24 {
            let position = Position::scrambled(layout, steps, &mut rng);
            check(&position, |bounds| with_patterns(&tables, &position, bounds, lease()));
        }
    }
}

/// A shortest solution by a layout's real tables, after replaying it.
fn solution_by(tables: &Tables, position: &Position) -> Vec<Move> {
    let moves = match tables {
        Tables::Exact(table) => table.solve(position),
        Tables::Cliques(_) => unreachable!("the metric is single-tile"),
        Tables::Heuristic(tables) => {
            solution(with_patterns(tables, position, Bounds::OPEN, lease()))
        }
    };
    assert!(position.is_solved_by(&moves), "{position:?}");
    moves
}

#[test]
fn the_real_tables_of_twelve_cells_agree_with_the_other_searches() {
    let mut rng = fastrand::Rng::with_seed(4);
    for size in ["4x3", "6x2"] {
        let layout = Layout::all(size.parse().unwrap()).last().unwrap();
        let tables = Tables::build(layout);
        for steps in 0..24 {
            let near = Position::scrambled(layout, steps, &mut rng);
            assert_eq!(solution_by(&tables, &near).len() as u32, true_distance(&near));
            let far = Position::random(layout, &mut rng);
            let plain = solution(with_manhattan(&far, Bounds::OPEN, lease()));
            assert_eq!(solution_by(&tables, &far).len(), plain.len(), "{far:?}");
        }
    }
}

/// Builds a layout's tables and verifies them. Then compares their solutions with those of
/// breadth-first search on short walks, and of the table-free search on longer ones.
fn check_real_tables(layout: Layout) {
    let built = Table::build_all(layout);
    // The 4×3 tables take longest to verify, and differ from each other only in their goal.
    if layout.shape().to_string() != "4x3" || layout.blank() == 5 {
        built.iter().for_each(|table| assert_eq!(table.verify(), Ok(()), "{layout}"));
    }
    let (tables, mut rng) = (Tables::new(layout, &built), fastrand::Rng::with_seed(1));
    for steps in 0..48 {
        let position = Position::scrambled(layout, steps, &mut rng);
        let reference = match steps {
            ..28 => Algorithm::BidirectionalBfs.start(&position, Bounds::OPEN, lease()),
            _ => with_manhattan(&position, Bounds::OPEN, lease()),
        };
        let shortest = solution(reference).len();
        assert_eq!(solution_by(&tables, &position).len(), shortest, "{position:?}");
    }
}

#[test]
#[ignore = "builds large tables"]
fn every_goal_of_up_to_16_cells_gets_shortest_solutions() {
    for size in ["6x2", "4x3", "7x2", "5x3", "8x2", "4x4"] {
        Layout::all(size.parse().unwrap()).for_each(check_real_tables);
    }
}

#[test]
#[ignore = "builds large tables"]
fn the_innermost_goal_of_larger_shapes_gets_shortest_solutions() {
    for size in ["9x2", "6x3", "5x4", "7x3", "5x5"] {
        check_real_tables(Layout::all(size.parse().unwrap()).last().unwrap());
    }
}

/// Weak tables, and boards on which most searches with them outgrow their tree.
fn hard_boards() -> (Arc<PatternDatabase>, Vec<Position>) {
    let mut rng = fastrand::Rng::with_seed(5);
    let layout = Layout::corner(Shape::new(4, 4).unwrap());
    let boards = (0..8).map(|_| Position::scrambled(layout, 150, &mut rng));
    (Arc::new(PatternDatabase::with_groups_of(4, layout)), boards.collect())
}

#[test]
fn the_path_depends_on_neither_the_slices_nor_the_threads_nor_the_processor() {
    let (tables, boards) = hard_boards();
    let mut most_nodes = 0;
    for position in &boards {
        let start = || with_patterns(&tables, position, Bounds::OPEN, lease());
        PORTABLE.set(true);
        let moves = solution(start());
        assert!(position.is_solved_by(&moves));
        PORTABLE.set(false);
        let mut whole = start();
        let result = whole.run(TimeSlice::of(Duration::from_secs(3600)));
        assert_eq!(result, Ok(SearchStatus::Solved(moves)));
        assert_eq!(result, Ok(testing::finish(&mut *start(), 3, Duration::from_micros(50))));
        most_nodes = most_nodes.max(whole.nodes());
    }
    assert!(most_nodes > 200_000, "no search reached its depth-first phase");
}

#[test]
fn a_small_lease_costs_time_but_not_the_answer() {
    let (tables, boards) = hard_boards();
    for position in &boards {
        let start = |lease| with_patterns(&tables, position, Bounds::OPEN, lease);
        let shortest = solution(start(lease())).len();
        let memory = MemoryBudget::new(400_000, 400_000);
        let moves = solution(start(memory.lease()));
        assert!(moves.len() == shortest && position.is_solved_by(&moves));
        assert_eq!(memory.used(), 0);
    }
    let mut starved = with_patterns(&tables, &boards[0], Bounds::OPEN, Lease::alone(100));
    assert_eq!(starved.run(TimeSlice::of(Duration::ZERO)), Err(OutOfMemory));
}
