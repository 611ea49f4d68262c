//! The documents that a user names by path or by id.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quire_librarian::{KnownPath, Manifest, Store, key};
use serde::{Deserialize, Serialize};

use crate::catalogue::{Catalogue, Current};
use crate::inputs::Input;
use crate::{QueryError, paths, trace};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Files, folders, names as records give them, or ids of documents or of their chunks and pages.
    /// None at all is every document.
    pub names: Vec<PathBuf>,
    /// Whose paths they are.
    pub machine: Option<String>,
}

/// What a name stands for, in any working folder and on any machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Target {
    Key(String),
    /// A file, or all below a folder.
    Path {
        absolute: String,
        machine: Option<String>,
    },
}

/// No target at all is every document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Targets(pub BTreeSet<Target>);

impl Targets {
    /// The current versions, in the order of their keys.
    pub fn exported(&self, catalogue: &Catalogue) -> Vec<Current> {
        let is_selected = |one: &Current| self.0.is_empty() || self.name(&one.manifest, &one.paths);
        catalogue.current().filter(Current::is_exported).filter(is_selected).collect()
    }

    /// The keys of all versions, and of documents that are known only by their damage.
    pub fn keys(&self, catalogue: &Catalogue) -> BTreeSet<String> {
        let named = catalogue.all().filter(|manifest| self.name(manifest, &manifest.paths));
        let mut keys: BTreeSet<String> = named.map(|manifest| key(&manifest.id)).collect();
        for target in &self.0 {
            if let Target::Key(key) = target {
                keys.insert(key.clone());
            }
        }
        keys
    }

    fn name(&self, manifest: &Manifest, paths: &[KnownPath]) -> bool {
        let own_key = key(&manifest.id);
        self.0.iter().any(|target| match target {
            Target::Key(key) => *key == own_key,
            Target::Path { .. } => paths.iter().any(|path| target.covers(path)),
        })
    }
}

impl Target {
    fn covers(&self, path: &KnownPath) -> bool {
        let Self::Path { absolute, machine } = self else { return false };
        path.is_on(machine.as_deref()) && paths::below(&path.absolute, absolute).is_some()
    }
}

impl Selection {
    /// Fails if a name stands for nothing.
    pub(crate) async fn resolve(
        &self,
        store: &Store,
        catalogue: &Catalogue,
    ) -> Result<Targets, QueryError> {
        let mut targets = Targets::default();
        for name in &self.names {
            let target = self.target_of(name, store, catalogue).await?;
            let missing = || QueryError::NoSuchDocument(name.display().to_string());
            targets.0.insert(target.ok_or_else(missing)?);
        }
        Ok(targets)
    }

    pub(crate) async fn target_of(
        &self,
        name: &Path,
        store: &Store,
        catalogue: &Catalogue,
    ) -> Result<Option<Target>, QueryError> {
        let text = paths::text(name);
        let is_stored =
            |key: &String| catalogue.at(key).is_some() || catalogue.damage.contains_key(key);
        let as_key = text.trim_start_matches("documents/").to_owned();
        if let Some(key) = [key(&text), as_key].into_iter().find(is_stored) {
            return Ok(Some(Target::Key(key)));
        }
        if trace::part_for(&text).is_some() {
            return match trace(store, &text).await {
                Err(QueryError::NotFound) => Ok(None),
                found => Ok(Some(Target::Key(key(&found?.document_id)))),
            };
        }
        let place =
            Target::Path { absolute: paths::absolute(name)?, machine: self.machine.clone() };
        if catalogue.all().flat_map(|manifest| &manifest.paths).any(|path| place.covers(path)) {
            return Ok(Some(place));
        }
        if name.is_file() {
            // It was sent over the bus, or its manifest is damaged.
            let key = key(&Input::file(name.into()).content_id()?);
            return Ok(is_stored(&key).then_some(Target::Key(key)));
        }
        called(&text, catalogue)
    }
}

/// What the records that give this `source` come from.
fn called(name: &str, catalogue: &Catalogue) -> Result<Option<Target>, QueryError> {
    let mut targets = BTreeSet::new();
    for manifest in catalogue.all() {
        if let Some(path) = manifest.paths.iter().find(|path| path.name == name) {
            let KnownPath { absolute, machine, .. } = path.clone();
            targets.insert(Target::Path { absolute, machine });
        } else if manifest.source.name == name {
            targets.insert(Target::Key(key(&manifest.id)));
        }
    }
    if targets.len() > 1 {
        return Err(QueryError::Ambiguous(name.to_owned()));
    }
    Ok(targets.pop_first())
}
