//! Recognises a picture with Tesseract, drops what is illegible, and corrects known misreadings.

use quire_document::Error;
use quire_layout::ShapeKind;

use crate::polyglot::Polyglot;
use crate::recognised::RecognisedText;
use crate::sheet::{Straightened, rows_in};
use crate::tesseract::{TextLine, Word, confidence};
use crate::units::Pixels;
use crate::{Sheet, figures, second_look, section_sign, upright};

/// A line read with less confidence is a stamp, handwriting or dirt.
const LEGIBLE_LINE: f32 = 0.3;
/// What lies in a photograph, or is as short as a speck's reading, must be this sure to be text.
const SURE_LINE: f32 = 0.6;
const MOST_SPECK_SIGNS: usize = 3;
/// A disc fills 0.79 of its box, and no letter does.
const SOLID_SHARE: f32 = 0.74;
/// Gives the sheet as it was straightened for reading, and its text.
pub(crate) fn read(
    sheet: &Sheet,
    languages: &[String],
    polyglot: &mut Polyglot,
) -> Result<(Straightened, RecognisedText), Error> {
    let (sheet, mut lines) = upright::read(sheet, polyglot)?;
    for line in &mut lines {
        line.words.retain(|word| has_ink(word, &sheet));
    }
    lines.retain(|line| !line.words.is_empty());

    let unfiltered_confidence = confidence(lines.iter().flat_map(|line| &line.words));
    let mut illegible = 0;
    lines.retain(|line| {
        let in_photograph = sheet
            .shapes
            .iter()
            .any(|shape| shape.kind == ShapeKind::Image && shape.bounds.contains(&line.bounds()));
        let signs = || line.words.iter().flat_map(|word| word.text.chars());
        let is_speck = signs().count() <= MOST_SPECK_SIGNS && !signs().any(char::is_numeric);
        let least = if in_photograph || is_speck { SURE_LINE } else { LEGIBLE_LINE };
        let is_legible = confidence(&line.words) >= least;
        illegible += usize::from(
            !is_legible && !in_photograph && line.bounds().width() > sheet.letter * 3.0,
        );
        is_legible
    });

    lines.extend(second_look::read(&sheet, &lines, polyglot)?);
    let counts_to_l = figures::counts_to_l(&lines);
    for line in lines.iter_mut().filter(|line| !line.is_turned) {
        let marks = sheet.marks_in(line.bounds().grown(sheet.letter, Pixels::ZERO));
        for word in &mut line.words {
            if is_solid_mark(word, &sheet) {
                word.text = "•".to_owned();
            }
        }
        section_sign::restore(line, &marks, &sheet);
        figures::mend(line, &marks, counts_to_l, &sheet, polyglot)?;
    }

    let text = lines.iter().map(TextLine::text).collect::<Vec<_>>().join("\n");
    let known_share = polyglot.dictionaries.known_share(&text, languages, polyglot.tools);
    let extra_turns = sheet.extra_turns;
    Ok((
        sheet,
        RecognisedText { extra_turns, lines, illegible, unfiltered_confidence, known_share },
    ))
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
