//! The one adapter around `anydoc`.

mod blocks;
mod metadata;
mod skipped;

use anydoc::ConvertError;
use quire_document::{Cause, Document, Failure, Format};

use crate::package::Package;

pub(crate) fn read(
    bytes: &[u8],
    format: Format,
    parser: anydoc::Format,
) -> Result<Document, Failure> {
    let (source, warnings) = skipped::capture(|| anydoc::to_document(bytes, parser));
    let mut document = Document::new(format, "anydoc");
    document.warnings = warnings;
    blocks::convert(&source.map_err(failure)?, &mut document);
    if let Ok(mut package) = Package::open(bytes) {
        document.metadata = metadata::read(&mut package);
    }
    Ok(document)
}

fn failure(error: ConvertError) -> Failure {
    match error {
        ConvertError::Encrypted => Failure::encrypted(),
        ConvertError::Unsupported(_) => Failure::new(Cause::UnknownFormat, error.to_string()),
        ConvertError::ResourceLimit { .. } => Failure::new(Cause::Limit, error.to_string()),
        _ => Failure::corrupt(error),
    }
}
