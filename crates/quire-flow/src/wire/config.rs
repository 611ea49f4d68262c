//! Messages of TrustGraph's config service.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ServiceError;

/// A question to the config service.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ConfigRequest<'a> {
    /// `getkeys-all-ws` or `getvalues`.
    pub operation: &'a str,
    pub workspace: &'a str,
    /// `processor:<id>`.
    #[serde(rename = "type")]
    pub kind: &'a str,
}

/// The config service's answer.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigResponse {
    /// One counter for the whole installation, raised by every write.
    pub version: i64,
    pub values: Vec<ConfigValue>,
    pub error: Option<ServiceError>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigValue {
    /// The name of a flow.
    pub key: String,
    /// The flow's settings, as JSON text.
    pub value: String,
    pub workspace: String,
}

/// The announcement of a change. It carries no values.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigPush {
    pub version: i64,
    /// For each config type, the workspaces in which it changed.
    pub changes: BTreeMap<String, Vec<String>>,
    pub workspace_changes: Option<WorkspaceChanges>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorkspaceChanges {
    pub deleted: Vec<String>,
}

/// One processor's settings in one flow.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FlowConfig {
    /// Queue ids by role: `input`, `output`, `chunks`, `triples`, `librarian-request`, `librarian-response`.
    pub topics: BTreeMap<String, String>,
}
