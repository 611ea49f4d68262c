//! A table's grid. One constructor guards it: every position belongs to exactly one cell.

use serde::{Deserialize, Serialize};

use crate::{Placer, Rect, Text};

/// A cell that reaches further down from the first row labels the body, and is no header.
const MOST_TIED_HEADER_ROWS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub text: Text,
    pub row_span: u32,
    pub column_span: u32,
}

impl Cell {
    pub fn spanning(text: Text, row_span: u32, column_span: u32) -> Self {
        Self { text, row_span, column_span }
    }
}

impl<T: Into<Text>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::spanning(text.into(), 1, 1)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
    columns: usize,
    header_rows: usize,
    /// From 0 to 1; 1 when the format states the grid.
    pub confidence: f32,
    /// Where the cells lie on the page, in no order. Empty when the format states the grid.
    pub cell_boxes: Vec<Rect>,
}

impl Table {
    /// Places each row's cells as HTML does: in the next positions that no cell above covers.
    /// Spans that collide or leave the table are shortened, and short rows are filled.
    /// The header takes in the rows that its merged cells reach down into.
    pub fn new(mut rows: Vec<Vec<Cell>>, header_rows: usize) -> Self {
        let row_count = rows.len();
        let mut placer = Placer::default();
        let mut covered = Vec::with_capacity(row_count);
        for row in &mut rows {
            for cell in row {
                placer.skip_covered();
                let width = placer.free_width(cell.column_span.max(1) as usize);
                let height = (cell.row_span as usize).clamp(1, row_count - placer.row());
                cell.column_span = width as u32;
                cell.row_span = height as u32;
                placer.place(height, width);
            }
            covered.push(placer.covered());
            placer.end_row();
        }
        let columns = placer.columns();
        for (row, covered) in rows.iter_mut().zip(covered) {
            row.extend((covered..columns).map(|_| Cell::from(Text::default())));
        }
        let mut table = Self {
            rows,
            columns,
            header_rows: header_rows.min(row_count),
            confidence: 1.0,
            cell_boxes: Vec::new(),
        };
        let tied = table.tied_rows().skip(table.header_rows).take_while(|tied| *tied).count();
        if table.header_rows + tied < row_count && tied < MOST_TIED_HEADER_ROWS {
            table.header_rows += tied;
        }
        table
    }

    /// The cells that start in each row, left to right.
    pub fn rows(&self) -> &[Vec<Cell>] {
        &self.rows
    }

    pub fn into_rows(self) -> Vec<Vec<Cell>> {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn header_rows(&self) -> usize {
        self.header_rows
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.rows.iter().flatten()
    }

    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut Text> {
        self.rows.iter_mut().flatten().map(|cell| &mut cell.text)
    }

    pub fn has_merged_cells(&self) -> bool {
        self.cells().any(|cell| cell.row_span > 1 || cell.column_span > 1)
    }

    pub fn is_blank(&self) -> bool {
        self.cells().all(|cell| cell.text.is_empty())
    }

    /// For each row, whether a merged cell ties it to the row above.
    pub fn tied_rows(&self) -> impl Iterator<Item = bool> {
        self.rows.iter().enumerate().scan(0, |reach, (index, row)| {
            let tied = *reach > index;
            *reach = row.iter().map(|cell| index + cell.row_span as usize).fold(*reach, usize::max);
            Some(tied)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_spans_are_shortened_and_short_rows_filled() {
        let rows = vec![
            vec![Cell::from("a"), Cell::spanning("b".into(), 9, 1), Cell::from("c")],
            vec![Cell::spanning("d".into(), 1, 3)],
        ];
        let table = Table::new(rows, 1);
        let spans: Vec<_> = table
            .cells()
            .map(|cell| (cell.text.as_str(), cell.row_span, cell.column_span))
            .collect();
        assert_eq!(spans, [("a", 1, 1), ("b", 2, 1), ("c", 1, 1), ("d", 1, 1), ("", 1, 1)]);
        assert_eq!(table.tied_rows().collect::<Vec<_>>(), [false, true]);
    }
}
