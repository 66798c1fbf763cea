//! The rules of the puzzle, written again so that they share no code with the product.

use std::collections::{HashMap, VecDeque};

pub fn standard(cells: usize) -> Vec<u8> {
    (1..=cells).map(|tile| (tile % cells) as u8).collect()
}

/// The board after the blank makes these moves, unless one is illegal.
pub fn play(width: usize, board: &[u8], moves: &str) -> Option<Vec<u8>> {
    let mut board = board.to_vec();
    let mut blank = board.iter().position(|&tile| tile == 0)?;
    for letter in moves.chars() {
        let next = match letter {
            'U' if blank >= width => blank - width,
            'D' if blank + width < board.len() => blank + width,
            'L' if blank % width > 0 => blank - 1,
            'R' if blank % width + 1 < width => blank + 1,
            _ => return None,
        };
        board.swap(blank, next);
        blank = next;
    }
    Some(board)
}

pub const LETTERS: [&str; 4] = ["U", "D", "L", "R"];

pub fn walk(width: usize, goal: &[u8], steps: usize, rng: &mut fastrand::Rng) -> Vec<u8> {
    let (mut board, mut before) = (goal.to_vec(), Vec::new());
    for _ in 0..steps {
        let onward = LETTERS.iter().filter_map(|letter| play(width, &board, letter));
        let next = rng.choice(onward.filter(|next| *next != before).collect::<Vec<_>>());
        before = std::mem::replace(&mut board, next.unwrap());
    }
    board
}

/// The distance of every board up to `depth` moves from `goal`.
pub fn distances(width: usize, goal: &[u8], depth: i32) -> HashMap<Vec<u8>, i32> {
    let mut known = HashMap::from([(goal.to_vec(), 0)]);
    let mut queue = VecDeque::from([(goal.to_vec(), 0)]);
    while let Some((board, distance)) = queue.pop_front().filter(|next| next.1 < depth) {
        for next in LETTERS.iter().filter_map(|letter| play(width, &board, letter)) {
            known.entry(next).or_insert_with_key(|next| {
                queue.push_back((next.clone(), distance + 1));
                distance + 1
            });
        }
    }
    known
}

/// Every arrangement of so many cells, end to end.
pub fn arrangements(cells: usize) -> Vec<u8> {
    (1..cells).fold(vec![0], |shorter, tile| {
        let mut longer = Vec::new();
        for board in shorter.chunks(tile) {
            for cell in 0..=tile {
                longer.extend(board[..cell].iter().chain(&[tile as u8]).chain(&board[cell..]));
            }
        }
        longer
    })
}

/// Every solution of exactly `steps` moves that never undoes a move, in the order `UDLR`. No board
/// is nearer to a goal than its `bound`.
pub fn solutions_within(
    width: usize,
    board: &[u8],
    steps: i32,
    bound: &dyn Fn(&[u8]) -> i32,
    is_goal: &dyn Fn(&[u8]) -> bool,
) -> Vec<String> {
    let (mut paths, mut solutions) = (vec![(board.to_vec(), String::new())], Vec::new());
    while let Some((board, moves)) = paths.pop() {
        if moves.len() as i32 == steps {
            solutions.extend(is_goal(&board).then_some(moves));
            continue;
        }
        for at in (0..4).rev().filter(|at| !moves.ends_with(LETTERS[at ^ 1])) {
            let next = play(width, &board, LETTERS[at]);
            let next = next.filter(|next| moves.len() as i32 + bound(next) < steps);
            paths.extend(next.map(|next| (next, moves.clone() + LETTERS[at])));
        }
    }
    solutions
}

/// Every shortest solution of a solvable board, by iterative deepening with Manhattan distance.
pub fn shortest_solutions(width: usize, board: &[u8], goal: &[u8]) -> Vec<String> {
    let mut homes = [0; 256];
    goal.iter().enumerate().for_each(|(cell, &tile)| homes[tile as usize] = cell);
    let manhattan = |board: &[u8]| {
        let tiles = board.iter().enumerate().filter(|&(_, &tile)| tile != 0);
        let distance =
            |a: usize, b: usize| (a / width).abs_diff(b / width) + (a % width).abs_diff(b % width);
        tiles.map(|(cell, &tile)| distance(cell, homes[tile as usize]) as i32).sum()
    };
    let within = |steps| solutions_within(width, board, steps, &manhattan, &|board| board == goal);
    (manhattan(board)..).step_by(2).map(within).find(|found| !found.is_empty()).unwrap()
}

/// The multi-tile steps in some letters.
pub fn runs(moves: &str) -> u32 {
    moves.as_bytes().chunk_by(u8::eq).count() as u32
}
