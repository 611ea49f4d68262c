//! Finds the table or picture that a caption belongs to.

use std::collections::HashSet;

use quire_document::{Block, CaptionOf, Content};

use crate::labels::names_table;

pub(crate) fn anchor_captions(blocks: &mut [Block]) {
    let mut captioned = HashSet::new();
    for index in 0..blocks.len() {
        blocks[index].anchor = match &blocks[index].content {
            Content::Caption(text) => subject(blocks, index, text.as_str(), &captioned),
            _ => continue,
        };
        captioned.extend(blocks[index].anchor);
    }
}

fn subject(
    blocks: &[Block],
    index: usize,
    words: &str,
    captioned: &HashSet<usize>,
) -> Option<usize> {
    let caption = &blocks[index];
    // What was recognised in a picture follows the picture, and stands for it.
    let stands_between = |at: &usize| {
        blocks[*at].ocr_quality != caption.ocr_quality
            || matches!(blocks[*at].content, Content::Furniture(_))
    };
    let before = (0..index).rfind(|at| !stands_between(at));
    let after = (index + 1..blocks.len()).find(|at| !stands_between(at));
    let is_picture = |at: &usize| matches!(blocks[*at].content, Content::Picture(_));
    let is_table =
        |at: &usize| matches!(&blocks[*at].content, Content::Table(table) if !table.is_blank());
    let is_float = |at: &usize| is_picture(at) || is_table(at);
    match caption.cues().caption_of {
        CaptionOf::BlockBefore => return before.filter(is_float),
        CaptionOf::BlockAfter => return after.filter(is_float),
        CaptionOf::Nothing => return None,
        CaptionOf::Unknown => {}
    }

    let is_free =
        |at: &usize| !captioned.contains(at) && blocks[*at].attachment == caption.attachment;
    let is_on_page = |at: &usize| blocks[*at].page == caption.page;
    let [before, after] = [before, after].map(|at| at.filter(is_free));
    let [near_before, near_after] = [before, after].map(|at| at.filter(is_on_page));
    let table_below = near_after.filter(is_table);
    let table_above = near_before.filter(is_table);
    let picture_above = near_before.filter(is_picture);
    let picture_below = near_after.filter(is_picture);
    // A caption usually stands above its table, and below its picture.
    if names_table(words) {
        let on_next_page = after.filter(is_table);
        table_below.or(table_above).or(picture_below).or(on_next_page).or(picture_above)
    } else {
        picture_above.or(table_below).or(table_above).or(picture_below)
    }
}
