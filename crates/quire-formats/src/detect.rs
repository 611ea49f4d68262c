//! Finds a document's format. Its content decides; a name or mime type only tells text formats apart.

use quire_document::{Cause, Failure, Format};
use serde::{Deserialize, Serialize};

use crate::decode::decode;

/// Enough of a file to tell text from binary data, and one text format from another.
const SAMPLE_BYTES: usize = 16 * 1024;
/// Compressed data has about 10% control characters; real text has hardly any.
const MOST_CONTROLS_PERCENT: usize = 2;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

/// What a document's sender says it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    pub name: String,
    /// May carry parameters, as in `text/plain; charset=utf-8`.
    pub mime: Option<String>,
}

impl Hints {
    pub(crate) fn charset(&self) -> Option<&str> {
        let mut parameters =
            self.mime.as_deref()?.split(';').filter_map(|parameter| parameter.split_once('='));
        let (_, charset) =
            parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
        Some(charset.trim().trim_matches('"'))
    }

    /// Uploaders call any text `text/plain`, so a more telling hint beats that one.
    fn format(&self) -> Option<Format> {
        let by_mime =
            self.mime.as_deref().and_then(|mime| Format::named(mime.split(';').next()?.trim()));
        let by_name =
            self.name.rsplit_once('.').and_then(|(_, extension)| Format::named(extension));
        by_mime.filter(|format| *format != Format::Text).or(by_name).or(by_mime)
    }
}

pub fn detect(bytes: &[u8], hints: &Hints) -> Result<Format, Failure> {
    if bytes.is_empty() {
        return Err(Failure::new(Cause::Empty, "the file is empty"));
    }
    match anydoc::Format::from_bytes(bytes) {
        // A note may well mention the PDF signature.
        Some(anydoc::Format::Pdf) if bytes.starts_with(b"%PDF-") || holds(bytes, b"endobj") => {
            return Ok(Format::Pdf);
        }
        Some(anydoc::Format::Docx) => return Ok(Format::Docx),
        Some(anydoc::Format::Pdf) | None => {}
        Some(other) => return Err(unknown(&format!("{other:?}").to_uppercase())),
    }
    let hinted = hints.format();
    let (sample, _) = decode(&bytes[..bytes.len().min(SAMPLE_BYTES)], hints.charset());
    if bytes.starts_with(ZIP_SIGNATURE) || is_binary(&sample) {
        return Err(refusal_of_binary(bytes, hinted));
    }
    Ok(match hinted {
        Some(format @ (Format::Markdown | Format::Text)) => format,
        _ if looks_like_markdown(&sample) => Format::Markdown,
        _ => Format::Text,
    })
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

fn is_binary(sample: &str) -> bool {
    // Old editors end a file with Ctrl-Z, and logs hold colour escapes.
    let is_stray = |letter: &char| {
        letter.is_ascii_control() && !matches!(letter, '\t'..='\r' | '\x1a' | '\x1b')
    };
    sample.chars().filter(is_stray).count() * 100 > sample.chars().count() * MOST_CONTROLS_PERCENT
}

fn refusal_of_binary(bytes: &[u8], hinted: Option<Format>) -> Failure {
    let encrypted_package: Vec<u8> =
        "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    if bytes.starts_with(COMPOUND_FILE_SIGNATURE) && holds(bytes, &encrypted_package) {
        return Failure::encrypted();
    }
    if bytes.starts_with(ZIP_SIGNATURE)
        && let Err(failure) = crate::package::Package::open(bytes)
    {
        return failure;
    }
    match (file_format::FileFormat::from_bytes(bytes), hinted) {
        (file_format::FileFormat::ArbitraryBinaryData, Some(Format::Markdown | Format::Text)) => {
            Failure::new(
                Cause::UnknownFormat,
                "the file is binary data and not text; if it is UTF-16 without a byte order mark, save it as UTF-8",
            )
        }
        (file_format::FileFormat::ArbitraryBinaryData, Some(format)) => Failure::corrupt(
            format_args!("it does not start as a {} does", format.name().to_uppercase()),
        ),
        (found, _) => unknown(&format!("{} (.{})", found.name(), found.extension())),
    }
}

fn unknown(name: &str) -> Failure {
    Failure::new(
        Cause::UnknownFormat,
        format!("the file is {name}, a format that Quire does not read"),
    )
}

fn looks_like_markdown(sample: &str) -> bool {
    let is_markup = |line: &str| {
        let heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        heading
            || line.starts_with("```")
            || line.replace([' ', ':'], "").starts_with("|--")
            || line.contains("](http")
    };
    sample.lines().next() == Some("---") || sample.lines().any(is_markup)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(bytes: &[u8], name: &str, mime: Option<&str>) -> Result<Format, Cause> {
        detect(bytes, &Hints { name: name.into(), mime: mime.map(Into::into) })
            .map_err(|failure| failure.cause)
    }

    #[test]
    fn content_beats_hints_and_hints_part_text_formats() {
        assert_eq!(found(b"%PDF-1.7\n", "a.txt", Some("text/plain")), Ok(Format::Pdf));
        assert_eq!(found(b"A PDF starts with %PDF-1.7", "a.txt", None), Ok(Format::Text));
        assert_eq!(
            found(b"words", "A.MD", Some("Text/Plain; charset=utf-8")),
            Ok(Format::Markdown)
        );
        assert_eq!(found(b"# a comment", "a.txt", None), Ok(Format::Text));
        assert_eq!(found(b"# A heading", "", None), Ok(Format::Markdown));
    }

    #[test]
    fn bad_input_is_refused_by_cause() {
        assert_eq!(found(b"", "a.pdf", None), Err(Cause::Empty));
        assert_eq!(found(b"PK\x03\x04cut short", "a.docx", None), Err(Cause::Corrupt));
        assert_eq!(found(&[1, 2, 3, 0, 200, 7], "a.pdf", None), Err(Cause::Corrupt));
        assert_eq!(found(&[1, 2, 3, 0, 200, 7], "a.txt", None), Err(Cause::UnknownFormat));
    }
}
