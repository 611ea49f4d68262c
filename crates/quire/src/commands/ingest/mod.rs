//! `quire ingest`: the processor's job on a folder, with no broker, doing only what is not done yet.

mod plan;
mod survey;
mod task;

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;
use futures::TryStreamExt;
use plan::{Rules, Task, Work};
use quire_engine::{ChunkRecord, Engine, Settings};
use quire_librarian::{Manifest, Part, Store};
use survey::{Found, Survey};
use task::{Ingester, Trouble};

use crate::options::EngineOptions;
use crate::progress::Progress;
use crate::store_options::StoreOption;
use crate::totals::Totals;
use crate::{batch, inputs};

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

#[derive(Default)]
struct Summary {
    /// Of the documents that were found.
    totals: Totals,
    read: usize,
    recut: usize,
    removed: usize,
    duplicates: usize,
    unreadable: usize,
    with_chunks: Option<Manifest>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let engine = Engine::new(args.engine.complete_settings()?);
    let (recipe, location) = (engine.recipe()?, &args.store.location);
    let inputs = inputs::find(&args.paths, Some(Path::new(location)));
    ensure!(args.prune || !inputs.is_empty(), "found no files to ingest");
    let runtime = tokio::runtime::Runtime::new()?;
    let (store, manifests) = runtime.block_on(async {
        let mut store = Store::open(location).await?;
        store.set_recipe(recipe.clone()).await?;
        store.sweep().await?;
        let by_id =
            store.manifests().await?.map_ok(|manifest| (manifest.id.clone(), Box::new(manifest)));
        let manifests: HashMap<_, _> = by_id.try_collect().await?;
        anyhow::Ok((store, manifests))
    })?;

    let mut summary = Summary::default();
    let found = identify(&inputs, &manifests, engine.settings(), &mut summary)?;
    let pruned = args
        .paths
        .iter()
        .filter(|root| args.prune && root.is_dir())
        .map(|root| survey::absolute(root));
    let rules = Rules {
        recipe: &recipe,
        retry_failed: args.retry_failed,
        pruned: pruned.collect::<Result<_, _>>()?,
    };
    let ingester = Ingester { engine: &engine, store: &store, runtime: &runtime };
    perform_all(plan::plan(found, manifests, &rules), &ingester, &mut summary)?;

    let Summary { totals, read, recut, removed, duplicates, unreadable, with_chunks } = summary;
    let (mut out, seconds) = (std::io::stdout().lock(), started.elapsed().as_secs_f32());
    writeln!(out, "{} documents in {location} ({seconds:.1} s)", totals.documents)?;
    let unchanged = totals.documents.saturating_sub(read + recut);
    writeln!(
        out,
        "  read: {read}, cut again: {recut}, unchanged: {unchanged}, removed: {removed}, duplicates: {duplicates}"
    )?;
    writeln!(out, "{totals}")?;
    if unreadable > 0 {
        writeln!(out, "  files that could not be opened: {unreadable}")?;
    }
    if totals.failed + totals.without_text + totals.doubtful > 0 {
        writeln!(
            out,
            "`quire status` gives the causes, and --retry-failed tries the failed again."
        )?;
    }
    if let Some(manifest) = with_chunks.filter(|_| args.show_chunk) {
        runtime.block_on(show_chunk(&store, manifest, &mut out))?;
    }
    Ok(if totals.failed + unreadable > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn identify(
    inputs: &[inputs::Input],
    manifests: &HashMap<String, Box<Manifest>>,
    settings: &Settings,
    summary: &mut Summary,
) -> anyhow::Result<Vec<Found>> {
    let (survey, progress) = (
        Survey::new(manifests.values().map(Box::as_ref)),
        Progress::new(Some("Looking"), inputs.len()),
    );
    let mut found = Vec::new();
    let identify = |input: &_| survey.identify(input, &settings.limits);
    batch::for_each(inputs, settings.workers.count.get(), identify, |input, outcome| {
        match outcome {
            Ok(one) => found.push(one),
            Err(error) => {
                (summary.unreadable, ()) =
                    (summary.unreadable + 1, progress.say(input.path.display(), error))
            }
        }
        progress.advance();
        Ok(())
    })?;
    Ok(found)
}

fn perform_all(tasks: Vec<Task>, ingester: &Ingester, summary: &mut Summary) -> anyhow::Result<()> {
    let is_due = |task: &Task| task.work != Work::Nothing;
    let progress =
        Progress::new(Some("Ingesting"), tasks.iter().filter(|task| is_due(task)).count());
    for task in tasks.iter().filter(|task| !is_due(task)) {
        summary.count(task, Work::Nothing, task.manifest.as_deref(), &progress);
    }
    // A changed file's earlier version goes only once the new one is in.
    let (removals, others): (Vec<_>, Vec<_>) =
        tasks.into_iter().filter(is_due).partition(|task| task.work == Work::Remove);
    // Half of them wait on the store at any time.
    let threads = 2 * ingester.engine.settings().workers.count.get();
    for tasks in [others, removals] {
        batch::for_each(
            &tasks,
            threads,
            |task| ingester.perform(task),
            |task, outcome| {
                match outcome {
                    Ok((work, manifest)) => summary.count(task, work, manifest.as_ref(), &progress),
                    Err(Trouble::File(error)) => {
                        (summary.unreadable, ()) =
                            (summary.unreadable + 1, progress.say(&task.source.name, error))
                    }
                    Err(Trouble::Fatal(error)) => return Err(error),
                }
                progress.advance();
                Ok(())
            },
        )?;
    }
    Ok(())
}

impl Summary {
    fn count(&mut self, task: &Task, work: Work, manifest: Option<&Manifest>, progress: &Progress) {
        self.removed += usize::from(manifest.is_none());
        let Some(manifest) = manifest.filter(|_| task.was_found) else { return };
        self.totals.count(manifest);
        self.read += usize::from(work == Work::Read);
        self.recut += usize::from(work == Work::Recut);
        self.duplicates += task.found_paths.len().saturating_sub(1);
        match (&manifest.failure, &manifest.edition) {
            (Some(failed), _) => progress.say(&task.source.name, &failed.failure),
            (None, Some(edition)) if work == Work::Read => {
                progress.warn(&task.source.name, &edition.warnings)
            }
            _ => {}
        }
        if self.with_chunks.is_none()
            && manifest.edition.as_ref().is_some_and(|edition| edition.chunks > 0)
        {
            self.with_chunks = Some(manifest.clone());
        }
    }
}

async fn show_chunk(
    store: &Store,
    mut manifest: Manifest,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let lines = store.parts(&mut manifest, &[Part::Chunks]).await?.unwrap_or_default().concat();
    let chunks: Vec<ChunkRecord> =
        serde_json::Deserializer::from_slice(&lines).into_iter().collect::<Result<_, _>>()?;
    if let Some(chunk) = chunks.into_iter().rev().max_by_key(|chunk| chunk.heading_path.len()) {
        write!(out, "\n{}", super::trace::Trace::of_chunk(chunk, &manifest))?;
    }
    Ok(())
}
