//! A plain breadth-first search under other rules, which shares no code with the product.

use std::collections::{HashMap, VecDeque};

use crate::oracle::{LETTERS, play};

/// Each step from a board, as its letters and the board after it. A multi-tile step repeats its letter.
fn steps_from(width: usize, board: &[u8], is_multi: bool) -> Vec<(String, Vec<u8>)> {
    let runs = LETTERS.iter().flat_map(|letter| {
        let letters = (1..if is_multi { 16 } else { 2 }).map(|tiles| letter.repeat(tiles));
        letters.map_while(|letters| play(width, board, &letters).map(|next| (letters, next)))
    });
    runs.collect()
}

/// The distance of every board up to `depth` steps from the nearest of some goals.
pub fn distances_in(
    is_multi: bool,
    width: usize,
    goals: Vec<Vec<u8>>,
    depth: u32,
) -> HashMap<Vec<u8>, u32> {
    let mut known: HashMap<_, _> = goals.iter().map(|goal| (goal.clone(), 0)).collect();
    let mut queue = VecDeque::from_iter(goals.into_iter().map(|goal| (goal, 0)));
    while let Some((board, distance)) = queue.pop_front().filter(|next| next.1 < depth) {
        for (_, next) in steps_from(width, &board, is_multi) {
            known.entry(next).or_insert_with_key(|next| {
                queue.push_back((next.clone(), distance + 1));
                distance + 1
            });
        }
    }
    known
}

/// Every shortest solution of a board, given all the distances up to its own.
pub fn downhill(
    is_multi: bool,
    width: usize,
    board: &[u8],
    known: &HashMap<Vec<u8>, u32>,
) -> Vec<String> {
    let Some(nearer) = known[board].checked_sub(1) else { return vec![String::new()] };
    let steps = steps_from(width, board, is_multi).into_iter();
    let onward =
        steps.filter(|(_, next)| known.get(next) == Some(&nearer)).flat_map(|(letters, next)| {
            downhill(is_multi, width, &next, known)
                .into_iter()
                .map(move |rest| letters.clone() + &rest)
        });
    onward.collect()
}
