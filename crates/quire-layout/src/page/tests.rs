//! Scripts that the standard PDF fonts cannot show, from glyphs placed by hand.

use quire_document::{Document, Format, Furniture, Page, render};

use crate::{Glyph, PageInput, Style, finish, read_page};

/// Draws each line left to right, whatever its script, as most programs do.
fn read(lines: &[&str]) -> String {
    let glyph = |(row, (column, letter)): (usize, (usize, char))| Glyph {
        letter,
        x: 100.0 + 6.0 * column as f32,
        y: 300.0 + 12.0 * row as f32,
        advance: 6.0,
        style: Style { size: 10.0, ..Style::default() },
        ..Glyph::default()
    };
    let placed = lines
        .iter()
        .enumerate()
        .flat_map(|(row, line)| line.chars().enumerate().map(move |letter| (row, letter)));
    let glyphs = placed.map(glyph).filter(|glyph| glyph.letter != ' ').collect();
    let mut document = Document::new(Format::Pdf, "test");
    finish(
        vec![read_page(PageInput {
            page: Page::new(1, 600.0, 800.0),
            glyphs,
            shapes: Vec::new(),
            links: Vec::new(),
        })],
        &[],
        &mut document,
    );
    render(&document, Furniture::Drop).text
}

#[test]
fn right_to_left_text_comes_in_logical_order_with_its_numbers_and_latin_words_forwards() {
    let backwards = |word: &str| word.chars().rev().collect::<String>();
    let shown = format!(
        "{} Tel Aviv 2024 {} {}",
        backwards("בעיר"),
        backwards("השכירות"),
        backwards("חוזה")
    );
    assert_eq!(read(&[&shown]), "חוזה השכירות 2024 Tel Aviv בעיר\n");
}

#[test]
fn japanese_lines_join_without_spaces() {
    assert_eq!(
        read(&["賃貸 借契約は二年ごと", "に更新される。"]),
        "賃貸借契約は二年ごとに更新される。\n"
    );
}
