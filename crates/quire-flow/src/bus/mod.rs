//! What a flow needs of a message broker.
//!
//! A queue is named by its TrustGraph id, `class:topicspace:name`, which each broker maps in its own way.

mod kafka;
#[cfg(test)]
pub(crate) mod memory;
mod pulsar;
mod rabbitmq;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::oneshot;

pub use self::kafka::{KafkaBus, KafkaSettings};
pub use self::pulsar::{PulsarBus, PulsarSettings, RefusalLogger};
pub use self::rabbitmq::{RabbitBus, RabbitSettings};

/// Pulsar's default `maxMessageSize`, which its client library does not reveal. TrustGraph's other brokers take more.
pub const DEFAULT_MAX_MESSAGE_BYTES: usize = 5 * 1024 * 1024;
/// Bytes left free in each message for its properties and the broker's own metadata.
const HEADER_BYTES: usize = 1024;
/// Longer than the Pulsar library's own 30 s, so that it only ends an operation that hangs.
const OPERATION_TIMEOUT: Duration = Duration::from_secs(45);

/// Pulsar's properties, or the other brokers' headers.
pub type Properties = BTreeMap<String, String>;

#[derive(Debug, thiserror::Error)]
pub enum BusError {
    /// Worth trying again.
    #[error("the broker is unavailable: {0}")]
    Unavailable(String),
    #[error("a message of {bytes} bytes is over the broker's limit of {limit}")]
    TooLarge { bytes: usize, limit: usize },
    /// A setting that can never work.
    #[error("{0}")]
    Invalid(String),
}

/// A message that was received.
#[derive(Debug, Default)]
pub struct Message {
    pub body: Vec<u8>,
    pub properties: Properties,
    pub fault: Option<Fault>,
    /// The broker's own name for this message.
    pub message_id: String,
}

/// Why a message's body is not what its sender meant.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// Its sender cut a message up, and the pieces could not be put together.
    Piece(Piece),
    /// It is still compressed, since it would be larger than the subscriber will hold.
    TooLargeUnpacked { bytes: usize, limit: usize },
    /// It could not be decompressed, or is a batch that could not be taken apart.
    Damaged(String),
    /// It has no body, and stands for records that the broker deleted before they were acknowledged.
    Expired { partition: i32, offsets: Range<i64> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// From 1.
    pub number: i32,
    pub count: i32,
    pub fault: PieceFault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PieceFault {
    /// The whole message is larger than the subscriber will hold.
    TooLarge { bytes: usize, limit: usize },
    /// The other pieces never came.
    Incomplete,
}

/// Messages that the broker can only take back together, as the members of a Pulsar batch.
#[derive(Debug)]
pub struct Delivery {
    pub messages: Vec<Message>,
    pub receipt: Receipt,
    /// Whether the broker says that it has never delivered this before.
    pub is_first: bool,
    /// Fires if the delivery has become another subscriber's, as a Kafka partition can.
    pub withdrawal: Option<oneshot::Receiver<()>>,
}

impl Delivery {
    fn new(messages: Vec<Message>, receipt: Receipt) -> Self {
        Self { messages, receipt, is_first: false, withdrawal: None }
    }
}

/// Acknowledges a whole delivery, on the subscription that it came from. A delivery that comes
/// again on that subscription has the same receipt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Receipt(u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    /// Each message goes to one subscriber, and is kept until acknowledged. Little is fetched beyond
    /// the deliveries that the subscriber can have `in_hand`. Messages that come in pieces or
    /// compressed are unpacked, up to `joined_bytes` of them at a time.
    Work { in_hand: u16, joined_bytes: usize },
    /// Each message goes to every subscriber that is listening. Read it promptly, or it is dropped.
    Broadcast,
}

#[async_trait]
pub trait Bus: Send + Sync {
    /// The longest body that can be sent.
    fn max_message_bytes(&self) -> usize;

    /// Fails if this broker can make nothing of the queue id.
    fn check_queue(&self, queue: &str) -> Result<(), BusError>;

    /// Asks the broker something about `queue`, to see that it answers. Must not be cancelled.
    async fn ping(&self, queue: &str) -> Result<(), BusError>;

    /// Connects on first use, and again after a failure.
    fn publisher(&self, queue: &str) -> Box<dyn Publisher>;

    /// For inputs and failure records. If it has to make the queue, no message there expires.
    fn lasting_publisher(&self, queue: &str) -> Box<dyn Publisher> {
        self.publisher(queue)
    }

    /// A subscription that did not exist gets every later message. On Kafka, one for work also gets the earlier ones.
    async fn subscribe(
        &self,
        queue: &str,
        name: &str,
        sharing: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError>;

    /// Joins a subscription to its queue again, where deleting the queue parts them without a word.
    async fn renew(&self, _queue: &str, _name: &str) -> Result<(), BusError> {
        Ok(())
    }

    /// Makes the queue keep its messages for a subscriber that may come later, however late.
    async fn keep_for(&self, queue: &str, name: &str) -> Result<(), BusError>;

    async fn review(&self, queue: &str, name: &str) -> Result<Box<dyn Review>, BusError>;
}

#[async_trait]
pub trait Publisher: Send + Sync {
    /// Returns once the broker has confirmed the message. Messages leave in the order of the calls.
    /// On Kafka, those with the same `key` go to one partition, and so stay in that order.
    async fn send(
        &self,
        body: Vec<u8>,
        properties: Properties,
        key: Option<&str>,
    ) -> Result<(), BusError>;
}

#[async_trait]
pub trait Subscription: Send {
    /// Safe to cancel. After an error the subscription is spent: subscribe again.
    async fn receive(&mut self) -> Result<Delivery, BusError>;

    /// Keeps the subscription alive for a caller that is too busy to `receive`. Returns once the
    /// broker has taken back what is unacknowledged. Safe to cancel.
    async fn lost(&mut self) -> BusError;

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError>;

    /// Stops receiving. The broker keeps the subscription and all that is unacknowledged.
    async fn close(self: Box<Self>);

    /// Deletes the subscription and its backlog, unless it has other subscribers.
    async fn delete(self: Box<Self>);
}

/// One pass over what waits in a subscription, a delivery at a time. What is not acknowledged waits for the next.
#[async_trait]
pub trait Review: Send {
    /// `None` at the end.
    async fn next(&mut self) -> Result<Option<Delivery>, BusError>;

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError>;

    async fn close(self: Box<Self>);
}

async fn in_time<T>(
    operation: impl Future<Output = Result<T, impl Into<BusError>>>,
) -> Result<T, BusError> {
    let outcome = tokio::time::timeout(OPERATION_TIMEOUT, operation).await;
    outcome.map_err(|_| unavailable("no answer"))?.map_err(Into::into)
}

fn unavailable(reason: impl ToString) -> BusError {
    BusError::Unavailable(reason.to_string())
}

/// A broker answers an oversized message by closing the connection, with no word of why.
fn check_size(body: &[u8], limit: usize) -> Result<(), BusError> {
    if body.len() > limit { Err(BusError::TooLarge { bytes: body.len(), limit }) } else { Ok(()) }
}

/// The parts of a TrustGraph queue id.
struct QueueId<'a> {
    class: &'a str,
    space: &'a str,
    name: &'a str,
}

impl<'a> QueueId<'a> {
    fn parse(queue: &'a str) -> Result<Self, BusError> {
        match queue.splitn(3, ':').collect::<Vec<_>>()[..] {
            [class @ ("flow" | "request" | "response" | "notify"), space, name] => {
                Ok(Self { class, space, name })
            }
            _ => Err(BusError::Invalid(format!(
                "{queue:?} is neither a queue id such as flow:tg:NAME \
                 nor a topic such as persistent://public/default/NAME"
            ))),
        }
    }

    /// As TrustGraph reads an id on RabbitMQ and Kafka: a bare name is one of its flow queues.
    /// So is the last part of a Pulsar topic.
    fn parse_loosely(queue: &'a str) -> Result<Self, BusError> {
        let flow_queue = |name| Self { class: "flow", space: "tg", name };
        match queue.split_once("://") {
            Some((_, path)) => Ok(flow_queue(path.rsplit('/').next().unwrap_or(path))),
            None if !queue.is_empty() && !queue.contains(':') => Ok(flow_queue(queue)),
            None => Self::parse(queue),
        }
    }

    fn dotted(&self) -> String {
        format!("{}.{}.{}", self.space, self.class, self.name)
    }

    fn is_persistent(&self) -> bool {
        self.class == "flow"
    }
}
