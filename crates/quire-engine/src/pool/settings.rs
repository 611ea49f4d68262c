//! How workers are started and watched.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::container;

/// The one argument with which a worker is started.
pub(crate) const WORKER_ARGUMENT: &str = "quire-worker";

#[derive(Clone, Debug)]
pub struct WorkerSettings {
    /// A program that, given `arguments`, serves as a worker. With the default arguments, that is
    /// any program whose `main` begins with [`serve_if_worker`](crate::serve_if_worker).
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub count: NonZeroUsize,
    /// A worker with more resident memory is killed.
    pub memory_megabytes: u64,
    /// A worker that shows no progress for this long is killed. A pause of this process does not count.
    pub stall: Duration,
}

impl WorkerSettings {
    /// Enough for the largest file allowed, a copy of it, and its pages.
    pub const DEFAULT_MEMORY_MEGABYTES: u64 = 2000;
    /// Many times what the slowest real page or Office file takes on half a CPU.
    pub const DEFAULT_STALL_SECONDS: u64 = 120;

    /// One worker for each CPU that this process may use, as far as its memory limit allows.
    pub fn new(program: PathBuf) -> Self {
        let arguments = vec![WORKER_ARGUMENT.into()];
        let cpus = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let stall = Duration::from_secs(Self::DEFAULT_STALL_SECONDS);
        let mut settings = Self { program, arguments, count: cpus, memory_megabytes: 0, stall };
        settings.set_count(container::workers_within(container::memory_megabytes(), cpus));
        settings
    }

    /// Also gives each worker its share of the memory limit.
    pub fn set_count(&mut self, count: NonZeroUsize) {
        let share = container::share(container::memory_megabytes(), count);
        self.count = count;
        self.memory_megabytes = share.min(Self::DEFAULT_MEMORY_MEGABYTES);
    }
}
