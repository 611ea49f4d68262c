//! The least work that brings a store in line with the files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use quire_engine::{Recipe, Source};
use quire_librarian::{KnownPath, Manifest};

use super::survey::Found;
use crate::stamp;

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

#[derive(Default)]
pub struct Task {
    pub id: String,
    pub work: Work,
    /// Boxed, since planning moves every task several times.
    pub manifest: Option<Box<Manifest>>,
    /// Its name and date, with its bytes if it came as a stream.
    pub source: Source,
    /// A file that holds it.
    pub on_disk: Option<PathBuf>,
    pub found_paths: Vec<KnownPath>,
    pub lost_paths: Vec<String>,
    pub was_found: bool,
}

pub struct Rules<'a> {
    pub recipe: &'a Recipe,
    pub retry_failed: bool,
    /// The absolute folders under which what has gone is dropped.
    pub pruned: Vec<String>,
}

/// A task for each document that was found, or that loses a path, in the order of their names.
pub fn plan(
    found: Vec<Found>,
    mut manifests: HashMap<String, Box<Manifest>>,
    rules: &Rules,
) -> Vec<Task> {
    let mut tasks: BTreeMap<String, Task> = BTreeMap::new();
    let mut holders: HashMap<String, String> = HashMap::new();
    for found in found {
        match found {
            Found::Stream(source) => {
                let task = tasks.entry(source.id.clone()).or_default();
                (task.source, task.was_found) = (source, true);
            }
            Found::File { id, path, on_disk }
                if holders.insert(path.absolute.clone(), id.clone()).is_none() =>
            {
                let task = tasks.entry(id).or_default();
                task.found_paths.push(path);
                (task.on_disk, task.was_found) = (Some(on_disk), true);
            }
            Found::File { .. } => {}
        }
    }
    for (id, manifest) in &manifests {
        let was_found = tasks.contains_key(id);
        let is_lost = |path: &&String| match holders.get(*path) {
            Some(holder) => holder != id,
            // A document that is here under another name has moved, and loses nothing by it.
            None => {
                (was_found || rules.pruned.iter().any(|root| Path::new(path).starts_with(root)))
                    && stamp::is_gone(path)
            }
        };
        let lost: Vec<String> =
            manifest.paths.iter().map(|path| &path.absolute).filter(is_lost).cloned().collect();
        if !lost.is_empty() {
            tasks.entry(id.clone()).or_default().lost_paths = lost;
        }
    }
    let decide = |(id, task): (String, Task)| {
        Task { manifest: manifests.remove(&id), id, ..task }.decided(rules)
    };
    let mut tasks: Vec<Task> = tasks.into_iter().map(decide).collect();
    tasks.sort_by(|a, b| a.source.name.cmp(&b.source.name));
    tasks
}

impl Task {
    fn decided(mut self, rules: &Rules) -> Self {
        let known = self.manifest.as_ref().map_or(&[][..], |manifest| &manifest.paths);
        let stays = |path: &&KnownPath| {
            !self.lost_paths.contains(&path.absolute)
                && self.found_paths.iter().all(|found| found.absolute != path.absolute)
        };
        let mut paths: Vec<&KnownPath> =
            known.iter().filter(stays).chain(&self.found_paths).collect();
        paths.sort();
        self.source.id.clone_from(&self.id);
        if let Some(first) = paths.first() {
            (self.source.name, self.source.modified) = (first.name.clone(), first.modified.clone());
        }
        self.work = match self.manifest.as_deref() {
            None => Work::Read,
            Some(_) if paths.is_empty() && !self.was_found => Work::Remove,
            Some(Manifest { source, edition, failure, .. }) => {
                let is_renamed =
                    (&source.name, &source.modified) != (&self.source.name, &self.source.modified);
                let paths_work = if paths.into_iter().eq(known) && !is_renamed {
                    Work::Nothing
                } else {
                    Work::NotePaths
                };
                match (failure, edition) {
                    (Some(failed), _)
                        if failed.reading == rules.recipe.reading && !rules.retry_failed =>
                    {
                        paths_work
                    }
                    (None, Some(edition)) if edition.recipe == *rules.recipe && !is_renamed => {
                        paths_work
                    }
                    (None, Some(edition)) if edition.recipe.reading == rules.recipe.reading => {
                        Work::Recut
                    }
                    _ => Work::Read,
                }
            }
        };
        self
    }
}
