//! Footnotes and endnotes, numbered in the order in which the text refers to them.

use std::collections::{BTreeMap, VecDeque};

use quire_document::{Block, Content, MarkKind, Text};
use quire_outline::Cues;

use super::cued::plain;
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    is_endnote: bool,
    id: i64,
}

impl Key {
    /// Of a note, or of a reference to one.
    pub fn of(element: Element) -> Option<Self> {
        Some(Self { is_endnote: element.name().starts_with("endnote"), id: element.number("id")? })
    }
}

pub(super) struct Note {
    pub text: Text,
    pub pictures: Vec<Content>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub uncalled: BTreeMap<Key, Note>,
    numbers: BTreeMap<Key, usize>,
    /// Those that have their numbers, in order.
    called: VecDeque<(usize, Note)>,
}

impl Notes {
    pub fn call(&mut self, key: Key) -> Option<usize> {
        if let Some(note) = self.uncalled.remove(&key) {
            let number = self.numbers.len() + 1;
            self.numbers.insert(key, number);
            self.called.push_back((number, note));
        }
        self.numbers.get(&key).copied()
    }

    /// Numbers the notes that nothing refers to.
    pub fn call_the_rest(&mut self) {
        while let Some(key) = self.uncalled.keys().next().copied() {
            self.call(key);
        }
    }

    /// Puts each note after the block that refers to it, where it lands in the same chunk.
    pub fn placed_among(&mut self, blocks: Vec<(Block, Cues)>) -> Vec<(Block, Cues)> {
        let mut placed = Vec::with_capacity(blocks.len() + self.called.len());
        let mut due = 0;
        for block in blocks {
            // A note before a nested item would cut it off from the item that it is under.
            if !matches!(
                block.0.content,
                Content::ListItem { depth: 1.., .. } | Content::Picture(_)
            ) {
                self.write_up_to(due, &mut placed);
            }
            due = due.max(highest_reference(&block.0.content));
            placed.push(block);
        }
        self.write_up_to(usize::MAX, &mut placed);
        placed
    }

    fn write_up_to(&mut self, last: usize, out: &mut Vec<(Block, Cues)>) {
        while self.called.front().is_some_and(|(number, _)| *number <= last) {
            let Some((number, Note { text, pictures })) = self.called.pop_front() else { break };
            if !text.is_empty() {
                out.push(plain(Content::Footnote { label: number.to_string(), text }));
            }
            out.extend(pictures.into_iter().map(plain));
        }
    }
}

fn highest_reference(content: &Content) -> usize {
    let in_text = |text: &Text| {
        let references = text.marks().iter().filter(|mark| mark.kind == MarkKind::NoteReference);
        references.filter_map(|mark| text.as_str()[mark.range.clone()].parse().ok()).max()
    };
    let highest = match content {
        Content::Table(table) => table.cells().filter_map(|cell| in_text(&cell.text)).max(),
        other => other.text().and_then(in_text),
    };
    highest.unwrap_or(0)
}
