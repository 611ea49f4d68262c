//! How a heading looks, reduced to what a reader can tell apart.

use std::cmp::Ordering;

use crate::Typeface;

/// Two sizes within this ratio are one size, rounded differently.
const SAME_SIZE_RATIO: f32 = 1.06;
/// Colours whose channels differ by less look alike.
const SAME_COLOR_STEP: u8 = 48;
/// Fewer capitals than this may be an abbreviation.
const FEWEST_CAPITALS: usize = 4;

impl Typeface {
    pub(crate) fn same_size(&self, other: &Self) -> bool {
        self.size.max(other.size) <= self.size.min(other.size) * SAME_SIZE_RATIO
    }

    pub(crate) fn same_color(&self, other: &Self) -> bool {
        self.color.iter().zip(other.color).all(|(own, other)| own.abs_diff(other) < SAME_COLOR_STEP)
    }

    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        self.same_size(other)
            && self.same_color(other)
            && self.bold == other.bold
            && self.italic == other.italic
            && self.underlined == other.underlined
    }

    /// Its size as a multiple of the body's; 1 if either is unknown.
    pub(crate) fn ratio_to(&self, body: &Self) -> f32 {
        if self.size > 0.0 && body.size > 0.0 { self.size / body.size } else { 1.0 }
    }

    pub(crate) fn is_larger_than(&self, other: &Self) -> bool {
        self.size > other.size && !self.same_size(other)
    }

    /// Whether it stands out of the running text.
    pub(crate) fn stands_out_of(&self, body: &Self) -> bool {
        self.is_larger_than(body)
            || (self.bold && !body.bold)
            || (self.underlined && !body.underlined)
            || !self.same_color(body)
    }
}

pub(crate) fn is_capitals(text: &str) -> bool {
    let capitals = text.chars().filter(|letter| letter.is_uppercase()).count();
    capitals >= FEWEST_CAPITALS && !text.contains(char::is_lowercase)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub typeface: Typeface,
    pub capitals: bool,
    pub centered: bool,
    /// The font, where nothing else tells it from the text. A font's name may hide that it is bold.
    pub telling_font: Option<u32>,
}

impl Look {
    pub fn of(title: &str, typeface: Typeface, centered: bool, body: &Typeface) -> Self {
        let is_telling = typeface.looks_like(body) && typeface.font != body.font;
        let telling_font = is_telling.then_some(typeface.font);
        Self { typeface, capitals: is_capitals(title), centered, telling_font }
    }

    /// Centring is left out, since a heading that fills its line does not show it.
    pub fn is_like(&self, other: &Self) -> bool {
        self.typeface.looks_like(&other.typeface)
            && self.capitals == other.capitals
            && self.telling_font == other.telling_font
    }

    pub fn by_size(&self, other: &Self) -> Ordering {
        if self.typeface.same_size(&other.typeface) {
            Ordering::Equal
        } else {
            self.typeface.size.total_cmp(&other.typeface.size)
        }
    }

    /// Which of two looks of one size is the louder.
    pub fn by_emphasis(&self, other: &Self) -> Ordering {
        let emphasis = |look: &Self| (look.typeface.bold, look.capitals, !look.typeface.italic);
        emphasis(self).cmp(&emphasis(other))
    }

    pub fn by_prominence(&self, other: &Self) -> Ordering {
        self.by_size(other).then(self.by_emphasis(other))
    }
}

/// Numbers the looks of a document as they are met.
#[derive(Default)]
pub(crate) struct Looks(Vec<Look>);

impl Looks {
    /// Bounds the work on a scan in which every line has a size of its own.
    const MOST: usize = 256;

    pub fn id(&mut self, look: &Look) -> usize {
        let known = self.0.iter().position(|known| known.is_like(look));
        if known.is_none() && self.0.len() < Self::MOST {
            self.0.push(*look);
        }
        known.unwrap_or(self.0.len() - 1)
    }
}
