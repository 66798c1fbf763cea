use rustc_hash::FxHashMap;

use super::*;
use crate::{
    puzzle::{Metric, Shape},
    tables::patterns::Flaw,
};

/// The colours on the cells, with `None` for the blank.
type Colours = Vec<Option<u8>>;

/// The positions of a board's clique along an axis.
fn clique(shape: Shape, board: &Colours, axis: Axis) -> Vec<Colours> {
    let blank = board.iter().position(Option::is_none).unwrap() as Cell;
    let cells: Vec<_> = axis.cells(shape, axis.line(shape, blank)).collect();
    let with_blank_at = |place| {
        let mut line: Colours = cells.iter().map(|&cell| board[cell as usize]).collect();
        line.retain(Option::is_some);
        line.insert(place, None);
        let mut board = board.clone();
        cells.iter().zip(line).for_each(|(&cell, colour)| board[cell as usize] = colour);
        board
    };
    (0..cells.len()).map(with_blank_at).collect()
}

#[test]
fn every_entry_is_the_distance_that_a_plain_search_finds_and_a_flipped_bit_is_caught() {
    for (size, row, colours) in
        [("4x3", 1, 0x221_0000_0010), ("2x4", 0, 0x432_1100), ("5x2", 1, 0x3_2110_0002)]
    {
        let pattern = CliquePattern { shape: size.parse().unwrap(), row, colours };
        let (shape, mut table) = (pattern.shape, CliqueBuild::new(pattern).finish());
        let mut goal: Colours =
            (0..shape.cells() as u8 - 1).map(|n| Some(pattern.colour(n))).collect();
        goal.insert(row as usize * shape.width(), None);
        let mut distances = FxHashMap::from_iter([((goal.clone(), 0), 0)]);
        let mut layer = vec![goal];
        for distance in 0.. {
            let axis = Axis::Row.turned(distance);
            for board in std::mem::take(&mut layer) {
                let tiles = shape.each_cell().zip(board.iter().map(|colour| colour.unwrap_or(0)));
                let blank = board.iter().position(Option::is_none).unwrap() as Cell;
                assert_eq!(
                    table.distance(Arrangement::new(shape, tiles), blank, axis),
                    distance as u8
                );
                for member in clique(shape, &board, axis) {
                    let first = clique(shape, &member, axis.across()).remove(0);
                    distances.entry((first.clone(), axis.across() as u8)).or_insert_with(|| {
                        layer.push(first);
                        distance + 1
                    });
                }
            }
            if layer.is_empty() {
                break;
            }
        }
        assert_eq!(distances.len(), (shape.width() + shape.height()) * pattern.sequences());
        assert_eq!(table.verify(), Ok(()));
        let goal = table.goal();
        table.words[goal / 64] ^= 1 << (goal % 64);
        assert_eq!(table.verify(), Err(Flaw::Wrong { distance: 0 }));
        table.words[goal / 64] ^= 1 << (goal % 64);
        let last = table.words.len() - pattern.words_per_line();
        table.words[last] ^= 1;
        assert!(matches!(table.verify(), Err(Flaw::Wrong { distance }) if distance % 2 == 1));
    }
}

#[test]
fn every_drawing_colours_each_tile_with_few_enough_colours() {
    let shapes = Shape::all().filter(|shape| (11..=16).contains(&shape.cells()));
    for pattern in shapes.flat_map(Layout::all).flat_map(|l| of_layout(l.in_metric(Metric::Multi)))
    {
        assert_eq!(pattern.counts().iter().sum::<usize>(), pattern.tiles(), "{pattern:x?}");
        assert_eq!(pattern.colours >> (4 * pattern.tiles()), 0, "{pattern:x?}");
        assert!(pattern.counts().len() <= ranking::COLOURS && pattern.table_bytes() < 30_000_000);
    }
}
