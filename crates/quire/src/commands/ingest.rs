//! `quire ingest`: the processor's job on a folder, with no broker, doing only what is not done yet.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use quire_engine::{Engine, Options};
use quire_ingest::{Event, IngestError, Request, Stage, Summary, Watcher};

use super::status::write_totals;
use super::trace::write_trace;
use crate::options::EngineOptions;
use crate::progress::Progress;
use crate::store_options::StoreOption;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  quire ingest archive/ --store store/ --chunking-mode hybrid --languages pol,eng
  quire ingest archive/ --store s3://bucket/quire --prune")]
pub struct Args {
    /// Files or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    store: StoreOption,
    /// Drop the documents whose files have gone from these folders
    #[arg(long)]
    prune: bool,
    /// Read the documents that failed before again
    #[arg(long)]
    retry_failed: bool,
    /// After the summary, show one chunk with its citation
    #[arg(long)]
    show_chunk: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let configuration = args.engine.configuration()?;
    let options = args.engine.complete_options(&configuration)?;
    let mut request = Request::new(args.paths, args.store.location.clone());
    request.prune = args.prune;
    request.retry_failed = args.retry_failed;
    let engine = Engine::start(configuration);
    let summary = ingest_with_progress(&engine, &options, &request)?;

    let mut out = io::stdout().lock();
    write_summary(&mut out, &summary, &request.store, started.elapsed())?;
    if args.show_chunk
        && let Some(manifest) = summary.with_chunks
        && let Some(chunk) = args
            .store
            .read(async |store| Ok(quire_ingest::sample_chunk(&store, manifest).await?))?
    {
        writeln!(out)?;
        write_trace(&mut out, &chunk)?;
    }
    let failed = summary.totals.failed + summary.unreadable;
    Ok(if failed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn ingest_with_progress(
    engine: &Engine,
    options: &Options,
    request: &Request,
) -> Result<Summary, IngestError> {
    let progress = Progress::with_bar();
    let on_event = |event: Event| match event {
        Event::Began { stage: Stage::Surveying, steps } => progress.begin("Looking", steps),
        Event::Began { steps, .. } => progress.begin("Ingesting", steps),
        Event::Stepped => progress.advance(),
        Event::Warned { file, warnings } => progress.warn(file, warnings),
        Event::Failed { file, failure } => progress.say(file, failure),
        Event::Unreadable { file, error } => progress.say(file, error),
        _ => {}
    };
    let control_for = |file: &str| progress.control_for(file.as_ref());
    quire_ingest::ingest(engine, options, request, Watcher::new(&on_event, &control_for))
}

fn write_summary(
    out: &mut impl Write,
    summary: &Summary,
    store: &str,
    time: Duration,
) -> io::Result<()> {
    let Summary { totals, read, recut, removed, duplicates, unreadable, .. } = summary;
    let unchanged = summary.unchanged();
    writeln!(out, "{} documents in {store} ({:.1} s)", totals.documents, time.as_secs_f32())?;
    write!(out, "  read: {read}, cut again: {recut}, unchanged: {unchanged}, ")?;
    writeln!(out, "removed: {removed}, duplicates: {duplicates}")?;
    write_totals(out, totals)?;
    writeln!(out)?;
    if *unreadable > 0 {
        writeln!(out, "  files that could not be opened: {unreadable}")?;
    }
    if totals.failed + totals.without_text + totals.doubtful > 0 {
        writeln!(
            out,
            "`quire status` gives the causes, and --retry-failed tries the failed again."
        )?;
    }
    Ok(())
}
