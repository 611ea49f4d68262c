//! A block of a section's body, with what it shows of clauses.

use std::borrow::Cow;

use quire_document::{Block, Content, PageNumber};

use super::label::Label;

pub(super) struct Entry<'a> {
    pub position: usize,
    pub block: &'a Block,
    /// Without footnote marks.
    pub words: Cow<'a, str>,
    pub labels: Vec<Label>,
}

impl<'a> Entry<'a> {
    pub fn new(position: usize, block: &'a Block) -> Self {
        let words = match block.content.text() {
            Some(text) if text.marks().is_empty() => Cow::from(text.as_str()),
            Some(text) => text.pieces_without_notes().collect(),
            None => Cow::default(),
        };
        let labels = match &block.content {
            Content::ListItem { label, .. } => Label::candidates(label),
            Content::Paragraph(_) => Label::candidates(&words),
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

/// Which blocks are quoted whole, as in an amendment. Their labels are another document's.
pub(super) fn quoted(section: &[Entry]) -> Vec<bool> {
    const OPENING: [char; 2] = ['„', '“'];
    let mut quoted = vec![false; section.len()];
    let mut start = 0;
    let mut open_marks = 0;
    for (index, entry) in section.iter().enumerate() {
        if open_marks == 0 {
            if !entry.labels.is_empty() || !entry.words.starts_with(OPENING) {
                continue;
            }
            start = index;
        }
        open_marks += entry.words.matches(OPENING).count();
        open_marks = open_marks.saturating_sub(entry.words.matches(['”', '"']).count());
        if open_marks == 0 && index > start {
            quoted[start..=index].fill(true);
        }
    }
    quoted
}
