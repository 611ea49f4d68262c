//! Figures that Tesseract misreads with confidence: raised ones, and a lone 1.

use image::imageops::{FilterType, replace, resize};
use image::{GrayImage, Luma};
use quire_document::{Error, push_raised};

use crate::polyglot::Polyglot;
use crate::sheet::{Straightened, crop};
use crate::tesseract::{Mode, TextLine, Word, confidence};
use crate::units::{PixelBox, Pixels};

/// A raised figure's height, and how far its foot is above the line, as shares of a plain one's height.
const RAISED_HEIGHT: std::ops::Range<f32> = 0.52..0.85;
const LEAST_RISE: f32 = 0.3;
/// Stops and commas are no taller.
const TALLEST_STOP: f32 = 0.45;
/// The usual width of a figure, as a share of its height.
const FIGURE_WIDTH: f32 = 0.74;
/// Signs with raised parts of their own.
const RAISED_SIGNS: [char; 5] = ['%', '‰', '½', '¼', '¾'];
/// A figure read with less confidence is in doubt.
const SURE_FIGURE: f32 = 0.7;
/// A mark that stands this much above a plain figure, as a share of its height, may end in a raised one.
const LEAST_OVERHANG: f32 = 0.12;
/// The ink of a plain figure is this wide, and a raised one is this tall, in the same unit.
const INK_WIDTH: f32 = 0.68;
const USUAL_RAISED_HEIGHT: f32 = 0.67;
/// The white around a levelled figure, and between its parts, as shares of its height.
const MARGIN: f32 = 0.5;
const GAP: f32 = 0.15;
/// The foot and flag of a 1 make it at least this wide, as a share of its height; a bar is thinner.
const NARROWEST_ONE: f32 = 0.28;

/// `marks` are the boxes of the line's blobs, from left to right.
pub(crate) fn mend(
    line: &mut TextLine,
    marks: &[PixelBox],
    counts_to_l: bool,
    sheet: &Straightened,
    polyglot: &mut Polyglot,
) -> Result<(), Error> {
    for index in 0..line.words.len() {
        // What is raised after a figure is often in no word's box.
        let next = line.words.get(index + 1).map(|word| word.bounds.left);
        let room = line.room_of(index..index + 1);
        let reach = line.words[index].bounds.right + room.height();
        let room = PixelBox { right: next.map_or(reach, |next| next.min(reach)), ..room };
        let own: Vec<PixelBox> =
            marks.iter().copied().filter(|mark| room.holds_center_of(mark)).collect();
        let baseline = line.baseline_at(room.center_x());
        // After a figure, `l` is litres.
        let may_be_letter = match index.checked_sub(1) {
            Some(before) => line.words[before].text.ends_with(char::is_numeric),
            None => counts_to_l,
        };
        let word = &mut line.words[index];
        restore_one(word, &own, may_be_letter);
        if word.text.starts_with(|first: char| first.is_ascii_digit())
            && !word.text.contains(RAISED_SIGNS)
        {
            read_raised(word, &own, baseline, sheet, polyglot)?;
        }
    }
    Ok(())
}

pub(crate) fn count_doubted(lines: &[TextLine]) -> usize {
    let is_doubted =
        |word: &&Word| word.confidence < SURE_FIGURE && word.text.contains(char::is_numeric);
    lines.iter().flat_map(|line| &line.words).filter(is_doubted).count()
}

fn doubt(word: &mut Word) {
    word.confidence = word.confidence.min(SURE_FIGURE / 2.0);
}

/// Tesseract reads a lone 1 as a bar, or as `l`.
fn restore_one(word: &mut Word, marks: &[PixelBox], may_be_letter: bool) {
    let is_stand_in = match word.text.trim_end_matches(['.', ',', ';', ':', ')']) {
        "|" => true,
        "l" => !may_be_letter,
        _ => false,
    };
    if is_stand_in && marks.first().is_some_and(|mark| mark.width() > mark.height() * NARROWEST_ONE)
    {
        word.text.replace_range(..1, "1");
    }
}

/// Whether a page counts a list in letters as far as `l)`.
pub(crate) fn counts_to_l(lines: &[TextLine]) -> bool {
    lines
        .iter()
        .filter_map(|line| line.words.first())
        .any(|word| matches!(word.text.as_str(), "k)" | "k." | "m)" | "m."))
}

/// Tesseract reads `18³` as `183` or `18°`, so the figure is read again on one level. If that
/// fails, the word is put in doubt.
fn read_raised(
    word: &mut Word,
    marks: &[PixelBox],
    baseline: Pixels,
    sheet: &Straightened,
    polyglot: &mut Polyglot,
) -> Result<(), Error> {
    let Some(height) = marks.first().map(PixelBox::height) else { return Ok(()) };
    let marks: Vec<PixelBox> = marks.iter().flat_map(|mark| parted(*mark, height, sheet)).collect();
    let is_lifted = |mark: &PixelBox| baseline - mark.bottom > height * LEAST_RISE;
    let is_raised_figure =
        |mark: &PixelBox| is_lifted(mark) && RAISED_HEIGHT.contains(&(mark.height() / height));
    let Some(start) = marks.iter().position(is_raised_figure) else { return Ok(()) };
    let end = start + marks[start..].iter().take_while(|mark| is_lifted(mark)).count();
    let is_stop = |mark: &PixelBox| mark.height() < height * TALLEST_STOP;
    if !marks[end..].iter().all(is_stop) && marks.len() > end + 1 {
        doubt(word);
        return Ok(());
    }
    let picture = levelled(sheet, &marks[..start], &marks[start..end], height);
    let raised: Vec<Word> =
        polyglot.read(&picture, Mode::Line)?.into_iter().flat_map(|line| line.words).collect();
    let all: String = raised.iter().map(|word| word.text.as_str()).collect();
    // Figures that touch are one mark.
    let plain_count = marks[..start]
        .iter()
        .map(|mark| (mark.width() / height / FIGURE_WIDTH).round().max(1.0) as usize)
        .sum();
    let plain: String = word.text.chars().take(plain_count).collect();
    let raised_text =
        all.strip_prefix(&plain).unwrap_or_default().replacen(['l', 'I', '|'], "1", 1);
    let is_figure = raised_text.starts_with(|first: char| first.is_ascii_digit())
        && raised_text.len() <= end - start + 1
        && raised_text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == ')');
    if !is_figure || !plain.chars().all(|letter| letter.is_ascii_digit()) {
        let is_ordinal = !raised_text.is_empty()
            && raised_text.chars().all(char::is_alphabetic)
            && word.text.contains(&raised_text);
        if !is_ordinal {
            doubt(word);
        }
        return Ok(());
    }
    let ending =
        word.text.chars().last().filter(|last| end < marks.len() && ".,;:)".contains(*last));
    word.text = plain;
    for letter in raised_text.chars() {
        push_raised(&mut word.text, letter);
    }
    word.text.extend(ending);
    word.confidence = confidence(&raised);
    Ok(())
}

/// A raised figure that touches the one before it makes one mark with it, which has no ink at its
/// lower right.
fn parted(mark: PixelBox, height: Pixels, sheet: &Straightened) -> Vec<PixelBox> {
    if mark.height() < height * (1.0 + LEAST_OVERHANG)
        || mark.width() < height * (INK_WIDTH + 2.0 * GAP)
    {
        return vec![mark];
    }
    let seam = mark.left + height * INK_WIDTH;
    let plain = PixelBox { top: mark.bottom - height, right: seam, ..mark };
    let raised = PixelBox { left: seam, bottom: mark.top + height * USUAL_RAISED_HEIGHT, ..mark };
    let below =
        PixelBox { left: seam + height * GAP, top: mark.bottom - height * LEAST_RISE, ..mark };
    let is_white = crop(&sheet.text, below, 0).pixels().all(|pixel| pixel[0] > u8::MAX / 2);
    if is_white { vec![plain, raised] } else { vec![mark] }
}

/// The raised marks at the plain ones' size, on their line. A digit that stands alone is misread.
fn levelled(
    sheet: &Straightened,
    plain: &[PixelBox],
    raised: &[PixelBox],
    height: Pixels,
) -> GrayImage {
    let rows = height.whole() as u32;
    let [plain, raised] = [plain, raised].map(|marks| {
        let part = crop(&sheet.text, PixelBox::around(marks.iter().copied()), 0);
        let columns = part.width() * rows / part.height().max(1);
        resize(&part, columns.max(1), rows, FilterType::Triangle)
    });
    let margin = (height * MARGIN).whole() as u32;
    let raised_left = margin + plain.width() + (height * GAP).whole() as u32;
    let width = raised_left + raised.width() + margin;
    let mut picture = GrayImage::from_pixel(width, rows + 2 * margin, Luma([u8::MAX]));
    replace(&mut picture, &plain, margin.into(), margin.into());
    replace(&mut picture, &raised, raised_left.into(), margin.into());
    picture
}
