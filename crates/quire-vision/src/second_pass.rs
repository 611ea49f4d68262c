//! Reads the letters that no word covers. Tesseract's layout analysis passes over lone numbers, as in
//! a table's cells or a page number.

use quire_document::Error;
use quire_layout::ShapeKind;

use crate::multilingual::MultilingualOcr;
use crate::preprocess::Deskewed;
use crate::tesseract::{Mode, TextLine, confidence};
use crate::units::PixelBox;

/// What is found must be this sure to be text. Any speck may pass for a letter or two, so those must be surer.
const SURE_LINE: f32 = 0.6;
const SURE_LETTER: f32 = 0.9;
/// This bounds the work on a page of specks.
const MOST_PHRASES: usize = 400;

pub(crate) fn read(
    image: &Deskewed,
    lines: &[TextLine],
    ocr: &mut MultilingualOcr,
) -> Result<Vec<TextLine>, Error> {
    let x_height = image.x_height;
    let pictures = image
        .shapes
        .iter()
        .filter(|shape| shape.kind == ShapeKind::Image)
        .map(|shape| shape.bounds);
    // A word's box is often short of its last letters.
    let words = lines
        .iter()
        .flat_map(|line| &line.words)
        .map(|word| word.bounds.grown(x_height * 1.5, x_height / 4.0));
    let covered: Vec<PixelBox> = words.chain(pictures).collect();
    let is_missed = |bounds: &PixelBox| {
        (x_height * 0.6..x_height * 5.0).contains(&bounds.height())
            && bounds.width() < x_height * 12.0
            && !covered.iter().any(|word| word.holds_center_of(bounds))
    };
    let mut missed: Vec<PixelBox> = image.blobs.iter().copied().filter(is_missed).collect();
    missed.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut phrases: Vec<PixelBox> = Vec::new();
    for blob in missed {
        let goes_on = |phrase: &&mut PixelBox| {
            phrase.overlap_y(&blob) > blob.height().min(phrase.height()) * 0.5
                && -phrase.overlap_x(&blob) < x_height * 1.5
        };
        match phrases.iter_mut().rfind(goes_on) {
            Some(phrase) => *phrase = phrase.union(&blob),
            None => phrases.push(blob),
        }
    }
    phrases.sort_by(|a, b| b.width().total_cmp(&a.width()));
    phrases.truncate(MOST_PHRASES);
    phrases.sort_by(|a, b| a.top.total_cmp(&b.top));
    let mut found = Vec::new();
    for phrase in phrases {
        // The margin takes in accents and punctuation, which were too small to count.
        let part = phrase.grown(x_height / 2.0, x_height / 3.0);
        let lines = ocr.read_part(&image.text, part, x_height / 2.0, Mode::Line)?;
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
