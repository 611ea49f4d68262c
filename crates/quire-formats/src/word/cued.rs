//! Blocks with the cues from which the outline finds headings.

use quire_document::{Block, Content};
use quire_outline::Cues;

pub(super) type Cued = (Content, Cues);

pub(super) fn without_cues(content: Content) -> Cued {
    (content, Cues::default())
}

pub(super) fn plain(content: Content) -> (Block, Cues) {
    (content.into(), Cues::default())
}
