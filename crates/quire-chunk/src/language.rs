//! Names the language of a page or chunk.

use std::cell::RefCell;
use std::collections::HashMap;

use quire_document::Lexicon;
use whatlang::{Detector, Lang};

/// More text than this hardly changes the answer, and costs time.
const SAMPLE_BYTES: usize = 1200;
/// ISO 639's code for text whose language cannot be told.
const UNDETERMINED: &str = "und";
/// Fewer ASCII words than this show no language clearly.
const FEWEST_TELLING_WORDS: usize = 8;
/// Running English has about twice this share of its telling words, and a quoted title gives less.
const LEAST_ENGLISH_PERCENT: usize = 8;
const FEWEST_ENGLISH_WORDS: usize = 3;

pub struct Languages<'text> {
    expected: Detector,
    /// A page and its first chunk often start with the same sample.
    answers: RefCell<HashMap<&'text str, &'static str>>,
}

impl<'text> Languages<'text> {
    /// `codes` are ISO 639-3. Polish and English are always expected.
    pub fn expecting(codes: &[String]) -> Self {
        let named = codes.iter().filter_map(Lang::from_code);
        let expected = Detector::with_allowlist(named.chain([Lang::Eng, Lang::Pol]).collect());
        Self { expected, answers: RefCell::default() }
    }

    /// Any language that the text shows clearly, else the likeliest of those expected.
    pub fn detect(&self, text: &'text str) -> &'static str {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        self.answers.borrow_mut().entry(sample).or_insert_with(|| {
            let clear = needs_every_language(sample).then(|| whatlang::detect(sample)).flatten();
            let found =
                clear.filter(whatlang::Info::is_reliable).or_else(|| self.expected.detect(sample));
            found.map_or(UNDETERMINED, |found| found.lang().code())
        })
    }
}

/// Whether it is worth trying every language, which costs far more than trying those expected.
fn needs_every_language(sample: &str) -> bool {
    let mut words = 0;
    let mut english = 0;
    for word in sample.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
    {
        words += 1;
        english += usize::from(
            Lexicon::ENGLISH.telling_words.iter().any(|known| known.eq_ignore_ascii_case(word)),
        );
    }
    let is_english =
        english >= FEWEST_ENGLISH_WORDS && english * 100 >= words * LEAST_ENGLISH_PERCENT;
    !is_english && (words >= FEWEST_TELLING_WORDS || !sample.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_text_gets_an_expected_language_and_clear_text_its_own() {
        let languages = Languages::expecting(&["eng".into()]);
        assert_eq!(languages.detect("Czynsz jest płatny z góry."), "pol");
        assert_eq!(languages.detect("The rent is paid in advance."), "eng");
        assert_eq!(languages.detect("12,50 | 7%"), "und");
        let german = "Die Miete ist monatlich im Voraus zu zahlen, und der Mieter trägt die Kosten für Heizung und Wasser.";
        assert_eq!(languages.detect(german), "deu");
        let quoting = format!("{german} Siehe „The Law and the Lease“. {german} {german}");
        assert_eq!(Languages::expecting(&[]).detect(&quoting), "deu");
        assert_eq!(languages.detect("Σύμβαση μίσθωσης"), "ell");
    }
}
