//! Spreadsheets as prose: a table leaves the text as data, and only its header and commentary stay.

use std::borrow::Cow;

use quire_document::{Cell, Content, Placer, Table, Text, TextBuilder};
use serde_json::Value;

/// A cell of this many words is commentary.
const COMMENTARY_WORDS: usize = 6;
/// Keeps each part of a table well inside one bus message.
const LARGEST_PART_BYTES: usize = 1_500_000;

pub(super) fn split(table: Table) -> Vec<Content> {
    let (header, body) = table.rows().split_at(table.header_rows());
    let mut contents: Vec<Content> =
        header.iter().map(|row| Content::Paragraph(joined(row.iter(), ", "))).collect();
    for row in body {
        let is_commentary = |cell: &&Cell| {
            cell.text.as_str().split(' ').filter(|word| word.contains(char::is_alphabetic)).count()
                >= COMMENTARY_WORDS
        };
        if row.iter().any(|cell| is_commentary(&cell)) {
            // The row's first cell says what the words are about.
            contents.push(Content::Paragraph(joined(
                row[..1].iter().chain(row[1..].iter().filter(is_commentary)),
                ": ",
            )));
        }
    }

    // JSON and not CSV, in which a spreadsheet would run a cell that starts with `=`.
    let mut rows = values(&table).map(|row| Value::from(row).to_string());
    let header = rows.by_ref().take(table.header_rows()).collect::<Vec<_>>().join(",");
    let mut parts = vec![String::new()];
    for row in rows {
        match parts.last_mut() {
            Some(part) if part.is_empty() => *part = row,
            Some(part) if part.len() + row.len() < LARGEST_PART_BYTES => part.extend([",\n", &row]),
            _ => parts.push(row),
        }
    }
    contents.extend(
        parts.into_iter().map(|rows| {
            Content::Data(format!("{{\"header\":[{header}],\"rows\":[\n{rows}\n]}}\n"))
        }),
    );
    contents
}

fn joined<'a>(cells: impl Iterator<Item = &'a Cell>, separator: &str) -> Text {
    let mut text = TextBuilder::default();
    for cell in cells.filter(|cell| !cell.text.is_empty()) {
        text.push(if text.is_empty() { "" } else { separator });
        text.append(&cell.text);
    }
    text.finish()
}

/// Every row at full width, with a merged cell's text in each place that it covers.
fn values(table: &Table) -> impl Iterator<Item = Vec<Cow<'_, str>>> {
    let mut placer = Placer::default();
    // A column keeps its text for as long as a merged cell covers it.
    let mut texts = vec![Cow::from(""); table.columns()];
    table.rows().iter().map(move |row| {
        for cell in row {
            placer.skip_covered();
            let width = cell.column_span as usize;
            texts[placer.column()..][..width].fill(cell.text.spelt());
            placer.place(cell.row_span as usize, width);
        }
        placer.end_row();
        texts.clone()
    })
}
