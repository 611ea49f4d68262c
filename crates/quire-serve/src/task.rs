//! One job on its way: it waits for its turn, runs on a thread, and ends with a reply or a refusal.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use quire_engine::Control;
use serde::Serialize;
use tokio::sync::{Semaphore, watch};

use crate::job::{Job, Reply, Run};
use crate::refusal::Refusal;
use crate::room::Held;
use crate::service::Service;

/// What a task takes besides its request and its result.
pub(crate) const TASK_BYTES: u64 = 8000;

pub(crate) struct Queue {
    turns: Semaphore,
    joined: AtomicU64,
    left: AtomicU64,
    unfinished: AtomicUsize,
}

impl Queue {
    /// More jobs run than there are workers, so that small documents pass a long scan.
    pub fn new(workers: NonZeroUsize) -> Self {
        Self {
            turns: Semaphore::new(2 * workers.get() + 2),
            joined: AtomicU64::new(0),
            left: AtomicU64::new(0),
            unfinished: AtomicUsize::new(0),
        }
    }

    pub fn unfinished(&self) -> usize {
        self.unfinished.load(Ordering::Relaxed)
    }

    /// From 1.
    pub fn position(&self, task: &Task) -> u64 {
        task.ticket.saturating_sub(self.left.load(Ordering::Relaxed)) + 1
    }
}

pub(crate) struct Task {
    /// 122 random bits, since whoever knows it can read the result.
    pub id: String,
    pub kind: &'static str,
    pub state: watch::Sender<State>,
    ticket: u64,
    control: Control,
    _held: Held,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    pub has_started: bool,
    pub counts: Counts,
    pub end: Option<End>,
}

#[derive(Clone)]
pub(crate) struct End {
    pub at: Instant,
    pub outcome: Result<Reply, Refusal>,
}

/// docling-serve's `task_meta`, and the pages of the document being read.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Counts {
    pub num_docs: usize,
    pub num_processed: usize,
    pub num_succeeded: usize,
    pub num_failed: usize,
    pub pages_read: u32,
    pub pages: u32,
}

impl Task {
    pub fn start(service: &Arc<Service>, mut job: Job) -> Arc<Self> {
        let counts = Counts { num_docs: job.documents, ..Counts::default() };
        let task = Arc::new(Self {
            id: uuid::Uuid::new_v4().to_string(),
            kind: job.kind,
            state: watch::Sender::new(State { counts, ..State::default() }),
            ticket: service.queue.joined.fetch_add(1, Ordering::Relaxed),
            control: Control::default(),
            _held: job.held.split_off(TASK_BYTES),
        });
        service.queue.unfinished.fetch_add(1, Ordering::Relaxed);
        let (service, running) = (Arc::clone(service), Arc::clone(&task));
        tokio::spawn(async move {
            running.run(&service, job).await;
            service.queue.unfinished.fetch_sub(1, Ordering::Relaxed);
        });
        task
    }

    /// Runs a job for a client that waits. If it leaves, this future is dropped and the work stops.
    pub async fn await_job(service: &Arc<Service>, job: Job) -> Result<Reply, Refusal> {
        let task = CancelOnDrop(Self::start(service, job));
        let limit = service.settings.blocking_time.unwrap_or(Duration::MAX);
        tokio::time::timeout(limit, task.0.outcome()).await.unwrap_or_else(|_| {
            let seconds = limit.as_secs();
            let why = format!("the conversion was stopped after {seconds} s; submit it as a task");
            Err(Refusal::new(StatusCode::GATEWAY_TIMEOUT, why))
        })
    }

    pub async fn outcome(&self) -> Result<Reply, Refusal> {
        let mut states = self.state.subscribe();
        loop {
            if let Some(end) = &states.borrow_and_update().end {
                return end.outcome.clone();
            }
            states.changed().await.map_err(Refusal::internal)?;
        }
    }

    pub fn ended_at(&self) -> Option<Instant> {
        self.state.borrow().end.as_ref().map(|end| end.at)
    }

    pub fn cancel(&self) {
        self.end(Err(Refusal::new(StatusCode::GONE, "the task was cancelled")));
        self.control.cancel();
    }

    async fn run(&self, service: &Arc<Service>, job: Job) {
        let turn = tokio::select! {
            biased;
            _ = self.outcome() => None,
            turn = service.queue.turns.acquire() => turn.ok(),
        };
        service.queue.left.fetch_add(1, Ordering::Relaxed);
        let Some(_turn) = turn else { return };
        self.state.send_modify(|state| state.has_started = true);
        let run = Run::new(Arc::clone(service), self.control.clone(), self.state.clone());
        let outcome = tokio::task::spawn_blocking(move || (job.work)(&run, job.held)).await;
        self.end(outcome.unwrap_or_else(|panic| Err(Refusal::internal(panic))));
    }

    /// The first end stands.
    fn end(&self, outcome: Result<Reply, Refusal>) {
        self.state.send_modify(|state| {
            state.end.get_or_insert(End { at: Instant::now(), outcome });
        });
    }
}

struct CancelOnDrop(Arc<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
