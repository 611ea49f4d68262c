//! The JSON messages on the bus, as TrustGraph 2.11 reads and writes them.
//!
//! A reader ignores unknown fields, and takes a missing or `null` field as its default.

mod config;
mod document;
mod failure;
mod librarian;
mod status;
mod triples;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use config::{ConfigPush, ConfigRequest, ConfigResponse, ConfigValue, FlowConfig};
pub use document::{Chunk, Document, Metadata, TextDocument};
pub use failure::{FailureRecord, Original, Stored};
pub use librarian::{DocumentMetadata, LibrarianRequest, LibrarianResponse};
pub use status::{State, Status};
pub use triples::{Term, Triple, Triples};

/// A service's refusal or fault.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ServiceError {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("wire types have only string keys")
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<T> {
    let mut value: Value = serde_json::from_slice(body)?;
    if !value.is_object() {
        return Err(serde_json::Error::custom("expected a JSON object"));
    }
    drop_nulls(&mut value);
    serde_json::from_value(value)
}

/// Python writes `null` for any unset field, whatever its declared type.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
