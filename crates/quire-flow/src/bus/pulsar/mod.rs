//! The bus on Apache Pulsar.
//!
//! The client library is told to give up early, so that callers see an outage, log it and back off.

mod pieces;
mod refusal;
mod subscription;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use pulsar::{
    Authentication, ConnectionRetryOptions, ConsumerOptions, OperationRetryOptions, Producer,
    ProducerOptions, Pulsar, SubType, TokioExecutor,
};
use tokio::sync::Mutex;
use tokio::time::timeout;

pub use self::refusal::RefusalLogger;
use self::subscription::PulsarSubscription;
use super::{
    Bus, BusError, Delivery, HEADER_BYTES, OPERATION_TIMEOUT, Properties, Publisher, QueueId,
    Receipt, Review, Sharing, Subscription, check_size, in_time, unavailable,
};

/// Messages fetched ahead on a broadcast queue, where the broker drops what has no room.
const BROADCAST_PREFETCH: u32 = 10_000;
/// A subscription that is silent for this long has no more messages.
const REVIEW_QUIET: Duration = Duration::from_secs(2);
const ONE_AT_A_TIME: Sharing = Sharing::Work { in_hand: 1, joined_bytes: 0 };

pub struct PulsarSettings {
    pub url: String,
    pub token: Option<String>,
    /// Certificates in PEM, trusted besides the public authorities.
    pub authorities: Option<Vec<u8>>,
}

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
            client: Arc::new(Client { settings, current: Mutex::new(None) }),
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
        let topic = topic_of(queue)?;
        let ask = |pulsar: Pulsar<TokioExecutor>| async move { pulsar.lookup_topic(topic).await };
        self.client.run(ask).await.map(drop)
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
        let topic = topic_of(queue)?;
        let is_broadcast = sharing == Sharing::Broadcast;
        let kind = if is_broadcast { SubType::Exclusive } else { SubType::Shared };
        let prefetch = if is_broadcast { BROADCAST_PREFETCH } else { 1 };
        let options = ConsumerOptions {
            durable: Some(!is_broadcast),
            receiver_queue_size: Some(prefetch),
            ..ConsumerOptions::default()
        };
        let subscribe = |pulsar: Pulsar<TokioExecutor>| {
            pulsar
                .consumer()
                .with_topic(topic)
                .with_subscription(name)
                .with_subscription_type(kind)
                .with_batch_size(prefetch)
                .with_options(options)
                .build()
        };
        let joined_bytes = match sharing {
            Sharing::Work { joined_bytes, .. } => joined_bytes,
            Sharing::Broadcast => 0,
        };
        Ok(Box::new(PulsarSubscription::new(self.client.run(subscribe).await?, joined_bytes)))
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

/// The connection pool that all publishers and subscriptions share.
struct Client {
    settings: PulsarSettings,
    current: Mutex<Option<Pulsar<TokioExecutor>>>,
}

impl Client {
    async fn run<T, F>(
        &self,
        operation: impl FnOnce(Pulsar<TokioExecutor>) -> F,
    ) -> Result<T, BusError>
    where
        F: Future<Output = Result<T, pulsar::Error>>,
    {
        let pulsar = self.connect().await?;
        let Ok(outcome) = timeout(OPERATION_TIMEOUT, operation(pulsar)).await else {
            // A pool waits for ever on a connection whose opening was cancelled. Start afresh.
            *self.current.lock().await = None;
            return Err(unavailable("no answer"));
        };
        Ok(outcome?)
    }

    async fn connect(&self) -> Result<Pulsar<TokioExecutor>, BusError> {
        let mut current = self.current.lock().await;
        if let Some(pulsar) = &*current {
            return Ok(pulsar.clone());
        }
        let mut builder = Pulsar::builder(&self.settings.url, TokioExecutor)
            .with_connection_retry_options(ConnectionRetryOptions {
                max_retries: 0,
                ..ConnectionRetryOptions::default()
            })
            .with_operation_retry_options(OperationRetryOptions {
                max_retries: Some(2),
                retry_delay: Duration::from_millis(500),
                ..OperationRetryOptions::default()
            });
        if let Some(authorities) = &self.settings.authorities {
            builder = builder.with_certificate_chain(authorities.clone());
        }
        if let Some(token) = &self.settings.token {
            let data = token.clone().into_bytes();
            builder = builder.with_auth(Authentication { name: "token".into(), data });
        }
        let pulsar = in_time(builder.build()).await?;
        Ok(current.insert(pulsar).clone())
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
