//! Reads and cuts documents here, with an engine.

use quire_engine::{
    Cause, Configuration, Control, Conversion, Engine, Failure, Librarian, Options, Source,
};
use quire_librarian::{Allowance, Manifest, Memory, Part, Revision};

use crate::inputs::{self, Loaded};
use crate::plan::Terms;
use crate::run::{Reader, run};
use crate::task::{Location, Outcome, Shelf, Task, Work};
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
    let terms = Terms {
        recipe: engine.recipe_for(options).map_err(|error| engine.failure(&error))?,
        allowance: Some(allowance(engine.configuration(), options)),
        has_password: options.password.is_some(),
    };
    run(request, &Ingester { engine, options, request, terms }, watcher)
}

fn allowance(configuration: &Configuration, options: &Options) -> Allowance {
    let ceilings = configuration.limits;
    let limits = options.limits.map_or(ceilings, |own| own.within(ceilings));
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
    terms: Terms,
}

impl Reader for Ingester<'_> {
    fn terms(&self) -> &Terms {
        &self.terms
    }

    fn threads(&self) -> usize {
        THREADS_PER_WORKER * self.engine.configuration().workers.count.get()
    }

    fn most_stream_bytes(&self) -> u64 {
        inputs::most_to_read(self.engine)
    }

    fn remember(&self, memory: &mut Memory) {
        memory.recipe = Some(self.terms.recipe.clone());
        memory.settings = Some(self.request.settings.clone());
        memory.keeps_versions = self.request.keeps_versions;
    }

    fn read(&self, task: &Task, shelf: Shelf, control: &Control) -> Result<Outcome, IngestError> {
        if task.work == Work::Recut
            && let Some(conversion) = self.recut(task, shelf, control)
        {
            let source = Some(&task.source);
            let revision =
                Revision { source, outcome: Some(Ok(&conversion)), ..Revision::default() };
            return shelf.commit(task, Work::Recut, revision);
        }
        let Loaded { source, room } = match self.load(task, shelf, control) {
            Ok(loaded) => loaded,
            Err(FileError::Engine(failure)) => {
                return self.commit(task, shelf, &task.source, Err(&failure));
            }
            Err(error) => return Ok(Outcome::Unreadable(error)),
        };
        let source = Source { bytes: source.bytes, ..task.source.clone() };
        let outcome = self.engine.run_reserved(&room, &source, self.options, control);
        let outcome = outcome.map_err(|error| self.engine.failure(&error));
        self.commit(task, shelf, &source, outcome.as_ref())
    }
}

impl Ingester<'_> {
    /// `None` if the parsed form cannot be had, or is no longer of this recipe.
    fn recut(&self, task: &Task, shelf: Shelf, control: &Control) -> Option<Conversion> {
        let Shelf { store, runtime } = shelf;
        let mut manifest = Manifest::clone(task.manifest.as_ref()?);
        let size = runtime.block_on(store.part_size(&manifest, Part::ParsedForm));
        let room = self.engine.reserve(size.ok()??, control).ok()?;
        let parts = runtime.block_on(store.parts(&mut manifest, &[Part::ParsedForm]));
        let parsed_form = parts.ok()??.pop()?;
        let edition =
            manifest.edition.filter(|edition| self.terms.recipe.reads_as(&edition.recipe))?;
        let hash = edition.content_hash;
        self.engine.run_parsed(&room, &task.source, hash, parsed_form, self.options, control).ok()
    }

    fn load(&self, task: &Task, shelf: Shelf, control: &Control) -> Result<Loaded, FileError> {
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
                    shelf.runtime.block_on(Librarian::open(shelf.store, &task.source.id))?;
                let room = inputs::reserve(self.engine, stored.bytes, control)?;
                let source = shelf.runtime.block_on(stored.read)?;
                Ok(Loaded { source, room })
            }
        }
    }

    /// A failure is recorded against its document, unless the fault is not the document's.
    fn commit(
        &self,
        task: &Task,
        shelf: Shelf,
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
            allowance: self.terms.allowance.as_ref(),
            mends: task.mends,
            ..Revision::default()
        };
        shelf.commit(task, Work::Read, revision)
    }
}
