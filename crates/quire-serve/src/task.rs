//! The state of one job, which waits, runs, and ends with a reply or a refusal.

use std::time::Instant;

use axum::http::StatusCode;
use quire_engine::Control;
use serde::Serialize;
use tokio::sync::watch;

use crate::memory::Held;
use crate::refusal::Refusal;
use crate::reply::Reply;

/// What a task takes besides its request and its result.
pub(crate) const TASK_BYTES: u64 = 8000;

pub(crate) struct Task {
    /// 122 random bits, since whoever knows it can read the result.
    pub id: String,
    pub kind: &'static str,
    pub state: watch::Sender<State>,
    pub ticket: u64,
    pub control: Control,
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
    /// `held` is the memory of the task itself, which is [`TASK_BYTES`].
    pub fn new(kind: &'static str, documents: usize, ticket: u64, held: Held) -> Self {
        let counts = Counts { num_docs: documents, ..Counts::default() };
        Self {
            id: uuid::Uuid::new_v4().to_string(),
            kind,
            state: watch::Sender::new(State { counts, ..State::default() }),
            ticket,
            control: Control::default(),
            _held: held,
        }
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

    /// `None` unless it has ended with a result.
    pub fn result_bytes(&self) -> Option<u64> {
        Some(self.state.borrow().end.as_ref()?.outcome.as_ref().ok()?.held_bytes())
    }

    /// Frees the result's memory. The task becomes a failure that says so.
    pub fn drop_result(&self) {
        let why = "the result was dropped unfetched, since the server's memory was full";
        self.state.send_modify(|state| {
            if let Some(end) = &mut state.end {
                end.outcome = Err(Refusal::new(StatusCode::GONE, why));
            }
        });
    }

    pub fn cancel(&self) {
        self.end(Err(Refusal::new(StatusCode::GONE, "the task was cancelled")));
        self.control.cancel();
    }

    /// Does nothing if the task has already ended.
    pub fn end(&self, outcome: Result<Reply, Refusal>) {
        self.state.send_modify(|state| {
            state.end.get_or_insert(End { at: Instant::now(), outcome });
        });
    }
}
