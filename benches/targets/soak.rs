//! Ten minutes of mixed load, with cancels and bad boards, checking every result.

use std::time::{Duration, Instant};

use futures::{StreamExt, future, stream};
use slidesolve::{api::*, puzzle::Board};

use crate::{
    boards,
    calls::{self, Client},
    process::{self, Server},
    row,
};

const MINUTES: u32 = 10;

/// Requests, with the steps that a fresh bidirectional search gave them beforehand.
async fn deck(client: &mut Client) -> Vec<(SolveRequest, i32)> {
    let mut deck = Vec::new();
    for (size, steps, count) in
        [("3x3", 100, 3000), ("2x4", 100, 500), ("4x3", 40, 300), ("4x4", 30, 300), ("7x7", 14, 50)]
    {
        let goal = boards::standard(size);
        let boards = boards::walks(&goal, steps, count);
        let fresh =
            SolveOptions { algorithm: Algorithm::BidirectionalBfs.into(), ..Default::default() };
        let (steps, _) = calls::solve(client, &goal, &boards, fresh).await;
        deck.extend(boards.iter().map(|board| calls::single(board, None)).zip(steps));
    }
    let brief = SolveOptions { time_limit_ms: 5, ..Default::default() };
    let hard = boards::random(&boards::standard("7x7"), 4);
    deck.extend(hard.iter().map(|board| (calls::single(board, Some(brief)), -1)));
    for tiles in [vec![2, 1, 3, 0], vec![1, 1, 1, 1], vec![7]] {
        deck.extend(vec![(SolveRequest { tiles, ..Default::default() }, -1); 50]);
    }
    deck
}

/// One stream, which is cancelled part way a third of the time. Returns how many results it checked.
async fn stream_round(client: &mut Client, deck: &[(SolveRequest, i32)]) -> usize {
    let hand: Vec<_> =
        (0..fastrand::usize(1..3000)).map(|_| fastrand::choice(deck).unwrap()).collect();
    let mut requests: Vec<_> = hand
        .iter()
        .zip(0..)
        .map(|((request, _), id)| SolveRequest { id, ..request.clone() })
        .collect();
    let unordered = fastrand::bool();
    requests[0].options.get_or_insert_default().unordered = unordered;
    let wanted = if fastrand::u8(..3) == 0 { fastrand::usize(..hand.len()) } else { usize::MAX };
    let responses = client.solve_stream(stream::iter(requests)).await.unwrap().into_inner();
    let responses: Vec<_> = responses.take(wanted).map(Result::unwrap).collect().await;
    assert_eq!(responses.len(), hand.len().min(wanted), "lost or extra results");
    let mut seen = vec![false; hand.len()];
    for (place, response) in responses.iter().enumerate() {
        let id = response.id as usize;
        assert!(
            !std::mem::replace(&mut seen[id], true) && (unordered || id == place),
            "repeated or misplaced"
        );
        assert_eq!(response.steps, Some(hand[id].1), "wrong result");
    }
    responses.len()
}

async fn batch_round(client: &mut Client, deck: &[(SolveRequest, i32)]) -> usize {
    let (goal, hand) = (boards::standard("3x3"), &deck[..fastrand::usize(1..3000)]);
    let boards: Vec<_> =
        hand.iter().map(|(request, _)| Board::new(goal.shape(), &request.tiles).unwrap()).collect();
    let options = SolveOptions { include_moves: fastrand::bool(), ..Default::default() };
    let (steps, _) = calls::solve(client, &goal, &boards, options).await;
    assert!(steps.iter().eq(hand.iter().map(|(_, steps)| steps)), "wrong result");
    assert_eq!(client.solve(hand[0].0.clone()).await.unwrap().into_inner().steps, Some(hand[0].1));
    steps.len() + 1
}

pub async fn run() {
    crate::measures("Ten minutes of mixed load");
    process::cache_tables(&["4x4"]);
    let server = Server::start(&["--preload=3x3,2x4,4x3,4x4"]).await;
    let deck = deck(&mut server.client().await).await;
    let end = Instant::now() + MINUTES * Duration::from_secs(60);
    let caller = async |_| {
        let (mut client, mut checked) = (server.client().await, 0);
        while Instant::now() < end {
            checked +=
                stream_round(&mut client, &deck).await + batch_round(&mut client, &deck).await;
        }
        checked
    };
    let memory = stream::iter(0..MINUTES).then(async |_| {
        tokio::time::sleep(Duration::from_secs(60)).await;
        format!("{:.0}", server.memory("VmRSS"))
    });
    let (checked, memory) =
        tokio::join!(future::join_all((0..6).map(caller)), memory.collect::<Vec<_>>());
    row(
        "Lost, repeated or wrong results",
        "None",
        format!("{} checked", checked.iter().sum::<usize>()),
    );
    row("Memory, each minute", format!("{} MB", memory.join(", ")), "");
}
