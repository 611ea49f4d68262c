//! Works on many files at once, and reports on them in order.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};

/// How many finished files may wait for a slow one before them. It bounds memory.
const MOST_AHEAD: usize = 64;

/// Runs `work` on `threads` threads, and hands each result to `report` in the order of `inputs`.
/// An error from `report` stops the batch.
///
/// A result may wait for earlier ones, so it must hold no share of an engine's memory budget: the
/// earlier file may be waiting for that very share.
pub fn for_each<I: Sync, T: Send, E>(
    inputs: &[I],
    threads: usize,
    work: impl Fn(&I) -> T + Sync,
    mut report: impl FnMut(&I, T) -> Result<(), E>,
) -> Result<(), E> {
    let window = &Window::default();
    let work = &work;
    let (sender, results) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads.min(inputs.len())] {
            scope.spawn(move || {
                while let Some(index) = window.take(inputs.len()) {
                    if sender.send((index, work(&inputs[index]))).is_err() {
                        return;
                    }
                }
            });
        }
        let mut parked = BTreeMap::new();
        let mut next = 0;
        for (index, result) in results {
            parked.insert(index, result);
            while let Some(result) = parked.remove(&next) {
                if let Err(error) = report(&inputs[next], result) {
                    window.close();
                    return Err(error);
                }
                next += 1;
                window.advance();
            }
        }
        Ok(())
    })
}

/// Hands out the inputs' indexes, never far ahead of the reports.
#[derive(Default)]
struct Window {
    position: Mutex<Position>,
    moved: Condvar,
}

#[derive(Default)]
struct Position {
    taken: usize,
    reported: usize,
    is_closed: bool,
}

impl Window {
    fn position(&self) -> MutexGuard<'_, Position> {
        self.position.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once `count` are taken, or the batch has stopped.
    fn take(&self, count: usize) -> Option<usize> {
        let is_over = |position: &Position| position.is_closed || position.taken == count;
        let must_wait = |position: &mut Position| {
            !is_over(position) && position.taken > position.reported + MOST_AHEAD
        };
        let waited = self.moved.wait_while(self.position(), must_wait);
        let mut position = waited.unwrap_or_else(PoisonError::into_inner);
        if is_over(&position) {
            return None;
        }
        position.taken += 1;
        Some(position.taken - 1)
    }

    fn advance(&self) {
        self.position().reported += 1;
        self.moved.notify_all();
    }

    fn close(&self) {
        self.position().is_closed = true;
        self.moved.notify_all();
    }
}
