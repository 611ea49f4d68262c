//! Opening a store, and reading it.

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, future, stream};
use quire_engine::{
    Conversion, Failure, Librarian, LibrarianError, OpenSource, Outputs, Recipe, Source,
};

use crate::layout::{
    DOCUMENTS, FORMAT, MANIFEST, MARKER, Manifest, Marker, SourceEntry, document_folder, key,
};
use crate::objects::Objects;
use crate::{Part, Revision, location};

/// Hides S3's latency without flooding it.
pub(crate) const REQUESTS_IN_FLIGHT: usize = 16;

/// Why a store that should be there was not opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The location can be read, and holds no store.
    #[error("{0} is not a store")]
    NotAStore(String),
    #[error(transparent)]
    Librarian(#[from] LibrarianError),
}

#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) objects: Objects,
    pub(crate) recipe: Option<Recipe>,
}

impl Store {
    /// Opens a folder or `s3://bucket/prefix`, and makes it a store if it is none yet.
    pub async fn open(location: &str) -> Result<Self, LibrarianError> {
        let (store, exists) = Self::connect(location, true).await?;
        if !exists {
            store.write_marker().await?;
        }
        Ok(store)
    }

    /// Opens what is already a store, and writes nothing.
    pub async fn open_existing(location: &str) -> Result<Self, OpenError> {
        match Self::connect(location, false).await? {
            (store, true) => Ok(store),
            _ => Err(OpenError::NotAStore(location.to_owned())),
        }
    }

    async fn connect(location: &str, may_create: bool) -> Result<(Self, bool), LibrarianError> {
        #[derive(serde::Deserialize)]
        struct AnyMarker {
            format: u32,
        }
        let objects = location::connect(location, may_create)?;
        if let Some(AnyMarker { format }) = objects.read_json(&MARKER.into()).await?
            && format > FORMAT
        {
            let why = format!(
                "the store {location} has format {format}, and this Quire knows up to {FORMAT}; upgrade Quire"
            );
            return Err(LibrarianError::Refused(why));
        }
        let marker: Option<Marker> = objects.read_json(&MARKER.into()).await?;
        let exists = marker.is_some();
        Ok((Self { objects, recipe: marker.and_then(|marker| marker.recipe) }, exists))
    }

    /// That of the latest writer.
    pub fn recipe(&self) -> Option<&Recipe> {
        self.recipe.as_ref()
    }

    pub async fn manifest(&self, id: &str) -> Result<Option<Manifest>, LibrarianError> {
        self.manifest_at(&key(id)).await
    }

    pub(crate) async fn manifest_at(&self, key: &str) -> Result<Option<Manifest>, LibrarianError> {
        self.objects.read_json(&document_folder(key).join(MANIFEST)).await
    }

    /// Every document's, in the order of their keys.
    pub async fn manifests(
        &self,
    ) -> Result<BoxStream<'_, Result<Manifest, LibrarianError>>, LibrarianError> {
        let keys = self.objects.names_in(&DOCUMENTS.into()).await?;
        let reads = stream::iter(keys).map(move |key| async move { self.manifest_at(&key).await });
        Ok(reads.buffered(REQUESTS_IN_FLIGHT).try_filter_map(|found| async { Ok(found) }).boxed())
    }

    /// Some files of one edition; `None` if the document has none. If that edition is replaced
    /// meanwhile, they all come from the new one, and `manifest` becomes its manifest.
    pub async fn parts(
        &self,
        manifest: &mut Manifest,
        parts: &[Part],
    ) -> Result<Option<Vec<Bytes>>, LibrarianError> {
        while let Some(edition) = &manifest.edition {
            let folder = document_folder(&key(&manifest.id)).join(edition.folder.as_str());
            let mut found = Vec::new();
            for part in parts {
                found.extend(self.objects.read(&folder.clone().join(part.file())).await?);
            }
            if found.len() == parts.len() {
                return Ok(Some(found));
            }
            match self.manifest(&manifest.id).await? {
                Some(now) if now == *manifest => {
                    return Err(LibrarianError::NotFound(format!(
                        "a file of the store's {folder}"
                    )));
                }
                Some(now) => *manifest = now,
                None => break,
            }
        }
        Ok(None)
    }

    /// In bytes; `None` if the manifest names no edition, or one that has been replaced since.
    pub async fn part_size(
        &self,
        manifest: &Manifest,
        part: Part,
    ) -> Result<Option<u64>, LibrarianError> {
        let Some(edition) = &manifest.edition else { return Ok(None) };
        let folder = document_folder(&key(&manifest.id)).join(edition.folder.as_str());
        self.objects.size(&folder.join(part.file())).await
    }

    /// Where the store's copy of a source is, from the store's top.
    pub fn source_path(manifest: &Manifest) -> Option<String> {
        Some(document_folder(&key(&manifest.id)).join(manifest.source.file.as_deref()?).into())
    }
}

#[async_trait]
impl Librarian for Store {
    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError> {
        Librarian::open(self, id).await?.read.await
    }

    async fn open<'a>(&'a self, id: &'a str) -> Result<OpenSource<'a>, LibrarianError> {
        let missing = || LibrarianError::NotFound(id.to_owned());
        let manifest = self.manifest(id).await?.ok_or_else(missing)?;
        let path = Self::source_path(&manifest).ok_or_else(missing)?.into();
        let size = self.objects.size(&path).await?.ok_or_else(missing)?;
        Ok(OpenSource::new(size, async move {
            let bytes = self.objects.read(&path).await?.ok_or_else(missing)?;
            let SourceEntry { name, title, modified, mime, tags, .. } = manifest.source;
            Ok(Source { id: manifest.id, name, title, modified, mime, tags, bytes })
        }))
    }

    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError> {
        let revision = Revision { source: Some(source), mime: Some(mime), ..Revision::default() };
        self.revise(&source.id, revision).await.map(drop)
    }

    async fn commit(&self, outputs: &Outputs) -> Result<(), LibrarianError> {
        self.save(&outputs.into(), 0).try_for_each(|_| future::ok(())).await
    }

    /// An edition appears whole, so there is one step.
    fn save<'a>(
        &'a self,
        conversion: &'a Conversion,
        _saved: usize,
    ) -> BoxStream<'a, Result<usize, LibrarianError>> {
        let commit = async move {
            let revision = Revision { outcome: Some(Ok(conversion)), ..Revision::default() };
            self.revise(&conversion.source.id, revision).await?;
            Ok(conversion.entity_count())
        };
        stream::once(commit).boxed()
    }

    async fn record_failure(
        &self,
        id: &str,
        source: Option<&Source>,
        failure: &Failure,
    ) -> Result<(), LibrarianError> {
        // An earlier edition stays, so the source that it cites must stay too.
        let has_edition = self.manifest(id).await?.is_some_and(|known| known.edition.is_some());
        let source = source.filter(|_| !has_edition);
        let revision = Revision { source, outcome: Some(Err(failure)), ..Revision::default() };
        self.revise(id, revision).await.map(drop)
    }
}
