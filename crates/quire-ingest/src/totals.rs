//! What a store's documents add up to.

use serde::Serialize;

use crate::catalogue::Catalogue;

/// Of the current documents, but for `versions`.
#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub documents: usize,
    pub pages: usize,
    pub chunks: usize,
    pub images: usize,
    pub failed: usize,
    pub without_text: usize,
    pub doubtful: usize,
    /// Documents whose file is damaged, or of which a part could not be read.
    pub incomplete: usize,
    /// Standing in for a newer version that is unread, has no text or has new damage.
    pub outdated: usize,
    /// Stored, and not read yet.
    pub waiting: usize,
    pub damaged: usize,
    /// Replaced documents and editions that are still stored.
    pub versions: usize,
}

impl Totals {
    pub(crate) fn of(catalogue: &Catalogue) -> Self {
        let documents = catalogue.unknown().count();
        let mut totals = Self { documents, damaged: catalogue.damage.len(), ..Self::default() };
        totals.versions = catalogue.all().map(|manifest| 1 + manifest.earlier.len()).sum();
        for current in catalogue.current() {
            let manifest = &current.manifest;
            totals.versions -= 1;
            totals.documents += 1;
            totals.failed += usize::from(manifest.failure.is_some());
            totals.outdated += usize::from(current.is_outdated());
            totals.waiting += usize::from(manifest.is_unread());
            if let Some(edition) = &manifest.edition {
                if current.is_exported() {
                    totals.pages += edition.pages;
                    totals.chunks += edition.chunks;
                    totals.images += edition.images;
                }
                totals.without_text += usize::from(edition.pages == 0);
                totals.doubtful += usize::from(edition.doubtful_pages > 0);
                totals.incomplete += usize::from(manifest.is_incomplete());
            }
        }
        totals
    }
}
