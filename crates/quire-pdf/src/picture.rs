//! The pixels of a picture: a JPEG as it is embedded, anything else as the page shows it.

use quire_document::{Failure, Limit, Limits, Picture, Rect};

use crate::pdfium::{Drawing, Page};

/// Pixels to a point for drawn pictures: 144 dpi, at which small labels can be read.
const DRAWING_SCALE: f32 = 2.0;
/// The longer side of a whole page, at which its small print can just be read.
const PAGE_PIXELS: f32 = 1200.0;
/// More than a screen or a vision model takes in.
const MOST_PIXELS: f32 = 8e6;
/// How far a picture's box may be from its image's, in points.
const SAME_BOX: f32 = 1.0;

pub(crate) fn fetch(
    page: &Page,
    drawing: &Drawing,
    bounds: Rect,
    limits: &Limits,
) -> Result<Picture, Failure> {
    let inside: Vec<_> =
        drawing.images.iter().filter(|image| image.bounds.touches(&bounds)).collect();
    for image in &inside {
        limits.check(Limit::Pixels, u64::from(image.pixels.0) * u64::from(image.pixels.1))?;
    }
    let same_box = |other: &Rect| {
        other.grown(SAME_BOX, SAME_BOX).contains(&bounds)
            && bounds.grown(SAME_BOX, SAME_BOX).contains(other)
    };
    let whole = inside.into_iter().rfind(|image| same_box(&image.bounds) && image.is_upright);
    if let Some(data) = whole.and_then(|image| page.embedded_jpeg(image)) {
        return Ok(Picture { mime: "image/jpeg".into(), data, ..Picture::default() });
    }
    let drawn = (bounds.width() * DRAWING_SCALE, bounds.height() * DRAWING_SCALE);
    let (width, height) =
        whole.map_or(drawn, |image| (image.pixels.0 as f32, image.pixels.1 as f32));
    Ok(Picture {
        mime: "image/png".into(),
        data: draw(page, bounds, width, height)?,
        ..Picture::default()
    })
}

pub(crate) fn whole_page(page: &Page) -> Result<Vec<u8>, Failure> {
    let scale = PAGE_PIXELS / page.width.max(page.height);
    draw(
        page,
        Rect::new(0.0, 0.0, page.width, page.height),
        page.width * scale,
        page.height * scale,
    )
}

fn draw(page: &Page, bounds: Rect, width: f32, height: f32) -> Result<Vec<u8>, Failure> {
    let shrink = (MOST_PIXELS / (width * height)).sqrt().min(1.0);
    let [width, height] = [width, height].map(|side| (side * shrink).round().max(1.0) as u32);
    encode_png(&page.render(bounds, width, height)?, width, height).map_err(Failure::corrupt)
}

fn encode_png(rgb: &[u8], width: u32, height: u32) -> Result<Vec<u8>, png::EncodingError> {
    let mut data = Vec::new();
    let mut encoder = png::Encoder::new(&mut data, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    writer.finish()?;
    Ok(data)
}
