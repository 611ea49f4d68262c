//! Where things lie in a store, and the small JSON files that tie them together.

use object_store::path::Path;
use quire_engine::Warning;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) const FORMAT: u32 = 1;
pub(crate) const MARKER: &str = "quire-store.json";
pub(crate) const SOURCE_ENTRY: &str = "source.json";
pub(crate) const MANIFEST: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Marker {
    pub format: u32,
}

/// A source as its sender described it.
#[derive(Serialize, Deserialize)]
pub(crate) struct SourceEntry {
    pub id: String,
    pub name: String,
    pub title: Option<String>,
    pub modified: Option<String>,
    pub mime: Option<String>,
    pub tags: Vec<String>,
    /// Holds the bytes, beside this entry.
    pub file: String,
}

/// Names a document's current outputs. Writing it is the commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    pub id: String,
    pub source: String,
    pub title: String,
    /// The folder, beside this manifest, that holds the outputs.
    pub edition: String,
    pub output_version: u32,
    pub ingested: String,
    pub pages: usize,
    pub chunks: usize,
    pub images: usize,
    pub warnings: Vec<Warning>,
}

/// A document's folder is named by a hash, since an id is a sender's text and must not become a path.
pub(crate) fn document_folder(id: &str) -> Path {
    let is_hash = |hash: &&str| {
        hash.len() == 64 && hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let content_hash = id.strip_prefix("urn:sha256:").filter(is_hash);
    let key = content_hash
        .map_or_else(|| format!("id-{}", hex::encode(Sha256::digest(id))), str::to_owned);
    Path::from_iter(["documents", &key])
}

/// A name for some content, long enough that two versions of one document never share it.
pub(crate) fn short_hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| {
        hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
    });
    hex::encode(&hash.finalize()[..8])
}
