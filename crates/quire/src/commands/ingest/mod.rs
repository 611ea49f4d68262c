//! `quire ingest`: the processor's job on a folder, with no broker, doing only what is not done yet.

pub mod report;
mod watch;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::builder::BoolishValueParser;
use clap::{Args as _, FromArgMatches};
use quire_engine::{Engine, Options};
use quire_ingest::Request;
use quire_librarian::{Memory, Settings, Store};

use super::trace::write_trace;
use crate::input_options::InputOptions;
use crate::options::EngineOptions;
use crate::remembered;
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
    /// Read the documents that failed, or lost pages, again
    #[arg(long)]
    retry_failed: bool,
    /// Check every stored file against its hash, and mend what is damaged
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

/// `arguments` are those after `ingest`, from which `typed` was parsed.
pub fn run(typed: &Args, arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let mut memory = Memory::default();
    if !typed.reset_settings {
        memory =
            tokio::runtime::Runtime::new()?.block_on(Store::memory_at(&typed.store.location))?;
    }
    let (args, settings) = with_remembered(arguments, &memory)?;
    let configuration = args.engine.configuration()?;
    let options = args.engine.complete_options(&configuration)?;
    let engine = Engine::start(configuration);
    if memory.settings.is_none() && !settings.contains_key("tokenizer") {
        refuse_another_tokenizer(&memory, &engine, &options)?;
    }

    let mut request =
        Request::new(args.paths.clone(), args.inputs.finder()?, args.store.location.clone());
    request.writers = args.writers.writers();
    request.machine = args.store.machine();
    request.prune = args.prune;
    request.force = args.force;
    request.retry_failed = args.retry_failed;
    request.verify = args.verify;
    request.keeps_versions = args.keep_versions.unwrap_or_default();
    request.settings = settings;
    let ingest = |request: &Request| ingest_once(&engine, &options, request, &args);
    if args.watch {
        return watch::watch(request, Duration::from_secs(args.watch_seconds), ingest);
    }
    ingest(&request)
}

/// The arguments with the store's settings for those not given, and the settings that this makes.
fn with_remembered(arguments: &[OsString], memory: &Memory) -> anyhow::Result<(Args, Settings)> {
    let command = Args::augment_args(clap::Command::new("quire ingest").no_binary_name(true));
    let given = remembered::given(&command.clone().try_get_matches_from(arguments)?);
    let mut settings = remembered::of_store(memory);
    settings.retain(|flag, _| !given.contains_key(flag));
    let all = [remembered::as_arguments(&settings), arguments.to_vec()].concat();
    settings.extend(given);
    Ok((Args::from_arg_matches(&command.try_get_matches_from(all)?)?, settings))
}

fn refuse_another_tokenizer(
    memory: &Memory,
    engine: &Engine,
    options: &Options,
) -> anyhow::Result<()> {
    let Some(stored) = memory.recipe.as_ref().and_then(remembered::tokenizer_of) else {
        return Ok(());
    };
    let recipe = engine.recipe_for(options).map_err(|error| engine.failure(&error))?;
    ensure!(
        remembered::tokenizer_of(&recipe).is_none_or(|own| own == stored),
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
