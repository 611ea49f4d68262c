//! Tiles the text with pages. White space between two pages belongs to the first.

use quire_document::{AttachmentIndex, Content, Document, Rendered, Span};
use serde::{Deserialize, Serialize};

use crate::slice::{Slice, Slicer};

/// JSON at most doubles our text and base64 adds a third, so this fits Pulsar's 5 MB either way.
pub const MAX_PAGE_BYTES: usize = 2_000_000;

/// A page that has text, or a section of a document without pages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageCut {
    pub slice: Slice,
    /// The attachment that it comes from, whose page `number` then is.
    pub attachment: Option<AttachmentIndex>,
    pub number: Option<u32>,
}

/// The places to cut a page that is too long, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    RunOn,
    Row,
    Block,
    Heading,
}

pub fn cut_pages(document: &Document, rendered: &Rendered, max_bytes: usize) -> Vec<PageCut> {
    let text = &rendered.text;
    let block = |span: &Span| &document.blocks[span.block];
    let share_a_page = |span: &Span, next: &Span| {
        let earlier = block(span);
        let later = block(next);
        // The heading that names an attachment is on none of its pages, and goes with the first.
        let is_name = earlier.attachment.is_some() && earlier.page.is_none();
        earlier.attachment == later.attachment && (earlier.page == later.page || is_name)
    };
    let mut slicer = Slicer::new(text);
    let mut cuts = Vec::new();
    let mut pages = rendered.spans.chunk_by(share_a_page).peekable();
    while let Some(spans) = pages.next() {
        let page_end = pages.peek().map_or(text.len(), |next| next[0].range.start);
        let attachment = block(&spans[0]).attachment;
        let number = spans.iter().find_map(|span| block(span).page);
        let boundaries = boundaries(document, spans);
        let mut start = spans[0].range.start;
        while start < page_end {
            let end = if page_end - start <= max_bytes {
                page_end
            } else {
                best_cut(text, &boundaries, start, max_bytes)
            };
            cuts.push(PageCut { slice: slicer.slice(start..end), attachment, number });
            start = end;
        }
    }
    cuts
}

/// Each with the byte that it lies before, in order.
fn boundaries(document: &Document, spans: &[Span]) -> Vec<(usize, Boundary)> {
    let mut boundaries = Vec::new();
    for span in spans {
        let boundary = match document.blocks[span.block].content {
            Content::Heading { .. } => Boundary::Heading,
            Content::RunOn(_) => Boundary::RunOn,
            _ => Boundary::Block,
        };
        boundaries.push((span.range.start, boundary));
        if let Some(table) = &span.table {
            boundaries.extend(table.rows.iter().skip(1).map(|row| (row.start, Boundary::Row)));
        }
    }
    boundaries
}

/// The best boundary in the second half of what fits, else the last space there, else the last letter.
fn best_cut(text: &str, boundaries: &[(usize, Boundary)], start: usize, max_bytes: usize) -> usize {
    let earliest = text.ceil_char_boundary(start + max_bytes / 2);
    let latest = text.floor_char_boundary(start + max_bytes);
    let first = boundaries.partition_point(|(at, _)| *at < earliest);
    let end = boundaries.partition_point(|(at, _)| *at <= latest);
    if let Some((at, _)) = boundaries[first..end].iter().max_by_key(|(_, boundary)| *boundary) {
        return *at;
    }
    text[earliest..latest].rfind([' ', '\n']).map_or(latest, |space| earliest + space + 1)
}
