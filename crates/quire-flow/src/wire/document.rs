//! Documents that arrive, and the pages and chunks that leave.

use std::collections::BTreeMap;

use quire_engine::Attribute;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Metadata {
    /// What this message is about.
    pub id: String,
    /// The document that it all derives from.
    pub root: String,
    pub collection: String,
}

/// A document to decode: by reference if `document_id` is set, else inline.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Document {
    pub metadata: Metadata,
    /// The content of an inline document, in padded base64.
    pub data: String,
    /// The document's id in the librarian.
    pub document_id: String,
    /// An inline document's file name. Quire's addition to TrustGraph's message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// When an inline document last changed, in RFC 3339. Quire's addition to TrustGraph's message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified: Option<String>,
}

/// A page or a section.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TextDocument<'a> {
    pub metadata: Metadata,
    /// Markdown. Empty if it does not fit a message: fetch `document_id` then.
    pub text: &'a str,
    /// The page's id in the librarian.
    pub document_id: &'a str,
}

/// A chunk, ready to embed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Chunk<'a> {
    pub metadata: Metadata,
    /// The chunk's context, then its text, which begins at the attribute `text_start`.
    pub chunk: &'a str,
    /// The chunk's id in the librarian.
    pub document_id: &'a str,
    pub attributes: BTreeMap<String, Attribute>,
}
