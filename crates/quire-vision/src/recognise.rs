//! From a sheet to the input of the layout: its words less the dirt, and how far they can be trusted.

use quire_document::{Error, Matrix};
use quire_layout::{Glyph, Points, Shape, ShapeKind};

use crate::dictionary::Dictionaries;
use crate::glyphs::Typography;
use crate::polyglot::{Monoglot, Polyglot};
use crate::sheet::{Straightened, rows_in};
use crate::tesseract::{TextLine, Word, confidence};
use crate::units::{PixelBox, Pixels, PointsPerPixel};
use crate::{Sheet, Tools, View, figures, second_look, section_sign, upright};

/// A line read with less confidence is a stamp, handwriting or dirt.
const LEGIBLE_LINE: f32 = 0.3;
/// What lies in a photograph, or is as short as a speck's reading, must be this sure to be text.
const SURE_LINE: f32 = 0.6;
const MOST_SPECK_SIGNS: usize = 3;
/// A disc fills 0.79 of its box, and no letter does.
const SOLID_SHARE: f32 = 0.74;
/// What each doubted figure takes from a page's quality. No dictionary can vouch for a figure, and a
/// handful in doubt make the page poor.
const DOUBTED_FIGURE_COST: f32 = 0.03;
const MOST_COUNTED_FIGURES: usize = 8;
/// The type sizes of real pages, and the one that is assumed when a picture's scale gives another.
const PLAUSIBLE_SIZES: std::ops::Range<Points> = Points(6.0)..Points(15.0);
const ASSUMED_SIZE: Points = Points(11.0);
const A4_HEIGHT: Points = Points(842.0);

/// A picture's text and shapes, in points on the straightened sheet.
pub struct Scan {
    pub glyphs: Vec<Glyph>,
    pub shapes: Vec<Shape>,
    pub width: f32,
    pub height: f32,
    /// From the sheet to the picture's pixels.
    pub to_picture: Matrix,
    /// The sheet, for a model to look at.
    pub view: View,
    /// From 0 to 1.
    pub quality: f32,
    /// The quality of its words, before doubted figures are counted against it.
    pub legibility: f32,
    /// The share of its words that are in the dictionaries, if that can be told.
    pub known_share: Option<f32>,
    /// The lines that could not be read, and were left out.
    pub illegible: usize,
    /// Only its light panels were read.
    pub lacks_ground: bool,
    /// What read it.
    pub recogniser: String,
}

/// Keeps Tesseract loaded with the languages that were last asked for.
pub struct Recogniser {
    tools: Tools,
    loaded: Option<Loaded>,
    dictionaries: Dictionaries,
}

struct Loaded {
    languages: Vec<String>,
    name: String,
    readers: Vec<Monoglot>,
}

impl Recogniser {
    pub fn new(tools: Tools) -> Self {
        Self { tools, loaded: None, dictionaries: Dictionaries::default() }
    }

    /// The share of a text's words that are in the languages' dictionaries, if that can be told.
    pub fn known_share(&mut self, text: &str, languages: &[String]) -> Option<f32> {
        self.dictionaries.known_share(text, languages, &self.tools)
    }

    /// `stated_scale` is that of the picture in which the sheet was found, as far as the file says.
    pub fn read(
        &mut self,
        sheet: &Sheet,
        stated_scale: PointsPerPixel,
        languages: &[String],
        progress: &mut dyn FnMut(),
    ) -> Result<Scan, Error> {
        let loaded = match self.loaded.take().filter(|loaded| loaded.languages == languages) {
            Some(loaded) => loaded,
            None => Loaded {
                languages: languages.to_vec(),
                name: self.tools.name_recogniser(languages)?,
                readers: Monoglot::load_all(&self.tools, languages)?,
            },
        };
        let Loaded { name, readers, .. } = self.loaded.insert(loaded);
        let recogniser = name.clone();
        let lacks_ground = sheet.lacks_ground;
        let mut polyglot = Polyglot {
            readers,
            dictionaries: &mut self.dictionaries,
            tools: &self.tools,
            progress,
        };
        let (sheet, mut lines) = upright::read(sheet, &mut polyglot)?;
        for line in &mut lines {
            line.words.retain(|word| has_ink(word, &sheet));
        }
        lines.retain(|line| !line.words.is_empty());

        let first_look = confidence(lines.iter().flat_map(|line| &line.words));
        let mut illegible = 0;
        lines.retain(|line| {
            let in_photograph = sheet.shapes.iter().any(|shape| {
                shape.kind == ShapeKind::Image && shape.bounds.contains(&line.bounds())
            });
            let signs = || line.words.iter().flat_map(|word| word.text.chars());
            let is_speck = signs().count() <= MOST_SPECK_SIGNS && !signs().any(char::is_numeric);
            let least = if in_photograph || is_speck { SURE_LINE } else { LEGIBLE_LINE };
            let is_legible = confidence(&line.words) >= least;
            illegible += usize::from(
                !is_legible && !in_photograph && line.bounds().width() > sheet.letter * 3.0,
            );
            is_legible
        });

        lines.extend(second_look::read(&sheet, &lines, &mut polyglot)?);
        let counts_to_l = figures::counts_to_l(&lines);
        for line in lines.iter_mut().filter(|line| !line.is_turned) {
            let marks = sheet.marks_in(line.bounds().grown(sheet.letter, Pixels::ZERO));
            for word in &mut line.words {
                if is_solid_mark(word, &sheet) {
                    word.text = "•".to_owned();
                }
            }
            section_sign::restore(line, &marks, &sheet);
            figures::mend(line, &marks, counts_to_l, &sheet, &mut polyglot)?;
        }

        let text = |line: &TextLine| {
            line.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
        };
        let known =
            self.known_share(&lines.iter().map(text).collect::<Vec<_>>().join("\n"), languages);
        // What was left out as illegible counts against the page.
        let sureness = if illegible > 0 {
            first_look
        } else {
            confidence(lines.iter().flat_map(|line| &line.words))
        };
        let legibility = known.map_or(sureness, |known| (2.0 * sureness + known) / 3.0);
        let doubted_figures = figures::count_doubted(&lines).min(MOST_COUNTED_FIGURES);
        let quality = (legibility - DOUBTED_FIGURE_COST * doubted_figures as f32).max(0.0);

        let typography = Typography::measure(&lines, &sheet.text, sheet.letter);
        let bounds = PixelBox::of_image(&sheet.text);
        let Matrix([a, b, ..]) = sheet.to_picture;
        let as_a4 = PointsPerPixel::matching(A4_HEIGHT, bounds.width().max(bounds.height()));
        let scale = [stated_scale.resampled(a.hypot(b)), as_a4]
            .into_iter()
            .find(|scale| PLAUSIBLE_SIZES.contains(&Points(scale.points(typography.usual_size))))
            .unwrap_or(PointsPerPixel::matching(ASSUMED_SIZE, typography.usual_size));
        Ok(Scan {
            glyphs: typography.glyphs(scale),
            shapes: sheet.shapes.iter().map(|shape| scale.shape(shape)).collect(),
            width: scale.points(bounds.width()),
            height: scale.points(bounds.height()),
            to_picture: scale.matrix().inverse().then(&sheet.to_picture),
            view: View { image: sheet.whole.into(), scale },
            quality: (quality * 100.0).round() / 100.0,
            legibility,
            known_share: known,
            illegible,
            lacks_ground,
            recogniser,
        })
    }
}

/// A bullet, or the swatch of a chart's legend, which Tesseract reads as `@`, `m` or `=`.
fn is_solid_mark(word: &Word, sheet: &Straightened) -> bool {
    let [mark] = sheet.marks_in(word.bounds)[..] else { return false };
    let ink = rows_in(&sheet.text, mark).flatten().filter(|level| **level <= sheet.ink).count();
    word.text.chars().count() <= 2
        && mark.width().min(mark.height())
            > (sheet.letter / 2.0).max(mark.width().max(mark.height()) * 0.8)
        && ink as f32 > SOLID_SHARE * mark.area()
}

/// Tesseract sometimes reads a sign into the blank between two cells.
fn has_ink(word: &Word, sheet: &Straightened) -> bool {
    let ink =
        rows_in(&sheet.text, word.bounds).flatten().filter(|level| **level <= sheet.ink).count();
    word.text.contains(char::is_alphanumeric) || ink as f32 > (sheet.letter.0 / 8.0).powi(2)
}
