//! Reads a file that states its own structure, and the text in its pictures.

use quire_document::{Error, Format};
use quire_formats::{Hints, ParsedFile, ReadOptions};
use quire_pdf::Reader;

use crate::task::Task;

/// The bytes are freed before any picture is recognised.
pub(crate) fn read_file(
    bytes: bytes::Bytes,
    format: Format,
    hints: &Hints,
    task: &Task,
    picture_reader: &mut Reader,
    progress: &mut dyn FnMut(),
) -> Result<ParsedFile, Error> {
    let options = ReadOptions { limits: task.limits, spreadsheets: task.options.spreadsheets };
    let mut parsed = quire_formats::read(&bytes, format, hints, &options)?;
    drop(bytes);
    picture_reader.read_pictures(&mut parsed.document, progress)?;
    Ok(parsed)
}
