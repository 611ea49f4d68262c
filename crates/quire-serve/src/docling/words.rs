//! A text for a form that has no marks.

use std::borrow::Cow;

use quire_document::{MarkKind, Piece, Text};

/// Marks that change the meaning are written as Markdown writes them. Without them, what is struck
/// out would be live, and a footnote's number would join the figure before it.
pub(super) fn words(text: &Text) -> Cow<'_, str> {
    if text.marks().is_empty() {
        return text.as_str().into();
    }
    text.pieces().map(|piece| written(text, &piece)).collect::<String>().into()
}

fn written(text: &Text, piece: &Piece) -> String {
    let inner = || -> String { piece.pieces().map(|inner| written(text, &inner)).collect() };
    match piece.kind {
        Some(MarkKind::Struck) => format!("~~{}~~", inner()),
        Some(MarkKind::Link(_)) => inner(),
        Some(MarkKind::NoteReference) => format!("[^{}]", inner()),
        Some(MarkKind::Formula) => format!("${}$", inner()),
        Some(MarkKind::Leader) => "…".into(),
        _ => text.spell(piece),
    }
}

pub(super) fn footnote<'a>(label: &str, text: &'a Text) -> Cow<'a, str> {
    if label.is_empty() { words(text) } else { format!("[^{label}]: {}", words(text)).into() }
}
