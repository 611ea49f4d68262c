//! A page of the source, with text or without.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub number: u32,
    pub width: f32,
    pub height: f32,
    pub ocr: bool,
    /// From 0 to 1: how far the text can be trusted.
    pub quality: f32,
    /// Set when this page was not read as the rest of the document.
    pub parser: Option<String>,
}

impl Page {
    /// Below this a page has a wrong letter in most lines.
    pub const POOR_QUALITY: f32 = 0.8;

    pub fn new(number: u32, width: f32, height: f32) -> Self {
        Self { number, width, height, ocr: false, quality: 1.0, parser: None }
    }
}
