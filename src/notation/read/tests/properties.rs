//! What holds for random boards in every form.

use fastrand::Rng;

use super::*;
use crate::puzzle::{Board, Shape};

#[test]
fn random_boards_of_every_shape_survive_every_form() {
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..200 {
        let largest = if round % 2 == 0 { 4 } else { 16 };
        let shape = Shape::new(rng.usize(2..=largest), rng.usize(2..=largest)).unwrap();
        let mut random = || {
            // Nearly solved boards are the hard case: their first rows are boards too.
            let mut board = [Board::standard, Board::blank_first][rng.usize(..2)](shape);
            for _ in 0..rng.usize(..60) {
                board.slide(crate::puzzle::Move::ALL[rng.usize(..4)]);
            }
            board.to_string()
        };
        let boards = [random(), random(), random()];
        let each = |form: &dyn Fn(&str) -> String| boards.each_ref().map(|board| form(board));
        let nested = |board: &str| format!("[[{}]]", board.replace(' ', ", ").replace('/', "], ["));
        let expected = boards.each_ref().map(String::as_str);
        check(&boards.join("\n"), &expected);
        check(&boards.join("\n").replace('/', "\n"), &expected);
        check(&boards.join("\n\n").replace('/', "\n"), &expected);
        if ![9, 16].contains(&shape.width()) {
            check(&boards.join("\n\n").replace('/', "\n\n"), &expected);
        }
        check(&each(&nested).join("\n"), &expected);
        check(&format!("[{}]", each(&nested).join(",")), &expected);
        let flat = each(&|board| board.replace('/', " ")).join("\n");
        check_with(&width(shape.width()), &flat, &expected);
    }
}

/// Hands out its text in pieces of random length.
struct Bursts<'a>(&'a [u8], Rng);

impl Read for Bursts<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.1.usize(1..40).min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

const FORMS: usize = 13;

/// A file of square boards, each given as the words for its tiles. `seed` picks the other values.
fn write(form: usize, boards: &[Vec<String>], seed: u64) -> String {
    let (mut rng, side) = (Rng::with_seed(seed), boards[0].len().isqrt());
    let mut names = vec!["depth", "label", "score", "split", "seed"];
    rng.shuffle(&mut names);
    let (before, after) = (&names[..rng.usize(..3)], &names[3..rng.usize(3..=5)]);
    let name = ["tiles", "initial_state", "Start Board", "layout"][rng.usize(..4)];
    let delimiter = [",", ";", "\t"][rng.usize(..3)];
    let numbered: Vec<_> = (0..side * side).map(|cell| format!("t{cell}")).collect();
    let header = |board: &str| [before, &[board], after].concat().join(delimiter) + "\n";
    let mut text = match form {
        8 => header(name),
        9 => header(&numbered.join(delimiter)),
        _ => String::new(),
    };
    for tiles in boards {
        let rows = |inner: &str, outer: &str| {
            tiles.chunks(side).map(|row| row.join(inner)).collect::<Vec<_>>().join(outer)
        };
        let mut value = |name: &&str| match *name {
            "label" | "split" => ["easy", "train", "hard"][rng.usize(..3)].to_owned(),
            _ => rng.u32(..40).to_string(),
        };
        let [left, right] =
            [before, after].map(|names| names.iter().map(&mut value).collect::<Vec<_>>());
        let among = |board: String, gap: &str| [&left[..], &[board], &right].concat().join(gap);
        let members = |names: &[&str], values: &[String]| -> String {
            names.iter().zip(values).map(|(name, value)| format!("{name:?}: {value:?}, ")).collect()
        };
        let object = |board: String| {
            format!(
                "{{{}{name:?}: {board}, {}\"k\": null}}",
                members(before, &left),
                members(after, &right)
            )
        };
        text += &match form {
            0 => rows(" ", " "),
            1 => rows(",", "/"),
            2 => rows(" ", "\n"),
            3 => rows("\t", "\n") + "\n",
            4 => format!("[[{}]]", rows(", ", "], [")),
            5 => format!("{side}\n{}", rows(" ", "\n")),
            6 => among(rows(" ", " "), " "),
            7 => among(rows(" ", "/"), delimiter),
            8 => among(format!("\"[{}]\"", rows(", ", ", ")), delimiter),
            9 => among(rows(delimiter, delimiter), delimiter),
            10 => object(format!("\"{}\"", rows(" ", "\\n"))),
            11 => object(format!("[[{}]]", rows(",", "],["))),
            _ => format!("board: ({})", rows(", ", ", ")),
        };
        text.push('\n');
    }
    text
}

/// Each record's board.
fn boards_in(text: &str, arrival: Arrival, rng: &mut Rng) -> Vec<Option<Board>> {
    let input = Bursts(text.as_bytes(), rng.fork());
    let (mut reader, mut boards) = (Reader::new(input, options(|o| o.arrival = arrival)), vec![]);
    while let Some(item) = reader.next_item().unwrap() {
        if let Item::Record(record) = item {
            boards.push(record.board.ok().cloned());
        }
    }
    boards
}

fn random_boards(rng: &mut Rng) -> (Vec<Board>, Vec<Vec<String>>) {
    let side = rng.u8(3..=5);
    let mut random = || {
        let mut tiles: Vec<u8> = (0..side * side).collect();
        rng.shuffle(&mut tiles);
        (Board::square(&tiles).unwrap(), tiles.iter().map(u8::to_string).collect())
    };
    (0..5).map(|_| random()).unzip()
}

#[test]
fn boards_come_back_whatever_stands_beside_them_and_wherever_reads_end() {
    let mut rng = Rng::with_seed(12);
    for round in 0..200 * FORMS {
        let (boards, words) = random_boards(&mut rng);
        let text = write(round % FORMS, &words, rng.u64(..));
        let arrival = [Arrival::Stored, Arrival::Piped][rng.usize(..2)];
        assert_eq!(
            boards_in(&text, arrival, &mut rng),
            Vec::from_iter(boards.into_iter().map(Some)),
            "{text}"
        );
    }
}

#[test]
fn a_damaged_tile_never_gives_another_board() {
    let mut rng = Rng::with_seed(13);
    for round in 0..400 * FORMS {
        let (boards, mut words) = random_boards(&mut rng);
        let (damaged, cells) = (rng.usize(..boards.len()), words[0].len());
        let tile = &mut words[damaged][rng.usize(..cells)];
        *tile = match rng.usize(..6) {
            0 => String::new(),
            1 => format!("{tile}{tile}"),
            2 => format!("{tile}z"),
            _ => rng.usize(..cells + 2).to_string(),
        };
        let text = write(round % FORMS, &words, rng.u64(..));
        let found = boards_in(&text, Arrival::Stored, &mut rng);
        assert_eq!(found, boards_in(&text, Arrival::Piped, &mut rng), "{text}");
        // A first line that is a board with rows is answered at once, even if its id stands in for a lost tile.
        let first = text.lines().next().unwrap();
        if round % FORMS == 7 && damaged == 0 && first.parse::<Board>().is_ok() {
            continue;
        }
        assert!(found.iter().flatten().all(|board| boards.contains(board)), "{text}\n{found:?}");
        let mut others = boards.iter().enumerate().filter(|&(index, _)| index != damaged);
        assert!(others.all(|(_, board)| found.contains(&Some(board.clone()))), "{text}\n{found:?}");
    }
}

#[test]
fn a_pipe_gives_the_records_of_a_file_or_says_that_a_goal_came_too_late() {
    let flat = A.replace('/', " ");
    let (grid, numbered) = (B.replace('/', "\n"), format!("7 {flat}"));
    let goal = format!("goal: {B}");
    let boards = [A, WIDE, &flat, &grid, &numbered, &goal];
    let others = ["", "2", "3", "Start", "Goal", "# goal", "# 3x3", "end", "tiles,x", "N/A"];
    let lines = [&boards[..], &others].concat();
    let mut rng = Rng::with_seed(14);
    for _ in 0..10_000 {
        let text: String =
            (0..rng.usize(1..7)).map(|_| format!("{}\n", rng.choice(&lines).unwrap())).collect();
        let format =
            rng.choice([None, None, Some(InputFormat::Lines), Some(InputFormat::Grids)]).unwrap();
        let [file, pipe] = [Arrival::Stored, Arrival::Piped].map(|arrival| {
            let options = ReadOptions { arrival, format, ..ReadOptions::default() };
            let mut items = read(Bursts(text.as_bytes(), rng.fork()), &options).unwrap();
            items.retain(|item| !item.starts_with('~'));
            items
        });
        assert!(file == pipe || pipe.iter().any(|item| item.contains("too late")), "{text}");
    }
}
