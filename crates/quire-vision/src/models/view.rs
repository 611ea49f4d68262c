//! The picture of a page that the models are given.

use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use quire_document::Rect;

use crate::units::{PixelBox, PointsPerPixel};

/// An upright page.
pub struct View {
    pub image: DynamicImage,
    pub scale: PointsPerPixel,
}

impl View {
    pub(super) fn bounds(&self) -> Rect {
        self.scale.rect(PixelBox::of_image(&self.image))
    }

    /// A part, in points, on white that reaches to `frame`, stretched to a size.
    pub(super) fn framed(&self, part: Rect, frame: Rect, width: u32, height: u32) -> RgbImage {
        let [left, top, part_width, part_height] =
            [part.left, part.top, part.width(), part.height()]
                .map(|points| self.scale.pixels(points).whole() as u32);
        let (x, y) = (width as f32 / frame.width(), height as f32 / frame.height());
        let cut = self.image.crop_imm(left, top, part_width.max(1), part_height.max(1));
        let cut = cut.resize_exact(
            ((part.width() * x) as u32).max(1),
            ((part.height() * y) as u32).max(1),
            FilterType::Triangle,
        );
        let mut framed = RgbImage::from_pixel(width, height, [u8::MAX; 3].into());
        let (from_left, from_top) = ((part.left - frame.left) * x, (part.top - frame.top) * y);
        image::imageops::replace(&mut framed, &cut.into_rgb8(), from_left as i64, from_top as i64);
        framed
    }
}

/// A picture's red, then green, then blue, as the models take it.
pub(super) fn planes<T>(image: &RgbImage, value: impl Fn(usize, u8) -> T) -> ([usize; 4], Vec<T>) {
    let plane = |channel| image.pixels().map(move |pixel| (channel, pixel[channel]));
    let values = (0..3).flat_map(plane).map(|(channel, level)| value(channel, level)).collect();
    ([1, 3, image.height() as usize, image.width() as usize], values)
}
