//! Plain text: paragraphs between blank lines. Nothing in it is markup.

use quire_document::{Content, Document, Format, HeadingSearch, Text, TextBuilder};
use quire_outline::is_roman;

/// Editors wrap at 60 columns or more; a paragraph of shorter lines was broken by its author.
const NARROWEST_WRAP_CHARS: usize = 45;
/// Fewer lines may share their gaps by chance.
const FEWEST_ALIGNED_LINES: usize = 3;
const LINE_ENDS: [char; 2] = ['\n', '\x0c'];

/// A paragraph is a slice of the text and its lines are never listed, since a log is one paragraph
/// of millions of lines.
pub(crate) fn read(text: &str) -> Document {
    let blocks = paragraphs(text).map(|paragraph| content(paragraph).into()).collect();
    Document { blocks, heading_search: HeadingSearch::All, ..Document::new(Format::Text, "text") }
}

/// The runs of lines that are not blank, each without its last line end.
fn paragraphs(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_blank = |line: &&str| line.trim_end().is_empty();
    std::iter::from_fn(move || {
        let blank_bytes: usize =
            rest.split_inclusive(LINE_ENDS).take_while(is_blank).map(str::len).sum();
        rest = &rest[blank_bytes..];
        let filled = rest.split_inclusive(LINE_ENDS).take_while(|line| !is_blank(line));
        let (paragraph, after) = rest.split_at(filled.map(str::len).sum());
        rest = after;
        (!paragraph.is_empty()).then(|| paragraph.trim_end())
    })
}

fn lines(paragraph: &str) -> impl Iterator<Item = &str> {
    paragraph.split(LINE_ENDS).map(str::trim_end)
}

fn content(paragraph: &str) -> Content {
    if !is_aligned(paragraph) {
        return Content::Paragraph(unwrap_lines(paragraph));
    }
    let mut text = String::with_capacity(paragraph.len());
    for line in lines(paragraph) {
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(line);
    }
    Content::Code { language: String::new(), text }
}

/// Whether a line starts as `Rozdział II`, `Art. 5.` and `§ 3` do.
fn opens_with_division(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let name = words.next().unwrap_or_default();
    let number = words.next().unwrap_or_default().trim_end_matches(['.', ':', ')']);
    let is_numeral = is_roman(number) && number.starts_with(char::is_uppercase);
    let is_number = is_numeral || number.starts_with(|letter: char| letter.is_ascii_digit());
    is_number && (name == "§" || name.starts_with(char::is_uppercase))
}

/// Whether white space sets the lines in columns, and so must be kept as it is.
fn is_aligned(paragraph: &str) -> bool {
    let mut all = 0;
    let mut with_gap = 0;
    for line in lines(paragraph).map(str::trim_start) {
        all += 1;
        with_gap += usize::from(line.contains("   ") || line.matches('\t').count() > 1);
    }
    all >= FEWEST_ALIGNED_LINES && with_gap * 3 > all * 2
}

/// Joins the lines that an editor wrapped, and keeps the breaks that the author made.
fn unwrap_lines(paragraph: &str) -> Text {
    let width = lines(paragraph).map(|line| line.chars().count()).max().unwrap_or(0);
    let could_be_wrap = |line: &str, next: &str| {
        let word = next.split_whitespace().next().unwrap_or_default();
        let is_label = !word.starts_with(char::is_alphanumeric)
            || opens_with_division(next)
            || (word.len() <= 3 && word.ends_with([')', '.']));
        !is_label && (line.chars().count() + 1 + word.chars().count()) * 10 > width * 9
    };
    let mid_sentence = |(line, next): (&str, &str)| {
        next.trim_start().starts_with(char::is_lowercase) && could_be_wrap(line, next)
    };
    let mut pairs = lines(paragraph).zip(lines(paragraph).skip(1));
    let is_wrapped = width >= NARROWEST_WRAP_CHARS && pairs.any(mid_sentence);
    let mut text = TextBuilder::with_capacity(paragraph.len());
    let mut lines = lines(paragraph).peekable();
    while let Some(line) = lines.next() {
        text.push(line);
        match lines.peek() {
            Some(next) if is_wrapped && could_be_wrap(line, next) => text.push(" "),
            _ => text.break_line(),
        }
    }
    text.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_lines_and_page_breaks_part_paragraphs() {
        let found: Vec<_> = paragraphs(" \n\n  a \nb\x0cc \n\x0cd\n\u{a0}\t\ne\n ").collect();
        assert_eq!(found, ["  a \nb\x0cc", "d", "e"]);
    }

    #[test]
    fn a_line_that_opens_a_division_is_not_unwrapped() {
        let first = "Najemca zwraca lokal w stanie niepogorszonym, a klucze";
        let second = "oddaje dozorcy w dniu, w którym kończy się jego najem.";
        for (line, joint) in
            [("Rozdział II", '\n'), ("Art. 5. Kary", '\n'), ("§ 3", '\n'), ("Potem płaci.", ' ')]
        {
            let text = unwrap_lines(&[first, second, line].join("\n"));
            assert_eq!(text.as_str(), format!("{first} {second}{joint}{line}"));
        }
    }
}
