//! Erases documents, with their earlier versions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use quire_librarian::{Check, Damage, Manifest, Store, key};

use crate::catalogue::Catalogue;
use crate::{QueryError, Selection, paths};

#[derive(Debug, Default)]
pub struct Removal {
    /// The id and the name of each document that was removed, earlier versions first.
    pub removed: Vec<(String, String)>,
    /// Their files that still exist, and so would be ingested again.
    pub remaining_files: Vec<String>,
    /// Documents whose manifests cannot be read. Any may be a version of those named.
    pub unknown: Vec<Damage>,
}

/// Removes nothing unless every name stands for something.
pub async fn remove(store: &Store, selection: &Selection) -> Result<Removal, QueryError> {
    store.sweep().await?;
    let mut catalogue = Catalogue::of(store, Check::Manifest).await?;
    let named = selection.resolve(store, &catalogue).await?.keys(&catalogue);
    let mut removal = Removal::default();
    // A removal that is cut short can then be repeated, since what leads to the rest goes last.
    for key in with_earlier_versions(named.into_iter().collect(), &catalogue).iter().rev() {
        store.remove(key).await?;
        catalogue.damage.remove(key);
        let Some(manifest) = catalogue.at(key).cloned() else {
            removal.removed.push((key.clone(), String::new()));
            continue;
        };
        catalogue.set(&manifest.id, None);
        let own = manifest.paths.iter().filter(|path| path.is_on(selection.machine.as_deref()));
        let remaining =
            own.filter(|path| path.replaced_by.is_none() && !paths::is_gone(&path.absolute));
        removal.remaining_files.extend(remaining.map(|path| path.absolute.clone()));
        removal.removed.push((manifest.id.clone(), manifest.source.name.clone()));
    }
    store.write_id_index(catalogue.all().map(Arc::as_ref), &store.id_index().await?).await?;
    removal.unknown = catalogue.unknown().cloned().collect();
    Ok(removal)
}

/// Each version after the one that replaced it.
fn with_earlier_versions(mut keys: Vec<String>, catalogue: &Catalogue) -> Vec<String> {
    let mut replaced: HashMap<String, Vec<&Manifest>> = HashMap::new();
    for manifest in catalogue.all().filter(|manifest| manifest.retired || manifest.is_outdated()) {
        for successor in manifest.successors() {
            replaced.entry(key(successor)).or_default().push(manifest);
        }
    }
    let mut seen: HashSet<String> = keys.iter().cloned().collect();
    let mut next = 0;
    while let Some(successor) = keys.get(next) {
        let earlier = replaced.remove(successor).unwrap_or_default();
        keys.extend(
            earlier.iter().map(|manifest| key(&manifest.id)).filter(|key| seen.insert(key.clone())),
        );
        next += 1;
    }
    keys
}
