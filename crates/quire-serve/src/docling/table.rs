//! A table as Docling's `TableData`: each cell once, and a grid in which merged ones repeat.

use std::borrow::Cow;

use quire_document::{Cell, Placer, Table};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::words::words;
use crate::json::Each;

pub(super) struct TableData<'a>(pub &'a Table);

#[derive(Clone, Serialize)]
pub(super) struct PlacedCell<'a> {
    pub text: Cow<'a, str>,
    row_span: usize,
    col_span: usize,
    pub start_row_offset_idx: usize,
    end_row_offset_idx: usize,
    pub start_col_offset_idx: usize,
    end_col_offset_idx: usize,
    column_header: bool,
}

impl<'a> TableData<'a> {
    /// The cells that start in each row.
    fn rows(&self) -> impl Iterator<Item = Vec<PlacedCell<'a>>> + use<'a> {
        let table = self.0;
        let mut placer = Placer::default();
        table.rows().iter().map(move |row| {
            let placed = row.iter().map(|cell| place(cell, &mut placer, table)).collect();
            placer.end_row();
            placed
        })
    }

    /// The cell that covers each position of each row.
    pub fn grid(&self) -> impl Iterator<Item = Vec<PlacedCell<'a>>> + use<'a> {
        let mut covering = vec![None; self.0.columns()];
        self.rows().map(move |row| {
            for cell in row {
                let columns = cell.start_col_offset_idx..cell.end_col_offset_idx;
                covering[columns].fill(Some(cell));
            }
            covering.iter().flatten().cloned().collect()
        })
    }
}

fn place<'a>(cell: &'a Cell, placer: &mut Placer, table: &Table) -> PlacedCell<'a> {
    placer.skip_covered();
    let (row, column) = (placer.row(), placer.column());
    let (row_span, col_span) = (cell.row_span as usize, cell.column_span as usize);
    placer.place(row_span, col_span);
    PlacedCell {
        text: words(&cell.text),
        row_span,
        col_span,
        start_row_offset_idx: row,
        end_row_offset_idx: row + row_span,
        start_col_offset_idx: column,
        end_col_offset_idx: column + col_span,
        column_header: row < table.header_rows(),
    }
}

impl Serialize for TableData<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut data = serializer.serialize_map(None)?;
        data.serialize_entry("num_rows", &self.0.rows().len())?;
        data.serialize_entry("num_cols", &self.0.columns())?;
        data.serialize_entry("table_cells", &Each(|| self.rows().flatten()))?;
        data.serialize_entry("grid", &Each(|| self.grid()))?;
        data.end()
    }
}
