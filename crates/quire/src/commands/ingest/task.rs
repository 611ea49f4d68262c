//! Brings one document up to date.

use std::path::Path;

use anyhow::ensure;
use quire_engine::{Cause, Conversion, Engine, Failure, Librarian, Source};
use quire_librarian::{Manifest, Part, Revision, Store};
use tokio::runtime::Runtime;

use super::plan::{Task, Work};
use crate::inputs::Input;

pub struct Ingester<'a> {
    pub engine: &'a Engine,
    pub store: &'a Store,
    pub runtime: &'a Runtime,
}

/// Why a task was not done.
pub enum Trouble {
    /// The file could not be read. The run goes on.
    File(anyhow::Error),
    /// The store or a tool failed, as it would for every other document.
    Fatal(anyhow::Error),
}

impl Ingester<'_> {
    /// The work that was really done, and the manifest after it.
    pub fn perform(&self, task: &Task) -> Result<(Work, Option<Manifest>), Trouble> {
        let mut source = task.source.clone();
        let recut = if task.work == Work::Recut { self.recut(task) } else { None };
        let (work, outcome) = match (task.work, recut) {
            (_, Some(outputs)) => (Work::Recut, Some(Ok(outputs))),
            (Work::Read | Work::Recut, None) => (Work::Read, Some(self.read(task, &mut source)?)),
            (work, None) => (work, None),
        };
        if let Some(Err(failure @ Failure { cause: Cause::Unavailable, .. })) = outcome {
            return Err(Trouble::Fatal(failure.into()));
        }
        let revision = Revision {
            source: (work != Work::Remove).then_some(&source),
            mime: outcome
                .as_ref()
                .and_then(|outcome| outcome.as_ref().ok())
                .map(|outputs| outputs.mime)
                .filter(|_| work == Work::Read),
            outcome: outcome.as_ref().map(Result::as_ref),
            found_paths: &task.found_paths,
            lost_paths: &task.lost_paths,
        };
        let manifest = self.runtime.block_on(self.store.revise(&task.id, revision));
        Ok((work, manifest.map_err(|error| Trouble::Fatal(error.into()))?))
    }

    /// `None` if the parsed form cannot be had, or is no longer of this recipe.
    fn recut(&self, task: &Task) -> Option<Conversion> {
        let mut manifest = task.manifest.clone()?;
        let parsed_form = self
            .runtime
            .block_on(self.store.parts(&mut manifest, &[Part::ParsedForm]))
            .ok()??
            .pop()?;
        let edition = manifest.edition.filter(|edition| {
            Some(&edition.recipe.reading) == self.store.recipe().map(|recipe| &recipe.reading)
        })?;
        self.engine.recut_conversion(&task.source, edition.content_hash, parsed_form).ok()
    }

    /// Also gives `source` its bytes.
    fn read(
        &self,
        task: &Task,
        source: &mut Source,
    ) -> Result<Result<Conversion, Failure>, Trouble> {
        let bytes = match &task.on_disk {
            Some(path) => self.bytes_of(path, &task.id),
            None if task.was_found => Ok(source.bytes.clone()),
            None => self
                .runtime
                .block_on(self.store.fetch(&task.id))
                .map(|stored| stored.bytes)
                .map_err(Into::into),
        };
        match bytes.map_err(anyhow::Error::downcast::<Failure>) {
            Ok(bytes) => source.bytes = bytes,
            Err(Ok(too_large)) => return Ok(Err(too_large)),
            Err(Err(error)) => return Err(Trouble::File(error)),
        }
        Ok(self.engine.conversion(source))
    }

    fn bytes_of(&self, path: &Path, id: &str) -> anyhow::Result<bytes::Bytes> {
        let read = Input::file(path.to_owned()).read(&self.engine.settings().limits)?;
        ensure!(read.id == id, "it changed while it was being read; ingest it again");
        Ok(read.bytes)
    }
}
