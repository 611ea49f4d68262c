//! Reads one page: from its text layer or its pixels, with the models that it needs.

use image::{DynamicImage, GrayImage};
use quire_document::{
    Block, Cause, Cell, Content, Document, Failure, Format, Limits, Matrix, Page, Picture, Rect,
    Warning, WarningKind,
};
use quire_layout::{Glyph, PageDraft, PageInput};
use quire_vision::{Models, Recogniser, Scan, Sheet, Tools, View};
use serde::{Deserialize, Serialize};

use crate::guide::Guide;
use crate::route::{self, Layer};
use crate::surface::{Surface, TextLayer};
use crate::{Facts, Paged};

/// Past this share of glyphs with no known letter, a page's text is not to be trusted.
const MOST_UNMAPPED_SHARE: f32 = 0.05;
/// A suspect layer with this share of real words is sound after all.
const SOUND_KNOWN_SHARE: f32 = 0.9;
/// OCR replaces a suspect layer if it has this much more of real words.
const KNOWN_MARGIN: f32 = 0.1;
/// The quality of a suspect layer that nothing could better, at most.
const SUSPECT_QUALITY: f32 = 0.5;
/// What is recognised with less quality in a picture, or in place of a layer, is not worth having.
const USEFUL_QUALITY: f32 = 0.6;
/// Fewer letters beside a page's own text are a logo.
const FEWEST_OTHER_LETTERS: usize = 30;
/// The longer side of the picture that the models look at. In pixels.
const VIEW_PIXELS: f32 = 1700.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ocr {
    Off,
    /// Pages without a sound text layer.
    #[default]
    Auto,
    /// Those, and the text in pictures.
    Pictures,
    /// Every page.
    Force,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableModel {
    #[default]
    Off,
    /// On scans that look tabular, and on doubtful grids.
    Auto,
    Always,
}

/// How much is tried on a page. One that fails is read again with less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effort {
    Full,
    WithoutModels,
    /// Only the text layer, in drawing order.
    Plain,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    pub ocr: Ocr,
    pub table_model: TableModel,
    pub tools: Tools,
}

impl Reading {
    pub fn uses_models(&self) -> bool {
        self.table_model != TableModel::Off || self.tools.layout_model.is_some()
    }
}

pub struct Reader {
    reading: Reading,
    limits: Limits,
    /// Whether to fetch the pictures' pixels.
    pictures: bool,
    /// Tesseract's codes, for the document at hand.
    pub languages: Vec<String>,
    recogniser: Recogniser,
    models: Models,
}

impl Reader {
    pub fn new(reading: Reading, limits: Limits, pictures: bool) -> Self {
        let (recogniser, models) =
            (Recogniser::new(reading.tools.clone()), Models::new(reading.tools.clone()));
        Self { reading, limits, pictures, languages: Vec::new(), recogniser, models }
    }

    pub fn read_page(
        &mut self,
        file: &mut Paged,
        index: u32,
        effort: Effort,
        progress: &mut dyn FnMut(),
    ) -> Result<PageDraft, Failure> {
        let surface = &*file.page(index)?;
        let page = Page::new(index + 1, surface.bounds().width(), surface.bounds().height());
        let layer = surface.text_layer(effort != Effort::Plain);
        if effort == Effort::Plain {
            let page = Page { parser: Some("pdfium+plain".to_owned()), ..page };
            return Ok(quire_layout::read_plain(page, layer.glyphs));
        }
        let shapes = surface.shapes();
        let (state, scan) = self.scan_if_needed(
            surface,
            &layer,
            route::judge(&layer, &shapes, surface.bounds()),
            progress,
        )?;
        let mut draft = match scan {
            Some(scan) => self.lay_out_scan(scan, page, effort, progress),
            None => {
                let view = |draft: &PageDraft| view_of(surface, draft);
                let input = PageInput { page, glyphs: layer.glyphs.clone(), shapes };
                let mut draft = self.lay_out(input, None, effort, view, progress);
                self.warn_of_layer(&mut draft, &layer, state);
                draft
            }
        };
        // On a scan the pictures' text is already read with the rest.
        let reads_pictures =
            self.reading.ocr == Ocr::Pictures && !draft.page.ocr && state != Layer::Missing;
        if self.pictures || reads_pictures {
            draft.fill_pictures(|bounds| {
                let part = bounds.intersection(&surface.bounds()).unwrap_or(surface.bounds());
                let picture = if self.pictures {
                    surface.picture(part, &self.limits)?
                } else {
                    Picture::default()
                };
                let text = if reads_pictures {
                    self.paragraphs(surface, part, &layer.glyphs, progress)?
                } else {
                    Vec::new()
                };
                Ok((picture, text))
            });
        }
        Ok(draft)
    }

    /// With `--ocr pictures`, puts the text of each of a document's pictures after it.
    pub fn read_pictures(
        &mut self,
        document: &mut Document,
        progress: &mut dyn FnMut(),
    ) -> Result<(), Failure> {
        if self.reading.ocr != Ocr::Pictures {
            return Ok(());
        }
        for block in std::mem::take(&mut document.blocks) {
            let read = match &block.content {
                Content::Picture(picture) if !picture.data.is_empty() => {
                    self.read_picture(picture, progress)
                }
                _ => Ok(Vec::new()),
            };
            let (page, bounds) = (block.page, block.bounds);
            document.blocks.push(block);
            match read {
                Ok(texts) => document.blocks.extend(texts.iter().map(|(text, quality)| Block {
                    page,
                    bounds,
                    ..Block::picture_text(text, *quality)
                })),
                Err(failure) if failure.cause == Cause::Unavailable => return Err(failure),
                Err(failure) => document.warn_once(Warning::new(
                    WarningKind::SkippedContent,
                    format!("a picture's text was not read: {failure}"),
                )),
            }
        }
        Ok(())
    }

    fn read_picture(
        &mut self,
        picture: &Picture,
        progress: &mut dyn FnMut(),
    ) -> Result<Vec<(String, f32)>, Failure> {
        let format = Format::named(&picture.mime).filter(|format| format.is_image());
        let format = format
            .ok_or_else(|| Failure::new(Cause::UnknownFormat, format!("it is {}", picture.mime)))?;
        let mut file = crate::ImageFile::open(picture.data.clone(), format)?;
        file.check(&self.limits)?;
        let surface = file.page(0)?;
        self.paragraphs(&surface, surface.bounds(), &[], progress)
    }

    fn paragraphs(
        &mut self,
        surface: &dyn Surface,
        part: Rect,
        known: &[Glyph],
        progress: &mut dyn FnMut(),
    ) -> Result<Vec<(String, f32)>, Failure> {
        let scan = self
            .scan(surface, part, known, 0, progress)?
            .filter(|scan| scan.quality >= USEFUL_QUALITY);
        let Some(Scan { glyphs, shapes, width, height, quality, .. }) = scan else {
            return Ok(Vec::new());
        };
        let draft = quire_layout::read_page(PageInput {
            page: Page::new(1, width, height),
            glyphs,
            shapes,
        });
        let blocks = crate::assemble(Format::Png, Facts::default(), vec![draft]).blocks;
        let texts = |content: &Content| match content {
            Content::Table(table) => {
                let row = |row: &Vec<Cell>| {
                    row.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(" ")
                };
                table.rows().iter().map(row).collect()
            }
            Content::ListItem { label, text, .. } => vec![format!("{label} {}", text.as_str())],
            content => Vec::from_iter(content.text().map(|text| text.as_str().to_owned())),
        };
        Ok(blocks
            .iter()
            .flat_map(|block| texts(&block.content))
            .map(|text| (text, quality))
            .collect())
    }

    /// What the layer turns out to be, and the scan that is to be read in its place.
    fn scan_if_needed(
        &mut self,
        surface: &dyn Surface,
        layer: &TextLayer,
        state: Layer,
        progress: &mut dyn FnMut(),
    ) -> Result<(Layer, Option<Scan>), Failure> {
        let known = (state == Layer::Suspect)
            .then(|| self.recogniser.known_share(&route::text(&layer.glyphs), &self.languages))
            .flatten();
        let state = if known.is_some_and(|known| known >= SOUND_KNOWN_SHARE) {
            Layer::Sound
        } else {
            state
        };
        let page = surface.bounds();
        let scan = match (self.reading.ocr, state) {
            (Ocr::Off, _) | (Ocr::Auto | Ocr::Pictures, Layer::Sound) => None,
            (Ocr::Force, _) | (_, Layer::Missing) => self.scan(surface, page, &[], 0, progress)?,
            (_, Layer::Partial) => {
                let fewest = FEWEST_OTHER_LETTERS.max(layer.glyphs.len());
                let mut scan = self.scan(surface, page, &layer.glyphs, fewest, progress)?;
                scan.iter_mut().for_each(|scan| {
                    scan.glyphs.extend(on_sheet(&layer.glyphs, &scan.to_picture.inverse()))
                });
                scan
            }
            (_, Layer::Suspect) => match self
                .scan(surface, page, &[], 0, progress)?
                .filter(|scan| scan.quality >= USEFUL_QUALITY)
            {
                // The page really shows these odd words.
                Some(Scan { known_share: Some(read), .. })
                    if known.is_some_and(|known| read < known + KNOWN_MARGIN) =>
                {
                    return Ok((Layer::Sound, None));
                }
                scan => scan,
            },
        };
        Ok((state, scan))
    }

    /// Recognises a part of the page, less the `known` glyphs, if it has at least `fewest` letters.
    /// The scan's `to_picture` leads to the page.
    fn scan(
        &mut self,
        surface: &dyn Surface,
        part: Rect,
        known: &[Glyph],
        fewest: usize,
        progress: &mut dyn FnMut(),
    ) -> Result<Option<Scan>, Failure> {
        let scale = surface.reading_scale(part, &self.limits)?;
        let to_pixels = Matrix::shift(-part.left, -part.top).then(&Matrix::scale(scale, scale));
        let mut picture = surface.draw(part, scale)?.into_luma8();
        known.iter().for_each(|glyph| blank(&mut picture, glyph, &to_pixels));
        let Some(sheet) = Sheet::find(picture).filter(|sheet| sheet.sure_letters() >= fewest)
        else {
            return Ok(None);
        };
        let scan = self.recogniser.read(&sheet, scale.recip(), &self.languages, progress)?;
        let to_picture = scan.to_picture.then(&to_pixels.inverse());
        Ok((!scan.glyphs.is_empty()).then_some(Scan { to_picture, ..scan }))
    }

    fn lay_out_scan(
        &mut self,
        scan: Scan,
        page: Page,
        effort: Effort,
        progress: &mut dyn FnMut(),
    ) -> PageDraft {
        let Scan {
            glyphs,
            shapes,
            width,
            height,
            to_picture,
            view,
            quality,
            illegible,
            recogniser,
            ..
        } = scan;
        let input = PageInput { page: Page::new(page.number, width, height), glyphs, shapes };
        let view = |draft: &PageDraft| Ok(View { image: upright(view.image, draft), ..view });
        let mut draft = self.lay_out(input, Some(&recogniser), effort, view, progress);
        draft.place_on(
            Page { ocr: true, quality, parser: draft.page.parser.clone(), ..page },
            to_picture,
        );
        if quality < Page::POOR_QUALITY {
            draft.warn(
                WarningKind::DoubtfulText,
                format!("it was recognised poorly (quality {quality})"),
            );
        }
        if illegible > 0 {
            draft.warn(
                WarningKind::SkippedContent,
                format!(
                    "illegible lines, such as stamps or handwriting, were left out: {illegible}"
                ),
            );
        }
        draft
    }

    /// Also names the page's parser, unless that is the text layer and geometry alone.
    fn lay_out(
        &mut self,
        input: PageInput,
        recogniser: Option<&str>,
        effort: Effort,
        view: impl FnOnce(&PageDraft) -> Result<View, Failure>,
        progress: &mut dyn FnMut(),
    ) -> PageDraft {
        let kept = (self.reading.uses_models() && effort == Effort::Full).then(|| input.clone());
        let mut draft = quire_layout::read_page(input);
        let mut guide = Guide {
            models: &mut self.models,
            tables: self.reading.table_model,
            is_scan: recogniser.is_some(),
        };
        let mut helpers =
            Vec::from_iter((effort == Effort::WithoutModels).then(|| "fallback".to_owned()));
        if let Some(input) = kept.filter(|_| guide.is_needed(&draft)) {
            match view(&draft).and_then(|view| guide.reread(&input, &draft, &view, progress)) {
                Ok(guided) => (draft, helpers) = guided,
                Err(failure) => {
                    draft.warn(
                        WarningKind::ModelFailed,
                        format!("read by geometry alone, because {failure}"),
                    );
                    helpers.push("fallback".to_owned());
                }
            }
        }
        if recogniser.is_some() || !helpers.is_empty() {
            helpers.insert(0, format!("{}+layout", recogniser.unwrap_or("pdfium")));
            draft.page.parser = Some(helpers.join("+"));
        }
        draft
    }

    fn warn_of_layer(&self, draft: &mut PageDraft, layer: &TextLayer, state: Layer) {
        let unmapped_share = layer.guessed as f32 / layer.glyphs.len().max(1) as f32;
        if unmapped_share > MOST_UNMAPPED_SHARE {
            draft.page.quality = ((1.0 - unmapped_share) * 100.0).round() / 100.0;
        }
        let (kind, detail) = match state {
            Layer::Missing if self.reading.ocr == Ocr::Off => {
                (WarningKind::NoText, "the page has no text layer, and OCR is off".to_owned())
            }
            Layer::Missing => {
                (WarningKind::NoText, "no text was found in the page's picture".to_owned())
            }
            Layer::Suspect => {
                draft.page.quality = draft.page.quality.min(SUSPECT_QUALITY);
                (
                    WarningKind::DoubtfulText,
                    "the text layer may not be what the page shows".to_owned(),
                )
            }
            _ if unmapped_share > MOST_UNMAPPED_SHARE => (
                WarningKind::DoubtfulText,
                "some of the page's fonts do not say which letters they draw".to_owned(),
            ),
            _ if layer.unmapped > 0 => (
                WarningKind::DoubtfulText,
                format!(
                    "symbols that their font does not name are missing from the text: {}",
                    layer.unmapped
                ),
            ),
            _ => return,
        };
        draft.warn(kind, detail);
    }
}

fn view_of(surface: &dyn Surface, draft: &PageDraft) -> Result<View, Failure> {
    let page = surface.bounds();
    let scale = VIEW_PIXELS / page.width().max(page.height());
    Ok(View { image: upright(surface.draw(page, scale)?, draft), scale: scale.recip() })
}

fn upright(image: DynamicImage, draft: &PageDraft) -> DynamicImage {
    match draft.quarter_turns() {
        1 => image.rotate270(),
        2 => image.rotate180(),
        3 => image.rotate90(),
        _ => image,
    }
}

/// Paints over a glyph of the text layer, so that it is not read twice.
fn blank(picture: &mut GrayImage, glyph: &Glyph, to_pixels: &Matrix) {
    let (em, to_page) = (
        glyph.style.size,
        Matrix::rotation(glyph.angle.into()).then(&Matrix::shift(glyph.x, glyph.y)),
    );
    let cell = to_page.then(to_pixels).rect(Rect::new(
        -em / 10.0,
        -em,
        glyph.advance + em / 10.0,
        em / 3.0,
    ));
    let (columns, rows) = (
        cell.left as u32..picture.width().min(cell.right as u32),
        cell.top as u32..picture.height().min(cell.bottom as u32),
    );
    let pixels = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
    let paper = pixels.clone().map(|(x, y)| picture[(x, y)].0).max().unwrap_or_default();
    pixels.for_each(|(x, y)| picture[(x, y)].0 = paper);
}

/// A page's own glyphs, where they lie on its straightened sheet.
fn on_sheet(glyphs: &[Glyph], to_sheet: &Matrix) -> Vec<Glyph> {
    let Matrix([a, b, ..]) = *to_sheet;
    let (zoom, turn) = (a.hypot(b), b.atan2(a).to_degrees().round() as i16);
    let moved = |glyph: &Glyph| {
        let ((x, y), style) = (
            to_sheet.point(glyph.x, glyph.y),
            quire_layout::Style { size: glyph.style.size * zoom, ..glyph.style },
        );
        Glyph {
            x,
            y,
            advance: glyph.advance * zoom,
            angle: (glyph.angle + turn).rem_euclid(360),
            style,
            ..*glyph
        }
    };
    glyphs.iter().map(moved).collect()
}
