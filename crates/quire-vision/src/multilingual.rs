//! Reads in several languages for little more than the cost of one. Tesseract itself would read a
//! whole line again in each language if one word of it is in doubt; here only that word is.

use image::GrayImage;
use quire_document::Error;

use crate::Tools;
use crate::dictionary::Dictionaries;
use crate::sheet::{crop, narrowed};
use crate::tesseract::{Mode, Tesseract, TextLine, Word, confidence};
use crate::units::{PixelBox, Pixels};

/// A word read with this confidence stands, even if the dictionary lacks it.
const SURE_WORD: f32 = 0.92;
/// A dictionary's word, or a figure, stands with this.
const SURE_KNOWN_WORD: f32 = 0.75;
/// What it adds to a reading's confidence that all its words are in the dictionary.
const KNOWN_BONUS: f32 = 0.25;
/// Another language must read a word this much better to be taken.
const SWITCH_MARGIN: f32 = 0.05;
/// A skimmed line's share of its width. At two thirds, Tesseract starts to mistake figures.
const SKIMMED_WIDTH: f32 = 0.75;
/// Room around the words that are read again, as a share of their line's height.
const MARGIN_SHARE: f32 = 0.3;

/// Tesseract with one language.
pub(crate) struct Monoglot {
    language: String,
    tesseract: Tesseract,
}

impl Monoglot {
    /// In the order in which they read. English is last, since it would be sure of words whose
    /// accents it had dropped.
    pub fn load_all(tools: &Tools, languages: &[String]) -> Result<Vec<Self>, Error> {
        let mut languages = languages.to_vec();
        languages.sort_by_key(|language| language == "eng");
        let load = |language: String| {
            Ok(Self { tesseract: Tesseract::new(&tools.tessdata, &language)?, language })
        };
        languages.into_iter().map(load).collect()
    }
}

pub(crate) struct Polyglot<'a> {
    /// At least one.
    pub readers: &'a mut [Monoglot],
    pub dictionaries: &'a mut Dictionaries,
    pub tools: &'a Tools,
    pub progress: &'a mut dyn FnMut(),
}

impl Polyglot<'_> {
    pub fn read(&mut self, image: &GrayImage, mode: Mode) -> Result<Vec<TextLine>, Error> {
        let mut lines = self.readers[0].tesseract.read(image, mode, self.progress)?;
        if self.readers.len() > 1 {
            self.ask_again(1, image, &mut lines)?;
        }
        Ok(lines)
    }

    /// Reads a line narrowed, since Tesseract's time goes with a line's length. The words that it
    /// then doubts are read again at their full width.
    pub fn skim(&mut self, line: &GrayImage) -> Result<Vec<TextLine>, Error> {
        let narrow = narrowed(line, SKIMMED_WIDTH);
        let mut lines = self.readers[0].tesseract.read(&narrow, Mode::Line, self.progress)?;
        for line in &mut lines {
            line.widen(SKIMMED_WIDTH.recip());
        }
        self.ask_again(0, line, &mut lines)?;
        Ok(lines)
    }

    /// Has the readers from the `first` on read the doubtful words.
    fn ask_again(
        &mut self,
        first: usize,
        image: &GrayImage,
        lines: &mut [TextLine],
    ) -> Result<(), Error> {
        for line in lines.iter_mut().filter(|line| !line.is_turned) {
            line.words = self.with_second_opinions(first, image, line)?;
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

    fn with_second_opinions(
        &mut self,
        first_reader: usize,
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
                words.extend(self.best_reading(first_reader, image, line.room_of(range), own)?);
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
        first_reader: usize,
        image: &GrayImage,
        room: PixelBox,
        first: &[Word],
    ) -> Result<Vec<Word>, Error> {
        let margin = room.height() * MARGIN_SHARE;
        let mut best = first.to_vec();
        let mut best_merit = self.merit(0, first) + SWITCH_MARGIN;
        for reader in first_reader..self.readers.len() {
            let tesseract = &mut self.readers[reader].tesseract;
            let lines = in_part(image, room, margin, |picture| {
                tesseract.read(picture, Mode::Line, self.progress)
            })?;
            let words: Vec<Word> = lines.into_iter().flat_map(|line| line.words).collect();
            let merit = self.merit(reader, &words);
            if merit > best_merit
                && !is_much_shorter(&words, first)
                && !self.drops_accents(first, &words)
            {
                best = words;
                best_merit = merit;
            }
        }
        Ok(best)
    }

    fn merit(&mut self, reader: usize, words: &[Word]) -> f32 {
        let known = words.iter().filter(|word| self.is_known(reader, word)).count();
        confidence(words) + KNOWN_BONUS * known as f32 / words.len().max(1) as f32
    }

    fn is_known(&mut self, reader: usize, word: &Word) -> bool {
        self.dictionaries.knows(&word.text, &self.readers[reader].language, self.tools)
    }

    /// A name is in no dictionary, and a language that lacks its letters is sure of it without them.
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
