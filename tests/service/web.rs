//! gRPC-Web, as a browser sends it.

use std::time::Duration;

use bytes::{Buf, Bytes};
use http::{Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper_util::{client::legacy, rt::TokioExecutor};
use prost::Message;
use slidesolve::server::{Config, Token};

use crate::support::*;

const OURS: &str = "https://puzzles.example";
const WEB: (&str, &str) = ("content-type", "application/grpc-web+proto");

fn for_browsers(change: impl FnOnce(&mut Config)) -> Server {
    Server::with(|config| {
        config.access.origins =
            ["http://localhost:8000", OURS].map(|url| url.parse().unwrap()).into();
        change(config);
    })
}

async fn send(
    server: &Server,
    method: Method,
    headers: &[(&str, &str)],
    board: SolveRequest,
) -> Result<Response<Bytes>, legacy::Error> {
    call(server, "Solve", method, headers, board).await
}

/// Calls an RPC over HTTP/1.1.
async fn call(
    server: &Server,
    rpc: &str,
    method: Method,
    headers: &[(&str, &str)],
    board: SolveRequest,
) -> Result<Response<Bytes>, legacy::Error> {
    let url = format!("http://{}/slidesolve.v1.SolverService/{rpc}", server.address);
    let request = Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    let body = [&[0][..], &(board.encoded_len() as u32).to_be_bytes(), &board.encode_to_vec()];
    let client = legacy::Client::builder(TokioExecutor::new()).build_http();
    let response = client.request(request.body(Full::new(Bytes::from(body.concat()))).unwrap());
    let (head, body) = response.await?.into_parts();
    Ok(Response::from_parts(head, body.collect().await.unwrap().to_bytes()))
}

async fn post(server: &Server, headers: &[(&str, &str)]) -> Response<Bytes> {
    send(server, Method::POST, headers, easy(0)).await.unwrap()
}

/// The one message of a call that ended well.
fn answer(response: &Response<Bytes>) -> SolveResponse {
    let (prefix, rest) = response.body().split_at(5);
    let (message, trailers) =
        rest.split_at(u32::from_be_bytes(prefix[1..].try_into().unwrap()) as usize);
    assert!(String::from_utf8_lossy(trailers).contains("grpc-status:0"));
    SolveResponse::decode(message).unwrap()
}

fn code(response: &Response<Bytes>) -> Code {
    Status::from_header_map(response.headers()).unwrap().code()
}

#[tokio::test]
async fn a_named_origin_is_answered_and_grpc_goes_on_beside_it() {
    let server = for_browsers(|_| {});
    let response = post(&server, &[WEB, ("origin", OURS)]).await;
    assert_eq!(response.headers()["access-control-allow-origin"], OURS);
    assert_eq!(answer(&response).steps, Some(4));
    assert_eq!(solve_stream(&mut server.client().await, vec![easy(0)]).await[0].steps, Some(4));
}

#[tokio::test]
async fn any_other_origin_is_refused_before_it_causes_work() {
    let server = for_browsers(|_| {});
    for other in
        ["https://other.example", "http://puzzles.example", "https://puzzles.example.org", "null"]
    {
        for kind in [WEB, ("content-type", "text/plain")] {
            let response = post(&server, &[kind, ("origin", other)]).await;
            assert_eq!(
                (response.status(), code(&response)),
                (StatusCode::FORBIDDEN, Code::PermissionDenied)
            );
            assert!(!response.headers().contains_key("access-control-allow-origin"));
        }
        let preflight = [("origin", other), ("access-control-request-method", "POST")];
        let response = send(&server, Method::OPTIONS, &preflight, easy(0)).await.unwrap();
        assert_eq!(response.status(), StatusCode::FORBIDDEN);
    }
    assert_eq!(post(&server, &[WEB]).await.status(), StatusCode::FORBIDDEN);
    assert_eq!(server.metric("boards_total").await, 0);
    assert_eq!(server.metric("refusals_total{reason=\"origin\"}").await, 13);
}

#[tokio::test]
async fn a_page_needs_the_token_too() {
    let server = for_browsers(|config| config.access.token = Token::new("sesame"));
    let refusal = post(&server, &[WEB, ("origin", OURS)]).await;
    assert_eq!(code(&refusal), Code::Unauthenticated);
    assert_eq!(refusal.headers()["access-control-expose-headers"], "grpc-status,grpc-message");
    let signed = post(&server, &[WEB, ("origin", OURS), ("authorization", "Bearer sesame")]).await;
    assert_eq!(answer(&signed).steps, Some(4));
}

#[tokio::test]
async fn a_search_may_outlast_the_keepalive_although_http1_has_no_pings() {
    let server = for_browsers(|config| config.limits.keepalive = Some(Duration::from_millis(200)));
    let response = send(&server, Method::POST, &[WEB, ("origin", OURS)], hard(0, 1200)).await;
    assert_eq!(answer(&response.unwrap()).outcome(), Outcome::LimitReached);
}

#[tokio::test]
async fn a_page_gets_progress_and_then_the_result() {
    let (server, headers) = (for_browsers(|_| {}), [WEB, ("origin", OURS)]);
    let response = call(&server, "SolveProgress", Method::POST, &headers, hard(0, 1000)).await;
    let (mut body, mut updates) = (response.unwrap().into_body(), vec![]);
    // The trailers' frame has another first byte.
    while body.get_u8() == 0 {
        let length = body.get_u32() as usize;
        updates.extend(SolveProgressResponse::decode(body.split_to(length)).unwrap().update);
    }
    use solve_progress_response::Update::{Progress, Result};
    assert!(matches!(updates[..], [Progress(_), .., Result(_)]), "{updates:?}");
}

#[tokio::test]
async fn with_no_origin_named_the_port_speaks_no_http1() {
    assert!(send(&Server::new(), Method::POST, &[WEB, ("origin", OURS)], easy(0)).await.is_err());
}
