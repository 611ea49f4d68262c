//! Whether a picture holds text, from the boxes of its marks alone. Grain and foliage make marks
//! too, but those do not stand side by side on one line, on an even ground.

use image::GrayImage;

use super::{Blobs, light, rows_in, warp};
use crate::units::{PixelBox, Pixels};

/// Smaller type cannot be read, and larger is a headline or a logo.
const HEIGHTS: std::ops::Range<Pixels> = Pixels(4.0)..Pixels(60.0);
/// Small letters run together into words of at most this many times their height.
const WIDEST_MARK: f32 = 8.0;
/// In heights of a mark: the widest space in a line, and how far two marks' feet may differ.
const WIDEST_SPACE: f32 = 1.3;
const LEVEL: f32 = 0.2;
/// Fewer marks are in a row by chance.
const SHORTEST_LINE: usize = 4;
/// Print is this much darker than its ground.
const LEAST_CONTRAST: u8 = 70;
/// Three quarters of the ground above and below a line are within this of each other.
const EVEN_GROUND: u8 = 24;
/// A sheet that is read upright has this many letters, and need not be tried sideways.
const PLENTY: usize = 100;

pub(super) fn letters(mut picture: GrayImage) -> usize {
    light::make_positive(&mut picture);
    let Some(ink) = light::ink_level(&picture) else { return 0 };
    let upright = letters_in_rows(&picture, ink);
    if upright >= PLENTY {
        return upright;
    }
    upright.max(letters_in_rows(&warp::transposed(&picture), ink))
}

struct Row {
    bounds: PixelBox,
    last: PixelBox,
    marks: usize,
    /// Most marks are one letter, and a wide one is several.
    letters: usize,
    /// Bars, ticks and windows are all of one width, and letters are not.
    widths_differ: bool,
}

fn letters_in_rows(picture: &GrayImage, ink: u8) -> usize {
    let is_letter = |mark: &PixelBox| {
        HEIGHTS.contains(&mark.height()) && mark.width() < mark.height() * WIDEST_MARK
    };
    let mut marks: Vec<PixelBox> =
        Blobs::of(picture, ink).list.iter().map(|blob| blob.bounds).filter(is_letter).collect();
    marks.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut open: Vec<Row> = Vec::new();
    let mut count = 0;
    let mut close = |row: Row| {
        if row.marks >= SHORTEST_LINE && row.widths_differ && is_printed(picture, row.bounds) {
            count += row.letters;
        }
    };
    for mark in marks {
        let has_ended =
            |row: &mut Row| mark.left - row.last.right > row.bounds.height() * WIDEST_SPACE;
        open.extract_if(.., has_ended).for_each(&mut close);
        let letters = ((mark.width() / mark.height()) as usize).max(1);
        match open.iter_mut().find(|row| are_neighbours(&row.last, &mark)) {
            Some(row) => {
                row.widths_differ |= (row.last.width() - mark.width()).0.abs() > 1.0;
                row.bounds = row.bounds.union(&mark);
                row.last = mark;
                row.marks += 1;
                row.letters += letters;
            }
            None => {
                open.push(Row { bounds: mark, last: mark, marks: 1, letters, widths_differ: false })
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
    let ground = light::histogram(edges.iter().flat_map(|edge| rows_in(picture, *edge).flatten()));
    let [dull, usual, bright] = [0.2, 0.5, 0.95].map(|share| light::percentile(&ground, share));
    let ink = light::percentile(&light::histogram(rows_in(picture, line).flatten()), 0.05);
    bright - dull <= EVEN_GROUND && usual.saturating_sub(ink) >= LEAST_CONTRAST
}
