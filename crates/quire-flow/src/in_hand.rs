//! The deliveries that a flow is working on. Work that is dropped from here is cancelled.
//!
//! Work outlives its subscription. RabbitMQ takes back whatever is held too long, and a scan that
//! began again each time would never end. The copy that is delivered again takes over the work.

use std::time::Duration;

use quire_engine::content_id;
use tokio::sync::oneshot;
use tokio::task::{Id, JoinSet};
use tokio::time::Instant;

use crate::bus::{Delivery, Message, Properties, Receipt};

/// How long finished work waits for its delivery to come again. Twice RabbitMQ's usual `consumer_timeout`,
/// since another replica may hold it meanwhile.
const ORPHAN_LIFE: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(crate) struct InHand {
    tasks: JoinSet<Outcome>,
    works: Vec<Work>,
}

struct Work {
    task: Id,
    fingerprints: Vec<Fingerprint>,
    /// `None` if its subscription was lost.
    receipt: Option<Receipt>,
    finished: Option<Instant>,
}

enum Outcome {
    Finished,
    Withdrawn,
}

/// RabbitMQ gives a message no id of its own, so the content counts too.
#[derive(PartialEq)]
struct Fingerprint {
    message_id: String,
    body_hash: String,
    properties: Properties,
}

impl Fingerprint {
    fn of(message: &Message) -> Self {
        Self {
            message_id: message.message_id.clone(),
            body_hash: content_id(&message.body),
            properties: message.properties.clone(),
        }
    }
}

impl InHand {
    pub fn running(&self) -> usize {
        self.tasks.len()
    }

    /// Whether anything here can still be acknowledged.
    pub fn has_receipts(&self) -> bool {
        self.works.iter().any(|work| work.receipt.is_some())
    }

    /// Starts a delivery's work, unless that is under way or done: one acknowledgement settles both copies.
    pub fn take<F>(&mut self, delivery: Delivery, settle: impl FnOnce(Vec<Message>) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let Delivery { messages, receipt, is_first, withdrawal } = delivery;
        let fingerprints: Vec<_> = messages.iter().map(Fingerprint::of).collect();
        self.works.retain(|work| !work.is_forgotten());
        let is_same = |work: &&mut Work| match work.receipt {
            Some(known) => known == receipt,
            None => !is_first && work.fingerprints == fingerprints,
        };
        if let Some(work) = self.works.iter_mut().find(is_same) {
            tracing::info!("a message in hand was delivered again, and its work goes on");
            work.receipt = Some(receipt);
            return;
        }
        let task = self.tasks.spawn(unless_withdrawn(settle(messages), withdrawal)).id();
        self.works.push(Work { task, fingerprints, receipt: Some(receipt), finished: None });
    }

    /// A receipt whose work is finished. It is given until it is [`InHand::acknowledged`].
    pub fn settled(&self) -> Option<Receipt> {
        self.works.iter().filter(|work| work.finished.is_some()).find_map(|work| work.receipt)
    }

    pub fn acknowledged(&mut self, receipt: Receipt) {
        self.works.retain(|work| work.receipt != Some(receipt));
    }

    pub fn lose_receipts(&mut self) {
        self.works.iter_mut().for_each(|work| work.receipt = None);
    }

    /// Returns when some work has ended, in whatever way. Safe to cancel.
    pub async fn next_ending(&mut self) {
        let Some(ending) = self.tasks.join_next_with_id().await else {
            return std::future::pending().await;
        };
        match ending {
            Ok((task, Outcome::Finished)) => {
                for work in self.works.iter_mut().filter(|work| work.task == task) {
                    work.finished = Some(Instant::now());
                }
            }
            Ok((task, Outcome::Withdrawn)) => {
                tracing::info!("a message in hand has gone to another replica, so its work ends");
                self.works.retain(|work| work.task != task);
            }
            Err(panic) => {
                tracing::error!("a delivery stays unacknowledged: {panic}");
                self.works.retain(|work| work.task != panic.id());
            }
        }
    }
}

impl Work {
    fn is_forgotten(&self) -> bool {
        self.receipt.is_none() && self.finished.is_some_and(|time| time.elapsed() > ORPHAN_LIFE)
    }
}

async fn unless_withdrawn(
    work: impl Future<Output = ()>,
    withdrawal: Option<oneshot::Receiver<()>>,
) -> Outcome {
    tokio::select! {
        biased;
        Some(()) = async { withdrawal?.await.ok() } => Outcome::Withdrawn,
        () = work => Outcome::Finished,
    }
}
