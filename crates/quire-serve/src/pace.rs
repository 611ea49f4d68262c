//! Ends a transfer that holds memory and hardly moves, but only while others lack that memory.

use std::pin::pin;
use std::time::{Duration, Instant};

use tokio::time::timeout;

use crate::memory::MemoryBudget;

/// A transfer has this long for each step.
const STEP_TIME: Duration = Duration::from_secs(5);
/// A step is one part in this many of the memory held, so the whole may take ten minutes.
const STEPS: u64 = 120;
/// Ending a transfer that holds less than one part in this many of the budget would help nobody.
const NEGLIGIBLE_PARTS: u64 = 1000;
/// How often a transfer that waits for its peer looks for a shortage.
const CHECK_PAUSE: Duration = Duration::from_millis(500);

pub(crate) struct Pace<'a> {
    memory: &'a MemoryBudget,
    /// As the log names it.
    transfer: &'static str,
    step_start: Instant,
    moved_bytes: u64,
}

impl<'a> Pace<'a> {
    pub fn new(memory: &'a MemoryBudget, transfer: &'static str) -> Self {
        Self { memory, transfer, step_start: Instant::now(), moved_bytes: 0 }
    }

    pub fn count(&mut self, bytes: usize) {
        self.moved_bytes += bytes as u64;
    }

    /// Waits for the peer. `None` if the transfer must give up its memory.
    pub async fn wait<T>(&mut self, held_bytes: u64, peer: impl Future<Output = T>) -> Option<T> {
        if self.moved_bytes > held_bytes / STEPS {
            self.step_start = Instant::now();
            self.moved_bytes = 0;
        }
        if held_bytes < self.memory.bytes() / NEGLIGIBLE_PARTS {
            return Some(peer.await);
        }
        let mut peer = pin!(peer);
        while self.step_start.elapsed() < STEP_TIME || !self.memory.is_short() {
            if let Ok(outcome) = timeout(CHECK_PAUSE, &mut peer).await {
                return Some(outcome);
            }
        }
        let (transfer, megabytes) = (self.transfer, held_bytes as f64 / 1e6);
        tracing::warn!("a slow {transfer} was ended, since its {megabytes:.1} MB were needed");
        None
    }
}
