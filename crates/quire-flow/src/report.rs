//! How an input ended: its failure record, if it was rejected, and its status.

use quire_engine::{Conversion, Librarian, LibrarianError, now};

use crate::backoff::Backoff;
use crate::bus::Message;
use crate::failure::Rejection;
use crate::librarian::max_content_bytes;
use crate::original;
use crate::publish::Outlet;
use crate::routes::{LibrarianQueues, Routes};
use crate::shared::Shared;
use crate::wire::{self, FailureRecord, State, Status, Stored};

/// With their length capped too, these fit the smallest message allowed.
const MOST_WARNINGS: usize = 100;
const MOST_WARNING_BYTES: usize = 250;

/// Each of its sends returns once the broker has confirmed it, however long that takes.
pub(crate) struct Reporter {
    processor: String,
    input_queue: String,
    failures: Outlet,
    statuses: Outlet,
    /// Where a replay can reach the librarian, if that is over the bus.
    librarian_queues: Option<LibrarianQueues>,
    max_message_bytes: usize,
    max_content_bytes: usize,
}

impl Reporter {
    pub fn new(
        shared: &Shared,
        routes: &Routes,
        librarian_queues: Option<LibrarianQueues>,
    ) -> Self {
        Self {
            processor: shared.settings.id.clone(),
            input_queue: routes.input.clone(),
            failures: Outlet::lasting(&*shared.bus, &routes.failures, &shared.metrics),
            statuses: Outlet::new(&*shared.bus, &routes.status, &shared.metrics),
            librarian_queues,
            max_message_bytes: shared.bus.max_message_bytes(),
            max_content_bytes: max_content_bytes(&*shared.bus),
        }
    }

    /// Gives the status as it was sent, with who sent it and when.
    pub async fn send_status(&self, status: Status, subject: &str) -> Status {
        let status = Status {
            processor: self.processor.clone(),
            queue: self.input_queue.clone(),
            time: now(),
            ..status
        };
        self.statuses.send_until_confirmed(&status, &status.metadata.id, subject).await;
        status
    }

    /// An input that does not fit its record is kept by `librarian`.
    pub async fn send_failure(
        &self,
        rejection: Rejection,
        document_id: &str,
        input: &Message,
        librarian: &dyn Librarian,
        subject: &str,
    ) {
        tracing::error!("{subject} failed ({}): {:?}", rejection.cause, rejection.message);
        let mut record = FailureRecord {
            cause: rejection.cause.to_owned(),
            message: rejection.message,
            document_id: document_id.to_owned(),
            processor: self.processor.clone(),
            queue: self.input_queue.clone(),
            time: now(),
            original: original::describe(input),
        };
        if wire::encode(&record).len() > self.max_message_bytes {
            record.original.text = None;
            record.original.base64 = None;
            record.original.omitted = true;
            record.original.stored = self.store_original(input, librarian, subject).await;
        }
        self.failures.send_until_confirmed(&record, document_id, subject).await;
    }

    async fn store_original(
        &self,
        input: &Message,
        librarian: &dyn Librarian,
        subject: &str,
    ) -> Option<Stored> {
        let queues = self.librarian_queues.clone().map(|queues| (queues.request, queues.response));
        let mut backoff = Backoff::new();
        loop {
            match original::save(&input.body, self.max_content_bytes, librarian).await {
                Ok(parts) => return Some(Stored { parts, librarian: queues }),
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

/// The part of a status that the conversion decides.
pub(crate) fn status_of(conversion: &Conversion) -> Status {
    let shorten = |mut warning: String| {
        warning.truncate(warning.floor_char_boundary(MOST_WARNING_BYTES));
        warning.replace(char::is_control, " ")
    };
    // Losses come first, so that no number of notes can crowd them out.
    let notes = conversion.warnings.iter().filter(|warning| !warning.is_loss());
    let warnings = conversion.losses().chain(notes).take(MOST_WARNINGS).map(ToString::to_string);
    Status {
        status: if conversion.is_partial() { State::Partial } else { State::Done },
        pages: conversion.pages().len(),
        ocr_pages: conversion.pages().filter(|page| page.ocr).count(),
        chunks: conversion.chunks().len(),
        images: conversion.images.len(),
        warnings: warnings.map(shorten).collect(),
        ..Status::default()
    }
}
