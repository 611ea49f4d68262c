//! Tiles the text with pages. White space between two pages belongs to the first.

use quire_document::{Content, Document, Rendered};
use serde::{Deserialize, Serialize};

use crate::slice::{Slice, Slicer};

/// JSON at most doubles our text and base64 adds a third, so this fits Pulsar's 5 MB either way.
pub const MAX_PAGE_BYTES: usize = 2_000_000;

/// A page that has text, or a section of a document without pages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageCut {
    pub slice: Slice,
    pub number: Option<u32>,
}

/// The places to cut a page that is too long, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    RunOn,
    Row,
    Block,
    Heading,
}

pub fn cut_pages(document: &Document, rendered: &Rendered, max_bytes: usize) -> Vec<PageCut> {
    let text = &rendered.text;
    let page_of = |block: usize| document.blocks[block].page;
    let mut slicer = Slicer::new(text);
    let mut cuts = Vec::new();
    let mut pages = rendered.spans.chunk_by(|a, b| page_of(a.block) == page_of(b.block)).peekable();
    while let Some(spans) = pages.next() {
        let page_end = pages.peek().map_or(text.len(), |next| next[0].range.start);
        let mut seams = Vec::new();
        for span in spans {
            let seam = match document.blocks[span.block].content {
                Content::Heading { .. } => Seam::Heading,
                Content::RunOn(_) => Seam::RunOn,
                _ => Seam::Block,
            };
            seams.push((span.range.start, seam));
            seams.extend(
                span.table
                    .iter()
                    .flat_map(|table| &table.rows)
                    .skip(1)
                    .map(|row| (row.start, Seam::Row)),
            );
        }
        let mut start = spans[0].range.start;
        while start < page_end {
            let end = if page_end - start <= max_bytes {
                page_end
            } else {
                best_cut(text, &seams, start, max_bytes)
            };
            cuts.push(PageCut { slice: slicer.slice(start..end), number: page_of(spans[0].block) });
            start = end;
        }
    }
    cuts
}

/// The best seam in the second half of what fits, else the last space there, else the last letter.
fn best_cut(text: &str, seams: &[(usize, Seam)], start: usize, max_bytes: usize) -> usize {
    let (earliest, latest) = (
        text.ceil_char_boundary(start + max_bytes / 2),
        text.floor_char_boundary(start + max_bytes),
    );
    let within = &seams[seams.partition_point(|(at, _)| *at < earliest)
        ..seams.partition_point(|(at, _)| *at <= latest)];
    let seam = within.iter().max_by_key(|(_, seam)| *seam).map(|(at, _)| *at);
    seam.or_else(|| text[earliest..latest].rfind([' ', '\n']).map(|space| earliest + space + 1))
        .unwrap_or(latest)
}
