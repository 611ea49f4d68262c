//! A Pulsar subscription that hands over whole batches and whole messages, within a limit on their size.
//!
//! Acknowledging one member of a batch acknowledges them all, so members are never handed over singly.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use pulsar::Payload;
use pulsar::proto::{MessageIdData, MessageMetadata};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::client::Client;
use super::partition::{Arrival, Arrivals, Leaving, Membership, Partition};
use super::pieces::{Joiner, Label, Taken};
use super::unpack::{is_compressed, properties_of, unpack, unpacked_bytes};
use crate::bus::{BusError, Delivery, Fault, Message, Receipt, Sharing, Subscription, unavailable};

/// A silence of this length counts against a message whose pieces are missing.
const QUIET_PERIOD: Duration = Duration::from_secs(30);
/// How long the messages of a partition that was added may lie unseen.
const PARTITIONS_CHECK: Duration = Duration::from_secs(30);
/// A stop must not hang on a broker that is down.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);
/// The most that a reply or a failure record may unpack to: a dozen of the largest usual messages.
pub(super) const MOST_REPLY_BYTES: usize = 64 * 1024 * 1024;

pub(super) struct PulsarSubscription {
    partitions: Vec<Partition>,
    arrivals: mpsc::Receiver<Result<Arrival, BusError>>,
    /// Other topics keep no log: their ids tell nothing apart, and the broker ignores acknowledgements.
    is_persistent: bool,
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
#[derive(PartialEq)]
struct Entry {
    partition: usize,
    id: MessageIdData,
}

impl PulsarSubscription {
    pub async fn open(
        client: &Arc<Client>,
        topic: String,
        name: &str,
        sharing: Sharing,
    ) -> Result<Self, BusError> {
        let (sender, arrivals) = mpsc::channel(1);
        let count = client.count_partitions(&topic).await?;
        let topics = match count {
            0 => vec![topic.clone()],
            _ => (0..count).map(|number| format!("{topic}-partition-{number}")).collect(),
        };
        let subscribe = |(index, topic)| {
            let membership = Membership {
                client: client.clone(),
                index,
                topic,
                subscription: name.to_owned(),
                is_broadcast: sharing == Sharing::Broadcast,
            };
            Partition::subscribe(membership, sender.clone())
        };
        let partitions = join_all(topics.into_iter().enumerate().map(subscribe)).await;
        let partitions = partitions.into_iter().collect::<Result<_, _>>()?;
        let is_persistent = topic.starts_with("persistent://");
        if count > 0 {
            tokio::spawn(watch_partitions(client.clone(), topic, count, sender));
        }
        let joiner = Joiner::new(match sharing {
            Sharing::Work { joined_bytes, .. } => joined_bytes,
            Sharing::Broadcast => MOST_REPLY_BYTES,
        });
        let unacknowledged = HashMap::new();
        Ok(Self { partitions, arrivals, is_persistent, joiner, unacknowledged, deliveries: 0 })
    }

    /// `None` if this is a piece whose rest is still to come, or if there is no room for it yet.
    fn take(&mut self, arrival: Arrival) -> Option<Taken<Entry>> {
        let Arrival { partition, id, payload: Payload { metadata: mut about, data } } = arrival;
        let message = Message {
            body: data,
            fault: None,
            properties: properties_of(std::mem::take(&mut about.properties)),
            message_id: format!("{}:{}:{}:-1", id.ledger_id, id.entry_id, id.partition()),
        };
        let entry = Entry { partition, id };
        let mut taken = match label_of(&about) {
            Some(label) => self.joiner.add(label, message, entry)?,
            None => Taken { messages: vec![message], entries: vec![entry], joined_bytes: 0 },
        };
        if let [whole @ Message { fault: None, .. }] = &mut taken.messages[..] {
            match unpack(whole, &about) {
                Ok(messages) => taken.messages = messages,
                Err(error) => whole.fault = Some(Fault::Damaged(error.to_string())),
            }
        }
        Some(taken)
    }

    /// An entry that comes again after a lost connection keeps its receipt.
    fn deliver(&mut self, taken: Taken<Entry>) -> Delivery {
        let Taken { messages, entries, joined_bytes } = taken;
        let is_same =
            |known: &Unacknowledged| self.is_persistent && known.entries.contains(&entries[0]);
        if let Some((receipt, _)) = self.unacknowledged.iter().find(|(_, known)| is_same(known)) {
            self.joiner.release(joined_bytes);
            return Delivery::new(messages, *receipt);
        }
        self.deliveries += 1;
        let receipt = Receipt(self.deliveries);
        self.unacknowledged.insert(receipt, Unacknowledged { entries, joined_bytes });
        Delivery::new(messages, receipt)
    }

    async fn leave(self, leaving: Leaving) {
        let all = join_all(self.partitions.iter().map(|partition| partition.leave(leaving)));
        let _ = timeout(LEAVE_TIMEOUT, all).await;
    }
}

/// `None` if the entry needs no more memory than it has taken already.
fn label_of(about: &MessageMetadata) -> Option<Label> {
    let unpacked = is_compressed(about).then(|| unpacked_bytes(about));
    if about.num_chunks_from_msg() <= 1 {
        return Some(Label { whole: String::new(), index: 0, count: 1, whole_bytes: unpacked? });
    }
    let joined = usize::try_from(about.total_chunk_msg_size()).unwrap_or(usize::MAX);
    Some(Label {
        whole: about.uuid().to_owned(),
        index: about.chunk_id(),
        count: about.num_chunks_from_msg(),
        whole_bytes: joined.max(unpacked.unwrap_or(0)),
    })
}

/// Ends the subscription when its topic has grown, so that the next one reads every partition.
async fn watch_partitions(client: Arc<Client>, topic: String, count: u32, arrivals: Arrivals) {
    while timeout(PARTITIONS_CHECK, arrivals.closed()).await.is_err() {
        if client.count_partitions(&topic).await.is_ok_and(|now| now > count) {
            let _ = arrivals.send(Err(unavailable(format!("{topic} has new partitions")))).await;
            return;
        }
    }
}

#[async_trait]
impl Subscription for PulsarSubscription {
    async fn receive(&mut self) -> Result<Delivery, BusError> {
        loop {
            while let Some(Entry { partition, id }) = self.joiner.next_to_recall() {
                self.partitions[partition].recall(id)?;
            }
            if self.joiner.awaits_room() {
                // Only an acknowledgement makes room, and that cancels this call.
                return std::future::pending().await;
            }
            let taken = match timeout(QUIET_PERIOD, self.arrivals.recv()).await {
                Ok(Some(arrival)) => self.take(arrival?),
                Ok(None) => return Err(unavailable("the connection was lost")),
                Err(_) => self.joiner.note_silence(),
            };
            if let Some(taken) = taken {
                return Ok(self.deliver(taken));
            }
        }
    }

    /// A loss is told only behind the entries that were fetched ahead. A receipt stays good on the
    /// next connection, so the work in hand is not in vain.
    async fn lost(&mut self) -> BusError {
        std::future::pending().await
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        let Some(Unacknowledged { entries, joined_bytes }) = self.unacknowledged.remove(&receipt)
        else {
            return Err(BusError::Invalid("the receipt is from another subscription".into()));
        };
        self.joiner.release(joined_bytes);
        if self.is_persistent {
            for Entry { partition, id } in entries {
                self.partitions[partition].acknowledge(id)?;
            }
        }
        Ok(())
    }

    async fn close(self: Box<Self>) {
        self.leave(Leaving::KeepSubscription).await;
    }

    async fn delete(self: Box<Self>) {
        self.leave(Leaving::DeleteSubscription).await;
    }
}
