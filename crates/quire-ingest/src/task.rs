//! What is to be done for one document, and how that is committed.

use std::sync::Arc;

use quire_engine::{RecognitionCounts, Source};
use quire_librarian::{KnownPath, Manifest, Revision, Store};
use tokio::runtime::Runtime;

use crate::inputs::{Input, SpooledStream};
use crate::{FileError, IngestError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Work {
    #[default]
    Nothing,
    /// Only the manifest changes.
    NotePaths,
    /// From the parsed form.
    Recut,
    Read,
    /// Each of its files is gone or replaced.
    Depart,
}

/// Where a document's bytes are.
#[derive(Default)]
pub enum Location<'a> {
    /// This run did not find it, so only the store has it.
    #[default]
    Store,
    File(&'a Input),
    Stream(Box<SpooledStream>),
}

#[derive(Default)]
pub struct Task<'a> {
    pub work: Work,
    pub manifest: Option<Arc<Manifest>>,
    /// Its id, name and date, without bytes.
    pub source: Source,
    pub location: Location<'a>,
    pub found_paths: Vec<KnownPath>,
    pub lost_paths: Vec<KnownPath>,
    /// Its stored files are damaged.
    pub repairs: bool,
}

impl Task<'_> {
    pub fn was_found(&self) -> bool {
        !matches!(self.location, Location::Store)
    }

    /// The paths that the document has after this run, in order.
    pub fn paths(&self) -> Vec<KnownPath> {
        let known = self.manifest.iter().flat_map(|manifest| &manifest.paths);
        let changed = self.found_paths.iter().chain(&self.lost_paths);
        let is_retired = self.manifest.as_ref().is_some_and(|manifest| manifest.retired);
        let stays = |path: &&KnownPath| {
            let is_past = self.was_found() && (is_retired || path.replaced_by.is_some());
            !is_past && !changed.clone().any(|other| other.is_same_file(path))
        };
        let mut paths: Vec<_> = known.filter(stays).chain(&self.found_paths).cloned().collect();
        paths.sort();
        paths
    }
}

/// How a task ended. It holds nothing of the memory budget.
pub enum Outcome {
    /// The work that was really done, and the manifest after it.
    Done {
        work: Work,
        manifest: Option<Arc<Manifest>>,
        recognition: RecognitionCounts,
    },
    Unreadable(FileError),
}

/// A store, for threads that are not async.
#[derive(Clone, Copy)]
pub struct BlockingStore<'a> {
    pub store: &'a Store,
    pub runtime: &'a Runtime,
}

impl BlockingStore<'_> {
    /// Commits `revision` together with the task's paths.
    pub fn commit(
        &self,
        task: &Task,
        work: Work,
        revision: Revision,
    ) -> Result<Outcome, IngestError> {
        let revision = Revision {
            found_paths: &task.found_paths,
            lost_paths: &task.lost_paths,
            is_current: task.was_found(),
            ..revision
        };
        let conversion = revision.outcome.and_then(Result::ok);
        let recognition = conversion.map(|conversion| conversion.recognition).unwrap_or_default();
        let manifest = self.runtime.block_on(self.store.revise(&task.source.id, revision))?;
        Ok(Outcome::Done { work, manifest: manifest.map(Arc::new), recognition })
    }
}
