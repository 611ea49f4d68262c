//! A text for a form that has no marks.

use std::borrow::Cow;

use quire_document::{MarkKind, Text};

/// Marks that change the meaning are written as Markdown writes them. Without them, what is struck
/// out would be live, and a footnote's number would join the figure before it.
pub(super) fn words(text: &Text) -> Cow<'_, str> {
    if text.marks().is_empty() {
        return text.as_str().into();
    }
    let piece = |(range, kind): (std::ops::Range<usize>, Option<&MarkKind>)| {
        let words: &str = &text.as_str()[range];
        match kind {
            Some(MarkKind::Struck) => format!("~~{words}~~").into(),
            Some(MarkKind::NoteReference) => format!("[^{words}]").into(),
            Some(MarkKind::Formula) => format!("${words}$").into(),
            Some(MarkKind::Leader) => "…".into(),
            _ => Cow::from(words),
        }
    };
    text.pieces().map(piece).collect::<String>().into()
}

pub(super) fn footnote<'a>(label: &str, text: &'a Text) -> Cow<'a, str> {
    if label.is_empty() { words(text) } else { format!("[^{label}]: {}", words(text)).into() }
}
