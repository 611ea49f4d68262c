//! Finds `§` by its shape. The Polish model cannot write it, and is sure of `$` instead.

use image::GrayImage;

use crate::sheet::{Blobs, Straightened, crop};
use crate::tesseract::{TextLine, Word};
use crate::units::{Letters, PixelBox, Pixels};

/// What Tesseract writes for it.
const LOOKALIKES: [char; 8] = ['§', '$', 'S', '8', '5', '3', '&', '£'];
/// It rises as high as a capital, which `ą` does not.
const LEAST_RISE: Letters = Letters(1.2);
const NARROWEST_SPACE: Letters = Letters(0.3);
/// These are shares of its height.
const MOST_WIDTH: f32 = 0.68;
const DESCENT: std::ops::Range<f32> = 0.06..0.33;
const TALLEST_EYE: f32 = 0.4;
const EYE_OFF_CENTRE: f32 = 0.09;
/// The shape is surer than Tesseract was of its stand-in.
const CONFIDENCE: f32 = 0.95;

/// `marks` are the boxes of the sheet's blobs.
pub(crate) fn restore(line: &mut TextLine, marks: &[PixelBox], sheet: &Straightened) {
    for mark in marks {
        if has_shape(*mark, line.baseline_at(mark.center_x()), sheet) {
            let reach = mark.grown(NARROWEST_SPACE.at(sheet.letter), Pixels::ZERO);
            let stands_alone = marks.iter().filter(|other| other.touches(&reach)).count() == 1;
            if !replace_lookalike(&mut line.words, *mark) && stands_alone {
                insert(&mut line.words, *mark);
            }
        }
    }
}

/// It hangs below the line and has an eye at its very middle; `$` and `8` have one in each half.
fn has_shape(mark: PixelBox, baseline: Pixels, sheet: &Straightened) -> bool {
    let height = mark.height();
    if baseline - mark.top < LEAST_RISE.at(sheet.letter)
        || mark.width() > height * MOST_WIDTH
        || !DESCENT.contains(&((mark.bottom - baseline) / height))
    {
        return false;
    }
    let picture = crop(&sheet.text, mark, 1);
    let middle = PixelBox::of_image(&picture);
    let is_near = |a: Pixels, b: Pixels| (a - b).max(b - a) < height * EYE_OFF_CENTRE;
    let is_central = |eye: PixelBox| {
        eye.height() < height * TALLEST_EYE
            && is_near(eye.center_x(), middle.center_x())
            && is_near(eye.center_y(), middle.center_y())
    };
    // Hairlines are paler than the rest of the ink.
    let pale_ink = sheet.ink.midpoint(u8::MAX);
    [sheet.ink, pale_ink].into_iter().any(|ink| largest_eye(&picture, ink).is_some_and(is_central))
}

/// The largest patch of paper that ink surrounds, in a picture with a white margin.
fn largest_eye(picture: &GrayImage, ink: u8) -> Option<PixelBox> {
    let mut negative = picture.clone();
    image::imageops::invert(&mut negative);
    let paper = Blobs::of(&negative, (!ink).checked_sub(1)?).list;
    let eyes = paper.iter().filter(|patch| patch.bounds.left > Pixels::ZERO);
    eyes.max_by_key(|eye| eye.pixels).map(|eye| eye.bounds)
}

/// Puts the sign in place of the lookalike that stands nearest to its mark, if one is near.
fn replace_lookalike(words: &mut [Word], mark: PixelBox) -> bool {
    let lookalikes = words.iter().enumerate().flat_map(|(index, word)| {
        let advance = word.bounds.width() / word.text.chars().count() as f32;
        let letters = word.text.char_indices().zip(0u16..);
        letters.filter(|((_, letter), _)| LOOKALIKES.contains(letter)).map(
            move |((at, letter), place)| {
                let offset =
                    word.bounds.left + advance * (f32::from(place) + 0.5) - mark.center_x();
                (offset.max(-offset), index, at..at + letter.len_utf8())
            },
        )
    });
    let nearest = lookalikes.min_by(|(a, ..), (b, ..)| a.total_cmp(b));
    let Some((_, index, range)) = nearest.filter(|(distance, ..)| *distance < mark.width()) else {
        return false;
    };
    words[index].text.replace_range(range, "§");
    if words[index].text == "§" {
        words[index] = sign_at(mark);
    }
    true
}

/// For a sign that Tesseract passed over, or read as something else again.
fn insert(words: &mut Vec<Word>, mark: PixelBox) {
    words.retain(|word| word.text.chars().count() > 2 || !mark.holds_center_of(&word.bounds));
    let place = words.partition_point(|word| word.bounds.center_x() < mark.center_x());
    if let Some(next) = words.get_mut(place) {
        next.bounds.left = next.bounds.left.max(mark.right.min(next.bounds.center_x()));
    }
    words.insert(place, sign_at(mark));
}

fn sign_at(bounds: PixelBox) -> Word {
    Word { text: "§".to_owned(), bounds, confidence: CONFIDENCE }
}
