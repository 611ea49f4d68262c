//! What a page shows, as a text layer or a recogniser reports it.

use quire_document::Page;
use serde::{Deserialize, Serialize};

use crate::{Shape, Style};

pub struct PageInput {
    pub page: Page,
    /// In drawing order, without white space.
    pub glyphs: Vec<Glyph>,
    /// In drawing order.
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub letter: char,
    /// Where the glyph starts on its baseline, from the page's top left corner.
    pub x: f32,
    pub y: f32,
    /// Its length along the baseline.
    pub advance: f32,
    /// The baseline's direction, in degrees clockwise from upright.
    pub angle: i16,
    pub space_before: Space,
    pub style: Style,
    pub tag: Tag,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    #[default]
    None,
    /// Inferred from a gap, which letter-spacing makes too.
    Guessed,
    Written,
}

/// What a tagged file says of some text. A hint: many files are tagged carelessly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tag {
    #[default]
    None,
    Heading(u8),
    /// No part of the content.
    Artifact,
}

/// A bookmark.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutlineEntry {
    pub page: u32,
    /// From 1.
    pub level: u8,
    pub title: String,
}
