//! Tables, whose cells Word merges by marking those that continue another.

use std::collections::HashMap;

use quire_document::{Cell, Content, Error, Limit, Table, Text, TextBuilder, Warning};
use quire_outline::Cues;

use super::cued::without_cues;
use super::markup::{branch, is_on, is_unshown, number};
use super::reader::Reader;
use super::story::Story;
use crate::xml::Element;

/// Word's own grid has 63 columns; other writers' are finer.
const WIDEST_SPAN: u32 = 1000;

#[derive(Default)]
struct Grid {
    rows: Vec<Vec<Cell>>,
    /// By its first column: the row and index of each cell that reaches down to the last row.
    open: HashMap<u32, (usize, usize)>,
    columns: u32,
    floats: Vec<Content>,
}

impl Reader<'_> {
    pub(super) fn table(&mut self, table: Element, story: &mut Story) -> Result<(), Error> {
        story.end_carried();
        let mut rows = self.members(table, "tr");
        rows.retain(|row| row.at(&["trPr", "del"]).is_none());
        if let [row] = rows[..]
            && let [cell] = self.members(row, "tc")[..]
        {
            // A lone cell is a frame around prose.
            self.blocks(cell, story)?;
            story.end_carried();
            return Ok(());
        }
        let mut grid = Grid::default();
        for row in &rows {
            self.row(*row, &mut grid)?;
        }
        let is_header = |row: &&Element| row.at(&["trPr", "tblHeader"]).is_some_and(is_on);
        let header_rows = rows.iter().take_while(is_header).count();
        // Authors mark every row to repeat, which then repeats none.
        let header_rows = if header_rows == rows.len() { 1 } else { header_rows.max(1) };
        while grid.rows.last().is_some_and(|row| row.iter().all(|cell| cell.text.is_empty())) {
            grid.rows.pop();
        }
        if !grid.rows.is_empty() {
            story.push(Content::Table(Table::new(grid.rows, header_rows)), Cues::default());
        }
        story.float(grid.floats.into_iter().map(without_cues));
        Ok(())
    }

    fn row(&mut self, row: Element, grid: &mut Grid) -> Result<(), Error> {
        let above = std::mem::take(&mut grid.open);
        let mut column = number(row, &["trPr", "gridBefore"]).unwrap_or(0).min(WIDEST_SPAN);
        let mut cells: Vec<Cell> = (0..column).map(|_| Text::default().into()).collect();
        for element in self.members(row, "tc") {
            if element.at(&["tcPr", "cellDel"]).is_some() {
                continue;
            }
            let span = number(element, &["tcPr", "gridSpan"]).unwrap_or(1).clamp(1, WIDEST_SPAN);
            let continues = |merge| {
                let mark = element.at(&["tcPr", merge]);
                mark.is_some_and(|mark| mark.attribute("val") != Some("restart"))
            };
            if let Some(&(origin_row, index)) = above.get(&column).filter(|_| continues("vMerge")) {
                let origin = &mut grid.rows[origin_row][index];
                origin.row_span += 1;
                // Word shows only the top cell's words. Some writers repeat them below.
                let covered: String = element.descendants("t").map(Element::text).collect();
                let letters = |words: &str| words.split_whitespace().collect::<String>();
                if !letters(origin.text.as_str()).contains(&letters(&covered)) {
                    self.skipped_hidden();
                }
                grid.open.insert(column, (origin_row, index));
            } else if continues("hMerge") && continues("vMerge") {
                // It lies under a cell that is merged both ways, which already covers it.
            } else if let Some(origin) = cells.last_mut().filter(|_| continues("hMerge")) {
                origin.column_span = origin.column_span.saturating_add(span);
                self.continue_cell(origin, element, &mut grid.floats)?;
            } else {
                grid.open.insert(column, (grid.rows.len(), cells.len()));
                let text = self.story(element)?.into_text(&mut grid.floats);
                cells.push(Cell::spanning(text, 1, span));
            }
            column = column.saturating_add(span);
        }
        grid.rows.push(cells);
        grid.columns = grid.columns.max(column);
        let positions = grid.rows.len() as u64 * u64::from(grid.columns);
        self.part.package.limits.enforce(Limit::Cells, positions)
    }

    /// A cell that continues another is mostly empty, and then takes no number from a list.
    fn continue_cell(
        &mut self,
        origin: &mut Cell,
        element: Element,
        floats: &mut Vec<Content>,
    ) -> Result<(), Error> {
        if element.descendants("r").next().is_none() {
            return Ok(());
        }
        let more = self.story(element)?.into_text(floats);
        if !more.is_empty() && more != origin.text {
            let mut text = TextBuilder::default();
            text.append(&origin.text);
            text.break_line();
            text.append(&more);
            origin.text = text.finish();
        }
        Ok(())
    }

    /// A table's rows or a row's cells, through the content controls and the like around them.
    fn members<'e>(&mut self, parent: Element<'e>, name: &str) -> Vec<Element<'e>> {
        let mut members = Vec::new();
        for child in parent.elements().filter(|child| !is_unshown(*child)) {
            if child.name() == name {
                members.push(child);
            } else if child.name() == "AlternateContent" {
                members.extend(branch(child).into_iter().flat_map(|part| self.members(part, name)));
            } else if child.name() == "t" {
                self.warn(Warning::lost("text that stands between a table's cells was left out"));
            } else {
                self.warn_of_bare_text(child);
                members.extend(self.members(child, name));
            }
        }
        members
    }
}
