//! TrustGraph's librarian, reached over the bus.
//!
//! Its queues are not persistent: the broker drops what a receiver has no room for and tells nobody.
//! So a stream's parts are counted, and the requests in flight are bounded.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::{DateTime, SecondsFormat};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, future, stream};
use quire_engine::{
    Conversion, EntityView, Librarian, LibrarianError, Limit, Limits, OpenSource, Outputs, Source,
};
use tokio::sync::Semaphore;

use crate::bus::{Bus, BusError};
use crate::requester::{Replies, RequestError, Requester};
use crate::routes::LibrarianQueues;
use crate::wire::{DocumentMetadata, LibrarianRequest, LibrarianResponse, ServiceError};

/// Saves in flight for one flow: enough to keep the librarian busy, and far below the 1,000
/// messages that its receiver holds for all of its clients.
const SAVES_IN_FLIGHT: usize = 16;
/// How long a stream may stay silent before the document is suspected of being empty.
const EMPTY_SUSPICION: Duration = Duration::from_secs(3);
/// Bytes of a request that are not content: field names, a title, and two ids.
const ENVELOPE_BYTES: usize = 16 * 1024;
const ALREADY_EXISTS: &str = "Document already exists";

pub(crate) struct LibrarianClient {
    limits: Limits,
    requester: Requester,
    timeout: Duration,
    saves: Semaphore,
}

/// The most content that one request can carry, as base64 takes four bytes for three.
pub fn max_content_bytes(bus: &dyn Bus) -> usize {
    bus.max_message_bytes().saturating_sub(ENVELOPE_BYTES) / 4 * 3
}

impl LibrarianClient {
    pub fn new(
        bus: Arc<dyn Bus>,
        queues: &LibrarianQueues,
        subscription_prefix: String,
        timeout: Duration,
        limits: Limits,
    ) -> Self {
        Self {
            limits,
            requester: Requester::new(bus, &queues.request, &queues.response, subscription_prefix),
            timeout,
            saves: Semaphore::new(SAVES_IN_FLIGHT),
        }
    }

    async fn read(&self, operation: &str, id: &str) -> Result<LibrarianResponse, LibrarianError> {
        let request = LibrarianRequest { operation, document_id: id, ..Default::default() };
        unless_error(self.requester.ask(&request, self.timeout).await?)
    }

    async fn reply(&self, replies: &mut Replies) -> Result<LibrarianResponse, LibrarianError> {
        unless_error(replies.next(self.timeout).await?)
    }

    /// Starts a document's stream, whose first part gives the size of the whole.
    async fn open_content(&self, mut source: Source) -> Result<OpenSource<'_>, LibrarianError> {
        let id = &source.id.clone();
        let request = LibrarianRequest {
            operation: "stream-document",
            document_id: id,
            ..Default::default()
        };
        let mut stream = self.requester.send(&request).await?;
        // The stream of an empty document has no parts, so it is never answered.
        let whole = async {
            tokio::time::sleep(EMPTY_SUSPICION.min(self.timeout / 2)).await;
            self.read("get-document-content", id).await
        };
        let first = tokio::select! {
            first = self.reply(&mut stream) => first?,
            Ok(whole) = whole => {
                source.bytes = decode_content(&whole)?.into();
                return Ok(OpenSource::new(source.bytes.len() as u64, future::ok(source)));
            }
        };
        let fits = self.limits.check(Limit::FileBytes, first.total_bytes);
        fits.map_err(|failure| LibrarianError::Refused(failure.message))?;
        Ok(OpenSource::new(first.total_bytes, async move {
            source.bytes = self.content(first, stream).await?.into();
            Ok(source)
        }))
    }

    async fn content(
        &self,
        mut part: LibrarianResponse,
        mut stream: Replies,
    ) -> Result<Vec<u8>, LibrarianError> {
        let mut content = Vec::with_capacity(part.total_bytes as usize);
        let mut parts = 0;
        while part.chunk_index == parts {
            content.extend(decode_content(&part)?);
            parts += 1;
            if part.is_final.unwrap_or(true) {
                break;
            }
            part = self.reply(&mut stream).await?;
        }
        if content.len() as u64 != part.total_bytes {
            return Err(LibrarianError::Unavailable(format!("part {parts} of a stream was lost")));
        }
        Ok(content)
    }

    async fn add(
        &self,
        operation: &str,
        metadata: DocumentMetadata,
        content: &[u8],
    ) -> Result<(), LibrarianError> {
        let _turn = self.saves.acquire().await.expect("never closed");
        let request = LibrarianRequest {
            operation,
            document_metadata: Some(metadata),
            content: BASE64_STANDARD.encode(content),
            ..Default::default()
        };
        let reply: LibrarianResponse = self.requester.ask(&request, self.timeout).await?;
        match reply.error {
            Some(error) if error.message != ALREADY_EXISTS => Err(classify(error)),
            _ => Ok(()),
        }
    }

    /// Every child hangs from the source, because removal reaches direct children only.
    async fn save_child(
        &self,
        parent: &str,
        entity: &EntityView<'_>,
    ) -> Result<(), LibrarianError> {
        let metadata = DocumentMetadata {
            id: entity.id().to_owned(),
            kind: entity.mime().to_owned(),
            title: entity.label(),
            parent_id: parent.to_owned(),
            document_type: entity.document_type().to_owned(),
            ..Default::default()
        };
        self.add("add-child-document", metadata, entity.content()).await
    }
}

#[async_trait]
impl Librarian for LibrarianClient {
    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError> {
        self.open(id).await?.read.await
    }

    async fn open<'a>(&'a self, id: &'a str) -> Result<OpenSource<'a>, LibrarianError> {
        let reply = self.read("get-document-metadata", id).await?;
        let entry = reply.document_metadata.unwrap_or_default();
        let title = Some(entry.title).filter(|title| !title.is_empty());
        let modified = DateTime::from_timestamp(entry.time as i64, 0).filter(|_| entry.time > 0.0);
        let source = Source {
            id: id.to_owned(),
            // Uploaders mostly give the file's name as the title.
            name: title.clone().unwrap_or_else(|| id.to_owned()),
            title,
            modified: modified.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)),
            mime: Some(entry.kind).filter(|kind| !kind.is_empty()),
            tags: entry.tags,
            ..Source::default()
        };
        self.open_content(source).await
    }

    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError> {
        let modified = source.modified.as_deref().map(DateTime::parse_from_rfc3339);
        let metadata = DocumentMetadata {
            id: source.id.clone(),
            time: modified.and_then(Result::ok).map_or(0.0, |time| time.timestamp() as f64),
            kind: mime.to_owned(),
            title: source.title.clone().unwrap_or_else(|| source.name.clone()),
            tags: source.tags.clone(),
            document_type: "source".into(),
            ..Default::default()
        };
        self.add("add-document", metadata, &source.bytes).await
    }

    async fn commit(&self, outputs: &Outputs) -> Result<(), LibrarianError> {
        self.save(&outputs.into(), 0).try_for_each(|_| future::ok(())).await
    }

    /// Each entity is one message, and several are in flight.
    fn save<'a>(
        &'a self,
        conversion: &'a Conversion,
        saved: usize,
    ) -> BoxStream<'a, Result<usize, LibrarianError>> {
        let saves = stream::iter(saved..conversion.entity_count()).map(move |index| async move {
            self.save_child(&conversion.source.id, &conversion.entity(index)).await?;
            Ok(index + 1)
        });
        saves.buffered(SAVES_IN_FLIGHT).boxed()
    }

    fn announces_sources(&self) -> bool {
        true
    }
}

fn unless_error(mut reply: LibrarianResponse) -> Result<LibrarianResponse, LibrarianError> {
    reply.error.take().map_or(Ok(reply), |error| Err(classify(error)))
}

fn decode_content(reply: &LibrarianResponse) -> Result<Vec<u8>, LibrarianError> {
    BASE64_STANDARD
        .decode(&reply.content)
        .map_err(|error| LibrarianError::Unavailable(format!("content is not base64: {error}")))
}

/// Storage faults and missing documents share one error type, so only the words tell them apart.
fn classify(ServiceError { kind, message }: ServiceError) -> LibrarianError {
    let is_missing = message == "No such document row?"
        || message.contains("code: NoSuchKey")
        || (message.starts_with("Parent document ") && message.ends_with(" does not exist"));
    if is_missing {
        LibrarianError::NotFound(message)
    } else if kind == "request-error" {
        LibrarianError::Refused(message)
    } else {
        LibrarianError::Unavailable(message)
    }
}

impl From<RequestError> for LibrarianError {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Bus(BusError::TooLarge { .. }) => Self::Refused(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}
