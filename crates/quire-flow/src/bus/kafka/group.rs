//! A member of a consumer group, which commits each partition only up to its oldest unfinished record.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use rdkafka::consumer::{
    BaseConsumer, CommitMode, Consumer, ConsumerContext, Rebalance, StreamConsumer,
};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{ClientContext, Message as _, Offset, TopicPartitionList};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::cluster::{Cluster, blocking};
use super::consumer::{self, OpenConsumer, is_passing, message_of};
use super::joined_topic::JoinedTopic;
use super::ledger::Ledger;
use super::topic::Topic;
use crate::bus::{BusError, Delivery, Receipt, Subscription};

/// How long a killed member's partitions lie idle, and how soon the others hear of a rebalance.
const SESSION_TIMEOUT_MS: &str = "10000";
const HEARTBEAT_MS: &str = "1000";
/// How long a busy member may go without polling. Polling pauses partitions, which throws away what
/// was fetched ahead, so a member that is busy for a moment does not.
const POLL_RESPITE: Duration = Duration::from_secs(1);

pub(super) struct GroupMember {
    cluster: Arc<Cluster>,
    topic: JoinedTopic,
    group: String,
    consumer: OpenConsumer<Assignments>,
    assignments: mpsc::UnboundedReceiver<BTreeSet<i32>>,
    ledgers: BTreeMap<i32, Ledger>,
    paused: BTreeSet<i32>,
    /// Records that were read while the caller was busy: one for each partition.
    waiting: VecDeque<Delivery>,
    last_poll: Instant,
    receipts: u64,
}

/// Passes on the partitions that each rebalance leaves us.
struct Assignments(mpsc::UnboundedSender<BTreeSet<i32>>);

impl ClientContext for Assignments {}

impl ConsumerContext for Assignments {
    /// Every rebalance first revokes all partitions, so only what follows says which are really gone.
    fn post_rebalance(&self, _: &BaseConsumer<Self>, rebalance: &Rebalance) {
        if let Rebalance::Assign(list) = rebalance {
            let _ = self.0.send(list.elements().iter().map(|entry| entry.partition()).collect());
        }
    }
}

impl GroupMember {
    pub async fn join(
        cluster: &Arc<Cluster>,
        topic: &Topic,
        group: &str,
    ) -> Result<Self, BusError> {
        cluster.ensure(topic).await?;
        let joined = JoinedTopic::find(cluster, &topic.name).await?;
        let mut config = consumer::config(cluster, group);
        // The Python decoder's only assignor. Without it a group that it shares could not form.
        config.set("partition.assignment.strategy", "roundrobin");
        config.set("session.timeout.ms", SESSION_TIMEOUT_MS);
        config.set("heartbeat.interval.ms", HEARTBEAT_MS);
        let (sender, assignments) = mpsc::unbounded_channel();
        let consumer = OpenConsumer::new(&config, Assignments(sender))?;
        consumer.subscribe(&[&topic.name])?;
        Ok(Self {
            cluster: cluster.clone(),
            topic: joined,
            group: group.to_owned(),
            consumer,
            assignments,
            ledgers: BTreeMap::new(),
            paused: BTreeSet::new(),
            waiting: VecDeque::new(),
            last_poll: Instant::now(),
            receipts: 0,
        })
    }

    /// Takes part in the group until something happens. Gives a new record, if it was that, and its partition.
    async fn poll(&mut self) -> Result<Option<(i32, Delivery)>, BusError> {
        if self.ledgers.values().any(Ledger::has_uncommitted) {
            self.commit_positions().await?;
        }
        let polled = tokio::select! {
            biased;
            Some(partitions) = self.assignments.recv() => Err(partitions),
            outcome = self.topic.look_again() => return outcome.map(|()| None),
            record = self.consumer.recv() => Ok(record.map(|record| {
                let timestamp = record.timestamp().to_millis();
                (record.partition(), record.offset(), timestamp, message_of(&record))
            })),
        };
        self.last_poll = Instant::now();
        let (partition, offset, timestamp, message) = match polled {
            Ok(Ok(record)) => record,
            Ok(Err(error)) if is_passing(&error) => return Ok(None),
            Ok(Err(error)) => return Err(error.into()),
            Err(partitions) => return self.keep_only(&partitions).map(|()| None),
        };
        self.receipts += 1;
        let receipt = Receipt(self.receipts);
        let ledger = self.ledgers.entry(partition).or_default();
        let Some(withdrawal) = ledger.read(offset, timestamp, receipt) else { return Ok(None) };
        if ledger.is_too_far_ahead() {
            self.pause(partition)?;
        }
        let delivery =
            Delivery { withdrawal: Some(withdrawal), ..Delivery::new(vec![message], receipt) };
        Ok(Some((partition, delivery)))
    }

    fn keep_only(&mut self, partitions: &BTreeSet<i32>) -> Result<(), BusError> {
        tracing::info!("reading partitions {partitions:?} of {}", self.topic.name);
        for (_, ledger) in
            self.ledgers.extract_if(.., |partition, _| !partitions.contains(partition))
        {
            ledger.withdraw();
        }
        // A pause outlives the assignment, and the partition may come back later.
        for partition in self.paused.extract_if(.., |partition| !partitions.contains(partition)) {
            self.consumer.resume(&list(&self.topic.name, partition))?;
        }
        Ok(())
    }

    /// Only for a partition that has just given a record: the library resumes after the last one that it gave.
    fn pause(&mut self, partition: i32) -> Result<(), BusError> {
        self.paused.insert(partition);
        Ok(self.consumer.pause(&list(&self.topic.name, partition))?)
    }

    fn resume_those_with_room(&mut self) -> Result<(), BusError> {
        let has_room =
            |partition: &i32| !self.ledgers.get(partition).is_some_and(Ledger::is_too_far_ahead);
        for partition in self.paused.extract_if(.., has_room) {
            self.consumer.resume(&list(&self.topic.name, partition))?;
        }
        Ok(())
    }

    /// A commit can fail, as in a rebalance. The ledger then still knows its records, and the next poll tries again.
    async fn commit_positions(&mut self) -> Result<(), BusError> {
        // A commit gives only its topic's name, so a place in the old topic would pass over records of the new.
        if !self.topic.is_confirmed().await? {
            return Ok(());
        }
        let moved = self.ledgers.iter_mut().filter(|(_, ledger)| ledger.has_uncommitted());
        for (&partition, ledger) in moved {
            let (consumer, topic) = (self.consumer.share(), self.topic.name.clone());
            let position = ledger.position();
            if blocking(move || commit(&consumer, &topic, partition, position)).await?.is_ok() {
                ledger.forget_finished();
            }
        }
        Ok(())
    }

    async fn poll_while_busy(&mut self) -> Result<std::convert::Infallible, BusError> {
        tokio::time::sleep_until(self.last_poll + POLL_RESPITE).await;
        loop {
            if let Some((partition, delivery)) = self.poll().await? {
                self.waiting.push_back(delivery);
                self.pause(partition)?;
            }
        }
    }
}

#[async_trait]
impl Subscription for GroupMember {
    async fn receive(&mut self) -> Result<Delivery, BusError> {
        if let Some(delivery) = self.waiting.pop_front() {
            return Ok(delivery);
        }
        self.resume_those_with_room()?;
        loop {
            if let Some((_, delivery)) = self.poll().await? {
                return Ok(delivery);
            }
        }
    }

    /// A member that does not poll holds up every rebalance, and is thrown out after five minutes.
    async fn lost(&mut self) -> BusError {
        let Err(error) = self.poll_while_busy().await;
        error
    }

    /// A receipt of a partition that has gone to another member changes nothing.
    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        if self.ledgers.values_mut().any(|ledger| ledger.finish(receipt)) {
            // Even if no position has moved: on a replaced topic this must fail, or the work is done again.
            self.commit_positions().await?;
        }
        Ok(())
    }

    async fn close(self: Box<Self>) {
        self.consumer.close().await;
    }

    async fn delete(self: Box<Self>) {
        self.consumer.close().await;
        self.cluster.delete_group(&self.group).await;
    }
}

/// Blocks until the broker answers. It would take a commit for another member's partition too.
fn commit(
    consumer: &StreamConsumer<Assignments>,
    topic: &str,
    partition: i32,
    position: i64,
) -> KafkaResult<()> {
    if consumer.assignment()?.find_partition(topic, partition).is_none() {
        return Err(KafkaError::ConsumerCommit(RDKafkaErrorCode::RebalanceInProgress));
    }
    let mut positions = TopicPartitionList::new();
    positions.add_partition_offset(topic, partition, Offset::Offset(position))?;
    consumer.commit(&positions, CommitMode::Sync)
}

fn list(topic: &str, partition: i32) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    list.add_partition(topic, partition);
    list
}
