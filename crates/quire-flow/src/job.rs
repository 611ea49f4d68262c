//! An input message, understood.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::DateTime;
use quire_engine::{OpenSource, Source, content_id, now};

use crate::bus::{Fault, Message, Piece, PieceFault};
use crate::failure::Rejection;
use crate::wire::{self, Document, Metadata};

/// Names a document's languages, as a `lang:` tag does.
pub const LANGUAGE_PROPERTY: &str = "lang";
pub(crate) const CHUNKED: &str = "chunked";
pub(crate) const COMPRESSED: &str = "compressed";
pub(crate) const EXPIRED: &str = "expired";
/// Bytes allowed in an id, a collection or a file name. Each is copied into every output, and the
/// librarian reports a key that is too long for its database as if it were an outage.
const MAX_NAME_BYTES: usize = 2048;

/// It keeps no copy of an inline document, which is decoded again once there is room for it.
pub(crate) struct Job<'a> {
    input: &'a Message,
    /// The size of the document inside the message. `None` if it is to be fetched.
    inline_bytes: Option<u64>,
    /// The source's metadata, whose `root` and `collection` every output repeats.
    pub metadata: Metadata,
    pub started_at: String,
}

impl<'a> Job<'a> {
    pub fn read(input: &'a Message) -> Result<Self, Rejection> {
        if let Some(fault) = &input.fault {
            return Err(reject(fault));
        }
        let document: Document = wire::decode(&input.body).map_err(Rejection::malformed)?;
        check_fields(&document)?;
        let Document { mut metadata, data, document_id, .. } = document;
        let mut inline_bytes = None;
        if document_id.is_empty() {
            let bytes = decode_data(data)?;
            inline_bytes = Some(bytes.len() as u64);
            if metadata.id.is_empty() {
                metadata.id = content_id(&bytes);
            }
        } else {
            metadata.id = document_id;
        }
        if metadata.root.is_empty() {
            metadata.root = metadata.id.clone();
        }
        Ok(Self { input, inline_bytes, metadata, started_at: now() })
    }

    pub fn is_inline(&self) -> bool {
        self.inline_bytes.is_some()
    }

    pub fn message_bytes(&self) -> u64 {
        self.input.body.len() as u64
    }

    pub fn languages(&self) -> Option<&str> {
        self.input.properties.get(LANGUAGE_PROPERTY).map(String::as_str)
    }

    /// `None` if the document is to be fetched.
    pub fn open_inline(&self) -> Option<OpenSource<'_>> {
        Some(OpenSource::new(self.inline_bytes?, async { Ok(self.inline_source()) }))
    }

    fn inline_source(&self) -> Source {
        let Document { data, name, modified, .. } =
            wire::decode(&self.input.body).expect("`read` has decoded it");
        let bytes = decode_data(data).expect("`read` has decoded it").into();
        let id = self.metadata.id.clone();
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| id.clone());
        Source { id, name, modified, bytes, ..Source::default() }
    }
}

fn reject(fault: &Fault) -> Rejection {
    match fault {
        Fault::Piece(piece) => reject_piece(*piece),
        Fault::TooLargeUnpacked { bytes, limit } => {
            let why = over_budget(*bytes, *limit);
            Rejection::new(COMPRESSED, format!("this Pulsar message was not unpacked, since {why}"))
        }
        Fault::Damaged(why) => Rejection::malformed(format!("it cannot be unpacked: {why}")),
        Fault::Expired { partition, offsets } => {
            let (first, last) = (offsets.start, offsets.end - 1);
            let message = format!(
                "Kafka deleted the records at offsets {first} to {last} of partition {partition} \
                 before they were processed; send those documents again, and raise the topic's \
                 retention.ms and retention.bytes"
            );
            Rejection::new(EXPIRED, message)
        }
    }
}

fn over_budget(bytes: usize, limit: usize) -> String {
    format!(
        "its {bytes} bytes are over the {limit} that the memory budget allows; raise the budget, or \
         upload the document to the librarian and send it by reference"
    )
}

fn reject_piece(Piece { number, count, fault }: Piece) -> Rejection {
    let why = match fault {
        PieceFault::TooLarge { bytes, limit } => over_budget(bytes, limit),
        PieceFault::Incomplete => "the rest never came; send the document again".to_owned(),
    };
    Rejection::new(
        CHUNKED,
        format!("this is piece {number} of {count} of a chunked Pulsar message, and {why}"),
    )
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

fn decode_data(data: String) -> Result<Vec<u8>, Rejection> {
    let mut data = data.into_bytes();
    // Python's decoder accepts base64 that is wrapped into lines.
    data.retain(|byte| !byte.is_ascii_whitespace());
    BASE64_STANDARD
        .decode(data)
        .map_err(|error| Rejection::malformed(format!("`data` is not base64: {error}")))
}
