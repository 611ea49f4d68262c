//! A lasting copy of a group's commits, in a compacted topic.
//!
//! Kafka forgets the commits of a group that has had no member for a week. The group would then read
//! its whole topic again, and could not tell records that expired unread from those that it had read.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::Cluster;
use super::reader::TopicReader;
use super::topic::{Retention, Topic};
use super::topic_id::TopicId;
use crate::bus::{BusError, Properties};

const TOPIC: &str = "tg.flow.quire-offsets";

/// Those of one group on one topic. A record's body is its key, a space and the offset.
pub(super) struct Bookmarks {
    cluster: Arc<Cluster>,
    /// A key is this and the partition's number.
    key_start: String,
}

impl Bookmarks {
    /// `None` if they cannot be kept. The group's own commits then have to do.
    pub async fn open(cluster: &Arc<Cluster>, group: &str, topic: TopicId) -> Option<Self> {
        // Without an id, a place in a deleted topic would pass over records of its successor.
        if !topic.is_known() {
            return None;
        }
        if let Err(error) = cluster.ensure(&bookmarks_topic()).await {
            tracing::warn!(
                "the group {group} will start from its oldest record if Kafka forgets its commits: {error}"
            );
            return None;
        }
        Some(Self { cluster: cluster.clone(), key_start: format!("{group} {topic} ") })
    }

    /// Does not wait. A bookmark that is lost leaves an earlier one, which only repeats some work.
    pub fn write(&self, partition: i32, offset: i64) {
        let key = format!("{}{partition}", self.key_start);
        let body = format!("{key} {offset}");
        drop(self.cluster.enqueue(TOPIC, Some(&key), body.as_bytes(), &Properties::new()));
    }

    /// The last offset that was written for each partition.
    pub async fn read(&self) -> Result<BTreeMap<i32, i64>, BusError> {
        let mut records = TopicReader::of_old(&self.cluster, &bookmarks_topic(), TOPIC).await?;
        let mut offsets = BTreeMap::new();
        while let Some(record) = records.next_old().await? {
            offsets.extend(self.parse(&record.body));
        }
        Ok(offsets)
    }

    fn parse(&self, body: &[u8]) -> Option<(i32, i64)> {
        let own_part = str::from_utf8(body).ok()?.strip_prefix(&self.key_start)?;
        let (partition, offset) = own_part.split_once(' ')?;
        Some((partition.parse().ok()?, offset.parse().ok()?))
    }
}

fn bookmarks_topic() -> Topic {
    Topic { name: TOPIC.into(), retention: Retention::LastOfEachKey }
}
