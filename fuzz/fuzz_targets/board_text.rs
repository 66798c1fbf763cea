//! Any bytes as an input file. Every board that comes out reads back as itself, where reads end
//! changes nothing, and a pipe gives a file's records unless it says that a goal came too late.

#![no_main]

use std::io::{self, Read};

use libfuzzer_sys::fuzz_target;
use slidesolve::notation::{Arrival, GoalSpec, InputFormat, Item, Notation, ReadOptions, Reader};
use slidesolve::puzzle::Shape;

/// Hands out at most so many bytes at a time, as a pipe may.
struct Pipe<'a>(&'a [u8], usize);

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.1.min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

/// Checks each record, and returns all that it holds as text.
fn records(text: &[u8], step: usize, options: ReadOptions) -> Vec<String> {
    let (mut reader, mut records) = (Reader::new(Pipe(text, step), options), vec![]);
    while let Ok(Some(item)) = reader.next_item() {
        let Item::Record(record) = item else { continue };
        assert!(records.len() <= 2 * text.len(), "the reader makes no progress");
        assert!((1..=text.len() as u64 + 1).contains(&record.line));
        match record.board {
            Ok(board) => {
                let written: GoalSpec = board.to_string().parse().expect("a board is a goal");
                assert_eq!(written.resolve(board.shape()).as_ref(), Ok(board.as_ref()));
                let _ = record.goal.map(|goal| goal.resolve(board.shape()));
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
        let fields: Vec<_> = record.fields().collect();
        let (line, id, moves) = (record.line, record.id, record.moves(Notation::Number));
        records.push(format!("{:?}", (line, id, record.board, record.goal, moves, fields)));
    }
    records
}

fuzz_target!(|text: &[u8]| {
    // The length picks the options, so that any input file is a seed as it stands.
    let length = text.len();
    let formats = [InputFormat::Lines, InputFormat::Grids, InputFormat::Csv, InputFormat::Json];
    let options = ReadOptions {
        width: [None, Some(2), None, Some(3), None][length % 5],
        arrival: [Arrival::Stored, Arrival::Piped, Arrival::Typed][length % 3],
        format: formats.get(length % 11).copied(),
        blank: ["G", "8"].get(length % 13).map(|&blank| blank.into()),
        pairs: length.is_multiple_of(7),
        tiles_column: length.is_multiple_of(17).then(|| "tiles".into()),
        goal_is_given: length.is_multiple_of(19),
        repeating_shape: Shape::new(3, 3).ok().filter(|_| length.is_multiple_of(38)),
        ..ReadOptions::default()
    };
    let step = [1, 7][length % 2];
    let found = records(text, step, options.clone());
    assert_eq!(found, records(text, usize::MAX, options.clone()));
    if options.arrival == Arrival::Piped && !found.iter().any(|record| record.contains("LateGoal"))
    {
        assert_eq!(found, records(text, step, ReadOptions { arrival: Arrival::Stored, ..options }));
    }
});
