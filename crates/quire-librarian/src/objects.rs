//! Files in a folder or a bucket.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{Extensions, ObjectStore, ObjectStoreExt, UpdateVersion};
use quire_engine::LibrarianError;
use serde::Serialize;

use tokio::io::AsyncWriteExt;

use crate::conditional::{self, Outcome};
use crate::keys;
use crate::layout::SUFFIX_DIGITS;
use crate::transport::REQUEST_BYTES;

/// Hides S3's latency without flooding it.
pub(crate) const REQUESTS_IN_FLIGHT: usize = 16;
/// Large enough to be worth a write, and quick enough to make that other tasks do not wait.
pub(crate) const BLOCK_BYTES: usize = 256 << 10;

/// A file's content, a block at a time.
pub(crate) type Blocks<'a> = Box<dyn Iterator<Item = io::Result<Bytes>> + Send + 'a>;

pub(crate) fn shared(content: &Bytes) -> Blocks<'_> {
    Box::new(content.chunks(BLOCK_BYTES).map(|block| Ok(content.slice_ref(block))))
}

#[derive(Clone, Debug)]
pub(crate) struct Objects {
    pub store: Arc<dyn ObjectStore>,
    /// For what `object_store` cannot do in a folder: lock a file, and see its own half-written ones.
    pub folder: Option<PathBuf>,
}

impl Objects {
    pub async fn read(&self, path: &Path) -> Result<Option<Bytes>, LibrarianError> {
        Ok(self.read_versioned(path).await?.map(|(content, _)| content))
    }

    pub async fn read_versioned(
        &self,
        path: &Path,
    ) -> Result<Option<(Bytes, UpdateVersion)>, LibrarianError> {
        conditional::read(&*self.store, path, Extensions::new()).await.map_err(unavailable)
    }

    /// A file of `size` bytes, in as many requests as that takes.
    pub async fn read_long(&self, path: &Path, size: u64) -> Result<Bytes, LibrarianError> {
        let mut content = Vec::with_capacity(size as usize);
        for start in (0..size).step_by(REQUEST_BYTES) {
            let range = start..size.min(start + REQUEST_BYTES as u64);
            content
                .extend_from_slice(&self.store.get_range(path, range).await.map_err(unavailable)?);
        }
        Ok(content.into())
    }

    /// A name for content with this hash. In a bucket no name is used twice, so that a writer
    /// which wakes from a pause can remove nothing that its successor has written.
    pub fn name_for(&self, hash: &str) -> String {
        match self.folder {
            Some(_) => hash.to_owned(),
            None => format!("{hash}-{}", &uuid::Uuid::new_v4().to_string()[..SUFFIX_DIGITS]),
        }
    }

    pub async fn size(&self, path: &Path) -> Result<Option<u64>, LibrarianError> {
        match self.store.head(path).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found.map(|object| Some(object.size)).map_err(unavailable),
        }
    }

    pub async fn write(&self, path: &Path, content: Bytes) -> Result<(), LibrarianError> {
        self.store.put(path, content.into()).await.map(drop).map_err(unavailable)
    }

    /// Holds two parts of the file at most, however long it is. It appears whole or not at all.
    pub async fn write_blocks(&self, path: Path, blocks: Blocks<'_>) -> Result<(), LibrarianError> {
        let mut writer = BufWriter::with_capacity(self.store.clone(), path.clone(), REQUEST_BYTES)
            .with_max_concurrency(1);
        let mut size = 0;
        let filled = async {
            for block in blocks {
                let block = block.map_err(unavailable)?;
                size += block.len() as u64;
                writer.put(block).await.map_err(unavailable)?;
            }
            Ok(())
        };
        if let Err(error) = filled.await {
            // The first error says more than a failure to clear up after it.
            let _ = writer.abort().await;
            return Err(error);
        }
        let Err(error) = writer.shutdown().await else { return Ok(()) };
        // An upload whose last reply was lost is completed again, and is unknown by then.
        let is_complete =
            error.kind() == ErrorKind::NotFound && self.size(&path).await? == Some(size);
        if is_complete { Ok(()) } else { Err(unavailable(error)) }
    }

    pub async fn write_json(
        &self,
        path: &Path,
        value: &impl Serialize,
    ) -> Result<(), LibrarianError> {
        self.write(path, json(value)?).await
    }

    /// Gives the new version, or `None` if the file is no longer of version `read`.
    pub async fn replace_json(
        &self,
        path: &Path,
        value: &impl Serialize,
        read: Option<UpdateVersion>,
    ) -> Result<Option<UpdateVersion>, LibrarianError> {
        let content = json(value)?;
        if self.folder.is_some() {
            // There a lock is never lost.
            let written = self.store.put(path, content.into()).await.map_err(unavailable)?;
            return Ok(Some(written.into()));
        }
        let write =
            conditional::write(&*self.store, path, content, read.as_ref(), Extensions::new());
        match write.await.map_err(unavailable)? {
            Outcome::Written(version) => Ok(Some(version)),
            Outcome::Refused(_) => Ok(None),
        }
    }

    /// Every file under `parent`, however deep, with its size in bytes.
    pub async fn files_under(&self, parent: &Path) -> Result<Vec<(Path, u64)>, LibrarianError> {
        let files = self.store.list(Some(parent)).map_ok(|object| (object.location, object.size));
        let mut files: Vec<_> = files.try_collect().await.map_err(unavailable)?;
        files.retain(|(path, _)| keys::is_plain(path.as_ref()));
        Ok(files)
    }

    /// The files and folders right under `parent`.
    pub async fn names_in(&self, parent: &Path) -> Result<Vec<String>, LibrarianError> {
        let mut names: Vec<String> = match &self.folder {
            Some(root) => match std::fs::read_dir(root.join(parent.as_ref())) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                entries => entries
                    .and_then(|entries| {
                        entries
                            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                            .collect()
                    })
                    .map_err(unavailable)?,
            },
            None => {
                let listed =
                    self.store.list_with_delimiter(Some(parent)).await.map_err(unavailable)?;
                let paths = listed
                    .objects
                    .into_iter()
                    .map(|object| object.location)
                    .chain(listed.common_prefixes);
                paths.filter_map(|path| path.filename().map(str::to_owned)).collect()
            }
        };
        // What a file manager leaves behind is no part of the store, nor is a key that no path holds.
        names.retain(|name| !name.starts_with('.') && keys::is_plain(name));
        names.sort();
        Ok(names)
    }

    /// Removes a file, or a folder with all that is in it.
    pub async fn remove(&self, parent: &Path, name: &str) -> Result<(), LibrarianError> {
        if let Some(root) = &self.folder {
            let path = root.join(parent.as_ref()).join(name);
            let removed = if path.is_dir() {
                std::fs::remove_dir_all(path)
            } else {
                std::fs::remove_file(path)
            };
            return removed.or_else(|error| {
                if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(unavailable(error)) }
            });
        }
        let path = parent.clone().join(name);
        let within = self.files_under(&path).await?;
        for (path, _) in if within.is_empty() { vec![(path, 0)] } else { within } {
            match self.store.delete(&path).await {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(unavailable(error)),
            }
        }
        Ok(())
    }

    /// One that still holds something stays.
    pub fn remove_empty_folder(&self, path: &Path) {
        if let Some(root) = &self.folder {
            let _ = std::fs::remove_dir(root.join(path.as_ref()));
        }
    }
}

fn json(value: &impl Serialize) -> Result<Bytes, LibrarianError> {
    Ok((serde_json::to_string_pretty(value).map_err(unavailable)? + "\n").into())
}

pub(crate) fn unavailable(error: impl std::fmt::Display) -> LibrarianError {
    LibrarianError::Unavailable(format!("the store failed: {error}"))
}
