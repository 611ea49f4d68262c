//! A string whose runs may each have a font of their own.

use quire_document::{SymbolFont, Text};

use crate::setting::{Font, Shift};
use crate::xml_stream::{Step, Tag};

/// As in `_x000D_`.
const ESCAPE_BYTES: usize = 7;

/// From one child of a `font` or an `rPr`.
pub(super) fn set_font(font: &mut Font, property: &[u8], tag: Tag) {
    let value = || tag.attribute("val").unwrap_or_default();
    match property {
        b"strike" => font.is_struck = !matches!(&*value(), "0" | "false"),
        b"vertAlign" if value() == "superscript" => font.setting.shift = Shift::Raised,
        b"vertAlign" if value() == "subscript" => font.setting.shift = Shift::Lowered,
        b"name" | b"rFont" => font.setting.symbols = SymbolFont::named(&value()),
        _ => {}
    }
}

#[derive(Default)]
pub(super) struct RichText {
    words: String,
    /// Where each run starts. One without a font has its cell's.
    runs: Vec<(usize, Option<Font>)>,
    in_words: bool,
    in_phonetic_guide: bool,
}

impl RichText {
    /// Takes the steps within an `si` or an `is`.
    pub fn add(&mut self, step: Step) {
        match step {
            Step::Open(b"rPh", _) => self.in_phonetic_guide = true,
            Step::Close(b"rPh") => self.in_phonetic_guide = false,
            Step::Open(b"t", _) => self.in_words = !self.in_phonetic_guide,
            Step::Close(b"t") => self.in_words = false,
            Step::Words(words) if self.in_words => self.words.push_str(words),
            Step::Open(b"r", _) => self.runs.push((self.words.len(), None)),
            Step::Open(property, tag) if !self.in_words => {
                if let Some((_, font)) = self.runs.last_mut() {
                    set_font(font.get_or_insert_default(), property, tag);
                }
            }
            _ => {}
        }
    }

    pub fn text(&self, cell_font: Font) -> Text {
        let mut text = quire_document::TextBuilder::with_capacity(self.words.len());
        let mut start = 0;
        let mut font = cell_font;
        for (end, next_font) in self.runs.iter().copied().chain([(self.words.len(), None)]) {
            font.write(&unescaped(&self.words[start..end]), &mut text);
            start = end;
            font = next_font.unwrap_or(cell_font);
        }
        text.finish()
    }
}

/// Excel writes `_x000D_` for a character that XML cannot hold.
pub(super) fn unescaped(mut words: &str) -> std::borrow::Cow<'_, str> {
    if !words.contains("_x") {
        return words.into();
    }
    let mut out = String::new();
    while let Some(at) = words.find("_x") {
        let code = words
            .get(at + 2..at + ESCAPE_BYTES)
            .and_then(|rest| u32::from_str_radix(rest.strip_suffix('_')?, 16).ok());
        let (letter, length) =
            code.and_then(char::from_u32).map_or(('_', 1), |letter| (letter, ESCAPE_BYTES));
        out.push_str(&words[..at]);
        out.push(letter);
        words = &words[at + length..];
    }
    (out + words).into()
}
