//! Finds `§` by its shape. The Polish model cannot write it, and is sure of `$` instead.

use image::GrayImage;

use crate::preprocess::{Blobs, Deskewed, crop};
use crate::tesseract::{TextLine, Word};
use crate::units::{PixelBox, Pixels, XHeights};

/// What Tesseract writes in place of `§`.
const LOOKALIKES: [char; 8] = ['§', '$', 'S', '8', '5', '3', '&', '£'];
/// The sign rises as high as a capital, which `ą` does not.
const LEAST_RISE: XHeights = XHeights(1.2);
const NARROWEST_SPACE: XHeights = XHeights(0.3);
/// The next four are shares of the sign's height. Its eye is the hole at its centre.
const MOST_WIDTH: f32 = 0.68;
const DESCENT: std::ops::Range<f32> = 0.06..0.33;
const TALLEST_EYE: f32 = 0.4;
const EYE_OFF_CENTRE: f32 = 0.09;
/// The shape is surer than Tesseract was of its stand-in.
const CONFIDENCE: f32 = 0.95;

/// `blobs` are the boxes of the line's blobs.
pub(crate) fn restore(line: &mut TextLine, blobs: &[PixelBox], image: &Deskewed) {
    for blob in blobs {
        if has_shape(*blob, line.baseline_at(blob.center_x()), image) {
            let reach = blob.grown(NARROWEST_SPACE.at(image.x_height), Pixels::ZERO);
            let stands_alone = blobs.iter().filter(|other| other.touches(&reach)).count() == 1;
            if !replace_lookalike(&mut line.words, *blob) && stands_alone {
                insert(&mut line.words, *blob);
            }
        }
    }
}

/// The sign hangs below the line and has an eye at its very middle; `$` and `8` have one in each half.
fn has_shape(blob: PixelBox, baseline: Pixels, image: &Deskewed) -> bool {
    let height = blob.height();
    if baseline - blob.top < LEAST_RISE.at(image.x_height)
        || blob.width() > height * MOST_WIDTH
        || !DESCENT.contains(&((blob.bottom - baseline) / height))
    {
        return false;
    }
    let picture = crop(&image.text, blob, 1);
    let middle = PixelBox::of_image(&picture);
    let is_near = |a: Pixels, b: Pixels| (a - b).max(b - a) < height * EYE_OFF_CENTRE;
    let is_central = |eye: PixelBox| {
        eye.height() < height * TALLEST_EYE
            && is_near(eye.center_x(), middle.center_x())
            && is_near(eye.center_y(), middle.center_y())
    };
    // Hairlines are paler than the rest of the ink.
    let pale_ink = image.ink.midpoint(u8::MAX);
    [image.ink, pale_ink].into_iter().any(|ink| largest_eye(&picture, ink).is_some_and(is_central))
}

/// The largest patch of paper that ink surrounds, in a picture with a white margin.
fn largest_eye(picture: &GrayImage, ink: u8) -> Option<PixelBox> {
    let mut negative = picture.clone();
    image::imageops::invert(&mut negative);
    let paper = Blobs::of(&negative, (!ink).checked_sub(1)?).list;
    let eyes = paper.iter().filter(|patch| patch.bounds.left > Pixels::ZERO);
    eyes.max_by_key(|eye| eye.pixels).map(|eye| eye.bounds)
}

/// Puts the sign in place of the lookalike that stands nearest to its blob, if one is near.
fn replace_lookalike(words: &mut [Word], blob: PixelBox) -> bool {
    let lookalikes = words.iter().enumerate().flat_map(|(index, word)| {
        let advance = word.bounds.width() / word.text.chars().count() as f32;
        let letters = word.text.char_indices().zip(0u16..);
        letters.filter(|((_, letter), _)| LOOKALIKES.contains(letter)).map(
            move |((at, letter), place)| {
                let offset =
                    word.bounds.left + advance * (f32::from(place) + 0.5) - blob.center_x();
                (offset.max(-offset), index, at..at + letter.len_utf8())
            },
        )
    });
    let nearest = lookalikes.min_by(|(a, ..), (b, ..)| a.total_cmp(b));
    let Some((_, index, range)) = nearest.filter(|(distance, ..)| *distance < blob.width()) else {
        return false;
    };
    words[index].text.replace_range(range, "§");
    if words[index].text == "§" {
        words[index] = sign_at(blob);
    }
    true
}

/// Adds a sign that Tesseract passed over, or read as no known lookalike.
fn insert(words: &mut Vec<Word>, blob: PixelBox) {
    words.retain(|word| word.text.chars().count() > 2 || !blob.holds_center_of(&word.bounds));
    let place = words.partition_point(|word| word.bounds.center_x() < blob.center_x());
    if let Some(next) = words.get_mut(place) {
        next.bounds.left = next.bounds.left.max(blob.right.min(next.bounds.center_x()));
    }
    words.insert(place, sign_at(blob));
}

fn sign_at(bounds: PixelBox) -> Word {
    Word { text: "§".to_owned(), bounds, confidence: CONFIDENCE }
}
