//! Notices that a consumer's topic was deleted and made again, as when a flow is stopped and started.
//!
//! librdkafka does not. It would read the new topic from its place in the old one, and skip what lies before.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::cluster::Cluster;
use super::topic_id::TopicId;
use crate::bus::{BusError, unavailable};

/// How long the first records of a new topic may lie unseen, or a failed commit wait, while nothing else happens.
const LOOK_INTERVAL: Duration = Duration::from_secs(5);

pub(super) struct JoinedTopic {
    cluster: Arc<Cluster>,
    pub name: String,
    pub id: TopicId,
    next_look: Instant,
}

impl JoinedTopic {
    pub async fn find(cluster: &Arc<Cluster>, name: &str) -> Result<Self, BusError> {
        let id = cluster.topic_id(name).await?;
        Ok(Self {
            cluster: cluster.clone(),
            name: name.to_owned(),
            id: id.ok_or_else(|| unavailable(format!("the topic {name} has gone")))?,
            next_look: Instant::now() + LOOK_INTERVAL,
        })
    }

    /// Whether a broker says that it is still there. Fails if another topic has taken its name,
    /// so that the caller subscribes afresh.
    pub async fn is_confirmed(&self) -> Result<bool, BusError> {
        match self.cluster.topic_id(&self.name).await {
            Ok(Some(id)) if id == self.id => Ok(true),
            Ok(Some(_)) => {
                Err(unavailable(format!("the topic {} was deleted and made again", self.name)))
            }
            Ok(None) | Err(_) => Ok(false),
        }
    }

    /// Returns when it is time to [`JoinedTopic::look_again`].
    pub async fn next_look(&self) {
        tokio::time::sleep_until(self.next_look).await;
    }

    /// Only fails if another topic has taken its name.
    pub async fn look_again(&mut self) -> Result<(), BusError> {
        self.next_look = Instant::now() + LOOK_INTERVAL;
        self.is_confirmed().await.map(drop)
    }
}
