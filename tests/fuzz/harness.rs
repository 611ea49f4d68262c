//! What the fuzz targets share: any input may be refused, but none may panic or hang a reader.

use std::io::{Cursor, Write};

pub use quire_document::Format;
use quire_document::{Furniture, render};
use quire_formats::{Hints, ReadOptions, Spreadsheets};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub fn read(bytes: &[u8], format: Format) {
    let mut options = ReadOptions::default();
    // A small input may fairly ask for millions of cells, which would only look like a hang.
    options.limits.cells = 100_000;
    options.limits.inflated_megabytes = 10;
    options.spreadsheets =
        if bytes.len().is_multiple_of(2) { Spreadsheets::Tables } else { Spreadsheets::Prose };
    let _ = quire_formats::detect(bytes, &Hints::default(), &options.limits);
    if let Ok(parsed) = quire_formats::read(bytes, format, &Hints::default(), &options) {
        render(
            &quire_outline::outline(quire_outline::CuedBlocks::from(parsed.document)),
            Furniture::Keep,
        );
    }
}

/// Reads a package written as `name NUL content NUL ...`, since no mutation of a ZIP survives its checksums.
pub fn read_parts(parts: &[u8], format: Format) {
    let mut package = ZipWriter::new(Cursor::new(Vec::new()));
    let mut fields = parts.split(|byte| *byte == 0);
    while let Some((name, content)) = fields.next().zip(fields.next()) {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let _ = package
            .start_file(String::from_utf8_lossy(name), stored)
            .map(|()| package.write_all(content));
    }
    if let Ok(bytes) = package.finish() {
        read(bytes.get_ref(), format);
    }
}
