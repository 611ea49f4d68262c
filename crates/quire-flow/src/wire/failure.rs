//! What is sent in place of outputs when an input is bad.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bus::Properties;

/// Why an input gave no outputs. The input is acknowledged once this is confirmed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailureRecord {
    /// `malformed`, `chunked`, `compressed`, `expired`, `not-found`, `refused`, `corrupt`, `encrypted`, `empty`,
    /// `unknown-format`, `limit`, `crash`, `timeout` or `out-of-memory`.
    pub cause: String,
    /// The cause in words.
    pub message: String,
    /// The source's id. Empty if the input could not be read.
    pub document_id: String,
    pub processor: String,
    /// The queue that the input came from.
    pub queue: String,
    /// RFC 3339.
    pub time: String,
    pub original: Original,
}

/// The input message. It is in `text` or `base64`, unless `omitted` is true.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Original {
    /// The body, if it is UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The body, if it is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// The body does not fit this record.
    pub omitted: bool,
    /// Where an omitted body is kept. Absent if the librarian refused it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<Stored>,
    /// The message's `lang` property, if it had one.
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    /// The body's length.
    pub bytes: usize,
    /// `urn:sha256:` and the body's hash.
    pub hash: String,
    /// The broker's id for the message. On Pulsar, `ledger:entry:partition:batch index`; on Kafka, `partition:offset:time`.
    pub message_id: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Stored {
    /// The librarian's ids of the body's parts, in order.
    pub parts: Vec<String>,
    /// The request and response queues of TrustGraph's librarian. Absent for the processor's own store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub librarian: Option<(String, String)>,
}
