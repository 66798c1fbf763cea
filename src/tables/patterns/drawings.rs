//! How each shape's tiles are divided into groups. One such division is a *partition*.
//!
//! A drawing marks each tile's home with its group's letter, and the blank's with a dot. Compact
//! groups are best, since tiles get in the way of those whose homes are near their own. A pair is
//! best when the two cut the board in different places. On 10×2 and from 21 cells up, each pair had
//! the fewest sampled nodes, within the sampling's error, of those tried: on 5×5 for each goal class,
//! and elsewhere with the blank in a corner.

use crate::puzzle::Layout;

/// The partitions for a layout, each as a letter for every cell.
pub fn partitions(layout: Layout) -> [Vec<u8>; 2] {
    drawings(layout).map(|drawing| fit(drawing, layout))
}

fn drawings(layout: Layout) -> [&'static str; 2] {
    match (layout.shape().width(), layout.shape().height()) {
        (6, 2) => [".aabbb/aaabbb", ".aaabb/aaaabb"],
        (7, 2) => [".aaabbb/aaaabbb", ".aaabbb/aaabbbb"],
        (8, 2) => [".aaabbbb/aaaacbbb", ".aaacbbb/aaaabbbb"],
        (9, 2) => [".aaacbbbb/aaaaccbbb", ".aaaccbbb/aaaacbbbb"],
        (10, 2) => [".aaabbbccc/aaaabbbccc", ".aaabbcccc/aaaabbbbcc"],
        (11, 2) => [".aabbbcccdd/aaabbbcccdd", ".abbbcccddd/aabbbcccddd"],
        (12, 2) => [".aabbbcccddd/aaabbbcccddd", ".aaabbbccddd/aaabbbcccddd"],
        (5, 3) => [".aabb/aaabb/aabbb", ".aabb/aabbb/aaabb"],
        (6, 3) => [".aabbb/aaacbb/aaccbb", ".abbcc/aabbcc/aabbcc"],
        (7, 3) => [".aabbcc/aabbdcc/aabbdcc", ".abbbcc/aabbbcc/aaaddcc"],
        (8, 3) => [".abbccdd/aabbccdd/aabbccdd", ".aaabbbb/aaacddbb/cccccddd"],
        (5, 4) => [".aabb/aaabb/aacbb/ccccc", ".aaaa/bbaaa/bbccc/bbccc"],
        (6, 4) => [".aabbb/aaabbb/cccddd/cccddd", ".abbcc/aabbcc/aabbcc/dddddd"],
        // The transposition of the first partition would need a third large table here.
        (4, 4) if layout.blank() == 1 => ["a.aa/aaaa/bbbb/bbbb", "c.bb/aabb/aabb/aabb"],
        (4, 4) => [".aaa/aaaa/bbbb/bbbb", ".abb/aabb/aabb/aabb"],
        (5, 5) if layout.blank() == 1 => {
            ["a.abb/aaabb/ccabb/ccddd/ccddd", "a.abb/aabbb/aabcc/ddccc/ddddc"]
        }
        (5, 5) if layout.blank() == 2 => {
            ["aa.ab/aaabb/ccbbb/ccddd/ccddd", "ab.bb/aabbb/aaacc/dddcc/dddcc"]
        }
        (5, 5) if layout.blank() == 7 => {
            ["aaaab/aa.bb/ccbbb/ccddd/ccddd", "abbbb/aa.bb/aaacc/dddcc/dddcc"]
        }
        (5, 5) if layout.blank() == 12 => {
            ["aaabb/aaabb/cc.bb/ccddd/ccddd", "aabbb/aabbb/aa.cc/dddcc/dddcc"]
        }
        (5, 5) => [".aabb/aaabb/ccabb/ccddd/ccddd", ".accc/aaccc/aaadd/bbbdd/bbbdd"],
        _ => panic!("{layout} has no pattern tables"),
    }
}

/// Slides a drawing's dot to the blank's home, across and then down, as if the letters were tiles.
fn fit(drawing: &str, layout: Layout) -> Vec<u8> {
    let (shape, home) = (layout.shape(), layout.blank() as usize);
    let mut letters: Vec<u8> = drawing.bytes().filter(|&letter| letter != b'/').collect();
    let mut dot = letters.iter().take_while(|&&letter| letter != b'.').count();
    while dot < home {
        let in_column = dot % shape.width() == home % shape.width();
        let next = dot + if in_column { shape.width() } else { 1 };
        letters.swap(dot, next);
        dot = next;
    }
    letters
}
