//! The tasks that clients come back for, and when each is forgotten.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::refusal::Refusal;
use crate::task::Task;

/// A result that nobody fetches in this time is given up.
const UNFETCHED_TIME: Duration = Duration::from_secs(3600);
/// A result is fetched again only to retry, and a busy server would keep thousands.
const MOST_FETCHED: usize = 256;
/// Clients sleep for up to five seconds between polls.
const FETCHING_TIME: Duration = Duration::from_secs(10);
/// On a full server, an unfetched result is safe for at most this long.
const MOST_SAFE_TIME: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(crate) struct Tasks(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    unfetched: HashMap<String, Arc<Task>>,
    /// With the time of the last fetch, oldest first.
    fetched: VecDeque<(Instant, Arc<Task>)>,
}

impl Tasks {
    pub fn keep(&self, task: Arc<Task>) {
        self.kept().unfetched.insert(task.id.clone(), task);
    }

    pub fn find(&self, id: &str) -> Result<Arc<Task>, Refusal> {
        let kept = self.kept();
        let fetched = || kept.fetched.iter().map(|(_, task)| task).find(|task| task.id == id);
        let found = kept.unfetched.get(id).or_else(fetched).cloned();
        // Docling's client compares these words.
        found.ok_or_else(|| Refusal::not_found("Task not found."))
    }

    pub fn mark_fetched(&self, task: &Arc<Task>) {
        let mut kept = self.kept();
        kept.remove(&task.id);
        kept.fetched.push_back((Instant::now(), Arc::clone(task)));
        if kept.fetched.len() > MOST_FETCHED {
            kept.fetched.pop_front();
        }
    }

    pub fn forget(&self, id: &str) {
        self.kept().remove(id);
    }

    /// False if there is none.
    pub fn forget_oldest_fetched(&self) -> bool {
        self.kept().fetched.pop_front().is_some()
    }

    /// The unfetched results that may be dropped to make room, each with its bytes, the largest last.
    pub fn overdue(&self, budget_bytes: u64) -> Vec<(u64, Arc<Task>)> {
        let sized = |task: &Arc<Task>| {
            let bytes = task.result_bytes()?;
            ended_before(task, safe_time(bytes, budget_bytes)).then(|| (bytes, Arc::clone(task)))
        };
        let mut overdue: Vec<_> = self.kept().unfetched.values().filter_map(sized).collect();
        overdue.sort_by_key(|(bytes, _)| *bytes);
        overdue
    }

    pub fn forget_expired(&self, fetched_time: Duration) {
        let mut kept = self.kept();
        kept.fetched.retain(|(at, _)| at.elapsed() < fetched_time);
        kept.unfetched.retain(|_, task| !ended_before(task, UNFETCHED_TIME));
    }

    pub fn forget_older_than(&self, age: Duration) {
        let mut kept = self.kept();
        kept.fetched.retain(|(_, task)| !ended_before(task, age));
        kept.unfetched.retain(|_, task| !ended_before(task, age));
    }

    pub fn awaits_a_fetch(&self) -> bool {
        self.kept().unfetched.values().any(|task| !ended_before(task, FETCHING_TIME))
    }

    pub fn cancel_all(&self) {
        self.kept().unfetched.values().for_each(|task| task.cancel());
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Kept {
    fn remove(&mut self, id: &str) {
        self.unfetched.remove(id);
        self.fetched.retain(|(_, task)| task.id != id);
    }
}

/// A result that takes one part in N of the budget is safe for N seconds.
fn safe_time(bytes: u64, budget_bytes: u64) -> Duration {
    Duration::from_secs(budget_bytes / bytes.max(1)).clamp(FETCHING_TIME, MOST_SAFE_TIME)
}

fn ended_before(task: &Task, age: Duration) -> bool {
    task.ended_at().is_some_and(|at| at.elapsed() >= age)
}
