//! Spreadsheets. Each format's reader gives the filled cells as they are displayed; the rest is shared.

mod binary;
mod ods;
mod prose;
mod regions;
mod separated;
mod xlsx;

use quire_document::{Block, Content, Document, Error, Warning, WarningKind};
use serde::{Deserialize, Serialize};

use crate::ReadOptions;
use crate::grid::Placed;
pub(crate) use binary::read as read_binary;
pub(crate) use ods::read as read_ods;
pub(crate) use separated::{looks_separated, read as read_separated};
pub(crate) use xlsx::{displayed, read as read_xlsx};

/// What becomes of a sheet's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spreadsheets {
    /// They are in the text.
    #[default]
    Tables,
    /// They are saved as data, and only their headers and commentary are in the text.
    Prose,
}

struct Sheet {
    name: String,
    /// In any order.
    cells: Vec<Placed>,
    /// What floats over the cells: notes, text boxes, charts and pictures.
    extras: Vec<Content>,
}

fn add_sheet(
    document: &mut Document,
    mut sheet: Sheet,
    options: &ReadOptions,
) -> Result<(), Error> {
    sheet.cells.sort_by_key(|cell| (cell.row, cell.column));
    let contents = regions::read(sheet.cells, &options.limits)?;
    if !contents.is_empty() || !sheet.extras.is_empty() {
        document.push(Content::Heading { level: 1, text: sheet.name.as_str().into() });
    }
    add_contents(document, contents.into_iter().chain(sheet.extras), options);
    Ok(())
}

fn add_contents(
    document: &mut Document,
    contents: impl IntoIterator<Item = Content>,
    options: &ReadOptions,
) {
    for content in contents {
        match content {
            Content::Table(table) if options.spreadsheets == Spreadsheets::Prose => {
                document.blocks.extend(prose::split(table).into_iter().map(Block::from))
            }
            content => document.push(content),
        }
    }
}

fn hidden_sheet(name: &str) -> Warning {
    Warning::new(WarningKind::SkippedContent, format!("the hidden sheet {name:?} was left out"))
}

/// A cell's note, after the cell's address, such as `B7`.
fn note(address: &str, words: &str) -> Content {
    Content::Paragraph(format!("{address}: {words}").as_str().into())
}
