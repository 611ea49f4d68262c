//! Where things lie in a store, and which names are ours. No other name is ever touched.

use object_store::path::Path;
use sha2::{Digest, Sha256};

/// The file at the top of every store.
pub const MARKER: &str = "quire-store.json";
pub(crate) const ID_INDEX: &str = "quire-ids.txt";
pub(crate) const ID_INDEX_HEADING: &str = "Quire's index of ids, which may be deleted\n";
pub(crate) const DOCUMENTS: &str = "documents";
pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const SOURCE_PREFIX: &str = "source-";
pub(crate) const WORDS_PREFIX: &str = "words-";
/// Holds a file for each document that is being written, or whose writer was cut short.
pub(crate) const CLAIMS: &str = "writing";

pub(crate) const CONTENT_ID_PREFIX: &str = "urn:sha256:";
const KEY_DIGITS: usize = 64;
const SHORT_HASH_DIGITS: usize = 16;
/// Of the random ending that a name has in a bucket.
pub(crate) const SUFFIX_DIGITS: usize = 8;

/// A document's key is a hash, since an id is a sender's text and must not become a path.
pub fn key(id: &str) -> String {
    let content_hash = id.strip_prefix(CONTENT_ID_PREFIX).filter(|hash| is_hex(hash, KEY_DIGITS));
    content_hash.map_or_else(|| format!("id-{}", hex::encode(Sha256::digest(id))), str::to_owned)
}

pub(crate) fn is_key(name: &str) -> bool {
    is_hex(name.strip_prefix("id-").unwrap_or(name), KEY_DIGITS)
}

/// Whether a name in a document's folder is that of a manifest, a source, recognised words
/// or an edition.
pub(crate) fn is_document_part(name: &str) -> bool {
    let name = finished_name(name);
    name == MANIFEST || source_hash(name).or(words_hash(name)).or(hash_in(name)).is_some()
}

/// `object_store` writes `name#1`, and renames it when it is whole.
pub(crate) fn finished_name(name: &str) -> &str {
    match name.rsplit_once('#') {
        Some((finished, number)) if number.parse::<u64>().is_ok() => finished,
        _ => name,
    }
}

/// The hash that a source's file is named by.
pub(crate) fn source_hash(file: &str) -> Option<&str> {
    hash_in(file.strip_prefix(SOURCE_PREFIX)?.split_once('.')?.0)
}

/// The hash that a file of recognised words is named by.
pub(crate) fn words_hash(file: &str) -> Option<&str> {
    hash_in(file.strip_prefix(WORDS_PREFIX)?.strip_suffix(".pb")?)
}

/// Whether a file with the index's name is ours, and not the user's.
pub(crate) fn is_id_index(content: &[u8]) -> bool {
    content.starts_with(ID_INDEX_HEADING.as_bytes())
}

/// A name's [`ShortHash`], without its random ending.
pub(crate) fn hash_in(name: &str) -> Option<&str> {
    let hash = match name.split_once('-') {
        Some((hash, suffix)) if is_hex(suffix, SUFFIX_DIGITS) => hash,
        _ => name,
    };
    is_hex(hash, SHORT_HASH_DIGITS).then_some(hash)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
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
        hex::encode(&self.0.finalize()[..SHORT_HASH_DIGITS / 2])
    }
}
