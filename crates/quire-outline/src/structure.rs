//! The way from what a reader found to a finished document.

use quire_document::Document;

use crate::headings::{self, Headings};
use crate::{Input, anchors, tree};

/// A file that has been read, as far as it can be before its headings are known.
pub trait Source {
    fn input(&self) -> Input<'_>;

    /// Makes the blocks, with these headings among them.
    fn into_document(self, headings: Headings) -> Document;
}

pub fn outline(source: impl Source) -> Document {
    let headings = headings::find(&source.input());
    let mut document = source.into_document(headings);
    anchors::link_printed_notes(&mut document);
    anchors::place_notes(&mut document.blocks);
    connect(&mut document);
    document
}

/// A parsed form that an earlier release stored has no anchors and no tree, and gets them here.
/// Its text stays the same.
pub fn add_missing_tree(document: &mut Document) {
    if document.sections.is_empty() {
        connect(document);
    }
}

/// Adds the anchors and the tree, and drops the cues, which have then served.
fn connect(document: &mut Document) {
    anchors::anchor_notes(&mut document.blocks);
    anchors::anchor_captions(&mut document.blocks);
    document.sections = tree::build(&document.blocks);
    document.heading_search = Default::default();
    for block in &mut document.blocks {
        block.cues = None;
    }
}
