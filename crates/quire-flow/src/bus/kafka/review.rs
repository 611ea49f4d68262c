//! A review of a Kafka topic, which notes the offsets that it acknowledges in a second topic.
//!
//! A group's commit would not do: it cannot pass over one record and take the next, and it expires after a week.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;

use super::cluster::Cluster;
use super::reader::TopicReader;
use super::topic::Topic;
use crate::bus::{BusError, Delivery, Properties, Receipt, Review, Subscription};

pub(super) struct KafkaReview {
    cluster: Arc<Cluster>,
    records: TopicReader,
    notes_topic: String,
    /// The ids of the records that earlier reviews acknowledged.
    acknowledged: HashSet<Vec<u8>>,
    /// The ids of the records given out. A receipt is a place in this list.
    given: Vec<String>,
}

impl KafkaReview {
    pub async fn begin(cluster: &Arc<Cluster>, queue: &str, name: &str) -> Result<Self, BusError> {
        let notes_topic = notes_topic(queue, name)?;
        let mut notes = TopicReader::of_old(cluster, &notes_topic, name).await?;
        let mut acknowledged = HashSet::new();
        while let Some(note) = notes.next_old().await? {
            acknowledged.insert(note.body);
        }
        Ok(Self {
            cluster: cluster.clone(),
            records: TopicReader::of_old(cluster, &Topic::lasting(queue)?, name).await?,
            notes_topic: notes_topic.name,
            acknowledged,
            given: Vec::new(),
        })
    }
}

/// The review's name goes first, where it cannot be taken for a part of a workspace's name.
fn notes_topic(queue: &str, name: &str) -> Result<Topic, BusError> {
    Topic::lasting(&format!("flow:{name}:{}", Topic::of(queue)?.name))
}

#[async_trait]
impl Review for KafkaReview {
    async fn next(&mut self) -> Result<Option<Delivery>, BusError> {
        while let Some(message) = self.records.next_old().await? {
            if !self.acknowledged.contains(message.message_id.as_bytes()) {
                let receipt = Receipt(self.given.len() as u64);
                self.given.push(message.message_id.clone());
                return Ok(Some(Delivery::new(vec![message], receipt)));
            }
        }
        Ok(None)
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        let note = self.given[receipt.0 as usize].as_bytes();
        let enqueued = self.cluster.enqueue(&self.notes_topic, None, note, &Properties::new());
        self.cluster.confirm(enqueued).await
    }

    async fn close(self: Box<Self>) {
        Box::new(self.records).close().await;
    }
}
