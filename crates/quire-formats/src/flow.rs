//! Builds flat blocks from nested markup: words gather into a paragraph, which becomes a list item,
//! a quote or a footnote by what is open around it.

use std::collections::HashMap;

use quire_document::{BULLET, Block, Content, MarkKind, Text, TextBuilder, flatten};
use quire_outline::Cues;

use crate::setting::Setting;
use crate::tally::Tally;

#[derive(Default)]
pub(crate) struct Flow {
    pub contents: Vec<Content>,
    pub text: TextBuilder,
    /// The marks around the current words, innermost last.
    pub marks: Vec<MarkKind>,
    pub list_depth: usize,
    pub quote_depth: usize,
    /// The label of the item or footnote whose first paragraph is still to come.
    pub item_label: Option<String>,
    pub note_label: Option<String>,
    /// Met inside the open paragraph, and written after it.
    pub floats: Vec<Content>,
    pub setting: Setting,
    /// How the open paragraph is set, for a reader that leaves headings to the outline.
    pub tally: Tally,
    /// By index into `contents`.
    pub cues: HashMap<usize, Cues>,
}

impl Flow {
    /// Words take one mark: struck-out before all, since it changes their meaning; then a link.
    pub fn words(&mut self, words: &str) {
        let words = &self.setting.shown(words);
        let weight =
            |mark: &&MarkKind| (**mark == MarkKind::Struck, matches!(mark, MarkKind::Link(_)));
        match self.marks.iter().max_by_key(weight) {
            Some(mark) => self.text.push_marked(words, mark.clone()),
            None => self.text.push(words),
        }
    }

    pub fn marked_words(&mut self, words: &str, mark: MarkKind) {
        let outer = std::mem::take(&mut self.setting);
        self.marks.push(mark);
        self.words(words);
        self.setting = outer;
        self.marks.pop();
    }

    pub fn take_text(&mut self) -> Text {
        std::mem::take(&mut self.text).finish()
    }

    pub fn end_paragraph(&mut self) {
        let text = self.take_text();
        if !text.is_empty() {
            self.contents.push(match (self.note_label.take(), self.list_depth) {
                (Some(label), _) => Content::Footnote { label, text },
                (None, 0) if self.quote_depth > 0 => Content::Quote(text),
                (None, 0) => Content::Paragraph(text),
                (None, lists) => {
                    let depth = u8::try_from(lists - 1).unwrap_or(u8::MAX);
                    Content::ListItem {
                        depth,
                        label: self.item_label.take().unwrap_or_default(),
                        text,
                    }
                }
            });
        }
        self.contents.append(&mut self.floats);
    }

    pub fn end_cued_paragraph(&mut self, cues: Cues) {
        if !self.text.is_empty() {
            self.cues.insert(self.contents.len(), cues);
        }
        self.end_paragraph();
    }

    /// Ends the open paragraph and adds a block after it.
    pub fn push(&mut self, content: Content) {
        self.end_paragraph();
        let content = match (content, self.item_label.take().filter(|label| label != BULLET)) {
            // A numbered item is cited by its number, whatever it starts with.
            (Content::Heading { level, text }, Some(label)) => {
                Content::Heading { level, text: text.after_label(&label) }
            }
            (content, label) => {
                self.contents.extend(label.map(|label| Content::Paragraph(label.as_str().into())));
                content
            }
        };
        if !content.text().is_some_and(Text::is_empty) {
            self.contents.push(content);
        }
    }

    pub fn extend(&mut self, contents: impl IntoIterator<Item = Content>) {
        for content in contents {
            self.push(content);
        }
    }

    pub fn open_list(&mut self) {
        self.push(Content::Paragraph(Text::default()));
        self.list_depth += 1;
    }

    pub fn close_list(&mut self) {
        self.end_paragraph();
        self.list_depth = self.list_depth.saturating_sub(1);
        self.item_label = None;
    }

    pub fn finish(mut self) -> Vec<Content> {
        self.end_paragraph();
        self.contents
    }

    pub fn finish_with_headings(mut self) -> Vec<Block> {
        self.end_paragraph();
        let cued = |(index, content): (usize, Content)| {
            (content.into(), self.cues.remove(&index).unwrap_or_default())
        };
        quire_outline::with_headings(self.contents.into_iter().enumerate().map(cued))
    }

    /// All the words as the one text of a cell, heading or note. Pictures go to `floats`.
    pub fn into_text(mut self, floats: &mut Vec<Content>) -> Text {
        if self.contents.is_empty() {
            floats.append(&mut self.floats);
            return self.take_text();
        }
        flatten(self.finish(), floats)
    }
}

/// A number as `a`, `A`, `i` or `I` count; any other style counts in figures.
pub(crate) fn ordinal(number: i64, style: char) -> String {
    use anydoc::model::MarkerKind;
    let kind = match style {
        'a' => MarkerKind::LowerAlpha,
        'A' => MarkerKind::UpperAlpha,
        'i' => MarkerKind::LowerRoman,
        'I' => MarkerKind::UpperRoman,
        _ => MarkerKind::Decimal,
    };
    u64::try_from(number).map_or_else(|_| number.to_string(), |number| kind.ordinal(number))
}
