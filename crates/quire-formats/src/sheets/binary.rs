//! Excel's binary formats, XLS and XLSB.

use std::io::Cursor;

use calamine::{Reader, SheetVisible};
use quire_document::{Content, Document, Error, Format};

use super::{Sheet, add_sheet, forget_cells, hidden_sheet};
use crate::ReadOptions;
use crate::grid::FilledCells;

pub(crate) fn read(bytes: &[u8], format: Format, options: &ReadOptions) -> Result<Document, Error> {
    // `anydoc` shows values as they are displayed, but names no lone sheet and no hidden one.
    let mut document = crate::office::read(bytes, format, &options.limits)?;
    let listed = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map(|workbook| workbook.sheets_metadata().to_vec())
        .unwrap_or_default();
    let (visible, hidden): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|sheet| sheet.visible == SheetVisible::Visible);
    document.warnings.extend(hidden.iter().map(|sheet| hidden_sheet(&sheet.name)));
    let mut name = visible.first().map(|sheet| sheet.name.clone()).unwrap_or_default();
    for block in std::mem::take(&mut document.blocks) {
        let mut filled = FilledCells::new(&options.limits);
        let mut extras = Vec::new();
        match block.content {
            Content::Heading { text, .. } => {
                name = text.to_label();
                continue;
            }
            Content::Table(table) => {
                for row in table.into_rows() {
                    filled.start_row();
                    row.into_iter().try_for_each(|cell| filled.push(cell))?;
                }
            }
            other => extras.push(other),
        }
        add_sheet(
            &mut document,
            Sheet { name: std::mem::take(&mut name), cells: filled.cells, extras },
            options,
        )?;
    }
    // The library does not say where on its sheet a table starts.
    document.blocks.iter_mut().for_each(|block| forget_cells(&mut block.origin));
    Ok(document)
}
