//! Writes a [`Text`] as Markdown or as the HTML of a table cell.

use std::fmt::Write;
use std::ops::Range;

use super::escape::{Hazards, starts_entity};
use crate::{Furniture, MarkKind, Text};

/// A link with any other scheme could run code or read a file where the text is shown.
const LINK_SCHEMES: [&str; 5] = ["http", "https", "ftp", "mailto", "tel"];

/// Where a text stands in the Markdown.
#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    /// Line breaks are kept; otherwise each is a space.
    pub line_breaks: bool,
    /// No block can start where the text starts.
    pub mid_line: bool,
    pub shares_paragraph: bool,
    pub heading: bool,
    pub pipe_cell: bool,
    pub furniture: Furniture,
}

pub(super) fn write(out: &mut String, text: &Text, placement: Placement) {
    let plain = text.as_str();
    let plain = if placement.line_breaks || !plain.contains('\n') {
        plain
    } else {
        &plain.replace('\n', " ")
    };
    let alone = text.marks().is_empty() && !placement.shares_paragraph;
    let words = Words {
        plain,
        placement,
        hazards: if alone { Hazards::of(plain) } else { Hazards::all() },
    };
    let mut previous = None;
    for (range, kind) in text.pieces() {
        let piece = &plain[range.clone()];
        match kind {
            Some(MarkKind::Leader) if placement.furniture == Furniture::Drop => out.push('…'),
            Some(MarkKind::Code) => write_code(out, piece, placement),
            Some(MarkKind::Formula) if placement.pipe_cell => {
                out.push_str(&format!("${}$", inert_tex(piece).replace('|', "\\|")))
            }
            Some(MarkKind::Formula) => out.push_str(&format!("${}$", inert_tex(piece))),
            Some(MarkKind::NoteReference) => out.push_str(&format!("[^{}]", note_label(piece))),
            Some(MarkKind::Struck) => {
                let (open, close) =
                    if flanks(plain, &range) { ("~~", "~~") } else { ("<del>", "</del>") };
                out.push_str(open);
                words.write(out, range, previous, false);
                out.push_str(close);
            }
            Some(MarkKind::Link(target)) if is_worth_linking(target, piece) => {
                out.push('[');
                words.write(out, range, previous, true);
                out.push_str(&format!("]({})", destination(target)));
            }
            _ => words.write(out, range, previous, false),
        }
        previous = kind;
    }
}

struct Words<'a> {
    plain: &'a str,
    placement: Placement,
    hazards: Hazards,
}

impl Words<'_> {
    fn write(
        &self,
        out: &mut String,
        range: Range<usize>,
        after: Option<&MarkKind>,
        in_link: bool,
    ) {
        let Self { plain, placement, hazards } = self;
        let mut block_markup = None;
        for (offset, letter) in plain[range.clone()].char_indices() {
            let at = range.start + offset;
            if (at == 0 && !placement.mid_line) || plain[..at].ends_with('\n') {
                let line = plain[at..].split('\n').next().unwrap_or_default();
                block_markup = hazards.block_markup(line).map(|byte| at + byte);
            }
            if letter.is_ascii_punctuation()
                && (block_markup == Some(at)
                    || hazards.is_inline_markup(plain, at, letter)
                    || self.clashes_with_our_markup(letter, at, &range, after, in_link))
            {
                out.push('\\');
            }
            out.push(letter);
        }
    }

    /// Markup of ours may stand around the text, and next to the first and the last sign of a piece.
    fn clashes_with_our_markup(
        &self,
        sign: char,
        at: usize,
        piece: &Range<usize>,
        after: Option<&MarkKind>,
        in_link: bool,
    ) -> bool {
        let Self { plain, placement, .. } = self;
        let is_first = at == piece.start;
        let precedes_piece = at + 1 == piece.end && piece.end < plain.len();
        let touches_markup = is_first && at > 0 || precedes_piece;
        let follows_note = is_first && after == Some(&MarkKind::NoteReference);
        match sign {
            '*' | '_' | '~' | '\\' | '<' => touches_markup,
            '!' => precedes_piece,
            '[' | ']' => in_link || touches_markup,
            '^' => in_link && is_first,
            '(' => follows_note,
            // At the start of a line, this would define the note.
            ':' => follows_note && is_in_first_word_of_line(plain, at),
            '|' => placement.pipe_cell,
            '#' => placement.heading && at + 1 == plain.len() && ends_in_lone_hashes(plain),
            _ => false,
        }
    }
}

fn is_in_first_word_of_line(text: &str, at: usize) -> bool {
    text[..at].rfind([' ', '\n']).is_none_or(|gap| text[gap..].starts_with('\n'))
}

fn ends_in_lone_hashes(text: &str) -> bool {
    text.trim_end_matches('#').chars().next_back().is_none_or(char::is_whitespace)
}

/// Whether `~~` would open and close around this range: not between a letter and punctuation.
fn flanks(text: &str, range: &Range<usize>) -> bool {
    let before = text[..range.start].chars().next_back();
    let after = text[range.end..].chars().next();
    let piece = &text[range.clone()];
    let opens = piece.starts_with(char::is_alphanumeric) || before.is_none_or(char::is_whitespace);
    let closes = piece.ends_with(char::is_alphanumeric) || after.is_none_or(char::is_whitespace);
    opens && closes
}

fn write_code(out: &mut String, code: &str, placement: Placement) {
    let fence = "`".repeat(longest_run(code, '`') + 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    let code = if placement.pipe_cell { &code.replace('|', "\\|") } else { code };
    out.push_str(&format!("{fence}{padding}{code}{padding}{fence}"));
}

pub(super) fn write_html(out: &mut String, text: &Text) {
    for (range, kind) in text.pieces() {
        let plain = &text.as_str()[range];
        let piece = html_text(plain);
        let _ = match kind {
            Some(MarkKind::Struck) => write!(out, "<del>{piece}</del>"),
            Some(MarkKind::Code) => write!(out, "<code>{piece}</code>"),
            Some(MarkKind::Formula) => write!(out, "${piece}$"),
            Some(MarkKind::NoteReference) => write!(out, "[^{}]", note_label(plain)),
            Some(MarkKind::Link(target)) if is_worth_linking(target, plain) => {
                write!(out, "<a href=\"{}\">{piece}</a>", destination(target))
            }
            _ => write!(out, "{piece}"),
        };
    }
}

fn html_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\n', " ")
}

/// A link that only repeats its text, or points within the document, adds nothing.
fn is_worth_linking(target: &str, text: &str) -> bool {
    let (scheme, address) = match target.split_once(':') {
        Some((scheme, address)) if !scheme.contains('/') => (Some(scheme), address),
        _ => (None, target),
    };
    let safe = scheme
        .is_none_or(|scheme| LINK_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme)));
    let repeats =
        [target, address].iter().any(|form| form.trim_matches('/') == text.trim_matches('/'));
    safe && !repeats && !target.is_empty() && !target.starts_with('#')
}

/// A link's target, with whatever could end it or start other markup percent-encoded.
fn destination(target: &str) -> String {
    let mut encoded = String::new();
    for (at, letter) in target.char_indices() {
        let entity = letter == '&' && starts_entity(&target[at + 1..]);
        if entity || letter.is_control() || letter.is_whitespace() || "()<>\\|`\"".contains(letter)
        {
            encoded.extend(letter.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            encoded.push(letter);
        }
    }
    encoded
}

pub(super) fn note_label(label: &str) -> String {
    label.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect()
}

/// TeX on one line, in which a reader that knows no formulas finds no HTML and no link.
pub(super) fn inert_tex(tex: &str) -> String {
    let spaced = tex.replace('<', "< ").replace("](", "] (");
    Text::from(spaced.as_str()).as_str().to_owned()
}

pub(super) fn longest_run(text: &str, letter: char) -> usize {
    text.split(|other| other != letter).map(str::len).max().unwrap_or(0)
}
