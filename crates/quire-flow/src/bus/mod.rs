//! What a flow needs of a message broker.
//!
//! A queue is named by its TrustGraph id, `class:topicspace:name`, which each broker maps in its own way.

mod pulsar;
mod rabbitmq;

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;

pub use self::pulsar::{PulsarBus, PulsarSettings, RefusalLogger};
pub use self::rabbitmq::{RabbitBus, RabbitSettings};

/// Pulsar's default `maxMessageSize`, which its client library does not reveal. RabbitMQ's is larger.
pub const DEFAULT_MAX_MESSAGE_BYTES: usize = 5 * 1024 * 1024;
/// Bytes left free in each message for its properties and the broker's own metadata.
const HEADER_BYTES: usize = 1024;
/// Longer than the Pulsar library's own 30 s, so that it only ends an operation that hangs.
const OPERATION_TIMEOUT: Duration = Duration::from_secs(45);

/// Pulsar's properties, or RabbitMQ's headers.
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
#[derive(Debug)]
pub struct Message {
    pub body: Vec<u8>,
    pub properties: Properties,
    /// Set if its sender cut a message up.
    pub piece: Option<Piece>,
    /// The broker's own name for this message.
    pub message_id: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// From 1.
    pub number: i32,
    pub count: i32,
}

/// Messages that the broker can only take back together, as the members of a Pulsar batch.
#[derive(Debug)]
pub struct Delivery {
    pub messages: Vec<Message>,
    pub receipt: Receipt,
}

/// Acknowledges a whole delivery, on the subscription that it came from. A delivery that comes
/// again on that subscription has the same receipt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Receipt(u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    /// Each message goes to one subscriber, and is kept until acknowledged. Little is fetched beyond
    /// the deliveries that the subscriber can have `in_hand`.
    Work { in_hand: u16 },
    /// Each message goes to every subscriber that is listening. Read it promptly, or it is dropped.
    Broadcast,
}

#[async_trait]
pub trait Bus: Send + Sync {
    /// The longest body that can be sent.
    fn max_message_bytes(&self) -> usize;

    /// Fails if this broker can make nothing of the queue id.
    fn check_queue(&self, queue: &str) -> Result<(), BusError>;

    /// Connects on first use, and again after a failure.
    fn publisher(&self, queue: &str) -> Box<dyn Publisher>;

    /// A subscription that did not exist starts at the next message.
    async fn subscribe(
        &self,
        queue: &str,
        name: &str,
        sharing: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError>;

    /// Makes the queue keep its messages for a subscriber that may come later.
    async fn keep_for(&self, queue: &str, name: &str) -> Result<(), BusError>;
}

#[async_trait]
pub trait Publisher: Send + Sync {
    /// Returns once the broker has confirmed the message. Messages leave in the order of the calls.
    async fn send(&self, body: Vec<u8>, properties: Properties) -> Result<(), BusError>;
}

#[async_trait]
pub trait Subscription: Send {
    /// Safe to cancel. After an error the subscription is spent: subscribe again.
    async fn receive(&mut self) -> Result<Delivery, BusError>;

    /// Returns once the broker has taken back what is unacknowledged, for a caller that is too
    /// busy to `receive`. Safe to cancel.
    async fn lost(&mut self) -> BusError;

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError>;

    /// Stops receiving. The broker keeps the subscription and all that is unacknowledged.
    async fn close(self: Box<Self>);

    /// Deletes the subscription and its backlog, unless it has other subscribers.
    async fn delete(self: Box<Self>);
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

    fn is_persistent(&self) -> bool {
        self.class == "flow"
    }
}
