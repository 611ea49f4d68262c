//! A PDF page's text, shapes and pixels.

use std::cell::OnceCell;

use image::{DynamicImage, RgbImage};
use quire_document::{Error, Limit, Limits, Picture, Rect};
use quire_layout::Shape;

use crate::pdfium::{Drawing, Image, Page};
use crate::surface::{Surface, TextLayer, pixel_size};

/// Pixels to a point for drawn pictures: 144 dpi, at which small labels can be read.
const DRAWING_SCALE: f32 = 2.0;
/// A scan is read at its own resolution within this range, and anything else at the top of it. In dpi.
const READING_DPI: (f32, f32) = (200.0, 300.0);
/// A scan's page is often stated to be as many points as it has pixels, and is then not enlarged.
const MOST_ENLARGED_PIXELS: f32 = 9e6;
/// An A1 sheet at 300 dpi.
const MOST_READING_PIXELS: f32 = 70e6;
/// How far a picture's box may be from its image's, in points.
const SAME_BOX: f32 = 1.0;

pub(crate) struct PdfPage<'f> {
    page: Page<'f>,
    drawing: OnceCell<Drawing>,
}

impl<'f> PdfPage<'f> {
    pub fn new(page: Page<'f>) -> Self {
        Self { page, drawing: OnceCell::new() }
    }

    fn drawing(&self) -> &Drawing {
        self.drawing.get_or_init(|| self.page.drawing())
    }

    /// The images that drawing a part would decode.
    fn images_in(&self, part: Rect, limits: &Limits) -> Result<Vec<&Image>, Error> {
        let inside = self.drawing().images.iter().filter(|image| image.bounds.touches(&part));
        inside.map(|image| limits.enforce(Limit::Pixels, pixels(image)).map(|()| image)).collect()
    }
}

fn pixels(image: &Image) -> u64 {
    u64::from(image.pixels.0) * u64::from(image.pixels.1)
}

fn own_scale(image: &Image) -> f32 {
    (pixels(image) as f32 / image.bounds.area()).sqrt()
}

impl Surface for PdfPage<'_> {
    fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.page.width, self.page.height)
    }

    fn text_layer(&self, with_tags: bool) -> TextLayer {
        let mut layer = self.page.text_layer(with_tags);
        layer.glyphs.extend(self.page.typed_glyphs());
        layer
    }

    fn shapes(&self) -> Vec<Shape> {
        self.drawing().shapes.clone()
    }

    fn reading_scale(&self, part: Rect, limits: &Limits) -> Result<f32, Error> {
        let [least, most] = [READING_DPI.0, READING_DPI.1].map(|dpi| dpi / 72.0);
        let fitting = |pixels: f32| (pixels / part.area()).sqrt();
        let scans = self
            .images_in(part, limits)?
            .into_iter()
            .filter(|image| image.bounds.area() > part.area() / 2.0);
        // A small page may be a large one, scaled down.
        let most = most.max(fitting(MOST_ENLARGED_PIXELS).min(2.0 * most));
        let scale = match scans.map(own_scale).reduce(f32::max) {
            Some(own) => own.max(least.min(fitting(MOST_ENLARGED_PIXELS))).min(most),
            None => READING_DPI.1 / 72.0,
        };
        Ok(scale.min(fitting(MOST_READING_PIXELS)))
    }

    fn draw(&self, part: Rect, scale: f32) -> Result<DynamicImage, Error> {
        let [width, height] = pixel_size(part, scale);
        let image = RgbImage::from_raw(width, height, self.page.render(part, width, height)?);
        Ok(image.unwrap_or_default().into())
    }

    /// A JPEG as it is embedded, anything else as the page shows it.
    fn picture(&self, part: Rect, limits: &Limits) -> Result<Picture, Error> {
        let same_box = |other: &Rect| {
            other.grown(SAME_BOX, SAME_BOX).contains(&part)
                && part.grown(SAME_BOX, SAME_BOX).contains(other)
        };
        let whole = self
            .images_in(part, limits)?
            .into_iter()
            .rfind(|image| same_box(&image.bounds) && image.is_upright);
        match whole.and_then(|image| self.page.embedded_jpeg(image)) {
            Some(data) => Ok(Picture { mime: "image/jpeg".into(), data, ..Picture::default() }),
            None => self.drawn_picture(part, whole.map_or(DRAWING_SCALE, own_scale)),
        }
    }
}
