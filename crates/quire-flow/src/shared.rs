//! What all flows of a processor share.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::bus::Bus;
use crate::converter::Converter;
use crate::metrics::Metrics;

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
}

pub(crate) struct Shared {
    pub settings: Settings,
    pub bus: Arc<dyn Bus>,
    pub converter: Converter,
    pub metrics: Arc<Metrics>,
    /// One for each document that may be worked on.
    pub turns: Semaphore,
}
