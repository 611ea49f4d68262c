//! Tables from cells that know their row and column.

use quire_document::{Cell, Error, Limit, Limits, Table, Text};

/// A filled cell. Rows and columns count from 0.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    pub row: u32,
    pub column: u32,
    pub cell: Cell,
}

impl Placed {
    pub fn row_end(&self) -> u32 {
        self.row.saturating_add(self.cell.row_span.max(1))
    }

    pub fn column_end(&self) -> u32 {
        self.column.saturating_add(self.cell.column_span.max(1))
    }
}

/// The distinct values, in order.
pub(crate) fn distinct(values: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut values: Vec<u32> = std::collections::BTreeSet::from_iter(values).into_iter().collect();
    values.shrink_to_fit();
    values
}

/// A table of the rows and columns in which some text starts; the others only make space.
/// `cells` are in reading order, and rows before `first_body_row` are the header.
pub(crate) fn compact(
    cells: Vec<Placed>,
    first_body_row: u32,
    limits: &Limits,
) -> Result<Table, Error> {
    let (rows, columns) = (
        distinct(cells.iter().map(|cell| cell.row)),
        distinct(cells.iter().map(|cell| cell.column)),
    );
    limits.enforce(Limit::Cells, rows.len() as u64 * columns.len() as u64)?;
    let kept_before = |kept: &[u32], index: u32| kept.partition_point(|other| *other < index);
    let mut table: Vec<Vec<Cell>> = Vec::with_capacity(rows.len());
    // For each column, the first row that no cell so far covers.
    let mut free_from = vec![0; columns.len()];
    let mut next_column = 0;
    for placed in cells {
        let (row, column) = (kept_before(&rows, placed.row), kept_before(&columns, placed.column));
        let (row_end, column_end) =
            (kept_before(&rows, placed.row_end()), kept_before(&columns, placed.column_end()));
        if row == table.len() {
            table.push(Vec::with_capacity(columns.len()));
            next_column = 0;
        }
        let blanks = (next_column..column).filter(|column| free_from[*column] <= row).count();
        table[row].extend((0..blanks).map(|_| Cell::from(Text::default())));
        table[row].push(Cell::spanning(
            placed.cell.text,
            (row_end - row) as u32,
            (column_end - column) as u32,
        ));
        free_from[column..column_end].fill(row_end);
        next_column = column_end;
    }
    Ok(Table::new(table, kept_before(&rows, first_body_row)))
}

/// Places cells that come row by row, as HTML has them, and keeps the filled ones.
pub(crate) struct Placer<'a> {
    pub cells: Vec<Placed>,
    limits: &'a Limits,
    free_from: Vec<u32>,
    /// The rows begun so far.
    pub rows: u32,
    column: usize,
    covered: u64,
}

impl<'a> Placer<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { cells: Vec::new(), limits, free_from: Vec::new(), rows: 0, column: 0, covered: 0 }
    }

    pub fn start_row(&mut self) {
        (self.rows, self.column) = (self.rows + 1, 0);
    }

    pub fn push(&mut self, cell: Cell) -> Result<(), Error> {
        let (row, width, start) =
            (self.rows.saturating_sub(1), cell.column_span.max(1) as usize, self.column);
        while self.free_from.get(self.column).is_some_and(|from| *from > row) {
            self.column += 1;
        }
        self.covered += (self.column - start + width) as u64;
        self.limits.enforce(Limit::Cells, self.covered)?;
        let placed = Placed { row, column: self.column as u32, cell };
        self.free_from.resize(self.free_from.len().max(self.column + width), 0);
        self.free_from[self.column..self.column + width].fill(placed.row_end());
        self.column += width;
        self.cells.extend((!placed.cell.text.is_empty()).then_some(placed));
        Ok(())
    }
}
