//! Where a chunk stands in a file that has no fixed pages: its sheet and cells, or Word's last pages.

use std::ops::Range;

use quire_document::{Content, Document, Origin, Span, cell_address};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChunkOrigin {
    pub estimated_pages: Vec<u32>,
    pub sheet: Option<String>,
    /// The smallest range that holds its cells, such as `A12:F30`.
    pub cells: Option<String>,
}

impl ChunkOrigin {
    /// Itself and what it has allocated.
    pub fn held_bytes(&self) -> usize {
        let names = self.sheet.iter().chain(&self.cells).map(String::capacity);
        size_of::<Self>() + size_of_val(&*self.estimated_pages) + names.sum::<usize>()
    }

    /// `spans` are those that `bytes` reaches into.
    pub(crate) fn of(
        bytes: &Range<usize>,
        spans: &[Span],
        document: &Document,
    ) -> Option<Box<Self>> {
        let mut origin = Self::default();
        let mut sheets = Vec::new();
        let mut corners = Vec::new();
        for span in spans {
            let block = &document.blocks[span.block];
            let rows = rows_within(bytes, span, &block.content);
            match block.origin.as_deref() {
                Some(Origin::EstimatedPages(pages)) => {
                    let own = pages.get(rows).unwrap_or(pages);
                    origin
                        .estimated_pages
                        .extend(own.iter().flat_map(|(first, last)| *first..=*last));
                }
                Some(Origin::Cells(cells)) => {
                    sheets.push(&cells.sheet);
                    let own = cells.rows.get(rows).unwrap_or_default();
                    corners.extend(own.first().map(|row| (*row, cells.columns.0)));
                    corners.extend(own.last().map(|row| (*row, cells.columns.1)));
                }
                _ => {}
            }
        }
        origin.estimated_pages.sort_unstable();
        origin.estimated_pages.dedup();
        sheets.dedup();
        if let [sheet] = sheets[..] {
            origin.sheet = Some(sheet.clone());
            origin.cells = range_around(&corners);
        }
        (origin != Self::default()).then(|| Box::new(origin))
    }
}

/// The rows of a table that lie in `bytes`. Any other block is one row.
fn rows_within(bytes: &Range<usize>, span: &Span, content: &Content) -> Range<usize> {
    let (Some(spans), Content::Table(table)) = (&span.table, content) else { return 0..1 };
    let head_rows = table.rows().len() - spans.rows.len();
    let first = head_rows + spans.rows.partition_point(|row| row.end <= bytes.start);
    let end = head_rows + spans.rows.partition_point(|row| row.start < bytes.end);
    if bytes.start < spans.head.end { 0..end } else { first..end }
}

fn range_around(corners: &[(u32, u32)]) -> Option<String> {
    let rows = corners.iter().map(|(row, _)| *row);
    let columns = corners.iter().map(|(_, column)| *column);
    let first = cell_address(rows.clone().min()?, columns.clone().min()?);
    let last = cell_address(rows.max()?, columns.max()?);
    Some(if first == last { first } else { format!("{first}:{last}") })
}
