//! The bus on Apache Kafka. A queue id is a topic, and a subscription for work is a consumer group.

mod bookmarks;
mod cluster;
mod commits;
mod consumer;
mod group;
mod joined_topic;
mod ledger;
mod reader;
mod review;
mod settings;
mod topic;
mod topic_id;

use std::sync::Arc;

use async_trait::async_trait;
use quire_engine::content_id;
use tokio::sync::Mutex;

use self::cluster::Cluster;
use self::group::GroupMember;
use self::reader::TopicReader;
use self::review::KafkaReview;
pub use self::settings::KafkaSettings;
use self::topic::Topic;
use super::{
    Bus, BusError, HEADER_BYTES, Properties, Publisher, Review, Sharing, Subscription, check_size,
    unavailable,
};

/// A longer key is replaced by its hash, so that it fits the room left beside a body.
const MOST_KEY_BYTES: usize = 512;

type TopicOf = fn(&str) -> Result<Topic, BusError>;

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

    fn publisher_of(&self, queue: &str, topic_of: TopicOf) -> Box<dyn Publisher> {
        Box::new(KafkaPublisher {
            cluster: self.cluster.clone(),
            queue: queue.to_owned(),
            topic_of,
            max_body_bytes: self.max_body_bytes,
            has_topic: Mutex::new(false),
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
        self.publisher_of(queue, Topic::of)
    }

    fn lasting_publisher(&self, queue: &str) -> Box<dyn Publisher> {
        self.publisher_of(queue, Topic::lasting)
    }

    async fn subscribe(
        &self,
        queue: &str,
        name: &str,
        sharing: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError> {
        let cluster = &self.cluster;
        Ok(match sharing {
            Sharing::Work { .. } => {
                Box::new(GroupMember::join(cluster, &Topic::lasting(queue)?, name).await?)
            }
            Sharing::Broadcast => {
                Box::new(TopicReader::of_new(cluster, &Topic::of(queue)?, name).await?)
            }
        })
    }

    /// A new group starts at the oldest record, so the topic is all that is needed.
    async fn keep_for(&self, queue: &str, _name: &str) -> Result<(), BusError> {
        self.cluster.ensure(&Topic::lasting(queue)?).await.map(drop)
    }

    async fn review(&self, queue: &str, name: &str) -> Result<Box<dyn Review>, BusError> {
        Ok(Box::new(KafkaReview::begin(&self.cluster, queue, name).await?))
    }
}

struct KafkaPublisher {
    cluster: Arc<Cluster>,
    queue: String,
    topic_of: TopicOf,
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
        let topic = (self.topic_of)(&self.queue)?;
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
