//! Writes a table one row a line: with pipes, or as HTML when cells are merged.

use super::inline::{self, Placement};
use super::rendered::TableSpans;
use crate::{Cell, Table};

const HTML_CLOSING: &str = "\n</table>";

pub(super) fn write(out: &mut String, table: &Table) -> TableSpans {
    let html = table.has_merged_cells();
    let start = out.len();
    if html {
        out.push_str("<table>");
    }
    let mut spans = TableSpans {
        head: start..out.len(),
        rows: Vec::new(),
        closing: if html { HTML_CLOSING } else { "" },
    };
    // A table of header rows alone has nothing to repeat them for.
    let head_rows = if table.header_rows() < table.rows().len() { table.header_rows() } else { 0 };
    for (index, row) in table.rows().iter().enumerate() {
        if html || index > 0 {
            out.push('\n');
        }
        let row_start = out.len();
        if html {
            write_html_row(out, row, if index < table.header_rows() { "th" } else { "td" });
        } else {
            write_pipe_row(out, row);
        }
        if !html && index == 0 {
            out.push_str("\n|");
            out.push_str(&"---|".repeat(table.columns()));
        }
        if index + 1 == table.rows().len() {
            out.push_str(spans.closing);
        }
        if index < head_rows {
            spans.head.end = out.len();
        } else {
            spans.rows.push(row_start..out.len());
        }
    }
    spans
}

fn write_pipe_row(out: &mut String, row: &[Cell]) {
    out.push('|');
    for cell in row {
        out.push(' ');
        inline::write(
            out,
            &cell.text,
            Placement { pipe_cell: true, mid_line: true, ..Placement::default() },
        );
        out.push_str(if cell.text.is_empty() { "|" } else { " |" });
    }
}

fn write_html_row(out: &mut String, row: &[Cell], tag: &str) {
    out.push_str("<tr>");
    for cell in row {
        out.push_str(&format!("<{tag}"));
        for (attribute, span) in [("rowspan", cell.row_span), ("colspan", cell.column_span)] {
            if span > 1 {
                out.push_str(&format!(" {attribute}=\"{span}\""));
            }
        }
        out.push('>');
        inline::write_html(out, &cell.text);
        out.push_str(&format!("</{tag}>"));
    }
    out.push_str("</tr>");
}
