//! TrustGraph's librarian, reached over the bus.
//!
//! Its queues are not persistent: the broker drops what a receiver has no room for and tells nobody.
//! So a stream's parts are counted, and the requests in flight are bounded.

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::{DateTime, SecondsFormat};
use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use quire_engine::{
    Conversion, Entity, Librarian, LibrarianError, Limit, Limits, OpenSource, Source, Wording,
};
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use crate::bus::{Bus, BusError};
use crate::requester::{Replies, RequestError, Requester};
use crate::routes::LibrarianQueues;
use crate::wire::{DocumentMetadata, LibrarianRequest, LibrarianResponse, ServiceError};

/// Saves in flight for one flow: enough to keep the librarian busy, and far below the 1,000
/// messages that its receiver holds for all of its clients.
const SAVES_IN_FLIGHT: usize = 16;
/// A save counts once for each this many bytes, so that a few megabytes are in flight at most.
const SAVE_PLACE_BYTES: usize = 512 * 1024;
/// How long a stream may stay silent before the librarian is asked whether it has got that far.
const SILENCE: Duration = Duration::from_secs(3);
/// Streams that the librarian must pass over before a document is taken for empty. One may have been lost.
const STREAMS_TO_TRY: usize = 2;
/// The librarian's own default for a stream's part. Less is asked for if the broker takes less.
const MOST_PART_BYTES: usize = 1024 * 1024;
/// How long a stream's parts may pile up unread while its document waits for room. The librarian
/// sends about a megabyte every few milliseconds, and cannot be told to pause.
const UNREAD_STREAM_LIFE: Duration = Duration::from_millis(100);
/// Bytes of a request that are not content: field names, a title, and two ids.
const ENVELOPE_BYTES: usize = 16 * 1024;
const ALREADY_EXISTS: &str = "Document already exists";

pub(crate) struct ClientSettings {
    pub subscription_prefix: String,
    /// The longest wait for one reply.
    pub timeout: Duration,
    pub limits: Limits,
    pub wording: Wording,
}

/// A document on its way from the librarian.
struct Download {
    total_bytes: u64,
    /// What has been decoded so far.
    content: Vec<u8>,
    /// `None` if the first reply had it all.
    rest: Option<Replies>,
}

/// An entity that has its places among the saves in flight.
struct Child<'a> {
    index: usize,
    entity: Entity<'a>,
    _places: SemaphorePermit<'a>,
}

pub(crate) struct LibrarianClient {
    limits: Limits,
    wording: Wording,
    requester: Requester,
    timeout: Duration,
    saves: Semaphore,
    part_bytes: usize,
}

/// The most content that one request can carry, as base64 takes four bytes for three.
pub fn max_content_bytes(bus: &dyn Bus) -> usize {
    bus.max_message_bytes().saturating_sub(ENVELOPE_BYTES) / 4 * 3
}

impl LibrarianClient {
    pub fn new(bus: Arc<dyn Bus>, queues: &LibrarianQueues, settings: ClientSettings) -> Self {
        let ClientSettings { subscription_prefix, timeout, limits, wording } = settings;
        Self {
            limits,
            wording,
            part_bytes: max_content_bytes(&*bus).min(MOST_PART_BYTES),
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

    /// Only the first part of a document's stream tells its size. If the caller does not read on
    /// at once, the stream is let go, and asked for again when it does.
    async fn open_content(&self, mut source: Source) -> Result<OpenSource<'_>, LibrarianError> {
        let download = self.start_download(&source.id).await?;
        let total_bytes = download.total_bytes;
        let fits = self.limits.enforce(Limit::FileBytes, total_bytes);
        fits.map_err(|error| LibrarianError::Refused(self.wording.describe(&error)))?;
        let (claim, claimed) = oneshot::channel();
        let kept = tokio::spawn(async move {
            let is_claimed = download.rest.is_none()
                || matches!(tokio::time::timeout(UNREAD_STREAM_LIFE, claimed).await, Ok(Ok(())));
            is_claimed.then_some(download)
        });
        Ok(OpenSource::new(total_bytes, async move {
            // This fails if the task has ended, and its result then says how.
            let _ = claim.send(());
            let download = match kept.await {
                Ok(Some(download)) => download,
                _ => self.start_download(&source.id).await?,
            };
            if download.total_bytes != total_bytes {
                return Err(LibrarianError::Unavailable("the document has changed".into()));
            }
            source.bytes = self.finish_download(download).await?.into();
            Ok(source)
        }))
    }

    /// The stream of an empty document has no parts, so it is never answered. Nothing else tells
    /// that it is empty but a request for all of it, which a large document must be spared.
    async fn start_download(&self, id: &str) -> Result<Download, LibrarianError> {
        for _ in 0..STREAMS_TO_TRY {
            if let Some(download) = self.start_stream(id).await? {
                return Ok(download);
            }
        }
        let request = LibrarianRequest {
            operation: "get-document-content",
            document_id: id,
            ..Default::default()
        };
        let mut replies = self.requester.send(&request).await?;
        let content = decode_content(&self.reply(&mut replies).await?)?;
        Ok(Download { total_bytes: content.len() as u64, content, rest: None })
    }

    /// `None` if the librarian has passed over the request. It answers in order, so one that is only
    /// busy sends the first part before it answers a later question.
    async fn start_stream(&self, id: &str) -> Result<Option<Download>, LibrarianError> {
        let request = LibrarianRequest {
            operation: "stream-document",
            document_id: id,
            chunk_size: Some(self.part_bytes),
            ..Default::default()
        };
        let mut stream = self.requester.send(&request).await?;
        let later_answer = async {
            tokio::time::sleep(SILENCE.min(self.timeout / 2)).await;
            self.read("get-document-metadata", id).await
        };
        let first = tokio::select! {
            biased;
            first = self.reply(&mut stream) => first?,
            Ok(_) = later_answer => return Ok(None),
        };
        if first.chunk_index != 0 {
            return Err(lost_part(0));
        }
        let rest = (!first.is_last()).then_some(stream);
        Ok(Some(Download {
            total_bytes: first.total_bytes,
            content: decode_content(&first)?,
            rest,
        }))
    }

    async fn finish_download(&self, download: Download) -> Result<Vec<u8>, LibrarianError> {
        let Download { total_bytes, mut content, mut rest } = download;
        // Growing would hold two copies for a moment.
        content.reserve_exact((total_bytes as usize).saturating_sub(content.len()));
        let mut parts = 1;
        while let Some(stream) = &mut rest {
            let part = self.reply(stream).await?;
            if part.chunk_index != parts {
                break;
            }
            content.extend(decode_content(&part)?);
            parts += 1;
            if part.is_last() {
                break;
            }
        }
        if content.len() as u64 == total_bytes { Ok(content) } else { Err(lost_part(parts)) }
    }

    /// Waits until a save of this size may be in flight.
    async fn admit(&self, content: &[u8]) -> SemaphorePermit<'_> {
        let places = content.len().div_ceil(SAVE_PLACE_BYTES).clamp(1, SAVES_IN_FLIGHT);
        self.saves.acquire_many(places as u32).await.expect("never closed")
    }

    async fn add(
        &self,
        operation: &str,
        metadata: DocumentMetadata,
        content: &[u8],
    ) -> Result<(), LibrarianError> {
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

    async fn admit_child<'a>(&'a self, conversion: &'a Conversion, index: usize) -> Child<'a> {
        let entity = conversion.entity(index);
        let _places = self.admit(entity.content()).await;
        Child { index, entity, _places }
    }

    /// Every child hangs from the source, because removal reaches direct children only.
    /// Gives the number of entities up to and including this one.
    async fn save_child(&self, parent: &str, child: Child<'_>) -> Result<usize, LibrarianError> {
        let entity = &child.entity;
        let metadata = DocumentMetadata {
            id: entity.id().to_owned(),
            kind: entity.mime().to_owned(),
            title: entity.label(),
            parent_id: parent.to_owned(),
            document_type: entity.document_type().to_owned(),
            ..Default::default()
        };
        self.add("add-child-document", metadata, entity.content()).await?;
        Ok(child.index + 1)
    }
}

#[async_trait]
impl Librarian for LibrarianClient {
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
        let _places = self.admit(&source.bytes).await;
        self.add("add-document", metadata, &source.bytes).await
    }

    /// Each entity is one message, and several are in flight. The next is made only when the last
    /// has been admitted, so that large ones do not pile up.
    fn save<'a>(
        &'a self,
        conversion: &'a Conversion,
        saved: usize,
    ) -> BoxStream<'a, Result<usize, LibrarianError>> {
        stream::iter(saved..conversion.entity_count())
            .then(move |index| self.admit_child(conversion, index))
            .boxed()
            .map(move |child| self.save_child(&conversion.source.id, child))
            .buffered(SAVES_IN_FLIGHT)
            .boxed()
    }

    fn announces_sources(&self) -> bool {
        true
    }
}

fn lost_part(index: u64) -> LibrarianError {
    LibrarianError::Unavailable(format!("part {index} of a stream was lost"))
}

fn unless_error(mut reply: LibrarianResponse) -> Result<LibrarianResponse, LibrarianError> {
    match reply.error.take() {
        Some(error) => Err(classify(error)),
        None => Ok(reply),
    }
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
