//! A store's documents, and which of them are current.

use std::collections::BTreeMap;
use std::sync::Arc;

use quire_engine::LibrarianError;
use quire_librarian::{Check, Damage, Listing, Manifest, Store, key};

/// Both by key.
pub struct Catalogue {
    manifests: BTreeMap<String, Arc<Manifest>>,
    pub damage: BTreeMap<String, Damage>,
}

impl Catalogue {
    pub async fn of(store: &Store, check: Check) -> Result<Self, LibrarianError> {
        let Listing { manifests, damage } = store.list(check).await?;
        Ok(Self {
            manifests: manifests.into_iter().map(|one| (key(&one.id), one.into())).collect(),
            damage: damage.into_iter().map(|damage| (damage.key.clone(), damage)).collect(),
        })
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Manifest>> {
        self.at(&key(id))
    }

    pub fn at(&self, key: &str) -> Option<&Arc<Manifest>> {
        self.manifests.get(key)
    }

    pub fn set(&mut self, id: &str, manifest: Option<Arc<Manifest>>) {
        match manifest {
            Some(manifest) => self.manifests.insert(key(id), manifest),
            None => self.manifests.remove(&key(id)),
        };
    }

    /// In the order of their keys.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        self.manifests.values()
    }

    pub fn current(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        self.all().filter(|manifest| self.is_current(manifest))
    }

    /// An outdated document stands in for its successor until that has text.
    pub fn is_current(&self, manifest: &Manifest) -> bool {
        let is_replaced =
            manifest.is_outdated() && manifest.successors().all(|id| self.has_text(id));
        !manifest.retired && !is_replaced
    }

    pub fn has_text(&self, id: &str) -> bool {
        self.get(id).is_some_and(|manifest| manifest.has_text())
    }

    /// That of documents whose manifests cannot be read.
    pub fn unknown(&self) -> impl Iterator<Item = &Damage> {
        self.damage.values().filter(|damage| self.at(&damage.key).is_none())
    }
}
