//! `quire ingest`: the processor's job on a folder, with no broker, doing only what is not done yet.

pub mod report;
mod watch;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::builder::BoolishValueParser;

use quire_engine::{Engine, Options, Recipe};
use quire_ingest::Request;
use quire_librarian::{Store, StoreState};

use super::trace::write_trace;
use crate::input_options::InputOptions;
use crate::options::EngineOptions;
use crate::remembered::Remembered;
use crate::store_options::{StoreOption, WritersOption};

#[derive(clap::Args)]
#[command(
    after_help = "A store remembers how it was read and cut, so later runs need only the path.

Examples:
  quire ingest archive/ --store store/ --chunking-mode hybrid --languages pol,eng
  quire ingest archive/ --store store/ --prune --watch
  quire ingest s3://bucket/scans --store s3://bucket/quire"
)]
pub struct Args {
    /// Files, folders or s3://bucket/prefix; - is standard input
    #[arg(required_unless_present = "verify", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    store: StoreOption,
    #[command(flatten)]
    writers: WritersOption,
    #[command(flatten)]
    inputs: InputOptions,
    /// Drop the documents whose files have gone from these folders
    #[arg(long)]
    prune: bool,
    /// Prune even a folder that seems not to be mounted
    #[arg(long, requires = "prune", conflicts_with = "watch")]
    force: bool,
    /// Read the documents that failed, or lost a part, again
    #[arg(long)]
    retry_failed: bool,
    /// Check every stored file against its hash, and repair what is damaged
    #[arg(long)]
    verify: bool,
    /// Keep what is replaced or pruned, so that `trace` still finds its ids
    #[arg(long, env = "QUIRE_KEEP_VERSIONS", value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    keep_versions: Option<bool>,
    /// Forget the store's settings, and use only those given and the defaults
    #[arg(long)]
    reset_settings: bool,
    /// Keep running, and ingest again whenever the files change
    #[arg(long)]
    watch: bool,
    /// How often --watch looks
    #[arg(long, value_name = "S", default_value_t = 2, value_parser = clap::value_parser!(u64).range(1..))]
    watch_seconds: u64,
    /// After the summary, show one chunk with its citation
    #[arg(long)]
    show_chunk: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let mut state = StoreState::default();
    if !args.reset_settings {
        state = tokio::runtime::Runtime::new()?.block_on(Store::state_at(&args.store.location))?;
    }
    let remembered = Remembered::new(&state, &args.engine.document, &args.inputs.exclude);
    args.engine.document.clone_from(&remembered.document);
    args.inputs.exclude.clone_from(&remembered.exclude);
    let engine = args.engine.start()?;
    let options = args.engine.options_for_store(&engine, &state)?;
    if state.settings.is_none() && !remembered.document.0.contains_key("tokenizer") {
        refuse_another_tokenizer(&state, &engine, &options)?;
    }

    let request = Request {
        writers: args.writers.writers(),
        machine: args.store.machine(),
        prune: args.prune,
        force: args.force,
        retry_failed: args.retry_failed,
        verify: args.verify,
        keeps_versions: args.keep_versions.unwrap_or(state.keeps_versions),
        settings: remembered.settings(&options),
        ..Request::new(args.paths.clone(), args.inputs.finder()?, args.store.location.clone())
    };
    let ingest = |request: &Request| ingest_once(&engine, &options, request, &args);
    if args.watch {
        return watch::watch(request, Duration::from_secs(args.watch_seconds), ingest);
    }
    ingest(&request)
}

/// A store without settings knows its tokenizer only by a hash, and must not change it unasked.
fn refuse_another_tokenizer(
    state: &StoreState,
    engine: &Engine,
    options: &Options,
) -> anyhow::Result<()> {
    let stored = state.recipe.as_ref().and_then(Recipe::tokenizer_hash);
    let Some(stored) = stored.filter(|_| options.wanted.chunks) else { return Ok(()) };
    ensure!(
        engine.tokenizer_hash(options).map_err(|error| engine.failure(&error))? == stored,
        "the store was cut with a tokenizer of which it knows only the hash, {stored}; give it once with --tokenizer, or start afresh with --reset-settings"
    );
    Ok(())
}

fn ingest_once(
    engine: &Engine,
    options: &Options,
    request: &Request,
    args: &Args,
) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let summary = report::with_progress("Ingesting", |watcher| {
        quire_ingest::ingest(engine, options, request, watcher)
    })?;
    let mut out = io::stdout().lock();
    report::write_summary(&mut out, &summary, &request.store, started.elapsed())?;
    if args.show_chunk
        && let Some(manifest) = summary.with_chunks.as_deref().cloned()
        && let Some(chunk) = args
            .store
            .read(async |store| Ok(quire_ingest::sample_chunk(&store, manifest).await?))?
    {
        writeln!(out)?;
        write_trace(&mut out, &chunk)?;
    }
    Ok(if summary.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
