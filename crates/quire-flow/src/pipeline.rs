//! The way of one input: fetch, convert, save, send; or else its failure record. Then its status.

use std::sync::Arc;
use std::time::Instant;

use futures::TryStreamExt;
use quire_engine::{Cause, Conversion, Librarian, LibrarianError, now};

use crate::backoff::Backoff;
use crate::bus::Message;
use crate::failure::{Rejection, Setback};
use crate::job::Job;
use crate::librarian::max_content_bytes;
use crate::original;
use crate::publish::{Outlet, Outlets, SEND_WINDOW};
use crate::routes::{LibrarianQueues, Routes};
use crate::shared::Shared;
use crate::wire::{self, FailureRecord, State, Status, Stored};

/// With their length capped too, these fit the smallest message allowed.
const MOST_WARNINGS: usize = 100;
const MOST_WARNING_BYTES: usize = 250;

pub(crate) struct Pipeline {
    pub shared: Arc<Shared>,
    /// Names the flow in logs.
    pub name: String,
    pub routes: Routes,
    librarian: Box<dyn Librarian>,
    /// Where a replay can reach the librarian, if that is over the bus.
    librarian_queues: Option<LibrarianQueues>,
    outlets: Outlets,
}

/// What outlives an attempt, so that an outage costs neither the conversion nor what was sent.
struct Progress {
    outputs: Conversion,
    sent_entities: usize,
}

impl Pipeline {
    pub fn new(
        shared: Arc<Shared>,
        name: String,
        routes: Routes,
        librarian: Box<dyn Librarian>,
        librarian_queues: Option<LibrarianQueues>,
    ) -> Self {
        let outlets = Outlets::new(&shared, &routes);
        Self { shared, name, routes, librarian, librarian_queues, outlets }
    }

    /// Returns once the input's outputs, or its failure record, are confirmed, however long it takes.
    pub async fn settle(&self, input: Message) {
        let started = Instant::now();
        let job = Job::read(&input);
        let metadata = job.as_ref().map(|job| job.metadata.clone()).unwrap_or_default();
        let subject = format!("{}: {:?}", self.name, metadata.id);
        let outcome = async { self.finish(&job?, &subject).await }.await;
        let status = match outcome {
            Ok(outputs) => status_of(&outputs),
            Err(rejection) => {
                let cause = Some(rejection.cause.to_owned());
                self.reject(rejection, &metadata.id, &input, &subject).await;
                Status { cause, ..Status::default() }
            }
        };
        let status = Status {
            metadata,
            seconds: started.elapsed().as_millis() as f64 / 1000.0,
            processor: self.shared.settings.id.clone(),
            queue: self.routes.input.clone(),
            time: now(),
            ..status
        };
        send_until_confirmed(&self.outlets.status, wire::encode(&status), &subject).await;
        self.shared.metrics.processed(&status, self.shared.engine.take_worker_deaths());
        if status.status != State::Failed {
            let Status { pages, chunks, images, .. } = status;
            tracing::info!("{subject} done: pages {pages}, chunks {chunks}, images {images}");
        }
    }

    async fn finish(&self, job: &Job, subject: &str) -> Result<Conversion, Rejection> {
        let mut backoff = Backoff::new();
        let mut progress = None;
        loop {
            match self.attempt(job, subject, &mut progress).await {
                Ok(()) => return Ok(progress.expect("set by an attempt that ends well").outputs),
                Err(Setback::Rejected(rejection)) => return Err(rejection),
                Err(Setback::Outage(reason)) => backoff.wait(subject, reason).await,
            }
        }
    }

    async fn attempt(
        &self,
        job: &Job,
        subject: &str,
        progress: &mut Option<Progress>,
    ) -> Result<(), Setback> {
        // Held for one attempt only, so that other flows work while this one backs off.
        let _turn = self.shared.turns.acquire().await.expect("never closed");
        let Progress { outputs, sent_entities } = match progress {
            Some(progress) => progress,
            None => progress
                .insert(Progress { outputs: self.convert(job, subject).await?, sent_entities: 0 }),
        };
        let _timer = self.shared.metrics.stage("deliver");
        if job.inline.is_some() {
            self.librarian.add_source(&outputs.source, outputs.mime).await?;
        }
        let is_ours = job.inline.is_some() || !self.librarian.announces_sources();
        let mut saves = self.librarian.save(outputs, *sent_entities);
        let mut saved = saves.try_next().await?.unwrap_or(*sent_entities);
        self.outlets.announce_source(outputs, &job.metadata, is_ours).await?;
        // The next window's saves are already with the librarian while this one is sent.
        while *sent_entities < outputs.entity_count() {
            let end = outputs.entity_count().min(*sent_entities + SEND_WINDOW);
            let window: Vec<_> = (*sent_entities..end).map(|index| outputs.entity(index)).collect();
            while saved < *sent_entities + window.len()
                && let Some(count) = saves.try_next().await?
            {
                saved = count;
            }
            self.outlets.publish(outputs, &window, &job.metadata, &job.started_at).await?;
            *sent_entities += window.len();
        }
        Ok(())
    }

    async fn convert(&self, job: &Job, subject: &str) -> Result<Conversion, Setback> {
        let mut source = match &job.inline {
            Some(source) => source.clone(),
            None => {
                let _timer = self.shared.metrics.stage("fetch");
                self.librarian.fetch(&job.metadata.id).await?
            }
        };
        if let Some(languages) = &job.languages {
            source.set_languages(languages);
        }
        let engine = self.shared.engine.clone();
        let _timer = self.shared.metrics.stage("convert");
        let converted = tokio::task::spawn_blocking(move || engine.conversion(&source))
            .await
            .map_err(|panic| Setback::Rejected(Rejection::new(Cause::Crash.as_str(), panic)))?;
        if let Err(failure) = &converted
            && failure.cause != Cause::Unavailable
        {
            self.librarian.record_failure(&job.metadata.id, job.inline.as_ref(), failure).await?;
        }
        let outputs = converted?;
        for warning in &outputs.warnings {
            tracing::warn!("{subject}: {warning}");
        }
        Ok(outputs)
    }

    async fn reject(
        &self,
        rejection: Rejection,
        document_id: &str,
        input: &Message,
        subject: &str,
    ) {
        tracing::error!("{subject} failed ({}): {:?}", rejection.cause, rejection.message);
        let mut record = FailureRecord {
            cause: rejection.cause.to_owned(),
            message: rejection.message,
            document_id: document_id.to_owned(),
            processor: self.shared.settings.id.clone(),
            queue: self.routes.input.clone(),
            time: now(),
            original: original::describe(input),
        };
        if wire::encode(&record).len() > self.shared.bus.max_message_bytes() {
            let original = &mut record.original;
            (original.text, original.base64, original.omitted) = (None, None, true);
            original.stored = self.store_original(input, subject).await;
        }
        send_until_confirmed(&self.outlets.failures, wire::encode(&record), subject).await;
    }

    async fn store_original(&self, input: &Message, subject: &str) -> Option<Stored> {
        let librarian =
            self.librarian_queues.clone().map(|queues| (queues.request, queues.response));
        let mut backoff = Backoff::new();
        loop {
            match original::save(
                &input.body,
                max_content_bytes(&*self.shared.bus),
                &*self.librarian,
            )
            .await
            {
                Ok(parts) => return Some(Stored { parts, librarian }),
                Err(LibrarianError::Unavailable(why)) => backoff.wait(subject, why).await,
                Err(refusal) => {
                    tracing::error!(
                        "{subject}: the librarian will not keep its message: {refusal}"
                    );
                    return None;
                }
            }
        }
    }
}

async fn send_until_confirmed(outlet: &Outlet, body: Vec<u8>, subject: &str) {
    let mut backoff = Backoff::new();
    while let Err(error) = outlet.send(body.clone()).await {
        backoff.wait(subject, error).await;
    }
}

fn status_of(outputs: &Conversion) -> Status {
    let short = |mut warning: String| {
        warning.truncate(warning.floor_char_boundary(MOST_WARNING_BYTES));
        warning.replace(char::is_control, " ")
    };
    Status {
        status: if outputs.warnings.is_empty() { State::Done } else { State::Partial },
        pages: outputs.pages().len(),
        ocr_pages: outputs.pages().filter(|page| page.ocr).count(),
        chunks: outputs.chunks().len(),
        images: outputs.images.len(),
        warnings: outputs
            .warnings
            .iter()
            .take(MOST_WARNINGS)
            .map(ToString::to_string)
            .map(short)
            .collect(),
        ..Status::default()
    }
}
