//! A page, whether of a PDF or of an image file.

use image::DynamicImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use quire_document::{Error, Limits, Picture, Rect};
use quire_layout::{Glyph, Shape};

/// More than a screen or a vision model takes in.
const MOST_PICTURE_PIXELS: f32 = 8e6;

#[derive(Default)]
pub(crate) struct TextLayer {
    pub glyphs: Vec<Glyph>,
    /// How many glyphs have no known letter.
    pub unmapped: usize,
    /// How many have only their code in the font to go by, those included.
    pub guessed: usize,
    /// How many are not drawn, as those of an earlier OCR are not.
    pub invisible: usize,
}

pub(crate) trait Surface {
    fn bounds(&self) -> Rect;

    fn text_layer(&self, with_tags: bool) -> TextLayer;

    fn shapes(&self) -> Vec<Shape>;

    /// The pixels to a unit at which a part's text is best recognised.
    fn reading_scale(&self, part: Rect, limits: &Limits) -> Result<f32, Error>;

    /// A part on white, at `scale` pixels to a unit.
    fn draw(&self, part: Rect, scale: f32) -> Result<DynamicImage, Error>;

    /// A part as a file to keep.
    fn picture(&self, part: Rect, limits: &Limits) -> Result<Picture, Error>;

    /// A part as a PNG, at `scale` or less.
    fn drawn_picture(&self, part: Rect, scale: f32) -> Result<Picture, Error> {
        let image = self.draw(part, scale.min((MOST_PICTURE_PIXELS / part.area()).sqrt()))?;
        Ok(Picture { mime: "image/png".into(), data: png(&image)?, ..Picture::default() })
    }
}

pub(crate) fn pixel_size(part: Rect, scale: f32) -> [u32; 2] {
    [part.width(), part.height()].map(|side| (side * scale).round().max(1.0) as u32)
}

pub(crate) fn png(image: &DynamicImage) -> Result<Vec<u8>, Error> {
    let mut data = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut data, CompressionType::Fast, FilterType::Up);
    image.write_with_encoder(encoder).map_err(Error::corrupt)?;
    Ok(data)
}
