//! The marks that open list items and captions, and that end sentences.

use quire_document::Lexicon;

/// Private-use characters are Symbol's and Wingdings' bullets.
const BULLETS: &str = "•●○◦▪▫■□◆◇❖❑❒⬧⧫⬥♦►▶▸➢➤➲→⇨✓✔·∙‣⁃–—-*";

pub fn is_bullet(word: &str) -> bool {
    let mut letters = word.chars();
    letters
        .next()
        .is_some_and(|letter| BULLETS.contains(letter) || matches!(letter, '\u{f000}'..='\u{f0ff}'))
        && letters.next().is_none()
}

pub fn is_roman(word: &str) -> bool {
    (1..=6).contains(&word.len())
        && (word.bytes().all(|byte| b"ivxl".contains(&byte))
            || word.bytes().all(|byte| b"IVXL".contains(&byte)))
}

fn is_small_number(word: &str) -> bool {
    (1..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// As in `3.`, `b)`, `(iv)`, `[12]` and `2.1.`
pub fn is_enumerator(word: &str) -> bool {
    let inner = match word.as_bytes() {
        [b'(', .., b')'] | [b'[', .., b']'] => &word[1..word.len() - 1],
        [.., b')' | b'.'] => &word[..word.len() - 1],
        _ => return false,
    };
    let is_letter = inner.chars().count() == 1 && inner.starts_with(char::is_alphabetic);
    is_letter || is_roman(inner) || inner.split('.').all(is_small_number)
}

/// A list item's label and the rest of its line.
pub fn split_list_label(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_once(' ')?;
    (is_bullet(label) || is_enumerator(label)).then_some((label, rest))
}

/// As in `Figure 3:` and `Tabela 2.1`, but not `Table 2 shows`.
pub fn starts_caption(line: &str) -> bool {
    let name_end = line.find(|letter: char| !letter.is_alphabetic()).unwrap_or(line.len());
    let mut words = line[name_end..].trim_start_matches('.').split_whitespace();
    let Some(number) = words.next().filter(|_| line.starts_with(char::is_uppercase)) else {
        return false;
    };
    let is_number = number.contains(|letter: char| letter.is_ascii_digit())
        && !number.starts_with(char::is_lowercase)
        || is_roman(number.trim_end_matches(['.', ':']));
    let goes_on = !number.ends_with(['.', ':'])
        && words.next().is_some_and(|next| next.starts_with(char::is_lowercase));
    is_number
        && !goes_on
        && Lexicon::has(|lexicon| lexicon.captions, &line[..name_end].to_lowercase())
}

pub fn ends_sentence(text: &str) -> bool {
    let is_trailing =
        |letter: char| "\"'”’»)]⁾".contains(letter) || (letter.is_numeric() && !letter.is_ascii());
    text.trim_end_matches(is_trailing).ends_with(['.', '!', '?', ':', '…', '。', '！', '？'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_about_a_table_is_no_caption() {
        assert!(starts_caption("Rys. 3. Rzut parteru"));
        assert!(starts_caption("Table 2 Rents by floor"));
        assert!(!starts_caption("Table 2 shows the rents"));
    }
}
