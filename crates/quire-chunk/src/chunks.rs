//! Cuts each section into chunks, and gives each chunk its address.

use std::ops::Range;

use quire_document::{AttachmentIndex, Document, Rendered};
use serde::{Deserialize, Serialize};

use crate::address::spans_within;
use crate::atoms::Splitter;
use crate::boxes::{PageBox, PlacedWords};
use crate::clauses::Clauses;
use crate::context::{Context, titled_path};
use crate::counter::{Counter, Size};
use crate::origin::ChunkOrigin;
use crate::packer::{Packer, Piece};
use crate::sections::{Section, Sections};
use crate::slice::{Slice, Slicer};

/// Raised whenever the same text and budget would be cut differently.
pub const CHUNKING_VERSION: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    /// For `embed_text`, special tokens included.
    pub max_tokens: usize,
    /// The most tokens that a chunk repeats from the one before it.
    pub overlap_tokens: usize,
}

impl Budget {
    /// Below this, context and markup leave no room for text.
    pub const MIN_TOKENS: usize = 16;
    /// A chunk of this budget still fits one bus message.
    pub const MAX_TOKENS: usize = 32_768;
    const DEFAULT_OVERLAP_PERCENT: usize = 15;

    pub fn new(max_tokens: usize) -> Self {
        Self { max_tokens, overlap_tokens: max_tokens * Self::DEFAULT_OVERLAP_PERCENT / 100 }
    }

    /// The tokens that a number such as `40`, or a share such as `10%`, stands for.
    pub fn overlap_of(self, written: &str) -> Option<usize> {
        let number = written.trim_end_matches('%').trim().parse::<u32>().ok()? as usize;
        let share = self.max_tokens.saturating_mul(number) / 100;
        Some(if written.ends_with('%') { share } else { number })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub slice: Slice,
    /// `embed_text` is `before`, the slice, then `after`.
    pub before: String,
    pub after: String,
    pub tokens: usize,
    pub heading_path: Vec<String>,
    /// The labels in force at the first word, outermost first.
    pub clause: Vec<String>,
    /// The attachment that all of it comes from, whose pages `pages` and `boxes` then name.
    pub attachment: Option<AttachmentIndex>,
    pub pages: Vec<u32>,
    pub boxes: Vec<PageBox>,
    pub origin: Option<Box<ChunkOrigin>>,
}

/// Sibling sections of fewer than `min_tokens` are merged; 0 merges none.
pub fn cut_chunks(
    document: &Document,
    rendered: &Rendered,
    title: &str,
    budget: Budget,
    min_tokens: usize,
    counter: &Counter,
) -> Vec<Chunk> {
    let cutter = Cutter {
        document,
        rendered,
        title,
        budget,
        counter,
        sections: Sections { document, rendered, counter },
        clauses: Clauses::of(rendered.spans.iter().map(|span| &document.blocks[span.block])),
    };
    let mut slicer = Slicer::new(&rendered.text);
    let sections = cutter.sections(min_tokens);
    sections.iter().flat_map(|section| cutter.chunks(section, &mut slicer)).collect()
}

struct Cutter<'a> {
    document: &'a Document,
    rendered: &'a Rendered,
    title: &'a str,
    budget: Budget,
    counter: &'a Counter,
    sections: Sections<'a>,
    clauses: Clauses,
}

impl Cutter<'_> {
    /// For context and text together.
    fn room(&self) -> Size {
        Size::of_budget(self.budget.max_tokens) - self.counter.special()
    }

    /// For the title and the headings.
    fn path_room(&self) -> Size {
        Size::of_budget(self.budget.max_tokens).quarter()
    }

    fn sections(&self, min_tokens: usize) -> Vec<Section> {
        let text_room = self.room() - self.path_room();
        let sections = self.sections.split(text_room - text_room.quarter());
        self.sections.merge_short(sections, min_tokens, |headings| {
            let heading_path = self.sections.heading_path(headings);
            let path = titled_path(self.title, &heading_path);
            self.room() - Context::of_path(&path, self.path_room(), self.counter).size
        })
    }

    fn chunks(&self, section: &Section, slicer: &mut Slicer) -> Vec<Chunk> {
        let heading_path = self.sections.heading_path(&section.headings);
        let words = PlacedWords::of(self.document, self.rendered, section.spans.clone());
        let chunk = |Piece { range, before, after, tokens }| {
            let all = &self.rendered.spans;
            let spans = spans_within(self.rendered, &range);
            let blocks = all[spans.clone()].iter().map(|span| &self.document.blocks[span.block]);
            let mut pages: Vec<u32> = blocks.filter_map(|block| block.page).collect();
            pages.dedup();
            let boxes = words.lines(&range);
            Chunk {
                origin: ChunkOrigin::of(&range, &all[spans.clone()], self.document),
                slice: slicer.slice(range),
                before,
                after,
                tokens,
                heading_path: heading_path.clone(),
                // A clause says nothing without its own heading, which a merged path lacks.
                clause: if section.is_merged { Vec::new() } else { self.clause(spans) },
                attachment: section.attachment,
                pages,
                boxes,
            }
        };
        self.pieces(section, &titled_path(self.title, &heading_path))
            .into_iter()
            .map(chunk)
            .collect()
    }

    fn pieces(&self, section: &Section, path: &[&str]) -> Vec<Piece> {
        let Self { document, rendered, budget, counter, .. } = *self;
        let spans = &rendered.spans[section.spans.clone()];
        let closings = spans.iter().filter_map(|span| Some(span.table.as_ref()?.closing));
        let closing = counter.size(closings.max().unwrap_or_default());
        let context_room = Size::of_budget(budget.max_tokens).half() - counter.special() - closing;
        let context = Context::of_path(path, self.path_room().min(context_room), counter);
        let splitter = Splitter {
            document,
            text: &rendered.text,
            counter,
            path,
            budget: self.room(),
            context_room,
            path_size: context.size,
        };
        let mut packer = Packer::new(&rendered.text, counter, budget, context);
        splitter.split(spans, &mut packer);
        packer.finish()
    }

    /// A chunk that opens with its heading is cited by that heading alone, unless all of its text
    /// lies in one clause.
    fn clause(&self, spans: Range<usize>) -> Vec<String> {
        if self.sections.level(spans.start).is_none() {
            return self.clauses.at(spans.start);
        }
        let body = spans.filter(|span| self.sections.level(*span).is_none());
        let shared = body.map(|span| self.clauses.at(span)).reduce(|mut shared, labels| {
            shared.truncate(shared.iter().zip(&labels).take_while(|(a, b)| a == b).count());
            shared
        });
        shared.unwrap_or_default()
    }
}
