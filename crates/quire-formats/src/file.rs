//! A file as it comes to a reader, and as it leaves one.

use quire_document::Document;
use serde::{Deserialize, Serialize};

/// What a document's sender says it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    pub name: String,
    /// May carry parameters, as in `text/plain; charset=utf-8`.
    pub mime: Option<String>,
}

impl Hints {
    pub(crate) fn charset(&self) -> Option<&str> {
        let mut parameters =
            self.mime.as_deref()?.split(';').filter_map(|parameter| parameter.split_once('='));
        let (_, charset) =
            parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
        Some(charset.trim().trim_matches('"'))
    }
}

/// A document, and the files attached to it, unread.
#[derive(Debug)]
pub struct ParsedFile {
    pub document: Document,
    pub attachments: Vec<AttachedFile>,
}

#[derive(Debug)]
pub struct AttachedFile {
    pub hints: Hints,
    pub bytes: Vec<u8>,
}
