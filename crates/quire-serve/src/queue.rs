//! Decides which jobs run.
//!
//! A fixed number take turns, oldest first. Long jobs can hold all of those turns, and nothing tells
//! beforehand that a job is long. So each class of jobs also has a lane in which some pass the queue.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

/// Requests below this size form the first class.
const SMALL_BYTES: u64 = 32_000;
/// Each further class holds requests up to this many times as large.
const CLASS_RATIO: u64 = 8;
/// A job that runs for longer no longer keeps later ones out of its lane.
const SHORT_TIME: Duration = Duration::from_secs(2);
/// How many jobs that may still be short run in one lane. Each one more slows those in turn.
const MOST_SHORT: usize = 2;
/// How many jobs run in one lane. Each has a thread, and all lanes together stay below Tokio's 512.
const MOST_PASSING: usize = 16;
/// More waiting jobs of one class are a batch, which would only fill its lane.
const BATCH_JOBS: usize = 4;

/// What is known of a job before it runs. Jobs of different classes never share a lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    is_awaited: bool,
    size: Option<u32>,
}

impl Class {
    /// `bytes` is `None` if the sources have yet to be fetched.
    pub fn new(bytes: Option<u64>, is_awaited: bool) -> Self {
        let size =
            |bytes: u64| (bytes / SMALL_BYTES).checked_ilog(CLASS_RATIO).map_or(0, |n| n + 1);
        Self { is_awaited, size: bytes.map(size) }
    }
}

pub(crate) struct Queue(Arc<Mutex<Jobs>>);

#[derive(Default)]
struct Jobs {
    turns: usize,
    next_ticket: u64,
    waiting: BTreeMap<u64, Waiting>,
    in_turn: BTreeSet<u64>,
    lanes: HashMap<Class, Lane>,
}

struct Waiting {
    class: Class,
    since: Instant,
    /// Dropping it starts the job.
    _gate: oneshot::Sender<()>,
}

#[derive(Default)]
struct Lane {
    waiting: BTreeSet<u64>,
    /// With the time at which each started.
    passing: BTreeMap<u64, Instant>,
    /// The newest goes next, so that it passes a batch, and then the oldest, so that none is forgotten.
    oldest_is_next: bool,
}

/// A job's place, waiting or running, until this is dropped.
pub(crate) struct Place {
    jobs: Arc<Mutex<Jobs>>,
    class: Class,
    pub ticket: u64,
    gate: oneshot::Receiver<()>,
}

impl Queue {
    /// More jobs take turns than there are workers, so that none idles while replies are written.
    pub fn new(workers: NonZeroUsize) -> Self {
        Self(Arc::new(Mutex::new(Jobs { turns: 2 * workers.get() + 2, ..Jobs::default() })))
    }

    pub fn join(&self, class: Class) -> Place {
        let (sender, gate) = oneshot::channel();
        let since = Instant::now();
        let mut jobs = lock(&self.0);
        let ticket = jobs.next_ticket;
        jobs.next_ticket += 1;
        jobs.waiting.insert(ticket, Waiting { class, since, _gate: sender });
        jobs.lanes.entry(class).or_default().waiting.insert(ticket);
        jobs.start_due(since);
        Place { jobs: Arc::clone(&self.0), class, ticket, gate }
    }

    /// Starts the jobs whose lane has opened because those in it have proved long.
    pub fn start_due(&self, now: Instant) {
        lock(&self.0).start_due(now);
    }

    pub fn unfinished(&self) -> usize {
        let jobs = lock(&self.0);
        let passing: usize = jobs.lanes.values().map(|lane| lane.passing.len()).sum();
        jobs.waiting.len() + jobs.in_turn.len() + passing
    }

    pub fn longest_wait(&self) -> Duration {
        lock(&self.0).waiting.values().next().map_or(Duration::ZERO, |job| job.since.elapsed())
    }

    /// A waiting job's place in the queue, counted from 1.
    pub fn position(&self, ticket: u64) -> u64 {
        lock(&self.0).waiting.range(..ticket).count() as u64 + 1
    }
}

impl Jobs {
    fn start_due(&mut self, now: Instant) {
        while self.in_turn.len() < self.turns
            && let Some((ticket, job)) = self.waiting.pop_first()
        {
            self.lanes.entry(job.class).or_default().waiting.remove(&ticket);
            self.in_turn.insert(ticket);
        }
        for lane in self.lanes.values_mut() {
            while let Some(ticket) = lane.next_to_pass(now) {
                lane.waiting.remove(&ticket);
                lane.passing.insert(ticket, now);
                lane.oldest_is_next = !lane.oldest_is_next;
                self.waiting.remove(&ticket);
            }
        }
    }
}

impl Lane {
    fn next_to_pass(&self, now: Instant) -> Option<u64> {
        let is_long = |start: &Instant| now.duration_since(*start) >= SHORT_TIME;
        let short = self.passing.values().filter(|start| !is_long(start)).count();
        if short >= MOST_SHORT || self.passing.len() >= MOST_PASSING {
            return None;
        }
        // What a batch holds from before a job that has proved long is likely to be long too.
        let is_batch = self.waiting.len() > BATCH_JOBS;
        let last_long = self.passing.iter().rfind(|(_, start)| is_batch && is_long(start));
        let mut candidates = self.waiting.range(last_long.map_or(0, |(ticket, _)| *ticket)..);
        if self.oldest_is_next { candidates.next() } else { candidates.next_back() }.copied()
    }
}

impl Place {
    /// Returns when the job may run.
    pub async fn reached(&mut self) {
        (&mut self.gate).await.unwrap_or_default();
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut jobs = lock(&self.jobs);
        jobs.waiting.remove(&self.ticket);
        jobs.in_turn.remove(&self.ticket);
        let lane = jobs.lanes.entry(self.class).or_default();
        lane.waiting.remove(&self.ticket);
        lane.passing.remove(&self.ticket);
        jobs.start_due(Instant::now());
    }
}

fn lock(jobs: &Mutex<Jobs>) -> MutexGuard<'_, Jobs> {
    jobs.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(place: &Place) -> bool {
        !lock(&place.jobs).waiting.contains_key(&place.ticket)
    }

    fn megabyte() -> Class {
        Class::new(Some(1_000_000), false)
    }

    fn let_time_pass(queue: &Queue, rounds: u32) {
        for round in 1..=rounds {
            queue.start_due(Instant::now() + SHORT_TIME * round);
        }
    }

    #[test]
    fn a_long_batch_waits_and_a_later_job_of_its_size_passes_it() {
        let queue = Queue::new(NonZeroUsize::MIN);
        let batch: Vec<_> = (0..1000).map(|_| queue.join(megabyte())).collect();
        let_time_pass(&queue, 100);
        assert_eq!(batch.iter().filter(|job| runs(job)).count(), 4 + 2 * MOST_SHORT);

        let later = queue.join(megabyte());
        let_time_pass(&queue, 2);
        assert!(runs(&later));
    }

    #[test]
    fn clients_that_come_back_at_once_keep_no_other_out_of_their_lane() {
        let queue = Queue::new(NonZeroUsize::MIN);
        let _long = [(); 4].map(|()| queue.join(Class::new(None, false)));
        let mut clients = [(); 12].map(|()| queue.join(megabyte()));
        let mut served = BTreeSet::new();
        for _ in 0..4 * clients.len() {
            let running = (0..clients.len()).filter(|client| runs(&clients[*client]));
            let client = running.min_by_key(|client| clients[*client].ticket).unwrap();
            clients[client] = queue.join(megabyte());
            served.insert(client);
        }
        assert_eq!(served.len(), clients.len());
    }

    #[test]
    fn a_full_lane_keeps_out_no_other_class() {
        let queue = Queue::new(NonZeroUsize::MIN);
        let mut long = Vec::new();
        for round in 1..100 {
            long.push(queue.join(megabyte()));
            queue.start_due(Instant::now() + SHORT_TIME * round);
        }
        assert_eq!(long.iter().filter(|job| runs(job)).count(), 4 + MOST_PASSING);
        for (bytes, is_awaited) in [(Some(100), false), (Some(1_000_000), true), (None, false)] {
            assert!(runs(&queue.join(Class::new(bytes, is_awaited))));
        }
    }

    #[test]
    fn a_turn_goes_to_the_oldest_however_many_pass() {
        let queue = Queue::new(NonZeroUsize::MIN);
        let mut jobs: Vec<_> = (0..20).map(|_| queue.join(megabyte())).collect();
        let oldest = jobs.iter().position(|job| !runs(job)).unwrap();
        let oldest = jobs.remove(oldest);
        assert_eq!(queue.position(oldest.ticket), 1);
        drop(jobs.remove(0));
        assert!(runs(&oldest));
        drop((jobs, oldest));
        assert_eq!(queue.unfinished(), 0);
    }
}
