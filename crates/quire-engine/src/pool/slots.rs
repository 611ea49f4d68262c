//! The pool's places for workers, and the queue of documents that wait for one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex};

use quire_document::Error;

use super::process::Worker;
use super::settings::WorkerSettings;
use super::watchdog::Watchdog;
use crate::Control;
use crate::waiting::{lock, wait_for};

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

    /// A slot that nobody is waiting for.
    pub(super) fn take_idle(&self) -> Option<Slot> {
        let mut queue = lock(&self.queue);
        if queue.waiting.is_empty() { queue.idle.pop() } else { None }
    }

    pub fn take_deaths(&self) -> u64 {
        self.deaths.swap(0, Ordering::Relaxed)
    }

    pub fn has_waiters(&self) -> bool {
        !lock(&self.queue).waiting.is_empty()
    }

    pub(super) fn wait(&self, control: &Control) -> Result<Slot, Error> {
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

    pub(super) fn give_back(&self, mut slot: Slot) {
        slot.worker.take_if(|worker| worker.is_bloated(&self.settings));
        lock(&self.queue).idle.push(slot);
        self.changed.notify_all();
    }
}
