//! All that recognition learns of one picture, as plain data. Stores keep it, so the names of its
//! fields, and of those of its lines and words, are a file format.

use serde::{Deserialize, Serialize};

use crate::tesseract::TextLine;

/// Raise this when the words that come from a picture change, or their boxes do. Words that were
/// stored under another version are not reused.
pub const RECOGNITION_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RecognisedText {
    /// Quarter turns beyond those that the shapes of the letters suggest.
    pub extra_turns: u8,
    /// After all corrections, in the pixels of the deskewed picture.
    pub lines: Vec<TextLine>,
    /// How many lines could not be read, and were left out.
    pub illegible: usize,
    /// The mean confidence before any line was left out.
    pub unfiltered_confidence: f32,
    /// The share of the words that are in the dictionaries, if that can be told.
    pub known_share: Option<f32>,
}
