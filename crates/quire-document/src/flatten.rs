//! Blocks as one text, for the places that hold no blocks: a cell, a heading, a note.

use crate::{Content, MarkKind, Table, Text, TextBuilder};

/// The blocks' words, a line each. What cannot stand in a text, such as a picture, goes to `floats`.
pub fn flatten(mut contents: Vec<Content>, floats: &mut Vec<Content>) -> Text {
    if let [Content::Paragraph(text)] = contents.as_mut_slice() {
        return std::mem::take(text);
    }
    let mut out = TextBuilder::default();
    for content in contents {
        match &content {
            Content::Heading { text, .. }
            | Content::Paragraph(text)
            | Content::RunOn(text)
            | Content::Quote(text)
            | Content::Caption(text)
            | Content::PictureText(text) => out.append(text),
            Content::ListItem { label, text, .. } => out.append(&text.after_label(label)),
            Content::Code { text, .. } => out.push_marked(text, MarkKind::Code),
            Content::Formula(tex) => out.push_marked(tex, MarkKind::Formula),
            Content::Table(table) => write_rows(table, &mut out),
            Content::Picture(_)
            | Content::Data(_)
            | Content::Furniture(_)
            | Content::Footnote { .. } => floats.push(content),
        }
        out.break_line();
    }
    out.finish()
}

/// A table within a cell or a note: `(hour; 15) (day; 60)`. A cell's line breaks may be written as
/// spaces, and without brackets one row's last figure would then run into the next row's label.
fn write_rows(table: &Table, out: &mut TextBuilder) {
    let rows: Vec<Vec<&Text>> = table
        .rows()
        .iter()
        .map(|row| row.iter().map(|cell| &cell.text).filter(|text| !text.is_empty()).collect())
        .filter(|row: &Vec<&Text>| !row.is_empty())
        .collect();
    let is_grid = rows.len() > 1 && rows.iter().any(|row| row.len() > 1);
    let (opening, closing) = if is_grid { ("(", ")") } else { ("", "") };
    for row in rows {
        out.push(opening);
        for (index, text) in row.into_iter().enumerate() {
            if index > 0 {
                out.push("; ");
            }
            out.append(text);
        }
        out.push(closing);
        out.break_line();
    }
}
