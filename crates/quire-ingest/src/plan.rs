//! The least work that brings a store in line with the files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use quire_engine::{Cause, Recipe, Source};
use quire_librarian::{FailedReading, KnownPath, Manifest};

use crate::inputs::SpooledStream;
use crate::stamp;
use crate::survey::Found;

/// By id. Boxed, since planning moves every task several times.
pub type Manifests = HashMap<String, Box<Manifest>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Work {
    #[default]
    Nothing,
    /// Only the manifest changes.
    NotePaths,
    /// From the parsed form.
    Recut,
    Read,
    Remove,
}

/// Where a document's bytes are.
#[derive(Default)]
pub enum Location {
    /// This run did not find it, so only the store has it.
    #[default]
    Store,
    File(PathBuf),
    Stream(Box<SpooledStream>),
}

#[derive(Default)]
pub struct Task {
    pub work: Work,
    pub manifest: Option<Box<Manifest>>,
    /// Its id, name and date, without bytes.
    pub source: Source,
    pub location: Location,
    pub found_paths: Vec<KnownPath>,
    pub lost_paths: Vec<String>,
}

pub struct Rules<'a> {
    pub recipe: &'a Recipe,
    pub retry_failed: bool,
    pub has_password: bool,
    /// The absolute folders under which what has gone is dropped.
    pub pruned: Vec<String>,
}

/// A task for each document that was found, or that loses a path, in the order of their names.
pub fn plan(found: Vec<Found>, mut manifests: Manifests, rules: &Rules) -> Vec<Task> {
    let mut tasks: BTreeMap<String, Task> = BTreeMap::new();
    let mut id_at_path: HashMap<String, String> = HashMap::new();
    for found in found {
        match found {
            Found::Stream { id, stream } => {
                let task = tasks.entry(id).or_default();
                task.source = stream.source.clone();
                task.location = Location::Stream(stream);
            }
            Found::File { id, path, on_disk } => {
                if id_at_path.contains_key(&path.absolute) {
                    continue;
                }
                id_at_path.insert(path.absolute.clone(), id.clone());
                let task = tasks.entry(id).or_default();
                task.found_paths.push(path);
                task.location = Location::File(on_disk);
            }
        }
    }
    for (id, manifest) in &manifests {
        let was_found = tasks.contains_key(id);
        let is_lost = |path: &&String| match id_at_path.get(*path) {
            Some(found_id) => found_id != id,
            // A document that is here under another name has moved, and loses nothing by it.
            None => (was_found || rules.prunes(path)) && stamp::is_gone(path),
        };
        let lost: Vec<String> =
            manifest.paths.iter().map(|path| &path.absolute).filter(is_lost).cloned().collect();
        if !lost.is_empty() {
            tasks.entry(id.clone()).or_default().lost_paths = lost;
        }
    }
    let mut planned = Vec::with_capacity(tasks.len());
    for (id, mut task) in tasks {
        task.manifest = manifests.remove(&id);
        task.source.id = id;
        let paths = task.paths();
        if let Some(first) = paths.first() {
            task.source.name.clone_from(&first.name);
            task.source.modified.clone_from(&first.modified);
        }
        task.work = task.work_needed(&paths, rules);
        planned.push(task);
    }
    planned.sort_by(|a, b| a.source.name.cmp(&b.source.name));
    planned
}

impl Rules<'_> {
    fn prunes(&self, path: &str) -> bool {
        self.pruned.iter().any(|folder| Path::new(path).starts_with(folder))
    }

    fn retries(&self, failed: &FailedReading) -> bool {
        let mut tried = Recipe::default();
        tried.reading.clone_from(&failed.reading);
        // No recipe holds a password, so there is no telling whether this one was tried.
        let may_unlock = self.has_password && failed.failure.cause == Cause::Encrypted;
        self.retry_failed || may_unlock || !self.recipe.reads_as(&tried)
    }
}

impl Task {
    pub fn was_found(&self) -> bool {
        !matches!(self.location, Location::Store)
    }

    /// The paths that the document has after this run, in order.
    fn paths(&self) -> Vec<KnownPath> {
        let known = self.manifest.iter().flat_map(|manifest| &manifest.paths);
        let stays = |path: &&KnownPath| {
            !self.lost_paths.contains(&path.absolute)
                && self.found_paths.iter().all(|found| found.absolute != path.absolute)
        };
        let mut paths: Vec<_> = known.filter(stays).chain(&self.found_paths).cloned().collect();
        paths.sort();
        paths
    }

    fn work_needed(&self, paths: &[KnownPath], rules: &Rules) -> Work {
        let Some(manifest) = &self.manifest else { return Work::Read };
        if paths.is_empty() && !self.was_found() {
            return Work::Remove;
        }
        let is_renamed = manifest.source.name != self.source.name
            || manifest.source.modified != self.source.modified;
        let bookkeeping =
            if paths == manifest.paths && !is_renamed { Work::Nothing } else { Work::NotePaths };
        if let Some(failed) = &manifest.failure {
            return if rules.retries(failed) { Work::Read } else { bookkeeping };
        }
        let Some(edition) = &manifest.edition else { return Work::Read };
        if !rules.recipe.reads_as(&edition.recipe) {
            Work::Read
        } else if is_renamed || !rules.recipe.cuts_as(&edition.recipe) {
            Work::Recut
        } else {
            bookkeeping
        }
    }
}
