//! Opening a store, and reading it.

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, future, stream};
use object_store::path::Path;
use quire_engine::{Conversion, Failure, Librarian, LibrarianError, OpenSource, Outputs, Source};

use crate::layout::{
    CLAIMS, DOCUMENTS, ID_INDEX, MANIFEST, MARKER, ShortHash, document_folder, is_key, key,
    source_hash,
};
use crate::objects::Objects;
use crate::{Edition, Manifest, Memory, Part, Revision, SourceEntry, claim, location, marker};

/// Hides S3's latency without flooding it.
pub(crate) const REQUESTS_IN_FLIGHT: usize = 16;

/// Why a store was not opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The location can be read, and holds no store.
    #[error("{0} is not a store")]
    NotAStore(String),
    #[error("{0} ignores conditional writes, so two writers could destroy each other's work")]
    NoConditionalWrites(String),
    #[error(transparent)]
    Librarian(#[from] LibrarianError),
}

/// How many may write a store at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Writers {
    #[default]
    Many,
    /// The user's promise, for a bucket that cannot keep writers apart.
    One,
}

#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) objects: Objects,
    pub(crate) memory: Memory,
}

impl Store {
    /// For a source whose format is not found until it is read.
    pub const UNDETECTED_MIME: &str = "application/octet-stream";

    /// Opens a folder or `s3://bucket/prefix` for writing, and makes it a store if it is none yet.
    pub async fn open(location: &str, writers: Writers) -> Result<Self, OpenError> {
        let objects = location::connect(location, true)?;
        let memory = marker::read(&objects).await?;
        if memory.is_none()
            && let Some(name) = taken_name(&objects).await?
            // Another writer may have made the store meanwhile.
            && marker::read(&objects).await?.is_none()
        {
            let why = format!(
                "{location} is not a store, and {name} in it is not Quire's; give the store a folder of its own"
            );
            return Err(LibrarianError::Refused(why).into());
        }
        if writers == Writers::Many && !claim::keeps_writers_apart(&objects).await? {
            return Err(OpenError::NoConditionalWrites(location.into()));
        }
        let is_new = memory.is_none();
        let store = Self { objects, memory: memory.unwrap_or_default() };
        if is_new {
            store.write_marker(|_| {}).await?;
        }
        Ok(store)
    }

    /// Opens what is already a store, and writes nothing.
    pub async fn open_existing(location: &str) -> Result<Self, OpenError> {
        let objects = location::connect(location, false)?;
        let memory = marker::read(&objects).await?;
        Ok(Self { objects, memory: memory.ok_or_else(|| OpenError::NotAStore(location.into()))? })
    }

    /// What the store there remembers; nothing if there is none yet.
    pub async fn memory_at(location: &str) -> Result<Memory, LibrarianError> {
        if location::is_absent(location) {
            return Ok(Memory::default());
        }
        Ok(marker::read(&location::connect(location, false)?).await?.unwrap_or_default())
    }

    pub async fn manifest(&self, id: &str) -> Result<Option<Manifest>, LibrarianError> {
        self.manifest_at(&key(id)).await
    }

    pub async fn manifest_at(&self, key: &str) -> Result<Option<Manifest>, LibrarianError> {
        self.objects.read_json(&document_folder(key).join(MANIFEST)).await
    }

    /// Some files of one edition; `None` if the document has none. If that edition is replaced
    /// meanwhile, they all come from the new one, and `manifest` becomes its manifest.
    ///
    /// Any error but `Unavailable` is damage to this document alone.
    pub async fn parts(
        &self,
        manifest: &mut Manifest,
        parts: &[Part],
    ) -> Result<Option<Vec<Bytes>>, LibrarianError> {
        while let Some(edition) = &manifest.edition {
            let error = match self.edition_parts(&manifest.id, edition, parts).await {
                Ok(found) => return Ok(Some(found)),
                Err(error) => error,
            };
            match self.manifest(&manifest.id).await? {
                Some(now) if now == *manifest => return Err(error),
                Some(now) => *manifest = now,
                None => break,
            }
        }
        Ok(None)
    }

    pub async fn edition_parts(
        &self,
        id: &str,
        edition: &Edition,
        parts: &[Part],
    ) -> Result<Vec<Bytes>, LibrarianError> {
        let folder = edition_folder(id, edition);
        let mut found = Vec::new();
        for part in parts {
            let content = self.objects.read(&folder.clone().join(part.file())).await?;
            let bytes = content.as_ref().map(|content| content.len() as u64);
            if let Some(fault) = part.fault(edition, bytes) {
                return Err(LibrarianError::Refused(fault));
            }
            found.extend(content);
        }
        Ok(found)
    }

    /// In bytes; `None` if the manifest names no edition, or one that has been replaced since.
    pub async fn part_size(
        &self,
        manifest: &Manifest,
        part: Part,
    ) -> Result<Option<u64>, LibrarianError> {
        let Some(edition) = &manifest.edition else { return Ok(None) };
        self.objects.size(&edition_folder(&manifest.id, edition).join(part.file())).await
    }

    /// Where the store's copy of a source is, from the store's top.
    pub fn source_path(id: &str, file: &str) -> String {
        document_folder(&key(id)).join(file).into()
    }

    /// The source that an edition cites.
    pub async fn source_bytes(&self, id: &str, file: &str) -> Result<Bytes, LibrarianError> {
        let size = self.objects.size(&Self::source_path(id, file).into()).await?;
        self.read_source(id, file, size.unwrap_or_default()).await
    }

    /// Fails unless the bytes are those that the file is named by.
    pub(crate) async fn read_source(
        &self,
        id: &str,
        file: &str,
        size: u64,
    ) -> Result<Bytes, LibrarianError> {
        let bytes = self.objects.read_long(&Self::source_path(id, file).into(), size).await?;
        if source_hash(file) != Some(&ShortHash::of(&bytes)) {
            return Err(LibrarianError::Refused(
                "its stored source is missing or changed".to_owned(),
            ));
        }
        Ok(bytes)
    }
}

pub(crate) fn edition_folder(id: &str, edition: &Edition) -> Path {
    document_folder(&key(id)).join(edition.folder.as_str())
}

/// Something of the user's that lies where a store keeps its own files.
async fn taken_name(objects: &Objects) -> Result<Option<String>, LibrarianError> {
    for folder in [DOCUMENTS, CLAIMS] {
        if objects.size(&folder.into()).await?.is_some() {
            return Ok(Some(folder.to_owned()));
        }
        let names = objects.names_in(&folder.into()).await?;
        if let Some(name) = names.iter().find(|name| !is_key(name) && *name != MARKER) {
            return Ok(Some(format!("{folder}/{name}")));
        }
    }
    let index = objects.read(&ID_INDEX.into()).await?;
    Ok(index.filter(|text| !crate::IdIndex::is_ours(text)).map(|_| ID_INDEX.to_owned()))
}

#[async_trait]
impl Librarian for Store {
    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError> {
        Librarian::open(self, id).await?.read.await
    }

    async fn open<'a>(&'a self, id: &'a str) -> Result<OpenSource<'a>, LibrarianError> {
        let missing = || LibrarianError::NotFound(id.to_owned());
        let manifest = self.manifest(id).await?.ok_or_else(missing)?;
        let file = manifest.source.file.clone().ok_or_else(missing)?;
        let size = self.objects.size(&Self::source_path(id, &file).into()).await?;
        let size = size.ok_or_else(missing)?;
        Ok(OpenSource::new(size, async move {
            let bytes = self.read_source(id, &file, size).await?;
            let SourceEntry { name, title, modified, mime, tags, .. } = manifest.source;
            Ok(Source { id: manifest.id, name, title, modified, mime, tags, bytes })
        }))
    }

    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError> {
        let revision = Revision {
            source: Some(source),
            mime: Some(mime),
            is_current: true,
            ..Revision::default()
        };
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
        let known = match self.manifest(id).await {
            Err(LibrarianError::Refused(_damaged)) => return Ok(()),
            known => known?,
        };
        let has_edition = known.is_some_and(|known| known.edition.is_some());
        let source = source.filter(|_| !has_edition);
        let revision = Revision { source, outcome: Some(Err(failure)), ..Revision::default() };
        self.revise(id, revision).await.map(drop)
    }
}
