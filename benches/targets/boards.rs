//! The boards to measure with. Random ones are new in every run.

use std::collections::HashMap;

use slidesolve::puzzle::{Board, Frame, Position, Shape};

pub fn shape(size: &str) -> Shape {
    size.parse().unwrap()
}

pub fn standard(size: &str) -> Board {
    Board::standard(shape(size))
}

/// The tiles in order, with the blank on `cell`.
pub fn blank_on(shape: Shape, cell: usize) -> Board {
    let mut tiles: Vec<u8> = shape.each_cell().skip(1).collect();
    tiles.insert(cell, 0);
    Board::new(shape, &tiles).unwrap()
}

/// Uniformly random boards that can reach `goal`.
pub fn random(goal: &Board, count: usize) -> Vec<Board> {
    let (frame, mut rng) = (Frame::new(goal), fastrand::Rng::new());
    (0..count).map(|_| frame.board(&Position::random(frame.layout(), &mut rng))).collect()
}

/// The ends of random walks from `goal`.
pub fn walks(goal: &Board, steps: usize, count: usize) -> Vec<Board> {
    let (frame, mut rng) = (Frame::new(goal), fastrand::Rng::new());
    (0..count).map(|_| frame.board(&Position::scrambled(frame.layout(), steps, &mut rng))).collect()
}

/// One board a line.
pub fn lines(boards: &[Board]) -> String {
    boards.iter().map(|board| format!("{board}\n")).collect()
}

/// A published board, turned so that its goal is the default one.
#[derive(Clone)]
pub struct Published {
    pub id: u32,
    pub board: Board,
    /// The shortest length, or the best known.
    pub steps: i32,
    /// What its author's solver expanded, if that is given.
    pub nodes: Option<u64>,
}

pub fn published(name: &str) -> Vec<Published> {
    let folder = std::env::var("SLIDESOLVE_TEST_DATA").expect("SLIDESOLVE_TEST_DATA is set");
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(format!("{folder}/{name}"));
    let read = |row: HashMap<String, String>| {
        let tiles = |column: &str| -> Vec<u8> {
            row[column].split(' ').map(|tile| tile.parse().unwrap()).collect()
        };
        let shape = shape(&row["width"]);
        let position =
            Frame::new(&Board::new(shape, &tiles("goal")).unwrap()).position(&tiles("start"));
        Published {
            id: row["id"].parse().unwrap(),
            board: Frame::standard(shape).board(&position.unwrap()),
            steps: row.get("steps").or(row.get("best_known")).unwrap().parse().unwrap(),
            nodes: row.get("nodes_expanded").map(|nodes| nodes.parse().unwrap()),
        }
    };
    reader.unwrap().deserialize().map(|row| read(row.unwrap())).collect()
}

pub fn boards_of(published: &[Published]) -> Vec<Board> {
    published.iter().map(|row| row.board.clone()).collect()
}
