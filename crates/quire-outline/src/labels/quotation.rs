//! The passages that a law quotes from another, as it does to amend it.

/// A quotation that has not closed after this many passages lost its closing mark.
const LONGEST_QUOTATION: usize = 600;
/// Each opening mark, with those that close it.
const PAIRS: [(char, &[char]); 5] =
    [('„', &['”', '“', '"']), ('“', &['”']), ('«', &['»']), ('‘', &['’']), ('"', &['"'])];

/// For each passage, whether it starts within a quotation that a colon announced.
pub(crate) fn quoted<P>(
    passages: &[P],
    text: impl Fn(&P) -> &str,
    is_prose: impl Fn(&P) -> bool,
) -> Vec<bool> {
    let mut quoted = vec![false; passages.len()];
    let mut is_announced = false;
    let mut index = 0;
    while let Some(passage) = passages.get(index) {
        let following = passages[index..].iter().map(&text);
        let length = if is_announced { length_of_quotation(following) } else { None };
        if let Some(length) = length {
            quoted[index..index + length].fill(true);
        }
        if is_prose(passage) {
            is_announced = text(passage).ends_with(':');
        }
        index += length.unwrap_or(1);
    }
    quoted
}

/// How many passages a quotation takes, if the first opens one and it closes.
fn length_of_quotation<'a>(passages: impl Iterator<Item = &'a str>) -> Option<usize> {
    let mut passages = passages.peekable();
    let first = passages.peek()?;
    let (opening, closing) = PAIRS.iter().find(|(mark, _)| first.starts_with(*mark))?;
    let mut open = 0;
    for (index, passage) in passages.enumerate().take(LONGEST_QUOTATION) {
        let mut before = ' ';
        let mut letters = passage.chars().peekable();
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

#[cfg(test)]
mod tests {
    fn quoted(passages: &[&str]) -> Vec<bool> {
        super::quoted(passages, |text| text, |_| true)
    }

    #[test]
    fn a_quotation_runs_to_its_own_closing_mark_in_any_style() {
        for [opening, closing] in [["„", "”"], ["«", "»"], ["‘", "’"], ["\"", "\""]] {
            let first = format!("{opening}Art. 5. The {opening}Council{closing} meets.");
            let last = format!("Art. 6. It votes.{closing};");
            let passages = ["It shall read:", &first, &last, "Art. 2."];
            assert_eq!(quoted(&passages), [false, true, true, false], "{opening}");
        }
    }

    #[test]
    fn a_quotation_needs_its_colon_and_its_closing_mark() {
        assert_eq!(quoted(&["It ends.", "„Art. 5.", "Art. 6.”"]), [false; 3]);
        assert_eq!(quoted(&["It shall read:", "„Art. 5.", "Art. 6."]), [false; 3]);
    }
}
