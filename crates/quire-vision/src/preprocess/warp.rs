//! Turning and scaling a picture in one step, so that it is blurred only once.

use image::GrayImage;
use quire_document::Matrix;

const PAPER: u8 = u8::MAX;
/// Shrinking by more would skip pixels, and with them thin strokes.
const MOST_SHRINK: f32 = 2.0;

/// `to_source` takes each point of the result to where it is in `source`.
pub(super) fn warp(source: &GrayImage, to_source: &Matrix, width: u32, height: u32) -> GrayImage {
    let Matrix([a, b, ..]) = *to_source;
    if a.hypot(b) > MOST_SHRINK && source.width().min(source.height()) > 1 {
        let half = image::imageops::thumbnail(source, source.width() / 2, source.height() / 2);
        let [x, y] = [(half.width(), source.width()), (half.height(), source.height())]
            .map(|(new, old)| new as f32 / old as f32);
        return warp(&half, &to_source.then(&Matrix::scale(x, y)), width, height);
    }
    let (columns, rows) = (source.width() as usize, source.height() as usize);
    let pixels = source.as_raw();
    let mut result = GrayImage::from_pixel(width, height, [PAPER].into());
    for (y, row) in result.chunks_exact_mut(width as usize).enumerate() {
        let (start_x, start_y) = to_source.point(0.5, y as f32 + 0.5);
        for (x, level) in row.iter_mut().enumerate() {
            // One pixel is added so that truncation rounds down at the picture's edge too.
            let (from_x, from_y) = (start_x + a * x as f32 + 0.5, start_y + b * x as f32 + 0.5);
            // By way of `u32`, to and from which a float converts in one instruction.
            let (right, below) = (from_x as u32, from_y as u32);
            let (across, down) = (from_x - right as f32, from_y - below as f32);
            let (right, below) = (right as usize, below as usize);
            if from_x < 0.0 || from_y < 0.0 || right > columns || below > rows {
                continue;
            }
            let along_row = |y: usize| {
                let at = |x: usize| f32::from(pixels[y * columns + x]);
                let (left, right) = (at(right.saturating_sub(1)), at(right.min(columns - 1)));
                left + (right - left) * across
            };
            let upper = along_row(below.saturating_sub(1));
            let lower = along_row(below.min(rows - 1));
            *level = (upper + (lower - upper) * down + 0.5) as u8;
        }
    }
    result
}

/// A picture at a share of its width.
pub(crate) fn narrowed(image: &GrayImage, share: f32) -> GrayImage {
    let width = (image.width() as f32 * share).ceil() as u32;
    warp(image, &Matrix::scale(share.recip(), 1.0), width, image.height())
}

pub(super) fn transposed(image: &GrayImage) -> GrayImage {
    /// A square of this side stays in the processor's cache.
    const TILE: usize = 64;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let from = image.as_raw();
    let mut result = GrayImage::new(image.height(), image.width());
    for top in (0..height).step_by(TILE) {
        for (x, column) in result.chunks_exact_mut(height).enumerate() {
            for (y, level) in column.iter_mut().enumerate().skip(top).take(TILE) {
                *level = from[y * width + x];
            }
        }
    }
    result
}
