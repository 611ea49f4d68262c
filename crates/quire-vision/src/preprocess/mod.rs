//! A picture made ready for reading: evenly lit, upright, straight, at the scale that Tesseract
//! reads best, and with its rules, fills and photographs lifted out as shapes.

mod blobs;
mod drawing;
mod glance;
mod light;
mod lines;
mod pose;
mod warp;

pub(crate) use blobs::Blobs;
use image::GrayImage;
pub(crate) use lines::Strip;
use pose::Pose;
use quire_document::Matrix;

use crate::units::{PixelBox, PixelShape, Pixels};

/// The heights of a typical letter between which a picture is read as it is.
const SMALLEST_READABLE_LETTER: Pixels = Pixels(20.0);
const LARGEST_READABLE_LETTER: Pixels = Pixels(30.0);
/// An A1 sheet at 300 dpi. Tesseract needs about ten bytes for each.
const MOST_PIXELS: f32 = 70e6;
/// Tesseract's coordinates have 16 bits.
const LONGEST_SIDE: Pixels = Pixels(32_000.0);
/// A shadow is wider than this share of a page's longer side; a table's dark header is not.
const SHADOW_SHARE: f32 = 0.1;
/// For a picture of a few lines, of which a header may be a large share.
const NARROWEST_SHADOW: Pixels = Pixels(150.0);
/// The lightest level that may be lettering on a white panel.
const PALEST_INK: u8 = 215;
/// Enough to follow a shadow's edge.
const SHADOW_CELLS: usize = 15;

/// A picture in which text has been found and measured, but not yet read.
pub struct Sheet {
    evened: GrayImage,
    pose: Pose,
    lacks_ground: bool,
}

pub(crate) struct Straightened {
    /// With all that is drawn on it.
    pub whole: GrayImage,
    /// With little but the text.
    pub text: GrayImage,
    /// The lightest level that is ink.
    pub ink: u8,
    /// The height of a typical letter.
    pub letter: Pixels,
    /// The boxes of the text's blobs, by the height of their middles.
    pub marks: Vec<PixelBox>,
    pub shapes: Vec<PixelShape>,
    pub to_picture: Matrix,
    /// Quarter turns beyond those that the shapes of the letters suggest.
    pub extra_turns: u8,
    /// Whether a dark background was left out, with all that was on it.
    pub lacks_ground: bool,
}

impl Sheet {
    /// `None` if nothing in the picture looks like letters side by side.
    pub fn find(mut picture: GrayImage) -> Option<Self> {
        light::make_positive(&mut picture);
        let longer_side = Pixels(picture.width().max(picture.height()) as f32);
        light::even_out(
            &mut picture,
            (longer_side * SHADOW_SHARE).max(NARROWEST_SHADOW),
            SHADOW_CELLS,
        );
        let pose = Pose::of(&Blobs::of(&picture, light::ink_level(&picture)?))?;
        Some(Self { evened: picture, pose, lacks_ground: false })
    }

    /// For a poster, whose pale text stands on light panels of a dark ground. The ground is left
    /// out, with all that is on it.
    pub fn find_on_panels(mut picture: GrayImage) -> Option<Self> {
        let longer_side = Pixels(picture.width().max(picture.height()) as f32);
        let blobs = Blobs::of(&picture, PALEST_INK);
        let width = picture.width() as usize;
        for run in &blobs.runs {
            if blobs.list[run.blob].bounds.height() > longer_side * SHADOW_SHARE {
                (*picture)[run.y * width..][run.start..run.end].fill(u8::MAX);
            }
        }
        Some(Self { lacks_ground: true, ..Self::find(picture)? })
    }

    /// How many marks of a picture stand in lines of text, by a measure that costs little.
    pub fn letters_at_a_glance(picture: GrayImage) -> usize {
        glance::letters(picture)
    }

    /// How many marks stand in rows as letters do; 0 if they may as well be grain or foliage.
    pub fn sure_letters(&self) -> usize {
        if self.pose.is_clear { self.pose.letters } else { 0 }
    }

    pub(crate) fn pixels(&self) -> &GrayImage {
        &self.evened
    }

    /// `extra_turns` are quarter turns beyond those that the letters' outlines suggest.
    pub(crate) fn straighten(&self, extra_turns: u8) -> Straightened {
        let picture = PixelBox::of_image(&self.evened);
        let readable = self.pose.letter.max(SMALLEST_READABLE_LETTER).min(LARGEST_READABLE_LETTER);
        let scale = (readable / self.pose.letter)
            .min((MOST_PIXELS / picture.area()).sqrt())
            .min(LONGEST_SIDE / (picture.width() + picture.height()));
        let degrees = f32::from(self.pose.quarter_turns.wrapping_add(extra_turns) % 4) * 90.0
            + self.pose.skew;
        let turned = Matrix::rotation(-degrees).then(&Matrix::scale(scale, scale));
        let extent = picture.transformed(&turned);
        let to_picture = turned.then(&Matrix::shift(-extent.left.0, -extent.top.0)).inverse();
        let [width, height] =
            [extent.width(), extent.height()].map(|side| (side.0.round() as u32).max(1));
        let whole = warp::warp(&self.evened, &to_picture, width, height);
        let mut text = whole.clone();
        let letter = self.pose.letter * scale;
        let ink = light::ink_level(&text).unwrap_or_default();
        let shapes = drawing::lift(&mut text, ink, letter);
        let mut marks: Vec<PixelBox> =
            Blobs::of(&text, ink).list.iter().map(|blob| blob.bounds).collect();
        marks.sort_by(|a, b| a.center_y().total_cmp(&b.center_y()));
        let lacks_ground = self.lacks_ground;
        Straightened {
            whole,
            text,
            ink,
            letter,
            marks,
            shapes,
            to_picture,
            extra_turns,
            lacks_ground,
        }
    }
}

impl Straightened {
    /// The marks whose middles lie in a box, from left to right.
    pub fn marks_in(&self, bounds: PixelBox) -> Vec<PixelBox> {
        let first = self.marks.partition_point(|mark| mark.center_y() < bounds.top);
        let level = self.marks[first..].iter().take_while(|mark| mark.center_y() <= bounds.bottom);
        let mut marks: Vec<PixelBox> =
            level.copied().filter(|mark| bounds.holds_center_of(mark)).collect();
        marks.sort_by(|a, b| a.left.total_cmp(&b.left));
        marks
    }
}

/// The rows of a box within a picture.
pub(crate) fn rows_in(image: &GrayImage, bounds: PixelBox) -> impl Iterator<Item = &[u8]> + Clone {
    let (columns, rows) = pixel_ranges(image, bounds);
    let all = image.as_raw().chunks_exact(image.width() as usize);
    all.skip(rows.start).take(rows.len()).map(move |row| &row[columns.clone()])
}

fn rows_in_mut(image: &mut GrayImage, bounds: PixelBox) -> impl Iterator<Item = &mut [u8]> {
    let (columns, rows) = pixel_ranges(image, bounds);
    let width = image.width() as usize;
    let all = image.chunks_exact_mut(width);
    all.skip(rows.start).take(rows.len()).map(move |row| &mut row[columns.clone()])
}

fn pixel_ranges(
    image: &GrayImage,
    bounds: PixelBox,
) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
    let range = |from: Pixels, to: Pixels, size: u32| {
        let end = to.whole().min(size as usize);
        from.whole().min(end)..end
    };
    (
        range(bounds.left, bounds.right, image.width()),
        range(bounds.top, bounds.bottom, image.height()),
    )
}

/// A picture at a share of its width.
pub(crate) fn narrowed(image: &GrayImage, share: f32) -> GrayImage {
    let width = (image.width() as f32 * share).ceil() as u32;
    warp::warp(image, &Matrix::scale(share.recip(), 1.0), width, image.height())
}

/// A part of a picture, with a white margin.
pub(crate) fn crop(image: &GrayImage, part: PixelBox, margin: u32) -> GrayImage {
    let rows = rows_in(image, part);
    let width = rows.clone().next().map_or(0, <[u8]>::len);
    let height = rows.clone().count();
    let [full_width, full_height] = [width, height].map(|side| (side as u32 + 2 * margin).max(1));
    let mut cropped = GrayImage::from_pixel(full_width, full_height, [u8::MAX].into());
    for (to, row) in cropped.chunks_exact_mut(full_width as usize).skip(margin as usize).zip(rows) {
        to[margin as usize..][..width].copy_from_slice(row);
    }
    cropped
}
