//! The label of a clause, such as `§ 2¹.`, `4a)`, `(iv)` or `3.2`, as a place in a sequence.

use quire_document::is_raised;

use super::enumerator::{Enumerator, Punctuation, without_note_mark};
use super::number::Number;
use super::sentence::starts_in_lower_case;

/// Enough for `10.10.10.10.10.`, or for a raised insertion and a footnote mark.
const LONGEST_LABEL_BYTES: usize = 24;
/// Lists stop short of `xl`, so that `l` is always a letter.
const HIGHEST_ROMAN: u16 = 39;

/// In the order in which clauses usually nest, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Numbering {
    SectionSign,
    UpperRoman,
    UpperLetter,
    Number,
    Letter,
    Roman,
}

/// Ordered from the outermost, by numbering and then by punctuation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClauseKind {
    pub numbering: Numbering,
    punctuation: Punctuation,
}

#[derive(Clone, Debug)]
pub(crate) struct ClauseLabel {
    /// As printed, without a final full stop.
    pub cited: String,
    pub kind: ClauseKind,
    number: Number,
    /// The `a` of `4a)` and the `¹` of `§ 2¹`, which mark a clause that an amendment put in.
    insertion: String,
}

impl ClauseLabel {
    /// The ways to read the label that `text` starts with: `(i)` is a letter or a Roman numeral.
    pub fn readings(text: &str) -> Vec<Self> {
        // The footnote mark of a run-in heading may be left before the first label.
        let after_mark = text.trim_start_matches(is_raised).strip_prefix([')', '⁾']);
        let text = after_mark.map_or(text, str::trim_start);
        // Consolidated statutes bracket the wording that is about to go, or to come.
        let text = text.trim_start_matches(['[', '<']);
        let after_sign = text.strip_prefix('§').map(str::trim_start);
        let has_sign = after_sign.is_some();
        let text = after_sign.unwrap_or(text);
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if word.len() > LONGEST_LABEL_BYTES {
            return Vec::new();
        }
        let word = without_note_mark(word);
        let enumerator = Enumerator::of(word);
        let punctuation = match enumerator.punctuation {
            Some(punctuation) => punctuation,
            None if (has_sign || word.contains('.')) && !starts_in_lower_case(rest) => {
                Punctuation::Stop
            }
            None => return Vec::new(),
        };

        let cited = word.trim_end_matches('.');
        let label = |numbering, number, insertion: &str| Self {
            cited: if has_sign { format!("§ {cited}") } else { cited.to_owned() },
            kind: ClauseKind { numbering, punctuation },
            number,
            insertion: insertion.to_owned(),
        };
        if enumerator.is_in_figures() {
            let numbering = if has_sign { Numbering::SectionSign } else { Numbering::Number };
            // A part that starts with a zero is of a date or an amount.
            let has_zero = enumerator.body.split('.').any(|part| part.starts_with('0'));
            let decimal = enumerator.decimal().filter(|_| !has_zero);
            return Vec::from_iter(
                decimal.map(|(number, insertion)| label(numbering, number, insertion)),
            );
        }
        if has_sign {
            return Vec::new();
        }

        let (as_letter, as_roman) = if enumerator.is_in_capitals() {
            (Numbering::UpperLetter, Numbering::UpperRoman)
        } else {
            (Numbering::Letter, Numbering::Roman)
        };
        let roman = enumerator.roman().filter(|value| *value <= HIGHEST_ROMAN);
        let roman = roman.map(|value| label(as_roman, Number::of(value), ""));
        // Two letters before a full stop are an abbreviation, and `ii` is no insertion after `i`.
        let may_be_inserted = punctuation != Punctuation::Stop && roman.is_none();
        let letter = enumerator
            .letter()
            .filter(|(_, insertion)| insertion.is_empty() || may_be_inserted)
            .map(|(place, insertion)| label(as_letter, Number::of(place), insertion));
        roman.into_iter().chain(letter).collect()
    }

    pub fn is_first(&self) -> bool {
        self.number.last_part() == 1 && self.insertion.is_empty()
    }

    /// Whether its number has several parts, as `3.2` has.
    pub fn has_outer_parts(&self) -> bool {
        self.number.depth() > 1
    }

    /// Whether both could stand in one list.
    pub fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.number.outer_parts() == other.number.outer_parts()
    }

    /// Whether no label is missing between `previous` and this one.
    pub fn follows(&self, previous: &Self) -> bool {
        let own = self.number.last_part();
        let before = previous.number.last_part();
        let is_next = if self.insertion.is_empty() {
            own == before + 1
        } else {
            own == before && self.insertion != previous.insertion
        };
        is_next && self.is_like(previous)
    }

    /// Whether this is `3.2` and `outer` is `3.`.
    pub fn extends(&self, outer: &Self) -> bool {
        self.kind == outer.kind && self.number.outer_parts() == outer.number.parts()
    }

    /// Whether it could be a person's initial.
    pub fn is_like_an_initial(&self) -> bool {
        let ClauseKind { numbering, punctuation } = self.kind;
        punctuation == Punctuation::Stop
            && !matches!(numbering, Numbering::SectionSign | Numbering::Number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cited(text: &str) -> Vec<String> {
        ClauseLabel::readings(text).into_iter().map(|label| label.cited).collect()
    }

    #[test]
    fn a_label_is_cited_with_its_insertion_and_without_its_footnote_mark() {
        assert_eq!(cited("§ 2¹.⁵⁾ Zmiana"), ["§ 2¹"]);
        assert_eq!(cited("1¹) adres"), ["1¹)"]);
        assert_eq!(cited("4zb)⁷) termin"), ["4zb)"]);
        assert_eq!(cited("(i) by sea").len(), 2);
        assert!(cited("01.05. Święto").is_empty());
    }
}
