//! The bus on Apache Pulsar.

mod client;
mod connection;
mod partition;
mod pieces;
mod refusal;
mod subscription;
mod unpack;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use pulsar::{Producer, ProducerOptions, Pulsar, TokioExecutor};
use tokio::sync::Mutex;
use tokio::time::timeout;

use self::client::Client;
pub use self::client::PulsarSettings;
pub use self::refusal::RefusalLogger;
use self::subscription::{MOST_REPLY_BYTES, PulsarSubscription};
use super::{
    Bus, BusError, Delivery, HEADER_BYTES, Properties, Publisher, QueueId, Receipt, Review,
    Sharing, Subscription, check_size, in_time,
};

/// A subscription that is silent for this long has no more messages.
const REVIEW_QUIET: Duration = Duration::from_secs(2);
const ONE_AT_A_TIME: Sharing = Sharing::Work { in_hand: 1, joined_bytes: MOST_REPLY_BYTES };

pub struct PulsarBus {
    client: Arc<Client>,
    max_body_bytes: usize,
}

impl PulsarBus {
    /// Checks the URL. Nothing connects until it is needed.
    pub fn new(settings: PulsarSettings, max_message_bytes: usize) -> Result<Self, BusError> {
        let url = &settings.url;
        let host = url.strip_prefix("pulsar://").or_else(|| url.strip_prefix("pulsar+ssl://"));
        if host.is_none_or(|host| host.is_empty() || host.contains([',', '@'])) {
            return Err(BusError::Invalid(
                "the Pulsar URL must be pulsar://HOST:PORT or pulsar+ssl://HOST:PORT".into(),
            ));
        }
        Ok(Self {
            client: Arc::new(Client::new(settings)),
            max_body_bytes: max_message_bytes.saturating_sub(HEADER_BYTES),
        })
    }
}

#[async_trait]
impl Bus for PulsarBus {
    fn max_message_bytes(&self) -> usize {
        self.max_body_bytes
    }

    fn check_queue(&self, queue: &str) -> Result<(), BusError> {
        topic_of(queue).map(drop)
    }

    async fn ping(&self, queue: &str) -> Result<(), BusError> {
        self.client.look_up(&topic_of(queue)?).await.map(drop)
    }

    fn publisher(&self, queue: &str) -> Box<dyn Publisher> {
        Box::new(PulsarPublisher {
            client: self.client.clone(),
            queue: queue.to_owned(),
            max_body_bytes: self.max_body_bytes,
            producer: Mutex::new(None),
        })
    }

    async fn subscribe(
        &self,
        queue: &str,
        name: &str,
        sharing: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError> {
        Ok(Box::new(PulsarSubscription::open(&self.client, topic_of(queue)?, name, sharing).await?))
    }

    async fn keep_for(&self, queue: &str, name: &str) -> Result<(), BusError> {
        self.subscribe(queue, name, ONE_AT_A_TIME).await?.close().await;
        Ok(())
    }

    async fn review(&self, queue: &str, name: &str) -> Result<Box<dyn Review>, BusError> {
        Ok(Box::new(PulsarReview(self.subscribe(queue, name, ONE_AT_A_TIME).await?)))
    }
}

struct PulsarReview(Box<dyn Subscription>);

#[async_trait]
impl Review for PulsarReview {
    async fn next(&mut self) -> Result<Option<Delivery>, BusError> {
        timeout(REVIEW_QUIET, self.0.receive()).await.ok().transpose()
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        self.0.acknowledge(receipt).await
    }

    async fn close(self: Box<Self>) {
        self.0.close().await;
    }
}

struct PulsarPublisher {
    client: Arc<Client>,
    queue: String,
    max_body_bytes: usize,
    producer: Mutex<Option<Producer<TokioExecutor>>>,
}

impl PulsarPublisher {
    async fn enqueue(
        &self,
        message: pulsar::producer::Message,
    ) -> Result<pulsar::producer::SendFuture, BusError> {
        let mut slot = self.producer.lock().await;
        // Taken out, so that a failure or a cancellation leaves no doubtful producer behind.
        let mut producer = match slot.take() {
            Some(producer) => producer,
            None => {
                let topic = topic_of(&self.queue)?;
                let options =
                    ProducerOptions { block_queue_if_full: true, ..ProducerOptions::default() };
                let create = |pulsar: Pulsar<TokioExecutor>| {
                    pulsar.producer().with_topic(topic).with_options(options).build()
                };
                self.client.run(create).await?
            }
        };
        let confirmation = in_time(producer.send_non_blocking(message)).await?;
        *slot = Some(producer);
        Ok(confirmation)
    }
}

#[async_trait]
impl Publisher for PulsarPublisher {
    async fn send(
        &self,
        body: Vec<u8>,
        properties: Properties,
        _key: Option<&str>,
    ) -> Result<(), BusError> {
        check_size(&body, self.max_body_bytes)?;
        let message = pulsar::producer::Message {
            payload: body,
            properties: properties.into_iter().collect(),
            ..Default::default()
        };
        let confirmed = in_time(self.enqueue(message).await?).await;
        if confirmed.is_err() {
            *self.producer.lock().await = None;
        }
        confirmed.map(drop)
    }
}

fn topic_of(queue: &str) -> Result<String, BusError> {
    if queue.contains("://") {
        return Ok(queue.to_owned());
    }
    let id @ QueueId { class, space, name } = QueueId::parse(queue)?;
    let persistence = if id.is_persistent() { "persistent" } else { "non-persistent" };
    Ok(format!("{persistence}://{space}/{class}/{name}"))
}

#[cfg(test)]
mod tests {
    use super::topic_of;

    #[test]
    fn queue_ids_map_to_topics_as_in_trustgraph() {
        for (queue, topic) in [
            ("flow:tg:document-load:w:f1", "persistent://tg/flow/document-load:w:f1"),
            ("request:tg:librarian:w", "non-persistent://tg/request/librarian:w"),
            ("notify:tg:config", "non-persistent://tg/notify/config"),
            ("persistent://public/default/in", "persistent://public/default/in"),
        ] {
            assert_eq!(topic_of(queue).unwrap(), topic);
        }
        for queue in ["", "documents", "flow:tg", "queue:tg:documents"] {
            assert!(topic_of(queue).is_err(), "{queue}");
        }
    }
}
