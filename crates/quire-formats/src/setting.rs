//! How words are set, where that changes what they say: `10³`, `CO₂`, or `m` in Symbol, which is `μ`.

use std::borrow::Cow;

use quire_document::{MarkKind, SymbolFont, Text, TextBuilder, Warning, WarningKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shift {
    #[default]
    Level,
    Raised,
    Lowered,
}

impl Shift {
    pub fn mark(self) -> Option<MarkKind> {
        match self {
            Self::Level => None,
            Self::Raised => Some(MarkKind::Raised),
            Self::Lowered => Some(MarkKind::Lowered),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setting {
    pub shift: Shift,
    pub symbols: Option<SymbolFont>,
}

impl Setting {
    /// The signs that the font shows for what was typed.
    pub fn shown(self, typed: &str) -> Cow<'_, str> {
        match self.symbols {
            Some(font) => typed
                .chars()
                .map(|code| font.sign(code).unwrap_or(char::REPLACEMENT_CHARACTER))
                .collect(),
            None => typed.into(),
        }
    }

    /// The warning that is due if [`shown`](Self::shown) does not know one of the signs.
    pub fn doubt(self, typed: &str) -> Option<Warning> {
        let font = self.symbols?;
        typed.chars().any(|code| font.sign(code).is_none()).then(|| {
            let detail = "a sign of a picture font is not known, and is given as \u{fffd}";
            Warning::new(WarningKind::SkippedContent, detail)
        })
    }
}

/// What a run's font does to the meaning of its words.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Font {
    pub setting: Setting,
    pub is_struck: bool,
}

impl Font {
    pub fn write(self, typed: &str, out: &mut TextBuilder) {
        let marks = [self.is_struck.then_some(MarkKind::Struck), self.setting.shift.mark()];
        out.push_within(&self.setting.shown(typed), marks.iter().flatten());
    }

    pub fn text(self, typed: &str) -> Text {
        let mut text = TextBuilder::with_capacity(typed.len());
        self.write(typed, &mut text);
        text.finish()
    }
}
