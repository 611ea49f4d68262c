//! One flow's subscription: takes deliveries, and acknowledges each when all of it is settled.

use std::sync::Arc;

use futures::{StreamExt, stream};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};

use crate::backoff::Backoff;
use crate::bus::{BusError, Delivery, Receipt, Sharing, Subscription};
use crate::pipeline::Pipeline;
use crate::routes::REPLAY_SUBSCRIPTION;

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    /// Documents wait for the next processor.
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
        let flow = Flow { pipeline: Arc::new(pipeline), subscription_name, subscription: None };
        Self { stop, task: tokio::spawn(flow.run(stopped)) }
    }

    /// Work in hand is abandoned unacknowledged, so the broker delivers it again.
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
}

impl Flow {
    async fn run(mut self, stopped: oneshot::Receiver<Ending>) {
        let ending = tokio::select! {
            ending = stopped => ending.unwrap_or(Ending::KeepSubscription),
            never = self.consume_for_ever() => match never {},
        };
        match (self.subscription.take(), ending) {
            (Some(subscription), Ending::KeepSubscription) => subscription.close().await,
            (Some(subscription), Ending::DeleteSubscription) => subscription.delete().await,
            (None, _) => {}
        }
        self.report_running(false);
        tracing::info!("{} stopped", self.pipeline.name);
    }

    async fn consume_for_ever(&mut self) -> std::convert::Infallible {
        let mut backoff = Backoff::new();
        loop {
            let error = match self.subscribe().await {
                Ok(subscription) => {
                    backoff = Backoff::new();
                    self.report_running(true);
                    let Pipeline { name, routes, .. } = &*self.pipeline;
                    tracing::info!("{name} started: {} to {}", routes.input, routes.text);
                    consume(&self.pipeline, &mut **self.subscription.insert(subscription)).await
                }
                Err(error) => error,
            };
            self.subscription = None;
            self.report_running(false);
            backoff.wait(&self.pipeline.name, error).await;
        }
    }

    async fn subscribe(&mut self) -> Result<Box<dyn Subscription>, BusError> {
        let Pipeline { processor, routes, .. } = &*self.pipeline;
        processor.bus.keep_for(&routes.failures, REPLAY_SUBSCRIPTION).await?;
        processor.bus.subscribe(&routes.input, &self.subscription_name, Sharing::Work).await
    }

    fn report_running(&self, is_running: bool) {
        self.pipeline.processor.metrics.consumer_state(&self.pipeline.routes.input, is_running);
    }
}

/// Returns when the subscription is lost. Work in hand ends with it, as it will be delivered again.
async fn consume(pipeline: &Arc<Pipeline>, subscription: &mut dyn Subscription) -> BusError {
    let capacity = pipeline.processor.settings.concurrency.get();
    let mut in_hand = JoinSet::new();
    loop {
        let step = tokio::select! {
            Some(settled) = in_hand.join_next() => match settled {
                Ok(receipt) => subscription.acknowledge(receipt).await,
                Err(panic) => {
                    tracing::error!("{}: a delivery stays unacknowledged: {panic}", pipeline.name);
                    Ok(())
                }
            },
            delivery = subscription.receive(), if in_hand.len() < capacity => {
                delivery.map(|delivery| {
                    in_hand.spawn(settle_all(pipeline.clone(), delivery, capacity));
                })
            }
        };
        if let Err(error) = step {
            return error;
        }
    }
}

async fn settle_all(pipeline: Arc<Pipeline>, delivery: Delivery, capacity: usize) -> Receipt {
    stream::iter(delivery.messages)
        .for_each_concurrent(capacity, |message| pipeline.settle(message))
        .await;
    delivery.receipt
}
