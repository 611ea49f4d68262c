//! Divides the text into segments: runs of blocks that are cited under one heading path, and lie in
//! one attachment or in none. No chunk crosses from one segment to the next.

use std::ops::Range;

use quire_document::{AttachmentIndex, Block, Content, Document, Rendered};

use crate::counter::{Counter, Size};

pub(crate) struct Segment {
    /// Indices into the rendered spans.
    pub spans: Range<usize>,
    /// The section of the document's tree that its text is cited under.
    pub section: Option<usize>,
    /// Whether it is several siblings, whose parent `section` then is.
    pub is_merged: bool,
    pub attachment: Option<AttachmentIndex>,
}

pub(crate) struct Segments<'a> {
    pub document: &'a Document,
    pub rendered: &'a Rendered,
    pub counter: &'a Counter,
}

impl Segments<'_> {
    /// A heading with no text of its own opens the segment of its first subheading, if together
    /// they fit `heading_room`. Otherwise, and before a sibling, it is a segment itself.
    pub fn split(&self, heading_room: Size) -> Vec<Segment> {
        // Built from the end, since the innermost heading is the first to claim the room.
        let mut segments: Vec<Segment> = Vec::new();
        let mut next_section = None;
        let mut innermost_heading = 0;
        for span in (0..self.rendered.spans.len()).rev() {
            let section = self.document.section_of(self.rendered.spans[span].block);
            let attachment = self.block(span).attachment;
            let next = segments.last_mut().filter(|next| next.attachment == attachment);
            let joins_next = next.is_some()
                && if self.is_heading(span + 1) {
                    self.is_heading(span)
                        && self.parent(next_section) == section
                        && self.size_within(span..innermost_heading + 1, heading_room).is_some()
                } else {
                    next_section == section
                };
            if self.is_heading(span) && !(joins_next && self.is_heading(span + 1)) {
                innermost_heading = span;
            }
            match next.filter(|_| joins_next) {
                Some(next) => next.spans.start = span,
                None => segments.push(Segment {
                    spans: span..span + 1,
                    section,
                    is_merged: false,
                    attachment,
                }),
            }
            next_section = section;
        }
        segments.reverse();
        segments
    }

    /// Joins neighbouring siblings of fewer than `min_tokens` until together they have that many.
    /// `room_under` gives the room for text in a section.
    pub fn merge_short(
        &self,
        segments: Vec<Segment>,
        min_tokens: usize,
        room_under: impl Fn(Option<usize>) -> Size,
    ) -> Vec<Segment> {
        let short = Size::of_budget(min_tokens.saturating_sub(1));
        let mut merged = Vec::new();
        let mut segments = segments.into_iter().peekable();
        while let Some(mut segment) = segments.next() {
            if segment.section.is_some()
                && let Some(mut size) = self.size_within(segment.spans.clone(), short)
            {
                let parent = self.parent(segment.section);
                let room = room_under(parent);
                while size.fits(short)
                    && let Some(next) = segments.peek()
                    && next.attachment == segment.attachment
                    && next.section.is_some()
                    && self.parent(next.section) == parent
                    && let Some(added) = self.size_within(next.spans.clone(), short)
                {
                    size = size + self.counter.size("\n\n") + added;
                    if !size.fits(room) {
                        break;
                    }
                    let spans = segment.spans.start..next.spans.end;
                    segment = Segment { spans, section: parent, is_merged: true, ..segment };
                    segments.next();
                }
            }
            merged.push(segment);
        }
        merged
    }

    pub fn is_heading(&self, span: usize) -> bool {
        span < self.rendered.spans.len()
            && matches!(self.block(span).content, Content::Heading { .. })
    }

    fn parent(&self, section: Option<usize>) -> Option<usize> {
        self.document.section_above(section?)
    }

    fn block(&self, span: usize) -> &Block {
        &self.document.blocks[self.rendered.spans[span].block]
    }

    fn size_within(&self, spans: Range<usize>, room: Size) -> Option<Size> {
        let all = &self.rendered.spans;
        let bytes = all[spans.start].range.start..all[spans.end - 1].range.end;
        self.counter.size_within(&self.rendered.text[bytes], room)
    }
}
