//! A group's committed offsets in one topic. Every call here blocks until the broker answers.

use std::collections::BTreeMap;

use rdkafka::consumer::{CommitMode, Consumer, ConsumerContext, StreamConsumer};
use rdkafka::error::KafkaResult;
use rdkafka::{Offset, TopicPartitionList};

use super::cluster::REQUEST_TIMEOUT;

/// Leaves out the partitions that have no commit.
pub(super) fn fetch(
    consumer: &StreamConsumer<impl ConsumerContext>,
    topic: &str,
    partitions: &[i32],
) -> KafkaResult<BTreeMap<i32, i64>> {
    let mut asked = TopicPartitionList::new();
    for &partition in partitions {
        asked.add_partition(topic, partition);
    }
    let mut offsets = BTreeMap::new();
    for entry in consumer.committed_offsets(asked, REQUEST_TIMEOUT)?.elements() {
        entry.error()?;
        if let Offset::Offset(offset) = entry.offset() {
            offsets.insert(entry.partition(), offset);
        }
    }
    Ok(offsets)
}

/// The broker takes this from any member, whatever its partitions. From a consumer that has not
/// joined, it takes it only while the group is empty.
pub(super) fn store(
    consumer: &StreamConsumer<impl ConsumerContext>,
    topic: &str,
    offsets: impl IntoIterator<Item = (i32, i64)>,
) -> KafkaResult<()> {
    let mut positions = TopicPartitionList::new();
    for (partition, offset) in offsets {
        positions.add_partition_offset(topic, partition, Offset::Offset(offset))?;
    }
    consumer.commit(&positions, CommitMode::Sync)
}
