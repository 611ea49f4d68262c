//! Recognises a picture with Tesseract, drops what is illegible, and corrects known misreadings.

use quire_document::Error;
use quire_layout::ShapeKind;

use crate::multilingual::MultilingualOcr;
use crate::preprocess::{Deskewed, rows_in};
use crate::recognised::RecognisedText;
use crate::tesseract::{TextLine, Word, confidence};
use crate::units::Pixels;
use crate::{TextImage, digits, rotation, second_pass, section_sign};

/// A line read with less confidence is a stamp, handwriting or dirt.
const LEGIBLE_LINE: f32 = 0.3;
/// What lies in a photograph, or is as short as a speck's reading, must be this sure to be text.
const SURE_LINE: f32 = 0.6;
const MOST_SPECK_CHARS: usize = 3;
/// A disc fills 0.79 of its box, and no letter does.
const SOLID_SHARE: f32 = 0.74;
/// Gives the picture as it was deskewed for reading, and its text.
pub(crate) fn read(
    image: &TextImage,
    languages: &[String],
    ocr: &mut MultilingualOcr,
) -> Result<(Deskewed, RecognisedText), Error> {
    let (image, mut lines) = rotation::read(image, ocr)?;
    for line in &mut lines {
        line.words.retain(|word| has_ink(word, &image));
    }
    lines.retain(|line| !line.words.is_empty());

    let unfiltered_confidence = confidence(lines.iter().flat_map(|line| &line.words));
    let mut illegible = 0;
    lines.retain(|line| {
        let in_photograph = image
            .shapes
            .iter()
            .any(|shape| shape.kind == ShapeKind::Image && shape.bounds.contains(&line.bounds()));
        let signs = || line.words.iter().flat_map(|word| word.text.chars());
        let is_speck = signs().count() <= MOST_SPECK_CHARS && !signs().any(char::is_numeric);
        let least = if in_photograph || is_speck { SURE_LINE } else { LEGIBLE_LINE };
        let is_legible = confidence(&line.words) >= least;
        illegible += usize::from(
            !is_legible && !in_photograph && line.bounds().width() > image.x_height * 3.0,
        );
        is_legible
    });

    lines.extend(second_pass::read(&image, &lines, ocr)?);
    let has_list_item_l = digits::has_list_item_l(&lines);
    for line in lines.iter_mut().filter(|line| !line.is_turned) {
        let blobs = image.blobs_in(line.bounds().grown(image.x_height, Pixels::ZERO));
        for word in &mut line.words {
            if is_bullet(word, &image) {
                word.text = "•".to_owned();
            }
        }
        section_sign::restore(line, &blobs, &image);
        digits::correct(line, &blobs, has_list_item_l, &image, ocr)?;
    }

    let text = lines.iter().map(TextLine::text).collect::<Vec<_>>().join("\n");
    let known_share = ocr.dictionaries.known_share(&text, languages, ocr.tools);
    let extra_turns = image.extra_turns;
    Ok((
        image,
        RecognisedText { extra_turns, lines, illegible, unfiltered_confidence, known_share },
    ))
}

/// Whether a word is a bullet, or the swatch of a chart's legend, which Tesseract reads as `@`, `m` or `=`.
fn is_bullet(word: &Word, image: &Deskewed) -> bool {
    let [blob] = image.blobs_in(word.bounds)[..] else { return false };
    let ink = rows_in(&image.text, blob).flatten().filter(|level| **level <= image.ink).count();
    word.text.chars().count() <= 2
        && blob.width().min(blob.height())
            > (image.x_height / 2.0).max(blob.width().max(blob.height()) * 0.8)
        && ink as f32 > SOLID_SHARE * blob.area()
}

/// Tesseract sometimes reads a sign into the blank between two cells.
fn has_ink(word: &Word, image: &Deskewed) -> bool {
    let ink =
        rows_in(&image.text, word.bounds).flatten().filter(|level| **level <= image.ink).count();
    word.text.contains(char::is_alphanumeric) || ink as f32 > (image.x_height.0 / 8.0).powi(2)
}
