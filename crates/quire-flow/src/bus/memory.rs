//! A broker in memory, for tests of timing. A queue has one subscription, which is given a message at a time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tokio::sync::{Notify, oneshot};

use super::{
    Bus, BusError, DEFAULT_MAX_MESSAGE_BYTES, Delivery, Message, Properties, Publisher, Receipt,
    Review, Sharing, Subscription, unavailable,
};

#[derive(Clone, Default)]
pub(crate) struct MemoryBus(Arc<Broker>);

#[derive(Default)]
struct Broker {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    queues: BTreeMap<String, Queue>,
    is_frozen: bool,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Held>,
    unacknowledged: BTreeMap<u64, (Held, oneshot::Sender<()>)>,
    deliveries: u64,
    /// A subscriber of an earlier generation has been cut off.
    generation: u64,
}

struct Held {
    body: Vec<u8>,
    properties: Properties,
    is_first: bool,
}

impl Queue {
    fn take_back(&mut self) {
        self.generation += 1;
        while let Some((_, (held, _))) = self.unacknowledged.pop_last() {
            self.waiting.push_front(Held { is_first: false, ..held });
        }
    }

    fn deliver(&mut self) -> Option<Delivery> {
        let held = self.waiting.pop_front()?;
        self.deliveries += 1;
        let message = Message {
            body: held.body.clone(),
            properties: held.properties.clone(),
            ..Message::default()
        };
        let (withdraw, withdrawal) = oneshot::channel();
        let delivery = Delivery {
            is_first: held.is_first,
            withdrawal: Some(withdrawal),
            ..Delivery::new(vec![message], Receipt(self.deliveries))
        };
        self.unacknowledged.insert(self.deliveries, (held, withdraw));
        Some(delivery)
    }
}

impl MemoryBus {
    pub fn push(&self, queue: &str, body: impl Into<Vec<u8>>, properties: Properties) {
        let held = Held { body: body.into(), properties, is_first: true };
        self.change(queue, |queue| queue.waiting.push_back(held));
    }

    /// Messages that are not acknowledged, whether delivered or not.
    pub fn backlog(&self, queue: &str) -> usize {
        self.change(queue, |queue| queue.waiting.len() + queue.unacknowledged.len())
    }

    /// Ends the subscription and takes back its messages, as RabbitMQ does after `consumer_timeout`.
    pub fn cut_off(&self, queue: &str) {
        self.change(queue, Queue::take_back);
    }

    /// Gives what is in hand to another subscriber, as a Kafka rebalance may.
    pub fn withdraw(&self, queue: &str) {
        let withdrawn = self.change(queue, |queue| std::mem::take(&mut queue.unacknowledged));
        for (_, withdraw) in withdrawn.into_values() {
            let _ = withdraw.send(());
        }
    }

    /// A frozen broker answers no ping.
    pub fn set_frozen(&self, is_frozen: bool) {
        self.0.state.lock().unwrap().is_frozen = is_frozen;
        self.0.changed.notify_waiters();
    }

    fn change<T>(&self, queue: &str, change: impl FnOnce(&mut Queue) -> T) -> T {
        let outcome = change(self.0.state.lock().unwrap().queues.entry(queue.into()).or_default());
        self.0.changed.notify_waiters();
        outcome
    }

    async fn wait_for<T>(&self, mut probe: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.0.changed.notified();
            if let Some(found) = probe(&mut self.0.state.lock().unwrap()) {
                return found;
            }
            changed.await;
        }
    }

    fn client(&self, queue: &str) -> Box<Client> {
        let generation = self.change(queue, |queue| queue.generation);
        Box::new(Client { bus: self.clone(), queue: queue.into(), generation })
    }
}

#[async_trait]
impl Bus for MemoryBus {
    fn max_message_bytes(&self) -> usize {
        DEFAULT_MAX_MESSAGE_BYTES
    }

    fn check_queue(&self, _: &str) -> Result<(), BusError> {
        Ok(())
    }

    async fn ping(&self, _: &str) -> Result<(), BusError> {
        self.wait_for(|state| (!state.is_frozen).then_some(Ok(()))).await
    }

    fn publisher(&self, queue: &str) -> Box<dyn Publisher> {
        self.client(queue)
    }

    async fn subscribe(
        &self,
        queue: &str,
        _: &str,
        _: Sharing,
    ) -> Result<Box<dyn Subscription>, BusError> {
        Ok(self.client(queue))
    }

    async fn keep_for(&self, _: &str, _: &str) -> Result<(), BusError> {
        Ok(())
    }

    async fn review(&self, _: &str, _: &str) -> Result<Box<dyn Review>, BusError> {
        Err(BusError::Invalid("a review has no timing, so it is tested on the real brokers".into()))
    }
}

struct Client {
    bus: MemoryBus,
    queue: String,
    generation: u64,
}

impl Client {
    async fn wait_for<T>(&self, probe: impl Fn(&mut Queue) -> Option<T>) -> Result<T, BusError> {
        let unless_cut_off = |state: &mut State| {
            let queue = state.queues.get_mut(&self.queue)?;
            if queue.generation != self.generation {
                return Some(Err(unavailable("the queue was lost")));
            }
            probe(queue).map(Ok)
        };
        self.bus.wait_for(unless_cut_off).await
    }
}

#[async_trait]
impl Publisher for Client {
    async fn send(
        &self,
        body: Vec<u8>,
        properties: Properties,
        _: Option<&str>,
    ) -> Result<(), BusError> {
        self.bus.push(&self.queue, body, properties);
        Ok(())
    }
}

#[async_trait]
impl Subscription for Client {
    async fn receive(&mut self) -> Result<Delivery, BusError> {
        self.wait_for(Queue::deliver).await
    }

    async fn lost(&mut self) -> BusError {
        let Err(error) = self.wait_for(|_| None::<std::convert::Infallible>).await;
        error
    }

    async fn acknowledge(&mut self, receipt: Receipt) -> Result<(), BusError> {
        self.wait_for(|queue| Some(queue.unacknowledged.remove(&receipt.0))).await.map(drop)
    }

    async fn close(self: Box<Self>) {
        self.bus.cut_off(&self.queue);
    }

    async fn delete(self: Box<Self>) {
        self.bus.change(&self.queue, |queue| *queue = Queue::default());
    }
}
