//! Finds quoted words in our Markdown. How they are typed may differ; no letter or figure may.

use std::ops::Range;

use quire_document::{Shift, Text};

use crate::prose::{Sign, signs};

const QUOTATION_MARKS: &str = "\"'„“”‟‚‘’‛«»‹›";
const DASHES: &str = "‐‑‒–—―−";
/// From here on, scripts put no spaces between words.
const FIRST_UNSPACED_LETTER: char = '\u{2E80}';

#[derive(Clone, Debug)]
pub struct Quotation(String);

impl Quotation {
    /// `None` if there is nothing but markup and white space.
    pub fn new(words: &str) -> Option<Self> {
        let folded = folded(Text::from(words).as_str());
        (!folded.is_empty()).then_some(Self(folded))
    }

    /// The bytes of each place. A place neither starts nor ends inside a word or a figure.
    pub fn find_in(&self, markdown: &str) -> Vec<Range<usize>> {
        let text = folded(markdown);
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(start) = text[from..].find(&self.0).map(|at| from + at) {
            let end = start + self.0.len();
            from = text.ceil_char_boundary(start + 1);
            if is_boundary(&text, start) && is_boundary(&text, end) {
                found.push(start..end);
                from = end;
            }
        }
        in_markdown(found, markdown)
    }
}

/// Turns ranges of the folded text, in order, into ranges of the Markdown.
fn in_markdown(folded: Vec<Range<usize>>, markdown: &str) -> Vec<Range<usize>> {
    let mut places: Vec<Range<usize>> = Vec::with_capacity(folded.len());
    if folded.is_empty() {
        return places;
    }
    let mut at = 0;
    let mut start = 0;
    fold(markdown, |letter, bytes| {
        let Some(wanted) = folded.get(places.len()) else { return };
        if at == wanted.start {
            start = bytes.start;
        }
        at += letter.len_utf8();
        if at == wanted.end {
            places.push(start..bytes.end);
        }
    });
    places
}

fn folded(markdown: &str) -> String {
    let mut text = String::with_capacity(markdown.len());
    fold(markdown, |letter, _| text.push(letter));
    text
}

/// Gives each letter that counts, in lower case, with the bytes that it comes from.
fn fold(markdown: &str, mut keep: impl FnMut(char, &Range<usize>)) {
    let mut last_two = [' '; 2];
    let mut follows_gap = false;
    for sign in signs(markdown) {
        let letter = at_its_height(&sign);
        if sign.is_note_mark
            || (!letter.is_ascii_alphanumeric() && QUOTATION_MARKS.contains(letter))
        {
            continue;
        }
        if letter == ' ' {
            follows_gap = true;
            continue;
        }
        if follows_gap && are_joined(last_two, letter) {
            keep(' ', &sign.bytes);
        }
        follows_gap = false;
        last_two = [last_two[1], letter];
        match letter {
            _ if letter.is_ascii() => keep(letter.to_ascii_lowercase(), &sign.bytes),
            '…' => "...".chars().for_each(|dot| keep(dot, &sign.bytes)),
            _ if DASHES.contains(letter) => keep('-', &sign.bytes),
            _ => letter.to_lowercase().for_each(|lower| keep(lower, &sign.bytes)),
        }
    }
}

/// A raised digit stays raised, since `18³` is not `183`. All else that is raised or lowered is put
/// on the line, where people type it: `CO2`, `vmax`.
fn at_its_height(sign: &Sign) -> char {
    let unicode = Shift::of(sign.letter);
    let (shift, level) =
        unicode.map_or((sign.shift, sign.letter), |(shift, level)| (Some(shift), level));
    if shift == Some(Shift::Raised) && level.is_ascii_digit() {
        Shift::Raised.apply_to_figure(level)
    } else {
        level
    }
}

/// Whether `next` would carry on a word, or a figure such as `1,5`, were there no space before it.
fn are_joined([earlier, last]: [char; 2], next: char) -> bool {
    let is_spaced = |letter: char| letter.is_alphanumeric() && letter < FIRST_UNSPACED_LETTER;
    (is_spaced(last) && is_spaced(next)) || is_decimal_mark([earlier, last, next])
}

fn is_decimal_mark([before, mark, after]: [char; 3]) -> bool {
    before.is_ascii_digit() && matches!(mark, '.' | ',') && after.is_ascii_digit()
}

fn is_boundary(folded: &str, at: usize) -> bool {
    let mut before = folded[..at].chars().rev();
    let mut after = folded[at..].chars();
    let [last, earlier] = [(); 2].map(|()| before.next().unwrap_or(' '));
    let [next, later] = [(); 2].map(|()| after.next().unwrap_or(' '));
    !are_joined([earlier, last], next) && !is_decimal_mark([last, next, later])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(words: &str, markdown: &'a str) -> Vec<&'a str> {
        let places = Quotation::new(words).unwrap().find_in(markdown);
        places.into_iter().map(|bytes| &markdown[bytes]).collect()
    }

    #[test]
    fn typing_and_markup_may_differ() {
        for (words, place) in [
            ("ZAŻÓŁĆ  gęślą\njaźń", "Zażółć gęślą jaźń"),
            ("z\u{307}ółw", "żółw"),
            ("the \"Tenant's\" duty", "the „Tenant’s” duty"),
            ("2024. a *b* c_d", "2024\\. a \\*b\\* c\\_d"),
            ("2024\\. a", "2024\\. a"),
            ("§5 ust.2", "§ 5 ust. 2"),
            ("1990-1995", "1990–1995"),
            ("CO2 and CO₂", "CO₂ and CO₂"),
            ("vmax or v_{max} is", "v_{max} or v_{max} is"),
            ("(a)b of AT is", "(a)\\_{b} of A^{T} is"),
            ("art. 18³a", "art. 18³ᵃ"),
            ("art. 18³Q of", "art. 18^{3Q} of"),
            ("see the terms now", "see [the terms](https://example.org/a)[^3] now"),
            ("Rent one two", "Rent\n\n- one\n- two"),
            ("Rent ## Terms - one", "Rent\n\n## Terms\n\n- one"),
            ("Item Sum Rent 12", "Item | Sum |\n|---|---|\n| Rent | 12"),
            ("R&D <5 old", "R&amp;D</td><td colspan=\"2\">&lt;5 <del>old"),
        ] {
            assert_eq!(found(words, &format!("Before {place} after.")), [place], "{words}");
        }
    }

    #[test]
    fn no_letter_or_figure_may_differ() {
        for (words, text) in [
            ("zolw", "żółw"),
            ("5 000", "15 000"),
            ("rent is 100", "rent is 100,50"),
            ("50 zł", "100,50 zł"),
            ("1,5", "1, 5"),
            ("12", "| 1 | 2 |"),
            ("art. 183", "art. 18³"),
            ("art. 18", "art. 18³"),
            ("art. 183Q", "art. 18^{3Q}"),
            ("art. 181", "art. 18[^1]"),
            ("legal", "illegal"),
            ("is 5", "is -5"),
            ("is 5", "is > 5"),
        ] {
            assert_eq!(found(words, text), [""; 0], "{words}");
        }
    }

    #[test]
    fn every_place_is_found() {
        assert_eq!(found("a a", "ba a a, A A"), ["a a", "A A"]);
        assert!(Quotation::new(" „” ").is_none());
    }
}
