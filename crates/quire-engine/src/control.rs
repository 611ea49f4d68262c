//! A caller's hold on one conversion.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use quire_document::{Cause, Error};

use crate::Stopwatch;

/// Cancels a conversion, bounds its time, and hears of its progress. Clones cancel together.
/// A worker that is busy with a stopped conversion is ended at once.
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    /// The time that was left when the stopwatch began.
    deadline: Option<(Stopwatch, Duration)>,
    listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// Of the PDFs and scans found so far: `pages` grows as attachments are opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub pages_read: u32,
    pub pages: u32,
}

impl Control {
    /// Past it the conversion fails with [`Cause::Timeout`]. Time spent waiting counts. A pause of
    /// the whole process, as by Ctrl-Z, does not: it puts the deadline off.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        let left = deadline.saturating_duration_since(Instant::now());
        Self { deadline: Some((Stopwatch::start(), left)), ..self }
    }

    /// `listener` is called before the first page and after each, in order, on any thread.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The conversion fails with an error for which [`Error::is_cancelled`] holds.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Fails if the conversion is to stop.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() {
            return Err(Error::cancelled());
        }
        if self.deadline.is_some_and(|(stopwatch, left)| stopwatch.elapsed() >= left) {
            return Err(Error::new(Cause::Timeout, "the conversion passed its deadline"));
        }
        Ok(())
    }

    pub(crate) fn report(&self, progress: Progress) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Control")
            .field("cancelled", &self.is_cancelled())
            .field("deadline", &self.deadline)
            .finish_non_exhaustive()
    }
}
