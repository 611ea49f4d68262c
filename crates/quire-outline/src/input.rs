//! What a reader knows of a document's blocks.

use std::borrow::Cow;

use quire_document::PageNumber;

/// All that the outline is decided from.
#[derive(Clone, Copy, Debug)]
pub struct Manuscript<'a> {
    /// In reading order, without furniture.
    pub passages: &'a [Passage<'a>],
    /// The type of the running text.
    pub body: Typeface,
    pub bookmarks: &'a [Bookmark<'a>],
    /// Whether most pages are wider than they are high, as slides are.
    pub is_landscape: bool,
    /// The title in the file's metadata.
    pub title: Option<&'a str>,
}

/// One block.
#[derive(Clone, Debug, Default)]
pub struct Passage<'a> {
    /// With a list item's label, and a line end after each line but the last. Of a table, the
    /// cells of its first rows, one a line.
    pub text: Cow<'a, str>,
    pub kind: Kind,
    /// `None` in a format without pages.
    pub page: Option<PageNumber>,
    pub cues: Cues,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A paragraph or a list item: what may be a heading.
    #[default]
    Prose,
    /// Monospaced text, which is a heading only if a bookmark or its number says so.
    Code,
    Table,
    /// A picture, a caption, a footnote or the lettering of a figure.
    Aside,
}

/// How a run of text is set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Typeface {
    /// In points; 0 where the format does not say.
    pub size: f32,
    /// A hash of the font's name; 0 where the format does not say.
    pub font: u32,
    pub color: [u8; 3],
    pub bold: bool,
    pub italic: bool,
    pub underlined: bool,
    pub monospace: bool,
    pub math: bool,
}

/// What the file itself says of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stated {
    #[default]
    Nothing,
    /// The author gave it the style of the document's title.
    Title,
    /// The author gave it a heading style or an outline level, from 1. This stands.
    Style(u8),
    /// A PDF's structure tag, from 1. It is evidence, and often wrong.
    Tag(u8),
    /// A layout model took it for a heading.
    Seen,
    /// It is an entry of a table of contents.
    Contents,
}

/// The words that open a block, where they are set otherwise than what follows them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lead {
    /// How many words, counted between spaces, and with a list item's label among them.
    pub words: usize,
    pub typeface: Typeface,
}

/// The evidence on one block. The default says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cues {
    /// That of most of the text.
    pub typeface: Typeface,
    /// Whether more than a fifth of the text is set otherwise.
    pub is_mixed: bool,
    pub lead: Option<Lead>,
    pub is_centered: bool,
    /// How far an entry of a table of contents is set in, from any edge that its fellows share. In points.
    pub indent: f32,
    /// The free space around the block, empty paragraphs included. In points.
    pub space_above: f32,
    pub space_below: f32,
    /// Whether it stands over some of a table's columns, as a part of their header does.
    pub is_over_columns: bool,
    /// Whether a page starts with it.
    pub opens_page: bool,
    pub stated: Stated,
}

/// A PDF's bookmark.
#[derive(Clone, Copy, Debug)]
pub struct Bookmark<'a> {
    /// `None` for one that points to no page.
    pub page: Option<PageNumber>,
    /// From 1.
    pub level: u8,
    pub title: &'a str,
}
