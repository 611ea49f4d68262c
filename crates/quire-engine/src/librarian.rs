//! Where sources and their outputs are kept.

use async_trait::async_trait;

use crate::{Outputs, Source};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LibrarianError {
    #[error("not found: {0}")]
    NotFound(String),
    /// Asking again would not help.
    #[error("{0}")]
    Refused(String),
    /// Worth another try.
    #[error("{0}")]
    Unavailable(String),
}

/// Every operation can be repeated: what is already there is a success.
#[async_trait]
pub trait Librarian: Send + Sync {
    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError>;

    /// Keeps a source that arrived without an entry, so that its outputs have a parent.
    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError>;

    /// Saves every entity as a child of the source, and so ends the document. Messages that name
    /// an entity may leave only after this returns.
    async fn commit(&self, outputs: &Outputs) -> Result<(), LibrarianError>;
}
