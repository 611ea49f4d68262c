//! A word that counts, such as `3.2.`, `4a)`, `(iv)` or `[12]`, and the ways to read it.

use quire_document::is_raised;

use super::number::Number;
use super::roman::{is_roman_digit, roman};

/// What an amendment inserted has at most this many letters after its number, as in `4zb)`.
const MOST_INSERTED_LETTERS: usize = 2;

/// In the order in which clauses usually nest, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Punctuation {
    /// `1.`
    Stop,
    /// `1)`
    Bracket,
    /// `(1)`
    Brackets,
    /// `[1]`
    SquareBrackets,
}

#[derive(Clone, Copy)]
pub(super) struct Enumerator<'a> {
    /// The word without its punctuation.
    pub body: &'a str,
    pub punctuation: Option<Punctuation>,
}

impl<'a> Enumerator<'a> {
    pub fn of(word: &'a str) -> Self {
        let (body, punctuation) = match word.as_bytes() {
            [b'(', .., b')'] => (1..word.len() - 1, Punctuation::Brackets),
            [b'[', .., b']'] => (1..word.len() - 1, Punctuation::SquareBrackets),
            [.., b')'] => (0..word.len() - 1, Punctuation::Bracket),
            [.., b'.'] => (0..word.len() - 1, Punctuation::Stop),
            _ => return Self { body: word, punctuation: None },
        };
        Self { body: &word[body], punctuation: Some(punctuation) }
    }

    /// The number of `3.2a` or `A.2`, and the insertion after it.
    pub fn decimal(self) -> Option<(Number, &'a str)> {
        let digits = self.body.trim_end_matches(is_insertion_letter);
        let number = Number::decimal(digits)?;
        let insertion = &self.body[digits.len()..];
        is_insertion(insertion).then_some((number, insertion))
    }

    pub fn roman(self) -> Option<u16> {
        roman(self.body)
    }

    /// A letter's place in the alphabet, from 1, and the insertion after it.
    pub fn letter(self) -> Option<(u16, &'a str)> {
        let place = |letter: u8| u16::from(letter.to_ascii_lowercase() - b'a') + 1;
        // Polish lists have an `ł)` between `l)` and `m)`.
        if matches!(self.body, "ł" | "Ł") {
            return Some((place(b'l'), self.body));
        }
        let first = self.body.bytes().next().filter(u8::is_ascii_alphabetic)?;
        let insertion = &self.body[1..];
        is_insertion(&insertion.to_ascii_lowercase()).then_some((place(first), insertion))
    }

    pub fn is_in_figures(self) -> bool {
        self.body.starts_with(|letter: char| letter.is_ascii_digit())
    }

    pub fn is_in_capitals(self) -> bool {
        self.body.starts_with(char::is_uppercase)
    }
}

/// A label without the footnote mark that follows its punctuation: `2.⁵⁾` gives `2.`
pub(super) fn without_note_mark(word: &str) -> &str {
    // Marks may be numerals, and several may stand in a row: `2.⁵⁾,⁶⁾`.
    let is_in_marks =
        |letter| is_raised(letter) || is_roman_digit(letter) || "),⁾".contains(letter);
    let after_stop = word.trim_end_matches(is_in_marks);
    if word.ends_with([')', '⁾']) && after_stop.ends_with('.') {
        return after_stop;
    }
    let unmarked = word.trim_end_matches([')', '⁾']).trim_end_matches(is_raised);
    if unmarked.ends_with(['.', ')']) { unmarked } else { word }
}

fn is_insertion_letter(letter: char) -> bool {
    letter.is_ascii_lowercase() || is_raised(letter)
}

fn is_insertion(text: &str) -> bool {
    text.chars().all(is_insertion_letter)
        && text.chars().filter(char::is_ascii_lowercase).count() <= MOST_INSERTED_LETTERS
}
