//! Corrects the digits that Tesseract misreads with confidence: superscripts, and a lone 1.

use image::imageops::{FilterType, replace, resize};
use image::{GrayImage, Luma};
use quire_document::{Confidence, Error, push_raised};

use crate::multilingual::MultilingualOcr;
use crate::preprocess::{Deskewed, crop};
use crate::tesseract::{Mode, TextLine, Word, confidence};
use crate::units::{PixelBox, Pixels};

/// A raised digit's height, and how far its foot is above the line, as shares of a plain one's height.
const RAISED_HEIGHT: std::ops::Range<f32> = 0.52..0.85;
const LEAST_RISE: f32 = 0.3;
/// Full stops and commas are no taller than this share of a digit's height.
const TALLEST_STOP: f32 = 0.45;
/// The usual width of a digit, as a share of its height.
const DIGIT_WIDTH: f32 = 0.74;
/// These signs have raised parts that are no superscripts.
const RAISED_SIGNS: [char; 5] = ['%', '‰', '½', '¼', '¾'];
/// A blob that stands this much above a plain digit, as a share of its height, may end in a raised one.
const LEAST_OVERHANG: f32 = 0.12;
/// The width of a plain digit's ink, and the height of a raised digit, as shares of a plain one's height.
const INK_WIDTH: f32 = 0.68;
const USUAL_RAISED_HEIGHT: f32 = 0.67;
/// The white around a levelled digit, and between its parts, as shares of its height.
const MARGIN: f32 = 0.5;
const GAP: f32 = 0.15;
/// The foot and flag of a 1 make it at least this wide, as a share of its height; a bar is thinner.
const NARROWEST_ONE: f32 = 0.28;

/// `blobs` are the boxes of the line's blobs, from left to right.
pub(crate) fn correct(
    line: &mut TextLine,
    blobs: &[PixelBox],
    has_list_item_l: bool,
    image: &Deskewed,
    ocr: &mut MultilingualOcr,
) -> Result<(), Error> {
    for index in 0..line.words.len() {
        // What is raised after a digit is often in no word's box.
        let next = line.words.get(index + 1).map(|word| word.bounds.left);
        let extent = line.extent_of(index..index + 1);
        let reach = line.words[index].bounds.right + extent.height();
        let extent = PixelBox { right: next.map_or(reach, |next| next.min(reach)), ..extent };
        let own: Vec<PixelBox> =
            blobs.iter().copied().filter(|blob| extent.holds_center_of(blob)).collect();
        let baseline = line.baseline_at(extent.center_x());
        // After a digit, `l` is litres.
        let may_be_letter = match index.checked_sub(1) {
            Some(before) => line.words[before].text.ends_with(char::is_numeric),
            None => has_list_item_l,
        };
        let word = &mut line.words[index];
        restore_one(word, &own, may_be_letter);
        if word.text.starts_with(|first: char| first.is_ascii_digit())
            && !word.text.contains(RAISED_SIGNS)
        {
            read_raised(word, &own, baseline, image, ocr)?;
        }
    }
    Ok(())
}

pub(crate) fn count_doubted(lines: &[TextLine]) -> usize {
    let is_doubted = |word: &&Word| {
        word.confidence < Confidence::SURE_NUMBER && word.text.contains(char::is_numeric)
    };
    lines.iter().flat_map(|line| &line.words).filter(is_doubted).count()
}

fn doubt(word: &mut Word) {
    word.confidence = word.confidence.min(Confidence::SURE_NUMBER / 2.0);
}

/// Tesseract reads a lone 1 as a bar, or as `l`.
fn restore_one(word: &mut Word, blobs: &[PixelBox], may_be_letter: bool) {
    let is_stand_in = match word.text.trim_end_matches(['.', ',', ';', ':', ')']) {
        "|" => true,
        "l" => !may_be_letter,
        _ => false,
    };
    if is_stand_in && blobs.first().is_some_and(|blob| blob.width() > blob.height() * NARROWEST_ONE)
    {
        word.text.replace_range(..1, "1");
    }
}

/// Whether the page has a lettered list in which `l)` may stand, since it has `k)` or `m)`.
pub(crate) fn has_list_item_l(lines: &[TextLine]) -> bool {
    lines
        .iter()
        .filter_map(|line| line.words.first())
        .any(|word| matches!(word.text.as_str(), "k)" | "k." | "m)" | "m."))
}

/// Tesseract reads `18³` as `183` or `18°`, so the number is read again with its digits on one line. If that
/// fails, the word is put in doubt.
fn read_raised(
    word: &mut Word,
    blobs: &[PixelBox],
    baseline: Pixels,
    image: &Deskewed,
    ocr: &mut MultilingualOcr,
) -> Result<(), Error> {
    let Some(height) = blobs.first().map(PixelBox::height) else { return Ok(()) };
    let blobs: Vec<PixelBox> =
        blobs.iter().flat_map(|blob| split_touching(*blob, height, image)).collect();
    let is_lifted = |blob: &PixelBox| baseline - blob.bottom > height * LEAST_RISE;
    let is_raised_digit =
        |blob: &PixelBox| is_lifted(blob) && RAISED_HEIGHT.contains(&(blob.height() / height));
    let Some(start) = blobs.iter().position(is_raised_digit) else { return Ok(()) };
    let end = start + blobs[start..].iter().take_while(|blob| is_lifted(blob)).count();
    let is_stop = |blob: &PixelBox| blob.height() < height * TALLEST_STOP;
    if !blobs[end..].iter().all(is_stop) && blobs.len() > end + 1 {
        doubt(word);
        return Ok(());
    }
    let picture = levelled(image, &blobs[..start], &blobs[start..end], height);
    let raised: Vec<Word> =
        ocr.read(&picture, Mode::Line)?.into_iter().flat_map(|line| line.words).collect();
    let all: String = raised.iter().map(|word| word.text.as_str()).collect();
    // Digits that touch are one blob.
    let plain_count = blobs[..start]
        .iter()
        .map(|blob| (blob.width() / height / DIGIT_WIDTH).round().max(1.0) as usize)
        .sum();
    let plain: String = word.text.chars().take(plain_count).collect();
    let raised_text =
        all.strip_prefix(&plain).unwrap_or_default().replacen(['l', 'I', '|'], "1", 1);
    let is_number = raised_text.starts_with(|first: char| first.is_ascii_digit())
        && raised_text.len() <= end - start + 1
        && raised_text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == ')');
    if !is_number || !plain.chars().all(|letter| letter.is_ascii_digit()) {
        let is_ordinal = !raised_text.is_empty()
            && raised_text.chars().all(char::is_alphabetic)
            && word.text.contains(&raised_text);
        if !is_ordinal {
            doubt(word);
        }
        return Ok(());
    }
    let ending =
        word.text.chars().last().filter(|last| end < blobs.len() && ".,;:)".contains(*last));
    word.text = plain;
    for letter in raised_text.chars() {
        push_raised(&mut word.text, letter);
    }
    word.text.extend(ending);
    word.confidence = confidence(&raised);
    Ok(())
}

/// A raised digit that touches the one before it makes one blob with it, which has no ink at its
/// lower right.
fn split_touching(blob: PixelBox, height: Pixels, image: &Deskewed) -> Vec<PixelBox> {
    if blob.height() < height * (1.0 + LEAST_OVERHANG)
        || blob.width() < height * (INK_WIDTH + 2.0 * GAP)
    {
        return vec![blob];
    }
    let boundary = blob.left + height * INK_WIDTH;
    let plain = PixelBox { top: blob.bottom - height, right: boundary, ..blob };
    let raised =
        PixelBox { left: boundary, bottom: blob.top + height * USUAL_RAISED_HEIGHT, ..blob };
    let below =
        PixelBox { left: boundary + height * GAP, top: blob.bottom - height * LEAST_RISE, ..blob };
    let is_white = crop(&image.text, below, 0).pixels().all(|pixel| pixel[0] > u8::MAX / 2);
    if is_white { vec![plain, raised] } else { vec![blob] }
}

/// Draws the raised blobs after the plain ones, at their size and on their baseline. Tesseract would
/// misread a digit that stood alone.
fn levelled(
    image: &Deskewed,
    plain: &[PixelBox],
    raised: &[PixelBox],
    height: Pixels,
) -> GrayImage {
    let rows = height.whole() as u32;
    let [plain, raised] = [plain, raised].map(|blobs| {
        let part = crop(&image.text, PixelBox::around(blobs.iter().copied()), 0);
        let columns = part.width() * rows / part.height().max(1);
        resize(&part, columns.max(1), rows, FilterType::Triangle)
    });
    let margin = (height * MARGIN).whole() as u32;
    let raised_left = margin + plain.width() + (height * GAP).whole() as u32;
    let width = raised_left + raised.width() + margin;
    let mut picture = GrayImage::from_pixel(width, rows + 2 * margin, Luma([u8::MAX]));
    replace(&mut picture, &plain, margin.into(), margin.into());
    replace(&mut picture, &raised, raised_left.into(), margin.into());
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a word becomes whose first blob is 30 pixels high and so wide.
    fn restored(text: &str, width: f32, may_be_letter: bool) -> String {
        let bounds = PixelBox::new(Pixels::ZERO, Pixels::ZERO, Pixels(width), Pixels(30.0));
        let mut word = Word { text: text.to_owned(), bounds, confidence: 0.9 };
        restore_one(&mut word, &[bounds], may_be_letter);
        word.text
    }

    #[test]
    fn a_bar_or_an_l_as_wide_as_a_one_is_a_one() {
        assert_eq!(restored("|.", 12.0, false), "1.");
        assert_eq!(restored("|", 12.0, true), "1");
        assert_eq!(restored("l)", 12.0, false), "1)");
    }

    #[test]
    fn a_thin_bar_a_word_and_an_l_that_may_be_meant_stay() {
        assert_eq!(restored("|", 4.0, false), "|");
        assert_eq!(restored("lub", 12.0, false), "lub");
        assert_eq!(restored("l)", 12.0, true), "l)");
    }
}
