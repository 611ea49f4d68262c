//! Limits how many jobs run at once, and counts those that wait.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::task::Task;

pub(crate) struct Queue {
    turns: Semaphore,
    joined: AtomicU64,
    left: AtomicU64,
    unfinished: AtomicUsize,
}

impl Queue {
    /// More jobs run than there are workers, so that small documents pass a long scan.
    pub fn new(workers: NonZeroUsize) -> Self {
        Self {
            turns: Semaphore::new(2 * workers.get() + 2),
            joined: AtomicU64::new(0),
            left: AtomicU64::new(0),
            unfinished: AtomicUsize::new(0),
        }
    }

    pub fn unfinished(&self) -> usize {
        self.unfinished.load(Ordering::Relaxed)
    }

    /// Gives the ticket of a new task.
    pub fn join(&self) -> u64 {
        self.unfinished.fetch_add(1, Ordering::Relaxed);
        self.joined.fetch_add(1, Ordering::Relaxed)
    }

    /// `None` if the task is cancelled while it waits.
    pub async fn wait_for_turn(&self, task: &Task) -> Option<SemaphorePermit<'_>> {
        let turn = tokio::select! {
            biased;
            _ = task.outcome() => None,
            turn = self.turns.acquire() => turn.ok(),
        };
        self.left.fetch_add(1, Ordering::Relaxed);
        turn
    }

    pub fn mark_finished(&self) {
        self.unfinished.fetch_sub(1, Ordering::Relaxed);
    }

    /// A waiting task's place in the queue, counted from 1.
    pub fn position(&self, task: &Task) -> u64 {
        task.ticket.saturating_sub(self.left.load(Ordering::Relaxed)) + 1
    }
}
