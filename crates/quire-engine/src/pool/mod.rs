//! A fixed number of long-lived workers, lent first come, first served.

mod process;
mod watchdog;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use quire_document::{Cause, Failure};
use quire_worker::protocol::{Job, Reply, Setup};

use crate::WorkerSettings;
use process::Worker;
use watchdog::Watchdog;

/// A worker may die of something other than its job, such as an operator's kill, but hardly this often.
const TRIES: usize = 3;

pub(crate) struct Pool {
    settings: WorkerSettings,
    setup: Setup,
    watchdog: Watchdog,
    queue: Mutex<Queue>,
    changed: Condvar,
    deaths: AtomicU64,
}

struct Queue {
    /// `None` stands for a worker that is not started yet, or was killed.
    idle: Vec<Option<Worker>>,
    next_ticket: u64,
    serving: u64,
}

impl Pool {
    pub fn new(settings: WorkerSettings, setup: Setup) -> Self {
        let idle = (0..settings.count.get()).map(|_| None).collect();
        let queue = Mutex::new(Queue { idle, next_ticket: 0, serving: 0 });
        Self {
            watchdog: Watchdog::start(&settings),
            settings,
            setup,
            queue,
            changed: Condvar::new(),
            deaths: AtomicU64::new(0),
        }
    }

    /// Waits for a worker.
    pub fn lease(&self) -> Lease<'_> {
        Lease { pool: self, worker: self.wait(lock(&self.queue)) }
    }

    /// A worker that nobody is waiting for.
    pub fn spare(&self) -> Option<Lease<'_>> {
        let mut queue = lock(&self.queue);
        let worker =
            if queue.next_ticket == queue.serving { queue.idle.pop()? } else { return None };
        Some(Lease { pool: self, worker })
    }

    pub fn uses_models(&self) -> bool {
        self.setup.reading.uses_models()
    }

    pub fn take_deaths(&self) -> u64 {
        self.deaths.swap(0, Ordering::Relaxed)
    }

    pub fn has_waiters(&self) -> bool {
        let queue = lock(&self.queue);
        queue.next_ticket > queue.serving
    }

    fn wait(&self, mut queue: MutexGuard<Queue>) -> Option<Worker> {
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        let waited = self
            .changed
            .wait_while(queue, |queue| queue.serving != ticket || queue.idle.is_empty());
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        queue.serving += 1;
        self.changed.notify_all();
        queue.idle.pop().flatten()
    }

    fn give_back(&self, worker: Option<Worker>) -> MutexGuard<'_, Queue> {
        let worker = worker.filter(|worker| !worker.is_bloated(&self.settings, self.uses_models()));
        let mut queue = lock(&self.queue);
        queue.idle.push(worker);
        self.changed.notify_all();
        queue
    }
}

/// The right to one worker, until dropped.
pub(crate) struct Lease<'p> {
    pool: &'p Pool,
    worker: Option<Worker>,
}

impl Lease<'_> {
    /// Runs a job. A worker that dies of it is replaced for the next.
    pub fn ask(&mut self, job: &Job) -> Result<Reply, Failure> {
        // A worker that died while idle is not this document's doing.
        let reusable = |worker: &Worker| {
            matches!(job, Job::Page { .. } | Job::Draw { .. }) || worker.is_alive()
        };
        let mut worker = match self.worker.take().filter(reusable) {
            Some(worker) => worker,
            None => Worker::start(&self.pool.settings, &self.pool.setup, &self.pool.watchdog)?,
        };
        let reply = worker
            .ask(job)
            .inspect_err(|_| _ = self.pool.deaths.fetch_add(1, Ordering::Relaxed))?;
        self.worker = Some(worker);
        match reply {
            Reply::Failed(failure) => Err(failure.into()),
            reply => Ok(reply),
        }
    }

    /// Does `work` again on a new worker if its own dies. One that was stopped at a limit is not tried again.
    pub fn insist<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut tries = 1;
        loop {
            match work(self) {
                Err(Failure { cause: Cause::Crash, message }) if !self.has_worker() => {
                    if tries == TRIES {
                        return Err(Failure::new(
                            Cause::Crash,
                            format!("{message}, in each of {TRIES} tries"),
                        ));
                    }
                    tries += 1;
                }
                outcome => return outcome,
            }
        }
    }

    pub fn has_worker(&self) -> bool {
        self.worker.is_some()
    }

    /// Ends the worker, so that the next lease starts a fresh one.
    pub fn retire(mut self) {
        self.worker = None;
    }

    /// Lets everyone who is waiting go first.
    pub fn wait_again(&mut self) {
        self.worker = self.pool.wait(self.pool.give_back(self.worker.take()));
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        drop(self.pool.give_back(self.worker.take()));
    }
}

pub(crate) fn out_of_turn() -> Failure {
    Failure::new(Cause::Crash, "a worker answered out of turn")
}

/// What these locks guard is valid at every step, so a panic elsewhere need not spread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
