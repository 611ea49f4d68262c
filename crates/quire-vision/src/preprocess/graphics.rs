//! Lifts rules, fills and photographs off a sheet. Tesseract misreads text that they touch, and the
//! layout wants them as shapes.

use image::GrayImage;
use quire_layout::ShapeKind;

use super::blobs::{Blob, Blobs};
use super::warp::transposed;
use super::{light, rows_in, rows_in_mut};
use crate::units::{Letters, PixelBox, PixelShape, Pixels};

const PAPER: u8 = u8::MAX;
/// A hairline is much paler than type once it is scanned.
const FAINT_INK: u8 = 215;
/// Longer than any dash.
const SHORTEST_RULE: Letters = Letters(3.5);
/// Longer than any word whose letters run together.
const LONG_RULE: Letters = Letters(14.0);
/// A shorter upright line is a rule only between two level ones; alone it may be a large letter's stem.
const SHORTEST_LONE_UPRIGHT: Letters = Letters(6.0);
const SHORTEST_UPRIGHT: Letters = Letters(1.8);
const THICKEST_RULE: Letters = Letters(0.5);
/// A rule has paper on both sides, but for this share of its length.
const MOST_TOUCHED_SHARE: f32 = 0.3;
/// A fill is at least as high as a line of text, and as wide as a short word.
const NARROWEST_FILL: Letters = Letters(3.0);
const LOWEST_FILL: Letters = Letters(1.5);
/// Larger than the type of any headline.
const SMALLEST_PICTURE: Letters = Letters(9.0);
/// How far from a fill's own level its lettering is.
const LETTERING_CONTRAST: u8 = 45;
/// Shading is wider than this, and no stroke of type is.
const SHADING_WINDOW: Letters = Letters(1.5);
const SHADING_CELLS: usize = 5;

pub(super) fn lift(sheet: &mut GrayImage, ink: u8, letter: Pixels) -> Vec<PixelShape> {
    // Runs as long as a letter leave out the upright rules that join a fill to the rest of its table.
    let areas = Blobs::of_runs(sheet, ink, letter.whole()).list;
    let mut shapes: Vec<PixelShape> =
        areas.iter().filter_map(|area| lift_fill(sheet, area, letter)).collect();
    let faint = ink.max(FAINT_INK);
    let mut rules = lift_rules(sheet, faint, letter, SHORTEST_RULE, |_| true);
    let flip =
        |bounds: &PixelBox| PixelBox::new(bounds.top, bounds.left, bounds.bottom, bounds.right);
    let is_rule = |flipped: &PixelBox| {
        let upright = flip(flipped);
        let meets = |y: Pixels| {
            let end = PixelBox { top: y, bottom: y, ..upright }.grown(letter / 3.0, letter / 3.0);
            rules.iter().any(|level| level.touches(&end))
        };
        upright.height() > SHORTEST_LONE_UPRIGHT.at(letter)
            || meets(upright.top) && meets(upright.bottom)
    };
    let mut sideways = transposed(sheet);
    let upright = lift_rules(&mut sideways, faint, letter, SHORTEST_UPRIGHT, is_rule);
    *sheet = transposed(&sideways);
    rules.extend(upright.iter().map(flip));

    shapes.extend(rules.into_iter().map(|bounds| PixelShape { bounds, kind: ShapeKind::Rule }));
    shapes.extend(lift_areas(sheet, ink, letter));
    light::even_out(sheet, SHADING_WINDOW.at(letter), SHADING_CELLS);
    shapes
}

/// Erases the level lines, but for where a stroke crosses them.
fn lift_rules(
    sheet: &mut GrayImage,
    ink: u8,
    letter: Pixels,
    shortest: Letters,
    is_rule: impl Fn(&PixelBox) -> bool,
) -> Vec<PixelBox> {
    let blobs = Blobs::of_runs(sheet, ink, shortest.at(letter).whole());
    let (width, height) = (sheet.width() as usize, sheet.height() as usize);
    let thickness = |blob: &Blob| Pixels(blob.pixels as f32 / blob.bounds.width().0);
    let is_dark = |sheet: &GrayImage, x: usize, y: Option<usize>| {
        y.is_some_and(|y| y < height && sheet.as_raw()[y * width + x] <= ink)
    };
    let sides = |y: usize, blob: &Blob| {
        let reach = thickness(blob).0.ceil() as usize + 2;
        [y.checked_sub(reach), Some(y + reach)]
    };
    let mut touched = vec![[0, 0]; blobs.list.len()];
    for run in &blobs.runs {
        for (count, side) in touched[run.blob].iter_mut().zip(sides(run.y, &blobs.list[run.blob])) {
            *count += (run.start..run.end).filter(|x| is_dark(sheet, *x, side)).count();
        }
    }
    let is_line = |(blob, [above, below]): (&Blob, [usize; 2])| {
        // Letters may stand on a rule, and shading may lie along one side of it.
        let fewer = above.min(below) as f32;
        let more = above.max(below) as f32;
        let is_long = blob.bounds.width() > LONG_RULE.at(letter);
        thickness(blob) < THICKEST_RULE.at(letter)
            && if is_long { fewer } else { more } < MOST_TOUCHED_SHARE * blob.pixels as f32
            && is_rule(&blob.bounds)
    };
    let lines: Vec<bool> = blobs.list.iter().zip(touched).map(is_line).collect();
    let before = sheet.clone();
    for run in blobs.runs.iter().filter(|run| lines[run.blob]) {
        let sides = sides(run.y, &blobs.list[run.blob]);
        for x in
            (run.start..run.end).filter(|x| !sides.iter().all(|side| is_dark(&before, *x, *side)))
        {
            for y in run.y.saturating_sub(1)..height.min(run.y + 2) {
                sheet.put_pixel(x as u32, y as u32, [PAPER].into());
            }
        }
    }
    let thin = |blob: &Blob| {
        PixelBox { top: blob.bounds.center_y(), bottom: blob.bounds.center_y(), ..blob.bounds }
            .grown(Pixels::ZERO, Pixels(0.5))
    };
    blobs
        .list
        .iter()
        .zip(lines)
        .filter(|(_, is_line)| *is_line)
        .map(|(blob, _)| thin(blob))
        .collect()
}

fn lift_areas(sheet: &mut GrayImage, ink: u8, letter: Pixels) -> Vec<PixelShape> {
    let blobs = Blobs::of(sheet, ink);
    let inner = PixelBox::of_image(sheet).grown(-letter, -letter);
    let mut shapes = Vec::new();
    let mut erased = vec![false; blobs.list.len()];
    for (blob @ &Blob { bounds, pixels }, erased) in blobs.list.iter().zip(&mut erased) {
        if let Some(fill) = lift_fill(sheet, blob, letter) {
            shapes.push(fill);
        } else if bounds.width().min(bounds.height()) > SMALLEST_PICTURE.at(letter) {
            let density = pixels as f32 / bounds.area();
            // What reaches the edge is the scanner's shadow.
            let kind = if density > 0.25 { ShapeKind::Image } else { ShapeKind::Curve };
            shapes.extend(inner.contains(&bounds).then_some(PixelShape { bounds, kind }));
            *erased = kind == ShapeKind::Image;
        }
    }
    for run in blobs.runs.iter().filter(|run| erased[run.blob]) {
        erase(sheet, run.bounds().grown(Pixels(1.0), Pixels(1.0)));
    }
    shapes
}

fn erase(sheet: &mut GrayImage, bounds: PixelBox) {
    for row in rows_in_mut(sheet, bounds) {
        row.fill(PAPER);
    }
}

/// If a blob is a box of one level but for its lettering, makes that dark on white.
fn lift_fill(
    sheet: &mut GrayImage,
    &Blob { bounds, pixels }: &Blob,
    letter: Pixels,
) -> Option<PixelShape> {
    let is_large =
        bounds.width() > NARROWEST_FILL.at(letter) && bounds.height() > LOWEST_FILL.at(letter);
    if !is_large || (pixels as f32) < bounds.area() / 2.0 {
        return None;
    }
    let inside = bounds.grown(-letter / 3.0, -letter / 5.0);
    let counts = light::histogram(rows_in(sheet, inside).flatten());
    let [darkest, level, lightest] =
        [0.01, 0.5, 0.99].map(|share| light::percentile(&counts, share));
    let edge = [
        PixelBox { bottom: inside.top + Pixels(1.0), ..inside },
        PixelBox { top: inside.bottom - Pixels(1.0), ..inside },
    ];
    let edge = edge.iter().flat_map(|edge| rows_in(sheet, *edge).flatten());
    let unlike = edge.filter(|other| other.abs_diff(level) > LETTERING_CONTRAST).count();
    let alike: usize = (0..=255u8)
        .filter(|other| other.abs_diff(level) < LETTERING_CONTRAST)
        .map(|other| counts[other as usize])
        .sum();
    if Pixels(unlike as f32) > inside.width() * 0.2 || (alike as f32) < 0.6 * inside.area() {
        return None;
    }
    let lettering = if lightest - level > level - darkest { lightest } else { darkest };
    let depth = f32::from(lettering) - f32::from(level);
    let depth = depth.abs().max(2.0 * f32::from(LETTERING_CONTRAST)).copysign(depth);
    let lifted =
        |pixel: &u8| (255.0 - 255.0 * (f32::from(*pixel) - f32::from(level)) / depth) as u8;
    let text: Vec<Vec<u8>> =
        rows_in(sheet, inside).map(|row| row.iter().map(lifted).collect()).collect();
    erase(sheet, bounds.grown(letter / 5.0, letter / 5.0));
    for (row, text) in rows_in_mut(sheet, inside).zip(text) {
        row.copy_from_slice(&text);
    }
    Some(PixelShape { bounds, kind: ShapeKind::Fill([level; 3]) })
}
