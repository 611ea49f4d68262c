//! Reads a document's tree of sections, and keeps the tree and the anchors true when blocks go.

use crate::{Block, Content, Document, Section, SectionKind};

impl Document {
    /// The innermost section with a heading that a block is cited under. For a note that is the
    /// section of its mark, wherever the note itself stands.
    pub fn section_of(&self, block: usize) -> Option<usize> {
        let cited = match &self.blocks[block] {
            Block { content: Content::Footnote { .. }, anchor: Some(mark), .. } => *mark,
            _ => block,
        };
        self.sections_around(cited).find(|index| self.sections[*index].kind == SectionKind::Heading)
    }

    /// The section with a heading that holds another directly.
    pub fn section_above(&self, section: usize) -> Option<usize> {
        self.sections[section]
            .parent
            .filter(|parent| self.sections[*parent].kind != SectionKind::Root)
    }

    /// The blocks that are the headings of a section and of those around it, outermost first.
    pub fn headings_of(&self, section: Option<usize>) -> Vec<usize> {
        let around = self.outwards_from(section).map(|index| &self.sections[index]);
        let headed = around.filter(|section| section.kind == SectionKind::Heading);
        let mut headings: Vec<usize> = headed.map(|section| section.blocks.start).collect();
        headings.reverse();
        headings
    }

    /// The labels of the clauses that hold a block, outermost first. Notes and furniture are in none.
    pub fn clause_at(&self, block: usize) -> Vec<String> {
        if matches!(self.blocks[block].content, Content::Footnote { .. } | Content::Furniture(_)) {
            return Vec::new();
        }
        let label = |index: usize| match &self.sections[index].kind {
            SectionKind::Clause(label) => Some(label.clone()),
            _ => None,
        };
        let mut labels: Vec<String> = self.sections_around(block).map_while(label).collect();
        labels.reverse();
        labels
    }

    /// The section of a heading of level 1 that holds all the other headings.
    pub fn title_section(&self) -> Option<usize> {
        let is_top = |index: &usize| {
            let section = &self.sections[*index];
            section.kind == SectionKind::Heading && section.parent == Some(0)
        };
        let mut top = (0..self.sections.len()).filter(is_top);
        let only = top.next().filter(|_| top.next().is_none())?;
        let heading = &self.blocks[self.sections[only].blocks.start];
        matches!(heading.content, Content::Heading { level: 1, .. }).then_some(only)
    }

    /// Drops the other blocks. A section goes with its heading, and a clause with its last block.
    pub fn retain_blocks(&mut self, is_kept: impl Fn(&Block) -> bool) {
        // For each block, and for the end, how many blocks are kept before it.
        let mut places = vec![0];
        for (index, block) in self.blocks.iter().enumerate() {
            places.push(places[index] + usize::from(is_kept(block)));
        }
        let new_place = |old: usize| (places[old] < places[old + 1]).then_some(places[old]);
        self.blocks.retain(is_kept);
        for block in &mut self.blocks {
            block.anchor = block.anchor.and_then(new_place);
        }
        // For each section, its own new index or that of the nearest kept section around it.
        let mut heirs: Vec<Option<usize>> = Vec::new();
        for section in std::mem::take(&mut self.sections) {
            let parent = section.parent.and_then(|parent| heirs[parent]);
            let blocks = places[section.blocks.start]..places[section.blocks.end];
            let stays = match section.kind {
                SectionKind::Root => true,
                SectionKind::Heading => new_place(section.blocks.start).is_some(),
                SectionKind::Clause(_) => !blocks.is_empty(),
            };
            heirs.push(if stays { Some(self.sections.len()) } else { parent });
            if stays {
                self.sections.push(Section { blocks, parent, ..section });
            }
        }
    }

    /// Whether every anchor and section names blocks that exist, and the sections make a tree.
    pub(crate) fn has_sound_tree(&self) -> bool {
        let count = self.blocks.len();
        let is_sound = |(index, section): (usize, &Section)| {
            let Section { blocks, parent, .. } = section;
            let Some(parent) = *parent else {
                return index == 0 && section.kind == SectionKind::Root && *blocks == (0..count);
            };
            parent < index
                && !blocks.is_empty()
                && self.sections[index - 1].blocks.start <= blocks.start
                && blocks.end <= self.sections[parent].blocks.end
        };
        self.sections.iter().enumerate().all(is_sound)
            && self.blocks.iter().filter_map(|block| block.anchor).all(|anchor| anchor < count)
    }

    /// The sections that hold a block, innermost first.
    fn sections_around(&self, block: usize) -> impl Iterator<Item = usize> {
        let begun = self.sections.partition_point(|section| section.blocks.start <= block);
        self.outwards_from(begun.checked_sub(1))
            .skip_while(move |index| self.sections[*index].blocks.end <= block)
    }

    fn outwards_from(&self, section: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(section, |index| self.sections[*index].parent)
    }
}
