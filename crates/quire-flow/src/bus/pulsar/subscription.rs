//! A Pulsar consumer that hands over whole batches and whole messages, and never ends in silence.
//!
//! Acknowledging one member of a batch acknowledges them all, so members are never handed over singly.

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use futures::{FutureExt, StreamExt};
use pulsar::error::{ConnectionError, ConsumerError};
use pulsar::proto::MessageIdData;
use pulsar::{Consumer, TokioExecutor};
use tokio::time::timeout;

use super::pieces::{Joiner, Label, Taken};
use crate::bus::{BusError, Delivery, Message, Receipt, Subscription, in_time, unavailable};

/// How long a consumer may be silent before its connection is tested.
const QUIET_PERIOD: Duration = Duration::from_secs(30);
/// The wait for one try at leaving. Short, because a stop must not hang on a broker that is down.
const LEAVE_TIMEOUT: Duration = Duration::from_millis(500);
/// A try is wasted when a new message fills the library's queue first.
const LEAVE_TRIES: usize = 4;

pub(super) struct PulsarSubscription {
    consumer: Consumer<Vec<u8>, TokioExecutor>,
    /// The batch being gathered from each partition. A partition's members arrive in a row.
    gathering: HashMap<String, Vec<Message>>,
    joiner: Joiner<Entry>,
    unacknowledged: HashMap<Receipt, Unacknowledged>,
    deliveries: u64,
}

struct Unacknowledged {
    /// Several if a message came in pieces.
    entries: Vec<Entry>,
    joined_bytes: usize,
}

/// A message, a piece of one, or a batch of them, in one partition's log.
struct Entry {
    partition: String,
    id: MessageIdData,
}

impl Entry {
    fn is_same_as(&self, other: &Self) -> bool {
        self.id.entry_id == other.id.entry_id
            && self.id.ledger_id == other.id.ledger_id
            && self.partition == other.partition
            && self.is_persistent()
    }

    /// Other topics keep no log: their ids tell nothing apart, and the broker ignores acknowledgements.
    fn is_persistent(&self) -> bool {
        self.partition.starts_with("persistent://")
    }
}

impl PulsarSubscription {
    pub fn new(consumer: Consumer<Vec<u8>, TokioExecutor>, joined_bytes: usize) -> Self {
        Self {
            consumer,
            gathering: HashMap::new(),
            joiner: Joiner::new(joined_bytes),
            unacknowledged: HashMap::new(),
            deliveries: 0,
        }
    }

    /// Returns a delivery if this is the last member of its batch, or the last piece of its message.
    fn gather(&mut self, member: pulsar::consumer::Message<Vec<u8>>) -> Option<Delivery> {
        let entry = Entry { partition: member.topic, id: member.message_id.id };
        let about = member.payload.metadata;
        let label = (about.num_chunks_from_msg() > 1).then(|| Label {
            whole: about.uuid().to_owned(),
            index: about.chunk_id(),
            count: about.num_chunks_from_msg(),
            whole_bytes: about.total_chunk_msg_size().try_into().unwrap_or(usize::MAX),
        });
        let id = &entry.id;
        let message = Message {
            body: member.payload.data,
            piece: None,
            properties: about
                .properties
                .into_iter()
                .map(|entry| (entry.key, entry.value))
                .collect(),
            message_id: format!(
                "{}:{}:{}:{}",
                id.ledger_id,
                id.entry_id,
                id.partition(),
                id.batch_index()
            ),
        };
        if let Some(label) = label {
            let taken = self.joiner.add(label, message, entry)?;
            return Some(self.deliver(taken));
        }
        let mut messages = self.gathering.remove(&entry.partition).unwrap_or_default();
        messages.push(message);
        if (messages.len() as i32) < member.message_id.batch_size.unwrap_or(1) {
            self.gathering.insert(entry.partition, messages);
            return None;
        }
        Some(self.deliver(Taken { messages, entries: vec![entry], joined_bytes: 0 }))
    }

    /// The library subscribes again by itself after a lost connection, and all that is
    /// unacknowledged then comes again.
    fn deliver(&mut self, taken: Taken<Entry>) -> Delivery {
        let Taken { messages, entries, joined_bytes } = taken;
        let is_same = |known: &Unacknowledged| {
            known.entries.iter().any(|entry| entry.is_same_as(&entries[0]))
        };
        if let Some((receipt, _)) = self.unacknowledged.iter().find(|(_, known)| is_same(known)) {
            self.joiner.release(joined_bytes);
            return Delivery::new(messages, *receipt);
        }
        self.deliveries += 1;
        let receipt = Receipt(self.deliveries);
        self.unacknowledged.insert(receipt, Unacknowledged { entries, joined_bytes });
        Delivery::new(messages, receipt)
    }

    /// Has the broker send again the pieces for which there was no room.
    async fn recall_pieces(&mut self) -> Result<(), BusError> {
        while let Some(Entry { partition, id }) = self.joiner.next_to_recall() {
            self.consumer.nack_with_id(&partition, id).await.map_err(unavailable)?;
        }
        Ok(())
    }

    /// The library sends no acknowledgement or command while its queue is full. What is discarded
    /// here stays unacknowledged, so the broker delivers it again.
    fn discard_prefetched(&mut self) {
        while let Some(Some(_)) = self.consumer.next().now_or_never() {}
    }
}

#[async_trait]
impl Subscription for PulsarSubscription {
    async fn receive(&mut self) -> Result<Delivery, BusError> {
        loop {
            self.recall_pieces().await?;
            if self.joiner.awaits_room() {
                // Only an acknowledgement makes room, and that cancels this call.
                return std::future::pending().await;
            }
            match timeout(QUIET_PERIOD, self.consumer.next()).await {
                Ok(Some(Ok(member))) => {
                    if let Some(delivery) = self.gather(member) {
                        return Ok(delivery);
                    }
                }
                // The library gives no id for such an entry, so it cannot be acknowledged.
                Ok(Some(Err(error))) if is_unreadable_entry(&error) => {
                    tracing::error!(
                        "a message cannot be read, and stays on its queue. It is damaged, or both \
                         compressed and chunked, which its producer must not do: {error}"
                    );
                }
                // A failed attempt to subscribe again. The consumer would live on, and get nothing.
                Ok(Some(Err(error))) => return Err(error.into()),
                Ok(None) => return Err(unavailable("the connection was lost")),
                Err(_) => {
                    in_time(self.consumer.check_connection()).await?;
                    if let Some(taken) = self.joiner.note_silence() {
                        return Ok(self.deliver(taken));
                    }
                }
            }
        }
    }

    /// The library tells of a loss only behind the messages that it has fetched ahead. A receipt
    /// stays good on its next connection, so the work in hand is not in vain.
    async fn lost(&mut self) -> BusError {
        std::future::pending().await
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        let Some(Unacknowledged { entries, joined_bytes }) = self.unacknowledged.remove(&receipt)
        else {
            return Err(BusError::Invalid("the receipt is from another subscription".into()));
        };
        self.joiner.release(joined_bytes);
        for Entry { partition, id } in entries.into_iter().filter(Entry::is_persistent) {
            self.consumer.ack_with_id(&partition, id).await.map_err(unavailable)?;
        }
        Ok(())
    }

    async fn close(mut self: Box<Self>) {
        for _ in 0..LEAVE_TRIES {
            self.discard_prefetched();
            if timeout(LEAVE_TIMEOUT, self.consumer.close()).await.is_ok() {
                return;
            }
        }
    }

    async fn delete(mut self: Box<Self>) {
        for _ in 0..LEAVE_TRIES {
            self.discard_prefetched();
            match timeout(LEAVE_TIMEOUT, self.consumer.unsubscribe()).await {
                Ok(Ok(())) => return,
                Ok(Err(error)) => tracing::debug!("the subscription was not deleted: {error}"),
                Err(_) => {}
            }
        }
    }
}

/// An entry that cannot be decompressed, or a batch that cannot be taken apart.
fn is_unreadable_entry(error: &pulsar::Error) -> bool {
    matches!(
        error,
        pulsar::Error::Consumer(ConsumerError::Io(_))
            | pulsar::Error::Connection(ConnectionError::Decoding(_))
    )
}
