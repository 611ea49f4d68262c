//! Decides which passages are headings, and how they nest.
//!
//! The surest evidence is taken first: a division's label and its sequence, the author's styles,
//! then type and numbering, which bookmarks or a table of contents may overrule.

use std::collections::BTreeMap;

use quire_document::HeadingSearch;

use crate::draft::{Draft, Extent, Reason};
use crate::pointers::{self, Pointer};
use crate::{
    Input, acts, contents, divisions, front, markup, nesting, running_heads, slides, styled,
};

#[derive(Debug, Default)]
pub struct Headings {
    /// By the index of their first passage.
    pub found: BTreeMap<usize, Heading>,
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

pub(crate) fn find(input: &Input) -> Headings {
    if input.search == HeadingSearch::None {
        return Headings::default();
    }
    let mut draft = Draft::new(input);
    divisions::find(&mut draft);
    let title = if input.search == HeadingSearch::All {
        find_others(&mut draft, input);
        front::settle(&mut draft, input.title)
    } else {
        markup::keep_sure_divisions(&mut draft);
        None
    };
    let levels = nesting::levels(&mut draft);
    let found = draft.found.into_iter().zip(levels).map(|((first, found), level)| {
        (first, Heading { extent: found.extent, level, reason: found.reason })
    });
    Headings { found: found.collect(), refused: draft.refused, title }
}

/// Finds the headings that no division's label shows.
fn find_others(draft: &mut Draft, input: &Input) {
    acts::find(draft);
    styled::find_stated(draft);
    styled::find(draft);
    if input.is_landscape && input.bookmarks.iter().all(|mark| mark.level == 1) {
        slides::find(draft);
    }
    running_heads::refuse(draft);

    let bookmarks = input.bookmarks.iter();
    let bookmarks: Vec<Pointer> = bookmarks
        .map(|mark| Pointer { title: mark.title, page: mark.page, level: Some(mark.level) })
        .collect();
    let is_flat = bookmarks.windows(2).all(|pair| pair[0].level == pair[1].level);
    if !pointers::follow(draft, &bookmarks, Reason::Bookmarked) || is_flat {
        let entries = contents::pointers(draft);
        pointers::follow(draft, &entries, Reason::InContents);
    }
}
