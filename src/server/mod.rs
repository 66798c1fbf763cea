//! The gRPC service.
//!
//! `listener` accepts connections, and `transport` reads their requests, by way of `web` for a browser's.
//! A call is let in by `gate`, and given its slot and deadline by `call`. `service` turns its messages
//! into request batches, and `pipeline` sends those to the workers and the results back, as `window` allows.
//! `progress` adds the bounds of long boards, for a caller who asks.

mod access;
mod call;
mod config;
mod embedded;
mod gate;
mod health;
mod listener;
mod messages;
mod metrics;
mod pipeline;
mod progress;
mod reflection;
mod service;
mod throttle;
mod tls;
mod transport;
mod web;
mod window;

use std::{io, sync::Arc, time::Duration};

use tokio::net::TcpListener;
use tonic_health::{ServingStatus, server::HealthReporter};
use tracing::info;

pub use access::{Access, RenewError, Token};
pub use config::{Config, Limits};
pub use embedded::Embedded;
pub use tls::{Tls, TlsError};
pub use web::{Origin, OriginError};

use crate::{
    api::solver_service_server::SERVICE_NAME,
    pool::AffinityError,
    puzzle::{Layout, Shape},
    solver::Error,
    sys,
};
use call::Shared;

/// How long the last responses get to leave, if the grace period is used up.
const FAREWELL: Duration = Duration::from_secs(1);

/// How often the solver's threads are checked for having died, and freed memory is given back.
const UPKEEP_EVERY: Duration = Duration::from_secs(1);

/// The names that health checks may ask about.
const HEALTH_NAMES: [&str; 2] = ["", SERVICE_NAME];

/// Why the service did not start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum StartError {
    #[error("{}", name_flags(.0))]
    Engine(Error),
    #[error(
        "listening on {0} would let anyone in: give --token-file, --tls-client-ca or --allow-anonymous"
    )]
    Anonymous(std::net::SocketAddr),
    #[error(
        "cannot preload {0}: boards over 25 cells have no tables, and all preloaded tables must fit --memory and --table-memory together"
    )]
    Preload(Shape),
    #[error(transparent)]
    Transport(#[from] tonic::transport::Error),
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<Error> for StartError {
    fn from(error: Error) -> StartError {
        StartError::Engine(error)
    }
}

/// An error of the engine's, in terms of the flags that set it up.
fn name_flags(error: &Error) -> String {
    match error {
        Error::Affinity(AffinityError::NotAllowed { cpu, allowed }) => {
            format!("--cpus names CPU {cpu}, but this process may only use {allowed:?}")
        }
        Error::Affinity(AffinityError::TooFewCpus { workers, cpus }) => {
            format!(
                "--workers asks for {workers} workers, but --cpus names only {cpus} different CPUs"
            )
        }
        Error::TooLittleMemory { least, .. } => {
            format!("--memory must be at least {} MiB", least >> 20)
        }
        other => other.to_string(),
    }
}

/// Serves on `listener` until `stop` completes, then finishes what it has accepted and returns.
pub async fn serve(
    config: Config,
    listener: TcpListener,
    metrics: Option<TcpListener>,
    stop: impl Future<Output = ()>,
) -> Result<(), StartError> {
    let address = listener.local_addr()?;
    if !address.ip().to_canonical().is_loopback() && !config.access.may_be_public() {
        return Err(StartError::Anonymous(address));
    }
    let shared = Shared::start(config)?;
    let health = HealthReporter::new();
    report(&health, shared.config.preload.is_empty()).await;

    let connections = listener::accept(listener, &shared.config);
    let (close, closed) = tokio::sync::oneshot::channel::<()>();
    let transport = transport::serve(&shared, &health, connections, async { drop(closed.await) })?;
    if let Some(metrics) = &metrics {
        info!("metrics are at http://{}/metrics", metrics.local_addr()?);
    }
    info!("listening on {address}");

    let life = async {
        let run = async {
            preload(&shared).await?;
            keep_up(&shared, &health).await;
            std::future::pending().await
        };
        tokio::select! {
            failure = run => return failure,
            () = stop => info!("stopping"),
        }
        // The listener stays open meanwhile, so that probes hear "not serving" and callers hear why.
        report(&health, false).await;
        let grace = tokio::time::sleep(shared.config.limits.grace_period);
        shared.drain().await;
        // The transport waits for every stream, so health watches are ended too.
        for name in HEALTH_NAMES {
            health.clone().clear_service_status(name).await;
        }
        drop(close);
        // Results may still be on their way, but a client that never reads would hold it for ever.
        tokio::join!(grace, tokio::time::sleep(FAREWELL));
        Ok(())
    };
    let ended = tokio::select! {
        ended = transport => ended.map_err(StartError::from),
        ended = life => ended,
        failure = metrics::serve(metrics, Arc::clone(&shared)) => failure,
    };
    shared.solver.stop_loader();
    ended
}

/// Reports serving until one of the solver's threads dies, and gives freed memory back meanwhile.
async fn keep_up(shared: &Shared, health: &HealthReporter) {
    report(health, true).await;
    while shared.solver.is_healthy() {
        tokio::time::sleep(UPKEEP_EVERY).await;
        tokio::task::spawn_blocking(sys::memory::release_freed).await.ok();
    }
    report(health, false).await;
    tracing::error!("a worker or the table loader has died, so health says not serving");
}

async fn report(health: &HealthReporter, serving: bool) {
    let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for name in HEALTH_NAMES {
        health.set_service_status(name, status).await;
    }
}

async fn preload(shared: &Shared) -> Result<(), StartError> {
    let layouts: Vec<_> = shared.config.preload.iter().copied().map(Layout::corner).collect();
    let loaded = shared.solver.engine().tables.preload(&layouts).await;
    loaded.map_err(|layout| StartError::Preload(layout.shape()))
}

#[cfg(test)]
mod tests {
    use tokio::time::timeout;
    use tonic_health::{
        pb::{HealthCheckRequest, health_check_response::ServingStatus, health_server::Health},
        server::HealthService,
    };

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn health_fails_once_the_table_loader_is_dead() {
        let (shared, health) = (Shared::start(Config::default()).unwrap(), HealthReporter::new());
        let service = HealthService::from_health_reporter(health.clone());
        let mut upkeep = std::pin::pin!(keep_up(&shared, &health));
        let mut statuses_soon = async || {
            timeout(3 * UPKEEP_EVERY, &mut upkeep).await.ok();
            let check = HEALTH_NAMES.map(async |name| {
                let request = tonic::Request::new(HealthCheckRequest { service: name.into() });
                service.check(request).await.unwrap().into_inner().status()
            });
            futures::future::join_all(check).await
        };
        assert_eq!(statuses_soon().await, [ServingStatus::Serving; 2]);
        shared.solver.stop_loader();
        assert_eq!(statuses_soon().await, [ServingStatus::NotServing; 2]);
    }
}
