//! `quire run`: the stream processor. It takes every flag and variable of `docling-decoder`.

mod inert;
mod logging;
mod loki;

use std::net::IpAddr;
use std::num::{NonZeroU64, NonZeroUsize};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use quire_engine::{ChunkingMode, Engine, Recipe};
use quire_flow::bus::Bus;
use quire_flow::{Metrics, Processor, Routes, Settings};
use quire_librarian::Store;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::broker::{BrokerOptions, DEFAULT_FAILURES_TOPIC, DEFAULT_INPUT_TOPIC};
use crate::options::EngineOptions;

#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Examples:
  quire run --pulsar-host pulsar://localhost:6650 --chunking-mode hybrid --languages pol,eng
  quire run --pulsar-host pulsar://localhost:6650 --store s3://bucket/quire"
)]
pub struct Args {
    /// Documents worked on at once, over all flows [default: two for each worker, and two more]
    #[arg(long, env = "QUIRE_CONCURRENCY", value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// How long the documents in hand may take to finish after SIGTERM or SIGINT
    #[arg(long, env = "QUIRE_GRACE_SECONDS", value_name = "S", default_value_t = 25)]
    grace_seconds: u64,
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
    logs: logging::LogOptions,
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
    /// How often the config is read, in case an announcement was missed
    #[arg(long, value_name = "S", default_value = "60")]
    config_check_seconds: NonZeroU64,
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
    #[arg(default_value = DEFAULT_FAILURES_TOPIC)]
    failures_topic: String,
    /// Where each document's status goes
    #[arg(long, value_name = "TOPIC", requires = "store")]
    #[arg(default_value = "persistent://public/default/quire-status")]
    status_topic: String,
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
            status: self.status_topic,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Metrics")]
struct MetricsOptions {
    /// Serve /metrics, /healthz and /readyz (the default)
    #[arg(long, overrides_with = "no_metrics")]
    metrics: bool,
    /// Serve none of them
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
    // A worker has the same user, and could otherwise read this process's variables and memory.
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    let bus = args.broker.bus()?;
    let mut settings = args.engine.complete_settings()?;
    if args.standalone.store.is_none() {
        settings.max_entity_bytes = quire_flow::max_content_bytes(&*bus);
    }
    let engine = Engine::new(settings);
    let recipe = engine.recipe()?;
    let loki = args.logs.start(&args.broker.id);
    let workers = &engine.settings().workers;
    tracing::info!(
        "{} workers of {} MB, reading with {}",
        workers.count,
        workers.memory_megabytes,
        recipe.reading
    );
    // The parent only passes messages, and more threads spend more on waking each other than they gain.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let outcome = runtime.block_on(serve(args, bus, engine, recipe));
    // A conversion that outlasted the grace period will be delivered again, so it is not waited for.
    runtime.shutdown_background();
    loki.iter().for_each(loki::Loki::flush);
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn serve(
    args: Args,
    bus: Arc<dyn Bus>,
    engine: Engine,
    recipe: Recipe,
) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let (mode, workers) = (engine.mode(), engine.settings().workers.count);
    // A document spends as long with the librarian as with a worker, and small ones must pass a long scan.
    let concurrency = args.concurrency.unwrap_or(workers.saturating_add(workers.get() + 2));
    let metrics = start_metrics(&args, mode, concurrency).await?;
    let settings = Settings {
        id: args.broker.id,
        concurrency,
        grace: Duration::from_secs(args.grace_seconds),
        config_check: Duration::from_secs(args.trustgraph.config_check_seconds.get()),
        config_push_queue: args.trustgraph.config_push_queue,
        config_timeout: Duration::from_secs(args.trustgraph.config_timeout.get()),
        librarian_timeout: Duration::from_secs(args.trustgraph.librarian_timeout.get()),
    };
    let processor = Processor::new(settings, bus, engine, metrics);
    let Some(location) = &args.standalone.store else {
        return Ok(processor.run_trustgraph(stop).await?);
    };
    let mut store = Store::open(location).await.context("cannot open the store")?;
    store.set_recipe(recipe).await?;
    let routes = args.standalone.routes(mode);
    if [&routes.text, &routes.triples, &routes.failures, &routes.status].contains(&&routes.input) {
        bail!("--input-topic is also an output, so the processor would read what it writes");
    }
    Ok(processor.run_standalone(routes, Box::new(store), stop).await?)
}

async fn start_metrics(
    args: &Args,
    mode: ChunkingMode,
    concurrency: NonZeroUsize,
) -> anyhow::Result<Arc<Metrics>> {
    let shown = [
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        (
            "chunking_mode",
            if matches!(mode, ChunkingMode::Page) { "page" } else { "hybrid" }.into(),
        ),
        ("concurrency", concurrency.to_string()),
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
        tracing::info!("stopping, once the documents in hand are done");
    })
}
