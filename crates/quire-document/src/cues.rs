//! What a reader knows of a block beyond its content, as evidence for the outline.

/// Two sizes within this ratio are one size, rounded differently.
const SAME_SIZE_RATIO: f32 = 1.06;
/// Colours whose channels differ by less look alike.
const SAME_COLOR_STEP: u8 = 48;

/// Which paragraphs the outline may make headings of. A heading that a reader made stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeadingSearch {
    /// Slides, sheets and data have no headings but their own.
    #[default]
    None,
    /// Markup states its headings, but often leaves out those of a law's chapters and articles.
    Divisions,
    All,
}

/// What a caption belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CaptionOf {
    /// The file does not say.
    #[default]
    Unknown,
    BlockBefore,
    BlockAfter,
    /// Its figure holds no table, and no picture that was read.
    Nothing,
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

impl Typeface {
    pub fn same_size(&self, other: &Self) -> bool {
        self.size.max(other.size) <= self.size.min(other.size) * SAME_SIZE_RATIO
    }

    pub fn same_color(&self, other: &Self) -> bool {
        self.color.iter().zip(other.color).all(|(own, other)| own.abs_diff(other) < SAME_COLOR_STEP)
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        self.same_size(other)
            && self.same_color(other)
            && self.bold == other.bold
            && self.italic == other.italic
            && self.underlined == other.underlined
    }

    /// Its size as a multiple of the body's; 1 if either is unknown.
    pub fn ratio_to(&self, body: &Self) -> f32 {
        if self.size > 0.0 && body.size > 0.0 { self.size / body.size } else { 1.0 }
    }

    pub fn is_larger_than(&self, other: &Self) -> bool {
        self.size > other.size && !self.same_size(other)
    }

    /// Whether it stands out of the running text.
    pub fn stands_out_of(&self, body: &Self) -> bool {
        self.is_larger_than(body)
            || (self.bold && !body.bold)
            || (self.underlined && !body.underlined)
            || !self.same_color(body)
    }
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
    /// The typeface of most of the text.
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
    /// The sidebar that it lies in, as a number that differs from those of the blocks around it.
    /// A section that starts in a sidebar ends with it.
    pub sidebar: Option<u32>,
    pub caption_of: CaptionOf,
}
