//! What people have typed onto a page: filled form fields and free-text notes. Neither is in the text layer.

use pdfium_render::prelude::{FPDF_ANNOTATION, FS_RECTF};
use quire_document::Rect;
use quire_layout::{Glyph, Points, Space, Style, Tag};

use super::{Page, string_from};

const FREE_TEXT: i32 = 3;
const WIDGET: i32 = 20;
const HIDDEN_FLAGS: i32 = 1 << 1 | 1 << 5;
const CHECK_BOX: i32 = 2;
const RADIO_BUTTON: i32 = 3;
/// Combo box, list box and text field.
const FIELDS_WITH_TEXT: [i32; 3] = [4, 5, 6];
const PASSWORD_FLAG: i32 = 1 << 13;
/// Fields are filled in about this size.
const FIELD_TYPE_SIZE: Points = Points(10.0);

impl Page<'_> {
    /// The typed texts, as glyphs set in their boxes.
    pub fn typed_glyphs(&self) -> Vec<Glyph> {
        let api = self.api;
        let mut glyphs = Vec::new();
        for index in 0..unsafe { api.FPDFPage_GetAnnotCount(self.handle) } {
            let annotation = unsafe { api.FPDFPage_GetAnnot(self.handle, index) };
            if annotation.is_null() {
                continue;
            }
            let mut edges = FS_RECTF { left: 0.0, top: 0.0, right: 0.0, bottom: 0.0 };
            unsafe { api.FPDFAnnot_GetRect(annotation, &raw mut edges) };
            let shown = self
                .to_view
                .rect(Rect::new(edges.left, edges.top, edges.right, edges.bottom))
                .intersection(&self.bounds());
            if let Some((bounds, text)) =
                shown.and_then(|bounds| Some((bounds, self.typed_text(annotation)?)))
            {
                set(&text, bounds, &mut glyphs);
            }
            unsafe { api.FPDFPage_CloseAnnot(annotation) };
        }
        glyphs
    }

    fn typed_text(&self, annotation: FPDF_ANNOTATION) -> Option<String> {
        let api = self.api;
        let form = self.file.form();
        unsafe {
            match api.FPDFAnnot_GetSubtype(annotation) {
                _ if api.FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAGS != 0 => None,
                FREE_TEXT => Some(string_from(|buffer, length| {
                    api.FPDFAnnot_GetStringValue(annotation, "Contents", buffer.cast(), length)
                })),
                WIDGET => match api.FPDFAnnot_GetFormFieldType(form?, annotation) {
                    CHECK_BOX | RADIO_BUTTON => {
                        // The state that is shown. Every name but "Off" is a tick.
                        let state = string_from(|buffer, length| {
                            api.FPDFAnnot_GetStringValue(annotation, "AS", buffer.cast(), length)
                        });
                        Some(
                            if matches!(state.as_str(), "" | "Off") { "☐" } else { "☒" }.to_owned(),
                        )
                    }
                    kind if FIELDS_WITH_TEXT.contains(&kind)
                        && api.FPDFAnnot_GetFormFieldFlags(form?, annotation) & PASSWORD_FLAG
                            == 0 =>
                    {
                        form.map(|form| {
                            string_from(|buffer, length| {
                                api.FPDFAnnot_GetFormFieldValue(
                                    form,
                                    annotation,
                                    buffer.cast(),
                                    length,
                                )
                            })
                        })
                    }
                    _ => None,
                },
                _ => None,
            }
        }
    }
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
                angle: 0,
                space_before,
                style,
                tag: Tag::Typed,
            });
        }
        space_before = if letter.is_whitespace() { Space::Written } else { Space::None };
    }
}
