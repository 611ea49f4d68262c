//! One run: survey the files, plan, and do only what is not done yet.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use futures::TryStreamExt;
use quire_engine::{Control, Engine, Failure, LibrarianError, Options, Recipe, Warning};
use quire_librarian::{Manifest, Store};
use tokio::runtime::Runtime;

use crate::inputs::{self, Input};
use crate::plan::{Manifests, Rules, Task, Work, plan};
use crate::survey::{self, Found, Survey};
use crate::task::{Ingester, Outcome};
use crate::{FileError, IngestError, Totals, batch};

/// Half of the threads wait on the store at any time.
const THREADS_PER_WORKER: usize = 2;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Files or folders; `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// A folder, or `s3://bucket/prefix`.
    pub store: String,
    /// Drop the documents whose files have gone from these folders.
    pub prune: bool,
    /// Read the documents that failed before again.
    pub retry_failed: bool,
}

impl Request {
    pub fn new(paths: Vec<PathBuf>, store: String) -> Self {
        Self { paths, store, prune: false, retry_failed: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Finding out which document each file is.
    Surveying,
    Ingesting,
}

#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    Began {
        stage: Stage,
        steps: usize,
    },
    /// One of the stage's steps is done.
    Stepped,
    Warned {
        file: &'a str,
        warnings: &'a [Warning],
    },
    /// Now, or in an earlier run. The store has the record.
    Failed {
        file: &'a str,
        failure: &'a Failure,
    },
    Unreadable {
        file: &'a str,
        error: &'a FileError,
    },
}

/// How a face follows a run.
#[derive(Clone, Copy)]
pub struct Watcher<'a> {
    on_event: &'a dyn Fn(Event),
    control_for: &'a (dyn Fn(&str) -> Control + Sync),
}

impl<'a> Watcher<'a> {
    /// `on_event` is called on the caller's thread, in the order of the files. `control_for` gives
    /// the control for the file of that name; cancelling one ends the run.
    pub fn new(
        on_event: &'a dyn Fn(Event),
        control_for: &'a (dyn Fn(&str) -> Control + Sync),
    ) -> Self {
        Self { on_event, control_for }
    }
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Of the documents that were found.
    pub totals: Totals,
    pub read: usize,
    pub recut: usize,
    pub removed: usize,
    /// Files with the content of another.
    pub duplicates: usize,
    /// Files that could not be opened.
    pub unreadable: usize,
    /// One of the documents found that has chunks, for [`sample_chunk`](crate::sample_chunk).
    pub with_chunks: Option<Manifest>,
}

impl Summary {
    pub fn unchanged(&self) -> usize {
        self.totals.documents.saturating_sub(self.read + self.recut)
    }
}

/// Blocks until the store is in line with the files. It must not be called from async code.
pub fn ingest(
    engine: &Engine,
    options: &Options,
    request: &Request,
    watcher: Watcher,
) -> Result<Summary, IngestError> {
    let recipe = engine.recipe_for(options).map_err(|error| engine.failure(&error))?;
    let inputs = inputs::find(&request.paths, Some(Path::new(&request.store)));
    if inputs.is_empty() && !request.prune {
        return Err(IngestError::NoFiles);
    }
    let runtime = Runtime::new()?;
    let store = runtime.block_on(open_store(&request.store, &recipe))?;
    let manifests = runtime.block_on(manifests_of(&store))?;

    let mut run = Run { engine, watcher, summary: Summary::default() };
    let found = run.survey(&inputs, &manifests);
    let pruned = request.paths.iter().filter(|path| request.prune && path.is_dir());
    let rules = Rules {
        recipe: &recipe,
        retry_failed: request.retry_failed,
        has_password: options.password.is_some(),
        pruned: pruned.map(|folder| survey::absolute(folder)).collect::<Result<_, _>>()?,
    };
    let ingester = Ingester { engine, options, recipe: &recipe, store: &store, runtime: &runtime };
    run.perform(plan(found, manifests, &rules), &ingester)?;
    Ok(run.summary)
}

async fn open_store(location: &str, recipe: &Recipe) -> Result<Store, LibrarianError> {
    let mut store = Store::open(location).await?;
    store.set_recipe(recipe.clone()).await?;
    store.sweep().await?;
    Ok(store)
}

async fn manifests_of(store: &Store) -> Result<Manifests, LibrarianError> {
    let manifests = store.manifests().await?;
    manifests.map_ok(|manifest| (manifest.id.clone(), Box::new(manifest))).try_collect().await
}

struct Run<'a> {
    engine: &'a Engine,
    watcher: Watcher<'a>,
    summary: Summary,
}

impl Run<'_> {
    fn tell(&self, event: Event) {
        (self.watcher.on_event)(event);
    }

    fn workers(&self) -> usize {
        self.engine.configuration().workers.count.get()
    }

    fn survey(&mut self, inputs: &[Input], manifests: &Manifests) -> Vec<Found> {
        self.tell(Event::Began { stage: Stage::Surveying, steps: inputs.len() });
        let survey = Survey::new(manifests.values().map(Box::as_ref));
        let engine = self.engine;
        let identify = |input: &Input| survey.identify(input, engine);
        let mut found = Vec::new();
        let Ok(()) = batch::for_each(inputs, self.workers(), identify, |input, identified| {
            match identified {
                Ok(one) => found.push(one),
                Err(error) => self.count_unreadable(&input.path.to_string_lossy(), &error.into()),
            }
            self.tell(Event::Stepped);
            Ok::<(), Infallible>(())
        });
        found
    }

    fn perform(&mut self, tasks: Vec<Task>, ingester: &Ingester) -> Result<(), IngestError> {
        let (settled, due): (Vec<_>, Vec<_>) =
            tasks.into_iter().partition(|task| task.work == Work::Nothing);
        self.tell(Event::Began { stage: Stage::Ingesting, steps: due.len() });
        for task in settled {
            self.count(&task, Work::Nothing, task.manifest.as_deref());
        }
        let (removals, others): (Vec<_>, Vec<_>) =
            due.into_iter().partition(|task| task.work == Work::Remove);
        // A changed file's earlier version goes only once the new one is in.
        self.perform_batch(&others, ingester)?;
        self.perform_batch(&removals, ingester)
    }

    fn perform_batch(&mut self, tasks: &[Task], ingester: &Ingester) -> Result<(), IngestError> {
        let control_for = self.watcher.control_for;
        let perform = |task: &Task| ingester.perform(task, &control_for(&task.source.name));
        batch::for_each(tasks, THREADS_PER_WORKER * self.workers(), perform, |task, outcome| {
            match outcome? {
                Outcome::Done { work, manifest } => self.count(task, work, manifest.as_deref()),
                Outcome::Unreadable(error) => self.count_unreadable(&task.source.name, &error),
            }
            self.tell(Event::Stepped);
            Ok(())
        })
    }

    fn count_unreadable(&mut self, file: &str, error: &FileError) {
        self.summary.unreadable += 1;
        self.tell(Event::Unreadable { file, error });
    }

    fn count(&mut self, task: &Task, work: Work, manifest: Option<&Manifest>) {
        let summary = &mut self.summary;
        let Some(manifest) = manifest else {
            summary.removed += 1;
            return;
        };
        if !task.was_found() {
            return;
        }
        summary.totals.count(manifest);
        summary.read += usize::from(work == Work::Read);
        summary.recut += usize::from(work == Work::Recut);
        summary.duplicates += task.found_paths.len().saturating_sub(1);
        let has_chunks = manifest.edition.as_ref().is_some_and(|edition| edition.chunks > 0);
        if has_chunks && summary.with_chunks.is_none() {
            summary.with_chunks = Some(manifest.clone());
        }

        let file = &task.source.name;
        if let Some(failed) = &manifest.failure {
            self.tell(Event::Failed { file, failure: &failed.failure });
        } else if let Some(edition) = &manifest.edition
            && work == Work::Read
        {
            self.tell(Event::Warned { file, warnings: &edition.warnings });
        }
    }
}
