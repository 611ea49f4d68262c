//! Reads in several languages for little more than the cost of one. Tesseract itself would read a
//! whole line again in each language if one word of it is in doubt; here only that word is.

use image::GrayImage;
use quire_document::Error;

use crate::Tools;
use crate::dictionary::Dictionaries;
use crate::preprocess::{crop, narrowed};
use crate::tesseract::{Mode, Tesseract, TextLine, Word, confidence};
use crate::units::{PixelBox, Pixels};

/// A word read with this confidence stands, even if the dictionary lacks it.
const SURE_WORD: f32 = 0.92;
/// A dictionary's word, or a number, stands with this confidence.
const SURE_KNOWN_WORD: f32 = 0.75;
/// A reading gains this much confidence if all its words are in the dictionary.
const KNOWN_BONUS: f32 = 0.25;
/// Another language must read a word this much better to be taken.
const SWITCH_MARGIN: f32 = 0.05;
/// A long line is narrowed to this share of its width. At two thirds, Tesseract starts to misread digits.
const NARROWED_WIDTH: f32 = 0.75;
/// The margin around the words that are read again, as a share of their line's height.
const MARGIN_SHARE: f32 = 0.3;

/// Tesseract with one language.
pub(crate) struct LanguageEngine {
    language: String,
    tesseract: Tesseract,
}

impl LanguageEngine {
    /// Gives the engines in the order in which they read. English is last, since it would be sure of
    /// words whose accents it had dropped.
    pub fn load_all(tools: &Tools, languages: &[String]) -> Result<Vec<Self>, Error> {
        let mut languages = languages.to_vec();
        languages.sort_by_key(|language| language == "eng");
        let load = |language: String| {
            Ok(Self { tesseract: Tesseract::new(&tools.tessdata, &language)?, language })
        };
        languages.into_iter().map(load).collect()
    }
}

pub(crate) struct MultilingualOcr<'a> {
    /// There is at least one. The first reads everything, and the others only doubtful words.
    pub engines: &'a mut [LanguageEngine],
    pub dictionaries: &'a mut Dictionaries,
    pub tools: &'a Tools,
    pub progress: &'a mut dyn FnMut(),
}

impl MultilingualOcr<'_> {
    pub fn read(&mut self, image: &GrayImage, mode: Mode) -> Result<Vec<TextLine>, Error> {
        let mut lines = self.engines[0].tesseract.read(image, mode, self.progress)?;
        if self.engines.len() > 1 {
            self.reread_doubtful(1, image, &mut lines)?;
        }
        Ok(lines)
    }

    /// Reads a line narrowed, since Tesseract's time goes with a line's length. The words that it
    /// then doubts are read again at their full width.
    pub fn read_narrowed(&mut self, line: &GrayImage) -> Result<Vec<TextLine>, Error> {
        let narrow = narrowed(line, NARROWED_WIDTH);
        let mut lines = self.engines[0].tesseract.read(&narrow, Mode::Line, self.progress)?;
        for line in &mut lines {
            line.widen(NARROWED_WIDTH.recip());
        }
        self.reread_doubtful(0, line, &mut lines)?;
        Ok(lines)
    }

    /// Reads the doubtful words again with each engine from `first` on.
    fn reread_doubtful(
        &mut self,
        first: usize,
        image: &GrayImage,
        lines: &mut [TextLine],
    ) -> Result<(), Error> {
        for line in lines.iter_mut().filter(|line| !line.is_turned) {
            line.words = self.reread_line(first, image, line)?;
        }
        Ok(())
    }

    /// Reads a part of an image, with a white margin. The boxes are those of the whole.
    pub fn read_part(
        &mut self,
        image: &GrayImage,
        part: PixelBox,
        margin: Pixels,
        mode: Mode,
    ) -> Result<Vec<TextLine>, Error> {
        in_part(image, part, margin, |picture| self.read(picture, mode))
    }

    fn reread_line(
        &mut self,
        first_engine: usize,
        image: &GrayImage,
        line: &TextLine,
    ) -> Result<Vec<Word>, Error> {
        let doubts: Vec<bool> = line.words.iter().map(|word| self.is_in_doubt(word)).collect();
        let mut words = Vec::new();
        let mut start = 0;
        for run in doubts.chunk_by(|a, b| a == b) {
            let range = start..start + run.len();
            start = range.end;
            let own = &line.words[range.clone()];
            if run[0] {
                words.extend(self.best_reading(first_engine, image, line.extent_of(range), own)?);
            } else {
                words.extend_from_slice(own);
            }
        }
        Ok(words)
    }

    fn is_in_doubt(&mut self, word: &Word) -> bool {
        if word.confidence >= SURE_WORD {
            return false;
        }
        let has_letters = word.text.chars().filter(|letter| letter.is_alphabetic()).count() > 2;
        word.confidence < SURE_KNOWN_WORD || has_letters && !self.is_known(0, word)
    }

    fn best_reading(
        &mut self,
        first_engine: usize,
        image: &GrayImage,
        extent: PixelBox,
        first: &[Word],
    ) -> Result<Vec<Word>, Error> {
        let margin = extent.height() * MARGIN_SHARE;
        let mut best = first.to_vec();
        let mut best_score = self.score(0, first) + SWITCH_MARGIN;
        for engine in first_engine..self.engines.len() {
            let tesseract = &mut self.engines[engine].tesseract;
            let lines = in_part(image, extent, margin, |picture| {
                tesseract.read(picture, Mode::Line, self.progress)
            })?;
            let words: Vec<Word> = lines.into_iter().flat_map(|line| line.words).collect();
            let score = self.score(engine, &words);
            if score > best_score
                && !is_much_shorter(&words, first)
                && !self.drops_accents(first, &words)
            {
                best = words;
                best_score = score;
            }
        }
        Ok(best)
    }

    fn score(&mut self, engine: usize, words: &[Word]) -> f32 {
        let known = words.iter().filter(|word| self.is_known(engine, word)).count();
        confidence(words) + KNOWN_BONUS * known as f32 / words.len().max(1) as f32
    }

    fn is_known(&mut self, engine: usize, word: &Word) -> bool {
        self.dictionaries.knows(&word.text, &self.engines[engine].language, self.tools)
    }

    /// Whether `other` is `first` without its accents. A language that lacks an accented letter reads
    /// the plain one with confidence, and no dictionary can tell which is right in a name.
    fn drops_accents(&mut self, first: &[Word], other: &[Word]) -> bool {
        let is_accented = |letter: char| letter.is_alphabetic() && !letter.is_ascii();
        let strips = |own: &Word, other: &Word| {
            let mut pairs = own.text.chars().zip(other.text.chars());
            other.text.is_ascii()
                && own.text.chars().count() == other.text.len()
                && pairs.all(|(own, other)| own == other || is_accented(own))
        };
        let is_stripped = |own: &Word| other.iter().any(|other| strips(own, other));
        let mut accented = first.iter().filter(|own| own.text.contains(is_accented));
        accented.any(|own| {
            is_stripped(own) && (own.confidence >= SURE_KNOWN_WORD || self.is_known(0, own))
        })
    }
}

/// Gives `read` a part of an image, with a white margin, and moves what it reads into place.
pub(crate) fn in_part(
    image: &GrayImage,
    part: PixelBox,
    margin: Pixels,
    read: impl FnOnce(&GrayImage) -> Result<Vec<TextLine>, Error>,
) -> Result<Vec<TextLine>, Error> {
    let margin = margin.whole() as u32;
    let origin = |edge: Pixels| Pixels(edge.whole() as f32 - margin as f32);
    let mut lines = read(&crop(image, part, margin))?;
    for line in &mut lines {
        line.shift(origin(part.left), origin(part.top));
    }
    Ok(lines)
}

/// A reading may be surer only because it leaves out what is hard.
fn is_much_shorter(words: &[Word], first: &[Word]) -> bool {
    let length =
        |words: &[Word]| -> usize { words.iter().map(|word| word.text.chars().count()).sum() };
    length(words) * 5 < length(first) * 4
}
