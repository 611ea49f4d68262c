//! The properties of characters and paragraphs that bear on meaning or on the outline.

use quire_outline::Typeface;

use crate::setting::Shift;

/// RTF's own, in half points.
const DEFAULT_SIZE: i32 = 24;
/// Outline levels run from 0, and this one means body text.
const BODY_LEVEL: i32 = 9;

#[derive(Clone, Copy, Default)]
pub(super) struct Characters {
    pub font: Option<i32>,
    size: Option<i32>,
    bold: bool,
    italic: bool,
    pub is_struck: bool,
    pub is_hidden: bool,
    pub is_deleted: bool,
    pub shift: Shift,
}

impl Characters {
    pub fn apply(&mut self, word: &str, number: Option<i32>) {
        let is_on = number != Some(0);
        let shifted = |shift| if is_on { shift } else { Shift::Level };
        match word {
            "plain" => *self = Self::default(),
            "f" => self.font = number,
            "fs" => self.size = number,
            "b" => self.bold = is_on,
            "i" => self.italic = is_on,
            "strike" | "striked" => self.is_struck = is_on,
            "v" => self.is_hidden = is_on,
            "deleted" | "mvfmf" => self.is_deleted = is_on,
            "super" | "up" => self.shift = shifted(Shift::Raised),
            "sub" | "dn" => self.shift = shifted(Shift::Lowered),
            "nosupersub" => self.shift = Shift::Level,
            _ => {}
        }
    }

    pub fn typeface(&self) -> Typeface {
        let size = self.size.unwrap_or(DEFAULT_SIZE) as f32 / 2.0;
        Typeface { size, bold: self.bold, italic: self.italic, ..Typeface::default() }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Paragraph {
    pub style: Option<i32>,
    /// From 1.
    pub outline_level: Option<u8>,
    pub is_centered: bool,
    /// How many tables it is in.
    pub table_depth: usize,
    pub list: Option<i32>,
    pub list_level: usize,
}

impl Paragraph {
    pub fn apply(&mut self, word: &str, number: Option<i32>) {
        let count = number.and_then(|number| u8::try_from(number).ok()).map_or(0, usize::from);
        match word {
            "pard" => *self = Self::default(),
            "s" => self.style = number,
            "outlinelevel" => {
                self.outline_level = number
                    .filter(|level| (0..BODY_LEVEL).contains(level))
                    .map(|level| level as u8 + 1);
            }
            "qc" | "ql" | "qr" | "qj" => self.is_centered = word == "qc",
            "intbl" => self.table_depth = self.table_depth.max(1),
            "itap" if count > 0 => self.table_depth = count,
            "ls" => self.list = number.filter(|list| *list > 0),
            "ilvl" => self.list_level = count,
            _ => {}
        }
    }
}
