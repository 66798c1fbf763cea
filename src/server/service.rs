//! The RPCs.

use std::{sync::Arc, task::Poll};

use futures::{Stream, StreamExt, future, stream, stream::BoxStream};
use tokio::sync::{mpsc, oneshot};
use tonic::{Request, Response, Status, Streaming};

use super::{call::Shared, gate::admitted, pipeline, progress, window::PACKED_BYTES};
use crate::{
    api::{
        self,
        convert::{CallError, Packer, Policy, RequestBatch, generate, solve, verify},
        solver_service_server::SolverService,
        *,
    },
    pool::GroupKind,
    solver::{Chunk, Engine, Generator, Job, Watch},
};

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

pub(super) struct Service(pub Arc<Shared>);

impl Service {
    /// Runs a call that streams both ways through the pipeline.
    fn stream<M, J: Job, I, S, R: 'static>(
        &self,
        request: Request<Streaming<M>>,
        batches: impl FnOnce(Streaming<M>, Policy) -> S,
    ) -> Reply<Replies<R>>
    where
        I: IntoIterator<IntoIter: Send, Item: Into<R>> + Send + 'static,
        S: Stream<Item = Result<RequestBatch<J, I>, CallError>> + Send + 'static,
    {
        let (mut call, messages) = admitted(request);
        let window = call.open_window(true)?;
        let batches = batches(messages, self.0.policy);
        Ok(Response::new(
            pipeline::start(call, window, batches, |responses| (responses, None)).boxed(),
        ))
    }
}

/// Packs the messages that are ready, since one trip to the workers costs several messages' time.
fn pack<P: Packer>(
    mut messages: Streaming<P::Request>,
    policy: Policy,
) -> impl Stream<Item = Result<RequestBatch<P::Job, Vec<P::Response>>, CallError>> {
    let mut end = None;
    stream::poll_fn(move |context| {
        let mut ready = P::default();
        while end.is_none() && ready.bytes() < PACKED_BYTES {
            match messages.poll_next_unpin(context) {
                Poll::Ready(Some(Ok(message))) => ready.push(message, &policy),
                Poll::Ready(last) => end = Some(last.and_then(Result::err)),
                Poll::Pending => break,
            }
        }
        match &mut end {
            _ if ready.bytes() > 0 => Poll::Ready(Some(Ok(ready.finish()))),
            Some(error) => Poll::Ready(error.take().map(|status| Err(status.into()))),
            None => Poll::Pending,
        }
    })
}

#[tonic::async_trait]
impl SolverService for Service {
    type SolveProgressStream = Replies<SolveProgressResponse>;
    type SolveStreamStream = Replies<SolveResponse>;
    type SolveBatchStream = Replies<SolveBatchResponse>;
    type VerifyStream = Replies<VerifyResponse>;
    type VerifyBatchStream = Replies<VerifyBatchResponse>;
    type GenerateStream = Replies<GenerateResponse>;

    async fn solve(&self, request: Request<SolveRequest>) -> Reply<SolveResponse> {
        let Shared { solver, policy, .. } = &*self.0;
        let (mut call, request) = admitted(request);
        let RequestBatch { job, respond, .. } = solve::single(request, policy, None);
        let (group, (sender, mut responses)) =
            (solver.task_group(GroupKind::Ordered), mpsc::unbounded_channel());
        let deliver = Arc::new(move |items, answers| drop(sender.send(respond(items, answers))));
        Chunk { job, items: 0..1, base: 0, deliver }.spawn(solver.engine(), &group);
        let answered =
            call.run(async { solve::single_response(responses.recv().await.unwrap_or_default()) });
        Ok(Response::new(answered.await?))
    }

    async fn solve_progress(
        &self,
        request: Request<SolveRequest>,
    ) -> Reply<Self::SolveProgressStream> {
        let (mut call, request) = admitted(request);
        let (window, watch) = (call.open_window(false)?, Watch::default());
        let batch = solve::single(request, &self.0.policy, Some(watch.for_job(0)));
        let last_stage = |responses| match solve::single_response(responses) {
            Ok(response) => (Some(response), None),
            Err(error) => (None, Some(Err(error))),
        };
        let result = pipeline::start(call, window, stream::iter([Ok(batch)]), last_stage);
        Ok(Response::new(progress::interleave(result, watch, |_, board| board.into()).boxed()))
    }

    async fn solve_stream(
        &self,
        request: Request<Streaming<SolveRequest>>,
    ) -> Reply<Self::SolveStreamStream> {
        self.stream(request, pack::<solve::SolvePacker>)
    }

    async fn solve_batch(
        &self,
        request: Request<Streaming<SolveBatchRequest>>,
    ) -> Reply<Self::SolveBatchStream> {
        let watch = Watch::default();
        let results = self.stream(request, |messages, policy| {
            let watch = watch.clone();
            messages.map(move |message| solve::batch(message?, &policy, &watch))
        })?;
        Ok(results
            .map(|results| progress::interleave(results, watch, solve::batch_progress).boxed()))
    }

    async fn verify(
        &self,
        request: Request<Streaming<VerifyRequest>>,
    ) -> Reply<Self::VerifyStream> {
        self.stream(request, pack::<verify::VerifyPacker>)
    }

    async fn verify_batch(
        &self,
        request: Request<Streaming<VerifyBatchRequest>>,
    ) -> Reply<Self::VerifyBatchStream> {
        self.stream(request, |messages, policy| {
            messages.map(move |message| verify::batch(message?, &policy))
        })
    }

    async fn generate(&self, request: Request<GenerateRequest>) -> Reply<Self::GenerateStream> {
        let Shared { solver, policy, .. } = &*self.0;
        let (mut call, request) = admitted(request);
        let window = call.open_window(false)?;
        let checked = call.run(async {
            let (recipe, options) = generate::recipe(&request, policy)?;
            let (sender, generator) = oneshot::channel();
            let check = async move |engine: Arc<Engine>, task| {
                Generator::new(&engine, &task, recipe, options).await
            };
            let _group = solver.spawn(check, |checked| drop(sender.send(checked)));
            Ok(generator.await.map_err(|_| CallError::Failed)??)
        });
        let generator = checked.await?;
        if request.draws.is_some_and(|draws| draws.count == 0) {
            let sections = generate::sections(&generator);
            return Ok(Response::new(stream::once(future::ok(sections)).boxed()));
        }
        let (mut responder, batches) =
            generate::Responder::new(generator, solver.engine(), request.draws)?;
        let last_stage = move |drawn| {
            let (response, error) = responder.respond(drawn);
            (response, error.map(Err))
        };
        Ok(Response::new(pipeline::start(call, window, batches, last_stage).boxed()))
    }

    async fn get_info(&self, _: Request<GetInfoRequest>) -> Reply<GetInfoResponse> {
        let Shared { solver, config, policy, .. } = &*self.0;
        let worker =
            |cpus: &Vec<usize>| Worker { cpus: cpus.iter().map(|&cpu| cpu as u32).collect() };
        let tables = solver.tables().into_iter().map(|table| Table {
            width: table.layout.shape().width() as u32,
            height: table.layout.shape().height() as u32,
            blank_cell: table.layout.blank().into(),
            bytes: table.bytes as u64,
            ready: table.ready,
            metric: api::Metric::from(table.layout.metric()).into(),
        });
        Ok(Response::new(GetInfoResponse {
            version: env!("CARGO_PKG_VERSION").into(),
            workers: solver.pool().cpus.iter().map(worker).collect(),
            busy_workers: solver.pool().scheduler.busy_workers() as u32,
            tables: tables.collect(),
            limits: Some(api::Limits {
                max_message_bytes: config.limits.max_message as u64,
                max_time_limit_ms: policy.max_time_limit_ms,
                max_streams: config.limits.max_streams as u32,
                max_unary_calls: config.limits.max_unary_calls as u32,
                max_connections: config.limits.max_connections as u32,
                max_in_flight_bytes: config.limits.max_in_flight as u64,
                search_memory_bytes: solver.memory().search.capacity() as u64,
                table_memory_bytes: solver.memory().tables.capacity() as u64,
                memory_bytes: solver.memory().total as u64,
                stall_timeout_ms: config.limits.stall_timeout.as_millis() as u32,
            }),
        }))
    }
}
