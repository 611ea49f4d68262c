//! The outline of a document whose reader has already made its blocks.

use quire_document::{Block, Content};

use crate::{Cues, Stated};

/// Makes headings of the paragraphs and list items that are headings. No word is dropped.
pub fn with_headings(blocks: Vec<(Block, Cues)>) -> Vec<Block> {
    let has_title = blocks.iter().any(|(_, cues)| cues.stated == Stated::Title);
    let decided = |(block, cues): (Block, Cues)| {
        let level = match cues.stated {
            Stated::Title => 1,
            Stated::Style(level) => level.saturating_add(has_title.into()),
            _ => return block,
        };
        let text = match &block.content {
            Content::ListItem { label, text, .. } => {
                format!("{label} {}", text.as_str()).as_str().into()
            }
            Content::Paragraph(text) => text.clone(),
            _ => return block,
        };
        Block { content: Content::Heading { level, text }, ..block }
    };
    blocks.into_iter().map(decided).collect()
}
