//! Spreadsheets. Each format's reader gives the filled cells as they are displayed; the rest is shared.

mod binary;
mod display;
mod ods;
mod prose;
mod regions;
mod separated;
mod xlsx;
mod xml_sheet;

use quire_document::{
    Block, Content, Document, Error, Origin, SheetCells, Warning, WarningKind,
    cell_address as address,
};

use crate::grid::Placed;
use crate::{ReadOptions, Spreadsheets};
pub(crate) use binary::read as read_binary;
pub(crate) use display::displayed;
pub(crate) use ods::read as read_ods;
pub(crate) use separated::{looks_separated, read as read_separated};
pub(crate) use xlsx::read as read_xlsx;
pub(crate) use xml_sheet::{NAMESPACE as XML_SHEET_NAMESPACE, read as read_xml_sheet};

#[derive(Default)]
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
    let mut blocks = regions::read(sheet.cells, &options.limits)?;
    blocks.extend(sheet.extras.into_iter().map(Block::from));
    if !blocks.is_empty() {
        blocks.insert(0, Content::Heading { level: 1, text: sheet.name.as_str().into() }.into());
    }
    for block in &mut blocks {
        if let Origin::Cells(cells) = &mut **block
            .origin
            .get_or_insert_with(|| Box::new(Origin::Cells(SheetCells::default())))
        {
            cells.sheet.clone_from(&sheet.name);
        }
    }
    add_blocks(document, blocks, options);
    Ok(())
}

fn add_blocks(
    document: &mut Document,
    blocks: impl IntoIterator<Item = Block>,
    options: &ReadOptions,
) {
    for mut block in blocks {
        match block.content {
            Content::Table(table) if options.spreadsheets == Spreadsheets::Prose => {
                forget_cells(&mut block.origin);
                let placed =
                    |content: Content| Block { origin: block.origin.clone(), ..content.into() };
                document.blocks.extend(prose::split(table).into_iter().map(placed));
            }
            _ => document.blocks.push(block),
        }
    }
}

/// Leaves the sheet's name.
fn forget_cells(origin: &mut Option<Box<Origin>>) {
    if let Some(Origin::Cells(cells)) = origin.as_deref_mut() {
        cells.rows = Vec::new();
    }
}

fn hidden_sheet(name: &str) -> Warning {
    Warning::new(WarningKind::SkippedContent, format!("the hidden sheet {name:?} was left out"))
}

/// A cell's note, after the cell's address, such as `B7`.
fn note(address: &str, words: &str) -> Content {
    Content::Paragraph(format!("{address}: {words}").as_str().into())
}
