//! The passages that a law quotes from another, as it does to amend it.

use crate::Passage;

/// A quotation that has not closed after this many passages lost its closing mark.
const LONGEST_QUOTATION: usize = 600;
/// Each opening mark, with those that close it.
const PAIRS: [(char, &[char]); 5] =
    [('„', &['”', '“', '"']), ('“', &['”']), ('«', &['»']), ('‘', &['’']), ('"', &['"'])];

/// For each passage, whether it starts within a quotation that a colon announced.
pub(crate) fn quoted(passages: &[Passage]) -> Vec<bool> {
    let mut quoted = vec![false; passages.len()];
    let mut is_announced = false;
    let mut index = 0;
    while let Some(passage) = passages.get(index) {
        let length = if is_announced { length_of_quotation(&passages[index..]) } else { None };
        if let Some(length) = length {
            quoted[index..index + length].fill(true);
        }
        if passage.is_prose() {
            is_announced = passage.text.ends_with(':');
        }
        index += length.unwrap_or(1);
    }
    quoted
}

fn length_of_quotation(passages: &[Passage]) -> Option<usize> {
    let (opening, closing) = PAIRS.iter().find(|(mark, _)| passages[0].text.starts_with(*mark))?;
    let mut open = 0;
    for (index, passage) in passages.iter().enumerate().take(LONGEST_QUOTATION) {
        let mut before = ' ';
        let mut letters = passage.text.chars().peekable();
        while let Some(letter) = letters.next() {
            let starts_word = before.is_whitespace() || before == '(';
            let is_apostrophe = letters.peek().is_some_and(|next| next.is_alphabetic());
            if letter == *opening && starts_word {
                open += 1;
            } else if closing.contains(&letter) && !is_apostrophe {
                open -= 1;
            }
            before = letter;
        }
        if open <= 0 {
            return Some(index + 1);
        }
    }
    None
}
