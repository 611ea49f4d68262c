//! Where a sentence ends.

use quire_document::Lexicon;

use super::roman::is_roman;

/// Chinese and Japanese put no space after these.
pub const IDEOGRAPHIC_STOPS: [char; 3] = ['。', '！', '？'];
const STOPS: [char; 5] = ['.', '!', '?', '…', ':'];
/// These may follow a sentence's stop.
const CLOSING_MARKS: [char; 9] = ['"', '\'', '”', '’', '»', '«', ')', ']', '⁾'];

/// Whether a text ends as a sentence does, or in a colon.
pub fn ends_sentence(text: &str) -> bool {
    split_stop(text).is_some()
}

/// Whether running text has one sentence end with `word` and another start with `next`.
/// `may_be_label` says that `word` is among the first of its sentence, where a number is a label.
pub fn is_sentence_break(word: &str, next: &str, may_be_label: bool) -> bool {
    let Some((stem, stop)) = split_stop(word) else { return false };
    if starts_in_lower_case(next) {
        return false;
    }
    if stop != '.' {
        return stop != ':';
    }
    let stem = stem.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let is_number = |part: &str| {
        part.bytes().all(|byte| byte.is_ascii_digit())
            || is_roman(part) && part.starts_with(char::is_uppercase)
    };
    // Markdown may have a backslash before the stop.
    if stem.split(['.', '\\']).all(is_number) {
        return !may_be_label;
    }
    // "2024 r." closes many a Polish sentence. Other lone letters are initials, as in "e.g."
    let last_part = stem.rsplit('.').next().unwrap_or(stem);
    let is_initial =
        last_part.chars().count() == 1 && (stem != "r" || !next.starts_with(char::is_uppercase));
    !is_initial && stem != "m.in" && !is_abbreviation(stem)
}

/// What stands before a text's final stop, and that stop.
fn split_stop(text: &str) -> Option<(&str, char)> {
    let is_raised_figure = |letter: char| letter.is_numeric() && !letter.is_ascii();
    let text =
        text.trim_end_matches(|letter| CLOSING_MARKS.contains(&letter) || is_raised_figure(letter));
    let stop = text.chars().next_back()?;
    let is_stop = STOPS.contains(&stop) || IDEOGRAPHIC_STOPS.contains(&stop);
    is_stop.then(|| (&text[..text.len() - stop.len_utf8()], stop))
}

pub(crate) fn is_abbreviation(stem: &str) -> bool {
    Lexicon::has(|lexicon| lexicon.abbreviations, &stem.to_lowercase())
}

pub(crate) fn starts_in_lower_case(text: &str) -> bool {
    text.chars().find(|letter| letter.is_alphanumeric()).is_some_and(char::is_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closing_marks_and_footnote_marks_may_follow_a_stop() {
        for word in ["holds.", "holds.”", "holds.¹²", "holds?³⁾"] {
            assert!(ends_sentence(word) && is_sentence_break(word, "It", false), "{word}");
        }
        assert!(!ends_sentence("m²"));
    }

    #[test]
    fn a_colon_or_an_abbreviation_may_end_a_block_but_breaks_no_running_text() {
        for word in ["follows:", "art.", "J."] {
            assert!(ends_sentence(word) && !is_sentence_break(word, "It", false), "{word}");
        }
    }
}
