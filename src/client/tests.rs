//! The client as a library. `tests/cli` puts it through failing servers.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::*;
use crate::{
    api::{Notation, Outcome, Verdict, solver_service_client::SolverServiceClient},
    puzzle::{Move, Shape},
    server::{self, Embedded},
};

async fn start() -> (Embedded, Client) {
    let server = Embedded::start(server::Config::default()).unwrap();
    let client = Client::over(server.channel().await.unwrap()).await.unwrap();
    (server, client)
}

fn scrambled(size: &str, rng: &mut fastrand::Rng) -> Board {
    let mut board = Board::standard(size.parse().unwrap());
    for _ in 0..rng.usize(..30) {
        board.slide(Move::ALL[rng.usize(..4)]);
    }
    board
}

#[tokio::test]
async fn boards_of_mixed_shapes_get_their_own_solutions_and_scores() {
    let (_server, client) = start().await;
    let mut rng = fastrand::Rng::with_seed(1);
    let sizes = ["2x2", "3x2", "2x3", "3x2", "7x7"].iter().cycle().take(2000);
    let boards: Vec<_> = sizes.map(|size| scrambled(size, &mut rng)).collect();
    let options = SolveOptions { include_moves: true, ..SolveOptions::default() };
    let results = client.solve(boards.clone(), options).await.unwrap();
    assert!(results.iter().map(|result| result.id).eq(0..2000));

    let attempts = boards.iter().zip(&results).map(|(board, result)| VerifyRequest {
        id: 2 * result.id,
        tiles: board.tiles().iter().map(|&tile| tile.into()).collect(),
        width: board.shape().width() as u32,
        moves: result.moves.clone(),
        replay_only: true,
        ..VerifyRequest::default()
    });
    let scores = client.verify(attempts).await.unwrap();
    assert_eq!(scores.len(), results.len());
    for (score, result) in scores.iter().zip(&results) {
        assert_eq!((score.id, score.verdict()), (2 * result.id, Verdict::Solved));
        assert_eq!((result.outcome(), result.steps), (Outcome::Optimal, Some(score.steps)));
    }
}

#[tokio::test]
async fn an_endless_input_is_taken_only_a_window_ahead_of_the_reader() {
    let (_server, client) = start().await;
    let taken = Arc::new(AtomicUsize::new(0));
    let counter = taken.clone();
    let batches = stream::repeat_with(move || {
        let (mut batch, board) =
            (Batch::new(SolveOptions::default()), Board::standard("2x2".parse().unwrap()));
        while !batch.is_full() {
            batch.push(&board, &board);
        }
        (batch, counter.fetch_add(1, Ordering::Relaxed))
    });
    let mut results = client.solve_batches(batches);
    for read in 0..100 {
        assert_eq!(results.try_next().await.unwrap().unwrap().1, read);
        // A second call's round trip gives the first every chance to run ahead.
        let other = [Board::standard("2x2".parse().unwrap())];
        client.solve(other, SolveOptions::default()).await.unwrap();
        assert!(taken.load(Ordering::Relaxed) <= read + 40);
    }
}

#[test]
fn hard_boards_are_batched_in_small_numbers_and_apart_from_easy_ones() {
    let batched = |size: &str| {
        let shape = size.parse().unwrap();
        let (board, goal) = (Board::blank_first(shape), Board::standard(shape));
        let mut batch = Batch::new(SolveOptions::default());
        let pushes = std::iter::from_fn(|| (!batch.is_full()).then(|| batch.push(&board, &goal)));
        let count = pushes.count();
        let mut easy = Batch::new(SolveOptions::default());
        easy.push(&goal, &goal);
        (count, easy.is_delayed_by(board.tiles(), &goal))
    };
    assert_eq!(["3x3", "4x4", "5x5"].map(batched), [(4096, false), (32, true), (1, true)]);
}

#[tokio::test]
async fn a_panic_ends_the_results_with_an_error() {
    let (_server, client) = start().await;
    let batches = stream::iter(0..).map(|number| {
        assert!(number < 3, "the input is broken");
        (Batch::new(SolveOptions::default()), ())
    });
    let results: Vec<_> = client.solve_batches(batches).collect().await;
    let error = results.last().unwrap().as_ref().err().expect("the last item is an error");
    assert!(error.to_string().contains("the input is broken"), "{error}");
}

/// Boards of one shape and a goal for each, both packed. Every seventh board has a tile twice.
fn packed_boards(count: usize) -> (Shape, Vec<u8>, Vec<u8>) {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut pack = || -> Vec<u8> {
        (0..count).flat_map(|_| scrambled("3x2", &mut rng).tiles().to_vec()).collect()
    };
    let (mut tiles, goals) = (pack(), pack());
    tiles.chunks_mut(6).step_by(7).for_each(|board| board[0] = board[1]);
    ("3x2".parse().unwrap(), tiles, goals)
}

#[tokio::test]
async fn packed_boards_are_answered_as_they_are_one_at_a_time() {
    let (_server, client) = start().await;
    let (shape, tiles, goals) = packed_boards(20_000);
    let options = SolveOptions { include_moves: true, ..SolveOptions::default() };
    let shared = Board::snail(shape);
    for goals in [Goals::Shared(shared.as_ref()), Goals::Each(&goals)] {
        let (mut packed, mut single) = (Batch::new(options), Batch::new(options));
        for batch in [&mut packed, &mut single] {
            batch.push_invalid("first".into());
            batch.push(&Board::blank_first(shape), &Board::standard(shape));
        }
        let count = packed.push_packed(shape, &tiles, goals);
        assert!(packed.is_full() && (16_000..20_000).contains(&count));
        for (index, board) in tiles.chunks(6).take(count).enumerate() {
            single.push_tiles(shape, board, &Board::new(shape, goals.of(shape, index)).unwrap());
        }
        let results = client.solve_batches(stream::iter([(packed, ()), (single, ())]));
        let mut results: Vec<_> = results.try_collect().await.unwrap();
        let ((single, ()), (packed, ())) = (results.pop().unwrap(), results.pop().unwrap());
        for (index, answer) in packed.iter().skip(2).enumerate() {
            assert_eq!(answer.detail().contains("twice"), index % 7 == 0);
            assert_eq!(answer.goal().unwrap().tiles(), goals.of(shape, index));
            if let (Some(mut board), Some(_)) = (answer.board(), answer.steps()) {
                for step in answer.moves().chars().filter_map(Move::from_letter) {
                    board.slide(step).unwrap();
                }
                assert_eq!(Some(board), answer.goal());
            }
        }
        let columns = packed.into_columns();
        assert_eq!((columns.steps.len(), columns.moves.len()), (count + 2, count + 2));
        assert_eq!(columns, single.into_columns());
    }
}

#[tokio::test]
async fn packed_solutions_are_scored_in_columns() {
    let (_server, client) = start().await;
    let (shape, tiles) = ("2x2".parse().unwrap(), [1, 2, 0, 3].repeat(3));
    let (mut batch, goal) = (VerifyBatch::default(), Board::standard(shape));
    let moves = ["R", "U", "D"];
    let options = VerifyOptions::default();
    assert_eq!(batch.push_packed(options, shape, &tiles, Goals::Shared(goal.as_ref()), moves), 3);
    let mut results = client.verify_columns(stream::iter([(batch, ())]));
    let (scores, ()) = results.try_next().await.unwrap().unwrap();
    assert!(scores.verdicts().eq([Verdict::Solved, Verdict::NotSolved, Verdict::IllegalMove]));
    assert_eq!((scores.remaining_steps, scores.details[0].index), (vec![0, 2, 1], 2));
}

#[tokio::test]
async fn records_are_scored_as_the_verify_rpc_scores_them() {
    let (server, client) = start().await;
    let record = |tiles: &[u32], moves: &str| VerifyRequest {
        tiles: tiles.to_vec(),
        moves: moves.into(),
        ..VerifyRequest::default()
    };
    let good = record(&[1, 2, 0, 3], "R");
    let records = [
        good.clone(),
        VerifyRequest { replay_only: true, ..good.clone() },
        VerifyRequest { notation: Notation::Tile.into(), ..good.clone() },
        VerifyRequest { goal: vec![1, 2, 0, 3], ..good.clone() },
        VerifyRequest { goal: vec![1, 1, 0, 3], ..good.clone() },
        VerifyRequest { width: 3, ..good },
        record(&[1, 2, 256, 3], "R"),
        record(&[], ""),
        record(&[1, 3, 0, 4, 2, 5, 7, 8, 6], "sideways"),
        record(&[1, 3, 0, 4, 2, 5, 7, 8, 6], "LD"),
    ];
    let records: Vec<_> =
        records.into_iter().zip(50..).map(|(record, id)| VerifyRequest { id, ..record }).collect();
    let mut stub = SolverServiceClient::new(server.channel().await.unwrap());
    let expected = stub.verify(stream::iter(records.clone())).await.unwrap().into_inner();
    let expected: Vec<_> = expected.try_collect().await.unwrap();
    assert_eq!(client.verify(records).await.unwrap(), expected);
}
