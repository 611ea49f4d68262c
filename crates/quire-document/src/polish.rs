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
const MOST_SPELT_PERCENT: usize = 2;

pub fn lacks_polish_letters(text: &str) -> bool {
    let (mut words, mut digraphs, mut small, mut spelt) = (0, 0, 0, 0);
    for word in text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        words += 1;
        digraphs +=
            usize::from(word.contains('z') && DIGRAPHS.iter().any(|pair| word.contains(pair)));
        small += usize::from(Lexicon::POLISH.telling_words.contains(&word));
        spelt += usize::from(
            !word.is_ascii() && word.contains(|letter| POLISH_LETTERS.contains(letter)),
        );
    }
    words >= FEWEST_WORDS
        && digraphs.min(small) * 100 >= words * LEAST_SIGN_PERCENT
        && spelt * 100 <= words * MOST_SPELT_PERCENT
}
