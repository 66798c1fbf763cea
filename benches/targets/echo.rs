//! The yardstick for the wire: a bare tonic server that answers the same messages without solving.

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use slidesolve::api::{solver_service_server::*, *};
use tonic::{
    Request, Response, Status, Streaming,
    transport::{Server, server::TcpIncoming},
};

struct Echo;

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

fn answer(request: SolveRequest) -> SolveResponse {
    let count = request.tiles.len() as u32;
    SolveResponse {
        id: request.id,
        outcome: Outcome::Optimal.into(),
        steps: Some(count as i32),
        lower_bound: count,
        ..Default::default()
    }
}

fn not_measured<T>() -> Reply<T> {
    Err(Status::unimplemented("the echo only answers single boards"))
}

#[tonic::async_trait]
impl SolverService for Echo {
    type SolveProgressStream = Replies<SolveProgressResponse>;
    type SolveStreamStream = Replies<SolveResponse>;
    type SolveBatchStream = Replies<SolveBatchResponse>;
    type VerifyStream = Replies<VerifyResponse>;
    type VerifyBatchStream = Replies<VerifyBatchResponse>;
    type GenerateStream = Replies<GenerateResponse>;

    async fn solve(&self, request: Request<SolveRequest>) -> Reply<SolveResponse> {
        Ok(Response::new(answer(request.into_inner())))
    }

    async fn solve_progress(&self, _: Request<SolveRequest>) -> Reply<Self::SolveProgressStream> {
        not_measured()
    }

    async fn solve_stream(
        &self,
        request: Request<Streaming<SolveRequest>>,
    ) -> Reply<Self::SolveStreamStream> {
        Ok(Response::new(request.into_inner().map_ok(answer).boxed()))
    }

    async fn solve_batch(
        &self,
        _: Request<Streaming<SolveBatchRequest>>,
    ) -> Reply<Self::SolveBatchStream> {
        not_measured()
    }

    async fn verify(&self, _: Request<Streaming<VerifyRequest>>) -> Reply<Self::VerifyStream> {
        not_measured()
    }

    async fn verify_batch(
        &self,
        _: Request<Streaming<VerifyBatchRequest>>,
    ) -> Reply<Self::VerifyBatchStream> {
        not_measured()
    }

    async fn generate(&self, _: Request<GenerateRequest>) -> Reply<Self::GenerateStream> {
        not_measured()
    }

    async fn get_info(&self, _: Request<GetInfoRequest>) -> Reply<GetInfoResponse> {
        not_measured()
    }
}

/// Serves on this process's single thread, which is the cheapest way to run tonic.
pub async fn serve() {
    let incoming =
        TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap().with_nodelay(Some(true));
    eprintln!("listening on {}", incoming.local_addr().unwrap());
    let mut server = Server::builder()
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW);
    server.add_service(SolverServiceServer::new(Echo)).serve_with_incoming(incoming).await.unwrap();
}
