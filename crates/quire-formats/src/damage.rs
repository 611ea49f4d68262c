//! The two accidents that leave most of a file readable: it is cut short, or a run of it is zeroed.

use quire_document::{Warning, WarningKind};

/// A failed disk or an unfinished copy leaves zeros. No text holds so many in a row.
const HOLE: [u8; 32] = [0; 32];

pub(crate) fn has_hole(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, &HOLE).is_some()
}

pub(crate) fn hole() -> Warning {
    Warning::new(WarningKind::Damaged, "a part of the file is only zeros, so text may be missing")
}

pub(crate) fn cut_short() -> Warning {
    Warning::new(WarningKind::Damaged, "the file is cut short, so text may be missing")
}
