//! What a tagged PDF says of its text: which parts are headings, and which are page furniture.

use std::collections::HashMap;

use pdfium_render::prelude::FPDF_PAGEOBJECT;
use quire_layout::Tag;

use super::{Page, string_from};

/// More than any real page has; a damaged tree can loop.
const MOST_ELEMENTS: usize = 50_000;

/// The heading level of each marked-content id that lies in a heading.
#[derive(Default)]
pub(super) struct Tags(HashMap<i32, u8>);

impl Page<'_> {
    pub(super) fn tags(&self) -> Tags {
        let api = self.api;
        let mut tags = Tags::default();
        unsafe {
            let tree = api.FPDF_StructTree_GetForPage(self.handle);
            if tree.is_null() {
                return tags;
            }
            let roots = (0..api.FPDF_StructTree_CountChildren(tree))
                .map(|index| api.FPDF_StructTree_GetChildAtIndex(tree, index));
            let mut pending: Vec<_> =
                roots.filter(|root| !root.is_null()).map(|root| (root, None)).collect();
            for _ in 0..MOST_ELEMENTS {
                let Some((element, outer_level)) = pending.pop() else { break };
                let kind = string_from(|buffer, length| {
                    api.FPDF_StructElement_GetType(element, buffer, length)
                });
                let level: Option<u8> =
                    kind.strip_prefix('H').and_then(|digit| digit.parse().ok()).or(outer_level);
                for index in 0..api.FPDF_StructElement_CountChildren(element) {
                    let child = api.FPDF_StructElement_GetChildAtIndex(element, index);
                    if !child.is_null() {
                        pending.push((child, level));
                    } else if let Some(level) = level {
                        tags.0.insert(
                            api.FPDF_StructElement_GetChildMarkedContentID(element, index),
                            level,
                        );
                    }
                }
            }
            api.FPDF_StructTree_Close(tree);
        }
        tags
    }

    pub(super) fn tag_of(&self, object: FPDF_PAGEOBJECT, tags: &Tags) -> Tag {
        let api = self.api;
        let id = unsafe { api.FPDFPageObj_GetMarkedContentID(object) };
        if id >= 0 {
            return tags.0.get(&id).map_or(Tag::None, |level| Tag::Heading(*level));
        }
        if self.has_mark(object, "Artifact") { Tag::Artifact } else { Tag::None }
    }

    /// Whether an object lies in marked content of this name.
    pub(super) fn has_mark(&self, object: FPDF_PAGEOBJECT, wanted: &str) -> bool {
        let api = self.api;
        let name = |index| {
            string_from(|buffer, length| {
                let mut needed = 0;
                unsafe {
                    api.FPDFPageObjMark_GetName(
                        api.FPDFPageObj_GetMark(object, index),
                        buffer.cast(),
                        length,
                        &raw mut needed,
                    )
                };
                needed
            })
        };
        let marks = unsafe { api.FPDFPageObj_CountMarks(object) };
        (0..marks).any(|index| name(index as _) == wanted)
    }
}
