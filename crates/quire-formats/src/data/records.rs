//! Repeated elements as the rows of a table, where that loses nothing and reads well.

use quire_document::{Cell, Table, Text};

use super::tree::Node;

/// Two records read as well in a list.
const FEWEST_ROWS: usize = 3;
/// Every chunk of a table repeats its header. At 256 tokens a longer one would lose names.
const LONGEST_HEADER_BYTES: usize = 240;
/// A column's bars and rule take as many tokens as a name of this length.
const COLUMN_MARKUP_BYTES: usize = 12;
const MOST_COLUMNS: usize = LONGEST_HEADER_BYTES / COLUMN_MARKUP_BYTES;
/// A longer value is prose, which a chunk may cut by its sentences.
const LONGEST_CELL_BYTES: usize = 500;
const PATH_SEPARATOR: &str = " / ";

struct Field<'a> {
    /// The names from below the record down to the value.
    path: String,
    value: &'a str,
}

#[derive(Default)]
struct Column<'a> {
    path: String,
    /// Each with its row.
    values: Vec<(usize, &'a str)>,
}

/// `None` unless the records have much the same fields, and none has a field twice.
pub(super) fn table(records: &[Node]) -> Option<Table> {
    if records.len() < FEWEST_ROWS {
        return None;
    }
    let columns = columns(records)?;
    let filled: usize = columns.iter().map(|column| column.values.len()).sum();
    // A blank cell cannot stand both for an empty element and for a missing one.
    let is_ambiguous = |column: &Column| {
        column.values.len() < records.len()
            && column.values.iter().any(|(_, value)| Text::is_blank(value))
    };
    let is_sparse = 2 * filled < columns.len() * records.len();
    let widths = columns.iter().map(|column| column.path.len() + COLUMN_MARKUP_BYTES);
    let is_wide = widths.sum::<usize>() > LONGEST_HEADER_BYTES;
    if columns.len() < 2 || is_wide || is_sparse || columns.iter().any(is_ambiguous) {
        return None;
    }
    let mut rows = vec![vec![Cell::from(Text::default()); columns.len()]; 1 + records.len()];
    for (index, column) in columns.iter().enumerate() {
        rows[0][index] = column.path.as_str().into();
        for (row, value) in &column.values {
            rows[1 + row][index] = (*value).into();
        }
    }
    Some(Table::new(rows, 1))
}

/// A column that a later record brings stands after that record's field before it.
fn columns<'a>(records: &[Node<'a>]) -> Option<Vec<Column<'a>>> {
    let mut columns: Vec<Column> = Vec::new();
    for (row, record) in records.iter().enumerate() {
        let mut next = 0;
        for Field { path, value } in fields(*record)? {
            let mut likeliest_first = (next..columns.len()).chain(0..next);
            let known = likeliest_first.find(|index| columns[*index].path == path);
            if known.is_none() {
                columns.insert(next, Column { path, ..Column::default() });
            }
            let index = known.unwrap_or(next);
            let is_repeated = columns[index].values.last().is_some_and(|(last, _)| *last == row);
            if is_repeated || columns.len() > MOST_COLUMNS {
                return None;
            }
            columns[index].values.push((row, value));
            next = index + 1;
        }
    }
    Some(columns)
}

fn fields(record: Node) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    if !record.value().is_empty() {
        fields.push(Field { path: record.name().to_owned(), value: record.value() });
    }
    add_fields(record, "", &mut fields)?;
    let is_short = |field: &Field| field.value.len() <= LONGEST_CELL_BYTES;
    fields.iter().all(is_short).then_some(fields)
}

fn add_fields<'a>(parent: Node<'a>, prefix: &str, fields: &mut Vec<Field<'a>>) -> Option<()> {
    let mut last_name = None;
    for node in parent.attributes().chain(parent.children()) {
        // Two elements of one name would run together, even if their fields differ.
        let is_repeated = last_name.replace(node.name()) == Some(node.name());
        if node.name().is_empty() || is_repeated || fields.len() > MOST_COLUMNS {
            return None;
        }
        let path = [prefix, node.name()].concat();
        if node.node_count() == 1 {
            fields.push(Field { path, value: node.value() });
            continue;
        }
        let inner_prefix = [&path, PATH_SEPARATOR].concat();
        if !node.value().is_empty() {
            fields.push(Field { path, value: node.value() });
        }
        add_fields(node, &inner_prefix, fields)?;
    }
    Some(())
}
