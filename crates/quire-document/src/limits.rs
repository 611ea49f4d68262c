//! How much a document may ask of us. Readers check a size before they allocate for it.

use serde::{Deserialize, Serialize};

use crate::{Cause, Error, Hint, Limit};

const MILLION: u64 = 1_000_000;
/// About a block of a disk. With the default limit, one file may hold half a million others.
const LEAST_UNPACKED_BYTES: u64 = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

    /// What a member or an attachment of this size counts for against [`Limit::InflatedBytes`].
    /// Even an empty one is work, so that limit bounds their number too.
    pub fn unpacked_bytes(size: usize) -> u64 {
        (size as u64).max(LEAST_UNPACKED_BYTES)
    }

    /// The largest amount allowed.
    pub fn most(&self, limit: Limit) -> u64 {
        let Ceiling { value, scale, .. } = self.ceiling(limit);
        value.saturating_mul(scale)
    }

    /// Refuses an amount past its limit.
    pub fn enforce(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        if amount <= self.most(limit) {
            return Ok(());
        }
        let Ceiling { value, unit, .. } = self.ceiling(limit);
        let error = Error::new(Cause::Limit, format!("past the limit of {value} {unit}"));
        Err(error.with_hint(Hint::Raise(limit)))
    }

    /// Each limit, or its ceiling if that is lower.
    #[must_use]
    pub fn within(self, ceilings: Self) -> Self {
        Self {
            file_megabytes: self.file_megabytes.min(ceilings.file_megabytes),
            inflated_megabytes: self.inflated_megabytes.min(ceilings.inflated_megabytes),
            depth: self.depth.min(ceilings.depth),
            attachment_depth: self.attachment_depth.min(ceilings.attachment_depth),
            pages: self.pages.min(ceilings.pages),
            cells: self.cells.min(ceilings.cells),
            megapixels: self.megapixels.min(ceilings.megapixels),
        }
    }

    fn ceiling(&self, limit: Limit) -> Ceiling {
        let (value, scale, unit) = match limit {
            Limit::FileBytes => (self.file_megabytes, MILLION, "MB of file size"),
            Limit::InflatedBytes => (self.inflated_megabytes, MILLION, "MB when unpacked"),
            Limit::Depth => (self.depth, 1, "levels of nesting"),
            Limit::AttachmentDepth => (self.attachment_depth, 1, "levels of attachments"),
            Limit::Cells => (self.cells, 1, "cells in a table"),
            Limit::Pages => (self.pages, 1, "pages"),
            Limit::Pixels => (self.megapixels, MILLION, "megapixels in a picture"),
        };
        Ceiling { value, scale, unit }
    }
}

/// One limit as its user states it.
struct Ceiling {
    value: u64,
    /// How many bytes or items one unit is.
    scale: u64,
    unit: &'static str,
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
