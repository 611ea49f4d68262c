//! Reads a whole picture: line by line if it is plain prose, and else by Tesseract's layout analysis.

use quire_document::Error;

use crate::multilingual::{MultilingualOcr, in_part};
use crate::preprocess::{Deskewed, Strip};
use crate::tesseract::{Mode, TextLine};
use crate::units::XHeights;

/// The white margin that is put around a line.
const MARGIN: XHeights = XHeights(0.5);
/// A shorter line is read at its full width. It is a heading or a number, and gives little context.
const SHORTEST_NARROWED: XHeights = XHeights(30.0);

pub(crate) fn read(image: &Deskewed, ocr: &mut MultilingualOcr) -> Result<Vec<TextLine>, Error> {
    let Some(strips) = image.strips() else { return ocr.read(&image.text, Mode::Page) };
    let margin = MARGIN.at(image.x_height);
    let mut lines = Vec::new();
    for strip in strips {
        lines.extend(match strip {
            Strip::Phrase(part) if part.width() >= SHORTEST_NARROWED.at(image.x_height) => {
                in_part(&image.text, part, margin, |line| ocr.read_narrowed(line))?
            }
            Strip::Phrase(part) => ocr.read_part(&image.text, part, margin, Mode::Line)?,
            Strip::Tall(part) => ocr.read_part(&image.text, part, margin, Mode::Block)?,
        });
    }
    Ok(lines)
}
