//! The consumer of one partition, or of a topic that has none. It hands over entries as they are stored.
//!
//! It subscribes again by itself after a lost connection, as when its topic moves to another broker.
//! All that is unacknowledged then comes again.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use pulsar::message::Message as Frame;
use pulsar::proto::base_command::Type;
use pulsar::proto::command_ack::AckType;
use pulsar::proto::{
    BaseCommand, CommandAck, CommandCloseConsumer, CommandFlow,
    CommandRedeliverUnacknowledgedMessages, CommandSubscribe, CommandUnsubscribe, MessageIdData,
};
use pulsar::{Payload, SubType};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use super::client::Client;
use super::connection::{Connection, command};
use crate::bus::{BusError, in_time, unavailable};

/// A connection has one consumer, and one request at a time.
const CONSUMER_ID: u64 = 0;
const REQUEST_ID: u64 = 0;
/// Messages fetched ahead on a broadcast queue, where the broker drops what has no room.
const BROADCAST_PREFETCH: u32 = 10_000;
/// A broker that is silent for a whole period after a ping is given up.
const PING_PERIOD: Duration = Duration::from_secs(30);
/// A topic that is moving refuses for a moment. A longer outage is the caller's to log.
const SUBSCRIBE_TRIES: usize = 3;
const SUBSCRIBE_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Membership {
    pub client: Arc<Client>,
    /// The place of this consumer among those of its subscription.
    pub index: usize,
    pub topic: String,
    pub subscription: String,
    pub is_broadcast: bool,
}

/// A message, a piece of one, or a batch of them.
pub(super) struct Arrival {
    /// As in [`Membership::index`].
    pub partition: usize,
    pub id: MessageIdData,
    pub payload: Payload,
}

/// An error is a consumer's last word.
pub(super) type Arrivals = mpsc::Sender<Result<Arrival, BusError>>;

#[derive(Clone, Copy)]
pub(super) enum Leaving {
    KeepSubscription,
    DeleteSubscription,
}

enum Order {
    Send(Box<BaseCommand>),
    Leave(Leaving, oneshot::Sender<()>),
}

/// The consumer ends when this is dropped.
pub(super) struct Partition(mpsc::UnboundedSender<Order>);

impl Partition {
    pub async fn subscribe(membership: Membership, arrivals: Arrivals) -> Result<Self, BusError> {
        let consumer = Consumer::subscribe(&membership).await?;
        let (sender, orders) = mpsc::unbounded_channel();
        tokio::spawn(consume(consumer, membership, orders, arrivals));
        Ok(Self(sender))
    }

    pub fn acknowledge(&self, id: MessageIdData) -> Result<(), BusError> {
        let ack = CommandAck {
            consumer_id: CONSUMER_ID,
            ack_type: AckType::Individual.into(),
            message_id: vec![id],
            ..CommandAck::default()
        };
        self.send(BaseCommand { ack: Some(ack), ..command(Type::Ack) })
    }

    /// Has the broker deliver an entry again.
    pub fn recall(&self, id: MessageIdData) -> Result<(), BusError> {
        let redelivery = CommandRedeliverUnacknowledgedMessages {
            consumer_id: CONSUMER_ID,
            message_ids: vec![id],
            ..Default::default()
        };
        self.send(BaseCommand {
            redeliver_unacknowledged_messages: Some(redelivery),
            ..command(Type::RedeliverUnacknowledgedMessages)
        })
    }

    /// Returns once the broker has answered, and so has had every earlier acknowledgement.
    pub async fn leave(&self, leaving: Leaving) {
        let (done, left) = oneshot::channel();
        // Either fails only if the consumer has ended already.
        let _ = self.0.send(Order::Leave(leaving, done));
        let _ = left.await;
    }

    fn send(&self, command: BaseCommand) -> Result<(), BusError> {
        let order = Order::Send(Box::new(command));
        self.0.send(order).map_err(|_| unavailable("the connection was lost"))
    }
}

async fn consume(
    mut consumer: Consumer,
    membership: Membership,
    mut orders: mpsc::UnboundedReceiver<Order>,
    arrivals: Arrivals,
) {
    while let Err(error) = consumer.run(&mut orders, &arrivals).await {
        tracing::debug!("subscribing to {} again: {error}", membership.topic);
        drop(consumer);
        sleep(SUBSCRIBE_PAUSE).await;
        // Subscribing would bring back the topic of a flow that has been stopped meanwhile.
        if orders.is_closed() {
            return;
        }
        consumer = match Consumer::subscribe(&membership).await {
            Ok(consumer) => consumer,
            Err(error) => {
                drop(orders);
                let _ = arrivals.send(Err(error)).await;
                return;
            }
        };
    }
}

/// One connection's worth of a consumer.
struct Consumer {
    connection: Connection,
    index: usize,
    /// Each still holds its permits, so the broker sends no more than the prefetch.
    fetched: VecDeque<Arrival>,
}

impl Consumer {
    async fn subscribe(membership: &Membership) -> Result<Self, BusError> {
        let mut tries = 1;
        loop {
            let broker = membership.client.look_up(&membership.topic).await?;
            let subscribing = async {
                let connection = Connection::open(&broker, &membership.client.settings).await?;
                Self::subscribe_on(connection, membership).await
            };
            match in_time(subscribing).await {
                Err(_) if tries < SUBSCRIBE_TRIES => sleep(SUBSCRIBE_PAUSE).await,
                outcome => return outcome,
            }
            tries += 1;
        }
    }

    async fn subscribe_on(
        connection: Connection,
        membership: &Membership,
    ) -> Result<Self, BusError> {
        let Membership { index, topic, subscription, is_broadcast, .. } = membership;
        let kind = if *is_broadcast { SubType::Exclusive } else { SubType::Shared };
        let subscribe = Some(CommandSubscribe {
            topic: topic.clone(),
            subscription: subscription.clone(),
            sub_type: kind.into(),
            consumer_id: CONSUMER_ID,
            request_id: REQUEST_ID,
            consumer_name: Some("quire".into()),
            durable: Some(!is_broadcast),
            ..CommandSubscribe::default()
        });
        let mut consumer = Self { connection, index: *index, fetched: VecDeque::new() };
        consumer.connection.send(BaseCommand { subscribe, ..command(Type::Subscribe) }).await?;
        consumer.connection.await_answer(Type::Success).await?;
        consumer.permit(if *is_broadcast { BROADCAST_PREFETCH } else { 1 }).await?;
        // Permits get no answer, and a broadcast that comes before them is dropped.
        consumer.connection.ping().await?;
        for frame in consumer.connection.await_answer(Type::Pong).await? {
            consumer.keep_entry(frame);
        }
        Ok(consumer)
    }

    /// `Ok` once it is no longer wanted.
    async fn run(
        &mut self,
        orders: &mut mpsc::UnboundedReceiver<Order>,
        arrivals: &Arrivals,
    ) -> Result<(), BusError> {
        let mut pings = interval_at(Instant::now() + PING_PERIOD, PING_PERIOD);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut was_heard = true;
        loop {
            tokio::select! {
                biased;
                order = orders.recv() => match order {
                    Some(Order::Send(command)) => self.connection.send(*command).await?,
                    Some(Order::Leave(leaving, _done)) => {
                        if let Err(error) = self.leave(leaving).await {
                            tracing::debug!("the subscription was not left: {error}");
                        }
                        return Ok(());
                    }
                    None => return Ok(()),
                },
                Ok(place) = arrivals.reserve(), if !self.fetched.is_empty() => {
                    let arrival = self.fetched.pop_front().expect("it is not empty");
                    // The broker takes a permit for each member of a batch.
                    let members = arrival.payload.metadata.num_messages_in_batch().max(1);
                    place.send(Ok(arrival));
                    self.permit(members.unsigned_abs()).await?;
                }
                frame = self.connection.receive() => {
                    let frame = frame?;
                    was_heard = true;
                    self.connection.react(&frame.command).await?;
                    self.keep_entry(frame);
                }
                _ = pings.tick() => {
                    if !std::mem::take(&mut was_heard) {
                        return Err(unavailable("no answer"));
                    }
                    self.connection.ping().await?;
                }
            }
        }
    }

    fn keep_entry(&mut self, frame: Frame) {
        if let (Some(message), Some(payload)) = (frame.command.message, frame.payload) {
            let arrival = Arrival { partition: self.index, id: message.message_id, payload };
            self.fetched.push_back(arrival);
        }
    }

    async fn permit(&mut self, message_permits: u32) -> Result<(), BusError> {
        let flow = Some(CommandFlow { consumer_id: CONSUMER_ID, message_permits });
        self.connection.send(BaseCommand { flow, ..command(Type::Flow) }).await
    }

    async fn leave(&mut self, leaving: Leaving) -> Result<(), BusError> {
        let (consumer_id, request_id) = (CONSUMER_ID, REQUEST_ID);
        let request = match leaving {
            Leaving::KeepSubscription => BaseCommand {
                close_consumer: Some(CommandCloseConsumer { consumer_id, request_id }),
                ..command(Type::CloseConsumer)
            },
            Leaving::DeleteSubscription => BaseCommand {
                unsubscribe: Some(CommandUnsubscribe { consumer_id, request_id }),
                ..command(Type::Unsubscribe)
            },
        };
        self.connection.send(request).await?;
        in_time(self.connection.await_answer(Type::Success)).await.map(drop)
    }
}
