//! The parts of a ZIP package, read in memory.

use std::io::{Cursor, Read};

use quire_document::Failure;
use zip::ZipArchive;

/// Far more than any part that we read whole: metadata, relationships, one slide.
const LARGEST_PART_BYTES: u64 = 128_000_000;

pub(crate) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Failure> {
        Ok(Self { archive: ZipArchive::new(Cursor::new(bytes)).map_err(Failure::corrupt)? })
    }

    /// `None` for a part that is missing or damaged.
    pub fn bytes(&mut self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.archive.by_name(name).ok()?.take(LARGEST_PART_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        Some(crate::decode::decode(&self.bytes(name)?, None).0.into_owned())
    }
}
