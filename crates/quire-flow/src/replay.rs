//! Sends the inputs of failure records back to the queues that they came from.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use quire_engine::{Librarian, Limits, Wording};

use crate::bus::{Bus, BusError, Publisher};
use crate::job::{CHUNKED, COMPRESSED, EXPIRED};
use crate::librarian::{ClientSettings, LibrarianClient};
use crate::original::{self, Unsendable};
use crate::routes::{LibrarianQueues, REPLAY_SUBSCRIPTION};
use crate::wire::{self, FailureRecord, Stored};

/// The longest wait for one reply of the librarian. Somebody is waiting at a terminal.
const LIBRARIAN_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub enum Replayed {
    Sent,
    /// It was not asked for, and stays on its queue.
    Kept,
    /// It cannot be sent, and stays on its queue.
    Stuck(Unsendable),
}

pub struct Replay<'a> {
    pub bus: Arc<dyn Bus>,
    pub failures_queue: &'a str,
    /// That of a processor without TrustGraph.
    pub store: Option<&'a dyn Librarian>,
}

impl Replay<'_> {
    /// Offers each waiting record to `is_wanted`. One that is sent is acknowledged once the broker has its input.
    pub async fn run(
        &self,
        is_wanted: impl Fn(&FailureRecord) -> bool,
        mut report: impl FnMut(&FailureRecord, Replayed),
    ) -> Result<(), BusError> {
        let mut records = self.bus.review(self.failures_queue, REPLAY_SUBSCRIPTION).await?;
        let mut publishers = HashMap::new();
        let mut sent = HashSet::new();
        while let Some(delivery) = records.next().await? {
            let mut sent_now = 0;
            for message in &delivery.messages {
                let Ok(record) = wire::decode::<FailureRecord>(&message.body) else { continue };
                let input = (record.queue.clone(), record.original.hash.clone());
                // An input that fails again at once must not go round for ever.
                if sent.contains(&input) {
                    continue;
                }
                let publisher = publishers
                    .entry(record.queue.clone())
                    .or_insert_with(|| self.bus.lasting_publisher(&record.queue));
                let outcome = if is_wanted(&record) {
                    match self.send(&record, &**publisher).await {
                        Ok(()) => Replayed::Sent,
                        Err(why) => Replayed::Stuck(why),
                    }
                } else {
                    Replayed::Kept
                };
                if matches!(outcome, Replayed::Sent) {
                    sent.insert(input);
                    sent_now += 1;
                }
                report(&record, outcome);
            }
            if sent_now == delivery.messages.len() {
                records.acknowledge(delivery.receipt).await?;
            }
        }
        records.close().await;
        Ok(())
    }

    async fn send(&self, record: &FailureRecord, input: &dyn Publisher) -> Result<(), Unsendable> {
        match record.cause.as_str() {
            CHUNKED => return Err(Unsendable::Piece),
            COMPRESSED => return Err(Unsendable::Compressed),
            EXPIRED => return Err(Unsendable::Expired),
            _ => {}
        }
        let client = record.original.stored.as_ref().and_then(|stored| self.client_for(stored));
        let librarian = client.as_ref().map(|client| client as &dyn Librarian).or(self.store);
        let body = original::recover(&record.original, librarian).await?;
        Ok(input.send(body, record.original.properties.clone(), Some(&record.document_id)).await?)
    }

    /// `None` if the message is in the processor's own store.
    fn client_for(&self, stored: &Stored) -> Option<LibrarianClient> {
        let (request, response) = stored.librarian.clone()?;
        let settings = ClientSettings {
            subscription_prefix: "replay--".into(),
            timeout: LIBRARIAN_TIMEOUT,
            limits: Limits::DEFAULT,
            wording: Wording::default(),
        };
        Some(LibrarianClient::new(
            self.bus.clone(),
            &LibrarianQueues { request, response },
            settings,
        ))
    }
}
