//! What all flows of a processor share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::attempts::Attempts;
use crate::bus::Bus;
use crate::metrics::Metrics;

/// The share of the memory budget that a flow may hold in messages that came in pieces. With the
/// document decoded from it, and its outputs, the largest then still fits the budget.
const JOINED_PERCENT: u64 = 25;

pub struct Settings {
    /// Names the processor's config, subscriptions and metrics.
    pub id: String,
    /// Documents worked on at once, over all flows.
    pub concurrency: NonZeroUsize,
    pub config_push_queue: String,
    pub config_timeout: Duration,
    /// How often the whole config is read, in case a push was missed.
    pub config_check: Duration,
    /// How long the documents in hand may take to finish after a stop.
    pub grace: Duration,
    pub librarian_timeout: Duration,
    /// Where the documents in hand are noted, to know after a crash which they were.
    pub state_folder: Option<PathBuf>,
}

pub(crate) struct Shared {
    pub settings: Settings,
    pub bus: Arc<dyn Bus>,
    pub metrics: Arc<Metrics>,
    /// One for each document that may be worked on.
    pub turns: Semaphore,
    pub attempts: Attempts,
    pub joined_bytes: usize,
}

impl Shared {
    pub fn new(
        settings: Settings,
        bus: Arc<dyn Bus>,
        metrics: Arc<Metrics>,
        budget_bytes: u64,
    ) -> Self {
        let attempts = settings.state_folder.as_deref().map_or_else(Attempts::default, |folder| {
            Attempts::open(folder).unwrap_or_else(|error| {
                tracing::warn!(
                    "cannot use {}, so a document that kills the process will not be set aside: {error}",
                    folder.display()
                );
                Attempts::default()
            })
        });
        let turns = Semaphore::new(Self::turn_count(&settings) as usize);
        let joined_bytes = (budget_bytes / 100 * JOINED_PERCENT).try_into().unwrap_or(usize::MAX);
        Self { settings, bus, metrics, turns, attempts, joined_bytes }
    }

    /// No more than can be taken in one call.
    pub fn turn_count(settings: &Settings) -> u32 {
        settings.concurrency.get().try_into().unwrap_or(u32::MAX)
    }
}
