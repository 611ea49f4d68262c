//! From a chunk or a page back to where it stands in its file.

use futures::{StreamExt, stream};
use quire_engine::{ChunkRecord, LibrarianError, PageBox, Record};
use quire_librarian::{Check, Edition, Manifest, Part, Store};
use serde::Serialize;

use crate::QueryError;

/// Documents that are searched at once.
const SEARCHES_IN_FLIGHT: usize = 8;

#[derive(Serialize)]
pub struct Trace {
    #[serde(flatten)]
    pub record: Record,
    pub heading_path: Vec<String>,
    pub clause: Vec<String>,
    pub pages: Vec<u32>,
    pub boxes: Vec<PageBox>,
    pub document_id: String,
    /// Every file with the document's content, or that had it if `replaced`.
    pub paths: Vec<String>,
    /// The store's own copy, from its top.
    pub stored_source: Option<String>,
    /// Whether the file has changed since, or has been cut again.
    pub replaced: bool,
    #[serde(skip)]
    pub(crate) version: Version,
}

/// One edition of one document.
pub(crate) struct Version {
    pub manifest: Manifest,
    pub edition: Edition,
    pub source_file: Option<String>,
}

impl Version {
    /// The current one first.
    pub fn all_of(manifest: &Manifest) -> impl Iterator<Item = Self> {
        manifest.editions().map(|(edition, source_file)| Self {
            manifest: manifest.clone(),
            edition: edition.clone(),
            source_file: source_file.map(str::to_owned),
        })
    }

    pub fn is_replaced(&self) -> bool {
        let manifest = &self.manifest;
        manifest.retired
            || manifest.is_outdated()
            || manifest.edition.as_ref() != Some(&self.edition)
    }

    pub fn paths(&self) -> Vec<String> {
        self.manifest.paths.iter().map(|path| path.absolute.clone()).collect()
    }
}

/// The part that holds records with such ids.
pub(crate) fn part_for(id: &str) -> Option<Part> {
    match id.split(':').collect::<Vec<_>>()[..] {
        ["urn", "chunk", _] => Some(Part::Chunks),
        ["urn", "page" | "section", _] => Some(Part::Pages),
        _ => None,
    }
}

/// Finds a chunk, a page or a section, and checks that the stored text has its words at its offsets.
pub async fn trace(store: &Store, id: &str) -> Result<Trace, QueryError> {
    let part = part_for(id).ok_or(QueryError::NotAnId)?;
    let index = store.id_index().await?;
    let mut has_damage = false;
    let mut likely = Vec::new();
    for key in index.keys_with(id) {
        match store.manifest_at(key).await {
            Err(LibrarianError::Refused(_)) => has_damage = true,
            manifest => likely.extend(manifest?),
        }
    }
    if let Some(trace) = search(store, likely, part, id, &mut has_damage).await? {
        return Ok(trace);
    }
    let listing = store.list(Check::Manifest).await?;
    has_damage |= !listing.damage.is_empty();
    let found = search(store, index.unlisted(listing.manifests), part, id, &mut has_damage).await?;
    found.ok_or(if has_damage { QueryError::MayBeDamaged } else { QueryError::NotFound })
}

async fn search(
    store: &Store,
    manifests: Vec<Manifest>,
    part: Part,
    id: &str,
    has_damage: &mut bool,
) -> Result<Option<Trace>, QueryError> {
    let searches =
        stream::iter(manifests).map(|manifest| find_in_document(store, manifest, part, id));
    let mut searches = searches.buffered(SEARCHES_IN_FLIGHT);
    while let Some(found) = searches.next().await {
        match found {
            Ok(None) => {}
            Err(QueryError::Store(LibrarianError::Refused(_))) => *has_damage = true,
            found => return found,
        }
    }
    Ok(None)
}

/// It starts again if the document is replaced meanwhile.
async fn find_in_document(
    store: &Store,
    mut manifest: Manifest,
    part: Part,
    id: &str,
) -> Result<Option<Trace>, QueryError> {
    loop {
        let mut found = Ok(None);
        for version in Version::all_of(&manifest) {
            if matches!(found, Ok(None)) {
                found = find(store, version, part, id).await;
            }
        }
        if found.is_ok() {
            return found;
        }
        match store.manifest(&manifest.id).await? {
            Some(now) if now == manifest => return found,
            Some(now) => manifest = now,
            None => return Ok(None),
        }
    }
}

async fn find(
    store: &Store,
    version: Version,
    part: Part,
    id: &str,
) -> Result<Option<Trace>, QueryError> {
    let read =
        async |part| store.edition_parts(&version.manifest.id, &version.edition, &[part]).await;
    let line_start = format!("{{\"id\":{}", serde_json::to_string(id)?);
    let records = read(part).await?;
    let mut lines = records[0].split(|byte| *byte == b'\n');
    let Some(line) = lines.find(|line| line.starts_with(line_start.as_bytes())) else {
        return Ok(None);
    };
    let text = read(Part::Text).await?;
    let trace = match part {
        Part::Chunks => Trace::of_chunk(serde_json::from_slice(line)?, version),
        _ => Trace::of_page(serde_json::from_slice(line)?, version),
    };
    if !str::from_utf8(&text[0]).is_ok_and(|text| is_cited_truly(&trace.record, text)) {
        return Err(QueryError::Damaged { document: trace.record.source });
    }
    Ok(Some(trace))
}

/// The first of a document's chunks with the deepest heading path, which shows a citation best.
pub async fn sample_chunk(
    store: &Store,
    mut manifest: Manifest,
) -> Result<Option<Trace>, QueryError> {
    let Some(parts) = store.parts(&mut manifest, &[Part::Chunks]).await? else { return Ok(None) };
    let mut deepest: Option<ChunkRecord> = None;
    for chunk in serde_json::Deserializer::from_slice(&parts[0]).into_iter() {
        let chunk: ChunkRecord = chunk?;
        if deepest.as_ref().is_none_or(|best| chunk.heading_path.len() > best.heading_path.len()) {
            deepest = Some(chunk);
        }
    }
    let version = Version::all_of(&manifest).next();
    Ok(deepest.zip(version).map(|(chunk, version)| Trace::of_chunk(chunk, version)))
}

fn is_cited_truly(record: &Record, text: &str) -> bool {
    text.chars().skip(record.char_offset).take(record.char_length).eq(record.text.chars())
}

impl Trace {
    fn of_page(record: Record, version: Version) -> Self {
        let id = &version.manifest.id;
        Self {
            pages: Vec::from_iter(record.page),
            record,
            heading_path: Vec::new(),
            clause: Vec::new(),
            boxes: Vec::new(),
            document_id: id.clone(),
            paths: version.paths(),
            stored_source: version.source_file.as_ref().map(|file| Store::source_path(id, file)),
            replaced: version.is_replaced(),
            version,
        }
    }

    fn of_chunk(chunk: ChunkRecord, version: Version) -> Self {
        let ChunkRecord { record, heading_path, clause, pages, boxes, .. } = chunk;
        Self { heading_path, clause, pages, boxes, ..Self::of_page(record, version) }
    }
}
