//! Finds each cell's place in a grid where merged cells reach down from the rows above.

/// A cursor that goes through a grid row by row, and remembers what the cells so far cover.
#[derive(Debug, Default)]
pub struct Placer {
    /// For each column, the first row that no cell covers.
    free_from: Vec<usize>,
    row: usize,
    column: usize,
}

impl Placer {
    pub fn row(&self) -> usize {
        self.row
    }

    pub fn column(&self) -> usize {
        self.column
    }

    /// The width of the grid so far.
    pub fn columns(&self) -> usize {
        self.free_from.len()
    }

    pub fn end_row(&mut self) {
        self.row += 1;
        self.column = 0;
    }

    /// Moves to the row's next free position, which is where HTML puts a cell.
    pub fn skip_covered(&mut self) {
        while !self.is_free(self.column) {
            self.column += 1;
        }
    }

    /// How many free positions lie between the cursor and `column`.
    pub fn free_before(&self, column: usize) -> usize {
        (self.column..column).filter(|column| self.is_free(*column)).count()
    }

    pub fn move_to(&mut self, column: usize) {
        self.column = column;
    }

    /// How many of `wanted` columns a cell at the cursor can span before it meets another.
    pub fn free_width(&self, wanted: usize) -> usize {
        (self.column..self.column + wanted).take_while(|column| self.is_free(*column)).count()
    }

    /// Puts a cell at the cursor, and moves past it.
    pub fn place(&mut self, row_span: usize, column_span: usize) {
        let end = self.column + column_span;
        self.free_from.resize(self.columns().max(end), 0);
        self.free_from[self.column..end].fill(self.row.saturating_add(row_span));
        self.column = end;
    }

    /// How many positions of this row are covered.
    pub fn covered(&self) -> usize {
        self.free_from.iter().filter(|from| **from > self.row).count()
    }

    fn is_free(&self, column: usize) -> bool {
        self.free_from.get(column).is_none_or(|from| *from <= self.row)
    }
}
