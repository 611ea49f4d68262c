//! What every Kafka consumer of ours has in common.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::consumer::{ConsumerContext, StreamConsumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::{BorrowedMessage, Header, Headers, Message as _};
use tokio::sync::oneshot;

use super::cluster::Cluster;
use crate::bus::{BusError, Message};

/// How much is fetched ahead, besides one record of any size. The library's default is 64 MB.
const PREFETCH_KILOBYTES: &str = "1024";
/// The pause before a full prefetch queue is looked at again. The default of a second would set the pace.
const FULL_QUEUE_PAUSE_MS: &str = "20";
/// The wait for leaving the group. A stop must not hang on a broker that is down.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(3);

/// The library's consumer blocks when it is dropped, so this one ends on a thread of its own.
pub(super) struct OpenConsumer<C: ConsumerContext + 'static>(Option<Arc<StreamConsumer<C>>>);

pub(super) fn config(cluster: &Cluster, group: &str) -> ClientConfig {
    let mut config = cluster.access.clone();
    config.set("group.id", group);
    // A group that has never committed must not skip what came before it.
    config.set("auto.offset.reset", "earliest");
    // The library would commit its last position again on leaving, even to a topic that was made anew.
    config.set("enable.auto.commit", "false");
    config.set("enable.auto.offset.store", "false");
    config.set("queued.max.messages.kbytes", PREFETCH_KILOBYTES);
    config.set("fetch.queue.backoff.ms", FULL_QUEUE_PAUSE_MS);
    config
}

impl<C: ConsumerContext> OpenConsumer<C> {
    pub fn new(config: &ClientConfig, context: C) -> Result<Self, BusError> {
        Ok(Self(Some(Arc::new(config.create_with_context(context)?))))
    }

    /// For a call that blocks, on a thread that may.
    pub fn share(&self) -> Arc<StreamConsumer<C>> {
        self.0.clone().expect("it is taken only on closing")
    }

    pub async fn close(mut self) {
        let _ = tokio::time::timeout(LEAVE_TIMEOUT, self.start_closing()).await;
    }

    fn start_closing(&mut self) -> oneshot::Receiver<()> {
        let consumer = self.0.take();
        let (done, closed) = oneshot::channel();
        if consumer.is_some() {
            std::thread::spawn(move || {
                drop(consumer);
                drop(done);
            });
        }
        closed
    }
}

impl<C: ConsumerContext> Deref for OpenConsumer<C> {
    type Target = StreamConsumer<C>;

    fn deref(&self) -> &Self::Target {
        self.0.as_ref().expect("it is taken only on closing")
    }
}

impl<C: ConsumerContext> Drop for OpenConsumer<C> {
    fn drop(&mut self) {
        self.start_closing();
    }
}

/// The library connects again by itself, and goes on where it was.
pub(super) fn is_passing(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{AllBrokersDown, BrokerTransportFailure, OperationTimedOut, Resolve};
    matches!(
        error,
        KafkaError::MessageConsumption(
            AllBrokersDown | BrokerTransportFailure | OperationTimedOut | Resolve
        )
    )
}

pub(super) fn message_of(record: &BorrowedMessage) -> Message {
    let text = |header: Header<&[u8]>| {
        Some((header.key.to_owned(), str::from_utf8(header.value?).ok()?.to_owned()))
    };
    Message {
        body: record.payload().unwrap_or_default().to_vec(),
        properties: record.headers().into_iter().flat_map(Headers::iter).filter_map(text).collect(),
        fault: None,
        message_id: format!(
            "{}:{}:{}",
            record.partition(),
            record.offset(),
            record.timestamp().to_millis().unwrap_or_default()
        ),
    }
}
