//! The bus on RabbitMQ. A queue id is a fanout exchange, and a subscription a queue bound to it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use lapin::options::{
    BasicConsumeOptions, ExchangeDeclareOptions, QueueDeclareOptions, QueueDeleteOptions,
};
use lapin::types::{AMQPValue, FieldTable, ShortString};
use lapin::uri::{AMQPAuthority, AMQPUri, AMQPUserInfo};
use lapin::{Acker, BasicProperties, Channel, Connection, Consumer, ExchangeKind};
use tokio::sync::Mutex;

use super::{
    Bus, BusError, Delivery, HEADER_BYTES, Message, Properties, Publisher, QueueId, Receipt,
    Review, Sharing, Subscription, check_size, in_time, unavailable,
};

const TRANSIENT: u8 = 1;
const PERSISTENT: u8 = 2;
const REPLY_SUCCESS: u16 = 200;
/// A stop must not hang on a broker that is down.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);
/// How often a busy subscriber looks at its channel, which costs no traffic.
const LOSS_CHECK: Duration = Duration::from_millis(250);

pub struct RabbitSettings {
    pub host: String,
    pub port: u16,
    pub vhost: String,
    pub username: String,
    pub password: String,
}

pub struct RabbitBus {
    /// The broker stops reading from a connection that sends too fast, so acknowledgements have their own.
    sending: Arc<Client>,
    receiving: Client,
    max_body_bytes: usize,
}

impl RabbitBus {
    /// Nothing connects until it is needed.
    pub fn new(settings: RabbitSettings, max_message_bytes: usize) -> Self {
        let RabbitSettings { host, port, vhost, username, password } = settings;
        let authority = AMQPAuthority { userinfo: AMQPUserInfo { username, password }, host, port };
        let client = || Client {
            address: AMQPUri {
                authority: authority.clone(),
                vhost: vhost.clone(),
                ..AMQPUri::default()
            },
            current: Mutex::new(None),
        };
        Self {
            sending: Arc::new(client()),
            receiving: client(),
            max_body_bytes: max_message_bytes.saturating_sub(HEADER_BYTES),
        }
    }

    /// Declares a subscription's queue; with no name, one that ends with its subscriber.
    async fn bind(
        &self,
        queue: &str,
        name: Option<&str>,
    ) -> Result<(Channel, ShortString), BusError> {
        let exchange = Exchange::of(queue)?;
        let channel = self.receiving.channel(&exchange).await?;
        let options = match name {
            Some(_) => {
                QueueDeclareOptions { durable: exchange.is_persistent, ..Default::default() }
            }
            None => {
                QueueDeclareOptions { exclusive: true, auto_delete: true, ..Default::default() }
            }
        };
        let name = name.map(|name| format!("{}.{name}", exchange.name)).unwrap_or_default();
        let name = in_time(channel.queue_declare(short(&name)?, options, FieldTable::default()))
            .await?
            .name()
            .clone();
        in_time(channel.queue_bind(
            name.clone(),
            exchange.name,
            "".into(),
            Default::default(),
            FieldTable::default(),
        ))
        .await?;
        Ok((channel, name))
    }
}

#[async_trait]
impl Bus for RabbitBus {
    fn max_message_bytes(&self) -> usize {
        self.max_body_bytes
    }

    fn check_queue(&self, queue: &str) -> Result<(), BusError> {
        Exchange::of(queue).map(drop)
    }

    async fn ping(&self, _queue: &str) -> Result<(), BusError> {
        let channel = self.receiving.bare_channel().await?;
        in_time(channel.close(REPLY_SUCCESS, "".into())).await
    }

    fn publisher(&self, queue: &str) -> Box<dyn Publisher> {
        Box::new(RabbitPublisher {
            client: self.sending.clone(),
            queue: queue.to_owned(),
            max_body_bytes: self.max_body_bytes,
            channel: Mutex::new(None),
        })
    }

    async fn subscribe(
        &self,
        queue: &str,
        name: &str,
        sharing: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError> {
        let no_ack = sharing == Sharing::Broadcast;
        let (channel, queue) = self.bind(queue, (!no_ack).then_some(name)).await?;
        if let Sharing::Work { in_hand, .. } = sharing {
            in_time(channel.basic_qos(in_hand, Default::default())).await?;
        }
        let options = BasicConsumeOptions { no_ack, ..Default::default() };
        let consumer = in_time(channel.basic_consume(
            queue.clone(),
            "".into(),
            options,
            FieldTable::default(),
        ))
        .await?;
        Ok(Box::new(RabbitSubscription {
            channel,
            queue,
            consumer,
            no_ack,
            unacknowledged: Unacknowledged::default(),
        }))
    }

    /// Deleting an exchange leaves its queues and their consumers, unbound.
    async fn renew(&self, queue: &str, name: &str) -> Result<(), BusError> {
        self.keep_for(queue, name).await
    }

    async fn keep_for(&self, queue: &str, name: &str) -> Result<(), BusError> {
        let (channel, _) = self.bind(queue, Some(name)).await?;
        in_time(channel.close(REPLY_SUCCESS, "".into())).await
    }

    async fn review(&self, queue: &str, name: &str) -> Result<Box<dyn Review>, BusError> {
        let (channel, queue) = self.bind(queue, Some(name)).await?;
        Ok(Box::new(RabbitReview { channel, queue, unacknowledged: Unacknowledged::default() }))
    }
}

struct Exchange {
    name: ShortString,
    is_persistent: bool,
}

impl Exchange {
    fn of(queue: &str) -> Result<Self, BusError> {
        let id = QueueId::parse_loosely(queue)?;
        Ok(Self { name: short(&id.dotted())?, is_persistent: id.is_persistent() })
    }
}

fn short(name: &str) -> Result<ShortString, BusError> {
    if name.len() > u8::MAX.into() {
        return Err(BusError::Invalid(format!("{name:?} is over RabbitMQ's limit of 255 bytes")));
    }
    Ok(name.into())
}

struct Client {
    address: AMQPUri,
    current: Mutex<Option<Connection>>,
}

impl Client {
    async fn bare_channel(&self) -> Result<Channel, BusError> {
        let mut current = self.current.lock().await;
        // Taken out, so that a failure leaves no doubtful connection behind.
        let connection = match current.take().filter(|connection| connection.status().connected()) {
            Some(connection) => connection,
            None => {
                in_time(Connection::connect_uri(self.address.clone(), Default::default())).await?
            }
        };
        let channel = in_time(connection.create_channel()).await?;
        *current = Some(connection);
        Ok(channel)
    }

    /// A new channel, on which the exchange has been declared.
    async fn channel(&self, exchange: &Exchange) -> Result<Channel, BusError> {
        let channel = self.bare_channel().await?;
        let durable = ExchangeDeclareOptions { durable: true, ..Default::default() };
        in_time(channel.exchange_declare(
            exchange.name.clone(),
            ExchangeKind::Fanout,
            durable,
            FieldTable::default(),
        ))
        .await?;
        Ok(channel)
    }
}

struct RabbitPublisher {
    client: Arc<Client>,
    queue: String,
    max_body_bytes: usize,
    channel: Mutex<Option<Channel>>,
}

#[async_trait]
impl Publisher for RabbitPublisher {
    async fn send(
        &self,
        body: Vec<u8>,
        properties: Properties,
        _key: Option<&str>,
    ) -> Result<(), BusError> {
        check_size(&body, self.max_body_bytes)?;
        let exchange = Exchange::of(&self.queue)?;
        let mut headers = FieldTable::default();
        for (name, value) in properties {
            headers.insert(short(&name)?, AMQPValue::LongString(value.into()));
        }
        let about = BasicProperties::default()
            .with_content_type("application/json".into())
            .with_delivery_mode(if exchange.is_persistent { PERSISTENT } else { TRANSIENT })
            .with_headers(headers);

        let mut slot = self.channel.lock().await;
        if !slot.as_ref().is_some_and(|channel| channel.status().connected()) {
            let channel = self.client.channel(&exchange).await?;
            in_time(channel.confirm_select(Default::default())).await?;
            *slot = Some(channel);
        }
        let channel = slot.as_ref().expect("just opened");
        let confirmation = in_time(channel.basic_publish(
            exchange.name,
            "".into(),
            Default::default(),
            &body,
            about,
        ))
        .await?;
        drop(slot);
        let is_taken = in_time(confirmation).await?.is_ack();
        if is_taken { Ok(()) } else { Err(unavailable("it did not take a message")) }
    }
}

struct RabbitSubscription {
    channel: Channel,
    queue: ShortString,
    consumer: Consumer,
    no_ack: bool,
    unacknowledged: Unacknowledged,
}

#[async_trait]
impl Subscription for RabbitSubscription {
    async fn receive(&mut self) -> Result<Delivery, BusError> {
        let delivery =
            self.consumer.next().await.ok_or_else(|| unavailable("the queue was lost"))??;
        Ok(if self.no_ack { read(delivery) } else { self.unacknowledged.note(delivery) })
    }

    async fn lost(&mut self) -> BusError {
        while self.channel.status().connected() {
            tokio::time::sleep(LOSS_CHECK).await;
        }
        unavailable("the queue was lost")
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        self.unacknowledged.acknowledge(receipt).await
    }

    async fn close(self: Box<Self>) {
        leave(&self.channel).await;
    }

    async fn delete(self: Box<Self>) {
        let unused = QueueDeleteOptions { if_unused: true, ..Default::default() };
        let deletion = async {
            self.channel.basic_cancel(self.consumer.tag(), Default::default()).await?;
            self.channel.queue_delete(self.queue.clone(), unused).await
        };
        let _ = tokio::time::timeout(LEAVE_TIMEOUT, deletion).await;
        self.close().await;
    }
}

/// It asks for each message. A consumer's prefetch limit would count the messages that are passed over.
struct RabbitReview {
    channel: Channel,
    queue: ShortString,
    unacknowledged: Unacknowledged,
}

#[async_trait]
impl Review for RabbitReview {
    async fn next(&mut self) -> Result<Option<Delivery>, BusError> {
        let got = in_time(self.channel.basic_get(self.queue.clone(), Default::default())).await?;
        Ok(got.map(|got| self.unacknowledged.note(got.delivery)))
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        self.unacknowledged.acknowledge(receipt).await
    }

    async fn close(self: Box<Self>) {
        leave(&self.channel).await;
    }
}

#[derive(Default)]
struct Unacknowledged(HashMap<Receipt, Acker>);

impl Unacknowledged {
    fn note(&mut self, delivery: lapin::message::Delivery) -> Delivery {
        self.0.insert(Receipt(delivery.delivery_tag), delivery.acker.clone());
        read(delivery)
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        let Some(acker) = self.0.remove(&receipt) else { return Ok(()) };
        let is_sent = in_time(acker.ack(Default::default())).await?;
        if is_sent { Ok(()) } else { Err(unavailable("the queue was lost")) }
    }
}

fn read(delivery: lapin::message::Delivery) -> Delivery {
    let text = |(name, value): (&ShortString, &AMQPValue)| {
        Some((name.to_string(), value.as_long_string()?.to_string()))
    };
    let properties = delivery.properties.headers().iter().flatten().filter_map(text).collect();
    let message_id =
        delivery.properties.message_id().as_ref().map(ToString::to_string).unwrap_or_default();
    let message = Message { body: delivery.data, properties, fault: None, message_id };
    Delivery {
        is_first: !delivery.redelivered,
        ..Delivery::new(vec![message], Receipt(delivery.delivery_tag))
    }
}

async fn leave(channel: &Channel) {
    let _ = tokio::time::timeout(LEAVE_TIMEOUT, channel.close(REPLY_SUCCESS, "".into())).await;
}

impl From<lapin::Error> for BusError {
    fn from(error: lapin::Error) -> Self {
        unavailable(error)
    }
}
