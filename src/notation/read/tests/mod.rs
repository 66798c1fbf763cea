//! Each kind of input, and the promises that hold for all of them.

mod fields;
mod goals;
mod properties;
mod text;

use std::io::{self, Read};

use super::*;

const A: &str = "1 3 0/4 2 5/7 8 6";
const B: &str = "8 7 0/6 5 4/3 2 1";
const WIDE: &str = "4 1 2/5 0 3";
const FIFTEEN: &str = "1 2 3 0/5 6 7 4/9 10 11 8/13 14 15 12";

/// Each item in a few words: `id=BOARD>GOAL+MOVES`, `!LINE FAULT` or `~LINE NOTE`.
fn describe(item: Item<'_>) -> String {
    let record = match item {
        Item::Note(line, note) => return format!("~{line} {note}"),
        Item::Record(record) => record,
    };
    let id = record.id.map_or(String::new(), |id| format!("{id}="));
    let moves = record.moves(Default::default()).map_or(String::new(), |m| format!("+{m}"));
    let described = record.board.map_err(ReadError::clone).and_then(|board| {
        let goal = record.goal.map(|goal| goal.resolve(board.shape())).transpose()?;
        let goal = goal.map_or(String::new(), |goal| format!(">{goal}"));
        Ok(format!("{id}{board}{goal}{moves}"))
    });
    described.unwrap_or_else(|error| format!("!{} {error}", record.line))
}

/// The items of `input`, less the note on two boards, which most examples would earn.
fn read(input: impl Read, options: &ReadOptions) -> io::Result<Vec<String>> {
    let mut items = read_all(input, options)?;
    items.retain(|item| !item.contains("exactly two boards"));
    Ok(items)
}

fn read_all(input: impl Read, options: &ReadOptions) -> io::Result<Vec<String>> {
    let mut reader = Reader::new(input, options.clone());
    std::iter::from_fn(|| reader.next_item().map(|item| item.map(describe)).transpose()).collect()
}

/// The default options, with one change.
fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn width(width: usize) -> ReadOptions {
    options(|options| options.width = Some(width))
}

/// Checks the notes and then the records of `text`, from a file and from a pipe, with each line
/// ending and wherever reads end. Faults and notes need only start as expected.
#[track_caller]
fn check_with(options: &ReadOptions, text: &str, expected: &[&str]) {
    let mut expected = expected.to_vec();
    expected.sort_by_key(|item| !item.starts_with('~'));
    for (ending, step, arrival) in [
        ("\n", 1 << 20, Arrival::Stored),
        ("\n", 1, Arrival::Piped),
        ("\r\n", 1, Arrival::Stored),
        ("\r\n", 7, Arrival::Piped),
        ("\r", 1 << 20, Arrival::Piped),
    ] {
        let options = ReadOptions { arrival, ..options.clone() };
        let mut found =
            read(Trickle(text.replace('\n', ending).as_bytes(), step), &options).unwrap();
        found.sort_by_key(|item| !item.starts_with('~'));
        let agrees = |(found, expected): (&String, &&str)| {
            found == expected || (expected.starts_with(['!', '~']) && found.starts_with(expected))
        };
        let same = found.len() == expected.len() && found.iter().zip(&expected).all(agrees);
        assert!(same, "{text}\ngave {found:#?}\nnot {expected:#?}");
    }
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    check_with(&ReadOptions::default(), text, expected);
}

/// Hands out its text a few bytes at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.1.min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

/// Fails where a pipe would block.
struct Waiting;

impl Read for Waiting {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::WouldBlock.into())
    }
}

/// Whether the board in `text` is handed out before more input is asked for.
fn is_read_at_once(text: &str, options: ReadOptions) -> bool {
    let mut reader = Reader::new(Trickle(text.as_bytes(), 5).chain(Waiting), options);
    assert_eq!(reader.next_item().unwrap().map(describe).unwrap(), A);
    reader.source.end.is_none()
}

#[test]
fn only_a_board_that_shows_its_end_is_handed_out_without_waiting() {
    let piped = || options(|options| options.arrival = Arrival::Piped);
    for text in [
        "1 3 0/4 2 5/7 8 6\n",
        "130425786\n",
        "[[1, 3, 0], [4, 2, 5], [7, 8, 6]]\n",
        "tiles,width\n130425786,3\n",
        "t0,t1,t2,t3,t4,t5,t6,t7,t8\n1,3,0,4,2,5,7,8,6\n",
        "[{\"tiles\": [0, 2, -1, 3, 1, 4, 6, 7, 5]}",
    ] {
        assert!(is_read_at_once(text, piped()), "{text}");
    }
    let line = "1 3 0 4 2 5 7 8 6\n";
    let grid = "1 3 0\r\n4 2 5\r\n7 8 6\r\n\r\n";
    assert!(!is_read_at_once(line, piped()) && !is_read_at_once(grid, piped()));
    assert!(is_read_at_once(grid, ReadOptions { format: Some(InputFormat::Grids), ..piped() }));
    assert!(is_read_at_once(grid, options(|options| options.arrival = Arrival::Typed)));
    assert!(is_read_at_once(line, ReadOptions { format: Some(InputFormat::Lines), ..piped() }));
    assert!(is_read_at_once(line, options(|options| options.arrival = Arrival::Typed)));
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let units = "\u{feff}1 3 0\r\n4 2 5\r\n7 8 6".encode_utf16();
    let utf16: Vec<u8> = units.flat_map(u16::to_be_bytes).collect();
    assert_eq!(read(&utf16[..], &ReadOptions::default()).unwrap(), [A]);
    check("\u{feff}130425786", &[A]);
    let latin = read(&b"id,tiles\nZo\xeb,130425786\n"[..], &ReadOptions::default()).unwrap();
    assert!(latin[0].contains("save the file as UTF-8"));
}

#[test]
fn endless_or_binary_input_is_refused_after_the_records_before_it() {
    for (start, byte, cause) in [
        ("", b'1', "over 4 MiB"),
        ("{\"tiles\":", b'[', "over 4 MiB"),
        ("", b'[', "nested too deeply"),
        ("", 0, "not a text file"),
    ] {
        let input = b"1 2 3 0\n".chain(start.as_bytes()).chain(io::repeat(byte));
        let mut reader = Reader::new(input, ReadOptions::default());
        assert_eq!(reader.next_item().unwrap().map(describe).unwrap(), "1 2/3 0");
        let error = reader.next_item().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_list_longer_than_the_limit_streams() {
    let count = MAX_RECORD_BYTES / 20 + 5000;
    let text = format!("[{}]", vec!["[1,3,0,4,2,5,7,8,6]"; count].join(","));
    assert_eq!(read(text.as_bytes(), &ReadOptions::default()).unwrap().len(), count);
}

#[test]
fn nothing_is_read_past_a_limit_however_much_has_arrived() {
    let text = format!("[[1,2,3,0], {{\"a\": {}}}, [1,2,0,3]]", "[".repeat(40));
    for step in [1, 1 << 20] {
        let mut reader = Reader::new(Trickle(text.as_bytes(), step), ReadOptions::default());
        assert!(reader.next_item().unwrap_err().to_string().contains("nested too deeply"));
    }
}
