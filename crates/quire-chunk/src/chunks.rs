//! Packs each section's atoms into chunks that keep the token budget.

use std::ops::Range;

use quire_document::{Content, Document, Rect, Rendered, Span};
use serde::{Deserialize, Serialize};

use crate::atoms::{Atom, Atoms, CutTable, Role, Splitter};
use crate::context::Context;
use crate::counter::{Counter, Size};
use crate::sentences::sentences;
use crate::slice::{Slice, Slicer};

/// Raised whenever the same text and budget would be cut differently.
pub const CHUNKING_VERSION: u32 = 1;
/// A longer "heading" is a mis-styled paragraph; every chunk under it would carry it whole.
const LONGEST_PATH_STEP_BYTES: usize = 1000;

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub slice: Slice,
    /// `embed_text` is `before`, the slice, then `after`.
    pub before: String,
    pub after: String,
    pub tokens: usize,
    pub heading_path: Vec<String>,
    pub pages: Vec<u32>,
    pub boxes: Vec<PageBox>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageBox {
    pub page: u32,
    pub bounds: Rect,
}

pub fn cut_chunks(
    document: &Document,
    rendered: &Rendered,
    title: &str,
    budget: Budget,
    counter: &Counter,
) -> Vec<Chunk> {
    let text = rendered.text.as_str();
    let heading = |span: &Span| match &document.blocks[span.block].content {
        Content::Heading { level, text } => Some((*level, text)),
        _ => None,
    };
    let whole = Size::of_budget(budget.max_tokens);
    let room = whole - counter.special();

    let mut slicer = Slicer::new(text);
    let mut above: Vec<(u8, String)> = Vec::new();
    let mut chunks = Vec::new();
    for section in rendered.spans.chunk_by(|a, b| heading(a).is_some() || heading(b).is_none()) {
        for (level, words) in section.iter().map_while(heading) {
            above.retain(|(outer, _)| *outer < level);
            let mut step = words.to_label();
            step.truncate(step.floor_char_boundary(LONGEST_PATH_STEP_BYTES));
            above.push((level, step));
        }
        let heading_path: Vec<String> = above.iter().map(|(_, step)| step.clone()).collect();
        let mut path: Vec<&str> =
            [title].into_iter().chain(heading_path.iter().map(String::as_str)).collect();
        path.retain(|step| !step.is_empty());
        path.dedup();

        let closing = section
            .iter()
            .filter_map(|span| Some(span.table.as_ref()?.closing))
            .max()
            .unwrap_or_default();
        let context_room = whole.half() - counter.special() - counter.size(closing);
        let context = Context::of_path(&path, context_room, counter);
        let splitter = Splitter {
            document,
            text,
            counter,
            path: &path,
            budget: room,
            context_room,
            path_size: context.size,
        };
        let mut packer =
            Packer { text, counter, budget, room, context, atoms: splitter.split(section) };
        for Piece { range, before, after, tokens } in packer.pack() {
            let first = section.partition_point(|span| span.range.end <= range.start);
            let blocks = section[first..].iter().take_while(|span| span.range.start < range.end);
            let blocks = blocks.map(|span| &document.blocks[span.block]);
            let mut pages: Vec<u32> = blocks.clone().filter_map(|block| block.page).collect();
            pages.dedup();
            let boxes = blocks
                .filter_map(|block| Some(PageBox { page: block.page?, bounds: block.bounds? }))
                .collect();
            let heading_path = heading_path.clone();
            chunks.push(Chunk {
                slice: slicer.slice(range),
                before,
                after,
                tokens,
                heading_path,
                pages,
                boxes,
            });
        }
    }
    chunks
}

struct Piece {
    range: Range<usize>,
    before: String,
    after: String,
    tokens: usize,
}

struct Packer<'a> {
    text: &'a str,
    counter: &'a Counter,
    budget: Budget,
    /// The budget less the special tokens.
    room: Size,
    context: Context,
    atoms: Atoms,
}

impl Packer<'_> {
    fn pack(&mut self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut first = 0;
        while first < self.atoms.list.len() {
            let overlap =
                pieces.last().and_then(|previous| self.overlap_start(first, previous.range.start));
            let mut start = overlap.unwrap_or(self.atoms.list[first].range.start);
            let mut last = self.last_fitting(first, start);
            // Sizes add up only roughly, so the exact count has the last word.
            let piece = loop {
                let (piece, fits) = self.piece(first, last, start);
                let atom = &mut self.atoms.list[first];
                let middle =
                    self.text.floor_char_boundary(atom.range.start.midpoint(atom.range.end));
                if fits {
                    break piece;
                } else if last > first {
                    last -= 1;
                } else if start < atom.range.start {
                    start = atom.range.start;
                } else if middle > start {
                    atom.role = Role::Other;
                    let range = middle..std::mem::replace(&mut atom.range.end, middle);
                    let rest =
                        Atom { size: self.counter.size(&self.text[range.clone()]), range, ..*atom };
                    self.atoms.list.insert(first + 1, rest);
                } else {
                    let tokens = self.counter.embedded_tokens(&self.text[piece.range.clone()]);
                    break Piece { before: String::new(), after: String::new(), tokens, ..piece };
                }
            };
            pieces.push(piece);
            first = last + 1;
        }
        pieces
    }

    fn table_of(&self, atom: usize) -> Option<&CutTable> {
        self.atoms.list[atom].table.map(|table| &self.atoms.tables[table])
    }

    fn context_at(&self, atom: usize) -> &Context {
        let in_body = |table: &&CutTable| table.body.start <= self.atoms.list[atom].range.start;
        self.table_of(atom).filter(in_body).map_or(&self.context, |table| &table.context)
    }

    fn closing_after(&self, atom: usize) -> &'static str {
        self.table_of(atom)
            .filter(|table| self.atoms.list[atom].range.end < table.body.end)
            .map_or("", |table| table.closing)
    }

    fn last_fitting(&self, first: usize, start: usize) -> usize {
        let atoms = &self.atoms.list;
        let mut used = self.context_at(first).size
            + self.counter.size(&self.text[start..atoms[first].range.end]);
        let mut last = first;
        while let Some(next) = atoms.get(last + 1) {
            used = used
                + next.size
                + Size { tokens: 0, chars: next.range.start - atoms[last].range.end };
            if !(used + self.counter.size(self.closing_after(last + 1))).fits(self.room) {
                // Leave trailing leads to the chunk of what they lead.
                return (first..=last)
                    .rfind(|atom| atoms[*atom].role != Role::Lead)
                    .unwrap_or(last);
            }
            last += 1;
        }
        last
    }

    /// Where the whole sentences start that the chunk at `first` can repeat from the one before.
    fn overlap_start(&self, first: usize, previous_start: usize) -> Option<usize> {
        let atoms = &self.atoms.list;
        if atoms[first].role != Role::Sentences {
            return None;
        }
        let free = self.room - self.context.size - atoms[first].size;
        let room = Size { tokens: free.tokens.min(self.budget.overlap_tokens), ..free };
        let prose = atoms[..first].iter().rev().take_while(|atom| atom.role == Role::Sentences);
        let starts = prose
            .flat_map(|atom| sentences(self.text, atom.range.clone()).into_iter().rev())
            .map(|sentence| sentence.start);
        let fits = |start: &usize| {
            self.counter.size_within(&self.text[*start..atoms[first].range.start], room).is_some()
        };
        starts.take_while(|start| *start > previous_start && fits(start)).last()
    }

    fn piece(&self, first: usize, last: usize, start: usize) -> (Piece, bool) {
        let range = start..self.atoms.list[last].range.end;
        let (before, after) =
            (self.context_at(first).text.clone(), self.closing_after(last).to_owned());
        let size = self.counter.size(&format!("{before}{}{after}", &self.text[range.clone()]));
        (
            Piece { range, before, after, tokens: size.tokens + self.counter.special().tokens },
            size.fits(self.room),
        )
    }
}
