//! What a flow needs of a message broker.
//!
//! A queue is named by its TrustGraph id, `class:topicspace:name`, which each broker maps in its own way.

mod pulsar;

use async_trait::async_trait;

pub use self::pulsar::{DEFAULT_MAX_MESSAGE_BYTES, PulsarBus};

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
    /// Ties a reply to its request.
    pub request_id: Option<String>,
    /// The broker's own name for this message.
    pub message_id: String,
}

/// Messages that the broker can only take back together, as the members of a Pulsar batch.
#[derive(Debug)]
pub struct Delivery {
    pub messages: Vec<Message>,
    pub receipt: Receipt,
}

/// Acknowledges a whole delivery, on the subscription that it came from.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Receipt(u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    /// Each message goes to one subscriber, and is kept until acknowledged. Little is fetched ahead.
    Work,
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
    async fn keep_for(&self, queue: &str, name: &str) -> Result<(), BusError> {
        self.subscribe(queue, name, Sharing::Work).await?.close().await;
        Ok(())
    }
}

#[async_trait]
pub trait Publisher: Send + Sync {
    /// Returns once the broker has confirmed the message. Messages leave in the order of the calls.
    async fn send(&self, body: Vec<u8>, request_id: Option<&str>) -> Result<(), BusError>;
}

#[async_trait]
pub trait Subscription: Send {
    /// Safe to cancel. After an error the subscription is spent: subscribe again.
    async fn receive(&mut self) -> Result<Delivery, BusError>;

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError>;

    /// Stops receiving. The broker keeps the subscription and all that is unacknowledged.
    async fn close(self: Box<Self>);

    /// Deletes the subscription and its backlog, unless it has other subscribers.
    async fn delete(self: Box<Self>);
}
