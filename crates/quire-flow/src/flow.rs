//! One flow's subscription: takes deliveries, and acknowledges each when all of it is settled.

#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tracing::{Instrument, Span};

use crate::backoff::Backoff;
use crate::bus::{BusError, Delivery, Message, Sharing, Subscription};
use crate::in_hand::InHand;
use crate::patience::within;
use crate::routes::{REPLAY_SUBSCRIPTION, Routes};
use crate::shared::Shared;

/// What a flow does with each message.
#[async_trait]
pub(crate) trait Settler: Send + Sync {
    /// Returns once the message may be acknowledged, however long that takes.
    async fn settle(&self, input: Message);
}

pub(crate) struct FlowSetup {
    /// Names the flow in the words of a log line.
    pub name: String,
    /// Names it in the line's fields.
    pub span: Span,
    pub routes: Routes,
    pub subscription: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The documents in hand get the grace period to finish, and the others wait for the next processor.
    Drain,
    /// Documents wait for the flow's next start.
    KeepSubscription,
    /// The flow is gone. A consumer that stayed would bring its deleted topic back.
    DeleteSubscription,
}

pub(crate) struct RunningFlow {
    stop: oneshot::Sender<Ending>,
    task: JoinHandle<()>,
}

impl RunningFlow {
    pub fn start(shared: Arc<Shared>, setup: FlowSetup, settler: Arc<dyn Settler>) -> Self {
        let (stop, stopped) = oneshot::channel();
        let span = setup.span.clone();
        let flow = Flow { shared, setup, settler, subscription: None, in_hand: InHand::default() };
        flow.report_running(false);
        Self { stop, task: tokio::spawn(flow.run(stopped).instrument(span)) }
    }

    /// Work that is abandoned is cancelled and stays unacknowledged, so the broker delivers it again.
    pub async fn stop(self, ending: Ending) {
        // Either fails only if the flow has already ended, by a panic that was printed.
        let _ = self.stop.send(ending);
        let _ = self.task.await;
    }
}

struct Flow {
    shared: Arc<Shared>,
    setup: FlowSetup,
    settler: Arc<dyn Settler>,
    subscription: Option<Box<dyn Subscription>>,
    in_hand: InHand,
}

impl Flow {
    async fn run(mut self, stopped: oneshot::Receiver<Ending>) {
        let ending = tokio::select! {
            ending = stopped => ending.unwrap_or(Ending::KeepSubscription),
            never = self.consume_for_ever() => match never {},
        };
        let grace = self.shared.settings.grace;
        if ending == Ending::Drain && within(grace, self.drain()).await.is_none() {
            tracing::warn!(
                "{}: the grace period is over, so documents in hand will be delivered again",
                self.setup.name
            );
        }
        self.in_hand = InHand::default();
        match self.subscription.take() {
            Some(subscription) if ending == Ending::DeleteSubscription => {
                subscription.delete().await
            }
            Some(subscription) => subscription.close().await,
            None => {}
        }
        self.shared.metrics.consumer_gone(&self.setup.routes.input);
        tracing::info!("{} stopped", self.setup.name);
    }

    /// After an error, the broker has taken back what was in hand.
    async fn drain(&mut self) -> Result<(), BusError> {
        let Some(subscription) = &mut self.subscription else { return Ok(()) };
        loop {
            acknowledge_settled(&mut self.in_hand, &mut **subscription).await?;
            if !self.in_hand.has_receipts() {
                return Ok(());
            }
            tokio::select! {
                () = self.in_hand.next_ending() => {}
                error = subscription.lost() => return Err(error),
            }
        }
    }

    async fn consume_for_ever(&mut self) -> Infallible {
        let mut backoff = Backoff::new();
        loop {
            let Err(error) = self.consume(&mut backoff).await;
            self.subscription = None;
            self.in_hand.lose_receipts();
            self.report_running(false);
            backoff.wait(&self.setup.name, error).await;
        }
    }

    async fn consume(&mut self, backoff: &mut Backoff) -> Result<Infallible, BusError> {
        let FlowSetup { routes, name, .. } = &self.setup;
        let Shared { settings, bus, turns, .. } = &*self.shared;
        let capacity = settings.concurrency.get();
        let sharing = Sharing::Work {
            in_hand: capacity.try_into().unwrap_or(u16::MAX),
            joined_bytes: self.shared.joined_bytes,
        };
        bus.keep_for(&routes.failures, REPLAY_SUBSCRIPTION).await?;
        let subscription = bus.subscribe(&routes.input, &self.setup.subscription, sharing).await?;
        *backoff = Backoff::new();
        self.report_running(true);
        tracing::info!("{name} started: {} to {}", routes.input, routes.text);
        let subscription = &mut **self.subscription.insert(subscription);
        loop {
            acknowledge_settled(&mut self.in_hand, subscription).await?;
            let running = self.in_hand.running();
            let room = async {
                if running >= capacity {
                    std::future::pending::<()>().await;
                }
                // A flow with nothing in hand always takes one, so that a busy flow cannot starve it.
                if running > 0 {
                    drop(turns.acquire().await);
                }
            };
            tokio::select! {
                () = self.in_hand.next_ending() => {}
                delivery = receive_given(room, subscription) => {
                    let settler = self.settler.clone();
                    let settle = |messages| settle_all(settler, messages, capacity).in_current_span();
                    self.in_hand.take(delivery?, settle);
                }
            }
        }
    }

    fn report_running(&self, is_running: bool) {
        self.shared.metrics.consumer_state(&self.setup.routes.input, is_running);
    }
}

async fn acknowledge_settled(
    in_hand: &mut InHand,
    subscription: &mut dyn Subscription,
) -> Result<(), BusError> {
    while let Some(receipt) = in_hand.settled() {
        subscription.acknowledge(receipt).await?;
        in_hand.acknowledged(receipt);
    }
    Ok(())
}

/// Until there is room, it only keeps the subscription alive.
async fn receive_given(
    room: impl Future<Output = ()>,
    subscription: &mut dyn Subscription,
) -> Result<Delivery, BusError> {
    tokio::select! {
        biased;
        () = room => {}
        error = subscription.lost() => return Err(error),
    }
    subscription.receive().await
}

async fn settle_all(settler: Arc<dyn Settler>, messages: Vec<Message>, capacity: usize) {
    stream::iter(messages).for_each_concurrent(capacity, |message| settler.settle(message)).await;
}
