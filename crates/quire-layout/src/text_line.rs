//! A line's text, with its marks and the box of each word.

use std::ops::{Deref, Range};

use quire_document::{Mark, MarkKind, Rect, Text, TextBuilder};
use serde::{Deserialize, Serialize};

use crate::script::needs_space;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TextLine {
    text: String,
    /// Both are in order, and count bytes of `text`.
    marks: Vec<Mark>,
    words: Vec<PlacedWord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PlacedWord {
    range: Range<usize>,
    bounds: Rect,
}

impl Deref for TextLine {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<String> for TextLine {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl TextLine {
    pub fn with_room(bytes: usize, words: usize) -> Self {
        Self {
            text: String::with_capacity(bytes),
            words: Vec::with_capacity(words),
            marks: Vec::new(),
        }
    }

    pub fn push_spaces(&mut self, count: usize) {
        self.text.extend(std::iter::repeat_n(' ', count));
    }

    /// `marks` count bytes of `word`.
    pub fn push_word(&mut self, word: &str, marks: &[Mark], bounds: Rect) {
        let start = self.text.len();
        self.text.push_str(word);
        self.words.push(PlacedWord { range: start..self.text.len(), bounds });
        for mark in marks {
            let end = word.floor_char_boundary(mark.range.end);
            self.push_mark(
                start + word.floor_char_boundary(mark.range.start)..start + end,
                &mark.kind,
            );
        }
    }

    pub fn append(&mut self, next: &Self) {
        self.append_part(next, 0..next.len());
    }

    /// Adds a line with the space that its script needs.
    pub fn append_spaced(&mut self, next: &Self) {
        self.push_spaces(needs_space(self, next).into());
        self.append(next);
    }

    pub fn part(&self, bytes: Range<usize>) -> Self {
        let mut part = Self::default();
        part.append_part(self, bytes);
        part
    }

    pub fn unindented(self) -> Self {
        match self.len() - self.trim_start().len() {
            0 => self,
            indent => self.part(indent..self.len()),
        }
    }

    /// Drops the last character.
    pub fn pop(&mut self) {
        self.text.pop();
        let end = self.text.len();
        let last_word = self.words.last_mut().map(|word| &mut word.range);
        let last_mark = self.marks.last_mut().map(|mark| &mut mark.range);
        for range in last_word.into_iter().chain(last_mark) {
            range.end = range.end.min(end);
        }
        self.words.pop_if(|word| word.range.is_empty());
        self.marks.pop_if(|mark| mark.range.is_empty());
    }

    pub fn words(&self) -> impl Iterator<Item = (&str, Rect)> + Clone {
        self.words.iter().map(|word| (&self.text[word.range.clone()], word.bounds))
    }

    pub fn move_words(&mut self, moved: impl Fn(Rect) -> Rect) {
        for word in &mut self.words {
            word.bounds = moved(word.bounds);
        }
    }

    /// For words that are given to a block on another page than their own.
    pub fn forget_boxes(&mut self) {
        self.words.clear();
    }

    /// The address of the link that the line ends in.
    pub fn closing_link(&self) -> Option<&str> {
        match self.marks.last()? {
            Mark { range, kind: MarkKind::Link(address) } if range.end == self.len() => {
                Some(address)
            }
            _ => None,
        }
    }

    pub fn to_text(&self) -> Text {
        let mut text = TextBuilder::with_capacity(self.len());
        let mut done = 0;
        for Mark { range, kind } in &self.marks {
            text.push(&self.text[done..range.start]);
            text.push_marked(&self.text[range.clone()], kind.clone());
            done = range.end;
        }
        text.push(&self.text[done..]);
        text.finish()
    }

    pub fn has_struck_words(&self) -> bool {
        self.marks.iter().any(|mark| mark.kind == MarkKind::Struck)
    }

    fn append_part(&mut self, other: &Self, bytes: Range<usize>) {
        let start = self.text.len();
        let moved = |range: &Range<usize>| {
            let shared = range.start.max(bytes.start)..range.end.min(bytes.end);
            (!shared.is_empty())
                .then(|| shared.start - bytes.start + start..shared.end - bytes.start + start)
        };
        self.text.push_str(&other.text[bytes.clone()]);
        for word in &other.words {
            self.words.extend(moved(&word.range).map(|range| PlacedWord { range, ..*word }));
        }
        for mark in &other.marks {
            if let Some(range) = moved(&mark.range) {
                self.push_mark(range, &mark.kind);
            }
        }
    }

    fn push_mark(&mut self, range: Range<usize>, kind: &MarkKind) {
        match self.marks.last_mut() {
            _ if range.is_empty() => {}
            Some(last)
                if last.kind == *kind
                    && self.text[last.range.end..range.start].trim().is_empty() =>
            {
                last.range.end = range.end;
            }
            _ => self.marks.push(Mark { range, kind: kind.clone() }),
        }
    }
}

/// The lines' text, with `separator` between them.
pub(crate) fn plain(lines: &[TextLine], separator: &str) -> String {
    lines.iter().map(Deref::deref).collect::<Vec<_>>().join(separator)
}
