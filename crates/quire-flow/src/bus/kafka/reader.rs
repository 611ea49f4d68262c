//! Reads all partitions of a topic outside any group, so it commits nothing and leaves nothing behind.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use rdkafka::consumer::{Consumer, DefaultConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult};
use rdkafka::{Message as _, Offset, TopicPartitionList};

use super::cluster::{Cluster, REQUEST_TIMEOUT, blocking};
use super::consumer::{self, OpenConsumer, is_passing, message_of};
use super::joined_topic::JoinedTopic;
use super::topic::Topic;
use crate::bus::{BusError, Delivery, Message, Receipt, Subscription, in_time};

pub(super) struct TopicReader {
    consumer: OpenConsumer<DefaultConsumerContext>,
    topic: JoinedTopic,
    /// For each partition that is not yet read to its end, where it ended when the reader was opened.
    ends: BTreeMap<i32, i64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Oldest,
    End,
}

impl TopicReader {
    /// It gets every record that is written after this returns.
    pub async fn of_new(
        cluster: &Arc<Cluster>,
        topic: &Topic,
        name: &str,
    ) -> Result<Self, BusError> {
        Self::open(cluster, topic, name, Start::End).await
    }

    /// For [`TopicReader::next_old`].
    pub async fn of_old(
        cluster: &Arc<Cluster>,
        topic: &Topic,
        name: &str,
    ) -> Result<Self, BusError> {
        Self::open(cluster, topic, name, Start::Oldest).await
    }

    async fn open(
        cluster: &Arc<Cluster>,
        topic: &Topic,
        name: &str,
        start: Start,
    ) -> Result<Self, BusError> {
        let partitions = cluster.ensure(topic).await?;
        // The library wants a group's name even of a consumer that joins none.
        let mut config = consumer::config(cluster, name);
        config.set("enable.partition.eof", (start == Start::Oldest).to_string());
        let reader = Self {
            consumer: OpenConsumer::new(&config, DefaultConsumerContext)?,
            topic: JoinedTopic::find(cluster, &topic.name).await?,
            ends: BTreeMap::new(),
        };
        let topic = topic.name.clone();
        Ok(blocking(move || reader.assign(&topic, &partitions, start)).await??)
    }

    fn assign(mut self, topic: &str, partitions: &[i32], start: Start) -> KafkaResult<Self> {
        let mut assignment = TopicPartitionList::new();
        for &partition in partitions {
            let (oldest, end) =
                self.consumer.fetch_watermarks(topic, partition, REQUEST_TIMEOUT)?;
            let first = if start == Start::Oldest { oldest } else { end };
            assignment.add_partition_offset(topic, partition, Offset::Offset(first))?;
            if first < end {
                self.ends.insert(partition, end);
            }
        }
        self.consumer.assign(&assignment)?;
        Ok(self)
    }

    /// The next record of those that were there when the reader was opened.
    pub async fn next_old(&mut self) -> Result<Option<Message>, BusError> {
        while !self.ends.is_empty() {
            let polled = async { Ok::<_, BusError>(self.consumer.recv().await) };
            let ended_partition = match in_time(polled).await? {
                Ok(record) => match self.ends.get(&record.partition()) {
                    Some(end) if record.offset() < *end => return Ok(Some(message_of(&record))),
                    _ => record.partition(),
                },
                Err(KafkaError::PartitionEOF(partition)) => partition,
                Err(error) => return Err(error.into()),
            };
            self.ends.remove(&ended_partition);
        }
        Ok(None)
    }
}

#[async_trait]
impl Subscription for TopicReader {
    async fn receive(&mut self) -> Result<Delivery, BusError> {
        loop {
            let polled = tokio::select! {
                biased;
                () = self.topic.next_look() => {
                    self.topic.look_again().await?;
                    continue;
                }
                polled = self.consumer.recv() => polled,
            };
            match polled {
                Ok(record) => return Ok(Delivery::new(vec![message_of(&record)], Receipt(0))),
                Err(error) if is_passing(&error) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn lost(&mut self) -> BusError {
        std::future::pending().await
    }

    async fn acknowledge(&mut self, _: Receipt) -> Result<(), BusError> {
        Ok(())
    }

    async fn close(self: Box<Self>) {
        self.consumer.close().await;
    }

    async fn delete(self: Box<Self>) {
        self.close().await;
    }
}
