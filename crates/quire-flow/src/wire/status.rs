//! What tells that a document is finished.

use schemars::JsonSchema;
use serde::Serialize;

use super::Metadata;

/// Sent for each input, after all of its other messages.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Status {
    pub status: State,
    /// The source's. Empty if the input is malformed.
    pub metadata: Metadata,
    pub pages: usize,
    pub ocr_pages: usize,
    pub chunks: usize,
    pub images: usize,
    /// The first hundred.
    pub warnings: Vec<String>,
    /// As in the failure record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// From the input's arrival, outages included.
    pub seconds: f64,
    pub processor: String,
    /// The queue that the input came from.
    pub queue: String,
    /// RFC 3339.
    pub time: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Done,
    /// Done, but the file is damaged, a part of it was lost, or it has no text. The warnings say which.
    Partial,
    #[default]
    Failed,
}
