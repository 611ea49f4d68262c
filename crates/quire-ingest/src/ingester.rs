//! Reads and cuts documents here, with an engine.

use quire_engine::{
    Cause, Configuration, Control, Conversion, Engine, Failure, Librarian, LibrarianError, Options,
    Source,
};
use quire_librarian::{Damage, Edition, LimitValues, Manifest, Part, Revision, StoreState};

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
        if let Some(settings) = &self.request.settings {
            state.settings = Some(settings.clone());
        }
        if let Some(keeps_versions) = self.request.keeps_versions {
            state.keeps_versions = keeps_versions;
        }
    }

    fn read(
        &self,
        task: &Task,
        blocking: BlockingStore,
        control: &Control,
    ) -> Result<Outcome, IngestError> {
        if task.work == Work::Recut
            && let Some(manifest) = &task.manifest
            && let Some(outcome) = self.recut(manifest, task, blocking, control)?
        {
            return Ok(outcome);
        }
        let outcome = self.read_anew(task, blocking, control)?;
        // The edition that outlives a failure must still follow the file's name and the budget.
        let is_left_behind = |manifest: &Manifest| {
            let is_renamed = task.renames(manifest);
            let is_stale =
                |edition: &Edition| is_renamed || !self.setup.recipe.cuts_as(&edition.recipe);
            manifest.failure.is_some() && manifest.edition.as_ref().is_some_and(is_stale)
        };
        match &outcome {
            Outcome::Done { manifest: Some(manifest), .. }
                if is_left_behind(manifest) && !task.repairs =>
            {
                Ok(self.recut(manifest, task, blocking, control)?.unwrap_or(outcome))
            }
            _ => Ok(outcome),
        }
    }
}

impl Ingester<'_> {
    fn read_anew(
        &self,
        task: &Task,
        blocking: BlockingStore,
        control: &Control,
    ) -> Result<Outcome, IngestError> {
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
        if let Ok(conversion) = &outcome
            && let Some(failure) = mishap(task, conversion, blocking)?
        {
            return self.commit(task, blocking, &source, Err(&failure));
        }
        self.commit(task, blocking, &source, outcome.as_ref())
    }

    /// `None` if the parsed form cannot be used, so that the document must be read.
    fn recut(
        &self,
        manifest: &Manifest,
        task: &Task,
        blocking: BlockingStore,
        control: &Control,
    ) -> Result<Option<Outcome>, IngestError> {
        let BlockingStore { store, runtime } = blocking;
        let size = runtime.block_on(store.part_size(manifest, Part::ParsedForm))?;
        let Some(Ok(reservation)) = size.map(|size| self.engine.reserve(size, control)) else {
            return Ok(None);
        };
        let mut manifest = manifest.clone();
        let parsed_form = match runtime.block_on(store.parsed_form(&mut manifest)) {
            Err(LibrarianError::Refused(fault)) => {
                return Ok(Some(Outcome::Damaged(Damage::of(&manifest, fault))));
            }
            parsed_form => parsed_form?,
        };
        let Some((parsed_form, edition)) = parsed_form.zip(manifest.edition) else {
            return Ok(None);
        };
        // Another writer may have read it anew, with other settings.
        if manifest.failure.is_none() && !self.setup.recipe.reads_as(&edition.recipe) {
            return Ok(None);
        }
        let hash = edition.content_hash.clone();
        let cut = self.engine.run_parsed(
            &reservation,
            &task.source,
            hash,
            parsed_form,
            self.options,
            control,
        );
        let Ok(conversion) = cut else { return Ok(None) };
        let revision = Revision {
            source: Some(&task.source),
            outcome: Some(Ok(&conversion)),
            cut_from: Some(&edition),
            is_update: true,
            ..Revision::default()
        };
        let outcome = blocking.commit(task, task.work, revision)?;
        Ok(Some(outcome).filter(|outcome| !outcome.is_removed()))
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
            keeps_cited_source: outcome.is_err() && !task.repairs,
            ..Revision::default()
        };
        blocking.commit(task, Work::Read, revision)
    }
}

/// What cost this reading some text that the stored one has, if the same bytes can be read better.
fn mishap(
    task: &Task,
    conversion: &Conversion,
    blocking: BlockingStore,
) -> Result<Option<Failure>, IngestError> {
    let Some(manifest) = task.manifest.as_ref().filter(|_| !task.repairs) else { return Ok(None) };
    let is_mishap =
        |cause: &Cause| cause.is_a_limit() || matches!(cause, Cause::Crash | Cause::Encrypted);
    let mut mishaps =
        conversion.losses().filter_map(|loss| Some((loss.cause.filter(is_mishap)?, loss)));
    let Some((cause, loss)) = mishaps.nth(manifest.losses().count()) else { return Ok(None) };
    let stored_bytes = blocking.runtime.block_on(blocking.store.part_size(manifest, Part::Text))?;
    let is_shorter = stored_bytes.is_some_and(|bytes| (conversion.text().len() as u64) < bytes);
    Ok(is_shorter.then(|| Failure::new(cause, loss.located())))
}
