//! A text for a form that has no marks.

use std::borrow::Cow;

use quire_document::{MarkKind, Piece, Text};

/// Marks that change the meaning are written as Markdown writes them. Without them, what is struck
/// out would be live, and a footnote's number would join the figure before it.
#[derive(Default)]
pub(super) struct Written<'a> {
    pub words: Cow<'a, str>,
    /// The start and end in bytes of each mark with its signs, each before those that it holds.
    pub markup: Vec<[usize; 2]>,
}

impl<'a> Written<'a> {
    pub fn plain(words: &'a str) -> Self {
        Self { words: words.into(), markup: Vec::new() }
    }

    pub fn of(text: &'a Text) -> Self {
        if text.marks().is_empty() {
            return Self::plain(text.as_str());
        }
        let mut written = Self::default();
        written.push_all(text, text.pieces());
        written
    }

    pub fn footnote(label: &str, text: &'a Text) -> Self {
        if label.is_empty() {
            return Self::of(text);
        }
        let reference = format!("[^{label}]");
        let markup = vec![[0, reference.len()]];
        let mut written = Self { words: (reference + ": ").into(), markup };
        written.push_all(text, text.pieces());
        written
    }

    fn push_all<'t>(&mut self, text: &Text, pieces: impl Iterator<Item = Piece<'t>>) {
        for piece in pieces {
            match piece.kind {
                Some(MarkKind::Struck) => self.push_between(["~~", "~~"], text, &piece),
                Some(MarkKind::NoteReference) => self.push_between(["[^", "]"], text, &piece),
                Some(MarkKind::Formula) => self.push_between(["$", "$"], text, &piece),
                Some(MarkKind::Link(_)) => self.push_all(text, piece.pieces()),
                Some(MarkKind::Leader) => self.words.to_mut().push('…'),
                _ => self.push_spelt(text, &piece),
            }
        }
    }

    fn push_between(&mut self, [open, close]: [&str; 2], text: &Text, piece: &Piece) {
        let index = self.markup.len();
        self.markup.push([self.words.len(); 2]);
        self.words.to_mut().push_str(open);
        self.push_all(text, piece.pieces());
        self.words.to_mut().push_str(close);
        self.markup[index][1] = self.words.len();
    }

    fn push_spelt(&mut self, text: &Text, piece: &Piece) {
        let start = self.words.len();
        let spelt = text.spell(piece);
        self.words.to_mut().push_str(&spelt);
        let shift = piece.kind.and_then(MarkKind::shift);
        if shift.is_some_and(|shift| spelt.starts_with(shift.sign())) {
            self.markup.push([start, self.words.len()]);
        }
    }
}

pub(super) fn words(text: &Text) -> Cow<'_, str> {
    Written::of(text).words
}
