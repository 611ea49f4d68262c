//! What all routes share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use quire_engine::{Engine, Ocr, Options};

use crate::Settings;
use crate::memory::{Held, MemoryBudget, Purpose};
use crate::metrics::Metrics;
use crate::probes::Health;
use crate::queue::Queue;
use crate::refusal::Refusal;
use crate::tasks::Tasks;

pub(crate) type Shared = axum::extract::State<Arc<Service>>;

pub(crate) struct Service {
    pub engine: Engine,
    /// For whatever a request does not say.
    pub defaults: Options,
    pub settings: Settings,
    pub memory: MemoryBudget,
    pub queue: Queue,
    pub tasks: Tasks,
    pub metrics: Metrics,
    pub is_stopping: AtomicBool,
}

impl Service {
    pub fn hold(&self, bytes: u64, purpose: Purpose) -> Result<Held, Refusal> {
        self.take(bytes, 0, purpose)
    }

    pub fn grow(&self, held: &mut Held, bytes: u64, purpose: Purpose) -> Result<(), Refusal> {
        if let Some(more) = bytes.checked_sub(held.bytes()).filter(|more| *more > 0) {
            held.add(self.take(more, held.bytes(), purpose)?);
        }
        Ok(())
    }

    /// Languages are not checked, since only a scan needs them, and its failure names them.
    pub fn check_installed(&self, options: &Options) -> Result<(), Refusal> {
        let mut options = options.clone();
        options.ocr = Ocr::Off;
        let checked = self.engine.configuration().check(&options);
        Ok(checked.map_err(|error| self.engine.failure(&error))?)
    }

    /// If memory is short, results that their clients have already fetched are dropped first.
    fn take(&self, bytes: u64, so_far: u64, purpose: Purpose) -> Result<Held, Refusal> {
        loop {
            match self.memory.take(bytes, so_far, purpose) {
                Err(refusal) if refusal.is_busy() && self.tasks.forget_oldest_fetched() => {}
                outcome => return outcome,
            }
        }
    }
}

impl Health for Service {
    fn is_ready(&self) -> bool {
        !self.is_stopping.load(Ordering::Relaxed)
    }

    fn metrics(&self) -> Result<String, String> {
        self.metrics.text(self.memory.held_bytes(), self.queue.unfinished())
    }
}
