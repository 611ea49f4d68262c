//! Kills a busy worker that uses too much memory or makes no progress. Its pipe then closes, which
//! frees the thread that waits on it.

use std::process::Child;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use quire_document::{Cause, Failure};

use super::lock;
use crate::WorkerSettings;

/// A process can touch about 50 MB of new memory in this time.
const TICK: Duration = Duration::from_millis(25);

pub(super) struct Watched {
    pub child: Child,
    /// `None` while the worker has no job.
    pub last_progress: Option<Instant>,
    /// Why the watchdog killed it.
    pub verdict: Option<Failure>,
}

impl Watched {
    /// Resident memory and not address space, of which native libraries reserve far more than they use.
    pub fn resident_megabytes(&self) -> u64 {
        let sizes =
            std::fs::read_to_string(format!("/proc/{}/statm", self.child.id())).unwrap_or_default();
        let pages: u64 = sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0);
        pages * rustix::param::page_size() as u64 / 1_000_000
    }

    /// Ends the process if it still runs, and says how it ended.
    pub fn end(&mut self) -> String {
        let _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    fn check(&mut self, memory_megabytes: u64, stall: Duration) {
        let Some(last_progress) = self.last_progress.filter(|_| self.verdict.is_none()) else {
            return;
        };
        self.verdict = Some(if last_progress.elapsed() > stall {
            let seconds = stall.as_secs_f32();
            Failure::new(
                Cause::Timeout,
                format!(
                    "reading made no progress for {seconds} s; raise the limit with --stall-seconds"
                ),
            )
        } else if self.resident_megabytes() > memory_megabytes {
            let message = format!(
                "reading took more than {memory_megabytes} MB; raise the limit with --worker-memory-mb"
            );
            Failure::new(Cause::OutOfMemory, message)
        } else {
            return;
        });
        let _ = self.child.kill();
    }
}

/// Its thread ends when it is dropped.
pub(super) struct Watchdog {
    workers: Arc<Mutex<Vec<Weak<Mutex<Watched>>>>>,
}

impl Watchdog {
    pub fn start(settings: &WorkerSettings) -> Self {
        let watchdog = Self { workers: Arc::default() };
        let (shared, memory_megabytes, stall) =
            (Arc::downgrade(&watchdog.workers), settings.memory_megabytes, settings.stall);
        std::thread::spawn(move || {
            while let Some(workers) = shared.upgrade() {
                lock(&workers).retain(|worker| {
                    worker
                        .upgrade()
                        .map(|worker| lock(&worker).check(memory_megabytes, stall))
                        .is_some()
                });
                drop(workers);
                std::thread::sleep(TICK);
            }
        });
        watchdog
    }

    pub fn watch(&self, child: Child) -> Arc<Mutex<Watched>> {
        let watched = Arc::new(Mutex::new(Watched { child, last_progress: None, verdict: None }));
        lock(&self.workers).push(Arc::downgrade(&watched));
        watched
    }
}
