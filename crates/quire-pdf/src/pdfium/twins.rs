//! Doubled letters that PDFium drops. Browsers draw each glyph as an object of its own, and PDFium
//! takes one that overlaps its like for a shadow. So an italic "Officer" would be "Of icer".

use pdfium_render::prelude::FPDF_PAGEOBJECT;
use quire_document::Rect;
use quire_layout::{Ems, Glyph, Points, Space};

use super::Page;
use super::drawing::Drawing;
use super::hidden::Run;

/// A shadow is nearer than this to its letter, and the next letter of a word is no further.
const TWIN_SHIFTS: std::ops::Range<Ems> = Ems(0.18)..Ems(0.7);
/// Narrower than any space between words.
const WIDEST_LETTER_GAP: Ems = Ems(0.12);
/// One glyph drawn twice has the same box, to within rounding.
const SAME_SIZE: Points = Points(0.01);

impl Page<'_> {
    pub fn restore_twins(&self, glyphs: &mut Vec<Glyph>, runs: &mut [Run], drawing: &Drawing) {
        let mut restored = 0;
        for index in 0..runs.len() {
            let next_object = runs.get(index + 1).map(|next| next.object);
            let run = &mut runs[index];
            run.glyphs = run.glyphs.start + restored..run.glyphs.end + restored;
            let at = run.glyphs.start;
            let is_before_gap =
                glyphs.get(at + 1).is_some_and(|next| next.space_before != Space::None);
            if run.glyphs.len() > 1 || !is_before_gap || glyphs[at].angle != 0 {
                continue;
            }
            let Some(shift) = self.shift_of_twin(run.object, next_object, &glyphs[at], drawing)
            else {
                continue;
            };
            glyphs[at].advance = shift;
            let twin = Glyph { x: glyphs[at].x + shift, space_before: Space::None, ..glyphs[at] };
            if glyphs[at + 1].x - (twin.x + shift) < WIDEST_LETTER_GAP.at(twin.style.size) {
                glyphs[at + 1].space_before = Space::None;
            }
            glyphs.insert(at + 1, twin);
            run.glyphs.end += 1;
            restored += 1;
        }
    }

    /// How far to the right the same glyph is drawn again, by an object that gave no text.
    fn shift_of_twin(
        &self,
        object: FPDF_PAGEOBJECT,
        next_with_text: Option<FPDF_PAGEOBJECT>,
        glyph: &Glyph,
        drawing: &Drawing,
    ) -> Option<f32> {
        let place = drawing.place_of(object)?;
        if place.next.is_null() || Some(place.next) == next_with_text {
            return None;
        }
        let [own, twin] =
            [object, place.next].map(|object| place.to_view.rect(self.bounds_of(object)));
        let is_same = |edge: fn(&Rect) -> f32| (edge(&own) - edge(&twin)).abs() < SAME_SIZE;
        let shift = twin.left - own.left;
        let is_twin = is_same(Rect::width) && is_same(Rect::height) && is_same(|bounds| bounds.top);
        (is_twin && TWIN_SHIFTS.contains(&Ems::of(shift, glyph.style.size))).then_some(shift)
    }
}
