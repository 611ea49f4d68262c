//! Brings one document up to date.

use quire_engine::{
    Cause, Control, Conversion, Engine, Failure, Librarian, Options, Recipe, Source,
};
use quire_librarian::{Manifest, Part, Revision, Store};
use tokio::runtime::Runtime;

use crate::inputs::{self, Input, Loaded};
use crate::plan::{Location, Task, Work};
use crate::{FileError, IngestError};

pub struct Ingester<'a> {
    pub engine: &'a Engine,
    pub options: &'a Options,
    pub recipe: &'a Recipe,
    pub store: &'a Store,
    pub runtime: &'a Runtime,
}

/// How a task ended. It holds no room in the memory budget.
pub enum Outcome {
    /// The work that was really done, and the manifest after it.
    Done {
        work: Work,
        manifest: Option<Box<Manifest>>,
    },
    Unreadable(FileError),
}

impl Ingester<'_> {
    pub fn perform(&self, task: &Task, control: &Control) -> Result<Outcome, IngestError> {
        let named = Revision { source: Some(&task.source), ..Revision::default() };
        match task.work {
            Work::Remove => self.revise(task, Work::Remove, Revision::default()),
            Work::Nothing | Work::NotePaths => self.revise(task, task.work, named),
            Work::Read => self.read(task, control),
            Work::Recut => match self.recut(task, control) {
                Some(conversion) => {
                    let revision = Revision { outcome: Some(Ok(&conversion)), ..named };
                    self.revise(task, Work::Recut, revision)
                }
                None => self.read(task, control),
            },
        }
    }

    /// `None` if the parsed form cannot be had, or is no longer of this recipe.
    fn recut(&self, task: &Task, control: &Control) -> Option<Conversion> {
        let mut manifest = task.manifest.clone()?;
        let size = self.runtime.block_on(self.store.part_size(&manifest, Part::ParsedForm));
        let room = self.engine.reserve(size.ok()??, control).ok()?;
        let parts = self.runtime.block_on(self.store.parts(&mut manifest, &[Part::ParsedForm]));
        let parsed_form = parts.ok()??.pop()?;
        let edition = manifest.edition.filter(|edition| self.recipe.reads_as(&edition.recipe))?;
        let hash = edition.content_hash;
        self.engine.run_parsed(&room, &task.source, hash, parsed_form, self.options, control).ok()
    }

    fn read(&self, task: &Task, control: &Control) -> Result<Outcome, IngestError> {
        let Loaded { source, room } = match self.load(task, control) {
            Ok(loaded) => loaded,
            Err(FileError::Engine(failure)) => return self.fail(task, &task.source, failure),
            Err(error) => return Ok(Outcome::Unreadable(error)),
        };
        let source = Source { bytes: source.bytes, ..task.source.clone() };
        let conversion = match self.engine.run_reserved(&room, &source, self.options, control) {
            Ok(conversion) => conversion,
            Err(error) => return self.fail(task, &source, self.engine.failure(&error)),
        };
        let revision = Revision {
            source: Some(&source),
            mime: Some(conversion.mime),
            outcome: Some(Ok(&conversion)),
            ..Revision::default()
        };
        self.revise(task, Work::Read, revision)
    }

    fn load(&self, task: &Task, control: &Control) -> Result<Loaded, FileError> {
        match &task.location {
            Location::File(path) => {
                let loaded = Input::file(path.clone()).load(self.engine, control)?;
                if loaded.source.id != task.source.id {
                    return Err(FileError::Changed);
                }
                Ok(loaded)
            }
            Location::Stream(stream) => stream.load(self.engine, control),
            Location::Store => {
                let stored = self.runtime.block_on(Librarian::open(self.store, &task.source.id))?;
                let room = inputs::reserve(self.engine, stored.bytes, control)?;
                let source = self.runtime.block_on(stored.read)?;
                Ok(Loaded { source, room })
            }
        }
    }

    /// Records a failure against its document, unless the fault is not the document's.
    fn fail(&self, task: &Task, source: &Source, failure: Failure) -> Result<Outcome, IngestError> {
        if failure.cause == Cause::Unavailable {
            return Err(failure.into());
        }
        let revision =
            Revision { source: Some(source), outcome: Some(Err(&failure)), ..Revision::default() };
        self.revise(task, Work::Read, revision)
    }

    fn revise(&self, task: &Task, work: Work, revision: Revision) -> Result<Outcome, IngestError> {
        let revision =
            Revision { found_paths: &task.found_paths, lost_paths: &task.lost_paths, ..revision };
        let manifest = self.runtime.block_on(self.store.revise(&task.source.id, revision))?;
        Ok(Outcome::Done { work, manifest: manifest.map(Box::new) })
    }
}
