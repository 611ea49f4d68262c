//! The clients that all publishers and subscriptions share: one producer, and one that makes topics.

use std::ffi::CString;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{DeliveryFuture, FutureProducer, FutureRecord, Producer};
use rdkafka::{ClientConfig, ClientContext};

use super::settings::KafkaSettings;
use super::topic::Topic;
use super::topic_id::{self, TopicId};
use crate::bus::{BusError, Properties, unavailable};

/// The longest wait for the answer to a question about topics.
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// After this a send fails, so that its caller sees the outage and logs it. The library would try for five minutes.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// A new topic takes a moment to reach every broker.
const NEW_TOPIC_LOOKS: usize = 100;
const NEW_TOPIC_PAUSE: Duration = Duration::from_millis(50);
/// As a count of partitions or replicas.
const BROKERS_DEFAULT: i32 = -1;

pub(super) struct Cluster {
    /// How to reach the brokers.
    pub access: ClientConfig,
    max_message_bytes: usize,
    size_advice: &'static str,
    producer: Mutex<FutureProducer<LastFault>>,
    last_fault: LastFault,
    admin: AdminClient<DefaultClientContext>,
}

/// Why a connection last failed. Operations only time out, and the library tells the cause here.
#[derive(Clone, Default)]
struct LastFault(Arc<Mutex<Option<String>>>);

impl ClientContext for LastFault {
    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            *lock(&self.0) = Some(reason.to_owned());
        }
    }
}

impl Cluster {
    pub fn new(settings: KafkaSettings, max_message_bytes: usize) -> Result<Self, BusError> {
        // Otherwise OpenSSL frees its state at exit, under the library's running threads.
        openssl_sys::init();
        let size_advice = settings.size_advice;
        let access = access(settings);
        let last_fault = LastFault::default();
        let invalid = |error| BusError::Invalid(format!("Kafka's settings cannot work: {error}"));
        Ok(Self {
            producer: Mutex::new(
                producer(&access, max_message_bytes, &last_fault).map_err(invalid)?,
            ),
            admin: access.create().map_err(invalid)?,
            access,
            max_message_bytes,
            size_advice,
            last_fault,
        })
    }

    /// None if there is no such topic yet.
    pub async fn partitions(&self, topic: &str) -> Result<Vec<i32>, BusError> {
        let producer = lock(&self.producer).clone();
        let name = topic.to_owned();
        let ask = move || producer.client().fetch_metadata(Some(&name), REQUEST_TIMEOUT);
        let metadata = blocking(ask).await?.map_err(|error| self.explain(error))?;
        *lock(&self.last_fault.0) = None;
        let Some(found) = metadata.topics().first() else { return Ok(Vec::new()) };
        if found.error().map(Into::into) == Some(RDKafkaErrorCode::TopicAuthorizationFailed) {
            return Err(unavailable(format!("it allows this user no access to the topic {topic}")));
        }
        Ok(found.partitions().iter().map(|partition| partition.id()).collect())
    }

    /// None if there is no such topic.
    pub async fn topic_id(&self, topic: &str) -> Result<Option<TopicId>, BusError> {
        let producer = lock(&self.producer).clone();
        let name = CString::new(topic).map_err(unavailable)?;
        let ask = move || topic_id::fetch(producer.client(), &name, REQUEST_TIMEOUT);
        blocking(ask).await?.map_err(|error| self.explain(error))
    }

    /// The offset of a partition's oldest record, and the one after its newest.
    pub async fn offsets(&self, topic: &str, partition: i32) -> Result<Range<i64>, BusError> {
        let producer = lock(&self.producer).clone();
        let name = topic.to_owned();
        let ask = move || producer.client().fetch_watermarks(&name, partition, REQUEST_TIMEOUT);
        let (oldest, end) = blocking(ask).await?.map_err(|error| self.explain(error))?;
        Ok(oldest..end)
    }

    /// Makes the topic if it is missing, and gives its partitions.
    pub async fn ensure(&self, topic: &Topic) -> Result<Vec<i32>, BusError> {
        for look in 0..NEW_TOPIC_LOOKS {
            let partitions = self.partitions(&topic.name).await?;
            if !partitions.is_empty() {
                return Ok(partitions);
            }
            if look == 0 {
                self.create(topic).await?;
            }
            tokio::time::sleep(NEW_TOPIC_PAUSE).await;
        }
        Err(unavailable(format!("the topic {} has not appeared", topic.name)))
    }

    async fn create(&self, topic: &Topic) -> Result<(), BusError> {
        let retention = topic.retention.settings();
        let size = self.max_message_bytes.to_string();
        let mut new =
            NewTopic::new(&topic.name, BROKERS_DEFAULT, TopicReplication::Fixed(BROKERS_DEFAULT))
                .set("max.message.bytes", &size);
        for (name, value) in &retention {
            new = new.set(name, value);
        }
        let creation = self.admin.create_topics([&new], &admin_options());
        match creation.await.map_err(|error| self.explain(error))?.pop() {
            Some(Err((name, code))) if code != RDKafkaErrorCode::TopicAlreadyExists => {
                Err(unavailable(format!("it will not make the topic {name}: {code}")))
            }
            _ => Ok(()),
        }
    }

    /// The broker refuses if the group still has members.
    pub async fn delete_group(&self, name: &str) {
        let deletion = self.admin.delete_groups(&[name], &admin_options());
        let _ = deletion.await;
    }

    pub fn enqueue(
        &self,
        topic: &str,
        key: Option<&str>,
        body: &[u8],
        properties: &Properties,
    ) -> KafkaResult<DeliveryFuture> {
        let mut producer = lock(&self.producer);
        // A producer that has lost track of its sequence numbers never recovers.
        if producer.client().fatal_error().is_some() {
            *producer = self::producer(&self.access, self.max_message_bytes, &self.last_fault)?;
        }
        let mut headers = OwnedHeaders::new();
        for (key, value) in properties {
            headers = headers.insert(Header { key, value: Some(value) });
        }
        let record = FutureRecord { key, ..FutureRecord::to(topic).payload(body).headers(headers) };
        producer.send_result(record).map_err(|(error, _)| error)
    }

    pub async fn confirm(&self, enqueued: KafkaResult<DeliveryFuture>) -> Result<(), BusError> {
        let outcome = enqueued?.await.map_err(|_| unavailable("the producer was replaced"))?;
        outcome.map(drop).map_err(|(error, _)| self.explain(error))
    }

    /// A broker that takes less than it was said to is an outage: every long document would fail.
    fn explain(&self, error: KafkaError) -> BusError {
        if error.rdkafka_error_code() == Some(RDKafkaErrorCode::MessageSizeTooLarge) {
            let Self { max_message_bytes, size_advice, .. } = self;
            return unavailable(format!(
                "a topic takes less than {max_message_bytes} bytes in a message; {size_advice}"
            ));
        }
        unavailable(lock(&self.last_fault.0).clone().unwrap_or_else(|| error.to_string()))
    }
}

fn access(settings: KafkaSettings) -> ClientConfig {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", settings.bootstrap_servers);
    config.set("client.id", "quire");
    config.set("security.protocol", settings.security_protocol);
    config.set("sasl.mechanism", settings.sasl_mechanism.as_deref().unwrap_or("PLAIN"));
    if let Some(username) = settings.sasl_username {
        config.set("sasl.username", username);
    }
    if let Some(password) = settings.sasl_password {
        config.set("sasl.password", password);
    }
    // `probe` looks where the common systems keep their certificates.
    let authorities =
        settings.authorities.map_or("probe".into(), |file| file.display().to_string());
    config.set("ssl.ca.location", authorities);
    // A topic that a broker makes unasked has the wrong retention and size.
    config.set("allow.auto.create.topics", "false");
    config.set("enable.metrics.push", "false");
    config
}

fn producer(
    access: &ClientConfig,
    max_message_bytes: usize,
    last_fault: &LastFault,
) -> KafkaResult<FutureProducer<LastFault>> {
    let mut config = access.clone();
    // Idempotence also waits for all replicas, and keeps the order through retries.
    config.set("enable.idempotence", "true");
    config.set("message.max.bytes", max_message_bytes.to_string());
    config.set("message.timeout.ms", SEND_TIMEOUT.as_millis().to_string());
    config.set("linger.ms", "0");
    // Java's and Python's clients choose the same partition for a key.
    config.set("partitioner", "murmur2_random");
    config.create_with_context(last_fault.clone())
}

fn admin_options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(REQUEST_TIMEOUT))
}

pub(super) async fn blocking<T: Send + 'static>(
    call: impl FnOnce() -> T + Send + 'static,
) -> Result<T, BusError> {
    tokio::task::spawn_blocking(call).await.map_err(unavailable)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
