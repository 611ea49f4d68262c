//! Locks, and waiting that a [`Control`] can end.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use quire_document::Error;

use crate::Control;

/// How long a waiting conversion may take to notice that it was stopped.
const CONTROL_CHECK: Duration = Duration::from_millis(50);

/// What these locks guard is valid at every step, so a panic elsewhere need not spread.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tries `take` after each change, until it gives something or the conversion is stopped.
pub(crate) fn wait_for<S, T>(
    state: &Mutex<S>,
    changed: &Condvar,
    control: &Control,
    mut take: impl FnMut(&mut S) -> Option<T>,
) -> Result<T, Error> {
    let mut state = lock(state);
    loop {
        control.check()?;
        if let Some(taken) = take(&mut state) {
            return Ok(taken);
        }
        state =
            changed.wait_timeout(state, CONTROL_CHECK).unwrap_or_else(PoisonError::into_inner).0;
    }
}
