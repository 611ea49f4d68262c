//! The marks that Quire wrote into the texts of its own DoclingDocument.
//!
//! Only signs that the document lists as markup are read so. All others are its words.

use std::collections::HashMap;
use std::ops::Range;

use quire_document::{MarkKind, Text, TextBuilder};
use serde::Deserialize;

const SIGNS: [(&str, &str, MarkKind); 5] = [
    ("~~", "~~", MarkKind::Struck),
    ("[^", "]", MarkKind::NoteReference),
    ("$", "$", MarkKind::Formula),
    ("^{", "}", MarkKind::Raised),
    ("_{", "}", MarkKind::Lowered),
];

/// The start and end in bytes of a mark with its signs.
type Span = [usize; 2];

/// The `meta` of the root `furniture` group.
#[derive(Default, Deserialize)]
pub(super) struct Markup {
    /// For the JSON pointer of an item or a cell, its spans in order.
    #[serde(default, rename = "quire__markup")]
    spans: HashMap<String, Vec<Span>>,
}

impl Markup {
    pub fn of<'a>(&'a self, pointer: &str, words: &'a str) -> Written<'a> {
        Written { words, spans: self.spans.get(pointer).map_or(&[], Vec::as_slice) }
    }
}

/// A span that no longer has its signs, because a program has edited the text, marks nothing.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    words: &'a str,
    spans: &'a [Span],
}

impl<'a> Written<'a> {
    pub fn text(self, range: Range<usize>, is_struck: bool) -> Text {
        let mut text = TextBuilder::default();
        self.push(&mut text, range, is_struck);
        text.finish()
    }

    /// The label of a footnote that begins with `[^label]: `, and the byte at which its words start.
    pub fn note_label(self) -> Option<(&'a str, usize)> {
        let span = *self.spans.first().filter(|[start, _]| *start == 0)?;
        let (MarkKind::NoteReference, label) = self.mark_at(span)? else { return None };
        let rest = self.words[span[1]..].strip_prefix(':')?;
        Some((&self.words[label], self.words.len() - rest.len()))
    }

    fn push(self, text: &mut TextBuilder, range: Range<usize>, is_struck: bool) {
        let outer = is_struck.then_some(&MarkKind::Struck);
        let push_words = |text: &mut TextBuilder, range: Range<usize>| match outer {
            Some(_) => text.push_within(&self.words[range], outer),
            None => text.push_lines(&self.words[range]),
        };
        let first = self.spans.partition_point(|[start, _]| *start < range.start);
        let within = self.spans[first..].iter().take_while(|[start, _]| *start < range.end);
        let mut done = range.start;
        for &[start, end] in within {
            let fits = done <= start && end <= range.end;
            let Some((kind, inner)) = self.mark_at([start, end]).filter(|_| fits) else { continue };
            push_words(text, done..start);
            match kind {
                MarkKind::Struck if !is_struck => self.push(text, inner, true),
                _ => text.push_within(&self.words[inner], outer.into_iter().chain([&kind])),
            }
            done = end;
        }
        push_words(text, done..range.end);
    }

    /// The mark, and the words between its signs.
    fn mark_at(self, [start, end]: Span) -> Option<(MarkKind, Range<usize>)> {
        let written = self.words.get(start..end)?;
        SIGNS.into_iter().find_map(|(open, close, kind)| {
            written.strip_prefix(open)?.strip_suffix(close)?;
            Some((kind, start + open.len()..end - close.len()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(words: &str, spans: &[Span]) -> Text {
        Written { words, spans }.text(0..words.len(), false)
    }

    #[test]
    fn only_listed_signs_are_marks() {
        let text = read("~~a~~ ~~b $c$~~[^1]", &[[6, 15], [10, 13], [15, 19]]);
        assert_eq!(text.as_str(), "~~a~~ b c1");
        let kinds: Vec<_> = text.marks().iter().map(|mark| mark.kind.clone()).collect();
        assert_eq!(kinds, [MarkKind::Struck, MarkKind::Formula, MarkKind::NoteReference]);
    }

    #[test]
    fn spans_that_do_not_fit_lose_no_words() {
        let words = "żółć $ ~~ and [^1]";
        assert_eq!(read(words, &[[1, 3], [9, 10], [11, 13], [14, 2], [18, 99]]), words.into());
    }
}
