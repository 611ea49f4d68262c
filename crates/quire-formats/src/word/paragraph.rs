//! A paragraph while its runs are being read.

use quire_document::{MarkKind, TextBuilder};

use super::cued::Cued;
use super::formatting::RunFormat;
use crate::tally::Tally;

/// Figures set this much above the words before them are raised, as by Word's own default. In points.
const LEAST_RISE: f32 = 3.0;

#[derive(Default)]
pub(super) struct Paragraph {
    pub text: TextBuilder,
    /// The words with their own spaces, if `keeps_spaces`.
    pub verbatim: String,
    pub keeps_spaces: bool,
    pub tally: Tally,
    /// The blocks anchored before its first word, and after it.
    pub before: Vec<Cued>,
    pub after: Vec<Cued>,
    pub opens_page: bool,
    pub ends_page: bool,
    pub is_in_contents: bool,
    pub link: Option<String>,
    /// How far above the line the last words were, in points.
    rise: f32,
}

impl Paragraph {
    pub fn anchor(&mut self, blocks: impl IntoIterator<Item = Cued>) {
        let side = if self.text.is_empty() { &mut self.before } else { &mut self.after };
        side.extend(blocks);
    }

    pub fn break_line(&mut self) {
        self.text.break_line();
        self.tally.end_word();
        if self.keeps_spaces {
            self.verbatim.push('\n');
        }
    }

    /// The mark of words that are set above or below the line.
    pub fn shift(&mut self, words: &str, format: &RunFormat) -> Option<MarkKind> {
        let rise = format.rise.unwrap_or(0.0);
        let is_lifted = rise > 0.0
            && rise - self.rise >= LEAST_RISE
            && !self.text.is_empty()
            && words.trim().bytes().all(|byte| byte.is_ascii_digit());
        if is_lifted {
            return Some(MarkKind::Raised);
        }
        self.rise = rise;
        format.shift?.mark()
    }
}
