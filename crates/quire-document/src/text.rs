//! A run of words with the few marks that change its meaning. Bold and italic are not among them.

use std::ops::Range;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Text in NFC, without control characters, trimmed, with one space or line break between words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// A sheet holds millions of short texts, and this keeps each without an allocation of its own.
    plain: CompactString,
    marks: Box<[Mark]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// In bytes. Never empty, never across a line break, and with no white space at its ends.
    pub range: Range<usize>,
    pub kind: MarkKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    Struck,
    Code,
    /// The text is TeX.
    Formula,
    /// The text is a footnote's label.
    NoteReference,
    Link(String),
    /// The dots that lead to a page number. They are furniture, and one ellipsis stands for them.
    Leader,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.plain
    }

    /// In order, never overlapping.
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty()
    }

    /// Whether `words` would make an empty text.
    pub fn is_blank(words: &str) -> bool {
        words.chars().all(|letter| letter.is_whitespace() || is_invisible(letter))
    }

    /// The whole text in order, a marked or an unmarked piece at a time.
    pub fn pieces(&self) -> impl Iterator<Item = (Range<usize>, Option<&MarkKind>)> {
        let mut done = 0;
        let marked = self.marks.iter().flat_map(move |mark| {
            let before = done..mark.range.start;
            done = mark.range.end;
            [(before, None), (mark.range.clone(), Some(&mark.kind))]
        });
        let rest = self.marks.last().map_or(0, |mark| mark.range.end)..self.plain.len();
        marked.chain([(rest, None)]).filter(|(range, _)| !range.is_empty())
    }

    /// The whole text in order, less its footnote labels.
    pub fn pieces_without_notes(&self) -> impl Iterator<Item = &str> {
        let pieces = self.pieces().filter(|(_, kind)| *kind != Some(&MarkKind::NoteReference));
        pieces.map(|(range, _)| &self.plain[range])
    }

    /// The words on one line and without footnote labels, as a title or heading path shows them.
    pub fn to_label(&self) -> String {
        let mut label = TextBuilder::default();
        for words in self.pieces_without_notes() {
            label.push(words);
        }
        label.plain
    }

    /// The text as it reads after a list item's label.
    #[must_use]
    pub fn after_label(&self, label: &str) -> Self {
        Self::from(label).joined(" ", self)
    }

    /// Both texts, with a space or a line end between them.
    #[must_use]
    pub fn joined(&self, separator: &str, next: &Self) -> Self {
        let mut whole = TextBuilder::default();
        whole.append(self);
        whole.push_lines(separator);
        whole.append(next);
        whole.finish()
    }

    /// The first words, counted between spaces, and the rest.
    pub fn split_after_words(&self, words: usize) -> (Self, Self) {
        let mut gaps = self.plain.match_indices(char::is_whitespace);
        let cut = gaps.nth(words.saturating_sub(1)).map_or(self.plain.len(), |(at, _)| at);
        (self.part(0..cut), self.part(cut..self.plain.len()))
    }

    pub fn lines(&self) -> Vec<Self> {
        let mut marks = self.marks.iter().peekable();
        let mut start = 0;
        let line = |plain: &str| {
            let end = start + plain.len();
            let within = std::iter::from_fn(|| marks.next_if(|mark| mark.range.end <= end));
            let moved = |mark: &Mark| Mark {
                range: mark.range.start - start..mark.range.end - start,
                kind: mark.kind.clone(),
            };
            let line = Self { plain: plain.into(), marks: within.map(moved).collect() };
            start = end + 1;
            line
        };
        self.plain.split('\n').map(line).collect()
    }

    fn part(&self, bytes: Range<usize>) -> Self {
        let mut part = TextBuilder::default();
        for (range, kind) in self.pieces() {
            let shared = range.start.max(bytes.start)..range.end.min(bytes.end);
            match (self.plain.get(shared), kind) {
                (Some(words), Some(kind)) => part.push_marked(words, kind.clone()),
                (Some(words), None) => part.push_lines(words),
                (None, _) => {}
            }
        }
        part.finish()
    }

    /// `None` when the marks do not fit the text.
    pub(crate) fn from_parts(plain: String, marks: Vec<Mark>) -> Option<Self> {
        let ordered = marks.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start);
        let inside = marks
            .iter()
            .all(|mark| plain.get(mark.range.clone()).is_some_and(|text| !text.is_empty()));
        (ordered && inside).then(|| Self { plain: plain.into(), marks: marks.into() })
    }

    pub(crate) fn into_parts(self) -> (String, Vec<Mark>) {
        (self.plain.into(), self.marks.into())
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        let mut text = TextBuilder::with_capacity(words.len());
        text.push(words);
        text.finish()
    }
}

/// Builds a [`Text`] from pieces as a reader meets them.
#[derive(Debug, Default)]
pub struct TextBuilder {
    plain: String,
    marks: Vec<Mark>,
    /// White space waits here, so that none is written at either end.
    separator: Option<char>,
}

impl TextBuilder {
    /// With room for so many bytes, so that a long text is not copied as it grows.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { plain: String::with_capacity(bytes), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty()
    }

    /// Adds words. Any white space in them, line ends included, is one space.
    pub fn push(&mut self, words: &str) {
        if words.is_ascii() {
            self.push_chars(words.chars());
            return;
        }
        // Word processors split runs anywhere, also between a letter and its accent.
        let unmarked = self.marks.last().is_none_or(|mark| mark.range.end < self.plain.len());
        let rejoins = unmarked && self.separator.is_none() && words.starts_with(is_combining_mark);
        let base = if rejoins { self.plain.pop() } else { None };
        self.push_chars(base.into_iter().chain(words.chars()).nfc());
    }

    pub fn push_marked(&mut self, words: &str, kind: MarkKind) {
        let end_before = self.plain.len();
        if matches!(kind, MarkKind::NoteReference | MarkKind::Link(_)) {
            self.separate_from_note();
        }
        self.push_chars(words.nfc());
        let Self { plain, marks, .. } = self;
        let range = plain.len() - plain[end_before..].trim_start().len()..plain.len();
        if range.is_empty() {
            return;
        }
        let joins = |last: &Mark| match (&kind, &plain[last.range.end..range.start]) {
            (MarkKind::NoteReference, _) => false,
            (MarkKind::Code | MarkKind::Formula, between) => between.is_empty(),
            (_, between) => between.is_empty() || between == " ",
        };
        match marks.last_mut() {
            Some(last) if last.kind == kind && joins(last) => last.range.end = range.end,
            _ => marks.push(Mark { range, kind }),
        }
    }

    /// Adds a text with its marks and line breaks.
    pub fn append(&mut self, text: &Text) {
        for (range, kind) in text.pieces() {
            match kind {
                Some(kind) => self.push_marked(&text.plain[range], kind.clone()),
                None => self.push_lines(&text.plain[range]),
            }
        }
    }

    /// Adds words, keeping their line ends as line breaks.
    pub fn push_lines(&mut self, words: &str) {
        for (index, line) in words.split('\n').enumerate() {
            if index > 0 {
                self.break_line();
            }
            self.push(line);
        }
    }

    pub fn break_line(&mut self) {
        self.separator = Some('\n');
    }

    pub fn finish(self) -> Text {
        Text { plain: self.plain.into(), marks: self.marks.into() }
    }

    /// Markdown reads a footnote reference and a bracket that touches it as one link.
    fn separate_from_note(&mut self) {
        let Self { plain, marks, .. } = self;
        if marks.last().is_some_and(|last| {
            last.kind == MarkKind::NoteReference && last.range.end == plain.len()
        }) {
            self.separator.get_or_insert(' ');
        }
    }

    fn push_chars(&mut self, letters: impl Iterator<Item = char>) {
        for letter in letters {
            self.push_char(letter);
        }
    }

    fn push_char(&mut self, letter: char) {
        if letter.is_whitespace() {
            self.separator.get_or_insert(' ');
        } else if !is_invisible(letter) {
            if letter == '[' {
                self.separate_from_note();
            }
            if let Some(separator) = self.separator.take().filter(|_| !self.plain.is_empty()) {
                self.plain.push(separator);
            }
            self.plain.push(letter);
        }
    }
}

/// Controls, soft hyphens, zero-width spaces and byte order marks: unseen, yet they split a search word.
fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(
            letter,
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_collapses_and_accents_compose_across_pieces() {
        let mut text = TextBuilder::default();
        for piece in ["  z", "\u{307}o\u{301}ł\u{ad}ć \t", "\u{a0}i\r\nsól "] {
            text.push(piece);
        }
        assert_eq!(text.finish().as_str(), "żółć i sól");
    }

    #[test]
    fn a_mark_leaves_its_outer_spaces_outside_and_joins_its_like() {
        let mut text = TextBuilder::default();
        text.push("was");
        text.push_marked(" four ", MarkKind::Struck);
        text.push_marked("hundred ", MarkKind::Struck);
        text.push("five");
        let text = text.finish();
        assert_eq!(text.as_str(), "was four hundred five");
        assert_eq!(text.marks(), [Mark { range: 4..16, kind: MarkKind::Struck }]);
    }
}
