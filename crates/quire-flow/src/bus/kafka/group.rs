//! A member of a consumer group, which commits each partition only up to its oldest unfinished record.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext, Rebalance, StreamConsumer};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{ClientContext, Message as _, Offset, TopicPartitionList};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::bookmarks::Bookmarks;
use super::cluster::{Cluster, blocking};
use super::commits;
use super::consumer::{self, OpenConsumer, is_passing, message_of};
use super::joined_topic::JoinedTopic;
use super::ledger::Ledger;
use super::topic::Topic;
use crate::bus::{BusError, Delivery, Fault, Message, Receipt, Subscription};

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
    bookmarks: Option<Bookmarks>,
    assignments: mpsc::UnboundedReceiver<BTreeSet<i32>>,
    ledgers: BTreeMap<i32, Ledger>,
    paused: BTreeSet<i32>,
    /// Kept here while the broker is asked what lay before it, so that a cancelled poll loses nothing.
    arrival: Option<Arrival>,
    /// Records that were read while the caller was busy: one or two for each partition.
    waiting: VecDeque<Delivery>,
    last_poll: Instant,
    receipts: u64,
}

struct Arrival {
    partition: i32,
    /// `None` at the partition's end.
    record: Option<Record>,
}

struct Record {
    offset: i64,
    timestamp: Option<i64>,
    message: Message,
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
        let partitions = cluster.ensure(topic).await?;
        let joined = JoinedTopic::find(cluster, &topic.name).await?;
        let mut config = consumer::config(cluster, group);
        // The Python decoder's only assignor. Without it a group that it shares could not form.
        config.set("partition.assignment.strategy", "roundrobin");
        config.set("session.timeout.ms", SESSION_TIMEOUT_MS);
        config.set("heartbeat.interval.ms", HEARTBEAT_MS);
        // A partition whose records have all expired shows nothing else.
        config.set("enable.partition.eof", "true");
        let (sender, assignments) = mpsc::unbounded_channel();
        let consumer = OpenConsumer::new(&config, Assignments(sender))?;
        let member = Self {
            cluster: cluster.clone(),
            bookmarks: Bookmarks::open(cluster, group, joined.id).await,
            topic: joined,
            group: group.to_owned(),
            consumer,
            assignments,
            ledgers: BTreeMap::new(),
            paused: BTreeSet::new(),
            arrival: None,
            waiting: VecDeque::new(),
            last_poll: Instant::now(),
            receipts: 0,
        };
        member.restore_commits(partitions).await?;
        member.consumer.subscribe(&[&topic.name])?;
        Ok(member)
    }

    /// Commits the bookmarks of the partitions whose commits the broker has forgotten.
    async fn restore_commits(&self, partitions: Vec<i32>) -> Result<(), BusError> {
        let Some(bookmarks) = &self.bookmarks else { return Ok(()) };
        let committed = self.fetch_commits(partitions.clone()).await?;
        let mut forgotten = BTreeSet::new();
        for partition in partitions.into_iter().filter(|it| !committed.contains_key(it)) {
            if self.cluster.offsets(&self.topic.name, partition).await?.end > 0 {
                forgotten.insert(partition);
            }
        }
        if forgotten.is_empty() {
            return Ok(());
        }
        let mut offsets = bookmarks.read().await?;
        offsets.retain(|partition, _| forgotten.contains(partition));
        if offsets.is_empty() {
            return Ok(());
        }
        tracing::info!("the group {} has no commits, and goes on from {offsets:?}", self.group);
        let (consumer, topic) = (self.consumer.share(), self.topic.name.clone());
        match blocking(move || commits::store(&consumer, &topic, offsets)).await? {
            // Another replica has joined first, and has done this.
            Err(KafkaError::ConsumerCommit(RDKafkaErrorCode::UnknownMemberId)) => Ok(()),
            stored => Ok(stored?),
        }
    }

    async fn fetch_commits(&self, partitions: Vec<i32>) -> Result<BTreeMap<i32, i64>, BusError> {
        let (consumer, topic) = (self.consumer.share(), self.topic.name.clone());
        Ok(blocking(move || commits::fetch(&consumer, &topic, &partitions)).await??)
    }

    /// Takes part in the group until something happens. Gives a new record, if it was that, and its partition.
    async fn poll(&mut self) -> Result<Option<(i32, Delivery)>, BusError> {
        if self.ledgers.values().any(Ledger::has_uncommitted) {
            self.commit_positions().await?;
        }
        if self.arrival.is_none() {
            self.arrival = self.next_arrival().await?;
        }
        let Some(Arrival { partition, record }) = &self.arrival else { return Ok(None) };
        let (partition, offset) = (*partition, record.as_ref().map(|record| record.offset));
        if let Some(offsets) = self.expired_before(partition, offset).await? {
            return Ok(Some((partition, self.deliver_expired(partition, offsets))));
        }
        match self.arrival.take().and_then(|arrival| arrival.record) {
            Some(record) => Ok(self.deliver(partition, record)?.map(|it| (partition, it))),
            None => self.note_end(partition).map(|()| None),
        }
    }

    async fn next_arrival(&mut self) -> Result<Option<Arrival>, BusError> {
        let polled = tokio::select! {
            biased;
            Some(partitions) = self.assignments.recv() => Err(partitions),
            () = self.topic.next_look() => return self.topic.look_again().await.map(|()| None),
            polled = self.consumer.recv() => Ok(polled.map(|record| Arrival {
                partition: record.partition(),
                record: Some(Record {
                    offset: record.offset(),
                    timestamp: record.timestamp().to_millis(),
                    message: message_of(&record),
                }),
            })),
        };
        self.last_poll = Instant::now();
        match polled {
            Ok(Ok(arrival)) => Ok(Some(arrival)),
            Ok(Err(KafkaError::PartitionEOF(partition))) => {
                Ok(Some(Arrival { partition, record: None }))
            }
            Ok(Err(error)) if is_passing(&error) => Ok(None),
            Ok(Err(error)) => Err(error.into()),
            Err(partitions) => self.keep_only(&partitions).map(|()| None),
        }
    }

    /// The offsets that were deleted unread before the record at `offset`, or before the partition's
    /// end. The library passes over them without a word.
    async fn expired_before(
        &self,
        partition: i32,
        offset: Option<i64>,
    ) -> Result<Option<Range<i64>>, BusError> {
        let read_to = self.ledgers.get(&partition).map_or(0, Ledger::read_to);
        if offset.is_some_and(|offset| offset <= read_to) {
            return Ok(None);
        }
        let oldest = self.cluster.offsets(&self.topic.name, partition).await?.start;
        let end = oldest.min(offset.unwrap_or(oldest));
        if end <= read_to {
            return Ok(None);
        }
        let committed = self.fetch_commits(vec![partition]).await?.remove(&partition);
        let start = read_to.max(committed.unwrap_or(0));
        Ok((start < end).then_some(start..end))
    }

    fn deliver_expired(&mut self, partition: i32, offsets: Range<i64>) -> Delivery {
        let receipt = self.next_receipt();
        let ledger = self.ledgers.entry(partition).or_default();
        let withdrawal = Some(ledger.read_expired(offsets.clone(), receipt));
        let message = Message {
            message_id: format!("{partition}:{}:0", offsets.start),
            fault: Some(Fault::Expired { partition, offsets }),
            ..Message::default()
        };
        Delivery { withdrawal, ..Delivery::new(vec![message], receipt) }
    }

    /// `None` if the record has been read before.
    fn deliver(&mut self, partition: i32, record: Record) -> Result<Option<Delivery>, BusError> {
        let Record { offset, timestamp, message } = record;
        let receipt = self.next_receipt();
        let ledger = self.ledgers.entry(partition).or_default();
        let Some(withdrawal) = ledger.read(offset, timestamp, receipt) else { return Ok(None) };
        if ledger.is_too_far_ahead() {
            self.pause(partition)?;
        }
        Ok(Some(Delivery { withdrawal: Some(withdrawal), ..Delivery::new(vec![message], receipt) }))
    }

    /// A transaction's marker has an offset too. Left uncommitted, it would one day count as an expired record.
    fn note_end(&mut self, partition: i32) -> Result<(), BusError> {
        let positions = self.consumer.position()?;
        let position = positions.find_partition(&self.topic.name, partition).map(|it| it.offset());
        if let (Some(Offset::Offset(offset)), Some(ledger)) =
            (position, self.ledgers.get_mut(&partition))
        {
            ledger.skip_to(offset);
        }
        Ok(())
    }

    fn next_receipt(&mut self) -> Receipt {
        self.receipts += 1;
        Receipt(self.receipts)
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
                if let Some(bookmarks) = &self.bookmarks {
                    bookmarks.write(partition, position);
                }
            }
        }
        Ok(())
    }

    async fn poll_while_busy(&mut self) -> Result<std::convert::Infallible, BusError> {
        tokio::time::sleep_until(self.last_poll + POLL_RESPITE).await;
        loop {
            if let Some((partition, delivery)) = self.poll().await? {
                let is_expiry = delivery.messages.iter().any(|message| message.fault.is_some());
                self.waiting.push_back(delivery);
                // A partition can be paused only just after a record.
                if !is_expiry {
                    self.pause(partition)?;
                }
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
    commits::store(consumer, topic, [(partition, position)])
}

fn list(topic: &str, partition: i32) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    list.add_partition(topic, partition);
    list
}
