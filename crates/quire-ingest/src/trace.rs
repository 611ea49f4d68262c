//! From a chunk or a page back to where it stands in its file.

use futures::{StreamExt, TryStreamExt};
use quire_engine::{ChunkRecord, PageBox, Record};
use quire_librarian::{Manifest, Part, Store};
use serde::Serialize;

use crate::TraceError;

/// Documents that are searched at once.
const SEARCHES_IN_FLIGHT: usize = 8;

#[derive(Serialize)]
#[non_exhaustive]
pub struct Trace {
    #[serde(flatten)]
    pub record: Record,
    pub heading_path: Vec<String>,
    pub clause: Vec<String>,
    pub pages: Vec<u32>,
    pub boxes: Vec<PageBox>,
    pub document_id: String,
    /// Every file with the document's content.
    pub paths: Vec<String>,
    /// The store's own copy, from its top.
    pub stored_source: Option<String>,
}

/// Finds a chunk, a page or a section, and checks that the stored text has its words at its offsets.
pub async fn trace(store: &Store, id: &str) -> Result<Trace, TraceError> {
    let part = match id.split(':').collect::<Vec<_>>()[..] {
        ["urn", "chunk", _] => Part::Chunks,
        ["urn", "page" | "section", _] => Part::Pages,
        _ => return Err(TraceError::NotAnId),
    };
    let manifests = store.manifests().await?;
    let searches = manifests.map(|manifest| async { find(store, manifest?, part, id).await });
    let found = searches.buffered(SEARCHES_IN_FLIGHT).try_filter_map(|trace| async { Ok(trace) });
    std::pin::pin!(found).try_next().await?.ok_or(TraceError::NotFound)
}

/// The first of a document's chunks with the deepest heading path, which shows a citation best.
pub async fn sample_chunk(
    store: &Store,
    mut manifest: Manifest,
) -> Result<Option<Trace>, TraceError> {
    let Some(parts) = store.parts(&mut manifest, &[Part::Chunks]).await? else { return Ok(None) };
    let mut deepest: Option<ChunkRecord> = None;
    for chunk in serde_json::Deserializer::from_slice(&parts[0]).into_iter() {
        let chunk: ChunkRecord = chunk?;
        if deepest.as_ref().is_none_or(|best| chunk.heading_path.len() > best.heading_path.len()) {
            deepest = Some(chunk);
        }
    }
    Ok(deepest.map(|chunk| Trace::of_chunk(chunk, &manifest)))
}

async fn find(
    store: &Store,
    mut manifest: Manifest,
    part: Part,
    id: &str,
) -> Result<Option<Trace>, TraceError> {
    let line_start = format!("{{\"id\":{}", serde_json::to_string(id)?);
    let records = store.parts(&mut manifest, &[part]).await?;
    if records.is_none_or(|parts| line_starting(&parts[0], &line_start).is_none()) {
        return Ok(None);
    }
    // Again, with the text, so that both are of one edition.
    let parts = store.parts(&mut manifest, &[part, Part::Text]).await?;
    let Some([records, text]) = parts.as_deref() else { return Ok(None) };
    let Some(line) = line_starting(records, &line_start) else { return Ok(None) };
    let trace = match part {
        Part::Chunks => Trace::of_chunk(serde_json::from_slice(line)?, &manifest),
        _ => Trace::of_page(serde_json::from_slice(line)?, &manifest),
    };
    if !str::from_utf8(text).is_ok_and(|text| is_cited_truly(&trace.record, text)) {
        return Err(TraceError::Damaged { document: manifest.source.name });
    }
    Ok(Some(trace))
}

fn line_starting<'a>(lines: &'a [u8], start: &str) -> Option<&'a [u8]> {
    lines.split(|byte| *byte == b'\n').find(|line| line.starts_with(start.as_bytes()))
}

fn is_cited_truly(record: &Record, text: &str) -> bool {
    text.chars().skip(record.char_offset).take(record.char_length).eq(record.text.chars())
}

impl Trace {
    fn of_page(record: Record, manifest: &Manifest) -> Self {
        Self {
            pages: Vec::from_iter(record.page),
            record,
            heading_path: Vec::new(),
            clause: Vec::new(),
            boxes: Vec::new(),
            document_id: manifest.id.clone(),
            paths: manifest.paths.iter().map(|path| path.absolute.clone()).collect(),
            stored_source: Store::source_path(manifest),
        }
    }

    fn of_chunk(chunk: ChunkRecord, manifest: &Manifest) -> Self {
        let ChunkRecord { record, heading_path, clause, pages, boxes, .. } = chunk;
        Self { heading_path, clause, pages, boxes, ..Self::of_page(record, manifest) }
    }
}
