//! A store's documents, and which of them are current.

use std::collections::BTreeMap;
use std::sync::Arc;

use quire_engine::LibrarianError;
use quire_librarian::{Check, Damage, KnownPath, Listing, Manifest, Store, key};

use crate::versions::{Standing, Versions};

/// An ingest raises the generation a few times at most, so only ingests without a pause pass this.
const MOST_LISTINGS: usize = 20;

/// A document that is neither retired nor superseded.
pub struct Current {
    pub manifest: Arc<Manifest>,
    /// The files whose current version it is.
    pub paths: Vec<KnownPath>,
}

impl Current {
    /// One that is not exported waits behind the last good version of its file.
    pub fn is_exported(&self) -> bool {
        self.manifest.paths.is_empty() || !self.paths.is_empty()
    }

    /// Whether it stands in for what one of its files holds now.
    pub fn is_outdated(&self) -> bool {
        self.paths.iter().any(|path| path.replaced_by.is_some())
    }

    /// The name to cite. Until it is cut again, its records may name a file that has passed to another document.
    pub fn name(&self) -> &str {
        let cited = &self.manifest.source.name;
        if self.paths.iter().any(|path| path.name == *cited) {
            return cited;
        }
        self.paths.first().map_or(cited, |path| &path.name)
    }
}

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

    /// A listing that has a version of every file, even while an ingest replaces some.
    pub async fn consistent(store: &Store) -> Result<Self, LibrarianError> {
        let mut before = store.generation().await?;
        for _ in 0..MOST_LISTINGS {
            let catalogue = Self::of(store, Check::Manifest).await?;
            let after = store.generation().await?;
            if after == before {
                return Ok(catalogue);
            }
            before = after;
        }
        let why = "documents were replaced each time that the store was listed; try again";
        Err(LibrarianError::Unavailable(why.to_owned()))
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

    pub fn unretired(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        self.all().filter(|manifest| !manifest.retired)
    }

    pub fn versions(&self) -> Versions<'_> {
        Versions::of(self.unretired().map(Arc::as_ref))
    }

    pub fn current(&self) -> impl Iterator<Item = Current> {
        let versions = self.versions();
        self.unretired().filter_map(move |manifest| {
            let having = |standing| {
                let versions = &versions;
                manifest
                    .paths
                    .iter()
                    .filter(move |path| versions.standing(manifest, path) == standing)
            };
            let paths: Vec<KnownPath> = having(Standing::Current).cloned().collect();
            let current = Current { manifest: manifest.clone(), paths };
            (current.is_exported() || having(Standing::Waiting).next().is_some()).then_some(current)
        })
    }

    /// That of documents whose manifests cannot be read.
    pub fn unknown(&self) -> impl Iterator<Item = &Damage> {
        self.damage.values().filter(|damage| self.at(&damage.key).is_none())
    }
}
