//! Which edition may hold an id. It is only a short cut: an edition that it lacks is read instead.
//!
//! After its heading, each line is `key/edition`, and then the start of each id's hash.

use std::collections::{BTreeSet, HashMap, HashSet};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use quire_engine::LibrarianError;

use crate::layout::{ID_INDEX, ID_INDEX_HEADING, is_id_index, is_key, key};
use crate::objects::{REQUESTS_IN_FLIGHT, shared};
use crate::{Edition, Manifest, Part, Store};

/// Among a million ids, one search in four thousand then reads a document in vain.
const KEPT_DIGITS: usize = 8;

#[derive(Debug, Default)]
pub struct IdIndex(String);

impl IdIndex {
    /// The keys of the documents that may have this id.
    pub fn keys_with(&self, id: &str) -> BTreeSet<&str> {
        let wanted = format!(" {}", start_of_hash(id));
        let lines = self.0.lines().filter(|line| line.contains(&wanted));
        lines.filter_map(|line| line.split('/').next()).filter(|name| is_key(name)).collect()
    }

    /// Those with an edition that the index lacks.
    pub fn unlisted(&self, mut manifests: Vec<Manifest>) -> Vec<Manifest> {
        let listed: HashSet<&str> = self.0.lines().map(edition_of).collect();
        manifests.retain(|manifest| {
            manifest.editions().any(|(one, _)| !listed.contains(&*name_of(&manifest.id, one)))
        });
        manifests
    }
}

fn edition_of(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

fn name_of(id: &str, edition: &Edition) -> String {
    format!("{}/{}", key(id), edition.folder)
}

fn start_of_hash(id: &str) -> &str {
    let hash = id.rsplit(':').next().unwrap_or_default();
    &hash[..hash.floor_char_boundary(KEPT_DIGITS)]
}

impl Store {
    pub async fn id_index(&self) -> Result<IdIndex, LibrarianError> {
        let content = self.objects.read(&ID_INDEX.into()).await?.unwrap_or_default();
        let lines =
            str::from_utf8(&content).ok().and_then(|text| text.strip_prefix(ID_INDEX_HEADING));
        // A last line without its end was cut short.
        let whole = lines.and_then(|lines| lines.get(..=lines.rfind('\n')?));
        Ok(IdIndex(whole.unwrap_or_default().to_owned()))
    }

    /// Makes the index list these documents and no others. Lines of `known` are not made again.
    pub async fn write_id_index(
        &self,
        manifests: impl Iterator<Item = &Manifest>,
        known: &IdIndex,
    ) -> Result<(), LibrarianError> {
        let known_lines: HashMap<&str, &str> =
            known.0.lines().map(|line| (edition_of(line), line)).collect();
        let mut lines = Vec::new();
        for manifest in manifests {
            for (edition, _) in manifest.editions() {
                let known = known_lines.get(&*name_of(&manifest.id, edition)).copied();
                lines.push(async move {
                    match known {
                        Some(line) => Ok(format!("{line}\n")),
                        None => self.index_line(&manifest.id, edition).await,
                    }
                });
            }
        }
        let lines: String = stream::iter(lines).buffered(REQUESTS_IN_FLIGHT).try_collect().await?;
        if !lines.is_empty() && lines == known.0 {
            return Ok(());
        }
        let stored = self.objects.read(&ID_INDEX.into()).await?;
        let content = Bytes::from(format!("{ID_INDEX_HEADING}{lines}"));
        if stored.is_some_and(|stored| stored == content || !is_id_index(&stored)) {
            return Ok(());
        }
        let claim = crate::marker::claim_top(&self.objects).await?;
        self.objects.write_blocks(ID_INDEX.into(), shared(&content)).await?;
        claim.release().await
    }

    /// Empty for an edition that is damaged, or gone by now.
    async fn index_line(&self, id: &str, edition: &Edition) -> Result<String, LibrarianError> {
        let parts = match self.edition_parts(id, edition, &[Part::Pages, Part::Chunks]).await {
            Err(LibrarianError::Refused(_)) => return Ok(String::new()),
            parts => parts?,
        };
        let mut line = name_of(id, edition);
        for record in parts.iter().flat_map(|lines| lines.split(|byte| *byte == b'\n')) {
            // A record begins `{"id":"`.
            let id = record.split(|byte| *byte == b'"').nth(3).map(String::from_utf8_lossy);
            line.extend(id.iter().flat_map(|id| [" ", start_of_hash(id)]));
        }
        Ok(line + "\n")
    }
}
