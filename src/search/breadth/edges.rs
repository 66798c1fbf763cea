//! The steps that make each layer of a breadth-first search, listed once for each shape.

use std::sync::OnceLock;

use crate::puzzle::{Cell, Metric, MoveSet, Position, Shape, Slide};

/// One legal step of the blank.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Cell,
    pub to: Cell,
    pub slide: Slide,
    /// The directions from `to` in which a shortest path may go on.
    pub forward_moves: MoveSet,
}

/// The steps that make the even layers around `root`, and those that make the odd ones. The steps
/// onto one cell are together.
///
/// A single move changes the colour of the blank's cell on a chessboard. So where solutions have one
/// parity, a layer needs only the steps onto one colour.
pub(super) fn around(root: &Position) -> [&'static [Edge]; 2] {
    type ByMetric = [OnceLock<(Vec<Edge>, usize)>; Metric::ALL.len()];
    static EDGES: [ByMetric; Shape::COUNT] = [const { [const { OnceLock::new() }; _] }; _];
    let (shape, metric) = (root.shape(), root.metric());
    let is_black = |cell: Cell| shape.distance(0, cell) % 2 == 1;
    let (edges, onto_white) = EDGES[shape.index()][metric as usize].get_or_init(|| {
        let onto = |to: Cell| {
            metric.slides(shape, to).map(move |back| Edge {
                from: back.end(shape, to),
                to,
                slide: back.reverse(),
                forward_moves: shape.moves(to) & metric.onward(back.reverse().step()),
            })
        };
        let mut edges: Vec<Edge> = shape.each_cell().flat_map(onto).collect();
        edges.sort_by_key(|edge| is_black(edge.to));
        let onto_white = edges.partition_point(|edge| !is_black(edge.to));
        (edges, onto_white)
    });
    match edges.split_at(*onto_white) {
        _ if !root.has_parity() => [edges, edges],
        (white, black) if is_black(root.blank()) => [black, white],
        (white, black) => [white, black],
    }
}
