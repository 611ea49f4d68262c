//! Inline markup: emphasis is dropped; literals, links, formulas and footnote references are kept.

use quire_document::MarkKind;

use super::Reader;
use super::definitions::LONGEST_MARKUP;
use crate::flow::Flow;

impl Reader<'_> {
    pub(super) fn inline(&mut self, mut rest: &str, flow: &mut Flow) {
        let mut may_open = true;
        let mut plain = String::new();
        while let Some(letter) = rest.chars().next() {
            let window = &rest[..rest.floor_char_boundary(LONGEST_MARKUP)];
            if let Some((words, mark, length)) = may_open.then(|| self.markup(window)).flatten() {
                flow.words(&std::mem::take(&mut plain));
                match mark {
                    Some(mark) => flow.marked_words(&words, mark),
                    None => flow.words(&words),
                }
                rest = &rest[length..];
                may_open = false;
                continue;
            }
            rest = &rest[letter.len_utf8()..];
            may_open = letter.is_whitespace() || "-:/'\"<([{„“‘«—–".contains(letter);
            match rest.chars().next().filter(|_| letter == '\\') {
                Some(escaped) => {
                    if escaped != ' ' {
                        plain.push(escaped);
                    }
                    rest = &rest[escaped.len_utf8()..];
                    may_open = escaped == ' ';
                }
                None => plain.push(letter),
            }
        }
        flow.words(&plain);
    }

    /// The words, the mark and the length of the markup that `text` starts with.
    fn markup(&mut self, text: &str) -> Option<(String, Option<MarkKind>, usize)> {
        if let Some((code, length)) = enclosed(text, "``", "``") {
            return Some((code.to_owned(), Some(MarkKind::Code), length));
        }
        if let Some((words, length)) = enclosed(text, "**", "**")
            .or_else(|| enclosed(text, "*", "*"))
            .or_else(|| enclosed(text, "_`", "`"))
        {
            return Some((words.replace('\\', ""), None, length));
        }
        if let Some((label, length)) =
            enclosed(text, "[", "]_").filter(|(label, _)| !label.contains([' ', ']']))
        {
            return Some((self.note_label(label, true), Some(MarkKind::NoteReference), length));
        }
        if let Some((name, length)) = enclosed(text, "|", "|") {
            let words = self.definitions.replacements.get(&name.to_lowercase())?;
            return Some((
                words.replace(['*', '`'], ""),
                None,
                length + underscores(&text[length..]),
            ));
        }
        let role = text
            .strip_prefix(':')
            .and_then(|rest| rest.split_once(":`"))
            .map(|(role, _)| role)
            .filter(|role| !role.contains(' '));
        let start = role.map_or(0, |role| role.len() + 2);
        let Some((inner, length)) = enclosed(&text[start..], "`", "`") else {
            return self.named_link(text);
        };
        let after = &text[start + length..];
        let end = start + length + underscores(after);
        let is_link = after.starts_with('_');
        let (words, target) = inner
            .strip_suffix('>')
            .and_then(|inner| inner.rsplit_once('<'))
            .map_or((inner, None), |(words, target)| (words.trim_end(), Some(target)));
        Some(match role {
            Some("math") => (inner.to_owned(), Some(MarkKind::Formula), end),
            Some("code" | "literal") => (inner.to_owned(), Some(MarkKind::Code), end),
            Some("sup" | "superscript") => (inner.to_owned(), Some(MarkKind::Raised), end),
            Some("sub" | "subscript") => (inner.to_owned(), Some(MarkKind::Lowered), end),
            _ => {
                let link = target
                    .map(str::to_owned)
                    .or_else(|| self.definitions.targets.get(&words.to_lowercase()).cloned())
                    .filter(|_| is_link);
                (
                    if words.is_empty() { target.unwrap_or_default() } else { words }.to_owned(),
                    link.map(MarkKind::Link),
                    end,
                )
            }
        })
    }

    /// As in `Python_`.
    fn named_link(&self, text: &str) -> Option<(String, Option<MarkKind>, usize)> {
        let word = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let name = word.strip_suffix('_')?.trim_end_matches('_');
        let target = self.definitions.targets.get(&name.to_lowercase())?;
        Some((name.to_owned(), Some(MarkKind::Link(target.clone())), word.len()))
    }
}

fn underscores(text: &str) -> usize {
    text.bytes().take(2).take_while(|byte| *byte == b'_').count()
}

/// What stands between `open` and a `close` that ends a word, and the length of all three.
fn enclosed<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, usize)> {
    let inner = text.strip_prefix(open).filter(|inner| !inner.starts_with(char::is_whitespace))?;
    let closes = |at: &usize| {
        *at > 0
            && !inner[..*at].ends_with(char::is_whitespace)
            && !inner[at + close.len()..].starts_with(char::is_alphanumeric)
    };
    let end = inner.match_indices(close).map(|(at, _)| at).find(closes)?;
    Some((&inner[..end], open.len() + end + close.len()))
}
