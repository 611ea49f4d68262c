//! The style sheets and pictures that come with a page, as those of an EPUB do.

use quire_document::Picture;

/// What a page names and its container holds.
pub(crate) struct Resources<'a> {
    pub css: &'a str,
    /// From an address and a description.
    pub picture: &'a dyn Fn(&str, &str) -> Option<Picture>,
}
