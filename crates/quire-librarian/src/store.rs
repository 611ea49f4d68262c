//! Reading and writing a store.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use quire_engine::{Format, Librarian, LibrarianError, OUTPUT_VERSION, Outputs, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::layout::{
    FORMAT, MANIFEST, MARKER, Manifest, Marker, SOURCE_ENTRY, SourceEntry, document_folder,
    short_hash,
};
use crate::{edition, location};

/// Hides S3's latency without flooding it.
const WRITES_IN_FLIGHT: usize = 8;

#[derive(Clone, Debug)]
pub struct Store {
    objects: Arc<dyn ObjectStore>,
}

impl Store {
    /// Opens a folder or `s3://bucket/prefix`, and makes it a store if it is none yet.
    pub async fn open(location: &str) -> Result<Self, LibrarianError> {
        let store = Self { objects: location::connect(location)? };
        match store.read_json::<Marker>(&MARKER.into()).await? {
            None => store.write_json(&MARKER.into(), &Marker { format: FORMAT }).await?,
            Some(Marker { format }) if format > FORMAT => {
                let why = format!(
                    "the store {location} has format {format}, and this Quire knows up to {FORMAT}; upgrade Quire"
                );
                return Err(LibrarianError::Refused(why));
            }
            Some(_) => {}
        }
        Ok(store)
    }

    /// `None` for a document that has no outputs yet.
    pub async fn manifest(&self, id: &str) -> Result<Option<Manifest>, LibrarianError> {
        self.read_json(&document_folder(id).join(MANIFEST)).await
    }

    async fn read(&self, path: &Path) -> Result<Option<Bytes>, LibrarianError> {
        match self.objects.get(path).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found.map_err(unavailable)?.bytes().await.map(Some).map_err(unavailable),
        }
    }

    async fn read_json<T: DeserializeOwned>(
        &self,
        path: &Path,
    ) -> Result<Option<T>, LibrarianError> {
        let parsed = self.read(path).await?.map(|json| serde_json::from_slice(&json)).transpose();
        parsed.map_err(|error| {
            LibrarianError::Refused(format!("the store's {path} is damaged: {error}"))
        })
    }

    async fn write(&self, path: &Path, content: Bytes) -> Result<(), LibrarianError> {
        self.objects.put(path, content.into()).await.map(drop).map_err(unavailable)
    }

    async fn write_json(&self, path: &Path, value: &impl Serialize) -> Result<(), LibrarianError> {
        self.write(path, serde_json::to_vec_pretty(value).map_err(unavailable)?.into()).await
    }

    async fn remove_folder(&self, folder: &Path) -> Result<(), LibrarianError> {
        let paths: Vec<_> = self
            .objects
            .list(Some(folder))
            .map_ok(|object| object.location)
            .try_collect()
            .await
            .map_err(unavailable)?;
        for path in paths {
            self.remove(&path).await?;
        }
        Ok(())
    }

    async fn remove(&self, path: &Path) -> Result<(), LibrarianError> {
        match self.objects.delete(path).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(unavailable(error)),
        }
    }
}

#[async_trait]
impl Librarian for Store {
    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError> {
        let folder = document_folder(id);
        let missing = || LibrarianError::NotFound(id.to_owned());
        let entry: SourceEntry =
            self.read_json(&folder.clone().join(SOURCE_ENTRY)).await?.ok_or_else(missing)?;
        let SourceEntry { id, name, title, modified, mime, tags, file } = entry;
        let bytes = self.read(&folder.join(file)).await?.ok_or_else(missing)?;
        Ok(Source { id, name, title, modified, mime, tags, bytes })
    }

    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError> {
        let Source { id, name, title, modified, mime: claimed, tags, bytes } = source.clone();
        let folder = document_folder(&id);
        let entry_path = folder.clone().join(SOURCE_ENTRY);
        let file = format!(
            "source-{}.{}",
            short_hash([&bytes[..]]),
            Format::named(mime).map_or("bin", Format::name)
        );
        let earlier = self.read_json::<SourceEntry>(&entry_path).await?.map(|entry| entry.file);
        if earlier.as_ref() != Some(&file) {
            self.write(&folder.clone().join(file.as_str()), bytes).await?;
        }
        let replaced = earlier.filter(|earlier| *earlier != file);
        let mime = claimed.or_else(|| Some(mime.to_owned()));
        self.write_json(&entry_path, &SourceEntry { id, name, title, modified, mime, tags, file })
            .await?;
        match replaced {
            Some(file) => self.remove(&folder.join(file)).await,
            None => Ok(()),
        }
    }

    async fn commit(&self, outputs: &Outputs) -> Result<(), LibrarianError> {
        let folder = document_folder(&outputs.source.id);
        let edition = edition::name(outputs).map_err(unavailable)?;
        let earlier = self.manifest(&outputs.source.id).await?.map(|manifest| manifest.edition);
        if earlier.as_ref() == Some(&edition) {
            return Ok(());
        }
        let ingested = quire_engine::now();
        let files = edition::files(outputs, Some(&ingested)).map_err(unavailable)?;
        let files: Vec<_> = files
            .into_iter()
            .map(|(name, content)| (Path::from(format!("{folder}/{edition}/{name}")), content))
            .collect();
        let writes = stream::iter(files)
            .map(|(path, content)| async move { self.write(&path, content).await });
        writes.buffer_unordered(WRITES_IN_FLIGHT).try_collect::<()>().await?;
        let manifest = Manifest {
            id: outputs.source.id.clone(),
            source: outputs.source.name.clone(),
            title: outputs.title.clone(),
            edition,
            output_version: OUTPUT_VERSION,
            ingested,
            pages: outputs.pages.len(),
            chunks: outputs.chunks.len(),
            images: outputs.images.len(),
            warnings: outputs.warnings.clone(),
        };
        self.write_json(&folder.clone().join(MANIFEST), &manifest).await?;
        match earlier {
            Some(edition) => self.remove_folder(&folder.join(edition)).await,
            None => Ok(()),
        }
    }
}

fn unavailable(error: impl std::fmt::Display) -> LibrarianError {
    LibrarianError::Unavailable(format!("the store failed: {error}"))
}
