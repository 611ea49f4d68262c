//! What some stored documents add up to.

use quire_librarian::Manifest;
use serde::Serialize;

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Totals {
    pub documents: usize,
    pub pages: usize,
    pub chunks: usize,
    pub images: usize,
    pub failed: usize,
    pub without_text: usize,
    pub doubtful: usize,
}

impl Totals {
    pub(crate) fn count(&mut self, manifest: &Manifest) {
        self.documents += 1;
        self.failed += usize::from(manifest.failure.is_some());
        if let Some(edition) = &manifest.edition {
            self.pages += edition.pages;
            self.chunks += edition.chunks;
            self.images += edition.images;
            self.without_text += usize::from(edition.pages == 0);
            self.doubtful += usize::from(edition.doubtful_pages > 0);
        }
    }
}
