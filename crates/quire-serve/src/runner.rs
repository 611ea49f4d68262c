//! Runs a job as a task: in its turn, and on a thread of its own.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;

use crate::job::{Job, Run};
use crate::refusal::Refusal;
use crate::reply::Reply;
use crate::service::Service;
use crate::task::{TASK_BYTES, Task};

pub(crate) fn start_job(service: &Arc<Service>, mut job: Job) -> Arc<Task> {
    let held = job.held.split_off(TASK_BYTES);
    let ticket = service.queue.join();
    let task = Arc::new(Task::new(job.kind, job.documents, ticket, held));
    let (service, running) = (Arc::clone(service), Arc::clone(&task));
    tokio::spawn(async move {
        run(&running, &service, job).await;
        service.queue.mark_finished();
    });
    task
}

/// Runs a job for a client that waits. If it leaves, this future is dropped and the work stops.
pub(crate) async fn await_job(service: &Arc<Service>, job: Job) -> Result<Reply, Refusal> {
    let task = CancelOnDrop(start_job(service, job));
    let limit = service.settings.blocking_time.unwrap_or(Duration::MAX);
    tokio::time::timeout(limit, task.0.outcome()).await.unwrap_or_else(|_| {
        let seconds = limit.as_secs();
        let why = format!("the conversion was stopped after {seconds} s; submit it as a task");
        Err(Refusal::new(StatusCode::GATEWAY_TIMEOUT, why))
    })
}

async fn run(task: &Task, service: &Arc<Service>, job: Job) {
    let Some(_turn) = service.queue.wait_for_turn(task).await else { return };
    task.state.send_modify(|state| state.has_started = true);
    let run = Run::new(Arc::clone(service), task.control.clone(), task.state.clone());
    let outcome = tokio::task::spawn_blocking(move || (job.work)(&run, job.held)).await;
    task.end(outcome.unwrap_or_else(|panic| Err(Refusal::internal(panic))));
}

struct CancelOnDrop(Arc<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
