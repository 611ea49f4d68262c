//! The bus on Apache Kafka. A queue id is a topic, and a subscription for work is a consumer group.

mod cluster;
mod consumer;
mod group;
mod joined_topic;
mod ledger;
mod reader;
mod review;
mod topic_id;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use quire_engine::content_id;
use tokio::sync::Mutex;

use self::cluster::Cluster;
use self::group::GroupMember;
use self::reader::Reader;
use self::review::KafkaReview;
use super::{
    Bus, BusError, HEADER_BYTES, Properties, Publisher, QueueId, Review, Sharing, Subscription,
    check_size, unavailable,
};

const MOST_TOPIC_LETTERS: usize = 249;
/// How long TrustGraph has its flows' topics keep a record, and its services' topics.
const FLOW_RETENTION: Duration = Duration::from_secs(7 * 24 * 3600);
const SERVICE_RETENTION: Duration = Duration::from_secs(300);
/// A longer key is replaced by its hash, so that it fits the room left beside a body.
const MOST_KEY_BYTES: usize = 512;

pub struct KafkaSettings {
    /// `HOST:PORT`, or several with commas.
    pub bootstrap_servers: String,
    /// `PLAINTEXT`, `SSL`, `SASL_PLAINTEXT` or `SASL_SSL`.
    pub security_protocol: String,
    pub sasl_mechanism: Option<String>,
    pub sasl_username: Option<String>,
    pub sasl_password: Option<String>,
    /// Certificates in PEM, trusted in place of the system's.
    pub authorities: Option<PathBuf>,
    /// The program's own advice for a broker that takes smaller messages than it was said to.
    pub size_advice: &'static str,
}

pub struct KafkaBus {
    cluster: Arc<Cluster>,
    max_body_bytes: usize,
}

impl KafkaBus {
    /// Checks the settings, and starts to connect in the background.
    pub fn new(settings: KafkaSettings, max_message_bytes: usize) -> Result<Self, BusError> {
        Ok(Self {
            cluster: Arc::new(Cluster::new(settings, max_message_bytes)?),
            max_body_bytes: max_message_bytes.saturating_sub(HEADER_BYTES),
        })
    }
}

#[async_trait]
impl Bus for KafkaBus {
    fn max_message_bytes(&self) -> usize {
        self.max_body_bytes
    }

    fn check_queue(&self, queue: &str) -> Result<(), BusError> {
        Topic::of(queue).map(drop)
    }

    async fn ping(&self, queue: &str) -> Result<(), BusError> {
        self.cluster.partitions(&Topic::of(queue)?.name).await.map(drop)
    }

    fn publisher(&self, queue: &str) -> Box<dyn Publisher> {
        Box::new(KafkaPublisher {
            cluster: self.cluster.clone(),
            queue: queue.to_owned(),
            max_body_bytes: self.max_body_bytes,
            has_topic: Mutex::new(false),
        })
    }

    async fn subscribe(
        &self,
        queue: &str,
        name: &str,
        sharing: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError> {
        let topic = Topic::of(queue)?;
        Ok(match sharing {
            Sharing::Work { .. } => Box::new(GroupMember::join(&self.cluster, &topic, name).await?),
            Sharing::Broadcast => Box::new(Reader::of_new(&self.cluster, &topic, name).await?),
        })
    }

    /// A new group starts at the oldest record, so the topic is all that is needed.
    async fn keep_for(&self, queue: &str, _name: &str) -> Result<(), BusError> {
        self.cluster.ensure(&Topic::of(queue)?).await.map(drop)
    }

    async fn keep_for_review(&self, queue: &str, _name: &str) -> Result<(), BusError> {
        self.cluster.ensure(&Topic::lasting(queue)?).await.map(drop)
    }

    async fn review(&self, queue: &str, name: &str) -> Result<Box<dyn Review>, BusError> {
        Ok(Box::new(KafkaReview::begin(&self.cluster, queue, name).await?))
    }
}

struct Topic {
    name: String,
    /// What is asked for if the topic has to be made. `None` is for ever.
    retention: Option<Duration>,
}

impl Topic {
    fn of(queue: &str) -> Result<Self, BusError> {
        let id = QueueId::parse_loosely(queue)?;
        // `%` comes from our own escapes of a workspace's name.
        let name = id.dotted().replace(':', ".").replace('%', "_");
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
        if name.len() > MOST_TOPIC_LETTERS || !name.chars().all(is_allowed) {
            return Err(BusError::Invalid(format!(
                "{name:?} cannot be a Kafka topic, which has at most {MOST_TOPIC_LETTERS} ASCII \
                 letters, digits, dots, underscores and hyphens"
            )));
        }
        let retention = if id.is_persistent() { FLOW_RETENTION } else { SERVICE_RETENTION };
        Ok(Self { name, retention: Some(retention) })
    }

    fn lasting(queue: &str) -> Result<Self, BusError> {
        Ok(Self { retention: None, ..Self::of(queue)? })
    }
}

struct KafkaPublisher {
    cluster: Arc<Cluster>,
    queue: String,
    max_body_bytes: usize,
    /// Whether the topic has been seen since the last failure. The lock keeps sends in order.
    has_topic: Mutex<bool>,
}

#[async_trait]
impl Publisher for KafkaPublisher {
    async fn send(
        &self,
        body: Vec<u8>,
        properties: Properties,
        key: Option<&str>,
    ) -> Result<(), BusError> {
        check_size(&body, self.max_body_bytes)?;
        let topic = Topic::of(&self.queue)?;
        let hash =
            key.filter(|key| key.len() > MOST_KEY_BYTES).map(|key| content_id(key.as_bytes()));
        let key = hash.as_deref().or(key);
        let mut has_topic = self.has_topic.lock().await;
        if !*has_topic {
            self.cluster.ensure(&topic).await?;
            *has_topic = true;
        }
        let confirmation = self.cluster.enqueue(&topic.name, key, &body, &properties);
        drop(has_topic);
        drop(body);
        let confirmed = self.cluster.confirm(confirmation).await;
        if confirmed.is_err() {
            *self.has_topic.lock().await = false;
        }
        confirmed
    }
}

impl From<rdkafka::error::KafkaError> for BusError {
    fn from(error: rdkafka::error::KafkaError) -> Self {
        unavailable(error)
    }
}

#[cfg(test)]
mod tests {
    use super::Topic;
    use crate::failures_queue;

    #[test]
    fn queue_ids_map_to_topics_as_in_trustgraph() {
        for (queue, topic) in [
            ("flow:tg:document-load:default:f1", "tg.flow.document-load.default.f1"),
            ("request:tg:librarian:w", "tg.request.librarian.w"),
            ("documents", "tg.flow.documents"),
            ("persistent://public/default/in", "tg.flow.in"),
            (&failures_queue("a:b"), "tg.flow.document-failures.a_3Ab"),
        ] {
            assert_eq!(Topic::of(queue).unwrap().name, topic);
        }
        for queue in ["", "flow:tg:two words", "flow:tg:żółw", &"long".repeat(62)] {
            assert!(Topic::of(queue).is_err(), "{queue}");
        }
    }
}
