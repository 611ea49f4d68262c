//! One flow's subscription: takes deliveries, and acknowledges each when all of it is settled.

use std::convert::Infallible;
use std::sync::Arc;

use futures::{StreamExt, stream};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};

use crate::backoff::Backoff;
use crate::bus::{BusError, Delivery, Receipt, Sharing, Subscription};
use crate::pipeline::Pipeline;
use crate::routes::REPLAY_SUBSCRIPTION;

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
    pub fn start(pipeline: Pipeline, subscription_name: String) -> Self {
        let (stop, stopped) = oneshot::channel();
        let flow = Flow {
            pipeline: Arc::new(pipeline),
            subscription_name,
            subscription: None,
            in_hand: JoinSet::new(),
        };
        flow.report_running(false);
        Self { stop, task: tokio::spawn(flow.run(stopped)) }
    }

    /// Work that is abandoned stays unacknowledged, so the broker delivers it again.
    pub async fn stop(self, ending: Ending) {
        // Either fails only if the flow has already ended, by a panic that was printed.
        let _ = self.stop.send(ending);
        let _ = self.task.await;
    }
}

struct Flow {
    pipeline: Arc<Pipeline>,
    subscription_name: String,
    subscription: Option<Box<dyn Subscription>>,
    in_hand: JoinSet<Receipt>,
}

impl Flow {
    async fn run(mut self, stopped: oneshot::Receiver<Ending>) {
        let ending = tokio::select! {
            ending = stopped => ending.unwrap_or(Ending::KeepSubscription),
            never = self.consume_for_ever() => match never {},
        };
        let grace = self.pipeline.shared.settings.grace;
        if ending == Ending::Drain && tokio::time::timeout(grace, self.drain()).await.is_err() {
            tracing::warn!(
                "{}: the grace period is over, so documents in hand will be delivered again",
                self.pipeline.name
            );
        }
        self.in_hand.abort_all();
        match self.subscription.take() {
            Some(subscription) if ending == Ending::DeleteSubscription => {
                subscription.delete().await
            }
            Some(subscription) => subscription.close().await,
            None => {}
        }
        self.pipeline.shared.metrics.consumer_gone(&self.pipeline.routes.input);
        tracing::info!("{} stopped", self.pipeline.name);
    }

    async fn drain(&mut self) -> Option<()> {
        loop {
            let receipt = self.in_hand.join_next().await?.ok()?;
            self.subscription.as_mut()?.acknowledge(receipt).await.ok()?;
        }
    }

    async fn consume_for_ever(&mut self) -> Infallible {
        let mut backoff = Backoff::new();
        loop {
            let Err(error) = self.consume(&mut backoff).await;
            // Work in hand ends with its subscription, as it will be delivered again.
            self.subscription = None;
            self.in_hand = JoinSet::new();
            self.report_running(false);
            backoff.wait(&self.pipeline.name, error).await;
        }
    }

    async fn consume(&mut self, backoff: &mut Backoff) -> Result<Infallible, BusError> {
        let pipeline = self.pipeline.clone();
        let Pipeline { shared, routes, name, .. } = &*pipeline;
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
                Some(settled) = self.in_hand.join_next() => match settled {
                    Ok(receipt) => subscription.acknowledge(receipt).await?,
                    Err(panic) => tracing::error!("{name}: a delivery stays unacknowledged: {panic}"),
                },
                delivery = subscription.receive(), if has_room => {
                    self.in_hand.spawn(settle_all(pipeline.clone(), delivery?, capacity));
                }
            }
        }
    }

    fn report_running(&self, is_running: bool) {
        self.pipeline.shared.metrics.consumer_state(&self.pipeline.routes.input, is_running);
    }
}

async fn settle_all(pipeline: Arc<Pipeline>, delivery: Delivery, capacity: usize) -> Receipt {
    stream::iter(delivery.messages)
        .for_each_concurrent(capacity, |message| pipeline.settle(message))
        .await;
    delivery.receipt
}
