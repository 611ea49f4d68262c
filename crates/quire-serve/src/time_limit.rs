//! A time limit that leaves out pauses of the whole process, which Tokio's own would count.

use std::pin::pin;
use std::time::Duration;

use quire_engine::Stopwatch;
use tokio::time::timeout;

/// `None` if the work has not ended within the limit.
pub(crate) async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let stopwatch = Stopwatch::start();
    let mut work = pin!(work);
    while let Some(left) = limit.checked_sub(stopwatch.elapsed()) {
        if let Ok(outcome) = timeout(left, &mut work).await {
            return Some(outcome);
        }
    }
    None
}
