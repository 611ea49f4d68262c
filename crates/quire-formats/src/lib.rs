//! Detection, and a reader for each format that states its own structure.
//!
//! A reader returns what it could read, with warnings; `Err` means that nothing useful came out.
//! None loads native code, or opens a URL or path that a document names.

mod decode;
mod detect;
mod markdown;
mod office;
mod package;
mod plain_text;

use quire_document::{Cause, Document, Failure, Format};

pub use detect::{Hints, detect};

pub fn read(bytes: &[u8], format: Format, hints: &Hints) -> Result<Document, Failure> {
    match format {
        Format::Docx => office::read(bytes, format, anydoc::Format::Docx),
        Format::Markdown => {
            decode::read_text(bytes, hints.charset(), |text| Ok(markdown::read(text)))
        }
        Format::Text => {
            decode::read_text(bytes, hints.charset(), |text| Ok(plain_text::read(text)))
        }
        Format::Pdf => {
            Err(Failure::new(Cause::UnknownFormat, "a PDF is read page by page, and not here"))
        }
    }
}
