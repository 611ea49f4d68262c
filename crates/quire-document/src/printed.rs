//! Where each of a block's words stands on its page.

use crate::Rect;

/// Words as they are printed, in reading order. One that is broken over two lines is two.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PrintedWords {
    /// Each word with a line end after it, so that a word costs no allocation of its own.
    spellings: String,
    boxes: Vec<Rect>,
}

impl PrintedWords {
    /// `word` holds no line end.
    pub fn push(&mut self, word: &str, bounds: Rect) {
        self.spellings.push_str(word);
        self.spellings.push('\n');
        self.boxes.push(bounds);
    }

    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Rect)> {
        self.spellings.split_terminator('\n').zip(self.boxes.iter().copied())
    }

    /// `None` unless there is one box for each word.
    pub(crate) fn from_parts(spellings: String, boxes: Vec<Rect>) -> Option<Self> {
        (spellings.split_terminator('\n').count() == boxes.len())
            .then_some(Self { spellings, boxes })
    }

    pub(crate) fn into_parts(self) -> (String, Vec<Rect>) {
        (self.spellings, self.boxes)
    }
}
