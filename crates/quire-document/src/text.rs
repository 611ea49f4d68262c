//! A run of words with the few marks that change its meaning. Bold and italic are not among them.

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::mark::{Nest, are_well_nested};
use crate::shift::Spelling;
use crate::{Mark, MarkKind, Piece, Shift, levelled};

/// Text in NFC, without control characters, trimmed, with one space or line break between words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// A sheet holds millions of short texts, and this keeps each without an allocation of its own.
    plain: CompactString,
    marks: Box<[Mark]>,
}

impl Text {
    /// The bare characters, in which `18³` is `183`. To show them, use [`spelt`](Self::spelt).
    pub fn as_str(&self) -> &str {
        &self.plain
    }

    /// In order, each before those that it holds.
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

    /// The whole text in order, divided by its outermost marks.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.whole().pieces()
    }

    /// The words with no markup, but with what is raised or lowered written so: `18³`, `T_{eff}`.
    pub fn spelt(&self) -> Cow<'_, str> {
        self.spelt_without(None)
    }

    /// As [`spelt`](Self::spelt), without footnote labels.
    pub fn spelt_without_notes(&self) -> Cow<'_, str> {
        self.spelt_without(Some(&MarkKind::NoteReference))
    }

    /// One of its pieces, as [`spelt`](Self::spelt) writes it.
    pub fn spell(&self, piece: &Piece) -> String {
        let mut out = String::new();
        piece.visit_runs(Nest::default(), &mut |range, nest| self.spell_run(range, nest, &mut out));
        out
    }

    /// The words on one line and without footnote labels, as a title or heading path shows them.
    pub fn to_label(&self) -> String {
        let mut label = TextBuilder::default();
        label.push(&self.spelt_without_notes());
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

    pub fn part(&self, bytes: Range<usize>) -> Self {
        let mut part = TextBuilder::default();
        part.append_part(self, bytes);
        part.finish()
    }

    /// The same text, in which a raised or lowered run keeps its mark only if it needs braces. The
    /// others are plain words in Unicode's characters.
    pub(crate) fn with_unicode_shifts(&self) -> Cow<'_, Self> {
        if self.marks.iter().all(|mark| mark.kind.shift().is_none()) {
            return Cow::Borrowed(self);
        }
        let mut text = TextBuilder::with_capacity(self.plain.len());
        self.whole().visit_runs(Nest::default(), &mut |range, nest| {
            let words = &self.plain[range];
            let [struck, link, innermost] = nest;
            match innermost.and_then(MarkKind::shift).map(|shift| shift.spelling(words)) {
                Some(Spelling::Level) => text.push_run(words, [struck, link, None]),
                Some(Spelling::Unicode(spelt)) => text.push_run(&spelt, [struck, link, None]),
                Some(Spelling::Braces) | None => text.push_run(words, nest),
            }
        });
        Cow::Owned(text.finish())
    }

    fn whole(&self) -> Piece<'_> {
        Piece { range: 0..self.plain.len(), kind: None, inner: &self.marks }
    }

    fn spelt_without(&self, left_out: Option<&MarkKind>) -> Cow<'_, str> {
        let alters = |mark: &Mark| mark.kind.shift().is_some() || Some(&mark.kind) == left_out;
        if !self.marks.iter().any(alters) {
            return self.as_str().into();
        }
        let mut out = String::with_capacity(self.plain.len());
        self.whole().visit_runs(Nest::default(), &mut |range, nest| {
            if left_out.is_none() || !nest.contains(&left_out) {
                self.spell_run(range, nest, &mut out);
            }
        });
        out.into()
    }

    fn spell_run(&self, range: Range<usize>, [.., innermost]: Nest, out: &mut String) {
        let words = &self.plain[range];
        let Some(shift) = innermost.and_then(MarkKind::shift) else { return out.push_str(words) };
        match shift.spelling(words) {
            Spelling::Level => out.push_str(words),
            Spelling::Unicode(spelt) => out.push_str(&spelt),
            Spelling::Braces => out.push_str(&format!("{}{{{words}}}", shift.sign())),
        }
    }

    /// `None` when the marks do not fit the text.
    pub(crate) fn from_parts(plain: String, marks: Vec<Mark>) -> Option<Self> {
        let ordered = are_well_nested(&marks);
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
    /// The marks around the last marked words, by depth, as indices into `marks`.
    last_nest: [Option<usize>; 3],
    /// White space waits here, so that none is written at either end.
    separator: Option<char>,
}

impl TextBuilder {
    /// With capacity for so many bytes, so that a long text is not copied as it grows.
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
        let mut last_marks = self.last_nest.iter().flatten().map(|index| &self.marks[*index]);
        let unmarked = last_marks.all(|mark| mark.range.end < self.plain.len());
        let rejoins = unmarked && self.separator.is_none() && words.starts_with(is_combining_mark);
        let base = if rejoins { self.plain.pop() } else { None };
        self.push_chars(base.into_iter().chain(words.chars()).nfc());
    }

    pub fn push_marked(&mut self, words: &str, kind: MarkKind) {
        self.push_within(words, [&kind]);
    }

    /// Adds words that lie within any number of marks, which are nested as [`MarkKind`] says.
    pub fn push_within<'a>(&mut self, words: &str, kinds: impl IntoIterator<Item = &'a MarkKind>) {
        let nest = MarkKind::nest(kinds);
        let [_, link, innermost] = nest;
        if nest == Nest::default() {
            return self.push(words);
        }
        let end_before = self.plain.len();
        if link.is_some() || innermost == Some(&MarkKind::NoteReference) {
            self.separate_from_note();
        }
        match innermost.and_then(MarkKind::shift) {
            Some(_) => self.push_chars(words.chars().map(levelled).nfc()),
            None => self.push_chars(words.nfc()),
        }
        let added = self.plain[end_before..].trim_start();
        if !added.is_empty() {
            self.mark(self.plain.len() - added.len()..self.plain.len(), nest);
        }
    }

    /// As [`push_within`](Self::push_within), with a mark for each run of Unicode's raised or
    /// lowered figures. It serves a source that can show a figure's height in no other way.
    pub fn push_marking_shifts(&mut self, mut words: &str, outer: &[MarkKind]) {
        let shift_of = |letter: char| Shift::of(letter).map(|(shift, _)| shift);
        while let Some(first) = words.chars().next() {
            let shift = shift_of(first);
            let end = words.find(|letter| shift_of(letter) != shift).unwrap_or(words.len());
            self.push_within(&words[..end], outer.iter().chain(&shift.map(MarkKind::from)));
            words = &words[end..];
        }
    }

    /// Adds a text with its marks and line breaks.
    pub fn append(&mut self, text: &Text) {
        self.append_part(text, 0..text.plain.len());
    }

    pub fn append_part(&mut self, text: &Text, bytes: Range<usize>) {
        text.whole().visit_runs(Nest::default(), &mut |range, nest| {
            let shared = range.start.max(bytes.start)..range.end.min(bytes.end);
            if let Some(words) = text.plain.get(shared).filter(|words| !words.is_empty()) {
                self.push_run(words, nest);
            }
        });
    }

    /// Only words without a mark can hold a line break.
    fn push_run(&mut self, words: &str, nest: Nest) {
        if nest == Nest::default() {
            self.push_lines(words);
        } else {
            self.push_within(words, nest.into_iter().flatten());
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

    /// Extends the marks of the words before `range` that are the same as its own, and adds the rest.
    fn mark(&mut self, range: Range<usize>, nest: Nest) {
        let mut outer_marks_go_on = true;
        for (last, kind) in self.last_nest.iter_mut().zip(nest) {
            let Some(kind) = kind else {
                outer_marks_go_on &= last.take().is_none();
                continue;
            };
            let goes_on = |index: &usize| {
                let mark = &self.marks[*index];
                let between = &self.plain[mark.range.end..range.start];
                let is_near = match kind {
                    MarkKind::NoteReference => false,
                    MarkKind::Struck | MarkKind::Link(_) | MarkKind::Leader => {
                        matches!(between, "" | " ")
                    }
                    _ => between.is_empty(),
                };
                outer_marks_go_on && is_near && mark.kind == *kind
            };
            if let Some(index) = last.filter(goes_on) {
                self.marks[index].range.end = range.end;
            } else {
                outer_marks_go_on = false;
                *last = Some(self.marks.len());
                self.marks.push(Mark { range: range.clone(), kind: kind.clone() });
            }
        }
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

    fn struck_link_with_an_exponent() -> Text {
        let link = MarkKind::Link("https://example.org".into());
        let mut text = TextBuilder::default();
        text.push_marked("was ", MarkKind::Struck);
        text.push_within("40 m", [&link, &MarkKind::Struck]);
        text.push_within("²", [&MarkKind::Raised, &link, &MarkKind::Struck]);
        text.push(" in all");
        text.finish()
    }

    #[test]
    fn marks_nest_in_one_order_and_hold_ordinary_characters() {
        let text = struck_link_with_an_exponent();
        assert_eq!((text.as_str(), &*text.spelt()), ("was 40 m2 in all", "was 40 m² in all"));
        let ranges: Vec<_> = text.marks().iter().map(|mark| mark.range.clone()).collect();
        assert_eq!(ranges, [0..9, 4..9, 8..9]);
    }

    #[test]
    fn nested_marks_survive_cutting_and_joining() {
        let text = struck_link_with_an_exponent();
        let (opening, rest) = text.split_after_words(2);
        assert_eq!((&*opening.spelt(), &*rest.spelt()), ("was 40", "m² in all"));
        assert_eq!(opening.joined(" ", &rest), text);
    }

    #[test]
    fn stored_marks_that_cross_are_refused() {
        let read = |outer: Range<usize>, inner: Range<usize>| {
            let outer = Mark { range: outer, kind: MarkKind::Struck };
            Text::from_parts(
                "abcd".into(),
                vec![outer, Mark { range: inner, kind: MarkKind::Raised }],
            )
        };
        assert!(read(0..3, 1..3).is_some());
        assert!(read(0..3, 2..4).is_none() && read(2..3, 0..1).is_none());
    }
}
