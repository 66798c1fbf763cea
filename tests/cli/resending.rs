//! Jobs on servers that fail.

use std::{
    io::{self, Read},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use crate::program::{FOUR_AWAY, Folder, HOPELESS, Running, run};

/// A relay to `server`. For each connection in turn, `respond` passes on what it likes from the
/// server to the client, and then the connection is cut.
fn relay(
    server: String,
    respond: impl Fn(u64, &TcpStream, &TcpStream) + Clone + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for (near, turn) in listener.incoming().zip(1..) {
            let (near, far) = (near.unwrap(), TcpStream::connect(&server).unwrap());
            let respond = respond.clone();
            thread::spawn(move || {
                thread::scope(|scope| {
                    scope.spawn(|| (io::copy(&mut &near, &mut &far), far.shutdown(Shutdown::Both)));
                    respond(turn, &far, &near);
                    let _ = near.shutdown(Shutdown::Both);
                });
            });
        }
    });
    address
}

/// A relay that cuts each connection after a few more bytes than the one before.
/// Returns its address and the number of cuts so far.
fn unreliable_relay(server: String) -> (String, Arc<AtomicUsize>) {
    let cuts = Arc::new(AtomicUsize::new(0));
    let counter = cuts.clone();
    let address = relay(server, move |turn, far, mut near| {
        let allowed = turn * 50_000;
        if io::copy(&mut far.take(allowed), &mut near).ok() == Some(allowed) {
            counter.fetch_add(1, Ordering::Relaxed);
        }
    });
    (address, cuts)
}

/// A relay that cuts a connection when it has been open for a while, as some proxies do.
fn impatient_relay(server: String) -> String {
    relay(server, |_, mut far, mut near| {
        thread::scope(|scope| {
            scope.spawn(move || io::copy(&mut far, &mut near));
            thread::sleep(Duration::from_millis(1500));
            let _ = far.shutdown(Shutdown::Both);
        });
    })
}

fn unused_address() -> String {
    // Below the range that port 0 draws from, so no other test's server can turn up here.
    let free = (20_000..30_000).find_map(|port| TcpListener::bind(("127.0.0.1", port)).ok());
    free.unwrap().local_addr().unwrap().to_string()
}

#[test]
fn cut_connections_lose_and_repeat_nothing() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("");
    let generate = "generate --size 3x3 --count 40000 --seed 5 --steps 10..31 --format jsonl";
    let boards = run(generate, "").stdout;
    let attempts = boards.replace('}', r#","moves":"UL"}"#);
    for (command, input) in [(generate, ""), ("solve --moves", &boards), ("verify", &attempts)] {
        let (relay, cuts) = unreliable_relay(address.clone());
        let disturbed = folder.run(&format!("{command} --server {relay}"), input);
        assert!(disturbed.output(0) == run(command, input).output(0), "{command}");
        assert_eq!(disturbed.stdout.lines().count(), 40_000);
        assert!(cuts.load(Ordering::Relaxed) > 0, "{command}");
    }
}

#[test]
fn a_job_moves_to_the_server_that_is_left() {
    let folder = Folder::new();
    let ((doomed, first), (_survivor, second)) = (folder.serve(""), folder.serve(""));
    let dead = unused_address();
    let mut job =
        folder.start(&format!("solve --server {dead} --server {first} --server {second}"));
    job.write(&format!("{FOUR_AWAY}\n"));
    assert_eq!(job.read_line(), "4");
    drop(doomed);
    let ended = job.finish(&format!("{FOUR_AWAY}\n1 2/0 3\n").repeat(50_000));
    assert!(ended.output(0) == "4\n1\n".repeat(50_000));
}

#[test]
fn a_job_waits_for_its_only_server_to_come_back() {
    let folder = Folder::new();
    let (server, address) = folder.serve("");
    let mut job = folder.start(&format!("solve --server {address}"));
    job.write(&format!("{FOUR_AWAY}\n"));
    assert_eq!(job.read_line(), "4");
    drop(server);
    job.write("1 2/0 3\n");
    let _server = folder.serve_at(&address, "");
    assert_eq!(job.finish("").output(0), "1\n");
}

#[test]
fn giving_up_says_how_many_boards_were_answered() {
    let folder = Folder::new();
    let (server, address) = folder.serve("");
    let mut job = folder.start(&format!("solve --server {address} --retry-for 100ms"));
    job.write(&format!("{FOUR_AWAY}\n").repeat(3));
    assert_eq!([(); 3].map(|()| job.read_line()), ["4"; 3]);
    drop(server);
    job.write("1 2/0 3\n");
    // The input stays open: the failure must not wait for its end.
    let _stdin = job.child.stdin.take();
    job.finish("").failed_with("3 boards were answered");
}

#[test]
fn a_wrong_address_fails_and_is_named() {
    let address = unused_address();
    run(&format!("solve --server {address} --retry-for 1h"), FOUR_AWAY).failed_with(&address);
    run("solve --server ftp://127.0.0.1", FOUR_AWAY).failed_with("http://");
}

#[test]
fn health_succeeds_only_while_the_server_is_serving() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("");
    let health = |address| folder.run(&format!("health --server http://{address}"), "");
    assert_eq!(health(address).output(0), "serving\n");
    assert_eq!(health(unused_address()).output(1), "");
}

#[test]
fn batches_are_cut_to_fit_the_servers_messages() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("--max-message 1KiB");
    let own_goal = r#"{"tiles": "1 2/0 3", "goal": "1 2/0 3"}"#;
    let boards = format!("{FOUR_AWAY}\n1 2/0 3\n{own_goal}\n").repeat(3000);
    folder.write("boards.txt", boards);
    let ended = folder.run(&format!("solve boards.txt --server {address}"), "");
    assert!(ended.output(0) == "4\n1\n0\n".repeat(3000));
}

#[test]
fn a_record_that_is_too_large_for_the_server_costs_only_itself() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("--max-message 1KiB");
    let attempt = |moves: &str| format!("{{\"tiles\": \"1 2/0 3\", \"moves\": \"{moves}\"}}\n");
    let attempts = [attempt("R"), attempt(&"RL".repeat(1000)), attempt("R")].concat();
    let ended = folder.run(&format!("verify --server {address} --retry-for 1h"), &attempts);
    let solved = "solved steps=1 optimal=1\n";
    let expected = [solved, "malformed_moves\n", solved].concat();
    assert_eq!(ended.mentions("--max-message").output(1), expected);
}

#[test]
fn a_board_that_a_proxy_always_cuts_is_reported_and_the_others_are_answered() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("");
    folder.run(&format!("solve --server {address}"), FOUR_AWAY).output(0);
    let records = format!("tiles,moves\n{FOUR_AWAY},L\n{HOPELESS},L\n{FOUR_AWAY},L\n");
    let flags = format!("--server {} --time-limit 1h --retry-for 1s", impatient_relay(address));
    thread::scope(|scope| {
        for (command, easy) in [("solve", "4"), ("verify", "not_solved")] {
            let (folder, flags, records) = (&folder, &flags, &records);
            scope.spawn(move || {
                let ended = folder.run(&format!("{command} {flags}"), records);
                let lines = ended.mentions("broke 4 times").output(1).lines();
                let words = lines.map(|line| line.split(' ').next().unwrap());
                assert_eq!(words.collect::<Vec<_>>(), [easy, "internal_error", easy]);
            });
        }
    });
}

#[test]
fn work_moves_from_a_server_that_freezes_to_one_that_is_healthy() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("");
    let generate = "generate --size 3x3 --count 400000 --seed 5";
    let boards = run(generate, "").stdout;
    thread::scope(|scope| {
        for (command, input) in [(generate, ""), ("solve", &boards)] {
            let (folder, address) = (&folder, &address);
            scope.spawn(move || {
                // It falls silent during the first calls, and keeps every connection open.
                let freezing = relay(address.clone(), |turn, far, mut near| {
                    let allowed = if turn <= 5 { 5000 } else { 0 };
                    let _ = io::copy(&mut far.take(allowed), &mut near);
                    loop {
                        thread::park();
                    }
                });
                let servers = format!("--server {freezing} --server {address}");
                let disturbed = folder.run(&format!("{command} {servers}"), input);
                assert!(disturbed.output(0) == run(command, input).output(0), "{command}");
            });
        }
    });
}

#[test]
fn info_describes_the_server() {
    let folder = Folder::new();
    let (_server, address) = folder.serve("--max-message 3MiB --memory 700MiB");
    let ended = folder.run(&format!("info --server {address}"), "");
    let words = ended.output(0).split_whitespace().collect::<Vec<_>>().join(" ");
    for fact in [env!("CARGO_PKG_VERSION"), "workers 1", "max-message 3.0 MiB", " memory 700.0 MiB"]
    {
        assert!(words.contains(fact), "no {fact:?} in {words:?}");
    }
}

/// Starts a server whose certificate is for `solver.example` and signed by itself.
fn serve_self_signed(folder: &Folder, is_ca: rcgen::IsCa) -> (Running, String) {
    let key = rcgen::KeyPair::generate().unwrap();
    let mut certificate = rcgen::CertificateParams::new(["solver.example".to_owned()]).unwrap();
    certificate.is_ca = is_ca;
    folder.write("server.pem", certificate.self_signed(&key).unwrap().pem());
    folder.write("server.key", key.serialize_pem());
    folder.serve("--tls-cert server.pem --tls-key server.key")
}

#[test]
fn a_tls_server_is_probed_on_loopback_by_the_name_in_its_certificate() {
    let folder = Folder::new();
    let (_server, address) = serve_self_signed(&folder, rcgen::IsCa::ExplicitNoCa);
    let health =
        |flags| folder.run(&format!("health --server {address} --tls-ca server.pem {flags}"), "");
    assert_eq!(health("--tls-server-name solver.example").output(0), "serving\n");
    assert_eq!(health("--tls-server-name other.example").output(1), "");
    assert_eq!(health("").mentions("TLS server name").output(1), "");
}

#[test]
fn an_authoritys_certificate_on_a_server_is_explained() {
    let folder = Folder::new();
    let authority = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let (_server, address) = serve_self_signed(&folder, authority);
    let solve = format!("solve --server {address} --tls-ca server.pem");
    folder.run(&solve, FOUR_AWAY).failed_with("CA:FALSE");
}
