//! Tables that go on over a page, and tables as the document holds them.

use quire_document::{Cell, Table};

use super::hyphens::Vocabulary;
use super::{Entry, Role};
use crate::Points;
use crate::draft::{Frame, Grid, GridCell, ItemContent};

/// The same column's edge on two pages, measured from the table's left.
const SAME_COLUMN: Points = Points(14.0);

/// Puts the header rows above each continuation that lacks them.
pub(super) fn repeat_headers(entries: &mut [Entry]) {
    let is_content = |entry: &&mut Entry| {
        !matches!(entry.role, Role::Furniture | Role::Footnote)
            && !matches!(entry.content, ItemContent::Picture { .. })
    };
    let mut previous: Option<&mut Entry> = None;
    for entry in entries.iter_mut().filter(is_content) {
        if let Some(Entry { page, bounds, content: ItemContent::Table(before), .. }) = previous
            && entry.is_on_page_after(*page)
            && let ItemContent::Table(after) = &mut entry.content
            && before.dividers.len() == after.dividers.len()
            && before
                .dividers
                .iter()
                .zip(&after.dividers)
                .all(|(a, b)| ((a - bounds.left) - (b - entry.bounds.left)).abs() < SAME_COLUMN)
            && !has_own_header(before, after)
        {
            after.rows.splice(..0, before.rows[..before.header_rows].iter().cloned());
            after.header_rows = before.header_rows;
        }
        previous = Some(entry);
    }
}

/// Whether the later table starts with a header: the same words, or a row set as the header is and the body is not.
fn has_own_header(before: &Grid, after: &Grid) -> bool {
    let (Some(header), Some(last), Some(first)) =
        (before.rows.first(), before.rows.last(), after.rows.first())
    else {
        return true;
    };
    let shares_words = header.iter().zip(first).any(|(a, b)| {
        !a.lines.is_empty()
            && a.lines.concat().replace(' ', "") == b.lines.concat().replace(' ', "")
    });
    let is_bold = |row: &[GridCell]| row.iter().all(|cell| cell.bold || cell.lines.is_empty());
    let has_numbers = |row: &[GridCell]| {
        row.iter().any(|cell| {
            cell.lines
                .first()
                .is_some_and(|line| line.starts_with(|letter: char| letter.is_ascii_digit()))
        })
    };
    shares_words
        || (is_bold(first) && !is_bold(last))
        || (has_numbers(last) && !has_numbers(first) && !is_bold(header))
}

pub(super) fn table(grid: Grid, frame: &Frame, vocabulary: &Vocabulary) -> Table {
    let cell = |cell: GridCell| {
        Cell::spanning(
            vocabulary.join(&cell.lines).as_str().into(),
            cell.row_span,
            cell.column_span,
        )
    };
    let mut table = Table::new(
        grid.rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect(),
        grid.header_rows,
    );
    table.confidence = grid.confidence;
    table.cell_boxes =
        grid.cell_boxes.into_iter().map(|bounds| frame.box_on_page(bounds)).collect();
    table
}
