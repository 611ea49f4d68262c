//! Roman numerals up to LXXXIX. `C`, `D` and `M` are nearly always letters.

const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
const TENS: [&str; 9] = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX"];

/// Whether a word is a numeral, all in capitals or all in lower case.
pub fn is_roman(word: &str) -> bool {
    roman(word).is_some()
}

pub(super) fn roman(word: &str) -> Option<u16> {
    let is_lower_case = word.bytes().all(|byte| is_roman_digit(byte.to_ascii_uppercase().into()))
        && word.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_lower_case { capital_roman(&word.to_ascii_uppercase()) } else { capital_roman(word) }
}

pub(super) fn capital_roman(word: &str) -> Option<u16> {
    if !word.starts_with(is_roman_digit) {
        return None;
    }
    TENS.iter().zip(0..).find_map(|(numeral, tens)| {
        let rest = word.strip_prefix(numeral)?;
        let units = UNITS.iter().position(|units| *units == rest)?;
        Some(10 * tens + units as u16)
    })
}

pub(super) fn is_roman_digit(letter: char) -> bool {
    matches!(letter, 'I' | 'V' | 'X' | 'L')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_numeral_in_one_case_has_a_value() {
        assert_eq!(["iv", "XIV", "xl", "LXXXIX"].map(roman), [4, 14, 40, 89].map(Some));
        assert_eq!(["", "ill", "IIII", "Xi", "C", "mix"].map(roman), [None; 6]);
    }
}
