//! One flow of RTF text, with the tables that are open in it. RTF has no table, only rows that follow each other.

use std::collections::HashMap;

use quire_document::{BULLET, Cell, Content, Error, Limit, Limits, Text};
use quire_outline::{Cues, Stated, Typeface};

use super::format::Paragraph;
use crate::flow::Flow;
use crate::grid::{Placed, compact};

/// Cells' edges this close are one column's. In twentieths of a point.
const SAME_EDGE: i32 = 40;

#[derive(Clone, Copy, Default)]
struct CellFormat {
    right: i32,
    joins_left: bool,
    joins_above: bool,
}

#[derive(Default)]
struct OpenTable {
    cell: Flow,
    row: Vec<Text>,
    formats: Vec<CellFormat>,
    rows: Vec<Vec<(Text, CellFormat)>>,
    /// Pictures and notes, which follow the table.
    floats: Vec<Content>,
}

#[derive(Default)]
pub(super) struct Story {
    /// The open paragraph. Where it belongs is known only at its end.
    pub line: Flow,
    pub label: Option<String>,
    body: Flow,
    tables: Vec<OpenTable>,
    /// The row formats of the outermost table, which may come before its first paragraph.
    formats: Vec<CellFormat>,
    next_format: CellFormat,
}

impl Story {
    pub fn end_paragraph(
        &mut self,
        format: &Paragraph,
        stated: Stated,
        limits: &Limits,
    ) -> Result<(), Error> {
        self.settle(format.table_depth, limits)?;
        let line = std::mem::take(&mut self.line);
        let label = self
            .label
            .take()
            .map(|label| label.trim().to_owned())
            .filter(|label| !label.is_empty());
        let label = label.map(|label| {
            if label == "o" || !label.contains(char::is_alphanumeric) {
                BULLET.to_owned()
            } else {
                label
            }
        });
        let flow = self.tables.last_mut().map_or(&mut self.body, |table| &mut table.cell);
        let cues = line.tally.cues(label.as_deref().unwrap_or_default(), Typeface::default());
        flow.text = line.text;
        flow.floats = line.floats;
        flow.list_depth = if label.is_some() { format.list_level + 1 } else { 0 };
        flow.item_label = label;
        flow.end_cued_paragraph(Cues { stated, is_centered: format.is_centered, ..cues });
        flow.item_label = None;
        Ok(())
    }

    /// After the cell's last paragraph has ended.
    pub fn end_cell(&mut self) {
        if let Some(table) = self.tables.last_mut() {
            let text = std::mem::take(&mut table.cell).into_text(&mut table.floats);
            table.row.push(text);
        }
    }

    pub fn end_row(&mut self, is_nested: bool) {
        let table = if is_nested { self.tables.last_mut() } else { self.tables.first_mut() };
        if let Some(table) = table {
            table.end_row(&self.formats);
        }
    }

    /// Takes a control word that describes a row. A nested row is described at its end, so the
    /// outer row's description is set aside meanwhile.
    pub fn describe_row(&mut self, word: &str, number: Option<i32>) {
        match word {
            "trowd" => self.formats.clear(),
            "clmrg" => self.next_format.joins_left = true,
            "clvmrg" => self.next_format.joins_above = true,
            "cellx" => self.formats.push(CellFormat {
                right: number.unwrap_or(0),
                ..std::mem::take(&mut self.next_format)
            }),
            _ => {}
        }
    }

    /// Called at the start and the end of a nested row's description.
    pub fn swap_formats(&mut self) {
        if let Some(table) = self.tables.first_mut() {
            std::mem::swap(&mut table.formats, &mut self.formats);
        }
    }

    pub fn finish(mut self, limits: &Limits) -> Result<Flow, Error> {
        self.end_paragraph(&Paragraph::default(), Stated::Nothing, limits)?;
        Ok(self.body)
    }

    /// Opens or ends tables until so many are open.
    fn settle(&mut self, depth: usize, limits: &Limits) -> Result<(), Error> {
        while self.tables.len() > depth
            && let Some(mut table) = self.tables.pop()
        {
            let rest = std::mem::take(&mut table.cell).into_text(&mut table.floats);
            table.row.extend(Some(rest).filter(|text| !text.is_empty()));
            table.end_row(&self.formats);
            let flow = self.tables.last_mut().map_or(&mut self.body, |outer| &mut outer.cell);
            flow.push(Content::Table(compact(placed(table.rows, limits)?, 1, limits)?));
            flow.extend(table.floats);
        }
        limits.enforce(Limit::Depth, depth as u64)?;
        self.tables.resize_with(depth, OpenTable::default);
        Ok(())
    }
}

impl OpenTable {
    fn end_row(&mut self, formats: &[CellFormat]) {
        let mut edge: i32 = 0;
        let cell = |(index, text): (usize, Text)| {
            // Each cell ends to the right of the last, whatever the file says.
            let format = formats.get(index).copied().unwrap_or_default();
            edge = format.right.max(edge.saturating_add(2 * SAME_EDGE));
            (text, CellFormat { right: edge, ..format })
        };
        if !self.row.is_empty() {
            self.rows.push(self.row.drain(..).enumerate().map(cell).collect());
        }
    }
}

fn placed(rows: Vec<Vec<(Text, CellFormat)>>, limits: &Limits) -> Result<Vec<Placed>, Error> {
    let mut edges: Vec<i32> = rows.iter().flatten().map(|(_, format)| format.right).collect();
    limits.enforce(Limit::Cells, edges.len() as u64)?;
    edges.sort_unstable();
    edges.dedup_by(|next, edge| *next - *edge < SAME_EDGE);
    let mut cells: Vec<Placed> = Vec::new();
    // The last cell that starts in each column.
    let mut above: HashMap<u32, usize> = HashMap::new();
    for (texts, row) in rows.into_iter().zip(0..) {
        let mut column = 0;
        for (text, format) in texts {
            let end = (edges.partition_point(|edge| *edge <= format.right) as u32).max(column + 1);
            let upper = above
                .get(&column)
                .copied()
                .filter(|upper| format.joins_above && cells[*upper].row_end() == row);
            match (upper, cells.last_mut()) {
                (None, Some(left)) if text.is_empty() && format.joins_left && left.row == row => {
                    left.cell.column_span = end - left.column;
                }
                (Some(upper), _) if text.is_empty() => cells[upper].cell.row_span += 1,
                _ => {
                    above.insert(column, cells.len());
                    cells.push(Placed { row, column, cell: Cell::spanning(text, 1, end - column) });
                }
            }
            column = end;
        }
    }
    cells.retain(|placed| !placed.cell.text.is_empty());
    Ok(cells)
}
