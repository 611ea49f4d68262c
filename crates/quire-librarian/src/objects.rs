//! Files in a folder or a bucket.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use quire_engine::LibrarianError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;

use crate::edition::Blocks;

/// The least that S3 takes as a part of an upload. A shorter file is one request.
const UPLOAD_PART_BYTES: usize = 5 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Objects {
    pub store: Arc<dyn ObjectStore>,
    /// For what `object_store` cannot do in a folder: lock a file, and see its own half-written ones.
    pub folder: Option<PathBuf>,
}

impl Objects {
    pub async fn read(&self, path: &Path) -> Result<Option<Bytes>, LibrarianError> {
        match async { self.store.get(path).await?.bytes().await }.await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found.map(Some).map_err(unavailable),
        }
    }

    pub async fn size(&self, path: &Path) -> Result<Option<u64>, LibrarianError> {
        match self.store.head(path).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found.map(|object| Some(object.size)).map_err(unavailable),
        }
    }

    pub async fn read_json<T: DeserializeOwned>(
        &self,
        path: &Path,
    ) -> Result<Option<T>, LibrarianError> {
        let parsed = self.read(path).await?.map(|json| serde_json::from_slice(&json)).transpose();
        parsed.map_err(|error| {
            LibrarianError::Refused(format!("the store's {path} is damaged: {error}"))
        })
    }

    pub async fn write(&self, path: &Path, content: Bytes) -> Result<(), LibrarianError> {
        self.store.put(path, content.into()).await.map(drop).map_err(unavailable)
    }

    /// Holds two parts of the file at most, however long it is. It appears whole or not at all.
    pub async fn write_blocks(&self, path: Path, blocks: Blocks<'_>) -> Result<(), LibrarianError> {
        let mut writer = BufWriter::with_capacity(self.store.clone(), path, UPLOAD_PART_BYTES)
            .with_max_concurrency(1);
        let filled = async {
            for block in blocks {
                writer.put(block.map_err(unavailable)?).await.map_err(unavailable)?;
            }
            Ok(())
        };
        if let Err(error) = filled.await {
            // The first error says more than a failure to clear up after it.
            let _ = writer.abort().await;
            return Err(error);
        }
        writer.shutdown().await.map_err(unavailable)
    }

    pub async fn write_json(
        &self,
        path: &Path,
        value: &impl Serialize,
    ) -> Result<(), LibrarianError> {
        let json = serde_json::to_string_pretty(value).map_err(unavailable)? + "\n";
        self.write(path, json.into()).await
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
        // What a file manager leaves behind is no part of the store.
        names.retain(|name| !name.starts_with('.'));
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
        let within = self.store.list(Some(&path)).map_ok(|object| object.location).boxed();
        let within: Vec<Path> = within.try_collect().await.map_err(unavailable)?;
        for path in if within.is_empty() { vec![path] } else { within } {
            match self.store.delete(&path).await {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(unavailable(error)),
            }
        }
        Ok(())
    }
}

pub(crate) fn unavailable(error: impl std::fmt::Display) -> LibrarianError {
    LibrarianError::Unavailable(format!("the store failed: {error}"))
}
