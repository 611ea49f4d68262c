//! What a reader is told besides the file.

use quire_document::Limits;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ReadOptions {
    pub limits: Limits,
    pub spreadsheets: Spreadsheets,
}

/// What becomes of a sheet's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spreadsheets {
    /// They are in the text.
    #[default]
    Tables,
    /// They are saved as data, and only their headers and commentary are in the text.
    Prose,
}
