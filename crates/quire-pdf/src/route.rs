//! Whether a page needs OCR, judged without drawing it.

use quire_document::{Rect, lacks_polish_letters};
use quire_layout::{Glyph, Points, Shape, ShapeKind, Space};

use crate::surface::TextLayer;

/// A stamp, a docket line or a running head has no more glyphs than this.
const MOST_STAMP_GLYPHS: usize = 400;
/// Images over this share of a page may be a scan of it.
const SCAN_SHARE: f32 = 0.5;
/// This many small curves may be a line of text drawn as outlines.
const FEWEST_OUTLINES: usize = 40;
/// A taller curve is no letter.
const LARGEST_OUTLINE: Points = Points(40.0);
/// Fewer letters show no statistics.
const FEWEST_LETTERS: usize = 40;
/// Half or more of the letters of any language in Latin script are these. A wrong mapping gives about a third.
const COMMON_LETTERS: &str = "aeinorstAEINORST";
const LEAST_COMMON_SHARE: f32 = 0.4;
/// Glyphs that a font does not name, as a share of all; a page of formulas has fewer.
const MOST_NAMELESS_SHARE: f32 = 0.3;
/// Words with a stray sign inside, as `Zg³oszenie` has.
const MOST_GARBLED_SHARE: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayerState {
    Sound,
    /// The page draws something, and has no text.
    Missing,
    /// Its letters may not be those that the page shows.
    Suspect,
    /// A few words, on a page whose pictures or outlines may hold many more.
    Partial {
        has_outlines: bool,
    },
}

pub(crate) fn judge(layer: &TextLayer, shapes: &[Shape], page: Rect) -> LayerState {
    let of_kind =
        |kind| shapes.iter().filter(move |shape| shape.kind == kind).map(|shape| shape.bounds);
    if layer.glyphs.is_empty() {
        return if shapes.is_empty() { LayerState::Sound } else { LayerState::Missing };
    }
    let text = text(&layer.glyphs);
    let count = layer.glyphs.len();
    let is_scan = of_kind(ShapeKind::Image).map(|bounds| bounds.area()).sum::<f32>()
        > SCAN_SHARE * page.area();
    if looks_garbled(&text, count) || is_scan && lacks_polish_letters(&text) {
        return LayerState::Suspect;
    }
    let outlines =
        of_kind(ShapeKind::Curve).filter(|bounds| bounds.height() < LARGEST_OUTLINE).count();
    let has_outlines = outlines >= FEWEST_OUTLINES.max(2 * count);
    if (is_scan || has_outlines) && count <= MOST_STAMP_GLYPHS && layer.invisible * 2 < count {
        LayerState::Partial { has_outlines }
    } else {
        LayerState::Sound
    }
}

/// The layer's words in drawing order.
pub(crate) fn text(glyphs: &[Glyph]) -> String {
    let mut text = String::with_capacity(2 * glyphs.len());
    for (index, glyph) in glyphs.iter().enumerate() {
        let before = &glyphs[index.saturating_sub(1)];
        if (glyph.x - before.x).abs() + (glyph.y - before.y).abs()
            > before.advance + before.style.size
        {
            text.push('\n');
        } else if glyph.space_before != Space::None {
            text.push(' ');
        }
        text.push(glyph.letter);
    }
    text
}

fn looks_garbled(text: &str, glyphs: usize) -> bool {
    let is_nameless = |letter: char| {
        letter.is_control() && letter != '\n'
            || matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{fffd}' | '\u{f0000}'..)
    };
    // What Windows-1250's letters become in Windows-1252, and the signs that a font's own codes spell.
    let is_stray = |letter: char| is_nameless(letter) || "³¹¿¥£¯Ÿ±¶¼#$%!\"*".contains(letter);
    let count =
        |wanted: &dyn Fn(char) -> bool| text.chars().filter(|letter| wanted(*letter)).count();
    let mut words = 0;
    let mut garbled = 0;
    let mut latin = 0;
    let mut common = 0;
    for word in text.split([' ', '\n']).filter(|word| word.chars().nth(3).is_some()) {
        let inside = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        words += 1;
        garbled += usize::from(inside.trim_end_matches(char::is_numeric).contains(is_stray));
        latin += word.bytes().filter(u8::is_ascii_alphabetic).count();
        common += word.bytes().filter(|byte| COMMON_LETTERS.as_bytes().contains(byte)).count();
    }
    glyphs >= FEWEST_LETTERS / 4 && count(&is_nameless) as f32 > MOST_NAMELESS_SHARE * glyphs as f32
        || garbled >= 3 && garbled as f32 > MOST_GARBLED_SHARE * words as f32
        || latin >= FEWEST_LETTERS.max(glyphs / 3)
            && (common as f32) < LEAST_COMMON_SHARE * latin as f32
}
