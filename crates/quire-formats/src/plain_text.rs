//! Plain text: paragraphs between blank lines. Nothing in it is markup.

use quire_document::{Content, Document, Format, TextBuilder};
use quire_outline::Cues;

/// Editors wrap at 60 columns or more; a paragraph of shorter lines was broken by its author.
const NARROWEST_WRAP_CHARS: usize = 45;
/// Fewer lines may share their gaps by chance.
const FEWEST_ALIGNED_LINES: usize = 3;

pub(crate) fn read(text: &str) -> Document {
    let lines: Vec<&str> = text.split(['\n', '\x0c']).map(str::trim_end).collect();
    let mut blocks = Vec::new();
    for paragraph in lines.split(|line| line.is_empty()).filter(|paragraph| !paragraph.is_empty()) {
        let content = if is_aligned(paragraph) {
            Content::Code { language: String::new(), text: paragraph.join("\n") }
        } else {
            Content::Paragraph(unwrap_lines(paragraph))
        };
        blocks.push((content.into(), Cues::default()));
    }
    Document { blocks: quire_outline::with_headings(blocks), ..Document::new(Format::Text, "text") }
}

/// Whether a line starts as `Rozdział II`, `Art. 5.` and `§ 3` do.
fn opens_with_division(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let name = words.next().unwrap_or_default();
    let number = words.next().unwrap_or_default().trim_end_matches(['.', ':', ')']);
    let is_roman = !number.is_empty() && number.chars().all(|letter| "IVXLC".contains(letter));
    let is_number = is_roman || number.starts_with(|letter: char| letter.is_ascii_digit());
    is_number && (name == "§" || name.starts_with(char::is_uppercase))
}

/// Whether white space sets the lines in columns, and so must be kept as it is.
fn is_aligned(lines: &[&str]) -> bool {
    let has_gap = |line: &&&str| {
        line.trim_start().contains("   ") || line.trim_start().matches('\t').count() > 1
    };
    lines.len() >= FEWEST_ALIGNED_LINES
        && lines.iter().filter(has_gap).count() * 3 > lines.len() * 2
}

/// Joins the lines that an editor wrapped, and keeps the breaks that the author made.
fn unwrap_lines(lines: &[&str]) -> quire_document::Text {
    let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    let first_word = |line: &'_ str| line.split_whitespace().next().unwrap_or_default().to_owned();
    let could_be_wrap = |line: &str, next: &str| {
        let word = first_word(next);
        let is_label = !word.starts_with(char::is_alphanumeric)
            || opens_with_division(next)
            || (word.len() <= 3 && word.ends_with([')', '.']));
        !is_label && (line.chars().count() + 1 + word.chars().count()) * 10 > width * 9
    };
    let mid_sentence = |pair: &[&str]| {
        could_be_wrap(pair[0], pair[1]) && pair[1].trim_start().starts_with(char::is_lowercase)
    };
    let wrapped = width >= NARROWEST_WRAP_CHARS && lines.windows(2).any(mid_sentence);
    let mut text = TextBuilder::default();
    for (index, line) in lines.iter().enumerate() {
        text.push(line);
        match lines.get(index + 1) {
            Some(next) if wrapped && could_be_wrap(line, next) => text.push(" "),
            _ => text.break_line(),
        }
    }
    text.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_opens_a_division_is_not_unwrapped() {
        let first = "Najemca zwraca lokal w stanie niepogorszonym, a klucze";
        let second = "oddaje dozorcy w dniu, w którym kończy się jego najem.";
        for (line, joint) in
            [("Rozdział II", '\n'), ("Art. 5. Kary", '\n'), ("§ 3", '\n'), ("Potem płaci.", ' ')]
        {
            let text = unwrap_lines(&[first, second, line]);
            assert_eq!(text.as_str(), format!("{first} {second}{joint}{line}"));
        }
    }
}
