//! Where a block stands in a file that has no fixed pages.

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The first and last page on which Word last laid the block out, or each row of a table.
    EstimatedPages(Vec<(u32, u32)>),
    Cells(SheetCells),
    /// The items of a DoclingDocument that it was read from, such as `#/texts/2`.
    Items(Vec<String>),
}

/// Rows and columns count from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SheetCells {
    pub sheet: String,
    /// The first and last.
    pub columns: (u32, u32),
    /// The sheet's row for the block, or for each row of a table. Empty for what lies in no cell.
    pub rows: Vec<u32>,
}

/// As in `B7`.
pub fn cell_address(row: u32, column: u32) -> String {
    let mut address = (u64::from(row) + 1).to_string();
    let mut rest = u64::from(column) + 1;
    while rest > 0 {
        address.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    address
}
