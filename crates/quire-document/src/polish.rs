//! Polish that has lost its letters, as it does to a wrong code page or to OCR in another language.

use crate::Lexicon;

const POLISH_LETTERS: &str = "ąćęłńśźżĄĆĘŁŃŚŹŻ";
/// No other language has both these spellings and its small words.
const DIGRAPHS: [&str; 4] = ["rz", "cz", "sz", "dz"];
/// Real Polish has a letter of its own in every third word, so this many words without one are no accident.
const FEWEST_WORDS: usize = 30;
/// Half of what running Polish has of each of the two signs.
const LEAST_SIGN_PERCENT: usize = 7;
/// A name or two may have kept theirs.
const MOST_ACCENTED_PERCENT: usize = 2;

/// How many words of a text show each sign.
#[derive(Default)]
struct WordCounts {
    all: usize,
    with_digraph: usize,
    telling: usize,
    accented: usize,
}

pub fn lacks_polish_letters(text: &str) -> bool {
    let mut counts = WordCounts::default();
    for word in text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        let has_digraph = word.contains('z') && DIGRAPHS.iter().any(|pair| word.contains(pair));
        let is_accented =
            !word.is_ascii() && word.contains(|letter| POLISH_LETTERS.contains(letter));
        counts.all += 1;
        counts.with_digraph += usize::from(has_digraph);
        counts.telling += usize::from(Lexicon::POLISH.telling_words.contains(&word));
        counts.accented += usize::from(is_accented);
    }
    counts.all >= FEWEST_WORDS
        && counts.with_digraph.min(counts.telling) * 100 >= counts.all * LEAST_SIGN_PERCENT
        && counts.accented * 100 <= counts.all * MOST_ACCENTED_PERCENT
}
