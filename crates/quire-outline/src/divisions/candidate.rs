//! A passage that opens with a division's label.

use quire_document::Division;

use crate::labels::Label;

/// The longest title of a chapter. In bytes.
pub(super) const LONGEST_TITLE: usize = 400;
/// The longest title that is known by its shape alone. In bytes.
pub(super) const LONGEST_PLAIN_TITLE: usize = 120;

/// How a label stands to the words after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Nothing follows it in its passage.
    Bare,
    /// Its title follows it.
    Titled,
    /// Its text follows it, after this many words.
    RunIn(usize),
}

pub(super) struct Candidate<'a> {
    pub index: usize,
    pub label: Label<'a>,
    pub division: Division,
    pub form: Form,
    /// Whether the label's type or place sets it apart from the text.
    pub is_displayed: bool,
}
