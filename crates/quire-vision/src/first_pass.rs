//! Reads a sheet: line by line where its lines are plain to see, and else as Tesseract parts it.

use quire_document::Error;

use crate::polyglot::{Polyglot, in_part};
use crate::sheet::{Straightened, Strip};
use crate::tesseract::{Mode, TextLine};
use crate::units::Letters;

/// The white around a line.
const MARGIN: Letters = Letters(0.5);
/// A shorter line is a heading or a number, with too few words to vouch for each other.
const SHORTEST_SKIMMED: Letters = Letters(30.0);

pub(crate) fn read(sheet: &Straightened, polyglot: &mut Polyglot) -> Result<Vec<TextLine>, Error> {
    let Some(strips) = sheet.strips() else { return polyglot.read(&sheet.text, Mode::Page) };
    let margin = MARGIN.at(sheet.letter);
    let mut lines = Vec::new();
    for strip in strips {
        lines.extend(match strip {
            Strip::Phrase(part) if part.width() >= SHORTEST_SKIMMED.at(sheet.letter) => {
                in_part(&sheet.text, part, margin, |line| polyglot.skim(line))?
            }
            Strip::Phrase(part) => polyglot.read_part(&sheet.text, part, margin, Mode::Line)?,
            Strip::Tall(part) => polyglot.read_part(&sheet.text, part, margin, Mode::Block)?,
        });
    }
    Ok(lines)
}
