//! The lines of a sheet of plain prose, which Tesseract then need not look for.

use super::Straightened;
use crate::units::{Letters, PixelBox, Pixels};

/// With its accents and tails, a line of ordinary type is no taller.
const TALLEST_LINE: Letters = Letters(2.8);
/// A wider gap ends a phrase.
const WIDEST_SPACE: Letters = Letters(5.0);
/// Smaller marks are stops, accents and dirt.
const SMALLEST_LETTER: Letters = Letters(0.7);
/// How far an accent may be above its line.
const ACCENT_REACH: Letters = Letters(0.4);
/// A title or a running head may take this share of the letters. With more in bands that are tall
/// or split, the sheet has columns, tables or lines that touch.
const MOST_ODD_SHARE: f32 = 0.08;

pub(crate) enum Strip {
    /// Words side by side, in ordinary type.
    Phrase(PixelBox),
    /// Large type, or several lines.
    Tall(PixelBox),
}

impl Straightened {
    /// From the top. `None` unless nearly all of the sheet is whole lines, one under another.
    pub fn strips(&self) -> Option<Vec<Strip>> {
        let mut strips = Vec::new();
        let mut all_marks = 0;
        let mut odd_marks = 0;
        for band in self.bands() {
            let reach = band.grown(WIDEST_SPACE.at(self.letter), ACCENT_REACH.at(self.letter));
            let marks = self.marks_in(PixelBox { bottom: band.bottom, ..reach });
            let is_together =
                |a: &PixelBox, b: &PixelBox| b.left - a.right < WIDEST_SPACE.at(self.letter);
            let phrases = marks
                .chunk_by(is_together)
                .filter(|phrase| phrase.iter().any(|mark| self.is_letter(mark)));
            let phrases: Vec<PixelBox> =
                phrases.map(|phrase| PixelBox::around(phrase.iter().copied())).collect();
            let is_tall = band.height() > TALLEST_LINE.at(self.letter);
            all_marks += marks.len();
            if is_tall || phrases.len() > 1 {
                odd_marks += marks.len();
            }
            if is_tall {
                strips.push(Strip::Tall(PixelBox::around(phrases)));
            } else {
                strips.extend(phrases.into_iter().map(Strip::Phrase));
            }
        }
        ((odd_marks as f32) < MOST_ODD_SHARE * all_marks as f32).then_some(strips)
    }

    fn is_letter(&self, mark: &PixelBox) -> bool {
        mark.height() >= SMALLEST_LETTER.at(self.letter)
    }

    /// The boxes around letters that no white row parts.
    fn bands(&self) -> Vec<PixelBox> {
        let mut letters: Vec<&PixelBox> =
            self.marks.iter().filter(|mark| self.is_letter(mark)).collect();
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
