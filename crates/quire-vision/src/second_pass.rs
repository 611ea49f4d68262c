//! Reads the letters that no word covers. Tesseract's layout analysis passes over lone numbers, as in
//! a table's cells or a page number.

use quire_document::Error;
use quire_layout::ShapeKind;

use crate::polyglot::Polyglot;
use crate::sheet::Straightened;
use crate::tesseract::{Mode, TextLine, confidence};
use crate::units::PixelBox;

/// What is found must be this sure to be text. Any speck may pass for a letter or two, so those must be surer.
const SURE_LINE: f32 = 0.6;
const SURE_LETTER: f32 = 0.9;
/// Bounds the work on a sheet of specks.
const MOST_SECOND_LOOKS: usize = 400;

pub(crate) fn read(
    sheet: &Straightened,
    lines: &[TextLine],
    polyglot: &mut Polyglot,
) -> Result<Vec<TextLine>, Error> {
    let letter = sheet.letter;
    let pictures = sheet
        .shapes
        .iter()
        .filter(|shape| shape.kind == ShapeKind::Image)
        .map(|shape| shape.bounds);
    // A word's box is often short of its last letters.
    let words = lines
        .iter()
        .flat_map(|line| &line.words)
        .map(|word| word.bounds.grown(letter * 1.5, letter / 4.0));
    let covered: Vec<PixelBox> = words.chain(pictures).collect();
    let is_missed = |bounds: &PixelBox| {
        (letter * 0.6..letter * 5.0).contains(&bounds.height())
            && bounds.width() < letter * 12.0
            && !covered.iter().any(|word| word.holds_center_of(bounds))
    };
    let mut missed: Vec<PixelBox> = sheet.marks.iter().copied().filter(is_missed).collect();
    missed.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut phrases: Vec<PixelBox> = Vec::new();
    for mark in missed {
        let goes_on = |phrase: &&mut PixelBox| {
            phrase.overlap_y(&mark) > mark.height().min(phrase.height()) * 0.5
                && -phrase.overlap_x(&mark) < letter * 1.5
        };
        match phrases.iter_mut().rfind(goes_on) {
            Some(phrase) => *phrase = phrase.union(&mark),
            None => phrases.push(mark),
        }
    }
    phrases.sort_by(|a, b| b.width().total_cmp(&a.width()));
    phrases.truncate(MOST_SECOND_LOOKS);
    phrases.sort_by(|a, b| a.top.total_cmp(&b.top));
    let mut found = Vec::new();
    for phrase in phrases {
        // Room for the accents and stops that were too small to count.
        let part = phrase.grown(letter / 2.0, letter / 3.0);
        let lines = polyglot.read_part(&sheet.text, part, letter / 2.0, Mode::Line)?;
        found.extend(lines.into_iter().filter(is_text));
    }
    Ok(found)
}

fn is_text(line: &TextLine) -> bool {
    let signs = || line.words.iter().flat_map(|word| word.text.chars());
    let least = match signs().filter(|sign| sign.is_alphabetic()).count() {
        _ if signs().any(char::is_numeric) => SURE_LINE,
        0 => return false,
        1 | 2 => SURE_LETTER,
        _ => SURE_LINE,
    };
    confidence(&line.words) >= least
}
