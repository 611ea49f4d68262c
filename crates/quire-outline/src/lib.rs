//! Decides which of a document's blocks are headings, and how they nest, for every format.
//!
//! It sees all the blocks at once, and neither a page's geometry nor a file. The surest evidence is
//! taken first: a division's label and its sequence, the author's styles, then type and numbering,
//! which bookmarks or a table of contents may overrule. No word is dropped.

mod acts;
mod blocks;
mod contents;
mod divisions;
mod draft;
mod features;
mod front;
mod input;
mod label;
mod look;
mod marks;
mod nesting;
mod number;
mod passage;
mod pointers;
mod quotations;
mod ranks;
mod running_heads;
mod sequence;
mod slides;
mod styled;

use std::collections::BTreeMap;

pub use blocks::with_headings;
use draft::Draft;
pub use draft::{Extent, Reason};
pub use features::Features;
pub use input::{Bookmark, Cues, Kind, Lead, Manuscript, Passage, Stated, Typeface};
pub use label::{Label, Scheme};
pub use marks::{
    ends_sentence, is_bullet, is_enumerator, is_roman, split_list_label, starts_caption,
};
use pointers::Pointer;

#[derive(Debug)]
pub struct Outline {
    /// By the index of their first passage.
    pub headings: BTreeMap<usize, Heading>,
    /// The passages that came close.
    pub refused: BTreeMap<usize, Reason>,
    /// The title that the text gives itself, if that is clear.
    pub title: Option<String>,
}

#[derive(Debug)]
pub struct Heading {
    pub extent: Extent,
    /// From 1.
    pub level: u8,
    pub reason: Reason,
}

pub fn outline(manuscript: &Manuscript) -> Outline {
    let mut draft = Draft::new(manuscript);
    divisions::find(&mut draft);
    acts::find(&mut draft);
    styled::find_stated(&mut draft);
    styled::find(&mut draft);
    if manuscript.is_landscape && manuscript.bookmarks.iter().all(|mark| mark.level == 1) {
        slides::find(&mut draft);
    }
    running_heads::refuse(&mut draft);

    let bookmarks = manuscript.bookmarks.iter();
    let bookmarks: Vec<Pointer> = bookmarks
        .map(|mark| Pointer { title: mark.title, page: mark.page, level: Some(mark.level) })
        .collect();
    let is_flat = bookmarks.windows(2).all(|pair| pair[0].level == pair[1].level);
    if !pointers::follow(&mut draft, &bookmarks, Reason::Bookmarked) || is_flat {
        let entries = contents::pointers(&draft);
        pointers::follow(&mut draft, &entries, Reason::InContents);
    }

    let title = front::settle(&mut draft, manuscript.title);
    let levels = nesting::levels(&mut draft);
    let headings = draft.found.into_iter().zip(levels).map(|((first, found), level)| {
        (first, Heading { extent: found.extent, level, reason: found.reason })
    });
    Outline { headings: headings.collect(), refused: draft.refused, title }
}
