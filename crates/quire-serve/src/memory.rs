//! The server's share of the memory budget: uploads, waiting tasks and results.
//!
//! Nothing waits for this memory, since what fills it may be a result that nobody fetches.
//! Requests may fill half of it. Past that line only small ones are let in, on an overdraft
//! that none can use up: each must leave as much of it as it takes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quire_engine::{Hint, Wording};

use crate::refusal::Refusal;

/// The overdraft is one part in this many of the free memory, so that its requests can be answered.
const OVERDRAFT_PARTS: u64 = 4;
/// Memory counts as short for this long after a refusal, which is longer than `Retry-After`.
const SHORTAGE_TIME: Duration = Duration::from_secs(5);

pub(crate) struct MemoryBudget {
    ledger: Arc<Mutex<Ledger>>,
    bytes: u64,
    advice: String,
}

#[derive(Clone, Copy, Default)]
struct Ledger {
    held: u64,
    /// The part of `held` that requests took past their half.
    overdrawn: u64,
    last_refusal: Option<Instant>,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Request,
    Result,
}

/// So many bytes more, for something that then holds `total`.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub more: u64,
    pub total: u64,
    pub purpose: Purpose,
}

/// Memory that is reserved until this is dropped.
pub(crate) struct Held {
    ledger: Arc<Mutex<Ledger>>,
    bytes: u64,
    overdrawn: u64,
}

impl MemoryBudget {
    pub fn new(bytes: u64, wording: &Wording) -> Self {
        let advice = wording.advice(Hint::RaiseMemoryBudget).to_owned();
        Self { ledger: Arc::default(), bytes, advice }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn held_bytes(&self) -> u64 {
        lock(&self.ledger).held
    }

    /// Whether something was lately refused for want of memory.
    pub fn is_short(&self) -> bool {
        lock(&self.ledger).last_refusal.is_some_and(|at| at.elapsed() < SHORTAGE_TIME)
    }

    /// Fails if the need could never be met.
    pub fn check_size(&self, need: Need) -> Result<(), Refusal> {
        let most_bytes = self.most_bytes(need.purpose);
        if need.total <= most_bytes {
            return Ok(());
        }
        let what = match need.purpose {
            Purpose::Request => "request",
            Purpose::Result => "result",
        };
        let megabytes = most_bytes as f64 / 1e6;
        let advice = &self.advice;
        Err(Refusal::too_large(format!(
            "the {what} needs more than the {megabytes} MB of memory that one may take; {advice}"
        )))
    }

    /// `None` if there is no room now.
    pub fn take(&self, need: Need) -> Option<Held> {
        let mut ledger = lock(&self.ledger);
        let overdrawn = self.overdraft_for(need, *ledger)?;
        ledger.held += need.more;
        ledger.overdrawn += overdrawn;
        Some(Held { ledger: Arc::clone(&self.ledger), bytes: need.more, overdrawn })
    }

    pub fn would_fit(&self, need: Need, freed_bytes: u64) -> bool {
        let mut ledger = *lock(&self.ledger);
        ledger.held = ledger.held.saturating_sub(freed_bytes);
        self.overdraft_for(need, ledger).is_some()
    }

    /// Notes the shortage, so that slow transfers give way before the client tries again.
    pub fn refuse(&self) -> Refusal {
        lock(&self.ledger).last_refusal = Some(Instant::now());
        Refusal::busy("the server's memory is full; try again")
    }

    /// How much of the need goes on the overdraft. `None` if it does not fit.
    fn overdraft_for(&self, need: Need, ledger: Ledger) -> Option<u64> {
        if need.more <= self.most_bytes(need.purpose).saturating_sub(ledger.held) {
            return Some(0);
        }
        let limit = (self.bytes - ledger.held) / OVERDRAFT_PARTS;
        let left = limit.checked_sub(ledger.overdrawn + need.more)?;
        (left >= need.total).then_some(need.more)
    }

    fn most_bytes(&self, purpose: Purpose) -> u64 {
        match purpose {
            Purpose::Request => self.bytes / 2,
            Purpose::Result => self.bytes,
        }
    }
}

impl Held {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn add(&mut self, mut other: Self) {
        self.bytes += std::mem::take(&mut other.bytes);
        self.overdrawn += std::mem::take(&mut other.overdrawn);
    }

    /// Moves up to so many bytes to a reservation of their own.
    pub fn split_off(&mut self, bytes: u64) -> Self {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        let overdrawn = self.overdrawn.saturating_sub(self.bytes);
        self.overdrawn -= overdrawn;
        Self { ledger: Arc::clone(&self.ledger), bytes, overdrawn }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut ledger = lock(&self.ledger);
        ledger.held -= self.bytes;
        ledger.overdrawn -= self.overdrawn;
    }
}

fn lock(ledger: &Mutex<Ledger>) -> MutexGuard<'_, Ledger> {
    ledger.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_of_one_size_leave_room_for_a_smaller_one_and_for_results() {
        let budget = MemoryBudget { ledger: Arc::default(), bytes: 1200, advice: String::new() };
        let take = |bytes, purpose| budget.take(Need { more: bytes, total: bytes, purpose });
        for size in [10, 25, 70, 300, 600] {
            let requests: Vec<_> = std::iter::from_fn(|| take(size, Purpose::Request)).collect();
            assert!(take(size / 10, Purpose::Request).is_some(), "{size}");
            assert!(take(450, Purpose::Result).is_some(), "{size}");
            drop(requests);
            let Ledger { held, overdrawn, .. } = *lock(&budget.ledger);
            assert_eq!((held, overdrawn), (0, 0));
        }
    }
}
