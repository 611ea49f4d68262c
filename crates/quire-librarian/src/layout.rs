//! Where things lie in a store, and the small JSON files that tie them together.

use object_store::path::Path;
use quire_engine::{Failure, Recipe, Warning};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) const FORMAT: u32 = 1;
/// The file at the top of every store.
pub const MARKER: &str = "quire-store.json";
pub(crate) const DOCUMENTS: &str = "documents";
pub(crate) const MANIFEST: &str = "manifest.json";
/// Holds a file for each document that is being written, or whose writer was cut short.
pub(crate) const CLAIMS: &str = "writing";

#[derive(Serialize, Deserialize)]
pub(crate) struct Marker {
    pub format: u32,
    /// That of the latest writer, against which documents are called stale.
    pub recipe: Option<Recipe>,
}

/// All that is known of a document. Writing it is the commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    pub id: String,
    pub source: SourceEntry,
    /// The files with this content, by name. Empty for a document that came over the bus.
    pub paths: Vec<KnownPath>,
    /// `None` until the document has been read.
    pub edition: Option<Edition>,
    /// Set if the latest reading failed. An earlier edition then stays.
    pub failure: Option<FailedReading>,
}

/// A source as its sender described it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceEntry {
    pub name: String,
    pub title: Option<String>,
    pub modified: Option<String>,
    pub mime: Option<String>,
    pub tags: Vec<String>,
    /// Holds the bytes, beside the manifest. `None` for a file that was too large to take.
    pub file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KnownPath {
    /// As it was first given on a command line.
    pub name: String,
    pub absolute: String,
    pub modified: Option<String>,
    /// Its size and times. While they stay the same, the file is not hashed again.
    pub stamp: String,
}

/// One set of outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edition {
    /// Holds them, beside the manifest.
    pub folder: String,
    pub title: String,
    pub content_hash: String,
    pub output_version: u32,
    pub recipe: Recipe,
    pub ingested: String,
    pub pages: usize,
    pub doubtful_pages: usize,
    pub chunks: usize,
    pub images: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FailedReading {
    #[serde(flatten)]
    pub failure: Failure,
    /// The recipe that it was tried with.
    pub reading: String,
}

/// A document's key is a hash, since an id is a sender's text and must not become a path.
pub(crate) fn key(id: &str) -> String {
    let is_hash = |hash: &&str| {
        hash.len() == 64 && hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let content_hash = id.strip_prefix("urn:sha256:").filter(is_hash);
    content_hash.map_or_else(|| format!("id-{}", hex::encode(Sha256::digest(id))), str::to_owned)
}

pub(crate) fn document_folder(key: &str) -> Path {
    Path::from_iter([DOCUMENTS, key])
}

/// A name for some content, long enough that two versions of one document never share it.
#[derive(Default)]
pub(crate) struct ShortHash(Sha256);

impl ShortHash {
    pub fn of(content: &[u8]) -> String {
        let mut hash = Self::default();
        hash.start_part(content.len());
        hash.update(content);
        hash.finish()
    }

    /// Marks where one part ends and the next begins.
    pub fn start_part(&mut self, length: usize) {
        self.0.update((length as u64).to_le_bytes());
    }

    pub fn update(&mut self, content: &[u8]) {
        self.0.update(content);
    }

    pub fn finish(self) -> String {
        hex::encode(&self.0.finalize()[..8])
    }
}
