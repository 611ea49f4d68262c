//! Text that a page has but does not show. Geometry says which text may be hidden; drawing the page
//! with and without it says whether it is, whatever masks and blending are in play.

use std::collections::HashSet;
use std::ops::Range;

use image::{Rgb, RgbImage};
use pdfium_render::prelude::FPDF_PAGEOBJECT;
use quire_document::{Matrix, Rect};
use quire_layout::{Glyph, Space, Tag};
use quire_vision::PixelsPerPoint;

use super::Page;
use super::drawing::{Drawing, Paint, PaintKind};
use crate::surface::{TextLayer, pixel_size};

const PAPER: [u8; 3] = [u8::MAX; 3];
/// Colours whose channels differ by less cannot be told apart.
const LEAST_CONTRAST: u8 = 8;
/// A part of a picture with less contrast is blank.
const LEAST_INK_CONTRAST: u8 = 40;
/// An image over this share of a page is its scan, and the text under it an earlier OCR's.
const SCAN_SHARE: f32 = 0.5;
/// Suspect text is drawn at this resolution, which is enough to see a full stop.
const RESOLUTION: PixelsPerPoint = PixelsPerPoint::from_dpi(110.0);
const MOST_DRAWN_PIXELS: f32 = 2e6;
/// Decoding more would cost a hundred pages' time, so the text near such an image is kept.
const MOST_DECODED_PIXELS: u64 = 10_000_000;

/// The glyphs of one text object.
pub(crate) struct Run {
    pub(super) object: FPDF_PAGEOBJECT,
    pub(super) glyphs: Range<usize>,
    pub(super) is_unpainted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visibility {
    Shown,
    /// It is an earlier OCR's text for what a scan shows.
    Recognised,
    Hidden,
    /// It may be hidden: it is under a fill, in the colour of its background, or in an optional layer.
    Suspect,
    /// Hidden if the picture is blank there. If not, the picture may be a scan of it.
    UnderPicture,
}

impl Page<'_> {
    pub fn leave_out_hidden(&self, layer: &mut TextLayer, runs: &[Run], drawing: &Drawing) {
        let mut verdicts = vec![Visibility::Shown; layer.glyphs.len()];
        for run in runs {
            self.judge(
                run,
                &layer.glyphs[run.glyphs.clone()],
                drawing,
                &mut verdicts[run.glyphs.clone()],
            );
        }
        if verdicts.iter().all(|verdict| *verdict == Visibility::Shown) {
            return;
        }
        self.look_at_suspects(&layer.glyphs, runs, drawing, &mut verdicts);
        let spot = |glyph: &Glyph| (glyph.letter, glyph.x.round() as i32, glyph.y.round() as i32);
        let judged = || layer.glyphs.iter().zip(&verdicts);
        let shown: HashSet<_> = judged()
            .filter(|(_, verdict)| **verdict != Visibility::Hidden)
            .map(|(glyph, _)| spot(glyph))
            .collect();
        let mut kept = Vec::with_capacity(verdicts.len());
        let mut in_hidden_word = false;
        for (glyph, verdict) in judged() {
            let follows_hidden = in_hidden_word;
            in_hidden_word = *verdict == Visibility::Hidden;
            match verdict {
                // Some programs draw a text, cover it and draw it again.
                Visibility::Hidden if shown.contains(&spot(glyph)) => {}
                Visibility::Hidden => {
                    layer.hidden_words +=
                        usize::from(!follows_hidden || glyph.space_before != Space::None);
                }
                Visibility::Recognised => {
                    layer.invisible += 1;
                    kept.push(Glyph { tag: Tag::Recognised, ..*glyph });
                }
                _ => kept.push(*glyph),
            }
        }
        layer.glyphs = kept;
    }

    fn judge(&self, run: &Run, glyphs: &[Glyph], drawing: &Drawing, verdicts: &mut [Visibility]) {
        let Some(place) = drawing.place_of(run.object) else { return };
        let bounds = Rect::around([glyphs[0].body(), glyphs[glyphs.len() - 1].body()]);
        let em = glyphs[0].style.size;
        let (before, after) = drawing.paints.split_at(place.paints_before);
        if run.is_unpainted {
            // Letters that are drawn as outlines may have such a layer too.
            let is_scan = |paint: &Paint| {
                !matches!(paint.kind, PaintKind::Patch(_)) && paint.bounds.touches(&bounds)
            };
            verdicts.fill(if drawing.paints.iter().any(is_scan) {
                Visibility::Recognised
            } else {
                Visibility::Hidden
            });
            return;
        }
        if place.visible.is_none_or(|visible| !visible.touches(&bounds.grown(em, em))) {
            verdicts.fill(Visibility::Hidden);
            return;
        }
        let background = before.iter().rfind(|paint| paint.bounds.holds_center_of(&bounds));
        let is_faint = match background.map(|paint| paint.kind) {
            None => look_alike(glyphs[0].style.color, PAPER),
            Some(PaintKind::Patch(color)) => look_alike(glyphs[0].style.color, color),
            Some(_) => false,
        };
        if is_faint || self.file.hides_layers && self.has_mark(run.object, "OC") {
            verdicts.fill(Visibility::Suspect);
        }
        for paint in after.iter().filter(|paint| paint.bounds.touches(&bounds)) {
            let verdict = match paint.kind {
                PaintKind::Patch(_) => Visibility::Suspect,
                PaintKind::Image if paint.bounds.area() < SCAN_SHARE * self.bounds().area() => {
                    Visibility::UnderPicture
                }
                _ => continue,
            };
            for (glyph, own) in glyphs.iter().zip(&mut *verdicts) {
                if paint.bounds.holds_center_of(&glyph.body()) {
                    *own = verdict;
                }
            }
        }
    }

    /// Marks as hidden the suspects that make no difference to the page.
    fn look_at_suspects(
        &self,
        glyphs: &[Glyph],
        runs: &[Run],
        drawing: &Drawing,
        verdicts: &mut [Visibility],
    ) {
        let is_suspect = |verdict: &Visibility| {
            matches!(verdict, Visibility::Suspect | Visibility::UnderPicture)
        };
        let objects: Vec<_> = runs
            .iter()
            .filter(|run| verdicts[run.glyphs.clone()].iter().any(is_suspect))
            .map(|run| run.object)
            .collect();
        let cells = glyphs
            .iter()
            .zip(&*verdicts)
            .filter(|(_, verdict)| is_suspect(verdict))
            .map(|(glyph, _)| cell(glyph));
        let part = Rect::around(cells).grown(1.0, 1.0);
        let images = drawing.images.iter().filter(|image| image.bounds.touches(&part));
        let decoded: u64 =
            images.map(|image| u64::from(image.columns) * u64::from(image.rows)).sum();
        if objects.is_empty() || decoded > MOST_DECODED_PIXELS {
            return;
        }
        let resolution = RESOLUTION.min(PixelsPerPoint::for_pixel_count(MOST_DRAWN_PIXELS, part));
        let [width, height] = pixel_size(part, resolution);
        let draw = |is_active: bool| {
            for object in &objects {
                unsafe { self.api.FPDFPageObj_SetIsActive(*object, is_active.into()) };
            }
            RgbImage::from_raw(width, height, self.render(part, width, height).ok()?)
        };
        let without = draw(false);
        let with = draw(true);
        let (Some(without), Some(with)) = (without, with) else { return };
        let to_pixels = Matrix::shift(-part.left, -part.top).then(&resolution.matrix());
        for (glyph, verdict) in
            glyphs.iter().zip(&mut *verdicts).filter(|(_, verdict)| is_suspect(verdict))
        {
            let Rect { left, top, right, bottom } = to_pixels.rect(cell(glyph));
            let columns = left as u32..width.min(right.ceil() as u32);
            let rows = top as u32..height.min(bottom.ceil() as u32);
            let mut pixels = rows.flat_map(|y| columns.clone().map(move |x| (x, y))).peekable();
            let Some(&corner) = pixels.peek() else { continue };
            let is_blank = |at| contrast(with[at], with[corner]) < LEAST_INK_CONTRAST;
            let is_hidden = pixels.all(|at| {
                contrast(with[at], without[at]) < LEAST_CONTRAST
                    && (*verdict == Visibility::Suspect || is_blank(at))
            });
            if is_hidden {
                *verdict = Visibility::Hidden;
            }
        }
        keep_whole_words(glyphs, runs, verdicts);
    }
}

/// A thin sign may slip between the pixels that are looked at, and a neighbour's ink may stray into
/// them. So a word that is suspect throughout is hidden or shown as most of its letters are.
fn keep_whole_words(glyphs: &[Glyph], runs: &[Run], verdicts: &mut [Visibility]) {
    for run in runs {
        let mut rest = &mut verdicts[run.glyphs.clone()];
        for word in glyphs[run.glyphs.clone()].chunk_by(|_, next| next.space_before == Space::None)
        {
            let (own, later) = rest.split_at_mut(word.len());
            rest = later;
            let hidden = own.iter().filter(|verdict| **verdict == Visibility::Hidden).count();
            let is_patched = own.contains(&Visibility::Shown) && hidden > 0;
            if hidden * 2 > own.len() && !is_patched {
                own.fill(Visibility::Hidden);
            } else if hidden > 0 && !is_patched {
                own.fill(Visibility::Shown);
            }
        }
    }
}

/// Where a glyph has ink of its own, and its neighbours have none.
fn cell(glyph: &Glyph) -> Rect {
    let body = glyph.body();
    let em = glyph.style.size;
    match glyph.angle {
        0 => Rect { top: glyph.y - 0.65 * em, bottom: glyph.y + 0.05 * em, ..body }
            .grown(-glyph.advance / 4.0, 0.0),
        _ => body,
    }
}

fn contrast(Rgb(a): Rgb<u8>, Rgb(b): Rgb<u8>) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.abs_diff(b)).max().unwrap_or_default()
}

fn look_alike(a: [u8; 3], b: [u8; 3]) -> bool {
    contrast(Rgb(a), Rgb(b)) < LEAST_CONTRAST
}
