//! Raised and lowered text in Unicode, since 10³ is not 103 and Art. 12¹ is not Art. 121.

use crate::Lexicon;

/// More letters in a row are a word, which nobody could search for in Unicode's small letters.
const MOST_UNICODE_LETTERS: usize = 2;
/// These read the same at any height.
const NEUTRAL_SIGNS: &str = " ,–[]*∗†‡§¶®™©°′″'’\"”";

/// Each character that Unicode can raise or lower stands at the same place in both strings.
struct Alphabet {
    level: &'static str,
    shifted: &'static str,
}

/// Few fonts have Unicode's raised q.
const RAISED: Alphabet = Alphabet {
    level: "0123456789+-=()abcdefghijklmnoprstuvwxyz",
    shifted: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
};
const LOWERED: Alphabet = Alphabet {
    level: "0123456789+-=()aehijklmnoprstuvx",
    shifted: "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Raised,
    Lowered,
}

/// How a run of raised or lowered text is written.
pub(crate) enum Spelling {
    /// As it is, because its height says nothing, as in `1st`.
    Level,
    Unicode(String),
    /// In `^{…}` or `_{…}`.
    Braces,
}

impl Shift {
    /// The height and the ordinary form of one of Unicode's raised or lowered characters.
    pub fn of(letter: char) -> Option<(Self, char)> {
        // Most letters are in none of the blocks that have such characters.
        if !matches!(letter, '²' | '³' | '¹' | 'ʰ'..='ˣ' | 'ᵃ'..='ᶻ' | '⁰'..='ₜ' | 'ⱼ')
        {
            return None;
        }
        [Self::Raised, Self::Lowered].into_iter().find_map(|shift| {
            let Alphabet { level, shifted } = shift.alphabet();
            let place = shifted.chars().position(|known| known == letter)?;
            Some((shift, level.as_bytes()[place].into()))
        })
    }

    /// Unicode's form of a character at this height.
    pub fn apply(self, letter: char) -> Option<char> {
        let Alphabet { level, shifted } = self.alphabet();
        let letter = if letter == '−' { '-' } else { letter };
        shifted.chars().nth(level.find(letter)?)
    }

    /// As [`apply`](Self::apply) for a digit, a plus or a minus. Anything else stays as it is.
    pub fn apply_to_figure(self, letter: char) -> char {
        let is_of_figure = letter.is_ascii_digit() || matches!(letter, '+' | '-' | '−');
        self.apply(letter).filter(|_| is_of_figure).unwrap_or(letter)
    }

    /// What stands before the braces.
    pub fn sign(self) -> char {
        match self {
            Self::Raised => '^',
            Self::Lowered => '_',
        }
    }

    pub(crate) fn spelling(self, words: &str) -> Spelling {
        if self == Self::Raised
            && Lexicon::has(|lexicon| lexicon.raised_endings, &words.to_lowercase())
        {
            return Spelling::Level;
        }
        let mut letter_runs = words.split(|letter: char| !letter.is_alphabetic());
        if letter_runs.any(|run| run.chars().count() > MOST_UNICODE_LETTERS) {
            return Spelling::Braces;
        }
        // Authors often raise a sentence's punctuation together with the mark before it.
        let shifted = words.trim_end_matches(['.', ';', ':']);
        let spell = |(at, letter): (usize, char)| {
            let is_minus = at == 0 && letter == '–';
            let own = self.apply(if is_minus { '-' } else { letter });
            own.or(NEUTRAL_SIGNS.contains(letter).then_some(letter))
        };
        match shifted.char_indices().map(spell).collect::<Option<String>>() {
            Some(spelt) => Spelling::Unicode(spelt + &words[shifted.len()..]),
            None if words.contains(char::is_alphanumeric) => Spelling::Braces,
            None => Spelling::Level,
        }
    }

    fn alphabet(self) -> Alphabet {
        match self {
            Self::Raised => RAISED,
            Self::Lowered => LOWERED,
        }
    }
}

/// Adds a raised character. A letter stays raised only in a raised number, as in `18³ᵃ`.
pub fn push_raised(text: &mut String, letter: char) {
    let is_in_number = letter.is_ascii_lowercase() && text.ends_with(is_raised);
    let raised = Shift::Raised.apply(letter).filter(|_| is_in_number);
    text.push(raised.unwrap_or_else(|| Shift::Raised.apply_to_figure(letter)));
}

/// Whether it is one of Unicode's raised digits or letters.
pub fn is_raised(letter: char) -> bool {
    unraised(letter) != letter
}

/// The ordinary form of a raised digit or letter.
pub fn unraised(letter: char) -> char {
    match Shift::of(letter) {
        Some((Shift::Raised, level)) if level.is_alphanumeric() => level,
        _ => letter,
    }
}

/// The ordinary form of any raised or lowered character.
pub fn levelled(letter: char) -> char {
    Shift::of(letter).map_or(letter, |(_, level)| level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shifted_character_leads_back_to_its_own() {
        for shift in [Shift::Raised, Shift::Lowered] {
            for letter in shift.alphabet().level.chars() {
                assert_eq!(Shift::of(shift.apply(letter).unwrap()), Some((shift, letter)));
            }
        }
    }
}
