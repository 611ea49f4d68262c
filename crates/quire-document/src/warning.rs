//! What a reader skipped or doubts.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// The document, or one page of it, gave no text.
    NoText,
    /// A part was left out.
    SkippedContent,
    /// The file is damaged, and what could be read was read.
    Damaged,
    /// The text may not be what the author sees.
    DoubtfulText,
    /// A page came through without its structure.
    PlainText,
    /// A model failed on a page, which was read without it.
    ModelFailed,
}

impl WarningKind {
    const ALL: &[Self] = &[
        Self::NoText,
        Self::SkippedContent,
        Self::Damaged,
        Self::DoubtfulText,
        Self::PlainText,
        Self::ModelFailed,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoText => "no-text",
            Self::SkippedContent => "skipped-content",
            Self::Damaged => "damaged",
            Self::DoubtfulText => "doubtful-text",
            Self::PlainText => "plain-text",
            Self::ModelFailed => "model-failed",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.as_str() == name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub page: Option<u32>,
    pub detail: String,
}

impl Warning {
    pub fn new(kind: WarningKind, detail: impl Into<String>) -> Self {
        Self { kind, page: None, detail: detail.into() }
    }

    /// The detail, after its page if it has one.
    pub fn located(&self) -> String {
        self.page
            .map_or_else(|| self.detail.clone(), |page| format!("page {page}: {}", self.detail))
    }

    #[must_use]
    pub fn on_page(self, page: u32) -> Self {
        Self { page: Some(page), ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} [{}]", self.located(), self.kind.as_str())
    }
}
