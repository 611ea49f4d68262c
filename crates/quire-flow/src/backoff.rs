//! Waits that grow while an outage lasts.

use std::fmt::Display;
use std::time::Duration;

/// Short enough that a blip costs little.
const FIRST_DELAY: Duration = Duration::from_millis(250);
/// Bounds how long work stays paused after a service is back.
const LONGEST_DELAY: Duration = Duration::from_secs(15);

pub(crate) struct Backoff {
    delay: Duration,
}

impl Backoff {
    pub fn new() -> Self {
        Self { delay: FIRST_DELAY }
    }

    /// Logs why `subject` has to wait, then waits.
    pub async fn wait(&mut self, subject: &str, reason: impl Display) {
        tracing::warn!("{subject}: {reason}; trying again in {:?}", self.delay);
        tokio::time::sleep(self.delay).await;
        self.delay = (self.delay * 2).min(LONGEST_DELAY);
    }
}
