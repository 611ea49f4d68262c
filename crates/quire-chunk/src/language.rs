//! Names the language of a page or chunk.

use whatlang::{Detector, Lang};

/// More text than this hardly changes the answer, and costs time.
const SAMPLE_BYTES: usize = 1200;
/// ISO 639's code for text whose language cannot be told.
const UNDETERMINED: &str = "und";

pub struct Languages {
    expected: Detector,
}

impl Languages {
    /// `codes` are ISO 639-3. Polish and English are always expected.
    pub fn expecting(codes: &[String]) -> Self {
        let named = codes.iter().filter_map(Lang::from_code);
        Self { expected: Detector::with_allowlist(named.chain([Lang::Eng, Lang::Pol]).collect()) }
    }

    /// Any language that the text shows clearly, else the likeliest of those expected.
    pub fn detect(&self, text: &str) -> &'static str {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let clear = whatlang::detect(sample).filter(whatlang::Info::is_reliable);
        clear
            .or_else(|| self.expected.detect(sample))
            .map_or(UNDETERMINED, |found| found.lang().code())
    }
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
    }
}
