//! Bytes inside, code points on the wire, and the one conversion between them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A part of the canonical text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slice {
    pub bytes: Range<usize>,
    pub char_offset: usize,
    pub char_length: usize,
}

/// Makes slices whose starts never go backwards, in time linear in the text.
pub struct Slicer<'a> {
    text: &'a str,
    byte: usize,
    chars: usize,
}

impl<'a> Slicer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, chars: 0 }
    }

    pub fn slice(&mut self, bytes: Range<usize>) -> Slice {
        self.chars += self.text[self.byte..bytes.start].chars().count();
        self.byte = bytes.start;
        Slice {
            char_offset: self.chars,
            char_length: self.text[bytes.clone()].chars().count(),
            bytes,
        }
    }
}
