//! Runs a job as a task: in its turn, and on a thread of its own.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;

use crate::job::{Job, Run};
use crate::queue::{Class, Place};
use crate::refusal::Refusal;
use crate::reply::Reply;
use crate::service::Service;
use crate::task::{TASK_BYTES, Task};
use crate::time_limit::within;

pub(crate) fn start_job(service: &Arc<Service>, job: Job) -> Arc<Task> {
    enqueue(service, job, false)
}

fn enqueue(service: &Arc<Service>, mut job: Job, is_awaited: bool) -> Arc<Task> {
    let held = job.held.split_off(TASK_BYTES);
    let bytes = (!job.has_urls).then_some(job.held.bytes());
    let place = service.queue.join(Class::new(bytes, is_awaited));
    let task = Arc::new(Task::new(job.kind, job.documents, place.ticket, held));
    tokio::spawn(run(Arc::clone(&task), Arc::clone(service), job, place));
    task
}

/// Runs a job for a client that waits. If it leaves, this future is dropped and the work stops.
pub(crate) async fn await_job(service: &Arc<Service>, job: Job) -> Result<Reply, Refusal> {
    let task = CancelOnDrop(enqueue(service, job, true));
    let limit = service.settings.blocking_time.unwrap_or(Duration::MAX);
    within(limit, task.0.outcome()).await.unwrap_or_else(|| {
        let seconds = limit.as_secs();
        let why = format!("the conversion was stopped after {seconds} s; submit it as a task");
        Err(Refusal::new(StatusCode::GATEWAY_TIMEOUT, why))
    })
}

async fn run(task: Arc<Task>, service: Arc<Service>, job: Job, mut place: Place) {
    tokio::select! {
        biased;
        _ = task.outcome() => return,
        () = place.reached() => {}
    }
    task.state.send_modify(|state| state.has_started = true);
    let run = Run::new(service, task.control.clone(), task.state.clone());
    let outcome = tokio::task::spawn_blocking(move || (job.work)(&run, job.held)).await;
    task.end(outcome.unwrap_or_else(|panic| Err(Refusal::internal(panic))));
}

struct CancelOnDrop(Arc<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
