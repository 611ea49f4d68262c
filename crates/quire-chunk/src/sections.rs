//! Parts the text into sections, each of which lies under one heading path and in one attachment
//! or none.

use std::ops::Range;

use quire_document::{AttachmentIndex, Content, Document, Rendered, Text};

use crate::counter::{Counter, Size};

/// A longer "heading" is a mis-styled paragraph; every chunk under it would carry it whole.
const LONGEST_PATH_STEP_BYTES: usize = 1000;

pub(crate) struct Section {
    /// Indices into the rendered spans.
    pub spans: Range<usize>,
    /// The spans of the headings above its text, outermost first.
    pub headings: Vec<usize>,
    /// Whether it is several siblings, whose own headings are therefore not in `headings`.
    pub is_merged: bool,
    pub attachment: Option<AttachmentIndex>,
}

pub(crate) struct Sections<'a> {
    pub document: &'a Document,
    pub rendered: &'a Rendered,
    pub counter: &'a Counter,
}

impl Sections<'_> {
    /// A heading with no text of its own opens the section of its first subheading, if together
    /// they fit `heading_room`. Otherwise, and before a sibling, it is a section itself.
    pub fn split(&self, heading_room: Size) -> Vec<Section> {
        let count = self.rendered.spans.len();
        let mut starts = Vec::new();
        let mut nearest = 0;
        for span in (0..count).rev() {
            let Some(level) = self.level(span) else {
                if span > 0 && self.attachment(span - 1) != self.attachment(span) {
                    starts.push(span);
                }
                continue;
            };
            let leads_next = self.level(span + 1).is_some_and(|next| next > level)
                && self.attachment(span) == self.attachment(span + 1)
                && self.size_within(span..nearest + 1, heading_room).is_some();
            if leads_next {
                starts.pop();
            } else {
                nearest = span;
            }
            starts.push(span);
        }
        starts.push(0);
        starts.reverse();
        starts.push(count);
        starts.dedup();

        let mut above: Vec<usize> = Vec::new();
        let mut sections = Vec::new();
        for bounds in starts.windows(2) {
            let spans = bounds[0]..bounds[1];
            for span in spans.clone().take_while(|span| self.level(*span).is_some()) {
                above.retain(|outer| self.level(*outer) < self.level(span));
                above.push(span);
            }
            let attachment = self.attachment(spans.start);
            sections.push(Section { spans, headings: above.clone(), is_merged: false, attachment });
        }
        sections
    }

    /// Joins neighbouring siblings of fewer than `min_tokens` until together they have that many.
    /// `room_under` gives the room for text under some headings.
    pub fn merge_short(
        &self,
        sections: Vec<Section>,
        min_tokens: usize,
        room_under: impl Fn(&[usize]) -> Size,
    ) -> Vec<Section> {
        let short = Size::of_budget(min_tokens.saturating_sub(1));
        let mut merged = Vec::new();
        let mut sections = sections.into_iter().peekable();
        while let Some(mut section) = sections.next() {
            if let Some((_, parents)) = section.headings.clone().split_last()
                && let Some(mut size) = self.size_within(section.spans.clone(), short)
            {
                let room = room_under(parents);
                while size.fits(short)
                    && let Some(next) = sections.peek()
                    && next.attachment == section.attachment
                    && next.headings.split_last().is_some_and(|(_, outer)| outer == parents)
                    && let Some(added) = self.size_within(next.spans.clone(), short)
                {
                    size = size + self.counter.size("\n\n") + added;
                    if !size.fits(room) {
                        break;
                    }
                    let spans = section.spans.start..next.spans.end;
                    section =
                        Section { spans, headings: parents.to_vec(), is_merged: true, ..section };
                    sections.next();
                }
            }
            merged.push(section);
        }
        merged
    }

    pub fn heading_path(&self, headings: &[usize]) -> Vec<String> {
        let texts = headings.iter().filter_map(|span| self.content(*span)?.text());
        texts.map(path_step).collect()
    }

    pub fn level(&self, span: usize) -> Option<u8> {
        match self.content(span)? {
            Content::Heading { level, .. } => Some(*level),
            _ => None,
        }
    }

    fn attachment(&self, span: usize) -> Option<AttachmentIndex> {
        self.document.blocks[self.rendered.spans.get(span)?.block].attachment
    }

    fn content(&self, span: usize) -> Option<&Content> {
        Some(&self.document.blocks[self.rendered.spans.get(span)?.block].content)
    }

    fn size_within(&self, spans: Range<usize>, room: Size) -> Option<Size> {
        let all = &self.rendered.spans;
        let bytes = all[spans.start].range.start..all[spans.end - 1].range.end;
        self.counter.size_within(&self.rendered.text[bytes], room)
    }
}

pub(crate) fn path_step(heading: &Text) -> String {
    let mut step = heading.to_label();
    step.truncate(step.floor_char_boundary(LONGEST_PATH_STEP_BYTES));
    step
}
