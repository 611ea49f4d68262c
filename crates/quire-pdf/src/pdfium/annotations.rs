//! What lies over a page and is not in its text layer: filled fields, notes, links and strokes.

use pdfium_render::prelude::{FPDF_ANNOTATION, FPDF_FORMHANDLE, FS_QUADPOINTSF, FS_RECTF};
use quire_document::Rect;
use quire_layout::{Glyph, Link, Points, Shape, ShapeKind, Space, Style, Tag};

use super::{Page, bytes_from, string_from};
use crate::surface::TextLayer;

const LINK: i32 = 2;
const FREE_TEXT: i32 = 3;
const STRIKE_OUT: i32 = 12;
const WIDGET: i32 = 20;
const HIDDEN_FLAGS: i32 = 1 << 1 | 1 << 5;
const CHECK_BOX: i32 = 2;
const RADIO_BUTTON: i32 = 3;
const COMBO_BOX: i32 = 4;
const LIST_BOX: i32 = 5;
const TEXT_FIELD: i32 = 6;
const PASSWORD_FLAG: i32 = 1 << 13;
/// Fields are filled in about this size.
const FIELD_TYPE_SIZE: Points = Points(10.0);

impl Page<'_> {
    pub fn add_annotations(&self, layer: &mut TextLayer) {
        let api = self.api;
        for index in 0..unsafe { api.FPDFPage_GetAnnotCount(self.handle) } {
            let annotation = unsafe { api.FPDFPage_GetAnnot(self.handle, index) };
            if annotation.is_null() {
                continue;
            }
            if unsafe { api.FPDFAnnot_GetFlags(annotation) } & HIDDEN_FLAGS == 0 {
                self.add(annotation, layer);
            }
            unsafe { api.FPDFPage_CloseAnnot(annotation) };
        }
    }

    fn add(&self, annotation: FPDF_ANNOTATION, layer: &mut TextLayer) {
        let mut edges = FS_RECTF { left: 0.0, top: 0.0, right: 0.0, bottom: 0.0 };
        unsafe { self.api.FPDFAnnot_GetRect(annotation, &raw mut edges) };
        let bounds = self.to_view.rect(Rect::new(edges.left, edges.top, edges.right, edges.bottom));
        let Some(bounds) = bounds.intersection(&self.bounds()) else { return };
        match unsafe { self.api.FPDFAnnot_GetSubtype(annotation) } {
            FREE_TEXT => set(&self.entry(annotation, "Contents"), bounds, &mut layer.glyphs),
            WIDGET => {
                let text = self.file.form().and_then(|form| self.field_text(form, annotation));
                set(&text.unwrap_or_default(), bounds, &mut layer.glyphs);
            }
            LINK => {
                let Some(address) = self.address(annotation) else { return };
                let parts = self.parts(annotation, bounds).into_iter();
                layer.links.extend(parts.map(|bounds| Link { bounds, address: address.clone() }));
            }
            STRIKE_OUT => {
                layer.strokes.extend(self.parts(annotation, bounds).iter().map(stroke_along))
            }
            _ => {}
        }
    }

    fn entry(&self, annotation: FPDF_ANNOTATION, key: &str) -> String {
        string_from(|buffer, length| unsafe {
            self.api.FPDFAnnot_GetStringValue(annotation, key, buffer.cast(), length)
        })
    }

    /// The box of each line that it covers, or else `whole`.
    fn parts(&self, annotation: FPDF_ANNOTATION, whole: Rect) -> Vec<Rect> {
        let part = |index| {
            let mut quad: FS_QUADPOINTSF = unsafe { std::mem::zeroed() };
            unsafe { self.api.FPDFAnnot_GetAttachmentPoints(annotation, index, &raw mut quad) };
            let FS_QUADPOINTSF { x1, y1, x2, y2, x3, y3, x4, y4 } = quad;
            self.to_view.rect(Rect::new(x1, y1, x2, y2).union(&Rect::new(x3, y3, x4, y4)))
        };
        match unsafe { self.api.FPDFAnnot_CountAttachmentPoints(annotation) } {
            0 => vec![whole],
            count => (0..count).map(part).collect(),
        }
    }

    /// `None` for a link within the file.
    fn address(&self, annotation: FPDF_ANNOTATION) -> Option<String> {
        let api = self.api;
        let action = unsafe { api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation)) };
        let address = bytes_from(|buffer, length| unsafe {
            api.FPDFAction_GetURIPath(self.file.handle, action, buffer, length)
        });
        let address = String::from_utf8_lossy(&address).trim_end_matches('\0').trim().to_owned();
        (!address.is_empty()).then_some(address)
    }

    fn field_text(&self, form: FPDF_FORMHANDLE, field: FPDF_ANNOTATION) -> Option<String> {
        let api = self.api;
        let value = || {
            string_from(|buffer, length| unsafe {
                api.FPDFAnnot_GetFormFieldValue(form, field, buffer.cast(), length)
            })
        };
        match unsafe { api.FPDFAnnot_GetFormFieldType(form, field) } {
            // Every state but "Off" is a tick.
            CHECK_BOX | RADIO_BUTTON => {
                let is_off = matches!(self.entry(field, "AS").as_str(), "" | "Off");
                Some(if is_off { "☐" } else { "☒" }.to_owned())
            }
            // The value is what the form exports, such as "2" for "Germany", unless it was typed in.
            COMBO_BOX | LIST_BOX => Some(self.chosen_entries(form, field).unwrap_or_else(value)),
            TEXT_FIELD
                if unsafe { api.FPDFAnnot_GetFormFieldFlags(form, field) } & PASSWORD_FLAG == 0 =>
            {
                Some(value())
            }
            _ => None,
        }
    }

    fn chosen_entries(&self, form: FPDF_FORMHANDLE, field: FPDF_ANNOTATION) -> Option<String> {
        let api = self.api;
        let is_chosen =
            |index: &i32| unsafe { api.FPDFAnnot_IsOptionSelected(form, field, *index) } != 0;
        let label = |index| {
            string_from(|buffer, length| unsafe {
                api.FPDFAnnot_GetOptionLabel(form, field, index, buffer.cast(), length)
            })
        };
        let options = 0..unsafe { api.FPDFAnnot_GetOptionCount(form, field) };
        let chosen: Vec<String> = options.filter(is_chosen).map(label).collect();
        (!chosen.is_empty()).then(|| chosen.join(", "))
    }
}

fn stroke_along(line: &Rect) -> Shape {
    let bounds = Rect { top: line.center_y(), bottom: line.center_y(), ..*line };
    Shape { bounds, kind: ShapeKind::Rule }
}

/// Sets a text on one line, squeezed into its box if need be.
fn set(text: &str, bounds: Rect, glyphs: &mut Vec<Glyph>) {
    let size = FIELD_TYPE_SIZE.0.min(bounds.height()).max(1.0);
    let advance = (size / 2.0).min(bounds.width() / text.chars().count().max(1) as f32);
    let y = bounds.top + bounds.height().min(2.0 * size) / 2.0 + size / 3.0;
    let mut space_before = Space::Written;
    for (index, letter) in text.chars().enumerate() {
        if !letter.is_whitespace() {
            let style = Style { size, ..Style::default() };
            glyphs.push(Glyph {
                letter,
                x: bounds.left + index as f32 * advance,
                y,
                advance,
                space_before,
                style,
                tag: Tag::Typed,
                ..Glyph::default()
            });
        }
        space_before = if letter.is_whitespace() { Space::Written } else { Space::None };
    }
}
