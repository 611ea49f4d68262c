//! TrustGraph's config service, as a client.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crate::bus::Bus;
use crate::requester::{RequestError, Requester};
use crate::wire::{ConfigPush, ConfigRequest, ConfigResponse};

const REQUEST_QUEUE: &str = "request:tg:config";
const REPLY_QUEUE: &str = "response:tg:config";
/// The processor whose output queue takes our chunks on a stock blueprint.
pub(crate) const CHUNKER: &str = "chunker";
/// The first wait for a reply. A request sent before the service listens is lost, which is usual
/// when everything starts at once, so the whole timeout is not spent on it.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConfigError {
    #[error("{0}")]
    Request(#[from] RequestError),
    #[error("it answered {0:?}")]
    Refused(String),
}

pub(crate) struct ConfigClient {
    requester: Requester,
    timeout: Duration,
    /// The version in the latest reply.
    pub version: i64,
}

impl ConfigClient {
    pub fn new(bus: Arc<dyn Bus>, timeout: Duration) -> Self {
        let requester = Requester::new(bus, REQUEST_QUEUE, REPLY_QUEUE, "rr-".into());
        Self { requester, timeout, version: 0 }
    }

    /// The workspaces in which the processor has flows.
    pub async fn workspaces(&mut self, processor: &str) -> Result<BTreeSet<String>, ConfigError> {
        let reply = self.ask("getkeys-all-ws", "", processor).await?;
        Ok(reply.values.into_iter().map(|entry| entry.workspace).collect())
    }

    /// The processor's config value in each flow of a workspace.
    pub async fn flows(
        &mut self,
        workspace: &str,
        processor: &str,
    ) -> Result<BTreeMap<String, String>, ConfigError> {
        let reply = self.ask("getvalues", workspace, processor).await?;
        Ok(reply.values.into_iter().map(|entry| (entry.key, entry.value)).collect())
    }

    async fn ask(
        &mut self,
        operation: &str,
        workspace: &str,
        processor: &str,
    ) -> Result<ConfigResponse, ConfigError> {
        let request = ConfigRequest { operation, workspace, kind: &config_type(processor) };
        let mut patience = FIRST_PATIENCE.min(self.timeout);
        let reply: ConfigResponse = loop {
            match self.requester.ask(&request, patience).await {
                Err(RequestError::Timeout(_)) if patience < self.timeout => {
                    tracing::info!("waiting for the config service");
                    patience = (patience * 2).min(self.timeout);
                }
                outcome => break outcome?,
            }
        };
        if let Some(error) = reply.error {
            return Err(ConfigError::Refused(error.message));
        }
        self.version = reply.version;
        Ok(reply)
    }
}

fn config_type(processor: &str) -> String {
    format!("processor:{processor}")
}

/// The workspaces whose flows a push may have changed.
pub(crate) fn touched_workspaces(mut push: ConfigPush, processor: &str) -> BTreeSet<String> {
    [processor, CHUNKER]
        .into_iter()
        .filter_map(|processor| push.changes.remove(&config_type(processor)))
        .chain(push.workspace_changes.map(|changes| changes.deleted))
        .flatten()
        .collect()
}
