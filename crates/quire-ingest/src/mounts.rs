//! Tells a folder that has been emptied from a mount point with nothing mounted on it.

use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use crate::paths;

/// All paths are absolute.
pub struct Folders<'a> {
    /// Those that were named.
    roots: &'a [String],
    /// Those under which a file was found.
    with_files: HashSet<&'a str>,
    machine: Option<&'a str>,
}

impl<'a> Folders<'a> {
    pub fn new(
        roots: &'a [String],
        files: impl Iterator<Item = &'a str>,
        machine: Option<&'a str>,
    ) -> Self {
        let mut with_files = HashSet::new();
        for file in files {
            for folder in folders_above(file) {
                if !with_files.insert(folder) {
                    break;
                }
            }
        }
        Self { roots, with_files, machine }
    }

    /// Of the named folders that have files, and the mount points in them, for a store to remember.
    pub fn identities(&self) -> BTreeMap<String, String> {
        let watched = self.with_files.iter().filter(|folder| {
            self.is_root(folder) || (self.is_in_root(folder) && is_mount_point(folder))
        });
        watched.filter_map(|folder| Some((self.name_of(folder), identity(folder)?))).collect()
    }

    /// A folder above `missing` that is empty, and is not the one that `known` remembers.
    pub fn unmounted<'p>(
        &self,
        missing: &'p str,
        known: &BTreeMap<String, String>,
    ) -> Option<&'p str> {
        let empty = folders_above(missing).take_while(|folder| !self.with_files.contains(folder));
        empty.filter(|folder| self.is_in_root(folder)).find(|folder| {
            match known.get(&self.name_of(folder)) {
                Some(known) => identity(folder).as_ref() != Some(known),
                None => self.is_root(folder),
            }
        })
    }

    fn is_root(&self, folder: &str) -> bool {
        self.roots.iter().any(|root| root == folder)
    }

    fn is_in_root(&self, folder: &str) -> bool {
        self.roots.iter().any(|root| Path::new(folder).starts_with(root))
    }

    fn name_of(&self, folder: &str) -> String {
        self.machine.map_or_else(|| folder.to_owned(), |machine| format!("{machine}:{folder}"))
    }
}

/// The nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    Path::new(path).ancestors().skip(1).filter_map(Path::to_str)
}

fn is_mount_point(folder: &str) -> bool {
    let device = |path: &str| paths::facts(path).ok().map(|facts| facts.dev());
    folders_above(folder).next().is_some_and(|parent| device(parent) != device(folder))
}

/// The device's number is left out, since it may change from one mount to the next.
fn identity(folder: &str) -> Option<String> {
    let facts = paths::facts(folder).ok()?;
    let born = facts.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Some(format!("{} {}", facts.ino(), born.unwrap_or_default().as_nanos()))
}
