//! Works on many files at once, and reports on them in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};

/// How many finished files may wait for a slow one before them. It bounds memory.
const MOST_AHEAD: usize = 64;

/// Runs `work` on `threads` threads, and hands each result to `report` in the order of `inputs`.
/// An error from `report` stops the batch.
pub fn for_each<I: Sync, T: Send>(
    inputs: &[I],
    threads: usize,
    work: impl Fn(&I) -> T + Sync,
    mut report: impl FnMut(&I, T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (next, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let (reported, advanced) = (Mutex::new(0), Condvar::new());
    let (sender, results) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads.min(inputs.len())] {
            let (next, stopped, reported, advanced, work) =
                (&next, &stopped, &reported, &advanced, &work);
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(input) = inputs.get(index) else { return };
                    let lock = reported.lock().unwrap_or_else(PoisonError::into_inner);
                    drop(advanced.wait_while(lock, |done| {
                        index > *done + MOST_AHEAD && !stopped.load(Ordering::Relaxed)
                    }));
                    if stopped.load(Ordering::Relaxed) || sender.send((index, work(input))).is_err()
                    {
                        return;
                    }
                }
            });
        }
        let (mut early, mut done) = (BTreeMap::new(), 0);
        results.into_iter().try_for_each(|(index, result)| {
            early.insert(index, result);
            while let Some(result) = early.remove(&done) {
                let outcome = report(&inputs[done], result);
                done += 1;
                stopped.store(outcome.is_err(), Ordering::Relaxed);
                *reported.lock().unwrap_or_else(PoisonError::into_inner) = done;
                advanced.notify_all();
                outcome?;
            }
            Ok(())
        })
    })
}
