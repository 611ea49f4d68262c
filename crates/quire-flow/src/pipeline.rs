//! The way of one input: make room, fetch, convert, save, send; or else its failure record. Then its status.

use std::sync::Arc;
use std::time::Instant;

use futures::TryStreamExt;
use quire_engine::{
    Cause, Conversion, Failure, Librarian, LibrarianError, Reservation, Source, content_id,
};

use crate::backoff::Backoff;
use crate::bus::Message;
use crate::failure::{Rejection, Setback};
use crate::job::Job;
use crate::publish::Outlets;
use crate::report::{Reporter, status_of};
use crate::routes::{LibrarianQueues, Routes};
use crate::shared::Shared;
use crate::wire::{State, Status};

pub(crate) struct Pipeline {
    shared: Arc<Shared>,
    /// Names the flow in logs.
    pub name: String,
    pub routes: Routes,
    librarian: Box<dyn Librarian>,
    outlets: Outlets,
    reporter: Reporter,
}

impl Pipeline {
    pub fn new(
        shared: Arc<Shared>,
        name: String,
        routes: Routes,
        librarian: Box<dyn Librarian>,
        librarian_queues: Option<LibrarianQueues>,
    ) -> Self {
        let mode = shared.converter.options.mode();
        let outlets = Outlets::new(&*shared.bus, &routes, mode, &shared.metrics);
        let reporter = Reporter::new(&shared, &routes, librarian_queues);
        Self { shared, name, routes, librarian, outlets, reporter }
    }

    /// Returns once the input's outputs, or its failure record, are confirmed, however long it takes.
    pub async fn settle(&self, input: Message) {
        let started = Instant::now();
        let job = Job::read(&input);
        let metadata = job.as_ref().map(|job| job.metadata.clone()).unwrap_or_default();
        let subject = format!("{}: {:?}", self.name, metadata.id);
        let outcome = match job {
            Ok(job) => self.process(&job, &subject).await,
            Err(rejection) => Err(rejection),
        };
        let status = match outcome {
            Ok(status) => status,
            Err(rejection) => {
                let cause = Some(rejection.cause.to_owned());
                self.record_rejection(&rejection, &metadata.id, &input, &subject).await;
                let librarian = &*self.librarian;
                self.reporter
                    .send_failure(rejection, &metadata.id, &input, librarian, &subject)
                    .await;
                Status { cause, ..Status::default() }
            }
        };
        let seconds = started.elapsed().as_millis() as f64 / 1000.0;
        let status =
            self.reporter.send_status(Status { metadata, seconds, ..status }, &subject).await;
        self.shared.metrics.processed(&status, self.shared.converter.engine.take_worker_deaths());
        if status.status != State::Failed {
            let Status { pages, chunks, images, .. } = status;
            tracing::info!("{subject} done: pages {pages}, chunks {chunks}, images {images}");
        }
    }

    /// An outage costs neither the conversion nor what was sent. It does cost the document its turn,
    /// so that other flows work meanwhile.
    async fn process(&self, job: &Job<'_>, subject: &str) -> Result<Status, Rejection> {
        let mut backoff = Backoff::new();
        let (conversion, turn) = loop {
            let turn = self.shared.turns.acquire().await.expect("never closed");
            match self.convert(job).await {
                Ok(conversion) => break (conversion, turn),
                Err(setback) => {
                    drop(turn);
                    backoff.wait(subject, setback.into_outage()?).await;
                }
            }
        };
        for warning in &conversion.warnings {
            tracing::warn!("{subject}: {warning}");
        }
        let mut turn = Some(turn);
        let mut sent_entities = 0;
        while let Err(setback) = self.deliver(job, &conversion, &mut sent_entities).await {
            // It is not taken again: those who have the turns may be waiting for this document's room.
            drop(turn.take());
            backoff.wait(subject, setback.into_outage()?).await;
        }
        Ok(status_of(&conversion))
    }

    async fn convert(&self, job: &Job<'_>) -> Result<Conversion, Setback> {
        let Shared { converter, metrics, .. } = &*self.shared;
        let opening = Instant::now();
        let open = match job.open_inline() {
            Some(open) => open,
            None => self.librarian.open(&job.metadata.id).await?,
        };
        let opening_time = opening.elapsed();

        let room = match self.make_room(job, open.bytes).await {
            Ok(room) => room,
            Err(failure) => {
                let inline = if job.is_inline() { Some(open.read.await?) } else { None };
                return Err(self.record(job, inline.as_ref(), failure).await);
            }
        };

        let reading = Instant::now();
        let mut source = open.read.await?;
        if !job.is_inline() {
            metrics.observe_stage("fetch", opening_time + reading.elapsed());
        }
        let inline = job.is_inline().then(|| source.clone());
        if let Some(languages) = job.languages() {
            source.set_languages(languages);
        }

        let _timer = metrics.stage("convert");
        match converter.convert(room.clone(), source).await {
            Ok(conversion) => Ok(conversion),
            Err(failure) => Err(self.record(job, inline.as_ref(), failure).await),
        }
    }

    /// The message counts too, as it is kept for a failure record.
    async fn make_room(&self, job: &Job<'_>, source_bytes: u64) -> Result<Reservation, Failure> {
        self.shared.converter.check_size(source_bytes)?;
        let _timer = self.shared.metrics.stage("wait");
        self.shared.converter.reserve(source_bytes + job.message_bytes()).await
    }

    /// Tells the librarian of a failure that is the document's own.
    async fn record(&self, job: &Job<'_>, inline: Option<&Source>, failure: Failure) -> Setback {
        if failure.cause == Cause::Unavailable {
            return failure.into();
        }
        match self.librarian.record_failure(&job.metadata.id, inline, &failure).await {
            Ok(()) => Setback::Rejected(Rejection { is_recorded: true, ..failure.into() }),
            Err(error) => error.into(),
        }
    }

    /// Tells the librarian of any other rejection. A message without an id is known by its hash.
    async fn record_rejection(
        &self,
        rejection: &Rejection,
        id: &str,
        input: &Message,
        subject: &str,
    ) {
        if rejection.is_recorded {
            return;
        }
        let id = if id.is_empty() { &content_id(&input.body) } else { id };
        let failure = rejection.as_failure();
        let mut backoff = Backoff::new();
        // A refusal changes nothing: the failure record is still sent.
        while let Err(LibrarianError::Unavailable(why)) =
            self.librarian.record_failure(id, None, &failure).await
        {
            backoff.wait(subject, why).await;
        }
    }

    async fn deliver(
        &self,
        job: &Job<'_>,
        conversion: &Conversion,
        sent_entities: &mut usize,
    ) -> Result<(), Setback> {
        let _timer = self.shared.metrics.stage("deliver");
        if job.is_inline() {
            self.librarian.add_source(&conversion.source, conversion.mime).await?;
        }
        let is_ours = job.is_inline() || !self.librarian.announces_sources();
        let mut saves = self.librarian.save(conversion, *sent_entities);
        let mut saved = saves.try_next().await?.unwrap_or(*sent_entities);
        self.outlets.announce_source(conversion, &job.metadata, is_ours).await?;
        // The next window's saves are already with the librarian while this one is sent.
        while *sent_entities < conversion.entity_count() {
            let window =
                self.outlets.window(conversion, *sent_entities, &job.metadata, &job.started_at);
            let end = *sent_entities + window.entities;
            while saved < end
                && let Some(count) = saves.try_next().await?
            {
                saved = count;
            }
            self.outlets.publish(window).await?;
            *sent_entities = end;
        }
        Ok(())
    }
}
