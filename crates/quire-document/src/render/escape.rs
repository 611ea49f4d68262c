//! Decides which characters need a backslash: those that CommonMark, with GitHub's tables,
//! strikethrough and footnotes, could read as markup where they stand. `snake_case`, `2 * 3`,
//! `a < b` and `[1]` stay as they are.

use super::list::is_marker;

/// The longest entity name in HTML has 31 letters.
const LONGEST_ENTITY: usize = 33;

/// The delimiters that could pair up somewhere in a paragraph.
pub(super) struct Hazards {
    star: bool,
    underscore: bool,
    tilde: bool,
    backtick: bool,
    /// Where the last `>` stands: a tag must end there or earlier.
    tags_end: usize,
    definition: bool,
}

impl Hazards {
    pub fn of(text: &str) -> Self {
        Self {
            star: pairs_up(text, '*'),
            underscore: pairs_up(text, '_'),
            tilde: pairs_up(text, '~'),
            backtick: text.matches('`').nth(1).is_some(),
            tags_end: text.rfind('>').unwrap_or(0),
            definition: text.contains("]:"),
        }
    }

    /// For text that shares its paragraph with markup or with other text.
    pub fn all() -> Self {
        Self {
            star: true,
            underscore: true,
            tilde: true,
            backtick: true,
            tags_end: usize::MAX,
            definition: true,
        }
    }

    /// Whether `letter`, at byte `at` of `text`, could start or end inline markup.
    pub fn is_inline_markup(&self, text: &str, at: usize, letter: char) -> bool {
        let rest = &text[at + letter.len_utf8()..];
        let before = text[..at].chars().next_back();
        let after = rest.chars().next();
        let stands_free = before == Some(' ') && after == Some(' ');
        match letter {
            '*' => self.star && !stands_free,
            '~' => self.tilde && !stands_free,
            '_' => self.underscore && !stands_free && !inside_word(before, after),
            '`' => self.backtick,
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation() || next == '\n'),
            '<' => at < self.tags_end && starts_tag(rest),
            '&' => starts_entity(rest),
            '[' => after == Some('^'),
            '(' => before == Some(']'),
            _ => false,
        }
    }

    /// The byte of `line` that must be escaped so that the line starts no block.
    pub fn block_markup(&self, line: &str) -> Option<usize> {
        let first_word = line.split(' ').next().unwrap_or_default();
        let only = |letters: &str| line.chars().all(|letter| letters.contains(letter));
        let starts_block = match line.chars().next()? {
            '0'..='9' => return is_marker(first_word).then(|| first_word.len() - 1),
            '#' => first_word.bytes().all(|byte| byte == b'#'),
            '>' => true,
            '+' => first_word == "+",
            '*' => first_word == "*" || only("* "),
            '_' => only("_ ") && line.matches('_').count() >= 3,
            '=' => only("="),
            '-' | '|' | ':' => first_word == "-" || (only("-|: ") && line.contains('-')),
            '`' => line.starts_with("```"),
            '~' => line.starts_with("~~~"),
            '<' => starts_tag(&line[1..]),
            '[' => self.definition,
            _ => false,
        };
        starts_block.then_some(0)
    }
}

/// Whether a run of `delimiter` that could open is followed by another that could close.
fn pairs_up(text: &str, delimiter: char) -> bool {
    let mut opened = false;
    let mut rest = text;
    while let Some(start) = rest.find(delimiter) {
        let before = rest[..start].chars().next_back();
        rest = rest[start..].trim_start_matches(delimiter);
        let after = rest.chars().next();
        if delimiter == '_' && inside_word(before, after) {
            continue;
        }
        if opened && before.is_some_and(|letter| !letter.is_whitespace()) {
            return true;
        }
        opened |= after.is_some_and(|letter| !letter.is_whitespace());
    }
    false
}

fn inside_word(before: Option<char>, after: Option<char>) -> bool {
    before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric)
}

/// Whether `rest`, after a `<`, could be HTML or an autolink.
fn starts_tag(rest: &str) -> bool {
    rest.starts_with(|letter: char| letter.is_ascii_alphabetic() || "/!?".contains(letter))
        || rest
            .chars()
            .take_while(|letter| !matches!(letter, ' ' | '<'))
            .any(|letter| letter == '@')
}

/// Whether `rest`, after a `&`, could be a character reference.
pub(super) fn starts_entity(rest: &str) -> bool {
    let name = rest
        .bytes()
        .take(LONGEST_ENTITY)
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#')
        .count();
    name > 1 && rest[name..].starts_with(';')
}
