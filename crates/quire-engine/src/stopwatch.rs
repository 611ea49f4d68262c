//! Time that leaves out pauses: Ctrl-Z, SIGSTOP, a frozen container or a suspended machine.
//!
//! A process is not told how long it stood still. A thread therefore reads the clock often, and a
//! long gap between two readings was a pause.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);
/// The most that one gap between readings counts for. It is well under the shortest limit, a second.
const LONGEST_GAP: Duration = Duration::from_millis(250);

/// Measures how long this process has been running since the start.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    start: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { start: running_time() }
    }

    pub fn elapsed(self) -> Duration {
        running_time() - self.start
    }
}

struct Clock {
    last_reading: Instant,
    running_time: Duration,
}

/// Every caller moves the clock, so it does not matter which thread wakes first after a pause.
fn running_time() -> Duration {
    static CLOCK: LazyLock<Mutex<Clock>> = LazyLock::new(|| {
        std::thread::spawn(keep_ticking);
        Mutex::new(Clock { last_reading: Instant::now(), running_time: Duration::ZERO })
    });
    let mut clock = CLOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let now = Instant::now();
    let gap = now - clock.last_reading;
    clock.last_reading = now;
    clock.running_time += gap.min(LONGEST_GAP);
    clock.running_time
}

fn keep_ticking() {
    loop {
        std::thread::sleep(TICK);
        running_time();
    }
}
