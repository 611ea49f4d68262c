//! Raised digits keep their height, since 10³ is not 103 and Art. 12¹ is not Art. 121.

const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
/// From a to z. Few fonts have Unicode's raised q.
const LETTERS: [char; 26] = [
    'ᵃ', 'ᵇ', 'ᶜ', 'ᵈ', 'ᵉ', 'ᶠ', 'ᵍ', 'ʰ', 'ⁱ', 'ʲ', 'ᵏ', 'ˡ', 'ᵐ', 'ⁿ', 'ᵒ', 'ᵖ', 'q', 'ʳ', 'ˢ',
    'ᵗ', 'ᵘ', 'ᵛ', 'ʷ', 'ˣ', 'ʸ', 'ᶻ',
];

/// A raised digit or sign; anything else as it is.
pub fn superscript(letter: char) -> char {
    match letter {
        '0'..='9' => DIGITS[letter as usize - '0' as usize],
        '-' | '−' => '⁻',
        '+' => '⁺',
        other => other,
    }
}

/// Adds a raised character. A letter stays raised only in a raised number, as in `18³ᵃ`, so that
/// `1st` can still be searched for.
pub fn push_raised(text: &mut String, letter: char) {
    let in_number = text.ends_with(|last| unraised(last) != last);
    text.push(match letter {
        'a'..='z' if in_number => LETTERS[letter as usize - 'a' as usize],
        _ => superscript(letter),
    });
}

/// A run of raised words. A lone letter is an exponent or part of a number, as in `xⁿ` and `22ᵃ`.
pub fn raised(words: &str) -> String {
    if let [letter @ b'a'..=b'z'] = words.as_bytes() {
        return LETTERS[usize::from(letter - b'a')].to_string();
    }
    let mut text = String::new();
    words.chars().for_each(|letter| push_raised(&mut text, letter));
    text
}

/// A lowered digit; anything else as it is.
pub fn lowered(letter: char) -> char {
    letter.to_digit(10).and_then(|figure| char::from_u32('₀' as u32 + figure)).unwrap_or(letter)
}

/// The ordinary form of a raised digit or letter.
pub fn unraised(letter: char) -> char {
    if letter.is_ascii() {
        return letter;
    }
    let in_row = |row: &[char], first: u8| {
        row.iter().position(|raised| *raised == letter).map(|at| char::from(first + at as u8))
    };
    in_row(&DIGITS, b'0').or_else(|| in_row(&LETTERS, b'a')).unwrap_or(letter)
}
