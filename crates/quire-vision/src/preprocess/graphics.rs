//! Takes rules, fills and photographs out of a picture. Tesseract misreads text that they touch, and
//! the layout needs them as shapes.

use image::GrayImage;
use quire_layout::ShapeKind;

use super::blobs::{Blob, Blobs};
use super::light;
use super::pixels::{rows_in, rows_in_mut};
use super::warp::transposed;
use crate::units::{PixelBox, PixelShape, Pixels, XHeights};

const PAPER: u8 = u8::MAX;
/// A hairline is much paler than type once it is scanned.
const FAINT_INK: u8 = 215;
/// A rule is longer than any dash.
const SHORTEST_RULE: XHeights = XHeights(3.5);
/// A line of this length cannot be a word whose letters run together.
const LONG_RULE: XHeights = XHeights(14.0);
/// A shorter upright line is a rule only between two level ones; alone it may be a large letter's stem.
const SHORTEST_LONE_UPRIGHT: XHeights = XHeights(6.0);
const SHORTEST_UPRIGHT: XHeights = XHeights(1.8);
const THICKEST_RULE: XHeights = XHeights(0.5);
/// A rule has paper on both sides, but for this share of its length.
const MOST_TOUCHED_SHARE: f32 = 0.3;
/// A fill is at least as high as a line of text, and as wide as a short word.
const NARROWEST_FILL: XHeights = XHeights(3.0);
const LOWEST_FILL: XHeights = XHeights(1.5);
/// A photograph or a drawing is larger than the type of any headline.
const SMALLEST_PICTURE: XHeights = XHeights(9.0);
/// Text on a fill differs from the fill by at least this many grey levels.
const LETTERING_CONTRAST: u8 = 45;
/// Shading is wider than this, and no stroke of type is.
const SHADING_WINDOW: XHeights = XHeights(1.5);
const SHADING_CELLS: usize = 5;

pub(super) fn extract(image: &mut GrayImage, ink: u8, x_height: Pixels) -> Vec<PixelShape> {
    // Runs as long as a letter leave out the upright rules that join a fill to the rest of its table.
    let areas = Blobs::of_runs(image, ink, x_height.whole()).list;
    let mut shapes: Vec<PixelShape> =
        areas.iter().filter_map(|area| extract_fill(image, area, x_height)).collect();
    let faint = ink.max(FAINT_INK);
    let mut rules = extract_rules(image, faint, x_height, SHORTEST_RULE, |_| true);
    let flip =
        |bounds: &PixelBox| PixelBox::new(bounds.top, bounds.left, bounds.bottom, bounds.right);
    let is_rule = |flipped: &PixelBox| {
        let upright = flip(flipped);
        let meets = |y: Pixels| {
            let end =
                PixelBox { top: y, bottom: y, ..upright }.grown(x_height / 3.0, x_height / 3.0);
            rules.iter().any(|level| level.touches(&end))
        };
        upright.height() > SHORTEST_LONE_UPRIGHT.at(x_height)
            || meets(upright.top) && meets(upright.bottom)
    };
    let mut sideways = transposed(image);
    let upright = extract_rules(&mut sideways, faint, x_height, SHORTEST_UPRIGHT, is_rule);
    *image = transposed(&sideways);
    rules.extend(upright.iter().map(flip));

    shapes.extend(rules.into_iter().map(|bounds| PixelShape { bounds, kind: ShapeKind::Rule }));
    shapes.extend(extract_areas(image, ink, x_height));
    light::flatten_background(image, SHADING_WINDOW.at(x_height), SHADING_CELLS);
    shapes
}

/// Erases the level lines, but for where a stroke crosses them.
fn extract_rules(
    image: &mut GrayImage,
    ink: u8,
    x_height: Pixels,
    shortest: XHeights,
    is_rule: impl Fn(&PixelBox) -> bool,
) -> Vec<PixelBox> {
    let blobs = Blobs::of_runs(image, ink, shortest.at(x_height).whole());
    let (width, height) = (image.width() as usize, image.height() as usize);
    let thickness = |blob: &Blob| Pixels(blob.pixels as f32 / blob.bounds.width().0);
    let is_dark = |image: &GrayImage, x: usize, y: Option<usize>| {
        y.is_some_and(|y| y < height && image.as_raw()[y * width + x] <= ink)
    };
    let sides = |y: usize, blob: &Blob| {
        let reach = thickness(blob).0.ceil() as usize + 2;
        [y.checked_sub(reach), Some(y + reach)]
    };
    let mut touched = vec![[0, 0]; blobs.list.len()];
    for run in &blobs.runs {
        for (count, side) in touched[run.blob].iter_mut().zip(sides(run.y, &blobs.list[run.blob])) {
            *count += (run.start..run.end).filter(|x| is_dark(image, *x, side)).count();
        }
    }
    let is_line = |(blob, [above, below]): (&Blob, [usize; 2])| {
        // Letters may stand on a rule, and shading may lie along one side of it.
        let fewer = above.min(below) as f32;
        let more = above.max(below) as f32;
        let is_long = blob.bounds.width() > LONG_RULE.at(x_height);
        thickness(blob) < THICKEST_RULE.at(x_height)
            && if is_long { fewer } else { more } < MOST_TOUCHED_SHARE * blob.pixels as f32
            && is_rule(&blob.bounds)
    };
    let lines: Vec<bool> = blobs.list.iter().zip(touched).map(is_line).collect();
    let before = image.clone();
    for run in blobs.runs.iter().filter(|run| lines[run.blob]) {
        let sides = sides(run.y, &blobs.list[run.blob]);
        for x in
            (run.start..run.end).filter(|x| !sides.iter().all(|side| is_dark(&before, *x, *side)))
        {
            for y in run.y.saturating_sub(1)..height.min(run.y + 2) {
                image.put_pixel(x as u32, y as u32, [PAPER].into());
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

fn extract_areas(image: &mut GrayImage, ink: u8, x_height: Pixels) -> Vec<PixelShape> {
    let blobs = Blobs::of(image, ink);
    let inner = PixelBox::of_image(image).grown(-x_height, -x_height);
    let mut shapes = Vec::new();
    let mut erased = vec![false; blobs.list.len()];
    for (blob @ &Blob { bounds, pixels }, erased) in blobs.list.iter().zip(&mut erased) {
        if let Some(fill) = extract_fill(image, blob, x_height) {
            shapes.push(fill);
        } else if bounds.width().min(bounds.height()) > SMALLEST_PICTURE.at(x_height) {
            let density = pixels as f32 / bounds.area();
            // What reaches the edge is the scanner's shadow.
            let kind = if density > 0.25 { ShapeKind::Image } else { ShapeKind::Curve };
            shapes.extend(inner.contains(&bounds).then_some(PixelShape { bounds, kind }));
            *erased = kind == ShapeKind::Image;
        }
    }
    for run in blobs.runs.iter().filter(|run| erased[run.blob]) {
        erase(image, run.bounds().grown(Pixels(1.0), Pixels(1.0)));
    }
    shapes
}

fn erase(image: &mut GrayImage, bounds: PixelBox) {
    for row in rows_in_mut(image, bounds) {
        row.fill(PAPER);
    }
}

/// If a blob is a box of one level but for its lettering, makes that dark on white.
fn extract_fill(
    image: &mut GrayImage,
    &Blob { bounds, pixels }: &Blob,
    x_height: Pixels,
) -> Option<PixelShape> {
    let is_large =
        bounds.width() > NARROWEST_FILL.at(x_height) && bounds.height() > LOWEST_FILL.at(x_height);
    if !is_large || (pixels as f32) < bounds.area() / 2.0 {
        return None;
    }
    let inside = bounds.grown(-x_height / 3.0, -x_height / 5.0);
    let counts = light::histogram(rows_in(image, inside).flatten());
    let [darkest, level, lightest] =
        [0.01, 0.5, 0.99].map(|share| light::percentile(&counts, share));
    let edge = [
        PixelBox { bottom: inside.top + Pixels(1.0), ..inside },
        PixelBox { top: inside.bottom - Pixels(1.0), ..inside },
    ];
    let edge = edge.iter().flat_map(|edge| rows_in(image, *edge).flatten());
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
        rows_in(image, inside).map(|row| row.iter().map(lifted).collect()).collect();
    erase(image, bounds.grown(x_height / 5.0, x_height / 5.0));
    for (row, text) in rows_in_mut(image, inside).zip(text) {
        row.copy_from_slice(&text);
    }
    Some(PixelShape { bounds, kind: ShapeKind::Fill([level; 3]) })
}
