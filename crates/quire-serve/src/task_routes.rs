//! Submitting a task, following it, fetching its result and cancelling it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get};
use axum::{Json, Router};
use serde::Serialize;
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::job::Job;
use crate::probes::alive;
use crate::refusal::Refusal;
use crate::reply::Reply;
use crate::runner::{await_job, start_job};
use crate::service::{Service, Shared};
use crate::task::{Counts, Task};

/// A client sends only a word, to ask for an update.
const MOST_FRAME_BYTES: usize = 4096;
/// How long a client may take to close too. Leaving its frames unread would reset the connection.
const CLOSING_TIME: Duration = Duration::from_secs(5);
const DEFAULT_CLEARING_AGE: Duration = Duration::from_secs(3600);

type Parameters = Query<HashMap<String, String>>;

pub(crate) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/v1/status/poll/{id}", get(poll))
        .route("/v1/status/ws/{id}", get(watch))
        .route("/v1/result/{id}", get(result))
        .route("/v1/tasks/{id}", delete(cancel))
        .route("/v1/clear/results", get(clear_results))
        .route("/v1/clear/converters", get(alive))
}

/// Whether the client waits for the result, or comes back for it.
#[derive(Clone, Copy)]
pub(crate) enum Manner {
    Blocking,
    AsTask,
}

impl Manner {
    pub const ENDINGS: [(&str, Self); 2] = [("", Self::Blocking), ("/async", Self::AsTask)];

    pub async fn answer(self, service: &Arc<Service>, job: Job) -> Result<Response, Refusal> {
        match self {
            Self::Blocking => Ok(await_job(service, job).await?.into_response()),
            Self::AsTask => {
                let task = start_job(service, job);
                service.tasks.keep(Arc::clone(&task));
                Ok(Json(Status::of(&task, service)).into_response())
            }
        }
    }
}

#[derive(Serialize)]
struct Status {
    task_id: String,
    task_type: &'static str,
    task_status: &'static str,
    task_position: Option<u64>,
    task_meta: Counts,
    error_message: Option<String>,
    failure: (),
    #[serde(skip)]
    has_ended: bool,
}

impl Status {
    fn of(task: &Arc<Task>, service: &Service) -> Self {
        let state = task.state.borrow().clone();
        let (task_status, error_message) = match state.end.as_ref().map(|end| &end.outcome) {
            None if state.has_started => ("started", None),
            None => ("pending", None),
            Some(Ok(_)) => ("success", None),
            Some(Err(refusal)) => ("failure", Some(refusal.to_string())),
        };
        if error_message.is_some() {
            // That is all there is to fetch.
            service.tasks.mark_fetched(task);
        }
        Self {
            task_id: task.id.clone(),
            task_type: task.kind,
            task_status,
            task_position: (task_status == "pending").then(|| service.queue.position(task.ticket)),
            task_meta: state.counts,
            error_message,
            failure: (),
            has_ended: state.end.is_some(),
        }
    }
}

async fn poll(
    State(service): Shared,
    Path(id): Path<String>,
    Query(query): Parameters,
) -> Result<Json<Status>, Refusal> {
    let task = service.tasks.find(&id)?;
    if let Some(wait) = Fields::from_iter(query).seconds("wait")? {
        drop(tokio::time::timeout(wait, task.outcome()).await);
    }
    Ok(Json(Status::of(&task, &service)))
}

async fn result(State(service): Shared, Path(id): Path<String>) -> Result<Reply, Refusal> {
    fetch(&service, &id)
}

pub(crate) fn fetch(service: &Service, id: &str) -> Result<Reply, Refusal> {
    let task = service.tasks.find(id)?;
    let reply = task.state.borrow().end.as_ref().and_then(|end| end.outcome.clone().ok());
    // Docling's client compares these words.
    let missing = "Task result not found. Please wait for a completion status.";
    let reply = reply.ok_or_else(|| Refusal::not_found(missing))?;
    service.tasks.mark_fetched(&task);
    Ok(reply)
}

/// Stops a task that has not ended, and forgets one that has.
async fn cancel(State(service): Shared, Path(id): Path<String>) -> Result<Json<Status>, Refusal> {
    let task = service.tasks.find(&id)?;
    let had_ended = task.ended_at().is_some();
    task.cancel();
    let status = Status::of(&task, &service);
    if had_ended {
        service.tasks.forget(&id);
    }
    Ok(Json(status))
}

async fn clear_results(
    State(service): Shared,
    Query(query): Parameters,
) -> Result<Json<Value>, Refusal> {
    // docling-serve spells it so.
    let age = Fields::from_iter(query).seconds("older_then")?;
    service.tasks.forget_older_than(age.unwrap_or(DEFAULT_CLEARING_AGE));
    Ok(alive().await)
}

async fn watch(
    State(service): Shared,
    Path(id): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade = upgrade.max_message_size(MOST_FRAME_BYTES).max_frame_size(MOST_FRAME_BYTES);
    upgrade.read_buffer_size(MOST_FRAME_BYTES).on_upgrade(async move |mut socket| {
        // A client that has gone is no fault of ours.
        drop(send_updates(&mut socket, &service, &id).await);
        drop(socket.send(Message::Close(None)).await);
        while let Ok(Some(Ok(_))) = tokio::time::timeout(CLOSING_TIME, socket.recv()).await {}
    })
}

async fn send_updates(
    socket: &mut WebSocket,
    service: &Service,
    id: &str,
) -> Result<(), axum::Error> {
    let frame = |message: &str, task: Option<&Status>, error: Option<String>| {
        Message::text(json!({"message": message, "task": task, "error": error}).to_string())
    };
    let task = match service.tasks.find(id) {
        Ok(task) => task,
        Err(missing) => return socket.send(frame("error", None, Some(missing.to_string()))).await,
    };
    let mut changes = task.state.subscribe();
    socket.send(frame("connection", Some(&Status::of(&task, service)), None)).await?;
    loop {
        let status = Status::of(&task, service);
        socket.send(frame("update", Some(&status), None)).await?;
        if status.has_ended {
            return Ok(());
        }
        tokio::select! {
            _ = changes.changed() => {}
            received = socket.recv() => if matches!(received.transpose()?, None | Some(Message::Close(_))) {
                return Ok(());
            }
        }
    }
}
