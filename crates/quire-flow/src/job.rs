//! An input message, understood.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::DateTime;
use quire_engine::{Source, content_id, now};

use crate::bus::Message;
use crate::failure::Rejection;
use crate::wire::{self, Document, Metadata};

/// Names a document's languages, as a `lang:` tag does.
pub const LANGUAGE_PROPERTY: &str = "lang";
pub(crate) const CHUNKED: &str = "chunked";
/// Bytes allowed in an id, a collection or a file name. Each is copied into every output, and the
/// librarian reports a key that is too long for its database as if it were an outage.
const MAX_NAME_BYTES: usize = 2048;

pub(crate) struct Job {
    /// The document itself, unless it is to be fetched.
    pub inline: Option<Source>,
    /// The source's metadata, whose `root` and `collection` every output repeats.
    pub metadata: Metadata,
    pub languages: Option<String>,
    pub started_at: String,
}

impl Job {
    pub fn read(input: &Message) -> Result<Self, Rejection> {
        // The pieces go to different replicas, so none could put them together.
        if let Some((piece, count)) = input.piece {
            let advice = "upload the document to the librarian, and send it by reference";
            return Err(Rejection::new(
                CHUNKED,
                format!("this is piece {piece} of {count} of a chunked Pulsar message; {advice}"),
            ));
        }
        let document: Document = wire::decode(&input.body).map_err(Rejection::malformed)?;
        check_fields(&document)?;
        let Document { metadata, data, document_id, name, modified } = document;
        let (source_id, inline) = if document_id.is_empty() {
            let bytes = decode_data(data)?;
            let id = if metadata.id.is_empty() { content_id(&bytes) } else { metadata.id };
            let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| id.clone());
            let bytes = bytes.into();
            (id.clone(), Some(Source { id, name, modified, bytes, ..Source::default() }))
        } else {
            (document_id, None)
        };
        let root = if metadata.root.is_empty() { source_id.clone() } else { metadata.root };
        let metadata = Metadata { id: source_id, root, collection: metadata.collection };
        let languages = input.properties.get(LANGUAGE_PROPERTY).cloned();
        Ok(Self { inline, metadata, languages, started_at: now() })
    }
}

fn check_fields(document: &Document) -> Result<(), Rejection> {
    for (field, value) in [
        ("document_id", document.document_id.as_str()),
        ("metadata.id", &document.metadata.id),
        ("metadata.root", &document.metadata.root),
        ("metadata.collection", &document.metadata.collection),
        ("name", document.name.as_deref().unwrap_or_default()),
    ] {
        if value.len() > MAX_NAME_BYTES {
            return Err(Rejection::malformed(format!("`{field}` is over {MAX_NAME_BYTES} bytes")));
        }
    }
    match document.modified.as_deref().map(DateTime::parse_from_rfc3339) {
        Some(Err(error)) => Err(Rejection::malformed(format!("`modified` is no time: {error}"))),
        _ => Ok(()),
    }
}

fn decode_data(mut data: String) -> Result<Vec<u8>, Rejection> {
    // Python's decoder accepts base64 that is wrapped into lines.
    data.retain(|character| !character.is_ascii_whitespace());
    BASE64_STANDARD
        .decode(data)
        .map_err(|error| Rejection::malformed(format!("`data` is not base64: {error}")))
}
