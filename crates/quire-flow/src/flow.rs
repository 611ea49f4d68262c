//! One flow's subscription: takes deliveries, and acknowledges each when all of it is settled.

use std::convert::Infallible;
use std::sync::Arc;

use futures::{StreamExt, stream};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::backoff::Backoff;
use crate::bus::{BusError, Delivery, Message, Sharing, Subscription};
use crate::in_hand::InHand;
use crate::pipeline::Pipeline;
use crate::routes::REPLAY_SUBSCRIPTION;
use crate::shared::Shared;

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
    pub fn start(shared: Arc<Shared>, pipeline: Pipeline, subscription_name: String) -> Self {
        let (stop, stopped) = oneshot::channel();
        let flow = Flow {
            shared,
            pipeline: Arc::new(pipeline),
            subscription_name,
            subscription: None,
            in_hand: InHand::default(),
        };
        flow.report_running(false);
        Self { stop, task: tokio::spawn(flow.run(stopped)) }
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
    pipeline: Arc<Pipeline>,
    subscription_name: String,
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
        if ending == Ending::Drain && tokio::time::timeout(grace, self.drain()).await.is_err() {
            tracing::warn!(
                "{}: the grace period is over, so documents in hand will be delivered again",
                self.pipeline.name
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
        self.shared.metrics.consumer_gone(&self.pipeline.routes.input);
        tracing::info!("{} stopped", self.pipeline.name);
    }

    async fn drain(&mut self) {
        let Some(subscription) = &mut self.subscription else { return };
        while let Some(receipt) = self.in_hand.next_settled().await {
            if subscription.acknowledge(receipt).await.is_err() {
                return;
            }
        }
    }

    async fn consume_for_ever(&mut self) -> Infallible {
        let mut backoff = Backoff::new();
        loop {
            let Err(error) = self.consume(&mut backoff).await;
            // Work in hand ends with its subscription, as it will be delivered again.
            self.subscription = None;
            self.in_hand = InHand::default();
            self.report_running(false);
            backoff.wait(&self.pipeline.name, error).await;
        }
    }

    async fn consume(&mut self, backoff: &mut Backoff) -> Result<Infallible, BusError> {
        let pipeline = self.pipeline.clone();
        let Pipeline { routes, name, .. } = &*pipeline;
        let shared = self.shared.clone();
        let capacity = shared.settings.concurrency.get();
        let sharing = Sharing::Work { in_hand: capacity.try_into().unwrap_or(u16::MAX) };
        shared.bus.keep_for(&routes.failures, REPLAY_SUBSCRIPTION).await?;
        let subscription =
            shared.bus.subscribe(&routes.input, &self.subscription_name, sharing).await?;
        *backoff = Backoff::new();
        self.report_running(true);
        tracing::info!("{name} started: {} to {}", routes.input, routes.text);
        let subscription = self.subscription.insert(subscription);
        loop {
            // A flow with nothing in hand always takes one, so that a busy flow cannot starve it.
            let has_room = self.in_hand.is_empty()
                || self.in_hand.len() < capacity && shared.turns.available_permits() > 0;
            tokio::select! {
                Some(receipt) = self.in_hand.next_settled() => {
                    subscription.acknowledge(receipt).await?;
                }
                delivery = receive_if(has_room, &mut **subscription) => {
                    let Delivery { messages, receipt } = delivery?;
                    self.in_hand.start(receipt, settle_all(pipeline.clone(), messages, capacity));
                }
            }
        }
    }

    fn report_running(&self, is_running: bool) {
        self.shared.metrics.consumer_state(&self.pipeline.routes.input, is_running);
    }
}

/// With no room, it only watches for the end of the subscription.
async fn receive_if(
    has_room: bool,
    subscription: &mut dyn Subscription,
) -> Result<Delivery, BusError> {
    if has_room { subscription.receive().await } else { Err(subscription.lost().await) }
}

async fn settle_all(pipeline: Arc<Pipeline>, messages: Vec<Message>, capacity: usize) {
    stream::iter(messages).for_each_concurrent(capacity, |message| pipeline.settle(message)).await;
}
