//! Recognised words as the glyphs of a text layer, with the size and weight of their type.

use image::GrayImage;
use quire_layout::{Glyph, Space, Style, Tag};

use crate::sheet::rows_in;
use crate::tesseract::{TextLine, Word, confidence};

/// How far capitals and small letters rise, and tails fall, in a usual face. In ems.
const CAPITAL: f32 = 0.70;
const SMALL_LETTER: f32 = 0.48;
const ACCENTED_CAPITAL: f32 = 0.89;
const TAIL: f32 = 0.21;
/// The space that a word's first and last letters bring with them. In ems.
const BEARING: f32 = 0.05;
/// Sizes within this ratio of the page's usual one differ only by the error of measuring them.
const SAME_SIZE_RATIO: f32 = 1.14;
/// Strokes this many times as thick as the page's usual ones, for their size, are bold.
const BOLD_RATIO: f32 = 1.22;
/// Words read with less confidence have doubtful boxes too, and are taken to be in the usual type.
const SURE_RUN: f32 = 0.7;
/// A gap this wide ends a run of words in one type. In heights of a word.
const RUN_GAP: f32 = 2.5;

/// The words of one line that stand together, and their type. In pixels.
struct Run<'a> {
    line: &'a TextLine,
    words: &'a [Word],
    size: Option<f32>,
    stroke: f32,
}

pub(crate) struct Type<'a> {
    runs: Vec<Run<'a>>,
    /// The size of most of the text, in pixels.
    pub usual_size: f32,
    usual_stroke: f32,
}

impl<'a> Type<'a> {
    pub fn measure(lines: &'a [TextLine], sheet: &GrayImage, letter: f32) -> Self {
        let together = |a: &Word, b: &Word| {
            -a.bounds.overlap_x(&b.bounds) < RUN_GAP * a.bounds.height().max(letter)
        };
        let runs = lines
            .iter()
            .flat_map(|line| line.words.chunk_by(together).map(move |words| (line, words)));
        let run = |(line, words): (&'a TextLine, &'a [Word])| Run {
            line,
            words,
            size: median(
                words
                    .iter()
                    .filter_map(|word| Some((size(word, line.is_turned)?, word.text.len()))),
            ),
            stroke: median(words.iter().map(|word| (stroke(word, sheet), word.text.len())))
                .unwrap_or_default(),
        };
        let runs: Vec<Run> = runs.map(run).collect();
        let length = |run: &Run| run.words.iter().map(|word| word.text.len()).sum();
        let usual_size = median(runs.iter().filter_map(|run| Some((run.size?, length(run)))))
            .unwrap_or(letter / SMALL_LETTER);
        let usual_stroke =
            median(runs.iter().map(|run| (run.stroke, length(run)))).unwrap_or_default();
        Self { runs, usual_size, usual_stroke }
    }

    /// `scale` is the points in a pixel.
    pub fn glyphs(&self, scale: f32) -> Vec<Glyph> {
        let mut glyphs = Vec::new();
        for Run { line, words, size, stroke } in &self.runs {
            let letters: usize = words
                .iter()
                .map(|word| word.text.chars().filter(|l| l.is_alphanumeric()).count())
                .sum();
            // A few letters give only a rough measure.
            let doubt = 1.0 + 0.6 / (letters as f32).max(1.0);
            let is_sure = confidence(*words) >= SURE_RUN;
            let ratio = size.filter(|_| is_sure).map_or(1.0, |size| size / self.usual_size);
            let ratio =
                if ratio.max(ratio.recip()) < SAME_SIZE_RATIO * doubt { 1.0 } else { ratio };
            let size = self.usual_size * ratio;
            let style = Style {
                size: (size * scale * 2.0).round().max(1.0) / 2.0,
                bold: is_sure
                    && *stroke > BOLD_RATIO * doubt.sqrt() * self.usual_stroke * ratio.powf(0.7),
                ..Style::default()
            };
            let baseline = line
                .baseline_at(words[0].bounds.left.midpoint(words[words.len() - 1].bounds.right));
            for word in *words {
                let bounds = word.bounds.grown(BEARING * size, BEARING * size);
                let length = if line.is_turned { bounds.height() } else { bounds.width() };
                let advance = length / word.text.chars().count() as f32;
                let mut letters: Vec<char> = word.text.chars().collect();
                // A text layer has its glyphs as they stand, from left to right.
                if word.text.contains(quire_layout::is_right_to_left) {
                    letters.reverse();
                }
                glyphs.extend(letters.into_iter().enumerate().map(|(index, letter)| {
                    let along = advance * index as f32;
                    let (x, y, angle) = match line.is_turned {
                        true => (line.bounds().right - TAIL * size, bounds.bottom - along, 270),
                        false => (bounds.left + along, baseline, 0),
                    };
                    let space_before = if index == 0 { Space::Written } else { Space::None };
                    Glyph {
                        letter,
                        x: x * scale,
                        y: y * scale,
                        advance: advance * scale,
                        angle,
                        space_before,
                        style,
                        tag: Tag::None,
                    }
                }));
            }
        }
        glyphs
    }
}

/// From a word's height, and how high and low its letters reach. Signs alone tell nothing.
fn size(word: &Word, is_turned: bool) -> Option<f32> {
    let rise = |letter: char| match letter {
        'Ł' => CAPITAL,
        _ if letter.is_uppercase() && !letter.is_ascii() && !"ĄĘ".contains(letter) => {
            ACCENTED_CAPITAL
        }
        _ if "acegmnopqrsuvwxyząę.,:;-–".contains(letter) => SMALL_LETTER,
        't' => SMALL_LETTER.midpoint(CAPITAL),
        _ => CAPITAL,
    };
    let fall = |letter: char| match letter {
        _ if "gjpqyąęĄĘ()[]/§@".contains(letter) => TAIL,
        ',' | ';' | '„' | 'Q' => TAIL * 0.65,
        _ => 0.0,
    };
    let most = |reach: &dyn Fn(char) -> f32| word.text.chars().map(reach).fold(0.0, f32::max);
    let height = if is_turned { word.bounds.width() } else { word.bounds.height() };
    word.text.contains(char::is_alphanumeric).then(|| height / (most(&rise) + most(&fall)))
}

/// The mean width of a word's strokes: their ink over half of their outline.
fn stroke(word: &Word, sheet: &GrayImage) -> f32 {
    let rows = rows_in(sheet, word.bounds.grown(2.0, 2.0));
    let (mut ink, mut outline) = (0, 1);
    for (row, below) in rows.clone().zip(rows.skip(1)) {
        for (pair, below) in row.windows(2).zip(below) {
            ink += u64::from(!pair[0]);
            outline += u64::from(pair[0].abs_diff(pair[1])) + u64::from(pair[0].abs_diff(*below));
        }
    }
    2.0 * ink as f32 / outline as f32
}

fn median(weighed: impl Iterator<Item = (f32, usize)>) -> Option<f32> {
    let mut weighed: Vec<_> = weighed.collect();
    weighed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (half, mut passed) =
        (weighed.iter().map(|(_, weight)| weight).sum::<usize>().div_ceil(2), 0);
    weighed.into_iter().find_map(|(value, weight)| {
        passed += weight;
        (passed >= half).then_some(value)
    })
}
