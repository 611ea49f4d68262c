//! Finds the lines of a page of plain prose, so that Tesseract's layout analysis can be skipped.

use super::Deskewed;
use crate::units::{PixelBox, Pixels, XHeights};

/// A line of ordinary type is no taller than this, with its accents and descenders.
const TALLEST_LINE: XHeights = XHeights(2.8);
/// A wider gap ends a phrase.
const WIDEST_SPACE: XHeights = XHeights(5.0);
/// Smaller blobs are punctuation, accents and dirt.
const SMALLEST_LETTER: XHeights = XHeights(0.7);
/// How far an accent may be above its line.
const ACCENT_REACH: XHeights = XHeights(0.4);
/// A title or a running head may take this share of the letters. With more in bands that are tall
/// or split, the page has columns, tables or lines that touch.
const MOST_ODD_SHARE: f32 = 0.08;

pub(crate) enum Strip {
    /// Words side by side, in ordinary type.
    Phrase(PixelBox),
    /// Large type, or several lines.
    Tall(PixelBox),
}

impl Deskewed {
    /// The lines, from the top. `None` unless nearly all the text is whole lines, one under another.
    pub fn strips(&self) -> Option<Vec<Strip>> {
        let mut strips = Vec::new();
        let mut all_blobs = 0;
        let mut odd_blobs = 0;
        for band in self.bands() {
            let reach = band.grown(WIDEST_SPACE.at(self.x_height), ACCENT_REACH.at(self.x_height));
            let blobs = self.blobs_in(PixelBox { bottom: band.bottom, ..reach });
            let is_together =
                |a: &PixelBox, b: &PixelBox| b.left - a.right < WIDEST_SPACE.at(self.x_height);
            let phrases = blobs
                .chunk_by(is_together)
                .filter(|phrase| phrase.iter().any(|blob| self.is_letter(blob)));
            let phrases: Vec<PixelBox> =
                phrases.map(|phrase| PixelBox::around(phrase.iter().copied())).collect();
            let is_tall = band.height() > TALLEST_LINE.at(self.x_height);
            all_blobs += blobs.len();
            if is_tall || phrases.len() > 1 {
                odd_blobs += blobs.len();
            }
            if is_tall {
                strips.push(Strip::Tall(PixelBox::around(phrases)));
            } else {
                strips.extend(phrases.into_iter().map(Strip::Phrase));
            }
        }
        ((odd_blobs as f32) < MOST_ODD_SHARE * all_blobs as f32).then_some(strips)
    }

    fn is_letter(&self, blob: &PixelBox) -> bool {
        blob.height() >= SMALLEST_LETTER.at(self.x_height)
    }

    /// The boxes around letters that no white row separates.
    fn bands(&self) -> Vec<PixelBox> {
        let mut letters: Vec<&PixelBox> =
            self.blobs.iter().filter(|blob| self.is_letter(blob)).collect();
        letters.sort_by(|a, b| a.top.total_cmp(&b.top));
        let mut bands: Vec<PixelBox> = Vec::new();
        for letter in letters {
            match bands.last_mut() {
                Some(band) if band.overlap_y(letter) > Pixels::ZERO => *band = band.union(letter),
                _ => bands.push(*letter),
            }
        }
        bands
    }
}
