//! How much a document may ask of us. Readers check a size before they allocate for it.

use serde::{Deserialize, Serialize};

use crate::{Cause, Failure};

const MILLION: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    pub file_megabytes: u64,
    /// Of all the parts of a ZIP package.
    pub inflated_megabytes: u64,
    /// Of elements, lists and quotations within each other.
    pub depth: u64,
    /// Of files attached to attached mail.
    pub attachment_depth: u64,
    pub pages: u64,
    /// In one table or sheet.
    pub cells: u64,
    pub megapixels: u64,
}

impl Limits {
    /// Each is above what archives really hold: a 1,000-page colour scan, an A0 sheet at 300 dpi.
    pub const DEFAULT: Self = Self {
        file_megabytes: 500,
        inflated_megabytes: 2000,
        depth: 256,
        attachment_depth: 3,
        cells: 10_000_000,
        pages: 20_000,
        megapixels: 150,
    };

    /// The largest amount allowed.
    pub fn most(&self, limit: Limit) -> u64 {
        let (setting, scale, ..) = self.describe(limit);
        setting.saturating_mul(scale)
    }

    /// Refuses an amount past its limit, naming the limit and the flag that raises it.
    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), Failure> {
        if amount <= self.most(limit) {
            return Ok(());
        }
        let (setting, _, unit, flag) = self.describe(limit);
        Err(Failure::new(
            Cause::Limit,
            format!("past the limit of {setting} {unit}; raise it with {flag}"),
        ))
    }

    fn describe(&self, limit: Limit) -> (u64, u64, &'static str, &'static str) {
        match limit {
            Limit::FileBytes => (self.file_megabytes, MILLION, "MB of file size", "--max-file-mb"),
            Limit::InflatedBytes => {
                (self.inflated_megabytes, MILLION, "MB when unpacked", "--max-inflated-mb")
            }
            Limit::Depth => (self.depth, 1, "levels of nesting", "--max-depth"),
            Limit::AttachmentDepth => {
                (self.attachment_depth, 1, "levels of attachments", "--max-attachment-depth")
            }
            Limit::Cells => (self.cells, 1, "cells in a table", "--max-cells"),
            Limit::Pages => (self.pages, 1, "pages", "--max-pages"),
            Limit::Pixels => {
                (self.megapixels, MILLION, "megapixels in a picture", "--max-megapixels")
            }
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    FileBytes,
    InflatedBytes,
    Depth,
    AttachmentDepth,
    Cells,
    Pages,
    Pixels,
}
