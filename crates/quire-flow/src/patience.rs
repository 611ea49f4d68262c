//! A timeout that a pause of the whole process, as by Ctrl-Z, does not use up.

use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

/// The most that one pause counts for.
const STEP: Duration = Duration::from_millis(250);

/// `None` if the work has not ended within `patience`.
pub(crate) async fn within<T>(patience: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        outcome = work => Some(outcome),
        () = pass(patience) => None,
    }
}

async fn pass(mut left: Duration) {
    let mut steps = interval_at(Instant::now() + STEP, STEP);
    steps.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while left >= STEP {
        steps.tick().await;
        left -= STEP;
    }
    sleep(left).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_jump_of_the_clock_counts_for_one_step() {
        let start = Instant::now();
        let (patience, pause) = (Duration::from_secs(10), Duration::from_secs(3600));
        let waiting = tokio::spawn(within(patience, std::future::pending::<()>()));
        tokio::task::yield_now().await;
        tokio::time::advance(pause).await;

        assert_eq!(waiting.await.unwrap(), None);
        assert_eq!(start.elapsed(), pause + patience - STEP);
    }
}
