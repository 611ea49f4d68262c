//! `quire run`: the stream processor. It takes every flag and variable of `docling-decoder`.

mod inert;
mod logging;

use std::net::IpAddr;
use std::num::{NonZeroU64, NonZeroUsize};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use quire_engine::{ChunkingMode, Engine};
use quire_flow::bus::Bus;
use quire_flow::{Metrics, Processor, Routes, Settings};
use quire_librarian::Store;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::broker::{BrokerOptions, DEFAULT_INPUT_TOPIC};
use crate::options::EngineOptions;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// Documents worked on at once, over all flows
    #[arg(long, value_name = "N", default_value = "1")]
    concurrency: NonZeroUsize,
    #[arg(short, long, value_enum, ignore_case = true, default_value = "INFO")]
    log_level: logging::Level,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    broker: BrokerOptions,
    #[command(flatten)]
    trustgraph: TrustGraphOptions,
    #[command(flatten)]
    standalone: StandaloneOptions,
    #[command(flatten)]
    metrics: MetricsOptions,
    #[command(flatten)]
    inert: inert::InertOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With TrustGraph")]
struct TrustGraphOptions {
    /// Where config changes are announced
    #[arg(long, value_name = "QUEUE", default_value = "notify:tg:config")]
    config_push_queue: String,
    /// The longest wait for the config service
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    config_timeout: NonZeroU64,
    /// The longest wait for one reply of the librarian
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    librarian_timeout: NonZeroU64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Without TrustGraph")]
struct StandaloneOptions {
    /// Run one flow, and keep its documents in this folder or s3://BUCKET/PREFIX
    #[arg(long, value_name = "DIR|URL")]
    store: Option<String>,
    /// Where documents come from
    #[arg(long, value_name = "TOPIC", requires = "store", default_value = DEFAULT_INPUT_TOPIC)]
    input_topic: String,
    /// Where pages go, in page mode
    #[arg(long, value_name = "TOPIC", requires = "store")]
    #[arg(default_value = "persistent://public/default/quire-pages")]
    output_topic: String,
    /// Where chunks go, in hybrid mode
    #[arg(long, value_name = "TOPIC", requires = "store")]
    #[arg(default_value = "persistent://public/default/quire-chunks")]
    chunks_topic: String,
    /// Where provenance goes
    #[arg(long, value_name = "TOPIC", requires = "store")]
    #[arg(default_value = "persistent://public/default/quire-triples")]
    triples_topic: String,
    /// Where failure records go
    #[arg(long, value_name = "TOPIC", requires = "store")]
    #[arg(default_value = "persistent://public/default/quire-failures")]
    failures_topic: String,
}

impl StandaloneOptions {
    fn routes(self, mode: ChunkingMode) -> Routes {
        Routes {
            input: self.input_topic,
            text: match mode {
                ChunkingMode::Page => self.output_topic,
                ChunkingMode::Hybrid => self.chunks_topic,
            },
            triples: self.triples_topic,
            failures: self.failures_topic,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Metrics")]
struct MetricsOptions {
    /// Serve Prometheus metrics at /metrics (the default)
    #[arg(long, overrides_with = "no_metrics")]
    metrics: bool,
    /// Serve no metrics
    #[arg(long, overrides_with = "metrics")]
    no_metrics: bool,
    /// The address to serve them on
    #[arg(long, value_name = "IP", default_value = "0.0.0.0")]
    metrics_address: IpAddr,
    /// The port to serve them on
    #[arg(short = 'P', long, value_name = "PORT", default_value_t = 8000)]
    metrics_port: u16,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.inert.refuse_unsupported()?;
    let bus = args.broker.bus()?;
    logging::start(&args.broker.id, args.log_level);
    let engine = args.engine.start()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(args, bus, engine));
    // A conversion in hand is unacknowledged and will be delivered again, so it is not waited for.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn serve(args: Args, bus: Arc<dyn Bus>, engine: Engine) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let mode = engine.mode();
    let metrics = start_metrics(&args, mode).await?;
    let settings = Settings {
        id: args.broker.id,
        concurrency: args.concurrency,
        config_push_queue: args.trustgraph.config_push_queue,
        config_timeout: Duration::from_secs(args.trustgraph.config_timeout.get()),
        librarian_timeout: Duration::from_secs(args.trustgraph.librarian_timeout.get()),
    };
    let processor = Processor::new(settings, bus, engine, metrics);
    let Some(location) = &args.standalone.store else {
        return Ok(processor.run_trustgraph(stop).await?);
    };
    let store = Store::open(location).await.context("cannot open the store")?;
    let routes = args.standalone.routes(mode);
    if [&routes.text, &routes.triples, &routes.failures].contains(&&routes.input) {
        bail!("--input-topic is also an output, so the processor would read what it writes");
    }
    Ok(processor.run_standalone(routes, Box::new(store), stop).await?)
}

async fn start_metrics(args: &Args, mode: ChunkingMode) -> anyhow::Result<Arc<Metrics>> {
    let shown = [
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        (
            "chunking_mode",
            if matches!(mode, ChunkingMode::Page) { "page" } else { "hybrid" }.into(),
        ),
        ("concurrency", args.concurrency.to_string()),
    ];
    let metrics = Arc::new(Metrics::new(&args.broker.id, &shown)?);
    let MetricsOptions { no_metrics, metrics_address, metrics_port, .. } = args.metrics;
    if !no_metrics {
        let listener =
            TcpListener::bind((metrics_address, metrics_port)).await.with_context(|| {
                format!(
                    "cannot serve metrics on port {metrics_port} (see --metrics-port, --no-metrics)"
                )
            })?;
        tracing::info!("serving metrics on {}", listener.local_addr()?);
        tokio::spawn(metrics.clone().serve(listener));
    }
    Ok(metrics)
}

fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        tracing::info!("stopping; unfinished documents stay on their queues");
    })
}
