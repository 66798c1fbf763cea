//! Prometheus metrics. Each scrape reads the engine's own counts, so solving pays almost nothing.

use std::{
    fmt, future,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{Router, routing::get};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text},
    metrics::{
        MetricType,
        counter::ConstCounter,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tokio::net::TcpListener;

use super::{StartError, call::Shared};
use crate::{
    pool::Queue,
    puzzle::Shape,
    solver::{Observer, Outcome},
};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// What the workers have done since the server started.
pub(super) struct Activity {
    /// Boards by outcome: a row for each shape, and a last one for records that have none.
    boards: Box<[[AtomicU64; Outcome::ALL.len()]]>,
    queue_seconds: Histogram,
    search_seconds: Histogram,
}

impl Default for Activity {
    fn default() -> Activity {
        // From 10 µs to 42 s.
        let seconds = || Histogram::new(exponential_buckets(1e-5, 4.0, 12));
        let boards = (0..=Shape::COUNT).map(|_| Default::default()).collect();
        Activity { boards, queue_seconds: seconds(), search_seconds: seconds() }
    }
}

impl Observer for Activity {
    fn chunk_started(&self, wait: Duration) {
        self.queue_seconds.observe(wait.as_secs_f64());
    }

    fn board_searched(&self, time: Duration) {
        self.search_seconds.observe(time.as_secs_f64());
    }

    fn boards_answered(&self, shape: Option<Shape>, counts: [u64; Outcome::ALL.len()]) {
        let totals = &self.boards[shape.map_or(Shape::COUNT, Shape::index)];
        for (total, count) in totals.iter().zip(counts).filter(|&(_, count)| count > 0) {
            total.fetch_add(count, Relaxed);
        }
    }
}

/// Answers `GET /metrics` on `listener`, if there is one. It ends only if it fails.
pub(super) async fn serve(
    listener: Option<TcpListener>,
    shared: Arc<Shared>,
) -> Result<(), StartError> {
    let Some(listener) = listener else {
        return future::pending().await;
    };
    let mut registry = Registry::with_prefix("slidesolve");
    registry.register("refusals", "Calls that were not admitted", shared.refusals.clone());
    registry.register_collector(Box::new(Readings(shared)));
    let registry = Arc::new(registry);
    let scrape = async move || {
        let mut page = String::new();
        text::encode(&mut page, &registry).expect("writing to a string cannot fail");
        ([(http::header::CONTENT_TYPE, CONTENT_TYPE)], page)
    };
    Ok(axum::serve(listener, Router::new().route("/metrics", get(scrape))).await?)
}

struct Readings(Arc<Shared>);

impl fmt::Debug for Readings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Readings")
    }
}

type Labels = Vec<(&'static str, String)>;

fn gauge(value: usize) -> ConstGauge {
    ConstGauge::new(value as i64)
}

fn family<M: EncodeMetric>(
    encoder: &mut DescriptorEncoder,
    (name, help, kind): (&str, &str, MetricType),
    rows: impl IntoIterator<Item = (Labels, M)>,
) -> fmt::Result {
    let mut encoder = encoder.encode_descriptor(name, help, None, kind)?;
    rows.into_iter().try_for_each(|(labels, metric)| metric.encode(encoder.encode_family(&labels)?))
}

fn single(
    encoder: &mut DescriptorEncoder,
    name: &str,
    help: &str,
    metric: &impl EncodeMetric,
) -> fmt::Result {
    metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)
}

impl Collector for Readings {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let Shared { solver, activity, streams, unary_calls, .. } = &*self.0;
        let (scheduler, out) = (&solver.pool().scheduler, &mut encoder);

        let rows = Shape::all()
            .map(|shape| shape.to_string())
            .chain(["none".into()])
            .zip(&activity.boards);
        let boards = rows.flat_map(|(size, totals)| {
            let counts =
                Outcome::ALL.into_iter().zip(totals.iter().map(|total| total.load(Relaxed)));
            counts.filter(|&(_, count)| count > 0).map(move |(outcome, count)| {
                (
                    vec![("outcome", outcome.name().into()), ("size", size.clone())],
                    ConstCounter::new(count),
                )
            })
        });
        family(out, ("boards", "Boards answered.", MetricType::Counter), boards)?;
        single(out, "queue_seconds", "A chunk's wait for a worker.", &activity.queue_seconds)?;
        single(out, "search_seconds", "A searched board's own time.", &activity.search_seconds)?;
        single(out, "workers", "Worker threads.", &gauge(scheduler.workers()))?;
        single(out, "busy_workers", "Workers running a task.", &gauge(scheduler.busy_workers()))?;
        single(
            out,
            "search_memory_bytes",
            "Memory leased by searches.",
            &gauge(solver.engine().search_memory.used()),
        )?;

        let calls = self.0.windows.used() + self.0.messages.used();
        single(out, "call_memory_bytes", "Memory leased by calls.", &gauge(calls))?;

        let row = |label, (name, value): (&str, usize)| (vec![(label, name.into())], gauge(value));
        // These names are older than the term "run queue", and dashboards depend on them.
        let queues =
            [("fresh", Queue::New), ("continuing", Queue::Continuing), ("builds", Queue::Builds)];
        let queues = queues.map(|(name, queue)| row("lane", (name, scheduler.waiting(queue))));
        family(out, ("lane_depth", "Tasks waiting in a run queue.", MetricType::Gauge), queues)?;
        let calls = [("stream", streams.in_use()), ("unary", unary_calls.in_use())]
            .map(|kind| row("kind", kind));
        family(out, ("calls", "Calls in progress.", MetricType::Gauge), calls)?;

        let tables = solver.tables().into_iter().map(|table| {
            let mut labels = vec![
                ("size", table.layout.shape().to_string()),
                ("blank", table.layout.blank().to_string()),
                ("state", if table.ready { "ready" } else { "preparing" }.into()),
            ];
            let metric =
                Some(table.layout.metric()).filter(|&metric| metric != crate::Metric::Single);
            labels.extend(metric.map(|metric| ("metric", metric.name().into())));
            (labels, gauge(table.bytes))
        });
        family(out, ("table_bytes", "Tables in memory or on their way.", MetricType::Gauge), tables)
    }
}
