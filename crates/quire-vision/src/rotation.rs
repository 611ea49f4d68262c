//! Reads a picture the right way up. The shapes of its letters suggest which that is, and other
//! rotations are tried only if the first reads badly.

use image::imageops::{rotate90, rotate180, rotate270};
use quire_document::Error;

use crate::multilingual::MultilingualOcr;
use crate::preprocess::{Deskewed, crop};
use crate::tesseract::{Mode, TextLine, Word};
use crate::units::{PixelBox, XHeights};
use crate::{TextImage, first_pass};

/// Text read the wrong way up has hardly a word of this length and confidence.
const SURE_WORD_CHARS: usize = 3;
const SURE_WORD_CONFIDENCE: f32 = 0.8;
/// A page with less than this share of its letters in such words may be the wrong way up.
const LEAST_SURE_SHARE: f32 = 0.3;
/// Another rotation must give this many times the sure letters to be taken.
const TURN_RATIO: usize = 2;
/// The size of the sample on which other rotations are tried.
const TRIAL_LENGTH: XHeights = XHeights(50.0);
const TRIAL_DEPTH: XHeights = XHeights(14.0);

pub(crate) fn read(
    image: &TextImage,
    ocr: &mut MultilingualOcr,
) -> Result<(Deskewed, Vec<TextLine>), Error> {
    let first = image.deskew(0);
    let lines = first_pass::read(&first, ocr)?;
    let letters: usize =
        lines.iter().flat_map(|line| &line.words).map(|word| word.text.len()).sum();
    if sure_letters(&lines) as f32 > LEAST_SURE_SHARE * letters as f32 {
        return Ok((first, lines));
    }
    let whole = PixelBox::of_image(&first.text);
    let longest = lines.iter().max_by_key(|line| line.words.len()).map_or(whole, TextLine::bounds);
    let centre = PixelBox::new(
        longest.center_x(),
        longest.center_y(),
        longest.center_x(),
        longest.center_y(),
    );
    let along = TRIAL_LENGTH.at(first.x_height) / 2.0;
    let across = TRIAL_DEPTH.at(first.x_height) / 2.0;
    let part = |x, y| crop(&first.text, centre.grown(x, y), first.x_height.whole() as u32);
    let level = part(along, across);
    let upright = part(across, along);
    let mut best_turns = 0;
    let mut most_sure = TURN_RATIO * sure_letters(&ocr.read(&level, Mode::Block)?);
    for (turns, trial) in
        [(1, rotate270(&upright)), (2, rotate180(&level)), (3, rotate90(&upright))]
    {
        let sure = sure_letters(&ocr.read(&trial, Mode::Block)?);
        if sure > most_sure {
            best_turns = turns;
            most_sure = sure;
        }
    }
    if best_turns == 0 {
        return Ok((first, lines));
    }
    let turned = image.deskew(best_turns);
    let again = first_pass::read(&turned, ocr)?;
    Ok(if sure_letters(&again) > sure_letters(&lines) { (turned, again) } else { (first, lines) })
}

/// The length of the confident words. It is in bytes, which serve as well as letters for comparing.
fn sure_letters(lines: &[TextLine]) -> usize {
    let is_sure = |word: &&Word| {
        word.text.chars().count() >= SURE_WORD_CHARS && word.confidence >= SURE_WORD_CONFIDENCE
    };
    let level = lines.iter().filter(|line| !line.is_turned);
    level.flat_map(|line| &line.words).filter(is_sure).map(|word| word.text.len()).sum()
}
