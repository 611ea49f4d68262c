//! Messages of TrustGraph's librarian.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ServiceError;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DocumentMetadata {
    pub id: String,
    /// Seconds since 1970, or 0 if unknown. Some uploaders send a fraction.
    #[serde(serialize_with = "whole_seconds")]
    pub time: f64,
    /// The mime type, as the uploader claimed it.
    pub kind: String,
    pub title: String,
    pub tags: Vec<String>,
    pub parent_id: String,
    /// `source`, `page`, `section`, `chunk` or `image`.
    pub document_type: String,
}

fn whole_seconds<S: serde::Serializer>(time: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_i64(*time as i64)
}

/// A request to the librarian. The queue decides the workspace.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct LibrarianRequest<'a> {
    /// `get-document-metadata`, `stream-document`, `get-document-content`, `add-document` or
    /// `add-child-document`.
    pub operation: &'a str,
    pub document_id: &'a str,
    pub document_metadata: Option<DocumentMetadata>,
    /// Padded base64.
    pub content: String,
    /// The bytes in each part of a stream.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk_size: Option<usize>,
}

/// The librarian's answer, or one part of a streamed document.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LibrarianResponse {
    pub error: Option<ServiceError>,
    pub document_metadata: Option<DocumentMetadata>,
    /// Padded base64. Each part of a stream is encoded on its own.
    pub content: String,
    /// Which part this is, from 0.
    pub chunk_index: u64,
    /// The length of the whole streamed document.
    pub total_bytes: u64,
    /// Whether this part is the last. Absent means that it is.
    pub is_final: Option<bool>,
}

impl LibrarianResponse {
    pub fn is_last(&self) -> bool {
        self.is_final.unwrap_or(true)
    }
}
