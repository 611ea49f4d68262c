//! Reads and cuts documents here, with an engine.

use quire_engine::{
    Cause, Configuration, Control, Conversion, Engine, Failure, Librarian, Options, Source,
};
use quire_librarian::{LimitValues, Manifest, Part, Revision, StoreState};

use crate::inputs::{self, Loaded};
use crate::plan::ReadingSetup;
use crate::run::{Converter, run};
use crate::task::{BlockingStore, Location, Outcome, Task, Work};
use crate::{FileError, IngestError, Request, Summary, Watcher};

/// Half of the threads wait on the store at any time.
const THREADS_PER_WORKER: usize = 2;

/// Blocks until the store is in line with the files. It must not be called from async code.
pub fn ingest(
    engine: &Engine,
    options: &Options,
    request: &Request,
    watcher: Watcher,
) -> Result<Summary, IngestError> {
    let setup = ReadingSetup {
        recipe: engine.recipe_for(options).map_err(|error| engine.failure(&error))?,
        limits: Some(limit_values(engine.configuration(), options)),
        has_password: options.password.is_some(),
    };
    run(request, &Ingester { engine, options, request, setup }, watcher)
}

fn limit_values(configuration: &Configuration, options: &Options) -> LimitValues {
    let limits = configuration.limits_for(options);
    let all = [
        ("file_megabytes", limits.file_megabytes),
        ("inflated_megabytes", limits.inflated_megabytes),
        ("depth", limits.depth),
        ("attachment_depth", limits.attachment_depth),
        ("pages", limits.pages),
        ("cells", limits.cells),
        ("megapixels", limits.megapixels),
        ("stall_seconds", configuration.workers.stall.as_secs()),
        ("worker_megabytes", configuration.workers.memory_megabytes),
        ("budget_megabytes", configuration.memory_budget_megabytes),
    ];
    all.map(|(name, most)| (name.to_owned(), most)).into()
}

struct Ingester<'a> {
    engine: &'a Engine,
    options: &'a Options,
    request: &'a Request,
    setup: ReadingSetup,
}

impl Converter for Ingester<'_> {
    fn setup(&self) -> &ReadingSetup {
        &self.setup
    }

    fn threads(&self) -> usize {
        THREADS_PER_WORKER * self.engine.configuration().workers.count.get()
    }

    fn most_stream_bytes(&self) -> u64 {
        inputs::most_to_read(self.engine)
    }

    fn remember(&self, state: &mut StoreState) {
        state.recipe = Some(self.setup.recipe.clone());
        state.settings = Some(self.request.settings.clone());
        state.keeps_versions = self.request.keeps_versions;
    }

    fn read(
        &self,
        task: &Task,
        blocking: BlockingStore,
        control: &Control,
    ) -> Result<Outcome, IngestError> {
        if task.work == Work::Recut
            && let Some(conversion) = self.recut(task, blocking, control)
        {
            let source = Some(&task.source);
            let revision =
                Revision { source, outcome: Some(Ok(&conversion)), ..Revision::default() };
            return blocking.commit(task, Work::Recut, revision);
        }
        let Loaded { source, reservation } = match self.load(task, blocking, control) {
            Ok(loaded) => loaded,
            Err(FileError::Engine(failure)) => {
                return self.commit(task, blocking, &task.source, Err(&failure));
            }
            Err(error) => return Ok(Outcome::Unreadable(error)),
        };
        let recognised_words = match &task.manifest {
            Some(manifest) => {
                blocking.runtime.block_on(blocking.store.recognised_words(manifest))?
            }
            None => Default::default(),
        };
        let source = Source { bytes: source.bytes, recognised_words, ..task.source.clone() };
        let outcome = self.engine.run_reserved(&reservation, &source, self.options, control);
        let outcome = outcome.map_err(|error| self.engine.failure(&error));
        self.commit(task, blocking, &source, outcome.as_ref())
    }
}

impl Ingester<'_> {
    /// `None` if the parsed form cannot be had, or is no longer of this recipe.
    fn recut(&self, task: &Task, blocking: BlockingStore, control: &Control) -> Option<Conversion> {
        let BlockingStore { store, runtime } = blocking;
        let mut manifest = Manifest::clone(task.manifest.as_ref()?);
        let size = runtime.block_on(store.part_size(&manifest, Part::ParsedForm));
        let reservation = self.engine.reserve(size.ok()??, control).ok()?;
        let parts = runtime.block_on(store.parts(&mut manifest, &[Part::ParsedForm]));
        let parsed_form = parts.ok()??.pop()?;
        let edition =
            manifest.edition.filter(|edition| self.setup.recipe.reads_as(&edition.recipe))?;
        let hash = edition.content_hash;
        self.engine
            .run_parsed(&reservation, &task.source, hash, parsed_form, self.options, control)
            .ok()
    }

    fn load(
        &self,
        task: &Task,
        blocking: BlockingStore,
        control: &Control,
    ) -> Result<Loaded, FileError> {
        match &task.location {
            Location::File(input) => {
                let loaded = input.load(self.engine, control)?;
                if loaded.source.id != task.source.id {
                    return Err(FileError::Changed);
                }
                Ok(loaded)
            }
            Location::Stream(stream) => stream.load(self.engine, control),
            Location::Store => {
                let stored =
                    blocking.runtime.block_on(Librarian::open(blocking.store, &task.source.id))?;
                let reservation = inputs::reserve(self.engine, stored.bytes, control)?;
                let source = blocking.runtime.block_on(stored.read)?;
                Ok(Loaded { source, reservation })
            }
        }
    }

    /// A failure is recorded against its document, unless the fault is not the document's.
    fn commit(
        &self,
        task: &Task,
        blocking: BlockingStore,
        source: &Source,
        outcome: Result<&Conversion, &Failure>,
    ) -> Result<Outcome, IngestError> {
        if let Err(failure) = outcome
            && failure.cause == Cause::Unavailable
        {
            return Err(failure.clone().into());
        }
        let revision = Revision {
            source: Some(source),
            mime: outcome.ok().map(|conversion| conversion.mime),
            outcome: Some(outcome),
            limits: self.setup.limits.as_ref(),
            repairs: task.repairs,
            ..Revision::default()
        };
        blocking.commit(task, Work::Read, revision)
    }
}
