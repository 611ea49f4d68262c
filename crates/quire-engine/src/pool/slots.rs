//! The pool's places for workers, and the queue of documents that wait for one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use quire_document::Error;

use super::process::Worker;
use super::settings::WorkerSettings;
use super::watchdog::Watchdog;
use crate::Control;
use crate::waiting::{lock, wait_for};

/// How long a long document keeps its last worker while others wait. Coming back costs it a reopening.
/// New documents go ahead of those that have had a turn for as long.
pub(super) const TURN: Duration = Duration::from_secs(2);

pub(crate) struct Pool {
    pub(super) settings: WorkerSettings,
    pub(super) watchdog: Watchdog,
    queue: Mutex<Queue>,
    changed: Condvar,
    pub(super) deaths: AtomicU64,
}

/// One of the pool's places. It is empty until a worker is needed, and after that one has died.
#[derive(Default)]
pub(super) struct Slot {
    pub(super) worker: Option<Worker>,
}

/// Whether a document comes back after a whole turn.
#[derive(Clone, Copy)]
pub(super) enum Visit {
    First,
    Later,
}

#[derive(Default)]
struct Queue {
    idle: Vec<Slot>,
    next_ticket: u64,
    new: VecDeque<u64>,
    returning: VecDeque<u64>,
    /// Since when new documents have been going ahead of returning ones.
    passing_since: Option<Instant>,
}

impl Queue {
    fn join(&mut self, visit: Visit) -> u64 {
        self.next_ticket += 1;
        match visit {
            Visit::First => self.new.push_back(self.next_ticket),
            Visit::Later => self.returning.push_back(self.next_ticket),
        }
        self.next_ticket
    }

    /// A new document waits for one turn to end, and not for a turn of every long document.
    fn next(&self, now: Instant) -> Option<u64> {
        let (new, returning) = (self.new.front(), self.returning.front());
        let has_passed_enough = self.passing_since.is_some_and(|since| now - since > TURN);
        if has_passed_enough { returning.or(new).copied() } else { new.or(returning).copied() }
    }

    fn take(&mut self, ticket: u64, now: Instant) -> Option<Slot> {
        if self.next(now) != Some(ticket) {
            return None;
        }
        let slot = self.idle.pop()?;
        let passes = self.returning.front().is_some_and(|first| *first != ticket);
        self.passing_since = passes.then(|| self.passing_since.unwrap_or(now));
        self.leave(ticket);
        Some(slot)
    }

    fn leave(&mut self, ticket: u64) {
        self.new.retain(|waiting| *waiting != ticket);
        self.returning.retain(|waiting| *waiting != ticket);
    }

    fn has_waiters(&self) -> bool {
        !self.new.is_empty() || !self.returning.is_empty()
    }
}

impl Pool {
    pub fn new(settings: WorkerSettings) -> Self {
        let idle = (0..settings.count.get()).map(|_| Slot::default()).collect();
        Self {
            watchdog: Watchdog::start(&settings),
            settings,
            queue: Mutex::new(Queue { idle, ..Queue::default() }),
            changed: Condvar::new(),
            deaths: AtomicU64::new(0),
        }
    }

    /// A slot that nobody is waiting for.
    pub(super) fn take_idle(&self) -> Option<Slot> {
        let mut queue = lock(&self.queue);
        if queue.has_waiters() { None } else { queue.idle.pop() }
    }

    pub fn take_deaths(&self) -> u64 {
        self.deaths.swap(0, Ordering::Relaxed)
    }

    pub fn has_waiters(&self) -> bool {
        lock(&self.queue).has_waiters()
    }

    pub(super) fn wait(&self, visit: Visit, control: &Control) -> Result<Slot, Error> {
        let ticket = lock(&self.queue).join(visit);
        let take = |queue: &mut Queue| queue.take(ticket, Instant::now());
        let slot = wait_for(&self.queue, &self.changed, control, take);
        lock(&self.queue).leave(ticket);
        self.changed.notify_all();
        slot
    }

    pub(super) fn give_back(&self, mut slot: Slot) {
        slot.worker.take_if(|worker| worker.is_bloated(&self.settings));
        lock(&self.queue).idle.push(slot);
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_documents_go_first_but_only_for_a_turn() {
        let idle = (0..4).map(|_| Slot::default()).collect();
        let mut queue = Queue { idle, ..Queue::default() };
        let long = [(); 9].map(|()| queue.join(Visit::Later));
        let new = [(); 4].map(|()| queue.join(Visit::First));
        let start = Instant::now();
        let later = start + 2 * TURN;
        for (ticket, now) in [(new[0], start), (new[1], start), (long[0], later), (new[2], later)] {
            assert_eq!(queue.next(now), Some(ticket));
            assert!(queue.take(ticket, now).is_some());
        }
    }
}
