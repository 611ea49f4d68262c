//! Names the language of a page or chunk.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use quire_document::Lexicon;
use whatlang::{Detector, Info, Lang};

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
    document: &'text str,
    /// The language of the whole document, judged when a passage does not show its own.
    of_document: OnceCell<&'static str>,
    /// A page and its first chunk often start with the same sample.
    answers: RefCell<HashMap<&'text str, &'static str>>,
}

impl<'text> Languages<'text> {
    /// `codes` are ISO 639-3. Polish and English are always expected.
    pub fn expecting(codes: &[String]) -> Self {
        let named = codes.iter().filter_map(Lang::from_code);
        let expected = Detector::with_allowlist(named.chain([Lang::Eng, Lang::Pol]).collect());
        Self { expected, document: "", of_document: OnceCell::new(), answers: RefCell::default() }
    }

    /// For the passages of one document.
    #[must_use]
    pub fn within(self, document: &'text str) -> Self {
        Self { document, ..self }
    }

    /// Any language that the text shows clearly, else the likeliest of those expected.
    pub fn detect(&self, text: &'text str) -> &'static str {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        self.answers.borrow_mut().entry(sample).or_insert_with(|| self.judge(sample))
    }

    fn judge(&self, sample: &str) -> &'static str {
        let is_telling = |found: &Info| {
            found.is_reliable()
                || has_own_marks(sample, found.lang())
                || self.of_document() == UNDETERMINED
        };
        self.likeliest(sample)
            .filter(is_telling)
            .map_or_else(|| self.of_document(), |found| found.lang().code())
    }

    fn likeliest(&self, sample: &str) -> Option<Info> {
        let clear = needs_every_language(sample).then(|| whatlang::detect(sample)).flatten();
        clear.filter(Info::is_reliable).or_else(|| self.expected.detect(sample))
    }

    /// It is judged from its start, middle and end.
    fn of_document(&self) -> &'static str {
        const PARTS: usize = 4;
        let document = self.document;
        let part = |index: usize| {
            let rest = &document[document.floor_char_boundary(document.len() / PARTS * index)..];
            &rest
                [..rest.floor_char_boundary((SAMPLE_BYTES / PARTS).min(document.len() / PARTS + 1))]
        };
        self.of_document.get_or_init(|| {
            let found = self.likeliest(&(0..PARTS).map(part).collect::<String>());
            found.map_or(UNDETERMINED, |found| found.lang().code())
        })
    }
}

/// However short, a text with these letters is Polish, and one with these words is English.
fn has_own_marks(sample: &str, language: Lang) -> bool {
    match language {
        Lang::Pol => sample.contains(['ą', 'ę', 'ł', 'ż', 'ś', 'ź', 'ć', 'ń']),
        Lang::Eng => sample
            .split(' ')
            .filter(|word| {
                Lexicon::ENGLISH.telling_words.iter().any(|known| known.eq_ignore_ascii_case(word))
            })
            .nth(1)
            .is_some(),
        _ => false,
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

    #[test]
    fn a_passage_that_shows_no_language_has_its_documents() {
        let polish = "Najemca płaci czynsz z góry, do dziesiątego dnia każdego miesiąca, na rachunek wynajmującego.";
        let languages = Languages::expecting(&[]).within(polish);
        for short in ["12,50 | 7%", "Status: OK", "Model XT"] {
            assert_eq!(languages.detect(short), "pol", "{short}");
        }
        assert_eq!(languages.detect("The rent is paid in advance to the owner."), "eng");
    }
}
