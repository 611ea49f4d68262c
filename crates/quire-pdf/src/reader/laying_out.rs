//! Hands a page's glyphs to the layout, and to the models where geometry is not enough.

use image::DynamicImage;
use quire_document::{Error, Page, WarningKind};
use quire_layout::{PageDraft, PageInput};
use quire_vision::{Pixels, PixelsPerPoint, Scan, View};

use super::Reader;
use crate::Effort;
use crate::guide::Guide;
use crate::surface::Surface;

/// The longer side of the picture that the models look at.
const VIEW_SIDE: Pixels = Pixels(1700.0);

impl Reader {
    pub(super) fn lay_out_scan(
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
            lacks_ground,
            illegible,
            recogniser,
            ..
        } = scan;
        let input = PageInput {
            page: Page::new(page.number, width, height),
            glyphs,
            shapes,
            links: Vec::new(),
        };
        let view = |draft: &PageDraft| Ok(View { image: upright(view.image, draft), ..view });
        let mut draft = self.lay_out(input, Some(&recogniser), effort, view, progress);
        draft.place_on(
            Page { ocr: true, quality, parser: draft.page.parser.clone(), ..page },
            to_picture,
        );
        if lacks_ground {
            draft.warn(
                WarningKind::SkippedContent,
                "the page's dark ground may hold text that was not read",
            );
        }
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
    pub(super) fn lay_out(
        &mut self,
        input: PageInput,
        recogniser: Option<&str>,
        effort: Effort,
        view: impl FnOnce(&PageDraft) -> Result<View, Error>,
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
                Ok((guided, models)) => {
                    draft = guided;
                    helpers = models;
                }
                Err(error) => {
                    draft.warn(
                        WarningKind::ModelFailed,
                        format!("read by geometry alone, because {error}"),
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
}

pub(super) fn view_of(surface: &dyn Surface, draft: &PageDraft) -> Result<View, Error> {
    let page = surface.bounds();
    let resolution = PixelsPerPoint::for_longer_side(VIEW_SIDE, page);
    Ok(View { image: upright(surface.draw(page, resolution)?, draft), scale: resolution.inverse() })
}

fn upright(image: DynamicImage, draft: &PageDraft) -> DynamicImage {
    match draft.quarter_turns() {
        1 => image.rotate270(),
        2 => image.rotate180(),
        3 => image.rotate90(),
        _ => image,
    }
}
