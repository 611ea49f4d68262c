//! Where sources and their outputs are kept.

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::BoxFuture;
use futures::stream::BoxStream;

use crate::{Conversion, Failure, Source};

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

/// A source whose size is known before its bytes are held, so that memory can be reserved for them.
pub struct OpenSource<'a> {
    pub bytes: u64,
    /// Reads it. Dropping this gives the reading up.
    pub read: BoxFuture<'a, Result<Source, LibrarianError>>,
}

impl<'a> OpenSource<'a> {
    pub fn new(
        bytes: u64,
        read: impl Future<Output = Result<Source, LibrarianError>> + Send + 'a,
    ) -> Self {
        Self { bytes, read: read.boxed() }
    }
}

/// Every operation can be repeated: what is already there is a success.
#[async_trait]
pub trait Librarian: Send + Sync {
    /// Finds a source and its size, without reading it yet.
    async fn open<'a>(&'a self, id: &'a str) -> Result<OpenSource<'a>, LibrarianError>;

    async fn fetch(&self, id: &str) -> Result<Source, LibrarianError> {
        self.open(id).await?.read.await
    }

    /// Keeps a source that arrived without an entry, so that its outputs have a parent.
    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError>;

    /// Saves the entities as children of the source, but for the first `saved`, which an earlier
    /// try has saved. Each item says how many, counted from the first, messages may now name.
    fn save<'a>(
        &'a self,
        conversion: &'a Conversion,
        saved: usize,
    ) -> BoxStream<'a, Result<usize, LibrarianError>>;

    /// Notes that a document could not be read. `source` is given if it arrived without an entry.
    /// The default keeps nothing.
    async fn record_failure(
        &self,
        _id: &str,
        _source: Option<&Source>,
        _failure: &Failure,
    ) -> Result<(), LibrarianError> {
        Ok(())
    }

    /// Whether it sends the triples of the sources that it was given by others.
    fn announces_sources(&self) -> bool {
        false
    }
}
