//! The least work that brings a store in line with the files.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use quire_engine::{Cause, Recipe, Source};
use quire_librarian::{KnownPath, LimitValues, Manifest, SourceEntry};

use crate::catalogue::Catalogue;
use crate::survey::Found;
use crate::task::{Location, Task, Work};
use crate::{Request, paths};

/// How documents are read in this run.
pub struct ReadingSetup {
    pub recipe: Recipe,
    /// `None` if processors on the bus read them. Nothing is repaired then.
    pub limits: Option<LimitValues>,
    pub has_password: bool,
}

pub struct Planner<'a> {
    pub request: &'a Request,
    pub setup: &'a ReadingSetup,
    pub catalogue: &'a Catalogue,
    /// The absolute folders that were named, and could be looked into.
    pub roots: &'a [String],
}

pub struct Plan<'i> {
    /// For each document that was found, is damaged or loses a path, in the order of their names.
    pub tasks: Vec<Task<'i>>,
    /// For each that loses all of its paths. They wait for what replaces them.
    pub departures: Vec<Task<'i>>,
}

impl Planner<'_> {
    pub fn plan<'i>(&self, found: Vec<Found<'i>>) -> Plan<'i> {
        let mut tasks: BTreeMap<String, Task> = BTreeMap::new();
        let mut id_at_path: HashMap<String, String> = HashMap::new();
        for found in found {
            match found {
                Found::Stream { id, stream } => {
                    let task = tasks.entry(id).or_default();
                    task.source = stream.source.clone();
                    task.location = Location::Stream(stream);
                }
                Found::File { id, path, input } => {
                    if id_at_path.insert(path.absolute.clone(), id.clone()).is_none() {
                        let task = tasks.entry(id).or_default();
                        task.found_paths.push(path);
                        task.location = Location::File(input);
                    }
                }
            }
        }
        let mut departures = Vec::new();
        for manifest in self.catalogue.all().filter(|manifest| !manifest.retired) {
            let was_found = tasks.contains_key(&manifest.id);
            let lost = |path| self.lost(path, &manifest.id, was_found, &id_at_path);
            let lost_paths: Vec<KnownPath> = manifest.paths.iter().filter_map(lost).collect();
            if lost_paths.is_empty() {
                continue;
            }
            if was_found || lost_paths.len() < manifest.paths.len() {
                tasks.entry(manifest.id.clone()).or_default().lost_paths = lost_paths;
            } else {
                let source = described(manifest);
                departures.push(Task { work: Work::Depart, source, lost_paths, ..Task::default() });
            }
        }
        if self.setup.limits.is_some() {
            for manifest in self.catalogue.damage.keys().filter_map(|key| self.catalogue.at(key)) {
                tasks.entry(manifest.id.clone()).or_default().repairs = true;
            }
        }
        let mut tasks: Vec<Task> =
            tasks.into_iter().map(|(id, task)| self.complete(id, task)).collect();
        tasks.sort_by(|a, b| a.source.name.cmp(&b.source.name));
        Plan { tasks, departures }
    }

    /// The path with what has replaced its document, if it no longer holds that.
    fn lost(
        &self,
        path: &KnownPath,
        id: &str,
        was_found: bool,
        id_at_path: &HashMap<String, String>,
    ) -> Option<KnownPath> {
        if !path.is_on(self.request.machine.as_deref()) {
            return None;
        }
        if let Some(found_id) = id_at_path.get(&path.absolute) {
            let replaced = || KnownPath { replaced_by: Some(found_id.clone()), ..path.clone() };
            return (found_id != id).then(replaced);
        }
        let mut below_roots =
            self.roots.iter().filter_map(|root| Path::new(&path.absolute).strip_prefix(root).ok());
        let is_pruned = self.request.prune && below_roots.clone().next().is_some();
        let mut is_unlisted = || {
            paths::is_in_bucket(&path.absolute)
                && below_roots.any(|below| !self.request.finder.passes_over_any(below))
        };
        // A document that is here under another name has moved, and loses nothing by it.
        let is_lost = (was_found || is_pruned) && (paths::is_gone(&path.absolute) || is_unlisted());
        is_lost.then(|| path.clone())
    }

    fn complete<'i>(&self, id: String, mut task: Task<'i>) -> Task<'i> {
        task.manifest = self.catalogue.get(&id).cloned();
        if let Some(manifest) = task.manifest.as_ref().filter(|_| !task.was_found()) {
            task.source = described(manifest);
        }
        task.source.id = id;
        let paths = task.paths();
        if let Some(first) = paths.first() {
            task.source.name.clone_from(&first.name);
            task.source.modified.clone_from(&first.modified);
        }
        task.work = self.work_needed(&task, &paths);
        task
    }

    fn work_needed(&self, task: &Task, paths: &[KnownPath]) -> Work {
        let Some(manifest) = task.manifest.as_ref().filter(|_| !task.repairs) else {
            return Work::Read;
        };
        let is_renamed = manifest.source.name != task.source.name
            || manifest.source.modified != task.source.modified;
        let is_same = paths == manifest.paths && !is_renamed && !manifest.retired;
        let bookkeeping = if is_same { Work::Nothing } else { Work::NotePaths };
        let recipe = &self.setup.recipe;
        match &manifest.edition {
            _ if self.tries_again(manifest) => Work::Read,
            Some(_) if manifest.failure.is_some() => bookkeeping,
            Some(edition) if !recipe.reads_as(&edition.recipe) => Work::Read,
            Some(edition) if is_renamed || !recipe.cuts_as(&edition.recipe) => Work::Recut,
            _ => bookkeeping,
        }
    }

    /// Whether a document that is unread, has failed or has lost pages may fare better now.
    fn tries_again(&self, manifest: &Manifest) -> bool {
        let ReadingSetup { recipe, limits, has_password } = self.setup;
        let is_asked = self.request.retry_failed;
        if manifest.is_unread() {
            let is_in_queue = manifest.sent && limits.is_none();
            return is_asked || !is_in_queue;
        }
        let is_raised = |(name, now): (&String, &u64)| {
            manifest.limits.as_ref().and_then(|then| then.get(name)) < Some(now)
        };
        if manifest.has_lost_to(Cause::is_a_limit) && limits.iter().flatten().any(is_raised) {
            return true;
        }
        // No recipe holds a password, so there is no telling whether this one was tried.
        if *has_password && manifest.has_lost_to(|cause| cause == Cause::Encrypted) {
            return true;
        }
        match &manifest.failure {
            Some(failed) => is_asked || recipe.reading != failed.reading,
            None => is_asked && manifest.is_incomplete(),
        }
    }
}

/// A departing document keeps the paths at which nothing with text has taken its place. Those for
/// which that changes nothing are left out. `removed` are the versions without text that have just gone.
pub fn settle_departures<'i>(
    departures: Vec<Task<'i>>,
    removed: &[Task],
    catalogue: &Catalogue,
) -> Vec<Task<'i>> {
    let successor_of =
        |task: &Task| task.lost_paths.iter().find_map(|path| path.replaced_by.clone());
    let successors: HashMap<&str, Option<String>> =
        removed.iter().map(|task| (task.source.id.as_str(), successor_of(task))).collect();
    let awaits_text = |path: &KnownPath| match path.replaced_by.as_deref() {
        // A successor that is unknown could not be opened, unless it has gone with its file.
        Some(id) if catalogue.get(id).is_none() => !paths::is_gone(&path.absolute),
        Some(id) => !catalogue.has_text(id),
        None => false,
    };
    let settle = |mut task: Task<'i>| {
        for path in &mut task.lost_paths {
            if let Some(next) = path.replaced_by.as_deref().and_then(|id| successors.get(id)) {
                path.replaced_by.clone_from(next);
            }
        }
        (task.found_paths, task.lost_paths) = task.lost_paths.into_iter().partition(awaits_text);
        (task.found_paths != catalogue.get(&task.source.id)?.paths).then_some(task)
    };
    departures.into_iter().filter_map(settle).collect()
}

fn described(manifest: &Manifest) -> Source {
    let SourceEntry { name, title, modified, mime, tags, .. } = manifest.source.clone();
    Source { id: manifest.id.clone(), name, title, modified, mime, tags, ..Source::default() }
}
