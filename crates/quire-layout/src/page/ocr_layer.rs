//! Evens out the text layer of an earlier OCR, which sizes each word by itself and seldom makes it
//! as wide as it is on the scan. As it stands, it would read as code or as columns.

use super::median;
use super::words::gap;
use crate::{Ems, Glyph, Space, Tag};

/// Sizes within this ratio of their line's differ only by the error of measuring them.
const SAME_SIZE_RATIO: f32 = 1.3;
/// The space that is left between two words.
const WORD_SPACE: Ems = Ems(0.3);
/// A gap this many times the layer's usual one parts columns.
const COLUMN_GAP_RATIO: f32 = 2.5;
/// A gap within a word, in a layer that writes its spaces, is narrower.
const WIDEST_LETTER_GAP: Ems = Ems(0.5);

pub(super) fn even_out(glyphs: &mut [Glyph]) {
    let is_recognised = |glyph: &Glyph| glyph.tag == Tag::Recognised;
    if !glyphs.iter().any(is_recognised) {
        return;
    }
    let on_one_line =
        |a: &Glyph, b: &Glyph| is_recognised(a) && is_recognised(b) && gap(a, b).is_some();
    let page_size = usual_size(glyphs.iter().filter(|glyph| is_recognised(glyph)));
    for line in glyphs.chunk_by_mut(on_one_line).filter(|line| is_recognised(&line[0])) {
        let line_size = usual_size(line.iter());
        let is_near = |a: f32, b: f32, ratio: f32| a.max(b) < ratio * a.min(b);
        let size = if is_near(line_size, page_size, SAME_SIZE_RATIO.sqrt()) {
            page_size
        } else {
            line_size
        };
        for glyph in line {
            glyph.style.monospace = false;
            if is_near(glyph.style.size, line_size, SAME_SIZE_RATIO) {
                glyph.style.size = size;
            }
        }
    }
    close_gaps(glyphs, on_one_line);
}

fn usual_size<'a>(glyphs: impl Iterator<Item = &'a Glyph>) -> f32 {
    median(glyphs.map(|glyph| glyph.style.size).collect()).unwrap_or_default()
}

fn close_gaps(glyphs: &mut [Glyph], on_one_line: impl Fn(&Glyph, &Glyph) -> bool) {
    let spaces = |space: Space| {
        let pairs = glyphs.windows(2).filter(|pair| on_one_line(&pair[0], &pair[1]));
        pairs.filter(move |pair| pair[1].space_before == space)
    };
    let writes_spaces = spaces(Space::Written).count() > spaces(Space::Guessed).count();
    let gaps = spaces(Space::Written).chain(spaces(Space::Guessed));
    let gaps = gaps.filter_map(|pair| gap(&pair[0], &pair[1])).map(|Ems(gap)| gap);
    let usual_gap = Ems(median(gaps.collect()).unwrap_or_default());
    for index in 1..glyphs.len() {
        let [before, glyph] = &mut glyphs[index - 1..=index] else { continue };
        let Some(gap) = gap(before, glyph).filter(|_| on_one_line(before, glyph)) else { continue };
        let em = before.style.shared_em(&glyph.style);
        // A written space that takes no room, where the others do, lies within a word.
        let is_void = gap < Ems::ZERO && usual_gap > WORD_SPACE / 2.0;
        if is_void
            || writes_spaces && glyph.space_before != Space::Written && gap < WIDEST_LETTER_GAP
        {
            glyph.space_before = Space::None;
            before.advance += gap.max(Ems::ZERO).at(em);
        } else if gap > WORD_SPACE && gap < usual_gap * COLUMN_GAP_RATIO {
            before.advance += (gap - WORD_SPACE).at(em);
        }
    }
}
