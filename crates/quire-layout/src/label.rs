//! The marks and numbers that open list items, sections and captions, in Polish and English.

/// Private-use characters among them are Symbol's and Wingdings' bullets.
const BULLETS: &str =
    "•●○◦▪▫■□◆◇❖►▶▸➢➤→✓✔·∙‣⁃–—-*\u{f0b7}\u{f0a7}\u{f0d8}\u{f0fc}\u{f076}\u{f0a8}\u{f06e}";
/// Words that name a division, from the widest down.
const DIVISIONS: [&[&str]; 5] = [
    &["part", "book", "część", "księga", "tytuł", "appendix", "annex", "załącznik", "dodatek"],
    &["dział"],
    &["chapter", "rozdział"],
    &["section", "oddział"],
    &["article", "art.", "artykuł", "§"],
];
const CAPTION_WORDS: [&str; 22] = [
    "figure",
    "fig",
    "table",
    "tab",
    "chart",
    "diagram",
    "graph",
    "exhibit",
    "map",
    "photo",
    "illustration",
    "plate",
    "listing",
    "rysunek",
    "rys",
    "rycina",
    "ryc",
    "tabela",
    "tablica",
    "wykres",
    "fot",
    "schemat",
];

pub(crate) fn is_bullet(word: &str) -> bool {
    let mut letters = word.chars();
    letters
        .next()
        .is_some_and(|letter| BULLETS.contains(letter) || matches!(letter, '\u{f000}'..='\u{f0ff}'))
        && letters.next().is_none()
}

pub(crate) fn is_roman(word: &str) -> bool {
    (1..=6).contains(&word.len())
        && (word.bytes().all(|byte| b"ivxl".contains(&byte))
            || word.bytes().all(|byte| b"IVXL".contains(&byte)))
}

fn is_small_number(word: &str) -> bool {
    (1..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// As in `3.`, `b)`, `(iv)`, `[12]` and `2.1.`
pub(crate) fn is_enumerator(word: &str) -> bool {
    let inner = match word.as_bytes() {
        [b'(', .., b')'] | [b'[', .., b']'] => &word[1..word.len() - 1],
        [.., b')' | b'.'] => &word[..word.len() - 1],
        _ => return false,
    };
    let is_letter = inner.chars().count() == 1 && inner.starts_with(char::is_alphabetic);
    is_letter || is_roman(inner) || inner.split('.').all(is_small_number)
}

/// A list item's label and the rest of its line.
pub(crate) fn split_list_label(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_once(' ')?;
    (is_bullet(label) || is_enumerator(label)).then_some((label, rest))
}

/// How a heading is numbered. Within one variant, a greater number is a deeper level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Numbering {
    /// `Rozdział 2`, `§ 4`, `Art. 12`: an index into the ranks of such words.
    Division(u8),
    Roman,
    /// `2.3.1`: the number of its parts.
    Decimal(u8),
}

/// A heading's numbering and the words after it.
pub(crate) fn split_numbering(line: &str) -> Option<(Numbering, &str)> {
    let (first, rest) = match line.strip_prefix('§') {
        Some(rest) => ("§", rest.trim_start()),
        None => line.split_once(' ')?,
    };
    let lower = first.to_lowercase();
    if let Some(rank) = DIVISIONS
        .iter()
        .position(|words| words.contains(&lower.as_str()))
        .filter(|_| !first.starts_with(char::is_lowercase))
    {
        let (number, title) = rest.split_once(' ').unwrap_or((rest, ""));
        let number = number.trim_end_matches(['.', ':']);
        let is_number = number.starts_with(|letter: char| letter.is_ascii_digit())
            || is_roman(number)
            || (number.len() == 1 && number != "a");
        return is_number.then_some((Numbering::Division(rank as u8), title));
    }
    let number = first.trim_end_matches('.');
    if is_roman(number) && first.ends_with('.') && number.starts_with(char::is_uppercase) {
        return Some((Numbering::Roman, rest));
    }
    let parts: Vec<_> = number.split('.').collect();
    let is_appendix =
        parts.len() > 1 && parts[0].len() == 1 && parts[0].starts_with(char::is_uppercase);
    let is_decimal = parts
        .iter()
        .skip(usize::from(is_appendix))
        .all(|part| is_small_number(part) && part.len() < 3);
    is_decimal.then_some((Numbering::Decimal(parts.len().min(9) as u8), rest))
}

/// As in `Figure 3:` and `Tabela 2.1`, but not `Table 2 shows`.
pub(crate) fn starts_caption(line: &str) -> bool {
    let name_end = line.find(|letter: char| !letter.is_alphabetic()).unwrap_or(line.len());
    let mut words = line[name_end..].trim_start_matches('.').split_whitespace();
    let Some(number) =
        words.next().filter(|_| CAPTION_WORDS.contains(&line[..name_end].to_lowercase().as_str()))
    else {
        return false;
    };
    let is_number = number.contains(|letter: char| letter.is_ascii_digit())
        && !number.starts_with(char::is_lowercase)
        || is_roman(number.trim_end_matches(['.', ':']));
    let goes_on = !number.ends_with(['.', ':'])
        && words.next().is_some_and(|next| next.starts_with(char::is_lowercase));
    is_number && !goes_on && line.starts_with(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbering_is_told_from_ordinary_numbers() {
        assert_eq!(split_numbering("§4. Czynsz"), Some((Numbering::Division(4), "Czynsz")));
        assert_eq!(split_numbering("Art. 12a"), Some((Numbering::Division(4), "")));
        assert_eq!(split_numbering("2.3.1 Scope"), Some((Numbering::Decimal(3), "Scope")));
        assert_eq!(split_numbering("2024 was wet"), None);
        assert_eq!(split_numbering("Part of it"), None);
    }

    #[test]
    fn a_sentence_about_a_table_is_no_caption() {
        assert!(starts_caption("Rys. 3. Rzut parteru"));
        assert!(starts_caption("Table 2 Rents by floor"));
        assert!(!starts_caption("Table 2 shows the rents"));
    }
}
