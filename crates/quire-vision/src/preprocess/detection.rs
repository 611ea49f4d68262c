//! Detects text from the bounding boxes of blobs, without Tesseract. Grain and foliage make blobs
//! too, but those do not stand side by side on one line, on an even background.

use image::GrayImage;

use super::blobs::Blobs;
use super::pixels::rows_in;
use super::{light, warp};
use crate::units::{PixelBox, Pixels};

/// Smaller type cannot be read, and larger is a headline or a logo.
const HEIGHTS: std::ops::Range<Pixels> = Pixels(4.0)..Pixels(60.0);
/// Small letters run together into words of at most this many times their height.
const WIDEST_BLOB: f32 = 8.0;
/// The widest space within a line, in heights of a blob.
const WIDEST_SPACE: f32 = 1.3;
/// How far the tops or bottoms of two neighbours may differ, in heights of a blob.
const LEVEL: f32 = 0.2;
/// Fewer blobs than this may be in a row by chance.
const SHORTEST_LINE: usize = 4;
/// Print is this much darker than its background.
const LEAST_CONTRAST: u8 = 70;
/// Three quarters of the background above and below a line are within this of each other.
const EVEN_BACKGROUND: u8 = 24;
/// A picture that shows this many letters when upright need not be tried sideways.
const PLENTY: usize = 100;

/// How many letters stand in lines of text, by a measure that costs little.
pub fn estimate_letters(mut picture: GrayImage) -> usize {
    light::invert_if_negative(&mut picture);
    let Some(ink) = light::ink_threshold(&picture) else { return 0 };
    let upright = letters_in_rows(&picture, ink);
    if upright >= PLENTY {
        return upright;
    }
    upright.max(letters_in_rows(&warp::transposed(&picture), ink))
}

struct Row {
    bounds: PixelBox,
    last: PixelBox,
    blobs: usize,
    /// Most blobs are one letter, and a wide one is several.
    letters: usize,
    /// Bars, ticks and windows are all of one width, and letters are not.
    widths_differ: bool,
}

fn letters_in_rows(picture: &GrayImage, ink: u8) -> usize {
    let is_letter = |blob: &PixelBox| {
        HEIGHTS.contains(&blob.height()) && blob.width() < blob.height() * WIDEST_BLOB
    };
    let mut blobs: Vec<PixelBox> =
        Blobs::of(picture, ink).list.iter().map(|blob| blob.bounds).filter(is_letter).collect();
    blobs.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut open: Vec<Row> = Vec::new();
    let mut count = 0;
    let mut close = |row: Row| {
        if row.blobs >= SHORTEST_LINE && row.widths_differ && is_printed(picture, row.bounds) {
            count += row.letters;
        }
    };
    for blob in blobs {
        let has_ended =
            |row: &mut Row| blob.left - row.last.right > row.bounds.height() * WIDEST_SPACE;
        open.extract_if(.., has_ended).for_each(&mut close);
        let letters = ((blob.width() / blob.height()) as usize).max(1);
        match open.iter_mut().find(|row| are_neighbours(&row.last, &blob)) {
            Some(row) => {
                row.widths_differ |= (row.last.width() - blob.width()).0.abs() > 1.0;
                row.bounds = row.bounds.union(&blob);
                row.last = blob;
                row.blobs += 1;
                row.letters += letters;
            }
            None => {
                open.push(Row { bounds: blob, last: blob, blobs: 1, letters, widths_differ: false })
            }
        }
    }
    open.into_iter().for_each(close);
    count
}

fn are_neighbours(left: &PixelBox, right: &PixelBox) -> bool {
    let lower = left.height().min(right.height());
    let is_level = |a: Pixels, b: Pixels| (a - b).0.abs() <= (lower * LEVEL).0.max(1.0);
    (is_level(left.bottom, right.bottom) || is_level(left.top, right.top))
        && left.height().max(right.height()) < lower * 2.0
        && right.left > left.center_x()
}

fn is_printed(picture: &GrayImage, line: PixelBox) -> bool {
    let edge = |y: Pixels| PixelBox { top: y, bottom: y + Pixels(1.0), ..line };
    let edges = [edge(line.top - Pixels(2.0)), edge(line.bottom + Pixels(1.0))];
    let background =
        light::histogram(edges.iter().flat_map(|edge| rows_in(picture, *edge).flatten()));
    let [dull, usual, bright] = [0.2, 0.5, 0.95].map(|share| light::percentile(&background, share));
    let ink = light::percentile(&light::histogram(rows_in(picture, line).flatten()), 0.05);
    bright - dull <= EVEN_BACKGROUND && usual.saturating_sub(ink) >= LEAST_CONTRAST
}
