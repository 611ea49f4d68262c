//! What a workbook's cells refer to by number: its styles and its shared strings.

use std::collections::HashMap;

use quire_document::Error;
use ssfmt::DateSystem;

use super::rich_text::{RichText, set_font};
use crate::package::Package;
use crate::setting::Font;
use crate::sheets::display::Display;
use crate::xml_stream::Step;

#[derive(Default)]
pub(super) struct Style {
    pub display: Display,
    pub font: Font,
}

pub(super) fn styles(
    package: &Package,
    part: &str,
    date_system: DateSystem,
) -> Result<Vec<Style>, Error> {
    let mut codes: HashMap<u32, String> = HashMap::new();
    let mut fonts: Vec<Font> = Vec::new();
    let mut styles = Vec::new();
    // Conditional formats have fonts and codes too, in a list of their own.
    let mut list = Vec::new();
    package.walk(part, |step| {
        match (&list[..], step) {
            (_, Step::Open(name @ (b"numFmts" | b"fonts" | b"cellXfs"), _)) => list = name.to_vec(),
            (open, Step::Close(name)) if open == name => list.clear(),
            (b"numFmts", Step::Open(b"numFmt", tag)) => codes
                .extend(tag.number("numFmtId").zip(tag.attribute("formatCode").map(Into::into))),
            (b"fonts", Step::Open(b"font", _)) => fonts.push(Font::default()),
            (b"fonts", Step::Open(property, tag)) => {
                if let Some(font) = fonts.last_mut() {
                    set_font(font, property, tag);
                }
            }
            (b"cellXfs", Step::Open(b"xf", tag)) => {
                let id = tag.number("numFmtId").unwrap_or(0);
                let display = codes.get(&id).map_or_else(
                    || Display::built_in(id, date_system),
                    |code| Display::of_code(code, date_system),
                );
                let font = tag.number::<usize>("fontId").and_then(|id| fonts.get(id));
                styles.push(Style { display, font: font.copied().unwrap_or_default() });
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(styles)
}

pub(super) fn shared_strings(package: &Package, part: &str) -> Result<Vec<RichText>, Error> {
    let mut strings: Vec<RichText> = Vec::new();
    package.walk(part, |step| {
        match (step, strings.last_mut()) {
            (Step::Open(b"si", _), _) => strings.push(RichText::default()),
            (step, Some(string)) => string.add(step),
            (_, None) => {}
        }
        Ok(())
    })?;
    Ok(strings)
}
