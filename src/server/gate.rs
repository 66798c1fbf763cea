//! What happens to a request's headers before any message is read: its span, deadline, credentials and slot.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;
use tonic::{Request, Status, service::Interceptor};
use tracing::{Span, field};

use super::{
    call::{Arrival, Call, Kind, Shared, is_too_large},
    listener::{Admission, Peer},
};
use crate::api::convert::CallError;

/// tonic ends a unary call at its deadline too, but as `CANCELLED`, so ours has to come first.
const DEADLINE_LEAD: Duration = Duration::from_millis(2);

fn method<B>(request: &http::Request<B>) -> &str {
    request.uri().path().rsplit('/').next().unwrap_or_default()
}

fn header<'a, B>(request: &'a http::Request<B>, name: &str) -> Option<&'a str> {
    request.headers().get(name)?.to_str().ok()
}

/// The span that a call's log lines belong to.
pub(super) fn span(request: &http::Request<()>) -> Span {
    let span = tracing::info_span!("call", method = method(request), trace_id = field::Empty);
    if let Some(id) = trace_id(request) {
        span.record("trace_id", id);
    }
    span
}

/// The trace id in a W3C `traceparent` header: `version-trace-parent-flags`.
fn trace_id<B>(request: &http::Request<B>) -> Option<&str> {
    let id = header(request, "traceparent")?.split('-').nth(1)?;
    (id.len() == 32 && u128::from_str_radix(id, 16).is_ok_and(|id| id != 0)).then_some(id)
}

/// Notes what the [`Gate`] cannot see for itself, or would see too late.
pub(super) fn stamp<B>(mut request: http::Request<B>) -> http::Request<B> {
    // tonic reads this header too, but keeps it to itself and stops watching once the response begins.
    let timeout = header(&request, "grpc-timeout").and_then(timeout);
    let arrival = Arrival {
        kind: match method(&request) {
            "Solve" => Kind::Unary,
            "SolveProgress" | "SolveStream" | "SolveBatch" | "Verify" | "VerifyBatch"
            | "Generate" => Kind::Stream,
            "ServerReflectionInfo" => Kind::Reflection,
            _ => Kind::Info,
        },
        deadline: timeout.map(|timeout| Instant::now() + timeout.saturating_sub(DEADLINE_LEAD)),
        is_traced: trace_id(&request).is_some(),
    };
    request.extensions_mut().insert(arrival);
    request
}

fn timeout(header: &str) -> Option<Duration> {
    let (count, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    Some(unit * count.parse().ok()?)
}

/// Rewrites tonic's refusal of an oversized unary request, which it sends before our code runs.
pub(super) fn name_size_limit<B: Default>(
    response: http::Response<B>,
    most: usize,
) -> http::Response<B> {
    let status = Status::from_header_map(response.headers());
    match status.is_some_and(|status| is_too_large(&status, most)) {
        true => Status::from(CallError::TooLarge { most }).into_http(),
        false => response,
    }
}

/// Admits a call or refuses it, on its headers alone.
#[derive(Clone)]
pub(super) struct Gate(pub Arc<Shared>);

impl Gate {
    fn check(&self, request: &Request<()>) -> Result<(), CallError> {
        let (config, peer) = (&self.0.config, request.extensions().get::<Peer>());
        if let Some(token) = &config.access.token {
            let header = request.metadata().get("authorization");
            if !header.is_some_and(|header| token.is_in(header.as_bytes())) {
                let cause = header.map_or("it has no token", |_| "its token is wrong");
                self.0.log_refusal(peer, cause);
                return Err(CallError::Unauthenticated);
            }
        }
        if peer.is_some_and(|peer| peer.admission == Admission::OneTooMany) {
            let (cap, most) = ("--max-connections", config.limits.max_connections);
            return Err(CallError::Full { cap, most });
        }
        Ok(())
    }
}

impl Interceptor for Gate {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let arrival = request.extensions_mut().remove().expect("every request is stamped");
        let mut call = Call::new(&self.0, arrival);
        call.admit(self.check(&request))?;
        request.extensions_mut().insert(Arc::new(call));
        Ok(request)
    }
}

/// The call that the [`Gate`] admitted, and its message or messages.
pub(super) fn admitted<T>(mut request: Request<T>) -> (Call, T) {
    (take_call(request.extensions_mut()), request.into_inner())
}

/// Takes the call that the [`Gate`] left with a request.
pub(super) fn take_call(extensions: &mut http::Extensions) -> Call {
    extensions.remove::<Arc<Call>>().and_then(Arc::into_inner).expect("the gate admitted the call")
}
