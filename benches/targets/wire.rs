//! Uniformly random 3x3 boards, through each way in.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::{Duration, Instant},
};

use slidesolve::{
    Algorithm, Boards, Config, Options, Solver,
    api::SolveOptions,
    puzzle::{Board, Frame, Position},
};

use crate::{
    boards, calls, medians,
    process::{self, Server, cpu_of},
    quantile, row, time, times,
};

pub async fn run() {
    crate::measures("3×3 and the wire");
    let goal = boards::standard("3x3");
    let boards = boards::random(&goal, 1 << 20);
    let count = boards.len() as f64;
    bidirectional(&boards[..3000]).await;

    let peer = process::peer(&boards) / count;
    let against_peer = |cpu: f64| format!("{} against {} a board", time(cpu), time(peer));
    let (server, echo) = (Server::start(&["--preload", "3x3"]).await, Server::echo());
    let batches = calls::batches(&goal, &boards, SolveOptions::default());
    let (cost, answered) = server.cost(calls::pump(&mut server.client().await, &batches, 96)).await;
    let cpu = cost.cpu / answered as f64;
    row("`SolveBatch`, server CPU, against `slidy-cli`", times(peer / cpu), against_peer(cpu));
    let rate = format!("{:.0} million boards a second", answered as f64 / cost.wall / 1e6);
    row(
        "Server's peak memory over 100 million boards",
        format!("{:.0} MB", server.memory("VmHWM")),
        rate,
    );

    let singles: Vec<_> = boards.iter().map(|board| calls::single(board, None)).collect();
    let stream = async |server: &Server| {
        let (mut client, requests) = (server.client().await, singles.clone());
        server.cost(calls::feed(&mut client, requests)).await.0.cpu / count
    };
    let [ours, bare] = medians(5, async || [stream(&server).await, stream(&echo).await]).await;
    let from = format!("{} against {}", time(ours), time(bare));
    row("`SolveStream`, server CPU a message, over an echo's", times(ours / bare), from);

    let median = async |server: &Server| quantile(latencies(server, &boards[..2000]).await, 0.5);
    let [ours, bare] = medians(9, async || [median(&server).await, median(&echo).await]).await;
    let from = format!("{} against {}", time(ours), time(bare));
    row("`Solve`, median latency, over an echo's", times(ours / bare), from);

    let lines = boards::lines(&boards);
    for arguments in [&["solve"][..], &["solve", "--moves"]] {
        let [cpu] = medians(5, async || {
            [process::run(&mut process::slidesolve(arguments), &lines).0.cpu / count]
        })
        .await;
        let measure =
            format!("`{}` on a million lines, CPU, against `slidy-cli`", arguments.join(" "));
        row(&measure, times(peer / cpu), against_peer(cpu));
    }
    observed(&batches).await;
}

/// The time of a `Solve` for each board, one after another.
pub async fn latencies(server: &Server, boards: &[Board]) -> Vec<f64> {
    let (mut client, mut times) = (server.client().await, Vec::new());
    for request in boards.iter().map(|board| calls::single(board, None)) {
        let start = Instant::now();
        client.solve(request).await.unwrap();
        times.push(start.elapsed().as_secs_f64());
    }
    times
}

/// The batch path with JSON logs at debug level and ten scrapes a second, against neither.
async fn observed(batches: &[slidesolve::api::SolveBatchRequest]) {
    let quiet = Server::start(&["--preload=3x3", "--log-level=off,slidesolve::server=info"]).await;
    let watched = [
        "--preload=3x3",
        "--log-format=json",
        "--log-level=slidesolve=debug",
        "--metrics-listen=127.0.0.1:0",
    ];
    let watched = Server::start(&watched).await;
    let address = watched.log.split("http://").nth(1).unwrap().split('/').next().unwrap();
    let scrapes = async || {
        loop {
            let mut socket = TcpStream::connect(address).unwrap();
            socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
            assert!(socket.read_to_end(&mut Vec::new()).unwrap() > 1000);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let cpu = async |server: &Server| {
        let (cost, answered) =
            server.cost(calls::pump(&mut server.client().await, batches, 10)).await;
        cost.cpu / answered as f64
    };
    let [with, without] = medians(15, async || {
        [
            tokio::select! { cpu = cpu(&watched) => cpu, never = scrapes() => never },
            cpu(&quiet).await,
        ]
    })
    .await;
    let from = format!("{} against {}", time(with), time(without));
    row(
        "Cost of scrapes and debug logs to `SolveBatch`",
        format!("{:+.1}%", 100.0 * (with / without - 1.0)),
        from,
    );
}

async fn bidirectional(boards: &[Board]) {
    let frame = Frame::standard(boards[0].shape());
    let positions: Vec<_> =
        boards.iter().map(|board| frame.position(board.tiles()).unwrap()).collect();
    let config = Config { workers: 1.try_into().ok(), cache_dir: None, ..Config::default() };
    let afresh = Options { algorithm: Some(Algorithm::BidirectionalBfs), ..Options::default() };
    let (solver, packed) =
        (Solver::new(&config).unwrap().with_options(afresh), Boards::from_iter(boards));
    let ours = || solver.solve_many(&packed).unwrap().steps().flatten().sum::<u32>() as usize;
    let theirs = || positions.iter().map(with_pathfinding).sum();
    let measure = |solve_all: &dyn Fn() -> usize| {
        let before = cpu_of(libc::RUSAGE_SELF);
        (solve_all(), (cpu_of(libc::RUSAGE_SELF) - before) / positions.len() as f64)
    };
    let [ours, theirs] = medians(5, async || {
        let (ours, theirs) = (measure(&ours), measure(&theirs));
        assert_eq!(ours.0, theirs.0);
        [ours.1, theirs.1]
    })
    .await;
    let from = format!("{} against {} a board", time(ours), time(theirs));
    row("`BIDIRECTIONAL_BFS`, one thread, against `pathfinding`", times(theirs / ours), from);
}

/// `pathfinding`'s search, given a board packed in a word and successors that allocate nothing.
fn with_pathfinding(position: &Position) -> usize {
    const BLANK: u32 = 36;
    const NEIGHBOURS: [&[u64]; 9] = [
        &[1, 3],
        &[0, 2, 4],
        &[1, 5],
        &[0, 4, 6],
        &[1, 3, 5, 7],
        &[2, 4, 8],
        &[3, 7],
        &[4, 6, 8],
        &[5, 7],
    ];
    let pack = |position: &Position| {
        let homes = position.homes().iter().rev();
        homes.fold(u64::from(position.blank()), |word, &home| word << 4 | u64::from(home))
    };
    let successors = |&word: &u64| {
        let blank = word >> BLANK;
        NEIGHBOURS[blank as usize].iter().map(move |&cell| {
            let tile = word >> (4 * cell) & 0xf;
            word ^ tile << (4 * cell) ^ tile << (4 * blank) ^ (blank ^ cell) << BLANK
        })
    };
    let (start, goal) = (pack(position), pack(&Position::goal(position.layout())));
    pathfinding::prelude::bfs_bidirectional(&start, &goal, successors, successors).unwrap().len()
        - 1
}
