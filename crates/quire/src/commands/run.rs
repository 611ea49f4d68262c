//! `quire run`: the stream processor. It takes every flag and variable of `docling-decoder`.

mod inert;

use std::net::IpAddr;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use quire_engine::{ChunkingMode, Engine, Options, Recipe};
use quire_flow::bus::Bus;
use quire_flow::{Metrics, Processor, Routes, Settings};
use quire_librarian::{Store, StoreState};
use quire_serve::{Health, accept, probes};
use tokio::net::TcpListener;

use crate::broker::{BrokerOptions, DEFAULT_FAILURES_TOPIC, DEFAULT_INPUT_TOPIC};
use crate::logging::LogOptions;
use crate::loki::LokiOptions;
use crate::options::EngineOptions;
use crate::stop::{CANCELLING_TIME, stop_signal};
use crate::store_options::WritersOption;

/// Threads for file access and name look-ups, besides those that wait on the engine. Tokio's default.
const SPARE_BLOCKING_THREADS: usize = 512;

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
    /// Where the documents in hand are noted, so that one that keeps killing the process is set aside
    /// [default: ~/.local/state/quire]
    #[arg(long, env = "QUIRE_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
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
    logs: LogOptions,
    #[command(flatten, next_help_heading = "Logs")]
    loki: LokiOptions,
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
    #[command(flatten)]
    writers: WritersOption,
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
    let engine = args.engine.start()?;
    let mut state = StoreState::default();
    if let Some(location) = &args.standalone.store {
        let stored = tokio::runtime::Runtime::new()?.block_on(Store::state_at(location));
        state = stored.context("cannot open the store")?;
    }
    let mut options = args.engine.options_for_store(&engine, &state)?;
    if args.standalone.store.is_none() {
        options.max_entity_bytes = quire_flow::max_content_bytes(&*bus);
        // Only a store keeps it, and it would take as much of the budget as the text.
        options.wanted.parsed_form = false;
    }
    let loki = args.loki.start(&args.broker.id);
    args.logs.start(&args.broker.id, loki.clone());

    let recipe = engine.recipe_for(&options).map_err(|error| engine.failure(&error))?;
    let workers = &engine.configuration().workers;
    tracing::info!(
        "{} workers of {} MB and a memory budget of {} MB, reading with {}",
        workers.count,
        workers.memory_megabytes,
        engine.configuration().memory_budget_megabytes,
        recipe.reading.in_words()
    );
    let waiting_threads = args.concurrency(&engine).get().min(u16::MAX.into());
    let runtime = tokio::runtime::Builder::new_multi_thread()
        // The parent only passes messages, and more threads spend more on waking each other than they gain.
        .worker_threads(1)
        // Documents that wait for memory must leave a thread for the one that has it.
        .max_blocking_threads(waiting_threads + SPARE_BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(serve(args, bus, engine, options, recipe));
    runtime.shutdown_timeout(CANCELLING_TIME);
    if let Some(loki) = loki {
        loki.flush();
    }
    outcome.map(|()| ExitCode::SUCCESS)
}

impl Args {
    /// A document spends as long with the librarian as with a worker, and small ones must pass a long scan.
    fn concurrency(&self, engine: &Engine) -> NonZeroUsize {
        let workers = engine.configuration().workers.count;
        self.concurrency.unwrap_or(workers.saturating_add(workers.get() + 2))
    }
}

async fn serve(
    args: Args,
    bus: Arc<dyn Bus>,
    engine: Engine,
    options: Options,
    recipe: Recipe,
) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let mode = options.mode();
    let concurrency = args.concurrency(&engine);
    let metrics = start_metrics(&args, mode, concurrency).await?;
    let settings = Settings {
        id: args.broker.id,
        concurrency,
        grace: Duration::from_secs(args.grace_seconds),
        config_check: Duration::from_secs(args.trustgraph.config_check_seconds.get()),
        config_push_queue: args.trustgraph.config_push_queue,
        config_timeout: Duration::from_secs(args.trustgraph.config_timeout.get()),
        librarian_timeout: Duration::from_secs(args.trustgraph.librarian_timeout.get()),
        state_folder: args.state_dir.or_else(default_state_folder),
    };
    let processor = Processor::new(settings, bus, engine, options, metrics);
    let Some(location) = &args.standalone.store else {
        return Ok(processor.run_trustgraph(stop).await?);
    };
    let mut store =
        args.standalone.writers.open(location).await.context("cannot open the store")?;
    store.set_recipe(recipe).await?;
    let routes = args.standalone.routes(mode);
    if [&routes.text, &routes.triples, &routes.failures, &routes.status].contains(&&routes.input) {
        bail!("--input-topic is also an output, so the processor would read what it writes");
    }
    Ok(processor.run_standalone(routes, Box::new(store), stop).await?)
}

fn default_state_folder() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty());
    let home =
        named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    home.map(|home| home.join("quire"))
}

async fn start_metrics(
    args: &Args,
    mode: ChunkingMode,
    concurrency: NonZeroUsize,
) -> anyhow::Result<Arc<Metrics>> {
    let mode = match mode {
        ChunkingMode::Page => "page",
        ChunkingMode::Hybrid => "hybrid",
    };
    let shown = [
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("chunking_mode", mode.to_owned()),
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
        let routes = probes(Arc::new(ProcessorHealth(metrics.clone())));
        tokio::spawn(accept(listener, routes, std::future::pending()));
    }
    Ok(metrics)
}

struct ProcessorHealth(Arc<Metrics>);

impl Health for ProcessorHealth {
    fn is_ready(&self) -> bool {
        self.0.is_ready()
    }

    fn metrics(&self) -> Result<String, String> {
        self.0.text().map_err(|error| error.to_string())
    }
}
