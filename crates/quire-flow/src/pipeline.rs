//! The way of one input: fetch, convert, save, send; or else its failure record.

use std::sync::Arc;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::DateTime;
use quire_engine::{Cause, Entity, Librarian, Outputs, Source, content_id, now};

use crate::backoff::Backoff;
use crate::bus::Message;
use crate::failure::{self, Rejection, Scene, Setback};
use crate::librarian::max_content_bytes;
use crate::processor::Processor;
use crate::publish::Outlets;
use crate::routes::Routes;
use crate::wire::{self, Document, Metadata};

/// Bytes allowed in an id, a collection or a file name. Each is copied into every output, and the
/// librarian reports a key that is too long for its database as if it were an outage.
const MAX_NAME_BYTES: usize = 2048;

/// Where a flow's documents are kept.
pub(crate) enum Library {
    /// Takes each child in one bus message, and announces the documents that it sends us.
    TrustGraph(Box<dyn Librarian>),
    Own(Box<dyn Librarian>),
}

pub(crate) struct Pipeline {
    pub processor: Arc<Processor>,
    /// Names the flow in logs.
    pub name: String,
    pub routes: Routes,
    library: Library,
    outlets: Outlets,
}

impl Pipeline {
    pub fn new(processor: Arc<Processor>, name: String, routes: Routes, library: Library) -> Self {
        let outlets = Outlets::new(&processor, &routes);
        Self { processor, name, routes, library, outlets }
    }

    /// Returns once the input's outputs, or its failure record, are confirmed, however long it takes.
    pub async fn settle(&self, input: Message) {
        let started = Instant::now();
        let outcome = match Job::read(&input.body) {
            Ok(job) => self.finish(&job).await.map_err(|rejection| (rejection, job.source_id)),
            Err(rejection) => Err((rejection, String::new())),
        };
        let is_ok = outcome.is_ok();
        if let Err((rejection, document_id)) = outcome {
            self.reject(rejection, &document_id, &input).await;
        }
        self.processor.metrics.processed(&self.routes.input, is_ok, started.elapsed());
    }

    async fn finish(&self, job: &Job) -> Result<(), Rejection> {
        let subject = format!("{}: {:?}", self.name, job.source_id);
        let mut backoff = Backoff::new();
        let mut converted = None;
        loop {
            match self.attempt(job, &subject, &mut converted).await {
                Ok(()) => return Ok(()),
                Err(Setback::Rejected(rejection)) => return Err(rejection),
                Err(Setback::Outage(reason)) => backoff.wait(&subject, reason).await,
            }
        }
    }

    /// `converted` outlives the attempt, so that an outage does not cost the conversion again.
    async fn attempt(
        &self,
        job: &Job,
        subject: &str,
        converted: &mut Option<Outputs>,
    ) -> Result<(), Setback> {
        // Held for one attempt only, so that other flows work while this one backs off.
        let _turn = self.processor.turns.acquire().await.expect("never closed");
        let outputs = match converted {
            Some(outputs) => outputs,
            None => converted.insert(self.convert(job, subject).await?),
        };
        if job.inline.is_some() {
            self.librarian().add_source(&outputs.source, outputs.mime).await?;
        }
        self.librarian().commit(outputs).await?;
        if job.inline.is_some() || matches!(self.library, Library::Own(_)) {
            self.outlets.announce_source(outputs, &job.metadata).await?;
        }
        self.outlets.publish(outputs, &job.metadata, &job.started_at).await?;
        let Outputs { pages, chunks, images, .. } = &*outputs;
        let (pages, chunks, images) = (pages.len(), chunks.len(), images.len());
        tracing::info!("{subject} done: pages {pages}, chunks {chunks}, images {images}");
        Ok(())
    }

    async fn convert(&self, job: &Job, subject: &str) -> Result<Outputs, Setback> {
        let source = match &job.inline {
            Some(source) => source.clone(),
            None => self.librarian().fetch(&job.source_id).await?,
        };
        let engine = self.processor.engine.clone();
        let mut outputs = tokio::task::spawn_blocking(move || engine.convert(&source))
            .await
            .map_err(|panic| Setback::Rejected(Rejection::new(Cause::Crash.as_str(), panic)))??;
        for warning in &outputs.warnings {
            tracing::warn!("{subject}: {warning}");
        }
        if let Library::TrustGraph(_) = self.library {
            skip_images_over(max_content_bytes(&*self.processor.bus), &mut outputs, subject);
        }
        Ok(outputs)
    }

    async fn reject(&self, rejection: Rejection, document_id: &str, input: &Message) {
        let subject = format!("{}: {document_id:?}", self.name);
        tracing::error!("{subject} failed ({}): {:?}", rejection.cause, rejection.message);
        let Processor { settings, bus, .. } = &*self.processor;
        let scene = Scene { processor: &settings.id, queue: &self.routes.input, document_id };
        let record = failure::record(rejection, scene, input, bus.max_message_bytes());
        let mut backoff = Backoff::new();
        while let Err(error) = self.outlets.failures.send(record.clone()).await {
            backoff.wait(&subject, error).await;
        }
    }

    fn librarian(&self) -> &dyn Librarian {
        let (Library::TrustGraph(librarian) | Library::Own(librarian)) = &self.library;
        &**librarian
    }
}

fn skip_images_over(max_bytes: usize, outputs: &mut Outputs, subject: &str) {
    outputs.images.retain(|image| {
        let image = Entity::Image(image);
        let bytes = image.content().len();
        if bytes > max_bytes {
            tracing::warn!(
                "{subject}: {} is skipped: it has {bytes} bytes, and the librarian takes {max_bytes}",
                image.label()
            );
        }
        bytes <= max_bytes
    });
}

/// An input message, understood.
struct Job {
    source_id: String,
    /// The document itself, unless it is to be fetched.
    inline: Option<Source>,
    /// The source's metadata, whose `root` and `collection` every output repeats.
    metadata: Metadata,
    started_at: String,
}

impl Job {
    fn read(body: &[u8]) -> Result<Self, Rejection> {
        let document: Document = wire::decode(body).map_err(Rejection::malformed)?;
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
        let metadata = Metadata { id: source_id.clone(), root, collection: metadata.collection };
        Ok(Self { source_id, inline, metadata, started_at: now() })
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
