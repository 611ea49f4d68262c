//! Notices a broker that has stopped answering. Its connections stay open, so no subscription fails.

use std::convert::Infallible;
use std::time::Duration;

use crate::shared::Shared;

const PING_PAUSE: Duration = Duration::from_secs(5);
/// A broker that is silent for this long counts as frozen. Longer than its pauses to collect garbage.
const PING_PATIENCE: Duration = Duration::from_secs(10);

/// `queue` is one that the processor may read.
pub(crate) async fn watch_broker(shared: &Shared, queue: &str) -> Infallible {
    loop {
        tokio::time::sleep(PING_PAUSE).await;
        let mut ping = shared.bus.ping(queue);
        let answer = match tokio::time::timeout(PING_PATIENCE, &mut ping).await {
            Ok(answer) => answer,
            Err(_) => {
                tracing::warn!("the broker has not answered for {PING_PATIENCE:?}");
                shared.metrics.set_broker_answers(false);
                ping.await
            }
        };
        if let Err(error) = &answer {
            tracing::warn!("{error}");
        }
        shared.metrics.set_broker_answers(answer.is_ok());
    }
}
