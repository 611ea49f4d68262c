//! What the writing system asks of spacing and order.

/// Hebrew, Arabic and their neighbours, without Arabic digits, which run left to right.
pub fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && !letter.is_numeric()
}

/// Chinese and Japanese, which put no space between words.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{2e80}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff9f}')
}

pub(crate) fn mostly_right_to_left<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    let letters = texts.into_iter().flat_map(str::chars).filter(|letter| letter.is_alphabetic());
    letters.map(|letter| if is_right_to_left(letter) { 1 } else { -1 }).sum::<i64>() > 0
}

pub(crate) fn needs_space(text: &str, next: &str) -> bool {
    let is_unspaced = text.ends_with(is_unspaced) && next.starts_with(is_unspaced);
    !text.is_empty() && !is_unspaced
}

/// Puts items given left to right into the order of right-to-left reading. Runs that are themselves
/// left to right, such as numbers and Latin names, keep their order.
pub(crate) fn to_logical_order<T>(items: &mut [T], is_left_to_right: impl Fn(&T) -> bool) {
    items.reverse();
    for run in items.chunk_by_mut(|a, b| is_left_to_right(a) && is_left_to_right(b)) {
        run.reverse();
    }
}
