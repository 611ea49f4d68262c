//! Turns recognised text into the layout's input, and scores it. This needs no Tesseract.

use quire_document::{Confidence, Matrix};
use quire_layout::{Glyph, Points, Shape};

use crate::glyphs::Typography;
use crate::preprocess::Deskewed;
use crate::recognised::RecognisedText;
use crate::tesseract::confidence;
use crate::units::{PixelBox, PointsPerPixel};
use crate::{View, digits};

/// The type sizes of real pages, and the one that is assumed when a picture's scale gives another.
const PLAUSIBLE_SIZES: std::ops::Range<Points> = Points(6.0)..Points(15.0);
const ASSUMED_SIZE: Points = Points(11.0);
const A4_HEIGHT: Points = Points(842.0);

/// A picture's text and shapes, in points on the deskewed picture.
pub struct Scan {
    pub glyphs: Vec<Glyph>,
    pub shapes: Vec<Shape>,
    pub width: f32,
    pub height: f32,
    /// From those points to the original picture's pixels.
    pub to_picture: Matrix,
    /// The deskewed picture, for a model to look at.
    pub view: View,
    /// From 0 to 1.
    pub quality: f32,
    /// The quality of its words, before doubted numbers are counted against it.
    pub legibility: f32,
    /// The share of its words that are in the dictionaries, if that can be told.
    pub known_share: Option<f32>,
    /// How many lines could not be read, and were left out.
    pub illegible: usize,
    /// Whether a poster's dark background was left out, and only its light panels read.
    pub lacks_background: bool,
    /// The name of the recogniser that read it.
    pub recogniser: String,
}

impl Scan {
    /// `stated_scale` is that of the original picture, as far as its file says.
    pub(crate) fn new(
        image: Deskewed,
        text: &RecognisedText,
        stated_scale: PointsPerPixel,
        recogniser: String,
    ) -> Self {
        let legibility = legibility(text);
        let doubted_numbers = digits::count_doubted(&text.lines);
        let quality = (legibility - Confidence::cost_of_doubted_numbers(doubted_numbers)).max(0.0);

        let typography = Typography::measure(&text.lines, &image.text, image.x_height);
        let bounds = PixelBox::of_image(&image.text);
        let Matrix([a, b, ..]) = image.to_picture;
        let as_a4 = PointsPerPixel::matching(A4_HEIGHT, bounds.width().max(bounds.height()));
        let scale = [stated_scale.resampled(a.hypot(b)), as_a4]
            .into_iter()
            .find(|scale| PLAUSIBLE_SIZES.contains(&Points(scale.points(typography.usual_size))))
            .unwrap_or(PointsPerPixel::matching(ASSUMED_SIZE, typography.usual_size));
        Self {
            glyphs: typography.glyphs(scale),
            shapes: image.shapes.iter().map(|shape| scale.shape(shape)).collect(),
            width: scale.points(bounds.width()),
            height: scale.points(bounds.height()),
            to_picture: scale.matrix().inverse().then(&image.to_picture),
            view: View { image: image.whole.into(), scale },
            quality: (quality * 100.0).round() / 100.0,
            legibility,
            known_share: text.known_share,
            illegible: text.illegible,
            lacks_background: image.lacks_background,
            recogniser,
        }
    }
}

/// Two parts Tesseract's confidence, and one part the share of dictionary words.
fn legibility(text: &RecognisedText) -> f32 {
    // What was left out as illegible counts against the page.
    let confidence = if text.illegible > 0 {
        text.unfiltered_confidence
    } else {
        confidence(text.lines.iter().flat_map(|line| &line.words))
    };
    text.known_share.map_or(confidence, |known| (2.0 * confidence + known) / 3.0)
}
