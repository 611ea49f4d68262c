//! A fixed number of long-lived workers, lent first come, first served.

mod last_words;
mod lease;
mod process;
mod settings;
mod watchdog;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex};

use quire_document::{Cause, Error};

use crate::Control;
use crate::memory::Account;
use crate::waiting::{lock, wait_for};
pub(crate) use lease::{Answer, Lease};
use process::Worker;
pub use settings::WorkerSettings;
use watchdog::Watchdog;

pub(crate) struct Pool {
    settings: WorkerSettings,
    watchdog: Watchdog,
    queue: Mutex<Queue>,
    changed: Condvar,
    deaths: AtomicU64,
}

/// One of the pool's places. It is empty until a worker is needed, and after that one has died.
#[derive(Default)]
struct Slot {
    worker: Option<Worker>,
}

struct Queue {
    idle: Vec<Slot>,
    next_ticket: u64,
    waiting: VecDeque<u64>,
}

impl Pool {
    pub fn new(settings: WorkerSettings) -> Self {
        let idle = (0..settings.count.get()).map(|_| Slot::default()).collect();
        Self {
            watchdog: Watchdog::start(&settings),
            settings,
            queue: Mutex::new(Queue { idle, next_ticket: 0, waiting: VecDeque::new() }),
            changed: Condvar::new(),
            deaths: AtomicU64::new(0),
        }
    }

    /// Waits for a worker. Its replies are charged to `account`.
    pub fn lease<'a>(
        &'a self,
        account: &'a Account,
        control: &'a Control,
    ) -> Result<Lease<'a>, Error> {
        Ok(Lease::new(self, self.wait(control)?, account, control))
    }

    /// A worker that nobody is waiting for.
    pub fn spare<'a>(&'a self, account: &'a Account, control: &'a Control) -> Option<Lease<'a>> {
        let mut queue = lock(&self.queue);
        if !queue.waiting.is_empty() {
            return None;
        }
        Some(Lease::new(self, queue.idle.pop()?, account, control))
    }

    pub fn take_deaths(&self) -> u64 {
        self.deaths.swap(0, Ordering::Relaxed)
    }

    pub fn has_waiters(&self) -> bool {
        !lock(&self.queue).waiting.is_empty()
    }

    fn wait(&self, control: &Control) -> Result<Slot, Error> {
        let mut queue = lock(&self.queue);
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        queue.waiting.push_back(ticket);
        drop(queue);
        let slot = wait_for(&self.queue, &self.changed, control, |queue| {
            if queue.waiting.front() == Some(&ticket) { queue.idle.pop() } else { None }
        });
        lock(&self.queue).waiting.retain(|waiting| *waiting != ticket);
        self.changed.notify_all();
        slot
    }

    fn give_back(&self, mut slot: Slot) {
        slot.worker.take_if(|worker| worker.is_bloated(&self.settings));
        lock(&self.queue).idle.push(slot);
        self.changed.notify_all();
    }
}

pub(crate) fn out_of_turn() -> Error {
    Error::new(Cause::Crash, "a worker answered out of turn")
}
