//! Glyphs drawn over others: loose accents, as TeX sets them, and letters overprinted to look bold.

use unicode_normalization::char::{compose, is_combining_mark};

use crate::Ems;
use crate::{Glyph, Space};

/// The same letter this close to itself is overprinted to look bold.
pub(super) const OVERPRINT: Ems = Ems(0.12);
/// An accent comes within a long line of its letter. In glyphs.
const FURTHEST_STRAY: usize = 150;
const SPACING_ACCENTS: [(char, char); 14] = [
    ('´', '\u{301}'),
    ('`', '\u{300}'),
    ('ˆ', '\u{302}'),
    ('^', '\u{302}'),
    ('˜', '\u{303}'),
    ('¯', '\u{304}'),
    ('˘', '\u{306}'),
    ('˙', '\u{307}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30a}'),
    ('˝', '\u{30b}'),
    ('ˇ', '\u{30c}'),
    ('¸', '\u{327}'),
    ('˛', '\u{328}'),
];

/// Joins each accent that is drawn apart to its letter, and drops a letter drawn twice over.
pub(super) fn absorb_marks(glyphs: &mut Vec<Glyph>) {
    forget_guessed_spaces(glyphs);
    let mut kept: Vec<Glyph> = Vec::with_capacity(glyphs.len());
    for glyph in glyphs.drain(..) {
        let Some(last) = kept.last_mut() else {
            kept.push(glyph);
            continue;
        };
        let moved_x = (glyph.x - last.x).abs();
        let moved_y = (glyph.y - last.y).abs();
        // The letters of a ligature share one place exactly.
        if last.letter == glyph.letter
            && moved_x + moved_y > 0.0
            && moved_x.max(moved_y) < OVERPRINT.at(glyph.style.size).min(glyph.advance / 3.0)
        {
            last.style.bold = true;
        } else if let Some(letter) = accented(last, &glyph) {
            last.letter = letter;
        } else if let Some(letter) = accented(&glyph, last) {
            *last = Glyph { letter, space_before: last.space_before, ..glyph };
        } else {
            kept.push(glyph);
        }
    }
    *glyphs = kept;
    absorb_strays(glyphs);
}

/// Joins the accents that come before or after the rest of their line.
fn absorb_strays(glyphs: &mut Vec<Glyph>) {
    let mut absorbed = vec![false; glyphs.len()];
    for (index, is_absorbed) in absorbed.iter_mut().enumerate() {
        let accent = glyphs[index];
        if !is_loose_accent(accent.letter) {
            continue;
        }
        let around = index.saturating_sub(FURTHEST_STRAY)..glyphs.len().min(index + FURTHEST_STRAY);
        for base in glyphs[around].iter_mut().filter(|base| base.letter.is_alphabetic()) {
            if let Some(letter) = accented(base, &accent) {
                base.letter = letter;
                *is_absorbed = true;
                break;
            }
        }
    }
    let mut absorbed = absorbed.into_iter();
    glyphs.retain(|_| absorbed.next() == Some(false));
}

/// Moving the pen to an accent and back looks like a space, so the gap between letters must decide.
fn forget_guessed_spaces(glyphs: &mut [Glyph]) {
    let mut follows_accent = false;
    for glyph in glyphs {
        let is_accent = is_loose_accent(glyph.letter);
        if (is_accent || follows_accent) && glyph.space_before == Space::Guessed {
            glyph.space_before = Space::None;
        }
        follows_accent = is_accent;
    }
}

/// "`" and "^" are more often signs of their own.
fn is_loose_accent(letter: char) -> bool {
    !letter.is_ascii() && SPACING_ACCENTS.iter().any(|(sign, _)| *sign == letter)
}

fn accented(base: &Glyph, accent: &Glyph) -> Option<char> {
    if accent.letter.is_ascii_alphanumeric() {
        return None;
    }
    let spacing = SPACING_ACCENTS
        .iter()
        .find(|(spacing, _)| *spacing == accent.letter)
        .map(|(_, mark)| *mark);
    let mark = spacing.or(Some(accent.letter).filter(|letter| is_combining_mark(*letter)))?;
    let reach = if spacing.is_some() { base.advance / 2.0 } else { base.advance * 0.75 };
    let is_over = (accent.x + accent.advance / 2.0 - base.x - base.advance / 2.0).abs() < reach
        && (accent.y - base.y).abs() < base.style.size / 2.0;
    compose(if base.letter == 'ı' { 'i' } else { base.letter }, mark).filter(|_| is_over)
}
