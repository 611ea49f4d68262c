//! How any bytes of the text are cited.

use std::ops::Range;

use quire_document::{AttachmentIndex, Content, Document, Rendered};

use crate::boxes::{PageBox, PlacedWords};
use crate::clauses::Clauses;
use crate::sections::path_step;

#[derive(Debug, Default)]
pub struct Address {
    /// These three are those of the first word.
    pub heading_path: Vec<String>,
    pub clause: Vec<String>,
    pub attachment: Option<AttachmentIndex>,
    pub pages: Vec<u32>,
    pub boxes: Vec<PageBox>,
}

/// The address of each of `places`, which are in order.
pub fn addresses(
    document: &Document,
    rendered: &Rendered,
    places: &[Range<usize>],
) -> Vec<Address> {
    let block = |span: usize| &document.blocks[rendered.spans[span].block];
    let clauses = Clauses::of((0..rendered.spans.len()).map(block));
    let words = PlacedWords::of(document, rendered, 0..rendered.spans.len());
    let mut above: Vec<(u8, String)> = Vec::new();
    let mut passed = 0;
    let address = |bytes: &Range<usize>| {
        let spans = spans_within(rendered, bytes);
        if spans.is_empty() {
            return Address::default();
        }
        for span in passed..=spans.start {
            if let Content::Heading { level, text } = &block(span).content {
                above.retain(|(outer, _)| outer < level);
                above.push((*level, path_step(text)));
            }
        }
        passed = spans.start + 1;
        let mut pages: Vec<u32> = spans.clone().filter_map(|span| block(span).page).collect();
        pages.dedup();
        Address {
            heading_path: above.iter().map(|(_, step)| step.clone()).collect(),
            clause: clauses.at(spans.start),
            attachment: block(spans.start).attachment,
            pages,
            boxes: words.lines(bytes),
        }
    };
    places.iter().map(address).collect()
}

/// The indices of the spans that `bytes` reaches into.
pub(crate) fn spans_within(rendered: &Rendered, bytes: &Range<usize>) -> Range<usize> {
    let first = rendered.spans.partition_point(|span| span.range.end <= bytes.start);
    first..rendered.spans.partition_point(|span| span.range.start < bytes.end)
}
