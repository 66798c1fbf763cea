//! The service that a client command calls: a remote one, or one inside this process.

use std::{
    fmt::{self, Write},
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use futures::TryStreamExt;
use tokio::runtime::{self, Runtime};

use super::{engine::EngineArgs, output, progress::Progress, recheck::Recheck};
use crate::{
    api::GetInfoResponse,
    client::{self, Client, Config, Results, Tls},
    server::Embedded,
};

/// Where `serve` listens unless it is told otherwise. With no scheme, the TLS flags decide it.
const LOCAL_SERVER: &str = "127.0.0.1:50051";

/// How often the progress bar is brought up to date while no results come.
const TICK: Duration = Duration::from_millis(100);

/// How to reach a server.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct RemoteArgs {
    /// A server or proxy, such as http://127.0.0.1:50051. Repeat it for several
    #[arg(long, value_name = "URL", env = "SLIDESOLVE_SERVER", value_delimiter = ',')]
    server: Vec<String>,
    /// A file that holds the server's bearer token
    #[arg(long, value_name = "FILE", env = "SLIDESOLVE_TOKEN_FILE")]
    token_file: Option<PathBuf>,
    /// The authority (PEM) that signed the server's certificate [default: the system's]
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// This client's certificate (PEM), for mutual TLS
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The key (PEM) of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The name that the server's certificate must bear [default: the host in --server]
    #[arg(long, value_name = "NAME")]
    tls_server_name: Option<String>,
}

impl RemoteArgs {
    fn config(&self) -> Result<Config> {
        let read = |path: &Path| {
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let mut config = Config::new(&self.server);
        if let Some(path) = &self.token_file {
            let token = read(path)?.trim().to_owned();
            ensure!(!token.is_empty(), "{} holds no token", path.display());
            config.token = Some(token);
        }
        let pem = |path: &Option<PathBuf>| {
            path.as_deref().map(|path| read(path).map(Vec::from)).transpose()
        };
        config.tls =
            Tls { ca: pem(&self.tls_ca)?, identity: pem(&self.tls_cert)?.zip(pem(&self.tls_key)?) };
        config.tls_server_name = self.tls_server_name.clone();
        Ok(config)
    }

    /// The same, for a command that asks the local server if it is given no other.
    fn config_or_local(&self) -> Result<Config> {
        let mut config = self.config()?;
        if config.servers.is_empty() {
            config.servers.push(LOCAL_SERVER.into());
        }
        Ok(config)
    }
}

/// The `info` command.
pub fn print_info(args: &RemoteArgs) -> Result<ExitCode> {
    let (config, runtime) = (args.config_or_local()?, start_runtime()?);
    for server in &config.servers {
        let config = Config { servers: vec![server.clone()], ..config.clone() };
        let client = runtime.block_on(Client::connect_with(&config))?;
        output::print(describe(server, client.info())?.as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A server's description. Its limits are named after the flags of `serve` that set them.
fn describe(server: &str, info: &GetInfoResponse) -> Result<String, fmt::Error> {
    let mut text = format!("{server}\n");
    let mut line = |name: &str, value: &dyn fmt::Display| writeln!(text, "  {name:<17}{value}");
    let time = |ms: u32| humantime::format_duration(Duration::from_millis(ms.into()));
    line("version", &output::printable(&info.version))?;
    line("workers", &format_args!("{} ({} busy)", info.workers.len(), info.busy_workers))?;
    for (number, worker) in info.workers.iter().enumerate() {
        line(&format!("worker {number}"), &format_args!("on CPUs {:?}", worker.cpus))?;
    }
    let limits = info.limits.unwrap_or_default();
    line("max-message", &ByteSize(limits.max_message_bytes))?;
    line("max-time-limit", &time(limits.max_time_limit_ms))?;
    line("max-streams", &limits.max_streams)?;
    line("max-unary-calls", &limits.max_unary_calls)?;
    line("max-connections", &limits.max_connections)?;
    line("max-in-flight", &ByteSize(limits.max_in_flight_bytes))?;
    // A server of version 0.1.0 has no such limit.
    if limits.memory_bytes > 0 {
        line("memory", &ByteSize(limits.memory_bytes))?;
    }
    line("search-memory", &ByteSize(limits.search_memory_bytes))?;
    line("table-memory", &ByteSize(limits.table_memory_bytes))?;
    line("stall-timeout", &time(limits.stall_timeout_ms))?;
    for table in &info.tables {
        let metric = if table.metric() == crate::api::Metric::Multi { " (multi-tile)" } else { "" };
        let state = if table.ready { "ready" } else { "being built or loaded" };
        line(
            &format!("table {}x{}{metric}", table.width, table.height),
            &format_args!("blank in cell {}, {}, {state}", table.blank_cell, ByteSize(table.bytes)),
        )?;
    }
    Ok(text)
}

/// The `health` command.
pub fn check_health(args: &RemoteArgs) -> Result<ExitCode> {
    let config = args.config_or_local()?;
    match start_runtime()?.block_on(client::check_health(&config)) {
        Ok(()) => output::print(b"serving\n").map(|()| ExitCode::SUCCESS),
        Err(error @ client::Error::Connect { .. }) => {
            output::warn(&error.to_string());
            Ok(ExitCode::FAILURE)
        }
        Err(error) => Err(error.into()),
    }
}

/// Which service does a command's work.
#[derive(clap::Args)]
pub struct ServiceArgs {
    #[command(flatten)]
    remote: RemoteArgs,
    /// Streams to each --server. Behind a proxy, give at least one for each replica
    #[arg(long, value_name = "N", default_value_t = Config::STREAMS as u8, value_parser = clap::value_parser!(u8).range(1..))]
    streams: u8,
    /// How long to keep resending while no server answers
    #[arg(long, value_name = "TIME", default_value_t = Config::RETRY_FOR.into())]
    retry_for: humantime::Duration,
    #[command(flatten, next_help_heading = "Without --server")]
    engine: EngineArgs,
}

/// A connected client and what it runs on.
pub struct Service {
    client: Client,
    embedded: Option<Embedded>,
    /// Last, so that it outlives the others.
    runtime: Runtime,
}

impl Service {
    pub fn start(args: &ServiceArgs) -> Result<Service> {
        let runtime = start_runtime()?;
        let (client, embedded) = runtime.block_on(async {
            if args.remote.server.is_empty() {
                let embedded = Embedded::start(args.engine.config())?;
                let client = Client::over(embedded.channel().await?).await?;
                return anyhow::Ok((client, Some(embedded)));
            }
            let config = Config {
                streams: args.streams.into(),
                retry_for: args.retry_for.into(),
                ..args.remote.config()?
            };
            Ok((Client::connect_with(&config).await?, None))
        })?;
        Ok(Service { client, embedded, runtime })
    }

    /// What solves an earlier run's boards again, given the `metric` field of this job's requests.
    pub fn recheck(&self, metric: i32) -> Recheck {
        Recheck::new(self.client.clone(), self.runtime.handle().clone(), metric)
    }

    /// Starts a job, and gives each of its results to `take` on this thread.
    pub fn run<T>(
        &self,
        progress: &mut Progress,
        job: impl FnOnce(&Client) -> Results<T>,
        mut take: impl FnMut(T, &mut Progress) -> Result<()>,
    ) -> Result<()> {
        self.runtime.block_on(async {
            let mut results = job(&self.client);
            loop {
                match tokio::time::timeout(TICK, results.try_next()).await {
                    Ok(result) => match result? {
                        Some(result) => take(result, progress)?,
                        None => return Ok(()),
                    },
                    Err(_) if !progress.is_watched() => continue,
                    Err(_) => {}
                }
                progress.draw(|| self.embedded.as_ref()?.builds().into_iter().next());
            }
        })
    }
}

/// A runtime whose tasks have a thread of their own, so they go on while the caller blocks.
fn start_runtime() -> Result<Runtime> {
    let mut builder = runtime::Builder::new_multi_thread();
    Ok(builder.worker_threads(1).enable_all().build()?)
}
