//! The documents that a user names by path or by id.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quire_librarian::{Damage, Manifest, Store, key};

use crate::catalogue::Catalogue;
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

/// Of the current documents.
pub(crate) struct Selected<'a> {
    pub manifests: Vec<&'a Arc<Manifest>>,
    /// Of those whose manifests cannot be read, any of which may have been meant.
    pub damage: Vec<Damage>,
}

impl Selection {
    /// Fails if a name stands for nothing, unless `may_be_gone`.
    pub(crate) async fn current<'a>(
        &self,
        store: &Store,
        catalogue: &'a Catalogue,
        may_be_gone: bool,
    ) -> Result<Selected<'a>, QueryError> {
        let keys = self.keys(store, catalogue, may_be_gone).await?;
        let is_selected =
            |manifest: &&Arc<Manifest>| self.names.is_empty() || keys.contains(&key(&manifest.id));
        Ok(Selected {
            manifests: catalogue.current().filter(is_selected).collect(),
            damage: catalogue.unknown().cloned().collect(),
        })
    }

    /// Of all versions.
    pub(crate) async fn keys(
        &self,
        store: &Store,
        catalogue: &Catalogue,
        may_be_gone: bool,
    ) -> Result<BTreeSet<String>, QueryError> {
        let mut keys = BTreeSet::new();
        for name in &self.names {
            let named = self.keys_of(name, store, catalogue).await?;
            if named.is_empty() && !may_be_gone {
                return Err(QueryError::NoSuchDocument(name.display().to_string()));
            }
            keys.extend(named);
        }
        Ok(keys)
    }

    async fn keys_of(
        &self,
        name: &Path,
        store: &Store,
        catalogue: &Catalogue,
    ) -> Result<Vec<String>, QueryError> {
        let text = paths::text(name);
        let is_stored =
            |key: &String| catalogue.at(key).is_some() || catalogue.damage.contains_key(key);
        let as_key = text.trim_start_matches("documents/").to_owned();
        if let Some(key) = [key(&text), as_key].into_iter().find(is_stored) {
            return Ok(vec![key]);
        }
        if trace::part_for(&text).is_some() {
            return match trace(store, &text).await {
                Err(QueryError::NotFound) => Ok(Vec::new()),
                found => Ok(vec![key(&found?.document_id)]),
            };
        }
        let mut named = self.under(&paths::absolute(name)?, catalogue);
        if named.is_empty() && name.is_file() {
            // It was sent over the bus, or its manifest is damaged.
            return Ok(Vec::from_iter(
                Some(key(&Input::file(name.into()).content_id()?)).filter(is_stored),
            ));
        }
        if named.is_empty() {
            named = called(&text, catalogue)?;
        }
        Ok(named.into_iter().map(|manifest| key(&manifest.id)).collect())
    }

    fn under<'a>(&self, absolute: &str, catalogue: &'a Catalogue) -> Vec<&'a Arc<Manifest>> {
        let is_under = |manifest: &&Arc<Manifest>| {
            let mut own = manifest.paths.iter().filter(|path| path.is_on(self.machine.as_deref()));
            own.any(|path| Path::new(&path.absolute).starts_with(absolute))
        };
        catalogue.all().filter(is_under).collect()
    }
}

/// Those whose records give this `source`.
fn called<'a>(name: &str, catalogue: &'a Catalogue) -> Result<Vec<&'a Arc<Manifest>>, QueryError> {
    let named: Vec<_> = catalogue.all().filter(|manifest| manifest.source.name == name).collect();
    let file_of = |manifest: &&'a Arc<Manifest>| match manifest.paths.first() {
        Some(path) => (path.machine.as_deref(), path.absolute.as_str()),
        None => (None, manifest.id.as_str()),
    };
    if BTreeSet::from_iter(named.iter().map(file_of)).len() > 1 {
        return Err(QueryError::Ambiguous(name.to_owned()));
    }
    Ok(named)
}
