//! A block of a section's body, with what it shows of clauses.

use std::borrow::Cow;

use quire_document::{Block, Content, PageNumber, Text};

use crate::labels::ClauseLabel;

pub(super) struct Entry<'a> {
    /// Its place among the section's entries.
    pub position: usize,
    pub block: &'a Block,
    /// Without footnote marks.
    pub words: Cow<'a, str>,
    pub labels: Vec<ClauseLabel>,
}

impl<'a> Entry<'a> {
    pub fn new(position: usize, block: &'a Block) -> Self {
        let words = block.content.text().map(Text::spelt_without_notes).unwrap_or_default();
        let labels = match &block.content {
            Content::ListItem { label, .. } => ClauseLabel::readings(label),
            Content::Paragraph(_) => ClauseLabel::readings(&words),
            _ => Vec::new(),
        };
        Self { position, block, words, labels }
    }

    pub fn page(&self) -> Option<PageNumber> {
        self.block.page.and_then(PageNumber::new)
    }

    /// A list item's depth and label.
    pub fn item(&self) -> Option<(u8, &str)> {
        match &self.block.content {
            Content::ListItem { depth, label, .. } => Some((*depth, label)),
            _ => None,
        }
    }
}
