//! Requests and their replies, over a pair of queues.
//!
//! Every client sees every reply and keeps those with its own request ids. A request sent while its
//! service is down is lost, and under load so, now and then, is a request or a reply on Pulsar's
//! non-persistent topics. The only sign is silence.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use uuid::Uuid;

use crate::bus::{Bus, BusError, Publisher, Sharing, Subscription};
use crate::patience::within;
use crate::wire;

/// The message property that TrustGraph echoes on every reply.
const REQUEST_ID: &str = "id";
/// Silence after which a request is sent again. It doubles, so a service that is only slow gets few copies.
const FIRST_REPEAT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub(crate) enum RequestError {
    #[error(transparent)]
    Bus(#[from] BusError),
    #[error("no reply within {0:?}")]
    Timeout(Duration),
    #[error("the reply queue was lost")]
    Disconnected,
    #[error("an unreadable reply: {0}")]
    Unreadable(#[from] serde_json::Error),
}

pub(crate) struct Requester {
    bus: Arc<dyn Bus>,
    requests: Box<dyn Publisher>,
    reply_queue: String,
    subscription_prefix: String,
    listener: tokio::sync::Mutex<Option<Listener>>,
}

impl Requester {
    pub fn new(
        bus: Arc<dyn Bus>,
        request_queue: &str,
        reply_queue: &str,
        subscription_prefix: String,
    ) -> Self {
        Self {
            requests: bus.publisher(request_queue),
            bus,
            reply_queue: reply_queue.to_owned(),
            subscription_prefix,
            listener: tokio::sync::Mutex::new(None),
        }
    }

    /// Sends a request that has one reply, and that does no harm if it arrives twice.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        patience: Duration,
    ) -> Result<T, RequestError> {
        let mut replies = self.send(request).await?;
        let mut left = patience;
        let mut wait = FIRST_REPEAT;
        loop {
            match replies.next(wait.min(left)).await {
                Err(RequestError::Timeout(_)) if wait < left => {
                    self.publish(request, &replies).await?
                }
                Err(RequestError::Timeout(_)) => return Err(RequestError::Timeout(patience)),
                answer => return answer,
            }
            left -= wait;
            wait *= 2;
        }
    }

    pub async fn send(&self, request: &impl Serialize) -> Result<Replies, RequestError> {
        let waiting = self.listen().await?;
        let id = Uuid::new_v4().to_string();
        // Unbounded because the broker drops replies that are not taken at once.
        let (sender, bodies) = mpsc::unbounded_channel();
        waiting.with(|open| open.insert(id.clone(), sender)).ok_or(RequestError::Disconnected)?;
        let replies = Replies { id, bodies, waiting };
        self.publish(request, &replies).await?;
        Ok(replies)
    }

    async fn publish(&self, request: &impl Serialize, replies: &Replies) -> Result<(), BusError> {
        let properties = [(REQUEST_ID.to_owned(), replies.id.clone())].into();
        self.requests.send(wire::encode(request), properties, None).await
    }

    async fn listen(&self) -> Result<Waiting, BusError> {
        let mut listener = self.listener.lock().await;
        if let Some(live) = listener.as_ref().filter(|listener| !listener.task.is_finished()) {
            return Ok(live.waiting.clone());
        }
        let name = format!("{}{}", self.subscription_prefix, Uuid::new_v4());
        let subscription = self.bus.subscribe(&self.reply_queue, &name, Sharing::Broadcast).await?;
        let waiting = Waiting(Arc::new(Mutex::new(Some(HashMap::new()))));
        let task = tokio::spawn(route_replies(subscription, waiting.clone()));
        *listener = Some(Listener { waiting: waiting.clone(), task });
        Ok(waiting)
    }
}

/// The replies to one request.
pub(crate) struct Replies {
    id: String,
    bodies: mpsc::UnboundedReceiver<Vec<u8>>,
    waiting: Waiting,
}

impl Replies {
    /// Safe to cancel.
    pub async fn next<T: DeserializeOwned>(
        &mut self,
        patience: Duration,
    ) -> Result<T, RequestError> {
        let body = within(patience, self.bodies.recv())
            .await
            .ok_or(RequestError::Timeout(patience))?
            .ok_or(RequestError::Disconnected)?;
        Ok(wire::decode(&body)?)
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        self.waiting.with(|open| open.remove(&self.id));
    }
}

type OpenRequests = HashMap<String, mpsc::UnboundedSender<Vec<u8>>>;

/// The requests that await replies on one subscription; `None` once that subscription is lost.
#[derive(Clone)]
struct Waiting(Arc<Mutex<Option<OpenRequests>>>);

impl Waiting {
    fn with<T>(&self, action: impl FnOnce(&mut OpenRequests) -> T) -> Option<T> {
        self.0.lock().expect("no holder panics").as_mut().map(action)
    }

    /// A reply that nobody awaits is another client's, or comes too late.
    fn deliver(&self, id: &str, body: Vec<u8>) {
        if let Some(sender) = self.with(|open| open.get(id).cloned()).flatten() {
            let _ = sender.send(body);
        }
    }

    fn fail_all(&self) {
        *self.0.lock().expect("no holder panics") = None;
    }
}

struct Listener {
    waiting: Waiting,
    task: JoinHandle<()>,
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn route_replies(mut subscription: Box<dyn Subscription>, waiting: Waiting) {
    while let Ok(delivery) = subscription.receive().await {
        for message in delivery.messages {
            let Some(id) = message.properties.get(REQUEST_ID) else { continue };
            waiting.deliver(id, message.body);
        }
        if subscription.acknowledge(delivery.receipt).await.is_err() {
            break;
        }
    }
    waiting.fail_all();
}
