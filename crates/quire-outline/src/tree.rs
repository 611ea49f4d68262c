//! Builds the tree of sections from the headings' levels, with the clauses as its leaves.

use std::ops::Range;

use quire_document::{Block, Content, Section, SectionKind};

use crate::clauses;

const ROOT: usize = 0;

/// The root first, and each section before those that it holds.
pub(crate) fn build(blocks: &[Block]) -> Vec<Section> {
    let root = Section { kind: SectionKind::Root, blocks: 0..blocks.len(), parent: None };
    let mut builder = Builder { blocks, sections: vec![root], open: Vec::new(), body_start: 0 };
    for (index, block) in blocks.iter().enumerate() {
        let sidebar = block.cues.as_ref().and_then(|cues| cues.sidebar);
        builder.close(index, |open| open.sidebar.is_some() && open.sidebar != sidebar);
        if let Content::Heading { level, text } = &block.content
            && !text.is_empty()
        {
            // A sidebar's heading ends no section outside the sidebar.
            builder.close(index, |open| open.sidebar == sidebar && open.level >= *level);
            builder.open(index, *level, sidebar);
        }
    }
    builder.close(blocks.len(), |_| true);
    builder.add_clauses(blocks.len());
    builder.sections
}

struct Builder<'a> {
    blocks: &'a [Block],
    sections: Vec<Section>,
    /// Outermost first.
    open: Vec<OpenSection>,
    /// The first block that has not been searched for clauses.
    body_start: usize,
}

struct OpenSection {
    index: usize,
    level: u8,
    sidebar: Option<u32>,
}

impl Builder<'_> {
    fn open(&mut self, heading: usize, level: u8, sidebar: Option<u32>) {
        self.add_clauses(heading);
        let index = self.add(SectionKind::Heading, heading..heading + 1, self.innermost());
        self.open.push(OpenSection { index, level, sidebar });
        self.body_start = heading + 1;
    }

    /// Ends the innermost sections before the block `end`, for as long as `ends` holds for them.
    fn close(&mut self, end: usize, ends: impl Fn(&OpenSection) -> bool) {
        while self.open.last().is_some_and(&ends) {
            self.add_clauses(end);
            let index = self.innermost();
            self.sections[index].blocks.end = end;
            self.open.pop();
        }
    }

    /// Gives the innermost open section the clauses that stand before the block `end`.
    fn add_clauses(&mut self, end: usize) {
        let start = std::mem::replace(&mut self.body_start, end);
        let mut around: Vec<usize> = Vec::new();
        for clause in clauses::find(&self.blocks[start..end]) {
            let blocks = start + clause.blocks.start..start + clause.blocks.end;
            around.retain(|outer| self.sections[*outer].blocks.contains(&blocks.start));
            let parent = around.last().copied().unwrap_or(self.innermost());
            around.push(self.add(SectionKind::Clause(clause.label), blocks, parent));
        }
    }

    fn add(&mut self, kind: SectionKind, blocks: Range<usize>, parent: usize) -> usize {
        self.sections.push(Section { kind, blocks, parent: Some(parent) });
        self.sections.len() - 1
    }

    fn innermost(&self) -> usize {
        self.open.last().map_or(ROOT, |open| open.index)
    }
}
