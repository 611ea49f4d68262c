//! The server's share of the memory budget: uploads, waiting tasks and results.
//!
//! Nothing waits for this memory, since what fills it may be a result that nobody fetches.

use std::sync::Arc;

use quire_engine::{Hint, Wording};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::refusal::Refusal;

/// Memory is counted in these units, so that a permit's 32 bits reach 4 TB.
const UNIT_BYTES: u64 = 1000;

pub(crate) struct MemoryBudget {
    free: Arc<Semaphore>,
    units: u64,
    advice: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// Requests may fill half the budget, so that the work that was let in can still be answered.
    Request,
    Result,
}

/// Memory that is reserved until this is dropped.
pub(crate) struct Held(OwnedSemaphorePermit);

impl MemoryBudget {
    pub fn new(bytes: u64, wording: &Wording) -> Self {
        let units = (bytes / UNIT_BYTES).min(u32::MAX.into());
        let advice = wording.advice(Hint::RaiseMemoryBudget).to_owned();
        Self { free: Arc::new(Semaphore::new(units as usize)), units, advice }
    }

    pub fn held_bytes(&self) -> u64 {
        (self.units - self.free.available_permits() as u64) * UNIT_BYTES
    }

    /// Takes `bytes` more for something that holds `so_far`.
    pub fn take(&self, bytes: u64, so_far: u64, purpose: Purpose) -> Result<Held, Refusal> {
        let (most_units, what) = match purpose {
            Purpose::Request => (self.units / 2, "request"),
            Purpose::Result => (self.units, "result"),
        };
        let most_bytes = most_units * UNIT_BYTES;
        if bytes.saturating_add(so_far) > most_bytes {
            let megabytes = most_bytes as f64 / 1e6;
            let advice = &self.advice;
            return Err(Refusal::too_large(format!(
                "the {what} needs more than the {megabytes} MB of memory that one may take; {advice}"
            )));
        }
        let units = bytes.div_ceil(UNIT_BYTES) as u32;
        let taken = Arc::clone(&self.free).try_acquire_many_owned(units).ok();
        let taken = taken.filter(|_| units == 0 || self.held_bytes() <= most_bytes);
        taken.map(Held).ok_or_else(|| Refusal::busy("the server's memory is full; try again"))
    }
}

impl Held {
    pub fn bytes(&self) -> u64 {
        self.0.num_permits() as u64 * UNIT_BYTES
    }

    pub fn add(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    /// Moves up to so many bytes to a reservation of their own.
    pub fn split_off(&mut self, bytes: u64) -> Self {
        let units = bytes.min(self.bytes()) / UNIT_BYTES;
        Self(self.0.split(units as usize).expect("it holds at least so many"))
    }
}
