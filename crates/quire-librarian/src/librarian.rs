//! A store as the librarian of a processor on the bus.

use async_trait::async_trait;
use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use quire_engine::{Conversion, Failure, Librarian, LibrarianError, OpenSource, Source};

use crate::{Revision, SourceEntry, Store};

#[async_trait]
impl Librarian for Store {
    async fn open<'a>(&'a self, id: &'a str) -> Result<OpenSource<'a>, LibrarianError> {
        let missing = || LibrarianError::NotFound(id.to_owned());
        let manifest = self.manifest(id).await?.ok_or_else(missing)?;
        let file = manifest.source.file.clone().ok_or_else(missing)?;
        let size = self.objects.size(&Self::source_path(id, &file).into()).await?;
        let size = size.ok_or_else(missing)?;
        Ok(OpenSource::new(size, async move {
            let bytes = self.read_source(id, &file, size).await?;
            let recognised_words = self.recognised_words(&manifest).await?;
            let SourceEntry { name, title, modified, mime, tags, .. } = manifest.source;
            Ok(Source {
                id: manifest.id,
                name,
                title,
                modified,
                mime,
                tags,
                bytes,
                recognised_words,
            })
        }))
    }

    async fn add_source(&self, source: &Source, mime: &str) -> Result<(), LibrarianError> {
        let revision = Revision {
            source: Some(source),
            mime: Some(mime),
            is_current: true,
            ..Revision::default()
        };
        self.revise(&source.id, revision).await.map(drop)
    }

    /// An edition appears whole, so there is one step.
    fn save<'a>(
        &'a self,
        conversion: &'a Conversion,
        _saved: usize,
    ) -> BoxStream<'a, Result<usize, LibrarianError>> {
        let commit = async move {
            let outcome = Some(Ok(conversion));
            let revision = Revision { outcome, is_update: true, ..Revision::default() };
            self.revise(&conversion.source.id, revision).await?;
            Ok(conversion.entity_count())
        };
        stream::once(commit).boxed()
    }

    async fn record_failure(
        &self,
        id: &str,
        source: Option<&Source>,
        failure: &Failure,
    ) -> Result<(), LibrarianError> {
        // An earlier edition stays, so the source that it cites must stay too.
        let known = match self.manifest(id).await {
            Err(LibrarianError::Refused(_damaged)) => return Ok(()),
            known => known?,
        };
        let has_edition = known.is_some_and(|known| known.edition.is_some());
        let source = source.filter(|_| !has_edition);
        let revision = Revision { source, outcome: Some(Err(failure)), ..Revision::default() };
        self.revise(id, revision).await.map(drop)
    }
}
