//! Tables of data, told from tables that only lay a page out.

use quire_document::{CaptionOf, Cell, Content, Error, Text};
use scraper::ElementRef;

use super::elements::Reader;
use crate::flow::Flow;
use crate::grid::{FilledCells, compact};

/// The standard's own limit.
const WIDEST_SPAN: u32 = 1000;
/// A cell with more paragraphs, or more bytes of text, is a part of the page.
const MOST_CELL_PARAGRAPHS: usize = 4;
const MOST_CELL_BYTES: usize = 1500;

impl Reader<'_> {
    pub(super) fn table(&mut self, table: ElementRef, flow: &mut Flow) -> Result<(), Error> {
        let named = |element: &ElementRef, names: &[&str]| names.contains(&element.value().name());
        let mut parts: Vec<ElementRef> =
            table.child_elements().filter(|part| !self.hidden.covers(*part)).collect();
        parts.sort_by_key(|part| (!named(part, &["thead"]), named(part, &["tfoot"])));
        let rows: Vec<ElementRef> = parts
            .iter()
            .flat_map(ElementRef::child_elements)
            .filter(|row| named(row, &["tr"]) && !self.hidden.covers(*row))
            .collect();
        if is_layout(table, &rows) {
            return self.block(table, flow);
        }
        flow.end_paragraph();
        for caption in parts.iter().filter(|part| named(part, &["caption"])) {
            let text = self.text_of(*caption, flow)?;
            flow.push_caption(text, CaptionOf::BlockAfter);
        }
        let mut filled = FilledCells::new(self.limits);
        let mut first_body_row = 0;
        for row in &rows {
            filled.start_row();
            let in_head = row
                .parent()
                .and_then(ElementRef::wrap)
                .is_some_and(|part| named(&part, &["thead"]));
            let is_header =
                in_head || cells(*row).all(|cell| named(&cell, &["th"]) || !cell.has_children());
            for cell in cells(*row) {
                if self.hidden.covers(cell) {
                    continue;
                }
                let span = |name| {
                    cell.attr(name).and_then(|span| span.trim().parse::<u32>().ok()).unwrap_or(1)
                };
                // A row span of 0 reaches to the end.
                let row_span = Some(span("rowspan")).filter(|span| *span > 0).unwrap_or(u32::MAX);
                let mut text = Text::default();
                self.styled(*row, flow, |reader, _, _, flow| {
                    reader.styled(cell, flow, |reader, cell, _, flow| {
                        reader.text_of(cell, flow).map(|read| text = read)
                    })
                })?;
                filled.push(Cell::spanning(
                    text,
                    row_span,
                    span("colspan").clamp(1, WIDEST_SPAN),
                ))?;
            }
            first_body_row += u32::from(is_header && first_body_row + 1 == filled.rows);
        }
        let first_row = filled.cells.first().map_or(0, |cell| cell.row);
        let pictures = std::mem::take(&mut flow.floats);
        flow.push(Content::Table(compact(
            filled.cells,
            first_body_row.max(first_row + 1),
            self.limits,
        )?));
        flow.floats = pictures;
        flow.end_paragraph();
        Ok(())
    }
}

fn cells(row: ElementRef) -> impl Iterator<Item = ElementRef> {
    row.child_elements().filter(|cell| matches!(cell.value().name(), "td" | "th"))
}

fn is_layout(table: ElementRef, rows: &[ElementRef]) -> bool {
    if matches!(table.attr("role"), Some("presentation" | "none")) {
        return true;
    }
    let all_cells = || rows.iter().flat_map(|row| cells(*row));
    let has_headers = all_cells().any(|cell| cell.value().name() == "th")
        || table.child_elements().any(|part| matches!(part.value().name(), "thead" | "caption"));
    let has_words = |cell: &ElementRef| cell.text().any(|words| !words.trim().is_empty());
    let is_grid =
        rows.iter().filter(|row| cells(**row).filter(has_words).nth(1).is_some()).nth(1).is_some();
    let is_page_part = |cell: ElementRef| {
        let count = |names: &[&str]| {
            cell.descendent_elements()
                .filter(|element| names.contains(&element.value().name()))
                .count()
        };
        let is_long = cell.text().map(|words| words.trim().len()).sum::<usize>() > MOST_CELL_BYTES;
        is_long || count(&["h1", "h2", "h3", "nav"]) > 0 || count(&["p"]) > MOST_CELL_PARAGRAPHS
    };
    // Many rows make data, whatever one cell holds.
    !has_headers
        && (!is_grid || all_cells().filter(|cell| is_page_part(*cell)).count() * 4 > rows.len())
}
